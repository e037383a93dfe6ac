//! Finding here-documents, which the grammar follows in only a few of the places where a shell does.
//!
//! The grammar then sees each as a plain `<`, with no body. The parser checks that it has found
//! that `<` where this scan did, and otherwise takes every line for a command.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct HereDocument {
    /// `<<` or `<<-`.
    pub operator: Range<usize>,
    pub body: Range<usize>,
    /// Where the line of its delimiter ends. `None` if that is missing, or its place is in doubt.
    pub end: Option<usize>,
    /// Nothing in its body is expanded.
    pub is_quoted: bool,
    delimiter: String,
}

/// What the scan is inside.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Subshell,
    Substitution,
    Backticks,
    DoubleQuotes,
    Expansion,
    Arithmetic,
}

#[derive(Default)]
struct Scanner<'a> {
    code: &'a str,
    at: usize,
    open: Vec<Context>,
    found: Vec<HereDocument>,
    /// For those whose bodies are yet to come: how deep in substitutions each was opened.
    pending: Vec<usize>,
}

pub fn find(code: &str) -> Vec<HereDocument> {
    let mut scanner = Scanner { code, ..Scanner::default() };
    let has_any = code.contains("<<");
    while has_any && scanner.at < code.len() {
        scanner.step();
    }
    scanner.found
}

/// The expansions and substitutions in a body that is not quoted.
pub fn expansions(body: &str) -> Vec<&str> {
    let (mut scanner, mut pieces) = (Scanner { code: body, ..Scanner::default() }, Vec::new());
    while scanner.at < body.len() {
        let start = scanner.at;
        match body.as_bytes()[start..] {
            [b'\\', ..] => scanner.at += 2,
            [b'$', b'(' | b'{', ..] | [b'`', ..] => {
                scanner.step();
                while !scanner.open.is_empty() && scanner.at < body.len() {
                    scanner.step();
                }
                pieces.push(&body[start..body.ceil_char_boundary(scanner.at)]);
            }
            // bash's old form of arithmetic.
            [b'$', b'[', ..] => return [pieces, vec![&body[start..]]].concat(),
            _ => scanner.at += 1,
        }
    }
    pieces
}

impl Scanner<'_> {
    fn step(&mut self) {
        use Context::{Arithmetic, Backticks, DoubleQuotes, Expansion, Subshell, Substitution};
        let (before, rest) = self.code.as_bytes().split_at(self.at);
        let starts_word = before.last().is_none_or(|last| b" \t\n;&|(".contains(last));
        match (self.open.last(), rest) {
            (_, [b'\\', ..]) => self.at += 2,
            (Some(Backticks), [b'`', ..])
            | (Some(DoubleQuotes), [b'"', ..])
            | (Some(Expansion), [b'}', ..])
            | (Some(Subshell | Substitution | Arithmetic), [b')', ..]) => {
                self.open.pop();
                self.at += 1;
            }
            (_, [b'`', ..]) => self.enter(Backticks, 1),
            (_, [b'$', b'(', b'(', ..]) => self.enter(Arithmetic, 2),
            (_, [b'$', b'(', ..]) => self.enter(Substitution, 2),
            (_, [b'$', b'{', ..]) => self.enter(Expansion, 2),
            (Some(DoubleQuotes), _) => self.at += 1,
            (_, [b'"', ..]) => self.enter(DoubleQuotes, 1),
            (Some(Arithmetic), [b'(', ..]) => self.enter(Arithmetic, 1),
            (Some(Arithmetic | Expansion), _) => self.at += 1,
            (_, [b'(', b'(', ..]) => self.enter(Arithmetic, 1),
            (_, [b'(', ..]) => self.enter(Subshell, 1),
            (_, [b'\'', ..]) => self.single_quotes(before.ends_with(b"$")),
            (_, [b'#', ..]) if starts_word => self.at = self.end_of_line(),
            (_, [b'<', b'<', b'<', ..]) => self.at += 3,
            (_, [b'<', b'<', ..]) => self.operator(),
            (_, [b'\n', ..]) => self.bodies(),
            _ => self.at += 1,
        }
    }

    fn enter(&mut self, context: Context, length: usize) {
        self.open.push(context);
        self.at += length;
    }

    fn depth(&self) -> usize {
        self.open.iter().filter(|context| **context != Context::Subshell).count()
    }

    fn end_of_line(&self) -> usize {
        self.code[self.at..].find('\n').map_or(self.code.len(), |length| self.at + length)
    }

    fn single_quotes(&mut self, has_escapes: bool) {
        self.at += 1;
        while let Some(byte) = self.code.as_bytes().get(self.at) {
            self.at += if has_escapes && *byte == b'\\' { 2 } else { 1 };
            if *byte == b'\'' {
                break;
            }
        }
    }

    fn operator(&mut self) {
        let length = if self.code[self.at..].starts_with("<<-") { 3 } else { 2 };
        let operator = self.at..self.at + length;
        let rest = self.code[operator.end..].trim_start_matches([' ', '\t']);
        let mut quote = None;
        let ends_word = |c: char| {
            match quote {
                Some(open) => quote = (c != open).then_some(open),
                None => quote = Some(c).filter(|c| "'\"".contains(*c)),
            }
            quote.is_none() && " \t\n;&|<>()".contains(c)
        };
        let written = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
        self.at = self.code.len() - rest.len() + written.len();
        // Shells differ on what these make of a delimiter, and no line is a line feed.
        let unquoted = shlex::split(written).filter(|_| !written.contains(['$', '`']));
        let delimiter = unquoted.and_then(|mut words| words.pop()).unwrap_or("\n".into());
        let is_quoted = written.contains(['\'', '"', '\\']);
        self.found.push(HereDocument { operator, body: 0..0, end: None, is_quoted, delimiter });
        self.pending.push(self.depth());
    }

    /// At the end of a line.
    fn bodies(&mut self) {
        let first = self.found.len() - self.pending.len();
        for (index, depth) in (first..).zip(std::mem::take(&mut self.pending)) {
            if depth == self.depth() {
                self.body(index);
            }
        }
        self.at += 1;
    }

    /// From the end of one line to that of the delimiter's.
    fn body(&mut self, index: usize) {
        let (start, mut line) = (self.at + 1, String::new());
        let mut line_start = start;
        while self.at < self.code.len() {
            self.at += 1;
            let end = self.end_of_line();
            let document = &mut self.found[index];
            let tabs: &[char] = if document.operator.len() == 3 { &['\t'] } else { &[] };
            line.push_str(self.code[self.at..end].trim_start_matches(tabs));
            self.at = end;
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            if backslashes % 2 == 1 && !document.is_quoted {
                line.pop();
            } else if line == document.delimiter {
                (document.body, document.end) = (start..line_start, Some(end));
                return;
            } else {
                (line_start, line) = (end + 1, String::new());
            }
        }
    }
}
