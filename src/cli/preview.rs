//! `xchat preview`: the files that a command would change. It changes none and asks no model.

use serde_json::json;

use super::app::App;
use super::arguments::Options;
use super::check::line_of;
use crate::agent;
use crate::error::{Error, Result};
use crate::os::paths;
use crate::review::preview::{Change, relative};
use crate::shell::RunningShell;
use crate::terminal::Ui;

pub fn run(options: &Options, words: &[String], as_json: bool, ui: &Ui) -> Result<()> {
    let line = line_of(words, ui)?;
    if line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(Error::usage("the command holds a NUL or is not valid UTF-8")
            .hint("Match an odd name with a pattern."));
    }
    let (app, shell) = (App::for_copilot(options, ui)?, RunningShell::detect(None));
    let foresight = agent::foresight(
        &paths::working_dir()?,
        (&shell.path, shell.dialect),
        &app.config.settings,
        &app.secrets,
    );
    let (report, folder) = (foresight.preview(&line, ui)?, foresight.folder());
    if as_json {
        let entry = |change: &Change| {
            let mut entry = json!({"path": relative(&change.path, folder).to_string_lossy(), "change": change.kind.name()});
            if let Some(source) = change.source() {
                entry["from"] = relative(source, folder).to_string_lossy().into();
            }
            entry
        };
        report.gaps.iter().for_each(|gap| ui.show_gap(&report, gap, folder));
        let changes: Vec<_> = report.listed().into_iter().map(entry).collect();
        ui.print_json(&json!({"complete": report.is_complete(), "changes": changes}))?;
    } else {
        ui.print_report(|layout| {
            layout.preview(&report, folder) + &layout.preview_summary(&report)
        })?;
    }
    app.with_conversation(|conversation| {
        conversation.add_previews(foresight.take_accounts(), shell.dialect);
        conversation.save(ui)
    })
}
