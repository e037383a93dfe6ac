//! One manual, and the questions that can be asked of it.

use std::ops::Range;

use super::lines::{Kind, Line, PLACEHOLDER, is_aside, is_synopsis};
use super::options::{self, OptionEntry, Value, is_option_char};
use crate::text::{clip, lists};

const MEANING_CHARS: usize = 220;
/// A first sentence this short seldom says enough.
const TERSE: usize = 28;

/// How a page admits that it does not list every option.
const ADMISSIONS: [&str; 14] = [
    "only the most",
    "not all options",
    "not all of",
    "passed directly",
    "passed through",
    "passed on to",
    "are passed to",
    "complete list of options",
    "full list of options",
    "complete description",
    "same options as",
    "all options accepted by",
    "documents briefly",
    "summary of options is included",
];

pub struct Page {
    /// Such as `ls(1)`.
    pub title: String,
    lines: Vec<Line>,
    /// The best entry for a name comes first.
    options: Vec<OptionEntry>,
    /// It is one entry cut from a longer page, as a builtin or a subcommand is.
    pub is_part: bool,
}

impl Page {
    pub fn new(title: String, lines: Vec<Line>) -> Self {
        let mut page = Self { title, lines, options: Vec::new(), is_part: false };
        page.options = page.index_options();
        page
    }

    pub fn is_help(&self) -> bool {
        self.title.contains("--help")
    }

    /// Each line with the name of its section.
    fn sectioned(&self) -> impl Iterator<Item = (usize, &str, &Line)> {
        self.lines.iter().enumerate().scan("", |section, (at, line)| {
            if line.kind == Kind::Section {
                *section = &line.text;
            }
            Some((at, *section, line))
        })
    }

    /// The lines that describe this program, as against others or its past.
    fn own_lines(&self) -> impl Iterator<Item = (usize, &str, &Line)> {
        let mut is_own = true;
        self.sectioned().filter(move |(_, section, line)| {
            if line.kind == Kind::Section {
                is_own = !is_aside(section);
            }
            is_own && !line.is_heading()
        })
    }

