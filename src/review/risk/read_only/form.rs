//! Matching one `read` line against a command. Where a spelling is ambiguous, it does not match.

use super::{arguments, awk, sed};
use crate::review::risk::variables;
use crate::syntax::{Invocation, Script, Word};
use crate::text::wildcard::fits_any;

type Check = fn(&Parsed<'_>) -> bool;

#[derive(Default)]
pub struct Form<'a> {
    verbs: Vec<&'a str>,
    /// Each is a choice of options, one of which must come before the operands.
    required: Vec<&'a str>,
    /// The only other options that it may have. Without this list, any that is not `denied`.
    allowed: Option<&'a str>,
    denied: Vec<&'a str>,
    max_operands: Option<usize>,
    each_operand: Option<&'a str>,
    no_argument: Option<&'a str>,
    check: Option<Check>,
    pub is_malformed: bool,
}

/// Arguments sorted the way the program would sort them.
#[derive(Default)]
pub struct Parsed<'a> {
    /// Each option's name and value.
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
    /// How many of the options come before the first operand. BSD programs stop there.
    leading_options: usize,
}

impl Parsed<'_> {
    pub fn has_trailing_options(&self) -> bool {
        self.options.len() > self.leading_options
    }
}

impl<'a> Form<'a> {
    pub fn new(line: &'a str) -> Self {
        let (before, rest) = line.split_once('[').unwrap_or((line, ""));
        let (allowed, after) = rest.split_once(']').map_or((None, rest), |(a, b)| (Some(a), b));
        let mut form = Self { allowed, ..Self::default() };
        for term in before.split_ascii_whitespace().chain(after.split_ascii_whitespace()) {
            match term.split_once(':').unwrap_or((term, "")) {
                ("max", count) if count.parse::<usize>().is_ok() => {
                    form.max_operands = count.parse().ok()
                }
                ("each", patterns) => form.each_operand = Some(patterns),
                ("no", patterns) => form.no_argument = Some(patterns),
                ("@sed", _) => form.check = Some(sed::only_prints),
                ("@awk", _) => form.check = Some(awk::only_prints),
                _ if term.starts_with("!-") => form.denied.extend(term[1..].split('|')),
                _ if term.starts_with('-') => form.required.push(term),
                _ if term.contains([':', '@', '!']) => form.is_malformed = true,
                _ => form.verbs.push(term),
            }
        }
        // Without the full list of options, a value cannot be told from an operand or an option.
        let needs_list = !form.required.is_empty()
            || form.max_operands.is_some()
            || form.each_operand.is_some()
            || form.check.is_some();
        form.is_malformed |= needs_list && allowed.is_none();
        form
    }

    pub fn fits(&self, call: &Invocation, globals: &str, script: &Script) -> bool {
        let mut words = call.arguments();
        for verb in &self.verbs {
            match skip_globals(words, globals, script) {
                [first, rest @ ..] if first.is_literal() && fits_any(verb, &first.text) => {
                    words = rest
                }
                _ => return false,
            }
        }
        // find puts paths in place of `{}`, inside a word too.
        let is_filled_in = call.via.iter().any(|via| via == "find");
        let filled_in = |word: &Word| Word {
            globs: word.globs || (is_filled_in && word.text.contains("{}")),
            ..word.clone()
        };
        let words: Vec<_> = words.iter().map(filled_in).collect();
        // find reads actions after a `--`, and `git stash list` drops it and passes the rest on.
        let ends_options = self.no_argument.is_none() && self.verbs.len() <= 1;
        let end = end_of_options(&words).filter(|_| ends_options).unwrap_or(words.len());
        !self.is_malformed
            && words[..end].iter().all(|word| word.is_literal() || is_known_enough(word, script))
            && !words.iter().any(|word| self.excludes(word) || self.may_exclude(word, script))
            && self
                .allowed
                .is_none_or(|_| self.parse(&words).is_some_and(|parsed| self.accepts(&parsed)))
    }

    fn excludes(&self, word: &Word) -> bool {
        let text = word.text.as_str();
        let is_denied = |denied: &&str| match (text.strip_prefix("--"), denied.strip_prefix("--")) {
            // GNU programs take any abbreviation.
            (Some(written), Some(long)) => {
                !written.is_empty()
                    && long.starts_with(written.split('=').next().unwrap_or(written))
            }
            (None, None) => text.starts_with('-') && text[1..].contains(&denied[1..]),
            _ => false,
        };
        self.denied.iter().any(is_denied)
            || self.no_argument.is_some_and(|patterns| fits_any(patterns, text))
    }

    /// Whether a value that the line gives to a variable may spell an excluded operand.
    fn may_exclude(&self, word: &Word, script: &Script) -> bool {
        let names = variables::mentioned(&word.text);
        let mut values = names.flat_map(|name| variables::values(name, script));
        word.expands
            && self.no_argument.is_some_and(|patterns| !patterns.starts_with('-'))
            && (!arguments::holds_only_names(word, script)
                || values.any(|value| !value.globs || self.excludes(value)))
    }

