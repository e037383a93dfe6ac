//! Small facts about files that the preview and undo both need.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::Metadata;
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use nix::fcntl::AT_FDCWD;
use nix::sys::stat::{UtimensatFlags, utimensat};
use nix::sys::time::TimeSpec;
use walkdir::WalkDir;

use crate::os::fs::open_regular;

/// A device and an inode.
pub type FileId = (u64, u64);

pub fn id_of(found: &Metadata) -> FileId {
    (found.dev(), found.ino())
}

pub fn permissions(found: &Metadata) -> u32 {
    found.mode() & 0o7777
}

pub fn modified(found: &Metadata) -> (i64, i64) {
    (found.mtime(), found.mtime_nsec())
}

/// Sets the time of a symlink itself, not of what it leads to.
pub fn set_modified(path: &Path, (seconds, nanos): (i64, i64)) -> io::Result<()> {
    let (time, flags) = (TimeSpec::new(seconds, nanos), UtimensatFlags::NoFollowSymlink);
    Ok(utimensat(AT_FDCWD, path, &TimeSpec::UTIME_OMIT, &time, flags)?)
}

/// Extended attributes by name, with values in Base64. ACLs and capabilities are among them.
pub type Attributes = BTreeMap<String, String>;

/// Those of a symlink itself. `None` if they cannot be read.
pub fn attributes(path: &Path) -> Option<Attributes> {
    let read = |name: OsString| {
        let value = xattr::get(path, &name).ok()??;
        Some((name.into_string().ok()?, BASE64_STANDARD.encode(value)))
    };
    match xattr::list(path) {
        Ok(names) => names.map(read).collect(),
        Err(error) => (error.kind() == io::ErrorKind::Unsupported).then(Attributes::new),
    }
}

/// Leaves a file with these and no others, as far as the system lets its own labels be changed.
pub fn set_attributes(path: &Path, wanted: &Attributes) -> io::Result<()> {
    let names = xattr::list(path).into_iter().flatten();
    for name in names.filter(|name| !wanted.contains_key(&*name.to_string_lossy())) {
        let _ = xattr::remove(path, name);
    }
    // The ACL comes after the user's own, since it can take away the right to set them.
    wanted.iter().rev().try_for_each(|(name, value)| {
        let value = BASE64_STANDARD.decode(value).map_err(io::Error::other)?;
        let is_the_systems = name.starts_with("security.") || name.starts_with("com.apple.");
        xattr::set(path, name, &value)
            .or_else(|error| if is_the_systems { Ok(()) } else { Err(error) })
    })
}

pub fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    const BLOCK: u64 = 256 << 10;
    let files = [open_regular(one)?, open_regular(other)?];
    let mut blocks = [Vec::new(), Vec::new()];
    loop {
        for (file, block) in files.iter().zip(&mut blocks) {
            block.clear();
            file.take(BLOCK).read_to_end(block)?;
        }
        if blocks[0] != blocks[1] || blocks[0].is_empty() {
            return Ok(blocks[0] == blocks[1]);
        }
    }
}

/// The names below `root` of each file that has several, as far as there is time to look.
pub fn hard_links(root: &Path, deadline: Instant) -> HashMap<FileId, Vec<PathBuf>> {
    let mut names = HashMap::<_, Vec<_>>::new();
    let entries = WalkDir::new(root).same_file_system(true).into_iter().flatten();
    for entry in entries.take_while(|_| Instant::now() < deadline) {
        if let Ok(found) = entry.metadata()
            && found.is_file()
            && found.nlink() > 1
        {
            names.entry(id_of(&found)).or_default().push(entry.into_path());
        }
    }
    names
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `path` as it is reached from `folder`. Both are absolute.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.iter().zip(folder).take_while(|(one, other)| one == other).count();
    let up = folder.iter().skip(shared).map(|_| "..".as_ref());
    let way: PathBuf = up.chain(path.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// A path for people, on one line. One that is far from `folder` stays absolute.
pub fn shown(path: &Path, folder: &Path) -> String {
    let way = relative(path, folder);
    let way = if way.starts_with("../..") { path } else { &way };
    way.to_string_lossy().replace('\n', "\\n").replace('\t', "\\t")
}

/// A path in JSON: a string, or an array of bytes if it is not UTF-8.
pub mod any_path {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(to),
            None => path.as_os_str().as_bytes().serialize(to),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        // serde takes either for bytes.
        std::ffi::CString::deserialize(from).map(|it| OsString::from_vec(it.into_bytes()).into())
    }
}
