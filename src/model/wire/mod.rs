//! The protocols in which a service can be asked. Each says how a request is written, where it goes,
//! and what a chunk of the reply holds. Retries, limits and assembly are the same for all.

mod chat;
mod ollama;
mod responses;

use futures_util::future::LocalBoxFuture;
pub(super) use ollama::may_outgrow_ollama;
use serde_json::{Map, Value};

use super::Request;
use super::failure::Failure;
use super::quirks::{Quirk, Quirks};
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
pub(super) const USUAL: &dyn Wire = &chat::ChatCompletions;

/// The wire for a request, and its body.
pub fn choose(
    request: &Request,
    endpoint: Option<&Endpoint>,
    quirks: &Quirks,
) -> (&'static dyn Wire, Map<String, Value>) {
    let is_ollama = quirks.has(&Quirk::IsOllama) && !quirks.has(&Quirk::LacksOllamasApi);
    let wire: &dyn Wire = match () {
        () if is_ollama && ollama::names_a_size(request) => {
            &ollama::OwnApi { has_a_chosen_size: true }
        }
        () if is_ollama && may_outgrow_ollama(request) => {
            &ollama::OwnApi { has_a_chosen_size: false }
        }
        () if quirks.speaks_responses() => &responses::Responses,
        () => USUAL,
    };
    (wire, wire.body(request, endpoint, quirks))
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// What one chunk adds to a reply.
#[derive(Default)]
pub struct Piece<'a> {
    pub text: String,
    /// With the name of the field that held it.
    pub reasoning: Option<(&'static str, &'a str)>,
    /// Reasoning that came among the parts of the text.
    pub thinking: String,
    /// Reasoning in a form that must go back to the service as it came.
    pub details: &'a [Value],
    /// The same for the whole items of a response.
    pub items: Vec<Value>,
    /// Bytes that are of no use yet, but show that the model is at work.
    pub unused: usize,
    pub calls: Vec<CallPiece<'a>>,
    /// The logarithm of the probability of its tokens.
    pub logprob: Option<f64>,
    pub usage: Option<Usage>,
    pub finish_reason: Option<&'a str>,
    /// It is a whole message, which at the end of a stream repeats all that was said.
    pub is_whole: bool,
    /// It comes from Ollama, which says nothing when it cuts a prompt short.
    pub may_cut_prompts: bool,
    /// Only a finish reason shows that the reply is whole.
    pub needs_an_ending: bool,
}

pub struct CallPiece<'a> {
    pub index: Option<u64>,
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    /// More of their text, or all of them as an object.
    pub arguments: &'a Value,
    pub extras: Map<String, Value>,
}
