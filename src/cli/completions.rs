//! `xchat completions`, and the choices that its scripts ask for. They come from the command line's
//! definitions, and the names among them from the user's own files.

use std::ffi::OsString;

use clap::{Arg, Command, CommandFactory, ValueHint};
use clap_complete::{ArgValueCandidates, CompletionCandidate, engine};

use super::arguments::Cli;
use super::choices::NONE;
use crate::agent::knowledge;
use crate::agent::prompt::capability;
use crate::agent::tools::built_in_names;
use crate::config::{Config, Service, Settings, Untrusted};
use crate::error::Result;
use crate::offline::recipes::store as notebooks;
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::transcript::store;

const LATEST_SESSIONS: usize = 200;

pub fn run(dialect: Dialect, ui: &Ui) -> Result<()> {
    ui.print(match dialect {
        Dialect::Bash => include_str!("../../completions/xchat.bash"),
        Dialect::Zsh => include_str!("../../completions/_xchat"),
        Dialect::Fish => include_str!("../../completions/xchat.fish"),
    })
}

/// Prints what the last of `words` could be, one choice a line, with any help after a tab.
pub fn complete(words: Vec<OsString>, ui: &Ui) -> Result<()> {
    let wants_option = words.last().is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    let (index, line) = (words.len(), ["xchat".into()].into_iter().chain(words).collect());
    let choices =
        engine::complete(&mut with_names(Cli::command()), line, index, None).unwrap_or_default();
    let row = |choice: &CompletionCandidate| {
        let value =
            choice.get_value().to_str().filter(|value| !value.contains(char::is_control))?;
        let help = choice.get_help().map(|help| format!("\t{help}")).unwrap_or_default();
        (wants_option || !value.starts_with('-'))
            .then(|| format!("{value}{}\n", help.lines().next().unwrap_or_default()))
    };
    ui.print(&choices.iter().filter_map(row).collect::<String>())
}

fn with_names(command: Command) -> Command {
    let with_own = |argument: Arg| {
        let names: fn() -> Vec<String> = match argument.get_id().as_str() {
            "provider" => providers,
            "model" => {
                || settings().providers.into_iter().flat_map(|provider| provider.models).collect()
            }
            "session" | "history_ref" | "id" | "ids" => sessions,
            "tool" => || tools(&settings()),
            "capability" => || [capability::names(), vec![NONE.into()]].concat(),
            "kb" => knowledge::names,
            "notebook" | "notebook_ref" | "to" => {
                || notebooks::all().into_iter().map(|notebook| notebook.name).collect()
            }
            "recipe" => recipes,
            // The shell does files better.
            _ if argument.get_action().takes_values() => {
                return argument.value_hint(ValueHint::Other);
            }
            _ => return argument,
        };
        argument.add(ArgValueCandidates::new(move || {
            names().into_iter().map(CompletionCandidate::new).collect()
        }))
    };
    command.mut_args(with_own).mut_subcommands(with_names)
}

fn settings() -> Settings {
    Config::load(None, Untrusted::Ignore).map(|config| config.settings).unwrap_or_default()
}

fn providers() -> Vec<String> {
    let own = settings().providers.into_iter().map(|provider| provider.name);
    own.chain(Service::names().into_iter().map(String::from)).collect()
}

pub fn tools(settings: &Settings) -> Vec<String> {
    let own = settings.tools.iter().map(|tool| tool.name.clone());
    built_in_names().into_iter().map(String::from).chain(own).collect()
}

pub fn sessions() -> Vec<String> {
    store::by_recency()
        .unwrap_or_default()
        .into_iter()
        .take(LATEST_SESSIONS)
        .map(|stored| stored.id)
        .collect()
}

fn recipes() -> Vec<String> {
    let all = notebooks::all();
    let ids = all.iter().flat_map(|notebook| &notebook.recipes).map(|recipe| recipe.id.to_string());
    all.iter().map(|notebook| notebook.name.clone()).chain(ids).collect()
}