    fn index_options(&self) -> Vec<OptionEntry> {
        let mut ranked = Vec::new();
        for (at, section, line) in self.own_lines().filter(|(.., line)| line.kind == Kind::Tag) {
            // unzip writes `[-d exdir]`.
            let tag = line
                .text
                .strip_prefix('[')
                .and_then(|tag| tag.strip_suffix(']'))
                .unwrap_or(&line.text);
            let starts_with_option = tag.trim_start_matches(PLACEHOLDER).starts_with('-');
            let is_usual =
                ["OPTION", "DESCRIPTION", "FLAGS"].iter().any(|name| section.contains(name));
            let rank = (!starts_with_option, !is_usual, line.indent);
            let is_usage = !starts_with_option && line.text.contains('[');
            // In `expr1 -o expr2`, what follows is no value.
            let entry = |(name, value)| OptionEntry {
                name,
                value: if starts_with_option { value } else { Value::None },
                line: Some(at),
            };
            ranked.extend(
                options::of_tag(tag)
                    .into_iter()
                    .filter(|_| !is_usage)
                    .map(|named| (rank, entry(named))),
            );
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut entries: Vec<_> = ranked.into_iter().map(|(_, entry)| entry).collect();
        let usages = self.own_lines().filter(|(_, section, line)| {
            (is_synopsis(section) || line.kind == Kind::Tag) && !line.text.starts_with('-')
        });
        for (at, section, line) in usages {
            for (name, value) in options::of_synopsis(&line.text) {
                // The tag `kill [-s sigspec]` in bash's page says nothing of bash's own `-s`.
                let listed = || entries.iter().find(|entry| entry.name == name)?.line;
                if is_synopsis(section)
                    || listed().is_none_or(|tag| self.description(at).contains(&tag))
                {
                    entries.push(OptionEntry { name, value, line: None });
                }
            }
        }
        entries
    }

    pub fn options(&self) -> &[OptionEntry] {
        &self.options
    }

    /// The entry for exactly this name, with the value that it takes under any of its names.
    pub fn option(&self, name: &str) -> Option<OptionEntry> {
        let entry = self.options.iter().find(|entry| entry.name == name)?;
        let value = if entry.value == Value::None { self.shared_value(entry) } else { None };
        Some(OptionEntry { value: value.unwrap_or_else(|| entry.value.clone()), ..entry.clone() })
    }

    /// In `-f, --file=NAME` the short name takes the value too. In `-p, --style=slash` it stands for
    /// that one value, which shows in the long name having another entry.
    fn shared_value(&self, entry: &OptionEntry) -> Option<Value> {
        let tags = entry.line.map_or(0..0, |line| self.tags_around(line));
        let (siblings, others): (Vec<_>, Vec<_>) = self
            .options
            .iter()
            .partition(|other| other.line.is_some_and(|line| tags.contains(&line)));
        let is_short = |option: &&OptionEntry| !option.name.starts_with("--");
        let requires = |option: &&OptionEntry| matches!(option.value, Value::Required(_));
        if let Some(in_usage) = others
            .iter()
            .copied()
            .filter(requires)
            .find(|other| other.line.is_none() && other.name == entry.name)
        {
            // Where a tag shows an empty default, the usage line shows the choices.
            let unnamed = siblings.iter().find(|it| it.value == Value::Required(String::new()));
            return Some(unnamed.unwrap_or(&in_usage).value.clone())
                .filter(|_| siblings.len() <= 1 || siblings.iter().any(requires));
        }
        let last = *siblings.last().filter(|last| requires(last) && last.line == entry.line)?;
        let is_fixed = matches!(&last.value, Value::Required(value) if !value.contains(char::is_uppercase))
            && self
                .options
                .iter()
                .filter(|other| other.name == last.name && other.line.is_some())
                .count()
                > 1
            && !self.lines[last.line?].text.contains('<');
        let has_valued_short = siblings.iter().copied().filter(requires).any(|sibling| {
            is_short(&sibling) && sibling.name.len() == 2 && sibling.name != last.name
        });
        (!is_fixed && !has_valued_short).then(|| last.value.clone())
    }

    /// The run of tags that share one description.
    fn tags_around(&self, at: usize) -> Range<usize> {
        let is_peer = |line: &&Line| line.kind == Kind::Tag && line.indent == self.lines[at].indent;
        let before = self.lines[..at].iter().rev().take_while(is_peer).count();
        at - before..at + self.lines[at..].iter().take_while(is_peer).count()
    }

    fn description(&self, tag: usize) -> Range<usize> {
        let start = self.tags_around(tag).end;
        let is_inside = |line: &&Line| line.indent > self.lines[tag].indent && !line.is_heading();
        start..start + self.lines[start..].iter().take_while(is_inside).count()
    }

    /// The start of what the tag on this line is said to do.
    pub fn meaning(&self, tag: usize) -> Option<String> {
        let lines = self.lines[self.description(tag)].iter();
        // tmux opens with a command's alias.
        let mut paragraphs =
            lines.filter(|line| line.kind != Kind::Tag).map(|line| without_alias(&line.text));
        paragraphs.find(|text| !text.is_empty()).map(opening)
    }

    /// The only values that an option takes, where its entry says so and gives each a tag.
    pub fn choices(&self, tag: usize) -> Vec<String> {
        let announces = |line: &Line| {
            let last = sentences(&line.text).last().unwrap_or_default().to_lowercase();
            last.ends_with(':')
                && ["valid ", "one of", "must be"].iter().any(|it| last.contains(it))
        };
        let after = self.lines[self.description(tag)].iter().skip_while(|line| !announces(line));
        let tags: Vec<_> = after.filter(|line| line.kind == Kind::Tag).map(Line::shown).collect();
        let names: Vec<_> = tags.iter().flat_map(|tag| tag.split(", ")).map(String::from).collect();
        let is_word = |name: &String| name.chars().all(|c| is_option_char(c) && !c.is_uppercase());
        if names.len() > 1 && names.iter().all(is_word) { names } else { Vec::new() }
    }

    /// A whole entry, with its tags.
    pub fn entry_text(&self, tag: usize) -> String {
        self.text_of(self.tags_around(tag).start..self.description(tag).end)
    }

    pub fn tag_text(&self, tag: usize) -> String {
        self.lines[self.tags_around(tag)].iter().map(Line::shown).collect::<Vec<_>>().join(", ")
    }

    fn text_of(&self, range: Range<usize>) -> String {
        let least = self.lines[range.clone()].iter().map(|line| line.indent).min().unwrap_or(0);
        let shown = |line: &Line| {
            format!("{}{}", " ".repeat(usize::from(line.indent - least).min(12)), line.shown())
        };
        self.lines[range].iter().map(shown).collect::<Vec<_>>().join("\n")
    }

    /// The first tag that `matches` one of the names in, within the entry at `inside` if one is given.
    pub fn tag(&self, inside: Option<usize>, matches: impl Fn(&str) -> bool) -> Option<usize> {
        let range = inside.map_or(0..self.lines.len(), |tag| self.description(tag));
        let is_match =
            |line: &Line| line.kind == Kind::Tag && line.shown().split(", ").any(&matches);
        self.own_lines()
            .find(|(at, _, line)| range.contains(at) && is_match(line))
            .map(|(at, ..)| at)
    }

    /// The first word of each name in each tag.
    pub fn tag_names(&self) -> Vec<String> {
        let tags = self
            .own_lines()
            .filter(|(.., line)| line.kind == Kind::Tag)
            .map(|(.., line)| line.shown());
        let first_words = |tag: String| {
            tag.split(", ")
                .filter_map(|name| name.split(' ').next().map(String::from))
                .collect::<Vec<_>>()
        };
        tags.flat_map(first_words).collect()
    }

    /// What the program is for.
    pub fn summary(&self) -> Option<String> {
        // A help says so before its first entry, or not at all.
        let opening_lines =
            self.own_lines().take_while(|(.., line)| !self.is_help() || line.kind != Kind::Tag);
        let is_prose =
            |line: &Line| line.kind != Kind::Tag && (line.indent == 0 || !self.is_help());
        let mut prose =
            opening_lines.filter(|(_, section, line)| is_prose(line) && !is_synopsis(section));
        let (_, section, line) = prose.find(|(.., line)| !without_alias(&line.text).is_empty())?;
        let named = line
            .text
            .split_once(" - ")
            .or(line.text.split_once(" — "))
            .filter(|_| section == "NAME");
        Some(opening(named.map_or(without_alias(&line.text), |(_, purpose)| purpose)))
    }

    pub fn synopsis(&self) -> impl Iterator<Item = String> {
        self.own_lines()
            .filter(|(_, section, _)| is_synopsis(section))
            .map(|(.., line)| line.shown())
    }

    /// The start of the prose below a heading, which is how some pages list their settings.
    pub fn under_heading(&self, heading: &str) -> Option<String> {
        let mut lines =
            self.lines.iter().skip_while(|it| !it.is_heading() || it.shown() != heading);
        lines.next()?;
        let mut own = lines.take_while(|line| !line.is_heading());
        own.find(|line| line.kind == Kind::Text && line.indent == 0).map(|line| opening(&line.text))
    }

    /// The long name that a usage line gives as the one alternative to a letter, as in `[--tcp|-t]`.
    pub fn long_name(&self, letter: &str) -> Option<String> {
        let in_usage = |usage: String| {
            let mut pairs = usage.split(['[', ']', '{', '}']).filter_map(|it| it.split_once('|'));
            let (a, b) = pairs.find(|(a, b)| a.trim() == letter || b.trim() == letter)?;
            let long = if a.trim() == letter { b.trim() } else { a.trim() };
            (long.starts_with("--") && long.chars().all(is_option_char)).then(|| long.to_owned())
        };
        self.synopsis().find_map(in_usage)
    }

    /// The sentence that says most about an option which has no entry.
    pub fn mention(&self, name: &str) -> Option<String> {
        let position = |text: &str| {
            let stands_alone = |(at, _): &(usize, &str)| {
                !text[..*at].ends_with(|c| is_option_char(c) || c == '+')
                    && !text[at + name.len()..].starts_with(is_option_char)
            };
            text.match_indices(name).find(stands_alone).map(|(at, _)| at)
        };
        let prose = self.own_lines().filter(|(_, section, line)| {
            line.kind != Kind::Tag && !is_synopsis(section) && line.text.contains(name)
        });
        let found = prose
            .flat_map(|(.., line)| sentences(&line.text))
            .filter_map(|text| Some((position(text)?, text)));
        found
            .min_by_key(|(at, _)| *at / 24)
            .map(|(_, text)| clip::line(text, MEANING_CHARS).into_owned())
    }

    /// Whether an option that the page does not name can be taken not to exist.
    pub fn is_exhaustive(&self) -> bool {
        let mut general = self.own_lines().filter(|(_, section, line)| {
            line.indent == 0
                && line.kind == Kind::Text
                && ["DESCRIPTION", "OPTIONS", "SYNOPSIS"].contains(section)
        });
        let admits = |text: &str| {
            text.contains("option") && ADMISSIONS.iter().any(|phrase| text.contains(phrase))
        };
        let is_listed = |option: &OptionEntry| option.line.is_some() || self.is_part;
        self.options.iter().any(is_listed)
            && !general.any(|(.., line)| sentences(&line.text.to_lowercase()).any(admits))
    }

    /// Whether the page speaks of `word` as a subcommand, whose own page would be `page_name`.
    pub fn names_subcommand(&self, page_name: &str, word: &str) -> bool {
        let refers = |line: &Line| {
            line.text.contains(page_name) || (line.kind == Kind::Tag && is_named(line, word))
        };
        self.lines.iter().any(refers) || self.takes_subcommand()
    }

    pub fn takes_subcommand(&self) -> bool {
        let is_command_section = |line: &Line| {
            line.kind == Kind::Section && line.text.to_uppercase().ends_with("COMMANDS")
        };
        self.synopsis().any(|usage| usage.to_lowercase().contains("command"))
            || self.lines.iter().any(is_command_section)
    }

    /// Whether what follows its first operand may be meant for a command or a script.
    pub fn passes_arguments_on(&self) -> bool {
        let is_a_sign = |word: &str| {
            lists(
                "command subcommand cmd arg args argument arguments script program prog utility",
                word,
            )
        };
        self.synopsis()
            .any(|usage| usage.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_a_sign))
    }

