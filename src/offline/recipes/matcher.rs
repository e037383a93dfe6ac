//! Whether a recipe accounts for all of a request, and with which values.

use super::exactness::{Placed, Reading};
use super::format::{Recipe, Slot};
use super::phrasing::Term;
use super::request::Token;
use super::value::{Found, Type, Value};
use super::vocabulary::{Phrasings, Words};
use crate::os::paths;
use crate::text::lists;
use crate::text::terms::{Class, Concept, Lexicon};

/// A request that is longer has more in it than any recipe.
pub const MOST_TOKENS: usize = 64;

const FOR_WORD: i32 = 10;
const FOR_SOFT_WORD: i32 = 6;
const FOR_FORMAT: i32 = 3;
const FOR_VALUE: i32 = 5;
const FOR_BARE_VALUE: i32 = 1;
const FOR_OTHER_WORD: i32 = 4;
const FOR_LINK: i32 = 2;
const FOR_GUESS: i32 = -4;

#[derive(Clone)]
pub struct Match<'a> {
    pub score: i32,
    placed: Vec<Placed<'a>>,
    /// It also holds on the closer reading, which a command that acts must pass.
    pub is_exact: bool,
    /// A word such as "stopped" stood for "stop", so the request may only ask about a state.
    pub is_passive: bool,
}

impl Match<'_> {
    pub fn values(&self) -> Vec<(String, Value)> {
        self.placed.iter().map(|one| (one.slot.name.to_string(), one.value.clone())).collect()
    }

    fn rank(&self) -> (i32, bool) {
        (self.score, self.is_exact)
    }
}

/// One bit for each token.
type Used = u64;

struct Attempt<'a> {
    recipe: &'a Recipe,
    phrasings: &'a Phrasings<'a>,
    terms: &'a [Term],
    tokens: &'a [Token],
    lexicon: &'a Lexicon,
}

pub fn best<'a>(
    phrasings: &'a Phrasings<'a>,
    (tokens, words): (&'a [Token], &Words),
    lexicon: &'a Lexicon,
) -> Option<Match<'a>> {
    let asks = phrasings.may_suit(words).then(|| phrasings.asks(lexicon))?;
    let recipe = phrasings.listed().recipe;
    let attempts = asks.iter().map(|terms| Attempt { recipe, phrasings, terms, tokens, lexicon });
    attempts.filter_map(|attempt| attempt.run()).max_by_key(Match::rank)
}

