//! Moving commands from a shell's journal into a transcript, less the private ones, with their
//! output, and masked.

use super::{Document, Transcript, entry};
use crate::error::Result;
use crate::event::Silent;
use crate::message::{CommandRecord, Output};
use crate::os::process::RECORDED_OUTPUT;
use crate::shell::capture::{echoes, scrollback, slices, typed_ahead};
use crate::shell::journal::{self, Entry, Recording};
use crate::shell::{LiveShell, Privacy, hooks, only_calls_xchat};
use crate::syntax::{Dialect, Script};
use crate::text::clip::Excerpt;
use crate::text::secrets::{self, MASK, Masker};
use crate::text::{is_name_char, lists};

/// For a command that succeeded and is not the latest, which is seldom asked about.
const ROUTINE_OUTPUT: usize = 16 << 10;

/// Whether a line prints a secret from a variable that is not exported, so that its value is not known.
fn prints_an_unknown_secret(line: &str, dialect: Dialect) -> bool {
    let is_unknown_secret = |after_sign: &str| {
        let name = after_sign.trim_start_matches('{').split(|c| !is_name_char(c)).next();
        name.is_some_and(|name| secrets::names_a_secret(name) && std::env::var_os(name).is_none())
    };
    let has_one = |text: &str| text.split('$').skip(1).any(is_unknown_secret);
    has_one(line)
        && Script::parse(line, dialect).invocations.iter().any(|call| {
            lists("echo printf print", call.program())
                && !call.is_concurrent
                && call.argument_words().iter().any(|word| word.expands && has_one(&word.text))
        })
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
    // The recorder takes a private line's echo out of earlier output, once that line has run.
    let latest_gap = entries.iter().rev().find_map(|entry| entry.gap.as_ref());
    latest_gap.filter(|_| is_here).inspect(|gap| slices::wait_for_cleaning(shell, &gap.id));
    let call = hooks::calling_line();
    // The screen can be read only for a command that nothing private has followed.
    let (mut is_on_screen, mut records) = (is_here, Vec::new());
    for Entry { command, recording, gap } in entries.into_iter().rev() {
        let (line, dialect) = (command.line.clone(), Dialect::of(&command.shell));
        is_on_screen &= gap.is_none();
        let record = privacy.screen(command);
        let is_latest = records.is_empty();
        let may_have_output =
            matches!(recording, Recording::Slice(_)) || (is_latest && is_on_screen);
        let is_withheld = record.is_none()
            || !captures
            || (may_have_output && echoes::opens_a_shell(&line, dialect));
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
            let text = echoes::without_job_reports(&slices::render(raw));
            let text = typed_ahead::without_later_lines(&text, &call, |it| {
                privacy.is_private(it, dialect)
            });
            // The line may name what it prints.
            let both = format!("{line}\n{text}");
            privacy.masker.mask_part(&both, line.len() + 1..both.len())
        };
        let limit =
            if is_latest || record.exit != Some(0) { RECORDED_OUTPUT } else { ROUTINE_OUTPUT };
        let text = raw.map(|raw| match prints_an_unknown_secret(&line, dialect) {
            true => MASK.to_owned(),
            false => raw.map(readable).fit(limit),
        });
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
        .filter(|entry| entry.gap.is_none())
        .map(|entry| entry.command)
}

/// Whether the shell's last command, other than a call of xchat, was private, and if so whether it failed.
pub fn private_last_command_failed(shell: &LiveShell, privacy: &Privacy<'_>) -> Option<bool> {
    for Entry { command, gap, .. } in journal::read_end(&shell.journal()).into_iter().rev() {
        let dialect = Dialect::of(&command.shell);
        match gap {
            Some(gap) => return Some(gap.exit != Some(0)),
            None if privacy.is_private(&command.line, dialect) => {
                return Some(command.exit != Some(0));
            }
            None if only_calls_xchat(&command.line, dialect) => {}
            None => return None,
        }
    }
    None
}

/// Every command in the journal, unmasked.
pub fn typed(shell: &LiveShell) -> Vec<CommandRecord> {
    journal::read_from(&shell.journal(), 0).0.into_iter().map(|entry| entry.command).collect()
}

/// The line that was typed for a command whose record is masked.
pub fn unmasked(shell: &LiveShell, masked: &CommandRecord, masker: &Masker) -> Option<String> {
    let (records, _) = journal::read_from(&shell.journal(), 0);
    let is_it = |record: &CommandRecord| {
        record.time == masked.time && masker.mask_command(&record.line) == masked.line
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

/// What each of the user's shells has run, oldest first, for a program that runs in none of them.
pub fn of_every_shell(privacy: &Privacy<'_>) -> Vec<CommandRecord> {
    let mut records = Vec::new();
    for shell in LiveShell::everywhere() {
        let saved = shell.session().and_then(|path| Transcript::read(&path).ok());
        records.extend(saved.iter().flat_map(|document| document.commands()));
        let (entries, _) = journal::read_from(&shell.journal(), shell.cursor());
        records.extend(kept(&shell, entries, privacy.settings.history, privacy));
    }
    records.sort_by(|a, b| a.time.cmp(&b.time));
    records
}
