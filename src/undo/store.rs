//! The private folder of records, and its limits. `docs/contributing.md` has the format.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Kept, Name};
use crate::config::{Config, UndoSettings};
use crate::error::{Error, Result};
use crate::os::fs::{
    PRIVATE_FILE, Staged, claim_private_dir, create_private_dirs, read_if_present, write_state,
};
use crate::os::paths;
use crate::review::preview::files::any_path;

const VERSION: u32 = 1;
const MOST_RECORDS: usize = 500;
const ID_DIGITS: usize = 6;
const SECONDS_A_DAY: u64 = 86_400;
const HEADER: &str = "record.json";
const ENTRIES: &str = "entries.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// The name of its folder.
    #[serde(skip)]
    pub id: String,
    /// In microseconds since 1970.
    pub time: i64,
    /// Where the command was given.
    #[serde(with = "any_path")]
    pub folder: PathBuf,
    pub label: String,
    pub summary: String,
    /// What the stored files take.
    pub bytes: u64,
    /// What the command may have done that the record does not hold. With it, undo destroys no file.
    pub uncovered: Option<String>,
    /// An undo has begun.
    pub is_undoing: bool,
    /// It holds what the undo of the command removed, and is undone only by its id.
    pub is_an_undo: bool,
}

impl Header {
    /// What was done, for the middle of a sentence.
    pub fn title(&self) -> String {
        let command = format!("`{}`", crate::text::clip::line(&self.label, 200));
        if self.is_an_undo {
            t!("the undo of %{command}", command = command).into_owned()
        } else {
            command
        }
    }

    pub fn timestamp(&self) -> Timestamp {
        Timestamp::from_microsecond(self.time).unwrap_or_default()
    }
}

/// A record that this process alone may work on.
pub struct Record {
    pub header: Header,
    pub(super) entries: Vec<Entry>,
    /// What the undo would remove cannot be saved, so it removes no file.
    pub(super) spares_all: bool,
    /// Only some of its paths are to be undone, so it stays in the store.
    pub(super) is_narrowed: bool,
    /// The repositories that the command made, and that undo must not take apart.
    pub(super) repositories_in_use: Vec<PathBuf>,
    dir: PathBuf,
    _lock: File,
}

pub fn dir() -> Result<PathBuf> {
    let dir = paths::data_dir()?.join("undo");
    crate::os::fs::resolve(&dir).map_err(|error| Error::io("find", &dir, &error))
}

/// One store serves every folder, so no folder's own config has a say in it.
pub fn limits() -> Result<UndoSettings> {
    Config::users_own().map(|config| config.settings.undo)
}

pub fn is_on() -> bool {
    !limits().is_ok_and(|limits| limits.max_bytes == 0)
}

pub fn has_a_store() -> bool {
    dir().is_ok_and(|dir| dir.exists())
}

fn is_an_id(name: &str) -> bool {
    name.len() == ID_DIGITS && name.chars().all(|c| c.is_ascii_hexdigit())
}

/// The folder of every record, finished or not. Whatever else is in the store is not ours to remove.
fn dirs() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir()?).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_an_id));
    Ok(ours.map(|entry| entry.path()).collect())
}

/// The folder of the record `id`.
fn find(id: &str) -> Result<PathBuf> {
    Some(dir()?.join(id)).filter(|dir| is_an_id(id) && dir.join(HEADER).exists()).ok_or_else(|| {
        Error::failed(t!("there is no change `%{id}` to undo", id = id))
            .hint(t!("`xchat undo --list` shows those that are kept."))
    })
}

pub(super) fn holds(id: &str) -> bool {
    find(id).is_ok()
}

fn claim(dir: &Path) -> Result<File> {
    lock(dir).map_err(|error| Error::io("open", dir, &error))?.ok_or_else(|| {
        Error::failed(t!("that command is still running, or is being undone"))
            .hint(t!("Try again when it has ended."))
    })
}

