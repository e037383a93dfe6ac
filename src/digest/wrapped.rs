//! The lines that programs wrote, out of the JSON in which Docker and journald keep them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::text::escape;

/// By syslog priority. What is printed to journald is 6 whatever it says, so that names no level.
const LEVELS: [&str; 5] = ["FATAL", "FATAL", "FATAL", "ERROR", "WARN"];

#[derive(Deserialize)]
struct DockerLine<'a> {
    #[serde(borrow)]
    log: Cow<'a, str>,
    #[serde(rename = "stream")]
    _stream: serde::de::IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct JournalEntry {
    message: Value,
    priority: Option<Value>,
    syslog_identifier: Option<String>,
    #[serde(rename = "__REALTIME_TIMESTAMP")]
    microseconds: Option<String>,
}

pub fn unwrap(block: String) -> String {
    let signs = ["\"log\":", "PRIORITY", "\\u001"];
    if !signs.iter().any(|sign| memchr::memmem::find(block.as_bytes(), sign.as_bytes()).is_some()) {
        return block;
    }
    block.split_inclusive('\n').map(own_line).collect()
}

fn own_line(line: &str) -> Cow<'_, str> {
    let json = line.trim_start_matches('\x1e');
    if let Ok(DockerLine { log, .. }) = serde_json::from_str(json) {
        // Docker cuts a line at 16 KB, and only its last part has the line feed.
        let is_cut = log.len() >= 16 << 10;
        if is_cut || log.ends_with('\n') { log } else { log + "\n" }
    } else if let Ok(entry) = serde_json::from_str::<JournalEntry>(json) {
        entry.line().into()
    } else if let Some(level) = priority_field(line) {
        format!("{level} {}", line.trim_start()).into()
    } else if line.contains("\\u001") {
        escape::strip_colours(&line.replace("\\u001b", "\x1b").replace("\\u001B", "\x1b")).into()
    } else {
        line.into()
    }
}

fn level(priority: &str) -> Option<&'static str> {
    LEVELS.get(priority.trim_matches('"').parse::<usize>().ok()?).copied()
}

/// As `journalctl -o json-pretty`, `verbose` and `export` write it.
fn priority_field(line: &str) -> Option<&'static str> {
    let (_, rest) = line.split_once("PRIORITY").filter(|(start, _)| !start.ends_with('_'))?;
    let value = rest.trim_start_matches(['"', ' ']).strip_prefix([':', '='])?;
    level(value.trim_start().split([',', '}', ' ', '\n', '\r']).next()?)
}

impl JournalEntry {
    fn line(self) -> String {
        let message = match self.message {
            Value::String(text) => text,
            // One with colours in it is a list of bytes.
            other => serde_json::from_value::<Vec<u8>>(other)
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                .unwrap_or_default(),
        };
        let time = self
            .microseconds
            .and_then(|it| jiff::Timestamp::from_microsecond(it.parse().ok()?).ok());
        let parts = [
            time.map(|time| format!("{time:.0}")),
            self.priority.and_then(|priority| level(&priority.to_string())).map(String::from),
            self.syslog_identifier.map(|name| name + ":"),
            Some(message.trim_end().to_owned() + "\n"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
