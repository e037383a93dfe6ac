//! What happened in a transcript, in order, without what only a model needs.

use super::Document;
use super::entry::{self, ContextKind};
use crate::message::{CommandRecord, Message, ToolCall};

pub enum Happening<'a> {
    System(&'a str),
    Question(&'a str),
    /// Piped input, or what became of a proposal.
    Note(&'a str),
    Answer(&'a str),
    Tool {
        number: usize,
        call: ToolCall,
        result: &'a str,
        ran: Option<CommandRecord>,
    },
    Command(CommandRecord),
}

pub struct Moment<'a> {
    /// From 1. What comes before the first question is in turn 0.
    pub turn: usize,
    /// Its own, or else the latest before it.
    pub time: Option<&'a str>,

    pub what: Happening<'a>,
}

pub fn story(document: &Document) -> Vec<Moment<'_>> {
    let (mut moments, mut turn, mut time) = (Vec::new(), 0, None);
    let (mut numbers, mut calls) = (document.results().map(|(number, _)| number), Vec::new());
    for element in document.elements() {
        let text = element.text.as_str();
        time = element.get("time").or(time);
        turn += usize::from(entry::is_question(element));
        let what = match (entry::as_message(element, ""), ContextKind::of(element)) {
            (Some(Message::Tool { call_id, .. }), _) => {
                let call = calls
                    .iter()
                    .rfind(|call: &&ToolCall| call.id() == call_id)
                    .cloned()
                    .unwrap_or_default();
                Some(Happening::Tool {
                    number: numbers.next().unwrap_or(0),
                    call,
                    result: text,
                    ran: entry::noted_command(element),
                })
            }
            (Some(Message::Assistant(answer)), _) => {
                calls = answer.calls;
                (!text.trim().is_empty()).then_some(Happening::Answer(text))
            }
            _ if entry::is_question(element) => Some(Happening::Question(text)),
            (Some(Message::User(_)), _) if element.get("line").is_some() => {
                entry::noted_command(element).map(Happening::Command)
            }
            (Some(Message::System(_)), _) => Some(Happening::System(text)),
            (Some(Message::User(_)), _)
            | (_, Some(ContextKind::Attachment | ContextKind::Output))
            | (_, Some(ContextKind::Outcome | ContextKind::Undo)) => {
                (!text.trim().is_empty()).then_some(Happening::Note(text))
            }
            _ => entry::as_command(element).map(Happening::Command),
        };
        moments.extend(what.map(|what| Moment { turn, time, what }));
    }
    moments
}

impl Happening<'_> {
    pub fn role(&self) -> &'static str {
        match self {
            Self::System(_) => "system",
            Self::Question(_) => "user",
            Self::Note(_) => "context",
            Self::Answer(_) => "assistant",
            Self::Tool { .. } => "tool",
            Self::Command(_) => "command",
        }
    }

    /// What was run or called, on one line where it fits on one.
    pub fn heading(&self) -> Option<String> {
        match self {
            Self::Tool { call, .. } => {
                let arguments = call.arguments().unwrap_or_default();
                let values = arguments
                    .values()
                    .map(|value| value.as_str().map_or(value.to_string(), String::from));
                Some(
                    [call.name().to_owned()]
                        .into_iter()
                        .chain(values)
                        .collect::<Vec<_>>()
                        .join(" "),
                )
            }
            Self::Command(command) => Some(format!("$ {}", command.line)),
            _ => None,
        }
    }

    /// What was said or printed.
    pub fn body(&self) -> String {
        match self {
            Self::System(text)
            | Self::Question(text)
            | Self::Note(text)
            | Self::Answer(text)
            | Self::Tool { result: text, .. } => (*text).to_owned(),
            Self::Command(command) => {
                command.output.as_ref().map(|output| output.merged()).unwrap_or_default()
            }
        }
    }

    pub fn whole(&self) -> String {
        [self.heading().unwrap_or_default(), self.body()].join("\n").trim_matches('\n').to_owned()
    }
}

impl Moment<'_> {
    /// The command that ran here: the user's, a proposal, or one that the model called for.
    pub fn command(&self) -> Option<CommandRecord> {
        match &self.what {
            Happening::Command(command) | Happening::Tool { ran: Some(command), .. } => {
                Some(command.clone())
            }
            _ => None,
        }
    }
}
