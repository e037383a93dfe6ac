//! Splitting a reply into lines of text and fenced blocks, as loosely as models write them.

use crate::text::dedent;

#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Line(&'a str),
    Block(Block),
}

#[derive(Debug, PartialEq)]
pub struct Block {
    /// In lower case.
    pub label: String,
    pub body: String,
    pub is_closed: bool,
}

struct Fence<'a> {
    before: &'a str,
    marks: &'a str,
    after: &'a str,
}

/// The first run of three or more backticks in a line, or of tildes at its start.
fn fence(line: &str) -> Option<Fence<'_>> {
    let indent = line.len() - line.trim_start().len();
    let (start, mark) =
        if line[indent..].starts_with("~~~") { (indent, '~') } else { (line.find("```")?, '`') };
    let (before, rest) = line.split_at(start);
    let (marks, after) = rest.split_at(rest.len() - rest.trim_start_matches(mark).len());
    Some(Fence { before, marks, after })
}

pub fn split(reply: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut lines = reply.lines();
    let mut carried = None;
    while let Some(line) = carried.take().or_else(|| lines.next()) {
        let Some(open) = fence(line) else {
            parts.push(Part::Line(line));
            continue;
        };
        let is_quoted = open.before.trim() == ">";
        parts.extend(
            (!is_quoted && !open.before.trim().is_empty()).then_some(Part::Line(open.before)),
        );
        let (info, is_one_line) =
            open.after.split_once(open.marks).map_or((open.after, None), |(i, r)| (i, Some(r)));
        let (label, first) = label_and_code(info.trim(), is_one_line.is_some());
        let mut body: Vec<_> = first.into_iter().collect();
        let mut rest = is_one_line;
        let mut here_document = None;
        while rest.is_none() {
            let Some(line) = lines.next() else { break };
            let line =
                if is_quoted { line.trim_start().strip_prefix('>').unwrap_or(line) } else { line };
            // A fence inside a here-document is part of the file being written.
            let closing =
                fence(line).filter(|close| here_document.is_none() && closes(close, &open));
            match closing {
                Some(close) => {
                    body.push(close.before);
                    rest = Some(close.after);
                }
                None => body.push(line),
            }
            here_document = match here_document {
                Some(delimiter) => Some(delimiter).filter(|delimiter| line.trim() != *delimiter),
                None => {
                    delimiter(line).filter(|end| lines.clone().any(|later| later.trim() == *end))
                }
            };
        }
        let body = dedent(&body.join("\n")).trim().to_owned();
        parts.push(Part::Block(Block { label, body, is_closed: rest.is_some() }));
        carried = rest.filter(|rest| !rest.trim().is_empty());
    }
    parts
}

fn closes(close: &Fence<'_>, open: &Fence<'_>) -> bool {
    let is_alone = close.before.trim().is_empty();
    let is_last = close.after.trim().is_empty();
    close.marks.starts_with(open.marks) && (is_alone || is_last)
}

/// What follows an opening fence is a label, or the command itself, or both.
fn label_and_code(info: &str, is_one_line: bool) -> (String, Option<&str>) {
    let (first, rest) = info.split_once(char::is_whitespace).unwrap_or((info, ""));
    let label = first
        .trim_matches(['{', '}', '.'])
        .split([':', ','])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_attribute =
        rest.starts_with('{') || rest.split(' ').next().is_some_and(|w| w.contains("=\""));
    match rest.trim() {
        "" if !is_one_line => (label, None),
        "script" | "command" | "session" => (label, None),
        _ if is_attribute && !is_one_line => (label, None),
        code if is_shell_label(&label) && !code.is_empty() && !code.starts_with('-') => {
            (label, Some(code))
        }
        _ => (String::new(), Some(info)),
    }
}

pub fn is_shell_label(label: &str) -> bool {
    let labels = "bash sh zsh fish ksh shell console terminal command shellscript shell-script";
    labels.split(' ').any(|known| known == label) || label.ends_with("session")
}

/// The word that ends a here-document which this line opens.
pub fn delimiter(line: &str) -> Option<&str> {
    let after = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    after.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}
