//! Which of the user's commands may be kept, and in what form.

use super::hooks;
use crate::config::{Config, ShellSettings};
use crate::message::CommandRecord;
use crate::syntax::{Dialect, Script, pattern};
use crate::text::clip;
use crate::text::secrets::Masker;

pub const PRIVATE_LABEL: &str = "(a private command)";
/// A pasted script is worth keeping, but not a pasted data file.
const LONGEST_LINE: usize = 64 << 10;

pub struct Privacy<'a> {
    pub settings: &'a ShellSettings,
    pub masker: &'a Masker,
}

impl<'a> Privacy<'a> {
    pub fn of(config: &'a Config) -> Self {
        Self { settings: &config.settings.shell, masker: &config.secrets.masker }
    }

    /// What the undo store calls a command.
    pub fn label(&self, line: &str, dialect: Dialect) -> String {
        match self.is_private(line, dialect) {
            true => PRIVATE_LABEL.to_owned(),
            false => self.masker.mask_command(line),
        }
    }

    pub fn is_private(&self, line: &str, dialect: Dialect) -> bool {
        line.starts_with(' ')
            || pattern::first_match(&self.settings.ignore, line, dialect).is_some()
    }

    /// Whether nothing of this run of xchat may be kept.
    pub fn is_private_call(&self) -> bool {
        let (line, dialect) = (hooks::calling_line(), Dialect::Bash);
        hooks::is_called_privately() || (!line.is_empty() && self.is_private(&line, dialect))
    }

    pub fn screen(&self, mut record: CommandRecord) -> Option<CommandRecord> {
        let dialect = Dialect::of(&record.shell);
        if self.is_private(&record.line, dialect) || only_calls_xchat(&record.line, dialect) {
            return None;
        }
        record.line =
            clip::to_bytes(&self.masker.mask_command(&record.line), LONGEST_LINE).into_owned();
        Some(record)
    }
}

/// What such a call asked and got is in the transcript already.
pub fn only_calls_xchat(line: &str, dialect: Dialect) -> bool {
    line.contains("xchat") && {
        let script = Script::parse(line, dialect);
        let mut calls = script.invocations.iter().filter(|call| !call.is_wrapper).peekable();
        calls.peek().is_some() && calls.all(|call| call.program() == "xchat")
    }
}
