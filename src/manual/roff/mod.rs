//! Reads man and mdoc source for its words and its indentation. It is no typesetter: a page's own
//! macros are not expanded, so no page can make it loop.

mod escapes;
mod man;
mod mdoc;

use escapes::Escapes;

use super::lines::{self, Kind, Line};

/// The file that a page which is only a pointer names.
pub fn redirect(source: &str) -> Option<&str> {
    let mut requests = source.lines().filter(|line| !line.is_empty() && !line.starts_with(".\\\""));
    requests.next()?.strip_prefix(".so ").map(str::trim).filter(|_| requests.next().is_none())
}

pub fn read(source: &str) -> Vec<Line> {
    let mut reader = Reader::default();
    let source = source.replace("\r\n", "\n").replace("\\\n", "");
    let mut input = source.lines();
    while let Some(line) = input.next() {
        reader.line(line, &mut input);
    }
    reader.end_paragraph();
    lines::settle(reader.lines)
}

#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    escapes: Escapes,
    paragraph: String,
    /// The next input line makes one of these on its own.
    awaited: Option<Kind>,
    /// For each open indented block, whether a tag's description was being read when it began.
    blocks: Vec<bool>,
    in_description: bool,
    is_verbatim: bool,
    /// The next text follows with no space.
    joins: bool,
    /// Whether the `.el` of the last `.ie` applies.
    otherwise: bool,
    mdoc: mdoc::State,
}

impl Reader {
    fn line<'a>(&mut self, mut line: &'a str, input: &mut impl Iterator<Item = &'a str>) {
        loop {
            let Some(request) = line.strip_prefix(['.', '\'']) else { return self.text_line(line) };
            let request = request.trim_start();
            let (name, rest) =
                request.split_at(request.find([' ', '\t', '\\']).unwrap_or(request.len()));
            let rest = rest.trim_start();
            let (holds, body) = match name {
                "if" | "ie" => condition(rest),
                "el" => (self.otherwise, rest),
                "de" | "de1" | "am" | "ig" => {
                    let end = rest.split_whitespace().nth(usize::from(name != "ig")).unwrap_or(".");
                    input.find(|line| {
                        line.strip_prefix('.').is_some_and(|line| line.trim().starts_with(end))
                    });
                    return;
                }
                _ => return self.request(name, rest),
            };
            if name == "ie" {
                self.otherwise = !holds;
            }
            if !holds {
                return skip_block(body, input);
            }
            line = body.trim_start_matches("\\{").trim_start();
            if line.is_empty() {
                return;
            }
        }
    }

    fn request(&mut self, name: &str, rest: &str) {
        match name {
            "ds" => self.escapes.define(rest),
            "br" | "sp" | "bp" if self.awaited.is_none() => self.end_paragraph(),
            "nf" | "EX" | "TS" | "Vb" | "fi" | "EE" | "TE" | "Ve" => {
                self.end_paragraph();
                self.is_verbatim = matches!(name, "nf" | "EX" | "TS" | "Vb");
            }
            _ if mdoc::is_macro(name) => self.mdoc_macro(name, &arguments(rest)),
            _ => self.man_macro(name, &arguments(rest)),
        }
    }

    fn text_line(&mut self, line: &str) {
        if self.awaited.is_none() && (line.is_empty() || line.starts_with(' ')) {
            self.end_paragraph();
        }
        if !line.is_empty() {
            self.add(line);
            self.end_input_line();
        }
    }

    fn add(&mut self, source: &str) {
        if !std::mem::take(&mut self.joins) && !self.paragraph.is_empty() {
            self.paragraph.push(' ');
        }
        self.joins = self.escapes.render(source, &mut self.paragraph);
    }

    fn end_input_line(&mut self) {
        let is_whole = self.awaited.is_some() || self.is_verbatim;
        if is_whole && !self.joins && !self.mdoc.is_extended && !self.paragraph.is_empty() {
            self.end_paragraph();
        }
    }

    fn end_paragraph(&mut self) {
        let awaited = self.awaited.take();
        let kind = awaited.unwrap_or(if self.is_verbatim { Kind::Verbatim } else { Kind::Text });
        let indent = u16::try_from(self.blocks.len() * 2 + usize::from(self.in_description));
        let text = std::mem::take(&mut self.paragraph);
        if !text.is_empty() {
            self.lines.push(Line { kind, indent: indent.unwrap_or(u16::MAX), text });
        }
        self.in_description |= kind == Kind::Tag;
    }

    fn start_heading(&mut self, kind: Kind, words: &[String]) {
        self.end_paragraph();
        self.blocks.clear();
        (self.in_description, self.is_verbatim, self.awaited) = (false, false, Some(kind));
        self.add(&words.join(" "));
        self.end_input_line();
    }

    fn start_tag(&mut self) {
        self.end_paragraph();
        (self.in_description, self.awaited) = (false, Some(Kind::Tag));
    }

    fn open_block(&mut self) {
        self.end_paragraph();
        self.blocks.push(std::mem::take(&mut self.in_description));
    }

    fn close_block(&mut self) {
        self.end_paragraph();
        self.in_description = self.blocks.pop().unwrap_or(false);
    }
}

/// Whether a condition holds on a terminal under groff, and the text that it governs.
fn condition(text: &str) -> (bool, &str) {
    let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |text| (true, text));
    let (holds, body) =
        match text.strip_prefix('\'').map(|rest| rest.splitn(3, '\'').collect::<Vec<_>>()) {
            Some(parts) if parts.len() == 3 => (parts[0] == parts[1], parts[2]),
            _ => {
                let word = text.split([' ', '\t']).next().unwrap_or(text);
                let (test, body) = text.split_at(word.find("\\{").unwrap_or(word.len()));
                (matches!(test, "n" | "\\n(.g" | "\\n[.g]" | "1"), body)
            }
        };
    (holds != is_negated, body.trim_start())
}

fn skip_block<'a>(first: &'a str, input: &mut impl Iterator<Item = &'a str>) {
    let mut open = 0;
    for line in [first].into_iter().chain(input) {
        open = (open + line.matches("\\{").count()).saturating_sub(line.matches("\\}").count());
        if open == 0 {
            return;
        }
    }
}

/// A macro's arguments, with their quotes removed and their escapes left.
fn arguments(text: &str) -> Vec<String> {
    let (mut all, mut chars) = (Vec::new(), text.chars().peekable());
    loop {
        while chars.next_if(|c| *c == ' ' || *c == '\t').is_some() {}
        if chars.peek().is_none() {
            return all;
        }
        let (is_quoted, mut argument) = (chars.next_if_eq(&'"').is_some(), String::new());
        while let Some(c) = chars.next() {
            match c {
                '\\' if chars.next_if_eq(&'"').is_some() => {
                    all.extend((!argument.is_empty()).then_some(argument));
                    return all;
                }
                '\\' => argument.extend([c].into_iter().chain(chars.next())),
                '"' if is_quoted && chars.next_if_eq(&'"').is_none() => break,
                ' ' | '\t' if !is_quoted => break,
                _ => argument.push(c),
            }
        }
        all.push(argument);
    }
}

#[cfg(test)]
mod tests;
