//! Deciding how each path is to be saved, and what of it cannot be. Nothing is written here.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::unistd::{AccessFlags, access, geteuid};
use rust_i18n::t;

use super::entry::{Entry, Form, Kept, Name, State, group_above, has_real_parent};
use super::room::Room;
use super::store;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::review::preview::programs::FileUse;
use crate::review::preview::{Kind, Loss, Report, files, shown};
use crate::text::size;

const MOST_ENTRIES: usize = 200_000;
/// A file that lives on under another name can still be edited there, so up to this many are copied.
const MOST_SURVIVORS: usize = 1000;
const TWIN_SEARCH: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need<'a> {
    Attributes,
    /// It is removed or replaced.
    Goes,
    /// It is written into, which a hard link would not withstand.
    Written,
    Moves(&'a Path),
    /// A folder, with all that it holds.
    MovesWhole(&'a Path),
    /// It moves over another file, whose return would be the end of it.
    Replaces,
}

/// What bears on a plan, beyond the files.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub folder: &'a Path,
    pub file_use: FileUse,
    /// The most bytes to copy of what lives on under another name.
    pub most_copied: u64,
    /// It saves what an undo removes, and so must leave no trace on the files that stay.
    pub is_for_an_undo: bool,
}

pub(super) struct Plan {
    pub entries: Vec<Entry>,
    pub summary: String,
    pub bytes: u64,
    /// The first thing that an undo could not make again.
    pub uncovered: Option<String>,
    /// Something that lives on under another name is not copied, so later edits reach it.
    pub shares_survivors: bool,
}

fn needs<'a>(report: &'a Report, here: &Path) -> BTreeMap<&'a Path, Need<'a>> {
    let makes_a_repository = report.changes.iter().any(|change| {
        matches!(change.kind, Kind::Created | Kind::Renamed(_))
            && change.lost.is_none()
            && change.path.ends_with(".git/HEAD")
    });
    // Later commits may have come to rely on a new object.
    let is_object = |path: &Path| path.ancestors().any(|dir| dir.ends_with(".git/objects"));
    let changes = report.changes.iter();
    let changes =
        changes.filter(|it| it.kind != Kind::Created || makes_a_repository || !is_object(&it.path));
    let mut needs: BTreeMap<_, _> = (changes.clone())
        .map(|it| match it.kind.keeps_content() && it.lost.is_none() {
            true => (it.path.as_path(), Need::Attributes),
            false => (it.path.as_path(), Need::Goes),
        })
        .collect();
    for (change, source) in changes.filter_map(|change| Some((change, change.source()?))) {
        let need = match change.lost {
            _ if change.is_whole => Need::MovesWhole(&change.path),
            None => Need::Moves(&change.path),
            Some(_) => Need::Replaces,
        };
        needs.insert(source, need);
    }
    for stake in &report.stakes {
        let need = needs.entry(&stake.path).or_insert(Need::Attributes);
        *need = match (*need, stake.loss) {
            (Need::MovesWhole(_), _) => *need,
            (_, Loss::Content) => Need::Written,
            (Need::Attributes, Loss::Name) => Need::Goes,
            (Need::Moves(_), _) => Need::Replaces,
            (need, _) => need,
        };
    }
    // If it is not removed after all, a new time or ACL would reach a link to it too.
    for stake in report.stakes.iter().filter(|stake| stake.loss == Loss::Attributes) {
        if let Some(need @ Need::Goes) = needs.get_mut(&*stake.path) {
            *need = Need::Written;
        }
    }
    // Folders' times change with what they hold, if only for a moment.
    let held =
        report.changes.iter().filter(|change| !(change.is_dir && change.kind.keeps_content()));
    let held =
        held.flat_map(|change| change.paths()).chain(report.stakes.iter().map(|it| &*it.path));
    let mut seen = HashSet::new();
    for parent in held.filter_map(Path::parent) {
        let folders = parent.ancestors().take_while(|it| *it == parent || it.starts_with(here));
        for folder in folders.take_while(|it| seen.insert(it.as_os_str())) {
            needs.entry(folder).or_insert(Need::Attributes);
        }
    }
    needs
}

