//! Reads an invocation's arguments as the program would: subcommands, options, values and operands.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;

use super::habits::Habit;
use super::program_file::ProgramFile;
use super::programs::Program;
use super::shelf::{Documented, Entry, Shelf};
use super::{Inspector, operands, values};
use crate::manual::Value;
use crate::syntax::{Dialect, Invocation, Script, Word};
use crate::text::{self, lists};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Subcommand,
    Option(Standing),
    /// The value of the option before it.
    Value,
    Operand,
    /// `--`, a test's `]`, and find's operators.
    Punctuation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Known,
    /// The manuals neither have it nor rule it out.
    Unchecked,
    Lacking {
        nearest: Option<String>,
    },
}

pub struct Argument {
    pub text: String,
    pub span: Range<usize>,
    pub role: Role,
    /// The program and the subcommands before it.
    pub owner: String,
    pub meaning: Option<String>,
    /// Where the meaning comes from, or where an option was looked for.
    pub entry: Option<Entry>,
}

pub struct Reading {
    pub program: Program,
    pub entry: Option<Entry>,
    pub has_own_manual: bool,
    pub arguments: Vec<Argument>,
}

struct Reader<'a> {
    shelf: Shelf<'a>,
    call: &'a Invocation,
    program: &'a Program,
    file: OnceCell<Option<ProgramFile>>,
    arguments: Vec<Argument>,
    /// The options whose values are the next words, each with its placeholder.
    awaited: VecDeque<(Documented, String)>,
    /// The option just read may have a value, as in `journalctl -b -1`.
    optional_value: Option<(Documented, String)>,
    operands: Vec<(usize, &'a Word)>,
    is_past_options: bool,
    /// Options from here on may be meant for something else.
    is_in_doubt: bool,
}

impl Inspector {
    pub(super) fn read(&self, call: &Invocation, script: &Script) -> Reading {
        let program = self.program(call, script);
        let shelf = Shelf::new(self.manuals(), call.program(), self.manual(call, &program));
        let entry = shelf.innermost().map(|page| Entry {
            page: page.clone(),
            tag: None,
            meaning: page.summary(),
        });
        let mut reader = Reader {
            shelf,
            call,
            program: &program,
            arguments: Vec::new(),
            file: OnceCell::new(),
            awaited: VecDeque::new(),
            optional_value: None,
            operands: Vec::new(),
            is_past_options: false,
            is_in_doubt: false,
        };
        for (index, word) in call.arguments().iter().enumerate() {
            match call.hands_on(word) {
                true => reader.awaited.clear(),
                false => reader.word(word, index),
            }
        }
        let Reader { shelf, mut arguments, operands, .. } = reader;
        operands::describe(&shelf, &operands, &mut arguments);
        Reading { has_own_manual: shelf.is_its_own(), program, entry, arguments }
    }
}

impl<'a> Reader<'a> {
    fn push(&mut self, word: &Word, text: &str, role: Role, entry: Option<Entry>) {
        let (text, span, owner) = (text.to_owned(), word.span.clone(), self.shelf.words.join(" "));
        let meaning = entry.as_ref().and_then(|entry| entry.meaning.clone());
        self.arguments.push(Argument { text, span, role, owner, meaning, entry });
    }

    fn push_meaning(&mut self, word: &Word, text: &str, role: Role, meaning: Option<String>) {
        let entry = self.shelf.innermost().map(|page| Entry {
            page: page.clone(),
            tag: None,
            meaning: None,
        });
        self.push(word, text, role, entry);
        if let Some(last) = self.arguments.last_mut() {
            last.meaning = meaning;
        }
    }

    fn has(&self, habit: Habit) -> bool {
        self.shelf.names.has(habit)
    }

