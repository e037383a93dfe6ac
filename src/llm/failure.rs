//! The ways in which a request fails: what can be mended, what is worth another try, and what to say.

use std::fmt;
use std::time::Duration;

use serde_json::{Map, Value};

use super::reply::Ending;
use super::request::Quirks;
use crate::config::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::text::{clip, escape};

/// Fields that a request can do without. `thinking` comes last, since errors about others name it.
const OPTIONAL_FIELDS: [&str; 4] =
    ["stream_options", "reasoning_effort", "temperature", "thinking"];
const WANTS_REASONING: [&str; 3] =
    ["must be passed back", "reasoning_content is missing", "missing `reasoning_content`"];
const LACKS_TOOLS: [&str; 6] = [
    "does not support tools",
    "tools is not supported",
    "tools are not supported",
    "support tool use",
    "enable-auto-tool-choice",
    "tools param requires",
];
const TOO_LONG: [&str; 9] = [
    "context length",
    "context_length_exceeded",
    "context window",
    "context size",
    "prompt is too long",
    "input token count",
    "reduce the length of the messages",
    "exceeded model token limit",
    "range of input length",
];
const NO_CREDIT: [&str; 4] = ["insufficient_quota", "exceeded_current_quota", "balance", "overdue"];

#[derive(Debug)]
pub enum Failure {
    /// The service said no. An error inside a stream has no status of its own.
    Refused {
        status: Option<u16>,
        body: String,
        retry_after: Option<Duration>,
    },
    Unreachable(String),
    TimedOut,
    CutOff,
    Stopped(String),
    Empty(Ending),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { status: Some(status), body, .. } => {
                write!(f, "answered {status}: {}", summary(body))
            }
            Self::Refused { body, .. } => write!(f, "reported an error: {}", summary(body)),
            Self::Unreachable(cause) => write!(f, "cannot be reached: {cause}"),
            Self::TimedOut => f.write_str("stopped answering"),
            Self::CutOff => f.write_str("cut its reply off before the end"),
            Self::Stopped(reason) => write!(f, "stopped the reply ({reason})"),
            Self::Empty(Ending::Complete | Ending::Unread) => f.write_str("sent an empty reply"),
            Self::Empty(Ending::TokenLimit) => {
                f.write_str("reached its token limit before it had answered")
            }
            Self::Empty(Ending::Repeating) => f.write_str("kept repeating itself, and was cut off"),
        }
    }
}

impl std::error::Error for Failure {}

impl Failure {
    pub fn in_chunk(chunk: &Value) -> Option<Self> {
        let chunk = chunk.get(0).unwrap_or(chunk);
        let is_error = !chunk["error"].is_null() || chunk["object"] == "error";
        is_error.then(|| Self::Refused { status: None, body: chunk.to_string(), retry_after: None })
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let Self::Refused { body, .. } = self else { return false };
        let body = body.to_lowercase();
        phrases.iter().any(|phrase| body.contains(phrase))
    }

    fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { *status } else { None }
    }

    pub fn is_too_long(&self) -> bool {
        self.says(&TOO_LONG)
    }

    /// Changes the one thing in `sent` that the service objects to, and says what it did.
    pub fn mend(&self, sent: &Map<String, Value>, quirks: &mut Quirks) -> Option<String> {
        if self.says(&WANTS_REASONING) && !std::mem::replace(&mut quirks.demands_reasoning, true) {
            return Some("the service wants earlier reasoning back, so it is now sent".to_owned());
        }
        let objects_to_a_field = matches!(self.status(), Some(400 | 422));
        let is_named = |field: &&str| objects_to_a_field && self.says(&[field]);
        let field =
            match OPTIONAL_FIELDS.into_iter().filter(is_named).find(|f| sent.contains_key(*f)) {
                _ if self.says(&LACKS_TOOLS) && sent.contains_key("tools") => "tools",
                Some(field) => field,
                None if is_named(&"reasoning_content") && !quirks.demands_reasoning => {
                    "reasoning_content"
                }
                None if is_named(&"thinking") && sent.contains_key("reasoning_effort") => {
                    "reasoning_effort"
                }
                None => return None,
            };
        (!quirks.dropped_fields.contains(&field)).then(|| {
            quirks.dropped_fields.push(field);
            format!("the service refuses `{field}`, so the request goes without")
        })
    }

    /// How long to wait before try number `attempt`, if the trouble may pass.
    pub fn retry_delay(&self, attempt: u32) -> Option<Duration> {
        let Self::Refused { status: Some(408 | 429 | 500..), retry_after, .. } = self else {
            return None;
        };
        let backoff = Duration::from_millis((250 << attempt) + fastrand::u64(..100));
        let is_lasting = self.says(&NO_CREDIT) || self.is_too_long();
        Some(retry_after.unwrap_or(backoff)).filter(|delay| !is_lasting && delay.as_secs() <= 60)
    }

    pub fn into_error(self, endpoint: &Endpoint) -> Error {
        let hint = match (&self, self.status()) {
            (_, Some(401 | 403)) => {
                "Check the API key: --api-key, api_key in the config, or OPENAI_API_KEY.".into()
            }
            (_, status) if status == Some(402) || self.says(&NO_CREDIT) => {
                "Check the account's credit.".into()
            }
            _ if self.is_too_long() => "Send less, or set a lower [history] max_messages.".into(),
            (_, Some(400 | 404)) if self.says(&["model"]) => {
                format!("The model asked for was `{}`. --model chooses another.", endpoint.model)
            }
            (_, Some(300..400 | 404 | 405)) => "Check the base URL. It usually ends in /v1.".into(),
            (Self::Unreachable(cause), _) if cause.contains("certificate") => {
                "For a private CA, name its file in SSL_CERT_FILE.".into()
            }
            (Self::Unreachable(_), _) if endpoint.is_loopback() => "Is the server running?".into(),
            (Self::Unreachable(_), _) => "Check the network, any proxy, and the base URL.".into(),
            (Self::Empty(_), _) => "Try again, with a shorter prompt or another model.".into(),
            (_, Some(400..429)) => "Check the model and the request parameters.".into(),
            _ => String::from("Try again in a moment."),
        };
        let is_down = matches!(self, Self::Unreachable(_) | Self::TimedOut)
            || matches!(self.status(), Some(500..));
        let kind = if is_down { ErrorKind::Unreachable } else { ErrorKind::Failed };
        Error::new(kind, format!("{} {self}", endpoint.address())).hint(hint)
    }
}

/// The service's own words, from any of the shapes that error bodies have.
fn summary(body: &str) -> String {
    let json = serde_json::from_str::<Value>(body).unwrap_or_default();
    let json = json.get(0).unwrap_or(&json);
    let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    let said = places.into_iter().find_map(Value::as_str).unwrap_or(body);
    let words = escape::strip(said).split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() { "no reason given".into() } else { clip::line(&words, 400).into_owned() }
}
