//! Private folders, bounded reads, and writes that leave either the old file or the new one.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Component, Path, PathBuf};

use nix::libc;
use nix::unistd::{AccessFlags, access, geteuid};
use xattr::FileExt;

use crate::error::{self, Error};
use crate::text::decode::decode;

pub const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_DIR: u32 = 0o700;
const MAX_SYMLINKS: usize = 40;

pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_DIR).create(dir)
}

/// Makes a private folder in a place where someone else could have got there first.
pub fn claim_private_dir(dir: &Path) -> io::Result<()> {
    create_private_dirs(dir)?;
    let found = fs::symlink_metadata(dir)?;
    if !found.is_dir() || found.uid() != geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to someone else"));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(dir, Permissions::from_mode(PRIVATE_DIR))?;
    }
    Ok(())
}

/// Opens a regular file. A FIFO or a device is refused without waiting for it.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let refuse_special = |found: Metadata| match found.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder")),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file")),
    };
    // Looking first matters because merely opening a FIFO wakes whoever waits at its other end.
    refuse_special(fs::metadata(path)?)?;
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    refuse_special(file.metadata()?)?;
    Ok(file)
}

/// Reads a whole file, or refuses at once if it is larger than `limit_mb` megabytes.
pub fn read_limited(file: &File, limit_mb: u64) -> io::Result<Vec<u8>> {
    let limit = limit_mb << 20;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve_exact(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        let cause = format!("it is larger than the limit of {limit_mb} MB");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

/// Reads a regular file of at most `limit_mb` megabytes, if there is one.
pub fn read_if_present(path: &Path, limit_mb: u64) -> io::Result<Option<Vec<u8>>> {
    match open_regular(path).and_then(|file| read_limited(&file, limit_mb)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// The text of a file that people write for xchat, if there is one.
pub fn read_text(path: &Path, limit_mb: u64) -> error::Result<Option<String>> {
    let bytes = read_if_present(path, limit_mb).map_err(|error| Error::io("read", path, &error))?;
    bytes.map(|bytes| decode(path, &bytes, encoding_rs::UTF_8)).transpose()
}

/// The text of another program's file, which is only looked into: a stray byte or a failure is no error.
pub fn text_or_nothing(path: &Path) -> String {
    let bytes = read_if_present(path, 4).ok().flatten().unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// What `source` holds, unpacked if it is gzip, bzip2, xz or zstd.
pub fn unpacked<'a>(mut source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    source.by_ref().take(6).read_to_end(&mut start)?;
    let all = io::Cursor::new(start.clone()).chain(source);
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(all)),
        [b'B', b'Z', b'h', _, 0x31 | 0x17, _] => Box::new(bzip2::read::MultiBzDecoder::new(all)),
        [0xfd, b'7', b'z', ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(all)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [_, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(all)?)
        }
        // lz4 and lzop leave so much readable that they would pass for text.
        [4, 0x22, 0x4d, 0x18, ..] | [0x89, b'L', b'Z', b'O', ..] | [b'P', b'K', 3, 4, ..] => {
            return Err(io::Error::other("it is packed with lz4, lzop or zip"));
        }
        _ => Box::new(all),
    })
}

/// The names in a folder that have this ending, less the ending, in order. Hidden ones are left out.
pub fn names_in(dir: &Path, ending: &str) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let name =
        |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(ending)?.to_owned());
    let mut names: Vec<_> =
        entries.filter_map(name).filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

/// Like `canonicalize`, but the end of the path need not exist, nor the target of a symlink.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    let mut remaining = std::path::absolute(path)?;
    let mut symlinks = 0;
    loop {
        let mut components = remaining.components();
        let Some(component) = components.next() else { return Ok(resolved) };
        let mut rest = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            Component::RootDir | Component::Prefix(_) => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                match fs::symlink_metadata(&resolved) {
                    Ok(found) if found.is_symlink() => {
                        symlinks += 1;
                        if symlinks > MAX_SYMLINKS {
                            return Err(io::Error::from_raw_os_error(libc::ELOOP));
                        }
                        rest = fs::read_link(&resolved)?.join(rest);
                        resolved.pop();
                    }
                    // What cannot be looked at might be a symlink, so it must not pass as resolved.
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        }
        remaining = rest;
    }
}

/// A file's next content, complete and synced beside it, but not yet in its place.
pub struct Staged {
    temporary: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// Stages `content` for the file that `path` leads to, with that file's mode, owner and attributes.
    /// A new file gets `new_mode`, less the umask.
    pub fn new(path: &Path, content: &[u8], new_mode: u32) -> io::Result<Self> {
        Self::named(path, content, new_mode, None)
    }

    /// As [`Staged::new`], for a caller whose lock makes `tag` its own. A fixed name means that
    /// the next save clears away what a killed process left.
    pub fn tagged(path: &Path, content: &[u8], tag: u64) -> io::Result<Self> {
        Self::named(path, content, PRIVATE_FILE, Some(tag))
    }