    /// The entry of a subcommand that has no page of its own.
    pub fn subcommand(&self, word: &str) -> Option<Self> {
        let in_usage = || {
            self.synopsis()
                .any(|usage| usage.split(|c| !is_option_char(c)).any(|named| named == word))
        };
        let is_listed = word.starts_with(|c: char| c.is_ascii_lowercase())
            && (self.takes_subcommand() || in_usage());
        is_listed
            .then(|| self.part(word, |section| !section.contains("OPTIONS") || in_usage()))
            .flatten()
    }

    /// The entry for a word, from one of the chosen sections, as a page of its own.
    pub fn part(&self, word: &str, in_section: impl Fn(&str) -> bool) -> Option<Self> {
        let alias = format!("(alias: {word})");
        let has_alias =
            |at: usize| self.lines.get(at + 1).is_some_and(|next| next.text.starts_with(&alias));
        let tags = self.own_lines().filter(|(_, _, line)| line.kind == Kind::Tag);
        let named = tags.filter(|(at, section, line)| {
            (is_named(line, word) || has_alias(*at)) && in_section(section)
        });
        let (at, ..) =
            named.min_by_key(|(_, section, line)| (!section.contains("COMMAND"), line.indent))?;
        let section = |name: &str| Line { kind: Kind::Section, indent: 0, text: name.to_owned() };
        let usages = self.lines[self.tags_around(at)]
            .iter()
            .map(|tag| Line { kind: Kind::Text, ..tag.clone() });
        let description = self.lines[self.description(at)].iter().cloned();
        let lines = [section("SYNOPSIS")]
            .into_iter()
            .chain(usages)
            .chain([section("DESCRIPTION")])
            .chain(description);
        Some(Self { is_part: true, ..Self::new(self.title.clone(), lines.collect()) })
    }

