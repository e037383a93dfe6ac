//! `xchat context`: builds the next request as a turn would, and prints it instead.

use serde_json::Value;

use super::arguments::Options;
use super::{ask, load, open, trust};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::config::Endpoint;
use crate::copilot;
use crate::error::Result;
use crate::event::Observer;
use crate::model::{self, Quirks, wire};
use crate::terminal::Ui;
use crate::text::secrets::TypedSecrets;
use crate::transcript::entry::ContextKind;

pub fn run(options: &Options, words: &str, mode: Mode, as_json: bool, ui: &Ui) -> Result<()> {
    let file = open::named_file(options, true).filter(|_| mode == Mode::PlainChat);
    // A stored session has no plain form.
    let mode = if mode == Mode::PlainChat && file.is_none() { Mode::Ask } else { mode };
    let config =
        if file.is_some() { trust::chat_config(options, ui)? } else { load::config(options, ui)? };
    let mut endpoint = config.endpoint()?;
    let is_asked = !words.is_empty() && !matches!(mode, Mode::PlainChat | Mode::Command);
    let piped = if is_asked { ask::attachment(&config, ui)? } else { None };
    let mut conversation = match file {
        Some(file) => open::at(file, options, config.clone(), ui)?,
        None => open::to_look(options, &config, ui)?,
    };
    let is_small = |it: &Endpoint| model::is_known_to_be_small(it, &Quirks::of(it)) == Some(true);
    let mode = if mode == Mode::Command && endpoint.as_ref().is_some_and(is_small) {
        Mode::Brief
    } else {
        mode
    };
    let input = match words {
        _ if mode == Mode::Brief => {
            let words = if words.is_empty() { "(your words go here)" } else { words };
            copilot::brief_input(
                &TypedSecrets::default().hide(&config.secrets.masker, words),
                &conversation,
            )
        }
        "" => Input::new("(your words go here)"),
        _ if mode == Mode::Command => {
            Input::new(&TypedSecrets::default().hide(&config.secrets.masker, words))
                .with(ContextKind::Examples, copilot::examples(words, &conversation, ui))
        }
        _ => Input::new(&config.mask(words)).with(ContextKind::Attachment, piped),
    };
    let setup = conversation.prepare(mode, ui)?;
    conversation.add_input(&input, mode, ui)?;
    if let Some(endpoint) = &mut endpoint
        && let Some(model) = conversation.saved_model(&endpoint.address())
    {
        (endpoint.model, endpoint.stand_ins) = (model, Vec::new());
    }
    let quirks = endpoint.as_mut().map(Quirks::of_the_model_in_use).unwrap_or_default();
    let body =
        Value::Object(wire::choose(&conversation.request(&setup), endpoint.as_ref(), &quirks).1);

    if mode == Mode::Ask && !conversation.config.mcp_servers().is_empty() {
        ui.notice("The tools of MCP servers would be added. To list them, the servers must start.");
    }
    match endpoint {
        Some(endpoint) => {
            ui.notice(&format!("This would go to {}. Nothing was sent.", endpoint.address()))
        }
        None => ui.notice("xchat is offline, so this would go nowhere."),
    }
    if as_json { ui.print_json(&body) } else { ui.print_lines(&readable(&body)) }
}

fn readable(body: &Value) -> String {
    let list = |key: &str| body[key].as_array().into_iter().flatten();
    let fields = body
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["messages", "input", "tools"].contains(&key.as_str()));
    let mut lines: Vec<_> = fields.map(|(key, value)| format!("{key}: {value}")).collect();
    let tools: Vec<_> = list("tools")
        .filter_map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str())
        .collect();
    lines.push(format!("tools: {}", tools.join(", ")));
    for message in list("messages").chain(list("input")) {
        let role = message["role"].as_str().or(message["type"].as_str());
        lines.push(format!("\n--- {} ---", role.unwrap_or_default()));
        lines.extend(message["content"].as_str().map(String::from));
        let others = message
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["role", "content"].contains(&key.as_str()));
        lines.extend(others.map(|(key, value)| format!("{key}: {value}")));
    }
    lines.join("\n")
}
