//! Storing files before a command runs, and noting afterwards how it left them.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::sys::statvfs::statvfs;
use nix::unistd::{AccessFlags, access};

use super::entry::{self, After, Entry, Form, Kept, State, Twin};
use super::step::Step;
use super::store::{self, Record};
use super::{copy, flush};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs::PRIVATE_FILE;
use crate::os::paths;
use crate::review::preview::programs::FileUse;
use crate::review::preview::{Kind, Report, files};
use crate::text::{count, size};

const MOST_ENTRIES: usize = 200_000;
/// A file that lives on under another name can still be edited there, so up to this much of them is copied.
const COPIED_SURVIVORS: u64 = 64_000_000;
/// Copying a small file takes as long as copying this much.
const LEAST_COST: u64 = 64_000;
/// Past this much, a change is told by a file's inode, size and time.
const HASHED: u64 = 256_000_000;
const SPARE_ROOM: u64 = 50_000_000;
/// Whoever deletes this much may be trying to make room.
const WORTH_A_NOTICE: u64 = 100_000_000;
const TWIN_SEARCH: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) enum Need<'a> {
    Attributes,
    Content,
    Moves(&'a Path),
    /// It moves over another file, whose return would be the end of it.
    Replaces,
}

/// How each path will be saved. Nothing has been written yet.
pub struct Plan {
    pub(super) entries: Vec<Entry>,
    summary: String,
    bytes: u64,
}

fn needs<'a>(report: &'a Report, here: &Path) -> BTreeMap<&'a Path, Need<'a>> {
    let mut needs = BTreeMap::new();
    let makes_a_repository = report.changes.iter().any(|change| {
        change.path.ends_with(".git/HEAD")
            && change.lost.is_none()
            && matches!(change.kind, Kind::Created | Kind::Renamed(_))
    });
    for change in &report.changes {
        // Later commits may have come to rely on a new object.
        let is_object = change.path.ancestors().any(|dir| dir.ends_with(".git/objects"));
        if is_object && change.kind == Kind::Created && !makes_a_repository {
            continue;
        }
        let keeps_content = change.kind.keeps_content() && change.lost.is_none();
        needs.insert(
            change.path.as_path(),
            if keeps_content { Need::Attributes } else { Need::Content },
        );
        let need = if change.lost.is_none() { Need::Moves(&change.path) } else { Need::Replaces };
        needs.extend(change.source().map(|source| (source, need)));
    }
    // Folders' times change with what they hold, if only for a moment.
    let held =
        report.changes.iter().filter(|change| !(change.is_dir && change.kind.keeps_content()));
    for parent in held.flat_map(|change| change.paths()).filter_map(Path::parent) {
        for folder in parent.ancestors().take_while(|it| *it == parent || it.starts_with(here)) {
            needs.entry(folder).or_insert(Need::Attributes);
        }
    }
    needs
}

impl Plan {
    /// An error says why there can be no undo.
    pub fn new(report: &Report, file_use: FileUse) -> Result<Self> {
        Self::of(needs(report, &paths::working_dir()?), file_use, report.summary())
    }

    pub(super) fn of(
        mut needs: BTreeMap<&Path, Need<'_>>,
        file_use: FileUse,
        summary: String,
    ) -> Result<Self> {
        let store = store::dir()?;
        if matches!(needs.get(&*store), Some(Need::Content | Need::Moves(_) | Need::Replaces)) {
            return Err(Error::failed("it removes the undo store itself"));
        } else if needs.len() > MOST_ENTRIES {
            return Err(Error::failed(format!("it changes more than {MOST_ENTRIES} files")));
        }
        needs.retain(|path, _| !path.starts_with(&store));
        let mut found = Vec::new();
        for (path, need) in needs {
            let before = State::of(path).map_err(|error| Error::io("read", path, &error))?;
            found.push((path, need, before));
        }
        found.retain(|(_, _, before)| !before.as_ref().is_some_and(|it| it.form == Form::Other));
        let survives = |need: &Need<'_>, state: &State| match need {
            Need::Attributes => false,
            Need::Content => state.links > 1,
            Need::Moves(_) | Need::Replaces => true,
        };
        let survivors = found.iter().filter_map(|(_, need, before)| {
            before.as_ref().filter(|state| state.form == Form::File && survives(need, state))
        });
        let copies_survivors =
            survivors.map(|state| state.size.max(LEAST_COST)).sum::<u64>() <= COPIED_SURVIVORS;
        let disk = store.ancestors().find(|dir| dir.exists()).unwrap_or(&store);
        let device = disk.metadata().map_or(0, |found| found.dev());

