//! The closer reading that a request gets before a recipe may change anything. Words in any order are
//! enough to choose a listing, but "move a from b" and "move a to b" must not be taken for one another.

use std::ops::Range;

use super::format::Slot;
use super::phrasing::Term;
use super::request::{Bearing, Token};
use super::value::{Type, Value};
use crate::text::lists;
use crate::text::terms::{Class, Concept, Lexicon};

/// Soft words that name a part or a property, as in "delete the name from a.txt".
pub const PARTS: &str = "list information detail name value content format result order find";

/// Where a slot's value stands in the request.
#[derive(Clone)]
pub struct Placed<'a> {
    pub slot: &'a Slot,
    /// The slot's place among the terms.
    pub term: usize,
    pub tokens: Range<usize>,
    pub value: Value,
    pub is_bare: bool,
}

/// A request that one `ask` line has matched.
pub struct Reading<'a> {
    pub terms: &'a [Term],
    pub tokens: &'a [Token],
    pub placed: &'a [Placed<'a>],
    /// The tokens that neither a word of the line nor a value accounts for.
    pub left_over: Vec<usize>,
    pub vocabulary: &'a [Concept],
    pub lexicon: &'a Lexicon,
}

impl Reading<'_> {
    pub fn is_exact(&self) -> bool {
        let paths: Vec<_> = self.placed.iter().filter(|one| one.slot.kind.is_path()).collect();
        // The shell empties an output before the input is read.
        let repeats =
            |at: usize| paths[..at].iter().any(|one| one.value.text == paths[at].value.text);
        !(0..paths.len()).any(repeats)
            && self.placed.iter().all(|one| self.stands_right(one))
            && self.left_over.iter().all(|at| self.is_harmless(*at, !paths.is_empty()))
    }

    fn is_harmless(&self, at: usize, has_path: bool) -> bool {
        let token = &self.tokens[at];
        let is_in_line = self.terms.iter().any(|term| token.is_one_of(term.choices()));
        let is_known = token.is_one_of(self.vocabulary);
        match token.bearing(self.lexicon) {
            // "revert to the last commit" is not "revert the last commit".
            Some(bearing @ (Bearing::To | Bearing::From)) => {
                self.placed.iter().any(|one| self.start_of(one) == at + 1)
                    || (token.means("into", self.lexicon) && self.left_over.contains(&(at + 1)))
                    || self
                        .vocabulary
                        .iter()
                        .any(|word| Bearing::of(*word, self.lexicon) == Some(bearing))
            }
            // "all .DS_Store files" are more than the one here, while "the whole folder" is one.
            _ if lists("all every", &token.text.to_lowercase()) => is_in_line || !has_path,
            _ => is_known || !token.means(PARTS, self.lexicon),
        }
    }

    /// The first of the words that say what the value is, as in "the file named x", or else the value.
    fn start_of(&self, placed: &Placed<'_>) -> usize {
        let before = self.tokens[..placed.tokens.start].iter().rev();
        placed.tokens.start - before.take_while(|token| token.is(Class::Names)).count()
    }

    /// Whether the small words around a value give it the part that its slot plays.
    fn stands_right(&self, placed: &Placed<'_>) -> bool {
        let (start, kind) = (self.start_of(placed), placed.slot.kind);
        let link = start.checked_sub(1).filter(|at| self.tokens[*at].is(Class::Link));
        let said = link.and_then(|at| self.tokens[at].bearing(self.lexicon));
        let earlier = &self.terms[..placed.term];
        let labels = earlier.iter().rev().take_while(|term| term.is(Class::Names)).count();
        let (labels, lead) = (&earlier[earlier.len() - labels..], earlier.iter().rev().nth(labels));
        let wanted: Vec<_> = (lead.iter().flat_map(|term| term.choices()))
            .filter_map(|word| Bearing::of(*word, self.lexicon))
            .collect();
        let is_label = |token: &Token| {
            let suits = !kind.is_path() || token.means("file directory archive", self.lexicon);
            suits && labels.iter().any(|term| token.is_one_of(term.choices()))
        };
        let neighbour = self.placed.iter().find(|one| one.term + 1 == placed.term);
        let goes_on_a_list = neighbour.is_some_and(|one| one.slot.kind.is_path() && kind.is_path());

        let next = self.tokens.get(placed.tokens.end);
        // "hello there" would lose a word, and "5 processes" is not process 5.
        let is_misread =
            (kind == Type::Text && placed.is_bare && next.is_some_and(|next| next.follows_filler))
                || (kind == Type::Number && next.is_some_and(is_label));
        let follows_value = self.placed.iter().any(|one| one.tokens.end == start);
        if is_misread || (self.tokens[start].follows_and && follows_value && !goes_on_a_list) {
            return false;
        }
        // Two paths can change places only where a link tells which is which.
        let has_overtaken = self.placed.iter().any(|one| {
            one.slot.kind.is_path() && one.term < placed.term && one.tokens.start > start
        });
        if kind.is_path() && has_overtaken && !said.is_some_and(|it| wanted.contains(&it)) {
            return false;
        }
        let Some(said) = said else {
            // "named" stands for a "to", unless the recipe has a use of its own for it.
            let is_called = self.tokens[start..placed.tokens.start].iter().any(|token| {
                token.means("named", self.lexicon) && !token.is_one_of(self.vocabulary)
            });
            let needs_link = wanted.iter().any(|one| matches!(one, Bearing::To | Bearing::From));
            let may_follow =
                !goes_on_a_list || neighbour.is_some_and(|one| one.tokens.end == start);
            // `mv a b` is how the program itself is written.
            let is_as_typed = follows_value && lists("cp mv", &self.tokens[0].text);
            return may_follow && (!needs_link || is_called || is_as_typed);
        };
        let before = start.checked_sub(2).map(|at| (at, &self.tokens[at]));
        match said {
            _ if wanted.contains(&said) => true,
            Bearing::In | Bearing::As => {
                wanted.contains(&Bearing::To)
                    || (wanted.is_empty() && self.bridges(before, said, kind))
            }
            // A link between "folders" and the path, or between two paths, makes one the other's place.
            _ if !wanted.is_empty()
                || goes_on_a_list
                || before.is_some_and(|(_, token)| is_label(token)) =>
            {
                false
            }
            Bearing::Of => true,
            _ => self.bridges(before, said, kind),
        }
    }

    /// Whether a link that the line leaves out only joins its last word to the value: "permission from x".
    fn bridges(&self, before: Option<(usize, &Token)>, link: Bearing, kind: Type) -> bool {
        let Some((at, token)) = before else { return false };
        match self.placed.iter().find(|one| one.tokens.end == at + 1) {
            Some(value) => link == Bearing::To && !(kind.is_path() && value.slot.kind.is_path()),
            None if at == 0 => link == Bearing::To,
            None if link == Bearing::To && self.tokens[0].means("delete", self.lexicon) => false,
            None => !token.is(Class::Names) && !token.is(Class::Soft),
        }
    }
}
