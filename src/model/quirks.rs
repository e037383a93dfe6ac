//! What is known of an endpoint's ways, from its preset and from its refusals, which are remembered.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::refusal::Refusal;
use crate::config::{Api, Endpoint};
use crate::os::{fs, paths};
use crate::text::terms;

/// A service is upgraded now and then, and a model replaced under its name.
const REMEMBERED_FOR: Duration = Duration::from_secs(7 * 86_400);

/// These may be named in any words. `thinking` comes last, since errors about others name it.
const USUAL_FIELDS: [&str; 6] =
    ["stream_options", "logprobs", "reasoning_effort", "include", "temperature", "thinking"];
const NEEDED_FIELDS: [&str; 7] =
    ["model", "messages", "input", "stream", "store", "truncate", "options"];
const IS_UNKNOWN: &[&str] = &[
    "unrecognized request argument",
    "unknown parameter",
    "unknown name",
    "unknown field",
    "extra_forbidden",
    "unsupported",
];
const WANTS_REASONING: &[&str] =
    &["must be passed back", "reasoning_content is missing", "missing `reasoning_content`"];
const LACKS_TOOLS: &[&str] = &[
    "does not support tools",
    "tools is not supported",
    "tools are not supported",
    "support tool use",
    "enable-auto-tool-choice",
    "tools param requires",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Quirk {
    /// With a value, only that one is refused, and another may be tried.
    Refuses {
        field: String,
        value: Option<Value>,
    },
    DemandsReasoning,
    RefusesReasoning,
    /// Even with all reasoning sent back, it takes tools only while it does not think.
    ThinksOnlyWithoutTools,
    NeedsNoEffortWithTools,
    ThinksOnlyInStreams,
    RenamesMaxTokens,
    NeedsShortIds,
    NeedsSignatures,
    LeavesThinkUnopened,
    NeedsResponses,
    LacksResponses,
    /// It cannot read the saved reasoning, as when another model or account has written that.
    RefusesItems,
    IsOllama,
    LacksOllamasApi,
    /// This default model is gone, and that one answers in its place.
    ReplacedBy(String),
    /// The size of the model, or 0 if the server does not tell it.
    Parameters(u64),
}

impl Quirk {
    /// What the service does, and what is done about it.
    pub fn explanation(&self) -> String {
        match self {
            Self::Refuses { field, .. } => {
                return format!("refuses `{field}`, so the request goes without");
            }
            Self::Parameters(count) => return format!("has {count} parameters"),
            Self::ReplacedBy(model) => return format!("has retired it, so {model} is used"),
            Self::NeedsResponses => "wants the Responses API for this, so that is used",
            Self::LacksResponses => "has no Responses API, so Chat Completions is used",
            Self::RefusesItems => "cannot read the earlier reasoning, so the request goes without",
            Self::IsOllama => "is Ollama, so it is asked for the context that a long request needs",
            Self::LacksOllamasApi => "hides Ollama's own API, so its context cannot be raised",
            Self::DemandsReasoning => "wants earlier reasoning back, so it is now sent",
            Self::RefusesReasoning => "refuses earlier reasoning, so the request goes without",
            Self::ThinksOnlyWithoutTools => {
                "wants reasoning that is not on record, so thinking is off"
            }
            Self::NeedsNoEffortWithTools => "takes no tools while it reasons, so reasoning is off",
            Self::ThinksOnlyInStreams => "thinks only in a stream, so thinking is off",
            Self::RenamesMaxTokens => "calls `max_tokens` `max_completion_tokens`, so that is sent",
            Self::LeavesThinkUnopened => {
                "does not mark where its reasoning starts, so text is held back until that ends"
            }
            Self::NeedsShortIds => "wants call ids of nine characters, so they are rewritten",
            Self::NeedsSignatures => {
                "wants a signature on each call, so other models' calls are marked as exempt"
            }
        }
        .to_owned()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// The user's own choice, which no refusal changes.
    api: Option<Api>,
    known: Vec<Quirk>,
    learnt: Vec<Quirk>,
    /// Those that are in the file.
    saved: Vec<Quirk>,
    file: Option<PathBuf>,
}

impl Quirks {
    pub fn of(endpoint: &Endpoint) -> Self {
        let ways = [
            ("demands-reasoning", Quirk::DemandsReasoning),
            ("refuses-reasoning", Quirk::RefusesReasoning),
            ("short-ids", Quirk::NeedsShortIds),
            ("signatures", Quirk::NeedsSignatures),
            ("responses", Quirk::NeedsResponses),
            ("ollama", Quirk::IsOllama),
        ];
        let has = |way| endpoint.service().is_some_and(|service| service.has(way));
        let known = ways.into_iter().filter(|(way, _)| has(way)).map(|(_, quirk)| quirk).collect();
        // The URL can hold a password.
        let name =
            format!("{:016x}.json", terms::hash((endpoint.base_url.as_str(), &endpoint.model)));
        let file = Self::dir().map(|dir| dir.join(name));
        let is_fresh = |file: &&PathBuf| {
            let age = file.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
            matches!(age, Ok(Ok(age)) if age < REMEMBERED_FOR)
        };
        let bytes =
            file.as_ref().filter(is_fresh).and_then(|file| fs::read_if_present(file, 1).ok()?);
        let learnt: Vec<_> =
            bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { api: endpoint.api, known, saved: learnt.clone(), learnt, file }
    }

    fn dir() -> Option<PathBuf> {
        paths::cache_dir().ok().map(|dir| dir.join("refusals"))
    }

    /// What it has refused.
    pub fn learnt(&self) -> impl Iterator<Item = &Quirk> {
        self.learnt.iter().filter(|quirk| !matches!(quirk, Quirk::Parameters(_) | Quirk::IsOllama))
    }

    pub(super) fn parameters(&self) -> Option<u64> {
        self.learnt
            .iter()
            .find_map(|it| if let Quirk::Parameters(count) = it { Some(*count) } else { None })
    }

    pub(super) fn note_parameters(&mut self, count: u64) {
        self.learnt.push(Quirk::Parameters(count));
        self.remember();
    }

    pub(super) fn speaks_responses(&self) -> bool {
        let by_itself = || self.has(&Quirk::NeedsResponses) && !self.has(&Quirk::LacksResponses);
        self.api.map_or_else(by_itself, |api| api == Api::Responses)
    }

    /// Those of the model that answers for the endpoint's, which becomes that one.
    pub fn of_the_model_in_use(endpoint: &mut Endpoint) -> Self {
        let quirks = Self::of(endpoint);
        let is_it = |name: &&str| quirks.has(&Quirk::ReplacedBy((*name).into()));
        match endpoint.stand_ins.iter().position(is_it) {
            Some(at) => {
                endpoint.model = endpoint.stand_ins.remove(at).into();
                Self::of_the_model_in_use(endpoint)
            }
            None => quirks,
        }
    }

    pub(super) fn has(&self, quirk: &Quirk) -> bool {
        self.known.contains(quirk) || self.learnt.contains(quirk)
    }

    pub(super) fn refuses(&self, name: &str, sent: &Value) -> bool {
        self.learnt.iter().any(|quirk| {
            matches!(quirk, Quirk::Refuses { field, value } if field == name && value.as_ref().is_none_or(|value| value == sent))
        })
    }

    /// Learns the one thing in `sent` that the service objects to, if that is news.
    pub(super) fn learn(&mut self, refusal: &Refusal, sent: &Map<String, Value>) -> Option<&Quirk> {
        let is_fixed = |quirk: &Quirk| {
            self.api.is_some() && matches!(quirk, Quirk::NeedsResponses | Quirk::LacksResponses)
        };
        let mut candidates =
            of_the_wire(refusal, sent).into_iter().chain(candidates(refusal, sent));
        let quirk = candidates.find(|quirk| !self.has(quirk) && !is_fixed(quirk))?;
        self.learnt.push(quirk);
        self.learnt.last()
    }

    pub(super) fn note(&mut self, quirk: Quirk, holds: bool) {
        self.learnt.retain(|known| *known != quirk);
        self.learnt.extend(holds.then_some(quirk));
    }

    /// Called once a request has gone through, which shows that they were no misreadings.
    pub(super) fn remember(&mut self) {
        if std::mem::replace(&mut self.saved, self.learnt.clone()) == self.learnt {
            return;
        }
        if let (Some(dir), Some(file), Ok(json)) =
            (Self::dir(), &self.file, serde_json::to_vec(&self.learnt))
        {
            let _ = fs::create_private_dirs(&dir).and_then(|()| fs::write_state(file, &json));
        }
    }

    pub(super) fn forget(&mut self) {
        (self.learnt, self.saved) = Default::default();
        self.file.iter().for_each(|file| _ = std::fs::remove_file(file));
    }
}

/// What a refusal may say of the protocol that `sent` is in.
fn of_the_wire(refusal: &Refusal, sent: &Map<String, Value>) -> Option<Quirk> {
    let is_nowhere = refusal.has_wrong_path() || refusal.status == Some(501);
    let is_unreadable = || refusal.says(&["encrypted", "rs_"]) && !refusal.names("include");
    match (sent.contains_key("input"), sent.contains_key("truncate")) {
        (true, _) if is_nowhere => Some(Quirk::LacksResponses),
        (true, _) => {
            (refusal.status == Some(400) && is_unreadable()).then_some(Quirk::RefusesItems)
        }
        (_, true) => is_nowhere.then_some(Quirk::LacksOllamasApi),
        _ => refusal
            .says(&["v1/responses", "responses api", "responses endpoint"])
            .then_some(Quirk::NeedsResponses),
    }
}

/// What a refusal may mean, the likeliest first.
fn candidates(refusal: &Refusal, sent: &Map<String, Value>) -> Vec<Quirk> {
    let without = |field: &str| {
        // Which tools there are, or whether usage is asked for, changes nothing.
        let value =
            sent.get(field).filter(|_| !["tools", "stream_options"].contains(&field)).cloned();
        vec![Quirk::Refuses { field: field.to_owned(), value }]
    };
    let says = |phrase| refusal.says(&[phrase]);
    let is_replayed = |field| {
        let mut messages = sent.get("messages").and_then(Value::as_array).into_iter().flatten();
        refusal.names(field) && messages.any(|message| message.get(field).is_some())
    };
    let is_named = |field: &&str| sent.contains_key(*field) && refusal.names(field);
    let mut optional =
        sent.keys().map(String::as_str).filter(|field| !NEEDED_FIELDS.contains(field));
    match () {
        // Some refuse that effort too, and are then left with no tools.
        () if says("set reasoning_effort to 'none'") => {
            [vec![Quirk::NeedsNoEffortWithTools], without("tools")].concat()
        }
        () if refusal.says(LACKS_TOOLS) && sent.contains_key("tools") => without("tools"),
        () if !matches!(refusal.status, Some(400 | 422)) || refusal.is_too_long() => Vec::new(),
        // These name a field that is missing, so they come before those that name one too many.
        () if refusal.says(WANTS_REASONING) => {
            vec![Quirk::DemandsReasoning, Quirk::ThinksOnlyWithoutTools]
        }

        () if says("enable_thinking must be set to false") => vec![Quirk::ThinksOnlyInStreams],
        () if says("missing a thought_signature") => vec![Quirk::NeedsSignatures],
        () if says("use 'max_completion_tokens'") => vec![Quirk::RenamesMaxTokens],
        () if says("tool call id") && says("length of 9") => vec![Quirk::NeedsShortIds],
        () if is_replayed("reasoning_content")
            || is_replayed("reasoning") && !says("reasoning model") =>
        {
            vec![Quirk::RefusesReasoning]
        }
        () if says("does not support thinking") => {
            let switches = ["reasoning_effort", "reasoning", "think"];
            switches.into_iter().find(|it| sent.contains_key(*it)).map(without).unwrap_or_default()
        }
        () if let Some(field) = USUAL_FIELDS.into_iter().find(is_named) => without(field),
        () if says("function tools") && sent.contains_key("tools") => without("tools"),
        () if refusal.says(&["cannot be disabled", "不支持关闭思考"])
            && sent.contains_key("thinking") =>
        {
            without("thinking")
        }
        () if refusal.says(IS_UNKNOWN) => optional.find(is_named).map(without).unwrap_or_default(),
        () => Vec::new(),
    }
}
