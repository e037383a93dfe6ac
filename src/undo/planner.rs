//! What the gate says of a command's files, and saving them once it may run.

use std::cell::RefCell;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Plan, Record, later, previewed};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::paths;
use crate::review::Review;
use crate::review::preview::changes::{self, Budget};
use crate::review::preview::programs::{self, FileUse};
use crate::review::preview::{
    Change, Gap, Kind, Report, Setting, ShellOptions, files, overlay, shown,
};
use crate::syntax::{Dialect, Script};
use crate::undo;

/// After this long at the question, the files may no longer be those that were previewed.
const FRESH_FOR: Duration = Duration::from_millis(500);

/// A program finds fault with its arguments before it starts on its work.
const TRIAL: Duration = Duration::from_millis(400);

/// What is shown with the question.
pub struct Consequences {
    pub summary: Option<String>,
    /// Why the summary may not be the whole truth.
    pub caveat: Option<String>,
    pub undo: Option<Promise>,
}

impl Consequences {
    /// For a tool that writes one file, whose diff says the rest.
    pub fn of_a_file_change(path: &Path) -> Self {
        let promise = match path.metadata().is_ok_and(|found| found.nlink() > 1) {
            true => Promise::Partial("its hard links outside this folder".into()),
            false => Promise::Whole,
        };
        Self { summary: None, caveat: None, undo: undo::is_on().then_some(promise) }
    }
}

pub enum Promise {
    Whole,
    /// With what is not covered.
    Partial(String),
    /// With the words that say so, and why.
    None(String),
}

enum Saved {
    Record(Box<Record>),
    NothingToLose,
    NotCovered,
}

#[derive(Clone)]
struct Seen {
    budget: Budget,
    line: String,
    report: Rc<Report>,
    /// Until when it is better used than made again.
    good_until: Instant,
}

pub struct UndoPlanner {
    setting: Setting,
    seen: RefCell<Option<Seen>>,
    /// Each command that was previewed, and the account of it for the transcript.
    accounts: RefCell<Vec<(String, String)>>,
}

impl UndoPlanner {
    /// For commands that the shell at `shell` runs in `folder`.
    pub fn new(folder: &Path, shell: &Path, dialect: Dialect, config: &Config) -> Self {
        let setting = Setting {
            folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
            shell: shell.to_owned(),
            dialect,
            options: ShellOptions::default(),
            secrets: config.secrets.clone(),
            tool_timeout: config.settings.safety.tool_timeout,
            summary_timeout: config.settings.safety.summary_timeout,
        };
        Self { setting, seen: RefCell::default(), accounts: RefCell::default() }
    }

    /// For a command that the shell whose hook has called us will run itself.
    pub fn in_the_calling_shell(mut self) -> Self {
        self.setting.options = ShellOptions::of_the_caller(self.setting.dialect);
        self
    }

    pub fn folder(&self) -> &Path {
        &self.setting.folder
    }

    /// Whether its files are saved before it runs.
    pub fn covers(&self, review: &Review<'_>) -> bool {
        let (line, script) = (review.line(), review.script());
        !programs::shreds(script)
            && (programs::works_on_files(script) || previewed::has(self.folder(), line))
            && undo::is_on()
    }

    /// The preview that the user asked for, which also earns the command an undo.
    pub fn preview(&self, review: &Review<'_>, observer: &dyn Observer) -> Result<Rc<Report>> {
        let report = self.look(review, Budget::full(&self.setting), observer)?;
        previewed::set(self.folder(), review.line(), true);
        Ok(report)
    }

    /// The last thing that a command says on stderr, when it is tried for a moment over an overlay.
    pub fn complaint(
        &self,
        review: &Review<'_>,
        observer: &dyn Observer,
    ) -> Result<Option<String>> {
        observer.waiting("trying it");
        // Only a failure is told of, and that of an early stage of a pipeline would not count as one.
        let line = format!("{}\nexit 1", review.line());
        let report = overlay::run(&line, self.folder(), &self.setting, TRIAL, observer)?;
        Ok(report
            .gaps
            .into_iter()
            .find_map(|gap| if let Gap::Failed { said, .. } = gap { Some(said) } else { None }))
    }

