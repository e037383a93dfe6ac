//! The options that a tag or a synopsis names, and whether each takes a value.

use super::lines::PLACEHOLDER;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    None,
    /// It may have one, but only attached.
    Optional(String),
    Required(String),
}

#[derive(Clone, Debug)]
pub struct OptionEntry {
    pub name: String,
    pub value: Value,
    /// The line of its tag. `None` for an option that only a synopsis names.
    pub line: Option<usize>,
}

pub fn is_option_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

/// Whether a line is a list of options and their values, rather than a sentence that starts with one.
pub fn is_option_tag(text: &str) -> bool {
    let plain = text.replace(PLACEHOLDER, "");
    let is_prose = |word: &&str| {
        !word.starts_with(['-', '<', '[']) && word.chars().all(|c| !c.is_ascii_uppercase())
    };
    let words = || plain.split_whitespace().filter(|word| !matches!(*word, "|" | "/" | "or"));
    let options = words().filter(|word| word.starts_with('-')).count();
    plain.starts_with('-')
        && !plain.starts_with("- ")
        && (!plain.ends_with('.') || plain.ends_with("..."))
        && words().filter(is_prose).count() <= options + 1
        && words().count() <= options * 4
}

/// The options of a tag such as `-k, --key=KEYDEF`, each with the value that is written beside it.
pub fn of_tag(tag: &str) -> Vec<(String, Value)> {
    let tag = tag.trim_start_matches([PLACEHOLDER, ' ', '\'', '"', '`']).trim_end_matches(':');
    let mut found = Vec::new();
    for piece in pieces(tag) {
        // `--[no-]color` is two options.
        let dashes = &piece[..piece.len() - piece.trim_start_matches('-').len()];
        let (negation, piece) =
            match piece[dashes.len()..].strip_prefix("[no").and_then(|rest| rest.split_once(']')) {
                Some((hyphen, rest)) => {
                    (Some(format!("{dashes}no{hyphen}")), format!("{dashes}{rest}"))
                }
                None => (None, piece.to_owned()),
            };
        let Some((name, rest)) = split_name(&piece) else { continue };
        // The capitals of BSD's `-newerXY` are set as a value is, and make it a family of names.
        let is_capital = |c: char| c == PLACEHOLDER || c.is_ascii_uppercase();
        let capitals = &rest[..rest.len() - rest.trim_start_matches(is_capital).len()];
        if dashes.len() == 1 && name.len() > 4 && capitals.matches(PLACEHOLDER).count() > 1 {
            found.push((
                name.to_owned() + &capitals.replace(PLACEHOLDER, ""),
                value(&rest[capitals.len()..]),
            ));
            continue;
        }
        found.push((name.to_owned(), value(rest)));
        found.extend(negation.map(|prefix| (prefix + &name[dashes.len()..], Value::None)));
    }
    found
}

/// Cuts a tag before each option in it.
fn pieces(tag: &str) -> Vec<&str> {
    let (mut starts, mut depth, mut previous) = (Vec::new(), 0_usize, ' ');
    for (at, c) in tag.char_indices().filter(|(_, c)| *c != PLACEHOLDER) {
        match c {
            '[' | '<' | '{' => depth += 1,
            ']' | '>' | '}' => depth = depth.saturating_sub(1),
            '-' if depth == 0 && " ,|/(".contains(previous) => starts.push(at),
            _ => {}
        }
        previous = c;
    }
    let ends = starts.iter().copied().skip(1).chain([tag.len()]);
    starts.iter().zip(ends).map(|(start, end)| &tag[*start..end]).collect()
}

fn split_name(piece: &str) -> Option<(&str, &str)> {
    let dashes = piece.len() - piece.trim_start_matches('-').len();
    let after = &piece[dashes..];
    let is_inner = |at: usize, c: char| {
        is_option_char(c)
            || (matches!(c, '.' | '+')
                && after[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric()))
    };
    let length = match after.char_indices().find(|(at, c)| !is_inner(*at, *c)) {
        Some((0, '#' | '?' | '@' | ':' | '$' | '^' | '!' | '.' | '%')) if dashes == 1 => 1,
        Some((at, _)) => at,
        None => after.len(),
    };
    (length > 0).then(|| piece.split_at(dashes + length))
}