/// Drops one record, or else all that are not in use, if `agrees` does when told how many there are.
pub fn clear(id: Option<&str>, agrees: impl FnOnce(usize) -> Result<()>) -> Result<()> {
    let claimed: Vec<_> = match id.map(find).transpose()? {
        Some(dir) => vec![(claim(&dir)?, dir)],
        None => dirs()?.into_iter().filter_map(|dir| Some((claim(&dir).ok()?, dir))).collect(),
    };
    agrees(claimed.len())?;
    claimed.iter().try_for_each(|(_, dir)| remove(dir).map_err(|it| Error::io("remove", dir, &it)))
}

/// `None` if another process has it.
fn lock(dir: &Path) -> io::Result<Option<File>> {
    let file = File::open(dir)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        // Some network file systems cannot lock a folder, which is no reason to lose the files.
        _ => Ok(Some(file)),
    }
}

fn read_header(dir: &Path) -> Option<Header> {
    let header: Header =
        serde_json::from_slice(&read_if_present(&dir.join(HEADER), 1).ok()??).ok()?;
    let id = dir.file_name()?.to_str()?.to_owned();
    (header.version == VERSION).then_some(Header { id, ..header })
}

fn read_entries(dir: &Path) -> Option<Vec<Entry>> {
    serde_json::from_slice(&read_if_present(&dir.join(ENTRIES), 1000).ok()??).ok()
}

/// Of `headers`, the latest change that was made from `folder` or to something in it.
pub fn latest<'a>(headers: &'a [Header], folder: &Path) -> Option<&'a Header> {
    let reaches_in = |header: &Header| {
        let entries = dir().ok().and_then(|store| read_entries(&store.join(&header.id)));
        entries.is_some_and(|entries| entries.iter().any(|entry| entry.path.starts_with(folder)))
    };
    let mut changes = headers.iter().filter(|header| !header.is_an_undo || header.is_undoing);
    changes.find(|header| header.folder == folder || reaches_in(header))
}

/// With the header gone first, what a killed process leaves is plainly rubbish.
fn remove(dir: &Path) -> io::Result<()> {
    match fs::remove_file(dir.join(HEADER)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::remove_dir_all(dir),
    }
}