    /// Whether an option takes a value, or `None` if the form does not have it.
    fn takes_value(&self, name: &str) -> Option<bool> {
        let required = self.required.iter().flat_map(|choices| choices.split('|'));
        let mut known = self.allowed.unwrap_or_default().split_ascii_whitespace().chain(required);
        let names_it = |entry: &&str| match entry.trim_end_matches('=') {
            long if long.starts_with("--") || name.starts_with("--") => long == name,
            letters => letters[1..].contains(&name[1..]),
        };
        known.find(names_it).map(|entry| entry.ends_with('='))
    }

    fn parse<'w>(&self, words: &'w [Word]) -> Option<Parsed<'w>> {
        let (mut parsed, mut words) = (Parsed::default(), words.iter());
        while let Some(word) = words.next() {
            if word.text == "--" {
                parsed.operands.extend(&mut words);
            } else if word.text.len() < 2 || !word.text.starts_with('-') {
                parsed.operands.push(word);
            } else {
                for (name, attached) in self.split_options(&word.text)? {
                    let value = match attached {
                        Some(text) => Some(Word { text: text.to_owned(), ..word.clone() }),
                        None if self.takes_value(&name)? => Some(separate_value(words.next()?)?),
                        None => None,
                    };
                    parsed.options.push((name, value));
                    parsed.leading_options += usize::from(parsed.operands.is_empty());
                }
            }
        }
        Some(parsed)
    }

    /// The options in one word, the last perhaps with a value attached.
    fn split_options<'t>(&self, text: &'t str) -> Option<Vec<(String, Option<&'t str>)>> {
        if text.starts_with("--") {
            let (name, value) = text.split_once('=').map_or((text, None), |(n, v)| (n, Some(v)));
            return self.takes_value(name).map(|_| vec![(name.to_owned(), value)]);
        }
        let mut options = Vec::new();
        for (at, letter) in text.char_indices().skip(1) {
            let (name, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
            let takes_rest = self.takes_value(&name)? && !rest.is_empty();
            options.push((name, takes_rest.then_some(rest)));
            if takes_rest {
                break;
            }
        }
        Some(options)
    }

    fn accepts(&self, parsed: &Parsed<'_>) -> bool {
        let (leading, trailing) = parsed.options.split_at(parsed.leading_options);
        let is_given = |choices: &&str| {
            let mut names = choices.split('|').map(|choice| choice.trim_end_matches('='));
            names.any(|name| leading.iter().any(|(given, _)| given == name))
        };
        // A pattern or a variable may stand for any number of words.
        let values = parsed.options.iter().filter_map(|(_, value)| value.as_ref());
        let is_counted = parsed.operands.iter().copied().chain(values).all(Word::is_literal);
        let fits_each =
            |patterns| parsed.operands.iter().all(|word| fits_any(patterns, &word.text));
        self.required.iter().all(is_given)
            && self
                .max_operands
                .is_none_or(|max| is_counted && parsed.operands.len() + trailing.len() <= max)
            && self.each_operand.is_none_or(|patterns| is_counted && fits_each(patterns))
            && self.check.is_none_or(|check| check(parsed))
    }
}

/// Some values are optional, so one that looks like an option may be one.
fn separate_value(word: &Word) -> Option<Word> {
    let after_dash = word.text.strip_prefix('-').and_then(|rest| rest.chars().next());
    after_dash.is_none_or(|c| c.is_ascii_digit()).then(|| word.clone())
}

/// Where a `--` stands that is surely not the value of an option.
fn end_of_options(words: &[Word]) -> Option<usize> {
    let takes_no_value = |word: &Word| !word.text.starts_with('-') || word.text.contains('=');
    (0..words.len())
        .find(|at| words[*at].text == "--" && words[..*at].last().is_none_or(takes_no_value))
}

/// It becomes operands only, or the value of the long option that it starts with.
fn is_known_enough(word: &Word, script: &Script) -> bool {
    let value = word.text.strip_prefix("--").and_then(|long| long.split_once('='));
    match value.filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')) {
        Some((_, value)) => {
            arguments::stays_an_operand(&Word { text: format!("={value}"), ..word.clone() }, script)
        }
        None => arguments::stays_an_operand(word, script),
    }
}

fn skip_globals<'w>(mut words: &'w [Word], globals: &str, script: &Script) -> &'w [Word] {
    let is_listed = |option: &str| globals.split_ascii_whitespace().any(|known| known == option);
    loop {
        words = match words {
            [first, ..] if !first.is_literal() => return words,
            [first, rest @ ..] if is_listed(&first.text) && !first.text.ends_with('=') => rest,
            [first, value, rest @ ..]
                if is_listed(&format!("{}=", first.text))
                    && !value.globs
                    && arguments::stays_an_operand(value, script) =>
            {
                rest
            }
            [first, rest @ ..]
                if first
                    .text
                    .split_inclusive('=')
                    .next()
                    .is_some_and(|name| name.starts_with("--") && is_listed(name)) =>
            {
                rest
            }
            _ => return words,
        };
    }
}
