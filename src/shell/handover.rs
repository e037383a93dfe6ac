//! Moving commands from a shell's journal into a transcript, less the private ones, and masked.

use super::{LiveShell, journal};
use crate::config::ShellSettings;
use crate::error::Result;
use crate::event::Silent;
use crate::message::CommandRecord;
use crate::syntax::{Dialect, Script, pattern};
use crate::text::clip;
use crate::text::secrets::Masker;
use crate::transcript::{Document, Transcript, entry};

/// A pasted script is worth keeping, but not a pasted data file.
const LONGEST_LINE: usize = 64 << 10;

/// Decides what of a command may be kept.
pub struct Privacy<'a> {
    pub settings: &'a ShellSettings,
    pub masker: &'a Masker,
}

impl Privacy<'_> {
    pub fn screen(&self, mut record: CommandRecord) -> Option<CommandRecord> {
        let dialect = Dialect::of(&record.shell);
        let is_private = record.line.starts_with(' ')
            || pattern::first_match(&self.settings.ignore, &record.line, dialect).is_some();
        if is_private || only_calls_xchat(&record.line, dialect) {
            return None;
        }
        record.line = clip::to_bytes(&self.masker.mask(&record.line), LONGEST_LINE).into_owned();
        Some(record)
    }
}

/// What such a call asked and got is in the transcript already.
fn only_calls_xchat(line: &str, dialect: Dialect) -> bool {
    line.contains("xchat") && {
        let script = Script::parse(line, dialect);
        let mut calls = script.invocations.iter().filter(|call| !call.is_wrapper).peekable();
        calls.peek().is_some() && calls.all(|call| call.program() == "xchat")
    }
}

/// Appends the journal from `cursor` on to the shell's own transcript, and returns the cursor to
/// set once that is saved.
pub fn append_new(
    shell: &LiveShell,
    cursor: u64,
    transcript: &mut Transcript,
    privacy: &Privacy<'_>,
) -> u64 {
    let (records, cursor) = journal::read_from(&shell.journal(), cursor);
    for record in records.into_iter().filter_map(|record| privacy.screen(record)) {
        transcript.append(entry::command(&record));
    }
    cursor
}

/// Appends the shell's latest commands to some other transcript, which is about to send them.
pub fn append_recent(shell: &LiveShell, transcript: &mut Transcript, privacy: &Privacy<'_>) {
    let (records, _) = journal::read_from(&shell.journal(), 0);
    let screened = records.into_iter().rev().filter_map(|record| privacy.screen(record));
    let recent: Vec<_> =
        screened.take(privacy.settings.history).map(|r| entry::command(&r)).collect();
    let known: Vec<_> =
        recent.iter().map(|new| transcript.document().elements().any(|e| e == new)).collect();
    for (command, _) in recent.into_iter().zip(known).rev().filter(|(_, is_known)| !is_known) {
        transcript.append(command);
    }
}

/// The line that was typed for a command whose record is masked.
pub fn unmasked(shell: &LiveShell, masked: &CommandRecord, masker: &Masker) -> Option<String> {
    let (records, _) = journal::read_from(&shell.journal(), 0);
    let is_it = |record: &CommandRecord| {
        record.time == masked.time && masker.mask(&record.line) == masked.line
    };
    records.into_iter().rfind(is_it).map(|record| record.line)
}

/// Brings the shell's own transcript up to date, if it has one. False if that is busy: a hook
/// must not wait, and nothing is lost by leaving the journal for later.
pub fn sync(shell: &LiveShell, privacy: &Privacy<'_>) -> Result<bool> {
    let Some(path) = shell.session().filter(|path| path.exists()) else { return Ok(true) };
    let mut transcript = Transcript::new(path, Document::default(), privacy.masker.clone());
    if !transcript.try_lock()? {
        return Ok(false);
    }
    let cursor = append_new(shell, shell.cursor(), &mut transcript, privacy);
    transcript.save(&Silent)?;
    shell.set_cursor(cursor);
    Ok(true)
}

/// Saves what a shell that has ended still holds, and then removes every trace of it.
pub fn finish(shell: LiveShell, privacy: &Privacy<'_>) {
    if sync(&shell, privacy).unwrap_or(false) {
        shell.remove();
    }
}

pub fn recover_dead_shells(privacy: &Privacy<'_>) {
    for shell in LiveShell::dead() {
        finish(shell, privacy);
    }
}
