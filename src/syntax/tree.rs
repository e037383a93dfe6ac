//! tree-sitter's bash grammar, with its known faults kept at bay.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// All the text that one script may have parsed, nested code included.
pub const MAX_BYTES: usize = 128 << 10;

/// Recovering from errors can take quadratic time. A real command takes under a millisecond.
const PATIENCE: Duration = Duration::from_secs(1);

/// Parses a stand-in for `source` that has the same offsets. Text is always read from `source`.
pub fn tree(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let bytes = source.as_bytes();
    let stand_in = |(at, byte): (usize, &u8)| match (at.checked_sub(1).map(|at| bytes[at]), byte) {
        // The C scanner indexes a table with whole code points, and crashes on `{😀`.
        _ if !byte.is_ascii() => b'_',
        // A line such as `\rm x` would be joined to the line before it.
        (Some(b'\n'), b'\\') if bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => b'_',
        // `me@host` would be taken for the start of an assignment.
        (Some(before), b'@') if before.is_ascii_alphanumeric() => b'_',
        _ => *byte,
    };
    let text: Vec<_> = bytes.iter().enumerate().map(stand_in).collect();
    let started = Instant::now();
    let mut in_time = |_: &ParseState| match started.elapsed() < PATIENCE {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
}

pub fn named_children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.named_children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}
