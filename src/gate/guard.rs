//! Undo for a command from Ctrl-G, which the user's own shell runs between two calls of the hooks.

use std::cell::Cell;
use std::{env, fs};

use nix::sys::signal::Signal;

use super::permit;
use crate::config::{Config, WIDGET_VARIABLES};
use crate::error::{Error, Result};
use crate::event::{Event, Observer};
use crate::os::{interrupt, paths};
use crate::review::{Machine, Review};
use crate::shell::{LiveShell, Privacy, RunningShell};
use crate::syntax::Dialect;
use crate::undo::Record;
use crate::undo::planner::UndoPlanner;

/// In a live shell's folder: the proposal to save for. The hooks look whether it exists.
const GUARDED: &str = "guarded";
/// Likewise: the id of the record of the command that is running.
const SAVED: &str = "saved";

/// Has the hooks call [`save`] for the line that Ctrl-G leaves, if undo covers it.
pub fn set(shell: &LiveShell, line: &str, is_covered: bool) -> Result<()> {
    // A record that missed its prompt must not be sealed with all that the user has done since.
    let _ = [GUARDED, SAVED].map(|name| take(shell, name));
    if is_covered { put(shell, GUARDED, line) } else { Ok(()) }
}

fn put(shell: &LiveShell, name: &str, text: &str) -> Result<()> {
    let note = shell.dir().join(name);
    crate::os::fs::write_state(&note, text.as_bytes()).map_err(|it| Error::io("write", &note, &it))
}

fn take(shell: &LiveShell, name: &str) -> Option<String> {
    let note = shell.dir().join(name);
    fs::read_to_string(&note).ok().filter(|_| fs::remove_file(&note).is_ok())
}

/// Holds a Ctrl-C back. fish and bash 4 run the command even after one, and must not do so with half a save.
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
                    self.notice("finishing the save first");
                }
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// The line that is about to run. bash can only show its last history entry, and that is this line
/// only if it has the `expected` number.
fn entered(shown: &str, expected: Option<u64>) -> Option<&str> {
    let Some(expected) = expected else { return Some(shown) };
    let (number, line) = shown.trim_start().split_once([' ', '*'])?;
    (number.parse::<u64>().ok()? >= expected).then(|| line.strip_prefix(' ').unwrap_or(line))
}

/// Between the user's Enter and the command. A failure here does not keep it from running.
pub fn save(dialect: Dialect, history_entry: Option<u64>, observer: &dyn Observer) {
    let Some(shell) = LiveShell::hooked() else { return };
    let Some(proposal) = take(&shell, GUARDED) else { return };
    let shown = env::var(WIDGET_VARIABLES[0]).unwrap_or_default();
    let line = entered(&shown, history_entry);
    let is_certain = line.is_some_and(|line| line.trim() == proposal.trim());
    // A shell that shows its history takes several lines one at a time.
    let may_be_it = line.is_none() || (history_entry.is_some() && proposal.contains('\n'));
    if !is_certain && !may_be_it {
        return;
    }
    let holding = HoldsCtrlC { shown: observer, was_interrupted: Cell::new(false) };
    let save = || {
        let (config, folder) = (Config::for_hook()?, paths::working_dir()?);
        let running = RunningShell::detect(Some(dialect));
        let machine = Machine::new(&running, dialect, &folder, &config.settings.safety);
        let planner =
            UndoPlanner::new(&folder, &running.path, dialect, &config).in_the_calling_shell();
        let (review, private) =
            (Review::of(proposal.trim(), &machine), line.filter(|it| it.starts_with(' ')));
        let label = Privacy::of(&config).label(private.unwrap_or(&proposal), dialect);
        let record = planner.save(&review, &label, is_certain, &holding)?;
        // With a job still at work at the next prompt, how it leaves the files is never known.
        Ok::<_, Error>(record.filter(|_| !review.script().leaves_a_job()))
    };
    match save() {
        Ok(record) => _ = record.map(|record| put(&shell, SAVED, &record.header.id)),
        Err(error) => observer.warn(&format!("there will be no undo: {}", error.message)),
    }
    let _ = holding.pulse();
    observer.waiting_is_over();
    if holding.was_interrupted.get() && dialect.language().drops_an_interrupted_line {
        // A line that the shell drops is still covered if the user calls it back.
        let _ = put(&shell, GUARDED, &proposal);
        interrupt::die_of_ctrl_c();
    }
}

/// At the prompt after it. A command that was only suspended has yet to do the rest.
pub fn seal(status: Option<i32>, observer: &dyn Observer) {
    let stops = [Signal::SIGTSTP, Signal::SIGSTOP, Signal::SIGTTIN, Signal::SIGTTOU];
    let has_ended = status.is_some_and(|status| stops.iter().all(|it| status != 128 + *it as i32));
    let id = LiveShell::hooked().and_then(|shell| take(&shell, SAVED)).filter(|_| has_ended);
    permit::seal(id.and_then(|id| Record::open(&id).ok()), observer);
}
