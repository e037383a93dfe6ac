//! What makes a command `danger`: the rules in `../rules`, applied to each step of a script.

mod changes;
mod inline_code;
mod pattern;
mod predicates;
mod queries;
mod rulebook;

#[cfg(test)]
pub use rulebook::FILES;
use rulebook::RULEBOOK;

use super::step::{Step, Walk};
use super::{Reason, Surroundings, variables};
use crate::syntax::{Invocation, Script, Word};
use crate::text::lists;

/// Runners inside runners, as in `uv run python manage.py`.
const MAX_RUNNERS: usize = 3;

pub fn reasons(script: &Script, at: &Surroundings) -> Vec<Reason> {
    reasons_at_depth(script, at, 0)
}

/// Whether the rule with this id holds for a step.
pub fn applies(id: &str, step: Step<'_>) -> bool {
    !only_shows(step.call) && RULEBOOK.rules.iter().any(|rule| rule.id == id && rule.applies(step))
}

fn reasons_at_depth(script: &Script, at: &Surroundings, depth: usize) -> Vec<Reason> {
    let mut matched = vec![false; RULEBOOK.rules.len()];
    let walk = Walk::new(script, at, depth);
    walk.steps().for_each(|step| mark_matches(step, MAX_RUNNERS, &mut matched));
    // Redirections are calls of programs named `>` and `>>`, so that rules can speak of them.
    for file in &script.written {
        let words = [if file.appends { ">>" } else { ">" }, "--"].map(Word::literal);
        let call = Invocation::default().with_words([&words, &[file.target.clone()][..]].concat());
        mark_matches(walk.step(file.position, &call), 0, &mut matched);
    }
    let rules = RULEBOOK.rules.iter().zip(matched).filter(|(_, matched)| *matched);
    rules
        .map(|(rule, _)| Reason { rule: rule.id, message: rule.it.to_owned(), safer: rule.safer })
        .collect()
}

fn mark_matches(step: Step<'_>, runners_left: usize, matched: &mut [bool]) {
    if only_shows(step.call) {
        return;
    }
    for (rule, matched) in RULEBOOK.rules.iter().zip(&mut *matched) {
        *matched = *matched || rule.applies(step);
    }
    let Some(runners_left) = runners_left.checked_sub(1) else { return };
    if let Some(words) = named_by_variable(step) {
        mark_matches(step.with(&step.call.clone().with_words(words)), 0, matched);
    }
    for tool in RULEBOOK.runners.iter().flat_map(|runner| runner.last_verbs(step)) {
        let mut name = step.call.as_word(tool);
        // `npx prisma@5` runs prisma.
        name.text.truncate(name.text.rfind('@').filter(|at| *at > 0).unwrap_or(usize::MAX));
        let words = [&[name], &step.call.words[tool.word + 1..]].concat();
        mark_matches(step.with(&step.call.clone().with_words(words)), runners_left, matched);
    }
}

/// The command that `c='rm -r'; $c x` comes to.
fn named_by_variable(step: Step<'_>) -> Option<Vec<Word>> {
    let ("", name, "") = variables::split(&step.call.words[0].text)? else { return None };
    let words =
        variables::values(name, step.script).last()?.text.split_whitespace().map(Word::literal);
    let words: Vec<_> = words.chain(step.call.argument_words().iter().cloned()).collect();
    (!words.is_empty()).then_some(words)
}

/// It asks for help or for a dry run.
fn only_shows(call: &Invocation) -> bool {
    if matches!(call.argument_words(), [only] if lists("--help --version", &only.text)) {
        return true;
    }
    // These pass the option on or, on BSD, take it for a file's name and carry on.
    let ignores_it = call.is_wrapper
        || call.has_argument("-")
        || call.is_among("rm chmod chown chgrp cp mv tee find kill");
    !ignores_it && call.given("--help|-help|--dry-run|--dryrun").any(|it| !it.is_doubtful)
}
