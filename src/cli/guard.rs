//! Undo for a command from Ctrl-G, which the user's own shell runs between two calls of the hooks.

use std::cell::Cell;
use std::{env, fs};

use nix::sys::signal::Signal;

use crate::agent;
use crate::agent::tools::Secrets;
use crate::config::{Config, Overrides, Untrusted};
use crate::error::{Error, Result};
use crate::event::{Event, Observer};
use crate::os::{interrupt, paths};
use crate::shell::hooks::WIDGET_VARIABLES;
use crate::shell::{LiveShell, RunningShell};
use crate::syntax::{Dialect, Script};
use crate::terminal::Ui;
use crate::transcript::handover::Privacy;
use crate::undo::Record;
use crate::undo::planner::Foresight;

/// In a live shell's folder: the proposal to save for. The hooks look whether it exists.
const GUARDED: &str = "guarded";
/// Likewise: the id of the record of the command that is running.
const SAVED: &str = "saved";

/// The user's shell as it is now, and what is private in it.
fn with_foresight<T>(
    dialect: Dialect,
    work: impl FnOnce(&Foresight, &Privacy<'_>) -> Result<T>,
) -> Result<T> {
    let config = Config::load(None, Untrusted::Ignore)?;
    let variables = config
        .key_variables(&Overrides::default())
        .into_iter()
        .chain(WIDGET_VARIABLES.map(String::from))
        .collect();
    let secrets = Secrets { masker: config.masker(&Overrides::default()), variables };
    let shell = RunningShell::detect(Some(dialect));
    let foresight = agent::foresight(
        &paths::working_dir()?,
        (&shell.path, dialect),
        &config.settings,
        &secrets,
    )
    .in_the_calling_shell();
    work(&foresight, &Privacy { settings: &config.settings.shell, masker: &secrets.masker })
}

/// Has the hooks call [`save`] for the line that Ctrl-G leaves, if undo covers it.
pub fn set(shell: &LiveShell, line: &str, dialect: Dialect) -> Result<()> {
    // A record that missed its prompt must not be sealed with all that the user has done since.
    let _ = [GUARDED, SAVED].map(|name| take(shell, name));
    if with_foresight(dialect, |foresight, _| Ok(foresight.covers(line)))? {
        put(shell, GUARDED, line)?;
    }
    Ok(())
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
struct Steadfast<'a> {
    ui: &'a Ui,
    was_interrupted: Cell<bool>,
}

impl Observer for Steadfast<'_> {
    fn event(&self, event: Event<'_>) -> Result<()> {
        self.ui.event(event)
    }

    fn pulse(&self) -> Result<()> {
        match self.ui.pulse() {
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
pub fn save(dialect: Dialect, history_entry: Option<u64>, ui: &Ui) {
    let Some(shell) = LiveShell::hooked() else { return };
    let Some(proposal) = take(&shell, GUARDED) else { return };
    let shown = env::var(WIDGET_VARIABLES[0]).unwrap_or_default();
    let line = entered(&shown, history_entry);
    let is_certain = line.is_some_and(|line| line.trim() == proposal.trim());
    // bash takes several lines one at a time.
    let may_be_it = line.is_none() || (dialect == Dialect::Bash && proposal.contains('\n'));
    if !is_certain && !may_be_it {
        return;
    }
    let observer = Steadfast { ui, was_interrupted: Cell::new(false) };
    let saved = with_foresight(dialect, |foresight, privacy| {
        let private = line.filter(|line| line.starts_with(' '));
        let label = agent::undo_label(private.unwrap_or(&proposal), dialect, privacy);
        foresight.save(proposal.trim(), &label, is_certain, &observer)
    });
    match saved {
        // With a job still at work at the next prompt, how it leaves the files is never known.
        Ok(Some(record)) if !Script::parse(&proposal, dialect).leaves_a_job() => {
            let _ = put(&shell, SAVED, &record.header.id);
        }
        Ok(_) => {}
        Err(error) => ui.warn(&format!("there will be no undo: {}", error.message)),
    }
    let _ = observer.pulse();
    ui.waiting_is_over();
    if observer.was_interrupted.get() && dialect != Dialect::Fish {
        // A line that the shell drops is still covered if the user calls it back.
        let _ = put(&shell, GUARDED, &proposal);
        interrupt::die_of_ctrl_c();
    }
}

/// At the prompt after it. A command that was only suspended has yet to do the rest.
pub fn seal(status: Option<i32>, ui: &Ui) {
    let stops = [Signal::SIGTSTP, Signal::SIGSTOP, Signal::SIGTTIN, Signal::SIGTTOU];
    let has_ended = status.is_some_and(|status| stops.iter().all(|it| status != 128 + *it as i32));
    let id = LiveShell::hooked().and_then(|shell| take(&shell, SAVED)).filter(|_| has_ended);
    agent::seal(id.and_then(|id| Record::open(&id).ok()), ui);
}
