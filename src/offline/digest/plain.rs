//! Making a line plain: as bytes for grouping, and as masked, shortened text for showing.

use super::bits::{LANES, Lanes};
use super::lines::CUT;
use crate::text::escape;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;
const BINARY: &str = "[binary data]";
const ELLIPSIS: &str = " … ";

#[inline(always)]
fn controls(text: &[u8], at: usize) -> u32 {
    let bytes = Lanes::at(text, at);
    (bytes.within(0, b' ' - 1) & !bytes.within(b'\t', CUT)).to_bitmask()
}

pub fn find_control(text: &[u8]) -> Option<usize> {
    let Some(last) = text.len().checked_sub(LANES) else {
        return text.iter().position(|byte| *byte < b' ' && !matches!(*byte, b'\t' | CUT));
    };
    let mut at = 0;
    while at < last && controls(text, at) == 0 {
        at += LANES;
    }
    let at = at.min(last);
    let found = controls(text, at);
    (found != 0).then(|| at + found.trailing_zeros() as usize)
}

/// Writes `text` to `plain` without colours and controls, and says whether it held binary data.
pub fn strip_controls(text: &[u8], plain: &mut Vec<u8>) -> bool {
    plain.clear();
    let (mut rest, mut has_nul, mut strange) = (text, false, 0);
    while let Some(at) = find_control(rest) {
        plain.extend_from_slice(&rest[..at]);
        let control = rest[at];
        rest = &rest[at + 1..];
        match control {
            ESCAPE => rest = after_sequence(rest),
            BACKSPACE => drop(plain.pop_if(|last| *last != CUT)),
            BELL | b'\x0c' => {}
            // NULs separate names, and fill the holes that a crash leaves in a log.
            0 => {
                has_nul = true;
                rest = &rest[rest.iter().take_while(|byte| **byte == 0).count()..];
                plain.push(b' ');
            }
            _ => {
                strange += 1;
                plain.push(b' ');
            }
        }
        if strange == 3 && String::from_utf8_lossy(text).contains('\u{fffd}') {
            plain.clear();
            plain.extend_from_slice(BINARY.as_bytes());
            return true;
        }
        strange += usize::from(strange == 3);
    }
    plain.extend_from_slice(rest);
    has_nul || strange * 4 > text.len()
}

/// What follows an escape sequence, given what follows its first byte.
fn after_sequence(text: &[u8]) -> &[u8] {
    let (body, end) = match text {
        [b'[', body @ ..] => (body, body.iter().position(|byte| !(b' '..b'@').contains(byte))),
        [b']', body @ ..] => (body, body.iter().position(|byte| *byte < b' ')),
        _ => (text, text.iter().position(|byte| !(b' '..b'0').contains(byte))),
    };
    match end {
        Some(at) if body[at] < b' ' => &body[at..],
        Some(at) => &body[at + 1..],
        None => &[],
    }
}

/// A line as it is shown: masked first, and only then shortened to `width` bytes.
pub fn show(text: &[u8], width: usize, clean: &dyn Fn(&str) -> String) -> String {
    let masked = |bytes: &[u8]| clean(&escape::strip(&String::from_utf8_lossy(bytes)));
    let Some(cut) = memchr::memchr(CUT, text) else {
        let whole = masked(text);
        return if whole.len() <= width { whole } else { join_ends(&whole, &whole, width) };
    };
    // A word that touches the cut may be half a secret, which `clean` would not know.
    let is_break = |byte: &u8| b" \t\",;".contains(byte);
    let (start, end) = (&text[..cut], &text[cut + 1..]);
    let start = &start[..start.iter().rposition(is_break).unwrap_or(0)];
    let end = &end[end.iter().position(is_break).unwrap_or(end.len())..];
    if start.is_empty() && end.is_empty() {
        return "[a very long line with no spaces]".to_owned();
    }
    join_ends(&masked(start), &masked(end), width)
}

/// Keeps some of the end too, since that is where a chain of errors gives its cause.
fn join_ends(start: &str, end: &str, width: usize) -> String {
    let room = width.saturating_sub(ELLIPSIS.len());
    let end = &end[end.ceil_char_boundary(end.len().saturating_sub(room / 3))..];
    format!("{}{ELLIPSIS}{end}", &start[..start.floor_char_boundary(room - end.len())])
}
