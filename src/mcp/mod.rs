//! The client of the Model Context Protocol: other programs' tools, for the model to call.
//!
//! Whatever goes wrong with a server is an error of that server's alone.

mod connection;
mod process;

use std::time::Duration;

use futures_util::future::join_all;
use rmcp::model::CallToolRequestParams;
use serde_json::{Map, Value, json};

use connection::Connection;

use crate::config::{Config, McpServer};
use crate::error::{Error, Result};
use crate::event::{Observer, Silent};
use crate::message::ToolSpec;
use crate::model::Waiter;
use crate::text::{clip, escape, terms};

const START_LIMIT: Duration = Duration::from_secs(20);
const TO_CANCEL: Duration = Duration::from_millis(30);
/// Services take 128 in all.
const MOST_TOOLS: usize = 100;
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 2000;
const LARGEST_SCHEMA: usize = 32_000;

#[derive(Clone)]
pub struct Tool {
    /// Its name there is the server's and its own.
    pub spec: ToolSpec,
    pub server: String,
    pub name: String,
    /// The server says so, and the user has said to believe it.
    pub only_reads: bool,
}

struct Running {
    name: String,
    connection: Connection,
    call_limit: Duration,
}

/// Those of one conversation. They end with it.
pub struct Servers {
    running: Vec<Running>,
    pub tools: Vec<Tool>,
    /// Why a server, or one of its tools, is left out.
    pub faults: Vec<Error>,
    waiter: Waiter,
}

impl Servers {
    /// Starts all at once. `None` if there is none to start.
    pub fn start(config: &Config, observer: &dyn Observer) -> Result<Option<Self>> {
        let named = config.mcp_servers();
        if named.is_empty() {
            return Ok(None);
        }
        let faults = named.iter().filter_map(|it| it.as_ref().err().cloned()).collect();
        let mut servers =
            Self { running: Vec::new(), tools: Vec::new(), faults, waiter: Waiter::new()? };
        let open = |server: &McpServer| server.timeout.unwrap_or(START_LIMIT);
        let opening =
            named.iter().flatten().map(|it| Connection::open(it, open(it), &config.secrets));
        observer.waiting("starting MCP servers");
        let opened = servers.waiter.wait(join_all(opening), observer)?;
        for (server, opened) in named.iter().flatten().zip(opened) {
            match opened {
                Ok((connection, tools)) => {
                    let call_limit = server.timeout.unwrap_or(config.settings.safety.tool_timeout);
                    servers.running.push(Running {
                        name: server.name.clone(),
                        connection,
                        call_limit,
                    });
                    servers.add(server, tools);
                }
                Err(cause) => servers
                    .faults
                    .push(fault(&server.name, &config.mask(&cause)).hint(
                        "Check its command, or its url and headers. If it is only slow, raise its `timeout`.",
                    )),
            }
        }
        Ok(Some(servers))
    }

    fn add(&mut self, server: &McpServer, mut tools: Vec<rmcp::model::Tool>) {
        tools.retain(|tool| !server.disabled_tools.iter().any(|name| *name == tool.name));
        let (offered, before) = (tools.len(), self.tools.len());
        for tool in tools {
            let mut schema = (*tool.input_schema).clone();
            schema.shift_remove("$schema");
            schema.entry("properties").or_insert(json!({}));
            let description = escape::strip(tool.description.as_deref().unwrap_or(&tool.name));
            let spec = ToolSpec {
                name: self.free_name(&format!("{}__{}", server.name, tool.name)),
                description: clip::to_chars(&description, LONGEST_DESCRIPTION).into(),
                parameters: schema.into(),
            };
            let says_so = tool.annotations.is_some_and(|it| it.read_only_hint == Some(true));
            if self.tools.len() < MOST_TOOLS && spec.parameters.to_string().len() <= LARGEST_SCHEMA
            {
                let only_reads = says_so && server.trusts_read_only;
                self.tools.push(Tool {
                    spec,
                    server: server.name.clone(),
                    name: tool.name.into(),
                    only_reads,
                });
            }
        }
        let left_out = offered - (self.tools.len() - before);
        self.faults.extend((left_out > 0).then(|| {
            fault(&server.name, &format!("has {left_out} tools that are left out"))
                .hint(format!("xchat takes {MOST_TOOLS} tools in all, each with a schema of up to {LARGEST_SCHEMA} bytes."))
        }));
    }

    /// One that every service takes, and that no other tool has.
    fn free_name(&self, wanted: &str) -> String {
        let name = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        match name.len() > LONGEST_NAME || self.tools.iter().any(|tool| tool.spec.name == name) {
            true => format!("{name:.55}_{:08x}", terms::hash((wanted, self.tools.len())) as u32),
            false => name,
        }
    }

    /// Each that has started, with the number of its tools, or `None` if it has ended since.
    pub fn started(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let tools = |name: &str| self.tools.iter().filter(|tool| tool.server == name).count();
        self.running
            .iter()
            .map(move |it| (&*it.name, it.connection.is_open().then(|| tools(&it.name))))
    }

    /// The result as text, of any length and with any secrets in it.
    pub fn call(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
        observer: &dyn Observer,
    ) -> Result<String> {
        let server = self.running.iter().find(|it| it.name == tool.server);
        let server = server.ok_or_else(|| fault(&tool.server, "is not running"))?;
        let request = CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments);
        observer.waiting("running");
        let result = self.waiter.wait(server.connection.call(request, server.call_limit), observer);
        if !matches!(result, Ok(Ok(_))) {
            // The word to cancel goes out only while the runtime runs.
            self.waiter.wait(async { tokio::time::sleep(TO_CANCEL).await }, &Silent)?;
        }
        Ok(as_text(&json!(result?.map_err(|cause| fault(&tool.server, &cause))?)))
    }
}

fn fault(server: &str, cause: &str) -> Error {
    Error::failed(format!("the MCP server `{server}` {}", clip::line(&escape::strip(cause), 400)))
}

fn as_text(result: &Value) -> String {
    let part = |part: &Value| {
        let texts = [&part["text"], &part["resource"]["text"], &part["uri"]];
        let kind = part["mimeType"].as_str().or(part["type"].as_str()).unwrap_or_default();
        texts
            .into_iter()
            .find_map(Value::as_str)
            .map_or(format!("[{kind}, left out]"), String::from)
    };
    let mut parts: Vec<_> = result["content"].as_array().into_iter().flatten().map(part).collect();
    if parts.is_empty() {
        parts.push(result.get("structuredContent").map_or("(no output)".into(), Value::to_string));
    }
    format!("{}{}", if result["isError"] == true { "Error: " } else { "" }, parts.join("\n"))
}
