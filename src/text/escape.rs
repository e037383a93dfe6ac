//! Making untrusted text safe for a terminal: escape sequences are removed, or shown for what they are.

use std::borrow::Cow;

/// Whether a character acts on the terminal, reorders text or takes no room, instead of showing.
pub fn is_hidden(c: char) -> bool {
    let invisible = matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
    );
    (c.is_control() && c != '\n' && c != '\t') || is_bidirectional(c) || invisible
}

fn is_bidirectional(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out hidden characters, for text of which every byte matters, such as a command.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| match c {
        '\r' => "\\r".to_owned(),
        _ if !is_hidden(c) => c.to_string(),
        _ if c.is_ascii() => format!("\\x{:02x}", u32::from(c)),
        _ => c.escape_unicode().to_string(),
    };
    Cow::Owned(text.chars().map(spell).collect())
}

/// Removes escape sequences, and control characters other than line feed and tab.
pub fn strip(text: &str) -> String {
    Stripper::default().push(text)
}

/// Removes only colour codes, and leaves anything stranger to be seen and judged.
pub fn strip_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':');
        match rest.strip_prefix('m') {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\x1b[", piece]),
        }
    }
    plain
}

/// [`strip`] for a stream, in which a sequence can be split between pieces.
#[derive(Default)]
pub struct Stripper {
    parser: vte::Parser,
}

impl Stripper {
    pub fn push(&mut self, text: &str) -> String {
        let mut kept = Printable(String::with_capacity(text.len()));
        for line in text.split_inclusive('\n') {
            self.parser.advance(&mut kept, line.trim_end_matches('\n').as_bytes());
            if line.ends_with('\n') {
                // A sequence that never ends must not swallow the rest of the answer.
                self.parser = vte::Parser::new();
                kept.0.push('\n');
            }
        }
        kept.0
    }
}

struct Printable(String);

impl vte::Perform for Printable {
    fn print(&mut self, c: char) {
        // An override shows letters in another order than they are copied. Right-to-left text needs none.
        if !c.is_control() && !matches!(c, '\u{202d}' | '\u{202e}') {
            self.0.push(c);
        }
    }

    fn execute(&mut self, byte: u8) {
        if byte == b'\t' {
            self.0.push('\t');
        }
    }
}

/// The same JSON, with the hidden characters that it may hold raw written as escapes.
pub fn in_json(json: &str) -> String {
    let escaped = |c: char| match is_hidden(c) {
        true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => c.to_string(),
    };
    json.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_are_removed_even_when_split() {
        let text = "a\x1b[31mb\x1b]52;c;ZXZpbA==\x07c\r\u{9b}\td\n\x1b]0;open\n中";
        assert_eq!(strip(text), "abc\td\n\n中");
        let mut stripper = Stripper::default();
        let pieces: String = text.chars().map(|c| stripper.push(&c.to_string())).collect();
        assert_eq!(pieces, strip(text));
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(visible("a\x1b[2K\rb\u{202e}c\n中"), "a\\x1b[2K\\rb\\u{202e}c\n中");
    }

    #[test]
    fn only_colours_count_as_decoration() {
        assert_eq!(strip_colours("\x1b[1;32mls\x1b[0m \x1b[2K"), "ls \x1b[2K");
    }
}
