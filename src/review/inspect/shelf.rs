//! The manuals that bear on one invocation, and what they say of an option.

use std::path::Path;
use std::rc::Rc;

use super::habits::{Habit, Names};
use crate::manual::{Manual, Manuals, Page, Value};
use crate::syntax::Dialect;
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

pub struct Shelf<'a> {
    manuals: &'a Manuals,
    pub names: Names,
    /// The program and its subcommands.
    pub words: Vec<String>,
    /// The innermost subcommand's comes first.
    chain: Vec<Manual>,
    borrowed: Vec<Rc<Page>>,
    /// A page that this one takes options from is missing.
    has_gap: bool,
}

impl<'a> Shelf<'a> {
    pub fn new(manuals: &'a Manuals, program: &str, manual: Option<Manual>) -> Self {
        let (names, words) = (Names::new(program), vec![program.to_owned()]);
        let chain = manual.into_iter().collect();
        let mut shelf = Self { manuals, names, words, chain, borrowed: Vec::new(), has_gap: false };
        shelf.borrow();
        shelf
    }

    fn borrow(&mut self) {
        let pages: Vec<_> =
            self.names.borrowed_pages().map(|name| self.manuals.page(name)).collect();
        self.has_gap = pages.iter().any(Option::is_none);
        self.borrowed = pages.into_iter().flatten().collect();
    }

    pub fn innermost(&self) -> Option<&Rc<Page>> {
        self.chain.first().map(|manual| &manual.page)
    }

    fn pages(&self) -> impl Iterator<Item = &Rc<Page>> + Clone {
        self.chain.iter().map(|manual| &manual.page).chain(&self.borrowed)
    }

    /// Takes `word` as a subcommand if the manuals know it as one.
    pub fn enter(&mut self, word: &str, program: Option<&Path>, dialect: Dialect) -> Option<Entry> {
        let words: Vec<_> = self.words.iter().map(String::as_str).chain([word]).collect();
        let parent = self.chain.first()?;
        let of_builtin = || {
            self.manuals.of_builtin(&words.join("-"), dialect).filter(|_| dialect == Dialect::Fish)
        };
        let borrowed = || {
            let page = self.borrowed.iter().find_map(|page| page.subcommand(word))?;
            Some(Manual { page: Rc::new(page), is_its_own: parent.is_its_own })
        };
        let manual = program.is_none().then(of_builtin).flatten();
        let manual = manual
            .or_else(|| self.manuals.of_subcommand(&words, program, parent))
            .or_else(borrowed)?;
        let entry = Entry { page: manual.page.clone(), tag: None, meaning: manual.page.summary() };
        self.words.push(word.to_owned());
        // git's own options must come before the subcommand.
        if self.names.has(Habit::SeparateSubcommands)
            || (!manual.page.is_part && self.names.are_in("git"))
        {
            self.chain.clear();
        }
        if !manual.page.is_part {
            self.names.page = self.words.join("-");
            self.borrow();
        }
        self.chain.insert(0, manual);
        Some(entry)
    }

    pub fn is_its_own(&self) -> bool {
        self.chain.iter().all(|manual| manual.is_its_own)
    }

    /// Whether an option that none of these pages names is one that the program they describe lacks.
    pub fn is_conclusive(&self) -> bool {
        let is_in_part = self.words.len() > 1 && self.innermost().is_some_and(|page| page.is_part);
        let outermost_of_part =
            self.chain.iter().find(|manual| !manual.page.is_part).or(self.chain.first());
        let lists_all = self.names.has(Habit::ListsAll);
        outermost_of_part
            .is_some_and(|manual| manual.page.is_exhaustive() || !self.borrowed.is_empty())
            && !self.has_gap
            && !self.names.has(Habit::OpenEnded)
            && (!is_in_part || lists_all)
    }

    /// Without any, there is no telling a cluster from a word.
    pub fn knows_letters(&self) -> bool {
        self.option_names().any(|name| name.len() == 2)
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
        balance > 0 || self.names.are_in("find")
    }

    /// An option that has an entry or stands in a usage line.
    pub fn listed(&self, name: &str) -> Option<Documented> {
        // A shell starts with the options of its `set`.
        let is_set_option = self.names.are_in("bash sh") && lists("-e -u -x -n -f -o", name);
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

    /// An option that the manuals speak of without listing it.
    pub fn mentioned(&self, name: &str) -> Option<Documented> {
        Some(Documented { name: name.to_owned(), entry: self.mention(name)?, value: None })
    }

    /// An option with a name of several letters, in any spelling that the program accepts.
    pub fn long(&self, name: &str) -> Option<Documented> {
        let starting_with = |start: &str| {
            let mut names = self.option_names().filter(|known| known.starts_with(start));
            names
                .next()
                .filter(|_| !self.names.has(Habit::SpellsOut))
                .and_then(|known| self.listed(known))
        };
        let negated = || {
            let bare = name.strip_prefix("--").filter(|_| self.names.has(Habit::Negates))?;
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
