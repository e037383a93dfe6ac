//! Telling inline markup from globs, identifiers, paths and shell escapes.
//!
//! The rules are stricter than CommonMark's: a stray asterisk costs little, and a lost one changes
//! a command.

use unicode_width::UnicodeWidthChar;

use super::canvas::Style;
use super::opening::run_of;

/// A span that is still open after so much is shown as written.
const HELD_BYTES: usize = 512;

pub enum Span<'a> {
    Literal(&'a str),
    /// Text that is literal once the backslashes before its asterisks are gone.
    Starred(&'a str),
    Code(&'a str),
    /// The backticks that start code too long to hold.
    LongCode(&'a str),
    Styled(Style, &'a str),
    Link {
        text: &'a str,
        target: &'a str,
    },
}

/// What came before, as far as it matters.
#[derive(Default)]
pub struct Before {
    /// `None` at the start of a word.
    last: Option<char>,
    starts_with_dash: bool,
    is_option: bool,
    follows_option: bool,
    is_windows_path: bool,
}

impl Before {
    pub fn note(&mut self, c: char) {
        if c.is_whitespace() {
            if self.last.is_some() {
                *self = Self { follows_option: self.is_option, ..Self::default() };
            }
            return;
        }
        self.starts_with_dash |= self.last.is_none() && c == '-';
        self.is_option |= self.starts_with_dash && c.is_ascii_alphabetic();
        self.is_windows_path |= self.last == Some('\\') && c.is_alphanumeric();
        self.last = Some(c);
    }

    /// Whether `*word*` here is more likely a pattern, as after `-name` or a quotation mark.
    fn expects_pattern(&self) -> bool {
        self.last.map_or(self.follows_option, |c| c == '\'' || c == '"')
    }
}

enum Miss {
    /// More text is needed to tell.
    Undecided,
    NotMarkup,
}

type Found<T> = Result<T, Miss>;

fn require(condition: bool) -> Found<()> {
    if condition { Ok(()) } else { Err(Miss::NotMarkup) }
}

/// The span that the text starts with, and its length. `None` while that is undecided.
pub fn first<'a>(text: &'a str, before: &Before, has_ended: bool) -> Option<(Span<'a>, usize)> {
    let source = Source { text, has_ended };
    let c = text.chars().next()?;
    let (found, literal_length) = match c {
        '`' => (source.code(), run_of(c, text)),
        '*' | '_' | '~' => (source.emphasis(c, before), run_of(c, text)),
        '[' => (source.link(0, before), 1),
        '!' => (source.link(1, before), 1),
        '\\' => (source.escape(before), 1),
        _ => (Err(Miss::NotMarkup), c.len_utf8()),
    };
    let literal = &text[..literal_length];
    match found {
        Ok(found) => Some(found),
        Err(Miss::Undecided) if text.len() <= HELD_BYTES => None,
        Err(Miss::Undecided) if c == '`' => Some((Span::LongCode(literal), literal_length)),
        Err(_) => Some((Span::Literal(literal), literal_length)),
    }
}

/// The length of the code span that a whole text starts with, or else of its backticks.
pub fn code_length(text: &str) -> usize {
    Source { text, has_ended: true }.code_end(0).unwrap_or_else(|_| run_of('`', text))
}

struct Source<'a> {
    text: &'a str,
    has_ended: bool,
}

impl<'a> Source<'a> {
    /// The end of the line reads as a space.
    fn char_at(&self, at: usize) -> Found<char> {
        self.text[at..].chars().next().or(self.has_ended.then_some(' ')).ok_or(Miss::Undecided)
    }

    fn char_before(&self, at: usize) -> Option<char> {
        self.text[..at].chars().next_back().filter(|c| !c.is_whitespace())
    }

    fn find(&self, from: usize, wanted: &[u8]) -> Found<usize> {
        let found = self.text.as_bytes()[from..].iter().position(|byte| wanted.contains(byte));
        let miss = if self.has_ended { Miss::NotMarkup } else { Miss::Undecided };
        found.map(|offset| from + offset).ok_or(miss)
    }

    fn run_end(&self, mark: char, at: usize) -> Found<usize> {
        let end = at + run_of(mark, &self.text[at..]);
        self.char_at(end).map(|_| end)
    }

    fn code_end(&self, start: usize) -> Found<usize> {
        let mut end = self.run_end('`', start)?;
        let ticks = end - start;
        loop {
            let at = self.find(end, b"`")?;
            end = self.run_end('`', at)?;
            if end - at == ticks {
                return Ok(end);
            }
        }
    }

    fn code(&self) -> Found<(Span<'a>, usize)> {
        let (ticks, end) = (run_of('`', self.text), self.code_end(0)?);
        let code = &self.text[ticks..end - ticks];
        // Blank code would be invisible without its backticks.
        if code.trim().is_empty() {
            return Ok((Span::Literal(&self.text[..end]), end));
        }
        let unpadded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
        Ok((Span::Code(unpadded.unwrap_or(code)), end))
    }

    fn emphasis(&self, mark: char, before: &Before) -> Found<(Span<'a>, usize)> {
        let opener = self.run_end(mark, 0)?;
        require(opens(mark, opener, before.last, self.char_at(opener)?))?;
        require(opener > 1 || !before.expects_pattern())?;
        let (closer, end) = self.closer(mark, opener)?;
        let marks = opener.min(closer);
        let inner = &self.text[marks..end - marks];
        let is_one_word = inner.chars().all(|c| c.is_ascii_graphic());
        let style = match (mark, marks) {
            // `__init__` and `*name.*`.
            ('_', 2..) if is_one_word => return Err(Miss::NotMarkup),
            ('*', 1) if is_one_word && inner.ends_with('.') => return Err(Miss::NotMarkup),
            ('~', _) => Style::STRUCK,
            (_, 1) => Style::ITALIC,
            (_, 2) => Style::BOLD,
            _ => Style::BOLD.and(Style::ITALIC),
        };
        Ok((Span::Styled(style, inner), end))
    }

    /// The length and the end of the run of marks that closes the opening one.
    fn closer(&self, mark: char, opener: usize) -> Found<(usize, usize)> {
        let (mut unclosed, mut end) = (opener, opener);
        loop {
            let at = self.find(end, &[mark as u8, b'`'])?;
            if self.text[at..].starts_with('`') {
                end = match self.code_end(at) {
                    Err(Miss::NotMarkup) => self.run_end('`', at)?,
                    found => found?,
                };
                continue;
            }
            end = self.run_end(mark, at)?;
            let (run, last, next) = (end - at, self.char_before(at), self.char_at(end)?);
            if self.closes(mark, at, end)? {
                if run == unclosed || run == opener {
                    return Ok((run, end));
                }
                require(run < unclosed)?;
                unclosed -= run;
            } else if run == opener {
                // Only an identifier's underscore may stand between two like it.
                require(mark == '_' && run == 1 && last.is_some() && next.is_alphanumeric())?;
            } else if opens(mark, run, last, next) {
                unclosed += run;
            }
        }
    }

    fn closes(&self, mark: char, start: usize, end: usize) -> Found<bool> {
        let Some(last) = self.char_before(start).filter(|c| !matches!(c, '/' | '\\')) else {
            return Ok(false);
        };
        let is_weak = mark == '_' || end - start == 1;
        Ok(match self.char_at(end)? {
            // `*test*.py`, `_build_/`.
            '.' if is_weak => !self.char_at(end + 1)?.is_alphanumeric(),
            '/' | '[' if is_weak => false,
            next if is_weak => !next.is_alphanumeric() && !matches!(last, '-' | '_' | '='),
            // `**r**ecursive`, but not `**kwargs and x**y`.
            next if next.is_alphabetic() && !self.text[..start].contains(' ') => true,
            next => !(next.is_ascii_alphanumeric() && last.is_ascii_alphanumeric()),
        })
    }

    /// A link, or an image if its bracket is the second character.
    fn link(&self, bracket: usize, before: &Before) -> Found<(Span<'a>, usize)> {
        // `handlers[name](a.b)` is a call.
        require(!before.last.is_some_and(|c| c.is_ascii_alphanumeric() || c == ']'))?;
        require(self.char_at(bracket)? == '[' && self.char_at(bracket + 1)? != ' ')?;
        let close = self.find(bracket + 1, b"[]")?;
        require(self.char_at(close)? == ']' && self.char_at(close + 1)? == '(')?;
        let (mut depth, mut end) = (1, close + 2);
        while depth > 0 {
            end = self.find(end, b"()")? + 1;
            depth += if self.text[..end].ends_with('(') { 1 } else { -1 };
        }
        let (text, target) = (&self.text[bracket + 1..close], &self.text[close + 2..end - 1]);
        let address = target.split_once(" \"").map_or(target, |(address, _title)| address);
        // `[0-9](.*)` is a pattern.
        let is_path = address.contains(['.', '/', '#', ':'])
            && address.contains(char::is_alphanumeric)
            && !address.contains(['*', '|', '\\', '[']);
        require(!address.contains(' ') && (is_path || address.contains("://")))?;
        Ok((Span::Link { text, target }, end))
    }

    /// A backslash goes only where it holds off markup and a shell would have no use for it.
    fn escape(&self, before: &Before) -> Found<(Span<'a>, usize)> {
        let is_in_path = before.is_windows_path || matches!(before.last, Some(':' | '.'));
        let kept = || Ok((Span::Literal(&self.text[..2]), 2));
        match self.char_at(1)? {
            '`' | '_' if !is_in_path => Ok((Span::Literal(&self.text[1..2]), 2)),
            '*' => match self.escaped_emphasis(before) {
                Err(Miss::NotMarkup) => kept(),
                found => found,
            },
            '`' | '_' | '\\' | '[' | '~' => kept(),
            _ => Err(Miss::NotMarkup),
        }
    }

    /// `\*these\*`, but not `\*.log` or `2 \* 3`.
    fn escaped_emphasis(&self, before: &Before) -> Found<(Span<'a>, usize)> {
        require(before.last.is_none_or(is_boundary) && !before.expects_pattern())?;
        let stars_end = |mut at: usize| {
            while self.char_at(at)? == '\\' && self.char_at(at + 1)? == '*' {
                at += 2;
            }
            Ok(at)
        };
        let opener = stars_end(0)?;
        require(self.char_at(opener)?.is_alphanumeric())?;
        let closer = self.find(opener, b"\\")?;
        let end = stars_end(closer)?;
        require(end - closer == opener && self.closes('*', closer, end)?)?;
        Ok((Span::Starred(&self.text[..end]), end))
    }
}

/// Whether a word can start right after this character.
fn is_boundary(c: char) -> bool {
    matches!(c, '(' | '[' | '"' | '\'') || !(c.is_ascii() || c.is_alphanumeric())
}

fn opens(mark: char, run: usize, last: Option<char>, next: char) -> bool {
    let starts_word = last.is_none_or(is_boundary);
    match (mark, run) {
        // Chinese puts no space before emphasis.
        ('*', 2 | 3) | ('~', 2) => {
            let is_apart = |c: char| c.width() == Some(2) || matches!(c, ':' | ',' | '/' | '-');
            let may_be_glob = last == Some('/') && !next.is_alphanumeric();
            (starts_word || last.is_some_and(is_apart)) && !may_be_glob && !next.is_whitespace()
        }
        ('*', 1) | ('_', 1..=3) => {
            starts_word && (next.is_alphanumeric() || matches!(next, '`' | '"' | '“' | '('))
        }
        _ => false,
    }
}
