//! Expanding words as a shell would, short of running anything: quotes, `~`, variables, braces
//! and patterns. `None` means that only running the command could tell.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use crate::os::paths;
use crate::syntax::{Binding, Dialect, Word};
use crate::text::is_name_char;

const MOST_WORDS: usize = 100_000;

/// A character, and whether quoting has taken away its meaning.
type Piece = (char, bool);
type Values<'a> = HashMap<&'a str, Option<String>>;

pub struct Expander<'a> {
    pub bindings: &'a [Binding],
    pub folder: &'a Path,
    pub dialect: Dialect,
    pub deadline: Instant,
}

impl Expander<'_> {
    /// The expanded words, once for each combination of the values that their variables take.
    pub fn turns(&self, words: &[Word]) -> Option<Vec<Vec<OsString>>> {
        let (mut needed, mut texts) = (Vec::new(), words.iter().collect::<Vec<_>>());
        for binding in self.bindings.iter().rev() {
            let marks = [format!("${}", binding.name), format!("${{{}", binding.name)];
            if texts.iter().any(|word| marks.iter().any(|mark| word.written.contains(mark))) {
                texts.extend(&binding.values);
                needed.push(binding);
            }
        }
        let mut turns = vec![Values::new()];
        for binding in needed.into_iter().rev() {
            let mut next = Vec::new();
            for turn in turns {
                // Which of two assignments holds depends on the flow of the command.
                let is_known = !turn.contains_key(&*binding.name) && !binding.values.is_empty();
                for value in self.words(&binding.values, &turn).filter(|_| is_known)? {
                    next.push(turn.clone());
                    next.last_mut()?.insert(&binding.name, value.into_string().ok());
                }
            }
            turns = Some(next).filter(|turns| turns.len() <= MOST_WORDS)?;
        }
        turns.iter().map(|turn| self.words(words, turn)).collect()
    }

    fn words(&self, words: &[Word], values: &Values<'_>) -> Option<Vec<OsString>> {
        let mut expanded = Vec::new();
        for word in words {
            if word.is_literal() && !word.written.starts_with('~') {
                expanded.push(word.text.clone().into());
                continue;
            }
            let mut pending = vec![self.pieces(&word.written, values)?];
            while let Some(pieces) = pending.pop() {
                match alternatives(&pieces) {
                    _ if Instant::now() > self.deadline || pending.len() > MOST_WORDS => {
                        return None;
                    }
                    Some(choices) => pending.extend(choices.into_iter().rev()),
                    None => expanded.extend(self.matches(&pieces)?),
                }
            }
        }
        Some(expanded)
    }

    fn pieces(&self, written: &str, values: &Values<'_>) -> Option<Vec<Piece>> {
        let quoted = |text: &str| text.chars().map(|c| (c, true)).collect::<Vec<_>>();
        let (mut pieces, mut rest, mut in_quotes) = (Vec::new(), written, false);
        if let Some(after) = written.strip_prefix('~') {
            rest = Some(after).filter(|it| it.is_empty() || it.starts_with('/'))?;
            pieces = quoted(paths::home().ok()?.to_str()?);
        }
        while let Some(c) = rest.chars().next() {
            rest = &rest[c.len_utf8()..];
            match c {
                '"' => in_quotes = !in_quotes,
                '\'' if !in_quotes => {
                    let (text, after) = rest.split_once('\'')?;
                    pieces.extend(quoted(text));
                    rest = after;
                }
                '\\' if !in_quotes || rest.starts_with(['$', '`', '"', '\\']) => {
                    let escaped = rest.chars().next()?;
                    pieces.push((escaped, true));
                    rest = &rest[escaped.len_utf8()..];
                }
                '$' if !in_quotes && rest.starts_with('\'') => {
                    let (text, after) = rest[1..].split_once('\'')?;
                    let text = text.replace("\\n", "\n").replace("\\t", "\t");
                    pieces.extend(quoted(Some(&text).filter(|text| !text.contains('\\'))?));
                    rest = after;
                }
                '$' => {
                    let (inside, after) = match rest.strip_prefix('{') {
                        Some(braced) => braced.split_once('}')?,
                        None => {
                            rest.split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()))
                        }
                    };
                    let value = parameter(inside, values)?;
                    let splits = !in_quotes && self.dialect.language().splits_variables;
                    if splits && value.contains([' ', '\t', '\n', '*', '?', '[']) {
                        return None;
                    }
                    pieces.extend(quoted(&value));
                    rest = after;
                }
                '`' => return None,
                '(' | '<' if !in_quotes => return None,
                _ => pieces.push((c, in_quotes)),
            }
        }
        Some(pieces)
    }

    /// The names that a pattern matches, or else the word itself.
    fn matches(&self, pieces: &[Piece]) -> Option<Vec<OsString>> {
        let is_wild = |part: &[Piece]| part.iter().any(|(c, quoted)| !quoted && "*?[".contains(*c));
        if !is_wild(pieces) {
            return Some(vec![text(pieces).into()]);
        }
        let mut found = vec![PathBuf::from(if pieces[0].0 == '/' { "/" } else { "" })];
        for part in pieces.split(|(c, _)| *c == '/') {
            if !is_wild(part) {
                found.iter_mut().for_each(|path| path.push(text(part)));
                continue;
            }
            let is_deep = text(part) == "**" && self.dialect.language().has_deep_globs;
            let escaped = part.iter().map(|(c, quoted)| match quoted {
                true => Pattern::escape(&c.to_string()),
                false => c.to_string(),
            });
            let pattern =
                Pattern::new(&escaped.collect::<String>().replace("[^", "[!").replace("**", "*"))
                    .ok()?;
            let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
            let mut next = Vec::new();
            for dir in found {
                let top = self.folder.join(&dir);
                let (least, most) = if is_deep { (0, usize::MAX) } else { (1, 1) };
                let walk = WalkDir::new(&top).min_depth(least).max_depth(most).sort_by_file_name();
                let fits = |entry: &walkdir::DirEntry| {
                    entry.depth() == 0
                        || pattern.matches_with(&entry.file_name().to_string_lossy(), options)
                };
                for entry in walk.into_iter().filter_entry(fits).flatten() {
                    let below = entry.path().strip_prefix(&top).ok();
                    next.push(dir.join(below.filter(|_| Instant::now() < self.deadline)?));
                }
            }
            found = next;
        }
        found.retain(|path| {
            !path.as_os_str().is_empty() && self.folder.join(path).symlink_metadata().is_ok()
        });
        Some(if found.is_empty() {
            vec![text(pieces).into()]
        } else {
            found.into_iter().map(Into::into).collect()
        })
    }
}

