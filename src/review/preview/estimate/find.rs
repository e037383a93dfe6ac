//! The everyday part of find's language, evaluated without doing what it says.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Estimate;
use super::tree::{Form, Node};
use super::words::pattern;
use crate::text::lists;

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
    is_depth_first: bool,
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
        self.is_depth_first |= lists("-delete -depth", word);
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
                pattern: pattern(self.next().filter(|it| !it.contains('\\'))?)?,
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

struct File {
    /// As find would print it.
    name: PathBuf,
    path: PathBuf,
    depth: usize,
}

/// One run of find.
struct Search<'a, 'e> {
    estimate: &'a mut Estimate<'e>,
    acts: bool,
    printed: Vec<OsString>,
    prunes: bool,
}

impl Test {
    /// Whether a command's status, which is not known, can make a later test count.
    fn turns_on_a_command(&self, failure_counts: bool) -> bool {
        match self {
            Self::Run(_) => failure_counts,
            Self::Not(test) => test.turns_on_a_command(true),
            Self::All(tests) => tests.iter().any(|it| it.turns_on_a_command(failure_counts)),
            Self::Any(tests) => (1..).zip(tests).any(|(number, test)| {
                test.turns_on_a_command(failure_counts || number < tests.len())
            }),
            _ => false,
        }
    }
}

impl Search<'_, '_> {
    fn holds(&mut self, test: &Test, file: &File, node: &Node) -> Option<bool> {
        let (File { name, path, .. }, tree) = (file, &mut self.estimate.tree);
        match test {
            Test::All(tests) | Test::Any(tests) => {
                let decisive = matches!(test, Test::Any(_));
                for test in tests {
                    if self.holds(test, file, node)? == decisive {
                        return Some(decisive);
                    }
                }
                return Some(!decisive);
            }
            Test::Not(test) => return self.holds(test, file, node).map(|holds| !holds),
            Test::Name { pattern, is_whole, case_sensitive } => {
                let text = name.file_name().filter(|_| !is_whole).unwrap_or(name.as_os_str());
                let options =
                    MatchOptions { case_sensitive: *case_sensitive, ..MatchOptions::new() };
                return Some(pattern.matches_with(&text.to_string_lossy(), options));
            }
            Test::Type(letter) => {
                return Some(matches!(
                    (letter.as_str(), &node.form),
                    ("f", Form::File(_)) | ("d", Form::Folder) | ("l", Form::Symlink(_))
                ));
            }
            Test::Empty => {
                return Some(match node.form {
                    Form::Folder => tree.children(path).is_empty(),
                    Form::File(size) => size? == 0,
                    _ => false,
                });
            }
            Test::Size(amount, unit) => {
                let size = match node.form {
                    Form::File(size) => size?,
                    _ => path.symlink_metadata().ok()?.len(),
                };
                return Some(amount.fits(size.div_ceil(*unit)));
            }
            Test::Age(amount, unit) => {
                let age = node.modified?.elapsed().unwrap_or_default().as_secs();
                // Days are rounded down, but a part of a minute counts towards "more than".
                let rounds_up = *unit == 60 && amount.0.is_ge();
                return Some(amount.fits(age / unit + u64::from(rounds_up)));
            }
            Test::Prune => self.prunes = true,
            Test::Print => self.printed.push(name.into()),
            Test::Delete | Test::Run(_) if !self.acts => return None,
            Test::Delete if name == Path::new(".") => {}
            Test::Delete if node.is_dir() && !tree.children(path).is_empty() => return Some(false),
            Test::Delete => tree.put(path.clone(), None),
            Test::Run(words) => self.estimate.run(&filled(words, "{}", name.as_ref())?)?,
        }
        Some(true)
    }
}

pub fn filled(words: &[OsString], mark: &str, name: &OsStr) -> Option<Vec<OsString>> {
    let fill = |word: &OsString| {
        Some(word.to_str()?.split(mark).map(OsStr::new).collect::<Vec<_>>().join(name))
    };
    words.iter().map(fill).collect()
}

impl Estimate<'_> {
    /// Returns what it prints. Unless it `acts`, it may do nothing else.
    pub(super) fn find(&mut self, words: &[OsString], acts: bool) -> Option<Vec<OsString>> {
        let is_start = |word: &&OsString| !word.to_string_lossy().starts_with(['-', '(', '!']);
        let (starts, rest) = words.split_at(words.iter().take_while(is_start).count());
        let (depths, here) = ((0, usize::MAX), [OsString::from(".")]);
        let mut parser =
            Parser { rest, depths, has_action: false, is_depth_first: false, nesting: 0 };
        let test =
            parser.any().filter(|it| parser.rest.is_empty() && !it.turns_on_a_command(false))?;
        let test = if parser.has_action { test } else { Test::All(vec![test, Test::Print]) };
        let mut pending = Vec::new();
        for start in if starts.is_empty() { &here } else { starts }.iter().rev() {
            pending.push((File { name: start.into(), path: self.entry(start)?, depth: 0 }, None));
        }
        let mut search = Search { estimate: self, acts, printed: Vec::new(), prunes: false };
        // A folder that is to be tested after what it holds waits here with its node.
        while let Some((file, waiting)) = pending.pop() {
            let (tree, is_back) = (&search.estimate.tree, waiting.is_some());
            (!tree.is_out_of_time()).then_some(())?;
            let Some(node) = waiting.or_else(|| tree.look(&file.path)) else { continue };
            let descends = !is_back && node.is_dir() && file.depth < parser.depths.1;
            let waits = descends && parser.is_depth_first;
            if !waits && file.depth >= parser.depths.0 {
                search.holds(&test, &file, &node)?;
            }
            let descends = !std::mem::take(&mut search.prunes) && descends;
            let children =
                if descends { search.estimate.tree.children(&file.path) } else { Vec::new() };
            let child = |(path, _): (PathBuf, _)| {
                let name = file.name.join(path.file_name()?);
                Some((File { name, path, depth: file.depth + 1 }, None))
            };
            let children: Vec<_> = children.into_iter().filter_map(child).collect();
            pending.extend(waits.then_some((file, Some(node))).into_iter().chain(children));
        }
        Some(search.printed)
    }
}
