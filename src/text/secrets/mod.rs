//! Finding secrets, and masking them before text is sent or saved.
//!
//! A secret is known by its shape (`shapes`, `private_keys`), by its name (`named`, `apart`), by the
//! program that takes it (`programs`), or by its exact value. Masking never adds or removes a line.

mod apart;
mod finder;
mod lines;
mod named;
mod names;
mod private_keys;
mod programs;
mod shapes;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use names::Certainty;

use super::lists;

pub const MASK: &str = "[xchat:masked]";
const MASK_START: &str = "[xchat:masked";

/// What people give as the key of a server that checks none. Masking these would mangle prose.
const STAND_IN_KEYS: &[&str] =
    &["lm-studio", "lmstudio", "llama.cpp", "not-needed", "anything", "placeholder", "required"];
const SHORTEST_KEY: usize = 7;
/// Passwords that images and tutorials come with, and that are everyday words of a terminal too.
const STOCK_PASSWORDS: &str = "password postgres secret example docker default testing";
/// A shorter value is masked only where it is a whole line.
const SHORTEST_VALUE: usize = 6;
/// How far from a piece of text its secrets may be named.
pub const REACH: usize = 16 << 10;
const WITHIN_LIMITS: &str = "a few short words are within every limit";

type Spans = Vec<Range<usize>>;

/// Whether text holds a mask, and so must not be run or written to a file.
pub fn contains_mask(text: &str) -> bool {
    text.contains(MASK_START)
}

/// Whether a variable's name says that it holds a secret.
pub fn names_a_secret(variable: &str) -> bool {
    names::certainty(variable) == Some(Certainty::Sure)
}

/// Whether some line of `text` may hold a secret that only another line gives away.
pub fn may_span_lines(text: &str) -> bool {
    static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let apart =
            ["alue:", "alue\":", "alue>", "<string>", "kind: Secret", "\"Secret\"", "Opaque"];
        let further = [
            "PRIVATE KEY",
            "\\\n",
            ": |",
            ": >",
            "--password",
            "assword,",
            "assword |",
            "assword\n",
        ];
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostFirst)
            .build([&apart[..], &further].concat())
            .expect(WITHIN_LIMITS)
    });
    SIGNS.is_match(text)
}

/// The end of `text` that may name a secret of the text after it.
pub fn within_reach(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..]
}

/// Masks secrets, among them some whose values it is told, whatever those look like.
#[derive(Clone, Default)]
pub struct Masker {
    /// xchat's own.
    keys: Vec<String>,
    /// The user's, from the environment. Their commands may need these.
    values: Vec<String>,
}

impl Masker {
    pub fn add_key(&mut self, key: &str) {
        let key = key.trim();
        if key.len() >= SHORTEST_KEY && !STAND_IN_KEYS.contains(&key) && !self.is_key(key) {
            self.keys.push(key.to_owned());
        }
    }

    pub fn add_keys_of(&mut self, other: &Self) {
        other.keys.iter().for_each(|key| self.add_key(key));
        self.values.extend_from_slice(&other.values);
    }

    /// Learns a variable's value, if its name says that it is a secret.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        // Most of the environment is ruled out here, for far less than reading a name costs.
        let lower = name.to_ascii_lowercase();
        if !names::STEMS.split(' ').any(|stem| lower.contains(stem)) {
            return;
        }
        let value = value.trim();
        let is_everyday = STAND_IN_KEYS.contains(&value) || lists(STOCK_PASSWORDS, value);
        if !is_everyday && names::certainty(name).is_some_and(|it| values::is_secret(it, value)) {
            self.values.push(value.to_owned());
        }
    }

    pub fn is_key(&self, text: &str) -> bool {
        self.keys.iter().any(|key| key == text.trim())
    }

    pub fn holds_key(&self, text: &str) -> bool {
        self.keys.iter().any(|key| text.contains(key))
    }

    /// Masks only our own keys, for text that must otherwise stay exactly as written.
    pub fn mask_keys<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.key_spans(text), |_| MASK.to_owned())
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.spans(text), |_| MASK.to_owned())
    }

    /// In a command, unlike a file of settings, `NAME=value` ends at a space.
    pub fn mask_command(&self, line: &str) -> String {
        self.mask_part(&["$ ", line].concat(), 2..line.len() + 2)
    }

    /// One `part` of `text`, masked by all that the rest gives away.
    pub fn mask_part(&self, text: &str, part: Range<usize>) -> String {
        let inside = |at: usize| at.clamp(part.start, part.end) - part.start;
        let spans = self.spans(text).into_iter().map(|span| inside(span.start)..inside(span.end));
        replace(&text[part.clone()], spans.collect(), |_| MASK.to_owned()).into_owned()
    }

    fn key_spans(&self, text: &str) -> Spans {
        self.keys.iter().flat_map(|key| occurrences(text, key)).collect()
    }

    fn spans(&self, text: &str) -> Spans {
        let mut spans = self.key_spans(text);
        for value in &self.values {
            let is_whole_line = |span: &Range<usize>| {
                (span.start == 0 || text[..span.start].ends_with('\n'))
                    && (span.end == text.len() || text[span.end..].starts_with(['\n', '\r']))
            };
            let found = occurrences(text, value);
            spans.extend(found.filter(|it| value.len() >= SHORTEST_VALUE || is_whole_line(it)));
        }
        for find in [shapes::find, private_keys::find, named::find, apart::find, programs::find] {
            find(text, &mut spans);
        }
        spans
    }
}

fn occurrences(text: &str, value: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(value).map(|(at, value)| at..at + value.len())
}

/// Where `part`, which was cut from `text`, stands in it.
fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn replace<'a>(
    text: &'a str,
    mut spans: Spans,
    mut mask_for: impl FnMut(&str) -> String,
) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        let start = text.floor_char_boundary(span.start).max(done);
        let secret = &text[start..text.ceil_char_boundary(span.end)];
        for line in secret.split(['\n', '\r']).filter(|line| !line.is_empty()) {
            let place = span_of(text, line);
            masked.extend([&text[done..place.start], &mask_for(line)]);
            done = place.end;
        }
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}

/// Secrets that the user typed into a request. The model sees numbered masks, and the command that
/// it writes gets the values back here, before it is rated and shown.
#[derive(Default)]
pub struct TypedSecrets {
    values: Vec<String>,
}

impl TypedSecrets {
    pub fn hide(&mut self, masker: &Masker, text: &str) -> String {
        let hidden = replace(text, masker.spans(text), |secret| {
            let index = self.values.iter().position(|known| known == secret).unwrap_or_else(|| {
                self.values.push(secret.to_owned());
                self.values.len() - 1
            });
            numbered_mask(index)
        });
        hidden.into_owned()
    }

    pub fn restore(&self, command: &str) -> String {
        let values = self.values.iter().enumerate();
        values.fold(command.to_owned(), |text, (n, value)| text.replace(&numbered_mask(n), value))
    }

    /// Masks the same values again, wherever the model has put them.
    pub fn conceal(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, MASK))
    }
}

fn numbered_mask(index: usize) -> String {
    format!("{MASK_START}-{}]", index + 1)
}
