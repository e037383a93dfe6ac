//! Matching one `when` line against a command. Where a reading is in doubt, it matches.

use super::{Step, predicates};
use crate::programs::{Argument, Kind, Trait};
use crate::text::entries::first_word;
use crate::text::wildcard::{fits, fits_any};

/// Bounds the search, which tries each word after an unknown option both as a value and as a verb.
const MAX_VERB_POSITION: usize = 128;
const MAX_MATCHES: usize = 3;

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
        !self.ends(step).is_empty()
    }

    /// The argument that its last verb stands for, in each way that the pattern matches.
    pub fn last_verbs<'a>(&self, step: Step<'a>) -> impl Iterator<Item = &'a Argument> + use<'a> {
        self.ends(step).into_iter().filter_map(|end| step.call.arguments.get(end.checked_sub(1)?))
    }

    /// For each way in which it matches, how many arguments its verbs cover.
    fn ends(&self, step: Step<'_>) -> Vec<usize> {
        let (call, mut ends) = (step.call, Vec::new());
        let (file, name) = (call.program(), call.name());
        let is_it = |pattern: &&str| match pattern.strip_prefix('@') {
            Some(kind) => Trait::named(kind).is_some_and(|kind| call.is(kind)),
            None => fits(pattern, name) || (file != name && fits(pattern, file)),
        };
        if self.programs.iter().any(is_it) {
            let terms = self.terms.split_ascii_whitespace();
            let (conditions, verbs): (Vec<_>, Vec<_>) =
                terms.partition(|term| term.starts_with(['-', '!', '@']));
            let arguments = &call.arguments[..call.arguments.len().min(MAX_VERB_POSITION)];
            follow_verbs(&verbs, arguments, 0, &mut ends);
            if !ends.is_empty() && !conditions.iter().all(|condition| holds(condition, step)) {
                ends.clear();
            }
        }
        ends
    }
}

/// Finds the verbs in order, among the arguments after the first `done`.
fn follow_verbs(verbs: &[&str], arguments: &[Argument], done: usize, ends: &mut Vec<usize>) {
    let (gap, verb, later) = match verbs {
        [] => return ends.push(done),
        [gap @ ("..." | ".."), verb, later @ ..] => (*gap, verb, later),
        [verb, later @ ..] => ("", verb, later),
    };
    for (index, argument) in arguments.iter().enumerate().skip(done) {
        let counts = match argument.kind {
            Kind::Option | Kind::Mark => false,
            Kind::Value | Kind::Inner => gap == "...",
            Kind::Subcommand | Kind::Operand => true,
        };
        if counts && fits_any(verb, &argument.text) {
            follow_verbs(later, arguments, index + 1, ends);
        }
        if ends.len() >= MAX_MATCHES || (counts && gap.is_empty() && !argument.is_doubtful) {
            return;
        }
    }
}

/// Whether one of the options, words or predicates in `a|b` is there or, after `!`, none is.
pub fn holds(condition: &str, step: Step<'_>) -> bool {
    let (choices, is_wanted) =
        condition.strip_prefix('!').map_or((condition, true), |it| (it, false));
    let call = step.call;
    let is_there = |choice: &str| match choice.strip_prefix('@') {
        Some(predicate) => {
            let (name, value) = predicate.split_once(':').unwrap_or((predicate, ""));
            predicates::named(name).is_some_and(|test| test(step, value))
        }
        None if choice == "--" => {
            call.arguments.iter().rev().skip(1).any(|it| it.kind == Kind::Mark)
        }
        // A letter that may be part of a value can make a command dangerous, but not safe.
        None if choice.starts_with('-') => {
            call.given(choice).any(|it| is_wanted || !it.is_doubtful)
        }
        None => call.positional().any(|word| fits(choice, word)),
    };
    choices.split('|').any(is_there) == is_wanted
}
