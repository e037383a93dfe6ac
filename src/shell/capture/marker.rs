//! The markers around a command's output: `ESC ] 7770 ; KIND ; TOKEN-NUMBER BEL`.
//!
//! The token is random and known only to one shell, so a replayed log or a remote shell cannot
//! make a boundary. A marker may be split across reads.

use memchr::{memmem, memrchr};

const START: &[u8] = b"\x1b]7770;";
const LONGEST: usize = 64;

/// Sent by the proxy in place of output that it had to drop.
pub const LOSS: &[u8] = b"\x1b]7770;L;0-0\x07";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Start,
    /// The command is in the journal, so its output may be kept.
    Keep,
    /// Whatever came before is private, or belongs to no command.
    Discard,
    Loss,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Marker<'a> {
    pub kind: Kind,
    pub token: &'a str,
    pub number: u64,
    pub bytes: &'a [u8],
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Output(&'a [u8]),
    Marker(Marker<'a>),
}

/// The token and the number of an id, if it is one. An id becomes part of a file's name.
pub fn split_id(id: &str) -> Option<(&str, u64)> {
    let (token, number) = id
        .split_once('-')
        .filter(|(token, _)| token.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((token, number.parse().ok()?))
}

fn parse(bytes: &[u8]) -> Option<Marker<'_>> {
    let end = bytes.iter().take(LONGEST).position(|byte| *byte == 7)?;
    let (kind, id) = str::from_utf8(bytes.get(START.len()..end)?).ok()?.split_once(';')?;
    let kind = match kind {
        "S" => Kind::Start,
        "E" => Kind::Keep,
        "X" => Kind::Discard,
        "L" => Kind::Loss,
        _ => return None,
    };
    let (token, number) = split_id(id)?;
    Some(Marker { kind, token, number, bytes: &bytes[..=end] })
}

/// Where a marker that is not yet whole may have begun.
fn unfinished_start(bytes: &[u8]) -> Option<usize> {
    let window = bytes.len().saturating_sub(LONGEST - 1);
    let at = window + memrchr(0x1b, &bytes[window..])?;
    let may_go_on =
        |rest: &[u8]| rest.iter().all(|byte| byte.is_ascii_alphanumeric() || b";-".contains(byte));
    (START.starts_with(&bytes[at..]) || bytes[at..].strip_prefix(START).is_some_and(may_go_on))
        .then_some(at)
}

#[derive(Default)]
pub struct Scanner {
    held: Vec<u8>,
}

impl Scanner {
    pub fn push(&mut self, bytes: &[u8], mut each: impl FnMut(Piece<'_>)) {
        let mut joined = std::mem::take(&mut self.held);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let mut done = 0;
        if memchr::memchr(0x1b, bytes).is_some() {
            for at in memmem::find_iter(bytes, START) {
                let Some(marker) = parse(&bytes[at..]) else { continue };
                each(Piece::Output(&bytes[done..at]));
                done = at + marker.bytes.len();
                each(Piece::Marker(marker));
            }
        }
        let (output, held) =
            bytes[done..].split_at(unfinished_start(&bytes[done..]).unwrap_or(bytes.len() - done));
        each(Piece::Output(output));
        self.held = held.to_vec();
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Gives up what was held back in case a marker went on from it.
    pub fn release(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_found_however_the_stream_is_cut_and_nothing_else_is_touched() {
        let others = "a\x1b[1m\x1b]133;A\x07\x1b]7770;S;../x-1\x07\x1b]7770;\x1b\x1b]777";
        let stream =
            format!("{others}\x1b]7770;S;ab-1\x07b\x1b]7770;E;ab-12\x07\x1b]7770;X;f-3\x07\x1b]7");
        for size in 1..=stream.len() {
            let (mut scanner, mut seen) = (Scanner::default(), Vec::new());
            for chunk in stream.as_bytes().chunks(size) {
                scanner.push(chunk, |piece| match piece {
                    Piece::Output(bytes) => seen.extend(bytes),
                    Piece::Marker(Marker { kind, token, number, .. }) => {
                        seen.extend(format!("<{kind:?} {token} {number}>").bytes())
                    }
                });
            }
            seen.extend(scanner.release());
            let expected = format!("{others}<Start ab 1>b<Keep ab 12><Discard f 3>\x1b]7");
            assert_eq!(String::from_utf8(seen).unwrap(), expected, "{size}");
        }
    }
}
