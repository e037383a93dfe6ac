//! The typed meaning of each element below `<chat>`, in both directions.

use super::node::Element;
use super::schema;
use crate::message::{
    AssistantMessage, CommandRecord, Message, Output, REASONING_FIELDS, RanBy, ToolCall,
};

/// What a `<context>` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextKind {
    /// The machine and the working folder. Written when it changes.
    Environment,
    /// xchat's own system prompt. Written when it changes.
    Instructions,
    /// Piped input, for the message that follows.
    Attachment,
    /// What became of a proposal that did not run.
    Outcome,
    /// What a command would do to files.
    Preview,
    /// That a command's changes were taken back.
    Undo,
    /// Excerpts from this machine's manuals, for the message that follows.
    Manual,
    /// Output to be analysed, or its digest, for the message that follows.
    Output,
    /// Recipes that are like the request that follows.
    Examples,
    /// Passages from knowledge bases, for the message that follows.
    Knowledge,
    /// The attached sessions and recipes. Written when they change.
    References,
}

impl ContextKind {
    const ALL: [Self; 11] = [
        Self::Environment,
        Self::Instructions,
        Self::Attachment,
        Self::Outcome,
        Self::Preview,
        Self::Undo,
        Self::Manual,
        Self::Output,
        Self::Examples,
        Self::Knowledge,
        Self::References,
    ];

    fn attribute(self) -> Option<&'static str> {
        match self {
            Self::Environment => None,
            Self::Instructions => Some("instructions"),
            Self::Attachment => Some("attachment"),
            Self::Outcome => Some("outcome"),
            Self::Preview => Some("preview"),
            Self::Undo => Some("undo"),
            Self::Manual => Some("manual"),
            Self::Output => Some("output"),
            Self::Examples => Some("examples"),
            Self::Knowledge => Some("knowledge"),
            Self::References => Some("references"),
        }
    }

    pub fn of(element: &Element) -> Option<Self> {
        let is_it =
            |kind: &Self| element.name == "context" && kind.attribute() == element.get("kind");
        Self::ALL.into_iter().find(is_it)
    }
}

pub fn system(text: &str) -> Element {
    Element::new("system").with_text(text)
}

pub fn user(text: &str) -> Element {
    Element::new("user").with_text(text)
}

/// What happened between turns, for a file that must keep to pyxchat's elements. It asks nothing.
pub fn remark(text: &str) -> Element {
    user(text).with("kind", "remark")
}

/// A remark that stands for a context.
pub fn remark_for(context: &Element, text: &str) -> Element {
    remark(text).with_some("about", context.get("kind"))
}

/// Whether it holds passages from a knowledge base, as a context or as a remark.
pub fn is_knowledge(element: &Element) -> bool {
    let kind = ContextKind::Knowledge;
    ContextKind::of(element) == Some(kind)
        || (element.name == "user" && element.get("about") == kind.attribute())
}

/// A remark on a command, which keeps the facts in attributes too.
pub fn command_remark(record: &CommandRecord, text: &str) -> Element {
    with_facts(remark(text), record)
}

/// Notes a command in attributes, where nothing that it printed can pose as a fact.
pub fn with_facts(element: Element, record: &CommandRecord) -> Element {
    let facts = element.with("line", &record.line).with("cwd", &record.cwd);
    facts.with("shell", &record.shell).with_some("exit", record.exit)
}

/// The command that a remark or a tool result is on. Its output is the element's text.
pub fn noted_command(element: &Element) -> Option<CommandRecord> {
    let line = Element::new("line").with_text(element.get("line")?);
    let command = Element { attributes: element.attributes.clone(), ..Element::new("command") };
    as_command(
        &command
            .with("by", "xchat")
            .with_child(line)
            .with_child(Element::new("output").with_text(&element.text)),
    )
}

/// Whether it is a message in which the user asks something, and so starts a turn.
pub fn is_question(element: &Element) -> bool {
    element.name == "user"
        && element.get("kind") != Some("remark")
        && !element.text.trim().is_empty()
}

/// A digest of the first `messages` messages.
pub fn summary(text: &str, messages: usize) -> Element {
    Element::new("summary").with("messages", messages).with_text(text)
}

