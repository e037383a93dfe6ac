//! What the model may call. A call is first turned into an [`Action`], which has done nothing yet,
//! so that the gate can judge exactly what would happen.

mod catalog;
mod change;
mod ignores;
mod manual;
mod output;
mod reach;
mod read;
mod root;
mod template;

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

use catalog::{BUILT_IN, Tool};
pub use catalog::{Use, built_in_names, named};
pub use change::FileChange;
use output::OutputQuery;
use read::Lookup;
use root::Root;
pub use root::existing_root;

use super::prompt::as_data;
use super::sandbox::Sandbox;
use crate::config::{Config, DeclaredRisk, Secrets, Settings};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::Permit;
use crate::mcp;
use crate::message::{CommandRecord, RanBy, ToolCall, ToolSpec};
use crate::os::process::{self, unattended};
use crate::syntax::{Dialect, pattern};
use crate::text::{self, clip};

/// The most that any tool gives back to the model.
const RESULT_LIMIT: usize = 10_000;

pub enum Action {
    Look(Query),
    Change(FileChange),
    /// `template` is the command of a tool from the config, and empty for the shell tool.
    Run {
        line: String,
        risk: DeclaredRisk,
        template: String,
    },
    Mcp(mcp::Tool),
}

/// What a tool that changes nothing wants to know.
pub enum Query {
    Files(Lookup),
    Output(OutputQuery),
    Manual { name: String, query: Option<String> },
    Time,
}

pub struct Performed {
    /// For the model.
    pub text: String,
    pub ran: Option<CommandRecord>,
}

pub struct Toolbox {
    specs: Vec<ToolSpec>,
    /// In the order of their specs.
    tools: Vec<Box<dyn Tool>>,
    root: Root,
    sandbox: Sandbox,
    timeout: Duration,
    ignore: Vec<String>,
    secrets: Secrets,
}

/// The proper name of a tool that exists, in whatever case it was written.
pub fn resolve_name(name: &str, settings: &Settings) -> Result<String> {
    let known = || settings.tools.iter().map(|tool| tool.name.as_str()).chain(built_in_names());
    known().find(|known| known.eq_ignore_ascii_case(name)).map(String::from).ok_or_else(|| {
        Error::usage(format!("there is no tool `{name}`"))
            .hint(text::offer(name, &known().collect::<Vec<_>>()))
    })
}

impl Toolbox {
    /// `names` come from [`resolve_name`]. An INI tool replaces a built-in one of the same name.
    pub fn new(
        names: &[String],
        of_servers: Vec<mcp::Tool>,
        Config { settings, secrets, .. }: &Config,
        sandbox: Sandbox,
    ) -> Self {
        let find = |name: &String| -> Option<Box<dyn Tool>> {
            Some(match settings.tools.iter().find(|tool| tool.name == *name) {
                Some(own) => Box::new(own.clone()),
                None => Box::new(*BUILT_IN.iter().find(|tool| tool.name == name)?),
            })
        };
        let of_servers = of_servers.into_iter().map(|tool| Box::new(tool) as Box<dyn Tool>);
        let tools: Vec<_> = names.iter().filter_map(find).chain(of_servers).collect();
        Self {
            specs: tools.iter().map(|tool| tool.spec()).collect(),
            tools,
            root: Root::new(sandbox.root().to_owned()),
            sandbox,
            timeout: settings.safety.tool_timeout,
            ignore: settings.shell.ignore.clone(),
            secrets: secrets.clone(),
        }
    }

    pub fn specs(&self) -> &[ToolSpec] {
        &self.specs
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn prepare(&self, call: &ToolCall, observer: &dyn Observer) -> Result<Action> {
        let name = call.name();
        let Some(at) = self.specs.iter().position(|spec| spec.name == name) else {
            let names: Vec<_> = self.specs.iter().map(|spec| spec.name.as_str()).collect();
            let offered = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::failed(format!(
                "there is no tool `{name}` here. The tools are: {offered}"
            )));
        };
        let arguments = call.arguments().map(Arguments);
        let arguments =
            arguments.ok_or_else(|| Error::failed("the arguments are not a JSON object"))?;
        let action = self.tools[at].prepare(&self.root, &arguments)?;
        match &action {
            // The user should know before they agree whether it will be confined.
            Action::Run { .. } => drop(self.sandbox.bubblewrap(observer)?),
            Action::Change(change) if self.sandbox.guards(&change.path) => {
                return Err(Error::failed(format!(
                    "{} is xchat's own, and read-only in the sandbox",
                    change.name
                )));
            }
            _ => {}
        }
        Ok(action)
    }

