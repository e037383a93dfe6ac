//! The names of programs, files' endings and packages that are known without looking at the machine.

use std::sync::LazyLock;

use crate::text::entries::{Block, blocks};
use crate::text::lists;

const FILES: [&str; 2] =
    [include_str!("tables/names.table"), include_str!("tables/packages.table")];

static BLOCKS: LazyLock<Vec<Block>> =
    LazyLock::new(|| FILES.into_iter().flat_map(blocks).collect());

/// The words of the `kind` lines under each `for` that names `subject`.
pub fn words(subject: &str, kind: &str) -> impl Iterator<Item = &'static str> {
    let blocks = BLOCKS.iter().filter(move |block| lists(block.text, subject));
    blocks.flat_map(move |block| block.all(kind)).flat_map(str::split_ascii_whitespace)
}

pub fn has(subject: &str, kind: &str, word: &str) -> bool {
    words(subject, kind).any(|listed| listed == word)
}

/// The value of `key` among words that are written `key=value`. A bare word is its own value.
pub fn value(subject: &str, kind: &str, key: &str) -> Option<&'static str> {
    let mut pairs = words(subject, kind).map(|word| word.split_once('=').unwrap_or((word, word)));
    pairs.find(|(listed, _)| *listed == key).map(|(_, value)| value)
}
