//! Rewrites whatever a service sends with status 200 as clean server-sent events, each one JSON.
//!
//! async-openai's own parser drops a last event without a blank line, a plain JSON body and an
//! `error:` line, stalls on invalid UTF-8, and cannot tell `[DONE]` from a lost connection.

use serde_json::{Value, json};

use super::surrogates::Surrogates;

/// The key of the event that stands for `[DONE]`, or for the end of a whole JSON body.
pub const DONE: &str = "xchat_done";

/// In lower case, since it is also looked for.
pub const NOT_AN_API: &str = "not that of a chat service";

/// The longest event or body. Past it the service is broken or hostile.
const MAX_PENDING: usize = 32 << 20;

/// What services call an event, or send as its data, only to keep the connection open.
const HEARTBEATS: [&str; 3] = ["ping", "alive", "heartbeat"];

/// What the `event:` line has said of the data that follows it.
#[derive(Default, PartialEq)]
enum Kind {
    #[default]
    Chunk,
    Error,
    Heartbeat,
}

#[derive(Default)]
pub struct Reframer {
    line: Vec<u8>,
    /// The data lines of an event that is not yet whole JSON.
    data: String,
    /// Everything that was not part of an event, in case the body is no stream.
    other: String,
    kind: Kind,
    has_events: bool,
    surrogates: Surrogates,
}

impl Reframer {
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut events = String::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || piece.ends_with(b"\r") {
                self.take_line(&mut events);
            }
        }
        if self.line.len() + self.data.len() + self.other.len() > MAX_PENDING {
            *self = Self::default();
            emit(&mut events, &json!({"error": "the reply is too large to be one"}));
        }
        events
    }

    pub fn finish(&mut self) -> String {
        let mut events = String::new();
        self.take_line(&mut events);
        if !self.has_events && !self.other.trim().is_empty() {
            let body = self.surrogates.parse(&self.other).unwrap_or_else(not_an_api);
            emit(&mut events, &body);
            emit(&mut events, &json!({DONE: true}));
        }
        events
    }

    fn take_line(&mut self, events: &mut String) {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        match line.split_once(':').map(|(field, value)| (field, value.trim())) {
            Some(("data", "[DONE]")) => {
                self.give_up_on_data(events);
                emit(events, &json!({DONE: true}));
            }
            Some(("data", data)) => self.take_data(data, events),
            Some(("error", data)) => {
                self.kind = Kind::Error;
                self.take_data(data, events);
            }
            Some(("event", "error")) => self.kind = Kind::Error,
            Some(("event", name)) if is_heartbeat(name) => self.kind = Kind::Heartbeat,
            Some(("event", _)) => self.kind = Kind::Chunk,
            Some(("" | "id" | "retry", _)) => {}
            _ if self.has_events => self.take_bare(line, events),
            _ => self.other.push_str(line),
        }
    }

    fn take_data(&mut self, data: &str, events: &mut String) {
        self.has_events = true;
        let kind = std::mem::take(&mut self.kind);
        let alone = self.surrogates.parse(data);
        let whole = if self.data.is_empty() {
            alone
        } else {
            // A line that is whole by itself does not wait for an earlier one that never was.
            self.joined(data).or_else(|| {
                alone.filter(Value::is_object).inspect(|_| self.give_up_on_data(events))
            })
        };
        let event = match (whole, kind) {
            (Some(event), Kind::Error) if event.get("error").is_none() => json!({"error": event}),
            (Some(event), _) => event,
            (None, Kind::Error) => json!({"error": data}),
            (None, Kind::Heartbeat) => return,
            (None, Kind::Chunk) if self.data.is_empty() && is_heartbeat(data) => return,
            (None, Kind::Chunk) => return self.data.push_str(data),
        };
        self.data.clear();
        emit(events, &event);
    }

    /// The event that this line completes, if it does.
    fn joined(&self, data: &str) -> Option<Value> {
        data.ends_with(['}', ']'])
            .then(|| serde_json::from_str(&[&self.data, data].concat()).ok())?
    }

    /// A reply that lacks a piece from its middle could mean something else altogether.
    fn give_up_on_data(&mut self, events: &mut String) {
        let data = std::mem::take(&mut self.data);
        if data.starts_with(['{', '[']) {
            emit(events, &json!({"error": "a piece of the reply is damaged"}));
        } else if !data.is_empty() {
            emit(events, &json!({"error": data}));
        }
    }

    /// A service that fails in mid-stream may write its usual error body there, on one line or several.
    fn take_bare(&mut self, line: &str, events: &mut String) {
        if line.starts_with(['{', '[']) {
            self.other.clear();
        }
        self.other.push_str(line);
        if line.starts_with(['{', '[', '}', ']'])
            && let Ok(event) = serde_json::from_str(&self.other)
        {
            self.other.clear();
            emit(events, &event);
        }
    }
}

fn is_heartbeat(text: &str) -> bool {
    let is_a_word_or_two = text.len() < 20 && !text.starts_with('{');
    is_a_word_or_two && HEARTBEATS.iter().any(|word| text.to_lowercase().contains(word))
}

pub fn not_an_api() -> Value {
    json!({"error": format!("the reply is {NOT_AN_API}")})
}

fn emit(events: &mut String, event: &Value) {
    events.extend(["data: ", &event.to_string(), "\n\n"]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_becomes_clean_events_however_it_is_split() {
        let done = "data: {\"xchat_done\":true}\n\n";
        for (body, expected) in [
            (
                "\u{feff}: hi\r\ndata:{\"a\":\"中\"}\r\n\r\ndata:\n\ndata: [DONE]",
                format!("data: {{\"a\":\"中\"}}\n\n{done}"),
            ),
            ("data: {\"a\":\ndata: 1}\n\n", "data: {\"a\":1}\n\n".into()),
            ("\n{\n \"a\": 1\n}", format!("data: {{\"a\":1}}\n\n{done}")),
            ("error: {\"code\":4}\n", "data: {\"error\":{\"code\":4}}\n\n".into()),
            ("event: error\ndata: busy\n\n", "data: {\"error\":\"busy\"}\n\n".into()),
            ("data: {\"a\":\"cut", String::new()),
        ] {
            for size in [1, 2, 7, 1000] {
                let mut reframer = Reframer::default();
                let events: String =
                    body.as_bytes().chunks(size).map(|c| reframer.push(c)).collect();
                assert_eq!(events + &reframer.finish(), expected, "{body:?}");
            }
        }
    }
}
