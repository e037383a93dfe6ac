//! What most commands need first: the settings, the right transcript, and a model.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::arguments::Options;
use crate::agent::prompt::Mode;
use crate::agent::tools::{self, Secrets};
use crate::agent::{Agent, Conversation, Input, Place, Tokens};
use crate::config::trust::{self, Pin};
use crate::config::{Config, Endpoint, FolderConfig, KeySource, Overrides, Untrusted, variable};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::model::{Client, Ending, MORE_CONTEXT, Reply};
use crate::os::process::{self, shell_command, tool_shell};
use crate::os::{interrupt, paths};
use crate::shell::hooks::WIDGET_VARIABLES;
use crate::shell::{LiveShell, RunningShell};
use crate::syntax::Dialect;
use crate::terminal::{self, Ui};
use crate::text::{self, escape};
use crate::transcript::entry::ContextKind;
use crate::transcript::handover::{self, Privacy};
use crate::transcript::{Document, Edit, Transcript, store};

pub const FOLDER_CHAT: &str = "chat.xml";
pub const HOW_TO_CONFIGURE: &str =
    "`xchat setup` connects one: a hosted service, or a server on this machine.";

/// Whether a variable such as `NO_STREAM=1` is switched on.
pub fn is_switched_on(name: &str) -> bool {
    variable(name).and_then(|value| text::boolean(&value.to_lowercase())) == Some(true)
}

pub struct App<'a> {
    pub options: &'a Options,
    pub config: Config,
    pub secrets: Secrets,
    /// The line that called xchat is private, so nothing of this run is kept.
    pub is_private: bool,
    pub ui: &'a Ui,
}

impl<'a> App<'a> {
    /// For whatever sends shell context, and so must not heed a folder that is not trusted.
    pub fn for_copilot(options: &'a Options, ui: &'a Ui) -> Result<Self> {
        Ok(Self::new(options, Config::load(options.config.as_deref(), Untrusted::Ignore)?, ui))
    }

    pub fn new(options: &'a Options, mut config: Config, ui: &'a Ui) -> Self {
        config.warnings.iter().for_each(|warning| ui.warn(warning));
        match &config.folder {
            FolderConfig::Ignored => ui.notice("./xml_chat.ini is ignored until you run `xchat trust` here"),
            FolderConfig::Restricted { withheld, .. } if !withheld.is_empty() => ui.warn(&format!(
                "./xml_chat.ini is not trusted, so this has no effect until you run `xchat trust` here: {}",
                withheld.join(", ")
            )),
            _ => {}
        }
        config.settings.sandbox.enabled &=
            !options.no_sandbox && !is_switched_on("XML_CHAT_NO_SANDBOX");
        let mut variables = config.key_variables(&overrides(options));
        variables.extend(WIDGET_VARIABLES.map(String::from));
        let secrets = Secrets { masker: config.masker(&overrides(options)), variables };
        let mut app = Self { options, config, secrets, is_private: false, ui };
        app.is_private = app.privacy().is_private_call();
        app
    }

