//! The tool loop and the one gate. They meet the user only through [`Frontend`].

mod choices;
mod conversation;
mod effects;
mod frontend;
mod gate;
mod saving;
mod summary;
mod turn;

pub use conversation::{Conversation, Input, Place};
pub use effects::{foresight, seal, undo_label};
pub use frontend::{Answer, Frontend, Question, Subject};
pub use gate::{Gate, Origin, Verdict, surroundings};
pub use turn::{Agent, Tokens};
