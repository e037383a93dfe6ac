//! Secrets that stand apart from their names: under a `value` key, in a column, or in a Kubernetes Secret.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::names::{self, Certainty};
use super::values::{self, is_secret, quoted};
use super::{Spans, lines, span_of};
use crate::text::lists;

/// The keys under which a name is itself a value.
const NAME_KEYS: &str =
    "name key id variable env keyname parameterkey parametername optionname label";
/// How far a name and its value may be from each other.
const REACH: usize = 400;
const MOST_LISTED: usize = 10;
const MOST_COLUMNS: usize = 50;

/// The values that `name`, which is a part of `text`, stands for.
pub fn values_of<'a>(text: &'a str, name: &'a str) -> Vec<&'a str> {
    let place = span_of(text, name);
    let (before, after) = (lines::before(text, place.start), lines::after(text, place.end));
    let opener = after.trim_start_matches(['"', '\'', ':', '=', ' ']).trim_end();
    let ahead = &text[place.end..text.floor_char_boundary(place.end + REACH)];
    if is_given_as_a_name(before) {
        let behind = &text[text.ceil_char_boundary(place.start.saturating_sub(REACH))..place.start];
        let own_text = || element_text(text, place.end).filter(|_| after.starts_with(['"', '\'']));
        let value = value_in(text, same_record_ahead(ahead))
            .or_else(own_text)
            .or_else(|| value_in(text, same_record_behind(behind)));
        Vec::from_iter(value)
    } else if let Some((_, list)) = ahead.split_once('[').filter(|_| opener.starts_with('[')) {
        let items = list.split(']').next().unwrap_or_default().split(',');
        items
            .filter_map(|item| quoted(item.trim_start()))
            .filter(|it| values::looks_generated(it))
            .collect()
    } else if opener.starts_with('{') {
        Vec::from_iter(value_in(text, ahead.split('}').next().unwrap_or_default()))
    } else if opener.is_empty() && after.contains(':') {
        let inside = lines::block(text, place.end).take(MOST_LISTED);
        let listed = |line| Some(values::unquoted(line)).filter(|it| values::looks_generated(it));
        inside.filter_map(|line| value_in(text, line).or_else(|| listed(line))).collect()
    } else {
        column(text, name).or_else(|| aligned_column(text, name)).unwrap_or_default()
    }
}

/// Whether what comes next is the value of a key such as `name`.
fn is_given_as_a_name(before: &str) -> bool {
    // The name may be the end of `/prod/db/password` or `Db:Password`.
    let before = before.trim_end_matches(|c: char| names::is_name_char(c) || "/:".contains(c));
    let key = before.trim_end_matches(['"', '\'', '\\', ' ', ':', '=', '>']);
    let start = key.trim_end_matches(char::is_alphabetic).len();
    before[key.len()..].contains([':', '=', '>']) && lists(NAME_KEYS, &key[start..].to_lowercase())
}

fn same_record_ahead(ahead: &str) -> &str {
    let next_item = ahead.lines().skip(1).find(|line| lines::opens_item(line));
    let ends = ["}", "/>", "<name", "<key", "name:", "name=", "key=", "Key="];
    let ends = ends.iter().filter_map(|end| ahead.find(end));
    &ahead[..ends.chain(next_item.map(|it| span_of(ahead, it).start)).min().unwrap_or(ahead.len())]
}

fn same_record_behind(behind: &str) -> &str {
    let item = behind.lines().rfind(|line| lines::opens_item(line));
    let starts = ["{", "<"].iter().filter_map(|start| behind.rfind(start));
    &behind[starts.chain(item.map(|it| span_of(behind, it).start)).max().unwrap_or(behind.len())..]
}

/// The value of the first `value` key in `record`, which is a part of `text`.
fn value_in<'a>(text: &'a str, record: &'a str) -> Option<&'a str> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i)\b(?:(?:parameter|string)?value|default)\\?["']?[ \t]*[:=][ \t]*|<(?:value|string)>"#;
        RegexBuilder::new(pattern).unicode(false).build().expect("the tests use it")
    });
    let at = span_of(text, record).start + KEY.find(record.as_bytes())?.end();
    let rest = lines::after(text, at);
    match quoted(rest) {
        Some(inner) => Some(inner),
        None if text[..at].ends_with('>') => element_text(text, at - 1),
        None if rest.starts_with(['|', '>']) => lines::block(text, at).next(),
        None if record.contains([',', '{']) => Some(values::word(rest, None)),
        None => rest.split(" #").next().map(str::trim_end),
    }
}

/// The text of the element in whose opening tag `at` stands.
pub fn element_text(text: &str, at: usize) -> Option<&str> {
    let near = &text[at..text.floor_char_boundary(at + 4 * lines::NEAR)];
    let (_, inside) = near.split_once('>').filter(|(tag, _)| !tag.contains(['\n', '<', '/']))?;
    match inside.trim_start().strip_prefix("<![CDATA[") {
        Some(data) => data.split_once("]]>").map(|(data, _)| data.trim()),
        None => {
            inside.split_once('<').filter(|(_, end)| end.starts_with('/')).map(|it| it.0.trim())
        }
    }
}

