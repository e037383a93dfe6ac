//! Templates that differ only in values: paths, quoted words, `key=value` and random letters.
//!
//! Whether such a value matters cannot be told from one line. So a family counts its first few
//! variants apart, and they are merged only if they prove to be many.

use super::bits::{self, LANES, Lanes, byte_at, ends_with_any, trim_end};
use super::template::{NUMBERED, STATUS, VARIES};

/// Keys whose values say what happened, rather than to whom.
const TELLING_KEYS: &[&str] = &[
    "msg",
    "message",
    "event",
    "error",
    "err",
    "reason",
    "cause",
    "exception",
    "type",
    "kind",
    "action",
    "state",
    "status",
    "result",
    "upstream",
    "target",
];

pub struct Kinship {
    pub family: u64,
    /// Shared by templates with the same punctuation and number of words, as those of a flood are.
    pub outline: u64,
}

/// `general` is a buffer, in which the template is left without its values.
pub fn kinship(template: &[u8], words: &[(usize, usize)], general: &mut Vec<u8>) -> Kinship {
    general.clear();
    let (mut done, mut outline) = (0, 0_u64);
    for &(start, end) in words {
        if start < done {
            continue;
        }
        let previous = byte_at(template, start.wrapping_sub(1));
        outline = outline.wrapping_mul(131).wrapping_add(u64::from(previous));
        if let Some(value_end) = value_end(template, start, end) {
            general.extend_from_slice(&template[done..start]);
            push_value(general);
            done = value_end;
        }
    }
    general.extend_from_slice(&template[done..]);
    Kinship { family: bits::hash(0, general), outline: bits::mix(0, outline) }
}

/// Leaves what a number in the same place would have left.
fn push_value(general: &mut Vec<u8>) {
    let kept = trim_end(general, *b" -,");
    general.truncate(kept.strip_suffix(&[VARIES]).unwrap_or(kept).len());
    general.push(VARIES);
}

/// Where the value ends that starts with this word, if one does.
fn value_end(template: &[u8], start: usize, end: usize) -> Option<usize> {
    let before = &template[..start];
    let token_end = || {
        let ends = |byte: &u8| {
            matches!(*byte, b' ' | b'\t' | b'"' | b'\'' | b'`' | b',' | b')' | b']' | STATUS)
        };
        template[end..].iter().position(ends).map_or(template.len(), |at| end + at)
    };
    let is_telling = || ends_with_any(trim_end(before, *b" =:\"'"), TELLING_KEYS);
    match (before.last().copied().unwrap_or(0), byte_at(template, end)) {
        (b'/', _) | (_, b'/' | b'@') => Some(token_end()),
        (b'=', _) if !is_telling() => Some(token_end()),
        (b'"', b'"') if byte_at(template, end + 1) == b':' => None,
        (quote @ (b'"' | b'\'' | b'`'), _) => {
            let end = token_end();
            (byte_at(template, end) == quote && !is_telling()).then_some(end)
        }
        (_, NUMBERED) => Some(end + 1),
        _ => (before.ends_with(b"user ") || looks_random(template, start, end)).then_some(end),
    }
}

/// Whether a word could be an id that happens to have no digit.
fn looks_random(template: &[u8], start: usize, end: usize) -> bool {
    let length = (end - start).min(LANES);
    if length < 6 {
        return false;
    }
    let (bytes, word) = (Lanes::at(template, start), (1 << length) - 1);
    let lower = bytes.lower_case();
    let vowels =
        b"eiouy".iter().fold(lower.equal(b'a'), |found, vowel| found | lower.equal(*vowel));
    let consonants = !(vowels | bytes.equal(b'_')).to_bitmask() & word;
    let capitals = bytes.within(b'A', b'Z').to_bitmask() & word;
    let case_changes = (capitals ^ capitals >> 1).count_ones() as usize;
    let has_cluster = (1..5).fold(consonants, |run, shift| run & consonants >> shift) != 0;
    let is_hex = lower.within(b'a', b'f').to_bitmask() & word == word;
    let is_jumbled = (capitals & capitals >> 1 != 0) & (case_changes >= 3);
    is_hex | is_jumbled | (case_changes * 5 > length * 2) | (has_cluster & (case_changes <= 1))
}
