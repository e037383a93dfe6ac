//! Saving what a command will lose, and putting it back.
//!
//! A record exists only once all its files are safely stored. A restore puts each file in place by
//! one rename, decides each step from the disk as it is then, and drops the record last. So either
//! can be killed at any point, and the next one finishes the job. What an undo removes or
//! overwrites is first saved in a record of its own.

mod entry;
mod keep;
pub mod later;
mod plan;
pub mod planner;
mod previewed;
pub mod promise;
mod repository;
mod restore;
mod room;
mod save;
mod seal;
mod step;
mod store;

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::unistd::{Whence, lseek};
pub use restore::Undone;
pub use step::{PathStep, Step};
pub use store::{Header, Record, clear, has_a_store, is_on, latest, limits, list};

use crate::os::fs::{PRIVATE_FILE, open_regular};

/// Copies content into a new private file, sharing blocks where it can.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let source = open_regular(from)?;
    if reflink_copy::reflink(from, to).is_err() {
        pour(&source, &File::options().write(true).create_new(true).mode(PRIVATE_FILE).open(to)?)?;
    }
    std::fs::set_permissions(to, PermissionsExt::from_mode(PRIVATE_FILE))
}

fn is_sparse(found: &Metadata) -> bool {
    found.blocks() * 512 < found.len()
}

/// Fills an empty file. The holes of a sparse one stay holes.
fn pour(mut source: &File, mut target: &File) -> io::Result<()> {
    let found = source.metadata()?;
    if !is_sparse(&found) {
        return io::copy(&mut source, &mut target).map(drop);
    }
    let mut end = 0;
    loop {
        let start = match lseek(source, end, Whence::SeekData) {
            Err(Errno::ENXIO) => return target.set_len(found.len()),
            start => start?,
        };
        end = lseek(source, start, Whence::SeekHole)?;
        target.seek(SeekFrom::Start(source.seek(SeekFrom::Start(start.cast_unsigned()))?))?;
        io::copy(&mut source.take(end.abs_diff(start)), &mut target)?;
    }
}

/// Makes new files last through a power cut, before their only other copy goes.
fn flush(files: &[PathBuf]) -> io::Result<()> {
    // One call for the whole file system is quicker than many, though it waits for others' data too.
    #[cfg(target_os = "linux")]
    if let Some(folder) = files.get(64).and_then(|file| File::open(file.parent()?).ok()) {
        return Ok(nix::unistd::syncfs(folder)?);
    }
    files.iter().filter_map(|file| open_regular(file).ok()).try_for_each(|file| file.sync_all())
}
