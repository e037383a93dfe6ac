//! One report out of the overlay, the estimate and git.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use rust_i18n::t;

use super::{
    Change, Gap, Kind, Loss, Report, Setting, estimate, in_git, overlay, programs, variables,
};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::git::Repository;
use crate::review::Review;

/// Keeps any configured time from overflowing a deadline.
const LONGEST: Duration = Duration::from_secs(3600);

/// Past this many changes, a glance over an overlay would run out of time.
const MOST_TRIED: usize = 2000;

/// When the command is tried over an overlay.
#[derive(Clone, Copy, PartialEq)]
pub enum Trial {
    Always,
    /// Unless its words tell all, and it changes very many files.
    IfQuick,
    /// Unless its words tell all.
    IfNeeded,
    Never,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Budget {
    pub trial: Trial,
    overlay: Duration,
    /// For the estimate, and for git.
    looking: Duration,
}

impl Budget {
    /// For a preview that nobody asked for.
    pub fn glance(setting: &Setting, trial: Trial) -> Self {
        let time = setting.summary_timeout.min(LONGEST);
        Self { trial, overlay: time * 2 / 3, looking: time }
    }

    pub fn full(setting: &Setting, trial: Trial) -> Self {
        let third = (setting.tool_timeout / 2).max(setting.summary_timeout).min(LONGEST) / 3;
        Self { trial, overlay: third * 2, looking: third.max(Self::glance(setting, trial).looking) }
    }

    /// For a line that the user waits on. Looking at files costs less than the command's own work on them.
    pub fn typed(setting: &Setting, trial: Trial) -> Self {
        Self { looking: Self::full(setting, trial).looking, ..Self::glance(setting, trial) }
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
        return Ok(Report::not_run(t!("it is too long or too deeply nested")));
    }
    let by_words = || {
        let (deadline, moves_whole) =
            (Instant::now() + budget.looking, budget.trial != Trial::Always);
        let mut estimate = estimate::changes(script, setting, deadline, moves_whole, observer)?;
        setting.options.unheeded(script).into_iter().for_each(|gap| estimate.add_gap(gap));
        Ok::<_, Error>(estimate)
    };
    let mut estimate = (budget.trial != Trial::Always).then(by_words).transpose()?;
    let will_do = |estimate: &mut Report| match budget.trial {
        Trial::IfQuick if estimate.changes.len() <= MOST_TRIED => {
            estimate.is_complete() && estimate.changes.iter().any(|change| change.is_whole)
        }
        Trial::Never => true,
        _ => estimate.is_complete(),
    };
    let mut report = match estimate.take_if(will_do) {
        Some(estimate) => estimate,
        None => tried(review, setting, budget.overlay, observer)?,
    };
    setting.options.shadows(script).for_each(|gap| report.add_gap(gap));
    programs::beyond_files(script).for_each(|gap| report.add_gap(gap));
    variables::unset(line, script).for_each(|name| report.add_gap(Gap::Unset(name.to_owned())));
    report.is_by_git = programs::only_git_writes(script);
    report.names_may_differ =
        !programs::works_on_files(script) || variables::words(script).any(|word| word.expands);
    // Undo reaches a file's other names through the file itself.
    let saw_all = report.gaps.iter().all(|gap| matches!(gap, Gap::LinkedOutside(_)));
    if !report.is_by_words && (!saw_all || estimate::chance::sways(script)) {
        let estimate = estimate.map_or_else(by_words, Ok)?;
        if saw_all || report.gaps.iter().all(|gap| matches!(gap, Gap::Failed { .. })) {
            // It will most likely go the same way for real, but undo must not count on that.
            let mut whole = report.clone();
            merge(&mut whole, estimate);
            report.if_it_goes_on = Some(Box::new(whole));
        } else {
            merge(&mut report, estimate);
        }
    } else if !report.is_by_words && programs::works_on_files(script) {
        // A step can fail unnoticed over the overlay, and work for real.
        report.allow_for(Report { gaps: Vec::new(), ..estimate.map_or_else(by_words, Ok)? });
    }
    if script.calls("touch") {
        let folders = report.changes.iter().filter(|it| it.is_dir && it.kind == Kind::Times);
        let folders: Vec<_> = folders.map(|it| it.path.clone()).collect();
        folders.into_iter().for_each(|folder| report.stake(folder, Loss::Attributes));
    }
    report.thin_out_gaps();
    report.changes.sort_by(|one, other| one.path.cmp(&other.path));
    for detail in report.changes.iter_mut().filter_map(|change| change.detail.as_mut()) {
        *detail = setting.secrets.masker.mask(detail).into_owned();
    }
    Ok(report)
}

fn tried(
    review: &Review<'_>,
    setting: &Setting,
    limit: Duration,
    observer: &dyn Observer,
) -> Result<Report> {
    if review.denied_by().is_some() {
        return Ok(Report::not_run(t!("it matches [safety] deny")));
    } else if review.rating().is_catastrophic {
        return Ok(Report::not_run(t!("it is too destructive even for a preview")));
    }
    // git writes at the top of its repository, wherever it is called.
    let repository = Repository::around(&setting.folder).filter(|_| review.script().calls("git"));
    let root = repository.map_or(setting.folder.clone(), |repository| repository.top);
    overlay::run(review.line(), &root, setting, limit, observer)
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
    report.is_by_words = was_stopped && report.changes.is_empty();
    let foreseen: HashSet<_> = estimate.changes.iter().flat_map(Change::paths).collect();
    let rewritten = estimate.changes.iter().filter(|change| !change.kind.keeps_content());
    let rewritten: HashSet<_> = rewritten.flat_map(Change::paths).collect();
    report.changes.retain(|change| match change.kind {
        Kind::Times => !foreseen.contains(&*change.path),
        Kind::Mode => !rewritten.contains(&*change.path),
        _ => true,
    });
    let seen: HashSet<_> = report.changes.iter().flat_map(Change::paths).collect();
    let unseen: Vec<_> =
        estimate.changes.iter().filter_map(|it| unseen(it.clone(), &seen)).collect();
    report.changes.extend(unseen);
    report.allow_for(estimate);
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
