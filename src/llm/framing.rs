//! Rewrites whatever a service sends with status 200 as clean server-sent events, each one JSON.
//!
//! async-openai's own parser drops a last event without a blank line, a plain JSON body and an
//! `error:` line, stalls on invalid UTF-8, and cannot tell `[DONE]` from a lost connection.

use serde_json::{Value, json};

/// The key of the event that stands for `[DONE]`, or for the end of a whole JSON body.
pub const DONE: &str = "xchat_done";

/// In lower case, since it is also looked for.
pub const NOT_AN_API: &str = "not that of a chat service";

/// The longest event or body. Past it the service is broken or hostile.
const MAX_PENDING: usize = 32 << 20;

#[derive(Default)]
pub struct Reframer {
    line: Vec<u8>,
    /// The data lines of an event that is not yet whole JSON.
    data: String,
    /// Everything that was not part of an event, in case the body is no stream.
    other: String,
    is_error_event: bool,
    has_events: bool,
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
            let body = serde_json::from_str(&self.other).unwrap_or_else(|_| not_an_api());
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
            Some(("data", "[DONE]")) => emit(events, &json!({DONE: true})),
            Some(("data", data)) => self.take_data(data, events),
            Some(("error", data)) => {
                self.is_error_event = true;
                self.take_data(data, events);
            }
            Some(("event", name)) => self.is_error_event = name == "error",
            Some(("" | "id" | "retry", _)) => {}
            _ if !self.has_events => self.other.push_str(line),
            _ => {}
        }
    }

    fn take_data(&mut self, data: &str, events: &mut String) {
        self.has_events = true;
        self.data.push_str(data);
        // A line that is whole by itself does not wait for an earlier one that never was.
        let whole = serde_json::from_str::<Value>(&self.data).ok();
        let whole = whole.or_else(|| serde_json::from_str(data).ok().filter(Value::is_object));
        let event = match (whole, std::mem::take(&mut self.is_error_event)) {
            (Some(event), true) if event.get("error").is_none() => json!({"error": event}),
            (Some(event), _) => event,
            (None, true) => json!({"error": data}),
            (None, false) => return,
        };
        self.data.clear();
        emit(events, &event);
    }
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
