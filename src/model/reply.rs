//! Assembling a reply from its pieces, any of which may be missing or repeated.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::repetition::RepetitionWatch;
use super::request::Purpose;
use super::think::{Split, ThinkSplitter, split_at_lone_close};
use super::wire::{CallPiece, Piece};
use crate::message::{AssistantMessage, ToolCall, Usage};

pub(super) const SHORT_ID: usize = 9;
const MAX_CALLS: usize = 256;
/// Prose has about four, and no ordinary text this many.
const MOST_BYTES_PER_TOKEN: u64 = 7;
const MAX_ARGUMENT_BYTES: usize = 16 << 20;

/// Parts of finish reasons. Services have too many names for a good end to list those instead.
const AT_A_LIMIT: &[&str] = &["length", "max_", "limit", "exceed", "truncat"];
const BROKEN_OFF: &[&str] = &[
    "error",
    "fail",
    "abort",
    "cancel",
    "interrupt",
    "timeout",
    "incomplete",
    "insufficient",
    "malformed",
    "filter",
    "sensitive",
    "safety",
    "block",
    "prohibit",
    "recitation",
    "guardrail",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// The service stopped it at its token limit.
    TokenLimit,
    /// We stopped it, because it went on without end.
    Repeating,
    /// We stopped it, because nobody was reading any more.
    Unread,
    /// The service read only this many tokens of the request.
    Overfull(u64),
}

#[derive(Debug)]
pub struct Reply {
    pub message: AssistantMessage,
    pub usage: Option<Usage>,
    pub ending: Ending,
    /// The logarithm of its probability, if the service has told that.
    pub logprob: Option<f64>,
    /// Its reasoning had only a closing tag.
    pub(super) was_unopened: bool,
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
    reasoning_field: Option<&'static str>,
    details: Vec<Value>,
    items: Vec<Value>,
    unused: usize,
    needs_an_ending: bool,
    /// Grows with each chunk that brings anything.
    progress: usize,
    /// The bytes of text that came in pieces.
    streamed: usize,
    /// The whole reply, which came last, held more than its pieces.
    has_lost_text: bool,
    may_cut_prompts: bool,
    calls: Vec<PartialCall>,
    usage: Option<Usage>,
    logprob: Option<f64>,
    finish_reason: Option<String>,
    /// The service has marked the end of its stream.
    pub is_done: bool,
    /// Why we stopped reading, if we did.
    stopped: Option<Ending>,
    splitter: ThinkSplitter,
    text_watch: RepetitionWatch,
    reasoning_watch: RepetitionWatch,
}