    pub fn privacy(&self) -> Privacy<'_> {
        Privacy { settings: &self.config.settings.shell, masker: &self.secrets.masker }
    }

    pub fn endpoint(&self) -> Result<Option<Endpoint>> {
        if self.options.offline {
            return Ok(None);
        }
        let masked = |error: Error| Error {
            message: self.secrets.masker.mask(&error.message).into_owned(),
            ..error
        };
        self.config.endpoint(&overrides(self.options)).map_err(masked)
    }

    /// The transcript for a command with shell context, loaded.
    pub fn conversation(&self) -> Result<Conversation<'_>> {
        handover::recover_dead_shells(&self.privacy());
        let shell = LiveShell::current().filter(|shell| shell.create().is_ok());
        // A private call starts afresh, unless it names a session.
        let owner = shell.as_ref().filter(|_| !self.is_private);
        let place = self.place(owner, |shell, path| shell.adopt_session(path))?;
        let mut conversation = self.open(place)?;
        if self.is_private && conversation.is_stored() {
            conversation.transcript.make_throwaway();
            self.ui.notice("This call is private, so it is not saved.");
        }
        conversation.live_shell = shell;
        Ok(conversation)
    }

    /// As [`App::conversation`], for looking only: the shell gains no session by it.
    pub fn unsaved_conversation(&self) -> Result<Conversation<'_>> {
        let shell = LiveShell::current();
        let mut conversation = self.open(self.place(shell.as_ref(), |_, path| path)?)?;
        conversation.live_shell = shell;
        Ok(conversation)
    }

    fn place(
        &self,
        shell: Option<&LiveShell>,
        adopt: fn(&LiveShell, PathBuf) -> PathBuf,
    ) -> Result<(PathBuf, Place)> {
        if let Some(file) = named_file(self.options, false) {
            return Ok(file);
        }
        let own = shell.and_then(LiveShell::session);
        let path = match (&self.options.session, own.clone(), shell) {
            (Some(id), ..) => store::find(id)?,
            _ if self.options.resume => store::latest()?,
            (_, Some(own), _) => own,
            (_, None, Some(shell)) => {
                return Ok((adopt(shell, store::new_path()?), Place::OwnSession));
            }
            (_, None, None) => store::new_path()?,
        };
        let place =
            if own.as_ref() == Some(&path) { Place::OwnSession } else { Place::OtherSession };
        Ok((path, place))
    }

    /// Loads a transcript and makes the edits that the options ask for. Nothing is saved yet.
    pub fn open(&self, (path, place): (PathBuf, Place)) -> Result<Conversation<'_>> {
        self.refuse_stray_link(&path, place)?;
        let is_file = matches!(place, Place::NamedFile | Place::FolderFile);
        let initial = if is_file { Document::new_chat() } else { Document::default() };
        let mut transcript = Transcript::new(path, initial, self.secrets.masker.clone());
        transcript.lock(self.ui)?;
        transcript.unlock();
        transcript.document().warnings.iter().for_each(|warning| self.ui.warn(warning));
        let edits = self.edits(transcript.path(), place)?;
        let mut conversation =
            Conversation::new(transcript, place, &self.config, self.secrets.clone());
        conversation.is_private = self.is_private;
        conversation.choose(edits);
        Ok(conversation)
    }

    /// A link that came with the folder must not choose where a new file is made, nor hand a
    /// transcript from elsewhere to the folder's own provider.
    pub fn refuse_stray_link(&self, path: &Path, place: Place) -> Result<()> {
        if place != Place::FolderFile || !path.is_symlink() {
            return Ok(());
        }
        let is_restricted = matches!(self.config.folder, FolderConfig::Restricted { .. });
        let cause = if Transcript::read(path).is_err() {
            "./chat.xml is a symlink, but not to a transcript"
        } else if is_restricted && !trust::is_within(path, Path::new(".")) {
            "./chat.xml is a symlink out of this folder, whose xml_chat.ini needs `xchat trust` first"
        } else {
            return Ok(());
        };
        Err(Error::failed(cause)
            .hint("Remove the link, or name it with -x to use it all the same."))
    }

    /// The changes to a transcript that `--system`, `-t` and `-w` stand for.
    pub fn edits(&self, path: &Path, place: Place) -> Result<Vec<Edit>> {
        let Options { system, tool, workdir, .. } = self.options;
        let mut edits = self.tool_declarations(&tool.join(","))?;
        edits.extend(self.choice_edits(path)?);
        let system = system.as_deref().filter(|text| !text.trim().is_empty());
        edits.extend(
            system.map(|text| Edit::DefaultSystem(self.secrets.masker.mask(text).into_owned())),
        );
        if let Some(dir) = workdir {
            let root = tools::existing_root(&paths::expand_home(dir))?;
            // A file that is named now may be found as ./chat.xml later.
            if place == Place::FolderFile || path.ends_with(FOLDER_CHAT) {
                Pin::sandbox(path, &root)?.set()?;
            }
            edits.push(Edit::SetSandbox(dir.clone()));
        }
        Ok(edits)
    }

    pub fn tool_declarations(&self, list: &str) -> Result<Vec<Edit>> {
        text::split_names(list)
            .map(|name| tools::resolve_name(name, &self.config.settings).map(Edit::DeclareTool))
            .collect()
    }

    /// Gets a model ready. `may_ask` allows a missing key to be asked for on a terminal.
    pub fn connect(&mut self, may_ask: bool) -> Result<Client> {
        let endpoint = self.endpoint()?.ok_or_else(|| match self.options.offline {
            true => Error::failed("this needs a model, and --offline allows none"),
            false => {
                Error::failed("no model is configured, so xchat is offline").hint(HOW_TO_CONFIGURE)
            }
        })?;
        self.client_for(endpoint, may_ask)
    }

    pub fn client_for(&mut self, mut endpoint: Endpoint, may_ask: bool) -> Result<Client> {
        let key = match &endpoint.key {
            KeySource::NotNeeded => None,
            KeySource::Given(key) => Some(key.clone()),
            KeySource::Command(command) => Some(key_from_command(command)?),
            KeySource::Missing(missing) if may_ask && terminal::is_interactive() => {
                self.ui.notice(&missing.message);
                let prompt = format!("API key for {} (for this run only): ", endpoint.host());
                let typed = self.ui.ask_secret(&prompt)?.ok_or_else(|| missing.clone())?;
                endpoint.key_place = Some("what you typed".into());
                Some(typed)
            }
            KeySource::Missing(missing) => return Err(missing.clone()),
        };
        key.iter().for_each(|key| self.secrets.masker.add_key(key));
        Client::new(endpoint, key.as_deref(), self.secrets.masker.clone())
    }

    /// Runs `work` with an agent, then reports a transcript that could not be saved.
    pub fn with_agent<T>(
        &self,
        conversation: Conversation<'_>,
        mut client: Client,
        dialect: Option<Dialect>,
        work: impl FnOnce(&mut Agent<'_>) -> Result<T>,
    ) -> Result<T> {
        self.saved_model(&conversation, &client.address()).inspect(|model| client.set_model(model));
        client.ensure_model(self.ui)?;
        let mut agent = Agent {
            conversation,
            client,
            frontend: self.ui,
            shell: RunningShell::detect(dialect),
            assumes_yes: self.options.yes,
            stream: self.streams(),
            tokens: Tokens::default(),
        };
        let outcome = work(&mut agent);
        self.close(agent.conversation, outcome)
    }

    /// As [`App::with_agent`], for work that needs no model.
    pub fn with_conversation<T>(
        &self,
        work: impl FnOnce(&mut Conversation<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_locked_conversation(|conversation| {
            conversation.change([], self.ui)?;
            work(conversation)
        })
    }

    /// For work that starts by recording something, which then saves the shell's new commands too.
    pub fn with_locked_conversation<T>(
        &self,
        work: impl FnOnce(&mut Conversation<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut conversation = self.conversation()?;
        let outcome = conversation.transcript.lock(self.ui).and_then(|()| {
            conversation.add_shell_commands();
            work(&mut conversation)
        });
        self.close(conversation, outcome)
    }

    fn close<T>(&self, conversation: Conversation<'_>, outcome: Result<T>) -> Result<T> {
        match (outcome, conversation.close()) {
            // In a key binding, a transcript that cannot be saved is no reason to withhold the command.
            (Ok(_), Err(unsaved)) if !self.ui.is_widget() => Err(unsaved),
            (outcome, closed) => {
                closed.unwrap_or_else(|unsaved| self.ui.report(&unsaved));
                outcome
            }
        }
    }

    pub fn is_offline(&self) -> bool {
        self.endpoint().is_ok_and(|endpoint| endpoint.is_none())
    }

    pub fn streams(&self) -> bool {
        !self.options.no_stream && !is_switched_on("NO_STREAM")
    }

    pub fn masked(&self, mut input: Input) -> Input {
        input.words = self.secrets.masker.mask(&input.words).into_owned();
        if let Some((ContextKind::Manual, facts)) = &mut input.attachment {
            *facts = self.secrets.masker.mask(facts).into_owned();
        }
        input
    }

    /// One turn whose answer streams to stdout.
    pub fn converse(&self, agent: &mut Agent<'_>, mode: Mode, input: Input) -> Result<()> {
        let outcome = agent.turn(mode, &self.masked(input));
        self.conclude(agent, outcome.map(Some))
    }

    /// Adds a model's part to work that is useful without one. `alone` shows what there is without it,
    /// also where the model fails, which is then the outcome.
    pub fn with_or_without_model(
        &mut self,
        work: impl FnOnce(&Self, Client) -> Result<()>,
        alone: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        if self.is_offline() {
            return alone(self);
        }
        match self.connect(false).and_then(|client| work(self, client)) {
            Err(error) if !error.ends_the_run() => alone(self).and(Err(error)),
            outcome => outcome,
        }
    }

    /// Says how a turn went: its tokens, and whether the answer is whole.
    pub fn conclude(&self, agent: &Agent<'_>, outcome: Result<Option<Reply>>) -> Result<()> {
        if matches!(outcome, Ok(Some(Reply { ending: Ending::Unread, .. }))) {
            return Err(Error::closed_pipe());
        }
        self.show_tokens(agent);
        let ending = outcome?.map(|reply| reply.ending);
        if let Some(failure) = self.ui.take_output_failure() {
            return Err(failure.hint(format!(
                "The answer is in {}.",
                agent.conversation.transcript.path().display()
            )));
        }
        match ending {
            Some(Ending::Repeating) => {
                Err(Error::failed("the model kept repeating itself, and was cut off")
                    .hint("Try another model."))
            }
            Some(Ending::TokenLimit) => {
                Err(Error::failed("the answer stops short, at the model's token limit")
                    .hint("Ask it to go on, or raise the limit with --set max_tokens=N."))
            }
            Some(Ending::Overfull(read)) => {
                Err(Error::failed(format!("the model has read only {read} tokens of the request"))
                    .hint(MORE_CONTEXT))
            }
            _ => Ok(()),
        }
    }

    pub fn show_tokens(&self, agent: &Agent<'_>) {
        if agent.tokens.steps > 0 && !self.options.no_tokens {
            self.ui.show_tokens(agent.tokens);
        }
    }

    pub fn withhold_keys(&self, command: &mut std::process::Command) {
        process::withhold_keys(command, &self.secrets.variables, &self.secrets.masker);
    }
}

/// The file that the options name, if they name one. `implied` says that something else points
/// to `./chat.xml`.
pub fn named_file(options: &Options, implied: bool) -> Option<(PathBuf, Place)> {
    let Options { xml, tool, workdir, session, resume, .. } = options;
    let wants_folder_chat =
        (implied || !tool.is_empty() || workdir.is_some()) && session.is_none() && !resume;
    let folder_chat = wants_folder_chat.then(|| (FOLDER_CHAT.into(), Place::FolderFile));
    xml.clone().map(|path| (path, Place::NamedFile)).or(folder_chat)
}

pub fn overrides(options: &Options) -> Overrides {
    let Options { provider, model, base_url, api_key, .. } = options;
    Overrides {
        provider: provider.clone(),
        model: model.clone(),
        base_url: base_url.clone(),
        api_key: api_key.clone(),
    }
}

/// The command keeps the terminal and stderr, since a password manager may need to ask something.
fn key_from_command(line: &str) -> Result<String> {
    let mut command = shell_command(&tool_shell(), line);
    let stdin = if terminal::is_interactive() { Stdio::inherit() } else { Stdio::null() };
    let output = command.stdin(stdin).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| process::cannot_start(&command, &error))?;
    interrupt::check()?;
    let printed = escape::strip(&String::from_utf8_lossy(&output.stdout));
    match (
        process::exit_code(output.status),
        printed.lines().map(str::trim).find(|line| !line.is_empty()),
    ) {
        (0, Some(key)) => Ok(key.to_owned()),
        (0, None) => Err(Error::failed("api_key_cmd printed no key")),
        (code, _) => Err(Error::failed(format!("api_key_cmd failed with exit status {code}"))),
    }
    .map_err(|error| error.hint("Run it by hand: its first line of output must be the key."))
}
