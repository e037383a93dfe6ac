//! Secrets among a program's arguments. The facts are in `programs.table`.

use std::sync::LazyLock;

use super::names::{self, is_name_char};
use super::{Spans, finder::Finder, lines, span_of, values};
use crate::text::entries::{blocks, first_word};
use crate::text::lists;
use crate::text::wildcard::fits_listed;

const MOST_WORDS: usize = 60;

struct Program {
    names: &'static str,
    when: &'static str,
    until: &'static str,
    value: &'static str,
    joined: &'static str,
    pair: (&'static str, &'static str),
    last: Option<usize>,
}

static TABLE: LazyLock<(Vec<Program>, Finder)> = LazyLock::new(|| {
    let programs = blocks(include_str!("programs.table")).map(|block| Program {
        names: block.text,
        when: block.get("when"),
        until: block.get("until"),
        value: block.get("value"),
        joined: block.get("joined"),
        pair: first_word(block.get("pair")),
        last: block.get("last").parse().ok(),
    });
    let programs: Vec<_> = programs.collect();
    let names = programs.iter().flat_map(|program| program.names.split(' '));
    let finder = Finder::new(names.map(|name| name.trim_end_matches('*')));
    (programs, finder)
});

pub fn find(text: &str, spans: &mut Spans) {
    let (programs, finder) = &*TABLE;
    let mut done = 0;
    for hit in finder.places(text) {
        if hit.start() < done || text[..hit.start()].ends_with(is_name_char) {
            continue;
        }
        done = text.len() - text[hit.end()..].trim_start_matches(is_name_char).len();
        let name = text[hit.start()..done].trim_end_matches(".exe");
        let mut named = programs.iter().filter(|it| fits_listed(it.names, name)).peekable();
        if named.peek().is_some() {
            let words = arguments(text, hit.start(), done);
            let secrets = named.flat_map(|program| program.secrets(&words));
            let secrets = secrets.map(values::unquoted).filter(|it| !values::is_stand_in(it));
            spans.extend(secrets.map(|secret| span_of(text, secret)));
        }
    }
}

/// The words after a program's name, over continued lines and through a JSON list.
fn arguments(text: &str, start: usize, end: usize) -> Vec<&str> {
    let mut rest = &text[end..text.floor_char_boundary(end + 4 * lines::NEAR)];
    let is_listed = rest.starts_with("\",") || rest.starts_with("',");
    let inside = values::open_quote(lines::before(text, start)).filter(|_| !is_listed);
    rest = &rest[usize::from(is_listed)..];
    let mut words = Vec::new();
    while rest.starts_with([' ', '\t', ',']) && words.len() < MOST_WORDS {
        rest = rest.trim_start_matches(|c: char| {
            c == ' ' || c == '\t' || (is_listed && ",\n".contains(c))
        });
        while let Some(next) = rest.strip_prefix("\\\n").or(rest.strip_prefix("\\\r\n")) {
            let own = lines::own_part(next).trim_start_matches([' ', '\t']);
            rest = own.strip_prefix("> ").unwrap_or(own).trim_start_matches([' ', '\t']);
        }
        let word = match values::quoted(rest).filter(|_| is_listed) {
            Some(inner) => &rest[..(inner.len() + 2).min(rest.len())],
            None => values::word(rest, inside),
        };
        if word.is_empty() || word.starts_with(['|', '>', '<', '#']) || word.starts_with("2>") {
            break;
        }
        // `-p'two words'` is one word.
        let quote = word.find(['\'', '"']).filter(|at| *at == 2 && word.starts_with('-'));
        let length = quote.map_or(word.len(), |at| at + values::word(&rest[at..], inside).len());
        // So is `cn=a,dc=b`.
        let goes_on = !is_listed && rest[length..].starts_with(',');
        let length =
            length + if goes_on { rest[length..].find([' ', '\t', '\n']).unwrap_or(0) } else { 0 };
        words.push(values::unquoted(&rest[..length]));
        rest = &rest[length..];
    }
    words
}

impl Program {
    fn secrets<'a>(&self, words: &[&'a str]) -> Vec<&'a str> {
        let end = words.iter().position(|word| lists(self.until, word));
        let words = &words[..end.unwrap_or(words.len())];
        let is_given = |wanted: &str| {
            words.iter().any(|word| *word == wanted || in_cluster(word, wanted).is_some())
        };
        if !self.when.is_empty() && !self.when.split(' ').any(is_given) {
            return Vec::new();
        }
        let (sign, pair_options) = self.pair;
        let after_sign = |pair: &'a str| {
            let (name, secret) = values::unquoted(pair).split_once(sign)?;
            (sign != "=" || !names::is_of_an_owner(name)).then_some(secret)
        };
        let mut secrets = option_values(words, self.value, true);
        secrets.extend(option_values(words, self.joined, false));
        secrets.extend(option_values(words, pair_options, true).into_iter().filter_map(after_sign));
        let operands: Vec<_> = words.iter().filter(|word| !word.starts_with('-')).collect();
        let last = self.last.filter(|least| operands.len() >= *least).and(words.last());
        secrets.extend(last.filter(|word| !word.starts_with('-') && !lists(self.when, word)));
        // In `docker run mongo -p 27017:27017` the option is not the program's.
        secrets
            .retain(|it| it.split_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_err()));
        secrets
    }
}

/// What follows the letter of a short `option` in a word such as `-sSu`.
fn in_cluster<'a>(word: &'a str, option: &str) -> Option<&'a str> {
    let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1)?;
    let (others, rest) = word.strip_prefix('-')?.split_once(letter)?;
    (others.len() < 4 && others.chars().all(|c| c.is_ascii_alphabetic())).then_some(rest)
}

fn option_values<'a>(words: &[&'a str], options: &str, may_be_apart: bool) -> Vec<&'a str> {
    let value = |at: usize, option: &str| {
        let word = words[at];
        // `-uroot` ends in a letter by chance, so only a known cluster counts.
        let is_cluster = option == "-u" && in_cluster(word, option) == Some("");
        match word.strip_prefix(option).or(is_cluster.then_some(""))? {
            "" => words.get(at + 1).copied().filter(|next| may_be_apart && !next.starts_with('-')),
            joined if option.len() == 2 => {
                // Java and OpenSSL write long options with one dash, as in `-keyout`.
                let is_long_option = may_be_apart && joined.chars().all(char::is_lowercase);
                (!is_long_option).then_some(joined)
            }
            joined => joined.strip_prefix('='),
        }
    };
    let places = options.split_whitespace().flat_map(|it| (0..words.len()).map(move |at| (at, it)));
    places.filter_map(|(at, option)| value(at, option)).collect()
}
