//! Keeping a stack trace or a compiler's diagnostic together with the line that heads it.
//!
//! Only lines that are surely frames go uncounted. Anything else that is kept with a head is also
//! counted as a pattern, so a wrong guess here cannot hide an error.

use std::sync::Arc;

use memchr::memmem;

use super::bits::starts_with_any;
use super::lines::{Ends, Line};
use super::severity::{Severity, is_exception_name};
use super::table::{Place, Table};

/// Of each run of frames. Python puts the innermost last, and the others put it first.
const FIRST_FRAMES: usize = 6;
const LAST_FRAMES: usize = 4;
const MOST_LINES: usize = 40;
const MOST_BYTES: usize = 24 << 10;
const MOST_OWNERS: usize = 8;

const PYTHON_CHAINS: &[&str] = &["During handling of the above", "The above exception was"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Starts something new.
    Head,
    /// Opens a trace that nothing heads.
    FirstFrame,
    Frame,
    /// Probably belongs to the head.
    Detail,
    /// Names what was thrown.
    Exception,
}

impl Role {
    pub fn is_counted(self) -> bool {
        !matches!(self, Self::Frame | Self::FirstFrame)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Style {
    #[default]
    Unknown,
    Python,
    PythonChain,
    Go,
    Backtrace,
    Compiler,
}

#[derive(Clone)]
pub struct TraceLine {
    pub line: Line,
    pub is_frame: bool,
    /// How many lines were left out before this one.
    pub skipped: u64,
}

pub struct Trace {
    pub lines: Vec<TraceLine>,
}

impl Trace {
    pub fn bytes(&self) -> usize {
        self.lines.iter().map(|kept| size_of::<TraceLine>() + kept.line.text.len()).sum()
    }
}

#[derive(Default)]
pub struct Tracer {
    style: Style,
    head: Option<Place>,
    /// The head ends with a colon, as a Rust panic does before its message.
    awaits_message: bool,
    follows_blank: bool,
    /// Empty until a second line joins the head, since most lines head nothing.
    lines: Vec<TraceLine>,
    bytes: usize,
    frames_in_run: usize,
    owners: Vec<Place>,
    spare: Vec<Vec<u8>>,
}

impl Tracer {
    pub fn skip_blank(&mut self) {
        self.follows_blank = true;
    }

    pub fn role(&mut self, line: &[u8]) -> Role {
        let (role, style) = self.continuation(line).unwrap_or((Role::Head, Style::Unknown));
        self.style = style;
        role
    }

    fn continuation(&self, line: &[u8]) -> Option<(Role, Style)> {
        let text = line.trim_ascii_start();
        let is_indented = text.len() < line.len();
        let is_problem = self.head.is_some_and(|head| head.severity > Severity::Ordinary);
        let is_open = !self.lines.is_empty();
        let is_adjacent = !self.follows_blank;
        let follows_problem = is_problem && is_adjacent;
        let frame = |style| Some((Role::Frame, style));
        if text.starts_with(b"Traceback (most recent") {
            let is_headed = self.style == Style::PythonChain || (follows_problem && !is_open);
            return Some((if is_headed { Role::Frame } else { Role::FirstFrame }, Style::Python));
        }
        match self.style {
            Style::Python if is_indented => return frame(Style::Python),
            Style::Python if is_raised(text) => return Some((Role::Exception, Style::Unknown)),
            // Another thread wrote in between.
            Style::Python if self.frames_in_run > 0 => return Some((Role::Detail, Style::Unknown)),
            Style::Go if is_go_frame(line) => return frame(Style::Go),
            Style::Backtrace if is_indented && is_numbered_frame(text) => return frame(self.style),
            Style::Compiler if is_adjacent && is_gutter(text) => return frame(Style::Compiler),
            Style::Compiler if is_adjacent && is_note(text) => {
                return Some((Role::Detail, self.style));
            }
            _ => {}
        }
        if is_indented {
            return match text {
                _ if self.head.is_none() && !is_open => None,
                _ if is_frame(text) => frame(self.style),
                _ if is_problem && text.starts_with(b"File \"") => frame(Style::Python),
                _ if follows_problem && (text.starts_with(b"--> ") || is_source(text)) => {
                    frame(Style::Compiler)
                }
                _ => follows_problem.then_some((Role::Detail, self.style)),
            };
        }
        if !is_problem && !is_open {
            return None;
        }
        if starts_with_any(text, &["Caused by:", "[signal "]) {
            Some((Role::Detail, Style::Unknown))
        } else if starts_with_any(text, PYTHON_CHAINS) {
            frame(Style::PythonChain)
        } else if text.starts_with(b"goroutine ") && text.ends_with(b"]:") {
            frame(Style::Go)
        } else if starts_with_any(text, &["stack backtrace:", "note: run with `RUST_BACK"]) {
            frame(Style::Backtrace)
        } else {
            let is_message = self.awaits_message || is_thrown(text);
            (follows_problem && !is_open && is_message).then_some((Role::Detail, Style::Unknown))
        }
    }

    /// Copies the head, now that a line has joined it.
    pub fn keep_head(&mut self, ends: &Ends) {
        if self.lines.is_empty() {
            let head = ends.previous();
            self.owners.extend(self.head);
            self.keep(head.number, &head.text, false);
        }
    }

    pub fn add(&mut self, role: Role, number: u64, text: &[u8], counted: Option<Place>) {
        self.follows_blank = false;
        if role == Role::Head {
            self.head = counted;
            self.awaits_message = text.ends_with(b":") && memmem::find(text, b"panicked").is_some();
            return;
        }
        let owner = counted.filter(|place| place.severity > Severity::Ordinary);
        if self.owners.len() < MOST_OWNERS {
            self.owners.extend(owner);
        }
        let is_aside = role == Role::Detail && owner.is_none() && text[0].is_ascii_whitespace();
        self.keep(number, text, is_aside || !role.is_counted());
    }

    fn keep(&mut self, number: u64, text: &[u8], is_frame: bool) {
        let mut copy = self.spare.pop().unwrap_or_default();
        copy.clear();
        copy.extend_from_slice(text);
        self.bytes += text.len();
        self.lines.push(TraceLine { line: Line { number, text: copy }, is_frame, skipped: 0 });
        self.frames_in_run = if is_frame { self.frames_in_run + 1 } else { 0 };
        if self.frames_in_run > FIRST_FRAMES + LAST_FRAMES && self.lines.len() > LAST_FRAMES + 1 {
            self.leave_out(self.lines.len() - LAST_FRAMES - 1);
        }
        while self.lines.len() > MOST_LINES || (self.bytes > MOST_BYTES && self.lines.len() > 3) {
            let from = self.lines.len() / 4 + 1;
            let frame = (from..self.lines.len() - 1).find(|at| self.lines[*at].is_frame);
            self.leave_out(frame.unwrap_or(from));
        }
    }

    fn leave_out(&mut self, index: usize) {
        let gone = self.lines.remove(index);
        self.lines[index].skipped += gone.skipped + 1;
        self.bytes -= gone.line.text.len();
        self.spare.push(gone.line.text);
    }

    /// Gives the trace to each of its patterns that has none yet.
    pub fn close(&mut self, table: &mut Table) {
        self.head = None;
        if self.lines.is_empty() {
            return;
        }
        if self.owners.iter().any(|owner| table.lacks_trace(*owner)) {
            let trace = Arc::new(Trace { lines: self.lines.clone() });
            self.owners.iter().for_each(|owner| table.attach(*owner, &trace));
        }
        self.owners.clear();
        self.spare.extend(self.lines.drain(..).map(|kept| kept.line.text));
        (self.bytes, self.frames_in_run) = (0, 0);
    }
}

/// A frame of Java, Node, .NET, Rust or Ruby, unlike "at least one worker failed".
fn is_frame(text: &[u8]) -> bool {
    let ends_in_place =
        text.last().is_some_and(|last| b")]{>".contains(last) || last.is_ascii_digit());
    (text.starts_with(b"at ") && ends_in_place)
        || (text.starts_with(b"... ") && (text.ends_with(b" more") || text.ends_with(b" omitted")))
        || (text.starts_with(b"from ") && text.ends_with(b"'"))
}

fn is_go_frame(line: &[u8]) -> bool {
    let name = line.split(|byte| *byte == b'(').next().unwrap_or(line);
    starts_with_any(line, &["\t", "created by "])
        || (line.starts_with(b"goroutine ") && line.ends_with(b"]:"))
        || (line.ends_with(b")") && !name.contains(&b' '))
}

fn after_number(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| byte.is_ascii_digit()).count()..]
}

