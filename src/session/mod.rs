//! Transcripts as a whole: what happened in one, and finding, exporting and syncing them.

pub mod export;
pub mod search;
mod story;
pub mod sync;

pub use story::{Happening, story};