    /// The private file whose content an action would give to the model.
    pub fn private_file(&self, action: &Action) -> Option<String> {
        match action {
            Action::Look(Query::Files(lookup)) => lookup.private.clone(),
            Action::Run { line, template, .. } => reach::private_file(line, template, self.root()),
            _ => None,
        }
    }

    /// The result is masked and within the limit. `commands` are those on record, latest first.
    pub fn look(
        &self,
        query: Query,
        commands: impl Iterator<Item = CommandRecord>,
        observer: &dyn Observer,
    ) -> Result<String> {
        match query {
            Query::Files(lookup) => lookup.perform(&self.secrets.masker, self.timeout, observer),
            Query::Manual { name, query } => manual::look_up(&name, query.as_deref()),
            Query::Output(query) => query.answer(commands),
            Query::Time => {
                Ok(jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S %:z, %A").to_string())
            }
        }
    }

    pub fn write(&self, change: FileChange, _permit: &Permit<'_>) -> Result<String> {
        change.apply(&self.root)
    }

    /// The result is masked, within the limit, and marked as data.
    pub fn call_server(
        &self,
        servers: &mcp::Servers,
        tool: &mcp::Tool,
        permit: &Permit<'_>,
        observer: &dyn Observer,
    ) -> Result<String> {
        let arguments = serde_json::from_str(permit.subject()).unwrap_or_default();
        let mut result = clip::HeadAndTail::new(4 * RESULT_LIMIT);
        result.push(servers.call(tool, arguments, observer)?.as_bytes());
        let text = process::readable(result, &self.secrets.masker).fit(RESULT_LIMIT - 200);
        Ok(as_data(&tool.spec.name, &text))
    }

    /// Words a failure as a result, for the model to act on.
    pub fn failure(&self, error: &Error) -> String {
        let text = format!("Error: {error}");
        clip::to_bytes(&self.secrets.masker.mask(&text), RESULT_LIMIT).into_owned()
    }

    pub fn run(
        &self,
        permit: &Permit<'_>,
        template: &str,
        observer: &dyn Observer,
    ) -> Result<Performed> {
        let (line, Secrets { masker, variables }) = (permit.subject(), &self.secrets);
        let mut command = self.sandbox.command(line, observer)?;
        process::withhold_keys(&mut command, variables, masker);
        observer.waiting("running");
        let finished = unattended::run(command, self.timeout, observer)?;
        let status = match finished.exit {
            Some(0) => String::new(),
            Some(code) => format!("[exit status {code}]"),
            None => format!("[timed out after {:?}, and was killed]", self.timeout),
        };
        // A tool that the user wrote around such a command is meant to give its output.
        let ignored = |line| pattern::first_match(&self.ignore, line, Dialect::Bash);
        if let Some(pattern) = ignored(line).filter(|_| ignored(template).is_none()) {
            let text = format!(
                "[It ran, but its output is private: it matches `{pattern}` in [shell] ignore.]\n{status}"
            );
            return Ok(Performed { text: text.trim_end().to_owned(), ran: None });
        }
        // Errors are guaranteed a third of the room, and get more when the output is short.
        let room = RESULT_LIMIT - 100;
        let stdout_size = usize::try_from(finished.stdout.total()).unwrap_or(room);
        let stderr =
            process::readable(finished.stderr, masker).fit(room - stdout_size.min(room * 2 / 3));
        let stdout = process::readable(finished.stdout, masker).fit(room - stderr.len());
        let stderr =
            if stderr.trim().is_empty() { String::new() } else { format!("[stderr]\n{stderr}") };
        let parts = [stdout, stderr, status];
        let parts: Vec<_> =
            parts.iter().map(|p| p.trim_end_matches('\n')).filter(|p| !p.is_empty()).collect();
        let ran = CommandRecord {
            by: RanBy::Xchat,
            line: masker.mask_command(line),
            cwd: self.root().to_string_lossy().into_owned(),
            shell: "bash".into(),
            exit: finished.exit,
            time: None,
            millis: None,
            output: None,
        };
        let text = if parts.is_empty() { "(no output)".to_owned() } else { parts.join("\n") };
        Ok(Performed { text, ran: Some(ran) })
    }
}

struct Arguments(Map<String, Value>);

impl Arguments {
    /// Models send numbers and objects where text is asked for, and mean their JSON.
    fn optional_text(&self, name: &str) -> Option<String> {
        match self.0.get(name)? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }

    fn text(&self, name: &str) -> Result<String> {
        self.optional_text(name)
            .ok_or_else(|| Error::failed(format!("the parameter `{name}` is missing")))
    }

    fn line_number(&self, name: &str) -> Result<Option<usize>> {
        let invalid = |_| Error::failed(format!("`{name}` must be a line number, from 1"));
        self.optional_text(name).map(|text| text.parse().map_err(invalid)).transpose()
    }
}
