//! Carrying out an undo. Nothing that the command made is removed until all that it lost is back.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use nix::sys::stat::Mode;
use rust_i18n::t;

use super::entry::{After, Entry, Form, Kept, State, has_real_parent};
use super::step::{Step, is_replaced};
use super::store::{self, Record};
use super::{copy, flush, is_sparse, pour};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs::open_regular;
use crate::review::preview::files::{self, FileId};

const KEPT_SUFFIX: &str = "xchat-kept";
/// Leaves room for the suffix in a name of 255 bytes.
const LONGEST_STEM: usize = 230;

#[derive(Default)]
pub struct Undone {
    /// Where each file that had changed since is now.
    pub kept: Vec<PathBuf>,
    /// What the command made, and what has changed since or holds something that has.
    pub left: Vec<PathBuf>,
    pub lost: Vec<PathBuf>,
    /// What is back, but with whatever was written to it after it was saved.
    pub altered: Vec<PathBuf>,
    /// The id of the record that holds what was removed or overwritten.
    pub way_back: Option<String>,
    /// If there is any, the record stays, for another try.
    pub failures: Vec<Error>,
}

struct Restorer<'a> {
    record: &'a Record,
    /// By what it once was, a name of each file that is back, for its other hard links.
    back: HashMap<FileId, &'a Path>,
    /// The files that are in place, and have yet to be written back.
    damaged: Vec<(&'a Entry, &'a State)>,
    written: Vec<PathBuf>,
    undone: Undone,
}

impl Record {
    pub fn undo(mut self, observer: &dyn Observer) -> Result<Undone> {
        // The files may have changed during the question.
        self.find_repositories_in_use()?;
        let folders = self.folders_afterwards();
        if !self.is_narrowed {
            self.header.is_undoing = true;
            // On a full disk this only costs a second run some folders' times.
            let _ = self.write_header();
        }
        let opened = folders.iter().filter_map(|(path, _)| Some((path.clone(), open_up(path)?)));
        let way_back = self.keep(&opened.collect::<Vec<_>>(), observer)?;
        let mut restorer = Restorer {
            record: &self,
            back: HashMap::new(),
            damaged: Vec::new(),
            written: Vec::new(),
            undone: Undone { altered: self.altered(), ..Undone::default() },
        };
        let outcome = restorer.run(observer);
        let mut undone = restorer.undone;
        for (path, state) in folders.iter().rev() {
            let now = State::of(path).ok().flatten().filter(State::is_folder);
            let Some((state, now)) = state.as_ref().zip(now) else { continue };
            // Only its owner may set a folder's time, though others may write in it.
            let _ = files::set_modified(path, state.modified);
            if let Err(error) = set_rights(path, state, &now) {
                undone.failures.push(Error::io("restore the mode of", path, &error));
            }
        }
        outcome?;
        let is_done = undone.failures.is_empty() && !self.is_narrowed;
        let is_a_redo = self.header.is_an_undo && is_done;
        if is_done {
            self.discard()?;
        }
        if let Some(mut record) = way_back {
            // With its undo taken back, the command stands as a change like any other.
            record.header.is_an_undo = !is_a_redo;
            let id = record.header.id.clone();
            // Unsealed, it still holds every file.
            let _ = record.seal();
            undone.way_back = Some(id).filter(|id| store::holds(id));
        }
        Ok(undone)
    }

    /// Each folder, and the state to leave it in. What has changed of it since is the user's.
    fn folders_afterwards(&self) -> Vec<(PathBuf, Option<State>)> {
        let afterwards = |entry: &Entry| {
            let now = State::of(&entry.path).ok().flatten().filter(State::is_folder);
            let Some(before) = entry.before.clone().filter(State::is_folder) else {
                return entry.after().filter(|it| it.is_folder()).map(|_| now);
            };
            let has_new_rights = entry.after().is_some_and(|after| !after.has_rights_of(&before));
            if has_new_rights && now.as_ref().is_some_and(|now| is_replaced(entry, now)) {
                return Some(now);
            }
            let (Some(after), Some(now), false) = (entry.after(), now, self.header.is_undoing)
            else {
                return Some(Some(before));
            };
            let modified =
                if now.modified == after.modified { before.modified } else { now.modified };
            Some(Some(State {
                modified,
                ..if after.has_rights_of(&before) { now } else { before }
            }))
        };
        self.entries
            .iter()
            .filter_map(|entry| Some((entry.path.clone(), afterwards(entry)?)))
            .collect()
    }
}