    /// The entries and paragraphs that hold all the words of `query`, tags first.
    pub fn search(&self, query: &str) -> Vec<String> {
        let wanted: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(line) = self.lines.get(at) {
            let end = if line.kind == Kind::Tag { self.description(at).end } else { at + 1 };
            let text = self.text_of(at..end);
            let lower = text.to_lowercase();
            if wanted.iter().all(|word| lower.contains(word)) {
                found.push((line.kind != Kind::Tag, text));
            }
            at = end;
        }
        found.sort_by_key(|(is_prose, _)| *is_prose);
        found.into_iter().map(|(_, text)| text).collect()
    }

    /// The usage and the options in brief, those most like `wanted` first if not all fit in `chars`.
    pub fn digest(&self, wanted: &str, chars: usize) -> String {
        let mut tags: Vec<_> = self
            .options
            .iter()
            .filter_map(|option| Some(self.tags_around(option.line?).start))
            .collect();
        tags.sort_unstable();
        tags.dedup();
        let entry = |tag| {
            format!(
                "{}: {}",
                self.tag_text(tag),
                clip::line(&self.meaning(tag).unwrap_or_default(), 70)
            )
        };
        let mut entries: Vec<_> = tags.into_iter().map(entry).collect();
        let stems: Vec<_> = wanted
            .split('-')
            .filter(|word| word.len() > 2)
            .map(|word| &word[..word.floor_char_boundary(5)])
            .collect();
        entries.sort_by_key(|entry| !stems.iter().any(|stem| entry.to_lowercase().contains(stem)));
        let usage = self.synopsis().take(8).collect::<Vec<_>>().join("\n");
        let head = format!(
            "{}: {}\n{}",
            self.title,
            self.summary().unwrap_or_default(),
            clip::line(&usage, 600)
        );
        clip::line(&format!("{head}\n{}", entries.join("\n")), chars).into_owned()
    }
}

/// Whether a tag opens with `word`, or lists it as in `install, remove (apt-get(8))`.
fn is_named(tag: &Line, word: &str) -> bool {
    tag.text.contains(word)
        && tag.shown().split(", ").any(|name| name.split(' ').next() == Some(word))
}

fn without_alias(text: &str) -> &str {
    text.strip_prefix("(alias: ")
        .and_then(|rest| rest.split_once(')'))
        .map_or(text, |(_, rest)| rest.trim_start())
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends = |(at, _): &(usize, &str)| {
            let before = &rest[..*at];
            !["e.g", "i.e", "etc", "vs", ".", " "].iter().any(|short| before.ends_with(short))
                && !rest[at + 2..]
                    .starts_with(|c: char| c.is_lowercase() && before.ends_with(char::is_numeric))
        };
        let end = rest.match_indices(". ").find(ends).map_or(rest.len(), |(at, _)| at + 1);
        let sentence = &rest[..end];
        rest = rest[end..].trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn opening(paragraph: &str) -> String {
    let mut text = String::new();
    for sentence in sentences(paragraph) {
        if text.len() >= TERSE {
            break;
        }
        text = format!("{text} {sentence}");
    }
    clip::line(text.trim_start(), MEANING_CHARS).into_owned()
}
