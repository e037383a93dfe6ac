//! An invocation's arguments, each with what this machine's manuals say of it.

mod operands;
mod pages;
mod program_file;
mod suggest;
mod values;

use std::cell::OnceCell;
use std::ops::Range;

pub use pages::Entry;
use pages::{Documented, ManualPages};
use program_file::ProgramFile;
pub use suggest::Vocabulary;

use super::Machine;
use super::machine::Program;
use crate::manual::Value;
use crate::programs::{Argument, Call, Kind, Manual, Style, Takes, Trait};
use crate::syntax::{Invocation, Script};
use crate::text::{self, lists};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Known,
    /// The manuals neither have it nor rule it out.
    Unchecked,
    /// They rule it out, and have these instead.
    Lacking {
        instead: Vec<String>,
    },
}

pub struct Described {
    pub text: String,
    pub span: Range<usize>,
    pub kind: Kind,
    pub standing: Standing,
    /// The program and the subcommands before it, or the option whose value it is.
    pub owner: String,
    pub meaning: Option<String>,
    /// Where the meaning comes from, or where an option was looked for.
    pub entry: Option<Entry>,
}

pub struct Reading<'a> {
    pub program: Program,
    pub entry: Option<Entry>,
    pub arguments: Vec<Described>,
    /// Those of its innermost subcommand.
    pub pages: ManualPages<'a>,
}

/// The pages for a program, and then for each of its subcommands.
struct Levels<'a>(Vec<ManualPages<'a>>);

impl<'a> Levels<'a> {
    fn innermost(&self) -> &ManualPages<'a> {
        &self.0[self.0.len() - 1]
    }
}

impl Manual for Levels<'_> {
    fn enter(&mut self, word: &str, is_certain: bool) -> bool {
        let inner = self.innermost().of_subcommand(word);
        let is_found = inner.is_some();
        self.0.extend(inner.or_else(|| is_certain.then(|| self.innermost().without_page(word))));
        is_found
    }

    fn takes(&self, option: &str) -> Option<Takes> {
        let pages = self.innermost();
        Some(match pages.find(option)?.value? {
            // The operands of a test are not values.
            _ if pages.is_among("[ [[ test") => Takes::Nothing,
            Value::None => Takes::Nothing,
            Value::Optional(_) => Takes::Attached,
            Value::Required(names) => Takes::Values(pages.placeholders(&names).count()),
        })
    }

    fn style(&self) -> Style {
        match self.innermost() {
            pages if pages.has_word_options() => Style::Words,
            // Without any letters, there is no telling a cluster from a word.
            pages if pages.option_names().any(|name| name.len() == 2) => Style::Letters,
            _ => Style::Unknown,
        }
    }

    fn stops_at_operand(&self) -> bool {
        let pages = self.innermost();
        pages.is_bourne_builtin && !pages.is_among("[ [[ test")
    }
}

impl Machine {
    pub(super) fn read(&self, call: &Invocation, script: &Script) -> Reading<'_> {
        let program = self.program(call, script);
        let pages = ManualPages::new(self.manuals(), call, &program, self.manual(call, &program));
        let entry = pages.summary();
        let mut levels = Levels(vec![pages.clone()]);
        let read = call.read_with(&mut levels);
        let mut describer = Describer {
            call,
            read: &read,
            pages,
            file: OnceCell::new(),
            option: None,
            described: Vec::new(),
            is_in_doubt: false,
        };
        let (mut inner, mut operands) = (levels.0.into_iter().skip(1), Vec::new());
        for (at, argument) in read.arguments.iter().enumerate() {
            match argument.kind {
                _ if argument.is_handed_on() || argument.word == 0 => {}
                Kind::Subcommand => describer.subcommand(argument, inner.next()),
                Kind::Option => describer.option(at),
                Kind::Value => describer.value(argument),
                _ if let Some(meaning) = operands::punctuation(call.name(), argument) => {
                    describer.push(argument, Kind::Mark, Some(meaning.to_owned()));
                }
                _ => {
                    operands.push((describer.described.len(), call.word(argument)));
                    describer.operand(argument);
                }
            }
        }
        let Describer { pages, mut described, .. } = describer;
        operands::describe(&pages, &read, &operands, &mut described);
        Reading { program, entry, arguments: described, pages }
    }
}

