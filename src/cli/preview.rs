//! `xchat preview`: the files that a command would change. It changes none and asks no model.

use std::path::Path;

use serde_json::{Value, json};

use super::arguments::Options;
use super::check::line_of;
use super::{load, open};
use crate::error::{Error, Result};
use crate::os::paths;
use crate::review::preview::{Change, relative};
use crate::review::{Machine, Review};
use crate::shell::RunningShell;
use crate::terminal::Ui;
use crate::undo::planner::UndoPlanner;

pub fn change_as_json(change: &Change, folder: &Path) -> Value {
    let mut entry = json!({"path": relative(&change.path, folder).to_string_lossy(), "change": change.kind.name()});
    if let Some(source) = change.source() {
        entry["from"] = relative(source, folder).to_string_lossy().into();
    }
    entry
}

pub fn run(options: &Options, words: &[String], as_json: bool, ui: &Ui) -> Result<()> {
    let line = line_of(words, ui)?;
    if line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(Error::usage("the command holds a NUL or is not valid UTF-8")
            .hint("Match an odd name with a pattern."));
    }
    let (config, shell, here) =
        (load::config(options, ui)?, RunningShell::detect(None), paths::working_dir()?);
    let machine = Machine::new(&shell, shell.dialect, &here, &config.settings.safety);
    let planner = UndoPlanner::new(&here, &shell.path, shell.dialect, &config);
    let (report, folder) =
        (planner.preview(&Review::within_limits(&line, &machine)?, ui)?, planner.folder());
    if as_json {
        report.gaps.iter().for_each(|gap| ui.show_gap(&report, gap, folder));
        let changes: Vec<_> =
            report.listed().into_iter().map(|it| change_as_json(it, folder)).collect();
        ui.print_json(&json!({"complete": report.is_complete(), "changes": changes}))?;
    } else {
        ui.print_report(|layout| {
            layout.preview(&report, folder) + &layout.preview_summary(&report)
        })?;
    }
    open::record(options, config, ui, |it| it.add_previews(planner.take_accounts(), shell.dialect))
}
