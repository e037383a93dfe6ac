//! tree-sitter's bash grammar, with its known faults kept at bay.

use tree_sitter::{Node, Parser, Tree};

/// All the text that one script may have parsed, nested code included.
pub const MAX_BYTES: usize = 128 << 10;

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
        _ => *byte,
    };
    parser.parse(bytes.iter().enumerate().map(stand_in).collect::<Vec<_>>(), None)
}

pub fn named_children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.named_children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

pub fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}
