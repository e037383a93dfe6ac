//! This machine's manuals: man pages, the shells' builtins, and `--help` as a last resort.
//!
//! A page is read on first use, and cached until its file changes.

mod builtins;
mod help;
mod lines;
mod locate;
mod options;
mod page;
mod roff;
mod store;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use builtins::{function_file, is_builtin};
pub use help::of_program as help_of;
pub use options::Value;
pub use page::Page;

use crate::os::paths;
use crate::programs::{Spec, Trait};
use crate::syntax::Dialect;

/// Where pages are looked for, and those that this run has read.
pub struct Manuals {
    roots: Vec<PathBuf>,
    read: RefCell<HashMap<PathBuf, Option<Rc<Page>>>>,
}

impl Manuals {
    pub fn new() -> Self {
        Self { roots: locate::roots(), read: RefCell::default() }
    }

    #[cfg(test)]
    pub fn none() -> Self {
        Self { roots: Vec::new(), read: RefCell::default() }
    }

    /// Slim systems keep the folders and drop the pages, so this looks for those of a few basics.
    pub fn are_installed(&self) -> bool {
        ["ls", "cat", "sh"].iter().any(|name| locate::find(&self.roots, name).is_some())
    }

    fn read(&self, file: PathBuf) -> Option<Rc<Page>> {
        let mut read = self.read.borrow_mut();
        read.entry(file).or_insert_with_key(|file| store::load(file).map(Rc::new)).clone()
    }

    /// The page of this name, wherever it is.
    pub fn page(&self, name: &str) -> Option<Rc<Page>> {
        self.read(locate::find(&self.roots, name)?)
    }

    /// A manual that may describe another program of the same name.
    pub fn of_name(&self, name: &str) -> Option<Manual> {
        self.page(name).map(|page| Manual { page, is_its_own: false })
    }

    /// The manual of a program that is installed at `path`.
    pub fn of_program(&self, name: &str, path: &Path) -> Option<Manual> {
        let found = locate::find_for(&self.roots, name, path);
        let page = found
            .and_then(|(file, is_its_own)| Some(Manual { page: self.read(file)?, is_its_own }));
        // Such a tool outgrows the page of a namesake.
        let helps_better = Spec::of_program(name).is(Trait::HelpsWithSubcommands);
        match page {
            Some(page) if page.is_its_own || !helps_better => Some(page),
            page => help::of_program(path, &[]).or(page),
        }
    }

    /// A file such as `man7/config.7` among the pages that came with a program.
    pub fn beside(&self, program: &Path, file: &str) -> Option<Rc<Page>> {
        self.read(locate::find_beside(program, file)?)
    }

    /// The manual of `words`, which are a program and its subcommands, if `parent` owns to it.
    pub fn of_subcommand(
        &self,
        words: &[&str],
        path: Option<&Path>,
        parent: &Manual,
    ) -> Option<Manual> {
        let last = *words.last()?;
        let outer = Spec::of(&words[..words.len() - 1].join("-"));
        let is_listed = outer.subcommands().any(|known| known == last);
        let own_page = |separator| {
            let name = words.join(separator);
            // `ssh add` is no call of ssh-add, though `git lfs` is one of git-lfs.
            let is_part = words[0] == "git"
                || ((is_listed || parent.page.names_subcommand(&name, last))
                    && paths::find_program(&name).is_none());
            let beside = || self.read(locate::find_for(&self.roots, &name, path?)?.0);
            is_part.then(|| self.page(&name).or_else(beside)).flatten()
        };
        if let Some(page) = own_page("-").or_else(|| own_page("_")) {
            return Some(Manual { page, is_its_own: parent.is_its_own });
        }
        let part = parent.page.subcommand(last)?;
        let helped = path
            .filter(|_| parent.page.is_help())
            .and_then(|path| help::of_program(path, &words[1..]));
        helped.or(Some(Manual { page: Rc::new(part), is_its_own: parent.is_its_own }))
    }

    pub fn of_builtin(&self, name: &str, dialect: Dialect) -> Option<Manual> {
        builtins::page(self, name, dialect).map(|page| Manual { page, is_its_own: true })
    }
}

#[derive(Clone)]
pub struct Manual {
    pub page: Rc<Page>,
    /// It came with the installed program, so what it lacks, the program lacks.
    pub is_its_own: bool,
}
