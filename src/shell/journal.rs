//! Reading the journal that the hooks append to.
//!
//! A record is six fields, each ended by a NUL: RS and the shell's name, the exit status (with a
//! colon and the id of its output or the word `withheld`, if either applies), the milliseconds,
//! the folder, the line, and
//! the Unix time at its end. A field between records stands for a command that was private: `-`, its
//! status, a colon and its id. The last record may be half written.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::capture::marker;
use crate::message::{CommandRecord, RanBy, timestamp};
use crate::os::fs;

const RECORD_START: char = '\u{1e}';
const FIELDS: usize = 6;
const MOST_READ: u64 = 16 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Recording {
    None,
    Slice(String),
    /// What a private command printed may be mixed in with its output.
    Withheld,
}

#[derive(Debug)]
pub struct Entry {
    pub command: CommandRecord,
    pub recording: Recording,
    /// A private command came next.
    pub gap: Option<Gap>,
}

/// All that is known of a private command.
#[derive(Debug)]
pub struct Gap {
    pub exit: Option<i32>,
    pub id: String,
}

/// The last few records.
pub fn read_end(path: &Path) -> Vec<Entry> {
    const ENOUGH: u64 = 256 << 10;
    read_from(path, path.metadata().map_or(0, |found| found.len().saturating_sub(ENOUGH))).0
}

/// The whole records from byte `offset` on, and the offset after them.
pub fn read_from(path: &Path, offset: u64) -> (Vec<Entry>, u64) {
    let Ok(mut file) = fs::open_regular(path) else { return (Vec::new(), 0) };
    // A shorter file is a new one, made after the old one was deleted.
    let length = file.metadata().map_or(0, |found| found.len());
    let offset = if offset > length { 0 } else { offset }.max(length.saturating_sub(MOST_READ));
    let mut bytes = Vec::new();
    let _ = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut bytes));
    let (records, used) = parse(&bytes);
    (records, offset + used as u64)
}

fn parse(bytes: &[u8]) -> (Vec<Entry>, usize) {
    let (mut records, mut fields) = (Vec::<Entry>::new(), Vec::new());
    let (mut position, mut used) = (0, 0);
    for field in bytes.split_inclusive(|byte| *byte == 0) {
        position += field.len();
        let Some(field) = field.strip_suffix(b"\0").map(String::from_utf8_lossy) else { break };
        // The start of a record may follow a torn one directly.
        match field.rsplit_once(RECORD_START) {
            Some((_, shell @ ("bash" | "zsh" | "fish"))) => {
                fields = Vec::with_capacity(FIELDS);
                fields.push(shell.to_owned());
            }
            _ if fields.is_empty() => {
                let (exit, id) = field.trim_start_matches('-').split_once(':').unwrap_or_default();
                let gap = || Gap { exit: exit.parse().ok(), id: id.to_owned() };
                records.last_mut().into_iter().for_each(|last| last.gap = Some(gap()))
            }
            _ => fields.push(field.into_owned()),
        }
        if fields.len() == FIELDS {
            records.extend(std::mem::take(&mut fields).try_into().map(record));
            used = position;
        }
    }
    (records, used)
}

fn record([shell, exit, millis, cwd, line, ended]: [String; FIELDS]) -> Entry {
    let (exit, id) = exit.split_once(':').unwrap_or((&exit, ""));
    let millis: Option<u64> = millis.parse().ok();
    let seconds = (millis.unwrap_or(0) / 1000).cast_signed();
    let time = ended.parse::<i64>().ok().and_then(|ended| timestamp(ended.saturating_sub(seconds)));
    let line = line.trim_end().to_owned();
    let command = CommandRecord {
        by: RanBy::User,
        line,
        cwd,
        shell,
        exit: exit.parse().ok(),
        time,
        millis,
        output: None,
    };
    let recording = match marker::split_id(id) {
        Some(_) => Recording::Slice(id.to_owned()),
        None if id.is_empty() => Recording::None,
        None => Recording::Withheld,
    };
    Entry { command, recording, gap: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn torn_records_are_skipped_and_a_half_written_one_waits() {
        let whole = "\x1ebash|1|2500|/tmp|a\nb|62|";
        let journal = format!("\x1ezsh|0|to{whole}\x1efish|0|1|/|ls|").replace('|', "\0");
        let (records, used) = parse(journal.as_bytes());
        let [Entry { command: record, recording: Recording::None, gap: None }] = records.as_slice()
        else {
            panic!("{records:?}")
        };
        assert_eq!(
            (record.line.as_str(), record.exit, record.millis),
            ("a\nb", Some(1), Some(2500))
        );
        assert_eq!(record.time.as_deref(), Some("1970-01-01T00:01:00Z"));
        assert!(journal[used..].starts_with("\x1efish"));
    }
}
