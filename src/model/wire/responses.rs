//! OpenAI's Responses API, with nothing stored at the service. Each turn is a list of items, and the
//! reasoning among them comes back encrypted, to be sent again in its place.

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::{CallPiece, Piece, Wire, filled, list};
use crate::config::Endpoint;
use crate::message::{AssistantMessage, Message, ToolCall, ToolSpec, Usage};
use crate::model::Request;
use crate::model::failure::Failure;
use crate::model::order::in_accepted_order;
use crate::model::quirks::{Quirk, Quirks};
use crate::model::transport::{Chunks, Transport};
use crate::text::lists;

pub struct Responses;

impl Wire for Responses {
    fn body(
        &self,
        request: &Request,
        endpoint: Option<&Endpoint>,
        quirks: &Quirks,
    ) -> Map<String, Value> {
        let home = endpoint.map(Endpoint::address).filter(|_| !quirks.has(&Quirk::RefusesItems));
        let input = in_accepted_order(&request.messages).into_iter().flat_map(|it| match it {
            Message::Assistant(message) => items_of(&message, home.as_deref()),
            Message::Tool { call_id, text } => {
                vec![json!({"type": "function_call_output", "call_id": call_id, "output": text})]
            }
            other => vec![json!({"role": other.role(), "content": other.text()})],
        });
        // A strict schema could have no optional parameter.
        let tool = |ToolSpec { name, description, parameters }: &ToolSpec| json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false});
        let fields = [
            ("model", endpoint.map(|endpoint| endpoint.model.as_str().into())),
            ("input", Some(input.collect())),
            (
                "tools",
                (!request.tools.is_empty()).then(|| request.tools.iter().map(tool).collect()),
            ),
            ("store", Some(false.into())),
            ("include", Some(json!(["reasoning.encrypted_content"]))),
            ("stream", Some(request.stream.into())),
            ("temperature", endpoint.and_then(|endpoint| endpoint.temperature).map(Value::from)),
        ];
        let mut body: Map<_, _> =
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        for (name, value) in request.parameters.fields() {
            put(&mut body, &name, value);
        }
        body.retain(|name, value| !quirks.refuses(name, value));
        body
    }

    fn open<'a>(
        &self,
        transport: &'a Transport,
        body: &'a Map<String, Value>,
    ) -> LocalBoxFuture<'a, Result<Chunks, Failure>> {
        async move { Chunks::of(transport.api.responses().create_stream_byot(body).await) }
            .boxed_local()
    }

    fn read<'a>(&self, chunk: &'a Value) -> Piece<'a> {
        let mut piece = Piece { needs_an_ending: true, ..Piece::default() };
        let delta = chunk["delta"].as_str().unwrap_or_default();
        match chunk["type"].as_str().unwrap_or_default().trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => piece.text = delta.into(),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                piece.thinking = delta.into()
            }
            // An item's earlier copies may be partial.
            "output_item.done" => take_item(&chunk["item"], &mut piece),
            end @ ("completed" | "incomplete" | "failed") => {
                take_whole(&chunk["response"], end, &mut piece)
            }
            "" if chunk["output"].is_array() => take_whole(chunk, "completed", &mut piece),
            _ => piece.unused = delta.len(),
        }
        piece
    }
}

/// Sets a parameter, which transcripts and users name as Chat Completions does.
fn put(body: &mut Map<String, Value>, name: &str, value: Value) {
    let (name, value) = match name {
        "reasoning_effort" => ("reasoning", json!({"effort": value})),
        "thinking" if value["type"] == "disabled" => ("reasoning", json!({"effort": "none"})),
        "max_tokens" | "max_completion_tokens" => ("max_output_tokens", value),
        "verbosity" => ("text", json!({"verbosity": value})),
        "response_format" => {
            let mut format = value["json_schema"].as_object().cloned().unwrap_or_default();
            format.insert("type".into(), value["type"].clone());
            ("text", json!({"format": format}))
        }
        "thinking" | "logprobs" | "stream_options" => return,
        _ => (name, value),
    };
    match (body.get_mut(name), value) {
        (Some(Value::Object(earlier)), Value::Object(more)) => earlier.extend(more),
        (_, value) => drop(body.insert(name.into(), value)),
    }
}

/// Whether a saved detail of reasoning is one of this wire's.
pub(super) fn is_an_item(detail: &Value) -> bool {
    detail["type"].as_str().is_some_and(|kind| lists("reasoning message function_call", kind))
}

/// The saved items give the order. Text and calls come from the message, which a person may have edited.
fn items_of(message: &AssistantMessage, home: Option<&str>) -> Vec<Value> {
    let is_own = home.is_some() && message.origin.as_deref() == home;
    let saved = if is_own { &message.reasoning_details[..] } else { &[] };
    let mut text = Some(&message.text).filter(|text| !text.trim().is_empty());
    let mut calls: Vec<_> = message.calls.iter().collect();
    let said = |text: &String| json!({"type": "message", "role": "assistant", "content": text});
    let called = |call: &ToolCall| json!({"type": "function_call", "call_id": call.id(), "name": call.name(), "arguments": call.arguments_as_json()});
    let mut items = Vec::new();
    for item in saved {
        items.extend(match item["type"].as_str() {
            Some("reasoning") => Some(item.clone()),
            Some("message") => text.take().map(said).map(|mut message| {
                filled(&item["phase"]).inspect(|phase| message["phase"] = (*phase).into());
                message
            }),
            _ => (calls.iter().position(|call| item["call_id"] == call.id()))
                .map(|at| called(calls.remove(at))),
        });
    }
    items.extend(text.map(said).into_iter().chain(calls.into_iter().map(called)));
    // The service refuses reasoning that leads to nothing.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    items
}

fn take_item<'a>(item: &'a Value, piece: &mut Piece<'a>) {
    piece.items.push(match item["type"].as_str() {
        Some("function_call") => {
            let (id, name, arguments) =
                (filled(&item["call_id"]), filled(&item["name"]), &item["arguments"]);
            piece.calls.push(CallPiece { index: None, id, name, arguments, extras: Map::new() });
            json!({"type": "function_call", "call_id": id})
        }
        Some("message") => json!({"type": "message", "phase": item["phase"]}),
        // With only an id, the service would look it up in its store.
        Some("reasoning")
            if filled(&item["encrypted_content"]).is_some()
                || !list(&item["content"]).is_empty() =>
        {
            let mut item = item.clone();
            item.as_object_mut().and_then(|fields| fields.shift_remove("status"));
            item
        }
        _ => return,
    });
}

/// `end` is what the event calls it, which counts if the status says nothing worse.
fn take_whole<'a>(response: &'a Value, end: &'a str, piece: &mut Piece<'a>) {
    for item in list(&response["output"]) {
        take_item(item, piece);
        let parts = list(&item["summary"]).iter().chain(list(&item["content"]));
        let text = parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()));
        if item["type"] == "reasoning" { &mut piece.thinking } else { &mut piece.text }
            .extend(text);
    }
    let usage = &response["usage"];
    piece.usage = usage["input_tokens"].as_u64().map(|input| Usage {
        input,
        output: usage["output_tokens"].as_u64().unwrap_or(0),
        cached: usage["input_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0),
    });
    piece.is_whole = true;
    piece.finish_reason = match filled(&response["status"])
        .filter(|it| *it != "completed")
        .unwrap_or(end)
    {
        "incomplete" => filled(&response["incomplete_details"]["reason"]).or(Some("incomplete")),
        "queued" | "in_progress" => None,
        status => Some(status),
    };
}
