//! What ranking needs, for recipes and passages alike: text as terms, and the worth of a term.

mod lexicon;

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;

pub use lexicon::{Class, Concept, Lexicon, TABLE};

use super::is_cjk;

/// A longer run of letters is a hash or an encoding, which nobody asks about in words.
const LONGEST_WORD: usize = 40;
const MOST_REMEMBERED: usize = 200_000;

/// Stands for a word with its inflections and synonyms, or for one or two Chinese characters.
pub type Term = u64;

/// What a term is worth that `holders` of `all` texts have.
pub fn rarity(all: usize, holders: usize) -> f64 {
    // For `f64::ln` alone, each run would have to load the system's maths library.
    libm::log(all as f64 / holders.max(1) as f64)
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub struct Reader {
    lexicon: Lexicon,
    /// Stemming every word afresh would take most of the time of indexing.
    known: HashMap<String, Option<Term>>,
}

impl Reader {
    pub fn new() -> Self {
        Self { lexicon: Lexicon::new(), known: HashMap::default() }
    }

    /// Adds the terms of `text`, less filler. Chinese has no spaces, so it goes by pairs of characters.
    pub fn terms(&mut self, text: &str, terms: &mut Vec<Term>) {
        for mut run in text.split(|c: char| !c.is_alphanumeric()) {
            while let Some(first) = run.chars().next() {
                let end = run.find(|c| is_cjk(c) != is_cjk(first)).unwrap_or(run.len());
                let piece = &run[..end];
                match is_cjk(first) {
                    true if end == first.len_utf8() => terms.push(hash(first)),
                    true => terms.extend(piece.chars().zip(piece.chars().skip(1)).map(hash)),
                    false => terms.extend(self.word(piece)),
                }
                run = &run[end..];
            }
        }
    }

    fn word(&mut self, word: &str) -> Option<Term> {
        if word.len() > LONGEST_WORD {
            return None;
        } else if let Some(known) = self.known.get(word) {
            return *known;
        }
        let lower = word.to_lowercase();
        let term =
            match self.lexicon.get(&lower).map(|concept| (concept, self.lexicon.class(concept))) {
                Some((_, Class::Filler | Class::Link)) => None,
                Some((concept, _)) => Some(hash(concept)),
                None => Some(hash(lexicon::stem(&lower))),
            };
        if self.known.len() < MOST_REMEMBERED {
            self.known.insert(word.to_owned(), term);
        }
        term
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        Reader::new().terms(text, &mut terms);
        terms
    }

    #[test]
    fn wordings_of_one_thing_share_their_terms() {
        assert_eq!(terms("Removing the old folders"), terms("delete old directory"));
        assert_eq!(
            terms("重启nginx服务。"),
            [terms("重启"), terms("nginx"), terms("服务")].concat()
        );
        assert!(terms("如何重启数据库").contains(&terms("数据")[0]));
    }
}