impl Assembler {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            text: String::new(),
            reasoning: String::new(),
            reasoning_field: None,
            details: Vec::new(),
            items: Vec::new(),
            unused: 0,
            needs_an_ending: false,
            progress: 0,
            streamed: 0,
            has_lost_text: false,
            may_cut_prompts: false,
            calls: Vec::new(),
            usage: None,
            logprob: None,
            finish_reason: None,
            is_done: false,
            stopped: None,
            splitter: ThinkSplitter::default(),
            text_watch: RepetitionWatch::new(purpose),
            reasoning_watch: RepetitionWatch::new(Purpose::Answer),
        }
    }

    /// For a model whose reasoning may have only a closing tag.
    pub fn expect_unopened(&mut self) {
        self.splitter = ThinkSplitter::for_unopened();
    }

    pub fn wants_more(&self) -> bool {
        !self.is_done && self.stopped.is_none()
    }

    pub fn progress(&self) -> usize {
        self.progress + self.unused + self.items.len()
    }

    /// Whether only the usage is still to come.
    pub fn has_ended(&self) -> bool {
        self.finish_reason.is_some()
    }

    /// How many tokens were read, if Ollama, which says nothing when it cuts a prompt, must have cut this one.
    pub fn cut_prompt(&self, prompt_bytes: impl FnOnce() -> usize) -> Option<u64> {
        let read = self.usage.filter(|_| self.may_cut_prompts)?.input;
        (read > 0 && prompt_bytes() as u64 > read.saturating_mul(MOST_BYTES_PER_TOKEN))
            .then_some(read)
    }

    pub fn stop(&mut self, ending: Ending) {
        self.stopped.get_or_insert(ending);
    }

    /// Returns what is new to show.
    pub fn push(&mut self, piece: Piece<'_>) -> Split {
        let Piece { text: content, reasoning: field, thinking, is_whole, .. } = piece;
        self.may_cut_prompts |= piece.may_cut_prompts;
        self.needs_an_ending |= piece.needs_an_ending;
        self.unused += piece.unused;
        if !is_whole || self.items.is_empty() {
            self.items.extend(piece.items);
        }
        if self.unused > MAX_ARGUMENT_BYTES || self.items.len() > 2 * MAX_CALLS {
            self.stop(Ending::Repeating);
        }
        self.usage = piece.usage.or(self.usage);
        self.logprob = self.logprob.into_iter().chain(piece.logprob).reduce(|a, b| a + b);
        self.finish_reason = piece.finish_reason.map(String::from).or(self.finish_reason.take());
        if !is_whole || self.calls.is_empty() {
            piece.calls.into_iter().for_each(|call| self.take_call(call, is_whole));
        }
        if is_whole && (!self.text.is_empty() || self.splitter.is_holding()) {
            self.has_lost_text = content.trim().len() > self.streamed;
            return Split::default();
        }
        self.streamed += content.len();
        if !self.reasoning.is_empty() {
            self.splitter.stop_holding();
        }
        let mut split = self.splitter.push(&content);
        if self.splitter.is_holding() {
            // Text that goes round in circles will never come to its tag.
            self.reasoning_watch.is_stuck_after(&content);
            if self.reasoning_watch.is_repeating() {
                self.splitter.stop_holding();
            }
        }
        self.reasoning_field = self.reasoning_field.or(field.map(|(name, _)| name));
        let in_details: String =
            piece.details.iter().map(|detail| self.take_detail(detail)).collect();
        let thinking =
            if is_whole && !self.reasoning.is_empty() { String::new() } else { thinking };
        let other = if in_details.is_empty() { &thinking } else { &in_details };
        split.reasoning.insert_str(0, field.map_or(other, |(_, text)| text));
        self.progress += content.len() + split.reasoning.len();
        self.keep(split)
    }

    /// Joins a piece to the detail that it goes on with, since a signature covers the whole. Returns its text.
    fn take_detail<'a>(&mut self, piece: &'a Value) -> &'a str {
        let Some(fields) = piece.as_object() else { return "" };
        let goes_on = |earlier: &&mut Value| {
            piece["type"] != "reasoning.encrypted"
                && ["type", "index"].iter().all(|key| earlier[key] == piece[key])
        };
        self.progress += 1;
        match self.details.last_mut().filter(goes_on) {
            Some(earlier) => {
                for (key, value) in
                    fields.iter().filter(|(_, value)| !value.is_null() && *value != "")
                {
                    match (&mut earlier[key], value.as_str()) {
                        (Value::String(text), Some(more)) if key == "text" || key == "summary" => {
                            text.push_str(more)
                        }
                        (old, _) => *old = value.clone(),
                    }
                }
            }
            None => self.details.push(piece.clone()),
        }
        if self.details.len() > MAX_CALLS {
            self.stop(Ending::Repeating);
        }
        ["text", "summary"]
            .iter()
            .filter_map(|key| piece[key].as_str())
            .find(|it| !it.is_empty())
            .unwrap_or("")
    }

    /// Returns what was held back in case it began a tag.
    pub fn flush(&mut self) -> Split {
        let held = self.splitter.finish(!self.calls.is_empty());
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

    fn take_call(&mut self, piece: CallPiece<'_>, is_whole: bool) {
        let CallPiece { index, id, name, arguments, extras } = piece;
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
        let size = |call: &PartialCall| call.id.len() + call.name.len() + call.arguments.len();
        let size_before = size(call);
        call.id = id.map_or(std::mem::take(&mut call.id), String::from);
        call.name = name.map_or(std::mem::take(&mut call.name), String::from);
        match arguments {
            Value::String(piece) => call.arguments.push_str(piece),
            Value::Null => {}
            object => call.arguments = object.to_string(),
        }
        call.extras.extend(extras);
        self.progress += size(call).saturating_sub(size_before);
        if call.arguments.len() > MAX_ARGUMENT_BYTES || self.calls.len() > MAX_CALLS {
            self.stop(Ending::Repeating);
        }
    }

    pub fn finish(mut self, origin: String) -> Result<Reply, Failure> {
        let reason = self.finish_reason.take().map(|reason| reason.to_lowercase());
        let names = |reason: &str, words: &[&str]| words.iter().any(|word| reason.contains(word));
        let ending = match reason {
            _ if let Some(ending) = self.stopped => ending,
            Some(reason) if names(&reason, AT_A_LIMIT) => Ending::TokenLimit,
            Some(reason) if names(&reason, BROKEN_OFF) => return Err(Failure::Stopped(reason)),
            None if !self.is_done || self.needs_an_ending => return Err(Failure::CutOff),
            _ if self.has_lost_text => return Err(Failure::CutOff),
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
        let was_unopened = lone.is_some() || self.splitter.met_lone_close;
        let (reasoning, text) = lone.unwrap_or((self.reasoning.trim(), &self.text));
        // Without these, the items say nothing that the message does not.
        if self.items.iter().any(|item| item["type"] == "reasoning" || item["phase"].is_string()) {
            self.details = self.items;
        }
        let message = AssistantMessage {
            text: text.to_owned(),
            reasoning: reasoning.to_owned(),
            reasoning_field: self.reasoning_field.map(String::from),
            reasoning_details: self.details,
            calls: self.calls.into_iter().map(complete_call).collect(),
            origin: Some(origin),
        };
        Ok(Reply { message, usage: self.usage, ending, logprob: self.logprob, was_unopened })
    }
}

fn complete_call(call: PartialCall) -> ToolCall {
    // Nine letters and digits is the one form of id that every service takes.
    let invented = || std::iter::repeat_with(fastrand::alphanumeric).take(SHORT_ID).collect();
    let id: String = if call.id.is_empty() { invented() } else { call.id };
    let arguments = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let function = json!({"name": call.name, "arguments": arguments});
    let standard = ToolCall::STANDARD_KEYS.map(String::from).into_iter();
    ToolCall(standard.zip([id.into(), "function".into(), function]).chain(call.extras).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::framing::{Mender, Reframer};
    use crate::model::wire::USUAL;

    fn assemble(deltas: &[Value], finish_reason: Option<&str>) -> Result<Reply, Failure> {
        let mut assembler = Assembler::new(Purpose::Answer);
        for delta in deltas {
            assembler.push(USUAL.read(&json!({"choices": [{"delta": delta}]})));
        }
        assembler.push(USUAL.read(&json!({"choices": [{"finish_reason": finish_reason}]})));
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
    fn splitting_a_stream_at_any_bytes_changes_nothing() {
        let mut rng = fastrand::Rng::with_seed(9);
        let outcome = |pieces: &[&[u8]]| {
            let (mut reframer, mut assembler) =
                (Reframer::default(), Assembler::new(Purpose::Answer));
            let events = pieces.iter().map(|piece| reframer.push(piece)).collect::<String>()
                + &reframer.finish();
            let (mut shown, mut mender) = (Vec::new(), Mender::default());
            for event in events.lines().filter_map(|line| line.strip_prefix("data: ")) {
                assembler.is_done = event == "[DONE]";
                let parsed = serde_json::from_str(event).map_err(|_| event.to_owned());
                if let Some(chunk) = mender.take(parsed).filter(|_| !assembler.is_done) {
                    shown.push(assembler.push(USUAL.read(&chunk.map_err(|it| it.to_string())?)));
                }
            }
            shown.push(assembler.flush());
            let reply = assembler.finish(String::new()).map_err(|fault| fault.to_string())?;
            Ok::<_, String>((shown, reply.message, reply.usage))
        };
        let mut whole_replies = 0;
        for _ in 0..300 {
            let mut stream = rng.choice(["", "\u{feff}"]).unwrap().as_bytes().to_vec();
            let ending = rng.choice(["\n", "\r\n", "\r"]).unwrap();
            for _ in 0..rng.usize(1..8) {
                let text = crate::text::awkward(&mut rng);
                let data = |delta| {
                    format!("data: {}", json!({"choices": [{"delta": delta}]})).into_bytes()
                };
                stream.extend(match rng.usize(..12) {
                    0 => b": keep-alive \xff".to_vec(),
                    1 => br#"data:{"usage":{"prompt_tokens":1}}"#.to_vec(),
                    2 => data(json!({"reasoning": text})),
                    3 => data(json!({"content": rng.choice(["<think>", "</think>", "<thi"])})),
                    4 | 5 => data(fragment(rng.choice(["a", "b"]).unwrap(), "grep", &text)),
                    6 if rng.bool() => b"event: error".to_vec(),
                    _ => data(json!({"content": text})),
                });
                stream.extend(ending.repeat(2).bytes());
            }
            stream.extend(
                rng.choice(["data: [DONE]", "data: [DONE]\n\n", "data: [DO"]).unwrap().bytes(),
            );
            let expected = outcome(&[&stream]);
            whole_replies += usize::from(expected.is_ok());
            assert_eq!(outcome(&stream.chunks(1).collect::<Vec<_>>()), expected);
            let (mut pieces, mut rest) = (Vec::new(), stream.as_slice());
            while !rest.is_empty() {
                pieces.push(rest.split_off(..rng.usize(1..=rest.len().min(40))).unwrap());
            }
            assert_eq!(outcome(&pieces), expected);
        }
        assert!((100..300).contains(&whole_replies), "{whole_replies}");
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
