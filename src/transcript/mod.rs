//! The XML transcript: its format, safe saving, and the store of sessions.

mod document;
pub mod entry;
mod file;
mod node;
mod read;
mod schema;
pub mod store;
#[cfg(test)]
mod tests;
mod write;

pub use document::{Document, Edit};
pub use file::{Transcript, create, replace};
pub use node::Element;
