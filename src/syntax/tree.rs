//! tree-sitter's bash grammar, with its known faults kept at bay.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::here_documents::HereDocument;

/// All the text that one script may have parsed, nested code included.
pub const MAX_BYTES: usize = 128 << 10;

/// Recovering from errors can take quadratic time. A real command takes under a millisecond.
const PATIENCE: Duration = Duration::from_secs(1);

/// Parses a stand-in for `source` that has the same offsets. Text is always read from `source`.
pub fn tree(source: &str, here_documents: &[HereDocument]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut text = stand_in(source.as_bytes());
    for HereDocument { operator, body, end, .. } in here_documents {
        text[operator.start + 1..operator.end].fill(b' ');
        text[body.start..end.unwrap_or(body.start)].fill(b' ');
    }
    let started = Instant::now();
    let mut in_time = |_: &ParseState| match started.elapsed() < PATIENCE {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
}

/// Replaces the bytes that the grammar gets wrong with harmless ones.
fn stand_in(bytes: &[u8]) -> Vec<u8> {
    let (mut text, mut is_escaped) = (bytes.to_vec(), false);
    for (at, byte) in bytes.iter().enumerate() {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        text[at] = match (before, byte) {
            // The C scanner indexes a table with whole code points, and crashes on `{😀`.
            _ if !byte.is_ascii() => b'_',
            // It takes `\ ` for a space, and the end of `$'\\'` for an escaped quote.
            (_, b' ' | b'\t' | b'\\') if is_escaped => b'_',
            // A line such as `\rm x` would be joined to the line before it.
            ([.., b'\n'], b'\\') if after.first().is_some_and(u8::is_ascii_alphanumeric) => b'_',
            // It would take the next word, even on the next line, for a variable's name.
            (_, b'$')
                if after
                    .first()
                    .is_some_and(|next| next.is_ascii_whitespace() || *next == b'\\')
                    && !before.ends_with(b"$") =>
            {
                b'_'
            }
            // `me@host` would be taken for the start of an assignment.
            ([.., last], b'@') if last.is_ascii_alphanumeric() => b'_',
            // It knows `<<<` in only some of the places where it knows `<`.
            ([.., b'<', b'<'], b'<') => b' ',
            ([.., b'<'], b'<') if after.starts_with(b"<") => b' ',
            _ => *byte,
        };
        is_escaped = *byte == b'\\' && !is_escaped;
    }
    for prefix in ["time ", "! "] {
        for at in memchr::memmem::find_iter(bytes, prefix)
            .filter(|at| precedes_compound(bytes, *at, prefix))
        {
            text[at..at + prefix.len()].fill(b' ');
        }
    }
    text
}

/// After `time` or `!`, the grammar takes a loop's keywords for programs.
fn precedes_compound(bytes: &[u8], at: usize, prefix: &str) -> bool {
    let starts_command =
        bytes[..at].iter().rfind(|byte| **byte != b' ').is_none_or(|byte| b";&|(\n".contains(byte));
    let openers = ["for ", "while ", "until ", "if ", "case ", "{ "];
    starts_command
        && openers.iter().any(|opener| bytes[at + prefix.len()..].starts_with(opener.as_bytes()))
}

pub fn named_children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.named_children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}
