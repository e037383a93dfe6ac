//! The tmux pane that we run in.

use std::process::Command;
use std::time::Duration;

use super::{recorder, this_terminal};
use crate::config::variable;
use crate::event::Silent;
use crate::os::paths;
use crate::os::process::unattended;
use crate::syntax::quote;

/// A server that hangs must not hold up a shell for long.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Pane {
    id: String,
    has_pipe: bool,
}

fn tmux(arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(paths::find_program("tmux")?);
    command.args(arguments);
    unattended::output(command, PATIENCE, &Silent).ok()?
}

impl Pane {
    /// An editor's terminal inherits the variables of the pane that the editor is in.
    pub fn ours() -> Option<Self> {
        let id = variable("TMUX").and(variable("TMUX_PANE"))?;
        let said = tmux(&["display-message", "-p", "-t", &id, "#{pane_pid} #{pane_pipe}"])?;
        let (leader, pipe) = said.trim().split_once(' ')?;
        (leader.parse() == Ok(this_terminal())).then_some(Self { id, has_pipe: pipe == "1" })
    }

    pub fn pipe_to_recorder(&self, terminal: i32) -> bool {
        let Some(binary) = std::env::current_exe().ok().filter(|_| !self.has_pipe) else {
            return false;
        };
        let words = [binary.to_string_lossy().into_owned()]
            .into_iter()
            .chain(recorder::arguments(terminal));
        let line = words.fold("exec".to_owned(), |line, word| format!("{line} {}", quote(&word)));
        // tmux expands formats and dates in it.
        tmux(&["pipe-pane", "-O", "-t", &self.id, &line.replace('#', "##").replace('%', "%%")])
            .is_some()
    }

    pub fn scrollback(&self, lines: usize) -> Option<String> {
        tmux(&["capture-pane", "-p", "-J", "-S", &format!("-{lines}"), "-t", &self.id])
    }
}
