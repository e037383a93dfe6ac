//! What a transcript's saved choices add to a turn: a capability, a language, and what is attached.

use std::path::{Path, PathBuf};

use super::conversation::{Conversation, Place};
use super::knowledge::{self, Base};
use super::prompt::capability::{self, Capability};
use super::prompt::{self, Mode, brief, references};
use crate::config::trust::{self, Pin};
use crate::error::Result;
use crate::event::Observer;
use crate::os::paths;
use crate::transcript::{Choice, Document, Edit};

/// These have commands of their own, whose prompts no other of them must join.
const TASKS: [Mode; 4] = [Mode::Ask, Mode::Command, Mode::Explain, Mode::Analyze];

/// A choice that no longer holds, as on another machine, is no reason to refuse a turn.
fn or_warn<T>(outcome: Result<T>, observer: &dyn Observer) -> Result<Option<T>> {
    match outcome {
        Err(error) if !error.ends_the_run() => {
            observer.warn(&format!("a saved choice is left out: {error}"));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

impl Conversation {
    /// The capabilities that shape a turn: the chosen one, then that of the task, which has the last word.
    pub fn capabilities(&self, mode: Mode, observer: &dyn Observer) -> Result<Vec<Capability>> {
        let is_talk = matches!(mode, Mode::Ask | Mode::PlainChat);
        let is_task = |name: &String| TASKS.iter().any(|task| task.capability() == Some(name));
        let chosen = self
            .transcript
            .document()
            .chosen(Choice::Capability)
            .pop()
            .filter(|name| is_talk || !is_task(name));
        let chosen =
            chosen.map(|name| or_warn(Capability::find(&name), observer)).transpose()?.flatten();
        let own = mode
            .capability()
            .or(Mode::Command
                .capability()
                .filter(|name| mode == Mode::Brief && capability::is_own(name)))
            .filter(|_| !is_talk || chosen.is_none())
            .map(Capability::find)
            .transpose()?;
        Ok(chosen.into_iter().chain(own).collect())
    }

    pub(super) fn instructions(&self, mode: Mode, capabilities: &[Capability]) -> Result<String> {
        let prompts = capabilities.iter().map(|it| prompt::fill_in(&it.prompt, &self.shell));
        let mut parts = prompts.collect::<Result<Vec<_>>>()?;
        match mode {
            Mode::Brief => return Ok(brief::instructions(&parts)),
            Mode::PlainChat => {}
            _ => parts.insert(0, prompt::COMMON_PROMPT.to_owned()),
        }
        let language = self.transcript.document().chosen(Choice::Language).pop();
        parts.extend(language.map(|name| {
            format!("Answer in this language, whatever language the user writes in: {name}")
        }));
        Ok(parts.join("\n"))
    }

    /// The model that `/model` chose for this service, unless a flag names one.
    pub fn saved_model(&self, address: &str) -> Option<String> {
        let saved = self.transcript.document().chosen_model(address);
        saved.filter(|_| self.config.flags.model.is_none()).map(String::from)
    }

    /// Whether a reference may be followed. A chat that came with a folder must not send the user's other files.
    pub fn may_attach(&self, choice: Choice, name: &str) -> bool {
        let is_its_own = || {
            choice == Choice::KnowledgeBase
                && Base::find(name).is_ok_and(|base| trust::is_within(&base.root, Path::new(".")))
        };
        self.place != Place::FolderFile
            || is_its_own()
            || Pin::reference(self.transcript.path(), choice.element_name(), name)
                .is_ok_and(|pin| pin.is_set())
    }

    /// The transcript as it may go on from any folder. What a folder's chat is not trusted with is left
    /// out, since a copy is trusted.
    pub fn portable_copy(&self) -> Result<Document> {
        let mut copy = self.transcript.document().clone();
        for choice in Choice::REFERENCES {
            let mut names = copy.chosen(choice);
            names.retain(|name| self.may_attach(choice, name));
            for name in names.iter_mut().filter(|_| choice == Choice::KnowledgeBase) {
                *name = Base::lasting_name(name).unwrap_or(name.clone());
            }
            if names != copy.chosen(choice) {
                copy.apply(&choice.set(&names));
            }
        }
        if self.untrusted_sandbox()?.is_some() {
            copy.apply(&Edit::SetSandbox(String::new()));
        } else if let Some(dir) = copy.sandbox().filter(|dir| paths::expand_home(dir).is_relative())
        {
            let whole: PathBuf = paths::working_dir()?.join(dir).components().collect();
            copy.apply(&Edit::SetSandbox(whole.to_string_lossy().into_owned()));
        }
        Ok(copy)
    }

    fn attached(&self, choice: Choice, observer: &dyn Observer) -> Vec<String> {
        let (allowed, withheld): (Vec<_>, Vec<_>) = self
            .transcript
            .document()
            .chosen(choice)
            .into_iter()
            .partition(|name| self.may_attach(choice, name));
        for name in withheld {
            observer.warn(&format!("./chat.xml is not trusted, so `{name}` is not attached until you run `xchat trust` here"));
        }
        allowed
    }

    /// The attached sessions and recipes, as they are sent.
    pub(super) fn references(&self, observer: &dyn Observer) -> Result<String> {
        let sessions = self
            .attached(Choice::HistoryRef, observer)
            .into_iter()
            .map(|id| references::session(&id));
        let recipes = self
            .attached(Choice::NotebookRef, observer)
            .into_iter()
            .map(|name| references::recipes(&name));
        let mut texts = Vec::new();
        for text in sessions.chain(recipes) {
            texts.extend(or_warn(text, observer)?);
        }
        Ok(self.config.secrets.masker.mask(&texts.join("\n")).into_owned())
    }

    /// The passages of the knowledge bases that suit a question, if any do.
    pub(super) fn passages(
        &self,
        question: &str,
        observer: &dyn Observer,
    ) -> Result<Option<String>> {
        let mut found = Vec::new();
        for name in self.attached(Choice::KnowledgeBase, observer) {
            found.extend(or_warn(
                Base::find(&name)
                    .and_then(|base| base.search(question, &self.config.secrets.masker, observer)),
                observer,
            )?);
        }
        let passages = knowledge::best_of(found);
        if passages.is_empty() {
            return Ok(None);
        }
        let sources: Vec<_> = passages.iter().map(|passage| passage.source.as_str()).collect();
        observer.notice(&format!("[kb] {}", sources.join(", ")));
        Ok(Some(self.config.secrets.masker.mask(&references::passages(&passages)).into_owned()))
    }
}