pub fn think(text: &str) -> Element {
    Element::new("think").with_text(text)
}

pub fn assistant(message: &AssistantMessage) -> Element {
    let calls = Some(&message.calls).filter(|calls| !calls.is_empty());
    let details = Some(&message.reasoning_details).filter(|details| !details.is_empty());
    let has_extras = message.calls.iter().any(ToolCall::has_extra_keys)
        || message.reasoning_field.is_some()
        || details.is_some();
    Element::new("assistant")
        .with_some("tool_calls", calls.and_then(|calls| serde_json::to_string(calls).ok()))
        .with_some("reasoning_field", message.reasoning_field.as_ref())
        .with_some(
            "reasoning_details",
            details.and_then(|details| serde_json::to_string(details).ok()),
        )
        .with_some("origin", message.origin.as_ref().filter(|_| has_extras))
        .with_text(&message.text)
}

pub fn tool_result(call_id: &str, text: &str) -> Element {
    Element::new("tool").with("tool_call_id", call_id).with_text(text)
}

pub fn context(kind: ContextKind, text: &str) -> Element {
    Element::new("context").with_some("kind", kind.attribute()).with_text(text)
}

pub fn command(record: &CommandRecord) -> Element {
    let element = Element::new("command")
        .with("by", if record.by == RanBy::User { "user" } else { "xchat" })
        .with("cwd", &record.cwd)
        .with("shell", &record.shell)
        .with_some("exit", record.exit)
        .with_some("time", record.time.as_ref())
        .with_some("ms", record.millis)
        .with_child(Element::new("line").with_text(&record.line));
    let Some(Output { text, stderr }) = &record.output else { return element };
    let output = |stream, text| Element::new("output").with_some("stream", stream).with_text(text);
    match stderr.as_deref() {
        None => element.with_child(output(None, text)),
        Some("") => element.with_child(output(Some("stdout"), text)),
        Some(stderr) if text.is_empty() => element.with_child(output(Some("stderr"), stderr)),
        Some(stderr) => element
            .with_child(output(Some("stdout"), text))
            .with_child(output(Some("stderr"), stderr)),
    }
}

pub fn as_command(element: &Element) -> Option<CommandRecord> {
    let line = element.child("line").filter(|_| element.name == "command")?;
    let attribute = |name| element.get(name).unwrap_or_default().to_owned();
    let stream = |name| {
        let found = element.elements().find(|e| e.name == "output" && e.get("stream") == name);
        found.map(|output| output.text.clone())
    };
    let output = match (stream(None), stream(Some("stdout")), stream(Some("stderr"))) {
        (Some(text), ..) => Some(Output { text, stderr: None }),
        (None, None, None) => None,
        (None, stdout, stderr) => Some(Output {
            text: stdout.unwrap_or_default(),
            stderr: stderr.or(Some(String::new())),
        }),
    };
    Some(CommandRecord {
        by: if element.get("by") == Some("xchat") { RanBy::Xchat } else { RanBy::User },
        line: line.text.clone(),
        cwd: attribute("cwd"),
        shell: attribute("shell"),
        exit: attribute("exit").parse().ok(),
        time: element.get("time").map(String::from),
        millis: attribute("ms").parse().ok(),
        output,
    })
}

/// The message in an element, if it is one. `reasoning` is the `<think>` before it.
pub fn as_message(element: &Element, reasoning: &str) -> Option<Message> {
    let text = || element.text.clone();
    match element.name.as_str() {
        "system" => Some(Message::System(text())),
        "user" => Some(Message::User(text())),
        "assistant" => Some(Message::Assistant(AssistantMessage {
            text: text(),
            reasoning: reasoning.to_owned(),
            reasoning_field: element
                .get("reasoning_field")
                .filter(|name| REASONING_FIELDS.contains(name))
                .map(String::from),
            reasoning_details: (element
                .get("reasoning_details")
                .and_then(|json| serde_json::from_str(json).ok()))
            .unwrap_or_default(),
            calls: schema::tool_calls(element).unwrap_or_default(),
            origin: element.get("origin").map(String::from),
        })),
        "tool" => {
            Some(Message::Tool { call_id: element.get("tool_call_id")?.into(), text: text() })
        }
        _ => None,
    }
}