fn is_numbered_frame(text: &[u8]) -> bool {
    after_number(text).starts_with(b": ")
}

/// A quoted line of source, as in `12 | let x = 1;`.
fn is_source(text: &[u8]) -> bool {
    text[0].is_ascii_digit() && after_number(text).starts_with(b" | ")
}

fn is_gutter(text: &[u8]) -> bool {
    starts_with_any(
        after_number(text).trim_ascii_start(),
        &["|", "= ", "--> ", "::: ", "...", "+++ |"],
    )
}

fn is_note(text: &[u8]) -> bool {
    starts_with_any(text, &["note: ", "help: "]) || memmem::find(text, b": note: ").is_some()
}

/// The dotted name that a line starts with, if nothing or a colon follows it.
fn leading_name(text: &[u8]) -> Option<&[u8]> {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._$".contains(byte);
    let (name, rest) = text.split_at(text.iter().take_while(is_name).count());
    (!text[0].is_ascii_digit() && (rest.is_empty() || rest.starts_with(b": "))).then_some(name)
}

/// Python's exceptions need not be named as errors: `KeyboardInterrupt`, `socket.timeout`.
fn is_raised(text: &[u8]) -> bool {
    leading_name(text).is_some_and(|name| name.iter().any(u8::is_ascii_lowercase))
}

fn is_thrown(text: &[u8]) -> bool {
    leading_name(text).is_some_and(is_exception_name)
}
