//! The short prompt for a small model: a few lines of instruction, and then turns that show the rest.
//!
//! The instructions and the examples are on record in one form. Each paragraph is a turn, whose
//! answer follows `> `.

use serde_json::{Map, Value, json};

use super::{core_utilities, preface_of};
use crate::message::{AssistantMessage, Message, Parameters};
use crate::model::{Purpose, Request};
use crate::transcript::Document;
use crate::transcript::entry::{self, ContextKind};

const PROMPT: &str = include_str!("prompts/brief.txt");
const ANSWER: &str = "\n> ";
const LONGEST_COMMAND: usize = 200;

/// `wishes` are the user's own, from a capability.
pub fn instructions(wishes: &[String]) -> String {
    let system = if core_utilities() == "BSD" { "macOS, with BSD tools" } else { "Linux" };
    let wishes: String = wishes.iter().map(|wish| format!("{}\n", paragraph(wish))).collect();
    wishes + PROMPT.replace("{system}", system).trim_end()
}

/// The reply ends with the command, and tells how likely it was. Each server turns thinking off in its own way.
pub fn parameters() -> Map<String, Value> {
    let fields = [
        ("temperature", json!(0)),
        ("max_tokens", json!(LONGEST_COMMAND)),
        ("stop", json!(["\n\n", "\n# "])),
        ("logprobs", json!(true)),
        ("reasoning_effort", json!("none")),
        ("chat_template_kwargs", json!({"enable_thinking": false})),
    ];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn paragraph(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

fn as_comment(words: &str) -> String {
    format!("# {}", paragraph(words).replace('\n', "\n# "))
}

/// A request with its command, to be shown as a turn of its own.
pub fn turn(request: &str, command: &str) -> String {
    format!("{}{ANSWER}{}\n\n", as_comment(request), paragraph(command))
}

fn turns(text: &str) -> Vec<Message> {
    let turns = text.split("\n\n").filter_map(|paragraph| paragraph.trim().split_once(ANSWER));
    let messages = |(request, command): (&str, &str)| {
        let answer = AssistantMessage { text: command.into(), ..Default::default() };
        [Message::User(request.into()), Message::Assistant(answer)]
    };
    turns.flat_map(messages).collect()
}

/// The messages for the latest request, and how many of them are xchat's own and never change.
pub fn messages(document: &Document) -> (Vec<Message>, usize) {
    let told = document.context(ContextKind::Instructions).unwrap_or_default();
    let mut messages = fixed(told);
    let fixed = messages.len();
    let own = document.elements().filter(|element| element.name == "system").map(|it| &*it.text);
    let own = document.context(ContextKind::References).into_iter().chain(own);
    messages.extend(own.filter(|text| !text.is_empty()).map(|text| Message::System(text.into())));
    let is_unchanged = messages.len() == fixed && told == instructions(&[]);

    let elements: Vec<_> = document.elements().collect();
    let start = elements.iter().rposition(|it| ContextKind::of(it) == Some(ContextKind::Examples));
    let (before, present) = elements.split_at(start.unwrap_or(0));
    messages.extend(turns(present.first().map_or("", |element| &element.text)));
    let passages = before.last().filter(|it| entry::is_knowledge(it)).and_then(|it| preface_of(it));
    let mut preface = Vec::from_iter(passages);
    for message in present.iter().filter_map(|element| entry::as_message(element, "")) {
        messages.push(match message {
            Message::User(words) => {
                preface.push(as_comment(&words));
                Message::User(std::mem::take(&mut preface).join("\n"))
            }
            other => other,
        });
    }
    (messages, if is_unchanged { fixed } else { 0 })
}

/// A request with the usual start, and a short answer.
pub fn trial() -> Request {
    let mut messages = fixed(&instructions(&[]));
    let (fixed_messages, mut extra) = (messages.len(), parameters());
    messages.push(Message::User(as_comment("print the date")));
    extra.insert("max_tokens".into(), 8.into());
    let parameters = Parameters { extra, ..Parameters::default() };
    Request {
        messages,
        fixed_messages,
        tools: Vec::new(),
        parameters,
        stream: true,
        purpose: Purpose::Command,
    }
}

fn fixed(instructions: &str) -> Vec<Message> {
    let (system, shown) = instructions.split_once("\n\n").unwrap_or((instructions, ""));
    [vec![Message::System(system.into())], turns(shown)].concat()
}
