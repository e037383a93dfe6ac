//! INI text to sections and entries, each with its line number.
//!
//! The `ini` crate reports no positions, and lets a repeated name replace the earlier one. So it is
//! given one entry at a time.

use std::path::Path;

use ini::configparser::ini::Ini;

use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Section {
    pub name: String,
    pub line: usize,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    /// The value as written, comments and quotes included: its first line and the indented ones.
    lines: Vec<(usize, String)>,
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Section>> {
    let (mut sections, mut parser) = (Vec::<Section>::new(), Ini::new_cs());
    parser.set_inline_comment_symbols(Some(&[]));
    // A line goes on with the entry above if it is indented more deeply.
    let (mut entry_indent, mut blank_lines) = (0, 0);
    for (number, line) in (1..).zip(text.lines()) {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        let fault = |cause, hint| Err(Error::at_line(path, number, cause).hint(hint));
        match (header(content, indent == 0), sections.last_mut()) {
            _ if content.is_empty() => blank_lines += 1,
            _ if content.starts_with([';', '#']) => {}
            // The end of a list that is written as in JSON.
            (_, Some(_)) if content == "]" => {}
            (Some(name), _) => {
                sections.push(Section { name: name.to_owned(), line: number, entries: Vec::new() })
            }
            _ if content.starts_with('[') && indent == 0 => {
                return fault(
                    "this is not a whole section header",
                    "Write it as [name], with only a ; comment after it.",
                );
            }
            (None, None) => {
                return fault(
                    "this line stands before any section",
                    "Put a header such as [default] above it, or start it with ; for a comment.",
                );
            }
            (None, Some(section)) => {
                let blanks =
                    std::iter::repeat_n((0, String::new()), std::mem::take(&mut blank_lines));
                match section.entries.last_mut().filter(|_| indent > entry_indent) {
                    Some(above) => above.lines.extend(blanks.chain([(number, content.to_owned())])),
                    None => {
                        section.entries.push(entry(&mut parser, path, number, content)?);
                        entry_indent = indent;
                    }
                }
            }
        }
    }
    Ok(sections)
}

fn header(content: &str, at_margin: bool) -> Option<&str> {
    let (name, rest) = content.strip_prefix('[')?.split_once(']')?;
    let ends_there = rest.trim().is_empty() || rest.trim_start().starts_with([';', '#']);
    // An indented `[ -f x ]` is a line of a command, and `["a"]` one of a list.
    let is_shell_test = !at_margin && name.starts_with([' ', '"', '\'']);
    (ends_there && !is_shell_test && !name.trim().is_empty()).then(|| name.trim())
}

fn entry(parser: &mut Ini, path: &Path, line: usize, content: &str) -> Result<Entry> {
    let pair =
        parser.read(content.to_owned()).into_iter().flatten().flat_map(|(_, pairs)| pairs).next();
    // The line is never quoted back: it might be a key pasted in the wrong place.
    let Some((key, Some(value))) = pair else {
        return Err(Error::at_line(path, line, "this line is not of the form `key = value`").hint(
            "To go on with the value above, indent the line. For a comment, start it with ;",
        ));
    };
    Ok(Entry { key, line, lines: vec![(line, value)] })
}

impl Entry {
    /// The line on which the value goes on, if it has several.
    pub fn continued_at(&self) -> Option<usize> {
        self.lines.iter().skip(1).map(|(number, _)| *number).find(|number| *number > 0)
    }

    /// The value as it is written, line by line, each with its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.lines.iter().map(|(number, line)| (*number, line.as_str()))
    }

    /// Comments count too, since each form of a value ends at a different one.
    pub fn mentions_variable(&self) -> bool {
        self.lines.iter().any(|(_, line)| line.contains("${"))
    }

    /// The value without comments, and without quotes that enclose the whole of it.
    pub fn text(&self) -> String {
        self.joined(Form::Word)
    }

    /// The same for a sentence or a header, in which `a; b` and `a # b` are text.
    pub fn prose(&self) -> String {
        self.joined(Form::Prose)
    }

    fn joined(&self, form: Form) -> String {
        let lines: Vec<_> = self.lines.iter().map(|(_, line)| plain_value(line, form)).collect();
        lines.join("\n").trim().to_owned()
    }

    /// The items of a list, which commas or line breaks separate. Quotes protect a comma.
    pub fn list(&self) -> Vec<String> {
        let mut items = Vec::new();
        for (_, line) in &self.lines {
            let mut rest = line.as_str();
            while !rest.is_empty() {
                let (item, after) = match quoted_prefix(rest) {
                    Some((item, after)) if after.starts_with(',') || is_comment(after) => {
                        (item, after.strip_prefix(',').unwrap_or_default())
                    }
                    _ => {
                        let items = before_comment(rest, Form::Word);
                        items.split_once(',').unwrap_or((items, ""))
                    }
                };
                items.push(item.trim().to_owned());
                rest = after.trim_start();
            }
        }
        items.retain(|item| !item.is_empty());
        items
    }

    /// The value as a shell command. There `;` is syntax, so only one that stands apart, after
    /// two spaces or a tab and outside quotes, starts a comment.
    pub fn command(&self) -> String {
        let mut quote = None;
        let lines = self.lines.iter().map(|(_, line)| before_command_comment(line, &mut quote));
        let command = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        match quoted_prefix(&command) {
            // Quotes around everything are the INI's own, unless they hold the path of a program.
            Some((inner, "")) if !Path::new(inner).is_file() => inner.to_owned(),
            _ => unwrap_doubled_quotes(&command).unwrap_or(command),
        }
    }
}

