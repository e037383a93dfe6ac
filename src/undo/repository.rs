//! A repository that a command made is removed whole or not at all, since a part of one is useless.

use std::collections::HashMap;
use std::path::Path;

use rust_i18n::t;
use walkdir::WalkDir;

use super::entry::{Entry, Kept};
use super::step::Step;
use super::store::Record;
use crate::error::{Error, Result};

impl Record {
    /// An error means that undo could only tear one apart.
    pub(super) fn find_repositories_in_use(&mut self) -> Result<()> {
        self.repositories_in_use.clear();
        let is_new_repository = |entry: &&Entry| {
            entry.before.is_none()
                && entry.path.as_os_str().as_encoded_bytes().ends_with(b".git")
                && self.entry(&entry.path.join("HEAD")).is_some()
                && entry.path.is_dir()
        };
        let made = self.entries.iter().filter(is_new_repository).map(|entry| &entry.path);
        let in_use: Vec<_> = made.filter(|dir| !self.can_go_whole(dir)).cloned().collect();
        let moved = self.moved_to();
        if let Some(dir) = in_use.iter().find(|dir| moved.iter().any(|to| to.starts_with(dir))) {
            return Err(Error::failed(t!(
                "nothing was undone: %{folder} has changed since, and was too large to copy",
                folder = dir.display()
            ))
            .hint(t!("Move it back with `mv`, which keeps the later commits.")));
        }
        self.repositories_in_use = in_use;
        Ok(())
    }

    fn can_go_whole(&self, dir: &Path) -> bool {
        let sources = self.entries.iter().filter_map(|entry| match &entry.kept {
            Kept::MovedTo(to) if to.starts_with(dir) => Some((to.as_path(), entry)),
            _ => None,
        });
        let sources: HashMap<_, _> = sources.collect();
        let goes = |path: &Path| match sources.get(path) {
            Some(source) => self.has_content(source),
            None => self.entry(path).is_some_and(|it| self.step(it) == Some(Step::Remove)),
        };
        let mut made = self.entries.iter().filter(|entry| entry.path.starts_with(dir));
        // What is missing after a killed undo is that undo's own doing.
        (self.header.is_undoing || made.all(|entry| entry.path.symlink_metadata().is_ok()))
            && WalkDir::new(dir).into_iter().all(|found| found.is_ok_and(|it| goes(it.path())))
    }
}
