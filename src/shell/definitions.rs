//! The aliases and functions of the user's shell, which no other process can see.
//!
//! The hooks list them in a file. Without hooks they are looked for in the start-up files, which
//! are read as text and never run.

use std::collections::HashMap;
use std::env;

use super::LiveShell;
use crate::config::{NAMES_VARIABLE, variable};
use crate::os::{fs, paths};
use crate::syntax::Dialect;
use crate::text::lists;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Alias(String),
    /// It is expanded anywhere in a command.
    GlobalAlias(String),
    /// With the text that defines it, if that is known.
    Function(Option<String>),
}

#[derive(Default)]
pub struct Definitions(HashMap<String, Definition>);

impl Definitions {
    pub fn load(dialect: Dialect) -> Self {
        let in_file = || LiveShell::hooked().map(|shell| fs::text_or_nothing(&shell.names()));
        let listed = variable(NAMES_VARIABLE).or_else(in_file);
        // The first line names the shell, which `--shell` may differ from.
        if let Some(listed) = listed.unwrap_or_default().strip_prefix(dialect.name()) {
            return Self::listed(listed);
        }
        let files: &[&str] = match dialect {
            Dialect::Bash => &["~/.bashrc", "~/.bash_aliases", "~/.bash_profile", "~/.aliases"],
            Dialect::Zsh => &["~/.zshrc", "~/.zsh_aliases", "~/.aliases"],
            Dialect::Fish => &["~/.config/fish/config.fish"],
        };
        let mut known = Self::default();
        files.iter().for_each(|it| known.add(&fs::text_or_nothing(&paths::expand_home(it)), false));
        known.0.extend(env::vars_os().filter_map(|(name, body)| {
            let name = name.to_str()?.strip_prefix("BASH_FUNC_")?.strip_suffix("%%")?;
            let body = body.to_str().map(|body| format!("{name} {body}"));
            Some((name.to_owned(), Definition::Function(body)))
        }));
        known
    }

    /// From the hooks' list, which has the bare names of all functions, and then definitions.
    pub fn listed(text: &str) -> Self {
        let mut known = Self::default();
        known.add(text, true);
        known
    }

    fn add(&mut self, text: &str, takes_bare_names: bool) {
        let mut lines = text.lines();
        while let Some(whole) = lines.next() {
            let line = whole.trim();
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            let name = match line.split_once("()") {
                _ if lists("alias abbr", first) => {
                    self.0.extend(alias(rest));
                    continue;
                }
                _ if first == "function" => rest.split([' ', '(', ';']).next(),
                Some((name, _)) => Some(name.trim_end()),
                None => Some(line).filter(|_| takes_bare_names),
            };
            let Some(name) = name.filter(|name| !name.contains([' ', '=', '#'])) else { continue };
            let body = (name != line).then(|| function(whole, &mut lines)).flatten();
            if let Some(value) = body.as_deref().and_then(fish_alias) {
                self.0.insert(name.to_owned(), Definition::Alias(value.to_owned()));
            }
            match self.0.entry(name.to_owned()).or_insert(Definition::Function(None)) {
                Definition::Function(known) if body.is_some() => *known = body,
                _ => {}
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.0.get(name)
    }

    pub fn alias(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Definition::Alias(value) | Definition::GlobalAlias(value) => Some(value),
            Definition::Function(_) => None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// From the arguments of `alias` or `abbr`.
fn alias(arguments: &str) -> Option<(String, Definition)> {
    let words = shlex::split(arguments)?;
    let is_option = |word: &&String| word.starts_with('-') && !word.contains('=');
    let start = words.iter().position(|word| word == "--").map(|at| at + 1);
    let start = start.filter(|_| words[0].starts_with('-'));
    let (options, operands) =
        words.split_at(start.unwrap_or(words.iter().take_while(is_option).count()));
    let (first, rest) = operands.split_first()?;
    let (name, value) =
        first.split_once('=').map_or((first.as_str(), rest.join(" ")), |(a, b)| (a, b.into()));
    // To fish's `abbr`, `-g` is an old word for the scope.
    let is_global =
        options.iter().any(|it| it.ends_with("anywhere") || (it == "-g" && first.contains('=')));
    Some((
        name.to_owned(),
        if is_global { Definition::GlobalAlias(value) } else { Definition::Alias(value) },
    ))
}

/// fish's `alias` makes a function of one line, which hands its arguments on.
fn fish_alias(function: &str) -> Option<&str> {
    let mut lines = function.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next().filter(|head| head.contains("--description 'alias "))?;
    let value = lines.next()?.trim_end_matches(';').strip_suffix(" $argv")?;
    (lines.next() == Some("end")).then_some(value)
}

/// A function that starts on this line, up to the line that closes it at the same indentation.
fn function<'a>(first: &'a str, lines: &mut std::str::Lines<'a>) -> Option<String> {
    const MOST_LINES: usize = 200;
    let indent = &first[..first.len() - first.trim_start().len()];
    let closes = |line: &str| {
        let word = line.strip_prefix(indent).and_then(|rest| rest.split([' ', ';']).next());
        word.is_some_and(|word| lists("} ) end", word))
    };
    let code = first.split(" #").next().unwrap_or(first).trim_end_matches([' ', ';']);
    let is_whole = code.ends_with('}') || code.ends_with("; end") || code.ends_with(";end");
    let length = if is_whole { 0 } else { lines.clone().take(MOST_LINES).position(closes)? + 1 };
    Some([first].into_iter().chain(lines.take(length)).flat_map(|line| [line, "\n"]).collect())
}