    fn look(
        &self,
        review: &Review<'_>,
        budget: Budget,
        observer: &dyn Observer,
    ) -> Result<Rc<Report>> {
        observer.waiting("previewing");
        let (line, started) = (review.line(), Instant::now());
        let report = Rc::new(changes::with_git(review, &self.setting, budget, observer)?);
        let good_until = Instant::now() + FRESH_FOR.max(started.elapsed() * 3);
        self.seen.replace(Some(Seen {
            budget,
            line: line.to_owned(),
            report: report.clone(),
            good_until,
        }));
        let mut accounts = self.accounts.borrow_mut();
        accounts.retain(|(earlier, _)| earlier != line);
        accounts.push((line.to_owned(), report.account(line, self.folder())));
        Ok(report)
    }

    fn seen(&self, line: &str) -> Option<Rc<Report>> {
        self.seen.borrow().as_ref().filter(|seen| seen.line == line).map(|seen| seen.report.clone())
    }

    pub fn consequences(
        &self,
        review: &Review<'_>,
        observer: &dyn Observer,
    ) -> Result<Consequences> {
        let (line, script) = (review.line(), review.script());
        let report = match self.seen(line) {
            None if programs::works_on_files(script) => {
                Some(self.look(review, Budget::glance(&self.setting), observer)?)
            }
            seen => seen,
        };
        let Some(report) = report else {
            let undo = match programs::beyond_files(script).next() {
                _ if programs::shreds(script) => self.promise(review, &Report::default()),
                _ if self.covers(review) => {
                    Some(Promise::Partial("what its preview did not show".into()))
                }
                Some(gap) => {
                    Some(Promise::None(format!("no, since {}", gap.describe(self.folder()))))
                }
                None => Some(Promise::None("not without a preview".into())),
            };
            return Ok(Consequences {
                summary: None,
                caveat: None,
                undo: undo.filter(|_| undo::is_on()),
            });
        };
        let caveat = report.main_gap().map(|gap| {
            let label = if report.is_estimate() { "an estimate" } else { "incomplete" };
            format!("{label}: {}", gap.describe(self.folder()))
        });
        Ok(Consequences {
            summary: Some(report.summary()),
            caveat,
            undo: self.promise(review, &report).filter(|_| undo::is_on()),
        })
    }

    /// `None` where there is nothing to take back.
    fn promise(&self, review: &Review<'_>, report: &Report) -> Option<Promise> {
        let script = review.script();
        if programs::shreds(script) {
            return Some(Promise::None("no, since no copy is kept of what is shredded".into()));
        }
        let report = report.at_worst();
        let uncovered = uncovered(script, report, self.folder());
        match (
            Plan::new(report, programs::file_use(script, review.machine.definitions())),
            uncovered,
        ) {
            (Err(obstacle), _) => Some(Promise::None(format!("no, {}", obstacle.message))),
            (Ok(_), None) if report.is_empty() => None,
            (Ok(_), Some(what)) if report.is_empty() => {
                Some(Promise::None(format!("no, it cannot cover {what}")))
            }
            (Ok(_), Some(what)) => Some(Promise::Partial(what)),
            (Ok(_), None) => Some(Promise::Whole),
        }
    }

