//! A transcript in use: what goes into it before a turn, and what a request and its tools get from it.

use std::cell::Cell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::prompt::capability::Capability;
use super::prompt::git::GitState;
use super::prompt::{self, Mode, brief};
use super::sandbox::Sandbox;
use super::tools::{self, Toolbox, Use};
use crate::config::trust::{self, Pin};
use crate::config::{Config, Endpoint};
use crate::error::{Error, Result};
use crate::event::{Observer, Silent};
use crate::mcp;
use crate::message::{self, CommandRecord, Tokens};
use crate::model::{self, Client, Purpose, Request};
use crate::os::paths;
use crate::shell::{LiveShell, PRIVATE_LABEL, Privacy, RunningShell};
use crate::syntax::Dialect;
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::handover;
use crate::transcript::{self, Choice, Edit, Element, Transcript, store};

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

    /// Other attachments are masked as they are read.
    pub fn masked(mut self, config: &Config) -> Self {
        self.words = config.mask(&self.words);
        if let Some((ContextKind::Manual, facts)) = &mut self.attachment {
            *facts = config.mask(facts);
        }
        self
    }
}

/// What holds for all the requests of one turn.
pub struct Setup {
    pub mode: Mode,
    pub toolbox: Toolbox,
    /// Those of its capabilities.
    parameters: serde_json::Map<String, serde_json::Value>,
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
    announced: Option<CommandRecord>,
}

