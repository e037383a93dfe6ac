//! Ctrl-G: what the line asks for, and what is left behind for the hooks.

use super::deliver::revision;
use super::{Copilot, Request, Settled};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::gate::{Frontend, guard};
use crate::message::CommandRecord;
use crate::os::interrupt;
use crate::shell::LiveShell;

pub struct KeyPress {
    request: Request,
    /// The words to remember with the command, if it then works.
    words: Option<String>,
}

impl KeyPress {
    /// An empty line asks for a repair of the `last` command, and a proposal for its revision.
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
                .ok_or_else(|| Error::usage("first type what you want, then press the key"))?;
            Ok(Self { request: Request::repair(failed, config, frontend), words: None })
        } else if shell.is_some_and(|shell| shell.has_proposed(line)) {
            let change = frontend.ask_revision()?.ok_or_else(interrupt::ctrl_c)?;
            Ok(Self { request: Request::Revision(revision(line, &change)), words: earlier })
        } else {
            // A leading `#` keeps a stray Enter from running the words.
            let words = line.strip_prefix("# ").unwrap_or(line).to_owned();
            Ok(Self { request: Request::Words(words.clone()), words: Some(words) })
        }
    }
}

impl Copilot<'_> {
    /// Returns what replaces the line.
    pub fn answer_key(&mut self, KeyPress { request, words }: KeyPress) -> Result<String> {
        let Settled::ForLine { command, is_covered } = self.answer(request)? else {
            return Ok(String::new());
        };
        let is_private = self.conversation.is_private;
        // A line that was private stays so.
        let command = if is_private { format!(" {command}") } else { command };
        if let Some(shell) = &self.conversation.live_shell {
            shell.set_proposal(command.trim(), is_private);
            guard::set(shell, &command, is_covered).unwrap_or_else(|error| {
                self.frontend.warn(&format!("there will be no undo: {error}"))
            });
            words.filter(|_| !is_private).inspect(|words| shell.set_request(words));
        }
        Ok(command)
    }
}
