//! Rewrites fish as bash that starts the same programs with the same words.
//!
//! Control flow is flattened, since only what might run matters. Left as it is, fish would often
//! parse as bash without error and mean something else.

const FLOW_KEYWORDS: &[&str] = &["and", "or", "not", "if", "else", "while", "begin"];

/// Keywords whose operands may hold substitutions. Quoted, they parse as plain commands.
const HEADER_KEYWORDS: &[&str] = &["for", "switch", "case"];

pub fn to_bash(source: &str) -> String {
    let mut bash = String::with_capacity(source.len());
    // For each open block, whether it is a function, and for each open `(`, whether it was quoted.
    let (mut blocks, mut parentheses) = (Vec::new(), Vec::new());
    let (mut rest, mut at_command, mut in_double, mut after_else) = (source, true, false, false);
    while let Some(c) = rest.chars().next() {
        if at_command && c == ';' {
            // bash allows no empty command.
            rest = &rest[1..];
            continue;
        }
        if at_command && !c.is_whitespace() {
            let (word, after) =
                rest.split_at(rest.find([' ', '\t', '\n', ';', ')', '|']).unwrap_or(rest.len()));
            let continues_block = std::mem::replace(&mut after_else, word == "else");
            if ["if", "while", "begin", "for", "switch", "function"].contains(&word)
                && !continues_block
            {
                blocks.push(word == "function");
            }
            at_command = FLOW_KEYWORDS.contains(&word);
            rest = match word {
                _ if at_command => after,
                "function" => {
                    let (header, body) =
                        after.split_at(after.find([';', '\n']).unwrap_or(after.len()));
                    bash.extend([header.split_whitespace().next().unwrap_or("f"), "() { :"]);
                    body
                }
                "end" => {
                    bash.push(if blocks.pop() == Some(true) { '}' } else { ':' });
                    after
                }
                _ if HEADER_KEYWORDS.contains(&word) => {
                    bash.extend(["'", word, "'"]);
                    after
                }
                _ => rest,
            };
            continue;
        }
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => {
                let escaped = rest.chars().next().map_or(0, char::len_utf8);
                // Outside quotes fish reads \x41 and \n, as bash does only in $'…'.
                if !in_double && rest.starts_with(|c: char| c.is_ascii_alphanumeric()) {
                    let end = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
                    bash.extend(["$'\\", &rest[..end], "'"]);
                    rest = &rest[end..];
                } else {
                    bash.extend(["\\", &rest[..escaped]]);
                    rest = &rest[escaped..];
                }
            }
            '`' => bash.push_str("\\`"),
            '"' => {
                in_double = !in_double;
                bash.push(c);
            }
            '(' if !in_double || bash.ends_with('$') => {
                bash.push_str(if bash.ends_with('$') { "(" } else { "$(" });
                parentheses.push(std::mem::take(&mut in_double));
                at_command = true;
            }
            _ if in_double => bash.push(c),
            ')' => {
                in_double = parentheses.pop().unwrap_or(false);
                bash.push(c);
            }
            '\'' => rest = single_quoted(rest, &mut bash),
            '#' if bash.is_empty() || bash.ends_with([' ', '\t', '\n', ';']) => {
                rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            }
            _ => {
                let redirects = c == '&' && (bash.ends_with(['>', '<']) || rest.starts_with('>'));
                at_command |= matches!(c, ';' | '\n' | '|' | '&') && !redirects;
                after_else &= !matches!(c, ';' | '\n');
                bash.push(c);
            }
        }
    }
    bash
}

/// Copies a single-quoted string, in which fish alone reads `\'` and `\\`, and returns the rest.
fn single_quoted<'a>(source: &'a str, bash: &mut String) -> &'a str {
    bash.push('\'');
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        match c {
            '\'' => {
                bash.push(c);
                break;
            }
            '\\' if chars.as_str().starts_with(['\'', '\\']) => {
                bash.push_str(if chars.next() == Some('\'') { "'\\''" } else { "\\" });
            }
            _ => bash.push(c),
        }
    }
    chars.as_str()
}