fn value(rest: &str) -> Value {
    let rest = rest.replace(PLACEHOLDER, "");
    let rest = rest.trim_end_matches([' ', ',', '|', '/', '(', ')', '\'', '"']);
    let rest = rest
        .strip_suffix(" or")
        .or(rest.strip_suffix(" and"))
        .unwrap_or(rest)
        .trim_end_matches(',');
    let name =
        |text: &str| text.replace(['[', ']', '<', '>'], "").trim_matches([' ', '=']).to_owned();
    match rest.trim_start() {
        "" => Value::None,
        // kubectl shows each option with its default.
        "=false" | "=true" => Value::Optional("true|false".to_owned()),
        aside if aside.starts_with(['(', ',']) => Value::None,
        optional if optional.starts_with('[') && closes_at_end(optional) => {
            Value::Optional(name(optional))
        }
        required => Value::Required(name(required)),
    }
}

/// `[=WHEN]` does, while `[user@]host` does not.
fn closes_at_end(text: &str) -> bool {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    end.is_none_or(|end| !text[end + 1..].starts_with(|c: char| c.is_alphanumeric() || c == '<'))
}

/// The options in a usage line such as `ssh [-46A] [-p port] --long`.
pub fn of_synopsis(usage: &str) -> Vec<(String, Value)> {
    const MARKS: [char; 7] = ['[', ']', '|', '{', '}', '(', ')'];
    let (mut found, mut is_bracketed) = (Vec::new(), false);
    // Where the options start that `(-m | --message) TEXT` gives one value.
    let mut alternatives: Option<usize> = None;
    let mut follows_alternatives = false;
    for piece in usage.split_inclusive(MARKS) {
        let group = piece.trim_end_matches(MARKS);
        if let Some(first) = alternatives.take_if(|_| follows_alternatives) {
            let shared = value(group);
            let takes_it = matches!(&shared, Value::Required(name) if !name.starts_with('-'));
            found
                .iter_mut()
                .skip(first)
                .filter(|_| takes_it)
                .for_each(|(_, value)| *value = shared.clone());
        }
        let in_group = of_tag(group);
        for (name, value) in in_group {
            // Outside brackets, the next word may as well be an operand.
            let value = if is_bracketed { value } else { Value::None };
            let is_cluster = !name.starts_with("--") && name.len() > 2 && value == Value::None;
            let letters = name[1..].chars().filter(|c| is_cluster && c.is_ascii_alphanumeric());
            found.extend(letters.map(|letter| (format!("-{letter}"), Value::None)));
            found.push((name, value));
        }
        (is_bracketed, follows_alternatives) = (piece.ends_with(['[', '|']), piece.ends_with(')'));
        alternatives = if piece.ends_with('(') { Some(found.len()) } else { alternatives };
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_read_in_their_many_styles() {
        for (tag, expected) in [
            ("-k, --key=KEYDEF", "-k --key=KEYDEF"),
            ("-i[SUFFIX], --in-place[=SUFFIX]", "-i?SUFFIX --in-place?SUFFIX"),
            ("-n <number>, --max-count=<number>", "-n=number --max-count=number"),
            ("-O\u{1}level", "-O=level"),
            ("\u{1}-g or \u{1}--global", "-g --global"),
            ("--slurp/-s:", "--slurp -s"),
            ("--[no-]color", "--color --no-color"),
            ("-L [bind:]port", "-L=bind:port"),
            ("--http1.1", "--http1.1"),
            ("-A, --all=false:", "-A --all?true|false"),
            ("-#, --progress-bar", "-# --progress-bar"),
            ("-perm -mode", "-perm -mode"),
            ("INTEGER1 -eq INTEGER2", "-eq=INTEGER2"),
        ] {
            let shown = of_tag(tag).into_iter().map(|(name, value)| match value {
                Value::None => name,
                Value::Optional(value) => format!("{name}?{value}"),
                Value::Required(value) => format!("{name}={value}"),
            });
            assert_eq!(shown.collect::<Vec<_>>().join(" "), expected);
        }
    }
}
