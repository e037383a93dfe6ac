//! Proof that an awk program only prints: no redirection, pipe, `system`, `getline` or extension.

use super::sed::after_bracket;
use crate::syntax::Invocation;
use crate::text::{is_name_char, lists};

/// Through `ARGV` a program could name one of gawk's `/inet` files, which open connections.
const REFUSED_NAMES: &str = "system getline ARGV SYMTAB extension";
/// A slash after one of these starts a regex, where after any other name it divides.
const KEYWORDS: &str = "print printf return case in else do exit length delete";

/// What a slash would mean here. Guessing wrong could hide code inside a supposed literal.
#[derive(Clone, Copy)]
enum Slash {
    StartsRegex,
    Divides,
    Unclear,
}

pub fn only_prints(call: &Invocation) -> bool {
    let program = call.operand_words().next();
    program.is_some_and(|program| program.is_literal() && scan(&program.text).is_some())
}

fn scan(mut rest: &str) -> Option<()> {
    let mut slash = Slash::StartsRegex;
    // For each open parenthesis, whether it holds the condition of a statement.
    let mut parentheses = Vec::new();
    // Inside a print statement, how many were open at its start. There, `>` redirects.
    let mut print_depth = None;
    let mut previous = "";
    while let Some(c) = rest.chars().next() {
        let name_length = rest.find(|c| !is_name_char(c)).unwrap_or(rest.len());
        let is_pair = ["||", "++", "--"].iter().any(|pair| rest.starts_with(pair));
        let (token, after) = rest.split_at(if is_pair { 2 } else { name_length.max(c.len_utf8()) });
        rest = after;
        slash = match (token, slash) {
            (" " | "\t", _) => continue,
            ("#", _) => {
                rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
                continue;
            }
            ("|" | "@" | "\\", _) | ("/", Slash::Unclear) => return None,
            (">", _) if print_depth.is_some_and(|depth| parentheses.len() <= depth) => return None,
            ("\"", _) | ("/", Slash::StartsRegex) => {
                rest = after_literal(rest, c)?;
                Slash::Divides
            }
            ("(", _) => {
                parentheses.push(lists("if while for", previous));
                Slash::StartsRegex
            }
            (")", _) if parentheses.pop()? => Slash::Unclear,
            (")" | "]" | ".", _) => Slash::Divides,
            ("++" | "--", _) => Slash::Unclear,
            (";" | "}", _) => {
                print_depth = None;
                Slash::StartsRegex
            }
            _ if name_length == 0 => Slash::StartsRegex,
            // A number needs no space after it, as in `1system("x")`.
            _ if c.is_ascii_digit() && !token.chars().all(|c| c.is_ascii_digit() || c == 'e') => {
                return None;
            }
            _ if lists(REFUSED_NAMES, token) => return None,
            _ => {
                if lists("print printf", token) {
                    print_depth = Some(parentheses.len());
                }
                if lists(KEYWORDS, token) { Slash::Unclear } else { Slash::Divides }
            }
        };
        previous = token;
    }
    Some(())
}

fn after_literal(text: &str, mark: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\\' => drop(chars.next()?),
            '[' if mark == '/' => chars = after_bracket(chars.as_str(), mark)?.chars(),
            '\n' => return None,
            c if c == mark => return Some(chars.as_str()),
            _ => {}
        }
    }
}
