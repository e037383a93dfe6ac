//! The aliases and functions of the user's shell, which no other process can see.
//!
//! The hooks list them in a file. Without hooks they are looked for in the start-up files, which
//! are read as text and never run.

use std::collections::HashMap;
use std::env;
use std::path::Path;

use super::LiveShell;
use crate::os::{fs, paths};
use crate::syntax::Dialect;
use crate::text::lists;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Alias(String),
    Function,
}

#[derive(Default)]
pub struct Definitions(HashMap<String, Definition>);

impl Definitions {
    pub fn load(dialect: Dialect) -> Self {
        let mut known = Self::default();
        let read = |path: &Path| {
            let bytes = fs::read_if_present(path, 4).ok().flatten().unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        };
        let listed = LiveShell::hooked().map(|shell| read(&shell.names())).unwrap_or_default();
        // The first line names the shell, which `--shell` may differ from.
        if let Some(listed) = listed.strip_prefix(dialect.name()) {
            listed.lines().for_each(|line| known.add(line, true));
            return known;
        }
        let files: &[&str] = match dialect {
            Dialect::Bash => &["~/.bashrc", "~/.bash_aliases", "~/.bash_profile", "~/.aliases"],
            Dialect::Zsh => &["~/.zshrc", "~/.zsh_aliases", "~/.aliases"],
            Dialect::Fish => &["~/.config/fish/config.fish"],
        };
        for file in files {
            read(&paths::expand_home(file)).lines().for_each(|line| known.add(line.trim(), false));
        }
        let exported = env::vars_os().filter_map(|(name, _)| {
            Some(name.to_str()?.strip_prefix("BASH_FUNC_")?.strip_suffix("%%")?.to_owned())
        });
        known.0.extend(exported.map(|name| (name, Definition::Function)));
        known
    }

    fn add(&mut self, line: &str, takes_bare_names: bool) {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let operands = || {
            let words = shlex::split(rest).unwrap_or_default().into_iter();
            words.skip_while(|word| word.starts_with('-') && !word.contains('='))
        };
        if lists("alias abbr", first) {
            let mut words = operands();
            let Some(word) = words.next() else { return };
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name.to_owned(), value.to_owned()),
                None => (word, words.collect::<Vec<_>>().join(" ")),
            };
            self.0.insert(name, Definition::Alias(value));
            return;
        }
        let name = match line.split_once("()") {
            _ if first == "function" => rest.split([' ', '(', ';']).next(),
            Some((name, _)) => Some(name.trim_end()),
            None => Some(line).filter(|_| takes_bare_names),
        };
        if let Some(name) = name.filter(|name| !name.contains([' ', '='])) {
            self.0.entry(name.to_owned()).or_insert(Definition::Function);
        }
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.0.get(name)
    }

    pub fn alias(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Definition::Alias(value) => Some(value),
            Definition::Function => None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
