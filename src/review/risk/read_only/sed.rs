//! Proof that a sed script only prints: it parses, and has no `w`, `W` or `e`, as command or flag.

use crate::programs::Kind;
use crate::syntax::Invocation;

pub fn only_prints(call: &Invocation) -> bool {
    let mut scripts: Vec<_> = call.values("-e").collect();
    let first = call.of_kind(Kind::Operand).next();
    // BSD sed takes the first operand for the script even if `-e` follows it.
    if scripts.is_empty() {
        scripts.extend(first);
    } else if call.of_kind(Kind::Option).any(|it| first.is_some_and(|first| it.word > first.word)) {
        return false;
    }
    !scripts.is_empty()
        && scripts.iter().all(|it| call.word(it).is_literal() && is_harmless(&it.text))
}

pub fn is_harmless(script: &str) -> bool {
    commands(script).is_some()
}

fn commands(mut rest: &str) -> Option<()> {
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', ';', '}']);
        if rest.is_empty() {
            return Some(());
        }
        rest = address(rest)?;
        if let Some(second) = rest.trim_start().strip_prefix(',') {
            rest = address(second.trim_start())?;
        }
        let mut chars = rest.trim_start_matches([' ', '!']).chars();
        rest = command(chars.next()?, chars.as_str())?;
    }
}

/// Each of these functions returns the text after what it reads, or `None` to refuse it.
fn address(text: &str) -> Option<&str> {
    let mut chars = text.chars();
    let after = match chars.next() {
        Some('/') => delimited(chars.as_str(), '/', true)?,
        Some('\\') => chars.next().and_then(|mark| delimited(chars.as_str(), mark, true))?,
        _ => {
            return Some(
                text.trim_start_matches(|c: char| c.is_ascii_digit() || "$~+".contains(c)),
            );
        }
    };
    Some(after.trim_start_matches(['I', 'M']))
}

fn command(letter: char, rest: &str) -> Option<&str> {
    let after = match letter {
        '{' => return Some(rest),
        // Text runs to the end of the line. Any later line is held to the rules for commands.
        '#' | 'a' | 'i' | 'c' if !rest.contains('\\') => {
            return Some(rest.split_once('\n').map_or("", |(_, later)| later));
        }
        's' | 'y' => {
            let mut chars = rest.chars();
            let mark = chars.next()?;
            let flags = delimited(delimited(chars.as_str(), mark, letter == 's')?, mark, false)?;
            flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c))
        }
        ':' | 'b' | 't' | 'T' => {
            rest.trim_start_matches(' ').trim_start_matches(crate::text::is_name_char)
        }
        'q' | 'Q' | 'l' => rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' '),
        _ if "pPdDnNgGhHxz=F".contains(letter) => rest,
        _ => return None,
    };
    let after = after.trim_start_matches([' ', '\t']);
    (after.is_empty() || after.starts_with([';', '\n', '}'])).then_some(after)
}

fn delimited(text: &str, mark: char, is_regex: bool) -> Option<&str> {
    if !mark.is_ascii_punctuation() || "\\[]".contains(mark) {
        return None;
    }
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\\' => drop(chars.next()?),
            '[' if is_regex => {
                // With none of these letters ahead, no reading of `[^/]` can find a write.
                let refused = if chars.as_str().contains(['w', 'W', 'e']) { mark } else { '\n' };
                chars = after_bracket(chars.as_str(), refused)?.chars();
            }
            c if c == mark => return Some(chars.as_str()),
            '\n' => return None,
            _ => {}
        }
    }
}

/// The text after a bracket expression. Implementations disagree on whether a delimiter inside one
/// ends the regex, and on `\]`, so those are refused.
pub fn after_bracket(text: &str, mark: char) -> Option<&str> {
    let body = text.strip_prefix('^').unwrap_or(text);
    let mut rest = body.strip_prefix(']').unwrap_or(body);
    while !rest.starts_with(']') {
        let mut chars = rest.chars();
        rest = match (chars.next()?, chars.as_str()) {
            ('[', class) if class.starts_with(':') => class[1..]
                .trim_start_matches(|c: char| c.is_ascii_lowercase())
                .strip_prefix(":]")?,
            ('[', other) if other.starts_with(['.', '=']) => return None,
            ('\\', other) if other.starts_with(']') => return None,
            (_, other) => other,
        };
    }
    let inside = &text[..text.len() - rest.len()];
    (!inside.contains([mark, '\n'])).then_some(&rest[1..])
}
