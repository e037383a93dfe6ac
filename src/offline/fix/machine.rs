//! All that the rules know of the machine apart from its files, so that tests can stand in for it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::unistd::{AccessFlags, access, geteuid};

use crate::error::Result;
use crate::event::Observer;
use crate::os::paths;
use crate::review::{self, Review, Vocabulary};
use crate::syntax::{Dialect, Invocation, Script};

pub trait Machine {
    fn dialect(&self) -> Dialect;
    fn home(&self) -> Option<PathBuf>;
    fn is_root(&self) -> bool;
    /// The user lacks this access to a file that exists.
    fn denies(&self, path: &Path, wanted: AccessFlags) -> bool;
    fn is_installed(&self, program: &str) -> bool;
    fn is_missing(&self, call: &Invocation, script: &Script) -> bool;
    fn alias(&self, name: &str) -> Option<&str>;
    fn program_names(&self) -> &[String];
    fn vocabulary(&self, call: &Invocation, script: &Script) -> Vocabulary;
    fn subcommands(
        &self,
        call: &Invocation,
        script: &Script,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<String>;
    fn passes_check(&self, line: &str) -> Result<bool>;

    fn can_sudo(&self) -> bool {
        !self.is_root() && self.is_installed("sudo")
    }
}

pub struct ThisMachine<'a> {
    machine: &'a review::Machine,
    observer: &'a dyn Observer,
    program_names: OnceCell<Vec<String>>,
}

impl<'a> ThisMachine<'a> {
    pub fn new(machine: &'a review::Machine, observer: &'a dyn Observer) -> Self {
        Self { machine, observer, program_names: OnceCell::new() }
    }
}

impl Machine for ThisMachine<'_> {
    fn dialect(&self) -> Dialect {
        self.machine.dialect
    }

    fn home(&self) -> Option<PathBuf> {
        paths::home().ok()
    }

    fn is_root(&self) -> bool {
        geteuid().is_root()
    }

    fn denies(&self, path: &Path, wanted: AccessFlags) -> bool {
        access(path, wanted) == Err(Errno::EACCES)
    }

    fn is_installed(&self, program: &str) -> bool {
        self.machine.is_installed(program)
    }

    fn is_missing(&self, call: &Invocation, script: &Script) -> bool {
        self.machine.is_missing(call, script)
    }

    fn alias(&self, name: &str) -> Option<&str> {
        self.machine.definitions().alias(name)
    }

    fn program_names(&self) -> &[String] {
        self.program_names.get_or_init(|| self.machine.program_names())
    }

    fn vocabulary(&self, call: &Invocation, script: &Script) -> Vocabulary {
        self.machine.vocabulary(call, script)
    }

    fn subcommands(
        &self,
        call: &Invocation,
        script: &Script,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<String> {
        self.machine.subcommands(call, script, wanted)
    }

    fn passes_check(&self, line: &str) -> Result<bool> {
        Ok(Review::of(line, self.machine).findings(self.observer)?.problems.is_empty())
    }
}
