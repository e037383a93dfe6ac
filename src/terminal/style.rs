//! Colours, widths and the shapes that text is drawn in.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use crate::config::variable;
use crate::text::is_cjk;

const CLOSING_MARKS: [char; 8] = ['，', '。', '；', '：', '？', '！', '、', '）'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Safe,
    Caution,
    Danger,
}

pub fn is_dumb() -> bool {
    variable("TERM").is_some_and(|term| term == "dumb")
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

impl Palette {
    pub fn new(is_terminal: bool) -> Self {
        Self { has_colour: is_terminal && !is_dumb() && variable("NO_COLOR").is_none() }
    }

    pub fn paint(self, tone: Tone, text: &str) -> String {
        let style = match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Dim => Style::new().dimmed(),
            Tone::Safe => AnsiColor::Green.on_default(),
            Tone::Caution => AnsiColor::Yellow.on_default(),
            Tone::Danger => AnsiColor::Red.on_default(),
        };
        self.styled(style, text)
    }

    /// The style ends with the text, because output can be interrupted at any point.
    pub fn styled(self, style: Style, text: &str) -> String {
        if self.has_colour && !text.is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }
}

pub fn width(text: &str) -> usize {
    text.chars().map(|c| c.width().unwrap_or(0)).sum()
}

/// Breaks a line into rows as a terminal would, dropping nothing.
pub fn rows(line: &str, columns: usize) -> Vec<&str> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    for (at, c) in line.char_indices() {
        let needed = c.width().unwrap_or(0);
        if used + needed > columns && used > 0 {
            rows.push(&line[start..at]);
            (start, used) = (at, 0);
        }
        used += needed;
    }
    rows.push(&line[start..]);
    rows
}

/// Breaks a sentence into rows, between words where it has any.
pub fn wrap(sentence: &str, columns: usize) -> Vec<&str> {
    let (mut wrapped, mut rest) = (Vec::new(), sentence.trim());
    while !rest.is_empty() {
        let fitting = rows(rest, columns)[0];
        // Chinese may break anywhere but before its punctuation.
        let may_break = |at: &usize| {
            let (before, after) = rest.split_at(*at);
            let is_beside_chinese = before.ends_with(is_cjk) || after.starts_with(is_cjk);
            (after.is_empty() || after.starts_with(' ') || is_beside_chinese)
                && !after.starts_with(CLOSING_MARKS)
        };
        let places = fitting.char_indices().map(|(at, _)| at).skip(1).chain([fitting.len()]);
        let end = places.filter(may_break).last().unwrap_or(fitting.len());
        wrapped.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    wrapped
}

pub fn progress_bar(done: u64, total: u64) -> String {
    const WIDTH: usize = 20;
    let share = done.min(total) as f64 / total.max(1) as f64;
    let filled = "#".repeat((share * WIDTH as f64) as usize);
    format!("[{filled:WIDTH$}] {:.0}% of {} MB", share * 100.0, total / 1_000_000)
}

/// 856, 1.2K, 50K, 1.6M, 85M, 2.0B.
pub fn short_number(number: u64) -> String {
    let mut value = number as f64;
    for unit in ["", "K", "M", "B"] {
        if value < 9.95 && !unit.is_empty() {
            return format!("{value:.1}{unit}");
        } else if value < 999.5 || unit == "B" {
            return format!("{value:.0}{unit}");
        }
        value /= 1000.0;
    }
    number.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_shorten() {
        let numbers = [0, 856, 1234, 9999, 50_000, 999_999, 1_600_000, 85_000_000, 2_000_000_000];
        assert_eq!(
            numbers.map(short_number),
            ["0", "856", "1.2K", "10K", "50K", "1.0M", "1.6M", "85M", "2.0B"]
        );
    }

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(rows("a中文b", 4), ["a中", "文b"]);
        assert_eq!(wrap("one two three 中文中文", 7), ["one two", "three", "中文中", "文"]);
    }
}
