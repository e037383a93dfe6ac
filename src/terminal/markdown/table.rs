//! Tables: a grid where the columns fit the window, and else a block for each row.

use std::mem::take;

use super::canvas::{Canvas, Style, width};
use super::inline::Prose;
use super::nesting::Margin;
use super::span::code_length;
use crate::text::escape;

/// So many rows decide the widths, and later ones are drawn as they come.
const HELD_ROWS: usize = 50;
/// Text squeezed into less is harder to read than a block for each row.
const NARROWEST_WRAPPED: usize = 8;
const SEPARATOR: &str = " │ ";

#[derive(Clone, Copy)]
enum Alignment {
    Left,
    Centre,
    Right,
}

type Row = Vec<String>;

enum Stage {
    /// The first line, which is only text unless a row of dashes follows.
    Unconfirmed(String),
    Holding(Vec<Row>),
    Grid(Vec<usize>),
    Blocks,
}

pub struct Table {
    margin: Margin,
    header: Row,
    alignments: Vec<Alignment>,
    stage: Stage,
}

impl Table {
    pub fn new(line: String, margin: Margin) -> Self {
        let header = cells(&line);
        Self { margin, header, alignments: Vec::new(), stage: Stage::Unconfirmed(line) }
    }

    /// Takes the next line, unless it shows that this is no table.
    pub fn accepts(&mut self, line: &str, canvas: &mut Canvas) -> bool {
        let row = cells(line);
        match &mut self.stage {
            Stage::Unconfirmed(_) => {
                let alignments = row.iter().map(|cell| alignment(cell)).collect();
                let Some(alignments) = alignments else { return false };
                (self.alignments, self.stage) = (alignments, Stage::Holding(Vec::new()));
            }
            Stage::Holding(rows) => {
                rows.push(row);
                if rows.len() == HELD_ROWS {
                    let rows = take(rows);
                    self.draw_held(&rows, canvas);
                }
            }
            Stage::Grid(widths) => {
                let widths = widths.clone();
                if !self.draw_in_grid(&row, &widths, Style::PLAIN, canvas) {
                    self.draw_block(&row, canvas);
                }
            }
            Stage::Blocks => {
                self.draw_blank_row(canvas);
                self.draw_block(&row, canvas);
            }
        }
        true
    }

    pub fn finish(mut self, canvas: &mut Canvas) {
        match std::mem::replace(&mut self.stage, Stage::Blocks) {
            Stage::Unconfirmed(line) => Prose::draw(&line, self.margin, Style::PLAIN, canvas),
            Stage::Holding(rows) => self.draw_held(&rows, canvas),
            Stage::Grid(_) | Stage::Blocks => {}
        }
    }

    fn draw_held(&mut self, rows: &[Row], canvas: &mut Canvas) {
        let header = self.header.clone();
        let Some(widths) = self.fit(rows, canvas) else {
            self.stage = Stage::Blocks;
            // With no rows, an empty one shows the headers.
            self.draw_block(rows.first().map_or(&[], Vec::as_slice), canvas);
            for row in rows.iter().skip(1) {
                self.draw_blank_row(canvas);
                self.draw_block(row, canvas);
            }
            return;
        };
        if !self.draw_in_grid(&header, &widths, Style::BOLD, canvas) {
            self.draw_block(&[], canvas);
        }
        let rules: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
        self.draw_line(&canvas.painted(Style::DIM, &rules.join("─┼─")), canvas);
        for row in rows {
            if !self.draw_in_grid(row, &widths, Style::PLAIN, canvas) {
                self.draw_block(row, canvas);
            }
        }
        self.stage = Stage::Grid(widths);
    }

    /// Widths at which no word is split, if the window has room for them.
    fn fit(&self, rows: &[Row], canvas: &Canvas) -> Option<Vec<usize>> {
        let all_rows = || rows.iter().chain([&self.header]);
        let count = all_rows().map(Vec::len).max()?;
        let room = self.room(count, canvas)?;
        let widest = |column: usize, columns: usize| {
            let cells = all_rows().filter_map(|row| row.get(column));
            let lines = cells.flat_map(|cell| wrapped(cell, columns, Style::PLAIN, canvas));
            lines.map(|(_, width)| width).max().unwrap_or(0).max(1)
        };
        let wanted: Vec<_> = (0..count).map(|column| widest(column, usize::MAX)).collect();
        let least = |column| widest(column, 0).max(wanted[column].min(NARROWEST_WRAPPED));
        let mut widths: Vec<_> = (0..count).map(least).collect();
        // The narrowest grow first, so that short cells stay on one line.
        for _ in 0..room.checked_sub(widths.iter().sum())? {
            let cramped = (0..count).filter(|column| widths[*column] < wanted[*column]);
            let Some(column) = cramped.min_by_key(|column| widths[*column]) else { break };
            widths[column] += 1;
        }
        Some(widths)
    }

