//! Words as concepts: stems, synonyms and slips all lead to one number.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::text::entries::entries;

pub const TABLE: &str = include_str!("words.table");
/// A shorter word is one slip away from too many others.
const SHORTEST_WITH_SLIP: usize = 5;
const USUAL_WORDS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Concept(u32);

/// `words.table` says what each of these allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Filler,
    Link,
    Soft,
    Names,
    Reserved,
    /// Only notebooks know it.
    Plain,
}

/// Stands for a word in the tables. Thousands are learnt at each start, and this way none is allocated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64);

fn key(word: &str) -> Key {
    Key(FixedState::default().hash_one(word))
}

/// What every form of a word has in common with its stem.
fn opening(word: &str) -> [u8; 3] {
    word.as_bytes().first_chunk().copied().unwrap_or_default()
}

#[derive(Clone, Default)]
pub struct Lexicon {
    forms: HashMap<Key, Concept>,
    stems: HashMap<Key, Concept>,
    /// Every form and stem, each followed by a space.
    spellings: String,
    /// By the stem of their first word, each with the stems of the rest. Longer ones come first.
    phrases: HashMap<Key, Vec<(Vec<Key>, Concept)>>,
    phrase_openings: HashSet<[u8; 3]>,
    classes: Vec<Class>,
}

impl Lexicon {
    pub fn new() -> Self {
        let mut lexicon = Self::default();
        lexicon.forms.reserve(USUAL_WORDS);
        lexicon.stems.reserve(USUAL_WORDS);
        for (kind, words) in entries(TABLE) {
            let class = match kind {
                "filler" => Class::Filler,
                "link" => Class::Link,
                "soft" => Class::Soft,
                "names" => Class::Names,
                _ => Class::Reserved,
            };
            let mut shared = None;
            for word in words.split_ascii_whitespace() {
                let known = shared.or_else(|| lexicon.forms.get(&key(word)).copied());
                let concept = known.unwrap_or_else(|| lexicon.new_concept(class));
                shared = (kind == "same").then_some(concept);
                lexicon.define(word, concept, kind == "exact");
            }
        }
        lexicon
    }

    fn new_concept(&mut self, class: Class) -> Concept {
        self.classes.push(class);
        Concept(self.classes.len() as u32 - 1)
    }

    fn define(&mut self, word: &str, concept: Concept, is_exact: bool) {
        if let Some((first, rest)) = word.split_once('+') {
            self.phrase_openings.insert(opening(first));
            let phrases = self.phrases.entry(key(&stem(first))).or_default();
            phrases.push((rest.split('+').map(|word| key(&stem(word))).collect(), concept));
            phrases.sort_by_key(|(rest, _)| usize::MAX - rest.len());
            return;
        }
        // "named" and "stored" must not claim "name" and "store", nor "does" "doe".
        let is_inflected =
            word.ends_with("ed") || (self.class(concept) == Class::Filler && word.ends_with('s'));
        self.add(word, (!is_exact && !is_inflected).then(|| stem(word)).as_deref(), concept);
    }

    fn add(&mut self, form: &str, stem: Option<&str>, concept: Concept) {
        self.forms.insert(key(form), concept);
        self.spellings.extend([form, " "]);
        if let Some(stem) = stem {
            self.stems.entry(key(stem)).or_insert(concept);
            self.spellings.extend([stem, " "].into_iter().filter(|_| stem != form));
        }
    }

    pub fn class(&self, concept: Concept) -> Class {
        self.classes[concept.0 as usize]
    }

    pub fn get(&self, word: &str) -> Option<Concept> {
        self.forms.get(&key(word)).or_else(|| self.stems.get(&key(&stem(word)))).copied()
    }

    /// The concept of a word in a notebook, which is made if it is new.
    pub fn learn(&mut self, word: &str) -> Concept {
        if let Some(known) = self.forms.get(&key(word)) {
            return *known;
        }
        let stem = stem(word);
        let concept =
            self.stems.get(&key(&stem)).copied().unwrap_or_else(|| self.new_concept(Class::Plain));
        self.add(word, Some(&stem), concept);
        concept
    }

