//! What undo would do to a path, judged from the disk as it is now.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};
use rust_i18n::t;
use walkdir::WalkDir;

use super::entry::{After, Entry, Form, Kept, State, group_above};
use super::store::Record;
use crate::error::{Error, Result};
use crate::review::preview::{files, shown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Restore,
    /// What is there has changed since or may be needed, and is kept beside the restored file.
    RestoreBeside,
    /// The mode, the owner or the time.
    Reset,
    Remove,
    /// The command made it, but it has changed since or may be needed.
    Leave,
    /// Its content is not to be had.
    Lost,
    /// It was only renamed, and is no longer under its new name.
    Missing,
    /// Only its mode or time was to be set back, and another file has taken its place.
    Replaced,
}

/// A path, its step, and whether it is a folder.
pub type PathStep<'a> = (&'a Path, Step, bool);

/// The very file that was copied, which undo puts back in the place of a new one.
pub(super) struct Original {
    pub name: PathBuf,
    /// The command has changed it, so it has to be written back.
    pub is_damaged: bool,
}

impl Record {
    /// Leaves out all but these paths, what is below them, and the folders that they need.
    pub fn narrow(&mut self, paths: &[PathBuf]) -> Result<()> {
        let holds = |path: &&PathBuf| self.entries.iter().any(|it| it.path.starts_with(path));
        if let Some(path) = paths.iter().find(|path| !holds(path)) {
            let (id, name) = (&self.header.id, shown(path, &self.header.folder));
            return Err(Error::failed(t!(
                "change %{id} holds nothing of %{path}",
                id = id,
                path = name
            ))
            .hint(t!(
                "`xchat undo %{id}` lists its paths, and asks before it does anything.",
                id = id
            )));
        }
        let is_wanted = |entry: &&Entry| {
            let is_on_the_way =
                entry.was_a_folder() && paths.iter().any(|it| it.starts_with(&entry.path));
            paths.iter().any(|path| entry.path.starts_with(path))
                || (is_on_the_way && self.step(entry) != Some(Step::Reset))
        };
        (self.entries, self.is_narrowed) =
            (self.entries.iter().filter(is_wanted).cloned().collect(), true);
        Ok(())
    }

    /// Only for a file that a new one could not stand for: its other names would not follow, or we
    /// could not make one like it. One that was edited after the command is the user's, and is left.
    pub(super) fn original(&self, entry: &Entry) -> Option<Original> {
        let before = entry.before.as_ref().filter(|_| matches!(entry.kept, Kept::Copy(_)))?;
        let is_closed = |folder: &Path| access(folder, AccessFlags::W_OK).is_err();
        let is_needed = before.links > 1
            || before.is_foreign(|| group_above(&entry.path))
            || entry.path.parent().is_some_and(is_closed);
        let stored = self.stored(entry).filter(|_| is_needed)?;
        let names = [
            (Some(entry.path.clone()), entry.after()),
            (self.twin(entry), entry.twin_after.as_deref()),
        ];
        names.into_iter().find_map(|(name, left)| {
            let (name, now) =
                name.and_then(|name| State::of(&name).ok()?.map(|now| (name, now)))?;
            let is_intact = before.looks_like(&now)
                && before.has_rights_of(&now)
                && files::have_same_bytes(&name, &stored).unwrap_or(false);
            (before.has_inode_of(&now)
                && (is_intact || left.is_some_and(|it| it.still_holds(&name, &now))))
            .then_some(Original { name, is_damaged: !is_intact })
        })
    }

