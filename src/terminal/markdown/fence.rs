//! Fenced code. Its lines start at the window's edge and are never broken, so that they copy well.

use super::canvas::{Canvas, Style};
use super::highlight::Highlighter;
use super::nesting::Margin;
use super::opening::{column_after, is_blank, run_of};
use super::wrap::Wrapper;

/// A fence that is indented by so much more than the opening one is part of the code.
const NESTED_INDENT: usize = 4;

pub struct Fence {
    mark: char,
    length: usize,
    /// The indent up to here belongs to a list, and would break a here-document or Python.
    column: usize,
    quotes: usize,
    highlighter: Highlighter,
}

impl Fence {
    pub fn open(line: &str, column: usize, quotes: usize) -> Self {
        let mark = if line.starts_with('~') { '~' } else { '`' };
        let length = run_of(mark, line);
        Self { mark, length, column, quotes, highlighter: Highlighter::new(&line[length..]) }
    }

    /// Whether a line that starts like this can still be in the quote that the code is in.
    pub fn may_contain(&self, start: &str) -> bool {
        self.quotes == 0 || start.chars().find(|c| !is_blank(*c)).is_none_or(|c| c == '>')
    }

    /// The line without its list's indent and its quote's marks. `None` if the quote has ended.
    pub fn code_of<'a>(&self, line: &'a str) -> Option<&'a str> {
        let mut code = line;
        for _ in 0..self.quotes {
            code = code.trim_start_matches(is_blank).strip_prefix('>')?;
        }
        let mut column = line[..line.len() - code.len()].chars().fold(0, column_after);
        let is_indent = |c| {
            column = column_after(column, c);
            is_blank(c) && column <= self.column
        };
        Some(code.trim_start_matches(is_indent))
    }

    pub fn is_closed_by(&self, code: &str) -> bool {
        let marks = code.trim();
        code.chars().take_while(|c| is_blank(*c)).fold(0, column_after) < NESTED_INDENT
            && marks.len() >= self.length
            && run_of(self.mark, marks) == marks.len()
    }

    /// Shows where the code starts or ends, and its language.
    pub fn draw_edge(&self, line: &str, canvas: &mut Canvas) {
        let marks = if canvas.has_colour { "─── " } else { &line[..self.length] };
        let mut wrapper = Wrapper::new(Margin::default());
        wrapper.push(marks, Style::DIM, canvas);
        wrapper.push(line.trim_start_matches(self.mark), Style::DIM, canvas);
        wrapper.finish(canvas);
    }

    pub fn draw_code(&mut self, code: &str, canvas: &mut Canvas) {
        self.highlighter.draw(code, canvas);
        canvas.write("\n");
    }
}
