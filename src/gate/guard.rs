//! Undo for a line that the user's own shell runs between two calls of the hooks: the one after
//! Ctrl-G, and with `init --guard` any file command.

use std::cell::Cell;
use std::fs;

use nix::sys::signal::Signal;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::permit;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::{Event, Observer};
use crate::os::{interrupt, paths};
use crate::review::{Machine, Review};
use crate::shell::{LiveShell, Privacy, RunningShell, hooks};
use crate::syntax::{Dialect, Script, without_history_expansion};
use crate::undo::Record;
use crate::undo::planner::{Occasion, UndoPlanner};
use crate::undo::promise::Extent;

/// In a live shell's folder: what Ctrl-G has left on the line. The hooks look whether it exists.
const ARMED: &str = "guarded";
/// Likewise: the id of the record of the command that is running.
const SAVED: &str = "saved";

#[derive(Serialize, Deserialize)]
struct Armed {
    line: String,
    promised: Extent,
}

/// What the hook is to do, as its exit status.
#[derive(Clone, Copy)]
pub enum Next {
    Run = 0,
    Hold = 3,
    /// The shell has yet to finish reading the line, and is to call again when it has.
    CallAgain = 4,
}

/// Has the hooks call [`save`] for the next line, which is this one unless the user edits it.
pub fn arm(shell: &LiveShell, line: &str, promised: Extent) -> Result<()> {
    // A record that missed its prompt must not be sealed with all that the user has done since.
    take(shell, SAVED);
    // A private line is written down only if its undo hangs on that.
    let is_kept = promised != Extent::Nothing || !line.starts_with(' ');
    let armed = Armed { line: if is_kept { line.to_owned() } else { String::new() }, promised };
    put(shell, ARMED, &serde_json::to_string(&armed).unwrap_or_default())
}

/// Whether no line has been entered since.
pub fn is_armed(shell: &LiveShell) -> bool {
    shell.dir().join(ARMED).exists()
}

fn put(shell: &LiveShell, name: &str, text: &str) -> Result<()> {
    let note = shell.dir().join(name);
    crate::os::fs::write_state(&note, text.as_bytes()).map_err(|it| Error::io("write", &note, &it))
}

fn take(shell: &LiveShell, name: &str) -> Option<String> {
    let note = shell.dir().join(name);
    fs::read_to_string(&note).ok().filter(|_| fs::remove_file(&note).is_ok())
}

/// Holds a Ctrl-C back, where the shell may run the line even after one and must not do so with half a save.
struct HoldsCtrlC<'a> {
    shown: &'a dyn Observer,
    was_interrupted: Cell<bool>,
}

