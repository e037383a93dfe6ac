//! An `ask` line, or a clause of the grammar for selecting files, as terms.

use std::borrow::Cow;

use super::template::slot_at;
use crate::text::terms::{Class, Concept, Lexicon};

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
    if text.is_ascii() && !text.as_bytes().iter().any(u8::is_ascii_uppercase) {
        return text.into();
    }
    let text =
        &(!text.contains('|')).then(|| super::chinese::gist(text)).flatten().unwrap_or(text.into());
    let lower =
        |word: &str| if word.starts_with('{') { word.to_owned() } else { word.to_lowercase() };
    text.split_whitespace().map(lower).collect::<Vec<_>>().join(" ").into()
}

// These two run on every word of every recipe, so they work on bytes.
fn bare(word: &str) -> &str {
    match word.as_bytes().last() {
        Some(b',' | b'?' | b'.') => word.trim_end_matches([',', '?', '.']),
        _ => word,
    }
}

fn spellings<'a>(choice: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = &choice[usize::from(choice.as_bytes().first() == Some(&b'?'))..];
    let words = std::iter::from_fn(move || {
        let end = rest.bytes().position(|byte| byte == b'|').unwrap_or(rest.len());
        let word = (!rest.is_empty()).then(|| &rest[..end]);
        rest = rest.get(end + 1..).unwrap_or_default();
        word
    });
    let without_owner = |word: &'a str| {
        if matches!(word.as_bytes(), [.., b'\'', b's']) { &word[..word.len() - 2] } else { word }
    };
    words.map(without_owner).filter(|word| !word.is_empty())
}

/// Teaches the lexicon the words of `text`, and adds their concepts to `vocabulary`. A list can spell a
/// phrase by chance, so with `is_list` the words of a phrase also count one by one.
pub fn learn(text: &str, is_list: bool, lexicon: &mut Lexicon, vocabulary: &mut Vec<Concept>) {
    let text = lowered(text);
    let mut words = text.split_ascii_whitespace().map(bare);
    while let Some(word) = words.next() {
        if word.as_bytes().first() == Some(&b'{') && slot_at(word).is_some() {
            continue;
        }
        let whole = lexicon
            .may_open_phrase(word)
            .then(|| Vec::from_iter([word].into_iter().chain(words.clone())));
        match whole.and_then(|whole| lexicon.phrase(&whole)) {
            Some((concept, _)) if is_list => vocabulary.push(concept),
            Some((concept, length)) => {
                vocabulary.push(concept);
                words.nth(length - 2);
                continue;
            }
            None => {}
        }
        spellings(word).for_each(|word| vocabulary.push(lexicon.learn(word)));
    }
}

/// The terms of a text that has been learnt. Fillers are dropped, and a choice that offers one is optional.
pub fn terms(text: &str, lexicon: &Lexicon) -> Vec<Term> {
    let text = lowered(text);
    let (words, mut terms, mut at) =
        (Vec::from_iter(text.split_ascii_whitespace().map(bare)), Vec::new(), 0);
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
