//! The manuals that bear on one invocation, and what they say of an option.

use std::path::PathBuf;
use std::rc::Rc;

use crate::manual::{self, Manual, Manuals, Page, Value};
use crate::programs::{Kind, Spec, Trait};
use crate::review::machine::Program;
use crate::syntax::{Dialect, Invocation};
use crate::text::lists;

/// A place in a manual.
#[derive(Clone)]
pub struct Entry {
    pub page: Rc<Page>,
    pub tag: Option<usize>,
    pub meaning: Option<String>,
}

impl Entry {
    pub fn of_tag(page: &Rc<Page>, tag: usize) -> Self {
        Self { page: page.clone(), tag: Some(tag), meaning: page.meaning(tag) }
    }
}

#[derive(Clone)]
pub struct Documented {
    /// In full, as the manual spells it.
    pub name: String,
    pub entry: Entry,
    /// `None` if the manual only mentions the option.
    pub value: Option<Value>,
}

#[derive(Clone)]
pub struct ManualPages<'a> {
    manuals: &'a Manuals,
    dialect: Dialect,
    /// Its file, if it is installed.
    pub program: Option<PathBuf>,
    pub is_bourne_builtin: bool,
    /// The program and its subcommands.
    pub words: Vec<String>,
    specs: Vec<Spec>,
    /// The innermost subcommand's comes first.
    chain: Vec<Manual>,
    borrowed: Vec<Rc<Page>>,
    /// A page that this one takes options from is missing.
    has_gap: bool,
    /// The innermost subcommand is in no manual.
    pub is_lost: bool,
}

impl<'a> ManualPages<'a> {
    pub fn new(
        manuals: &'a Manuals,
        call: &Invocation,
        program: &Program,
        manual: Option<Manual>,
    ) -> Self {
        let in_its_name = call.of_kind(Kind::Subcommand).filter(|it| it.word == 0).count();
        let mut pages = Self {
            manuals,
            dialect: call.dialect,
            program: if let Program::Installed(path) = program { Some(path.clone()) } else { None },
            is_bourne_builtin: *program == Program::Builtin && call.dialect.language().is_bourne,
            words: vec![call.program().to_owned()],
            specs: call.scopes.iter().take(1 + in_its_name).cloned().collect(),
            chain: manual.into_iter().collect(),
            borrowed: Vec::new(),
            has_gap: false,
            is_lost: false,
        };
        pages.borrow();
        pages
    }

    fn borrow(&mut self) {
        let lenders = self.specs.last().into_iter().flat_map(|spec| spec.words("borrows"));
        let pages: Vec<_> = lenders.map(|name| self.manuals.page(name)).collect();
        self.has_gap = pages.iter().any(Option::is_none);
        self.borrowed = pages.into_iter().flatten().collect();
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.specs.iter().any(|spec| spec.is(wanted))
    }

    pub fn is_among(&self, names: &str) -> bool {
        self.specs.iter().any(|spec| lists(names, &spec.name))
    }

