//! What this machine has already exchanged with one remote. Losing it costs time, and brings back
//! sessions that were deleted here, but loses none.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::os::{fs, paths};

const LARGEST_MB: u64 = 256;

/// Tells one state of a file from another.
type Stamp = (u64, u64, i64, i64);

fn stamp(found: &Metadata) -> Stamp {
    (found.ino(), found.len(), found.mtime(), found.mtime_nsec())
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entries {
    /// The snapshots that have been sent, or taken in.
    seen: BTreeSet<String>,
    /// Each session as it was when the remote last had all of it, with its hash.
    sent: BTreeMap<String, (Stamp, String)>,
}

pub struct Ledger {
    path: PathBuf,
    entries: Entries,
    _lock: File,
}

impl Ledger {
    pub fn open(remote: &OsStr) -> Result<Self> {
        let dir = paths::data_dir()?.join("sync");
        let lock = fs::create_private_dirs(&dir)
            .and_then(|()| File::open(&dir))
            .map_err(|error| Error::io("create", &dir, &error))?;
        if matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(
                Error::failed("another sync is running").hint("Try again when it has ended.")
            );
        }
        // A remote's name can hold a password.
        let path = dir.join(Snapshot::of("", remote.as_encoded_bytes()).hash + ".json");
        let bytes = fs::read_if_present(&path, LARGEST_MB).ok().flatten().unwrap_or_default();
        Ok(Self { path, entries: serde_json::from_slice(&bytes).unwrap_or_default(), _lock: lock })
    }

    /// An empty folder for files on their way. What a killed sync left there is cleared away.
    pub fn staging(&self) -> Result<PathBuf> {
        let dir = self.path.with_file_name("staging");
        let _ = std::fs::remove_dir_all(&dir);
        fs::create_private_dirs(&dir)
            .map_err(|error| Error::io("create", &dir, &error))
            .map(|()| dir)
    }

    pub fn has_seen(&self, snapshot: &Snapshot) -> bool {
        self.entries.seen.contains(&snapshot.name())
    }

    pub fn note_seen(&mut self, snapshot: &Snapshot) {
        self.entries.seen.insert(snapshot.name());
    }

    /// The session's snapshot, if its file has not changed since the remote had all of it.
    pub fn unchanged(&self, id: &str, path: &Path) -> Option<Snapshot> {
        let (known, hash) = self.entries.sent.get(id)?;
        let found = path.metadata().ok().filter(|found| stamp(found) == *known)?;
        Some(Snapshot { hash: hash.clone(), size: found.len(), ..Snapshot::of(id, &[]) })
    }

    pub fn note_sent(&mut self, id: &str, found: &Metadata, snapshot: &Snapshot) {
        self.note_seen(snapshot);
        self.entries.sent.insert(id.to_owned(), (stamp(found), snapshot.hash.clone()));
    }

    pub fn forget_all_but(&mut self, listed: &[Snapshot]) {
        let names: BTreeSet<_> = listed.iter().map(Snapshot::name).collect();
        self.entries.seen.retain(|name| names.contains(name));
    }

    pub fn close(self) -> Result<()> {
        let _ = std::fs::remove_dir_all(self.path.with_file_name("staging"));
        let bytes = serde_json::to_vec(&self.entries).unwrap_or_default();
        fs::write_state(&self.path, &bytes).map_err(|error| Error::io("write", &self.path, &error))
    }
}
