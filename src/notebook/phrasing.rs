//! An `ask` line, or a clause of the grammar for selecting files, as terms.

use std::borrow::Cow;

use super::template::slot_at;
use crate::search::{Class, Concept, Lexicon};

#[derive(Clone, Debug)]
pub enum Term {
    /// Any one of these.
    Word {
        choices: Vec<Concept>,
        class: Class,
        is_optional: bool,
    },
    Slot(String),
}

impl Term {
    pub fn choices(&self) -> &[Concept] {
        if let Self::Word { choices, .. } = self { choices } else { &[] }
    }

    pub fn is(&self, wanted: Class) -> bool {
        matches!(self, Self::Word { class, .. } if *class == wanted)
    }
}

enum Piece<'a> {
    Slot(&'a str),
    Phrase(Concept),
    /// Such as `?last|past`.
    Choice(&'a str),
}

/// The first piece of some words, and how many of them it takes.
fn first_piece<'a>(words: &[&'a str], lexicon: &Lexicon) -> Option<(Piece<'a>, usize)> {
    let word = words.first()?;
    Some(match slot_at(word) {
        Some((_, _, length)) => (Piece::Slot(&word[1..length - 1]), 1),
        None => lexicon
            .phrase(words)
            .map_or((Piece::Choice(word), 1), |(concept, length)| (Piece::Phrase(concept), length)),
    })
}

/// A slot's name keeps its case.
fn lowered(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return text.into();
    }
    let lower =
        |word: &str| if word.starts_with('{') { word.to_owned() } else { word.to_lowercase() };
    text.split_whitespace().map(lower).collect::<Vec<_>>().join(" ").into()
}

// These two run on every word of every recipe, so they work on bytes.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::with_capacity(text.len() / 3);
    words.extend(text.split_ascii_whitespace().map(|word| match word.as_bytes().last() {
        Some(b',' | b'?' | b'.') => word.trim_end_matches([',', '?', '.']),
        _ => word,
    }));
    words
}

fn spellings(choice: &str) -> impl Iterator<Item = &str> {
    let mut rest = choice.strip_prefix('?').unwrap_or(choice);
    let words = std::iter::from_fn(move || {
        let end = rest.bytes().position(|byte| byte == b'|').unwrap_or(rest.len());
        let word = (!rest.is_empty()).then(|| &rest[..end]);
        rest = rest.get(end + 1..).unwrap_or_default();
        word
    });
    words.map(|word| word.strip_suffix("'s").unwrap_or(word)).filter(|word| !word.is_empty())
}

/// Teaches the lexicon the words of `text`, and adds their concepts to `vocabulary`. A list can spell a
/// phrase by chance, so with `is_list` the words of a phrase also count one by one.
pub fn learn(text: &str, is_list: bool, lexicon: &mut Lexicon, vocabulary: &mut Vec<Concept>) {
    let text = lowered(text);
    let (words, mut at) = (words(&text), 0);
    while let Some((piece, length)) = first_piece(&words[at..], lexicon) {
        if let Piece::Phrase(concept) = piece {
            vocabulary.push(concept);
        }
        let counts = is_list || matches!(piece, Piece::Choice(_));
        for word in words[at..at + length].iter().filter(|_| counts) {
            spellings(word).for_each(|word| vocabulary.push(lexicon.learn(word)));
        }
        at += length;
    }
}

/// The terms of a text that has been learnt. Fillers are dropped, and a choice that offers one is optional.
pub fn terms(text: &str, lexicon: &Lexicon) -> Vec<Term> {
    let text = lowered(text);
    let (words, mut terms, mut at) = (words(&text), Vec::new(), 0);
    while let Some((piece, length)) = first_piece(&words[at..], lexicon) {
        let is_marked = words[at].starts_with('?');
        at += length;
        let mut choices: Vec<_> = match piece {
            Piece::Slot(name) => {
                terms.push(Term::Slot(name.to_owned()));
                continue;
            }
            Piece::Phrase(concept) => vec![concept],
            Piece::Choice(choice) => {
                spellings(choice).filter_map(|word| lexicon.get(word)).collect()
            }
        };
        let offered = choices.len();
        choices.retain(|choice| lexicon.class(*choice) != Class::Filler);
        let classes = || choices.iter().map(|choice| lexicon.class(*choice));
        let class = classes()
            .find(|class| !matches!(class, Class::Link | Class::Soft))
            .or(classes().next());
        let is_optional = is_marked || choices.len() < offered;
        terms.extend(class.map(|class| Term::Word { choices, class, is_optional }));
    }
    terms
}
