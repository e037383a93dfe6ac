//! Assembling a reply from its chunks, in which every field is optional and may be repeated.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::framing::DONE;
use super::repetition::RepetitionWatch;
use super::request::Purpose;
use super::think::{Split, ThinkSplitter, split_at_lone_close};
use crate::message::{AssistantMessage, ToolCall, Usage};

const MAX_CALLS: usize = 256;
const MAX_ARGUMENT_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// The service stopped it at its token limit.
    TokenLimit,
    /// We stopped it, because it went on without end.
    Repeating,
    /// We stopped it, because nobody was reading any more.
    Unread,
}

#[derive(Debug)]
pub struct Reply {
    pub message: AssistantMessage,
    pub usage: Option<Usage>,
    pub ending: Ending,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extras: Map<String, Value>,
}

pub struct Assembler {
    text: String,
    reasoning: String,
    calls: Vec<PartialCall>,
    usage: Option<Usage>,
    finish_reason: Option<String>,
    is_done: bool,
    /// Why we stopped reading, if we did.
    stopped: Option<Ending>,
    splitter: ThinkSplitter,
    text_watch: RepetitionWatch,
    reasoning_watch: RepetitionWatch,
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

impl Assembler {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            text: String::new(),
            reasoning: String::new(),
            calls: Vec::new(),
            usage: None,
            finish_reason: None,
            is_done: false,
            stopped: None,
            splitter: ThinkSplitter::default(),
            text_watch: RepetitionWatch::new(purpose),
            reasoning_watch: RepetitionWatch::new(Purpose::Answer),
        }
    }

    pub fn wants_more(&self) -> bool {
        !self.is_done && self.stopped.is_none()
    }

    pub fn stop(&mut self, ending: Ending) {
        self.stopped.get_or_insert(ending);
    }

    /// Takes a chunk, or a whole completion, and returns what is new to show.
    pub fn push(&mut self, chunk: &Value) -> Result<Split, Failure> {
        if let Some(failure) = Failure::in_chunk(chunk) {
            return Err(failure);
        }
        self.is_done |= chunk.get(DONE).is_some();
        let choice = &chunk["choices"][0];
        let usages = [&chunk["usage"], &choice["usage"], &chunk["x_groq"]["usage"]];
        self.usage = usages.into_iter().find_map(usage).or(self.usage);
        self.finish_reason =
            filled(&choice["finish_reason"]).map(String::from).or(self.finish_reason.take());

        let is_whole = !choice["delta"].is_object();
        let delta = &choice[if is_whole { "message" } else { "delta" }];
        for fragment in delta["tool_calls"].as_array().into_iter().flatten() {
            self.take_call(fragment, is_whole);
        }
        let (mut content, thinking_parts) = content(&delta["content"]);
        content.push_str(filled(&delta["refusal"]).unwrap_or_default());
        let mut split = self.splitter.push(&content);
        // Gateways can send the same reasoning in two fields, so only the first counts.
        let field = filled(&delta["reasoning_content"]).or(filled(&delta["reasoning"]));
        split.reasoning.insert_str(0, field.unwrap_or(&thinking_parts));
        Ok(self.keep(split))
    }

    /// Returns what was held back in case it began a tag.
    pub fn flush(&mut self) -> Split {
        let held = self.splitter.finish();
        self.keep(held)
    }

    fn keep(&mut self, split: Split) -> Split {
        if self.text_watch.is_stuck_after(&split.text)
            || self.reasoning_watch.is_stuck_after(&split.reasoning)
        {
            self.stop(Ending::Repeating);
        }
        self.text.push_str(&split.text);
        self.reasoning.push_str(&split.reasoning);
        split
    }

    fn take_call(&mut self, fragment: &Value, is_whole: bool) {
        let (id, index) = (filled(&fragment["id"]), fragment["index"].as_u64());
        let name = filled(&fragment["function"]["name"]);
        let by_index = self.calls.iter().rposition(|call| index.is_some() && call.index == index);
        let existing = match id {
            _ if is_whole => None,
            // A new index or a new id starts a new call, even where the other repeats.
            Some(_) if by_index.is_none() && index.is_some() && name.is_some() => None,
            Some(id) => (by_index.filter(|at| self.calls[*at].id == id))
                .or(self.calls.iter().position(|call| call.id == id))
                .or(by_index.filter(|at| self.calls[*at].id.is_empty())),
            None if by_index.is_none() && name.is_some() => None,
            None => by_index.or(self.calls.len().checked_sub(1)),
        };
        let at = existing.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        call.id = id.map_or(std::mem::take(&mut call.id), String::from);
        call.name = name.map_or(std::mem::take(&mut call.name), String::from);
        match &fragment["function"]["arguments"] {
            Value::String(piece) => call.arguments.push_str(piece),
            Value::Null => {}
            object => call.arguments = object.to_string(),
        }
        let is_extra = |(key, value): &(&String, &Value)| {
            *key != "index" && !ToolCall::STANDARD_KEYS.contains(&key.as_str()) && !value.is_null()
        };
        let extras = fragment.as_object().into_iter().flatten().filter(is_extra);
        call.extras.extend(extras.map(|(key, value)| (key.clone(), value.clone())));
        if call.arguments.len() > MAX_ARGUMENT_BYTES || self.calls.len() > MAX_CALLS {
            self.stop(Ending::Repeating);
        }
    }

    pub fn finish(mut self, origin: String) -> Result<Reply, Failure> {
        let ending = match self.finish_reason.as_deref() {
            _ if let Some(ending) = self.stopped => ending,
            Some("length") => Ending::TokenLimit,
            Some(reason @ ("error" | "content_filter" | "sensitive" | "network_error")) => {
                return Err(Failure::Stopped(reason.to_owned()));
            }
            None if !self.is_done => return Err(Failure::CutOff),
            _ => Ending::Complete,
        };
        // A call that was cut short could mean something else altogether.
        self.calls.retain(|call| ending == Ending::Complete && !call.name.is_empty());
        if self.text.trim().is_empty() && self.calls.is_empty() {
            return Err(Failure::Empty(ending));
        }
        let mut ids = HashSet::new();
        for call in &mut self.calls {
            if !ids.insert(call.id.clone()) {
                call.id.clear();
            }
        }
        let lone = split_at_lone_close(&self.text).filter(|_| self.reasoning.is_empty());
        let (reasoning, text) = lone.unwrap_or((self.reasoning.trim(), &self.text));
        let message = AssistantMessage {
            text: text.to_owned(),
            reasoning: reasoning.to_owned(),
            calls: self.calls.into_iter().map(complete_call).collect(),
            origin: Some(origin),
        };
        Ok(Reply { message, usage: self.usage, ending })
    }
}

