//! What is worked out once, at build time. Its tables give places in a text, and hold no pointers, since
//! the loader would have to fill in each of those at every start.

#![allow(clippy::print_stdout, reason = "Cargo reads what it prints")]

#[cfg(all(feature = "engine", target_os = "linux"))]
mod engine;
mod hot_code;
mod programs;
mod recipes;

// The parts of xchat that it needs, under the names by which they know each other.
#[allow(dead_code)]
#[path = "../src/text"]
mod text {
    pub mod entries;
    #[path = "terms/lexicon.rs"]
    pub mod terms;
}
#[allow(dead_code)]
#[path = "../src/offline/recipes/phrasing.rs"]
mod phrasing;
#[path = "../src/offline/recipes/shipped.rs"]
mod shipped;
#[path = "../src/programs/shipped.rs"]
mod spec;

use std::ops::Range;

use text::entries::{Block, blocks};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Whatever else it reads is compiled into it.
    println!("cargo::rerun-if-env-changed=XCHAT_PORTABLE");
    println!("cargo::rustc-check-cfg=cfg(native_arithmetic)");
    #[cfg(all(feature = "engine", target_os = "linux"))]
    engine::build();
    let folder = std::env::var("OUT_DIR")?;
    hot_code::place(&folder)?;
    std::fs::write(format!("{folder}/programs.rs"), programs::listings())?;
    Ok(std::fs::write(format!("{folder}/recipes.rs"), recipes::index())?)
}

/// Where `part`, which was cut from `file`, stands in it.
fn span_in(file: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - file.as_ptr().addr();
    start..start + part.len()
}

/// Each block, with its bytes up to the next one.
fn blocks_of(file: &'static str) -> impl Iterator<Item = (Block, Range<usize>)> {
    let start = |block: Block| span_in(file, block.key).start;
    let ends = blocks(file).skip(1).map(start).chain([file.len()]);
    blocks(file).zip(ends).map(move |(block, end)| (block, start(block)..end))
}
