//! What makes a command `danger`: the rules in `../rules`, applied to each step of a script.

mod changes;
mod inline_code;
mod pattern;
mod predicates;
mod queries;
mod rulebook;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use predicates::{is_disk_tool, is_recursive_rm};
use rulebook::RULEBOOK;

use super::{Reason, Surroundings, paths, variables};
use crate::syntax::{Invocation, Script, Word};
use crate::text::lists;

/// Runners inside runners, as in `uv run python manage.py`.
const MAX_RUNNERS: usize = 3;
/// A longer path is beyond what any system opens, and would make a chain of `cd` slow to follow.
const MAX_FOLDER_BYTES: usize = 4096;

/// How far back a rule looks, so that the time for a long script grows in step with its length.
const MAX_LOOKBACK: usize = 64;

/// One thing that a script does, with what a rule may need to know around it.
#[derive(Clone, Copy)]
struct Step<'a> {
    call: &'a Invocation,
    script: &'a Script,
    /// How many of the script's invocations come before it.
    position: usize,
    /// Where the last `cd` before it leads.
    folder: &'a Path,
    at: &'a Surroundings,
    /// How many programs in other languages lie between it and the line that was typed.
    depth: usize,
}

impl<'a> Step<'a> {
    /// The invocations whose output reaches it, the nearest first.
    fn feeders(self) -> impl Iterator<Item = &'a Invocation> {
        let nearest = |range: &Range<usize>| range.clone().rev().take(MAX_LOOKBACK);
        let indexes = nearest(&self.call.upstream).chain(nearest(&self.call.substituted));
        indexes.filter_map(move |index| self.script.invocations.get(index))
    }

    fn earlier(self) -> impl Iterator<Item = &'a Invocation> {
        self.script.invocations.iter().take(self.position).rev().take(MAX_LOOKBACK)
    }
}

pub fn reasons(script: &Script, at: &Surroundings) -> Vec<Reason> {
    reasons_at_depth(script, at, 0)
}

fn reasons_at_depth(script: &Script, at: &Surroundings, depth: usize) -> Vec<Reason> {
    let mut matched = vec![false; RULEBOOK.rules.len()];
    let folders = folders(script, at);
    let redirections = redirections(script);
    let redirections = redirections.iter().map(|(position, call)| (*position, call));
    for (position, call) in script.invocations.iter().enumerate().chain(redirections) {
        let folder = folders.iter().rfind(|(after, _)| *after < position);
        let folder = folder.map_or(&at.working_dir, |(_, folder)| folder);
        mark_matches(Step { call, script, position, folder, at, depth }, MAX_RUNNERS, &mut matched);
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
        let call = Invocation { words, ..step.call.clone() };
        mark_matches(Step { call: &call, ..step }, 0, matched);
    }
    for start in RULEBOOK.runners.iter().filter_map(|runner| runner.last_verb(step)) {
        let mut words = step.call.words[start..].to_vec();
        // `npx prisma@5` runs prisma.
        if let Some(version) = words[0].text.rfind('@').filter(|at| *at > 0) {
            words[0].text.truncate(version);
        }
        let call = Invocation { words, ..step.call.clone() };
        mark_matches(Step { call: &call, ..step }, runners_left, matched);
    }
}

/// The command that `c='rm -r'; $c x` comes to.
fn named_by_variable(step: Step<'_>) -> Option<Vec<Word>> {
    let ("", name, "") = variables::split(&step.call.words[0].text)? else { return None };
    let value = variables::values(name, step.script).last()?;
    let words =
        value.text.split_whitespace().map(|text| Word { text: text.to_owned(), ..Word::default() });
    let words: Vec<_> = words.chain(step.call.arguments().iter().cloned()).collect();
    (!words.is_empty()).then_some(words)
}

/// Each `cd`, by its position, with the folder that it leads to.
fn folders(script: &Script, at: &Surroundings) -> Vec<(usize, PathBuf)> {
    let mut folders: Vec<(usize, PathBuf)> = Vec::new();
    for (position, call) in script.invocations.iter().enumerate() {
        if matches!(call.program(), "cd" | "pushd") {
            let from = folders.last().map_or(&at.working_dir, |(_, folder)| folder);
            let to = paths::resolve(call.operands().next().unwrap_or("~"), from, at);
            if to.as_os_str().len() <= MAX_FOLDER_BYTES {
                folders.push((position, to));
            }
        }
    }
    folders
}

/// Redirections as calls of programs named `>` and `>>`, so that rules can speak of them.
fn redirections(script: &Script) -> Vec<(usize, Invocation)> {
    let calls = script.written.iter().map(|file| {
        let text = if file.appends { ">>" } else { ">" }.to_owned();
        let words = vec![Word { text, ..Word::default() }, file.target.clone()];
        (file.position, Invocation { words, ..Invocation::default() })
    });
    calls.collect()
}

/// It asks for help or for a dry run.
fn only_shows(call: &Invocation) -> bool {
    if matches!(call.arguments(), [only] if lists("--help --version", &only.text)) {
        return true;
    }
    // These pass the option on or, on BSD, take it for a file's name and carry on.
    let ignores_it = call.is_wrapper
        || call.has_argument("-")
        || lists("rm chmod chown chgrp cp mv tee find kill", call.program());
    let shows = "--help -help --dry-run --dryrun --dry-run=true --dry-run=client --dry-run=server";
    !ignores_it && call.options().any(|option| lists(shows, option))
}