/// `"echo "hi {name}""` and `"echo \"hi\""`: quotes put around a command that has its own.
fn unwrap_doubled_quotes(command: &str) -> Option<String> {
    let quote = command.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inner = command[1..].strip_suffix(quote)?;
    let (opening, _) = inner.split_once(quote)?;
    // A quoted program path closes its quote on the last letter of its name.
    if opening.ends_with([' ', '=']) {
        return Some(inner.to_owned());
    }
    opening.ends_with('\\').then(|| inner.replace(&format!("\\{quote}"), &quote.to_string()))
}

/// Splits `"text" rest` into the text and the rest.
fn quoted_prefix(value: &str) -> Option<(&str, &str)> {
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    value[1..].split_once(quote).map(|(inner, rest)| (inner, rest.trim_start()))
}

fn is_comment(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([';', '#'])
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Word,
    Prose,
}

fn plain_value(value: &str, form: Form) -> &str {
    match quoted_prefix(value) {
        Some((inner, rest)) if is_comment(rest) => inner,
        _ => before_comment(value, form),
    }
}

fn before_comment(value: &str, form: Form) -> &str {
    let starts_comment = |(at, mark): &(usize, &str)| {
        let (before, after) = (&value[..*at], &value[at + 1..]);
        let follows_space = before.chars().next_back().is_none_or(char::is_whitespace);
        let precedes_space = after.chars().next().is_none_or(char::is_whitespace);
        match (*mark, form) {
            (";", Form::Word) => follows_space || precedes_space,
            (";", Form::Prose) => follows_space,
            (_, Form::Word) => follows_space && precedes_space,
            (_, Form::Prose) => before.ends_with("  ") || before.ends_with('\t'),
        }
    };
    let end = value.match_indices([';', '#']).find(starts_comment).map_or(value.len(), |m| m.0);
    value[..end].trim_end()
}

fn before_command_comment<'a>(line: &'a str, quote: &mut Option<char>) -> &'a str {
    let mut chars = line.char_indices();
    while let Some((at, c)) = chars.next() {
        let before = &line[..at];
        match (c, *quote) {
            ('\\', None | Some('"')) => drop(chars.next()),
            ('"' | '\'', None) => *quote = Some(c),
            (_, Some(open)) if c == open => *quote = None,
            (';', None) if line[at..].starts_with(";;") => drop(chars.next()),
            (';', None) if at == 0 || before.ends_with("  ") || before.ends_with('\t') => {
                return before.trim_end();
            }
            ('#', None) if before.ends_with([' ', '\t']) => return before.trim_end(),
            _ => {}
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_entry(value: &str) -> Entry {
        let text = format!("[s] ; see [other]\nk = {value}\n");
        let mut sections = parse(Path::new("t.ini"), &text).unwrap();
        assert_eq!((sections.len(), sections[0].name.as_str()), (1, "s"));
        sections.remove(0).entries.remove(0)
    }

    #[test]
    fn comments_and_quotes_leave_plain_values() {
        for (written, value) in [
            ("v   ; note", "v"),
            ("  ; note", ""),
            ("a;b", "a;b"),
            ("v; note", "v"),
            ("v\t# note", "v"),
            ("issue #12", "issue #12"),
            ("\"a ; b\" ; note", "a ; b"),
            ("'v'", "v"),
            ("\"a\" and \"b\"", "\"a\" and \"b\""),
        ] {
            assert_eq!(only_entry(written).text(), value, "{written}");
        }
    }

    #[test]
    fn a_description_keeps_its_punctuation() {
        assert_eq!(
            only_entry("Count # of lines; sort them   ; note").prose(),
            "Count # of lines; sort them"
        );
    }

    #[test]
    fn commands_keep_their_semicolons() {
        for (written, command) in [
            ("cd x; ls", "cd x; ls"),
            ("a ; b   ; note", "a ; b"),
            ("echo \"a   ; b\" ${#x}\t; it's a note", "echo \"a   ; b\" ${#x}"),
            ("grep \"\\d+\" {p}", "grep \"\\d+\" {p}"),
            ("\"/my app/x\" \"{p}\"", "\"/my app/x\" \"{p}\""),
            ("\"ls -l {p}\"  ; note", "ls -l {p}"),
            ("\"echo \"hi {p}\"\"", "echo \"hi {p}\""),
            ("\"echo \\\"hi\\\"\"", "echo \"hi\""),
            ("a\n  ; note\n  [ -f x ]\n  b  ;;", "a\n[ -f x ]\nb  ;;"),
        ] {
            assert_eq!(only_entry(written).command(), command, "{written}");
        }
    }

    #[test]
    fn lists_split_at_commas_and_line_breaks() {
        assert_eq!(only_entry("a, \"b, c\", d e ; x, y\n  'f'").list(), ["a", "b, c", "d e", "f"]);
    }

    #[test]
    fn faults_name_their_line_and_never_quote_it() {
        for (text, line) in [("\n[s]\nsk-secret\n", 3), ("k = v\n", 1), ("[a]\n[b\n", 2)] {
            let message = parse(Path::new("t.ini"), text).unwrap_err().to_string();
            assert!(message.starts_with(&format!("t.ini, line {line}:")), "{message}");
            assert!(!message.contains("secret"));
        }
    }
}
