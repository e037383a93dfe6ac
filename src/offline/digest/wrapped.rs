//! The lines that programs wrote, out of the JSON in which Docker, journald and loggers keep them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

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

/// Fields that give a level as a number or a letter: those of pino and bunyan, GELF, and MongoDB.
fn coded_level(record: &Value) -> Option<&'static str> {
    match (record["level"].as_u64(), record["s"].as_str()) {
        (Some(priority), _) if record.get("short_message").is_some() => {
            level(&priority.to_string())
        }
        (Some(60), _) | (_, Some("F")) => Some("FATAL"),
        (Some(50), _) | (_, Some("E")) => Some("ERROR"),
        (Some(40), _) | (_, Some("W")) => Some("WARN"),
        _ => None,
    }
}

static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let signs = r#""log":|PRIORITY|\\u[0-9a-fA-F]{4}|#033\[|"level": ?[0-6]|"s": ?"[FEW]"|\[\{""#;
    Regex::new(signs).expect("the pattern is valid")
});

pub fn unwrap(block: String) -> String {
    match SIGNS.is_match(&block) {
        true => block.split_inclusive('\n').map(own_line).collect(),
        false => block,
    }
}

fn own_line(line: &str) -> Cow<'_, str> {
    let json = line.trim_start_matches('\x1e');
    if !SIGNS.is_match(line) {
        line.into()
    } else if let Ok(DockerLine { log, .. }) = serde_json::from_str(json) {
        // Docker cuts a line at 16 KB, and only its last part has the line feed.
        let is_cut = log.len() >= 16 << 10;
        let log = if is_cut || log.ends_with('\n') { log } else { log + "\n" };
        own_line(&log).into_owned().into()
    } else if let Ok(records) = serde_json::from_str::<Vec<Map<String, Value>>>(json) {
        unwrap(records.into_iter().map(|it| format!("{}\n", Value::Object(it))).collect()).into()
    } else if let Ok(entry) = serde_json::from_str::<JournalEntry>(json) {
        entry.line().into()
    } else if let Some(level) = priority_field(line) {
        format!("{level} {}", line.trim_start()).into()
    } else {
        // Writing a record again spells out the words that it has escaped.
        let record = serde_json::from_str(json).ok().filter(Value::is_object);
        let line = record.map_or(line.to_owned(), |record| match coded_level(&record) {
            Some(level) => format!("{level} {record}\n"),
            None => format!("{record}\n"),
        });
        // rsyslog writes an escape as `#033`.
        let line =
            ["\\u001b", "\\u001B", "#033"].iter().fold(line, |line, it| line.replace(it, "\x1b"));
        escape::strip_colours(&line).into()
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
