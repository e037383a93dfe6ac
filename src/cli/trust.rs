//! `xchat trust`, and the question that a chat on a terminal asks in its place.

use std::path::Path;

use super::arguments::Options;
use super::open::FOLDER_CHAT;
use super::{load, providers};
use crate::agent::{Conversation, Place, tools};
use crate::config::trust::Pin;
use crate::config::{Config, FolderConfig, FolderFile, Untrusted};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::paths;
use crate::terminal::{self, Ui};
use crate::transcript::{Choice, Transcript};

pub fn run(options: &Options, ui: &Ui) -> Result<()> {
    let mut lines = Vec::new();
    if let Some(file) = FolderFile::find()? {
        let config = file.parse()?;
        file.pin.set()?;
        lines.push("Trusted ./xml_chat.ini until it changes.".to_owned());
        let own = Config::users_own().ok().and_then(|own| own.path);
        lines.extend(own.map(|own| {
            format!("In this folder it replaces {}, except where that is stricter.", own.display())
        }));
        let servers = config.settings.mcp_servers.iter();
        lines.extend(servers.map(|it| config.mask(&format!("[mcp.{}]  {}", it.name, it.place()))));
        let described = providers::describe(&config, None).join("\n");
        lines.extend(
            (!described.is_empty()).then(|| config.under(load::flags(options)).mask(&described)),
        );
    }
    let chat = Path::new(FOLDER_CHAT);
    let document = chat.exists().then(|| Transcript::read(chat)).transpose()?;
    if let Some(dir) = document.as_ref().and_then(|document| document.sandbox()) {
        let root = tools::existing_root(&paths::expand_home(dir))?;
        Pin::sandbox(chat, &root)?.set()?;
        lines.push(format!("Trusted ./chat.xml to give its tools {}.", root.display()));
    }
    for choice in Choice::REFERENCES {
        for name in document.iter().flat_map(|document| document.chosen(choice)) {
            Pin::reference(chat, choice.element_name(), &name)?.set()?;
            lines.push(format!("Trusted ./chat.xml to attach {name}."));
        }
    }
    if lines.is_empty() {
        return Err(Error::failed("there is nothing here to trust")
            .hint("Run it in a folder with an xml_chat.ini, or a chat.xml that names a sandbox."));
    }
    ui.print_lines(&lines.join("\n"))
}

/// The config for a file's chat. If the folder's own meets a limit, a person is asked about it.
pub fn chat_config(options: &Options, ui: &Ui) -> Result<Config> {
    Ok(load::completed(chosen_config(options, ui)?, options, ui))
}

fn chosen_config(options: &Options, ui: &Ui) -> Result<Config> {
    let file = FolderFile::find().ok().flatten();
    let config = Config::load(options.config.as_deref(), Untrusted::Restrict)?;
    let (Some(file), FolderConfig::Restricted { withheld, .. }) = (file, &config.folder) else {
        return Ok(config);
    };
    let endpoint = |config: Config| config.under(load::flags(options)).endpoint();
    let is_sound = endpoint(file.parse()?).is_ok();
    let refusal = endpoint(config.clone()).err().filter(|_| is_sound);
    let limits = withheld.iter().map(|what| format!("./xml_chat.ini needs your trust for {what}"));
    let limits: Vec<_> = limits.chain(refusal.map(|error| error.message)).collect();
    if !limits.is_empty()
        && ask_once(&file.pin, &limits.join("\n"), "./xml_chat.ini", options.yes, ui)?
    {
        return Config::load(None, Untrusted::Restrict);
    }
    Ok(config)
}

pub fn ask_about_sandbox(conversation: &Conversation, ui: &Ui) -> Result<()> {
    let has_tools = conversation.transcript.document().declared_tools().next().is_some();
    if has_tools
        && conversation.place == Place::FolderFile
        && let Some((dir, pin)) = conversation.untrusted_sandbox()?
    {
        let wish = format!("./chat.xml gives its tools {}, outside this folder", dir.display());
        ask_once(&pin, &wish, "./chat.xml", conversation.config.flags.yes, ui)?;
    }
    Ok(())
}

/// `--yes` is for scripts, and grants no lasting trust.
fn ask_once(pin: &Pin, wish: &str, file: &str, assumes_yes: bool, ui: &Ui) -> Result<bool> {
    if !terminal::is_interactive() || assumes_yes || pin.refusal().is_set() {
        return Ok(false);
    }
    ui.notice(wish);
    let is_trusted = ui.confirm(&format!("Trust {file} as it is now?"))?;
    if is_trusted { pin.set() } else { pin.refusal().set() }.map(|()| is_trusted)
}
