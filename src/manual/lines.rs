//! The one shape that man, mdoc and `--help` text are all read into: indented paragraphs, some of
//! which are tags for the deeper ones after them.

use serde::{Deserialize, Serialize};

use super::options::is_option_tag;

/// Stands in a tag where italics begin, since `-O` and its `level` may have nothing else between them.
pub const PLACEHOLDER: char = '\u{1}';
const LONGEST_TAG: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Section,
    Subsection,
    Tag,
    Text,
    /// One line of an example or a table.
    Verbatim,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "(Kind, u16, String)", into = "(Kind, u16, String)")]
pub struct Line {
    pub kind: Kind,
    pub indent: u16,
    pub text: String,
}

impl From<(Kind, u16, String)> for Line {
    fn from((kind, indent, text): (Kind, u16, String)) -> Self {
        Self { kind, indent, text }
    }
}

impl From<Line> for (Kind, u16, String) {
    fn from(line: Line) -> Self {
        (line.kind, line.indent, line.text)
    }
}

impl Line {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Section | Kind::Subsection)
    }

    pub fn shown(&self) -> String {
        self.text.replace(PLACEHOLDER, "")
    }
}

/// Sections whose mentions of options say nothing about this program's own.
pub fn is_aside(section: &str) -> bool {
    let asides =
        ["EXAMPLE", "SEE ALSO", "AUTHOR", "HISTORY", "STANDARDS", "COPYRIGHT", "ENVIRONMENT"];
    asides.iter().any(|aside| section.to_uppercase().starts_with(aside))
}

pub fn is_synopsis(section: &str) -> bool {
    ["SYNOPSIS", "USAGE", "SYNTAX"].iter().any(|name| section.eq_ignore_ascii_case(name))
}

/// Finds the tags that a page shows only by its layout, and tidies the white space.
pub fn settle(raw: Vec<Line>) -> Vec<Line> {
    let mut lines = Vec::with_capacity(raw.len());
    let mut raw = raw.into_iter().filter(|line| !tidy(&line.text, false).is_empty()).peekable();
    // The indentation of a tag whose description stands level with it.
    let (mut level_tag, mut has_entries, mut in_synopsis) = (None, true, false);
    while let Some(mut line) = raw.next() {
        if line.kind == Kind::Section {
            let name = tidy(&line.text, false);
            in_synopsis = is_synopsis(&name);
            has_entries = !is_aside(&name) && !in_synopsis;
        }
        let leads_deeper =
            raw.peek().is_some_and(|next| next.indent > line.indent && !next.is_heading());
        let text = line.text.trim().to_owned();
        let mut description = None;
        if line.kind == Kind::Subsection && is_option_tag(&text) {
            line.kind = Kind::Text;
        }
        // Some pages paste the program's help into their synopsis.
        let is_pasted = in_synopsis
            && line.kind == Kind::Verbatim
            && text.starts_with('-')
            && split_entry(&text).1.is_some();
        if is_pasted || (has_entries && matches!(line.kind, Kind::Text | Kind::Verbatim)) {
            let (tag, rest) = split_entry(&text);
            let reads_as_tag = !tag.ends_with(['.', ':']) || tag.ends_with("...");
            if is_option_tag(tag) && (rest.is_some() || line.kind == Kind::Text || leads_deeper) {
                (line.kind, line.text, description) = (Kind::Tag, tag.to_owned(), rest);
            } else if leads_deeper
                && line.kind == Kind::Text
                && reads_as_tag
                && text.len() < LONGEST_TAG
            {
                line.kind = Kind::Tag;
            }
            if line.kind == Kind::Tag {
                level_tag = (!leads_deeper && rest.is_none()).then_some(line.indent);
            } else if level_tag.is_some_and(|indent| indent <= line.indent) {
                line.indent = line.indent.saturating_add(1);
            }
        } else {
            level_tag = None;
        }
        let indent = line.indent.saturating_add(1);
        line.text = tidy(&line.text, line.kind == Kind::Tag || !has_entries);
        lines.push(line);
        lines.extend(description.map(|text| Line {
            kind: Kind::Text,
            indent,
            text: tidy(text, false),
        }));
    }
    lines
}

/// Splits `-a, --all   show everything` at its gap.
pub fn split_entry(text: &str) -> (&str, Option<&str>) {
    let gaps = text.match_indices(['\t', ' ']).map(|(at, _)| at).take(LONGEST_TAG);
    let is_gap = |at: &usize| {
        (text[*at..].starts_with('\t') || text[*at..].starts_with("  "))
            && !text[*at..].trim_start().starts_with('-')
    };
    match gaps.into_iter().find(is_gap) {
        Some(at) => (text[..at].trim_end(), Some(text[at..].trim_start_matches([' ', '\t', ':']))),
        None => (text, None),
    }
}

fn tidy(text: &str, keeps_placeholders: bool) -> String {
    let is_kept = |c: &char| {
        !c.is_control() || c.is_whitespace() || (keeps_placeholders && *c == PLACEHOLDER)
    };
    let kept: String = text.chars().filter(is_kept).collect();
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}
