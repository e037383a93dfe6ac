//! The wire: one request to an OpenAI-compatible service, and its reply as it streams in.

mod client;
mod failure;
mod framing;
mod repetition;
mod reply;
mod request;
pub mod think;
mod transport;

pub use client::Client;
pub use reply::{Ending, Reply};
pub use request::{Purpose, Quirks, Request};
