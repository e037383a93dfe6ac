//! The folder of stored sessions. A session's id is its file's name, and sorts by when it began.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::os::paths;

pub fn dir() -> Result<PathBuf> {
    Ok(paths::data_dir()?.join("sessions"))
}

/// The path for a new session. The file comes with the first save, which reports any fault here.
pub fn new_path() -> Result<PathBuf> {
    let dir = dir()?;
    let _ = crate::os::fs::create_private_dirs(&dir);
    let began = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    Ok(dir.join(format!("{began}-{:06x}.xml", fastrand::u32(..1 << 24))))
}

pub fn id_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn path_of(id: &str) -> Result<PathBuf> {
    Ok(dir()?.join(format!("{id}.xml")))
}

pub fn ids() -> Result<Vec<String>> {
    Ok(crate::os::fs::names_in(&dir()?, ".xml"))
}

pub struct Stored {
    pub id: String,
    pub modified: SystemTime,
}

/// Every session, from the one that was written last. None is opened.
pub fn by_recency() -> Result<Vec<Stored>> {
    let stored = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.strip_suffix(".xml")?.to_owned();
        let found =
            entry.metadata().ok().filter(|found| !found.is_dir() && !id.starts_with('.'))?;
        Some(Stored { id, modified: found.modified().ok()? })
    };
    let mut all: Vec<_> =
        fs::read_dir(dir()?).into_iter().flatten().flatten().filter_map(stored).collect();
    all.sort_unstable_by(|a, b| (b.modified, &b.id).cmp(&(a.modified, &a.id)));
    Ok(all)
}

/// The session that was written last.
pub fn latest() -> Result<PathBuf> {
    let none = || {
        Error::failed("there is no stored session yet")
            .hint("Start one with `xchat`, or `xchat ask QUESTION`.")
    };
    path_of(&by_recency()?.first().ok_or_else(none)?.id)
}

/// The session with this id, or the only one whose id starts or ends so.
pub fn find(wanted: &str) -> Result<PathBuf> {
    let wanted = wanted.strip_suffix(".xml").unwrap_or(wanted);
    let mut matches = ids()?;
    matches.retain(|id| !wanted.is_empty() && (id.starts_with(wanted) || id.ends_with(wanted)));
    match (matches.iter().find(|id| *id == wanted), matches.as_slice()) {
        (Some(id), _) | (None, [id]) => path_of(id),
        (None, []) => Err(Error::failed(format!("there is no stored session `{wanted}`"))
            .hint("`xchat session list` shows the ids.")),
        _ => Err(Error::failed(format!("{} sessions match `{wanted}`", matches.len()))
            .hint("Give more of the id.")),
    }
}
