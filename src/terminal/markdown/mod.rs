//! Markdown for a terminal, drawn while it arrives.
//!
//! - The output is only text, line feeds and colour codes, and no colour is left switched on.
//! - Input is taken a character at a time, so how it was cut into pieces makes no difference.
//! - Whatever is held back has a bound, which keeps time linear and memory constant.
//! - What could be either markup or shell syntax is shown as written.

mod canvas;
mod fence;
mod highlight;
mod inline;
mod languages;
mod nesting;
mod opening;
mod span;
mod table;
#[cfg(test)]
mod tests;
mod wrap;

use std::mem::take;

use canvas::{Canvas, Colour, Style};
use fence::Fence;
use inline::Prose;
use nesting::{Margin, Nesting};
use opening::{Body, Opening};
use table::Table;

use super::style::Palette;

/// A longer table row is shown as prose, and a longer line of code without colours.
const HELD_LINE_BYTES: usize = 4096;

pub struct Markdown {
    canvas: Canvas,
    line: Line,
    nesting: Nesting,
    fence: Option<Fence>,
    table: Option<Table>,
}

/// What the line that is arriving has turned out to be.
enum Line {
    Undecided(String),
    Prose(Box<Prose>),
    Row(String, Margin),
    /// Code that is passed on as it comes.
    Verbatim,
}

impl Default for Line {
    fn default() -> Self {
        Self::Undecided(String::new())
    }
}

impl Markdown {
    pub fn new(palette: Palette) -> Self {
        Self {
            canvas: Canvas::new(palette.has_colour, 0),
            line: Line::default(),
            nesting: Nesting::default(),
            fence: None,
            table: None,
        }
    }

    /// Takes text that has no escape sequences, and returns what can be shown by now.
    pub fn push(&mut self, text: &str, columns: usize) -> String {
        self.canvas.columns = columns;
        self.feed(text);
        self.canvas.take()
    }

    /// Returns all that was held back, and ends the line.
    pub fn finish(mut self, columns: usize) -> String {
        self.canvas.columns = columns;
        if !matches!(&self.line, Line::Undecided(held) if held.is_empty()) {
            self.end_line();
        }
        self.end_table();
        self.canvas.take()
    }

    fn feed(&mut self, text: &str) {
        for c in text.chars() {
            if c == '\n' { self.end_line() } else { self.extend_line(c) }
        }
    }

    fn extend_line(&mut self, c: char) {
        match &mut self.line {
            Line::Undecided(held) => {
                held.push(c);
                self.decide(false);
            }
            Line::Prose(prose) => prose.push(c, &mut self.canvas),
            Line::Row(row, margin) => {
                row.push(c);
                if row.len() > HELD_LINE_BYTES {
                    let (row, margin) = (take(row), take(margin));
                    self.end_table();
                    self.start_prose(margin, Style::PLAIN, &row);
                }
            }
            Line::Verbatim => self.canvas.write(c.encode_utf8(&mut [0; 4])),
        }
    }

    fn end_line(&mut self) {
        self.decide(true);
        match take(&mut self.line) {
            // It needed no more than its opening, and has been drawn.
            Line::Undecided(_) => {}
            Line::Prose(prose) => prose.finish(&mut self.canvas),
            Line::Row(row, margin) => self.add_row(row, margin),
            Line::Verbatim => self.canvas.write("\n"),
        }
    }

    /// Starts to draw the line, if enough of it is there to say what it is.
    fn decide(&mut self, has_ended: bool) {
        let Line::Undecided(held) = &mut self.line else { return };
        if let Some(fence) = &mut self.fence {
            if !has_ended && held.len() <= HELD_LINE_BYTES && fence.may_contain(held) {
                return;
            }
            match fence.code_of(held) {
                Some(code) if !has_ended => {
                    self.canvas.write(code);
                    self.line = Line::Verbatim;
                }
                Some(code) if fence.is_closed_by(code) => {
                    fence.draw_edge(code.trim(), &mut self.canvas);
                    self.fence = None;
                }
                Some(code) => fence.draw_code(code, &mut self.canvas),
                None => {
                    self.fence = None;
                    self.decide(has_ended);
                }
            }
        } else if let Some(opening) = Opening::of(held, has_ended, self.nesting.quotes() > 0) {
            let held = take(held);
            self.start(&opening, &held);
        }
    }

    fn start(&mut self, opening: &Opening, held: &str) {
        let rest = &held[opening.length..];
        let is_code = self.nesting.is_indented_code(opening);
        if is_code || opening.body != Body::Row || opening.starts_item() {
            self.end_table();
        }
        if is_code {
            self.line = Line::Verbatim;
            return self.canvas.write(held);
        }
        let margin = self.nesting.enter(opening, &self.canvas);
        match opening.body {
            Body::Blank => self.canvas.write(&format!("{}\n", margin.first.trim_end())),
            Body::Rule => {
                self.canvas.write(&margin.first);
                let rule = "─".repeat(self.canvas.columns.saturating_sub(margin.width));
                self.canvas.paint(Style::DIM, &rule);
                self.canvas.write("\n");
            }
            Body::Fence => {
                // Marks that start an item are shown on a row of their own, clear of the code.
                if opening.starts_item() {
                    self.canvas.write(&format!("{}\n", margin.first.trim_end()));
                }
                let fence = Fence::open(rest, opening.column, self.nesting.quotes());
                fence.draw_edge(rest.trim_end(), &mut self.canvas);
                self.fence = Some(fence);
            }
            Body::Heading(level) => {
                let style = match level {
                    1 => Style::BOLD.and(Style::UNDERLINED).coloured(Colour::Magenta),
                    2 => Style::BOLD.coloured(Colour::Magenta),
                    _ => Style::BOLD,
                };
                // Without colours, nothing but its marks tells a heading from a sentence.
                let text = if self.canvas.has_colour { rest[level..].trim_start() } else { rest };
                self.start_prose(margin, style, text);
            }
            Body::Row => self.line = Line::Row(rest.to_owned(), margin),
            Body::Escaped => self.start_prose(margin, Style::PLAIN, &rest.replacen('\\', "", 1)),
            Body::Text => self.start_prose(margin, Style::PLAIN, rest),
        }
    }

    fn start_prose(&mut self, margin: Margin, style: Style, text: &str) {
        self.line = Line::Prose(Box::new(Prose::new(margin, style)));
        self.feed(text);
    }

    fn add_row(&mut self, row: String, margin: Margin) {
        if !self.table.as_mut().is_some_and(|table| table.accepts(&row, &mut self.canvas))
            && let Some(ended) = self.table.replace(Table::new(row, margin))
        {
            ended.finish(&mut self.canvas);
        }
    }

    fn end_table(&mut self) {
        if let Some(table) = self.table.take() {
            table.finish(&mut self.canvas);
        }
    }
}
