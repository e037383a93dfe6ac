//! Noting how a command has left each path, and forgetting those that it left alone.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rust_i18n::t;
use walkdir::WalkDir;

use super::entry::{self, After, Entry, Form, Kept, Name, State};
use super::step::Step;
use super::store::{self, Record};
use crate::error::Result;

/// Past this much, a later change is told by a file's inode, size and time.
const HASHED: u64 = 16_000_000;

fn after(path: &Path) -> After {
    State::of(path).map_or(After::Unknown, |state| {
        state.map_or(After::Absent, |it| After::Present(Box::new(it)))
    })
}

impl Record {
    pub fn seal(mut self) -> Result<()> {
        let mut gone: Option<PathBuf> = None;
        for entry in &mut self.entries {
            let went_with_its_folder = gone.as_ref().is_some_and(|it| entry.path.starts_with(it));
            entry.after = if went_with_its_folder { After::Absent } else { after(&entry.path) };
            if !went_with_its_folder && matches!(entry.after, After::Absent) {
                gone = Some(entry.path.clone());
            }
        }
        self.adopt_new_files();
        self.follow_files();
        let (mut unused, mut hashed, mut bytes, mut has_changes) = (Vec::new(), 0, 0, false);
        let step = |entry: &Entry| match (&entry.after, &entry.kept) {
            (After::Absent, Kept::Link(_) | Kept::Copy(_)) => Some(Step::Restore),
            _ => self.step(entry),
        };
        let (steps, moved) = (Vec::from_iter(self.entries.iter().map(step)), self.moved_to());
        if steps.iter().any(|step| matches!(step, Some(Step::Lost | Step::Missing))) {
            self.header
                .uncovered
                .get_or_insert(t!("what it did otherwise than in its preview").into());
        }
        let mut entries = std::mem::take(&mut self.entries);
        let mut steps = steps.into_iter();
        entries.retain_mut(|entry| {
            let is_changed = steps.next().flatten().is_some();
            has_changes |= is_changed;
            if !is_changed {
                unused.extend(self.stored(entry));
                let times =
                    entry.before.as_ref().zip(entry.after()).filter(|(it, _)| it.is_folder());
                has_changes |=
                    times.is_some_and(|(before, after)| before.modified != after.modified);
                return entry.was_a_folder();
            }
            let length = entry.before.as_ref().map_or(0, |before| before.size);
            bytes += if matches!(entry.kept, Kept::Copy(_) | Kept::Link(_)) { length } else { 0 };
            let is_replaced = entry.kept != Kept::Nothing
                || entry.before.as_ref().is_none_or(|it| it.form != Form::File);
            if let After::Present(state) = &mut entry.after
                && is_replaced
                && !moved.contains(&entry.path)
                && state.form == Form::File
                && hashed + state.size <= HASHED
            {
                hashed += state.size;
                state.sha256 = entry::sha256(&entry.path).ok();
            }
            true
        });
        if !has_changes {
            return self.discard();
        }
        (self.entries, self.header.bytes) = (entries, bytes);
        self.write()?;
        unused.iter().for_each(|file| drop(fs::remove_file(file)));
        if self.is_worth_tidying_for() {
            // The record is sound, whatever becomes of the older ones.
            let _ = store::list();
        }
        Ok(())
    }

    /// Where a foreseen file has not appeared, the new ones in its folder are what the command made.
    fn adopt_new_files(&mut self) {
        let missing = |it: &&Entry| it.before.is_none() && matches!(it.after, After::Absent);
        let folders: HashSet<_> =
            self.entries.iter().filter(missing).filter_map(|it| it.path.parent()).collect();
        let mut new = Vec::new();
        for entry in
            self.entries.iter().filter(|it| !folders.is_empty() && folders.contains(&*it.path))
        {
            let held: HashSet<_> = match (&entry.held, &entry.before) {
                (Some(held), _) => held.iter().collect(),
                (None, None) => HashSet::new(),
                (None, Some(_)) => continue,
            };
            let children =
                entry.after().filter(|it| it.is_folder()).and_then(|_| entry.path.read_dir().ok());
            let children = children.into_iter().flatten().flatten();
            for child in children.filter(|it| !held.contains(&Name(it.file_name().into()))) {
                let below =
                    WalkDir::new(child.path()).follow_root_links(false).into_iter().flatten();
                new.extend(below.map(|it| it.into_path()).filter(|it| self.entry(it).is_none()));
            }
        }
        let store = store::dir().unwrap_or_default();
        new.retain(|path| !store.starts_with(path) && !path.starts_with(&store));
        self.entries.iter_mut().for_each(|entry| entry.held = None);
        if !new.is_empty() {
            let made = |path: PathBuf| Entry {
                after: after(&path),
                ..Entry::new(path, None, Kept::Nothing)
            };
            self.entries.extend(new.into_iter().map(made));
            self.entries.sort_by(|one, other| one.path.cmp(&other.path));
            self.entries.dedup_by(|one, other| one.path == other.path);
        }
    }

    /// Finds where each moved or hard-linked file really is now.
    fn follow_files(&mut self) {
        let (mut stayed, mut arrived) = (HashMap::new(), HashMap::new());
        for (entry, after) in self.entries.iter().filter_map(|entry| Some((entry, entry.after()?)))
        {
            match &entry.before {
                None => arrived.insert(after.id, entry.path.clone()),
                Some(before) if before.has_inode_of(after) => {
                    stayed.insert(after.id, entry.path.clone())
                }
                Some(_) => None,
            };
        }
        for at in 0..self.entries.len() {
            let Some(id) = self.entries[at].before.as_ref().map(|before| before.id) else {
                continue;
            };
            if matches!(self.entries[at].kept, Kept::MovedTo(_))
                && !self.has_content(&self.entries[at])
                && let Some(to) = arrived.get(&id)
            {
                self.entries[at].kept = Kept::MovedTo(to.clone());
            }
            // A link of our own shows in the file's count of links, so it stays only if it is needed.
            if let Some(own) = self.own_twin(&self.entries[at])
                && (stayed.contains_key(&id)
                    || !matches!(after(&own), After::Present(it) if it.links > 1))
            {
                let _ = fs::remove_file(own);
                self.entries[at].twin = stayed.get(&id).cloned().map(Name);
            }
            let twin = self.twin(&self.entries[at]).and_then(|twin| State::of(&twin).ok()?);
            self.entries[at].twin_after = twin.map(Box::new);
        }
    }
}
