//! Saving what a command will lose, and putting it back.
//!
//! A record exists only once all its files are safely stored. A restore puts each file in place by
//! one rename, decides each step from the disk as it is then, and drops the record last. So either
//! can be killed at any point, and the next one finishes the job. What an undo removes or
//! overwrites is first saved in a record of its own.

mod entry;
mod keep;
pub mod later;
pub mod planner;
mod previewed;
mod repository;
mod restore;
mod save;
mod step;
mod store;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use restore::Undone;
pub use save::Plan;
pub use step::{PathStep, Step};
pub use store::{Header, Record, clear, has_a_store, is_on, latest, limits, list};

use crate::os::fs::open_regular;

/// Copies content and extended attributes into a new private file, sharing blocks where it can.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
    let mut source = open_regular(from)?;
    if reflink_copy::reflink(from, to).is_err() {
        let private =
            File::options().write(true).create_new(true).mode(crate::os::fs::PRIVATE_FILE).open(to);
        io::copy(&mut source, &mut private?)?;
    }
    std::fs::set_permissions(to, PermissionsExt::from_mode(crate::os::fs::PRIVATE_FILE))?;
    for name in xattr::list(from).into_iter().flatten() {
        // The other file system may have none, or keep some for root.
        let _ =
            xattr::get(from, &name).map(|value| xattr::set(to, &name, &value.unwrap_or_default()));
    }
    Ok(())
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