impl Plan {
    /// An error says why there can be no undo.
    pub fn new(report: &Report, terms: Terms<'_>, observer: &dyn Observer) -> Result<Self> {
        let mut plan = Self::of(needs(report, terms.folder), terms, report.summary(), observer)?;
        let new = plan.entries.iter().filter(|it| it.before.is_none() && report.names_may_differ);
        let folders: HashSet<_> = new.filter_map(|it| Some(it.path.parent()?.to_owned())).collect();
        for entry in plan.entries.iter_mut().filter(|it| !folders.is_empty() && it.was_a_folder()) {
            let listing =
                folders.contains(&entry.path).then(|| entry.path.read_dir().ok()).flatten();
            entry.held = listing
                .and_then(|it| it.map(|it| Some(Name(it.ok()?.file_name().into()))).collect());
        }
        Ok(plan)
    }

    pub fn of(
        needs: BTreeMap<&Path, Need<'_>>,
        terms: Terms<'_>,
        summary: String,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (room, most) = (Room::now()?, store::limits()?.max_bytes);
        let found = look_at(needs, observer)?;
        let files = || {
            let present =
                found.iter().filter_map(|(_, need, before)| Some((need, before.as_ref()?)));
            present.filter(|(_, state)| state.form == Form::File)
        };
        let survives = |need: &Need<'_>, state: &State| match need {
            Need::Goes => state.links > 1,
            need => matches!(need, Need::Moves(_) | Need::Replaces),
        };
        let survivors = files().filter(|(need, state)| survives(need, state));
        let (number, bytes) = survivors.fold((0, 0), |(n, sum), (_, it)| (n + 1, sum + it.size));
        let copies_survivors = number <= MOST_SURVIVORS
            && bytes <= terms.most_copied.min(most / 4)
            && room.takes(bytes, bytes);
        // What is written into under one name is so under all.
        let may_write =
            |need: &Need<'_>| terms.file_use == FileUse::MayWrite && *need == Need::Goes;
        let written = files().filter(|(need, _)| **need == Need::Written || may_write(need));
        let written: HashSet<_> = written.map(|(_, state)| state.id).collect();

        let entries = Vec::with_capacity(found.len());
        let mut plan =
            Self { entries, summary, bytes: 0, uncovered: None, shares_survivors: false };
        let mut copied = 0;
        for (number, (path, need, mut before)) in found.into_iter().enumerate() {
            observer.pulse()?;
            let file = before.as_ref().filter(|state| state.form == Form::File);
            let kept = match (file, need) {
                (_, Need::MovesWhole(to)) => Kept::MovedTo(to.to_owned()),
                (Some(it), _) if written.contains(&it.id) => Kept::Copy(number),
                (None, _) | (_, Need::Attributes) => Kept::Nothing,
                (Some(it), _)
                    if copies_survivors && survives(&need, it) && is_readable(path).is_ok() =>
                {
                    Kept::Copy(number)
                }
                (_, Need::Moves(to)) if terms.file_use == FileUse::OnlyRenames => {
                    Kept::MovedTo(to.to_owned())
                }
                (Some(it), _) if terms.file_use != FileUse::MayWrite && it.id.0 == room.device => {
                    Kept::Link(number)
                }
                _ => Kept::Copy(number),
            };
            let length = file.map_or(0, |state| state.size);
            match kept {
                Kept::Copy(_) => {
                    (plan.bytes, copied) =
                        is_readable(path).map(|()| (plan.bytes + length, copied + length))?
                }
                Kept::Link(_) => {
                    plan.bytes += length;
                    plan.shares_survivors |= file.is_some_and(|it| survives(&need, it));
                }
                Kept::MovedTo(_) => plan.shares_survivors = true,
                Kept::Nothing => {}
            }
            if let Some(state) = before.as_mut().filter(|_| !matches!(kept, Kept::Link(_))) {
                state.attributes = files::attributes(path);
                let is_made_anew = need != Need::Attributes && !matches!(kept, Kept::MovedTo(_));
                if plan.uncovered.is_none() {
                    plan.uncovered = beyond_us(path, state, is_made_anew, terms.folder);
                }
            }
            if !before
                .as_ref()
                .is_some_and(|state| state.form == Form::Other && need != Need::Attributes)
            {
                plan.entries.push(Entry::new(path.to_owned(), before, kept));
            }
        }
        if plan.bytes > most {
            let (needed, most) = (size(plan.bytes), size(most));
            return Err(Error::failed(t!(
                "%{needed} is too large to save, and the store holds %{most}",
                needed = needed,
                most = most
            )));
        } else if !room.takes(if terms.is_for_an_undo { copied } else { plan.bytes }, copied) {
            return Err(Error::failed(t!(
                "the disk is too full to keep %{size}",
                size = size(plan.bytes)
            )));
        }
        plan.find_twins(terms, room.device);
        Ok(plan)
    }

    /// So that a file that is restored from a copy can be joined to its other names again. If none is
    /// found nearby, the record gets a link of its own.
    fn find_twins(&mut self, terms: Terms<'_>, device: u64) {
        let linked = |entry: &Entry| {
            let state = entry.before.as_ref().filter(|_| matches!(entry.kept, Kept::Copy(_)))?;
            (state.links > 1).then_some((state.id, state.links))
        };
        if self.entries.iter().all(|entry| linked(entry).is_none()) {
            return;
        }
        let names = files::hard_links(terms.folder, Instant::now() + TWIN_SEARCH);
        let going = self.entries.iter().filter(|entry| entry.kept != Kept::Nothing);
        let going: HashSet<_> = going.map(|entry| entry.path.clone()).collect();
        for entry in &mut self.entries {
            let Some((id, links)) = linked(entry) else { continue };
            let names = names.get(&id).map_or(&[][..], Vec::as_slice);
            let own =
                (id.0 == device && !terms.is_for_an_undo).then(|| format!("{}.link", id.1).into());
            entry.twin = names.iter().find(|it| !going.contains(*it)).cloned().or(own).map(Name);
            if entry.twin.is_none() && (names.len() as u64) < links && !terms.is_for_an_undo {
                self.uncovered.get_or_insert(
                    t!("the hard links of %{file}", file = shown(&entry.path, terms.folder))
                        .into_owned(),
                );
            }
        }
    }
}

