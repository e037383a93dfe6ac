//! A transcript on disk, which no crash, second process or edit by hand can make lose a message.
//!
//! - A save writes a sibling, syncs it and renames it, so the file is always whole.
//! - A process holds the file's lock for a whole turn, so turns never interleave. The lock is on
//!   the file itself, and each save locks the new file before it takes the old one's place.
//! - Editors take no lock. So changes are kept as [`Edit`]s until they are saved, and if the file
//!   is not the one that was loaded, it is loaded again and they are made on that.

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread;

use super::document::{Document, Edit};
use super::node::Element;
use super::{read, write};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs::{self, Staged};
use crate::os::interrupt::TICK;
use crate::text::secrets::Masker;

pub const LIMIT_MB: u64 = 256;

/// Tells one state of a file from another.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
}

impl From<Metadata> for Stamp {
    fn from(found: Metadata) -> Self {
        Self {
            inode: found.ino(),
            size: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
        }
    }
}

pub struct Transcript {
    path: PathBuf,
    document: Document,
    unsaved: Vec<Edit>,
    /// The state of the file that `document`, less `unsaved`, came from. `None` if there was none.
    stamp: Option<Stamp>,
    lock: Option<File>,
    /// The element that the next one goes after, in this turn.
    anchor: Option<Rc<Element>>,
    pub masker: Masker,
    /// It lives in memory alone.
    is_throwaway: bool,
}

impl Transcript {
    /// Touches no file yet. If the first save finds none, it starts from `initial`.
    pub fn new(path: PathBuf, initial: Document, masker: Masker) -> Self {
        Self {
            path,
            document: initial,
            unsaved: vec![],
            stamp: None,
            lock: None,
            anchor: None,
            masker,
            is_throwaway: false,
        }
    }

    /// Reads a transcript without locking it.
    pub fn read(path: &Path) -> Result<Document> {
        let file = fs::open_regular(path).map_err(|error| Error::io("read", path, &error))?;
        load(path, &file)
    }

    /// `path` is only for the messages.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Document> {
        read::parse(path, bytes)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn is_saved(&self) -> bool {
        self.is_throwaway || (self.stamp.is_some() && self.unsaved.is_empty())
    }

    /// Parts it from its file, which is neither read nor written from here on.
    pub fn make_throwaway(&mut self) {
        (self.is_throwaway, self.lock) = (true, None);
    }

    /// Waits for other processes to end their turn, then catches up with the file.
    pub fn lock(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut has_waited = false;
        while !self.try_lock()? {
            if !std::mem::replace(&mut has_waited, true) {
                observer.waiting("waiting for another xchat that uses this transcript");
            }
            observer.pulse()?;
            thread::sleep(TICK);
        }
        Ok(())
    }

