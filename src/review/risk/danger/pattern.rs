//! Matching one `when` line against a command. Where a spelling is ambiguous, it matches.

use super::{Step, predicates};
use crate::syntax::{Invocation, Word};
use crate::text::entries::first_word;
use crate::text::wildcard::{fits, fits_any};

/// Bounds the search, which tries each word after an option both as a value and as a verb.
const MAX_VERB_POSITION: usize = 128;

pub struct Pattern {
    programs: Vec<&'static str>,
    terms: &'static str,
}

impl Pattern {
    pub fn new(line: &'static str) -> Self {
        let (programs, terms) = first_word(line);
        Self { programs: programs.split('|').collect(), terms }
    }

    pub fn matches(&self, step: Step<'_>) -> bool {
        self.last_verb(step).is_some()
    }

    /// If the pattern matches, the index of the word that its last verb stands for.
    pub fn last_verb(&self, step: Step<'_>) -> Option<usize> {
        let program = step.call.program();
        self.programs.iter().find(|pattern| fits(pattern, program))?;
        let (conditions, verbs): (Vec<_>, Vec<_>) =
            self.terms.split_ascii_whitespace().partition(|term| term.starts_with(['-', '!', '@']));
        let words = &step.call.words;
        let last = follow_verbs(&verbs, &words[..words.len().min(MAX_VERB_POSITION)], 0)?;
        conditions.iter().all(|condition| holds(condition, step)).then_some(last)
    }
}

/// Finds the verbs in order among the operands after `words[previous]`.
fn follow_verbs(verbs: &[&str], words: &[Word], previous: usize) -> Option<usize> {
    let (verb, later, skips_any) = match verbs {
        [] => return Some(previous),
        ["...", verb, later @ ..] => (verb, later, true),
        [verb, later @ ..] => (verb, later, false),
    };
    for (index, word) in words.iter().enumerate().skip(previous + 1) {
        if word.text.starts_with('-') {
            continue;
        }
        let found = fits_any(verb, &word.text).then(|| follow_verbs(later, words, index));
        // With no table of every tool's options, any word after an option may be its value.
        let before = &words[index - 1].text;
        let may_be_value = before.starts_with('-') && !before.contains('=') && before != "--";
        match found.flatten() {
            None if skips_any || may_be_value => {}
            found => return found,
        }
    }
    None
}

/// Whether one of the options, operands or predicates in `a|b` is there or, after `!`, none is.
pub fn holds(condition: &str, step: Step<'_>) -> bool {
    if let Some(excluded) = condition.strip_prefix('!') {
        return !holds(excluded, step);
    }
    condition.split('|').any(|choice| match choice.strip_prefix('@') {
        Some(predicate) => {
            let (name, value) = predicate.split_once(':').unwrap_or((predicate, ""));
            predicates::named(name).is_some_and(|test| test(step, value))
        }
        None if choice.starts_with('-') => has_option(step.call, choice),
        None => step.call.operands().any(|operand| fits(choice, operand)),
    })
}

fn has_option(call: &Invocation, wanted: &str) -> bool {
    if let Some((name, value)) = wanted.split_once('=') {
        let mut pairs = call.argument_texts().zip(call.argument_texts().skip(1));
        return call.options().any(|option| fits(wanted, option))
            || pairs.any(|(option, next)| option == name && fits(value, next));
    }
    match wanted {
        "--" => call.argument_texts().skip_while(|text| *text != "--").nth(1).is_some(),
        _ if wanted.len() == 2 => call.has_option(&wanted[1..], &[]),
        _ => call.options().any(|option| {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            fits(wanted, name) && value != "false"
        }),
    }
}