/// The records, latest first, once those past the limits are gone. One of another version is left alone.
pub fn list() -> Result<Vec<Header>> {
    let (store, limits) = (dir()?, limits()?);
    // A power cut can leave a header empty.
    let is_rubbish = |dir: &PathBuf| match dir.join(HEADER).metadata() {
        Ok(header) => header.len() == 0,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    for dir in dirs()?.into_iter().filter(is_rubbish) {
        if let Ok(Some(_lock)) = lock(&dir)
            && is_rubbish(&dir)
        {
            let _ = remove(&dir);
        }
    }
    let mut headers = headers()?;
    for header in past_the_limits(&headers, limits) {
        let dir = store.join(&header.id);
        if let Ok(Some(_lock)) = lock(&dir)
            && remove(&dir).is_ok()
        {
            headers.retain(|kept| kept.id != header.id);
        }
    }
    Ok(headers)
}

/// Latest first.
fn headers() -> Result<Vec<Header>> {
    let mut headers: Vec<_> = dirs()?.iter().filter_map(|dir| read_header(dir)).collect();
    headers.sort_by_key(|header| std::cmp::Reverse(header.time));
    Ok(headers)
}

/// The records that the next listing will drop.
pub(super) fn crowded_out() -> Result<Vec<Header>> {
    Ok(past_the_limits(&headers()?, limits()?))
}

fn past_the_limits(headers: &[Header], limits: UndoSettings) -> Vec<Header> {
    let (mut bytes, mut records, mut past) = (0_u64, 0, Vec::new());
    for header in headers {
        let age = Timestamp::now().as_second() - header.timestamp().as_second();
        let is_old = u64::try_from(age).unwrap_or(0) / SECONDS_A_DAY >= limits.max_days as u64;
        let fits = bytes.saturating_add(header.bytes) <= limits.max_bytes && records < MOST_RECORDS;
        // What an unfinished undo has saved must not push out what it has yet to restore.
        if is_old || (!fits && !header.is_undoing) {
            past.push(header.clone());
        } else if !header.is_undoing {
            (bytes, records) = (bytes.saturating_add(header.bytes), records + 1);
        }
    }
    past
}

impl Record {
    /// A folder for a new record, which counts for nothing until it is written.
    pub(super) fn begin(folder: PathBuf, label: &str) -> Result<Self> {
        let store = dir()?;
        let begin = || loop {
            claim_private_dir(&store)?;
            let id = format!("{:0ID_DIGITS$x}", fastrand::u32(..1 << (4 * ID_DIGITS)));
            let dir = store.join(&id);
            if !dir.exists() {
                create_private_dirs(&dir)?;
                // Until it is locked, another process can take it for rubbish.
                match lock(&dir) {
                    Ok(Some(lock)) if dir.exists() => return Ok((id, dir, lock)),
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        };
        let (id, dir, _lock) = begin().map_err(|error| Error::io("write to", &store, &error))?;
        let header = Header {
            version: VERSION,
            id,
            time: Timestamp::now().as_microsecond(),
            folder,
            label: crate::text::clip::to_chars(label, 1000).into_owned(),
            summary: String::new(),
            bytes: 0,
            uncovered: None,
            is_undoing: false,
            is_an_undo: false,
        };
        Ok(Self::new(header, Vec::new(), dir, _lock))
    }

    fn new(header: Header, entries: Vec<Entry>, dir: PathBuf, _lock: File) -> Self {
        Self {
            header,
            entries,
            spares_all: false,
            is_narrowed: false,
            repositories_in_use: Vec::new(),
            dir,
            _lock,
        }
    }

    /// The entries are in the order of their paths.
    pub(super) fn entry(&self, path: &Path) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by(|it| it.path.as_path().cmp(path)).ok()?)
    }

    pub fn open(id: &str) -> Result<Self> {
        let dir = find(id)?;
        let _lock = claim(&dir)?;
        let (header, entries) = read_header(&dir).zip(read_entries(&dir)).ok_or_else(|| {
            Error::failed(t!("change %{id} is damaged, or was saved by a newer xchat", id = id))
                .hint(t!("Its files are in %{folder}.", folder = dir.display()))
        })?;
        Ok(Self::new(header, entries, dir, _lock))
    }

    pub(super) fn file(&self, number: usize) -> PathBuf {
        self.dir.join(number.to_string())
    }

    pub(super) fn twin(&self, entry: &Entry) -> Option<PathBuf> {
        entry.twin.as_ref().map(|Name(twin)| self.dir.join(twin))
    }

    /// The same, if it is in the record's folder.
    pub(super) fn own_twin(&self, entry: &Entry) -> Option<PathBuf> {
        self.twin(entry).filter(|twin| twin.starts_with(&self.dir))
    }

    /// Keeping to the limits means reading every header, so a small change does it one time in 16.
    pub(super) fn is_worth_tidying_for(&self) -> bool {
        self.header.id.ends_with('0')
            || limits().is_ok_and(|limits| self.header.bytes >= limits.max_bytes / 2000)
    }

    pub(super) fn write(&self) -> Result<()> {
        self.write_part(ENTRIES, &self.entries)?;
        // A seal seldom changes the header, and reading it is far quicker than replacing it.
        let is_written = read_header(&self.dir).is_some_and(|header| header == self.header);
        if is_written { Ok(()) } else { self.write_header() }
    }

    pub(super) fn write_header(&self) -> Result<()> {
        self.write_part(HEADER, &self.header)
    }

    fn write_part(&self, name: &str, part: &impl Serialize) -> Result<()> {
        let path = self.dir.join(name);
        // Syncing takes longer than all the rest of a save by links, which risks nothing but the undo.
        let is_lasting = self.header.is_an_undo
            || self.header.is_undoing
            || self.entries.iter().any(|entry| matches!(entry.kept, Kept::Copy(_)));
        let write = || match serde_json::to_vec(part)? {
            bytes if is_lasting => Staged::new(&path, &bytes, PRIVATE_FILE)?.replace().map(drop),
            bytes => write_state(&path, &bytes),
        };
        write().map_err(|error| Error::io("write", &path, &error))
    }

    pub(super) fn discard(self) -> Result<()> {
        remove(&self.dir).map_err(|error| Error::io("remove", &self.dir, &error))
    }
}