    fn word(&mut self, word: &'a Word, index: usize) {
        let text = word.text.as_str();
        let may_be_value = self.optional_value.take().filter(|_| text.parse::<i64>().is_ok());
        if let Some((option, placeholder)) = self.awaited.pop_front().or(may_be_value) {
            return self.value(word, &word.written, text, &option, &placeholder);
        } else if let Some(meaning) =
            operands::punctuation(self.call.program(), text, self.is_past_options)
        {
            self.is_past_options |= text == "--";
            return self.push_meaning(
                word,
                &word.written,
                Role::Punctuation,
                Some(meaning.to_owned()),
            );
        }
        let is_letters = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic());
        let is_first = index == 0 || self.call.program() == "ps";
        if self.has(Habit::BareCluster) && is_first && is_letters {
            return self.bare_cluster(word, text);
        } else if self.call.program() == "ps" && text.starts_with("-aux") {
            return self.bare_cluster(word, &text[1..]);
        }
        let looks_like_option = text.len() > 1
            && text.starts_with('-')
            && !operands::is_dashed_operand(self.call.program(), text);
        match looks_like_option && !self.is_past_options {
            true => self.option(word),
            false => self.operand(word),
        }
    }

    fn operand(&mut self, word: &'a Word) {
        let path =
            if let Program::Installed(path) = self.program { Some(path.as_path()) } else { None };
        let is_name = word.is_literal()
            && word.text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let may_enter = is_name
            && self.operands.is_empty()
            && !self.is_past_options
            && !self.has(Habit::StopsAtOperand);
        if let Some(entry) =
            may_enter.then(|| self.shelf.enter(&word.text, path, self.call.dialect)).flatten()
        {
            return self.push(word, &word.written, Role::Subcommand, Some(entry));
        }
        if self.operands.is_empty() {
            let is_bourne_builtin =
                *self.program == Program::Builtin && self.call.dialect != Dialect::Fish;
            self.is_past_options |= self.has(Habit::StopsAtOperand)
                || (is_bourne_builtin && !self.shelf.names.are_in("[ [[ test"));
            self.is_in_doubt |= !self.has(Habit::Permutes)
                && self.shelf.innermost().is_some_and(|page| page.passes_arguments_on());
        }
        self.operands.push((self.arguments.len(), word));
        self.push_meaning(word, &word.written, Role::Operand, None);
    }

    fn option(&mut self, word: &Word) {
        let text = word.text.as_str();
        let (name, attached) =
            text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        if let Some(meaning) = values::signal(&text[1..]).filter(|_| self.has(Habit::Signals)) {
            return self.push_meaning(
                word,
                text,
                Role::Option(Standing::Known),
                Some(format!("Send {meaning}")),
            );
        }
        let is_word = text.starts_with("--") || (name.len() > 2 && self.shelf.has_word_options());
        let found = match is_word {
            true => self.shelf.long(name),
            // In a usage line, `-abc` is a cluster.
            false => {
                self.shelf.listed(name).filter(|found| name.len() > 2 && found.entry.tag.is_some())
            }
        };
        let takes_rest = |letter: &str| {
            self.shelf.listed(letter).is_some_and(|found| found.value != Some(Value::None))
        };
        match found {
            Some(found) => self.known(word, name, found, attached),
            None if text.starts_with("--") || !self.shelf.knows_letters() => {
                self.unlisted(word, name, attached)
            }
            // `-Xmx2g` is a letter with its value, even among words. In find only `-O3` is.
            None if is_word
                && !text.get(..2).is_some_and(|letter| {
                    takes_rest(letter) && (letter == "-O" || !self.shelf.names.are_in("find"))
                }) =>
            {
                self.unlisted(word, name, attached)
            }
            None => self.cluster(word),
        }
    }

    fn cluster(&mut self, word: &Word) {
        let mut rest = &word.text[1..];
        while let Some(letter) = rest.chars().next() {
            let name = format!("-{letter}");
            let digits = rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
            let after = &rest[letter.len_utf8()..];
            // ps takes its BSD letters after a dash too.
            let listed = self
                .shelf
                .listed(&name)
                .or_else(|| self.bare_letter(letter).filter(|_| self.call.program() == "ps"));
            let counts =
                digits > 0 && (listed.is_none() || self.shelf.names.unlisted("-NUMBER").is_some());
            rest = match listed {
                _ if counts => {
                    self.number(word, &rest[..digits]);
                    &rest[digits..]
                }
                Some(found) if found.value == Some(Value::None) && !after.starts_with('=') => {
                    self.known(word, &name, found, None);
                    after
                }
                Some(found) => {
                    return self.known(
                        word,
                        &name,
                        found,
                        Some(after.trim_start_matches('=')).filter(|_| !after.is_empty()),
                    );
                }
                None if !letter.is_ascii_alphabetic() => {
                    return self.push_meaning(word, rest, Role::Value, None);
                }
                None => {
                    self.unlisted(word, &name, None);
                    // What follows may be its value.
                    self.is_in_doubt |= !after.is_empty();
                    after
                }
            };
        }
    }

    fn bare_letter(&self, letter: char) -> Option<Documented> {
        let name = letter.to_string();
        let entry = self.shelf.tagged(|tag| tag.split(' ').next() == Some(&name))?;
        let tag = entry.tag.map(|tag| entry.page.tag_text(tag)).unwrap_or_default();
        let value =
            tag.split_once(' ').map_or(Value::None, |(_, value)| Value::Required(value.to_owned()));
        Some(Documented { name, entry, value: Some(value) })
    }

    /// `tar xzf a.tgz` and `ps aux`. Each value is a later word, in the letters' order.
    fn bare_cluster(&mut self, word: &Word, letters: &str) {
        for letter in letters.chars() {
            let dashed = format!("-{letter}");
            let found = if self.call.program() == "ps" {
                self.bare_letter(letter)
            } else {
                self.shelf.listed(&dashed)
            };
            match found {
                Some(found) => self.known(word, &dashed[1..], found, None),
                None if self.call.program() == "ps" => {
                    self.push_meaning(word, &dashed[1..], Role::Option(Standing::Unchecked), None)
                }
                None => self.unlisted(word, &dashed, None),
            }
        }
    }

    /// `head -5` and `gzip -9`.
    fn number(&mut self, word: &Word, digits: &str) {
        let names_numbers = |tag: &str| {
            lists("-# -NUM -<number> -<n> -number -num", tag.split(' ').next().unwrap_or(tag))
                || tag.starts_with("-0 ...")
                || tag.starts_with("-1 (")
        };
        let same = self.shelf.names.unlisted("-NUMBER").and_then(|same| self.shelf.listed(same));
        let entry = same.map(|Documented { name, entry, .. }| Entry {
            meaning: entry.meaning.map(|meaning| format!("Short for {name} {digits}: {meaning}")),
            ..entry
        });
        let entry = entry.or_else(|| self.shelf.tagged(names_numbers));
        let standing = if entry.is_some() { Standing::Known } else { Standing::Unchecked };
        self.push(word, &format!("-{digits}"), Role::Option(standing), entry);
    }

    fn known(&mut self, word: &Word, text: &str, found: Documented, attached: Option<&str>) {
        self.push(word, text, Role::Option(Standing::Known), Some(found.entry.clone()));
        self.is_past_options |= self.shelf.names.hands_over_after(&found.name);
        match (found.value.clone(), attached) {
            (Some(Value::Required(name) | Value::Optional(name)), Some(value)) => {
                self.value(word, value, value, &found, &name)
            }
            (_, Some(value)) => self.value(word, value, value, &found, "value"),
            // The operands of a test or of find's `-not` are not values.
            (Some(Value::Required(name)), None)
                if name != "expr" && !self.shelf.names.are_in("[ [[ test") =>
            {
                let count = if self.has(Habit::SeveralValues) { 3 } else { 1 };
                let names = name.splitn(count, ' ').map(|name| (found.clone(), name.to_owned()));
                self.awaited.extend(names);
            }
            (Some(Value::Optional(name)), None) if self.has(Habit::DetachedNumbers) => {
                self.optional_value = Some((found, name))
            }
            _ => {}
        }
    }

    fn value(
        &mut self,
        word: &Word,
        written: &str,
        value: &str,
        option: &Documented,
        placeholder: &str,
    ) {
        // `-perm -644` and `-perm /644` have entries of their own.
        let variant = value.get(..1).filter(|mark| option.name == "-perm" && "-/".contains(mark));
        let variant =
            variant.and_then(|mark| self.shelf.tagged(|tag| tag == format!("-perm {mark}mode")));
        if let Some((argument, entry)) = self.arguments.last_mut().zip(variant) {
            (argument.meaning, argument.entry) = (entry.meaning.clone(), Some(entry));
        }
        let decoded = values::decode(&self.shelf, option, value).filter(|_| !word.expands);
        let meaning = decoded.unwrap_or_else(|| format!("{placeholder}, for {}", option.name));
        let entry = Entry { meaning: Some(meaning), tag: None, ..option.entry.clone() };
        self.push(word, written, Role::Value, Some(entry));
    }

    fn lacks(&self, option: &str) -> bool {
        if self.is_in_doubt || !self.shelf.is_conclusive() {
            return false;
        }
        let path = if let Program::Installed(path) = self.program { Some(path) } else { None };
        match self.file.get_or_init(|| ProgramFile::read(path?)) {
            // One file holds the options of all of git's subcommands.
            Some(file) if self.shelf.is_its_own() => {
                self.shelf.names.are_in("git") || !file.shows(option)
            }
            Some(file) => file.rules_out(option, self.shelf.option_names()),
            None => self.shelf.is_its_own(),
        }
    }

    /// An option that no entry lists.
    fn unlisted(&mut self, word: &Word, name: &str, attached: Option<&str>) {
        let same = self.shelf.names.unlisted(name);
        let found = same
            .filter(|same| !same.is_empty())
            .and_then(|same| self.shelf.listed(same).or_else(|| self.shelf.mentioned(same)))
            .map(|found| Documented { value: None, ..found });
        if let Some(found) = found.or_else(|| self.shelf.mentioned(name)) {
            return self.known(word, name, found, attached);
        }
        let usual = match name {
            "--help" => Some("Show the program's help"),
            "--version" => Some("Show the program's version"),
            "-h" if self.shelf.names.are_in("git") => Some("Show the program's help"),
            _ => None,
        };
        let is_plain = name.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
            && !(name.contains(['$', '`', '{', '*']));
        let standing = match usual.is_some() || same.is_some() {
            true => Standing::Known,
            false if is_plain && self.lacks(name) => {
                let nearest = (name.len() > 3)
                    .then(|| text::nearest(name, self.shelf.option_names()))
                    .flatten();
                Standing::Lacking { nearest: nearest.map(String::from) }
            }
            false => Standing::Unchecked,
        };
        self.push_meaning(word, name, Role::Option(standing), usual.map(String::from));
        if let Some(value) = attached {
            self.push_meaning(word, value, Role::Value, None);
        }
    }
}
