//! What the gate says of a command's files, and saving them once it may run.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rust_i18n::t;

use super::plan::{Plan, Terms};
use super::promise::{Consequences, Extent, Promise, uncovered};
use super::room::Room;
use super::{Record, later, previewed, store};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::language;
use crate::review::Review;
use crate::review::preview::changes::{self, Budget, Trial};
use crate::review::preview::programs::{self, FileUse};
use crate::review::preview::{Change, Gap, Kind, Loss, Report, Setting, ShellOptions, overlay};
use crate::syntax::Dialect;
use crate::text::size;
use crate::undo;

/// After this long at the question, the files may no longer be those that were previewed.
const FRESH_FOR: Duration = Duration::from_millis(500);

/// A program finds fault with its arguments before it starts on its work.
const TRIAL: Duration = Duration::from_millis(400);

/// Whoever deletes this much may be trying to make room. It is also all that a typed `mv` waits to have copied.
const LARGE: u64 = 100_000_000;
const MANY: usize = 1000;
/// A log that is longer is not copied for each line that is typed into it.
const LONGEST_APPENDED: u64 = 10_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// It has passed the gate, with this promise.
    Agreed(Extent),
    /// The same, but another line may run in its place. Everything is copied, and undo throws nothing away.
    Guessed,
    /// The user has typed it and waits, and is told only what matters.
    Typed,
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
    /// The user's own shell runs the command, with its aliases.
    has_aliases: bool,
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
        Self { setting, has_aliases: false, seen: RefCell::default(), accounts: RefCell::default() }
    }

    /// For a command that the shell whose hook has called us will run itself.
    pub fn in_the_calling_shell(mut self) -> Self {
        self.setting.options = ShellOptions::of_the_caller(self.setting.dialect);
        self.has_aliases = true;
        self
    }

    pub fn folder(&self) -> &Path {
        &self.setting.folder
    }

    fn spelt_out<'m>(&self, review: &Review<'m>) -> Option<Review<'m>> {
        self.has_aliases.then(|| review.spelt_out()).flatten()
    }

    /// When it may be tried unasked, or `None` if nothing is saved for it.
    fn trial(&self, review: &Review<'_>, occasion: Occasion) -> Option<Trial> {
        let script = review.script();
        Some(match occasion {
            _ if programs::shreds(script) => return None,
            _ if previewed::has(self.folder(), review.line()) => Trial::IfQuick,
            Occasion::Typed if !programs::may_destroy(script, self.folder()) => return None,
            Occasion::Typed if programs::works_on_files(script) => Trial::IfNeeded,
            _ if programs::works_on_files(script) => Trial::IfQuick,
            _ if programs::names_files(script) => Trial::Never,
            _ => return None,
        })
    }

    /// The preview that the user asked for, which also earns the command an undo.
    pub fn preview(&self, review: &Review<'_>, observer: &dyn Observer) -> Result<Rc<Report>> {
        let spelt_out = self.spelt_out(review);
        let review = spelt_out.as_ref().unwrap_or(review);
        let report = self.look(review, Budget::full(&self.setting, Trial::Always), observer)?;
        previewed::set(self.folder(), review.line(), true);
        Ok(report)
    }

    /// The last thing that a command says on stderr, when it is tried for a moment over an overlay.
    pub fn complaint(
        &self,
        review: &Review<'_>,
        observer: &dyn Observer,
    ) -> Result<Option<String>> {
        observer.waiting(&t!("trying it"));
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
        observer.waiting(&t!("previewing"));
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

    fn seen(&self, line: &str) -> Option<Seen> {
        self.seen.borrow().clone().filter(|seen| seen.line == line)
    }

    pub fn consequences(
        &self,
        review: &Review<'_>,
        observer: &dyn Observer,
    ) -> Result<Consequences> {
        let spelt_out = self.spelt_out(review);
        let review = spelt_out.as_ref().unwrap_or(review);
        let (script, folder) = (review.script(), self.folder());
        let trial = self.trial(review, Occasion::Agreed(Extent::Nothing));
        let report = match (self.seen(review.line()), trial) {
            (None, Some(trial)) => {
                Some(self.look(review, Budget::glance(&self.setting, trial), observer)?)
            }
            (seen, _) => seen.map(|seen| seen.report),
        };
        // The words of a mixed line may show no file after all.
        let report = report.filter(|it| trial != Some(Trial::Never) || !it.is_empty());
        let undo = match (&report, programs::beyond_files(script).next()) {
            _ if !undo::is_on() => None,
            _ if programs::shreds(script) => {
                Some(Promise::None(t!("no, since no copy is kept of what is shredded").into()))
            }
            (Some(report), _) => self.promise(review, report.at_worst(), observer)?,
            (None, Some(gap)) => Some(Promise::None(
                t!("no, since %{cause}", cause = gap.describe(folder)).into_owned(),
            )),
            (None, None) => {
                programs::may_change_unnamed_files(script).then_some(Promise::AfterPreview)
            }
        };
        let Some(report) = report else {
            return Ok(Consequences { undo, ..Consequences::default() });
        };
        let caveat = report.main_gap().filter(|gap| !matches!(gap, Gap::Program(_))).map(|gap| {
            let label = if report.is_estimate() { t!("an estimate: ") } else { t!("incomplete: ") };
            format!("{label}{}", gap.describe(folder))
        });
        Ok(Consequences {
            summary: Some(report.summary()),
            names: report.first_names(folder),
            caveat,
            undo,
        })
    }

    fn promise(
        &self,
        review: &Review<'_>,
        report: &Report,
        observer: &dyn Observer,
    ) -> Result<Option<Promise>> {
        let plan = match self.plan(review, report, Occasion::Agreed(Extent::Nothing), observer) {
            Err(obstacle) if !obstacle.ends_the_run() => {
                return Ok(Some(Promise::None(
                    t!("no, %{cause}", cause = obstacle.message).into_owned(),
                )));
            }
            plan => plan?,
        };
        Ok(Some(match uncovered(review.script(), report, Some(&plan), self.folder()) {
            None if report.is_empty() => return Ok(None),
            Some(what) if report.is_empty() => {
                Promise::None(t!("no, it cannot cover %{what}", what = what).into_owned())
            }
            Some(what) => Promise::Partial(what),
            None if plan.shares_survivors => Promise::WithLaterEdits,
            None => Promise::Whole,
        }))
    }

    fn terms(&self, file_use: FileUse) -> Terms<'_> {
        Terms { folder: self.folder(), file_use, most_copied: u64::MAX, is_for_an_undo: false }
    }

    fn plan(
        &self,
        review: &Review<'_>,
        report: &Report,
        occasion: Occasion,
        observer: &dyn Observer,
    ) -> Result<Plan> {
        let terms = self.terms(match occasion {
            Occasion::Guessed => FileUse::MayWrite,
            _ => programs::file_use(review.script(), report, review.machine.definitions()),
        });
        let most_copied = if occasion == Occasion::Typed { LARGE } else { terms.most_copied };
        Plan::new(report, Terms { most_copied, ..terms }, observer)
    }

    /// Saves what a command that is about to run will lose. `label` names it in the store, and holds no
    /// secret. If a promise cannot be kept, the user agreed to something else, so that is an error.
    pub fn save(
        &self,
        review: &Review<'_>,
        label: impl FnOnce() -> String,
        occasion: Occasion,
        observer: &dyn Observer,
    ) -> Result<Option<Record>> {
        let spelt_out = self.spelt_out(review);
        let meant = spelt_out.as_ref().unwrap_or(review);
        let (record, has_undo) = match self.trial(meant, occasion).filter(|_| undo::is_on()) {
            Some(trial) => {
                let saved = self.try_to_save(meant, label, occasion, trial, observer);
                observer.waiting_is_over();
                saved.or_else(|error| {
                    do_without(error, occasion, observer).map(|()| (None, false))
                })?
            }
            None => (None, false),
        };
        // The journal tells of typed lines.
        if matches!(occasion, Occasion::Agreed(_)) || (has_undo && occasion == Occasion::Typed) {
            later::note(self.folder(), review, has_undo);
        }
        Ok(record)
    }

    /// The files as they are now, by a look that may be taken again with more time.
    fn current(
        &self,
        review: &Review<'_>,
        occasion: Occasion,
        trial: Trial,
        observer: &dyn Observer,
    ) -> Result<Rc<Report>> {
        let make = |budget| changes::changes(review, &self.setting, budget, observer).map(Rc::new);
        if occasion == Occasion::Typed {
            return make(Budget::typed(&self.setting, trial));
        }
        let (line, glance) = (review.line(), Budget::glance(&self.setting, trial));
        // Only a glance takes a large move for the one rename that it is.
        let will_do = |seen: &Seen| seen.budget == glance || seen.report.changes.len() <= MANY;
        let fresh =
            self.seen(line).filter(|seen| Instant::now() < seen.good_until && will_do(seen));
        let was_a_glance = fresh.as_ref().is_none_or(|seen| seen.budget == glance);
        let report = fresh.map_or_else(|| make(glance), |seen| Ok(seen.report))?;
        // An estimate that has followed every part will do.
        let is_short = report.gaps.iter().any(|gap| {
            gap.hides_files() || (matches!(gap, Gap::Program(_)) && trial != Trial::Never)
        });
        match was_a_glance
            && is_short
            && report.gaps.iter().any(|gap| matches!(gap, Gap::OutOfTime | Gap::NotRun(_)))
        {
            true => make(Budget::full(&self.setting, trial)),
            false => Ok(report),
        }
    }

    /// Also says whether the command has an undo, or needs none.
    fn try_to_save(
        &self,
        review: &Review<'_>,
        label: impl FnOnce() -> String,
        occasion: Occasion,
        trial: Trial,
        observer: &dyn Observer,
    ) -> Result<(Option<Record>, bool)> {
        observer.waiting(&t!("saving for undo"));
        let (script, folder, is_typed) =
            (review.script(), self.folder(), occasion == Occasion::Typed);
        let report = self.current(review, occasion, trial, observer)?;
        let report = report.at_worst();
        let lost: u64 = report.changes.iter().filter_map(|change| change.lost).sum();
        let only_creates = report.changes.iter().all(|change| change.kind == Kind::Created);
        if is_typed
            && ((lost > LONGEST_APPENDED && programs::only_appends(script))
                || (only_creates && report.changes.len() > MANY))
        {
            return Ok((None, false));
        }
        let plan =
            (!report.is_empty()).then(|| self.plan(review, report, occasion, observer)).transpose();
        let plan = match (plan, Room::give_way()?) {
            (Err(obstacle), 0) => return Err(obstacle),
            (Err(obstacle), freed) => {
                return Err(Error {
                    message: t!(
                        "%{cause}; %{size} of older changes are let go",
                        cause = obstacle.message,
                        size = size(freed)
                    )
                    .into_owned(),
                    ..obstacle
                });
            }
            (Ok(plan), 0) => plan,
            (Ok(plan), freed) => {
                observer.notice(&t!(
                    "the disk is nearly full, so undo lets go of %{size}",
                    size = size(freed)
                ));
                plan
            }
        };
        let mut missed = uncovered(script, report, plan.as_ref(), folder);
        let begin = |plan: Plan| {
            let mut record = Record::begin(folder.to_owned(), &label())?;
            let other_line = || t!("any other line that bash ran in its place").into();
            record.header.uncovered =
                missed.clone().or((occasion == Occasion::Guessed).then(other_line));
            plan.fill(record, observer)
        };
        let record = plan.map(begin).transpose()?;
        missed = record.as_ref().map_or(missed, |record| record.header.uncovered.clone());
        if let (Some(what), Occasion::Agreed(Extent::Whole)) = (&missed, occasion) {
            record.map(Record::discard).transpose()?;
            return Err(Error::failed(t!("it can no longer cover %{what}", what = what)));
        }
        previewed::set(folder, review.line(), false);
        match is_typed {
            true => tell_the_typist(report, record.as_ref(), folder, observer),
            false => record.iter().for_each(|record| tell_the_cost(record, observer)),
        }
        let has_undo = record.is_some() || missed.is_none();
        Ok((record, has_undo))
    }

    /// The same for a file that is about to be written whole, and the folders that it needs.
    pub fn save_file(
        &self,
        path: &Path,
        label: &str,
        promised: Extent,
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
        let changes =
            folders.chain([Change { lost, ..Change::estimated(path.to_owned(), kind) }]).collect();
        let mut report = Report { changes, ..Report::default() };
        report.stake(path.to_owned(), Loss::Content);
        let saved = Plan::new(&report, self.terms(FileUse::MayWrite), observer)
            .and_then(|plan| plan.fill(Record::begin(self.folder().to_owned(), label)?, observer))
            .inspect(|record| tell_the_cost(record, observer));
        saved
            .map(Some)
            .or_else(|error| do_without(error, Occasion::Agreed(promised), observer).map(|()| None))
    }

    /// The previews since the last call, each with its command.
    pub fn take_accounts(&self) -> Vec<(String, String)> {
        self.accounts.take()
    }
}

