//! `--list-providers`: what the config file defines, with no part of any key.

use super::arguments::Options;
use super::load;
use crate::agent::tools::built_in_names;
use crate::config::{
    Config, DeclaredRisk, Expanded, IniTool, Provider, Service, Untrusted, is_home_of_openai_key,
    parse_url,
};
use crate::error::Result;
use crate::terminal::Ui;

pub fn run(options: &Options, ui: &Ui) -> Result<()> {
    let config =
        load::completed(Config::load(options.config.as_deref(), Untrusted::Restrict)?, options, ui);
    let mut lines = vec![match &config.path {
        Some(path) => format!("Config: {}", path.display()),
        None => {
            "There is no config file. `xchat --init-config` prints one to start from.".to_owned()
        }
    }];
    let in_use = config.provider().ok().flatten().map(|provider| provider.name);
    lines.extend(describe(&config, in_use.as_deref()));
    lines.push(format!("\nPresets: {}", Service::names().join(", ")));
    lines.push(format!("\nBuilt-in tools: {}", built_in_names().join(", ")));
    ui.print_lines(&config.mask(&lines.join("\n")))
}

/// The providers and tools of a config.
pub fn describe(config: &Config, in_use: Option<&str>) -> Vec<String> {
    let providers =
        config.settings.providers.iter().map(|one| provider(one, in_use == Some(&one.name)));
    providers.chain(config.settings.tools.iter().map(tool)).collect()
}

fn provider(provider: &Provider, is_in_use: bool) -> String {
    let url = provider.base_url.as_ref().and_then(|url| parse_url(&url.text).ok());
    let is_elsewhere = url.is_some_and(|url| !is_home_of_openai_key(&url));
    let key = match (&provider.api_key, &provider.api_key_cmd) {
        (Some(Expanded { unset: None, variables, .. }), _) => match variables.first() {
            Some(name) => format!("**** (from ${name})"),
            None => "****".to_owned(),
        },
        (_, Some(command)) => format!("printed by `{command}`"),
        (Some(Expanded { unset: Some(name), .. }), None) => format!("none (${name} is not set)"),
        (None, None) if provider.preset.is_some() || is_elsewhere => "none".to_owned(),
        (None, None) => "$OPENAI_API_KEY, if set".to_owned(),
    };
    let or_else =
        |text: &str, fallback: &str| if text.is_empty() { fallback } else { text }.to_owned();
    let url = provider.base_url.as_ref().map_or("", |url| &url.text);
    let usual = provider.preset.and_then(|preset| preset.models().first().copied());
    let rows = [
        ("url", or_else(url, "$OPENAI_BASE_URL, or OpenAI")),
        ("key", key),
        ("model", or_else(provider.model().or(usual).unwrap_or_default(), "$OPENAI_MODEL")),
        ("models", provider.models.join(", ")),
    ];
    section(&format!("[{}]{}", provider.name, if is_in_use { "  (in use)" } else { "" }), &rows)
}

fn tool(tool: &IniTool) -> String {
    let risk = match tool.risk {
        DeclaredRisk::Read => "read (runs unasked)",
        DeclaredRisk::Write => "write",
        DeclaredRisk::Shell => "shell",
    };
    let rows = [
        ("about", tool.description.clone()),
        ("runs", tool.command.clone()),
        ("params", tool.params.join(", ")),
        ("risk", risk.to_owned()),
    ];
    section(&format!("[tools.{}]", tool.name), &rows)
}

fn section(heading: &str, rows: &[(&str, String)]) -> String {
    let rows = rows.iter().filter(|(_, value)| !value.is_empty());
    let rows =
        rows.map(|(label, value)| format!("\n  {label:<8}{}", value.replace('\n', "\n          ")));
    format!("\n{heading}{}", rows.collect::<String>())
}
