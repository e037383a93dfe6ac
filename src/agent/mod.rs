//! The tool loop, and the conversation that it adds to. It meets the user only through a `Frontend`.

mod call;
mod choices;
mod conversation;
pub mod knowledge;
pub mod prompt;
mod request;
pub mod sandbox;
mod saving;
mod summary;
mod toolbox;
pub mod tools;
mod turn;

pub use conversation::{Conversation, Place};
pub use request::Input;
pub use turn::Agent;