    fn room(&self, count: usize, canvas: &Canvas) -> Option<usize> {
        canvas.columns.checked_sub(self.margin.width + width(SEPARATOR) * count.saturating_sub(1))
    }

    /// Draws nothing if the row does not fit: it came late, or the window has shrunk.
    fn draw_in_grid(
        &mut self,
        row: &[String],
        widths: &[usize],
        style: Style,
        canvas: &mut Canvas,
    ) -> bool {
        let cell = |column| row.get(column).map_or("", String::as_str);
        let wrap = |(column, width): (usize, &usize)| wrapped(cell(column), *width, style, canvas);
        let cells: Vec<_> = widths.iter().enumerate().map(wrap).collect();
        let fits = row.len() <= widths.len()
            && self.room(widths.len(), canvas) >= Some(widths.iter().sum())
            && cells.iter().zip(widths).all(|(lines, room)| lines.iter().all(|(_, w)| w <= room));
        if !fits {
            return false;
        }
        let separator = format!(" {} ", canvas.painted(Style::DIM, SEPARATOR.trim()));
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let padded = |column: usize| {
                let (text, used) = cells[column].get(line).cloned().unwrap_or_default();
                let spare = widths[column] - used;
                let left = match self.alignments.get(column) {
                    Some(Alignment::Right) => spare,
                    Some(Alignment::Centre) => spare / 2,
                    Some(Alignment::Left) | None => 0,
                };
                format!("{}{text}{}", " ".repeat(left), " ".repeat(spare - left))
            };
            let parts: Vec<_> = (0..widths.len()).map(padded).collect();
            self.draw_line(&parts.join(&separator), canvas);
        }
        true
    }

    fn draw_block(&mut self, row: &[String], canvas: &mut Canvas) {
        for column in 0..row.len().max(self.header.len()) {
            let mut margin = self.next_margin();
            // What wraps hangs, so that each header stands out. A wrapper has one width for all
            // its rows, so the first gives up as much.
            margin.rest.push_str("  ");
            margin.width += 2;
            let mut prose = Prose::new(margin, Style::PLAIN);
            if let Some(name) = self.header.get(column).filter(|name| !name.is_empty()) {
                prose.push_all(name, Style::BOLD, canvas);
                prose.push_all(": ", Style::PLAIN, canvas);
            }
            prose.push_all(row.get(column).map_or("", String::as_str), Style::PLAIN, canvas);
            prose.finish(canvas);
        }
    }

    fn draw_blank_row(&mut self, canvas: &mut Canvas) {
        self.draw_line("", canvas);
    }

    fn draw_line(&mut self, text: &str, canvas: &mut Canvas) {
        canvas.write((self.next_margin().first + text).trim_end());
        canvas.write("\n");
    }

    fn next_margin(&mut self) -> Margin {
        let continued = self.margin.continued();
        std::mem::replace(&mut self.margin, continued)
    }
}

/// A cell's painted lines, each with its width.
fn wrapped(cell: &str, columns: usize, style: Style, canvas: &Canvas) -> Vec<(String, usize)> {
    let mut scratch = Canvas::new(canvas.has_colour, columns);
    Prose::draw(cell, Margin::default(), style, &mut scratch);
    scratch.take().lines().map(|line| (line.to_owned(), width(&escape::strip(line)))).collect()
}

/// Splits a line at the pipes that are neither escaped nor in code.
fn cells(line: &str) -> Row {
    let line = line.trim_end().strip_prefix('|').unwrap_or(line);
    let (mut cells, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(byte) = line.as_bytes().get(at) {
        match byte {
            b'\\' if line[at + 1..].starts_with(['|', '`']) => at += 2,
            b'`' => at += code_length(&line[at..]),
            b'|' => {
                cells.push(&line[start..at]);
                at += 1;
                start = at;
            }
            _ => at += 1,
        }
    }
    if start < line.len() || cells.is_empty() {
        cells.push(&line[start..]);
    }
    // A tab's width would depend on where its column stands.
    cells.iter().map(|cell| cell.trim().replace("\\|", "|").replace('\t', " ")).collect()
}

fn alignment(cell: &str) -> Option<Alignment> {
    let dashes = cell.trim_matches(':');
    let alignment = match (cell.starts_with(':'), cell.ends_with(':')) {
        (true, true) => Alignment::Centre,
        (false, true) => Alignment::Right,
        (_, false) => Alignment::Left,
    };
    (!dashes.is_empty() && dashes.chars().all(|c| c == '-')).then_some(alignment)
}
