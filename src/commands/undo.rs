//! `xchat undo`: taking a change back, and looking after the store.

use super::app::App;
use crate::cli::Options;
use crate::effects::shown;
use crate::effects::undo::{self, Header, Record, Undone};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::transcript::entry::{self, ContextKind};
use crate::ui::Ui;
use crate::{paths, text};

pub fn list(ui: &Ui) -> Result<()> {
    let (headers, limits, folder) = (undo::list()?, undo::limits()?, paths::working_dir()?);
    if headers.is_empty() {
        ui.notice("There is nothing to undo.");
    }
    ui.print_report(|layout| layout.undo_list(&headers, limits, &folder))
}

pub fn clear(options: &Options, id: Option<&str>, ui: &Ui) -> Result<()> {
    undo::clear(id, |records| {
        let changes = text::count(records, "change");
        let question = format!("Delete the saved files of {changes}, for good?");
        if records > 0 && !options.yes && !ui.confirm(&question)? {
            return Err(Error::declined("nothing was deleted").hint("--yes agrees beforehand."));
        }
        Ok(())
    })?;
    ui.notice("Cleared.");
    Ok(())
}

pub fn run(options: &Options, id: Option<&str>, ui: &Ui) -> Result<()> {
    let (headers, folder) = (undo::list()?, paths::working_dir()?);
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
        (&kept, "kept the later version as"),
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
        _ if !undo::is_on() => "`max_mb = 0` in [undo] has switched it off.".to_owned(),
        0 => "Undo covers file commands that ran through xchat or came from Ctrl-G.".to_owned(),
        others => {
            format!("`xchat undo --list` shows {} made elsewhere.", text::count(others, "change"))
        }
    })
}
