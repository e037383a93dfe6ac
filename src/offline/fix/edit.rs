//! What a rule has found, and the changes that it makes with that. The rest of a line stays as typed.

use std::ops::Range;

use super::steps;
use super::suspect::Suspect;
use crate::syntax::{Word, quote};
use crate::text::entries::first_word;

#[derive(Default)]
pub struct Found {
    values: Vec<Value>,
    /// The part of the line that is at fault.
    pub mark: Option<Range<usize>>,
}

struct Value {
    name: String,
    plain: String,
    /// As it is written for the shell.
    code: String,
}

impl Found {
    pub fn in_call(call: &Suspect<'_>) -> Self {
        let mut found = Self::default();
        let (span, program) = (call.span(), call.program());
        found.set_word("program", program);
        found.set_code("command", &call.scene.line[span.clone()]);
        found.set_code("arguments", call.scene.line[program.span.end..span.end].trim_start());
        for (name, operand) in ["1", "2"].into_iter().zip(&call.operands) {
            found.set_word(name, operand);
        }
        found
    }

    fn add(&mut self, name: &str, plain: &str, code: String) {
        self.values.push(Value { name: name.to_owned(), plain: plain.to_owned(), code });
    }

    /// One word, which is quoted as needed.
    pub fn set(&mut self, name: &str, text: &str) {
        let code = match text.strip_prefix("~/") {
            Some("") => text.to_owned(),
            Some(rest) => format!("~/{}", quote(rest)),
            None => quote(text),
        };
        self.add(name, text, code);
    }

    /// Text from the line or from our own tables, which goes in as it is.
    pub fn set_code(&mut self, name: &str, code: &str) {
        self.add(name, code, code.to_owned());
    }

    pub fn set_word(&mut self, name: &str, word: &Word) {
        self.add(name, &word.text, word.written.clone());
    }

    /// Marks a word, and names it `old`.
    pub fn blame(&mut self, word: &Word) {
        self.set_word("old", word);
        self.mark = Some(word.span.clone());
    }

    pub fn replace(&mut self, word: &Word, new: &str) {
        self.blame(word);
        self.set("new", new);
    }

    fn value(&self, name: &str) -> Option<&Value> {
        self.values.iter().rfind(|value| value.name == name)
    }

    pub fn plain(&self, name: &str) -> Option<&str> {
        self.value(name).map(|value| value.plain.as_str())
    }

    pub fn as_prose(&self, template: &str) -> Option<String> {
        self.fill(template, |value| &value.plain)
    }

    pub fn as_code(&self, template: &str) -> Option<String> {
        self.fill(template, |value| &value.code)
    }

    fn fill(&self, template: &str, form: fn(&Value) -> &String) -> Option<String> {
        let pieces = template.split(['{', '}']).enumerate();
        pieces
            .map(|(index, piece)| match index % 2 {
                0 => Some(piece),
                _ => self.value(piece).map(|value| form(value).as_str()),
            })
            .collect()
    }
}

/// The line after the changes on a rule's `edit` lines. Without a call, only `marked` applies.
pub fn apply(
    line: &str,
    edits: &[&str],
    call: Option<&Suspect<'_>>,
    found: &Found,
) -> Option<String> {
    let changes = edits.iter().map(|edit| change(edit, call, found));
    let mut changes = changes.collect::<Option<Vec<_>>>()?;
    changes.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (span, text) in changes {
        let kept = line.get(done..span.start)?;
        // A word that goes takes its space along.
        edited += if text.is_empty() { kept.trim_end_matches(' ') } else { kept };
        edited += &text;
        done = span.end;
    }
    Some((edited + line.get(done..)?).trim().to_owned())
}

fn change(edit: &str, call: Option<&Suspect<'_>>, found: &Found) -> Option<(Range<usize>, String)> {
    let (place, template) = first_word(edit);
    let text = found.as_code(template)?.trim().to_owned();
    if place == "marked" {
        return Some((found.mark.clone()?, text));
    }
    let call = call?;
    let insert = |at: usize, text: String| (at..at, text);
    Some(match place {
        "program" => (call.program().span.clone(), text),
        "subcommand" => (call.subcommands.last()?.span.clone(), text),
        "command" => (call.span(), text),
        "prefix" => insert(call.span().start, text + " "),
        "option" => {
            let after = call.subcommands.last().copied().unwrap_or(call.program());
            insert(after.span.end, format!(" {text}"))
        }
        "append" => insert(call.span().end, format!(" {text}")),
        "swap" => {
            let [first, second] = call.operands[..] else { return None };
            let between = call.scene.line.get(first.span.end..second.span.start)?;
            (first.span.start..second.span.end, [&second.written, between, &first.written].concat())
        }
        "before" => {
            let step = steps::up_to(call.scene, call.span().start).pop();
            insert(step.filter(|step| !step.is_alternative)?.span.start, text + " && ")
        }
        _ => return None,
    })
}