    pub fn may_open_phrase(&self, word: &str) -> bool {
        self.phrase_openings.contains(&opening(word))
            && self.phrases.contains_key(&key(&stem(word)))
    }

    /// The phrase that `words` start with, and how many of them it takes.
    pub fn phrase(&self, words: &[&str]) -> Option<(Concept, usize)> {
        let (first, rest) = words.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let follows = |stems: &[Key]| {
            stems.len() <= rest.len()
                && stems.iter().zip(rest).all(|(wanted, word)| *wanted == key(&stem(word)))
        };
        let (stems, concept) =
            self.phrases.get(&key(&stem(first)))?.iter().find(|(stems, _)| follows(stems))?;
        Some((*concept, stems.len() + 1))
    }

    /// What an unknown word is a slip for, if that is clear.
    pub fn near(&self, word: &str) -> Option<Concept> {
        let spellings = [word.into(), stem(word)];
        let is_near = |known: &str| {
            known.len() > 3
                && spellings.iter().any(|word| is_one_slip(known.as_bytes(), word.as_bytes()))
        };
        let known = if word.len() >= SHORTEST_WITH_SLIP { self.spellings.as_str() } else { "" };
        let concepts =
            |known| [&self.forms, &self.stems].map(|table| table.get(&key(known)).copied());
        let mut near = known
            .split_ascii_whitespace()
            .filter(|known| is_near(known))
            .flat_map(concepts)
            .flatten();
        // A slip that would make a word vanish could hide a condition.
        near.next().filter(|first| {
            near.all(|other| other == *first)
                && !matches!(self.class(*first), Class::Filler | Class::Link)
        })
    }
}

/// Whether a letter is added, dropped, changed, or swapped with the next. A word is held against thousands.
fn is_one_slip(a: &[u8], b: &[u8]) -> bool {
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[shared..], &b[shared..]) {
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) if a0 == b1 && a1 == b0 && a == b => true,
        ([_, a_rest @ ..], [_, b_rest @ ..]) if a_rest == b_rest => true,
        ([_, rest @ ..], other) | (other, [_, rest @ ..]) if rest == other => true,
        _ => false,
    }
}

/// Takes off only inflections. A full stemmer would make one word of "general" and "generate".
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    let without = |ending| {
        word.strip_suffix(ending)
            .filter(|rest| rest.len() > 2 && rest.contains(['a', 'e', 'i', 'o', 'u', 'y']))
    };
    if let Some(rest) = without("ies").or(without("ied")) {
        return format!("{rest}y").into();
    }
    let plural =
        word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with(['s', 'u']));
    let bare = without("ally").or(without("ing")).or(without("ed")).or(plural).unwrap_or(word);
    let bare = bare.strip_suffix("al").filter(|rest| rest.ends_with("ic")).unwrap_or(bare);
    let bare = bare.strip_suffix('e').filter(|rest| rest.len() > 2).unwrap_or(bare);
    match bare.as_bytes() {
        [_, _, .., a, b] if a == b && b.is_ascii_lowercase() && !b"lsf".contains(b) => {
            bare[..bare.len() - 1].into()
        }
        _ => bare.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slip_is_an_edit_distance_of_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = || (0..rng.usize(..5)).map(|_| rng.char('a'..='c')).collect::<String>();
        for (a, b) in std::iter::repeat_with(|| (word(), word())).take(2000) {
            assert_eq!(
                is_one_slip(a.as_bytes(), b.as_bytes()),
                strsim::osa_distance(&a, &b) == 1,
                "{a} {b}"
            );
        }
    }

    #[test]
    fn inflections_share_a_stem() {
        for forms in [
            "copy copies copied copying",
            "process processes",
            "run running runs",
            "delete deletes deleted",
            "zip zipped",
            "string strings",
        ] {
            assert!(
                forms.split(' ').all(|form| Some(stem(form)) == forms.split(' ').next().map(stem)),
                "{forms}"
            );
        }
        assert_ne!(stem("status"), stem("state"));
    }
}
