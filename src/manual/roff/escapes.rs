//! roff's backslash escapes, as plain text.

use std::collections::HashMap;
use std::str::Chars;

use crate::manual::lines::PLACEHOLDER;

/// Strings are defined in terms of strings, and could double at each step.
const LONGEST_STRING: usize = 100;

#[derive(Default)]
pub struct Escapes {
    strings: HashMap<String, String>,
}

impl Escapes {
    pub fn define(&mut self, definition: &str) {
        let (name, value) = definition.split_once([' ', '\t']).unwrap_or((definition, ""));
        let (value, mut text) = (value.trim_start(), String::new());
        self.render(value.strip_prefix('"').unwrap_or(value), &mut text);
        text.truncate(text.floor_char_boundary(LONGEST_STRING));
        self.strings.insert(name.to_owned(), text);
    }

    /// Appends the text, and says whether the next line is to follow with no space.
    pub fn render(&self, source: &str, text: &mut String) -> bool {
        let mut chars = source.chars();
        while let Some(c) = chars.next() {
            if c != '\\' {
                text.push(if matches!(c, '‐' | '−' | '‑') { '-' } else { c });
                continue;
            }
            match chars.next() {
                None | Some('"' | '#') => break,
                Some('c') => return true,
                Some('f') => text.extend(
                    matches!(name(&mut chars), "I" | "2" | "BI" | "CI").then_some(PLACEHOLDER),
                ),
                Some('(') => text.push_str(special(take(&mut chars, 2))),
                Some('[') => push_named(until(&mut chars, ']'), text),
                Some('C') => push_named(delimited(&mut chars), text),
                Some('N') => text.extend(delimited(&mut chars).parse::<u8>().ok().map(char::from)),
                Some('*') => {
                    let name = name(&mut chars);
                    text.push_str(self.strings.get(name).map_or(special(name), String::as_str));
                }
                Some('s') => {
                    chars = chars.as_str().trim_start_matches(['+', '-']).chars();
                    name(&mut chars);
                }
                Some('n' | 'm' | 'M' | 'F' | 'k' | 'g' | 'V' | 'Y' | '$') => _ = name(&mut chars),
                Some(
                    'h' | 'v' | 'w' | 'l' | 'L' | 'D' | 'o' | 'b' | 'x' | 'X' | 'Z' | 'H' | 'S',
                ) => _ = delimited(&mut chars),
                Some('e' | 'E') => text.push('\\'),
                Some(' ' | '~' | '0') => text.push(' '),
                Some('t') => text.push('\t'),
                Some(
                    '&' | '|' | '^' | '%' | ':' | '/' | ',' | ')' | '{' | '}' | 'd' | 'u' | 'z'
                    | 'p',
                ) => {}
                Some(other) => text.push(other),
            }
        }
        false
    }
}

fn take<'a>(chars: &mut Chars<'a>, count: usize) -> &'a str {
    let all = chars.as_str();
    chars.nth(count - 1);
    &all[..all.len() - chars.as_str().len()]
}

fn until<'a>(chars: &mut Chars<'a>, end: char) -> &'a str {
    let (inside, after) = chars.as_str().split_once(end).unwrap_or((chars.as_str(), ""));
    *chars = after.chars();
    inside
}

fn delimited<'a>(chars: &mut Chars<'a>) -> &'a str {
    chars.next().map_or("", |delimiter| until(chars, delimiter))
}

/// `x`, `(xx` or `[name]`.
fn name<'a>(chars: &mut Chars<'a>) -> &'a str {
    match take(chars, 1) {
        "(" => take(chars, 2),
        "[" => until(chars, ']'),
        letter => letter,
    }
}

fn push_named(name: &str, text: &mut String) {
    let hexadecimal = name.strip_prefix('u').and_then(|code| u32::from_str_radix(code, 16).ok());
    let decimal = name.strip_prefix("char").and_then(|code| code.parse().ok());
    match hexadecimal.or(decimal).and_then(char::from_u32) {
        Some(c) => text.push(c),
        None => text.push_str(special(name)),
    }
}

fn special(name: &str) -> &'static str {
    match name {
        "hy" | "mi" | "en" | "-" => "-",
        "em" | "--" => "—",
        "aq" | "Aq" | "oq" | "cq" | "aa" | "fm" => "'",
        "dq" | "lq" | "rq" | "Lq" | "Rq" | "q" => "\"",
        "ga" => "`",
        "bu" | "ci" => "•",
        "ti" | "ap" => "~",
        "ha" => "^",
        "rs" => "\\",
        "sl" => "/",
        "ba" | "bv" | "or" | "br" | "Ba" => "|",
        "la" | "Lt" => "<",
        "ra" | "Gt" => ">",
        "<=" | "Le" => "<=",
        ">=" | "Ge" => ">=",
        "->" => "->",
        "lB" => "[",
        "rB" => "]",
        "lC" => "{",
        "rC" => "}",
        "pl" => "+",
        "eq" => "=",
        "mu" => "x",
        "**" => "*",
        "ul" | "ru" => "_",
        "at" => "@",
        "sh" => "#",
        "Do" => "$",
        "Am" => "&",
        _ => "",
    }
}
