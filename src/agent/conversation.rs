//! A transcript in use: what goes into it before a turn, and what a request and its tools get from it.

use std::path::{Path, PathBuf};

use crate::config::trust::{self, Pin};
use crate::config::{Config, Settings};
use crate::context::{self, Mode};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::llm::{Purpose, Request};
use crate::message::{self, CommandRecord};
use crate::paths;
use crate::process::sandbox::Sandbox;
use crate::shell::handover::{self, Privacy};
use crate::shell::{LiveShell, RunningShell};

use crate::tools::{
    self, BUILT_IN_NAMES, MANUAL_TOOL, OUTPUT_TOOL, Secrets, Toolbox, WRITING_NAMES,
};
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::{self, Element, Transcript, store};

const STORED_WINDOW: usize = 20;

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

/// What the user brings to a turn, already masked.
#[derive(Default)]
pub struct Input {
    pub words: String,
    pub attachment: Option<(ContextKind, String)>,
}

impl Input {
    pub fn new(words: &str) -> Self {
        Self { words: words.to_owned(), attachment: None }
    }

    pub fn with(self, kind: ContextKind, attachment: Option<String>) -> Self {
        Self { attachment: attachment.map(|text| (kind, text)), ..self }
    }
}

pub struct Conversation<'a> {
    pub transcript: Transcript,
    pub place: Place,
    pub settings: &'a Settings,
    config_path: Option<&'a Path>,
    pub secrets: Secrets,
    pub live_shell: Option<LiveShell>,
    /// How far the journal will have been handed over, once the next save succeeds.
    journal_cursor: Option<u64>,
    save_failure: Option<Error>,
}

impl<'a> Conversation<'a> {
    pub fn new(transcript: Transcript, place: Place, config: &'a Config, secrets: Secrets) -> Self {
        Self {
            transcript,
            place,
            settings: &config.settings,
            config_path: config.path.as_deref(),
            secrets,
            live_shell: None,
            journal_cursor: None,
            save_failure: None,
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.place, Place::OwnSession | Place::OtherSession)
    }

