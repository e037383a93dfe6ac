//! Output that is ready for the terminal, and the styles that it is painted in.

/// A theme adapts the basic colours to its background. Blue, black and white go unused, since each
/// is hard to read on some themes.
pub use anstyle::AnsiColor as Colour;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::terminal::style::Palette;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style(anstyle::Style);

impl Style {
    pub const PLAIN: Self = Self(anstyle::Style::new());
    pub const BOLD: Self = Self(Self::PLAIN.0.bold());
    pub const DIM: Self = Self(Self::PLAIN.0.dimmed());
    pub const ITALIC: Self = Self(Self::PLAIN.0.italic());
    pub const UNDERLINED: Self = Self(Self::PLAIN.0.underline());
    pub const STRUCK: Self = Self(Self::PLAIN.0.strikethrough());

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0.get_effects())
    }

    pub const fn coloured(self, colour: Colour) -> Self {
        Self(self.0.fg_color(Some(anstyle::Color::Ansi(colour))))
    }
}

pub struct Canvas {
    pub has_colour: bool,
    pub columns: usize,
    output: String,
}

impl Canvas {
    pub fn new(has_colour: bool, columns: usize) -> Self {
        Self { has_colour, columns, output: String::new() }
    }

    pub fn write(&mut self, text: &str) {
        self.output.push_str(text);
    }

    pub fn paint(&mut self, style: Style, text: &str) {
        self.write(&self.painted(style, text));
    }

    pub fn painted(&self, style: Style, text: &str) -> String {
        Palette { has_colour: self.has_colour }.styled(style.0, text)
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.output)
    }
}

/// Columns, counted by grapheme, so that an emoji of several characters is one picture.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(str::width).sum() }
}
