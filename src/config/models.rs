//! The models of xchat's own engine: those on offer, and those that are installed.
//!
//! Each installed one is `NAME.gguf` in one folder: the file itself, or a link to where the user keeps it.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::os::{fs, paths};
use crate::text;
use crate::text::entries::blocks;

const TABLE: &str = include_str!("models.table");
const ENDING: &str = ".gguf";
/// The file that names the one in use.
const CHOICE: &str = "in-use";

pub struct Offer {
    pub name: &'static str,
    pub repository: &'static str,
    pub file_ending: &'static str,
    pub gigabytes: &'static str,
    pub licence: &'static str,
    pub about: &'static str,
}

/// The default comes first.
pub fn offers() -> Vec<Offer> {
    let offers = blocks(TABLE).map(|block| Offer {
        name: block.text,
        repository: block.get("from"),
        file_ending: block.get("file"),
        gigabytes: block.get("size"),
        licence: block.get("licence"),
        about: block.get("about"),
    });
    offers.collect()
}

pub fn dir() -> Result<PathBuf> {
    Ok(paths::data_dir()?.join("models"))
}

pub fn path(name: &str) -> Result<PathBuf> {
    Ok(dir()?.join(format!("{name}{ENDING}")))
}

/// The one in use comes first.
pub fn installed() -> Vec<String> {
    let Ok(dir) = dir() else { return Vec::new() };
    let mut names = fs::names_in(&dir, ENDING);
    if names.len() > 1 {
        let chosen = fs::text_or_nothing(&dir.join(CHOICE));
        names.sort_by_key(|name| *name != chosen);
    }
    names
}

pub fn choose(name: &str) -> Result<()> {
    let file = dir()?.join(CHOICE);
    fs::write_state(&file, name.as_bytes()).map_err(|error| Error::io("write", &file, &error))
}

/// The installed model of this name, or else the one in use.
pub fn find(name: Option<&str>) -> Result<String> {
    let names = installed();
    let found = names.iter().find(|known| name.is_none_or(|name| name.eq_ignore_ascii_case(known)));
    found.cloned().ok_or_else(|| match name.filter(|_| !names.is_empty()) {
        Some(name) => {
            Error::failed(format!("no model `{name}` is installed")).hint(text::offer(name, &names))
        }
        None => Error::failed("no model is installed").hint("`xchat model install` downloads one."),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_has_only_keys_that_are_read() {
        crate::text::entries::assert_keys(&[super::TABLE], "model", "from file size licence about");
    }
}
