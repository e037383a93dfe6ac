//! `xchat undo`: taking a change back, and looking after the store.

use std::env;
use std::path::{Path, PathBuf};

use rust_i18n::t;

use super::arguments::Options;
use super::{load, open};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::language;
use crate::os::paths;
use crate::review::preview::shown;
use crate::shell::LiveShell;
use crate::terminal::Ui;
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::handover;
use crate::undo::{self, Header, Record, Undone, later};

pub fn list(ui: &Ui) -> Result<()> {
    let (headers, limits, folder) = (undo::list()?, undo::limits()?, here()?);
    if headers.is_empty() {
        ui.notice(&t!("There is nothing to undo."));
    }
    ui.print_report(|layout| layout.undo_list(&headers, limits, &folder))
}

pub fn clear(options: &Options, id: Option<&str>, ui: &Ui) -> Result<()> {
    undo::clear(id, |records| {
        let changes = language::count(records, "change");
        let question =
            t!("Delete the saved files of %{changes}, for good?", changes = changes).into_owned();
        if records > 0 && !options.yes && !ui.confirm(&question)? {
            return Err(
                Error::declined(t!("nothing was deleted")).hint(t!("--yes agrees beforehand."))
            );
        }
        Ok(())
    })?;
    ui.notice(&t!("Cleared."));
    Ok(())
}

/// The working folder, which may be just what the command deleted.
fn here() -> Result<PathBuf> {
    paths::working_dir().or_else(|error| {
        let named = env::var_os("PWD").map(PathBuf::from).filter(|path| path.is_absolute());
        named.and_then(|path| crate::os::fs::resolve(&path).ok()).ok_or(error)
    })
}

pub fn run(options: &Options, id: Option<&str>, only: &[PathBuf], ui: &Ui) -> Result<()> {
    let (headers, folder) = (undo::list()?, here()?);
    let latest = || undo::latest(&headers, &folder).map(|header| header.id.as_str());
    let mut record = Record::open(id.or_else(latest).ok_or_else(|| nothing_here(&headers))?)?;
    if !only.is_empty() {
        record.narrow(&only.iter().map(|path| entry_of(&folder.join(path))).collect::<Vec<_>>())?;
    }
    let (config, header) = (load::config(options, ui)?, record.header.clone());
    let cautions = cautions(&mut record, &folder)?;
    ui.print_report(|layout| layout.undo_plan(&header, &record.steps(), &cautions, &folder))?;
    if !options.yes && !ui.confirm(&t!("Undo it?"))? {
        return Err(Error::declined(t!("nothing was undone")).hint(t!("--yes agrees beforehand.")));
    }
    ui.waiting(&t!("restoring"));
    let Undone { kept, left, lost, altered, way_back, failures } = record.undo(ui)?;
    if paths::working_dir().is_err() {
        // The transcript needs a working folder.
        let _ = folder.ancestors().find(|dir| env::set_current_dir(dir).is_ok());
        if folder.exists() {
            ui.notice(&t!("This folder is back. `cd \"$PWD\"` takes your shell into it."));
        }
    }
    let mut notes = Vec::new();
    for (paths, what) in [
        (&kept, t!("kept the later version as")),
        (&left, t!("left in place")),
        (&lost, t!("could not bring back")),
        (&altered, t!("restored with later changes in it:")),
    ] {
        notes.extend((!paths.is_empty()).then(|| format!("{what} {}", names(paths, &folder))));
    }
    notes.iter().for_each(|note| ui.warn(note));
    if let Some(id) = way_back {
        ui.notice(&t!(
            "What it removed or overwrote is kept: `xchat undo %{id}` takes this back.",
            id = id
        ));
    }
    let outcome = match (failures.first(), lost.len()) {
        (Some(first), _) => {
            let message = t!(
                "%{files} could not be undone: %{cause}",
                files = language::count(failures.len(), "file"),
                cause = first.message
            )
            .into_owned();
            Err(Error::failed(message).hint(t!("Mend that, and run `xchat undo` again to finish.\n`xchat undo --clear %{id}` gives it up.", id = header.id)))
        }
        (None, 0) if altered.is_empty() => Ok(()),
        (None, 0) => Err(Error::failed(t!(
            "%{files} had been written to since the save; the rest is restored",
            files = language::count(altered.len(), "file")
        ))),
        (None, lost) => Err(Error::failed(t!(
            "%{files} had not been saved; the rest is restored",
            files = language::count(lost, "file")
        ))),
    };
    let extent = if outcome.is_ok() && only.is_empty() { "undid" } else { "undid part of" };
    let account =
        [vec![format!("The user {extent} {}", header.title())], notes].concat().join("; ") + ".";
    let account = entry::context(ContextKind::Undo, &config.mask(&account));
    let recorded = open::record(options, config, ui, |it| _ = it.transcript.append(account));
    outcome.inspect(|()| ui.notice(&t!("Undone."))).and(recorded)
}

/// A path as a record has it, with no symlink above its last part.
fn entry_of(path: &Path) -> PathBuf {
    let resolved = |path: &Path| crate::os::fs::resolve(path).unwrap_or_else(|_| path.to_owned());
    path.parent()
        .zip(path.file_name())
        .map_or_else(|| resolved(path), |(dir, name)| resolved(dir).join(name))
}

/// What to know before agreeing.
fn cautions(record: &mut Record, folder: &Path) -> Result<Vec<String>> {
    let mut cautions = Vec::from_iter(record.survey()?);
    let altered = record.altered();
    if !altered.is_empty() {
        cautions.push(
            t!("written to since the save: %{names}", names = names(&altered, folder)).into_owned(),
        );
    }
    let typed = LiveShell::hooked().map(|shell| handover::typed(&shell)).unwrap_or_default();
    let later = later::count(&record.header, folder, &typed);
    if later > 0 {
        let commands = language::count(later, "later command");
        cautions.push(
            t!(
                "this may not be the last change: there is no undo for %{commands}",
                commands = commands
            )
            .into_owned(),
        );
    }
    Ok(cautions)
}

fn names(paths: &[PathBuf], folder: &Path) -> String {
    let names: Vec<_> = paths.iter().take(10).map(|path| shown(path, folder)).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => t!("%{names} and %{n} more", names = names.join(", "), n = more).into_owned(),
    }
}

fn nothing_here(headers: &[Header]) -> Error {
    let changes = headers.iter().filter(|header| !header.is_an_undo).count();
    Error::failed(t!("there is nothing to undo in this folder")).hint(match changes {
        _ if !undo::is_on() => t!("`max_mb = 0` in [undo] has switched it off.").into_owned(),
        0 if !headers.is_empty() => t!("`xchat undo --list` shows undos to take back.").into_owned(),
        0 => t!("Undo covers file commands from xchat, and after `xchat setup --guard` those that you type.").into_owned(),
        others => {
            t!("`xchat undo --list` shows %{changes} made elsewhere.", changes = language::count(others, "change")).into_owned()
        }
    })
}
