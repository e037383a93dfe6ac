//! Breaking one line of styled text into rows, a word at a time.
//!
//! A word is whatever must stay together, so each Chinese character is one, with its punctuation.
//! One that is wider than the window is left for the terminal to wrap, and can be copied whole.

use unicode_segmentation::GraphemeCursor;

use super::canvas::{Canvas, Style, width};
use super::nesting::Margin;
use super::opening::is_blank;

/// A longer word is written in parts, with no break between them.
const HELD_BYTES: usize = 1024;
const TAB_STOP: usize = 8;
/// The room for a space and a Chinese punctuation mark.
const PUNCTUATION_ROOM: usize = 3;
const CLOSING: &str = "，。、；：？！）］｝】》〉」』〕〗”’…—～·％．｡､々ー,.;:?!)]}%";
const OPENING: &str = "（［｛【《〈「『〔〖“‘￥([{$";

#[derive(Default)]
struct Styled {
    text: String,
    /// Where each style starts.
    styles: Vec<(usize, Style)>,
}

impl Styled {
    fn push(&mut self, c: char, style: Style) {
        if self.styles.last().is_none_or(|(_, last)| *last != style) {
            self.styles.push((self.text.len(), style));
        }
        self.text.push(c);
    }

    fn column_after(&self, start: usize) -> usize {
        let mut parts = self.text.split('\t').map(width);
        let first = start + parts.next().unwrap_or(0);
        parts.fold(first, |column, part| (column / TAB_STOP + 1) * TAB_STOP + part)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let ends = self.styles.iter().skip(1).map(|(start, _)| *start).chain([self.text.len()]);
        for ((start, style), end) in self.styles.iter().zip(ends) {
            canvas.paint(*style, &self.text[*start..end]);
        }
    }
}

pub struct Wrapper {
    margin: Margin,
    /// `None` until the first word is drawn.
    column: Option<usize>,
    /// The blanks before the word, which a break replaces.
    gap: Styled,
    word: Styled,
    /// Blanks after a word at the window's edge, which waits to see whether punctuation follows.
    next_gap: Styled,
    last_grapheme_start: usize,
    is_partly_drawn: bool,
    is_in_address: bool,
}

impl Wrapper {
    pub fn new(margin: Margin) -> Self {
        Self {
            margin,
            column: None,
            gap: Styled::default(),
            word: Styled::default(),
            next_gap: Styled::default(),
            last_grapheme_start: 0,
            is_partly_drawn: false,
            is_in_address: false,
        }
    }

    pub fn push(&mut self, text: &str, style: Style, canvas: &mut Canvas) {
        for c in text.chars() {
            if is_blank(c) {
                self.push_blank(c, style, canvas);
            } else {
                self.break_before(c, canvas);
                self.extend_word(c, style, canvas);
            }
        }
    }

    /// Adds text with no break inside it.
    pub fn push_unbroken(&mut self, text: &str, style: Style, canvas: &mut Canvas) {
        if let Some(first) = text.chars().next() {
            self.break_before(first, canvas);
        }
        self.continue_unbroken(text, style, canvas);
    }

    /// Adds text with no break inside it or before it.
    pub fn continue_unbroken(&mut self, text: &str, style: Style, canvas: &mut Canvas) {
        text.chars().for_each(|c| self.extend_word(c, style, canvas));
    }

    pub fn finish(mut self, canvas: &mut Canvas) {
        self.end_word(canvas);
        if self.column.is_none() {
            canvas.write(self.margin.first.trim_end());
        }
        canvas.write("\n");
    }

    fn push_blank(&mut self, c: char, style: Style, canvas: &mut Canvas) {
        if self.next_gap.text.is_empty() && !self.is_at_edge(canvas) {
            self.end_word(canvas);
        }
        let gap = if self.word.text.is_empty() { &mut self.gap } else { &mut self.next_gap };
        if gap.text.len() < HELD_BYTES {
            gap.push(c, style);
        }
    }

    /// Whether the word fits, but leaves no room for a punctuation mark after a space.
    fn is_at_edge(&self, canvas: &Canvas) -> bool {
        let end = self.word.column_after(self.gap.column_after(self.start()));
        end <= canvas.columns && end + PUNCTUATION_ROOM > canvas.columns
    }

    fn start(&self) -> usize {
        self.column.unwrap_or(self.margin.width)
    }

    /// Ends the word, if a row may start with this character.
    fn break_before(&mut self, c: char, canvas: &mut Canvas) {
        if !self.next_gap.text.is_empty() {
            let gap = std::mem::take(&mut self.next_gap);
            if !c.is_ascii() && CLOSING.contains(c) {
                self.continue_unbroken(&gap.text, Style::PLAIN, canvas);
            } else {
                self.end_word(canvas);
                self.gap = gap;
            }
            return;
        }
        let last = &self.word.text[self.last_grapheme_start..];
        self.is_in_address &= c.is_ascii() || c.is_alphanumeric();
        if last.is_empty() || (last.is_ascii() && c.is_ascii()) || self.is_in_address {
            return;
        }
        let is_wide = width(last) > 1 || width(c.encode_utf8(&mut [0; 4])) > 1;
        let is_attached = CLOSING.contains(c) || last.starts_with(|c| OPENING.contains(c));
        if is_wide && !is_attached && starts_grapheme(last, c) {
            self.end_word(canvas);
        }
    }

    fn extend_word(&mut self, c: char, style: Style, canvas: &mut Canvas) {
        if self.word.text.len() >= HELD_BYTES {
            self.draw_word(canvas);
            self.is_partly_drawn = true;
        }
        if starts_grapheme(&self.word.text[self.last_grapheme_start..], c) {
            self.last_grapheme_start = self.word.text.len();
        }
        self.word.push(c, style);
        self.is_in_address |= self.word.text.ends_with("://");
    }

    fn end_word(&mut self, canvas: &mut Canvas) {
        if !self.word.text.is_empty() {
            self.draw_word(canvas);
        }
        (self.is_partly_drawn, self.is_in_address) = (false, false);
    }

    fn draw_word(&mut self, canvas: &mut Canvas) {
        let (gap, word) = (std::mem::take(&mut self.gap), std::mem::take(&mut self.word));
        let end = word.column_after(gap.column_after(self.start()));
        self.column = Some(if self.column.is_none() {
            canvas.write(&self.margin.first);
            word.column_after(self.margin.width)
        } else if end > canvas.columns && !self.is_partly_drawn {
            canvas.write("\n");
            canvas.write(&self.margin.rest);
            word.column_after(self.margin.width)
        } else {
            gap.draw(canvas);
            end
        });
        word.draw(canvas);
        self.last_grapheme_start = 0;
    }
}

fn starts_grapheme(last: &str, c: char) -> bool {
    if last.is_ascii() && c.is_ascii() {
        return true;
    }
    let joined = format!("{last}{c}");
    GraphemeCursor::new(last.len(), joined.len(), true).is_boundary(&joined, 0).unwrap_or(true)
}
