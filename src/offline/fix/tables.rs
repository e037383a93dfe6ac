//! What is known of particular programs and packages, from the files in `tables/`.

use std::sync::LazyLock;

use crate::text::entries::entries;
use crate::text::lists;

const FILES: [&str; 4] = [
    include_str!("tables/names.table"),
    include_str!("tables/operands.table"),
    include_str!("tables/commands.table"),
    include_str!("tables/packages.table"),
];

struct Fact {
    subjects: &'static str,
    kind: &'static str,
    words: &'static str,
}

static FACTS: LazyLock<Vec<Fact>> = LazyLock::new(|| {
    let mut subjects = "";
    let mut facts = Vec::new();
    for (kind, words) in FILES.into_iter().flat_map(entries) {
        match kind {
            "for" => subjects = words,
            _ => facts.push(Fact { subjects, kind, words }),
        }
    }
    facts
});

/// The words of the `kind` lines under each `for` that names `subject`.
pub fn words(subject: &str, kind: &str) -> impl Iterator<Item = &'static str> {
    let facts = FACTS.iter().filter(move |fact| fact.kind == kind && lists(fact.subjects, subject));
    facts.flat_map(|fact| fact.words.split_ascii_whitespace())
}

pub fn has(subject: &str, kind: &str, word: &str) -> bool {
    words(subject, kind).any(|listed| listed == word)
}

/// The value of `key` among words that are written `key=value`. A bare word is its own value.
pub fn value(subject: &str, kind: &str, key: &str) -> Option<&'static str> {
    let mut pairs = words(subject, kind).map(|word| word.split_once('=').unwrap_or((word, word)));
    pairs.find(|(listed, _)| *listed == key).map(|(_, value)| value)
}
