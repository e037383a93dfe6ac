//! One report out of the overlay, the estimate and git.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Change, Gap, Kind, Report, Setting, estimate, in_git, overlay, programs, variables};
use crate::error::Result;
use crate::event::Observer;
use crate::os::git::Repository;
use crate::review::Review;

/// Keeps any configured time from overflowing a deadline.
const LONGEST: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, PartialEq)]
pub struct Budget {
    overlay: Duration,
    /// For the estimate, and for git.
    looking: Duration,
}

impl Budget {
    /// For a preview that nobody asked for.
    pub fn glance(setting: &Setting) -> Self {
        Self::of(setting.summary_timeout)
    }

    pub fn full(setting: &Setting) -> Self {
        Self::of((setting.tool_timeout / 2).max(setting.summary_timeout))
    }

    fn of(time: Duration) -> Self {
        let third = time.min(LONGEST) / 3;
        Self { overlay: third * 2, looking: third }
    }
}

pub fn changes(
    review: &Review<'_>,
    setting: &Setting,
    budget: Budget,
    observer: &dyn Observer,
) -> Result<Report> {
    let (line, script) = (review.line(), review.script());
    if script.is_excessive {
        return Ok(Report::not_run("it is too long or too deeply nested"));
    }
    let mut report = if review.denied_by().is_some() {
        Report::not_run("it matches [safety] deny")
    } else if review.rating().is_catastrophic {
        Report::not_run("it is too destructive even for a preview")
    } else {
        // git writes at the top of its repository, wherever it is called.
        let repository = Repository::around(&setting.folder).filter(|_| script.calls("git"));
        let root = repository.map_or(setting.folder.clone(), |repository| repository.top);
        overlay::run(line, &root, setting, budget.overlay, observer)?
    };
    report.is_by_git = programs::only_git_writes(script);
    setting.options.shadows(script).for_each(|gap| report.add_gap(gap));
    programs::beyond_files(script).for_each(|gap| report.add_gap(gap));
    variables::unset(line, script).for_each(|name| report.add_gap(Gap::Unset(name.to_owned())));
    if !report.is_complete() {
        let mut estimate =
            estimate::changes(script, setting, Instant::now() + budget.looking, observer)?;
        setting.options.unheeded(script).into_iter().for_each(|gap| estimate.add_gap(gap));
        if report.gaps.iter().all(|gap| matches!(gap, Gap::Failed { .. })) {
            // It will most likely fail for real too, but undo must not count on that.
            let mut whole = report.clone();
            merge(&mut whole, estimate);
            report.if_it_goes_on = Some(Box::new(whole));
        } else {
            merge(&mut report, estimate);
        }
    }
    report.thin_out_gaps();
    report.changes.sort_by(|one, other| one.path.cmp(&other.path));
    for detail in report.changes.iter_mut().filter_map(|change| change.detail.as_mut()) {
        *detail = setting.secrets.masker.mask(detail).into_owned();
    }
    Ok(report)
}

/// As [`changes`], with what git could bring back.
pub fn with_git(
    review: &Review<'_>,
    setting: &Setting,
    budget: Budget,
    observer: &dyn Observer,
) -> Result<Report> {
    let mut report = changes(review, setting, budget, observer)?;
    report.not_in_git = in_git::count_missing(&report, Instant::now() + budget.looking, observer)?;
    Ok(report)
}

fn merge(report: &mut Report, estimate: Report) {
    let was_stopped =
        report.gaps.iter().any(|gap| gap.is_a_limit() || matches!(gap, Gap::NotRun(_)));
    if was_stopped && estimate.is_complete() {
        // Half of a move would look like a deletion.
        report.changes.clear();
    }
    let foreseen: HashSet<_> = estimate.changes.iter().flat_map(Change::paths).collect();
    let rewritten = estimate.changes.iter().filter(|change| !change.kind.keeps_content());
    let rewritten: HashSet<_> = rewritten.flat_map(Change::paths).collect();
    report.changes.retain(|change| match change.kind {
        Kind::Times => !foreseen.contains(&*change.path),
        Kind::Mode => !rewritten.contains(&*change.path),
        _ => true,
    });
    let seen: HashSet<_> = report.changes.iter().flat_map(Change::paths).collect();
    let unseen: Vec<_> = estimate.changes.into_iter().filter_map(|it| unseen(it, &seen)).collect();
    report.changes.extend(unseen);
    estimate.gaps.into_iter().for_each(|gap| report.add_gap(gap));
}

/// What an estimated change adds to those that were seen, which of a rename may be one end.
fn unseen(change: Change, seen: &HashSet<&Path>) -> Option<Change> {
    match (seen.contains(&*change.path), change.source().map(|from| (from, seen.contains(from)))) {
        (true, Some((from, false))) => Some(Change {
            is_dir: change.is_dir,
            lost: change.size,
            ..Change::estimated(from.to_owned(), Kind::Deleted)
        }),
        (true, _) => None,
        (false, Some((_, true))) => {
            let kind = if change.lost.is_some() { Kind::Modified } else { Kind::Created };
            Some(Change { kind, ..change })
        }
        (false, _) => Some(change),
    }
}
