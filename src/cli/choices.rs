//! From what the user chooses, by flag or slash command, to the edits that save it in a transcript.

use std::path::Path;

use serde_json::Value;

use super::arguments::Options;
use super::open::FOLDER_CHAT;
use crate::agent::knowledge::Base;
use crate::agent::prompt::capability::Capability;
use crate::agent::prompt::references;
use crate::agent::{Place, tools};
use crate::config::Config;
use crate::config::trust::Pin;
use crate::error::{Error, Result};
use crate::os::paths;
use crate::text;
use crate::transcript::{Choice, Edit, store};

/// The word that stands for no choice at all.
pub const NONE: &str = "none";

/// Checks a choice, and returns it as it is saved.
fn checked(choice: Choice, name: &str) -> Result<String> {
    match choice {
        Choice::Capability => Capability::find(name).map(|capability| capability.name),
        Choice::KnowledgeBase => Base::lasting_name(name),
        Choice::NotebookRef => references::recipes(name).map(|_| name.to_owned()),
        Choice::HistoryRef => {
            let id = store::id_of(&store::find(name)?);
            references::session(&id).map(|_| id)
        }
        _ => Ok(name.trim().to_owned()),
    }
}

/// Checks what the user has named for the transcript at `path`, and returns it as it is saved.
pub fn accept(choice: Choice, names: &[String], path: &Path) -> Result<Vec<String>> {
    let saved = names
        .iter()
        .filter(|name| *name != NONE)
        .map(|name| checked(choice, name))
        .collect::<Result<Vec<_>>>()?;
    // A file that is named now may be found as ./chat.xml later.
    if path.ends_with(FOLDER_CHAT) && Choice::REFERENCES.contains(&choice) {
        saved
            .iter()
            .try_for_each(|name| Pin::reference(path, choice.element_name(), name)?.set())?;
    }
    Ok(saved)
}

/// The changes to a transcript that `--system`, `-t` and `-w` stand for.
pub fn edits(options: &Options, config: &Config, path: &Path, place: Place) -> Result<Vec<Edit>> {
    let Options { system, tool, workdir, .. } = options;
    let mut edits = tool_declarations(&tool.join(","), config)?;
    edits.extend(choice_edits(options, config, path)?);
    let system = system.as_deref().filter(|text| !text.trim().is_empty());
    edits.extend(system.map(|text| Edit::DefaultSystem(config.mask(text))));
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

pub fn tool_declarations(list: &str, config: &Config) -> Result<Vec<Edit>> {
    text::split_names(list)
        .map(|name| tools::resolve_name(name, &config.settings).map(Edit::DeclareTool))
        .collect()
}

fn choice_edits(options: &Options, config: &Config, path: &Path) -> Result<Vec<Edit>> {
    let chosen = &options.chosen;
    let mut edits = Vec::new();
    for (choice, names) in [
        (Choice::Capability, chosen.capability.as_slice()),
        (Choice::Language, chosen.language.as_slice()),
        (Choice::KnowledgeBase, &chosen.kb),
        (Choice::NotebookRef, &chosen.notebook_ref),
        (Choice::HistoryRef, &chosen.history_ref),
    ] {
        if !names.is_empty() {
            edits.push(choice.set(&accept(choice, names, path)?));
        }
    }
    for (key, value) in chosen.set_json.iter().flat_map(|fields| &fields.0).chain(&chosen.set) {
        edits.push(parameter_edit(key, value, config)?);
    }
    Ok(edits)
}

pub fn parameter_edit(key: &str, value: &Value, config: &Config) -> Result<Edit> {
    let masker = &config.secrets.masker;
    let written = value.as_str().map_or(value.to_string(), |text| format!("{key}={text}"));
    if masker.holds_key(&value.to_string()) || masker.mask(&written) != written {
        return Err(Error::usage(format!(
            "`{key}` holds an API key or another secret, and parameters are saved in the transcript"
        ))
        .hint("Send a key with api_key or header.NAME in the config file."));
    }
    Ok(Edit::parameter(key, value))
}
