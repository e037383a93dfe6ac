//! `xchat undo`, and the saving that it needs around a command from Ctrl-G.

use std::{env, fs};

use super::app::App;
use crate::agent;
use crate::cli::Options;
use crate::config::{Config, Overrides, Untrusted};
use crate::effects::undo::{self, Header, Record, Undone};
use crate::effects::{Foresight, shown};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::shell::handover::Privacy;
use crate::shell::hooks::WIDGET_VARIABLES;
use crate::shell::{LiveShell, RunningShell};
use crate::syntax::Dialect;
use crate::tools::Secrets;
use crate::transcript::entry::{self, ContextKind};
use crate::ui::Ui;
use crate::{paths, text};

/// In a live shell's folder: the proposal to save for. The hooks look whether it exists.
const GUARDED: &str = "guarded";
/// Likewise: the id of the record of the command that is running.
const SAVED: &str = "saved";

pub fn run(options: &Options, id: Option<&str>, only_list: bool, ui: &Ui) -> Result<()> {
    let (headers, folder) = (undo::list()?, paths::working_dir()?);
    if only_list {
        if headers.is_empty() {
            ui.notice("There is nothing to undo.");
        }
        return ui.print_report(|layout| layout.undo_list(&headers, &folder));
    }
    let latest =
        headers.iter().find(|header| header.folder == folder).map(|header| header.id.as_str());
    let record = Record::open(id.or(latest).ok_or_else(|| nothing_here(&headers))?)?;
    let (app, label, steps) =
        (App::for_copilot(options, ui)?, record.header.label.clone(), record.steps());
    ui.print_report(|layout| layout.undo_plan(&record.header, &steps, &folder))?;
    if !options.yes && !ui.confirm("Undo it?")? {
        return Err(Error::declined("nothing was undone").hint("--yes agrees beforehand."));
    }
    ui.waiting("restoring");
    let Undone { kept, left, lost, failures } = record.undo(ui)?;
    let mut notes = Vec::new();
    for (paths, what) in [
        (&kept, "kept your later version as"),
        (&left, "left in place"),
        (&lost, "could not bring back"),
    ] {
        let names: Vec<_> = paths.iter().take(10).map(|path| shown(path, &folder)).collect();
        let more = if paths.len() > names.len() {
            format!(" and {} more", paths.len() - names.len())
        } else {
            String::new()
        };
        notes.extend((!paths.is_empty()).then(|| format!("{what} {}{more}", names.join(", "))));
    }
    notes.iter().for_each(|note| ui.warn(note));
    let outcome = match (failures.first(), lost.len()) {
        (Some(first), _) => {
            let message = format!(
                "{} could not be undone: {}",
                text::count(failures.len(), "file"),
                first.message
            );
            Err(Error::failed(message).hint("Mend that, and run `xchat undo` again to finish."))
        }
        (None, 0) => Ok(()),
        (None, lost) => Err(Error::failed(format!(
            "{} had not been saved; the rest is restored",
            text::count(lost, "file")
        ))),
    };
    let extent = if outcome.is_ok() { "undid" } else { "undid part of" };
    let account = [vec![format!("The user {extent} `{label}`")], notes].concat().join("; ") + ".";
    let recorded = app.with_conversation(|conversation| {
        conversation
            .transcript
            .append(entry::context(ContextKind::Undo, &app.secrets.masker.mask(&account)));
        conversation.save(ui)
    });
    outcome.inspect(|()| ui.notice("Undone.")).and(recorded)
}

fn nothing_here(headers: &[Header]) -> Error {
    Error::failed("there is nothing to undo in this folder").hint(match headers.len() {
        0 => "Undo covers file commands that ran through xchat or came from Ctrl-G.".to_owned(),
        others => {
            format!("`xchat undo --list` shows {} made elsewhere.", text::count(others, "change"))
        }
    })
}

/// The user's shell as it is now, and what is private in it.
fn with_foresight<T>(
    dialect: Dialect,
    work: impl FnOnce(&Foresight, &Privacy<'_>) -> Result<T>,
) -> Result<T> {
    let config = Config::load(None, Untrusted::Ignore)?;
    let variables =
        config.key_variables().into_iter().chain(WIDGET_VARIABLES.map(String::from)).collect();
    let secrets = Secrets { masker: config.masker(&Overrides::default()), variables };
    let shell = RunningShell::detect(Some(dialect));
    let foresight = agent::foresight(
        &paths::working_dir()?,
        (&shell.path, dialect),
        &config.settings,
        &secrets,
    );
    work(&foresight, &Privacy { settings: &config.settings.shell, masker: &secrets.masker })
}

/// Has the hooks call [`save_before`] for the line that Ctrl-G leaves, if undo covers it.
pub fn guard(shell: &LiveShell, line: &str, dialect: Dialect) -> Result<()> {
    let note = shell.dir().join(GUARDED);
    let _ = fs::remove_file(&note);
    if with_foresight(dialect, |foresight, _| Ok(foresight.covers(line)))? {
        crate::fs::write_state(&note, line.as_bytes())
            .map_err(|error| Error::io("write", &note, &error))?;
    }
    Ok(())
}

fn take(shell: &LiveShell, name: &str) -> Option<String> {
    let note = shell.dir().join(name);
    fs::read_to_string(&note).ok().filter(|_| fs::remove_file(&note).is_ok())
}

/// Between the user's Enter and the command, which runs whatever happens here.
pub fn save_before(dialect: Dialect, ui: &Ui) {
    let Some(shell) = LiveShell::hooked() else { return };
    let Some(proposal) = take(&shell, GUARDED) else { return };
    let typed = env::var(WIDGET_VARIABLES[0]).unwrap_or_default();
    // bash can only tell its last history entry, after that entry's number.
    let is_bash = dialect == Dialect::Bash;
    let line = if is_bash {
        typed.trim_start().trim_start_matches(|c: char| c.is_ascii_digit() || c == '*')
    } else {
        &typed
    };
    let is_certain = line.trim() == proposal.trim();
    let saved = with_foresight(dialect, |foresight, privacy| {
        // Its history leaves out a private line, and takes several lines one at a time.
        let cannot_tell = is_bash && (proposal.starts_with(' ') || proposal.contains('\n'));
        if !is_certain && !cannot_tell {
            return Ok(None);
        }
        let label = agent::undo_label(
            if is_bash || !line.starts_with(' ') { &proposal } else { line },
            dialect,
            privacy,
        );
        foresight.save(proposal.trim(), &label, is_certain, ui)
    });
    ui.waiting_is_over();
    match saved {
        Ok(Some(record)) => {
            _ = crate::fs::write_state(&shell.dir().join(SAVED), record.header.id.as_bytes())
        }
        Ok(None) => {}
        Err(error) => ui.warn(&format!("there will be no undo: {}", error.message)),
    }
}

pub fn seal_after(ui: &Ui) {
    let id = LiveShell::hooked().and_then(|shell| take(&shell, SAVED));
    agent::seal(id.and_then(|id| Record::open(&id).ok()), ui);
}
