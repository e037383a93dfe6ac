//! A service's no, in any of the shapes that error bodies have, and what kind of no it is.

use std::time::Duration;

use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::text::{clip, escape, is_name_char, lists};

const SUMMARY_CHARS: usize = 300;

const TOO_LONG: &[&str] = &[
    "context length",
    "context_length_exceeded",
    "context window",
    "context size",
    "exceed_context_size_error",
    "prompt is too long",
    "maximum prompt length",
    "input token count",
    "reduce the length of the messages",
    "exceeded model token limit",
    "range of input length",
];
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "exceeded_current_quota",
    "credit_balance",
    "credit balance",
    "insufficient balance",
    "overdue-payment",
];
const WRONG_KEY: &[&str] =
    &["api key not valid", "invalid_api_key", "incorrect api key", "invalid api key"];
const NO_SUCH: &[&str] = &[
    "not found",
    "notfound",
    "not_found",
    "not exist",
    "no such",
    "unknown",
    "invalid model",
    "not a valid",
    "不存在",
    "decommissioned",
    "retired",
    "has been deprecated",
    "no longer",
];

#[derive(Debug)]
pub struct Refusal {
    /// That of the response, or for an error that came with a 200, the one in its body.
    pub status: Option<u16>,
    pub is_in_stream: bool,
    pub body: String,
    pub retry_after: Option<Duration>,
}

/// A service may give good chunks an `error` too, with nothing in it.
fn says_something(error: &Value) -> bool {
    match error {
        Value::Object(fields) => fields.values().any(says_something),
        Value::Array(items) => items.iter().any(says_something),
        other => !(other.is_null() || *other == "" || *other == false || *other == 0),
    }
}

impl Refusal {
    pub fn new(status: u16, headers: &HeaderMap, body: String) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let until = |date| {
            let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
            Some(then.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
        };
        let seconds = (header("retry-after-ms").and_then(|millis| millis.parse::<f64>().ok()))
            .map(|millis| millis / 1000.0)
            .or_else(|| {
                header(RETRY_AFTER.as_str())
                    .and_then(|text| text.parse().ok().or_else(|| until(text)))
            });
        let mut refusal =
            Self { status: Some(status), is_in_stream: false, body, retry_after: None };
        let seconds = seconds.or_else(|| refusal.delay_in_body());
        refusal.retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        refusal
    }

    pub fn in_chunk(chunk: &Value) -> Option<Self> {
        let chunk = chunk.get(0).unwrap_or(chunk);
        let inner = [&chunk["choices"][0], &chunk["response"]];
        let chunk = inner.into_iter().find(|it| says_something(&it["error"])).unwrap_or(chunk);
        // Some gateways wrap their errors as `{"code": 401, "msg": "…", "success": false}`.
        let is_wrapped = chunk["choices"].is_null()
            && (chunk["success"] == false
                || chunk["code"].as_u64().is_some_and(|code| code >= 400));
        (says_something(&chunk["error"])
            || chunk["object"] == "error"
            || chunk["type"] == "error"
            || is_wrapped)
            .then(|| {
                let refusal = Self {
                    status: None,
                    is_in_stream: true,
                    // A failed response repeats the request, whose words must not pass for the service's.
                    body: if chunk["output"].is_array() { &chunk["error"] } else { chunk }
                        .to_string(),
                    retry_after: None,
                };
                Self {
                    status: refusal
                        .code()
                        .parse()
                        .ok()
                        .filter(|status| (400..600).contains(status)),
                    ..refusal
                }
            })
    }

    /// The object that holds the message and the code.
    fn fault(&self) -> Value {
        let mut json = serde_json::from_str::<Value>(&self.body).unwrap_or_default();
        json = json.get_mut(0).map(Value::take).unwrap_or(json);
        json.get_mut("error").filter(|error| !error.is_null()).map(Value::take).unwrap_or(json)
    }

