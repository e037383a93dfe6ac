//! Repairs of a failed command that need no model, and run nothing.
//!
//! A repair differs from the line, passes `check`, and neither forces a push nor resets hard. The
//! rules are in `rules/`, and `docs/contributing.md` describes their format.

mod edit;
mod finders;
mod machine;
mod output;
mod rulebook;
mod scene;
mod steps;
mod suspect;
mod tables;
#[cfg(test)]
mod tests;

use std::path::Path;

use machine::{Machine, ThisMachine};
use rulebook::Mend;
use scene::Scene;

use crate::error::Result;
use crate::event::Observer;
use crate::review;
use crate::syntax::{Dialect, Script};
use crate::text::escape::is_hidden;

/// Each rule reads the line again, and nobody types more than this by hand.
const LONGEST_LINE: usize = 4000;
const MOST_MENDS: usize = 6;
const MOST_CANDIDATES: usize = 4;

pub struct Failure<'a> {
    pub line: &'a str,
    pub exit: Option<i32>,
    /// As the user saw it, if it was captured.
    pub output: Option<&'a str>,
    /// Where the repair would run.
    pub working_dir: &'a Path,
    /// A `cd` in the line led there, and so is not what failed.
    pub has_moved: bool,
}

pub struct Repair {
    pub command: String,
    /// One sentence on what was wrong.
    pub reason: String,
}

/// The repair that a rule is sure of.
pub fn repair(
    failure: &Failure<'_>,
    machine: &review::Machine,
    observer: &dyn Observer,
) -> Result<Option<Repair>> {
    let found = search(failure, &ThisMachine::new(machine, observer))?;
    Ok(found.map(|(command, mends)| {
        let reasons: Vec<_> = mends.iter().map(|mend| mend.reason.as_str()).collect();
        Repair { command, reason: reasons.join(" ") }
    }))
}

/// The repaired line, and the mends that lead to it.
fn search(failure: &Failure<'_>, machine: &dyn Machine) -> Result<Option<(String, Vec<Mend>)>> {
    // 129 to 159 are signals, save that git exits with 129 for a wrong usage.
    if matches!(failure.exit, Some(0 | 130..=159)) || failure.line.len() > LONGEST_LINE {
        return Ok(None);
    }
    let scene = Scene::of_failure(failure, machine);
    for first in rulebook::mends(&scene).take(MOST_CANDIDATES) {
        let mends = with_further_mends(first, &scene);
        let Some(command) = steps::without_what_ran(&scene, &mends) else { continue };
        let hides_more = command.chars().any(|c| is_hidden(c) && !failure.line.contains(c));
        if !["", failure.line.trim()].contains(&command.trim())
            && !hides_more
            && !loses_history(&command, machine.dialect())
            && machine.passes_check(&command)?
        {
            return Ok(Some((command, mends)));
        }
    }
    Ok(None)
}

/// The first slip in a line hides the others, so each mended line is examined again.
fn with_further_mends(first: Mend, failed: &Scene<'_>) -> Vec<Mend> {
    let mut mends = vec![first];
    while let Some(last) = mends.last().filter(|last| !last.is_final && mends.len() < MOST_MENDS) {
        let scene = failed.with_untried(&last.line);
        let is_new = |next: &Mend| {
            next.line != failed.line && mends.iter().all(|earlier| earlier.line != next.line)
        };
        let Some(next) = rulebook::mends(&scene).find(is_new) else { break };
        mends.push(next);
    }
    mends
}

fn loses_history(line: &str, dialect: Dialect) -> bool {
    Script::parse(line, dialect).invocations.iter().any(|call| {
        let forces = call.has("-f|--force-with-lease|--mirror")
            || call.operands().any(|refspec| refspec.starts_with('+'));
        (call.is_among("git-push") && forces) || (call.is_among("git-reset") && call.has("--hard"))
    })
}
