//! The commands that ran after a saved change and have no undo, as far as they are known.
//!
//! Of those that pass through xchat, only the time, the folder and a hash are kept. The rest are
//! read from the shell's journal.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Header;
use super::previewed::fingerprint;
use crate::message::CommandRecord;
use crate::os::{fs, paths};
use crate::review::Review;
use crate::review::preview::files::any_path;
use crate::review::risk::{self, Level, Surroundings};
use crate::syntax::{Dialect, Script};
use crate::undo;

/// Past this size, the older half of the file goes.
const LARGEST: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
struct Run {
    /// In microseconds since 1970.
    time: i64,
    #[serde(with = "any_path")]
    folder: PathBuf,
    fingerprint: String,
    has_undo: bool,
}

fn file() -> Option<PathBuf> {
    Some(paths::cache_dir().ok()?.join("ran"))
}

/// Each line is a list.
fn read(file: &Path) -> Vec<Run> {
    fs::text_or_nothing(file).lines().flat_map(serde_json::from_str::<Vec<_>>).flatten().collect()
}

/// A typed command waits for this, so the file is seldom written anew.
fn append(file: &Path, run: &Run) -> io::Result<()> {
    fs::create_private_dirs(file.parent().unwrap_or(file))?;
    let mut log = File::options().append(true).create(true).mode(fs::PRIVATE_FILE).open(file)?;
    // With the line break first, a torn line spoils no other.
    log.write_all(format!("\n{}", serde_json::to_string(&[run])?).as_bytes())?;
    if log.metadata()?.len() > LARGEST {
        let bytes = std::fs::read(file)?;
        fs::write_state(file, &bytes[bytes.len() / 2..])?;
    }
    Ok(())
}

fn may_write(folder: &Path, line: &str, script: &Script) -> bool {
    // xchat notes for itself what it runs.
    !script.calls("xchat")
        && risk::rate(line, script, &[], &Surroundings::of(folder)).level > Level::Read
}

/// Notes a command that is about to run.
pub(super) fn note(folder: &Path, review: &Review<'_>, has_undo: bool) {
    let line = review.line();
    let counts = undo::has_a_store() && (has_undo || may_write(folder, line, review.script()));
    let Some(file) = file().filter(|_| counts) else { return };
    let (time, fingerprint) = (Timestamp::now().as_microsecond(), fingerprint(folder, line));
    // A cache that cannot be written is no reason to withhold the command.
    let _ = append(&file, &Run { time, folder: folder.to_owned(), fingerprint, has_undo });
}

/// How many followed `change`, in or below its folder or `here`. `typed` is the shell's journal.
pub fn count(change: &Header, here: &Path, typed: &[CommandRecord]) -> usize {
    let is_near = |folder: &Path| folder.starts_with(&change.folder) || folder.starts_with(here);
    let runs = file().map(|file| read(&file)).unwrap_or_default();
    let by_xchat =
        runs.iter().filter(|run| !run.has_undo && run.time > change.time && is_near(&run.folder));
    // The journal's clock has only seconds, so the change's own line settles the order.
    let is_later = |command: &&CommandRecord| {
        let time = command.time.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        time.is_some_and(|time| time.as_second() >= change.timestamp().as_second())
            && command.line != change.label
    };
    let by_hand = typed.iter().rev().take_while(is_later).filter(|command| {
        let folder = fs::resolve(Path::new(&command.cwd)).unwrap_or_default();
        let ours = fingerprint(&folder, &command.line);
        is_near(&folder)
            && !runs.iter().any(|run| run.fingerprint == ours && run.time >= change.time)
            && may_write(
                &folder,
                &command.line,
                &Script::parse(&command.line, Dialect::of(&command.shell)),
            )
    });
    by_xchat.count() + by_hand.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_keeps_the_latest_runs_and_stays_small() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("ran");
        let run = r#"{"time":7,"folder":"/a","fingerprint":"f","has_undo":false}"#;
        // One list, as version 1 wrote it, and then a torn line.
        std::fs::write(&file, format!("[{run},{run}]\n[{}", &run[..15])).unwrap();
        assert_eq!(read(&file).len(), 2);
        for time in 0..2000 {
            let run = Run { time, folder: "/a\nb".into(), fingerprint: "f".into(), has_undo: true };
            append(&file, &run).unwrap();
        }
        let times = Vec::from_iter(read(&file).iter().map(|run| run.time));
        assert!(times.len() > 200 && file.metadata().unwrap().len() <= LARGEST);
        assert_eq!(times, Vec::from_iter(2000 - times.len() as i64..2000));
    }
}
