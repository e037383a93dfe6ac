//! From what the user chooses, by flag or slash command, to the edits that save it in a transcript.

use std::path::Path;

use serde_json::Value;

use super::app::{App, FOLDER_CHAT};
use crate::agent::Conversation;
use crate::agent::knowledge::Base;
use crate::agent::prompt::capability::Capability;
use crate::agent::prompt::references;
use crate::config::trust::Pin;
use crate::error::{Error, Result};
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

impl App<'_> {
    pub fn choice_edits(&self, path: &Path) -> Result<Vec<Edit>> {
        let chosen = &self.options.chosen;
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
            edits.push(self.parameter_edit(key, value)?);
        }
        Ok(edits)
    }

    pub fn parameter_edit(&self, key: &str, value: &Value) -> Result<Edit> {
        let masker = &self.secrets.masker;
        let written = value.as_str().map_or(value.to_string(), |text| format!("{key}={text}"));
        if masker.holds_key(&value.to_string()) || masker.mask(&written) != written {
            return Err(Error::usage(format!(
                "`{key}` holds an API key or another secret, and parameters are saved in the transcript"
            ))
            .hint("Send a key with api_key or header.NAME in the config file."));
        }
        Ok(Edit::parameter(key, value))
    }

    /// The model that `/model` chose for this service, unless a flag names one.
    pub fn saved_model(&self, conversation: &Conversation<'_>, address: &str) -> Option<String> {
        let saved = conversation.transcript.document().chosen_model(address);
        saved.filter(|_| self.options.model.is_none()).map(String::from)
    }
}
