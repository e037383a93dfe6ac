//! A digest of input of any size, made in one pass and in bounded memory.
//!
//! A `log` is first unpacked and unwrapped (`wrapped`). Each line is then split off (`lines`), made plain (`plain`), reduced to a template
//! (`template`) and counted (`counter`, `table`). Only a template that is new is also judged (`severity`) and
//! given a family (`family`). The result never depends on how the input was chunked, and a count
//! is either exact or says that it is not.

mod bits;
mod brief;
mod counter;
mod family;
mod lines;
mod log;
mod pattern;
mod plain;
mod render;
mod severity;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod timeline;
mod trace;
mod wrapped;

use counter::{Counter, Counts};
use lines::{Line, Splitter};
pub use log::Log;
use pattern::Pattern;
use table::Totals;
use timeline::Timeline;

#[derive(Default)]
struct Digester {
    splitter: Splitter,
    reader: Reader,
    bytes: u64,
}

impl Digester {
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next bytes, which may end anywhere.
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.splitter.push(bytes, |line| self.reader.read(line));
    }

    pub fn finish(mut self) -> Digest {
        self.splitter.finish(|line| self.reader.read(line));
        let Reader { counter, binary_lines, .. } = self.reader;
        let Counts { lines, table, ends, timeline, .. } = counter.finish();
        let (head, tail) = ends.finish();
        let (patterns, totals) = table.finish();
        Digest { lines, bytes: self.bytes, binary_lines, head, tail, patterns, totals, timeline }
    }
}

/// What is known of the whole input. It holds unmasked text, so only `render` shows any.
#[derive(Default)]
struct Digest {
    lines: u64,
    bytes: u64,
    binary_lines: u64,
    head: Vec<Line>,
    tail: Vec<Line>,
    patterns: Vec<Pattern>,
    totals: Totals,
    timeline: Timeline,
}

impl Digest {
    /// At most `budget_bytes` of plain text. `clean` sees each line before it is shortened.
    pub fn render(&self, budget_bytes: usize, clean: &dyn Fn(&str) -> String) -> String {
        render::render(self, budget_bytes, clean)
    }
}

#[derive(Default)]
struct Reader {
    binary_lines: u64,
    plain: Vec<u8>,
    counter: Counter,
}

impl Reader {
    fn read(&mut self, raw: &[u8]) {
        let mut text = raw;
        if plain::find_control(text).is_some() {
            self.binary_lines += u64::from(plain::strip_controls(text, &mut self.plain));
            text = &self.plain;
        }
        self.counter.push(text.trim_ascii_end());
    }
}
