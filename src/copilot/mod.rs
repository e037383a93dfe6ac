//! The main job: from words, or a failure, to a settled command.
//!
//! Each [`Source`] is asked in turn for a proposal. That is checked on this machine, goes back to
//! its source once if it has a problem, passes the gate, and is delivered. The user is met only
//! through a [`Frontend`].

mod deliver;
pub mod extract;
pub mod history;
mod key;
pub mod last;
mod memory;
mod model;
mod placeholders;
mod recipes;
mod repair;
mod small;
#[cfg(test)]
mod tests;
mod typed;

use std::cell::Cell;

pub use deliver::{Decision, Destination, Settled};
use extract::Proposal;
pub use key::KeyPress;
pub use memory::remember_proposal;
pub use recipes::{examples, notebooks};
pub use repair::Failed;
pub use small::brief_input;

use rust_i18n::t;

use crate::agent::Conversation;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::gate::Frontend;
use crate::model::{Client, HOW_TO_CONFIGURE, needed_endpoint};
use crate::review::{Findings, Machine, Review};
use crate::text::secrets::TypedSecrets;
use crate::undo::planner::UndoPlanner;

pub enum Request {
    Words(String),
    Repair(Box<Failed>),
    /// These words ask for a change to a command, which only a model can make.
    Revision(String),
}

impl Request {
    /// Why no source had a command for it.
    fn unanswered(&self, config: &Config) -> Error {
        match (self, needed_endpoint(config)) {
            (Self::Repair(failed), _) => failed.unrepaired(config),
            (Self::Revision(_), Err(no_model)) => no_model,
            _ if config.flags.offline => Error::failed(t!(
                "no recipe covers all of that request, and --offline allows no model"
            ))
            .hint(t!("`xchat model install` downloads a model that runs on this machine.")),
            _ => Error::failed(t!(
                "no recipe covers all of that request, and no model is configured"
            ))
            .hint(HOW_TO_CONFIGURE),
        }
    }
}

/// Where a command comes from.
#[derive(Clone, Copy, Default)]
pub struct Provenance {
    /// `memory`, `recipe`, `rule` or `model`.
    pub source: &'static str,
    /// `None` if a model does not tell how likely its answer is.
    pub is_sure: Option<bool>,
}

/// Something that can think of a command.
pub trait Source {
    /// `None` leaves the request to the next source.
    fn propose(&mut self, request: &Request, copilot: &mut Copilot<'_>)
    -> Result<Option<Proposal>>;

    /// That of its latest proposal.
    fn provenance(&self) -> Provenance {
        Provenance { source: "model", is_sure: None }
    }

    /// Says where its proposal comes from, now that it is the one to be offered.
    fn introduce(
        &self,
        _request: &Request,
        _command: &str,
        _copilot: &mut Copilot<'_>,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether it can try again, once it is told what is wrong.
    fn learns(&self) -> bool {
        false
    }

    fn try_again(
        &mut self,
        _findings: &Findings,
        _copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        Ok(None)
    }
}

pub struct Copilot<'a> {
    conversation: &'a mut Conversation,
    machine: &'a Machine,
    frontend: &'a dyn Frontend,
    to: Destination,
    planner: Option<UndoPlanner>,
    /// The secrets in the user's words, which a model sees only as placeholders.
    typed: TypedSecrets,
    /// The configured model, once it is connected.
    client: Option<Client>,
    /// That of the latest proposal.
    pub provenance: Provenance,
    /// The model's latest reply was a question to the user.
    asks_back: Cell<bool>,
    /// The user has added to the request, so its words alone do not stand for the command.
    was_completed: bool,
}

impl<'a> Copilot<'a> {
    pub fn new(
        conversation: &'a mut Conversation,
        machine: &'a Machine,
        frontend: &'a dyn Frontend,
        to: Destination,
    ) -> Self {
        let Conversation { shell, config, .. } = &*conversation;
        let planner =
            || UndoPlanner::new(&machine.at.working_dir, &shell.path, shell.dialect, config);
        let planner = match to {
            Destination::Print => None,
            Destination::Run => Some(planner()),
            Destination::Line => Some(planner().in_the_calling_shell()),
        };
        Self {
            conversation,
            machine,
            frontend,
            to,
            planner,
            typed: TypedSecrets::default(),
            client: None,
            provenance: Provenance::default(),
            asks_back: Cell::new(false),
            was_completed: false,
        }
    }

    /// Rules repair before any model is asked. A large model does better than the recipes, and a small
    /// one worse. xchat's own stands in for one that cannot be reached.
    pub fn answer(&mut self, request: Request) -> Result<Settled> {
        let words = if let Request::Words(words) = &request { Some(words.clone()) } else { None };
        let sources: &mut [&mut dyn Source] = &mut [
            &mut typed::Undo,
            &mut repair::Rules,
            &mut model::LargeModel,
            &mut recipes::Recipes::default(),
            &mut small::SmallModel::configured(),
            &mut small::SmallModel::stand_in(),
        ];
        let settled = self.settle(request, sources)?;
        if let (Some(words), Settled::Ran { command, status: 0 }, false) =
            (words, &settled, self.was_completed)
        {
            self.remember(&words, command);
        }
        Ok(settled)
    }

