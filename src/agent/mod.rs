//! The tool loop, and the conversation that it adds to. It meets the user only through a `Frontend`.

mod call;
mod choices;
mod conversation;
pub mod knowledge;
pub mod prompt;
pub mod sandbox;
mod saving;
mod summary;
pub mod tools;
mod turn;

pub use conversation::{Conversation, Input, Place};
pub use turn::Agent;
