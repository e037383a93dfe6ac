//! Joining preview and undo to a conversation: its settings, its privacy and its transcript.

use std::path::Path;

use super::tools::{Action, Secrets};
use super::{Agent, Conversation};
use crate::config::Settings;
use crate::error::Result;
use crate::event::Observer;
use crate::review::preview::{Customs, Setting};
use crate::syntax::Dialect;
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::handover::Privacy;
use crate::undo::Record;
use crate::undo::planner::Foresight;

const PRIVATE_LABEL: &str = "(a private command)";

pub fn foresight(
    folder: &Path,
    (shell, dialect): (&Path, Dialect),
    settings: &Settings,
    secrets: &Secrets,
) -> Foresight {
    Foresight::new(Setting {
        folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
        shell: shell.to_owned(),
        dialect,
        customs: Customs::default(),
        masker: secrets.masker.clone(),
        key_variables: secrets.variables.clone(),
        deny: settings.safety.deny.clone(),
        tool_timeout: settings.safety.tool_timeout,
        summary_timeout: settings.safety.summary_timeout,
    })
}

/// What the undo store calls a command.
pub fn undo_label(line: &str, dialect: Dialect, privacy: &Privacy<'_>) -> String {
    match privacy.is_private(line, dialect) {
        true => PRIVATE_LABEL.to_owned(),
        false => privacy.masker.mask_command(line),
    }
}

/// Closes the record of a command that has ended.
pub fn seal(record: Option<Record>, observer: &dyn Observer) {
    if let Some(Err(error)) = record.map(Record::seal) {
        observer.warn(&format!("undo will restore what was lost, but remove nothing: {error}"));
    }
}

impl Agent<'_> {
    /// Saves what a call of `tool` is about to lose.
    pub(super) fn protect(
        &self,
        action: &Action,
        tool: &str,
        foresight: &Foresight,
    ) -> Result<Option<Record>> {
        let label = |line: &str| self.conversation.undo_label(line, Dialect::Bash);
        match action {
            Action::Run { line, .. } => {
                foresight.protect(line, &label(line), !self.assumes_yes, self.frontend)
            }
            Action::Change(change) => {
                let label = label(&format!("{tool} {}", change.name));
                foresight.protect_file(&change.path, &label, !self.assumes_yes, self.frontend)
            }
            _ => Ok(None),
        }
    }
}

impl Conversation<'_> {
    pub fn undo_label(&self, line: &str, dialect: Dialect) -> String {
        if self.is_private {
            PRIVATE_LABEL.to_owned()
        } else {
            undo_label(line, dialect, &self.privacy())
        }
    }

    /// Adds the accounts of previews, each with its command. They go with the next save.
    pub fn add_previews(&mut self, previews: Vec<(String, String)>, dialect: Dialect) {
        for (line, account) in previews {
            // A chat in a file keeps to the elements that pyxchat knows.
            if !self.is_plain && !self.privacy().is_private(&line, dialect) {
                let account = self.secrets.masker.mask(&account);
                self.transcript.append(entry::context(ContextKind::Preview, &account));
            }
        }
    }
}
