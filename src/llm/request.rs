//! The request body: only what was set, in an order that every service accepts.
//!
//! Faults in a history are repaired here, in the outgoing copy, and never in the file.

use serde_json::{Map, Value, json};

use crate::config::{Endpoint, IncludeThink};
use crate::message::{AssistantMessage, Message, Parameters, ToolCall, ToolSpec};

const NOT_RUN: &str = "This call was not run.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The text is shown as it arrives.
    Answer,
    /// A command will be taken out of the text, which should be short.
    Command,
}

pub struct Request {
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub parameters: Parameters,
    pub stream: bool,
    pub purpose: Purpose,
}

/// What is known of an endpoint's ways, from its host or from its refusals.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    pub(super) dropped_fields: Vec<&'static str>,
    pub(super) demands_reasoning: bool,
}

impl Quirks {
    pub fn of(endpoint: &Endpoint) -> Self {
        let service = endpoint.service();
        let refuses_thinking = service.is_some_and(|service| !service.takes_thinking);
        Self {
            dropped_fields: refuses_thinking.then_some("thinking").into_iter().collect(),
            demands_reasoning: service.is_some_and(|service| service.demands_reasoning),
        }
    }
}

impl Request {
    /// The JSON to send. With no endpoint, it is what an unknown one would get.
    pub fn body(&self, endpoint: Option<&Endpoint>, quirks: &Quirks) -> Map<String, Value> {
        let has_tools = !self.tools.is_empty() && !quirks.dropped_fields.contains(&"tools");
        let include_think =
            match endpoint.map(|endpoint| endpoint.include_think).unwrap_or_default() {
                _ if quirks.demands_reasoning && has_tools => Replay::AlwaysAsField,
                IncludeThink::AsField if !quirks.dropped_fields.contains(&"reasoning_content") => {
                    Replay::AsField
                }
                IncludeThink::AsTags => Replay::AsTags,
                _ => Replay::Never,
            };
        let address = endpoint.map(Endpoint::address);
        let wire = |message| to_wire(message, include_think, address.as_deref());
        let messages: Vec<_> = in_accepted_order(&self.messages).into_iter().map(wire).collect();
        let tools = self.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
        let extra = self.parameters.fields();
        let stream = extra.get("stream").and_then(Value::as_bool).unwrap_or(self.stream);
        let fields = [
            ("model", endpoint.map(|endpoint| endpoint.model.as_str().into())),
            ("messages", Some(Value::Array(messages))),
            ("tools", has_tools.then(|| tools.collect())),
            ("stream", Some(stream.into())),
            ("stream_options", stream.then(|| json!({"include_usage": true}))),
            ("temperature", endpoint.and_then(|endpoint| endpoint.temperature).map(Value::from)),
        ];
        let extra = extra.iter().map(|(name, value)| (name.as_str(), Some(value.clone())));
        let kept = fields
            .into_iter()
            .chain(extra)
            .filter(|(name, _)| !quirks.dropped_fields.contains(name));
        kept.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }
}

#[derive(Clone, Copy)]
enum Replay {
    Never,
    AsTags,
    AsField,
    /// The service refuses an assistant message without the field, or with an empty one.
    AlwaysAsField,
}

fn to_wire(message: Message, replay: Replay, address: Option<&str>) -> Value {
    let with_role = |role: &str, content: Value| {
        Map::from_iter([("role".into(), role.into()), ("content".into(), content)])
    };
    let object = match message {
        Message::System(text) => with_role("system", text.into()),
        Message::User(text) => with_role("user", text.into()),
        Message::Tool { call_id, text } => {
            let mut object = with_role("tool", text.into());
            object.insert("tool_call_id".into(), call_id.into());
            object
        }
        Message::Assistant(AssistantMessage { text, reasoning, calls, origin }) => {
            let (text, field) = match (replay, reasoning.is_empty()) {
                (Replay::AlwaysAsField, true) => (text, Some(" ".to_owned())),
                (Replay::Never, _) | (_, true) => (text, None),
                (Replay::AsTags, _) => (format!("<think>\n{reasoning}\n</think>\n\n{text}"), None),
                (Replay::AsField | Replay::AlwaysAsField, _) => (text, Some(reasoning)),
            };
            let content = if text.trim().is_empty() { Value::Null } else { text.into() };
            let mut object = with_role("assistant", content);
            object.extend(field.map(|reasoning| ("reasoning_content".into(), reasoning.into())));
            if !calls.is_empty() {
                let is_own = origin.is_none() || origin.as_deref() == address;
                let calls = calls.into_iter().map(|call| call_to_wire(call, is_own));
                object.insert("tool_calls".into(), calls.collect());
            }
            object
        }
    };
    Value::Object(object)
}

