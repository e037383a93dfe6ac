//! The tool loop and the one gate. They meet the user only through [`Frontend`].

mod choices;
mod conversation;
mod frontend;
mod gate;
mod summary;
mod turn;

pub use conversation::{Conversation, Input, Place};
pub use frontend::{Answer, Frontend, Question, Subject};
pub use gate::{Gate, Origin, Verdict, surroundings};
pub use turn::{Agent, Tokens};
