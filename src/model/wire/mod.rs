//! The protocols in which a service can be asked. Each says how a request is written, where it goes,
//! and what a chunk of the reply holds. Retries, limits and assembly are the same for all.

mod chat;

use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value};

use super::Request;
use super::failure::Failure;
use super::quirks::Quirks;
use super::transport::{Chunks, Transport};
use crate::config::Endpoint;
use crate::message::Usage;

pub trait Wire {
    /// The JSON to send. With no endpoint, it is what an unknown one would get.
    fn body(
        &self,
        request: &Request,
        endpoint: Option<&Endpoint>,
        quirks: &Quirks,
    ) -> Map<String, Value>;

    /// Sends it. A reply that is not streamed comes as a single chunk.
    fn open<'a>(
        &self,
        transport: &'a Transport,
        body: &'a Map<String, Value>,
    ) -> LocalBoxFuture<'a, Result<Chunks, Failure>>;

    fn read<'a>(&self, chunk: &'a Value) -> Piece<'a>;
}

/// The one that every compatible service speaks.
pub const USUAL: &dyn Wire = &chat::ChatCompletions;

/// What one chunk adds to a reply.
pub struct Piece<'a> {
    pub text: String,
    /// With the name of the field that held it.
    pub reasoning: Option<(&'static str, &'a str)>,
    /// Reasoning that came among the parts of the text.
    pub thinking: String,
    /// Reasoning in a form that must go back to the service as it came.
    pub details: &'a [Value],
    pub calls: Vec<CallPiece<'a>>,
    /// The logarithm of the probability of its tokens.
    pub logprob: Option<f64>,
    pub usage: Option<Usage>,
    pub finish_reason: Option<&'a str>,
    /// It is a whole message, which at the end of a stream repeats all that was said.
    pub is_whole: bool,
    /// The service says nothing when it cuts a prompt short.
    pub may_cut_prompts: bool,
}

pub struct CallPiece<'a> {
    pub index: Option<u64>,
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    /// More of their text, or all of them as an object.
    pub arguments: &'a Value,
    pub extras: Map<String, Value>,
}
