//! The tool loop and the one gate. They meet the user only through [`Frontend`].

mod choices;
mod conversation;
mod effects;
pub mod knowledge;
pub mod prompt;
pub mod sandbox;
mod saving;
mod summary;
pub mod tools;
mod turn;

pub use conversation::{Conversation, Input, Place};
pub use effects::{foresight, seal, undo_label};
pub use turn::{Agent, Tokens};