    fn code(&self) -> String {
        self.fault()["code"].to_string().trim_matches('"').to_owned()
    }

    fn delay_in_body(&self) -> Option<f64> {
        let fault = self.fault();
        let delay =
            fault["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
        delay?.trim_end_matches('s').parse().ok()
    }

    /// The body as it was sent, and its message with JSON's escapes undone, in lower case.
    fn text(&self) -> String {
        format!("{} {}", self.body, self.words()).to_lowercase()
    }

    pub fn says(&self, phrases: &[&str]) -> bool {
        let text = self.text();
        phrases.iter().any(|phrase| text.contains(phrase))
    }

    /// Whether a field's name stands in what the service says. The keys of the body do not count.
    pub fn names(&self, field: &str) -> bool {
        let said = format!("{} {}", self.words(), self.fault()["param"]).to_lowercase();
        said.split(|c| !is_name_char(c)).any(|word| word == field)
    }

    fn words(&self) -> String {
        let fault = self.fault();
        let said = [&fault["message"], &fault["detail"], &fault["msg"], &fault]
            .into_iter()
            .find(|said| !said.is_null());
        let said = match said {
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            // What is left of a page when its tags are gone.
            None if self.body.trim_start().starts_with('<') => self
                .body
                .split('<')
                .filter_map(|piece| Some(piece.split_once('>')?.1))
                .collect::<Vec<_>>()
                .join(" "),
            None => self.body.clone(),
        };
        // A gateway's own message says only that the service behind it has failed.
        match fault["metadata"]["raw"].as_str() {
            Some(raw) => {
                let inner = Self { body: raw.to_owned(), ..*self };
                format!("{said}: {}", inner.words())
            }
            None => said,
        }
    }

    pub fn summary(&self) -> String {
        let words = escape::strip(&self.words()).split_whitespace().collect::<Vec<_>>().join(" ");
        if words.is_empty() {
            "no reason given".into()
        } else {
            clip::line(&words, SUMMARY_CHARS).into_owned()
        }
    }

    pub fn is_too_long(&self) -> bool {
        self.says(TOO_LONG) || self.code() == "1261"
    }

    /// One request is more than the account may send in a minute.
    pub fn is_over_the_rate(&self) -> bool {
        self.says(&["request too large"]) || self.status == Some(413)
    }

    pub fn has_no_credit(&self) -> bool {
        // DashScope words a passing limit as OpenAI words an empty account.
        let is_passing = self.says(&["#token-limit"]);
        let is_glms = lists("1113 1304 1308 1309 1310 1311", &self.code());
        self.status == Some(402)
            || is_glms
            || self.says(&["limit: 0"])
            || (self.says(NO_CREDIT) && !is_passing)
    }

    pub fn has_wrong_key(&self) -> bool {
        self.status == Some(401) || self.says(WRONG_KEY)
    }

    pub fn has_wrong_path(&self) -> bool {
        let is_nowhere = matches!(self.status, Some(404 | 405)) && !self.lacks_the_model();
        is_nowhere || self.says(&["unexpected endpoint", super::framing::NOT_AN_API])
    }

    pub fn lacks_the_model(&self) -> bool {
        let is_about_it = self.says(&["model", "deployment", "模型"]);
        matches!(self.status, Some(400 | 404 | 410))
            && is_about_it
            && self.says(NO_SUCH)
            && !self.says(&["parameter"])
    }

    /// The model wrote a call that the service could not read, and may do better.
    pub fn is_a_bad_call(&self) -> bool {
        self.code() == "tool_use_failed"
    }

    pub fn may_pass(&self) -> bool {
        let is_lasting = self.has_no_credit()
            || self.is_too_long()
            || self.is_over_the_rate()
            || self.says(&["jinja"]);
        (matches!(self.status, Some(408 | 429 | 500..))
            || lists("1302 1303 1305 1312", &self.code()))
            && !is_lasting
    }
}