    /// Saves what `line` will lose. `label` names it in the store, and holds no secret.
    /// Unless it `is_certain` that `line` is what will run, everything is copied, and undo will
    /// throw nothing away.
    pub fn save(
        &self,
        review: &Review<'_>,
        label: &str,
        is_certain: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Record>> {
        let saved = self.try_to_save(review, label, is_certain, observer);
        if is_certain && !saved.as_ref().is_err_and(Error::ends_the_run) {
            let has_undo = matches!(saved, Ok(Saved::Record(_) | Saved::NothingToLose));
            later::note(self.folder(), review, has_undo);
        }
        saved.map(|saved| if let Saved::Record(record) = saved { Some(*record) } else { None })
    }

    fn try_to_save(
        &self,
        review: &Review<'_>,
        label: &str,
        is_certain: bool,
        observer: &dyn Observer,
    ) -> Result<Saved> {
        let (line, script) = (review.line(), review.script());
        let was_shown = self.seen(line).is_some() && !programs::shreds(script);
        let is_covered = if was_shown { undo::is_on() } else { self.covers(review) };
        if !is_covered {
            return Ok(Saved::NotCovered);
        }
        observer.waiting("saving for undo");
        let make = |budget| changes::changes(review, &self.setting, budget, observer).map(Rc::new);
        let fresh = self
            .seen
            .borrow()
            .clone()
            .filter(|it| it.line == line && Instant::now() < it.good_until);
        let glance = Budget::glance(&self.setting);
        let was_a_glance = fresh.as_ref().is_none_or(|seen| seen.budget == glance);
        let mut report = fresh.map_or_else(|| make(glance), |seen| Ok(seen.report))?;
        let has = |is_it: fn(&Gap) -> bool| report.gaps.iter().any(is_it);
        // An estimate that has followed every part will do, unless the user has seen better.
        let wants_more = has(|gap| matches!(gap, Gap::Unknown(_) | Gap::ShellOption(_)))
            || previewed::has(self.folder(), line);
        if was_a_glance && wants_more && has(|gap| matches!(gap, Gap::OutOfTime | Gap::NotRun(_))) {
            report = make(Budget::full(&self.setting))?;
        }
        previewed::set(self.folder(), line, false);
        let report = report.at_worst();
        if report.is_empty() {
            let is_sure = uncovered(script, report, self.folder()).is_none();
            return Ok(if is_sure { Saved::NothingToLose } else { Saved::NotCovered });
        }
        let file_use = if is_certain {
            programs::file_use(script, review.machine.definitions())
        } else {
            FileUse::MayWrite
        };
        let uncovered = uncovered(script, report, self.folder())
            .or_else(|| (!is_certain).then(|| "any other line that bash ran in its place".into()));
        let record = Plan::new(report, file_use)?.save(label, uncovered, observer)?;
        Ok(Saved::Record(Box::new(record)))
    }

    /// As [`UndoPlanner::save`], for a command that is about to run. If the gate `has_promised` an
    /// undo that now fails, the user agreed to something else, so that is an error.
    pub fn protect(
        &self,
        review: &Review<'_>,
        label: &str,
        has_promised: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Record>> {
        let shown = self.seen(review.line()).filter(|_| has_promised);
        let promise = shown.and_then(|report| self.promise(review, &report));
        let saved = self.save(review, label, true, observer);
        observer.waiting_is_over();
        match (saved, promise) {
            (Err(error), Some(Promise::None(_))) if !error.ends_the_run() => Ok(None),
            (Err(error), promise) => do_without(error, promise.is_some(), observer),
            (saved, _) => saved,
        }
    }

    /// The same for a file that is about to be written whole, and the folders that it needs.
    pub fn protect_file(
        &self,
        path: &Path,
        label: &str,
        has_promised: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Record>> {
        if !undo::is_on() {
            return Ok(None);
        }
        let folders = path.ancestors().skip(1).take_while(|dir| !dir.exists());
        let folders = folders
            .map(|dir| Change { is_dir: true, ..Change::estimated(dir.to_owned(), Kind::Created) });
        let lost = path.metadata().ok().map(|found| found.len());
        let kind = if lost.is_some() { Kind::Modified } else { Kind::Created };
        let linked = path.metadata().ok().filter(|found| found.nlink() > 1).and_then(|found| {
            let deadline = Instant::now() + self.setting.summary_timeout;
            files::hard_links(self.folder(), deadline).remove(&files::id_of(&found))
        });
        let others = linked.into_iter().flatten().filter(|name| name != path);
        let names = others.chain([path.to_owned()]);
        let changes = folders
            .chain(names.map(|it| Change { lost, ..Change::estimated(it, kind.clone()) }))
            .collect();
        let plan = Plan::new(&Report { changes, ..Report::default() }, FileUse::MayWrite);
        let saved = plan.and_then(|plan| plan.save(label, None, observer));
        saved.map(Some).or_else(|error| do_without(error, has_promised, observer))
    }

    /// The previews since the last call, each with its command.
    pub fn take_accounts(&self) -> Vec<(String, String)> {
        self.accounts.take()
    }
}

fn do_without(error: Error, was_promised: bool, observer: &dyn Observer) -> Result<Option<Record>> {
    if error.ends_the_run() {
        return Err(error);
    } else if was_promised {
        let message =
            format!("nothing was done, since undo could not be prepared: {}", error.message);
        return Err(Error::failed(message).hint("Mend that, or pass --yes to go on with no undo."));
    }
    observer.warn(&format!("there will be no undo: {}", error.message));
    Ok(None)
}

/// What an undo of this report would leave as the command left it.
fn uncovered(script: &Script, report: &Report, folder: &Path) -> Option<String> {
    let mut parts: Vec<_> = report.gaps.iter().filter_map(|gap| gap.uncovered(folder)).collect();
    parts.extend(report.unforeseen().into_iter().map(|path| shown(path, folder)));
    let holds_store = paths::data_dir().is_ok_and(|dir| dir.starts_with(folder));
    if holds_store && script.calls("find") {
        parts.push("what find does to the undo store, which is below this folder".into());
    }
    parts.dedup();
    (!parts.is_empty()).then(|| parts.join(", or "))
}
