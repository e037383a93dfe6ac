//! Making a provider the default in a config file. All else stays as it was written.

use std::path::{Path, PathBuf};

use super::file::{self, ConfigFile};
use super::{Provider, ini};
use crate::error::{Error, Result};

const DEFAULT: &str = "default";

/// A provider's keys and values, as they are written.
pub type Lines = Vec<(&'static str, String)>;

pub struct Rewrite {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

fn section(lines: &Lines) -> String {
    let lines = lines.iter().map(|(key, value)| format!("{key} = {value}\n"));
    format!("[{DEFAULT}]\n{}", lines.collect::<String>())
}

/// The provider as a file with these lines would give it.
pub fn provider(lines: &Lines) -> Result<Provider> {
    let unwritable = |key: &str| {
        Error::usage(format!("that {key} cannot be written on one line of a config file"))
            .hint("Leave out any line break, and any ; or # that stands apart.")
    };
    if let Some((key, _)) = lines.iter().find(|(_, value)| value.contains(char::is_control)) {
        return Err(unwritable(key));
    }
    let (path, text) = (Path::new("the new section"), section(lines));
    let entries = ini::parse(path, &text)?.into_iter().flat_map(|section| section.entries);
    for (entry, (key, value)) in entries.zip(lines) {
        if *value != if *key == "api_key_cmd" { entry.command() } else { entry.text() } {
            return Err(unwritable(key));
        }
    }
    Ok(ConfigFile::parse(path, text.as_bytes())?.settings.providers.pop().unwrap_or_default())
}

/// The file with this provider as its default. An earlier default keeps its lines under another name.
pub fn with_default(path: PathBuf, lines: &Lines) -> Result<Rewrite> {
    let added = section(lines);
    let old =
        String::from_utf8(file::read_if_present(&path)?.unwrap_or_default()).map_err(|_| {
            Error::failed(format!("{} is not UTF-8, so it is left alone", path.display()))
                .hint(format!("Add this to it yourself:\n{added}"))
        })?;
    let sections = ini::parse(&path, old.trim_start_matches('\u{feff}'))?;
    let named =
        |name: &str| sections.iter().find(|section| section.name.eq_ignore_ascii_case(name));
    let mut kept: Vec<_> = old.split_inclusive('\n').map(String::from).collect();
    if let Some(earlier) = named(DEFAULT) {
        let has = |(key, value): &(&str, String)| {
            earlier.entries.iter().any(|entry| entry.key == *key && entry.command() == *value)
        };
        if lines.iter().all(has) && earlier.entries.len() == lines.len() {
            return Ok(Rewrite { path, new: old.clone(), old });
        }
        let mut names =
            (1..).map(
                |number| if number == 1 { "previous".into() } else { format!("previous-{number}") },
            );
        let name = names.find(|name| named(name).is_none()).unwrap_or_default();
        kept[earlier.line - 1] = kept[earlier.line - 1].replacen(&earlier.name, &name, 1);
    }
    let gap = match old.as_str() {
        "" => "",
        text if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let new = format!("{}{gap}{added}", kept.concat());
    ConfigFile::parse(&path, new.as_bytes())?;
    Ok(Rewrite { path, old, new })
}
