//! What undo would do to a path, judged from the disk as it is now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::entry::{After, Entry, Form, Kept, State};
use super::store::Record;
use crate::review::preview::files;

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

impl Record {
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
            let was_a_folder = entry.before.as_ref().is_some_and(State::is_folder);
            *step = match *step {
                _ if going.contains(path) => Step::Remove,
                Step::Remove if !may_remove || stays_full() => Step::Leave,
                Step::Restore if !was_a_folder && stays_full() => Step::RestoreBeside,
                step => step,
            };
            going.extend((*step == Step::Remove).then_some(path));
        }
        let is_folder =
            |entry: &Entry| entry.before.as_ref().or(entry.after()).is_some_and(State::is_folder);
        steps.into_iter().map(|(entry, step)| (&*entry.path, step, is_folder(entry))).collect()
    }

    /// The files to restore that were saved as hard links, and have been written to since.
    pub fn altered(&self) -> Vec<PathBuf> {
        let is_altered = |entry: &&Entry| {
            let (Kept::Link(number), Some(before)) = (&entry.kept, &entry.before) else {
                return false;
            };
            State::of(&self.file(*number))
                .is_ok_and(|it| it.is_some_and(|it| !it.looks_like(before)))
                && matches!(self.step(entry), Some(Step::Restore | Step::RestoreBeside))
        };
        self.entries.iter().filter(is_altered).map(|entry| entry.path.clone()).collect()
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
        let is_spare = |now: &State| (now.is_folder() || may_destroy) && is_as_left(now);
        let Some(before) = &entry.before else {
            return now.map(|now| if is_spare(&now) { Step::Remove } else { Step::Leave });
        };
        if before.form == Form::File && entry.kept == Kept::Nothing {
            return attributes_step(entry, before, now.as_ref());
        }
        let has_content = self.has_content(entry);
        match now {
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
        found.form == Form::File && entry.before.iter().chain(moved).any(|it| it.lives_on_as(found))
    }

    fn is_as_before(&self, entry: &Entry, before: &State, now: &State) -> bool {
        let looks_so =
            before.form == now.form && (before.size, before.modified) == (now.size, now.modified);
        match self.stored(entry) {
            Some(file) if file.metadata().is_ok_and(|it| files::id_of(&it) == now.id) => true,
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
