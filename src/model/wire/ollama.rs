//! Ollama's own API, for a long request. Only there can it be asked for a larger context, and told to
//! refuse what does not fit. Otherwise it drops whole messages, the question among them, without a word.

use std::collections::HashMap;

use async_openai::traits::RequestOptionsBuilder;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::{Piece, USUAL, Wire, chat, filled, list};
use crate::config::Endpoint;
use crate::message::{Message, Usage};
use crate::model::Request;
use crate::model::failure::Failure;
use crate::model::quirks::Quirks;
use crate::model::transport::{Chunks, Transport};
use crate::text::lists;

const DEFAULT_CONTEXT: usize = 4096;
/// More would take gigabytes that the user has not granted. They can, with `--set num_ctx=N`.
const LARGEST_CONTEXT: usize = 65_536;
const FOR_THE_ANSWER: usize = 1024;
const FOR_A_MESSAGE: usize = 8;
const OPTIONS: &str =
    "temperature top_p top_k min_p seed stop presence_penalty frequency_penalty num_ctx";

pub struct OwnApi {
    /// By the user, who may want less than is loaded.
    pub has_a_chosen_size: bool,
}

/// More than any usual tokenizer makes of it.
fn most_tokens(text: &str) -> usize {
    let in_sixths = |byte: u8| match byte {
        b' ' => 0,
        _ if byte.is_ascii_alphabetic() => 2,
        _ if byte.is_ascii() => 6,
        _ => 4,
    };
    text.bytes().map(in_sixths).sum::<usize>() / 6
}

fn needed_context(request: &Request) -> usize {
    let of_message = |message: &Message| {
        let calls = if let Message::Assistant(it) = message { &it.calls[..] } else { &[] };
        let calls = calls.iter().map(|call| most_tokens(&call.arguments_as_json()));
        FOR_A_MESSAGE + most_tokens(message.text()) + calls.sum::<usize>()
    };
    let tools = serde_json::to_string(&request.tools).unwrap_or_default().len() / 3;
    request.messages.iter().map(of_message).sum::<usize>() + tools + FOR_THE_ANSWER
}

pub fn names_a_size(request: &Request) -> bool {
    request.parameters.extra.get("num_ctx").is_some_and(Value::is_u64)
}

/// Or the user has named a size, which only this API takes.
pub fn may_outgrow_ollama(request: &Request) -> bool {
    names_a_size(request) || needed_context(request) > DEFAULT_CONTEXT
}

impl Wire for OwnApi {
    fn body(
        &self,
        request: &Request,
        endpoint: Option<&Endpoint>,
        quirks: &Quirks,
    ) -> Map<String, Value> {
        // Each new size loads the model again, so there are few. Ollama keeps to the model's own limit.
        let context = needed_context(request).next_power_of_two().min(LARGEST_CONTEXT);
        let mut options = json!({"num_ctx": context});
        let mut body = json!({"truncate": false, "shift": false});
        for (name, value) in USUAL.body(request, endpoint, quirks) {
            match name.as_str() {
                "messages" => body[name] = messages(value),
                "max_tokens" | "max_completion_tokens" => options["num_predict"] = value,
                "reasoning_effort" => {
                    body["think"] = if value == "none" { false.into() } else { value }
                }
                "response_format" if value["type"] == "json_object" => {
                    body["format"] = "json".into()
                }
                "response_format" => body["format"] = value["json_schema"]["schema"].clone(),
                "stop" if value.is_string() => options[name] = json!([value]),
                "stream_options" => {}
                _ if lists(OPTIONS, &name) => options[name] = value,
                _ => body[name] = value,
            }
        }
        body["options"] = options;
        let mut body = serde_json::from_value::<Map<_, _>>(body).unwrap_or_default();
        body.retain(|name, value| !quirks.refuses(name, value));
        body
    }

    fn open<'a>(
        &self,
        transport: &'a Transport,
        body: &'a Map<String, Value>,
    ) -> LocalBoxFuture<'a, Result<Chunks, Failure>> {
        let is_chosen = self.has_a_chosen_size;
        let opened = async move {
            // A model that is loaded with more than is needed stays as it is.
            let (mut body, loaded) =
                (body.clone(), transport.get("/api/ps").await.unwrap_or_default());
            let name =
                |it: &Value| it.as_str().unwrap_or_default().trim_end_matches(":latest").to_owned();
            let model =
                list(&loaded["models"]).iter().find(|it| name(&it["name"]) == name(&body["model"]));
            let context = &mut body["options"]["num_ctx"];
            let held = model.and_then(|it| it["context_length"].as_u64());
            *context = held.filter(|_| !is_chosen).max(context.as_u64()).into();
            Chunks::of(
                async { transport.api.chat().path("/api/chat")?.create_stream_byot(body).await }
                    .await,
            )
        };
        opened.boxed_local()
    }

    fn read<'a>(&self, chunk: &'a Value) -> Piece<'a> {
        let message = &chunk["message"];
        let logprobs = list(&chunk["logprobs"]).iter().filter_map(|it| it["logprob"].as_f64());
        let output = chunk["eval_count"].as_u64().unwrap_or(0);
        Piece {
            text: message["content"].as_str().unwrap_or_default().into(),
            reasoning: filled(&message["thinking"]).map(|text| ("reasoning", text)),
            calls: list(&message["tool_calls"]).iter().map(chat::call_piece).collect(),
            logprob: logprobs.reduce(|a, b| a + b),
            usage: chunk["prompt_eval_count"].as_u64().map(|input| Usage {
                input,
                output,
                cached: 0,
            }),
            finish_reason: (chunk["done"] == true)
                .then(|| filled(&chunk["done_reason"]).unwrap_or("stop")),
            // One that is too old to know `truncate`.
            may_cut_prompts: true,
            needs_an_ending: true,
            ..Piece::default()
        }
    }
}

/// Arguments are objects here, and a result names its tool.
fn messages(mut messages: Value) -> Value {
    let mut names = HashMap::new();
    for message in messages.as_array_mut().into_iter().flatten() {
        let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        for call in calls.into_iter().flatten() {
            names.insert(call["id"].to_string(), call["function"]["name"].clone());
            let arguments = &mut call["function"]["arguments"];
            *arguments =
                serde_json::from_str(arguments.as_str().unwrap_or_default()).unwrap_or_default();
        }
        if let Some(name) = message.get("tool_call_id").and_then(|id| names.get(&id.to_string())) {
            message["tool_name"] = name.clone();
        }
        if let Some(reasoning) = message.as_object_mut().and_then(|it| it.shift_remove("reasoning"))
        {
            message["thinking"] = reasoning;
        }
    }
    messages
}
