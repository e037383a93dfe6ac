//! Output that is ready for the terminal, and the styles that it is painted in.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Basic colours, which a theme adapts to its background. Blue, black and white are left out,
/// since each is hard to read on some themes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
    Cyan = 36,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    /// Bit N stands for the terminal's attribute N.
    attributes: u16,
    colour: Option<Colour>,
}

impl Style {
    pub const PLAIN: Self = Self { attributes: 0, colour: None };
    pub const BOLD: Self = Self::attribute(1);
    pub const DIM: Self = Self::attribute(2);
    pub const ITALIC: Self = Self::attribute(3);
    pub const UNDERLINED: Self = Self::attribute(4);
    pub const STRUCK: Self = Self::attribute(9);

    const fn attribute(code: u8) -> Self {
        Self { attributes: 1 << code, colour: None }
    }

    pub fn and(self, other: Self) -> Self {
        Self { attributes: self.attributes | other.attributes, ..self }
    }

    pub const fn coloured(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    fn codes(self) -> String {
        let attributes = (1..=9).filter(|code| self.attributes & (1 << code) != 0);
        let codes = attributes.chain(self.colour.map(|colour| colour as u8));
        codes.map(|code| code.to_string()).collect::<Vec<_>>().join(";")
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

    /// The style ends with the text, because the answer can be interrupted at any point.
    pub fn painted(&self, style: Style, text: &str) -> String {
        if self.has_colour && style != Style::PLAIN && !text.is_empty() {
            format!("\x1b[{}m{text}\x1b[0m", style.codes())
        } else {
            text.to_owned()
        }
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.output)
    }
}

/// Columns, counted by grapheme, so that an emoji of several characters is one picture.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(str::width).sum() }
}
