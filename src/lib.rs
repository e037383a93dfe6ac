//! xchat is a command copilot for bash, zsh and fish, and a chat client whose history is an XML file.
//!
//! The product is the `xchat` binary, and this library offers only its entry point.
//! `docs/architecture.md` describes the modules.

mod advice;
mod agent;
mod cli;
mod commands;
mod config;
mod context;
mod digest;
mod effects;
mod error;
mod event;
mod fs;
mod inspect;
mod interrupt;
mod knowledge;
mod llm;
mod manual;
mod message;
mod notebook;
mod paths;
mod private_files;
mod process;
mod repair;
mod risk;
mod search;
mod session;
mod shell;
mod syntax;
mod text;
mod tools;
mod transcript;
mod ui;

use std::process::ExitCode;

/// Runs xchat with this process's arguments, environment and standard streams.
pub fn main() -> ExitCode {
    interrupt::install();
    ExitCode::from(commands::run(std::env::args_os().skip(1).collect()))
}
