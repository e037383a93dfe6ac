//! Requests, with the commands that the user ran for them with success.

use super::store::{self, MEMORY};
use super::template;
use crate::error::Result;
use crate::syntax::Dialect;

/// The oldest make room, since every offline request reads them all.
const MOST_KEPT: usize = 500;
const LONGEST: usize = 2000;

/// Case counts wherever a word could be a name, and so everywhere but at the start.
pub fn is_same_request(a: &str, b: &str) -> bool {
    let words = |text: &'_ str| {
        let is_courtesy =
            |word: &&str| ["please", "the", "a", "an"].contains(&word.to_lowercase().as_str());
        let words = text
            .trim_end_matches(['?', '!', ' '])
            .split_whitespace()
            .filter(|word| !is_courtesy(word));
        let mut words: Vec<_> = words
            .map(|word| {
                word.strip_suffix('.')
                    .filter(|rest| rest.ends_with(char::is_alphanumeric))
                    .unwrap_or(word)
                    .to_owned()
            })
            .collect();
        words.first_mut().into_iter().for_each(|first| *first = first.to_lowercase());
        words
    };
    words(a) == words(b)
}

/// The key for a command that was written for this shell.
pub fn form_key(dialect: Dialect) -> &'static str {
    if dialect == Dialect::Fish { "fish" } else { "run" }
}

pub fn remember(request: &str, command: &str, dialect: Dialect) -> Result<()> {
    if request.len() + command.len() > LONGEST || template::names(request).next().is_some() {
        return Ok(());
    }
    store::change(MEMORY, |memory| {
        let oldest_kept =
            memory.recipes.iter().rev().nth(MOST_KEPT - 2).map_or(0, |recipe| recipe.span.start);
        let is_replaced = |recipe: &super::Recipe| {
            recipe.span.start < oldest_kept
                || (recipe.forms[0].key == form_key(dialect)
                    && recipe.asks.iter().any(|ask| is_same_request(ask, request)))
        };
        store::with(&store::without(memory, is_replaced), request, command, form_key(dialect))
            .map(|(text, _)| (text, ()))
    })
}
