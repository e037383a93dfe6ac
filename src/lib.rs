//! xchat is a command copilot for bash, zsh and fish, and a chat client whose history is an XML file.
//!
//! The product is the `xchat` binary, and this library offers only its entry point.
//! `docs/architecture.md` describes the modules.

mod agent;
mod cli;
mod config;
mod copilot;
mod error;
mod event;
mod gate;
mod language;
mod manual;
mod mcp;
mod message;
mod model;
mod offline;
mod os;
mod programs;
mod review;
mod shell;
mod syntax;
mod terminal;
mod text;
mod transcript;
mod undo;

use std::process::ExitCode;

// The macro would build its table of every message at the first one, also for English. So it gets no folder.
rust_i18n::i18n!("none", backend = language::Translations);

/// Runs xchat with this process's arguments, environment and standard streams.
pub fn main() -> ExitCode {
    os::interrupt::install();
    ExitCode::from(cli::run(std::env::args_os().skip(1).collect()))
}