fn do_without(error: Error, occasion: Occasion, observer: &dyn Observer) -> Result<()> {
    let no_undo = t!("there will be no undo: %{cause}", cause = error.message);
    match occasion {
        _ if error.ends_the_run() => return Err(error),
        Occasion::Agreed(Extent::Part | Extent::Whole) => {
            let message = t!(
                "nothing was done, since undo could not be prepared: %{cause}",
                cause = error.message
            );
            return Err(
                Error::failed(message).hint(t!("Mend that, or pass --yes to go on with no undo."))
            );
        }
        Occasion::Typed => observer.notice(&format!("xchat: {no_undo}")),
        _ => observer.warn(&no_undo),
    }
    Ok(())
}

/// One line at most.
fn tell_the_typist(
    report: &Report,
    record: Option<&Record>,
    folder: &Path,
    observer: &dyn Observer,
) {
    // A function of the user's in the place of `rm` would be named on every line.
    let hides = |gap: &&Gap| gap.hides_files() && !matches!(gap, Gap::Shadowed(_));
    let missed = report.gaps.iter().find(hides).and_then(|gap| gap.uncovered(folder));
    let is_grave = || {
        report.changes.iter().filter(|it| it.lost.is_some()).count() >= MANY
            || report.loses_the_irreplaceable()
    };
    let news = match (missed, record.map(|record| &record.header)) {
        (Some(what), _) => t!("undo cannot cover %{what}", what = what),
        (_, Some(it)) if it.bytes >= LARGE => t!(
            "undo holds %{size}; `xchat undo --clear %{id}` frees it",
            size = size(it.bytes),
            id = it.id
        ),
        (_, Some(it)) if is_grave() => {
            t!("saved for `xchat undo`: %{summary}", summary = it.summary)
        }
        _ => return,
    };
    observer.notice(&format!("xchat: {news}"));
}

/// Said now, since nobody hears the hook that seals a record.
fn tell_the_cost(record: &Record, observer: &dyn Observer) {
    let (id, bytes) = (&record.header.id, record.header.bytes);
    if bytes >= LARGE {
        observer.notice(&t!(
            "undo holds %{size} on the disk; `xchat undo --clear %{id}` frees it",
            size = size(bytes),
            id = id
        ));
    }
    if let [latest, others @ ..] = &store::crowded_out().unwrap_or_default()[..] {
        let more = match others.len() {
            0 => String::new(),
            more => t!(" and of %{changes}", changes = language::count(more, "older change"))
                .into_owned(),
        };
        observer.notice(&t!(
            "the undo store is full, and lets go of %{change}%{more}",
            change = latest.title(),
            more = more
        ));
        let _ = store::list();
    }
}