fn look_at<'a>(
    needs: BTreeMap<&'a Path, Need<'a>>,
    observer: &dyn Observer,
) -> Result<Vec<(&'a Path, Need<'a>, Option<State>)>> {
    let store = store::dir()?;
    let is_carried_off = |dir: &Path| needs.get(dir).is_some_and(|need| *need != Need::Attributes);
    if store.ancestors().any(|dir| is_carried_off(dir) && dir.exists()) {
        return Err(Error::failed(t!("it removes the undo store itself")));
    } else if needs.len() > MOST_ENTRIES {
        return Err(Error::failed(t!("it changes more than %{n} files", n = MOST_ENTRIES)));
    }
    let (mut found, mut real_folder) = (Vec::with_capacity(needs.len()), None);
    for (path, need) in needs.into_iter().filter(|(path, _)| !path.starts_with(&store)) {
        observer.pulse()?;
        let mut look = || {
            let (Some(state), folder) = (State::bare(path)?, path.parent().map(Path::as_os_str))
            else {
                return Ok(None);
            };
            let is_there = real_folder == folder || has_real_parent(path)?;
            real_folder = folder.filter(|_| is_there);
            Ok(is_there.then_some(state))
        };
        found.push((path, need, look().map_err(|error| Error::io("read", path, &error))?));
    }
    Ok(found)
}

fn is_readable(path: &Path) -> Result<()> {
    access(path, AccessFlags::R_OK).map_err(|errno| Error::io("read", path, &errno.into()))
}

/// What of a file an undo could not bring back.
fn beyond_us(path: &Path, state: &State, is_made_anew: bool, folder: &Path) -> Option<String> {
    let name = || shown(path, folder);
    let has_capabilities =
        state.attributes.as_ref().is_some_and(|it| it.contains_key("security.capability"));
    let what = match state.form {
        _ if has_capabilities && !geteuid().is_root() => {
            t!("the capabilities of %{file}", file = name())
        }
        _ if !is_made_anew => return None,
        Form::Other => t!("the socket or device %{file}", file = name()),
        Form::Symlink(_) | Form::Fifo if state.links > 1 => {
            t!("the hard links of %{file}", file = name())
        }
        _ if state.is_foreign(|| group_above(path)) => t!("the owner of %{file}", file = name()),
        _ if state.attributes.is_none() => t!("the attributes of %{file}", file = name()),
        _ => return None,
    };
    Some(what.into_owned())
}