        let (mut entries, mut bytes, mut copied) = (Vec::new(), 0, 0);
        for (number, (path, need, before)) in found.into_iter().enumerate() {
            let file = before.as_ref().filter(|state| state.form == Form::File);
            let kept = match (file, need) {
                (None, _) | (_, Need::Attributes) => Kept::Nothing,
                (Some(state), _) if copies_survivors && survives(&need, state) => {
                    Kept::Copy(number)
                }
                (_, Need::Moves(to)) if file_use == FileUse::OnlyRenames => {
                    Kept::MovedTo(to.to_owned())
                }
                (Some(state), _) if file_use != FileUse::MayWrite && state.id.0 == device => {
                    Kept::Link(number)
                }
                _ => Kept::Copy(number),
            };
            let length = file.map_or(0, |state| state.size);
            if let Kept::Copy(_) = kept {
                access(path, AccessFlags::R_OK)
                    .map_err(|errno| Error::io("read", path, &errno.into()))?;
                copied += length;
            }
            bytes += if matches!(kept, Kept::Copy(_) | Kept::Link(_)) { length } else { 0 };
            entries.push(Entry {
                path: path.to_owned(),
                before,
                kept,
                twin: None,
                after: After::Unknown,
            });
        }
        #[allow(clippy::useless_conversion, reason = "the counts are narrower on some systems")]
        let room = statvfs(disk)
            .map(|it| u64::from(it.blocks_available()) * u64::from(it.fragment_size()));
        let most = store::limits()?.max_bytes;
        if bytes > most {
            let (needed, most) = (size(bytes), size(most));
            return Err(Error::failed(format!(
                "{needed} is too large to save, and the store holds {most}"
            )));
        } else if copied > 0 && room.is_ok_and(|room| room < copied + SPARE_ROOM) {
            return Err(Error::failed(format!(
                "the disk has no room for a copy of {}",
                size(copied)
            )));
        }
        Ok(Self { entries, summary, bytes })
    }

    pub fn save(
        self,
        label: &str,
        uncovered: Option<String>,
        observer: &dyn Observer,
    ) -> Result<Record> {
        // Records that were never sealed must not pile up past the limits.
        store::list()?;
        let mut record = self.begin(paths::working_dir()?, label)?;
        record.header.uncovered = uncovered;
        self.fill(record, observer)
    }

    pub(super) fn begin(&self, folder: PathBuf, label: &str) -> Result<Record> {
        Record::begin(folder, label, &self.summary)
    }

    pub(super) fn fill(mut self, mut record: Record, observer: &dyn Observer) -> Result<Record> {
        self.find_twins(&record.header.folder);
        (record.entries, record.header.bytes) = (self.entries, self.bytes);
        match record.store_files(observer).and_then(|()| record.write()) {
            Ok(()) if self.bytes >= WORTH_A_NOTICE => observer.notice(&format!(
                "undo holds {} on the disk; `xchat undo --clear {}` frees it",
                size(self.bytes),
                record.header.id
            )),
            Ok(()) => {}
            Err(error) => return record.discard().and(Err(error)),
        }
        // Said now, since nobody hears the hook that seals a record.
        if let [latest, others @ ..] = &store::crowded_out().unwrap_or_default()[..] {
            let more = match others.len() {
                0 => String::new(),
                more => format!(" and of {}", count(more, "older change")),
            };
            let title = latest.title();
            observer.notice(&format!("the undo store is full, and lets go of {title}{more}"));
        }
        Ok(record)
    }

    /// So that a file that is restored from a copy can be joined to its other names again.
    fn find_twins(&mut self, folder: &Path) {
        let mut planned = HashMap::<_, Vec<PathBuf>>::new();
        let linked = |entry: &Entry| {
            let state = entry.before.as_ref().filter(|_| matches!(entry.kept, Kept::Copy(_)))?;
            (state.links > 1).then_some((state.id, state.links))
        };
        for (entry, (id, _)) in
            self.entries.iter().filter_map(|entry| Some((entry, linked(entry)?)))
        {
            planned.entry(id).or_default().push(entry.path.clone());
        }
        let mut links = None;
        for entry in &mut self.entries {
            let Some((id, names)) = linked(entry) else { continue };
            if (planned[&id].len() as u64) < names {
                let links = links
                    .get_or_insert_with(|| files::hard_links(folder, Instant::now() + TWIN_SEARCH));
                let mut names = links.get(&id).into_iter().flatten();
                entry.twin = names.find(|name| !planned[&id].contains(name)).cloned().map(Twin);
            }
        }
    }
}

impl Record {
    fn store_files(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut copies = Vec::new();
        for at in 0..self.entries.len() {
            observer.pulse()?;
            let Entry { path, kept, .. } = &self.entries[at];
            let number = match *kept {
                Kept::Link(number) if fs::hard_link(path, self.file(number)).is_ok() => continue,
                Kept::Link(number) | Kept::Copy(number) => number,
                _ => continue,
            };
            copy(path, &self.file(number)).map_err(|error| Error::io("save", path, &error))?;
            copies.push(self.file(number));
            self.entries[at].kept = Kept::Copy(number);
        }
        flush(&copies).map_err(|error| Error::io("save", &self.header.folder, &error))
    }

    /// Notes how the command left each path, and forgets those that it left alone.
    pub fn seal(mut self) -> Result<()> {
        let (mut entries, mut unused, mut hashed) = (Vec::new(), Vec::new(), 0);
        let (mut bytes, mut has_changes, mut has_strayed) = (0, false, false);
        let moved = self.moved_to();
        for entry in &mut self.entries {
            entry.after = match State::of(&entry.path) {
                Ok(state) => state.map_or(After::Absent, After::Present),
                Err(_) => After::Unknown,
            };
        }
        for mut entry in self.entries.iter().cloned() {
            let (stored, step) = (self.stored(&entry), self.step(&entry));
            let is_changed = step.is_some();
            has_changes |= is_changed;
            has_strayed |= (entry.before.is_none() && !is_changed)
                || matches!(step, Some(Step::Lost | Step::Missing));
            if !is_changed && !entry.before.as_ref().is_some_and(State::is_folder) {
                unused.extend(stored);
                continue;
            }
            if let Some((file, found)) =
                stored.and_then(|file| Some((file.clone(), file.metadata().ok()?)))
            {
                bytes += found.len();
                if found.nlink() == 1 {
                    let _ = fs::set_permissions(file, Permissions::from_mode(PRIVATE_FILE));
                }
            }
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
            entries.push(entry);
        }
        if !has_changes {
            return self.discard();
        }
        if has_strayed {
            self.header.uncovered.get_or_insert("what it did otherwise than in its preview".into());
        }
        (self.entries, self.header.bytes) = (entries, bytes);
        self.write()?;
        unused.iter().for_each(|file| drop(fs::remove_file(file)));
        // The record is sound, whatever becomes of the older ones.
        let _ = store::list();
        Ok(())
    }
}
