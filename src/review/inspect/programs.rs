//! What the first word of a command stands for on this machine.

use std::path::{Path, PathBuf};

use super::Inspector;
use crate::manual::{self, Manual};
use crate::os::paths;
use crate::shell::Definition;
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

/// These look a name up as a shell does. Other wrappers know only programs.
const SHELL_LIKE: &str = "sh bash zsh dash ksh fish su eval trap command builtin time noglob nocorrect \
    coproc watch parallel flock git zargs";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    Installed(PathBuf),
    Builtin,
    Alias(String),
    Function,
    /// It runs on another machine or in a container.
    Elsewhere,
    /// Its name comes from a variable or a substitution.
    Computed,
    Missing,
}

/// A piece of history, a job, or fish's way to change folder.
fn is_shorthand(name: &str) -> bool {
    name.starts_with(['!', '^', '%']) || name == ".."
}

impl Inspector {
    pub fn is_installed(&self, name: &str) -> bool {
        paths::find_program(name).is_some() || self.definitions().get(name).is_some()
    }

    pub(super) fn program(&self, call: &Invocation, script: &Script) -> Program {
        let word = &call.words[0];
        let name = if call.dialect == Dialect::Zsh {
            word.text.trim_start_matches('=')
        } else {
            &word.text
        };
        if call.is_elsewhere {
            return Program::Elsewhere;
        } else if !lists("[ [[", name)
            && (!word.is_literal() || name.contains("{}") || is_shorthand(name))
        {
            return Program::Computed;
        } else if name.contains('/') {
            let path = paths::expand_home(name);
            return if path.exists() { Program::Installed(path) } else { Program::Missing };
        }
        let is_builtin = manual::is_builtin(name, call.dialect);
        let in_shell = call.via.last().is_none_or(|via| lists(SHELL_LIKE, via));
        let defined = self.defined(name, call, script);
        // `\ls` and `command ls` pass over an alias.
        let skips_definitions = word.written != word.text || !call.via.is_empty();
        let system_dirs = paths::SYSTEM_DIRS.iter().map(|dir| Path::new(dir).join(name));
        let for_root = || {
            system_dirs
                .filter(|_| call.via.iter().any(|via| lists("sudo doas su", via)))
                .find(|file| file.is_file())
        };
        match defined {
            Some(defined) if !skips_definitions => defined,
            _ if is_builtin && in_shell => Program::Builtin,
            _ => match paths::find_program(name).or_else(for_root) {
                Some(path) => Program::Installed(path),
                None => {
                    defined.or(is_builtin.then_some(Program::Builtin)).unwrap_or(Program::Missing)
                }
            },
        }
    }

    /// What the user has made of a name, unless that still leads to the program of that name.
    fn defined(&self, name: &str, call: &Invocation, script: &Script) -> Option<Program> {
        let defines = |other: &Invocation| {
            other.function.as_deref() == Some(name)
                || (other.program() == "alias"
                    && other.operands().any(|alias| alias.split('=').next() == Some(name)))
        };
        if script.invocations.iter().any(defines) {
            return Some(Program::Function);
        }
        let fish_file =
            (call.dialect == Dialect::Fish).then(|| manual::fish_function_file(name)).flatten();
        match (self.definitions().get(name), fish_file) {
            (Some(Definition::Alias(value)), _) => {
                let is_itself =
                    value.split_whitespace().find(|word| *word != "command") == Some(name);
                (!is_itself).then(|| Program::Alias(value.clone()))
            }
            // fish wraps ls and grep to add colour.
            (_, Some((_, true))) => paths::find_program(name).is_none().then_some(Program::Builtin),
            (None, None) => None,
            // From 4.1 its own functions have no files.
            (_, None) if call.dialect == Dialect::Fish && lists("ls grep diff man seq", name) => {
                None
            }
            _ => Some(Program::Function),
        }
    }

    /// For a program that is not here as it is there, a namesake's manual still helps to explain.
    pub(super) fn manual(&self, call: &Invocation, program: &Program) -> Option<Manual> {
        let (manuals, name) = (self.manuals(), call.program());
        let namesakes = || manuals.of_name(name);
        match program {
            Program::Installed(path) if path.is_absolute() => manuals.of_program(name, path),
            Program::Builtin => manuals.of_builtin(name, call.dialect).or_else(namesakes),
            Program::Elsewhere | Program::Missing | Program::Function
                if !call.words[0].text.starts_with('.') =>
            {
                namesakes()
            }
            _ => None,
        }
    }
}