    /// For an option that works but is in no manual: the documented one that it stands for, if any.
    pub fn unlisted(&self, option: &str) -> Option<&'static str> {
        self.specs.iter().find_map(|spec| spec.value("unlisted", option))
    }

    pub fn summary(&self) -> Option<Entry> {
        let (page, name) = (self.innermost()?.clone(), self.words.last()?);
        let by_others = || match self.chain.get(1) {
            Some(outer) => outer.page.subcommand(name)?.summary(),
            None => self.manuals.page(&self.words.join("-"))?.summary(),
        };
        Some(Entry { meaning: page.summary().or_else(by_others), page, tag: None })
    }

    pub fn innermost(&self) -> Option<&Rc<Page>> {
        self.chain.first().map(|manual| &manual.page)
    }

    fn pages(&self) -> impl Iterator<Item = &Rc<Page>> + Clone {
        self.chain.iter().map(|manual| &manual.page).chain(&self.borrowed)
    }

    pub fn without_page(&self, subcommand: &str) -> Self {
        let mut inner = Self { is_lost: true, ..self.clone() };
        let outer = self.specs.last().map_or("", |spec| &spec.name);
        inner.specs.push(Spec::of(&format!("{outer}-{subcommand}")));
        inner
    }

    /// `None` unless the manuals know `word` as a subcommand.
    pub fn of_subcommand(&self, word: &str) -> Option<Self> {
        let words: Vec<_> = self.words.iter().map(String::as_str).chain([word]).collect();
        let parent = self.chain.first().filter(|_| !self.is_lost)?;
        let has_own_pages = self.program.is_none() && !self.dialect.language().is_bourne;
        let borrowed = || {
            let page = self.borrowed.iter().find_map(|page| page.subcommand(word))?;
            Some(Manual { page: Rc::new(page), is_its_own: parent.is_its_own })
        };
        let manual = (has_own_pages
            .then(|| self.manuals.of_builtin(&words.join("-"), self.dialect)))
        .flatten()
        .or_else(|| self.manuals.of_subcommand(&words, self.program.as_deref(), parent))
        .or_else(borrowed)?;
        let mut inner = Self { is_lost: false, ..self.without_page(word) };
        inner.words.push(word.to_owned());
        if self.is(Trait::SeparateSubcommands)
            && self.words.len() == 1
            && !(manual.page.is_part && self.is_among("git"))
        {
            inner.chain.clear();
        }
        if !manual.page.is_part {
            inner.borrow();
        }
        inner.chain.insert(0, manual);
        Some(inner)
    }

    pub fn is_its_own(&self) -> bool {
        self.chain.iter().all(|manual| manual.is_its_own)
    }

    /// Whether an option that none of these pages names is one that the program they describe lacks.
    pub fn is_conclusive(&self) -> bool {
        let is_in_part = self.words.len() > 1 && self.innermost().is_some_and(|page| page.is_part);
        let outermost_of_part =
            self.chain.iter().find(|manual| !manual.page.is_part).or(self.chain.first());
        let lists_all = self.is(Trait::ListsAll);
        outermost_of_part
            .is_some_and(|manual| manual.page.is_exhaustive() || !self.borrowed.is_empty())
            && !self.has_gap
            && !self.is(Trait::OpenEnded)
            && (!is_in_part || lists_all)
    }

    /// The names of the values in an entry such as `--arg name value`.
    pub fn placeholders<'n>(&self, names: &'n str) -> impl Iterator<Item = &'n str> + use<'n> {
        names.splitn(if self.is(Trait::SeveralValues) { 3 } else { 1 }, ' ')
    }

    /// The option of this name, by the program's own ways of spelling it.
    pub fn find(&self, name: &str) -> Option<Documented> {
        let bare_letter = || self.bare_letter(name.trim_start_matches('-'));
        match name.len() {
            _ if name.starts_with("--") => self.long(name),
            3.. if self.has_word_options() => self.long(name),
            // In a usage line, `-abc` is a cluster.
            3.. => self.listed(name).filter(|found| found.entry.tag.is_some()),
            // ps takes its BSD letters after a dash too.
            _ => self.listed(name).or_else(|| self.is(Trait::BareLetters).then(bare_letter)?),
        }
    }

    fn bare_letter(&self, letter: &str) -> Option<Documented> {
        let entry = self.tagged(|tag| tag.split(' ').next() == Some(letter))?;
        let tag = entry.tag.map(|tag| entry.page.tag_text(tag)).unwrap_or_default();
        let value =
            tag.split_once(' ').map_or(Value::None, |(_, it)| Value::Required(it.to_owned()));
        Some(Documented { name: letter.to_owned(), entry, value: Some(value) })
    }

    /// Whether its options are words after one dash, as find's are, rather than letters.
    pub fn has_word_options(&self) -> bool {
        let names =
            self.pages().flat_map(|page| page.options()).filter(|option| option.line.is_some());
        let lengths = names
            .map(|option| &option.name)
            .filter(|name| !name.starts_with("--"))
            .map(String::len);
        let balance: i32 =
            lengths.map(|length| i32::from(length > 3) - i32::from(length == 2)).sum();
        balance > 0 || self.is(Trait::WordOptions)
    }

    /// An option that has an entry or stands in a usage line.
    pub fn listed(&self, name: &str) -> Option<Documented> {
        // A shell starts with the options of its `set`.
        let is_set_option = self.is_among("bash sh") && lists("-e -u -x -n -f -o", name);
        let set = is_set_option.then(|| self.manuals.of_builtin("set", Dialect::Bash)).flatten();
        let own = set
            .iter()
            .chain(&self.chain)
            .filter_map(|manual| Some((&manual.page, manual.page.option(name)?)));
        let borrowed = || self.borrowed.iter().find_map(|page| Some((page, page.option(name)?)));
        let (page, option) =
            own.min_by_key(|(_, option)| option.line.is_none()).or_else(borrowed)?;
        let mut entry = Entry {
            page: page.clone(),
            tag: option.line,
            meaning: option.line.and_then(|tag| page.meaning(tag)),
        };
        let undone = name.strip_prefix("--no-").map(|bare| format!("--{bare}"));
        if let Some(undone) = undone
            .filter(|undone| page.option(undone).is_some_and(|other| other.line == option.line))
        {
            entry.meaning = entry.meaning.map(|meaning| opposite_of(&undone, &meaning));
        }
        entry.meaning =
            entry.meaning.or_else(|| page.mention(name)).or_else(|| match &option.value {
                Value::Required(placeholder) => Some(format!("Gives the {placeholder}")),
                _ => self.mention(name)?.meaning,
            });
        Some(Documented { name: name.to_owned(), entry, value: Some(option.value) })
    }

    fn mention(&self, name: &str) -> Option<Entry> {
        let (page, sentence) = self.pages().find_map(|page| Some((page, page.mention(name)?)))?;
        // An aside shows that the option exists, and no more.
        Some(Entry {
            page: page.clone(),
            tag: None,
            meaning: Some(sentence).filter(|sentence| !sentence.starts_with('(')),
        })
    }

    /// What the program's help, or its page of settings, says of an option that has no entry.
    pub fn helped(&self, name: &str) -> Option<Documented> {
        let program = self.program.as_ref()?;
        if let Some(file) = self.specs.first()?.words("settings").next() {
            let page = self.manuals.beside(program, file)?;
            let meaning = page.under_heading(name.strip_prefix("--")?).or_else(|| {
                let undone = name.strip_prefix("--no-")?;
                Some(opposite_of(&format!("--{undone}"), &page.under_heading(undone)?))
            });
            let entry = Entry { page, tag: None, meaning: Some(meaning?) };
            return Some(Documented { name: name.to_owned(), entry, value: None });
        }
        let subcommands: Vec<_> = self.words.iter().skip(1).map(String::as_str).collect();
        let page = manual::help_of(program, &subcommands)?.page;
        let option = page.option(name)?;
        let entry = Entry::of_tag(&page, option.line?);
        Some(Documented { name: name.to_owned(), entry, value: Some(option.value) })
    }

    /// An option that the manuals speak of without listing it.
    pub fn mentioned(&self, name: &str) -> Option<Documented> {
        Some(Documented { name: name.to_owned(), entry: self.mention(name)?, value: None })
    }

    /// An option with a name of several letters, in any spelling that the program accepts.
    fn long(&self, name: &str) -> Option<Documented> {
        let starting_with = |start: &str| {
            let mut names = self.option_names().filter(|known| known.starts_with(start));
            names.next().filter(|_| !self.is(Trait::SpellsOut)).and_then(|known| self.listed(known))
        };
        let negated = || {
            let bare = name.strip_prefix("--").filter(|_| self.is(Trait::Negates))?;
            let opposite =
                bare.strip_prefix("no-").map_or(format!("--no-{bare}"), |bare| format!("--{bare}"));
            let mut found = self.listed(&opposite)?;
            found.entry.meaning =
                found.entry.meaning.map(|meaning| opposite_of(&opposite, &meaning));
            Some(Documented { value: Some(Value::None), ..found })
        };
        // An entry such as `--with-PACKAGE` or `-newerXY` stands for many.
        let of_family = || {
            let is_family = |known: &&str| {
                let stem = known.trim_end_matches(|c: char| c.is_ascii_uppercase());
                stem.len() > 4
                    && (stem.len() < known.len() || stem.ends_with('-'))
                    && name.starts_with(stem)
            };
            self.listed(self.option_names().find(is_family)?)
        };
        self.listed(name).or_else(|| starting_with(name)).or_else(negated).or_else(of_family)
    }

    pub fn option_names(&self) -> impl Iterator<Item = &str> {
        self.pages().flat_map(|page| page.options()).map(|option| option.name.as_str())
    }

    /// The entry whose tag `matches`.
    pub fn tagged(&self, matches: impl Fn(&str) -> bool) -> Option<Entry> {
        self.pages().find_map(|page| Some(Entry::of_tag(page, page.tag(None, &matches)?)))
    }
}

fn opposite_of(option: &str, meaning: &str) -> String {
    format!("The opposite of {option}: {meaning}")
}
