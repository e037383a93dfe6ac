//! Splitting a stream into lines of bounded length, and keeping its first and last lines.

use super::bits;
use super::severity::{self, Severity};
use super::template::Templater;

/// How much is kept of each end of a long line.
const START_BYTES: usize = 4096;
const END_BYTES: usize = 2048;
const LONGEST: usize = START_BYTES + END_BYTES;
/// Stands for the middle of a long line. No line can hold it otherwise.
pub const CUT: u8 = b'\n';

/// The middle of a long line is judged in pieces of this size, which overlap by half.
const PIECE: usize = 256;

const HEAD_LINES: usize = 20;
const TAIL_LINES: usize = 64;

#[derive(Clone, Default)]
pub struct Line {
    pub number: u64,
    pub text: Vec<u8>,
}

#[derive(Default)]
pub struct Splitter {
    pending: Vec<u8>,
    is_cut: bool,
    /// After a carriage return, any text replaces the line, as a progress bar does.
    has_returned: bool,
    worst: Worst,
}

fn severity_of(text: &[u8], templater: &mut Templater) -> Severity {
    let (mut plain, mut words) = (Vec::new(), Vec::new());
    super::plain::strip_controls(text, &mut plain);
    let template = templater.template(&plain);
    bits::find_words(template, &mut words);
    severity::judge(template, &words)
}

pub fn tells_of_trouble(line: &[u8]) -> bool {
    severity_of(line, &mut Templater::default()) > Severity::Ordinary
}

pub fn has_long_one(text: &str) -> bool {
    text.as_bytes()
        .chunks(LONGEST / 2)
        .any(|it| it.len() == LONGEST / 2 && memchr::memchr(b'\n', it).is_none())
}

/// The worst piece of a line that is too long to keep.
#[derive(Default)]
struct Worst {
    severity: Severity,
    piece: Vec<u8>,
    unjudged: Vec<u8>,
    templater: Templater,
}

impl Worst {
    fn push(&mut self, bytes: &[u8]) {
        for half in bytes.chunks(PIECE / 2) {
            self.unjudged.extend_from_slice(half);
            if self.unjudged.len() >= PIECE {
                self.judge();
                self.unjudged.drain(..PIECE / 2);
            }
        }
    }

    fn judge(&mut self) {
        // Half a word could pass for another.
        let piece = &self.unjudged[..self.unjudged.len().min(PIECE)];
        let start = piece.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let end = piece.iter().rposition(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(0);
        let words = piece.get(start..=end).unwrap_or_default();
        let severity = severity_of(words, &mut self.templater);
        if severity > self.severity {
            (self.severity, self.piece) = (severity, words.to_vec());
        }
    }
}

impl Splitter {
    pub fn push(&mut self, bytes: &[u8], mut read: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let piece = &bytes[start..end];
            start = end + 1;
            if bytes[end] == b'\r' {
                self.append(piece);
                self.has_returned = true;
            } else if self.pending.is_empty() && piece.len() <= LONGEST {
                self.has_returned = false;
                read(piece);
            } else {
                self.append(piece);
                self.end_line(&mut read);
            }
        }
        self.append(&bytes[start..]);
    }

    pub fn finish(&mut self, read: impl FnMut(&[u8])) {
        if !self.pending.is_empty() {
            self.end_line(read);
        }
    }

    fn append(&mut self, piece: &[u8]) {
        if piece.is_empty() {
            return;
        }
        if std::mem::take(&mut self.has_returned) {
            self.pending.clear();
            (self.is_cut, self.worst) = Default::default();
        }
        if self.is_cut || self.pending.len() + piece.len() > LONGEST {
            if !std::mem::replace(&mut self.is_cut, true) {
                self.worst.push(&self.pending);
            }
            self.worst.push(piece);
        }
        let room = START_BYTES.saturating_sub(self.pending.len());
        let (start, rest) = piece.split_at(room.min(piece.len()));
        self.pending.extend_from_slice(start);
        self.pending.extend_from_slice(&rest[rest.len().saturating_sub(END_BYTES)..]);
        // Letting it grow first keeps the copying linear.
        if self.pending.len() > 2 * LONGEST {
            self.drop_middle();
        }
    }

    fn drop_middle(&mut self) {
        self.pending.drain(START_BYTES..self.pending.len() - END_BYTES);
    }

    fn end_line(&mut self, mut read: impl FnMut(&[u8])) {
        if self.is_cut {
            self.drop_middle();
            self.pending.insert(START_BYTES, CUT);
            let mut worst = std::mem::take(&mut self.worst);
            worst.unjudged.push(b' ');
            worst.judge();
            // The line is then counted, and shown, by what is worst in it.
            if worst.severity > severity_of(&self.pending, &mut worst.templater) {
                self.pending = ["…".as_bytes(), &worst.piece, &[CUT]].concat();
            }
        }
        read(&self.pending);
        self.pending.clear();
        (self.is_cut, self.has_returned) = (false, false);
    }
}

/// The first and the last lines that are not blank.
pub struct Ends {
    head: Vec<Line>,
    ring: [Line; TAIL_LINES],
    recorded: usize,
}

impl Default for Ends {
    fn default() -> Self {
        Self { head: Vec::new(), ring: std::array::from_fn(|_| Line::default()), recorded: 0 }
    }
}

impl Ends {
    pub fn record(&mut self, number: u64, text: &[u8]) {
        if self.head.len() < HEAD_LINES {
            self.head.push(Line { number, text: text.to_vec() });
        }
        let line = &mut self.ring[self.recorded % TAIL_LINES];
        line.number = number;
        line.text.clear();
        line.text.extend_from_slice(text);
        self.recorded += 1;
    }

    /// The line before the newest.
    pub fn previous(&self) -> &Line {
        &self.ring[self.recorded.wrapping_sub(2) % TAIL_LINES]
    }

    pub fn finish(mut self) -> (Vec<Line>, Vec<Line>) {
        self.ring.sort_by_key(|line| line.number);
        (self.head, self.ring.into_iter().filter(|line| line.number > 0).collect())
    }
}