    /// Goes on for as long as the user wants something else.
    fn settle(&mut self, mut request: Request, sources: &mut [&mut dyn Source]) -> Result<Settled> {
        loop {
            let (review, explanation) = match self.proposal(&request, sources) {
                Err(no_command) if self.asks_back.take() && self.may_ask() => {
                    let answer =
                        self.frontend.ask_value(&t!("your answer: "))?.ok_or(no_command)?;
                    // A small model sees no conversation.
                    request = match request {
                        Request::Words(words) if self.model_is_small()? => {
                            Request::Words(format!("{words}, {answer}"))
                        }
                        _ => Request::Revision(answer),
                    };
                    self.was_completed = true;
                    continue;
                }
                proposal => proposal?,
            };
            match self.offer(review, explanation.as_deref())? {
                Decision::Settled(settled) => return Ok(settled),
                Decision::Revise(words) => request = Request::Revision(words),
            }
        }
    }

    fn proposal(
        &mut self,
        request: &Request,
        sources: &mut [&mut dyn Source],
    ) -> Result<(Review<'a>, Option<String>)> {
        let mut unreachable: Option<Error> = None;
        for source in sources {
            let proposal = match source.propose(request, self) {
                Ok(Some(proposal)) => proposal,
                Ok(None) => continue,
                Err(error)
                    if matches!(error.kind, ErrorKind::Unreachable | ErrorKind::Unserved) =>
                {
                    unreachable.get_or_insert(error);
                    continue;
                }
                Err(error) => return Err(error),
            };
            unreachable.inspect(|error| self.frontend.warn(&error.message));
            self.provenance = source.provenance();
            source.introduce(request, &proposal.command, self)?;
            return self.checked(proposal, request, &mut **source);
        }
        let with_way_out = |error: Error| {
            let stand_in =
                t!("`xchat model install` downloads a model that answers while this one cannot.");
            let hint = error
                .hint
                .iter()
                .map(String::as_str)
                .chain([&*stand_in])
                .collect::<Vec<_>>()
                .join("\n");
            error.hint(hint)
        };
        Err(unreachable.map_or_else(|| request.unanswered(&self.conversation.config), with_way_out))
    }

    /// A proposal with a problem goes back to its source, once.
    fn checked(
        &mut self,
        first: Proposal,
        request: &Request,
        source: &mut dyn Source,
    ) -> Result<(Review<'a>, Option<String>)> {
        let review = self.completed(&first.command, request)?;
        let findings = (source.learns() && !self.was_completed)
            .then(|| review.findings(self.frontend))
            .transpose()?;
        let Some(findings) = findings.filter(|findings| !findings.problems.is_empty()) else {
            return Ok((review, first.explanation));
        };
        self.frontend.notice(&t!("asking again: %{why}", why = findings.problems[0].text));
        match source.try_again(findings, self) {
            Ok(Some(second)) => {
                let better = self.completed(&second.command, request)?;
                if better.findings(self.frontend)?.problems.len() <= findings.problems.len() {
                    return Ok((better, second.explanation));
                }
            }
            Err(error) if error.ends_the_run() => return Err(error),
            _ => {}
        }
        Ok((review, first.explanation))
    }

    fn completed(&mut self, command: &str, request: &Request) -> Result<Review<'a>> {
        let words = match request {
            _ if self.provenance.source != "model" => return Ok(self.review(command)),
            Request::Words(words) | Request::Revision(words) => words,
            Request::Repair(failed) => &failed.line,
        };
        self.filled_in(command, words).map(|command| self.review(&command))
    }

    /// Records the command that is offered for some words, for a follow-up to go on from.
    fn note_proposal(&mut self, words: &str, command: &str, how: &str) -> Result<()> {
        let note = format!("Asked for \"{words}\", xchat proposed `{command}`{how}.");
        self.note_offline(&self.typed.conceal(&note))
    }

    /// Records something that happened with no model, after the commands that came before it.
    fn note_offline(&mut self, event: &str) -> Result<()> {
        self.conversation.transcript.lock(self.frontend)?;
        self.conversation.add_shell_commands();
        self.conversation.note_outcome(event, self.frontend)
    }
}

/// The words and the command in a note by [`Copilot::note_proposal`].
fn noted_proposal(note: &str) -> Option<(&str, &str)> {
    let (words, rest) = note.strip_prefix("Asked for \"")?.split_once("\", xchat proposed `")?;
    Some((words, rest.rsplit_once('`')?.0))
}
