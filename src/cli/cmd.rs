//! `xchat cmd`, and the part of Ctrl-G that is the same: from words to a command.

use std::path::Path;

use super::app::App;
use super::arguments::Options;
use super::offer::{Decision, Destination, Offers, Settled};
use super::offline;
use crate::agent::prompt::{self, Mode};
use crate::agent::{Agent, Input};
use crate::copilot::extract::{self, Proposal};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Observer;
use crate::model::{Ending, MORE_CONTEXT};
use crate::offline::recipes::memory;
use crate::os::paths;
use crate::shell::RunningShell;
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::text::clip;
use crate::transcript::entry::ContextKind;
use crate::transcript::handover::Privacy;

const SHOWN_PROSE: usize = 2000;

pub fn run(options: &Options, request: &str, only_print: bool, ui: &Ui) -> Result<u8> {
    if request.trim().is_empty() {
        return Err(
            Error::usage("there is no request").hint("Try: xchat cmd list the largest files")
        );
    }
    let to = if only_print { Destination::Print } else { Destination::Run };
    let mut app = App::for_copilot(options, ui)?;
    let settled = answer(&mut app, request, to, None)?;
    if let (Settled::Ran { command, status: 0 }, false) = (&settled, app.is_private) {
        let dialect = RunningShell::detect(None).dialect;
        remember(
            request,
            command,
            dialect,
            &paths::working_dir().unwrap_or_default(),
            &app.privacy(),
        )
        .unwrap_or_else(|error| ui.warn(&error.to_string()));
    }
    Ok(settled.exit_status())
}

/// Keeps a command that has worked with its request, unless either is private or holds a secret.
pub fn remember(
    request: &str,
    command: &str,
    dialect: Dialect,
    folder: &Path,
    privacy: &Privacy<'_>,
) -> Result<()> {
    let is_open = [request, command].iter().all(|text| privacy.masker.mask(text) == *text)
        && !privacy.is_private(command, dialect);
    if is_open { memory::remember(request, command, dialect, folder) } else { Ok(()) }
}

/// From the user's words to a command: by a model if there is one that answers, or else by the notebooks.
pub fn answer(
    app: &mut App<'_>,
    request: &str,
    to: Destination,
    dialect: Option<Dialect>,
) -> Result<Settled> {
    let mut unreachable = None;
    if !app.is_offline() {
        prompt::git::describe_ahead();
        let examples = offline::examples(app, request, RunningShell::detect(dialect).dialect);
        match by_model(app, request.to_owned(), examples, to, dialect) {
            Err(error) if error.kind == ErrorKind::Unreachable => unreachable = Some(error),
            outcome => return outcome,
        }
    }
    let decision = offline::answer(app, request, to, dialect, unreachable)?;
    settle(app, decision, to, dialect)
}

pub fn settle(
    app: &mut App<'_>,
    decision: Decision,
    to: Destination,
    dialect: Option<Dialect>,
) -> Result<Settled> {
    match decision {
        Decision::Settled(settled) => Ok(settled),
        Decision::Revise(request) => by_model(app, request, None, to, dialect),
    }
}

/// Has a model propose and revise for as long as the user wants something else.
fn by_model(
    app: &mut App<'_>,
    mut request: String,
    mut examples: Option<String>,
    to: Destination,
    dialect: Option<Dialect>,
) -> Result<Settled> {
    let client = app.connect(false)?;
    app.with_agent(app.conversation()?, client, dialect, |agent| {
        let mut proposer = Proposer { app, offers: Offers::new(app, agent.shell.clone()), agent };
        loop {
            let proposal = proposer.propose(&request, examples.take())?;
            match proposer.offers.offer(proposal, to, &mut proposer.agent.conversation)? {
                Decision::Settled(settled) => return Ok(settled),
                Decision::Revise(revised) => request = revised,
            }
        }
    })
}

struct Proposer<'a, 'b> {
    app: &'a App<'a>,
    agent: &'a mut Agent<'b>,
    offers: Offers<'a>,
}

impl Proposer<'_, '_> {
    /// A proposal with a problem goes back to the model, once.
    fn propose(&mut self, request: &str, examples: Option<String>) -> Result<Proposal> {
        let words = self.offers.typed.hide(&self.app.secrets.masker, request);
        let first = self.ask_model(&Input::new(&words).with(ContextKind::Examples, examples))?;
        let problems = self.offers.inspector.check(&first.command, self.app.ui)?.problems;
        let Some(problem) = problems.first() else { return Ok(first) };
        self.app.ui.notice(&format!("asking again: {}", problem.text));
        let listed: String =
            problems.iter().map(|problem| format!("- {}\n", problem.text)).collect();
        let words = format!(
            "That command was checked on this machine, and would fail:\n{listed}\
             Give a command for the same request that works here, in the same form. If none can, give the same one."
        );
        let excerpts = problems
            .iter()
            .filter_map(|problem| problem.excerpt.clone())
            .reduce(|all, next| all + "\n\n" + &next);
        let words = self.offers.typed.conceal(&words);
        let input =
            Input::new(&self.app.secrets.masker.mask(&words)).with(ContextKind::Manual, excerpts);
        match self.ask_model(&input) {
            Ok(second)
                if self.offers.inspector.check(&second.command, self.app.ui)?.problems.len()
                    <= problems.len() =>
            {
                Ok(second)
            }
            Err(error) if error.ends_the_run() => Err(error),
            _ => Ok(first),
        }
    }

    fn ask_model(&mut self, input: &Input) -> Result<Proposal> {
        let outcome = self.agent.turn(Mode::Command, input);
        self.app.show_tokens(self.agent);
        let reply = outcome?;
        if let Ending::Overfull(read) = reply.ending {
            return Err(Error::failed(format!(
                "the model has read only {read} tokens of the request"
            ))
            .hint(MORE_CONTEXT));
        }
        let (text, is_whole) = (&reply.message.text, reply.ending == Ending::Complete);
        let is_installed = |program: &str| self.offers.inspector.is_installed(program);
        let Some(proposal) =
            extract::extract(text, is_whole, self.agent.shell.dialect, &is_installed)
        else {
            self.app.ui.show_aside(&clip::to_chars(text, SHOWN_PROSE));
            let cause = match reply.ending {
                Ending::Complete | Ending::Unread | Ending::Overfull(_) => {
                    "the model gave no command"
                }
                Ending::TokenLimit => {
                    "the model reached its token limit before it gave a whole command"
                }
                Ending::Repeating => {
                    "the model kept repeating itself, and was cut off with no command"
                }
            };
            return Err(
                Error::failed(cause).hint("Say it again in other words, or with more detail.")
            );
        };
        Ok(Proposal { command: self.offers.typed.restore(&proposal.command), ..proposal })
    }
}
