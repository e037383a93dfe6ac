//! Rewrites fish as bash that starts the same programs with the same words.
//!
//! Left as it is, fish would often parse as bash without error and mean something else.

use super::outline::Construct;
use super::source::Source;

#[derive(Default)]
struct State {
    /// What each open block ends with in bash.
    closers: Vec<&'static str>,
    /// What must follow the statement being read, as `do` follows the head of a loop.
    after_statement: Option<&'static str>,
    /// For each open `(`: whether it was quoted, and what was to follow the statement around it.
    parentheses: Vec<(bool, Option<&'static str>)>,
    in_command: bool,
    in_quotes: bool,
}

pub fn rewrite(source: &mut Source<'_>) {
    let mut state = State::default();
    while let Some(c) = source.rest().chars().next() {
        match c {
            _ if state.in_command => character(c, source, &mut state),
            // bash allows no empty command.
            ';' => source.replace(1, ""),
            '#' => source.copy_until(|c| c == '\n'),
            '\\' if source.rest().starts_with("\\\n") => source.replace(2, ""),
            _ if c.is_whitespace() => source.copy(1),
            _ => keyword(source, &mut state),
        }
    }
}

/// Deals with the first word of a command, if fish gives it a meaning of its own.
fn keyword(source: &mut Source<'_>, state: &mut State) {
    let rest = source.rest();
    let word = rest.split([' ', '\t', '\n', ';', ')', '|', '>']).next().unwrap_or_default();
    let after = rest[word.len()..].trim_start_matches([' ', '\t']);
    let head = || rest.split([';', '\n']).next().unwrap_or_default();
    let mut open = |closer, after_head| {
        state.closers.push(closer);
        state.after_statement = after_head;
    };
    match word {
        "and" | "or" | "not" | "!" => {
            source.mark(Construct::Operator, word.len());
            return source.replace(word.len(), "");
        }
        "begin" | "{" => {
            state.closers.push("}");
            source.replace(word.len(), "{");
            return source.insert(" :; ");
        }
        "if" | "while" => {
            open(if word == "if" { "fi" } else { "done" }, Some(body_opener(word)));
            return source.copy(word.len());
        }
        "else" if after.starts_with("if ") => {
            state.after_statement = Some(body_opener("if"));
            return source.replace(rest.len() - after.len() + 2, "elif");
        }
        "else" => {
            source.copy(word.len());
            return source.insert(" :; ");
        }
        "for" => open("done", Some(body_opener(word))),
        "function" => {
            open("}", None);
            let name = after.split([' ', ';', '\n']).next().unwrap_or_default();
            source.replace(head().len(), &format!("{name}() {{"));
            source.insert(" :");
        }
        // Which branch runs does not matter, but the operands may hold substitutions.
        "switch" | "case" => {
            source.mark(Construct::Control, head().len());
            if word == "switch" {
                open(":", None);
            }
            source.insert(": ");
        }
        "end" | "}" => match state.closers.pop() {
            Some(":") => {
                source.insert(":");
                source.replace(word.len(), "");
            }
            closer => source.replace(word.len(), closer.unwrap_or("}")),
        },
        _ => {}
    }
    state.in_command = true;
}

fn body_opener(keyword: &str) -> &'static str {
    if keyword == "if" { " then :; " } else { " do :; " }
}

fn character(c: char, source: &mut Source<'_>, state: &mut State) {
    let after = &source.rest()[c.len_utf8()..];
    match c {
        // Outside quotes fish reads \x41 and \n, as bash does only in $'…'.
        '\\' if !state.in_quotes && after.starts_with(|c: char| c.is_ascii_alphanumeric()) => {
            let end = after.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(after.len());
            source.replace(end + 1, &format!("$'\\{}'", &after[..end]));
        }
        '\\' => source.copy(2),
        '`' => source.replace(1, "\\`"),
        '"' => {
            state.in_quotes = !state.in_quotes;
            source.copy(1);
        }
        '(' if !state.in_quotes || source.bash.ends_with('$') => {
            source.replace(1, if source.bash.ends_with('$') { "(" } else { "$(" });
            let was_quoted = std::mem::take(&mut state.in_quotes);
            state.parentheses.push((was_quoted, state.after_statement.take()));
            state.in_command = false;
        }
        _ if state.in_quotes => source.copy(1),
        ')' => {
            (state.in_quotes, state.after_statement) = state.parentheses.pop().unwrap_or_default();
            source.copy(1);
        }
        '\'' => single_quoted(source),
        '#' if source.bash.ends_with([' ', '\t']) => source.copy_until(|c| c == '\n'),
        ';' | '\n' => {
            source.copy(1);
            source.insert(state.after_statement.take().unwrap_or_default());
            state.in_command = false;
        }
        // The pipes that carry errors.
        '&' | '2' if after.starts_with(if c == '&' { "|" } else { ">|" }) => {
            source.replace(if c == '&' { 2 } else { 3 }, "|&");
            state.in_command = false;
        }
        '>' if after.starts_with('?') => source.replace(2, ">"),
        '&' if after.starts_with('>') || source.bash.ends_with(['>', '<']) => source.copy(1),
        '|' | '&' => {
            source.copy(if after.starts_with(c) { 2 } else { 1 });
            state.in_command = false;
        }
        _ => source.copy(1),
    }
}

/// In a single-quoted string, fish alone reads `\'` and `\\`.
fn single_quoted(source: &mut Source<'_>) {
    source.copy(1);
    loop {
        source.copy_until(|c| c == '\'' || c == '\\');
        match source.rest().as_bytes() {
            [b'\\', b'\'', ..] => source.replace(2, "'\\''"),
            [b'\\', b'\\', ..] => source.replace(2, "\\"),
            [b'\\', ..] => source.copy(1),
            _ => return source.copy(1),
        }
    }
}
