//! The slash commands that start, empty and copy a transcript.

use super::Repl;
use crate::agent::prompt::Mode;
use crate::agent::{Conversation, Place};
use crate::config::trust;
use crate::error::{Error, Result};
use crate::message::Tokens;
use crate::os::paths;
use crate::transcript::{self, Edit, Transcript, store};

impl Repl<'_, '_> {
    fn agrees(&self, question: &str) -> Result<bool> {
        Ok(self.agent.conversation.tools_assume_yes || self.ui.confirm(question)?)
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        if !self.agrees("Drop every message and command in this transcript?")? {
            return Err(Error::declined("nothing was dropped")
                .hint("/new starts afresh, and keeps this one."));
        }
        if self.refresh()? > 0 {
            return Err(Error::failed("nothing was dropped, since it grew while you were asked")
                .hint("/show has it all."));
        }
        (self.agent.conversation.tokens, self.unanswered) = (Tokens::default(), None);
        if self.mode != Mode::PlainChat {
            self.agent.conversation.catch_up(self.ui)?;
            self.agent.conversation.forget_shell_commands();
        }
        self.change([Edit::Clear], "Cleared. The system prompt, tools and choices stay.")
    }

    pub(super) fn start_anew(&mut self) -> Result<()> {
        let (ui, old) = (self.ui, &mut *self.agent.conversation);
        let settings = old.portable_copy()?.settings_only();
        if old.place == Place::OwnSession && old.transcript.path().exists() {
            old.catch_up(ui).or_else(|error| super::survive(error, ui))?;
        }
        let (path, shell) = (store::new_path()?, old.live_shell.clone());
        let place = match &shell {
            Some(shell) if old.is_stored() && !old.is_private => {
                shell.change_session(path.clone());
                Place::OwnSession
            }
            _ => Place::OtherSession,
        };
        let id = store::id_of(&path);
        let mut new = Conversation::new(
            Transcript::new(path, settings, old.config.secrets.masker.clone()),
            place,
            old.config.clone(),
            old.shell.clone(),
        );
        (new.live_shell, new.is_plain, new.tools_assume_yes) =
            (shell, old.is_plain, old.tools_assume_yes);
        if old.is_private {
            new.transcript.make_throwaway();
        }
        self.unanswered = None;
        std::mem::replace(old, new).close().unwrap_or_else(|unsaved| ui.report(&unsaved));
        ui.print_lines(&format!("This is the new session {id}."))
    }

    /// With no path, the copy is a stored session.
    pub(super) fn save_copy(&mut self, written: &str) -> Result<()> {
        let own = self.agent.conversation.transcript.path();
        let mut path = if written.is_empty() {
            store::new_path()?
        } else {
            paths::expand_home(super::attach::unquoted(written))
        };
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            path.push(own.file_name().unwrap_or_default());
        }
        let conversation = &self.agent.conversation;
        let copy = if written.is_empty() || conversation.place == Place::FolderFile {
            conversation.portable_copy()?
        } else {
            self.document().clone()
        };
        if trust::is_within(&path, own) {
            return self
                .change([], &format!("Saved. {} is this transcript itself.", path.display()));
        } else if path.symlink_metadata().is_err() {
            transcript::create(&path, &copy)?;
        } else if self.agrees(&format!("Replace {}?", path.display()))? {
            transcript::replace(&path, &copy)?;
        } else {
            return Err(Error::declined(format!("{} is as it was", path.display())));
        }
        self.ui.print_lines(&format!("A copy is in {}.", path.display()))
    }
}
