//! What a running shell's hooks say of themselves: whether they fire, and what their keys are bound to.

use std::time::Duration;

use super::LiveShell;
use super::hooks::key_notation;
use crate::config::{Key, variable};
use crate::syntax::Dialect;

/// zsh and fish write the file just before they run xchat.
const JUST_NOW: Duration = Duration::from_secs(10);

pub struct HookState {
    dialect: Dialect,
    /// The shell's own listing of bindings and hooks.
    text: String,
    is_fresh: bool,
}

#[derive(Debug, PartialEq)]
pub enum Binding {
    Ours,
    Taken(String),
    Free,
}

impl HookState {
    /// `None` if the hooks have never written it.
    pub fn of(shell: &LiveShell, dialect: Dialect) -> Option<Self> {
        let file = shell.state();
        let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        let text = crate::os::fs::text_or_nothing(&file);
        (!text.is_empty()).then_some(Self { dialect, text, is_fresh: age < JUST_NOW })
    }

    /// Whether the hooks before and after a command both run.
    pub fn fires(&self) -> bool {
        match self.dialect {
            // PS0 counts each command, and the prompt sets the count back.
            Dialect::Bash => variable("__xchat_runs").is_some_and(|count| count == "1"),
            Dialect::Zsh => self.is_fresh && self.text.contains("__xchat_precmd"),
            Dialect::Fish => self.is_fresh && self.text.contains("__xchat_postexec"),
        }
    }

    /// `function` is the one that the key should call.
    pub fn binding(&self, key: Key, function: &str) -> Binding {
        let listed = |line: &str| match self.dialect {
            Dialect::Bash => Some(
                line.strip_prefix(&format!("\"{}\"", key_notation(key, self.dialect)))?
                    .trim_start_matches(':')
                    .to_owned(),
            ),
            Dialect::Zsh => Some(line.strip_prefix(function)?.split_once("\" ")?.1.to_owned()),
            Dialect::Fish => Some(
                line.strip_prefix(function)?
                    .split_once(" bind ")?
                    .1
                    .replacen("-M insert ", "", 1)
                    .split_once(' ')?
                    .1
                    .to_owned(),
            ),
        };
        let bound: Vec<_> = self.text.lines().filter_map(listed).collect();
        match bound.first().map(|action| action.trim().trim_matches(['"', '\''])) {
            _ if bound.iter().any(|action| action.contains(function)) => Binding::Ours,
            None | Some("undefined-key" | "self-insert") => Binding::Free,
            Some(action) => Binding::Taken(action.to_owned()),
        }
    }
}