impl<'a> Attempt<'a> {
    fn run(&self) -> Option<Match<'a>> {
        let (mut used, mut score, mut is_passive, mut needs_words) = (0, 0, false, false);
        for term in self.terms {
            let Term::Word { choices, class, is_optional } = term else { continue };
            let free = (0..self.tokens.len())
                .find(|at| used & 1 << at == 0 && self.tokens[*at].is_one_of(choices));
            match (free, class) {
                (None, Class::Link) if !is_optional && self.leans_on(choices) => return None,
                (_, Class::Link) => {}
                (None, _) if *is_optional => {}
                (None, _) if self.names_format(choices) => {
                    (score, needs_words) = (score + FOR_FORMAT, true)
                }
                (None, _) => return None,
                (Some(at), _) => {
                    used |= 1 << at;
                    let word = self.tokens[at].text.to_lowercase();
                    is_passive |= *class != Class::Names
                        && word.ends_with("ed")
                        && !self.recipe.asks.iter().any(|ask| ask.contains(&word));
                    score += if *class == Class::Soft { FOR_SOFT_WORD } else { FOR_WORD };
                    score += if self.tokens[at].is_guess { FOR_GUESS } else { 0 };
                }
            }
        }
        if (needs_words && used == 0) || self.is_turned_round() {
            return None;
        }
        self.fill(
            0,
            used,
            used != 0,
            Match { score, placed: Vec::new(), is_exact: false, is_passive },
        )
    }

    fn knows(&self, word: &str) -> bool {
        self.lexicon.get(word).is_some_and(|concept| self.phrasings.vocabulary.contains(&concept))
    }

    fn names_format(&self, choices: &[Concept]) -> bool {
        self.tokens.iter().any(|token| token.format.is_some_and(|word| choices.contains(&word)))
    }

    /// "spaces to tabs" has every word of "tabs to spaces", and means the opposite.
    fn is_turned_round(&self) -> bool {
        let directions = ["to", "into", "with", "by"].map(|word| self.lexicon.get(word));
        let directs = |concept: &Concept| directions.contains(&Some(*concept));
        let place = |term: &Term| self.tokens.iter().position(|t| t.is_one_of(term.choices()));
        let has = |word| {
            self.lexicon
                .get(word)
                .is_some_and(|it| self.terms.iter().any(|term| term.choices().contains(&it)))
        };
        let leads_to = ((has("to") || has("into")) && !has("from"))
            || (self.knows("to") && !self.knows("from"));
        // Nor is "from uppercase" "to uppercase".
        let is_source = |term: &Term| {
            let before = place(term).and_then(|at| at.checked_sub(1));
            !term.is(Class::Names)
                && !term.is(Class::Soft)
                && before.is_some_and(|at| self.is(at, "from"))
        };
        (leads_to && self.terms.iter().any(is_source))
            || self.terms.windows(3).any(|terms| {
                let (Some(from), Some(to)) = (place(&terms[0]), place(&terms[2])) else {
                    return false;
                };
                let is_verb = to == 0 && from > 2;
                terms[1].choices().iter().any(directs)
                    && to < from
                    && !is_verb
                    && self.tokens[to..from].iter().any(|t| t.concept.as_ref().is_some_and(directs))
            })
    }

    /// In a phrasing as short as "lines with {text}", the link carries the meaning.
    fn leans_on(&self, link: &[Concept]) -> bool {
        let words =
            self.terms.iter().filter(|term| !term.choices().is_empty() && !term.is(Class::Link));
        let is = |word| self.lexicon.get(word).is_some_and(|concept| link.contains(&concept));
        let has = |word| (0..self.tokens.len()).any(|at| self.is(at, word));
        words.count() <= 1
            && (is("with")
                || is("between")
                || (is("to") && !has("into") && !has("as") && !has("in")))
    }

    /// Tries each way to give values to the slots from term `from` on.
    fn fill(
        &self,
        from: usize,
        used: Used,
        has_words: bool,
        so_far: Match<'a>,
    ) -> Option<Match<'a>> {
        let mut slots = self.terms.iter().enumerate().skip(from);
        let next = slots.find_map(|(at, term)| match term {
            Term::Slot(name) => {
                Some((at, self.recipe.slots.iter().find(|slot| slot.name == *name)?))
            }
            Term::Word { .. } => None,
        });
        let Some((place, slot)) = next else { return self.finish(used, has_words, so_far) };
        let tries = (0..self.tokens.len()).rev().filter_map(|at| {
            let (found, taken, score) = self.value_at(at, place, slot, used, has_words)?;
            let mut with = so_far.clone();
            with.score += score;
            let Found { value, length, is_bare } = found;
            with.placed.push(Placed { slot, term: place, tokens: at..at + length, value, is_bare });
            self.fill(place + 1, used | taken, has_words, with)
        });
        let defaulted = slot
            .default
            .is_some()
            .then(|| {
                self.fill(
                    place + 1,
                    used,
                    has_words,
                    Match { score: so_far.score - 1, ..so_far.clone() },
                )
            })
            .flatten();
        // Of equals the last wins, which is the one that takes the values in their order.
        defaulted.into_iter().chain(tries).max_by_key(Match::rank)
    }

    /// The value that starts at token `at`, the tokens that it accounts for, and its score.
    fn value_at(
        &self,
        at: usize,
        place: usize,
        slot: &Slot,
        used: Used,
        has_words: bool,
    ) -> Option<(Found, Used, i32)> {
        let is_place = slot.kind.is_path();
        if is_place
            && !slot.kind.is_file()
            && has_words
            && used & 1 << at == 0
            && self.is(at, "here")
        {
            let value = slot.kind.accept(".", true)?;
            return Some((Found { value, length: 1, is_bare: false }, 1 << at, 0));
        }
        let Found { value, length, is_bare } = slot.kind.read(&self.tokens[at..])?;
        let mut taken = (at..at + length).fold(0, |bits, at| bits | 1 << at);
        if used & taken != 0 {
            return None;
        }
        // "the first and last line" has no count in it.
        if self.is(at, "first") && self.tokens.get(at + 1).is_some_and(|next| next.follows_and) {
            return None;
        }
        let describes = |at: &usize| self.describes(*at, slot.kind);
        let before: Vec<_> = (0..at).rev().take_while(describes).collect();
        let labels: Vec<_> = before
            .iter()
            .copied()
            .chain((at + length..self.tokens.len()).take(1).filter(describes))
            .collect();
        taken |= labels.iter().fold(0, |bits, at| bits | 1 << at);

        let previous = (at - before.len()).checked_sub(1).map(|at| &self.tokens[at]);
        let wanted = place.checked_sub(1).map(|at| &self.terms[at]);
        let agrees =
            previous.zip(wanted).is_some_and(|(token, term)| token.is_one_of(term.choices()));
        let has = |term: Option<&Term>, word| {
            self.lexicon
                .get(word)
                .is_some_and(|concept| term.is_some_and(|term| term.choices().contains(&concept)))
        };
        let says = |word| previous.is_some_and(|token| token.concept == self.lexicon.get(word));
        let is_misdirected = says("into")
            && !self
                .terms
                .iter()
                .any(|term| ["to", "into", "in"].iter().any(|link| has(Some(term), link)));
        let is_backwards = is_misdirected
            || !agrees
                && ((has(wanted, "to") && says("from"))
                    || (has(wanted, "from") && (says("to") || says("into"))));
        // In "every file under x", x is no file, unless the recipe's own words say how it takes a folder.
        let holds_files = is_place
            && slot.kind != Type::Folder
            && at > 1
            && self.is(at - 2, "file")
            && ["under", "below", "beneath", "within"]
                .into_iter()
                .chain(slot.kind.is_file().then_some("in"))
                .any(|link| self.is(at - 1, link))
            && used & 1 << (at - 2) == 0;
        // Columns are split at spaces, unless the recipe knows the format.
        let is_unreadable = slot.kind.is_file()
            && self.tokens[at].format.is_some_and(|format| self.lexicon.get("csv") == Some(format))
            && (self.knows("column") || self.knows("field"))
            && !self.knows("csv");
        let exists = is_place && paths::expand_home(&value.text).exists();
        let is_believable = !is_bare || {
            let token = &self.tokens[at];
            let is_unknown = token.concept.is_none() || token.is_guess;
            let next_agrees = self
                .tokens
                .get(at + length)
                .zip(self.terms.get(place + 1))
                .is_some_and(|(token, term)| token.is_one_of(term.choices()));
            let follows_link = previous.is_some_and(|token| token.is(Class::Link))
                && wanted.is_some_and(|term| term.is(Class::Link));
            let follows_value =
                matches!(wanted, Some(Term::Slot(_))) && at > 0 && used & 1 << (at - 1) != 0;
            let is_anchored =
                follows_value || agrees || next_agrees || follows_link || !labels.is_empty();
            let is_called = before.iter().any(|at| self.is(*at, "named"));
            match slot.kind {
                _ if is_called => true,
                _ if is_place => {
                    (is_unknown && (exists || !labels.is_empty()))
                        || (exists && (agrees || !labels.is_empty()))
                }
                Type::Host if !is_unknown => false,
                Type::Text => has_words && (is_unknown && is_anchored || !before.is_empty()),
                _ => {
                    has_words
                        && is_anchored
                        && !self
                            .phrasings
                            .vocabulary
                            .iter()
                            .any(|known| token.concept == Some(*known) && !token.is_guess)
                }
            }
        };

        let looks_like_path = (value.text.contains(['/', '.']) && !value.text.contains(' '))
            || value.text.starts_with(['/', '~', '.'])
            || exists;
        let is_unlikely = labels.is_empty()
            && !is_bare
            && match slot.kind {
                _ if is_place => !looks_like_path && self.tokens[at].is_quoted,
                Type::Text => looks_like_path,
                _ => false,
            };
        // With no word to go by, only a file is there to be shown.
        let is_folder = || {
            paths::expand_home(&value.text).is_dir()
                || labels.iter().any(|at| self.is(*at, "directory"))
        };
        let is_the_file_itself =
            is_unlikely && !is_place && value.text.starts_with('/') && self.recipe.slots.len() == 1;
        let is_vague = is_the_file_itself || !has_words && is_place && (is_unlikely || is_folder());
        let score = if is_bare || is_unlikely { FOR_BARE_VALUE } else { FOR_VALUE }
            + if agrees { FOR_LINK } else { 0 }
            + i32::from(!labels.is_empty());
        (is_believable && !is_backwards && !is_vague && !holds_files && !is_unreadable).then_some((
            Found { value, length, is_bare },
            taken,
            score,
        ))
    }

    fn is(&self, at: usize, word: &str) -> bool {
        self.tokens[at].means(word, self.lexicon)
    }

    /// Whether a token says what a value of this type is, as "file" does of a path.
    fn describes(&self, at: usize, kind: Type) -> bool {
        let labels = match kind {
            Type::Path | Type::Filename => "file directory archive",
            Type::File | Type::TextFile => "file archive",
            Type::Folder => "directory",
            Type::Text | Type::Glob => "string word text pattern",
            Type::Name => "program command",
            Type::Port => "port",
            Type::Host => "host",
            Type::Url => "url",
            Type::User => "user",
            Type::Service => "service",
            _ => return false,
        };
        let token = &self.tokens[at];
        // "delete the image x" must not remove a package, so other labels need the recipe's word for it.
        let is_its_subject = || {
            kind == Type::Name
                && lists(
                    &self.recipe.does.to_lowercase().replace(['.', ',', '\''], " "),
                    &token.text.to_lowercase(),
                )
        };
        token.is(Class::Names)
            && (labels.split(' ').chain(["named"]).any(|label| self.is(at, label))
                || is_its_subject())
    }

    /// "not in a but in b" has every word of "in a but not in b".
    fn negates_another(&self, placed: &[Placed<'_>]) -> bool {
        let Some(not) = self.lexicon.get("not") else { return false };
        let term = self.terms.iter().position(|term| term.choices().contains(&not));
        let token = self.tokens.iter().position(|token| token.concept == Some(not));
        term.zip(token).filter(|_| placed.len() > 1).is_some_and(|(term, token)| {
            let negated = placed.iter().find(|one| one.term > term);
            let next = placed
                .iter()
                .filter(|one| one.tokens.start > token)
                .min_by_key(|one| one.tokens.start);
            negated.is_some_and(|negated| next.is_none_or(|next| next.term != negated.term))
        })
    }

    /// Succeeds if all that is left over is harmless.
    fn finish(&self, used: Used, has_words: bool, mut found: Match<'a>) -> Option<Match<'a>> {
        if self.negates_another(&found.placed) {
            return None;
        }
        let left_over: Vec<_> = (0..self.tokens.len()).filter(|at| used & 1 << at == 0).collect();
        // "by size" asks for an order, which a mere mention of the size does not give.
        let orders = |pair: &[usize]| self.is(pair[0], "by") && pair[1] == pair[0] + 1;
        if left_over.windows(2).any(orders) && !self.knows("by") && !self.knows("sort") {
            return None;
        }
        for token in left_over.iter().map(|at| &self.tokens[*at]) {
            found.score += match token.class? {
                Class::Link => 0,
                // "the folders in src" are not the folder src.
                _ if found.placed.len() == 1
                    && lists("folders directories dirs", &token.text)
                    && !self.recipe.does.contains("folders") =>
                {
                    return None;
                }
                _ if token.is_one_of(&self.phrasings.vocabulary) => {
                    FOR_OTHER_WORD + if token.is_guess { FOR_GUESS } else { 0 }
                }
                Class::Soft if has_words && !token.is_guess => -1,
                _ => return None,
            };
        }
        let Self { terms, tokens, lexicon, .. } = *self;
        let (placed, vocabulary) = (&found.placed, &self.phrasings.vocabulary);
        found.is_exact =
            Reading { terms, tokens, placed, left_over, vocabulary, lexicon }.is_exact();
        (used != 0).then_some(found)
    }
}