fn call_to_wire(mut call: ToolCall, keeps_extras: bool) -> Value {
    // Services refuse a history in which the arguments are not a string that holds an object.
    let arguments = match call.function("arguments") {
        Some(Value::String(json)) if serde_json::from_str::<Map<_, _>>(json).is_ok() => {
            json.clone()
        }
        _ => Value::Object(call.arguments().unwrap_or_default()).to_string(),
    };
    if let Some(Value::Object(function)) = call.0.get_mut("function") {
        function.insert("arguments".into(), arguments.into());
    }
    call.0.entry("type").or_insert("function".into());
    call.0.retain(|key, _| keeps_extras || ToolCall::STANDARD_KEYS.contains(&key.as_str()));
    Value::Object(call.0)
}

fn in_accepted_order(messages: &[Message]) -> Vec<Message> {
    let prompts = messages.iter().filter_map(|message| match message {
        Message::System(text) if !text.trim().is_empty() => Some(text.as_str()),
        _ => None,
    });
    let prompt = prompts.collect::<Vec<_>>().join("\n\n");
    let mut ordered: Vec<_> =
        (!prompt.is_empty()).then_some(Message::System(prompt)).into_iter().collect();
    let mut unanswered: Vec<String> = Vec::new();
    let close_calls = |ordered: &mut Vec<Message>, unanswered: &mut Vec<String>| {
        let results =
            unanswered.drain(..).map(|call_id| Message::Tool { call_id, text: NOT_RUN.into() });
        ordered.extend(results);
    };
    for message in messages {
        match message {
            Message::Tool { call_id, .. } => {
                if let Some(index) = unanswered.iter().position(|id| id == call_id) {
                    unanswered.remove(index);
                    ordered.push(message.clone());
                }
            }
            Message::User(text) if !text.trim().is_empty() => {
                close_calls(&mut ordered, &mut unanswered);
                if let Some(Message::Tool { .. }) = ordered.last() {
                    let text = "(The turn stopped here.)".to_owned();
                    ordered
                        .push(Message::Assistant(AssistantMessage { text, ..Default::default() }));
                }
                match ordered.last_mut() {
                    Some(Message::User(earlier)) => earlier.extend(["\n\n", text]),
                    _ => ordered.push(message.clone()),
                }
            }
            Message::Assistant(assistant) => {
                let mut assistant = assistant.clone();
                assistant.calls.retain(|call| !call.id().is_empty() && !call.name().is_empty());
                if assistant.text.trim().is_empty() && assistant.calls.is_empty() {
                    continue;
                }
                close_calls(&mut ordered, &mut unanswered);
                unanswered = assistant.calls.iter().map(|call| call.id().to_owned()).collect();
                if let Some(Message::Assistant(earlier)) =
                    ordered.pop_if(|m| matches!(m, Message::Assistant(_)))
                {
                    assistant.text = format!("{}\n\n{}", earlier.text, assistant.text);
                }
                ordered.push(Message::Assistant(assistant));
            }
            Message::System(_) | Message::User(_) => {}
        }
    }
    close_calls(&mut ordered, &mut unanswered);
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calling(id: &str, origin: Option<&str>) -> Message {
        let call = json!({"id": id, "function": {"name": "f", "arguments": "{oops"}, "extra": 1});
        Message::Assistant(AssistantMessage {
            calls: vec![serde_json::from_value(call).unwrap()],
            origin: origin.map(String::from),
            ..Default::default()
        })
    }

    #[test]
    fn a_broken_history_is_repaired() {
        let user = |text: &str| Message::User(text.into());
        let result = |id: &str, text: &str| Message::Tool { call_id: id.into(), text: text.into() };
        let ordered = in_accepted_order(&[
            user("a"),
            result("orphan", "x"),
            Message::Assistant(AssistantMessage::default()),
            user("b"),
            Message::System("late".into()),
            calling("1", None),
            user("c"),
        ]);
        assert_eq!(ordered[..2], [Message::System("late".into()), user("a\n\nb")]);
        assert_eq!(ordered[2..4], [calling("1", None), result("1", NOT_RUN)]);
        assert!(matches!(&ordered[4..], [Message::Assistant(_), Message::User(_)]));
    }

    #[test]
    fn extra_keys_go_back_only_where_they_came_from() {
        let call =
            |to| to_wire(calling("1", Some("a")), Replay::Never, Some(to))["tool_calls"][0].clone();
        assert_eq!(call("a")["extra"], 1);
        let plain =
            json!({"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}});
        assert_eq!(call("b"), plain);
    }
}