    /// As [`Transcript::lock`], but says `false` instead of waiting.
    pub fn try_lock(&mut self) -> Result<bool> {
        if self.is_throwaway {
            return Ok(true);
        }
        let path = self.path.clone();
        let failed = |error: io::Error| Error::io("read", &path, &error);
        loop {
            let Some(current) = self.stamp_on_disk().map_err(failed)? else {
                // If it was deleted under us, what we hold is the only copy, and a save restores it.
                (self.lock, self.stamp) = (None, None);
                return Ok(true);
            };
            let inode_of = |file: &File| file.metadata().map(|found| found.ino()).ok();
            match self.lock.as_ref().filter(|held| inode_of(held) == Some(current.inode)) {
                Some(_) if self.stamp == Some(current) => return Ok(true),
                Some(held) => {
                    // Some editors empty a file and then write it. A save in between would replace both.
                    let was_emptied =
                        current.size == 0 && self.stamp.is_some_and(|old| old.size > 0);
                    if was_emptied && !self.unsaved.is_empty() {
                        return Err(Error::failed(format!(
                            "{} was emptied while it was in use",
                            path.display()
                        )));
                    }
                    let mut document = load(&path, held)?;
                    self.unsaved.iter().for_each(|edit| document.apply(edit));
                    (self.document, self.stamp) = (document, Some(current));
                }
                None => {
                    let file = fs::open_regular(&path).map_err(failed)?;
                    // Where the file system has no locks, the check before each rename must do.
                    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                        return Ok(false);
                    }
                    self.lock = Some(file);
                }
            }
        }
    }

    /// Ends the turn, and lets other processes take theirs.
    pub fn unlock(&mut self) {
        (self.lock, self.anchor) = (None, None);
    }

    fn stamp_on_disk(&self) -> io::Result<Option<Stamp>> {
        match std::fs::metadata(&self.path) {
            Ok(found) => Ok(Some(found.into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn edit(&mut self, edit: Edit) {
        self.document.apply(&edit);
        self.unsaved.push(edit);
    }

    /// Adds an element and returns it as stored. No key of ours gets past this point.
    pub fn append(&mut self, mut element: Element) -> Rc<Element> {
        element.map_text(&|text| self.masker.mask_keys(text));
        let element = Rc::new(element);
        let after = self.anchor.replace(element.clone());
        self.edit(Edit::Append { element: element.clone(), after });
        element
    }

    /// Makes what is appended next follow a question that was already in the file.
    pub fn answer(&mut self, question: Element) {
        self.anchor = Some(question.into());
    }

    pub fn take_back(&mut self, element: Rc<Element>) {
        self.anchor = None;
        let is_its_append =
            |edit: &Edit| matches!(edit, Edit::Append { element: added, .. } if *added == element);
        let never_saved = self.unsaved.iter().rposition(is_its_append);
        self.edit(Edit::Remove(Rc::unwrap_or_clone(element)));
        if let Some(index) = never_saved {
            self.unsaved.pop();
            self.unsaved.remove(index);
        }
    }

    /// Saves what is new, creating the file if need be. After an error it is all still in memory.
    pub fn save(&mut self, observer: &dyn Observer) -> Result<()> {
        loop {
            self.lock(observer)?;
            if self.is_saved() {
                return Ok(());
            }
            match self.write() {
                Ok(Some((file, stamp))) => {
                    (self.lock, self.stamp) = (Some(file), Some(stamp));
                    self.unsaved.clear();
                    return Ok(());
                }
                Ok(None) => observer.pulse()?,
                Err(error) => return Err(Error::io("save", &self.path, &error)),
            }
        }
    }

    /// Returns the new file, locked, or `None` if someone else changed the old one first.
    fn write(&self) -> io::Result<Option<(File, Stamp)>> {
        let xml = write::serialize(&self.document);
        if xml.len() as u64 > LIMIT_MB << 20 {
            let cause = format!("it would grow past the limit of {LIMIT_MB} MB");
            return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
        }
        let staged = match self.stamp {
            Some(old) => Staged::tagged(&self.path, xml.as_bytes(), old.inode)?,
            None => Staged::new(&self.path, xml.as_bytes(), fs::PRIVATE_FILE)?,
        };
        let _ = staged.file().try_lock();
        let stamp = Stamp::from(staged.file().metadata()?);
        if self.stamp_on_disk()? != self.stamp {
            return Ok(None);
        }
        match if self.stamp.is_some() { staged.replace() } else { staged.create() } {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
            placed => placed.map(|file| Some((file, stamp))),
        }
    }
}

/// Writes a new transcript, and never over an existing file.
pub fn create(path: &Path, document: &Document) -> Result<()> {
    put(path, document, Staged::create)
}

/// Writes a transcript over a file of which the caller has kept a copy.
pub fn replace(path: &Path, document: &Document) -> Result<()> {
    put(path, document, Staged::replace)
}

fn put(path: &Path, document: &Document, place: fn(Staged) -> io::Result<File>) -> Result<()> {
    let placed =
        Staged::new(path, write::serialize(document).as_bytes(), fs::PRIVATE_FILE).and_then(place);
    placed.map(drop).map_err(|error| Error::io("create", path, &error))
}

fn load(path: &Path, mut file: &File) -> Result<Document> {
    let bytes = file.rewind().and_then(|()| fs::read_limited(file, LIMIT_MB)).map_err(|error| {
        let failure = Error::io("read", path, &error);
        match error.kind() {
            ErrorKind::FileTooLarge => failure.hint("Move older messages to another file."),
            _ => failure,
        }
    })?;
    read::parse(path, &bytes)
}
