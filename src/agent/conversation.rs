//! A transcript in use: recording what happens in it, and saving it.

use std::cell::Cell;
use std::ops::Range;

use super::prompt::git::GitState;
use super::prompt::{self, Mode};
use crate::config::{Config, Endpoint};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::mcp;
use crate::message::{self, CommandRecord, Tokens};
use crate::model::{self, Client};
use crate::shell::{LiveShell, PRIVATE_LABEL, Privacy, RunningShell};
use crate::syntax::Dialect;
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::handover;
use crate::transcript::{self, Edit, Element, Transcript, store};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Named with `-x`.
    NamedFile,
    /// The `./chat.xml` that happens to be here.
    FolderFile,
    /// The stored session of the shell or terminal that we are in.
    OwnSession,
    OtherSession,
}

pub struct Conversation {
    pub transcript: Transcript,
    pub place: Place,
    pub config: Config,
    pub shell: RunningShell,
    pub tokens: Tokens,
    /// pyxchat's `XML_CHAT_YES` agrees to less than `--yes` does.
    pub tools_assume_yes: bool,
    /// The user has allowed the tools every command that is proved to only read.
    pub allows_reads: Cell<bool>,
    /// `None` until a turn may use their tools.
    pub servers: Option<mcp::Servers>,
    pub git: GitState,
    pub live_shell: Option<LiveShell>,
    /// What happens between turns must be written with pyxchat's elements alone.
    pub is_plain: bool,
    /// The line that called xchat is private, and so is whatever it runs.
    pub is_private: bool,
    /// An answer that is being asked for again. It is not sent, and the next one replaces it.
    pub(super) rejected: Vec<Element>,
    /// How far the journal will have been handed over, once the next save succeeds.
    journal_cursor: Option<u64>,
    /// The stretch of the journal that another session than the shell's own has been offered.
    recent: Range<u64>,
    save_failure: Option<Error>,
    pub(super) announced: Option<CommandRecord>,
}

impl Conversation {
    pub fn new(transcript: Transcript, place: Place, config: Config, shell: RunningShell) -> Self {
        Self {
            transcript,
            place,
            tools_assume_yes: config.flags.yes,
            allows_reads: Cell::new(false),
            is_private: Privacy::of(&config).is_private_call(),
            config,
            shell,
            tokens: Tokens::default(),
            servers: None,
            git: GitState::default(),
            live_shell: None,
            is_plain: false,
            rejected: Vec::new(),
            journal_cursor: None,
            recent: 0..0,
            save_failure: None,
            announced: None,
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.place, Place::OwnSession | Place::OtherSession)
    }

