//! Where a command would run: the shell and its definitions, the folder, the programs and their manuals.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::risk::Surroundings;
use crate::config::SafetySettings;
use crate::manual::{self, Manual, Manuals};
use crate::os::git::{self, Repository};
use crate::os::paths;
use crate::programs::{Spec, Trait};
use crate::shell::{Definition, Definitions, RunningShell};
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

/// What takes time to find out is found once, when it is first needed.
pub struct Machine {
    pub dialect: Dialect,
    /// `None` if that shell is not installed.
    pub shell: Option<PathBuf>,
    pub at: Surroundings,
    pub safety: SafetySettings,
    manuals: OnceCell<Manuals>,
    definitions: OnceCell<Definitions>,
    git_aliases: OnceCell<Vec<(String, String)>>,
}

/// What the first word of a command stands for.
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

impl Machine {
    /// For commands of `dialect`, which need not be the running shell's.
    pub fn new(
        running: &RunningShell,
        dialect: Dialect,
        folder: &Path,
        safety: &SafetySettings,
    ) -> Self {
        let is_it = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(dialect.name()))
        };
        let shell = Some(running.path.clone()).filter(is_it);
        Self {
            dialect,
            shell: shell.or_else(|| paths::find_program(dialect.name())),
            at: Surroundings::of(folder),
            safety: safety.clone(),
            manuals: OnceCell::new(),
            definitions: OnceCell::new(),
            git_aliases: OnceCell::new(),
        }
    }

    /// An imaginary one, with no shell and no manuals. `definitions` are as the hooks list them.
    #[cfg(test)]
    pub fn imagined(dialect: Dialect, safety: SafetySettings, definitions: &str) -> Self {
        let at =
            Surroundings { working_dir: "/home/me/work".into(), home: Some("/home/me".into()) };
        let (manuals, definitions) =
            (Manuals::none().into(), Definitions::listed(definitions).into());
        Self {
            dialect,
            shell: None,
            at,
            safety,
            manuals,
            definitions,
            git_aliases: OnceCell::new(),
        }
    }

    pub fn manuals(&self) -> &Manuals {
        self.manuals.get_or_init(Manuals::new)
    }

    pub fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| Definitions::load(self.dialect))
    }

    pub fn git_alias(&self, name: &str) -> Option<&str> {
        let Surroundings { working_dir, home } = &self.at;
        let load = || git::aliases(Repository::around(working_dir).as_ref(), home.as_deref());
        let found = self
            .git_aliases
            .get_or_init(load)
            .iter()
            .rfind(|(it, _)| it.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The files on `PATH`, and the user's aliases and functions.
    pub fn program_names(&self) -> Vec<String> {
        // /bin is often /usr/bin again, and the largest folder of all.
        let mut dirs: Vec<_> =
            paths::program_dirs().filter_map(|dir| dir.canonicalize().ok()).collect();
        dirs.sort_unstable();
        dirs.dedup();
        let entries = dirs.iter().filter_map(|dir| dir.read_dir().ok()).flatten().flatten();
        let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
        files.chain(self.definitions().names().map(String::from)).collect()
    }

    pub fn is_missing(&self, call: &Invocation, script: &Script) -> bool {
        self.program(call, script) == Program::Missing
    }

    pub fn is_installed(&self, name: &str) -> bool {
        paths::find_program(name).is_some() || self.definitions().get(name).is_some()
    }

    pub(super) fn program(&self, call: &Invocation, script: &Script) -> Program {
        let word = &call.words[0];
        let name = if call.dialect.language().finds_programs_by_equals {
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
        let in_shell = call.via.last().is_none_or(|via| Spec::of(via).is(Trait::StartsBuiltins));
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
        match (self.definitions().get(name), manual::function_file(name, call.dialect)) {
            (Some(Definition::Alias(value) | Definition::GlobalAlias(value)), _) => {
                let is_itself =
                    value.split_whitespace().find(|word| *word != "command") == Some(name);
                (!is_itself).then(|| Program::Alias(value.clone()))
            }
            // fish wraps ls and grep to add colour.
            (_, Some((_, true))) => paths::find_program(name).is_none().then_some(Program::Builtin),
            (None, None) => None,
            (_, None) if call.dialect.language().own_wrappers.contains(&name) => None,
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
