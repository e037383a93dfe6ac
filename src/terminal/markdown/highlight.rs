//! Colours for code, a line at a time. It only ever adds colour, so a wrong guess costs little.

use super::canvas::{Canvas, Colour, Style};
use super::languages::{self, Family, Language};

const COMMENT: Style = Style::DIM;
const STRING: Style = Style::PLAIN.coloured(Colour::Green);
const KEYWORD: Style = Style::PLAIN.coloured(Colour::Magenta);
const NUMBER: Style = Style::PLAIN.coloured(Colour::Cyan);
const VARIABLE: Style = Style::PLAIN.coloured(Colour::Cyan);
const OPTION: Style = Style::PLAIN.coloured(Colour::Yellow);

pub struct Highlighter {
    language: Option<&'static Language>,
    /// What will end the comment or string that an earlier line left open.
    unclosed: Option<(&'static str, Style)>,
}

impl Highlighter {
    /// The label is what follows the opening fence.
    pub fn new(label: &str) -> Self {
        let mut words = label.split(|c: char| !c.is_alphanumeric() && c != '+');
        Self {
            language: words.find(|word| !word.is_empty()).and_then(languages::find),
            unclosed: None,
        }
    }

    pub fn draw(&mut self, line: &str, canvas: &mut Canvas) {
        let Some(language) = self.language else { return canvas.write(line) };
        if language.family == Family::Diff {
            return canvas.paint(diff_style(line), line);
        }
        let mut at = 0;
        while at < line.len() {
            let (style, length) = self.token(language, line[..at].chars().next_back(), &line[at..]);
            canvas.paint(style, &line[at..at + length]);
            at += length;
        }
    }

    /// The style and length of what the text starts with.
    fn token(&mut self, language: &Language, last: Option<char>, text: &str) -> (Style, usize) {
        if let Some((closer, style)) = self.unclosed.take() {
            return self.block(text, 0, closer, style);
        }
        if let Some((opener, closer)) = language.block_comment
            && text.starts_with(opener)
        {
            return self.block(text, opener.len(), closer, COMMENT);
        }
        if let Some(quote) = language.long_quotes.iter().find(|quote| text.starts_with(**quote)) {
            return self.block(text, quote.len(), quote, STRING);
        }
        let is_shell = language.family == Family::Shell;
        let starts_word = last.is_none_or(char::is_whitespace);
        // Not the `#` of `$#`, or the `//` of an address.
        if starts_word && language.comments.iter().any(|comment| text.starts_with(comment)) {
            return (COMMENT, text.len());
        }
        // In a shell, `done.txt` and `x86-64` are one word each.
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || is_shell && "-./".contains(c);
        let word = &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())];
        let mut chars = text.chars();
        match chars.next().unwrap_or_default() {
            '\\' => (Style::PLAIN, 1 + chars.next().map_or(0, char::len_utf8)),
            // The apostrophe of `don't` starts no string, but that of `f'…'` does.
            '\'' if language.family == Family::Data && last.is_some_and(char::is_alphabetic) => {
                (Style::PLAIN, 1)
            }
            c if language.quotes.contains(c) => {
                (STRING, string_length(text, c, !(is_shell && c == '\'')))
            }
            '$' if is_shell => (VARIABLE, variable_length(text)),
            '-' if is_shell && starts_word => (OPTION, word.len()),
            c if word.is_empty() => (Style::PLAIN, c.len_utf8()),
            c if c.is_ascii_digit() && !(is_shell && word.contains(char::is_alphabetic)) => {
                (NUMBER, word.len())
            }
            _ if language.has_keyword(word) => (KEYWORD, word.len()),
            _ => (Style::PLAIN, word.len()),
        }
    }

    fn block(
        &mut self,
        text: &str,
        from: usize,
        closer: &'static str,
        style: Style,
    ) -> (Style, usize) {
        let end = text[from..].find(closer).map(|at| from + at + closer.len());
        self.unclosed = end.is_none().then_some((closer, style));
        (style, end.unwrap_or(text.len()))
    }
}

/// A string ends with its line at the latest, so that a stray quote colours no more than that.
fn string_length(text: &str, quote: char, has_escapes: bool) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        } else if c == '\\' && has_escapes {
            chars.next();
        }
    }
    text.len()
}

fn variable_length(text: &str) -> usize {
    let name = &text[1..];
    1 + match name.chars().next() {
        Some('{') => name.find('}').map_or(name.len(), |at| at + 1),
        Some('?' | '#' | '@' | '*' | '!' | '$') => 1,
        _ => name.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(name.len()),
    }
}

fn diff_style(line: &str) -> Style {
    match line.chars().next() {
        _ if line.starts_with("+++ ") || line.starts_with("--- ") => Style::BOLD,
        Some('+') => Style::PLAIN.coloured(Colour::Green),
        Some('-') => Style::PLAIN.coloured(Colour::Red),
        Some('@') => Style::PLAIN.coloured(Colour::Cyan),
        _ => Style::PLAIN,
    }
}