impl<'a> Restorer<'a> {
    fn run(&mut self, observer: &dyn Observer) -> Result<()> {
        let entries = &self.record.entries;
        for entry in entries {
            observer.pulse()?;
            if let Some(Err(error)) =
                entry.before.as_ref().map(|before| self.restore(entry, before))
            {
                self.undone.failures.push(Error::io("restore", &entry.path, &error));
            }
        }
        flush(&self.written)
            .map_err(|error| Error::io("restore", &self.record.header.folder, &error))?;
        // What could not be restored may live on in what the command made of it.
        let may_remove = self.undone.failures.is_empty() && self.undone.lost.is_empty();
        for entry in entries.iter().rev().filter(|entry| entry.before.is_none()) {
            observer.pulse()?;
            match self.record.step(entry) {
                Some(Step::Remove) if may_remove => self.remove(&entry.path),
                Some(_) => self.undone.left.push(entry.path.clone()),
                None => {}
            }
        }
        // Last, since it also changes each name that the command gave to such a file.
        for (entry, before) in std::mem::take(&mut self.damaged) {
            if let Err(error) = self.write_back(entry, before) {
                self.undone.failures.push(Error::io("restore", &entry.path, &error));
            }
        }
        Ok(())
    }

    fn write_back(&self, entry: &Entry, before: &State) -> io::Result<()> {
        let (path, stored) = (&*entry.path, self.record.stored(entry).unwrap_or_default());
        let _ = fs::set_permissions(path, Permissions::from_mode(before.mode | 0o600));
        let has_lost_holes = is_sparse(&stored.metadata()?) && !is_sparse(&path.metadata()?);
        if has_lost_holes || !files::have_same_bytes(path, &stored)? {
            let file = fs::File::options().write(true).truncate(true).open(path)?;
            pour(&open_regular(&stored)?, &file).and_then(|()| file.sync_all())?;
        }
        // Only its owner may set a file's time, though others may write to it.
        let _ = files::set_modified(path, before.modified);
        set_rights(path, before, &State::of(path)?.ok_or(io::ErrorKind::NotFound)?)
    }

