//! Expanding words as a shell would, short of running anything: quotes, `~`, variables, braces
//! and patterns. `None` means that only running the command could tell.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::chance::Chance;
use super::tree::Tree;
use crate::os::paths;
use crate::review::preview::variables;
use crate::syntax::{Dialect, Script, Word};
use crate::text::{is_name_char, lists};

const MOST_WORDS: usize = 100_000;

/// A character, and whether quoting has taken away its meaning.
type Piece = (char, bool);
type Values<'a> = HashMap<&'a str, Option<String>>;
/// By the place of a binding, its values. A loop's list is made once, before its body changes any file.
pub type Loops = RefCell<HashMap<usize, Vec<OsString>>>;

pub struct Expander<'a> {
    pub script: &'a Script,
    pub folder: &'a Path,
    pub tree: &'a Tree,
    pub chance: &'a Chance,
    pub loops: &'a Loops,
    pub dialect: Dialect,
}

/// `None` for a class such as `[[:upper:]]`, which the library would misread.
pub fn pattern(text: &str) -> Option<Pattern> {
    Pattern::new(&text.replace("[^", "[!")).ok().filter(|_| !text.contains("[:"))
}

impl Expander<'_> {
    /// The expanded words, once for each combination of the values that their variables take.
    pub fn turns(&self, words: &[Word]) -> Option<Vec<Vec<OsString>>> {
        let (mut needed, mut texts) = (Vec::new(), words.iter().collect::<Vec<_>>());
        for (at, binding) in self.script.bindings.iter().enumerate().rev() {
            let marks = [format!("${}", binding.name), format!("${{{}", binding.name)];
            let uses = |word: &&&Word| marks.iter().any(|mark| word.written.contains(mark));
            if let Some(first) = texts.iter().find(uses) {
                // A use before the assignment sees whatever the shell had.
                (binding.values.first()?.span.start < first.span.start).then_some(())?;
                texts.extend(&binding.values);
                needed.push((at, binding));
            }
        }
        let mut turns = vec![Values::new()];
        for (at, binding) in needed.into_iter().rev() {
            let mut next = Vec::new();
            for turn in turns {
                // Which of two assignments holds depends on the flow of the command.
                (!turn.contains_key(&*binding.name)).then_some(())?;
                let known = self.loops.borrow().get(&at).filter(|_| turn.is_empty()).cloned();
                let values = known.or_else(|| self.words(&binding.values, &turn))?;
                self.loops.borrow_mut().extend(turn.is_empty().then(|| (at, values.clone())));
                for value in values {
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
            if word.text.contains(char::REPLACEMENT_CHARACTER) || word.written.contains("=~") {
                return None;
            } else if word.is_literal() && !word.written.starts_with('~') {
                expanded.push(word.text.clone().into());
                continue;
            }
            let mut pending = vec![self.pieces(&word.written, values)?];
            while let Some(pieces) = pending.pop() {
                match alternatives(&pieces)? {
                    _ if self.tree.is_out_of_time() || pending.len() > MOST_WORDS => return None,
                    choices if choices.is_empty() => expanded.extend(self.matches(&pieces)?),
                    choices => pending.extend(choices.into_iter().rev()),
                }
            }
        }
        Some(expanded)
    }

    fn pieces(&self, written: &str, values: &Values<'_>) -> Option<Vec<Piece>> {
        let quoted = |text: &str| text.chars().map(|c| (c, true)).collect::<Vec<_>>();
        let (mut pieces, mut rest, mut in_quotes) = (Vec::new(), written, false);
        let language = self.dialect.language();
        if !language.is_bourne
            && written.split('\\').skip(1).any(|it| !it.starts_with([' ', '(', ')']))
        {
            // fish has escapes of its own, inside single quotes too.
            return None;
        } else if let Some(after) = written.strip_prefix('~') {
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
                    pieces.extend((escaped != '\n').then_some((escaped, true)));
                    rest = &rest[escaped.len_utf8()..];
                }
                '$' if !in_quotes && rest.starts_with('\'') => {
                    let (text, after) = rest[1..].split_once('\'')?;
                    let text = text.replace("\\n", "\n").replace("\\t", "\t");
                    pieces.extend(quoted(Some(&text).filter(|text| !text.contains('\\'))?));
                    rest = after;
                }
                '$' | '(' if c == '$' || (!in_quotes && !language.is_bourne) => {
                    let (value, after) = match rest.split_at_checked(1) {
                        _ if c == '(' => rest
                            .split_once(')')
                            .map(|(code, after)| (self.chance.output(code), after))?,
                        Some(("(", inside)) => inside
                            .split_once(')')
                            .map(|(code, after)| (self.chance.output(code), after))?,
                        Some(("{", inside)) => inside
                            .split_once('}')
                            .map(|(name, after)| (self.parameter(name, values), after))?,
                        Some(("$", after)) => {
                            (Chance::variable("$").filter(|_| language.is_bourne), after)
                        }
                        _ => {
                            let (name, after) = rest
                                .split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()));
                            // Elsewhere these go on with a modifier or an index.
                            let is_whole =
                                language.splits_variables || !after.starts_with([':', '[']);
                            (self.parameter(name, values).filter(|_| is_whole), after)
                        }
                    };
                    let (value, splits) = (
                        value?,
                        !in_quotes && (language.splits_variables || rest.starts_with('(')),
                    );
                    if splits && value.contains([' ', '\t', '\n', '*', '?', '[']) {
                        return None;
                    }
                    pieces.extend(quoted(&value));
                    rest = after;
                }
                '[' | ']' if !language.is_bourne => pieces.push((c, true)),
                '`' => return None,
                '(' | '<' if !in_quotes => return None,
                _ => pieces.push((c, in_quotes)),
            }
        }
        Some(pieces)
    }

    /// `name`, or `name` with a prefix or a suffix taken off.
    fn parameter(&self, inside: &str, values: &Values<'_>) -> Option<String> {
        let (name, operation) =
            inside.split_at(inside.find(|c| !is_name_char(c)).unwrap_or(inside.len()));
        let value = match values.get(name) {
            Some(value) => value.clone()?,
            None if let Some(stand_in) = Chance::variable(name) => stand_in,
            None if name == "PWD" => self.folder.to_str()?.to_owned(),
            None if !name.starts_with(char::is_alphabetic) || lists("OLDPWD status", name) => {
                return None;
            }
            None if variables::may_be_set_by_a_call(self.script, name) => return None,
            None => std::env::var(name).ok()?,
        };
        if operation.is_empty() {
            return Some(value);
        }
        let sign = ["%%", "%", "##", "#"].into_iter().find(|sign| operation.starts_with(sign))?;
        let pattern =
            Some(&operation[sign.len()..]).filter(|it| !it.contains(['$', '"', '\'', '\\']))?;
        let pattern = self::pattern(pattern)?;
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
            let language = self.dialect.language();
            let is_deep = text(part).contains("**") && language.has_deep_globs;
            // The shells agree only on a `**` that is a folder by itself. To fish 4, `?` is plain.
            let is_agreed = match is_deep {
                true => {
                    text(part) == "**"
                        && !std::ptr::eq(part.as_ptr_range().end, pieces.as_ptr_range().end)
                }
                false => language.is_bourne || !part.contains(&('?', false)),
            };
            let escaped = part.iter().map(|(c, quoted)| match quoted {
                true => Pattern::escape(&c.to_string()),
                false => c.to_string(),
            });
            let pattern =
                pattern(&escaped.collect::<String>().replace("**", "*")).filter(|_| is_agreed)?;
            let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
            let (mut next, mut pending) = (Vec::new(), found);
            while let Some(dir) = pending.pop() {
                let real = self
                    .tree
                    .resolve(self.folder, &dir, true)
                    .filter(|_| !self.tree.is_out_of_time())?;
                for (path, is_dir) in self.tree.children(&real) {
                    let name = path.file_name()?;
                    match pattern.matches_with(&name.to_string_lossy(), options) {
                        true if !is_deep => next.push(dir.join(name)),
                        true if is_dir => pending.push(dir.join(name)),
                        // fish may go on through a symlink.
                        true if !language.is_bourne && path.is_dir() => return None,
                        _ => {}
                    }
                }
                next.extend(is_deep.then_some(dir));
            }
            found = next;
        }
        // What a last pattern has found is there, but not so each name that follows one.
        if !pieces.rsplit(|(c, _)| *c == '/').next().is_some_and(is_wild) {
            let is_folder = pieces.last().is_some_and(|(c, _)| *c == '/');
            found.retain(|name| {
                let path = self.tree.resolve(self.folder, name, is_folder).filter(|_| name != "");
                path.and_then(|it| self.tree.look(&it)).is_some_and(|it| it.is_dir() || !is_folder)
            });
        }
        found.sort();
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