impl Observer for HoldsCtrlC<'_> {
    fn event(&self, event: Event<'_>) -> Result<()> {
        self.shown.event(event)
    }

    fn pulse(&self) -> Result<()> {
        match self.shown.pulse() {
            Err(error) if interrupt::is_ctrl_c(&error) => {
                if !self.was_interrupted.replace(true) {
                    self.notice(&t!("finishing the save first"));
                }
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Armed {
    /// What to save, when the hooks say that `line` was entered. bash cannot tell of one that its history
    /// leaves out, and may take several lines one at a time.
    fn occasion<'a>(&'a self, line: &'a str, holds: bool) -> (&'a str, Occasion) {
        let (ours, entered) = (self.line.trim(), line.trim());
        let has_its_program = entered.split_whitespace().next() == ours.split_whitespace().next();
        // Where the line cannot be held back, a failure is only reported.
        let agreed = |promised| Occasion::Agreed(if holds { promised } else { Extent::Nothing });
        match self.promised {
            promised if entered == ours => (line, agreed(promised)),
            _ if !holds && (entered.is_empty() || ours.starts_with(&format!("{entered}\n"))) => {
                (&self.line, Occasion::Guessed)
            }
            _ if line.starts_with(' ') && !self.line.starts_with(' ') => (line, Occasion::Typed),
            Extent::Part | Extent::Whole if has_its_program => (line, agreed(Extent::Part)),
            _ => (line, Occasion::Typed),
        }
    }
}

/// Between the user's Enter and the command, which the shell may be able to keep from running if it `holds`.
pub fn save(dialect: Dialect, holds: bool, observer: &dyn Observer) -> Next {
    let Some(shell) = LiveShell::hooked() else { return Next::Run };
    let (entered, language) = (hooks::calling_line(), dialect.language());
    let armed = take(&shell, ARMED).and_then(|note| serde_json::from_str::<Armed>(&note).ok());
    let arm_again = |promised: Option<Extent>, next| {
        armed.iter().for_each(|it| _ = arm(&shell, &it.line, promised.unwrap_or(it.promised)));
        next
    };
    let is_edited = armed.as_ref().is_some_and(|armed| armed.line.trim() != entered.trim());
    let is_unfinished = || {
        Script::parse(&entered, dialect).has_errors
            || (language.expands_history && without_history_expansion(&entered) != entered)
    };
    if is_edited && holds && language.calls_at_enter && is_unfinished() {
        return arm_again(None, Next::CallAgain);
    }
    // Several pasted lines come to one prompt.
    seal(Some(0), observer);

    let (line, occasion) =
        armed.as_ref().map_or((&*entered, Occasion::Typed), |it| it.occasion(&entered, holds));
    let holding = HoldsCtrlC { shown: observer, was_interrupted: Cell::new(false) };
    let saved = save_line(line, occasion, dialect, if holds { observer } else { &holding });
    let _ = holding.pulse();
    observer.waiting_is_over();
    let is_interrupted =
        holding.was_interrupted.get() || saved.as_ref().is_err_and(Error::ends_the_run);
    if is_interrupted && (holds || language.drops_an_interrupted_line) {
        observer.notice(&t!("stopped before it ran"));
        // A line that the shell drops is still covered if the user calls it back.
        let next = arm_again(None, Next::Hold);
        (!holds).then(interrupt::die_of_ctrl_c);
        return next;
    }
    match saved {
        Ok(Some((record, ends_by_the_prompt))) => {
            let is_news = is_edited && matches!(occasion, Occasion::Agreed(_));
            if let Some(what) = record.header.uncovered.as_ref().filter(|_| is_news) {
                observer.warn(&t!("undo cannot cover %{what}", what = what));
            }
            // With a job still at work, how it leaves the files is never known.
            let _ = ends_by_the_prompt.then(|| put(&shell, SAVED, &record.header.id));
        }
        Ok(None) => {}
        Err(error) if matches!(occasion, Occasion::Agreed(Extent::Part | Extent::Whole)) => {
            observer.warn(&error.message);
            observer.notice(&t!("Press Enter again to run it all the same."));
            return arm_again(Some(Extent::Nothing), Next::Hold);
        }
        Err(error) => {
            let no_undo = t!("there will be no undo: %{cause}", cause = error.message);
            observer.notice(&format!("xchat: {no_undo}"));
        }
    }
    Next::Run
}

/// Also says whether the command will have ended at the next prompt.
fn save_line(
    line: &str,
    occasion: Occasion,
    dialect: Dialect,
    observer: &dyn Observer,
) -> Result<Option<(Record, bool)>> {
    let (config, folder) = (Config::for_hook()?, paths::working_dir()?);
    let privacy = Privacy::of(&config);
    let line = if hooks::is_called_privately() { &format!(" {line}") } else { line };
    if occasion == Occasion::Typed && privacy.is_private(line, dialect) {
        return Ok(None);
    }
    let running = RunningShell::detect(Some(dialect));
    let machine = Machine::new(&running, dialect, &folder, &config.settings.safety);
    let planner = UndoPlanner::new(&folder, &running.path, dialect, &config).in_the_calling_shell();
    let review = Review::of(line.trim(), &machine);
    let record = planner.save(&review, || privacy.label(line, dialect), occasion, observer)?;
    Ok(record.map(|record| (record, !review.script().leaves_a_job())))
}

/// At the prompt after it. A command that was only suspended has yet to do the rest.
pub fn seal(status: Option<i32>, observer: &dyn Observer) {
    let stops = [Signal::SIGTSTP, Signal::SIGSTOP, Signal::SIGTTIN, Signal::SIGTTOU];
    let has_ended = status.is_some_and(|status| stops.iter().all(|it| status != 128 + *it as i32));
    let id = LiveShell::hooked().and_then(|shell| take(&shell, SAVED)).filter(|_| has_ended);
    permit::seal(id.and_then(|id| Record::open(&id).ok()), observer);
}