/// The cells below `name`, if it heads a column of CSV or of a database's table.
fn column<'a>(text: &'a str, name: &'a str) -> Option<Vec<&'a str>> {
    let place = span_of(text, name);
    let before = lines::before(text, place.start);
    let header = lines::after(text, place.start - before.len());
    let mark = ['|', '\t', ',', ';'].into_iter().find(|mark| header.contains(*mark))?;
    let cells = move |line: &'a str| line.split(mark).map(|cell| values::unquoted(cell.trim()));
    let is_heading = |cell: &str| {
        cell.split(' ').count() <= 3 && cell.chars().all(|c| names::is_name_char(c) || c == ' ')
    };
    let (index, width) = (before.matches(mark).count(), cells(header).count());
    let is_header = width <= MOST_COLUMNS
        && cells(header).all(is_heading)
        && !header.contains(", ")
        && cells(header).filter(|cell| !cell.is_empty()).count() > 1
        && cells(header).nth(index).and_then(names::certainty) == Some(Certainty::Sure);
    let rows =
        lines::below(text, place.end).filter(|row| !row.contains("--+") && !row.contains("|--"));
    // A repeated header starts a table of its own.
    let rows = rows.take_while(|row| cells(row).count() == width && !row.contains(name));
    is_header.then(|| rows.filter_map(|row| cells(row).nth(index)).collect())
}

/// The same for a table whose columns are lined up with spaces.
fn aligned_column<'a>(text: &'a str, name: &'a str) -> Option<Vec<&'a str>> {
    let place = span_of(text, name);
    let (before, after) = (lines::before(text, place.start), lines::after(text, place.end));
    let is_heading = |part: &str| part.chars().all(|c| names::is_name_char(c) || c == ' ');
    let is_header = before.ends_with("  ")
        && !before.trim().is_empty()
        && (after.trim().is_empty() || after.starts_with("  "))
        && is_heading(before)
        && is_heading(after)
        && names::certainty(name) == Some(Certainty::Sure);
    let cell = |row: &'a str| {
        let (start, rest) = row.split_at_checked(before.len()).filter(|_| !row.contains(name))?;
        rest.split(' ').next().filter(|cell| start.ends_with(' ') && !cell.is_empty())
    };
    is_header.then(|| lines::below(text, place.end).map_while(cell).collect())
}

/// Everything under `data` and `stringData` of a Kubernetes Secret, whatever it is called.
pub fn find(text: &str, spans: &mut Spans) {
    if !text.contains("Secret") && !text.contains("Opaque") {
        return;
    }
    let all: Vec<_> = text.lines().collect();
    let mut found = Vec::new();
    for (index, line) in all.iter().enumerate() {
        let (key, rest) = entry(lines::content(line).1);
        if lists("data stringData", key) && lists("{ |", if rest.is_empty() { "|" } else { rest }) {
            if is_in_a_secret(&all, index) {
                found.extend(data_values(text, line));
            }
        } else if line.replace([' ', '\\'], "").contains(r#""kind":"Secret""#) {
            found.extend(inline_data_values(line));
        }
    }
    found.retain(|value| is_secret(Certainty::Sure, value));
    spans.extend(found.into_iter().map(|value| span_of(text, value)));
}

/// A line of YAML or JSON as its key and its value.
fn entry(content: &str) -> (&str, &str) {
    let (key, value) = content.split_once(':').unwrap_or(("", content));
    let value = value.trim_start();
    (values::unquoted(key.trim()), quoted(value).unwrap_or(value))
}

fn is_in_a_secret(all: &[&str], index: usize) -> bool {
    const MOST_LINES: usize = 500;
    let (column, _) = lines::content(all[index]);
    let is_inside = |line: &&&str| {
        let (own, content) = lines::content(line);
        (own >= column || content.is_empty()) && !lines::own_part(line).ends_with("---")
    };
    let is_first = |line: &&str| lines::opens_item(line) && lines::content(line).0 == column;
    let first = all[..=index].iter().rev().take(MOST_LINES).position(is_first);
    let above = all[..=index].iter().rev().take(first.map_or(MOST_LINES, |at| at + 1));
    let below = all[index + 1..].iter().take(MOST_LINES).take_while(|line| !is_first(line));
    let mut siblings = above.take_while(is_inside).chain(below.take_while(is_inside));
    siblings.any(|line| {
        let (own, content) = lines::content(line);
        own == column && matches!(entry(content), ("kind", "Secret") | ("type", "Opaque"))
    })
}

fn data_values<'a>(text: &'a str, opening: &'a str) -> Vec<&'a str> {
    let mut key_column = None;
    let value = |content: &'a str| {
        let (column, _) = lines::content(lines::before(text, span_of(text, content).start));
        // A deeper line goes on with the value above it.
        if column > *key_column.get_or_insert(column) { content } else { entry(content).1 }
    };
    let block = lines::block(text, span_of(text, opening).start);
    block.filter(|content| !content.is_empty()).map(value).collect()
}

fn inline_data_values(line: &str) -> impl Iterator<Item = &str> {
    let objects = line.split('{');
    let after_data = objects.clone().zip(objects.skip(1)).filter(|(before, _)| {
        let key = before.trim_end_matches([' ', ':', '"', '\\']);
        key.ends_with("\"data") || key.ends_with("\"stringData")
    });
    let entries = after_data.flat_map(|(_, object)| object.split('}').take(1));
    entries.flat_map(|object| object.split("\":").skip(1)).filter_map(|it| quoted(it.trim_start()))
}