/// The words that the first braces stand for, or none if there are no such.
fn alternatives(pieces: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let Some(open) = pieces.iter().position(|piece| *piece == ('{', false)) else {
        return Some(Vec::new());
    };
    let close = open + pieces[open..].iter().position(|piece| *piece == ('}', false))?;
    let inside = &pieces[open + 1..close];
    let plain = |text: &str| text.chars().map(|c| (c, true)).collect();
    let choices: Vec<Vec<Piece>> = match text(inside).split_once("..") {
        _ if inside.contains(&('{', false)) => return None,
        _ if inside.contains(&(',', false)) => {
            inside.split(|it| *it == (',', false)).map(Vec::from).collect()
        }
        Some((first, last)) => {
            let is_padded = [first, last].iter().any(|it| it.len() > 1 && it.starts_with('0'));
            let width = if is_padded { first.len().max(last.len()) } else { 0 };
            let numbers = first.parse::<u64>().ok()?..=last.parse().ok()?;
            let numbers = Some(numbers).filter(|it| !it.is_empty())?.take(MOST_WORDS + 2);
            numbers.map(|it| plain(&format!("{it:0width$}"))).collect()
        }
        None => vec![plain(&text(&pieces[open..=close]))],
    };
    let whole = |choice: &Vec<Piece>| [&pieces[..open], choice, &pieces[close + 1..]].concat();
    Some(choices.iter().map(whole).collect())
}