struct Describer<'a, 'm> {
    call: &'a Invocation,
    read: &'a Call,
    pages: ManualPages<'m>,
    file: OnceCell<Option<ProgramFile>>,
    /// The last option, if the manuals know it, and how many of its values have come.
    option: Option<(Documented, usize)>,
    described: Vec<Described>,
    /// Options from here on may be meant for something else.
    is_in_doubt: bool,
}

impl<'m> Describer<'_, 'm> {
    fn push(&mut self, argument: &Argument, kind: Kind, meaning: Option<String>) -> &mut Described {
        let word = self.call.word(argument);
        let text = match argument.kind {
            Kind::Option if argument.start == 0 && !word.text.starts_with('-') => {
                argument.text.trim_start_matches('-')
            }
            Kind::Option => &argument.text,
            Kind::Value if argument.start > 0 => &argument.text,
            _ => &word.written,
        };
        let page = self.pages.innermost().cloned();
        self.described.push_mut(Described {
            text: text.to_owned(),
            span: word.span.clone(),
            kind,
            standing: Standing::Known,
            owner: self.pages.words.join(" "),
            meaning,
            entry: page.map(|page| Entry { page, tag: None, meaning: None }),
        })
    }

    fn push_entry(&mut self, argument: &Argument, entry: Entry) -> &mut Described {
        let described = self.push(argument, argument.kind, entry.meaning.clone());
        described.entry = Some(entry);
        described
    }

    /// One that has no page is shown as an operand.
    fn subcommand(&mut self, argument: &Argument, inner: Option<ManualPages<'m>>) {
        match inner.as_ref().filter(|inner| !inner.is_lost).and_then(ManualPages::summary) {
            Some(entry) => _ = self.push_entry(argument, entry),
            None => self.operand(argument),
        }
        self.option = None;
        inner.into_iter().for_each(|inner| self.pages = inner);
    }

    fn operand(&mut self, argument: &Argument) {
        self.is_in_doubt |= !self.pages.is(Trait::Permutes)
            && self.pages.innermost().is_some_and(|page| page.passes_arguments_on());
        self.push(argument, Kind::Operand, None);
    }

    fn value(&mut self, argument: &Argument) {
        let Some((option, count)) = &mut self.option else {
            self.push(argument, Kind::Value, None);
            return;
        };
        *count += 1;
        let (option, position, value) = (option.clone(), *count - 1, argument.text.as_str());
        // `-perm -644` and `-perm /644` have entries of their own.
        let variant = value.get(..1).filter(|mark| option.name == "-perm" && "-/".contains(mark));
        let variant =
            variant.and_then(|mark| self.pages.tagged(|tag| tag == format!("-perm {mark}mode")));
        if let Some((described, entry)) = self.described.last_mut().zip(variant) {
            (described.meaning, described.entry) = (entry.meaning.clone(), Some(entry));
        }
        let placeholder = match &option.value {
            Some(Value::Required(names) | Value::Optional(names)) => {
                self.pages.placeholders(names).nth(position).filter(|name| !name.is_empty())
            }
            _ => None,
        };
        let is_known = !self.call.word(argument).expands;
        let decoded = values::decode(&self.pages, &option, value).filter(|_| is_known);
        let meaning = decoded
            .unwrap_or_else(|| format!("{}, for {}", placeholder.unwrap_or("value"), option.name));
        let choices =
            option.entry.tag.map(|tag| option.entry.page.choices(tag)).unwrap_or_default();
        // GNU programs take any abbreviation.
        let is_choice = |part: &str| choices.iter().any(|it| it.starts_with(&part.to_lowercase()));
        let is_plain = is_known && value.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        let lacks = is_plain && !choices.is_empty() && !is_choice(value) && self.pages.is_its_own();
        let described =
            self.push_entry(argument, Entry { meaning: Some(meaning), tag: None, ..option.entry });
        described.owner = format!("{} {}", described.owner, option.name);
        if lacks {
            described.standing = Standing::Lacking { instead: choices };
        }
    }

    fn option(&mut self, at: usize) {
        let argument = &self.read.arguments[at];
        let bare = argument.text.trim_start_matches(['-', '+']);
        self.option = None;
        if let Some(signal) = values::signal(bare).filter(|_| self.pages.is(Trait::Signals)) {
            self.push(argument, Kind::Option, Some(format!("Send {signal}")));
        } else if let Some(found) = self.pages.find(&argument.text).filter(|_| !self.counts(bare)) {
            self.known(argument, found);
        } else if !bare.is_empty() && bare.chars().all(|c| c.is_ascii_digit()) {
            self.number(argument, bare);
        } else {
            self.unlisted(argument);
            // What follows in its word may be its value.
            let next = self.read.arguments.get(at + 1);
            self.is_in_doubt |=
                next.is_some_and(|it| it.word == argument.word && it.kind == Kind::Option);
        }
    }

    fn counts(&self, bare: &str) -> bool {
        bare.parse::<u64>().is_ok() && self.pages.unlisted("-NUMBER").is_some()
    }

    fn known(&mut self, argument: &Argument, mut found: Documented) {
        // A usage line may name it, and leave the telling to its other spelling or to the help.
        if found.entry.tag.is_none() || found.entry.meaning.is_none() {
            let long = found.entry.page.long_name(&found.name);
            let names = || argument.spellings().chain(long.as_deref());
            let is_told = |it: &Documented| it.entry.tag.is_some() && it.entry.meaning.is_some();
            let told = names().filter_map(|name| self.pages.find(name)).find(is_told);
            let told = told.or_else(|| names().find_map(|name| self.pages.helped(name)));
            found.entry = told.map_or(found.entry, |told| told.entry);
            found.entry.meaning = found.entry.meaning.or(long.map(|it| format!("Short for {it}")));
        }
        self.push_entry(argument, found.entry.clone());
        self.option = Some((found, 0));
    }

    /// `head -5` and `gzip -9`.
    fn number(&mut self, argument: &Argument, digits: &str) {
        let names_numbers = |tag: &str| {
            lists("-# -NUM -<number> -<n> -number -num", tag.split(' ').next().unwrap_or(tag))
                || tag.starts_with("-0 ...")
                || tag.starts_with("-1 (")
        };
        let same = self.pages.unlisted("-NUMBER").and_then(|same| self.pages.listed(same));
        let entry = same.map(|Documented { name, entry, .. }| Entry {
            meaning: entry.meaning.map(|meaning| format!("Short for {name} {digits}: {meaning}")),
            ..entry
        });
        match entry.or_else(|| self.pages.tagged(names_numbers)) {
            Some(entry) => _ = self.push_entry(argument, entry),
            None => self.push(argument, Kind::Option, None).standing = Standing::Unchecked,
        }
    }

    fn lacks(&self, option: &str) -> bool {
        if self.is_in_doubt || !self.pages.is_conclusive() {
            return false;
        }
        match self.file.get_or_init(|| ProgramFile::read(self.pages.program.as_ref()?)) {
            // One file holds the options of all of git's subcommands.
            Some(file) if self.pages.is_its_own() => {
                self.pages.is_among("git") || !file.shows(option)
            }
            Some(file) => file.rules_out(option, self.pages.option_names()),
            None => self.pages.is_its_own(),
        }
    }

    /// An option that no entry lists.
    fn unlisted(&mut self, argument: &Argument) {
        let (pages, name) = (&self.pages, argument.text.as_str());
        let same = pages.unlisted(name);
        let found = same.filter(|same| !same.is_empty());
        let found = found.and_then(|same| {
            pages.listed(same).or_else(|| pages.mentioned(same)).or_else(|| pages.helped(same))
        });
        if let Some(found) = found.or_else(|| pages.helped(name)).or_else(|| pages.mentioned(name))
        {
            return self.known(argument, Documented { value: None, ..found });
        }
        let usual = match name {
            "--help" => Some("Show the program's help"),
            "--version" => Some("Show the program's version"),
            "-h" if pages.is_among("git") => Some("Show the program's help"),
            _ => None,
        };
        let is_plain = name.starts_with('-')
            && name.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
            && !(name.contains(['$', '`', '{', '*']));
        let standing = match usual.is_some() || same.is_some() {
            true => Standing::Known,
            false if is_plain && self.lacks(name) => {
                let nearest = (name.len() > 3).then(|| text::nearest(name, pages.option_names()));
                Standing::Lacking { instead: Vec::from_iter(nearest.flatten().map(String::from)) }
            }
            false
                if let Some(found) = argument
                    .spellings()
                    .find_map(|it| pages.find(it).or_else(|| pages.helped(it))) =>
            {
                return self.known(argument, found);
            }
            false => Standing::Unchecked,
        };
        self.push(argument, Kind::Option, usual.map(String::from)).standing = standing;
    }
}
