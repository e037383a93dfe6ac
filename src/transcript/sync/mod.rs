//! Syncing the store with a remote, so that no machine's work is overwritten or lost.
//!
//! Files on the remote never change, and each is checked against the hash in its name. A sync can
//! therefore stop at any point, and any number of machines can sync at once.

mod ledger;
mod merge;
mod remote;
mod snapshot;

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::Path;

use ledger::Ledger;
use merge::Merged;
pub use remote::Remote;
use snapshot::{Snapshot, family_of};

use super::{LIMIT_MB, Transcript, store};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs;
use nix::sys::stat::{Mode, umask};

#[derive(Default)]
pub struct Report {
    pub sent: usize,
    pub added: usize,
    pub updated: usize,
    /// The ids of second continuations that have arrived.
    pub branches: Vec<String>,
    /// Files that were left out, and why.
    pub faults: Vec<Error>,
}

struct Exchange<'a> {
    remote: &'a Remote<'a>,
    ledger: Ledger,
    listed: Vec<Snapshot>,
    /// Those whose content is not what their name says, as after a transfer that was cut off.
    torn: Vec<Snapshot>,
    report: Report,
    observer: &'a dyn Observer,
}

pub fn sync(remote: &Remote<'_>, observer: &dyn Observer) -> Result<Report> {
    let mut ledger = Ledger::open(&remote.place)?;
    let listed = remote.list()?;
    // A store that is gone altogether was lost, and not emptied on purpose.
    ledger.forget_all_but(if store::dir()?.exists() { &listed } else { &[] });
    // rclone makes a folder's files with our mask.
    umask(Mode::S_IRWXG | Mode::S_IRWXO);
    let mut exchange =
        Exchange { remote, ledger, listed, torn: Vec::new(), report: Report::default(), observer };
    let outcome = exchange.pull().and_then(|()| exchange.push());
    outcome.and(exchange.ledger.close())?;
    for torn in &exchange.torn {
        observer.warn(&format!(
            "{} is not whole on the remote yet; sync again on the machine that has it",
            torn.family
        ));
    }
    Ok(exchange.report)
}

fn read(path: &Path) -> Result<(Vec<u8>, Metadata)> {
    let read = fs::open_regular(path).and_then(|file| {
        let found = file.metadata()?;
        Ok((fs::read_limited(&file, LIMIT_MB)?, found))
    });
    read.map_err(|error| Error::io("read", path, &error))
}

impl Exchange<'_> {
    /// One file's trouble must not hold the others back.
    fn tolerate(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !error.ends_the_run() => self.report.faults.push(error),
            outcome => outcome?,
        }
        self.observer.pulse()
    }

    fn pull(&mut self) -> Result<()> {
        let mut new: Vec<_> = self
            .listed
            .iter()
            .filter(|one| !self.ledger.has_seen(one) && one.size <= LIMIT_MB << 20)
            .cloned()
            .collect();
        if new.is_empty() {
            return Ok(());
        }
        // A long one may hold the shorter ones.
        new.sort_by_key(|snapshot| u64::MAX - snapshot.size);
        let (dir, sessions) = (self.ledger.staging()?, store::dir()?);
        fs::create_private_dirs(&sessions)
            .map_err(|error| Error::io("create", &sessions, &error))?;
        self.remote.download(&new.iter().collect::<Vec<_>>(), &dir)?;
        let mut families = BTreeMap::<String, Vec<String>>::new();
        for id in store::ids()? {
            families.entry(family_of(&id).to_owned()).or_default().push(id);
        }
        // One that is missing has just been replaced by a longer one, which the next sync will bring.
        for snapshot in new.iter().filter(|snapshot| dir.join(snapshot.name()).exists()) {
            let taken = self.take_in(
                snapshot,
                &dir.join(snapshot.name()),
                families.entry(snapshot.family.clone()).or_default(),
            );
            self.tolerate(taken)?;
        }
        Ok(())
    }

    fn take_in(
        &mut self,
        snapshot: &Snapshot,
        file: &Path,
        family: &mut Vec<String>,
    ) -> Result<()> {
        let (bytes, found) = read(file)?;
        if Snapshot::of(&snapshot.family, &bytes).hash != snapshot.hash {
            self.torn.push(snapshot.clone());
            return Ok(());
        }
        let theirs = Transcript::parse(Path::new(&snapshot.name()), &bytes)?;
        let modified = found.modified().unwrap_or(std::time::SystemTime::now());
        let merged =
            merge::merge((snapshot, &theirs, modified), family, &self.ledger, self.observer)?;
        // So that a later state of it, in this same sync, finds it unchanged.
        if let Merged::Added(id) | Merged::Updated(id) | Merged::Branched(id) = &merged {
            let (stored, found) = read(&store::path_of(id)?)?;
            if stored == bytes {
                self.ledger.note_sent(id, &found, snapshot);
            }
        }
        match merged {
            Merged::Known => {}
            Merged::Updated(..) => self.report.updated += 1,
            Merged::Added(id) => {
                self.report.added += 1;
                family.push(id);
            }
            Merged::Branched(id) => {
                self.report.branches.push(id.clone());
                family.push(id);
            }
        }
        self.ledger.note_seen(snapshot);
        Ok(())
    }

    fn push(&mut self) -> Result<()> {
        let dir = self.ledger.staging()?;
        let mut families = BTreeMap::<String, Vec<Snapshot>>::new();
        for snapshot in self.listed.iter().filter(|snapshot| !self.torn.contains(snapshot)) {
            families.entry(snapshot.family.clone()).or_default().push(snapshot.clone());
        }
        let (mut staged, mut unneeded) = (Vec::new(), Vec::new());
        for id in store::ids()? {
            let (path, there) =
                (store::path_of(&id)?, families.get(family_of(&id)).map_or(&[][..], Vec::as_slice));
            if self.ledger.unchanged(&id, &path).is_some_and(|snapshot| there.contains(&snapshot)) {
                continue;
            }
            let outcome = read(&path).and_then(|(bytes, found)| {
                let snapshot = Snapshot::of(&id, &bytes);
                if there.contains(&snapshot) {
                    self.ledger.note_sent(&id, &found, &snapshot);
                    return Ok(());
                }
                Transcript::parse(&path, &bytes)?;
                let copy = dir.join(snapshot.name());
                let written = fs::write_state(&copy, &bytes)
                    .and_then(|()| std::fs::File::open(&copy)?.set_modified(found.modified()?));
                written.map_err(|error| Error::io("write", &copy, &error))?;
                unneeded.extend(there.iter().filter(|old| old.is_extended_by(&bytes)));
                staged.push((id, found, snapshot));
                Ok(())
            });
            self.tolerate(outcome)?;
        }
        if !staged.is_empty() {
            self.remote.upload(&dir)?;
        }
        self.report.sent = staged.len();
        for (id, found, snapshot) in &staged {
            self.ledger.note_sent(id, found, snapshot);
            self.torn.retain(|torn| torn.hash != snapshot.hash);
        }
        // A remote that allows no deleting only grows.
        match (!unneeded.is_empty()).then(|| self.remote.delete(&unneeded)) {
            Some(Err(error)) if error.ends_the_run() => Err(error),
            _ => Ok(()),
        }
    }
}
