//! What is asked of a model, whatever the service and its wire.

use crate::message::{Message, Parameters, ToolSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The text is shown as it arrives.
    Answer,
    /// A command will be taken out of the text, which should be short.
    Command,
}

pub struct Request {
    pub messages: Vec<Message>,
    /// So many of them, from the first, are always the same and hold nothing of the user's.
    pub fixed_messages: usize,
    pub tools: Vec<ToolSpec>,
    pub parameters: Parameters,
    pub stream: bool,
    pub purpose: Purpose,
}
