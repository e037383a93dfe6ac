//! Which elements may stand where, and what their attributes may say.

use std::borrow::Cow;

use super::choice::{self, Choice};
use super::node::Element;
use crate::error::{Error, Result};
use crate::message::{Parameters, ToolCall, parse_parameter, parse_temperature};
use crate::text;

const ATTRIBUTES: [&str; 12] = [
    "sandbox",
    "name",
    "tool_calls",
    "tool_call_id",
    "type",
    "value",
    "by",
    "cwd",
    "shell",
    "exit",
    "time",
    "ms",
];

const EFFORTS: [&str; 7] = ["max", "xhigh", "high", "medium", "low", "minimal", "none"];

/// The elements that `parent` may hold. One that holds text has none.
pub fn children(parent: &str) -> &'static [&'static str] {
    match parent {
        "chat" => &[
            "meta",
            "system",
            "user",
            "assistant",
            "tool",
            "think",
            "command",
            "context",
            "summary",
        ],
        "command" => &["line", "output"],
        _ => &[],
    }
}

/// A known attribute's name in its usual case; any other as it was written.
pub fn attribute_name(written: &str) -> Cow<'static, str> {
    let known = ATTRIBUTES.into_iter().find(|known| known.eq_ignore_ascii_case(written));
    known.map_or_else(|| written.to_owned().into(), Cow::Borrowed)
}

/// Checks an element that is about to join `chat`.
pub fn check(element: &Element, chat: &Element) -> Result<()> {
    match element.name.as_str() {
        "think" => {
            let is_message = |earlier: &&Element| earlier.name == "think" || is_message(earlier);
            if chat.elements().rfind(is_message).is_some_and(|earlier| earlier.name == "think") {
                return Err(Error::failed("two <think> elements stand in a row")
                    .hint("Join them: each <assistant> has at most one."));
            }
        }
        "assistant" => drop(tool_calls(element)?),
        "tool" if element.get("name").is_none() && element.get("tool_call_id").is_none() => {
            return Err(Error::failed("<tool> has neither name nor tool_call_id")
                .hint("Declare a tool as <tool name=\"get_time\"/>."));
        }
        _ => {}
    }
    Ok(())
}

pub fn is_message(element: &Element) -> bool {
    match element.name.as_str() {
        "user" | "assistant" => true,
        "tool" => element.get("tool_call_id").is_some(),
        _ => false,
    }
}

pub fn tool_calls(assistant: &Element) -> Result<Vec<ToolCall>> {
    let Some(json) = assistant.get("tool_calls").filter(|json| !json.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    serde_json::from_str::<Option<_>>(json).map(Option::unwrap_or_default).map_err(|cause| {
        Error::failed(format!("tool_calls is not a JSON list of calls ({cause})"))
            .hint("Mend the attribute, or remove it.")
    })
}

/// Puts a child of `<meta>` into `parameters`, or says why it is ignored.
pub fn read_parameter(element: &Element, parameters: &mut Parameters) -> Option<String> {
    let name = element.name.as_str();
    let attribute = if name == "thinking" { "type" } else { "value" };
    let written = element.get(attribute).unwrap_or_default();
    let value = written.trim().to_lowercase();
    let expected = match (name, value.as_str(), parse_temperature(&value)) {
        ("thinking", "enabled" | "disabled", _) => {
            parameters.thinking = Some(value == "enabled");
            return None;
        }
        ("reasoning_effort", effort, _) if EFFORTS.contains(&effort) => {
            parameters.reasoning_effort = Some(value);
            return None;
        }
        ("temperature", _, Some(temperature)) => {
            parameters.temperature = Some(temperature);
            return None;
        }
        (choice::PARAMETER, ..) => {
            let parsed = parse_parameter(element.get("name").unwrap_or_default(), written);
            return parsed
                .map(|field| parameters.extra.extend([field]))
                .err()
                .map(|cause| format!("<{name}> is ignored: {cause}"));
        }
        (choice::MODEL | "context" | "summary", ..) => return None,
        _ if Choice::ALL.iter().any(|choice| choice.element_name() == name) => {
            return value.is_empty().then(|| format!("<{name}> is ignored: it has no value=\"…\""));
        }
        ("thinking", ..) => "enabled or disabled".to_owned(),
        ("reasoning_effort", ..) => format!("one of {}", EFFORTS.join(", ")),
        ("temperature", ..) => "a number from 0 to 2".to_owned(),
        _ => {
            let near =
                text::nearest(name, choice::OWN_ELEMENTS).map(|near| format!("; is it <{near}>?"));
            return Some(format!("<{name}> in <meta> is ignored{}", near.unwrap_or_default()));
        }
    };
    Some(format!("<{name} {attribute}=\"{written}\"> is ignored: {attribute} must be {expected}"))
}

pub fn check_parameter(element: &Element) -> Option<String> {
    read_parameter(element, &mut Parameters::default())
}
