//! What a command means on this machine and what is wrong with it, found without running it.
//!
//! A fault is reported only on the word of the shell, the disk, or the installed program's own
//! manual. Whatever they leave open is "not checked".

mod arguments;
mod check;
mod explain;
mod grammar;
mod habits;
mod no_exec;
mod operands;
mod program_file;
mod programs;
mod rating;
mod shelf;
mod suggest;
mod values;

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

pub use check::Findings;
pub use explain::{Explanation, Part, PartKind};
pub use suggest::Vocabulary;

use crate::error::{Error, Result};
use crate::manual::Manuals;
use crate::os::paths;
use crate::shell::{Definitions, RunningShell};
use crate::syntax::{Dialect, Script};

/// Each is looked up in a manual, and no person reads the report on more.
const MOST_WORDS: usize = 2000;

pub struct Inspector {
    pub dialect: Dialect,
    /// `None` if that shell is not installed.
    shell: Option<PathBuf>,
    manuals: OnceCell<Manuals>,
    definitions: OnceCell<Definitions>,
    /// A proposal is checked for the model, and again for the question.
    last_check: RefCell<Option<(String, Findings)>>,
}

impl Inspector {
    /// For commands of `dialect`, which need not be the running shell's.
    pub fn new(running: &RunningShell, dialect: Dialect) -> Self {
        let is_it = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(dialect.name()))
        };
        let shell = Some(running.path.clone())
            .filter(is_it)
            .or_else(|| paths::find_program(dialect.name()));
        Self {
            dialect,
            shell,
            manuals: OnceCell::new(),
            definitions: OnceCell::new(),
            last_check: RefCell::default(),
        }
    }

    fn manuals(&self) -> &Manuals {
        self.manuals.get_or_init(Manuals::new)
    }

    fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| Definitions::load(self.dialect))
    }

    /// Parses a line, or refuses one that is beyond reading.
    pub fn parse(&self, line: &str) -> Result<Script> {
        let script = Script::parse(line, self.dialect);
        let words: usize = script.invocations.iter().map(|call| call.words.len()).sum();
        match script.is_excessive || words > MOST_WORDS {
            true => Err(too_long()),
            false => Ok(script),
        }
    }
}

pub fn too_long() -> Error {
    Error::failed("the command is too long or too deeply nested to examine")
        .hint("Try its parts one at a time.")
}
