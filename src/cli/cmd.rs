//! `xchat cmd`, and how every command that uses the copilot starts and ends.

use serde_json::json;

use super::arguments::Options;
use super::{load, open};
use crate::agent::Conversation;
use crate::copilot::{Copilot, Destination, Provenance, Request, Settled};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::paths;
use crate::review::Machine;
use crate::terminal::Ui;

pub fn run(options: &Options, words: &str, only_print: bool, ui: &Ui) -> Result<u8> {
    let (conversation, request) = begin(options, words, ui)?;
    answer(conversation, request, only_print, ui)
}

pub fn as_json(options: &Options, words: &str, ui: &Ui) -> Result<()> {
    let (conversation, request) = begin(options, words, ui)?;
    open::with(conversation, ui, |conversation| {
        with_copilot(conversation, Destination::Print, ui, |copilot| {
            let Settled::ToPrint(command) = copilot.answer(request)? else { return Ok(()) };
            let level = copilot.review(&command).rating().level.to_string();
            let Provenance { source, is_sure } = copilot.provenance;
            ui.print_json(
                &json!({"command": command, "source": source, "sure": is_sure, "level": level}),
            )
        })
    })
}

fn begin(options: &Options, words: &str, ui: &Ui) -> Result<(Conversation, Request)> {
    if words.trim().is_empty() {
        return Err(
            Error::usage("there is no request").hint("Try: xchat cmd list the largest files")
        );
    }
    Ok((
        open::conversation(options, load::config(options, ui)?, None, ui)?,
        Request::Words(words.to_owned()),
    ))
}

pub fn answer(
    conversation: Conversation,
    request: Request,
    only_print: bool,
    ui: &Ui,
) -> Result<u8> {
    let to = if only_print { Destination::Print } else { Destination::Run };
    open::with(conversation, ui, |it| {
        finish(with_copilot(it, to, ui, |copilot| copilot.answer(request))?, ui)
    })
}

pub fn with_copilot<T>(
    conversation: &mut Conversation,
    to: Destination,
    ui: &Ui,
    work: impl FnOnce(&mut Copilot<'_>) -> Result<T>,
) -> Result<T> {
    let Conversation { shell, config, .. } = &*conversation;
    let machine =
        Machine::new(shell, shell.dialect, &paths::working_dir()?, &config.settings.safety);
    work(&mut Copilot::new(conversation, &machine, ui, to))
}

/// Prints what is left to print, and gives the exit status.
pub fn finish(settled: Settled, ui: &Ui) -> Result<u8> {
    let cause = "that ran in a shell of its own, so yours is as it was";
    let hint = "To change yours, enter that command at its prompt, or type your words there and press Ctrl-G.";
    match settled {
        Settled::Ran { status, .. } => return Ok(status),
        Settled::ToPrint(command) | Settled::ForLine { command, .. } => {
            ui.print_command(&command)?
        }
        Settled::InVain { is_users_own: true, .. } => ui.warn(&format!("{cause}. {hint}")),
        Settled::InVain { command, .. } => {
            ui.print_command(&command)?;
            return Err(Error::failed(cause).hint(hint));
        }
    }
    Ok(0)
}
