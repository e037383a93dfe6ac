//! Words as concepts: stems, synonyms and slips all lead to one number.
//!
//! `build/recipes.rs` compiles this file too, so it imports nothing else of ours but `entries`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::text::entries::entries;

pub const TABLE: &str = include_str!("words.table");
/// A shorter word is one slip away from too many others.
const SHORTEST_WITH_SLIP: usize = 5;
/// The lengths of the words that a slip may have been meant for.
const WITH_SLIPS: Range<usize> = 4..40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Concept(pub u32);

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

/// What stands for a word in the tables: its FNV-1a hash, which is the same wherever it is worked out.
fn key(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

#[derive(Clone, Default)]
struct Table {
    /// In the order of their keys.
    built: &'static [(u64, Concept)],
    learnt: HashMap<u64, Concept>,
}

impl Table {
    fn get(&self, text: &str) -> Option<Concept> {
        let key = key(text);
        match self.built.binary_search_by_key(&key, |(key, _)| *key) {
            Ok(at) => Some(self.built[at].1),
            Err(_) => self.learnt.get(&key).copied(),
        }
    }

    /// The first meaning stays.
    fn add(&mut self, text: &str, concept: Concept) {
        self.learnt.entry(key(text)).or_insert(concept);
    }
}

#[derive(Clone, Default)]
pub struct Lexicon {
    forms: Table,
    stems: Table,
    /// By their stems, each ended by a NUL. Each start of a phrase is in it too, without its last NUL.
    phrases: Table,
    /// Every form and stem. Those of each length are joined, and stand at that index.
    spellings: Vec<Cow<'static, str>>,
    classes: Cow<'static, [Class]>,
}

impl Lexicon {
    pub fn new() -> Self {
        let mut lexicon = Self::default();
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
                let known = shared.or_else(|| lexicon.forms.get(word));
                let concept = known.unwrap_or_else(|| lexicon.new_concept(class));
                shared = (kind == "same").then_some(concept);
                lexicon.define(word, concept, kind == "exact");
            }
        }
        lexicon
    }

    /// Rust source for a call of [`Lexicon::built`] that gives this one again.
    #[allow(dead_code, reason = "the build script calls it")]
    pub fn as_source(&self) -> String {
        let tables = [&self.forms, &self.stems, &self.phrases].map(|table| {
            let mut rows = Vec::from_iter(&table.learnt);
            rows.sort();
            format!("&{rows:?}")
        });
        let Self { spellings, classes, .. } = self;
        format!("Lexicon::built([{}], &{spellings:?}, &{classes:?})", tables.join(", "))
    }

    pub fn built(
        tables: [&'static [(u64, Concept)]; 3],
        spellings: &[&'static str],
        classes: &'static [Class],
    ) -> Self {
        let [forms, stems, phrases] = tables.map(|built| Table { built, ..Table::default() });
        let spellings = spellings.iter().copied().map(Cow::Borrowed).collect();
        Self { forms, stems, phrases, spellings, classes: classes.into() }
    }

    fn new_concept(&mut self, class: Class) -> Concept {
        self.classes.to_mut().push(class);
        Concept(self.classes.len() as u32 - 1)
    }

    fn define(&mut self, word: &str, concept: Concept, is_exact: bool) {
        if word.contains('+') {
            let stems = String::from_iter(word.split('+').map(|word| stem(word) + "\0"));
            let ends = stems.match_indices('\0').map(|(at, _)| at).chain([stems.len()]);
            return ends.for_each(|end| self.phrases.add(&stems[..end], concept));
        }
        // "named" and "stored" must not claim "name" and "store", nor "does" "doe".
        let is_inflected =
            word.ends_with("ed") || (self.class(concept) == Class::Filler && word.ends_with('s'));
        self.add(word, (!is_exact && !is_inflected).then(|| stem(word)).as_deref(), concept);
    }

    fn add(&mut self, form: &str, stem: Option<&str>, concept: Concept) {
        self.forms.learnt.insert(key(form), concept);
        stem.inspect(|stem| self.stems.add(stem, concept));
        let spellings = [form].into_iter().chain(stem.filter(|stem| *stem != form));
        for spelling in spellings.filter(|it| WITH_SLIPS.contains(&it.len())) {
            self.spellings.resize(WITH_SLIPS.end, Cow::default());
            self.spellings[spelling.len()].to_mut().push_str(spelling);
        }
    }

    pub fn class(&self, concept: Concept) -> Class {
        self.classes[concept.0 as usize]
    }

    pub fn get(&self, word: &str) -> Option<Concept> {
        self.forms.get(word).or_else(|| self.stems.get(&stem(word)))
    }

    /// The concept of a word in a notebook, which is made if it is new.
    pub fn learn(&mut self, word: &str) -> Concept {
        if let Some(known) = self.forms.get(word) {
            return known;
        }
        let stem = stem(word);
        let concept = self.stems.get(&stem).unwrap_or_else(|| self.new_concept(Class::Plain));
        self.add(word, Some(&stem), concept);
        concept
    }

    /// The longest phrase that `words` start with, and how many of them it takes.
    pub fn phrase(&self, words: &[&str]) -> Option<(Concept, usize)> {
        let (mut stems, mut longest) = (String::new(), None);
        for (length, word) in (1..).zip(words) {
            stems += &stem(word);
            if self.phrases.get(&stems).is_none() {
                break;
            }
            stems.push('\0');
            longest = self.phrases.get(&stems).map(|concept| (concept, length)).or(longest);
        }
        longest
    }

    fn one_slip_from(&self, word: &str) -> impl Iterator<Item = &str> {
        let (word, lengths) = (word.as_bytes(), word.len().max(2) - 1..=word.len() + 1);
        let known = lengths.filter_map(|it| Some(self.spellings.get(it)?.as_bytes().chunks(it)));
        // A slip spares one end, which is far quicker to see.
        let alike =
            known.flatten().filter(|it| it.first() == word.first() || it.last() == word.last());
        alike.filter(|it| is_one_slip(it, word)).flat_map(str::from_utf8)
    }

    /// What an unknown word is a slip for, if that is clear.
    pub fn near(&self, word: &str) -> Option<Concept> {
        let stem = stem(word);
        let spellings = [word].into_iter().chain((stem != word).then_some(&*stem));
        let known = spellings.filter(|_| word.len() >= SHORTEST_WITH_SLIP);
        let concepts = |known| [&self.forms, &self.stems].map(|table| table.get(known));
        let mut near = known.flat_map(|it| self.one_slip_from(it)).flat_map(concepts).flatten();
        // A slip that would make a word vanish could hide a condition.
        near.next().filter(|first| {
            near.all(|other| other == *first)
                && !matches!(self.class(*first), Class::Filler | Class::Link)
        })
    }
}

/// Whether a letter is added, dropped, changed, or swapped with the next.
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
