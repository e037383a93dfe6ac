//! Chat Completions: a body with only what was set, in the form that this service takes, and chunks
//! in which every field is optional.

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::{CallPiece, Piece, Wire, filled, list, responses};
use crate::config::{Endpoint, IncludeThink, Service};
use crate::message::{AssistantMessage, Message, REASONING_FIELDS, ToolCall, Usage};
use crate::model::Request;
use crate::model::failure::Failure;
use crate::model::order::in_accepted_order;
use crate::model::quirks::{Quirk, Quirks};
use crate::model::reply::SHORT_ID;
use crate::model::transport::{Chunks, Transport};

/// What Gemini takes in place of a signature, on a call that it did not make.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub struct ChatCompletions;

impl Wire for ChatCompletions {
    fn body(
        &self,
        request: &Request,
        endpoint: Option<&Endpoint>,
        quirks: &Quirks,
    ) -> Map<String, Value> {
        let has_tools = !request.tools.is_empty() && !quirks.refuses("tools", &Value::Null);
        let writer = Writer {
            include_think: endpoint.map(|endpoint| endpoint.include_think).unwrap_or_default(),
            address: endpoint.map(Endpoint::address),
            has_tools,
            quirks,
        };
        let messages =
            in_accepted_order(&request.messages).into_iter().map(|message| writer.message(message));
        let tools = request.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
        let mut extra = request.parameters.fields();
        if let Some(service) = endpoint.and_then(Endpoint::service) {
            translate(&mut extra, service);
        }
        let stream = extra.get("stream").and_then(Value::as_bool).unwrap_or(request.stream);
        let fields = [
            ("model", endpoint.map(|endpoint| endpoint.model.as_str().into())),
            ("messages", Some(messages.collect())),
            ("tools", has_tools.then(|| tools.collect())),
            ("stream", Some(stream.into())),
            ("stream_options", stream.then(|| json!({"include_usage": true}))),
            (
                "fixed_messages",
                endpoint.is_some_and(Endpoint::is_local).then_some(request.fixed_messages.into()),
            ),
            ("temperature", endpoint.and_then(|endpoint| endpoint.temperature).map(Value::from)),
        ];
        let demanded = [
            (Quirk::NeedsNoEffortWithTools, has_tools, "reasoning_effort", json!("none")),
            (Quirk::ThinksOnlyWithoutTools, has_tools, "thinking", json!({"type": "disabled"})),
            (Quirk::ThinksOnlyInStreams, !stream, "enable_thinking", json!(false)),
        ];
        let demanded =
            demanded.into_iter().filter(|(quirk, applies, ..)| *applies && quirks.has(quirk));
        let mut body: Map<_, _> = (fields.into_iter())
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .chain(extra)
            .chain(demanded.map(|(.., name, value)| (name.to_owned(), value)))
            .collect();
        if quirks.has(&Quirk::RenamesMaxTokens)
            && let Some(limit) = body.shift_remove("max_tokens")
        {
            body.entry("max_completion_tokens").or_insert(limit);
        }
        body.retain(|name, value| !quirks.refuses(name, value));
        body
    }

    fn open<'a>(
        &self,
        transport: &'a Transport,
        body: &'a Map<String, Value>,
    ) -> LocalBoxFuture<'a, Result<Chunks, Failure>> {
        async move { Chunks::of(transport.api.chat().create_stream_byot(body).await) }.boxed_local()
    }

    fn read<'a>(&self, chunk: &'a Value) -> Piece<'a> {
        let choice = &chunk["choices"][0];
        let is_whole = !choice["delta"].is_object();
        let delta = &choice[if is_whole { "message" } else { "delta" }];
        let (text, thinking) = content(&delta["content"]);
        let tokens = choice["logprobs"]["content"].as_array().into_iter().flatten();
        let usages = [&chunk["usage"], &choice["usage"], &chunk["x_groq"]["usage"]];
        Piece {
            text: text + filled(&delta["refusal"]).unwrap_or_default(),
            // Gateways can send the same reasoning in two fields, so only the first counts.
            reasoning: REASONING_FIELDS
                .into_iter()
                .find_map(|name| Some((name, filled(&delta[name])?))),
            thinking,
            details: list(&delta["reasoning_details"]),
            calls: list(&delta["tool_calls"]).iter().map(call_piece).collect(),
            logprob: tokens.filter_map(|token| token["logprob"].as_f64()).reduce(|a, b| a + b),
            usage: usages.into_iter().find_map(usage),
            finish_reason: filled(&choice["finish_reason"]),
            is_whole,
            may_cut_prompts: chunk["system_fingerprint"] == "fp_ollama",
            ..Piece::default()
        }
    }
}

pub(super) fn call_piece(fragment: &Value) -> CallPiece<'_> {
    let is_extra = |(key, value): &(&String, &Value)| {
        *key != "index" && !ToolCall::STANDARD_KEYS.contains(&key.as_str()) && !value.is_null()
    };
    let extras = fragment.as_object().into_iter().flatten().filter(is_extra);
    CallPiece {
        index: fragment["index"].as_u64(),
        id: filled(&fragment["id"]),
        name: filled(&fragment["function"]["name"]),
        arguments: &fragment["function"]["arguments"],
        extras: extras.map(|(key, value)| (key.clone(), value.clone())).collect(),
    }
}

