//! The steps of a line such as `a && b; c`, and what follows from the first ones having run.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::rulebook::Mend;
use super::scene::Scene;
use super::suspect::Suspect;
use super::tables;
use crate::syntax::{Construct, Invocation, Item};
use crate::text::lists;

pub struct Step {
    /// With the operator that ends it.
    pub span: Range<usize>,
    /// It follows `||` or `&`, so the step before it need not have succeeded.
    pub is_alternative: bool,
}

/// The steps up to the one that holds the byte `at`.
pub fn up_to(scene: &Scene<'_>, at: usize) -> Vec<Step> {
    let mut steps = vec![Step { span: 0..scene.line.len(), is_alternative: false }];
    for part in scene.script.outline.iter().filter(|part| part.span.end <= at) {
        let is_operator = matches!(part.item, Item::Syntax(Construct::Operator));
        let Some(rest) = scene.line.get(part.span.end..) else { break };
        if is_operator && lists("&& ; || & and or", &part.text) {
            let start = scene.line.len() - rest.trim_start().len();
            steps.last_mut().into_iter().for_each(|last| last.span.end = start);
            let is_alternative = lists("|| & or", &part.text);
            steps.push(Step { span: start..scene.line.len(), is_alternative });
        }
    }
    steps
}

/// A `cd` that has moved the shell already, and would lead elsewhere a second time.
fn is_spent_cd(scene: &Scene<'_>, call: &Invocation) -> bool {
    let target = call.operands().next().unwrap_or("~");
    let is_here = Path::new(target).is_relative()
        && scene.working_dir.ends_with(target.trim_start_matches("./"));
    lists("cd pushd", call.program()) && (is_here || target == "-" || target.starts_with(".."))
}

fn leaves_files(call: &Invocation) -> bool {
    tables::has("step", "only-looks", call.program())
        || call.is_among("git-status git-log git-diff git-show git-add git-commit")
}

/// The folder that the command after `earlier` runs in, if the disk shows it as that would find it.
pub fn dir_after(scene: &Scene<'_>, earlier: &[Invocation]) -> Option<PathBuf> {
    let mut dir = scene.working_dir.to_owned();
    for call in earlier.iter().filter(|call| !call.is_wrapper) {
        if lists("cd pushd", call.program()) {
            if !(scene.has_run && is_spent_cd(scene, call)) {
                let target = call.operands().next().unwrap_or("~");
                dir = scene.resolve(&dir, target).filter(|dir| dir.is_dir())?;
            }
        } else if !scene.has_run && !leaves_files(call) {
            return None;
        }
    }
    Some(dir)
}

/// The mended line, less the steps before the fault that have run and should not run twice.
pub fn without_what_ran(scene: &Scene<'_>, mends: &[Mend]) -> Option<String> {
    let (first, line) = (mends.first()?, &mends.last()?.line);
    let steps = up_to(scene, first.at);
    let (failed, before) = steps.split_last()?;
    // A later mend may have reached back, to a step that then did not succeed.
    let is_untouched = line.get(..failed.span.start) == scene.line.get(..failed.span.start);
    if before.is_empty() || !is_untouched || steps.iter().any(|step| step.is_alternative) {
        return Some(line.clone());
    }
    let calls: Vec<_> = Suspect::all(scene).filter(|call| !call.invocation.is_wrapper).collect();
    let has = |step: &Step, test: &dyn Fn(&Suspect<'_>) -> bool| {
        calls.iter().any(|call| step.span.contains(&call.span().start) && test(call))
    };
    let is =
        |kind, call: &Suspect<'_>| call.scopes.iter().any(|it| tables::has("step", kind, &it.name));
    let repeats = |call: &Suspect<'_>| {
        !is_spent_cd(scene, call.invocation)
            && (is("only-looks", call) || is("repeats", call) || call.fits("mkdir -p"))
            && !call.fits("git checkout|switch -b|-c")
    };
    let appends = |step: &Step| {
        let mut files = scene.script.written.iter();
        files.any(|file| file.appends && step.span.contains(&file.target.span.start))
    };
    let is_spent = |step: &Step| appends(step) || has(step, &|call| !repeats(call));
    let Some(last_spent) = before.iter().rposition(is_spent) else { return Some(line.clone()) };
    // Unless the fault is known to have been reached, a step that may have failed stays as a guard.
    let may_fail = |call: &Suspect<'_>| !is("seldom-fails", call);
    let was_reached = scene.output.is_some() || scene.exit == Some(127);
    let (spent, rest) = (&before[..=last_spent], &line[before[last_spent].span.end..]);
    if !was_reached && spent.iter().any(|step| has(step, &may_fail)) {
        return Some(line.clone());
    }
    let still_moves = |call: &Suspect<'_>| lists("cd pushd", call.name()) && repeats(call);
    let kept = spent.iter().filter(|step| has(step, &still_moves));
    let kept: String = kept.map(|step| &scene.line[step.span.clone()]).collect();
    Some(kept + rest.strip_prefix("and ").unwrap_or(rest))
}
