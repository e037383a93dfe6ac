//! A history in the order that every service accepts. Faults are repaired here, in the outgoing copy,
//! and never in the file.

use crate::message::{AssistantMessage, Message};

const NOT_RUN: &str = "This call was not run.";

pub fn in_accepted_order(messages: &[Message]) -> Vec<Message> {
    let prompts = messages.iter().filter_map(|message| match message {
        Message::System(text) if !text.trim().is_empty() => Some(text.as_str()),
        _ => None,
    });
    let prompt = prompts.collect::<Vec<_>>().join("\n\n");
    let mut ordered: Vec<_> =
        (!prompt.is_empty()).then_some(Message::System(prompt)).into_iter().collect();
    let mut unanswered: Vec<String> = Vec::new();
    let close_calls = |ordered: &mut Vec<Message>, unanswered: &mut Vec<String>| {
        let results =
            unanswered.drain(..).map(|call_id| Message::Tool { call_id, text: NOT_RUN.into() });
        ordered.extend(results);
    };
    for message in messages {
        match message {
            Message::Tool { call_id, .. } => {
                if let Some(index) = unanswered.iter().position(|id| id == call_id) {
                    unanswered.remove(index);
                    ordered.push(message.clone());
                }
            }
            Message::User(text) if !text.trim().is_empty() => {
                close_calls(&mut ordered, &mut unanswered);
                if let Some(Message::Tool { .. }) = ordered.last() {
                    let text = "(The turn stopped here.)".to_owned();
                    ordered
                        .push(Message::Assistant(AssistantMessage { text, ..Default::default() }));
                }
                match ordered.last_mut() {
                    Some(Message::User(earlier)) => earlier.extend(["\n\n", text]),
                    _ => ordered.push(message.clone()),
                }
            }
            Message::Assistant(assistant) => {
                let mut assistant = assistant.clone();
                assistant.calls.retain(|call| !call.id().is_empty() && !call.name().is_empty());
                if assistant.text.trim().is_empty() && assistant.calls.is_empty() {
                    continue;
                }
                close_calls(&mut ordered, &mut unanswered);
                unanswered = assistant.calls.iter().map(|call| call.id().to_owned()).collect();
                if let Some(Message::Assistant(earlier)) =
                    ordered.pop_if(|m| matches!(m, Message::Assistant(_)))
                {
                    assistant.text = format!("{}\n\n{}", earlier.text, assistant.text);
                }
                ordered.push(Message::Assistant(assistant));
            }
            Message::System(_) | Message::User(_) => {}
        }
    }
    close_calls(&mut ordered, &mut unanswered);
    ordered.pop_if(|last| matches!(last, Message::Assistant(_)));
    ordered
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn calling(id: &str) -> Message {
        let call = json!({"id": id, "function": {"name": "f", "arguments": "{oops"}, "extra": 1});
        Message::Assistant(AssistantMessage {
            calls: vec![serde_json::from_value(call).unwrap()],
            ..Default::default()
        })
    }

    #[test]
    fn a_broken_history_is_repaired() {
        let user = |text: &str| Message::User(text.into());
        let result = |id: &str, text: &str| Message::Tool { call_id: id.into(), text: text.into() };
        let ordered = in_accepted_order(&[
            user("a"),
            result("orphan", "x"),
            Message::Assistant(AssistantMessage::default()),
            user("b"),
            Message::System("late".into()),
            calling("1"),
            user("c"),
        ]);
        assert_eq!(ordered[..2], [Message::System("late".into()), user("a\n\nb")]);
        assert_eq!(ordered[2..4], [calling("1"), result("1", NOT_RUN)]);
        assert!(matches!(&ordered[4..], [Message::Assistant(_), Message::User(_)]));
    }
}