fn complete_call(call: PartialCall) -> ToolCall {
    // Nine letters and digits is the one form of id that every service takes.
    let invented = || std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
    let id: String = if call.id.is_empty() { invented() } else { call.id };
    let arguments = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let function = json!({"name": call.name, "arguments": arguments});
    let standard = ToolCall::STANDARD_KEYS.map(String::from).into_iter();
    ToolCall(standard.zip([id.into(), "function".into(), function]).chain(call.extras).collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(deltas: &[Value], finish_reason: Option<&str>) -> Result<Reply, Failure> {
        let mut assembler = Assembler::new(Purpose::Answer);
        for delta in deltas {
            assembler.push(&json!({"choices": [{"delta": delta}]}))?;
        }
        assembler.push(&json!({"choices": [{"finish_reason": finish_reason}]}))?;
        assembler.finish(String::new())
    }

    fn fragment(id: &str, name: &str, arguments: &str) -> Value {
        json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}]})
    }

    #[test]
    fn calls_are_assembled_from_fragments() {
        let signature = json!({"tool_calls": [{"extra_content": {"sig": "s"}}]});
        let deltas = [
            fragment("a", "grep", "{\"p\""),
            fragment("", "", ":1}"),
            fragment("b", "now", ""),
            signature,
        ];
        let calls = assemble(&deltas, Some("stop")).unwrap().message.calls;
        let expected = json!([
            {"id": "a", "type": "function", "function": {"name": "grep", "arguments": "{\"p\":1}"}},
            {"id": "b", "type": "function", "function": {"name": "now", "arguments": "{}"}, "extra_content": {"sig": "s"}},
        ]);
        assert_eq!(json!(calls), expected);
    }

    #[test]
    fn two_calls_with_one_id_stay_two() {
        let mut second = fragment("a", "now", "{}");
        second["tool_calls"][0]["index"] = 1.into();
        let calls =
            assemble(&[fragment("a", "grep", "{}"), second], Some("stop")).unwrap().message.calls;
        assert!(calls.len() == 2 && calls[0].id() != calls[1].id());
    }

    #[test]
    fn an_unfinished_reply_yields_no_call() {
        let call = [fragment("a", "shell", "{}")];
        assert!(matches!(assemble(&call, None), Err(Failure::CutOff)));
        assert!(matches!(assemble(&call, Some("length")), Err(Failure::Empty(_))));
    }

    #[test]
    fn reasoning_is_read_once_from_any_form() {
        let deltas = [
            json!({"reasoning_content": "a", "reasoning": "a"}),
            json!({"content": [{"thinking": [{"text": "b"}]}]}),
            json!({"content": "<think>c</think>answer"}),
        ];
        let message = assemble(&deltas, Some("stop")).unwrap().message;
        assert_eq!((message.reasoning.as_str(), message.text.as_str()), ("abc", "answer"));
    }
}