fn text(pieces: &[Piece]) -> String {
    pieces.iter().map(|(c, _)| c).collect()
}

/// `name`, or `name` with a prefix or a suffix taken off.
fn parameter(inside: &str, values: &Values<'_>) -> Option<String> {
    let (name, operation) =
        inside.split_at(inside.find(|c| !is_name_char(c)).unwrap_or(inside.len()));
    let value = match values.get(name) {
        Some(value) => value.clone()?,
        None if name.is_empty() || name == "PWD" => return None,
        None => std::env::var(name).ok()?,
    };
    if operation.is_empty() {
        return Some(value);
    }
    let sign = ["%%", "%", "##", "#"].into_iter().find(|sign| operation.starts_with(sign))?;
    let pattern =
        Some(&operation[sign.len()..]).filter(|it| !it.contains(['$', '"', '\'', '\\']))?;
    let pattern = Pattern::new(pattern).ok()?;
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let kept = cuts.filter_map(|(start, end)| match sign.starts_with('%') {
        true => pattern.matches(end).then_some(start),
        false => pattern.matches(start).then_some(end),
    });
    let kept = if sign.len() == 2 {
        kept.min_by_key(|it| it.len())
    } else {
        kept.max_by_key(|it| it.len())
    };
    Some(kept.unwrap_or(&value).to_owned())
}

/// The words that the innermost braces stand for, if there are any such.
fn alternatives(pieces: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let close = pieces.iter().position(|piece| *piece == ('}', false))?;
    let open = pieces[..close].iter().rposition(|piece| *piece == ('{', false))?;
    let inside = &pieces[open + 1..close];
    let choices: Vec<Vec<Piece>> = match text(inside).split_once("..") {
        _ if inside.contains(&(',', false)) => {
            inside.split(|it| *it == (',', false)).map(Vec::from).collect()
        }
        range => {
            let (first, last) = range?;
            let width = if first.starts_with('0') { first.len() } else { 0 };
            let numbers = (first.parse::<u64>().ok()?..=last.parse().ok()?).take(MOST_WORDS + 2);
            numbers.map(|it| format!("{it:0width$}").chars().map(|c| (c, true)).collect()).collect()
        }
    };
    Some(
        choices
            .iter()
            .map(|choice| [&pieces[..open], choice, &pieces[close + 1..]].concat())
            .collect(),
    )
}
