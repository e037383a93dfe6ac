//! Whatever a service sends with status 200, as clean chunks of JSON.
//!
//! async-openai's own parser drops a last event without a blank line, a plain JSON body and an
//! `error:` line, and stalls on invalid UTF-8. So a [`Reframer`] first puts each line of data in an
//! event of its own, as text. The library parses those, and a [`Mender`] sees to the few that fail.

use serde_json::{Value, json};

use super::failure::Failure;
use super::refusal::Refusal;
use super::surrogates::Surrogates;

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
    /// Everything that was not part of an event, in case the body is no stream.
    other: String,
    kind: Kind,
    has_events: bool,
    /// Each line is a chunk, with no `data:` before it.
    is_bare: bool,
}

impl Reframer {
    pub fn new(content_type: &str) -> Self {
        Self { is_bare: content_type.contains("ndjson"), ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut events = String::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || piece.ends_with(b"\r") {
                self.take_line(&mut events);
            }
        }
        if self.line.len() + self.other.len() > MAX_PENDING {
            *self = Self::default();
            emit(&mut events, &too_large().to_string());
        }
        events
    }

    pub fn finish(&mut self) -> String {
        let mut events = String::new();
        self.take_line(&mut events);
        match self.other.trim() {
            body if self.has_events || body.is_empty() => return events,
            body if body.starts_with('{') => emit(&mut events, body),
            _ => emit(&mut events, &not_an_api().to_string()),
        }
        emit(&mut events, "[DONE]");
        events
    }

    fn take_line(&mut self, events: &mut String) {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        match line.split_once(':').map(|(field, value)| (field, value.trim())) {
            _ if self.is_bare => self.take_data(line, events),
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
        match std::mem::take(&mut self.kind) {
            Kind::Error if data != "[DONE]" => {
                let said = serde_json::from_str(data).unwrap_or_else(|_| Value::from(data));
                let error = if said.get("error").is_some() { said } else { json!({"error": said}) };
                emit(events, &error.to_string());
            }
            Kind::Heartbeat if !data.starts_with(['{', '[']) => {}
            _ if data.is_empty() => {}
            _ => emit(events, data),
        }
    }

    /// A service that fails in mid-stream may write its usual error body there, on one line or several.
    fn take_bare(&mut self, line: &str, events: &mut String) {
        if line.starts_with(['{', '[']) {
            self.other.clear();
        }
        self.other.push_str(line);
        if line.starts_with(['{', '[', '}', ']'])
            && serde_json::from_str::<Value>(&self.other).is_ok()
        {
            emit(events, &std::mem::take(&mut self.other));
        }
    }
}

#[derive(Default)]
pub struct Mender {
    /// The lines of an event that is not yet whole JSON.
    data: String,
    surrogates: Surrogates,
}

impl Mender {
    /// Takes a line as JSON, or as the text that was none. Gives the chunk that it completes, if any.
    pub fn take(&mut self, line: Result<Value, String>) -> Option<Result<Value, Failure>> {
        let chunk = match line {
            Ok(chunk) if self.data.is_empty() => chunk,
            Err(text) if self.data.is_empty() && is_heartbeat(&text) => return None,
            // A line that is whole by itself does not wait for an earlier one that never was.
            Ok(chunk) if ["choices", "type", "done"].iter().any(|it| chunk.get(it).is_some()) => {
                return self.finish().map(Err);
            }
            line => {
                self.data.push_str(&line.map_or_else(|text| text, |part| part.to_string()));
                let whole =
                    self.data.ends_with(['}', ']']).then(|| self.surrogates.parse(&self.data));
                let chunk =
                    whole.flatten().or_else(|| (self.data.len() > MAX_PENDING).then(too_large))?;
                self.data.clear();
                chunk
            }
        };
        Some(Refusal::in_chunk(&chunk).map_or(Ok(chunk), |refusal| Err(Failure::Refused(refusal))))
    }

    /// A reply that lacks a piece from its middle could mean something else altogether.
    pub fn finish(&mut self) -> Option<Failure> {
        let said = match std::mem::take(&mut self.data) {
            data if data.starts_with(['{', '[']) => "a piece of the reply is damaged".to_owned(),
            data => Some(data).filter(|data| !data.is_empty())?,
        };
        Refusal::in_chunk(&json!({"error": said})).map(Failure::Refused)
    }
}

fn is_heartbeat(text: &str) -> bool {
    let is_a_word_or_two = text.len() < 20 && !text.starts_with('{');
    is_a_word_or_two && HEARTBEATS.iter().any(|word| text.to_lowercase().contains(word))
}

pub fn not_an_api() -> Value {
    json!({"error": format!("the reply is {NOT_AN_API}")})
}

fn too_large() -> Value {
    json!({"error": "the reply is too large to be one"})
}

fn emit(events: &mut String, data: &str) {
    events.extend(["data: ", data, "\n\n"]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_of_one_event_are_joined_and_a_damaged_one_is_a_failure() {
        let mut mender = Mender::default();
        let mut take =
            |line: &str| mender.take(serde_json::from_str(line).map_err(|_| line.to_owned()));
        assert!(take("ping").is_none() && take("{\"a\":").is_none() && take("[1]").is_none());
        assert_eq!(take("}").unwrap().unwrap(), json!({"a": [1]}));
        assert!(take("{\"a\":\"cut").is_none());
        assert!(take("{\"choices\":[]}").unwrap().unwrap_err().to_string().contains("damaged"));
    }

    #[test]
    fn every_form_becomes_clean_events_however_it_is_split() {
        let done = "data: [DONE]\n\n";
        for (body, expected) in [
            (
                "\u{feff}: hi\r\ndata:{\"a\":\"中\"}\r\n\r\ndata:\n\ndata: [DONE]",
                format!("data: {{\"a\":\"中\"}}\n\n{done}"),
            ),
            ("\n{\n \"a\": 1\n}", format!("data: {{ \"a\": 1}}\n\n{done}")),
            ("error: {\"code\":4}\n", "data: {\"error\":{\"code\":4}}\n\n".into()),
            ("event: error\ndata: busy\n\n", "data: {\"error\":\"busy\"}\n\n".into()),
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
