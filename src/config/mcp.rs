//! The MCP servers that the user has named, in `[mcp.NAME]` sections and in `mcp.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::settings::Expanded;
use super::{Config, variable};
use crate::error::{Error, Result};
use crate::os::{fs, paths};
use crate::text::secrets::Masker;

#[derive(Clone, Default)]
pub struct McpServer {
    pub name: String,
    /// The program and its arguments. It is empty for a server at a `url`.
    pub command: Vec<Expanded>,
    pub env: Vec<(String, Expanded)>,
    /// Where it starts. By default that is the home folder: `npx` and `python -m` would run
    /// whatever they find in the working one.
    pub folder: Option<PathBuf>,
    pub url: Option<Expanded>,
    pub headers: Vec<(String, Expanded)>,
    pub timeout: Option<Duration>,
    /// A tool that it calls read-only runs unasked.
    pub trusts_read_only: bool,
    /// The tools that the user has switched off.
    pub disabled_tools: Vec<String>,
}

impl McpServer {
    pub fn values(&self) -> impl Iterator<Item = &Expanded> {
        let named = self.env.iter().chain(&self.headers).map(|(_, value)| value);
        self.command.iter().chain(&self.url).chain(named)
    }

    /// What it runs, or where it is. That may hold a secret.
    pub fn place(&self) -> String {
        Vec::from_iter(self.command.iter().chain(&self.url).map(|it| &*it.text)).join(" ")
    }

    pub(super) fn add_secrets_to(&self, masker: &mut Masker) {
        let is_set = |(_, value): &&(String, Expanded)| value.unset.is_none();
        for (name, value) in self.headers.iter().filter(is_set) {
            if super::names_a_credential(name) {
                masker.add_key(value.text.rsplit(' ').next().unwrap_or_default());
            }
        }
        self.env.iter().filter(is_set).for_each(|(name, it)| masker.add_variable(name, &it.text));
        let words = Vec::from_iter(self.command.iter().flat_map(|it| it.text.splitn(2, '=')));
        for pair in words.windows(2) {
            masker.add_variable(pair[0].trim_start_matches('-'), pair[1]);
        }
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        (self.command.is_empty() == self.url.is_none())
            .then_some("needs either a `command` or a `url`")
    }

    fn from_json(name: &str, entry: &Value) -> Option<Self> {
        let expanded = |value: &Value| match value {
            Value::String(text) => Some(Expanded::new(text, variable)),
            Value::Number(_) | Value::Bool(_) => Some(Expanded::new(&value.to_string(), variable)),
            _ => None,
        };
        let named = |key: &str| match &entry[key] {
            Value::Null => Some(Vec::new()),
            pairs => pairs
                .as_object()?
                .iter()
                .map(|(name, it)| Some((name.clone(), expanded(it)?)))
                .collect(),
        };
        let arguments = entry.get("args").map_or(Some(&[][..]), |it| Some(it.as_array()?))?;
        let words = entry
            .get("command")
            .into_iter()
            .chain(arguments.iter().filter(|_| entry["url"].is_null()));
        Some(Self {
            name: name.into(),
            command: words.map(expanded).collect::<Option<_>>()?,
            env: named("env")?,
            url: expanded(&entry["url"]),
            headers: named("headers")?,
            folder: expanded(&entry["cwd"]).map(|it| paths::expand_home(&it.text)),
            disabled_tools: serde_json::from_value::<Option<_>>(entry["disabledTools"].clone())
                .ok()?
                .unwrap_or_default(),
            ..Self::default()
        })
    }
}

/// Each entry, or what is wrong with it.
fn read_json(path: &Path) -> Result<Vec<Result<McpServer>>> {
    let Some(text) = fs::read_text(path, 1)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let shape =
        r#"Write it as {"mcpServers": {"NAME": {"command": "PROGRAM", "args": [], "env": {}}}}."#;
    let fault = |cause: String| Error::failed(format!("{}: {cause}", path.display())).hint(shape);
    let json: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
        .map_err(|error| fault(error.to_string()))?;
    let entries =
        json["mcpServers"].as_object().ok_or_else(|| fault("it has no `mcpServers`".into()))?;
    let server = |(name, entry): (&String, &Value)| {
        let server = McpServer::from_json(name, entry);
        match server.as_ref().map(McpServer::fault) {
            _ if entry["type"] == "sse" => Err("uses the retired SSE transport, and not `http`"),
            Some(Some(cause)) => Err(cause),
            _ => server.ok_or("has a value of the wrong kind"),
        }
        .map_err(|cause| fault(format!("`{name}` {cause}")))
    };
    let is_on = |entry: &Value| entry["disabled"] != true && entry["enabled"] != false;
    Ok(entries.iter().filter(|(_, entry)| is_on(entry)).map(server).collect())
}

impl Config {
    /// A section comes before an entry of its name.
    pub fn mcp_servers(&self) -> Vec<Result<McpServer>> {
        let sections = &self.settings.mcp_servers;
        let listed = paths::config_dir().and_then(|dir| read_json(&dir.join("mcp.json")));
        let mut listed = listed.unwrap_or_else(|fault| vec![Err(fault)]);
        listed.retain(|it| {
            !it.as_ref().is_ok_and(|it| sections.iter().any(|own| own.name == it.name))
        });
        sections.iter().cloned().map(Ok).chain(listed).collect()
    }
}
