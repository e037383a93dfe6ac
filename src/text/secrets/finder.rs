//! Finding any of some words, in any case.
//!
//! An automaton takes longer to build than a whole question takes to ask, so the first short texts are
//! searched word by word.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match};

/// So many bytes cost about as much as the automaton does.
const BY_HAND: usize = 6000;
/// What a search costs before it has read a byte.
const FOR_A_TEXT: usize = 100;

pub struct Finder {
    words: Vec<&'static str>,
    searched: AtomicUsize,
    automaton: OnceLock<AhoCorasick>,
}

impl Finder {
    pub fn new(words: impl IntoIterator<Item = &'static str>) -> Self {
        Self {
            words: words.into_iter().collect(),
            searched: AtomicUsize::new(0),
            automaton: OnceLock::new(),
        }
    }

    /// Each place of each word, in the order of their ends.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Match> + 'a {
        let cost = text.len() + FOR_A_TEXT;
        let is_short = self.automaton.get().is_none()
            && self.searched.fetch_add(cost, Ordering::Relaxed) + cost < BY_HAND;
        let by_hand = if is_short { self.by_hand(text) } else { Vec::new() };
        by_hand.into_iter().chain(
            (!is_short).then(|| self.automaton().find_overlapping_iter(text)).into_iter().flatten(),
        )
    }

    fn automaton(&self) -> &AhoCorasick {
        self.automaton.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::ContiguousNFA)).ascii_case_insensitive(true);
            builder.build(&self.words).expect(super::WITHIN_LIMITS)
        })
    }

    fn by_hand(&self, text: &str) -> Vec<Match> {
        let (lower, mut places) = (text.to_ascii_lowercase().into_bytes(), Vec::new());
        for (number, word) in self.words.iter().map(|word| word.as_bytes()).enumerate() {
            let starts = word
                .first()
                .into_iter()
                .flat_map(|it| memchr::memchr_iter(it.to_ascii_lowercase(), &lower));
            let spans = starts.map(|start| start..start + word.len());
            let found = spans.filter(|span| {
                lower.get(span.clone()).is_some_and(|it| it.eq_ignore_ascii_case(word))
            });
            places.extend(found.map(|span| Match::must(number, span)));
        }
        places.sort_by_key(|place| (place.end(), Reverse(place.len())));
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_find_the_same() {
        let (finder, mut rng) =
            (Finder::new(["ab", "B", "aab", "ba-", "中"]), fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let text: String = (0..rng.usize(..12))
                .filter_map(|_| rng.choice(['a', 'A', 'b', 'B', '-', '中']))
                .collect();
            assert_eq!(
                finder.by_hand(&text),
                Vec::from_iter(finder.automaton().find_overlapping_iter(&text))
            );
        }
    }
}
