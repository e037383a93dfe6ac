//! One line of prose: its spans are styled and handed to the wrapper.

use super::canvas::{Canvas, Colour, Style};
use super::nesting::Margin;
use super::span::{self, Before, Span};
use super::wrap::Wrapper;

pub struct Prose {
    wrapper: Wrapper,
    style: Style,
    /// From the start of a span that is undecided.
    held: String,
    before: Before,
    long_code: Option<LongCode>,
}

/// Code too long to hold. It keeps its backticks, since it may turn out to have no end.
struct LongCode {
    ticks: usize,
    ticks_just_seen: usize,
}

impl Prose {
    pub fn new(margin: Margin, style: Style) -> Self {
        let wrapper = Wrapper::new(margin);
        Self { wrapper, style, held: String::new(), before: Before::default(), long_code: None }
    }

    /// Draws a line that is all there.
    pub fn draw(text: &str, margin: Margin, style: Style, canvas: &mut Canvas) {
        let mut prose = Self::new(margin, style);
        prose.push_all(text, style, canvas);
        prose.finish(canvas);
    }

    /// Adds text whose spans all end within it.
    pub fn push_all(&mut self, text: &str, style: Style, canvas: &mut Canvas) {
        let (mut rest, mut before) = (text, Before::default());
        while let Some((span, length)) = span::first(rest, &before, true) {
            self.draw_span(&span, &rest[..length], style, canvas);
            rest[..length].chars().for_each(|c| before.note(c));
            rest = &rest[length..];
        }
    }

    pub fn push(&mut self, c: char, canvas: &mut Canvas) {
        self.held.push(c);
        self.release(false, canvas);
    }

    pub fn finish(mut self, canvas: &mut Canvas) {
        self.release(true, canvas);
        self.wrapper.finish(canvas);
    }

    fn release(&mut self, has_ended: bool, canvas: &mut Canvas) {
        let mut held = std::mem::take(&mut self.held);
        let mut rest = held.as_str();
        while let Some(c) = rest.chars().next() {
            let length = if self.continues_long_code(c) {
                self.wrapper.continue_unbroken(&rest[..c.len_utf8()], self.style, canvas);
                c.len_utf8()
            } else if let Some((span, length)) = span::first(rest, &self.before, has_ended) {
                self.draw_span(&span, &rest[..length], self.style, canvas);
                length
            } else {
                break;
            };
            rest[..length].chars().for_each(|c| self.before.note(c));
            rest = &rest[length..];
        }
        held.drain(..held.len() - rest.len());
        self.held = held;
    }

    fn continues_long_code(&mut self, c: char) -> bool {
        match &mut self.long_code {
            Some(code) if c == '`' => code.ticks_just_seen += 1,
            Some(code) if code.ticks_just_seen != code.ticks => code.ticks_just_seen = 0,
            _ => self.long_code = None,
        }
        self.long_code.is_some()
    }

    fn draw_span(&mut self, span: &Span<'_>, written: &str, style: Style, canvas: &mut Canvas) {
        match *span {
            Span::Literal(text) => self.wrapper.push(text, style, canvas),
            Span::Starred(text) => self.wrapper.push(&text.replace("\\*", "*"), style, canvas),
            Span::Code(code) => {
                let shown = if canvas.has_colour { code } else { written };
                self.wrapper.push_unbroken(shown, style.coloured(Colour::Cyan), canvas);
            }
            Span::LongCode(ticks) => {
                self.long_code = Some(LongCode { ticks: ticks.len(), ticks_just_seen: 0 });
                self.wrapper.push_unbroken(ticks, style, canvas);
            }
            Span::Styled(added, inner) => {
                // Struck text with nothing to show for it would say the opposite of what is meant.
                let marks = if added == Style::STRUCK && !canvas.has_colour { "~~" } else { "" };
                self.wrapper.push(marks, style, canvas);
                self.push_all(inner, style.and(added), canvas);
                self.wrapper.push(marks, style, canvas);
            }
            Span::Link { text, target } => {
                let is_named = !text.is_empty() && text != target;
                if is_named {
                    self.push_all(text, style, canvas);
                    self.wrapper.push(" (", style, canvas);
                }
                let (address, title) = target.split_at(target.find(' ').unwrap_or(target.len()));
                self.wrapper.push_unbroken(address, style.and(Style::UNDERLINED), canvas);
                self.wrapper.push(title, style, canvas);
                self.wrapper.push(if is_named { ")" } else { "" }, style, canvas);
            }
        }
    }
}
