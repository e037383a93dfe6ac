//! A command as bash, which is all that the grammar reads, with the way back to what was written.

use std::ops::Range;

use tree_sitter::Node;

use super::here_documents::{self, HereDocument};
use super::outline::Construct;
use super::{Dialect, fish, zsh};

/// Deeper than this, a rewriter copies the rest as it is. The parser gives up sooner.
pub const MAX_NESTING: usize = 150;

#[derive(Default)]
pub struct Source<'a> {
    pub original: &'a str,
    pub bash: String,
    /// For each byte of `bash`, what it stands for. Empty where nothing was rewritten.
    origins: Vec<Range<usize>>,
    /// Those of `bash`, in their order.
    pub here_documents: Vec<HereDocument>,
    /// What the rewriting left out, and where it stood.
    pub marks: Vec<(Construct, Range<usize>)>,
    /// Something was left out that can turn data into code.
    pub is_opaque: bool,
    /// How much of the original a rewriter has dealt with.
    pub position: usize,
}

impl<'a> Source<'a> {
    pub fn new(original: &'a str, dialect: Dialect) -> Self {
        let mut source = Self { original, ..Self::default() };
        match dialect {
            Dialect::Bash => source.bash = original.to_owned(),
            Dialect::Zsh => zsh::rewrite(&mut source),
            Dialect::Fish => fish::rewrite(&mut source),
        }
        source.here_documents = here_documents::find(&source.bash);
        source
    }

    pub fn text(&self, node: Node<'_>) -> &str {
        self.bash.get(node.byte_range()).unwrap_or_default()
    }

    /// Where a node stands in the original. It is empty for one that the rewriting made up.
    pub fn span(&self, node: Node<'_>) -> Range<usize> {
        let range = node.byte_range();
        match self.origins.get(range.clone()) {
            _ if self.origins.is_empty() => range,
            Some([first, .., last]) => first.start..last.end,
            Some([only]) => only.clone(),
            _ => self.original.len()..self.original.len(),
        }
    }

    pub fn written(&self, span: &Range<usize>) -> &'a str {
        self.original.get(span.clone()).unwrap_or_default()
    }

    /// What a rewriter has yet to deal with.
    pub fn rest(&self) -> &'a str {
        &self.original[self.position..]
    }

    /// Passes on the next `length` bytes, or as many as there are.
    pub fn copy(&mut self, length: usize) {
        let end = self.original.ceil_char_boundary(self.position + length);
        self.bash.push_str(&self.original[self.position..end]);
        self.origins.extend((self.position..end).map(|at| at..at + 1));
        self.position = end;
    }

    /// Passes on everything before the first `stop`.
    pub fn copy_until(&mut self, stop: impl Fn(char) -> bool) {
        self.copy(self.rest().find(stop).unwrap_or(self.rest().len()));
    }

    /// Writes `text` in place of the next `length` bytes.
    pub fn replace(&mut self, length: usize, text: &str) {
        let end = self.original.ceil_char_boundary(self.position + length);
        self.bash.push_str(text);
        self.origins.extend(std::iter::repeat_n(self.position..end, text.len()));
        self.position = end;
    }

    pub fn insert(&mut self, text: &str) {
        self.replace(0, text);
    }

    /// Notes that the next `length` bytes are a construct which bash lacks.
    pub fn mark(&mut self, construct: Construct, length: usize) {
        self.marks.push((construct, self.position..self.position + length));
    }
}
