//! The notebooks that are built in, and the user's files.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::format::{self, Fault, Recipe};
use super::memory;
use super::shipped::NOTEBOOKS;
use crate::error::{Error, Result};
use crate::os::fs::{self, PRIVATE_FILE, Staged};
use crate::os::paths;

pub const MEMORY: &str = "memory";
const ENDING: &str = "notebook";
const LARGEST_MB: u64 = 4;

pub fn is_built_in(name: &str) -> bool {
    NOTEBOOKS.iter().any(|(known, _)| *known == name)
}

pub struct Notebook {
    pub name: String,
    /// `None` if it is built in.
    pub path: Option<PathBuf>,
    pub text: String,
    pub recipes: Vec<Recipe>,
    /// What could not be read, each with its place.
    pub faults: Vec<Error>,
}

impl Notebook {
    pub fn new(name: &str, path: Option<PathBuf>, text: String) -> Self {
        let (recipes, faults) = format::parse(&text);
        let place = path.clone().unwrap_or(name.into());
        let faults = faults
            .into_iter()
            .map(|Fault { line, cause }| Error::at_line(&place, line, cause))
            .collect();
        Self { name: name.to_owned(), path, text, recipes, faults }
    }

    pub fn is_memory(&self) -> bool {
        self.name == MEMORY
    }

    /// Drops the recipes that are for another folder.
    pub fn keep_those_for(&mut self, folder: &Path) {
        let is_memory = self.is_memory();
        self.recipes.retain(|recipe| match &recipe.folder {
            Some(own) => paths::expand_home(own).canonicalize().is_ok_and(|own| own == folder),
            None => {
                !is_memory || !memory::is_local(&recipe.asks[0], &recipe.forms[0].template, folder)
            }
        });
    }

    fn read(name: &str, path: PathBuf) -> Self {
        match read_text(&path) {
            Ok(text) => Self::new(name, Some(path), text),
            Err(fault) => Self { faults: vec![fault], ..Self::new(name, Some(path), "".into()) },
        }
    }
}

fn read_text(path: &Path) -> Result<String> {
    fs::read_text(path, LARGEST_MB).map(Option::unwrap_or_default)
}

pub fn built_in() -> impl Iterator<Item = Notebook> {
    NOTEBOOKS.into_iter().map(|(name, text)| Notebook::new(name, None, text.into()))
}

/// Where the user's notebook of this name is, or would be.
pub fn path(name: &str) -> Result<PathBuf> {
    if !format::is_id(name) {
        return Err(Error::usage(format!("`{name}` cannot be a notebook's name"))
            .hint("Use letters, digits and hyphens."));
    }
    let dir =
        if name == MEMORY { paths::data_dir()? } else { paths::config_dir()?.join("notebooks") };
    Ok(dir.join(format!("{name}.{ENDING}")))
}

pub fn all() -> Vec<Notebook> {
    own().into_iter().chain(built_in()).collect()
}

/// The memory, and then the user's notebooks.
pub fn own() -> Vec<Notebook> {
    let entries = paths::config_dir().ok().and_then(|dir| dir.join("notebooks").read_dir().ok());
    let mut files: Vec<_> =
        entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| {
        file.extension().is_some_and(|ending| ending == ENDING)
            && file.file_stem().is_some_and(|name| name != MEMORY)
    });
    files.sort();
    let memory = path(MEMORY).ok().filter(|file| file.exists());
    memory
        .into_iter()
        .chain(files)
        .filter_map(|file| Some(Notebook::read(file.clone().file_stem()?.to_str()?, file)))
        .collect()
}

/// Rewrites one of the user's notebooks, safe from another xchat that does the same.
pub fn change<T>(name: &str, edit: impl FnOnce(&Notebook) -> Result<(String, T)>) -> Result<T> {
    let path = path(name)?;
    let dir = path.parent().unwrap_or(&path);
    let lock = fs::create_private_dirs(dir)
        .and_then(|()| File::open(dir))
        .and_then(|dir| dir.lock().map(|()| dir));
    let _lock = lock.map_err(|error| Error::io("open", dir, &error))?;
    let (text, outcome) = edit(&Notebook::new(name, Some(path.clone()), read_text(&path)?))?;
    let written =
        Staged::new(&path, text.as_bytes(), PRIVATE_FILE).and_then(Staged::replace_under_all_names);
    written.map(|()| outcome).map_err(|error| Error::io("write", &path, &error))
}

/// A notebook's text without some recipes. All else stays as it was written.
pub fn without(notebook: &Notebook, is_unwanted: impl Fn(&Recipe) -> bool) -> String {
    let mut text = notebook.text.to_string();
    for recipe in notebook.recipes.iter().rev().filter(|recipe| is_unwanted(recipe)) {
        let end = recipe.span.end + usize::from(text[recipe.span.end..].starts_with('\n'));
        text.replace_range(recipe.span.start..end, "");
    }
    text
}

/// `text` with one more recipe, and that recipe's id, which is made from its words.
pub fn with(text: &str, ask: &str, command: &str, key: &str) -> Result<(String, String)> {
    let words = ask.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(5);
    let base = Some(words.collect::<Vec<_>>().join("-").to_lowercase())
        .filter(|base| !base.is_empty())
        .unwrap_or("recipe".into());
    let taken = format::parse(text).0;
    let mut ids =
        (1..).map(|number| if number == 1 { base.clone() } else { format!("{base}-{number}") });
    let id = ids.find(|id| taken.iter().all(|recipe| recipe.id != *id)).unwrap_or(base.clone());
    let added = format::write(&id, ask, command, key);
    if let Some(Fault { cause, .. }) = format::parse(&added).1.pop() {
        return Err(Error::failed(format!("that would not be a sound recipe: {cause}")));
    }
    let before = text.trim_end();
    Ok((format!("{before}{}{added}", if before.is_empty() { "" } else { "\n\n" }), id))
}