    fn remove(&mut self, path: &Path) {
        let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
        match if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
                self.undone.left.push(path.to_owned())
            }
            Err(error) => self.undone.failures.push(Error::io("remove", path, &error)),
            Ok(()) => {}
        }
    }

    fn restore(&mut self, entry: &'a Entry, before: &'a State) -> io::Result<()> {
        let (path, now) = (&*entry.path, State::of(&entry.path)?);
        match (self.record.step(entry), now) {
            (Some(Step::Lost), _) => {
                self.undone.lost.push(path.to_owned());
                return Ok(());
            }
            (Some(Step::Missing), _) => {
                let Kept::MovedTo(to) = &entry.kept else { return Ok(()) };
                let cause =
                    t!("it was moved to %{path}, and is no longer there", path = to.display())
                        .into_owned();
                return Err(io::Error::other(cause));
            }
            (Some(Step::Replaced), _) => self.undone.left.push(path.to_owned()),
            (Some(Step::Reset), Some(now)) if !now.is_folder() => {
                if entry.after().is_some_and(|after| after.modified == now.modified) {
                    files::set_modified(path, before.modified)?;
                }
                set_rights(path, before, &now)?;
            }
            (Some(step @ (Step::Restore | Step::RestoreBeside)), now) => {
                let sibling = self.back.get(&before.id).map(|name| name.to_path_buf());
                let original = sibling.is_none().then(|| self.record.original(entry)).flatten();
                let original = original.filter(|it| step == Step::Restore || it.name != path);
                let is_damaged = original.as_ref().is_some_and(|it| it.is_damaged);
                let other_name = sibling.or(original.map(|it| it.name));
                let inode = |name: &Path| Some(State::bare(name).ok()??.id);
                // A rename of one name of a file over another does nothing.
                if other_name.as_deref().is_none_or(|name| inode(name) != inode(path)) {
                    self.put_back(entry, before, other_name, now, step == Step::RestoreBeside)?;
                }
                self.damaged.extend(is_damaged.then_some((entry, before)));
            }
            _ => {}
        }
        if entry.kept != Kept::Nothing && before.links > 1 {
            self.back.entry(before.id).or_insert(path);
        }
        Ok(())
    }

    fn put_back(
        &mut self,
        entry: &Entry,
        before: &State,
        other_name: Option<PathBuf>,
        now: Option<State>,
        has_changed: bool,
    ) -> io::Result<()> {
        let path = &*entry.path;
        let parent = path.parent().unwrap_or(path);
        if !parent.exists() && crate::os::fs::resolve(parent)? == parent {
            fs::create_dir_all(parent)?;
        } else if !has_real_parent(path)? {
            return Err(io::Error::other(t!("a symlink has taken the place of a folder above it")));
        }
        // A fixed name, so that the next run clears away what a killed one left.
        let staged = parent.join(format!(".xchat-undo-{}.tmp", self.record.header.id));
        let _ = fs::remove_file(&staged);
        let mut is_new = false;
        let mut put = || {
            let is_linked =
                other_name.as_ref().is_some_and(|name| fs::hard_link(name, &staged).is_ok());
            let source = match &entry.kept {
                _ if is_linked => Some(staged.clone()),
                Kept::Nothing if before.is_folder() => None,
                _ => Some(self.stage(entry, before, &staged)?),
            };
            is_new = !is_linked
                && source.as_ref() == Some(&staged)
                && !matches!(entry.kept, Kept::Link(_));
            match &now {
                Some(_) if has_changed => self.keep_beside(path)?,
                Some(now) if now.is_folder() => self.clear_folder(path)?,
                Some(_) if before.is_folder() => fs::remove_file(path)?,
                _ => {}
            }
            match source {
                Some(source) => fs::rename(source, path),
                None => crate::os::fs::create_private_dirs(path),
            }
        };
        put().inspect_err(|_| drop(fs::remove_file(&staged)))?;
        if is_new && before.form == Form::File {
            self.written.push(path.to_owned());
        }
        Ok(())
    }

    /// Makes the file as it was, and returns the path from which to rename it into place.
    fn stage(&self, entry: &Entry, before: &State, staged: &Path) -> io::Result<PathBuf> {
        let stored = self.record.stored(entry).unwrap_or_default();
        let device = |path: &Path| Some(State::bare(path).ok()??.id.0);
        // A record that stays must not share a file with the user, who may edit it.
        let may_link = !self.record.is_narrowed || before.links > 1;
        match (&before.form, &entry.kept) {
            (Form::Symlink(target), _) => symlink(target, staged)?,
            (Form::Fifo, _) => nix::unistd::mkfifo(staged, Mode::S_IRUSR)?,
            (_, Kept::MovedTo(to)) if device(to) == staged.parent().and_then(device) => {
                return Ok(to.clone());
            }
            (_, Kept::MovedTo(to)) => copy(to, staged)?,
            (_, Kept::Link(_)) if may_link && fs::hard_link(&stored, staged).is_ok() => {}
            _ => copy(&stored, staged)?,
        }
        let now = State::of(staged)?.ok_or(io::ErrorKind::NotFound)?;
        // The same file as ever has its own time, which is later if it was written by another name.
        if !before.has_inode_of(&now) || !matches!(entry.kept, Kept::Link(_)) {
            files::set_modified(staged, before.modified)?;
        }
        let attributes = before.attributes.clone().or_else(|| files::attributes(&stored));
        set_rights(staged, &State { attributes, ..before.clone() }, &now)
            .map(|()| staged.to_owned())
    }

    /// The command put a folder in a file's place. What it holds may be the only copy of something.
    fn clear_folder(&mut self, path: &Path) -> io::Result<()> {
        let inside = self
            .record
            .entries
            .iter()
            .rev()
            .filter(|it| it.path != path && it.path.starts_with(path));
        if !self.record.moved_to().iter().any(|to| to.starts_with(path)) {
            for entry in inside.filter(|it| matches!(it.after, After::Present(_))) {
                if self.record.step(entry) == Some(Step::Remove) {
                    let _ = fs::remove_file(&entry.path).or_else(|_| fs::remove_dir(&entry.path));
                }
            }
        }
        fs::remove_dir(path).or_else(|_| self.keep_beside(path))
    }

    fn keep_beside(&mut self, path: &Path) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = &name[..name.floor_char_boundary(LONGEST_STEM)];
        let names = (1..).map(|number| match number {
            1 => format!("{stem}.{KEPT_SUFFIX}"),
            _ => format!("{stem}.{KEPT_SUFFIX}-{number}"),
        });
        let mut free =
            names.map(|name| path.with_file_name(name)).filter(|it| it.symlink_metadata().is_err());
        let beside = free.next().ok_or(io::ErrorKind::AlreadyExists)?;
        fs::rename(path, &beside)?;
        self.undone.kept.push(beside);
        Ok(())
    }
}

/// Lets us work in a folder that the command has closed, and returns how it was.
fn open_up(folder: &Path) -> Option<State> {
    let closed = State::of(folder).ok()?.filter(|it| it.is_folder() && it.mode & 0o700 != 0o700)?;
    fs::set_permissions(folder, Permissions::from_mode(closed.mode | 0o700)).ok()?;
    Some(closed)
}

/// In this order, since a new owner clears capabilities, and an ACL changes the mode.
fn set_rights(path: &Path, wanted: &State, now: &State) -> io::Result<()> {
    if wanted.has_rights_of(now) {
        return Ok(());
    }
    let set_mode = |mode| match wanted.form {
        Form::Symlink(_) => Ok(()),
        _ => fs::set_permissions(path, Permissions::from_mode(mode)),
    };
    let ((user, group), mut mode) = (wanted.owner, wanted.mode);
    if wanted.owner != now.owner && lchown(path, Some(user), Some(group)).is_err() {
        // Only root may give a file away, and it must not run as us in its owner's stead.
        let _ = lchown(path, None, Some(group));
        mode &= !0o6000;
    }
    if let Some(attributes) = &wanted.attributes
        && files::attributes(path).as_ref() != Some(attributes)
    {
        set_mode(0o700).and_then(|()| files::set_attributes(path, attributes)).or_else(
            |error| {
                // Without its ACL, the mode would give the group what was meant for others.
                set_mode(mode & !0o070).and(Err(error))
            },
        )?;
    }
    set_mode(mode)
}
