//! `xchat completions`: generated from the command line's definitions.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::error::Result;
use crate::syntax::Dialect;
use crate::ui::Ui;

pub fn run(dialect: Dialect, ui: &Ui) -> Result<()> {
    let shell = match dialect {
        Dialect::Bash => Shell::Bash,
        Dialect::Zsh => Shell::Zsh,
        Dialect::Fish => Shell::Fish,
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "xchat", &mut script);
    ui.print(&String::from_utf8_lossy(&script))
}
