//! One command of the line, with its words sorted by what the tables know of its program.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;

use super::scene::Scene;
use super::{steps, tables};
use crate::os::git::Repository;
use crate::review::inspect::Vocabulary;
use crate::syntax::{Invocation, Word};
use crate::text::entries::first_word;
use crate::text::lists;

pub struct Call<'a> {
    pub scene: &'a Scene<'a>,
    pub invocation: &'a Invocation,
    pub earlier: &'a [Invocation],
    /// The program, with no version and through an alias. Empty if an alias hides it.
    pub name: &'a str,
    /// The program, and then its subcommands as in `git-stash`.
    pub scopes: Vec<String>,
    pub subcommands: Vec<&'a Word>,
    pub operands: Vec<&'a Word>,
    /// The options that have a separate value.
    pub values: Vec<(&'a str, &'a Word)>,
    /// Where it runs. `None` if earlier steps may change what it finds there.
    pub dir: Option<PathBuf>,
    vocabulary: OnceCell<Vocabulary>,
    is_missing: OnceCell<bool>,
}

impl<'a> Call<'a> {
    /// The commands that run here and whose words can be edited.
    pub fn all(scene: &'a Scene<'a>) -> impl Iterator<Item = Self> {
        let calls = scene.script.invocations.iter().enumerate();
        calls
            .filter(|(_, call)| !call.is_elsewhere && call.words.iter().all(|w| scene.holds(w)))
            .map(|(index, call)| Self::new(scene, call, &scene.script.invocations[..index]))
    }

    fn new(scene: &'a Scene<'a>, invocation: &'a Invocation, earlier: &'a [Invocation]) -> Self {
        let mut name = unversioned(invocation.program());
        if let Some(alias) = scene.machine.alias(name).filter(|_| invocation.via.is_empty()) {
            let (first, rest) = first_word(alias);
            let adds_only_options = rest.split_whitespace().all(|word| word.starts_with('-'));
            name = if adds_only_options { unversioned(first) } else { "" };
        }
        let mut arguments = invocation.arguments();
        if let ("python", [option, module, rest @ ..]) = (name, arguments)
            && option.text == "-m"
            && module.text == "pip"
        {
            (name, arguments) = ("pip", rest);
        }
        let mut call = Self {
            scene,
            invocation,
            earlier,
            name,
            scopes: vec![name.to_owned()],
            subcommands: Vec::new(),
            operands: Vec::new(),
            values: Vec::new(),
            dir: steps::dir_after(scene, earlier),
            vocabulary: OnceCell::new(),
            is_missing: OnceCell::new(),
        };
        call.sort(arguments);
        call
    }

    fn sort(&mut self, arguments: &'a [Word]) {
        let invocation = self.invocation;
        let mut words = arguments.iter().filter(|word| !invocation.hands_on(word));
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                self.operands.extend(&mut words);
            } else if text.len() > 1 && text.starts_with('-') {
                let Some(option) = self.valued(text) else { continue };
                let value = words.next();
                if let ("git", "-C", []) = (self.name, option, &self.subcommands[..]) {
                    let dirs = self.dir.take().zip(value);
                    self.dir = dirs.and_then(|(from, to)| self.scene.resolve(&from, &to.text));
                }
                self.values.extend(value.map(|value| (option, value)));
            } else if self.operands.is_empty() && self.commands().any(|known| known == text) {
                self.scopes.push(format!("{}-{text}", self.scope()));
                self.subcommands.push(word);
            } else {
                self.operands.push(word);
            }
        }
    }

    /// The option in `text` that takes the next word: all of it, or the last letter of a cluster.
    fn valued(&self, text: &str) -> Option<&'static str> {
        // git's own options must come before the subcommand.
        let own = usize::from(self.name == "git" && self.scopes.len() > 1);
        let known = self.scopes[own..].iter().flat_map(|scope| {
            tables::words(scope, "valued").chain(tables::words(scope, "reads-from"))
        });
        let is_cluster = text.len() < 7
            && text[1..].chars().all(|c| c.is_ascii_alphabetic())
            && !tables::has("program", "unclustered", self.name);
        let fits = |option: &&str| {
            *option == text || (is_cluster && option.len() == 2 && text.ends_with(&option[1..]))
        };
        known.filter(fits).max_by_key(|option| option.len())
    }

    pub fn scope(&self) -> &str {
        self.scopes.last().map_or("", String::as_str)
    }

    /// The subcommands that could come next.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        tables::words(self.scope(), "usual").chain(tables::words(self.scope(), "commands"))
    }

    pub fn program(&self) -> &'a Word {
        &self.invocation.words[0]
    }

    pub fn span(&self) -> Range<usize> {
        let end = self.invocation.words.iter().map(|word| word.span.end).max();
        self.program().span.start..end.unwrap_or(self.program().span.end)
    }

    /// The words before any `--` that look like its own options.
    pub fn option_words(&self) -> impl Iterator<Item = &'a Word> {
        let words = self.invocation.arguments().iter().take_while(|word| word.text != "--");
        words.filter(|word| {
            word.written.starts_with('-')
                && !self.invocation.hands_on(word)
                && self.values.iter().all(|(_, value)| value.span != word.span)
        })
    }

    pub fn has_option(&self, option: &str) -> bool {
        let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1);
        self.option_words().any(|word| {
            let in_cluster = |letter| !word.text.starts_with("--") && word.text.contains(letter);
            word.text.split('=').next() == Some(option) || letter.is_some_and(in_cluster)
        })
    }

    /// Whether it has the shape on a rule's `when` line.
    pub fn fits(&self, shape: &str) -> bool {
        let (programs, rest) = first_word(shape);
        let among = |choices: &str, text: &str| choices.split('|').any(|c| c == text || c == "*");
        let mut positional = self.subcommands.iter().chain(&self.operands);
        among(programs, self.name)
            && rest.split_whitespace().all(|term| {
                let has = |options: &str| options.split('|').any(|option| self.has_option(option));
                match term.strip_prefix('!') {
                    Some(options) => !has(options),
                    None if term.starts_with('-') => has(term),
                    None if term == "$" => positional.next().is_none(),
                    None => positional.next().is_some_and(|word| among(term, &word.text)),
                }
            })
    }

    /// The file that a word names, if that can be known.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        let is_known = word.is_literal() && !lists("- {}", &word.text) && !word.text.is_empty();
        self.locate(&word.text).filter(|_| is_known)
    }

    pub fn locate(&self, text: &str) -> Option<PathBuf> {
        self.scene.resolve(self.dir.as_ref()?, text)
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        let Scene { machine, script, .. } = self.scene;
        self.vocabulary.get_or_init(|| machine.vocabulary(self.invocation, script))
    }

    /// The shell found no such program. Any status but 127 says that it did find one, perhaps a
    /// function that we cannot see, unless another command had the last word.
    pub fn is_missing(&self) -> bool {
        let Scene { machine, script, exit, .. } = self.scene;
        *self.is_missing.get_or_init(|| {
            (matches!(exit, None | Some(127)) || script.invocations.len() > 1)
                && machine.is_missing(self.invocation, script)
        })
    }

    pub fn repository(&self) -> Option<&'a Repository> {
        let dir = self.dir.as_ref()?;
        self.scene.repository.get_or_init(|| Repository::around(dir)).as_ref()
    }
}

fn unversioned(program: &str) -> &str {
    let bare = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if lists("python pip", bare) { bare } else { program }
}
