//! Which transcript a command works on, opened as a conversation, and closed again.

use std::path::{Path, PathBuf};

use super::arguments::Options;
use super::choices;
use crate::agent::{Conversation, Place};
use crate::config::{Config, FolderConfig, trust};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::shell::{LiveShell, Privacy, RunningShell};
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::transcript::{Document, Transcript, handover, store};

pub const FOLDER_CHAT: &str = "chat.xml";

/// That of a command with shell context. `dialect` is the word of a hook that has called us.
pub fn conversation(
    options: &Options,
    config: Config,
    dialect: Option<Dialect>,
    ui: &Ui,
) -> Result<Conversation> {
    let privacy = Privacy::of(&config);
    handover::recover_dead_shells(&privacy);
    let shell = LiveShell::current().filter(|shell| shell.create().is_ok());
    // A private call starts afresh, unless it names a session.
    let owner = shell.as_ref().filter(|_| !privacy.is_private_call());
    let place = place(options, owner, |shell, path| shell.adopt_session(path))?;
    let mut conversation = load(place, options, config, dialect, ui)?;
    if conversation.is_private && conversation.is_stored() {
        conversation.transcript.make_throwaway();
        ui.notice("This call is private, so it is not saved.");
    }
    conversation.live_shell = shell;
    Ok(conversation)
}

/// As [`conversation`], for looking only: the shell gains no session by it.
pub fn to_look(options: &Options, config: &Config, ui: &Ui) -> Result<Conversation> {
    let shell = LiveShell::current();
    let mut conversation =
        at(place(options, shell.as_ref(), |_, path| path)?, options, config.clone(), ui)?;
    conversation.live_shell = shell;
    Ok(conversation)
}

fn place(
    options: &Options,
    shell: Option<&LiveShell>,
    adopt: fn(&LiveShell, PathBuf) -> PathBuf,
) -> Result<(PathBuf, Place)> {
    if let Some(file) = named_file(options, false) {
        return Ok(file);
    }
    let own = shell.and_then(LiveShell::session);
    let path = match (&options.session, own.clone(), shell) {
        (Some(id), ..) => store::find(id)?,
        _ if options.resume => store::latest()?,
        (_, Some(own), _) => own,
        (_, None, Some(shell)) => {
            return Ok((adopt(shell, store::new_path()?), Place::OwnSession));
        }
        (_, None, None) => store::new_path()?,
    };
    let place = if own.as_ref() == Some(&path) { Place::OwnSession } else { Place::OtherSession };
    Ok((path, place))
}

/// Loads a transcript and makes the edits that the options ask for. Nothing is saved yet.
pub fn at(
    place: (PathBuf, Place),
    options: &Options,
    config: Config,
    ui: &Ui,
) -> Result<Conversation> {
    load(place, options, config, None, ui)
}

fn load(
    (path, place): (PathBuf, Place),
    options: &Options,
    config: Config,
    dialect: Option<Dialect>,
    ui: &Ui,
) -> Result<Conversation> {
    refuse_stray_link(&path, place, &config)?;
    let is_file = matches!(place, Place::NamedFile | Place::FolderFile);
    let initial = if is_file { Document::new_chat() } else { Document::default() };
    let mut transcript = Transcript::new(path, initial, config.secrets.masker.clone());
    transcript.lock(ui)?;
    transcript.unlock();
    transcript.document().warnings.iter().for_each(|warning| ui.warn(warning));
    let edits = choices::edits(options, &config, transcript.path(), place)?;
    let mut conversation =
        Conversation::new(transcript, place, config, RunningShell::detect(dialect));
    conversation.choose(edits);
    Ok(conversation)
}

/// Runs `work`, then reports a transcript that could not be saved.
pub fn with<T>(
    mut conversation: Conversation,
    ui: &Ui,
    work: impl FnOnce(&mut Conversation) -> Result<T>,
) -> Result<T> {
    match (work(&mut conversation), conversation.close()) {
        // In a key binding, a transcript that cannot be saved is no reason to withhold the command.
        (Ok(_), Err(unsaved)) if !ui.is_widget() => Err(unsaved),
        (outcome, closed) => {
            closed.unwrap_or_else(|unsaved| ui.report(&unsaved));
            outcome
        }
    }
}

/// Adds to the shell's conversation, after the commands that came before.
pub fn record(
    options: &Options,
    config: Config,
    ui: &Ui,
    add: impl FnOnce(&mut Conversation),
) -> Result<()> {
    with(conversation(options, config, None, ui)?, ui, |conversation| {
        conversation.transcript.lock(ui)?;
        conversation.add_shell_commands();
        add(conversation);
        conversation.save(ui)
    })
}

/// A link that came with the folder must not choose where a new file is made, nor hand a
/// transcript from elsewhere to the folder's own provider.
pub fn refuse_stray_link(path: &Path, place: Place, config: &Config) -> Result<()> {
    if place != Place::FolderFile || !path.is_symlink() {
        return Ok(());
    }
    let is_restricted = matches!(config.folder, FolderConfig::Restricted { .. });
    let cause = if Transcript::read(path).is_err() {
        "./chat.xml is a symlink, but not to a transcript"
    } else if is_restricted && !trust::is_within(path, Path::new(".")) {
        "./chat.xml is a symlink out of this folder, whose xml_chat.ini needs `xchat trust` first"
    } else {
        return Ok(());
    };
    Err(Error::failed(cause).hint("Remove the link, or name it with -x to use it all the same."))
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
