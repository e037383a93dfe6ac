//! What a record knows of one path. These types are the store's format.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use nix::unistd::{Gid, getegid, geteuid};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::review::preview::files::{self, Attributes, FileId, any_path};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    File,
    Folder,
    Symlink(#[serde(with = "any_path")] PathBuf),
    Fifo,
    /// A socket or a device, which cannot be made again.
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub form: Form,
    pub mode: u32,
    pub owner: (u32, u32),
    pub size: u64,
    pub modified: (i64, i64),
    pub id: FileId,
    /// Tells a file from a later one that was given its inode. Not every file system knows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub born: Option<(u64, u32)>,
    pub links: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// `None` if they were not read. Those of the stored file then stand for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Attributes>,
}

impl State {
    /// `None` if nothing is there. What lies behind a symlink in a folder's place is not there.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        Ok(match Self::bare(path)? {
            Some(state) if has_real_parent(path)? => {
                Some(Self { attributes: files::attributes(path), ..state })
            }
            _ => None,
        })
    }

    /// As much as one system call tells, wherever the folders above it lead.
    pub fn bare(path: &Path) -> io::Result<Option<Self>> {
        let is_absent = |error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
                || error.raw_os_error() == Some(nix::libc::ELOOP)
        };
        let found = match path.symlink_metadata() {
            Err(error) if is_absent(&error) => return Ok(None),
            found => found?,
        };
        let form = match found.file_type() {
            kind if kind.is_file() => Form::File,
            kind if kind.is_dir() => Form::Folder,
            kind if kind.is_symlink() => Form::Symlink(fs::read_link(path)?),
            kind if kind.is_fifo() => Form::Fifo,
            _ => Form::Other,
        };
        let born = found.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Ok(Some(Self {
            form,
            mode: files::permissions(&found),
            owner: (found.uid(), found.gid()),
            size: found.len(),
            modified: files::modified(&found),
            born: born.map(|since| (since.as_secs(), since.subsec_nanos())),
            id: files::id_of(&found),
            links: found.nlink(),
            sha256: None,
            attributes: None,
        }))
    }

    pub fn is_folder(&self) -> bool {
        self.form == Form::Folder
    }

    pub fn has_rights_of(&self, other: &Self) -> bool {
        let attributes = self.attributes.as_ref().zip(other.attributes.as_ref());
        (self.mode, self.owner) == (other.mode, other.owner)
            && attributes.is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether we could not give a new file its owner and group, in a folder of group `inherited`.
    pub fn is_foreign(&self, inherited: impl FnOnce() -> Option<u32>) -> bool {
        static OURS: LazyLock<(u32, Vec<Gid>)> = LazyLock::new(|| {
            #[cfg(target_os = "linux")]
            let others = nix::unistd::getgroups().unwrap_or_default();
            #[cfg(not(target_os = "linux"))]
            let others = Vec::new();
            (geteuid().as_raw(), [others, vec![getegid()]].concat())
        });
        let ((user, group), (we, groups)) = (self.owner, &*OURS);
        let has_our_group = || groups.contains(&group.into()) || inherited() == Some(group);
        *we != 0 && (user != *we || !has_our_group())
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        self.form == other.form
            && self.modified == other.modified
            && (self.is_folder() || self.size == other.size)
    }

    /// Whether `now` is the very same file, edited or not.
    pub fn has_inode_of(&self, now: &Self) -> bool {
        // A device's number can change at a restart.
        self.form == now.form
            && match self.born {
                Some(_) => (self.id.1, self.born) == (now.id.1, now.born),
                None => self.id == now.id,
            }
    }

    /// The same, or a copy such as an undo puts back.
    pub fn lives_on_as(&self, now: &Self) -> bool {
        self.has_inode_of(now) || self.looks_like(now)
    }

    /// Whether `path`, whose state is `now`, still holds what this state describes.
    pub fn still_holds(&self, path: &Path, now: &Self) -> bool {
        match (&self.form, &self.sha256) {
            _ if self.form != now.form => false,
            (Form::File, Some(hash)) => {
                self.size == now.size && sha256(path).is_ok_and(|it| it == *hash)
            }
            // The change time is no guide, since the store's own hard links move it.
            (Form::File, None) => self.has_inode_of(now) && self.looks_like(now),
            _ => true,
        }
    }
}

pub fn has_real_parent(path: &Path) -> io::Result<bool> {
    let Some(parent) = path.parent() else { return Ok(true) };
    // One call, where `canonicalize` makes one for each folder on the way.
    #[cfg(target_os = "linux")]
    {
        use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};
        let how = OpenHow::new().flags(OFlag::O_PATH | OFlag::O_CLOEXEC);
        if openat2(AT_FDCWD, parent, how.resolve(ResolveFlag::RESOLVE_NO_SYMLINKS)).is_ok() {
            return Ok(true);
        }
    }
    Ok(parent.canonicalize()? == parent)
}

pub fn group_above(path: &Path) -> Option<u32> {
    Some(path.parent()?.metadata().ok()?.gid())
}

pub fn sha256(path: &Path) -> io::Result<String> {
    let (file, mut hasher, mut block) =
        (crate::os::fs::open_regular(path)?, Sha256::new(), Vec::new());
    while (&file).take(256 << 10).read_to_end(&mut block)? > 0 {
        hasher.update(&block);
        block.clear();
    }
    Ok(files::hex(&hasher.finalize()))
}

/// Where a file's content is to be had from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kept {
    /// Its content stays, or it has none.
    Nothing,
    /// With its number in the record.
    Copy(usize),
    Link(usize),
    /// It was only renamed, and is too large to be worth a copy. A folder stands for all that it holds.
    MovedTo(#[serde(with = "any_path")] PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum After {
    /// The end of the command was not seen, so whatever is there counts as the user's.
    Unknown,
    Absent,
    Present(Box<State>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name(#[serde(with = "any_path")] pub PathBuf);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub before: Option<State>,
    pub kept: Kept,
    /// Another hard link of a copied file, which the command leaves in place. One that is not
    /// absolute is the record's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Name>,
    pub after: After,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin_after: Option<Box<State>>,
    /// Until the command has ended: what a folder held, if the names of its new files are not certain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<Vec<Name>>,
}

impl Entry {
    pub fn new(path: PathBuf, before: Option<State>, kept: Kept) -> Self {
        Self { path, before, kept, twin: None, after: After::Unknown, twin_after: None, held: None }
    }

    pub fn was_a_folder(&self) -> bool {
        self.before.as_ref().is_some_and(State::is_folder)
    }

    pub fn after(&self) -> Option<&State> {
        if let After::Present(state) = &self.after { Some(state) } else { None }
    }
}
