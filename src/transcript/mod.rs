//! The XML transcript: its format, safe saving, and the store of sessions.

mod choice;
mod document;
pub mod entry;
pub mod export;
mod file;
pub mod handover;
mod node;
mod read;
mod schema;
pub mod search;
pub mod store;
pub mod story;
pub mod sync;
#[cfg(test)]
mod tests;
mod write;

pub use choice::Choice;
pub use document::{Document, Edit};
pub use file::{LIMIT_MB, Transcript, create, replace};
pub use node::Element;
pub use write::serialize;