    fn named(path: &Path, content: &[u8], new_mode: u32, tag: Option<u64>) -> io::Result<Self> {
        let target = resolve(path)?;
        let dir = target.parent().unwrap_or(Path::new("/"));
        let old = fs::metadata(&target).ok();
        if old.is_some() {
            // A rename would get past a read-only file, which is not what its owner meant.
            access(&target, AccessFlags::W_OK)?;
        }
        let mut builder = tempfile::Builder::new();
        let prefix = format!(".xchat-{}", tag.map(|tag| tag.to_string()).unwrap_or_default());
        let mode = if old.is_some() { PRIVATE_FILE } else { new_mode };
        builder.prefix(&prefix).suffix(".tmp");
        if tag.is_some() {
            builder.rand_bytes(0);
            let _ = fs::remove_file(dir.join(format!("{prefix}.tmp")));
        }
        let mut temporary = builder.make_in(dir, |name| {
            OpenOptions::new().read(true).write(true).create_new(true).mode(mode).open(name)
        })?;
        let file = temporary.as_file_mut();
        file.write_all(content)?;
        if let Some(old) = old {
            // Only root may give a file away; others can at least keep its group.
            let _ = fchown(&*file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&*file, None, Some(old.gid())));
            file.set_permissions(old.permissions())?;
            copy_attributes(&target, file);
        }
        file.sync_all()?;
        Ok(Self { temporary, target })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Puts the content in place of whatever is there.
    pub fn replace(self) -> io::Result<File> {
        let file = self.temporary.persist(&self.target).map_err(|failure| failure.error)?;
        sync_parent(&self.target);
        Ok(file)
    }

    /// As [`Staged::replace`], for a file of the user's, whose other hard links must get the content too.
    /// Such a file has to be written through, so the staged copy stays beside it until that is done.
    pub fn replace_under_all_names(mut self) -> io::Result<()> {
        if !fs::metadata(&self.target).is_ok_and(|found| found.nlink() > 1) {
            return self.replace().map(drop);
        }
        let mut file = OpenOptions::new().write(true).open(&self.target)?;
        self.temporary.rewind()?;
        let written = io::copy(&mut self.temporary, &mut file)
            .and_then(|length| file.set_len(length))
            .and_then(|()| file.sync_all());
        written.or_else(|error| {
            let (_, copy) = self.temporary.keep()?;
            Err(io::Error::new(
                error.kind(),
                format!("{error}; its new content is in {}", copy.display()),
            ))
        })
    }

    /// Puts the content in place, or fails with `AlreadyExists`.
    pub fn create(self) -> io::Result<File> {
        let file =
            self.temporary.persist_noclobber(&self.target).map_err(|failure| failure.error)?;
        sync_parent(&self.target);
        Ok(file)
    }
}

/// Extended attributes, among them the ACL. One that only root may set is lost on others, as in any editor.
fn copy_attributes(from: &Path, to: &File) {
    // A new file inherits the default ACL of its folder, which the old one may not have had.
    let _ = to.remove_xattr("system.posix_acl_access");
    for name in xattr::list(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(from, &name) {
            let _ = to.set_xattr(&name, &value);
        }
    }
}

/// Makes a rename durable. Some file systems cannot sync a folder, and the rename still stands.
fn sync_parent(path: &Path) {
    if let Some(dir) = path.parent().and_then(|dir| File::open(dir).ok()) {
        let _ = dir.sync_all();
    }
}

/// Atomically writes a small private file that need not survive a power cut.
pub fn write_state(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    temporary.write_all(content)?;
    temporary.persist(path).map(drop).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn resolve_follows_dangling_links_and_refuses_loops() {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path().canonicalize().unwrap();
        fs::create_dir_all(dir.join("a/b")).unwrap();
        symlink("a/b", dir.join("deep")).unwrap();
        symlink(dir.join("a/none"), dir.join("dangling")).unwrap();
        symlink("loop", dir.join("loop")).unwrap();
        assert_eq!(resolve(&dir.join("deep/../x")).unwrap(), dir.join("a/x"));
        assert_eq!(resolve(&dir.join("dangling")).unwrap(), dir.join("a/none"));
        assert_eq!(resolve(&dir.join("new/../deep/f")).unwrap(), dir.join("a/b/f"));
        assert!(resolve(&dir.join("loop")).is_err());
    }

    #[test]
    fn create_never_overwrites_and_leaves_nothing_behind() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("f");
        fs::write(&path, "old").unwrap();
        let refused = Staged::new(&path, b"new", PRIVATE_FILE).unwrap().create().unwrap_err();
        assert_eq!(refused.kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_symlink_cannot_pass_as_a_private_folder() {
        let dir = tempfile::tempdir().unwrap();
        symlink(dir.path(), dir.path().join("link")).unwrap();
        assert!(claim_private_dir(&dir.path().join("link")).is_err());
    }
}
