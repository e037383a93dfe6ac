//! Moving commands from a shell's journal into a transcript, less the private ones, with their
//! output, and masked.

use super::LiveShell;
use super::capture::{echoes, scrollback, slices};
use super::journal::{self, Entry, Recording};
use crate::config::ShellSettings;
use crate::error::Result;
use crate::event::Silent;
use crate::message::{CommandRecord, Output};
use crate::process::RECORDED_OUTPUT;
use crate::syntax::{Dialect, Script, pattern};
use crate::text::clip::{self, Excerpt};
use crate::text::secrets::Masker;
use crate::transcript::{Document, Transcript, entry};

/// A pasted script is worth keeping, but not a pasted data file.
const LONGEST_LINE: usize = 64 << 10;
/// For a command that succeeded and is not the latest, which is seldom asked about.
const ROUTINE_OUTPUT: usize = 16 << 10;

/// How many commands people type while one is still running.
const TYPED_AHEAD: usize = 3;

/// Decides what of a command may be kept.
pub struct Privacy<'a> {
    pub settings: &'a ShellSettings,
    pub masker: &'a Masker,
}

impl Privacy<'_> {
    pub fn is_private(&self, line: &str, dialect: Dialect) -> bool {
        line.starts_with(' ')
            || pattern::first_match(&self.settings.ignore, line, dialect).is_some()
    }

    pub fn screen(&self, mut record: CommandRecord) -> Option<CommandRecord> {
        let dialect = Dialect::of(&record.shell);
        if self.is_private(&record.line, dialect) || only_calls_xchat(&record.line, dialect) {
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

/// What may be kept of the latest `most` commands, oldest first, each with its output if there is any.
fn kept(
    shell: &LiveShell,
    entries: Vec<Entry>,
    most: usize,
    privacy: &Privacy<'_>,
) -> Vec<CommandRecord> {
    let captures = privacy.settings.capture;
    let is_here = captures && LiveShell::hooked().is_some_and(|ours| ours.dir() == shell.dir());
    // The screen can be read only for a command that nothing private has followed.
    let (mut is_on_screen, mut since_gap, mut records) = (is_here, usize::MAX, Vec::new());
    for Entry { command, recording, precedes_gap } in entries.into_iter().rev() {
        let (line, dialect) = (command.line.clone(), Dialect::of(&command.shell));
        is_on_screen &= !precedes_gap;
        since_gap = if precedes_gap { 0 } else { since_gap.saturating_add(1) };
        let record = privacy.screen(command);
        let is_latest = records.is_empty();
        let is_withheld = record.is_none() || !captures || echoes::opens_a_shell(&line, dialect);
        if let (Recording::Slice(id), true) = (&recording, is_withheld) {
            slices::forget(shell, id);
        }
        let Some(mut record) = record else {
            is_on_screen &= only_calls_xchat(&line, dialect);
            continue;
        };
        if records.len() == most {
            break;
        }
        let may_read_screen = is_latest && is_on_screen;
        let shown = || {
            may_read_screen
                .then(|| scrollback::output_of(&line, shell))
                .flatten()
                .map(Excerpt::whole)
        };
        let raw = match recording {
            _ if is_withheld => None,
            Recording::Withheld => None,
            Recording::None => shown(),
            Recording::Slice(id) => {
                if is_latest && is_here {
                    slices::wait_for(shell, &id);
                }
                // One that the recorder gave up may hold a nested shell's private commands.
                if slices::is_settled(shell, &id) { slices::load(shell, &id) } else { shown() }
            }
        };
        let readable = |raw: &str| {
            let text = echoes::without_echoes(&slices::render(raw), since_gap < TYPED_AHEAD);
            privacy.masker.mask(&text).into_owned()
        };
        let limit =
            if is_latest || record.exit != Some(0) { RECORDED_OUTPUT } else { ROUTINE_OUTPUT };
        let text = raw.map(|raw| raw.map(readable).fit(limit));
        record.output = text.map(|text| Output { text, stderr: None });
        records.push(record);
    }
    records.reverse();
    records
}

/// Appends the journal from `cursor` on to the shell's own transcript, and returns the cursor to
/// set once that is saved.
pub fn append_new(
    shell: &LiveShell,
    cursor: u64,
    transcript: &mut Transcript,
    privacy: &Privacy<'_>,
) -> u64 {
    let (entries, cursor) = journal::read_from(&shell.journal(), cursor);
    for record in kept(shell, entries, usize::MAX, privacy) {
        transcript.append(entry::command(&record));
    }
    cursor
}

/// Appends the shell's latest commands to some other transcript, which is about to send them.
/// Returns the cursor after them.
pub fn append_recent(
    shell: &LiveShell,
    cursor: u64,
    transcript: &mut Transcript,
    privacy: &Privacy<'_>,
) -> u64 {
    let (entries, cursor) = journal::read_from(&shell.journal(), cursor);
    let mut recent = kept(shell, entries, privacy.settings.history, privacy);
    // How much of its output is kept changes with a command's age.
    let bare = |command: &CommandRecord| CommandRecord { output: None, ..command.clone() };
    let known: Vec<_> = transcript.document().commands().map(|command| bare(&command)).collect();
    recent.retain(|command| !known.contains(&bare(command)));
    for command in recent {
        transcript.append(entry::command(&command));
    }
    cursor
}

/// The command that has just run, as it was typed, unless it was private.
pub fn just_ran(shell: &LiveShell) -> Option<CommandRecord> {
    journal::read_from(&shell.journal(), shell.cursor())
        .0
        .pop()
        .filter(|entry| !entry.precedes_gap)
        .map(|entry| entry.command)
}

/// Every command in the journal, unmasked.
pub fn typed(shell: &LiveShell) -> Vec<CommandRecord> {
    journal::read_from(&shell.journal(), 0).0.into_iter().map(|entry| entry.command).collect()
}

/// The line that was typed for a command whose record is masked.
pub fn unmasked(shell: &LiveShell, masked: &CommandRecord, masker: &Masker) -> Option<String> {
    let (records, _) = journal::read_from(&shell.journal(), 0);
    let is_it = |record: &CommandRecord| {
        record.time == masked.time && masker.mask(&record.line) == masked.line
    };
    records.into_iter().map(|entry| entry.command).rfind(is_it).map(|record| record.line)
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
