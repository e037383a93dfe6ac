//! What a conversation is made of, apart from how it is stored or sent.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    System(String),
    User(String),
    Assistant(AssistantMessage),
    Tool { call_id: String, text: String },
}

impl Message {
    pub fn role(&self) -> &'static str {
        match self {
            Self::System(_) => "system",
            Self::User(_) => "user",
            Self::Assistant(_) => "assistant",
            Self::Tool { .. } => "tool",
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::System(text) | Self::User(text) | Self::Tool { text, .. } => text,
            Self::Assistant(message) => &message.text,
        }
    }
}

pub const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AssistantMessage {
    pub text: String,
    pub reasoning: String,
    /// The field that the reasoning came in, and can go back in.
    pub reasoning_field: Option<String>,
    /// The service's own record of the reasoning, with its signatures.
    pub reasoning_details: Vec<Value>,
    pub calls: Vec<ToolCall>,
    /// The host that wrote it. Signatures and the like go back only to that one.
    pub origin: Option<String>,
}

/// A tool call as the service gave it, unknown keys included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ToolCall(pub Map<String, Value>);

impl ToolCall {
    pub const STANDARD_KEYS: [&str; 3] = ["id", "type", "function"];

    pub fn id(&self) -> &str {
        self.0.get("id").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.function("name").and_then(Value::as_str).unwrap_or_default()
    }

    /// The arguments, or `None` if they are no JSON object.
    pub fn arguments(&self) -> Option<Map<String, Value>> {
        match self.function("arguments") {
            None | Some(Value::Null) => Some(Map::new()),
            Some(Value::Object(arguments)) => Some(arguments.clone()),
            Some(Value::String(json)) => {
                // Some services open with `{}` as a placeholder and then send the real object.
                match json.trim().strip_prefix("{}").unwrap_or(json).trim() {
                    "" => Some(Map::new()),
                    object => serde_json::from_str(object).ok(),
                }
            }
            Some(_) => None,
        }
    }

    /// Services refuse a history in which they are not a string that holds an object.
    pub fn arguments_as_json(&self) -> String {
        match self.function("arguments") {
            Some(Value::String(json)) if serde_json::from_str::<Map<_, _>>(json).is_ok() => {
                json.clone()
            }
            _ => Value::Object(self.arguments().unwrap_or_default()).to_string(),
        }
    }

    pub fn has_extra_keys(&self) -> bool {
        self.0.keys().any(|key| !Self::STANDARD_KEYS.contains(&key.as_str()))
    }

    pub fn function(&self, key: &str) -> Option<&Value> {
        self.0.get("function")?.get(key)
    }
}

/// A tool as the model is told about it.
#[derive(Clone, Debug, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

/// The request parameters that a transcript can set. An absent one is not sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters {
    pub thinking: Option<bool>,
    pub reasoning_effort: Option<String>,
    pub temperature: Option<f64>,
    /// Fields of the user's choice, which are sent as they are and beat all others.
    pub extra: Map<String, Value>,
}

impl Parameters {
    /// As fields of a request.
    pub fn fields(&self) -> Map<String, Value> {
        let switch = |on| serde_json::json!({"type": if on { "enabled" } else { "disabled" }});
        let own = [
            ("thinking", self.thinking.map(switch)),
            ("reasoning_effort", self.reasoning_effort.as_deref().map(Value::from)),
            ("temperature", self.temperature.map(Value::from)),
        ];
        own.into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .chain(self.extra.clone())
            .collect()
    }
}

/// A request parameter as people type one. The error is a cause, for the caller to place.
pub fn parse_parameter(key: &str, value: &str) -> Result<(String, Value), String> {
    let value = serde_json::from_str(value).unwrap_or_else(|_| {
        match value.trim().to_lowercase().as_str() {
            "true" => true.into(),
            "false" => false.into(),
            "none" if crate::text::lists("reasoning_effort tool_choice", key.trim()) => {
                "none".into()
            }
            "null" | "none" => Value::Null,
            _ => value.into(),
        }
    });
    checked_parameter(key, value)
}

pub fn checked_parameter(key: &str, value: Value) -> Result<(String, Value), String> {
    match key.trim() {
        "" => Err("a parameter's key is empty".into()),
        own @ ("messages" | "tools") => {
            Err(format!("`{own}` is made from the transcript, and cannot be set"))
        }
        "model" => Err("`model` is chosen with --model or /model, and cannot be set".into()),
        key => Ok((key.to_owned(), value)),
    }
}

/// Reads a temperature, which every service keeps between 0 and 2.
pub fn parse_temperature(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value| (0.0..=2.0).contains(value))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// The part of `input` that came from the service's prompt cache.
    pub cached: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cached = self.cached.saturating_add(other.cached);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RanBy {
    User,
    Xchat,
}

/// A command that ran.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandRecord {
    pub by: RanBy,
    pub line: String,
    pub cwd: String,
    pub shell: String,
    pub exit: Option<i32>,
    /// When it started, in RFC 3339.
    pub time: Option<String>,
    pub millis: Option<u64>,
    /// `None` when nothing was listening, which differs from printing nothing.
    pub output: Option<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// Standard output, with standard error too unless that was kept apart.
    pub text: String,
    pub stderr: Option<String>,
}

impl Output {
    pub fn merged(&self) -> String {
        let streams = [self.text.as_str(), self.stderr.as_deref().unwrap_or_default()];
        let filled = streams.map(str::trim_end).into_iter().filter(|text| !text.is_empty());
        filled.collect::<Vec<_>>().join("\n")
    }
}

impl CommandRecord {
    /// Enough of the line to know it by.
    pub fn brief(&self) -> String {
        crate::text::clip::line(self.line.lines().next().unwrap_or_default(), 40).into_owned()
    }
}

/// A moment as transcripts write it: UTC, in whole seconds.
pub fn timestamp(unix_seconds: i64) -> Option<String> {
    jiff::Timestamp::from_second(unix_seconds).ok().map(|time| time.to_string())
}

pub fn now() -> String {
    timestamp(jiff::Timestamp::now().as_second()).unwrap_or_default()
}

#[derive(Clone, Copy, Default)]
pub struct Tokens {
    /// The requests of the latest turn.
    pub steps: usize,
    /// What those used, if the service said.
    pub usage: Option<Usage>,
    /// The requests of all turns.
    pub requests: usize,
    pub total: Usage,
}

impl Tokens {
    pub fn count(&mut self, usage: Option<Usage>) {
        self.requests += 1;
        if let Some(usage) = usage {
            *self.usage.get_or_insert_default() += usage;
            self.total += usage;
        }
    }
}
