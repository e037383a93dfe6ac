//! Making sense of what a model says about commands.

mod blocks;
mod prose;
mod reply;
mod session;
mod wording;

pub use reply::{Proposal, extract, sets_a_command_apart};
