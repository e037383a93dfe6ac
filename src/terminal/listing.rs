//! Lists, labelled values and folded output, fitted to the terminal if there is one.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use super::style::{self, Palette, Tone};
use super::{Ui, tty};
use crate::error::Result;
use crate::event::{Event, Observer};
use crate::text::{self, clip, escape};

const FOLDED_LINES: usize = 10;
pub(super) const FOLDED_LINE_CHARS: usize = 240;
/// With less room than this beside its label, a value goes below it.
const NARROWEST_VALUE: usize = 24;

/// The first lines of some output, indented, and what is left out of them, if anything is.
fn fold(output: &str) -> (Vec<String>, Option<String>) {
    let output = escape::strip(output);
    let shown = || output.lines().take(FOLDED_LINES);
    let left_out = match output.lines().count().saturating_sub(FOLDED_LINES) {
        0 => shown()
            .any(|line| clip::line(line, FOLDED_LINE_CHARS) != line)
            .then(|| "long lines are cut".to_owned()),
        more => Some(text::count(more, "more line")),
    };
    (shown().map(|line| format!("  {}", clip::line(line, FOLDED_LINE_CHARS))).collect(), left_out)
}

pub(super) fn stdout_columns() -> Option<usize> {
    io::stdout().is_terminal().then(|| tty::columns(io::stdout().as_fd()))
}

impl Ui {
    /// From now on there is a `/show` that can open a result.
    pub fn number_results(&self) {
        self.state.borrow_mut().numbers_results = true;
    }

    pub(super) fn show_result(&self, number: usize, result: &str) {
        let (lines, left_out) = fold(result);
        lines.iter().for_each(|line| self.line(Tone::Dim, line));
        let is_numbered = self.state.borrow().numbers_results;
        match left_out {
            Some(left_out) if is_numbered => {
                self.line(Tone::Dim, &format!("  … {left_out}: /show {number}"))
            }
            Some(left_out) => self.line(Tone::Dim, &format!("  … {left_out}")),
            None => {}
        }
    }

    fn print_in(&self, tone: Tone, text: &str) -> Result<()> {
        self.print(&format!(
            "{}\n",
            Palette::new(io::stdout().is_terminal()).paint(tone, &escape::visible(text))
        ))
    }

    pub fn print_heading(&self, text: &str) -> Result<()> {
        self.print_in(Tone::Strong, text)
    }

    pub fn print_folded(&self, heading: &str, output: &str) -> Result<()> {
        let (mut lines, left_out) = fold(output);
        lines.extend(left_out.map(|left_out| format!("  … {left_out}")));
        self.print_in(Tone::Plain, &clip::line(heading, FOLDED_LINE_CHARS))?;
        lines.iter().try_for_each(|line| self.print_in(Tone::Dim, line))
    }

    /// Prints a model's words as they looked when they arrived.
    pub fn print_answer(&self, text: &str) -> Result<()> {
        self.event(Event::Answer(text)).and_then(|()| self.event(Event::ReplyEnded))
    }

    /// Prints one line, cut at the edge of a terminal that is wide enough for that to leave something.
    pub fn print_row(&self, row: &str) -> Result<()> {
        let row = escape::visible(row).replace(['\n', '\t'], " ");
        match stdout_columns().filter(|columns| *columns >= 72 && style::width(&row) > *columns) {
            Some(columns) => self.print(&format!("{}…\n", style::rows(&row, columns - 1)[0])),
            None => self.print(&format!("{row}\n")),
        }
    }

    pub fn print_pairs<L: AsRef<str>>(
        &self,
        pairs: impl IntoIterator<Item = (L, String)>,
    ) -> Result<()> {
        let pairs: Vec<_> = pairs
            .into_iter()
            .map(|(label, value)| (escape::visible(label.as_ref()).into_owned(), value))
            .collect();
        let beside = pairs.iter().map(|(label, _)| style::width(label) + 2).max().unwrap_or(0);
        let (columns, palette) =
            (stdout_columns().unwrap_or(usize::MAX), Palette::new(io::stdout().is_terminal()));
        let indent = if beside + NARROWEST_VALUE > columns { 4 } else { beside };
        let mut text = String::new();
        for (label, value) in &pairs {
            let (value, new_row) = (escape::visible(value), format!("\n{}", " ".repeat(indent)));
            // A path stays whole, so that it can be copied.
            let rows = if value.contains(' ') {
                style::wrap(&value, columns.saturating_sub(indent).max(8))
            } else {
                vec![&*value]
            };
            let gap = if indent == beside {
                " ".repeat(beside - style::width(label))
            } else {
                new_row.clone()
            };
            text += format!("{}{gap}{}", palette.paint(Tone::Strong, label), rows.join(&new_row))
                .trim_end();
            text.push('\n');
        }
        self.print(&text)
    }
}
