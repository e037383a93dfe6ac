//! The value of a word, once its quotes and escapes are taken away.

use tree_sitter::Node;

use super::Word;
use super::outline::Construct;
use super::source::Source;
use super::tree::named_children;

pub fn word(node: Node<'_>, source: &Source<'_>) -> Word {
    let mut word = Word { span: source.span(node), ..Word::default() };
    extend_word(&mut word, node, source);
    word
}

/// Adds a node that follows the word with no space between.
pub fn extend_word(word: &mut Word, node: Node<'_>, source: &Source<'_>) {
    add_value(word, node, source);
    word.span.end = source.span(node).end;
    word.written = source.written(&word.span).to_owned();
    let first = source.marks.partition_point(|(_, span)| span.start < word.span.start);
    let mut marks = source.marks[first..].iter().take_while(|(_, span)| span.end <= word.span.end);
    word.globs |=
        marks.any(|(mark, _)| matches!(mark, Construct::GlobGroup | Construct::GlobQualifiers));
}

fn add_value(word: &mut Word, node: Node<'_>, source: &Source<'_>) {
    let written = source.text(node);
    let between = |open: &str, close: char| {
        let inner = written.strip_prefix(open).unwrap_or(written);
        inner.strip_suffix(close).unwrap_or(inner)
    };
    match node.kind() {
        "command_name" | "concatenation" | "variable_assignment" => {
            node.children(&mut node.walk()).for_each(|part| add_value(word, part, source));
        }
        "raw_string" => word.text.push_str(between("'", '\'')),
        "ansi_c_string" => {
            word.text.push_str(&decode_ansi_c(between("$'", '\'')));
            word.expands |= written.contains('\\');
        }
        "string" => {
            word.expands |= named_children(node).any(|part| part.kind() != "string_content");
            unescape(word, between("\"", '"'), true);
        }
        "word" | "number" | "brace_expression" | "variable_name" | "test_operator" => {
            unescape(word, written, false)
        }
        _ => {
            word.expands |= node.is_named() || written.contains('$');
            word.text.push_str(written);
        }
    }
}

fn unescape(word: &mut Word, written: &str, in_quotes: bool) {
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && (!in_quotes || "$`\"\\\n".contains(*next))) {
            Some('\n') => {}
            Some(escaped) => word.text.push(escaped),
            None => {
                word.globs |= !in_quotes && "*?[{".contains(c);
                word.text.push(c);
            }
        }
    }
}

/// Decodes the escapes of `$'…'` that can spell a name or separate commands.
fn decode_ansi_c(written: &str) -> String {
    let mut pieces = written.split('\\');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, radix, most) = match piece.strip_prefix('x') {
            Some(hex) => (hex, 16, 2),
            None => (piece, 8, 3),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        match (u8::from_str_radix(&digits[..length], radix), piece.strip_prefix('n')) {
            (Ok(byte), _) => {
                text.extend([char::from(byte).to_string().as_str(), &digits[length..]])
            }
            (_, Some(rest)) => text.extend(["\n", rest]),
            _ => text.push_str(piece),
        }
    }
    text
}
