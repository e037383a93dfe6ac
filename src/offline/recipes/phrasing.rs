//! An `ask` line, or a clause of the grammar for selecting files, as terms.
//!
//! `build/recipes.rs` compiles this file too, so it imports nothing else of ours but the lexicon.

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

/// The name and the form of the `{slot.form}` that `text` starts with, and its length.
pub fn slot_at(text: &str) -> Option<(&str, &str, usize)> {
    let after = text.strip_prefix('{')?;
    let inside =
        &after[..after.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c))?];
    let (name, form) = inside.split_once('.').unwrap_or((inside, ""));
    after[inside.len()..].starts_with('}').then_some((name, form, inside.len() + 2))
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
fn lowered(text: &str) -> String {
    let lower =
        |word: &str| if word.starts_with('{') { word.to_owned() } else { word.to_lowercase() };
    text.split_whitespace().map(lower).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> Vec<&str> {
    text.split_ascii_whitespace().map(|word| word.trim_end_matches([',', '?', '.'])).collect()
}

fn spellings(choice: &str) -> impl Iterator<Item = &str> {
    let words = choice.strip_prefix('?').unwrap_or(choice).split('|');
    words.map(|word| word.strip_suffix("'s").unwrap_or(word)).filter(|word| !word.is_empty())
}

/// Teaches the lexicon the words of a recipe's `ask` and `also` lines, and gives their concepts.
pub fn learn(asks: &[impl AsRef<str>], also: &str, lexicon: &mut Lexicon) -> Vec<Concept> {
    let mut vocabulary = Vec::new();
    for (text, is_list) in asks.iter().map(|ask| (ask.as_ref(), false)).chain([(also, true)]) {
        let text = lowered(text);
        let (words, mut at) = (words(&text), 0);
        while let Some((piece, length)) = first_piece(&words[at..], lexicon) {
            if let Piece::Phrase(concept) = piece {
                vocabulary.push(concept);
            }
            // A list can spell a phrase by chance, so there its words also count one by one.
            if matches!((&piece, is_list), (Piece::Choice(_), _) | (Piece::Phrase(_), true)) {
                vocabulary.extend(spellings(words[at]).map(|word| lexicon.learn(word)));
            }
            at += if is_list { 1 } else { length };
        }
    }
    vocabulary.sort();
    vocabulary.dedup();
    vocabulary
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
