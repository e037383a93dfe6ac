//! A line, with all that is known of how it failed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::Failure;
use super::machine::Machine;
use super::output::Output;
use crate::os::git::Repository;
use crate::syntax::{Script, Word};

pub struct Scene<'a> {
    pub line: &'a str,
    pub script: Script,
    pub exit: Option<i32>,
    pub output: Option<Output>,
    /// False for a line that a rule has changed, of which nothing says that it would fail.
    pub has_run: bool,
    pub has_moved: bool,
    pub working_dir: &'a Path,
    pub machine: &'a dyn Machine,
    /// That of the first git command which needs one.
    pub repository: OnceCell<Option<Repository>>,
}

impl<'a> Scene<'a> {
    pub fn of_failure(failure: &Failure<'a>, machine: &'a dyn Machine) -> Self {
        Self {
            exit: failure.exit,
            output: failure.output.and_then(Output::new),
            has_run: true,
            has_moved: failure.has_moved,
            ..Self::untried(failure.line, failure.working_dir, machine)
        }
    }

    pub fn with_untried<'b>(&'b self, line: &'b str) -> Scene<'b> {
        Scene::untried(line, self.working_dir, self.machine)
    }

    fn untried(line: &'a str, working_dir: &'a Path, machine: &'a dyn Machine) -> Self {
        Self {
            line,
            script: Script::parse(line, machine.dialect()),
            exit: None,
            output: None,
            has_run: false,
            has_moved: false,
            working_dir,
            machine,
            repository: OnceCell::new(),
        }
    }

    /// Whether a word stands in the line itself, and not in the text of a `sh -c`.
    pub fn holds(&self, word: &Word) -> bool {
        self.line.get(word.span.clone()) == Some(&word.written)
    }

    /// Where `text` leads from `dir`, with a leading `~` for the home folder.
    pub fn resolve(&self, dir: &Path, text: &str) -> Option<PathBuf> {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                Some(self.machine.home()?.join(rest.trim_start_matches('/')))
            }
            Some(_) => None,
            None => Some(dir.join(text)),
        }
    }
}

/// A broken link exists too: its name is no slip.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