/// A capability that lists its tools has those alone.
fn has_server_tools(mode: Mode, capabilities: &[Capability]) -> bool {
    mode == Mode::Ask && capabilities.iter().all(|capability| capability.tools.is_none())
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

    /// Starts the MCP servers, if this turn could call them and they are not running.
    pub(super) fn start_servers(&mut self, mode: Mode, observer: &dyn Observer) -> Result<()> {
        if self.servers.is_none() && has_server_tools(mode, &self.capabilities(mode, &Silent)?) {
            self.servers = mcp::Servers::start(&self.config, observer)?;
            let faults = self.servers.iter().flat_map(|servers| &servers.faults);
            faults.for_each(|fault| observer.warn(&fault.to_string()));
        }
        Ok(())
    }

    /// Gets a turn ready: adds the shell's new commands, and whatever else goes along if it has changed.
    pub fn prepare(&mut self, mode: Mode, observer: &dyn Observer) -> Result<Setup> {
        let capabilities = self.capabilities(mode, observer)?;
        let toolbox = self.toolbox(mode, &capabilities, observer)?;
        let instructions = self.instructions(mode, &capabilities)?;
        let references = self.references(observer)?;
        if mode == Mode::PlainChat {
            let text = format!("{instructions}\n{references}");
            if self.transcript.document().plain_instructions().unwrap_or_default() != text.trim() {
                self.keep(mode, "context", entry::context(ContextKind::Instructions, text.trim()));
            }
        } else {
            let environment = match mode {
                // Facts about the machine make a small model's commands worse.
                Mode::Brief => self
                    .transcript
                    .document()
                    .context(ContextKind::Environment)
                    .unwrap_or_default()
                    .to_owned(),
                _ => self.config.mask(&prompt::describe(&self.shell, &mut self.git, observer)?),
            };
            self.add_shell_commands();
            for (kind, text) in [
                (ContextKind::Environment, environment),
                (ContextKind::Instructions, instructions),
                (ContextKind::References, references),
            ] {
                let element = entry::context(kind, &text);
                if self.transcript.document().context(kind).unwrap_or_default() != element.text {
                    self.transcript.append(element);
                }
            }
        }
        let mut parameters =
            if mode == Mode::Brief { brief::parameters() } else { Default::default() };
        parameters.extend(capabilities.into_iter().flat_map(|capability| capability.parameters));
        Ok(Setup { mode, toolbox, parameters })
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

    /// Adds the user's message, and returns what to take back if no answer comes.
    pub fn add_input(
        &mut self,
        input: &Input,
        mode: Mode,
        observer: &dyn Observer,
    ) -> Result<Vec<Rc<Element>>> {
        let mut added = self.add_attachments(input, mode, observer)?;
        added.push(self.transcript.append(self.dated(entry::user(&input.words))));
        Ok(added)
    }

    /// Adds what goes with a message: its attachment, and the passages that suit it.
    pub(super) fn add_attachments(
        &mut self,
        input: &Input,
        mode: Mode,
        observer: &dyn Observer,
    ) -> Result<Vec<Rc<Element>>> {
        let passages =
            self.passages(&input.words, observer)?.map(|text| (ContextKind::Knowledge, text));
        let mut elements: Vec<_> = passages
            .iter()
            .chain(&input.attachment)
            .map(|(kind, text)| entry::context(*kind, text))
            .collect();
        if mode == Mode::PlainChat {
            let as_remark =
                |element| Some(entry::remark_for(element, &prompt::preface_of(element)?));
            elements = elements.iter().filter_map(as_remark).collect();
        }
        Ok(elements.into_iter().map(|element| self.transcript.append(element)).collect())
    }

    /// A file keeps to pyxchat's plain form.
    pub fn dated(&self, element: Element) -> Element {
        element.with_some("time", self.is_stored().then(message::now))
    }

    /// The most messages that are sent; 0 is all.
    pub(super) fn window(&self) -> usize {
        self.config.settings.history.max_messages.unwrap_or(if self.is_stored() {
            STORED_WINDOW
        } else {
            0
        })
    }

    pub fn request(&self, Setup { mode, toolbox, parameters: usual }: &Setup) -> Request {
        let (document, mode) = (self.transcript.document(), *mode);
        let mut fixed_messages = 0;
        let messages = if mode == Mode::Brief {
            let messages;
            (messages, fixed_messages) = brief::messages(document);
            messages
        } else if self.rejected.is_empty() {
            prompt::messages(document, mode, self.window(), &self.config)
        } else {
            let mut without = document.clone();
            self.rejected.iter().for_each(|element| without.apply(&Edit::Retire(element.clone())));
            prompt::messages(&without, mode, self.window(), &self.config)
        };

        let mut parameters = document.parameters();
        parameters.extra = usual.clone().into_iter().chain(parameters.fields()).collect();
        let purpose = if matches!(mode, Mode::Command | Mode::Brief) {
            Purpose::Command
        } else {
            Purpose::Answer
        };
        let stream = !self.config.flags.no_stream;
        Request {
            messages,
            fixed_messages,
            tools: toolbox.specs().to_vec(),
            parameters,
            stream,
            purpose,
        }
    }

    /// Tells the user, once, if output goes along that they may not expect to.
    pub fn announce_output(&mut self, mode: Mode, observer: &dyn Observer) {
        let sent = prompt::command_with_output(
            self.transcript.document(),
            mode,
            &self.config.settings.shell,
        );
        if let Some(command) = sent.as_ref().filter(|_| sent != self.announced) {
            observer.notice(&format!("sending the output of `{}`", command.brief()));
        }
        self.announced = sent;
    }

    /// The tools for a turn. Made anew each time, since the file may have been edited.
    pub fn toolbox(
        &self,
        mode: Mode,
        capabilities: &[Capability],
        observer: &dyn Observer,
    ) -> Result<Toolbox> {
        let document = self.transcript.document();
        let mut usual = match capabilities.iter().find_map(|capability| capability.tools.clone()) {
            Some(tools) => tools,
            None if mode == Mode::PlainChat => Vec::new(),
            None => tools::built_in_names().into_iter().map(String::from).collect(),
        };
        let off = document.chosen(Choice::ToolOff);
        usual.retain(|name| !off.iter().any(|off| off.eq_ignore_ascii_case(name)));
        let wanted = usual.iter().map(String::as_str).chain(document.declared_tools());
        let (mut names, only_looks) = (Vec::new(), matches!(mode, Mode::Command | Mode::Analyze));
        // To explain a command, the model has no call to run one.
        for name in wanted.filter(|_| !matches!(mode, Mode::Explain | Mode::Brief)) {
            match tools::resolve_name(name, &self.config.settings) {
                Ok(name) if only_looks && tools::named(Use::Writes).any(|it| it == name) => {}
                Ok(name) if !names.contains(&name) => names.push(name),
                Ok(_) => {}
                Err(unknown) => observer.warn(&format!("a declared tool is left out: {unknown}")),
            }
        }
        let may_read_output = mode != Mode::Explain && self.config.settings.shell.send_output;
        let look_ups = tools::named(Use::ReadsManuals)
            .chain(tools::named(Use::ReadsOutput).filter(|_| may_read_output));
        for name in
            look_ups.filter(|_| !matches!(mode, Mode::PlainChat | Mode::Brief)).map(String::from)
        {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let root = if names.is_empty() { PathBuf::new() } else { self.root()? };
        // These say what the sandbox is, so whatever runs inside it must not rewrite them.
        let own_files = [
            Some(self.transcript.path().to_owned()),
            self.config.path.clone(),
            paths::config_dir().ok(),
            paths::data_dir().ok(),
        ];
        let sandbox = Sandbox::new(
            self.config.settings.sandbox.clone(),
            root,
            own_files.into_iter().flatten(),
        );
        let servers = self.servers.iter().filter(|_| has_server_tools(mode, capabilities));
        let mut of_servers: Vec<_> = servers.flat_map(|it| it.tools.clone()).collect();
        of_servers
            .retain(|tool| !off.contains(&tool.spec.name) && !names.contains(&tool.spec.name));
        Ok(Toolbox::new(&names, of_servers, &self.config, sandbox))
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
        match chosen.or(self.config.settings.sandbox.root.clone()) {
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