/// The text and the reasoning in a `content`, which is a string or a list of parts.
fn content(value: &Value) -> (String, String) {
    let Some(parts) = value.as_array() else {
        return (value.as_str().unwrap_or_default().to_owned(), String::new());
    };
    let text = parts.iter().filter_map(|part| part["text"].as_str()).collect();
    (text, parts.iter().map(|part| content(&part["thinking"]).0).collect())
}

fn usage(usage: &Value) -> Option<Usage> {
    let cached = [
        &usage["prompt_tokens_details"]["cached_tokens"],
        &usage["prompt_cache_hit_tokens"],
        &usage["cached_tokens"],
    ];
    Some(Usage {
        input: usage["prompt_tokens"].as_u64()?,
        output: usage["completion_tokens"].as_u64().unwrap_or(0),
        cached: cached.into_iter().find_map(Value::as_u64).unwrap_or(0),
    })
}

/// Puts the wishes about thinking in a service's own words. A field that the user has set stays.
fn translate(fields: &mut Map<String, Value>, service: &Service) {
    if service.switch != Some("thinking")
        && let Some(thinking) = fields.shift_remove("thinking")
    {
        let is_on = thinking["type"] != "disabled";
        let value = match service.switch {
            Some("enable_thinking") => Some(json!(is_on)),
            Some("chat_template_kwargs") => Some(json!({"enable_thinking": is_on})),
            _ => (!is_on).then(|| json!("none")),
        };
        if let Some((name, value)) = service.switch.zip(value) {
            fields.entry(name).or_insert(value);
        }
    }
    if service.has("nests-effort")
        && let Some(effort) = fields.shift_remove("reasoning_effort")
    {
        fields.entry("reasoning").or_insert(json!({"effort": effort}));
    }
}

/// How messages are written for one request.
struct Writer<'a> {
    include_think: IncludeThink,
    address: Option<String>,
    has_tools: bool,
    quirks: &'a Quirks,
}

impl Writer<'_> {
    fn message(&self, message: Message) -> Value {
        let mut object = Map::from_iter([("role".into(), message.role().into())]);
        match message {
            Message::System(text) | Message::User(text) => {
                object.extend([("content".into(), text.into())])
            }
            Message::Tool { call_id, text } => object.extend([
                ("content".into(), text.into()),
                ("tool_call_id".into(), self.id(&call_id).into()),
            ]),
            Message::Assistant(message) => self.assistant(message, &mut object),
        }
        Value::Object(object)
    }

    fn assistant(&self, message: AssistantMessage, object: &mut Map<String, Value>) {
        let AssistantMessage {
            mut text,
            reasoning,
            reasoning_field,
            mut reasoning_details,
            calls,
            origin,
        } = message;
        let is_own = origin.is_some() && origin == self.address;
        reasoning_details.retain(|detail| !responses::is_an_item(detail));
        let is_demanded = self.has_tools && self.quirks.has(&Quirk::DemandsReasoning);
        let field = match self.include_think {
            _ if is_demanded => Some("reasoning_content".to_owned()),
            _ if reasoning.is_empty() => None,
            IncludeThink::AsTags => {
                text = format!("<think>\n{reasoning}\n</think>\n\n{text}");
                None
            }
            _ if self.quirks.has(&Quirk::RefusesReasoning) => None,
            IncludeThink::AsField => Some("reasoning_content".to_owned()),
            IncludeThink::Automatic => reasoning_field.filter(|_| is_own && self.has_tools),
            IncludeThink::OnDemand => None,
        };
        object.insert(
            "content".into(),
            if text.trim().is_empty() { Value::Null } else { text.into() },
        );
        // A service that demands the field refuses an empty one.
        object.extend(
            field.map(|name| {
                (name, if reasoning.is_empty() { " ".into() } else { reasoning.into() })
            }),
        );
        if is_own && !reasoning_details.is_empty() {
            object.insert("reasoning_details".into(), reasoning_details.into());
        }
        if !calls.is_empty() {
            let calls = calls.into_iter().map(|call| self.call(call, is_own || origin.is_none()));
            let mut calls: Vec<_> = calls.collect();
            // Of several calls at once, only the first is ever signed.
            if self.quirks.has(&Quirk::NeedsSignatures) {
                calls[0]
                    .entry("extra_content")
                    .or_insert(json!({"google": {"thought_signature": NO_SIGNATURE}}));
            }
            object.insert("tool_calls".into(), calls.into_iter().map(Value::Object).collect());
        }
    }

    fn call(&self, mut call: ToolCall, keeps_extras: bool) -> Map<String, Value> {
        let arguments = call.arguments_as_json();
        if let Some(Value::Object(function)) = call.0.get_mut("function") {
            function.insert("arguments".into(), arguments.into());
        }
        let id = self.id(call.id());
        call.0.insert("id".into(), id.into());
        call.0.entry("type").or_insert("function".into());
        call.0.retain(|key, _| keeps_extras || ToolCall::STANDARD_KEYS.contains(&key.as_str()));
        call.0
    }

    /// The same for a call and for its result, also in the next request.
    fn id(&self, id: &str) -> String {
        let is_short = id.len() == SHORT_ID && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if is_short || !self.quirks.has(&Quirk::NeedsShortIds) {
            return id.to_owned();
        }
        format!("{:016x}", crate::text::terms::hash(id))[..SHORT_ID].to_owned()
    }
}
