//! What undo would do to a path, judged from the disk as it is now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::entry::{After, Entry, Form, Kept, State};
use super::store::Record;
use crate::effects::files;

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
}

/// A path, its step, and whether it is a folder.
pub type PathStep<'a> = (&'a Path, Step, bool);

impl Record {
    /// Each path that needs a step, in order.
    pub fn steps(&self) -> Vec<PathStep<'_>> {
        let moved = self.moved_to();
        let steps = self.entries.iter().filter_map(|entry| {
            let step = self.step(entry)?;
            let is_folder = entry.before.as_ref().or(entry.after()).is_some_and(State::is_folder);
            // It goes back to its old name with whatever it now holds.
            Some((
                &*entry.path,
                if moved.contains(&entry.path) { Step::Remove } else { step },
                is_folder,
            ))
        });
        steps.collect()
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
        let is_spare =
            |now: &State| (now.is_folder() || self.header.uncovered.is_none()) && is_as_left(now);
        let Some(before) = &entry.before else {
            return now.map(|now| if is_spare(&now) { Step::Remove } else { Step::Leave });
        };
        if before.form == Form::File && entry.kept == Kept::Nothing {
            return attributes_step(entry, before, now.as_ref());
        }
        let has_content = match &entry.kept {
            Kept::Nothing => true,
            Kept::MovedTo(to) => {
                State::of(to).is_ok_and(|it| it.is_some_and(|it| it.form == Form::File))
            }
            _ => self.stored(entry).is_some_and(|file| file.exists()),
        };
        match now {
            Some(now) if before.is_folder() && now.is_folder() => {
                let was_changed = entry.after().is_none_or(|after| !after.has_rights_of(before));
                (was_changed && !now.has_rights_of(before)).then_some(Step::Reset)
            }
            // The command left the folder there, so its absence is the user's doing.
            _ if before.is_folder() && entry.after().is_some_and(State::is_folder) => None,
            Some(now) if self.is_as_before(entry, before, &now) => {
                (!now.has_rights_of(before)).then_some(Step::Reset)
            }
            Some(_) if !has_content && matches!(entry.kept, Kept::MovedTo(_)) => None,
            _ if !has_content => Some(Step::Lost),
            Some(now) if !is_spare(&now) => Some(Step::RestoreBeside),
            _ => Some(Step::Restore),
        }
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
        .then_some(Step::Reset)
}