    fn privacy(&self) -> Privacy<'_> {
        Privacy { settings: &self.settings.shell, masker: &self.secrets.masker }
    }

    /// Adds the shell's new commands, and the environment and instructions if they have changed.
    pub fn add_context(
        &mut self,
        mode: Mode,
        shell: &RunningShell,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Some(instructions) = mode.instructions() else { return Ok(()) };
        let environment =
            self.secrets.masker.mask(&context::describe(shell, observer)?).into_owned();
        self.add_shell_commands();
        for (kind, text) in
            [(ContextKind::Environment, environment), (ContextKind::Instructions, instructions)]
        {
            let element = entry::context(kind, &text);
            if self.transcript.document().context(kind) != Some(&element.text) {
                self.transcript.append(element);
            }
        }
        Ok(())
    }

    pub fn add_shell_commands(&mut self) {
        let Some(shell) = &self.live_shell else { return };
        let privacy = Privacy { settings: &self.settings.shell, masker: &self.secrets.masker };
        match self.place {
            Place::OwnSession => {
                let from = self.journal_cursor.unwrap_or_else(|| shell.cursor());
                self.journal_cursor =
                    Some(handover::append_new(shell, from, &mut self.transcript, &privacy));
            }
            _ => handover::append_recent(shell, &mut self.transcript, &privacy),
        }
    }

    /// Saves the shell's new commands, so that what is recorded next comes after them.
    pub fn catch_up(&mut self, observer: &dyn Observer) -> Result<()> {
        self.transcript.lock(observer)?;
        self.add_shell_commands();
        let saved = self.save(observer);
        self.transcript.unlock();
        saved
    }

    /// Adds the user's message, and returns what to take back if no answer comes.
    pub fn add_input(&mut self, input: &Input) -> Vec<Element> {
        let attachment = input.attachment.as_ref().map(|(kind, text)| entry::context(*kind, text));
        let message = self.dated(entry::user(&input.words));
        attachment
            .into_iter()
            .chain([message])
            .map(|element| self.transcript.append(element))
            .collect()
    }

    /// A file keeps to pyxchat's plain form.
    pub fn dated(&self, element: Element) -> Element {
        element.with_some("time", self.is_stored().then(message::now))
    }

    pub fn request(&self, mode: Mode, toolbox: &Toolbox, stream: bool) -> Request {
        let document = self.transcript.document();
        let usual_window = if self.is_stored() { STORED_WINDOW } else { 0 };
        let window = self.settings.history.max_messages.unwrap_or(usual_window);
        let messages = context::messages(document, mode, window, &self.settings.shell);
        let purpose = if mode == Mode::Command { Purpose::Command } else { Purpose::Answer };
        Request {
            messages,
            tools: toolbox.specs().to_vec(),
            parameters: document.parameters(),
            stream,
            purpose,
        }
    }

    /// Tells the user if output goes along that they may not expect to.
    pub fn announce_output(&self, mode: Mode, observer: &dyn Observer) {
        if let Some(command) =
            context::command_with_output(self.transcript.document(), mode, &self.settings.shell)
        {
            observer.notice(&format!("sending the output of `{}`", command.brief()));
        }
    }

    /// The tools for a turn. Made anew each time, since the file may have been edited.
    pub fn toolbox(&self, mode: Mode, observer: &dyn Observer) -> Result<Toolbox> {
        let built_in = if mode == Mode::PlainChat { &[][..] } else { &BUILT_IN_NAMES };
        let wanted = built_in.iter().copied().chain(self.transcript.document().declared_tools());
        let mut names = Vec::new();
        // To explain a command, the model has no call to run one.
        for name in wanted.filter(|_| mode != Mode::Explain) {
            match tools::resolve_name(name, self.settings) {
                Ok(name)
                    if matches!(mode, Mode::Command | Mode::Analyze)
                        && WRITING_NAMES.contains(&name.as_str()) => {}
                Ok(name) if !names.contains(&name) => names.push(name),
                Ok(_) => {}
                Err(unknown) => observer.warn(&format!("a declared tool is left out: {unknown}")),
            }
        }
        let may_read_output = mode != Mode::Explain && self.settings.shell.send_output;
        let look_ups =
            [Some(MANUAL_TOOL), may_read_output.then_some(OUTPUT_TOOL)].into_iter().flatten();
        for name in look_ups.filter(|_| mode != Mode::PlainChat).map(String::from) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let root = if names.is_empty() { PathBuf::new() } else { self.root()? };
        // These say what the sandbox is, so whatever runs inside it must not rewrite them.
        let own_files = [
            Some(self.transcript.path().to_owned()),
            self.config_path.map(Path::to_owned),
            paths::config_dir().ok(),
            paths::data_dir().ok(),
        ];
        let sandbox =
            Sandbox::new(self.settings.sandbox.clone(), root, own_files.into_iter().flatten());
        Ok(Toolbox::new(&names, self.settings, sandbox, self.secrets.clone()))
    }

    fn root(&self) -> Result<PathBuf> {
        if let Some((dir, _)) = self.untrusted_sandbox()? {
            let cause =
                format!("./chat.xml is not trusted, so its tools cannot work in {}", dir.display());
            return Err(
                Error::failed(cause).hint("Run `xchat trust` here, or name the folder with -w.")
            );
        }
        let chosen = self.transcript.document().sandbox().map(paths::expand_home);
        match chosen.or(self.settings.sandbox.root.clone()) {
            Some(dir) => tools::existing_root(&dir),
            None => paths::working_dir(),
        }
    }

    /// The folder that `./chat.xml` asks for, and the pin that would grant it, if it needs one.
    pub fn untrusted_sandbox(&self) -> Result<Option<(PathBuf, Pin)>> {
        let wanted =
            self.transcript.document().sandbox().filter(|_| self.place == Place::FolderFile);
        let Some(wanted) = wanted.map(paths::expand_home) else { return Ok(None) };
        if trust::is_within(&wanted, Path::new(".")) {
            return Ok(None);
        }
        let dir = tools::existing_root(&wanted)?;
        let pin = Pin::sandbox(self.transcript.path(), &dir)?;
        Ok((!pin.is_set()).then_some((dir, pin)))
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
        self.record(
            entry::context(ContextKind::Outcome, &self.secrets.masker.mask(outcome)),
            observer,
        )
    }

    pub fn record_command(&mut self, record: CommandRecord, observer: &dyn Observer) -> Result<()> {
        self.privacy()
            .screen(record)
            .map_or(Ok(()), |record| self.record(entry::command(&record), observer))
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
