//! Making sense of what a model says about commands.

mod blocks;
mod extract;
mod prose;
mod session;
mod wording;

pub use extract::{Proposal, extract, sets_a_command_apart};
