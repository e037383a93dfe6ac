//! One request to an OpenAI-compatible service, and its reply as it streams in.

mod authorities;
mod client;
mod connect;
mod download;
pub mod engine;
mod failure;
mod framing;
pub mod ollama;
mod order;
mod quirks;
mod refusal;
mod repetition;
mod reply;
mod request;
mod size;
mod surrogates;
mod think;
mod transport;
mod trial;
mod waiting;
pub mod wire;

pub use client::Client;
pub use connect::{HOW_TO_CONFIGURE, connect, needed_endpoint};
pub use download::download;
pub use failure::{MORE_CONTEXT, on_offer};
pub use quirks::Quirks;
pub use reply::{Ending, Reply};
pub use request::{Purpose, Request};
pub use size::is_known_to_be_small;
pub use transport::{builder as http_client, root_cause};
pub use waiting::Waiter;
