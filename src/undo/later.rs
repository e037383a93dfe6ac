//! The commands that ran after a saved change and have no undo, as far as they are known.
//!
//! Of those that pass through xchat, only the time, the folder and a hash are kept. The rest are
//! read from the shell's journal.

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

const MOST_KEPT: usize = 200;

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

fn all() -> Vec<Run> {
    let read = || serde_json::from_slice(&fs::read_if_present(&file()?, 1).ok()??).ok();
    read().unwrap_or_default()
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
    let mut runs = all();
    runs.insert(0, Run { time, folder: folder.to_owned(), fingerprint, has_undo });
    runs.truncate(MOST_KEPT);
    // A cache that cannot be written is no reason to withhold the command.
    let _ = fs::create_private_dirs(file.parent().unwrap_or(&file))
        .and_then(|()| fs::write_state(&file, &serde_json::to_vec(&runs)?));
}

/// How many followed `change`, in or below its folder or `here`. `typed` is the shell's journal.
pub fn count(change: &Header, here: &Path, typed: &[CommandRecord]) -> usize {
    let is_near = |folder: &Path| folder.starts_with(&change.folder) || folder.starts_with(here);
    let runs = all();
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
