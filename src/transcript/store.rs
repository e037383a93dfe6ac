//! The folder of stored sessions. A session's id is its file's name, and sorts by when it began.

use std::fs;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::paths;

fn dir() -> Result<PathBuf> {
    Ok(paths::data_dir()?.join("sessions"))
}

/// The path for a new session. The file comes with the first save, which reports any fault here.
pub fn new_path() -> Result<PathBuf> {
    let dir = dir()?;
    let _ = crate::fs::create_private_dirs(&dir);
    let began = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    Ok(dir.join(format!("{began}-{:06x}.xml", fastrand::u32(..1 << 24))))
}

fn all() -> Result<Vec<(String, fs::DirEntry)>> {
    let entries = fs::read_dir(dir()?).into_iter().flatten().flatten();
    let with_id = |entry: fs::DirEntry| {
        Some((entry.file_name().to_str()?.strip_suffix(".xml")?.to_owned(), entry))
    };
    Ok(entries.filter_map(with_id).collect())
}

/// The session that was written last.
pub fn latest() -> Result<PathBuf> {
    let by_time =
        |(_, entry): &(String, fs::DirEntry)| entry.metadata().and_then(|m| m.modified()).ok();
    all()?.into_iter().max_by_key(by_time).map(|(_, entry)| entry.path()).ok_or_else(|| {
        Error::failed("there is no stored session to continue").hint("Leave --continue out.")
    })
}

/// The session with this id, or the only one whose id starts or ends so.
pub fn find(wanted: &str) -> Result<PathBuf> {
    let wanted = wanted.strip_suffix(".xml").unwrap_or(wanted);
    let mut matches = all()?;
    matches.retain(|(id, _)| id.starts_with(wanted) || id.ends_with(wanted));
    let exact = matches.iter().find(|(id, _)| id == wanted);
    match (exact, matches.as_slice()) {
        (Some((_, entry)), _) | (None, [(_, entry)]) => Ok(entry.path()),
        (None, []) => Err(Error::failed(format!("there is no stored session `{wanted}`"))
            .hint(format!("The ids are the file names in {}.", dir()?.display()))),
        _ => Err(Error::failed(format!("{} sessions match `{wanted}`", matches.len()))
            .hint("Give more of the id.")),
    }
}