    pub fn privacy(&self) -> Privacy<'_> {
        Privacy::of(&self.config)
    }

    /// What the undo store calls a command.
    pub fn undo_label(&self, line: &str, dialect: Dialect) -> String {
        if self.is_private { PRIVATE_LABEL.to_owned() } else { self.privacy().label(line, dialect) }
    }

    /// Gets a model ready, and keeps its key out of the transcript from now on.
    pub fn connect(&mut self, endpoint: Endpoint) -> Result<Client> {
        let client = model::connect(endpoint, &mut self.config)?;
        self.transcript.masker = self.config.secrets.masker.clone();
        Ok(client)
    }

    /// Adds an element of our own. A plain chat has room for those only in `<meta>`.
    pub(super) fn keep(&mut self, mode: Mode, name: &'static str, element: Element) {
        if mode == Mode::PlainChat {
            let elements = Vec::from_iter((!element.text.is_empty()).then_some(element));
            self.transcript.edit(Edit::SetMeta { name, key: None, elements });
        } else {
            self.transcript.append(element);
        }
    }

    pub fn add_shell_commands(&mut self) {
        let Some(shell) = &self.live_shell else { return };
        let privacy = Privacy::of(&self.config);
        match self.place {
            Place::OwnSession => {
                let from = self.journal_cursor.unwrap_or_else(|| shell.cursor());
                self.journal_cursor =
                    Some(handover::append_new(shell, from, &mut self.transcript, &privacy));
            }
            _ => {
                self.recent.end = handover::append_recent(
                    shell,
                    self.recent.start,
                    &mut self.transcript,
                    &privacy,
                )
            }
        }
    }

    /// Keeps the commands that were handed over so far from being added again.
    pub fn forget_shell_commands(&mut self) {
        self.recent.start = self.recent.end;
    }

    /// Saves the shell's new commands, so that what is recorded next comes after them.
    pub fn catch_up(&mut self, observer: &dyn Observer) -> Result<()> {
        self.transcript.lock(observer)?;
        self.add_shell_commands();
        let saved = self.save(observer);
        self.transcript.unlock();
        saved
    }

    /// A file keeps to pyxchat's plain form.
    pub fn dated(&self, element: Element) -> Element {
        element.with_some("time", self.is_stored().then(message::now))
    }

    /// Saves, or remembers why not: an answer is still worth showing when the disk is full.
    pub fn save(&mut self, observer: &dyn Observer) -> Result<()> {
        match self.transcript.save(observer) {
            Ok(()) => {
                self.save_failure = None;
                if let Some((shell, cursor)) =
                    self.live_shell.as_ref().zip(self.journal_cursor.take())
                {
                    shell.set_cursor(cursor);
                }
            }
            Err(error) if error.ends_the_run() => return Err(error),
            Err(error) => self.save_failure = Some(error),
        }
        Ok(())
    }

    /// Records what became of a proposal that did not run.
    pub fn note_outcome(&mut self, outcome: &str, observer: &dyn Observer) -> Result<()> {
        let outcome = self.config.secrets.masker.mask(outcome);
        let element = if self.is_plain {
            entry::remark(&format!("({outcome})"))
        } else {
            entry::context(ContextKind::Outcome, &outcome)
        };
        self.record(element, observer)
    }

    /// Adds the accounts of previews, each with its command. They go with the next save.
    pub fn add_previews(&mut self, previews: Vec<(String, String)>, dialect: Dialect) {
        for (line, account) in previews {
            // A chat in a file keeps to the elements that pyxchat knows.
            if !self.is_plain && !self.privacy().is_private(&line, dialect) {
                self.transcript
                    .append(entry::context(ContextKind::Preview, &self.config.mask(&account)));
            }
        }
    }

    pub fn record_command(&mut self, record: CommandRecord, observer: &dyn Observer) -> Result<()> {
        let Some(record) = self.privacy().screen(record) else { return Ok(()) };
        let element = if self.is_plain {
            entry::command_remark(&record, &prompt::as_remark(&record, &self.config.settings.shell))
        } else {
            entry::command(&record)
        };
        self.record(element, observer)
    }

    /// Makes changes between turns, on the file as it is now, and saves them.
    pub fn change(
        &mut self,
        edits: impl IntoIterator<Item = Edit>,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.transcript.lock(observer)?;
        self.choose(edits);
        let saved = self.save(observer);
        self.transcript.unlock();
        saved
    }

    /// Makes edits. A change to a stored session's settings leaves a mark, by which a sync can tell
    /// which machine has the later ones.
    pub fn choose(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let mut edits = edits.into_iter().peekable();
        let is_marked =
            edits.peek().is_some() && self.is_stored() && self.transcript.path().exists();
        let before = is_marked.then(|| self.transcript.document().settings_only());
        edits.for_each(|edit| self.transcript.edit(edit));
        if before.is_some_and(|before| before != self.transcript.document().settings_only()) {
            self.transcript.edit(Edit::MarkSettings { time: jiff::Timestamp::now().to_string() });
        }
    }

    /// Catches up with what others have written to the file.
    pub fn refresh(&mut self, observer: &dyn Observer) -> Result<()> {
        let locked = self.transcript.lock(observer);
        self.transcript.unlock();
        locked
    }

    fn record(&mut self, element: Element, observer: &dyn Observer) -> Result<()> {
        self.transcript.append(element);
        let saved = self.save(observer);
        self.transcript.unlock();
        saved
    }

    /// Why the last save failed, if it did.
    pub fn save_failure(&self) -> Option<&Error> {
        self.save_failure.as_ref().filter(|_| !self.transcript.is_saved())
    }

    /// Reports a save that never succeeded, after putting a copy in the store if that can be done.
    pub fn close(self) -> Result<()> {
        let Some(failure) = self.save_failure().cloned() else { return Ok(()) };
        let copy = store::new_path()
            .and_then(|path| transcript::create(&path, self.transcript.document()).map(|()| path));
        let kept = match copy {
            Ok(path) => format!(
                "The file is as it was, and the whole conversation is in {}.",
                path.display()
            ),
            Err(_) => "The file is as it was, without the latest messages.".to_owned(),
        };
        let hint = failure.hint.iter().chain([&kept]).cloned().collect::<Vec<_>>().join("\n");
        Err(failure.hint(hint))
    }
}
