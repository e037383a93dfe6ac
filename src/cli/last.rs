//! The last commands, for those that explain, analyse and fix them.

use super::app::App;
use crate::agent::prompt;
use crate::error::{Error, Result};
use crate::message::CommandRecord;
use crate::shell::capture::{recorder, this_terminal};
use crate::shell::{LiveShell, RunningShell, hooks};
use crate::text::secrets::contains_mask;
use crate::transcript::handover;

impl App<'_> {
    /// The latest commands that were not calls of xchat, oldest first.
    pub fn last_commands(&self, count: usize) -> Result<Vec<CommandRecord>> {
        if self.private_last_command_failed() == Some(true) {
            return Err(Error::failed(
                "the last command failed, but it was private, so xchat knows nothing of it",
            )
            .hint("Run it again with no space before it, or pipe its output to `xchat analyze`."));
        }
        let mut conversation = self.unsaved_conversation()?;
        conversation.add_shell_commands();
        let mut last: Vec<_> =
            prompt::latest_commands(conversation.transcript.document()).take(count).collect();
        last.reverse();
        Ok(last)
    }

    /// A failure that any other command has followed is not the one that is meant.
    pub fn command_to_fix(&self) -> Result<Option<CommandRecord>> {
        if self.private_last_command_failed() == Some(false) {
            return Err(Error::failed(
                "there is nothing to fix: the last command was private, and succeeded",
            ));
        }
        Ok(self.last_commands(1)?.pop())
    }

    fn private_last_command_failed(&self) -> Option<bool> {
        handover::private_last_command_failed(&LiveShell::hooked()?, &self.privacy())
    }

    /// A command's line with its secrets in it, if the shell's journal still has it.
    pub fn as_typed(&self, command: &CommandRecord) -> String {
        let shell = LiveShell::hooked().filter(|_| contains_mask(&command.line));
        let typed =
            shell.and_then(|shell| handover::unmasked(&shell, command, &self.secrets.masker));
        typed.unwrap_or_else(|| command.line.clone())
    }

    pub fn no_last_command(&self, verb: &str) -> Error {
        let next = match LiveShell::hooked() {
            Some(_) => {
                "Run one first. One that starts with a space, or matches `ignore`, is not recorded."
                    .to_owned()
            }
            None => format!(
                "To record commands and their output, add this to your shell's start-up file:\n  {}\nOr run one with `xchat run -- COMMAND`.",
                capture_line()
            ),
        };
        Error::failed(format!("there is no last command to {verb}")).hint(next)
    }

    pub fn how_to_capture(&self) -> String {
        let is_recorded = LiveShell::hooked().is_some() && recorder::is_running(this_terminal());
        match self.config.settings.shell.capture {
            true if is_recorded => "Capture is on, but keeps nothing that a nested shell or a private command may have had a part in.".to_owned(),
            false => {
                "Capture is off: set `capture = true` under [shell] in the config file.".to_owned()
            }
            true => format!(
                "To capture output, work inside tmux, or load the hooks in your start-up file with: {}",
                capture_line()
            ),
        }
    }
}

fn capture_line() -> String {
    hooks::loading_line(RunningShell::detect(None).dialect, "xchat", " --capture")
}
