//! Ctrl-G: what the line asks for, and what is left behind for the hooks.

use rust_i18n::t;

use super::deliver::{Decision, revision};
use super::typed::Typed;
use super::{Copilot, Request, Settled, history};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::gate::{Aside, Frontend, Origin, guard};
use crate::language;
use crate::message::CommandRecord;
use crate::os::interrupt;
use crate::review::Review;
use crate::shell::LiveShell;
use crate::text::lists;

pub enum KeyPress {
    /// Words, or a command.
    Line(String),
    /// With the words to remember with the command, if it then works.
    Request(Request, Option<String>),
    Preview(String, Option<String>),
    /// A command that a model has ended an answer with.
    Advice(String),
}

impl KeyPress {
    /// An empty line asks for a repair of the `last` command, and a proposal for its revision or preview.
    pub fn on(
        line: &str,
        last: impl FnOnce() -> Result<Option<CommandRecord>>,
        config: &Config,
        frontend: &dyn Frontend,
    ) -> Result<Self> {
        let (line, shell) = (line.trim(), LiveShell::current());
        let earlier = shell.as_ref().and_then(LiveShell::take_request);
        if line.is_empty() {
            let failed = last()?.filter(|last| last.exit != Some(0));
            let failed = failed
                .ok_or_else(|| Error::usage(t!("first type what you want, then press the key")))?;
            Ok(Self::Request(Request::repair(failed, config, frontend), None))
        } else if shell.is_some_and(|shell| shell.has_proposed(line) && guard::is_armed(&shell)) {
            let change = frontend.ask_revision()?.ok_or_else(interrupt::ctrl_c)?;
            Ok(match lists("p preview", &change) {
                true => Self::Preview(line.to_owned(), earlier),
                false => Self::Request(Request::Revision(revision(line, &change)), earlier),
            })
        } else if let Some(words) = line.strip_prefix("# ") {
            // It keeps a stray Enter from running the words, and them from being taken for a command.
            Ok(Self::words(words))
        } else {
            Ok(Self::Line(line.to_owned()))
        }
    }

    fn words(words: &str) -> Self {
        Self::Request(Request::Words(words.to_owned()), Some(words.to_owned()))
    }
}

impl Copilot<'_> {
    /// Returns what replaces the line.
    pub fn answer_key(&mut self, pressed: KeyPress) -> Result<String> {
        let (decision, words) = match pressed {
            KeyPress::Line(line)
                if history::is_asked_for(&line)
                    && let Some(command) = self.recall(&line)? =>
            {
                (
                    self.leave_on_the_line(Review::of(&command, self.machine), Origin::Line, None)?,
                    None,
                )
            }
            KeyPress::Advice(command) => (self.offer_advice(&command)?, None),
            KeyPress::Line(line) => match self.as_a_command(&line)? {
                Some(Typed::AsItIs(review)) => {
                    (self.leave_on_the_line(*review, Origin::Typed, None)?, None)
                }
                Some(Typed::Repaired(it)) => {
                    (self.offer(self.review(&it.command), it.explanation.as_deref())?, None)
                }
                None => return self.answer_key(KeyPress::words(&line)),
            },
            KeyPress::Request(request, words) => {
                if let Request::Words(words) = &request {
                    language::choose(None, Some(words));
                }
                (Decision::Settled(self.answer(request)?), words)
            }
            KeyPress::Preview(line, words) => {
                let review = Review::of(&line, self.machine);
                if let Some(planner) = &self.planner {
                    self.frontend.show(Aside::Preview(
                        &*planner.preview(&review, self.frontend)?,
                        planner.folder(),
                    ));
                }
                (self.leave_on_the_line(review, Origin::Typed, None)?, words)
            }
        };
        let (command, promised) = match decision {
            Decision::Settled(Settled::ForLine { command, promised }) => (command, promised),
            Decision::Settled(_) => return Ok(String::new()),
            Decision::Revise(change) => {
                return self.answer_key(KeyPress::Request(Request::Revision(change), words));
            }
        };
        let is_private = self.conversation.is_private;
        // A line that was private stays so.
        let command = if is_private { format!(" {command}") } else { command };
        if let Some(shell) = &self.conversation.live_shell {
            shell.set_proposal(command.trim(), is_private);
            guard::arm(shell, &command, promised).unwrap_or_else(|error| {
                self.frontend.warn(&format!("there will be no undo: {error}"))
            });
            words
                .filter(|_| !is_private && !self.was_completed)
                .inspect(|words| shell.set_request(words));
        }
        Ok(command)
    }
}