    /// Each path that needs a step, in order.
    pub fn steps(&self) -> Vec<PathStep<'_>> {
        let mut steps: Vec<_> =
            self.entries.iter().filter_map(|entry| Some((entry, self.step(entry)?))).collect();
        let may_remove = !steps.iter().any(|(_, step)| matches!(step, Step::Lost | Step::Missing));
        // These go back to their old names with whatever they now hold.
        let renamed = steps.iter().filter_map(|(entry, step)| match (&entry.kept, step) {
            (Kept::MovedTo(to), Step::Restore | Step::RestoreBeside) => Some(to.as_path()),
            _ => None,
        });
        let mut going: HashSet<_> = renamed.collect();
        for (entry, step) in steps.iter_mut().rev() {
            let path = entry.path.as_path();
            let stays_full = || {
                path.symlink_metadata().is_ok_and(|found| found.is_dir())
                    && (path.read_dir().into_iter().flatten().flatten())
                        .any(|child| !going.contains(&*child.path()))
            };
            *step = match *step {
                _ if going.contains(path) => Step::Remove,
                Step::Remove if !may_remove || stays_full() => Step::Leave,
                Step::Restore if !entry.was_a_folder() && stays_full() => Step::RestoreBeside,
                step => step,
            };
            going.extend((*step == Step::Remove).then_some(path));
        }
        let is_folder =
            |entry: &Entry| entry.before.as_ref().or(entry.after()).is_some_and(State::is_folder);
        steps.into_iter().map(|(entry, step)| (&*entry.path, step, is_folder(entry))).collect()
    }

    /// The files to restore that were not copied, and have been written to since.
    pub fn altered(&self) -> Vec<PathBuf> {
        let is_later =
            |seconds: i64, nanos: i64| seconds * 1_000_000 + nanos / 1000 > self.header.time;
        let altered = |entry: &Entry| {
            let (before, place) = match &entry.kept {
                Kept::Link(number) => (entry.before.as_ref()?, self.file(*number)),
                Kept::MovedTo(to) => (entry.before.as_ref()?, to.clone()),
                _ => return None,
            };
            let is_written = |found: &walkdir::DirEntry| match found.metadata() {
                Ok(it) if found.depth() > 0 => {
                    is_later(it.mtime(), it.mtime_nsec()) && is_later(it.ctime(), it.ctime_nsec())
                }
                _ => {
                    State::bare(&place).is_ok_and(|it| it.is_some_and(|it| !it.looks_like(before)))
                }
            };
            let found = WalkDir::new(&place).follow_root_links(false).into_iter().flatten();
            let inside = |it: walkdir::DirEntry| {
                Some(entry.path.iter().chain(it.path().strip_prefix(&place).ok()?).collect())
            };
            let written: Vec<PathBuf> = found.filter(is_written).filter_map(inside).collect();
            (!written.is_empty()
                && matches!(self.step(entry), Some(Step::Restore | Step::RestoreBeside)))
            .then_some(written)
        };
        self.entries.iter().filter_map(altered).flatten().collect()
    }

    /// The new names of the files that undo will rename back.
    pub(super) fn moved_to(&self) -> HashSet<PathBuf> {
        let target = |entry: &Entry| {
            if let Kept::MovedTo(to) = &entry.kept { Some(to.clone()) } else { None }
        };
        self.entries.iter().filter_map(target).collect()
    }

    pub(super) fn stored(&self, entry: &Entry) -> Option<PathBuf> {
        match entry.kept {
            Kept::Copy(number) | Kept::Link(number) => Some(self.file(number)),
            _ => None,
        }
    }

    pub(super) fn step(&self, entry: &Entry) -> Option<Step> {
        if let Some(dir) = self.repositories_in_use.iter().find(|it| entry.path.starts_with(it)) {
            return (*dir == entry.path).then_some(Step::Leave);
        }
        let Ok(now) = State::of(&entry.path) else {
            // Behind a folder that the command has closed, which undo opens first.
            return Some(if entry.before.is_some() { Step::Restore } else { Step::Remove });
        };
        let is_as_left = |now: &State| match &entry.after {
            After::Present(after) => after.still_holds(&entry.path, now),
            After::Unknown => now.is_folder(),
            After::Absent => false,
        };
        // If the command may have lost more than was saved, this may be all that is left of it.
        let may_destroy = self.header.uncovered.is_none() && !self.spares_all;
        let was_overwritten = |now: &State| {
            !self.spares_all && entry.before.as_ref().is_some_and(|it| it.has_inode_of(now))
        };
        let is_spare = |now: &State| {
            (now.is_folder() || may_destroy || was_overwritten(now)) && is_as_left(now)
        };
        let Some(before) = &entry.before else {
            return now.map(|now| if is_spare(&now) { Step::Remove } else { Step::Leave });
        };
        if before.form == Form::File && entry.kept == Kept::Nothing {
            return attributes_step(entry, before, now.as_ref());
        }
        let has_content = self.has_content(entry);
        match now {
            now if before.is_folder() && entry.kept != Kept::Nothing => match now {
                Some(now) if before.has_inode_of(&now) => None,
                _ if !has_content => Some(Step::Missing),
                now => Some(now.map_or(Step::Restore, |_| Step::RestoreBeside)),
            },
            Some(now) if before.is_folder() && now.is_folder() => {
                let was_changed = entry.after().is_none_or(|after| !after.has_rights_of(before));
                let step = if is_replaced(entry, &now) { Step::Replaced } else { Step::Reset };
                (was_changed && !now.has_rights_of(before)).then_some(step)
            }
            // The command left the folder there, so its absence is the user's doing.
            _ if before.is_folder() && entry.after().is_some_and(State::is_folder) => None,
            Some(now) if self.is_as_before(entry, before, &now) => {
                (!now.has_rights_of(before)).then_some(Step::Reset)
            }
            now if !has_content && matches!(entry.kept, Kept::MovedTo(_)) => {
                let is_back = now.is_some_and(|now| self.is_the_moved_file(entry, &now));
                (!is_back).then_some(Step::Missing)
            }
            _ if !has_content => Some(Step::Lost),
            Some(now) if !is_spare(&now) => Some(Step::RestoreBeside),
            _ => Some(Step::Restore),
        }
    }

    pub(super) fn has_content(&self, entry: &Entry) -> bool {
        match &entry.kept {
            Kept::Nothing => true,
            Kept::MovedTo(to) => State::of(to)
                .is_ok_and(|it| it.is_some_and(|it| self.is_the_moved_file(entry, &it))),
            _ => self.stored(entry).is_some_and(|file| file.exists()),
        }
    }

    fn is_the_moved_file(&self, entry: &Entry, found: &State) -> bool {
        let Kept::MovedTo(to) = &entry.kept else { return false };
        // On another file system it has another inode.
        let moved = self.entry(to).and_then(Entry::after);
        let is_it =
            |it: &State| it.has_inode_of(found) || (!it.is_folder() && it.looks_like(found));
        entry.before.as_ref().is_some_and(|it| it.form == found.form)
            && entry.before.iter().chain(moved.filter(|it| !it.is_folder())).any(is_it)
    }

    fn is_as_before(&self, entry: &Entry, before: &State, now: &State) -> bool {
        let looks_so =
            before.form == now.form && (before.size, before.modified) == (now.size, now.modified);
        // However alike, the command's own file may have other links or attributes.
        let is_the_commands =
            !before.has_inode_of(now) && entry.after().is_some_and(|it| it.has_inode_of(now));
        match self.stored(entry) {
            Some(file) if file.metadata().is_ok_and(|it| files::id_of(&it) == now.id) => true,
            _ if is_the_commands => false,
            Some(file) => looks_so && files::have_same_bytes(&file, &entry.path).unwrap_or(false),
            None => looks_so,
        }
    }
}

/// Whether another file or folder has taken the place of the one that the command left.
pub(super) fn is_replaced(entry: &Entry, now: &State) -> bool {
    match entry.after() {
        Some(after) => after.form == now.form && !after.lives_on_as(now),
        // The command may itself have made a folder anew.
        None => !now.is_folder() && entry.before.as_ref().is_some_and(|it| !it.lives_on_as(now)),
    }
}

/// For a file whose content the command was to leave alone.
fn attributes_step(entry: &Entry, before: &State, now: Option<&State>) -> Option<Step> {
    let has_strayed = match &entry.after {
        After::Present(after) => (&after.form, after.size) != (&before.form, before.size),
        After::Absent => true,
        After::Unknown => false,
    };
    if has_strayed {
        return Some(Step::Lost);
    }
    let now = now.filter(|now| now.form == Form::File)?;
    let has_our_time = entry.after().is_some_and(|after| after.modified == now.modified);
    (!now.has_rights_of(before) || (has_our_time && now.modified != before.modified))
        .then_some(if is_replaced(entry, now) { Step::Replaced } else { Step::Reset })
}
