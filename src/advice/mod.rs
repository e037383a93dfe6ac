//! Making sense of what a model says about commands.

mod blocks;
mod extract;
mod prose;

pub use extract::{Proposal, extract};
