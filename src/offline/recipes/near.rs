//! The recipes that come nearest to a request which none accounts for.

use std::path::Path;

use super::matcher::MOST_TOKENS;
use super::request::{self, Token};
use super::vocabulary::Phrasings;
use super::{Library, Listed, RecipeIndex, Value, chinese};
use crate::text::terms::{Class, rarity};

/// Of the recipes that share most words with a request, this many have their phrasings read.
const MOST_COMPARED: usize = 40;

pub struct Near<'a> {
    pub listed: Listed<'a>,
    /// Those that the request gives.
    pub values: Vec<(String, Value)>,
    /// The runs of the request's words that it takes no heed of.
    pub ignored: Vec<String>,
    /// It has what the request starts with and most of the rest, and the request has most of what it asks for.
    pub is_on_topic: bool,
}

fn has_meaning(token: &Token) -> bool {
    !token.is(Class::Link) && !token.is(Class::Soft)
}

impl<'a> Library<'a> {
    /// The recipes that share most with a request, rare words counting for more.
    pub fn nearest(&self, request: &str) -> Vec<Near<'a>> {
        let own = RecipeIndex::new(self.built_in.lexicon.clone(), self.own);
        let recipes: Vec<_> = own.recipes.iter().chain(&self.built_in.recipes).collect();
        let reading = chinese::readings(request).into_iter().next().map(|it| it.english);
        let mut all = request::tokens(reading.as_deref().unwrap_or(request), &own.lexicon);
        all.truncate(MOST_TOKENS);
        let tokens: Vec<_> =
            all.iter().filter(|it| it.class.is_some() && has_meaning(it)).cloned().collect();

        let holders =
            |token: &Token| recipes.iter().filter(|it| token.is_one_of(&it.vocabulary)).count();
        let weights: Vec<_> = tokens.iter().map(|it| rarity(recipes.len(), holders(it))).collect();
        let enough = (weights.iter().sum::<f64>() / 3.0).max(2.0);
        let weighed = |phrasings: &Phrasings<'_>| {
            let shared =
                tokens.iter().zip(&weights).filter(|(it, _)| it.is_one_of(&phrasings.vocabulary));
            shared.map(|(_, weight)| weight).sum::<f64>()
        };
        let mut heaviest: Vec<_> = recipes.iter().map(|entry| (weighed(entry), *entry)).collect();
        heaviest.retain(|(weight, _)| *weight >= enough);
        heaviest.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        heaviest.truncate(MOST_COMPARED);
        let likeness = |(weight, phrasings): (f64, &Phrasings<'a>)| {
            let coverage = phrasings.coverage(&tokens, &own.lexicon);
            (weight * (0.5 + coverage.0 / 2.0), Near::new(phrasings, &all, coverage))
        };
        let mut ranked: Vec<_> = heaviest.into_iter().map(likeness).collect();
        ranked.retain(|(likeness, _)| *likeness >= enough);
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        ranked.into_iter().map(|(_, near)| near).collect()
    }
}

impl<'a> Near<'a> {
    /// What the request gives for a slot, or else its default.
    pub fn value(&self, slot: &str) -> Option<&Value> {
        let given = self.values.iter().find(|(name, _)| name == slot).map(|(_, value)| value);
        given.or_else(|| {
            self.listed.recipe.slots.iter().find(|it| it.name == slot)?.default.as_ref()
        })
    }

    fn new(phrasings: &Phrasings<'a>, tokens: &[Token], (share, words): (f64, usize)) -> Self {
        let listed = phrasings.listed();
        let mut is_heeded: Vec<_> =
            tokens.iter().map(|it| it.is_one_of(&phrasings.vocabulary)).collect();
        let mut values = Vec::new();
        for slot in &listed.recipe.slots {
            let read = |at: usize| {
                let found = slot.kind.read(&tokens[at..]).filter(|_| !is_heeded[at])?;
                // A mere word is a value only right after a word of the recipe.
                let is_led = at > 0
                    && is_heeded[at - 1]
                    && tokens[at].concept.is_none()
                    && (!slot.kind.is_path() || Path::new(&tokens[at].text).exists());
                (!found.is_bare || is_led).then_some((at, found))
            };
            if let Some((at, found)) = (0..tokens.len()).find_map(read) {
                is_heeded[at..at + found.length].fill(true);
                values.push((slot.name.to_string(), found.value));
            }
        }
        let marked: Vec<_> = tokens.iter().zip(is_heeded).collect();
        let runs = marked.split(|(token, is_heeded)| *is_heeded && has_meaning(token));
        let ignored = runs.filter_map(|run| {
            let end = run.iter().rposition(|(token, _)| has_meaning(token))?;
            Some(run[..=end].iter().map(|(token, _)| &*token.text).collect::<Vec<_>>().join(" "))
        });
        let telling: Vec<_> =
            marked.iter().filter(|(it, _)| has_meaning(it)).map(|(_, it)| *it).collect();
        let heeded = telling.iter().filter(|it| **it).count();
        let is_on_topic = telling.first() == Some(&true)
            && heeded * 2 >= telling.len()
            && ((share >= 0.6 && words >= 2) || (share == 1.0 && heeded >= telling.len().min(2)));
        Self { listed, values, ignored: ignored.collect(), is_on_topic }
    }
}
