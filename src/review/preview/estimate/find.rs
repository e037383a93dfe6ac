//! The everyday part of find's language, evaluated without doing what it says.

use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::path::Path;
use std::time::Instant;

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use crate::text::lists;

#[derive(Default)]
pub struct Found {
    pub printed: Vec<OsString>,
    pub deleted: Vec<OsString>,
    pub commands: Vec<Vec<OsString>>,
    prunes: bool,
}

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name {
        pattern: Pattern,
        is_whole: bool,
        case_sensitive: bool,
    },
    Type(String),
    Empty,
    Size(Amount, u64),
    /// With the seconds in its unit.
    Age(Amount, u64),
    Prune,
    Print,
    Delete,
    Run(Vec<OsString>),
}

/// `+3`, `-3` or `3`.
struct Amount(std::cmp::Ordering, u64);

impl Amount {
    fn new(text: &str) -> Option<Self> {
        let sign = u8::from(text.starts_with('+')).cmp(&u8::from(text.starts_with('-')));
        Some(Self(sign, text.trim_start_matches(['+', '-']).parse().ok()?))
    }

    fn fits(&self, number: u64) -> bool {
        number.cmp(&self.1) == self.0
    }
}

struct Parser<'a> {
    rest: &'a [OsString],
    depths: (usize, usize),
    has_action: bool,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first()?.to_str()
    }

    fn sees(&self, words: &str) -> bool {
        self.rest.first().is_some_and(|word| lists(words, &word.to_string_lossy()))
    }

    fn any(&mut self) -> Option<Test> {
        let mut choices = Vec::new();
        loop {
            let mut tests = Vec::new();
            while !self.rest.is_empty() && !self.sees("-o -or )") {
                tests.push(self.one()?);
            }
            choices.push(Test::All(tests));
            if !self.sees("-o -or") {
                return Some(Test::Any(choices));
            }
            self.next();
        }
    }

    fn one(&mut self) -> Option<Test> {
        let (word, always) = (self.next()?, Test::All(Vec::new()));
        self.has_action |= lists("-print -print0 -delete -exec", word);
        self.nesting += usize::from(lists("( ! -not", word));
        Some(match word {
            _ if self.nesting > 100 => return None,
            "(" => self.any().filter(|_| self.next() == Some(")"))?,
            "!" | "-not" => Test::Not(Box::new(self.one()?)),
            "-a" | "-and" | "-depth" => always,
            "-mindepth" | "-maxdepth" => {
                let depth = self.next()?.parse().ok()?;
                *if word == "-mindepth" { &mut self.depths.0 } else { &mut self.depths.1 } = depth;
                always
            }
            "-name" | "-iname" | "-path" | "-ipath" => Test::Name {
                pattern: Pattern::new(self.next().filter(|it| !it.contains('\\'))?).ok()?,
                is_whole: word.ends_with("path"),
                case_sensitive: !word.starts_with("-i"),
            },
            "-type" => Test::Type(self.next().filter(|it| lists("f d l", it))?.to_owned()),
            "-empty" => Test::Empty,
            "-size" => {
                let text = self.next()?;
                let units = [('c', 1), ('k', 1 << 10), ('M', 1 << 20), ('G', 1 << 30)];
                let found = units
                    .iter()
                    .find_map(|(unit, bytes)| Some((text.strip_suffix(*unit)?, *bytes)));
                let (number, unit) = found.unwrap_or((text, 512));
                Test::Size(Amount::new(number)?, unit)
            }
            "-mtime" => Test::Age(Amount::new(self.next()?)?, 86_400),
            "-mmin" => Test::Age(Amount::new(self.next()?)?, 60),
            "-prune" => Test::Prune,
            "-print" | "-print0" => Test::Print,
            "-delete" => Test::Delete,
            "-exec" => {
                let end = self.rest.iter().position(|word| word == ";" || word == "+")?;
                let words = self.rest[..end].to_vec();
                self.rest = &self.rest[end + 1..];
                Test::Run(words)
            }
            _ => return None,
        })
    }
}

struct File<'a> {
    /// As find would print it.
    name: &'a Path,
    path: &'a Path,
    found: Metadata,
}

impl Test {
    fn holds(&self, file: &File<'_>, out: &mut Found) -> bool {
        let File { name, path, found } = file;
        match self {
            Self::All(tests) => return tests.iter().all(|test| test.holds(file, out)),
            Self::Any(tests) => return tests.iter().any(|test| test.holds(file, out)),
            Self::Not(test) => return !test.holds(file, out),
            Self::Name { pattern, is_whole, case_sensitive } => {
                let text = name.file_name().filter(|_| !is_whole).unwrap_or(name.as_os_str());
                let options =
                    MatchOptions { case_sensitive: *case_sensitive, ..MatchOptions::new() };
                return pattern.matches_with(&text.to_string_lossy(), options);
            }
            Self::Type(letter) => {
                let kinds =
                    [("f", found.is_file()), ("d", found.is_dir()), ("l", found.is_symlink())];
                return kinds.contains(&(letter, true));
            }
            Self::Empty if found.is_dir() => {
                return path.read_dir().is_ok_and(|mut it| it.next().is_none());
            }
            Self::Empty => return found.is_file() && found.len() == 0,
            Self::Size(amount, unit) => return amount.fits(found.len().div_ceil(*unit)),
            Self::Age(amount, unit) => {
                let age = found.modified().ok().and_then(|time| time.elapsed().ok());
                return amount.fits(age.unwrap_or_default().as_secs() / unit);
            }
            Self::Prune => out.prunes = true,
            Self::Print => out.printed.push(name.into()),
            Self::Delete => out.deleted.push(name.into()),
            // A command with no words cannot be followed.
            Self::Run(words) => {
                out.commands.push(filled(words, "{}", name.as_ref()).unwrap_or_default())
            }
        }
        true
    }
}

pub fn filled(words: &[OsString], mark: &str, name: &OsStr) -> Option<Vec<OsString>> {
    let fill = |word: &OsString| {
        Some(word.to_str()?.split(mark).map(OsStr::new).collect::<Vec<_>>().join(name))
    };
    words.iter().map(fill).collect()
}

/// `None` for a test that is not known, or if time runs out.
pub fn run(words: &[OsString], folder: &Path, deadline: Instant) -> Option<Found> {
    let is_start = |word: &&OsString| !word.to_string_lossy().starts_with(['-', '(', '!']);
    let (starts, rest) = words.split_at(words.iter().take_while(is_start).count());
    let mut parser = Parser { rest, depths: (0, usize::MAX), has_action: false, nesting: 0 };
    let test = parser.any().filter(|_| parser.rest.is_empty())?;
    let test = if parser.has_action { test } else { Test::All(vec![test, Test::Print]) };
    let (mut out, here) = (Found::default(), [OsString::from(".")]);
    for start in if starts.is_empty() { &here } else { starts } {
        let top = folder.join(start);
        let walk = WalkDir::new(&top).follow_root_links(false);
        let mut walk = walk.min_depth(parser.depths.0).max_depth(parser.depths.1).into_iter();
        while let Some(entry) = walk.next() {
            if Instant::now() > deadline {
                return None;
            }
            let Ok((found, entry)) = entry.and_then(|it| Ok((it.metadata()?, it))) else {
                continue;
            };
            let below = entry.path().strip_prefix(&top).ok()?;
            let name = if entry.depth() == 0 { start.into() } else { Path::new(start).join(below) };
            test.holds(&File { name: &name, path: entry.path(), found }, &mut out);
            if std::mem::take(&mut out.prunes) && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
    }
    Some(out)
}
