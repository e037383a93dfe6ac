//! The whole way from a request to a settled command, with no terminal, no model and no files.

use std::collections::VecDeque;

use super::*;
use crate::agent::Place;
use crate::config::SafetySettings;
use crate::gate::{Answer, Scripted};
use crate::shell::RunningShell;
use crate::syntax::Dialect;
use crate::transcript::{Document, Transcript};

/// Gives its replies in order, and keeps what it was asked.
struct Prepared {
    replies: VecDeque<Result<Option<&'static str>>>,
    asked: Vec<String>,
}

fn source<const N: usize>(replies: [Result<Option<&'static str>>; N]) -> Prepared {
    Prepared { replies: replies.into(), asked: Vec::new() }
}

impl Prepared {
    fn reply(&mut self, asked: &str) -> Result<Option<Proposal>> {
        self.asked.push(asked.to_owned());
        let command = self.replies.pop_front().unwrap_or(Ok(None))?;
        Ok(command.map(|command| Proposal { command: command.to_owned(), explanation: None }))
    }
}

impl Source for Prepared {
    fn propose(&mut self, request: &Request, _: &mut Copilot<'_>) -> Result<Option<Proposal>> {
        let (Request::Words(words) | Request::Revision(words)) = request else { return Ok(None) };
        self.reply(words)
    }

    fn learns(&self) -> bool {
        true
    }

    fn try_again(&mut self, findings: &Findings, _: &mut Copilot<'_>) -> Result<Option<Proposal>> {
        self.reply(&findings.problems[0].text)
    }
}

/// The outcome, and what the transcript says of it.
fn settle(
    sources: &mut [&mut dyn Source],
    to: Destination,
    frontend: &Scripted,
) -> (Result<Settled>, String) {
    let safety = SafetySettings { deny: vec!["echo secret".into()], ..SafetySettings::default() };
    let machine = Machine::imagined(Dialect::Bash, safety, "");
    let mut transcript =
        Transcript::new("/no/file".into(), Document::default(), Default::default());
    transcript.make_throwaway();
    let shell = RunningShell::detect(Some(Dialect::Bash));
    let mut conversation =
        Conversation::new(transcript, Place::OtherSession, Config::empty(), shell);
    let typed = TypedSecrets::default();
    let mut copilot = Copilot {
        conversation: &mut conversation,
        machine: &machine,
        frontend,
        to,
        planner: None,
        typed,
        client: None,
        asks_back: Default::default(),
        was_completed: false,
        provenance: Provenance::default(),
    };
    let outcome = copilot.settle(Request::Words("do it".into()), sources);
    (outcome, crate::transcript::serialize(conversation.transcript.document()))
}

fn printed(sources: &mut [&mut dyn Source]) -> Result<Settled> {
    settle(sources, Destination::Print, &Scripted::default()).0
}

#[test]
fn the_first_source_with_a_command_gives_it() {
    let (mut silent, mut second, mut third) =
        (source([]), source([Ok(Some("pwd"))]), source([Ok(Some("true"))]));
    assert_eq!(
        printed(&mut [&mut silent, &mut second, &mut third]).unwrap(),
        Settled::ToPrint("pwd".into())
    );
    assert_eq!((silent.asked.len(), third.asked.len()), (1, 0));
    assert!(printed(&mut [&mut silent]).unwrap_err().message.starts_with("no recipe covers"));
}

#[test]
fn only_a_source_that_is_out_of_reach_gives_way_to_the_next() {
    let down = || source([Err(Error::new(ErrorKind::Unreachable, "down"))]);
    let frontend = Scripted::default();
    let (outcome, _) =
        settle(&mut [&mut down(), &mut source([Ok(Some("pwd"))])], Destination::Print, &frontend);
    assert_eq!(
        (outcome.unwrap(), frontend.told.take()),
        (Settled::ToPrint("pwd".into()), vec!["down".to_owned()])
    );
    assert_eq!(printed(&mut [&mut down(), &mut source([])]).unwrap_err().message, "down");
    let mut broken = source([Err(Error::failed("wrong key"))]);
    assert_eq!(
        printed(&mut [&mut broken, &mut source([Ok(Some("pwd"))])]).unwrap_err().message,
        "wrong key"
    );
}

#[test]
fn a_problem_goes_back_once_and_a_worse_second_try_is_dropped() {
    for (second, expected) in [("pwd", "pwd"), ("zz-two", "zz-two"), ("zz-two; zz-three", "zz-one")]
    {
        let mut model = source([Ok(Some("zz-one")), Ok(Some(second)), Ok(Some("true"))]);
        assert_eq!(printed(&mut [&mut model]).unwrap(), Settled::ToPrint(expected.into()));
        assert_eq!(model.asked, ["do it", "`zz-one` is not installed"]);
    }
}

#[test]
fn a_revision_is_asked_for_and_only_a_yes_reaches_the_frontends_run() {
    let frontend = Scripted::default();
    frontend.answers.replace([Answer::Revise("louder".into()), Answer::Yes].into());
    let mut model = source([Ok(Some("echo a")), Ok(Some("echo A"))]);
    let (outcome, _) = settle(&mut [&mut model], Destination::Run, &frontend);
    assert_eq!(outcome.unwrap_err().message, "a test runs nothing, not even `echo A`");
    assert_eq!(model.asked[1], "Change this command:\n```\necho a\n```\nlouder");
}

#[test]
fn a_refusal_holds_for_every_destination_and_is_recorded() {
    for to in [Destination::Run, Destination::Print, Destination::Line] {
        let (outcome, transcript) =
            settle(&mut [&mut source([Ok(Some("echo secret"))])], to, &Scripted::default());
        assert_eq!(outcome.unwrap_err().kind, ErrorKind::Declined);
        assert!(transcript.contains("`echo secret` did not run"), "{transcript}");
    }
}

#[test]
fn the_line_gets_a_command_that_means_the_same_at_a_prompt() {
    let (outcome, _) =
        settle(&mut [&mut source([Ok(Some("echo !!"))])], Destination::Line, &Scripted::default());
    assert_eq!(
        outcome.unwrap(),
        Settled::ForLine { command: r"echo \!!".into(), promised: Default::default() }
    );
}
