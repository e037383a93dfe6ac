//! `xchat fix`, and Ctrl-G on an empty line: rules first, and then a model.

use std::path::Path;

use super::app::App;
use super::arguments::Options;
use super::cmd;
use super::offer::{Decision, Destination, Offers, Settled};
use crate::copilot::extract::Proposal;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::{CommandRecord, Output};
use crate::offline::fix::{self, Failure, Repair};
use crate::os::paths;
use crate::shell::RunningShell;
use crate::syntax::{Dialect, Script, quote};
use crate::terminal::Ui;

pub fn run(options: &Options, only_print: bool, ui: &Ui) -> Result<u8> {
    let mut app = App::for_copilot(options, ui)?;
    let failed = match app.command_to_fix()? {
        None => return Err(app.no_last_command("fix")),
        Some(last) if last.exit == Some(0) => {
            return Err(Error::failed(format!(
                "there is nothing to fix: `{}` succeeded",
                last.brief()
            )));
        }
        Some(last) => last,
    };
    let to = if only_print { Destination::Print } else { Destination::Run };
    fix(&mut app, &failed, to, None).map(|settled| settled.exit_status())
}

pub fn fix(
    app: &mut App<'_>,
    failed: &CommandRecord,
    to: Destination,
    dialect: Option<Dialect>,
) -> Result<Settled> {
    let line = app.as_typed(failed);
    let output = failed.output.as_ref().map(Output::merged);
    let offers = Offers::new(app, RunningShell::detect(dialect));
    app.ui.notice(&format!("fixing `{}`", failed.brief()));
    let decision = match offline_repair(&line, failed, output.as_deref(), &offers, app.ui)? {
        Some(Repair { command, reason }) => app.with_conversation(|conversation| {
            offers.note(
                &format!("xchat proposed `{command}` offline, to repair `{line}`."),
                conversation,
            )?;
            let explanation = Some(format!("{reason} (Found offline.)"));
            offers.offer(Proposal { command, explanation }, to, conversation)
        })?,
        None if app.is_offline() => {
            let next = if output.is_none() {
                app.how_to_capture()
            } else {
                "`xchat analyze` sums up its output.".into()
            };
            return Err(Error::failed(format!(
                "no offline rule is sure how to fix `{}`, and there is no model to ask",
                failed.brief()
            ))
            .hint(next));
        }
        None => {
            if output.is_none() {
                app.ui.notice(&format!(
                    "The output of `{}` was not captured. {}",
                    failed.brief(),
                    app.how_to_capture()
                ));
            }
            let status =
                failed.exit.map_or(String::new(), |code| format!(" with exit status {code}"));
            let unseen = if output.is_none() {
                " Its output is not available, so do not guess it."
            } else {
                ""
            };
            Decision::Revise(format!(
                "This command failed{status}:\n```\n{line}\n```\nGive a command that does what I meant.{unseen}"
            ))
        }
    };
    cmd::settle(app, decision, to, dialect)
}

/// A repair means the folder in which the command failed, even if the user has left it since.
fn offline_repair(
    line: &str,
    failed: &CommandRecord,
    output: Option<&str>,
    offers: &Offers<'_>,
    ui: &Ui,
) -> Result<Option<Repair>> {
    let here = paths::working_dir()?;
    let elsewhere = Path::new(&failed.cwd).canonicalize().ok().filter(|there| *there != here);
    let script = Script::parse(line, offers.inspector.dialect);
    let has_moved = elsewhere.is_some() && (script.calls("cd") || script.calls("pushd"));
    let back = elsewhere.filter(|_| !has_moved);
    let failure = Failure {
        line,
        exit: failed.exit,
        output,
        working_dir: back.as_ref().unwrap_or(&here),
        has_moved,
    };
    let step = back.as_ref().map_or(String::new(), |_| format!("cd {} && ", quote(&failed.cwd)));
    let found = fix::repair(&failure, &offers.inspector, ui)?;
    Ok(found.map(|repair| Repair { command: step + &repair.command, ..repair }))
}
