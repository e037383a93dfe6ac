//! The words that a recipe knows, and whether a request has enough of them for it to be tried.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::phrasing::{self, Term};
use super::request::Token;
use super::value::is_value_word;
use super::{Listed, chinese, index};
use crate::text::terms::{Class, Concept, Lexicon};

/// A recipe, with its `ask` and `also` lines as concepts.
pub struct Phrasings<'a> {
    recipe: Place<'a>,
    pub vocabulary: Cow<'static, [Concept]>,
    /// A request that it answers has one of these, if there are any.
    keywords: &'static [Concept],
    /// Few recipes come into question for a request, so they are read only then.
    asks: OnceCell<Vec<Vec<Term>>>,
}

enum Place<'a> {
    Own(Listed<'a>),
    /// Its number in the index.
    BuiltIn(usize),
}

fn in_english(words: &str) -> Cow<'_, str> {
    let gist = (!words.contains('|')).then(|| chinese::gist(words)).flatten();
    gist.map_or(words.into(), Cow::Owned)
}

impl<'a> Phrasings<'a> {
    pub fn learn(listed: Listed<'a>, lexicon: &mut Lexicon) -> Self {
        let asks = Vec::from_iter(listed.recipe.asks.iter().map(|ask| in_english(ask)));
        let vocabulary = phrasing::learn(&asks, &in_english(&listed.recipe.also), lexicon).into();
        Self { recipe: Place::Own(listed), vocabulary, keywords: &[], asks: OnceCell::new() }
    }

    pub fn built_in() -> impl Iterator<Item = Self> {
        index::words().enumerate().map(|(number, (vocabulary, keywords))| Self {
            recipe: Place::BuiltIn(number),
            vocabulary: vocabulary.into(),
            keywords,
            asks: OnceCell::new(),
        })
    }

    pub fn listed(&self) -> Listed<'a> {
        match self.recipe {
            Place::Own(listed) => listed,
            Place::BuiltIn(number) => index::recipe(number),
        }
    }

    pub fn asks(&self, lexicon: &Lexicon) -> &[Vec<Term>] {
        let terms = |ask: &String| phrasing::terms(&in_english(ask), lexicon);
        self.asks.get_or_init(|| self.listed().recipe.asks.iter().map(terms).collect())
    }

    /// A quick test, which no recipe that could answer fails.
    pub fn may_suit(&self, Words { said, needed }: &Words) -> bool {
        (self.keywords.is_empty() || said.iter().any(|word| self.keywords.contains(word)))
            && needed.iter().all(|word| self.vocabulary.contains(word))
    }

    /// The largest share of one `ask` line's words that a request has, and how many those are.
    pub fn coverage(&self, tokens: &[Token], lexicon: &Lexicon) -> (f64, usize) {
        let share = |terms: &Vec<Term>| {
            let words: Vec<_> = terms
                .iter()
                .filter(|term| {
                    !term.choices().is_empty() && !term.is(Class::Link) && !term.is(Class::Soft)
                })
                .collect();
            let found = words
                .iter()
                .filter(|term| tokens.iter().any(|token| token.is_one_of(term.choices())));
            let found = found.count();
            (found as f64 / words.len().max(1) as f64, found)
        };
        let shares = self.asks(lexicon).iter().map(share);
        shares.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).unwrap_or_default()
    }
}

/// Those of a request.
pub struct Words {
    said: Vec<Concept>,
    /// These can be neither a value nor left over, so a recipe must know each.
    needed: Vec<Concept>,
}

impl Words {
    pub fn of(tokens: &[Token]) -> Self {
        let is_needed = |token: &&Token| {
            token.is(Class::Reserved)
                && !token.is_guess
                && !is_value_word(&token.text.to_lowercase())
        };
        Self {
            said: tokens.iter().flat_map(|token| [token.concept, token.format]).flatten().collect(),
            needed: tokens.iter().filter(is_needed).filter_map(|token| token.concept).collect(),
        }
    }
}
