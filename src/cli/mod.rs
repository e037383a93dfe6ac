//! The wiring: one file for each command, and one match that chooses among them.

mod analyze;
mod arguments;
mod ask;
mod chat;
mod check;
mod choices;
mod cmd;
mod completions;
mod context;
mod doctor;
mod explain;
mod fix;
mod history;
mod hook;
mod load;
mod mcp;
mod model;
mod notebook;
mod open;
mod preview;
mod providers;
mod repl;
mod run;
mod session;
mod setup;
mod talk;
mod trust;
mod undo;
mod wizard;

use std::ffi::OsString;

use arguments::{Cli, Command, Hook};

use crate::agent::prompt::Mode;
use crate::agent::tools::built_in_names;
use crate::config::{OPTIONS_VARIABLE, TEMPLATE, variable};
use crate::error::{Error, Result};
use crate::language;
use crate::os::bubblewrap::APPARMOR_SCRIPT;
use crate::shell::hooks::Extras;
use crate::terminal::Ui;

/// Runs a command line, less the program's name, and returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let ui = Ui::new();
    // "xchat hook up a monitor" is still a question.
    let is_hook = arguments.first().is_some_and(|first| first == "hook");
    let outcome = match is_hook.then(|| Hook::read(&arguments)) {
        Some(Ok(call)) => {
            language::choose(None, None);
            hook::run(call, &ui)
        }
        Some(Err(_)) if variable(OPTIONS_VARIABLE).is_some() => {
            Err(Error::usage("this shell has the hooks of another xchat").hint("Open a new shell."))
        }
        _ => Cli::read(arguments).and_then(|read| match read {
            Ok(cli) => dispatch(cli, &ui),
            Err(usage) => Ok(ui.report_usage(&usage)),
        }),
    };
    status(outcome, &ui)
}

fn status(outcome: Result<u8>, ui: &Ui) -> u8 {
    outcome.unwrap_or_else(|error| {
        ui.report(&error);
        error.exit_status()
    })
}

fn dispatch(Cli { command, options, chat }: Cli, ui: &Ui) -> Result<u8> {
    let named = options.chosen.language.as_deref();
    match &command {
        Some(
            Command::Cmd { json: true, .. }
            | Command::Preview { json: true, .. }
            | Command::Context { .. }
            | Command::Mcp,
        ) => {}
        Some(Command::Explain { examined, .. } | Command::Check { examined, .. })
            if examined.json => {}
        Some(
            Command::Cmd { request: words, .. }
            | Command::Ask { question: words }
            | Command::Analyze { question: words, .. },
        ) => {
            language::choose(named, Some(&words.join(" ")));
        }
        // What pyxchat prints stays as it is.
        None if options.xml.is_some() || chat.interactive || chat.continue_message.is_some() => {}
        _ => language::choose(named, None),
    }
    match command {
        Some(Command::Cmd { json: true, request, .. }) => {
            cmd::as_json(&options, &request.join(" "), ui)
        }
        Some(Command::Cmd { print, request, .. }) => {
            return cmd::run(&options, &request.join(" "), print, ui);
        }
        Some(Command::Fix { print, words }) => return fix::run(&options, print, &words, ui),
        Some(Command::History(flags)) => history::run(&options, &flags, ui),
        Some(Command::Run { command }) => return run::run(&options, &command, ui),
        Some(Command::Ask { question }) => ask::run(&options, &question.join(" "), ui),
        Some(Command::Explain { examined, command }) => {
            explain::run(&options, &examined, &command, ui)
        }
        Some(Command::Check { examined, command }) => check::run(&options, &examined, &command, ui),
        Some(Command::Preview { json, command }) => preview::run(&options, &command, json, ui),
        Some(Command::Undo { list: true, .. }) => undo::list(ui),
        Some(Command::Undo { clear: true, id, .. }) => undo::clear(&options, id.as_deref(), ui),
        Some(Command::Undo { id, paths, .. }) => undo::run(&options, id.as_deref(), &paths, ui),
        Some(Command::Analyze { analyzed, question }) => {
            analyze::run(&options, &analyzed, &question.join(" "), ui)
        }
        Some(Command::Context { cmd, chat, json, words }) => {
            let mode = if cmd {
                Mode::Command
            } else if chat {
                Mode::PlainChat
            } else {
                Mode::Ask
            };
            context::run(&options, &words.join(" "), mode, json, ui)
        }
        Some(Command::Init { shell, capture, guard }) => {
            hook::init(&options, shell, Extras { capture, guard }, ui)
        }
        Some(Command::Notebook { action }) => notebook::run(&options, action, ui),
        Some(Command::Session { action }) => session::run(options, action, ui),
        Some(Command::Model { action }) => model::run(&options, action, ui),
        Some(Command::Setup(flags)) => setup::run(&options, &flags, ui),
        Some(Command::Doctor { apparmor: true }) => ui.print(APPARMOR_SCRIPT),
        Some(Command::Doctor { .. }) => doctor::run(&options, ui),
        Some(Command::Mcp) => mcp::run(&options, ui),
        Some(Command::Trust) => trust::run(&options, ui),
        Some(Command::Completions { shell }) => completions::run(shell, ui),
        None if chat.tools => ui.print_lines(&built_in_names().join(",")),
        None if chat.init_config => ui.print(TEMPLATE),
        None if chat.list_providers => providers::run(&options, ui),
        None => chat::run(&options, &chat, ui),
    }
    .map(|()| 0)
}
