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

pub use catalog::{BUILT_IN_NAMES, MANUAL_TOOL, OUTPUT_TOOL, WRITING_NAMES};
pub use change::FileChange;
use output::OutputQuery;
use read::Lookup;
use root::Root;
pub use root::existing_root;

use super::sandbox::Sandbox;
use crate::config::{DeclaredRisk, IniTool, Settings};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::{CommandRecord, RanBy, ToolCall, ToolSpec};
use crate::os::process::{self, unattended};
use crate::syntax::{Dialect, pattern};
use crate::text::secrets::Masker;
use crate::text::{self, clip};

/// The most that any tool gives back to the model.
const RESULT_LIMIT: usize = 10_000;

pub enum Action {
    Look(Lookup),
    ReadOutput(OutputQuery),
    ReadManual {
        name: String,
        query: Option<String>,
    },
    Change(FileChange),
    /// `template` is the command of a tool from the config, and empty for the shell tool.
    Run {
        line: String,
        risk: DeclaredRisk,
        template: String,
    },
}

/// What must be kept from the model and from its commands.
#[derive(Clone, Default)]
pub struct Secrets {
    pub masker: Masker,
    pub variables: Vec<String>,
}

pub struct Performed {
    /// For the model.
    pub text: String,
    pub ran: Option<CommandRecord>,
}

pub struct Toolbox {
    specs: Vec<ToolSpec>,
    ini_tools: Vec<IniTool>,
    root: Root,
    sandbox: Sandbox,
    timeout: Duration,
    ignore: Vec<String>,
    secrets: Secrets,
}

/// The proper name of a tool that exists, in whatever case it was written.
pub fn resolve_name(name: &str, settings: &Settings) -> Result<String> {
    let known = || settings.tools.iter().map(|tool| tool.name.as_str()).chain(BUILT_IN_NAMES);
    known().find(|known| known.eq_ignore_ascii_case(name)).map(String::from).ok_or_else(|| {
        Error::usage(format!("there is no tool `{name}`"))
            .hint(text::offer(name, &known().collect::<Vec<_>>()))
    })
}

impl Toolbox {
    /// `names` come from [`resolve_name`]. An INI tool replaces a built-in one of the same name.
    pub fn new(names: &[String], settings: &Settings, sandbox: Sandbox, secrets: Secrets) -> Self {
        let ini_tools: Vec<_> =
            settings.tools.iter().filter(|t| names.contains(&t.name)).cloned().collect();
        let spec = |name: &String| match ini_tools.iter().find(|tool| tool.name == *name) {
            Some(tool) => Some(catalog::ini_spec(tool)),
            None => catalog::built_in_spec(name),
        };
        Self {
            specs: names.iter().filter_map(spec).collect(),
            ini_tools,
            root: Root::new(sandbox.root().to_owned()),
            sandbox,
            timeout: settings.safety.tool_timeout,
            ignore: settings.shell.ignore.clone(),
            secrets,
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
        if !self.specs.iter().any(|spec| spec.name == name) {
            let names: Vec<_> = self.specs.iter().map(|spec| spec.name.as_str()).collect();
            let offered = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::failed(format!(
                "there is no tool `{name}` here. The tools are: {offered}"
            )));
        }
        let arguments = call.arguments().map(Arguments);
        let arguments =
            arguments.ok_or_else(|| Error::failed("the arguments are not a JSON object"))?;
        let action = match (self.ini_tools.iter().find(|tool| tool.name == name), name) {
            (Some(tool), _) => Action::Run {
                line: render(tool, &arguments)?,
                risk: tool.risk,
                template: tool.command.clone(),
            },
            (None, "shell") => Action::Run {
                line: arguments.text("command")?,
                risk: DeclaredRisk::Shell,
                template: String::new(),
            },
            (None, "write_file") => Action::Change(FileChange::write(&self.root, &arguments)?),
            (None, "edit_file") => Action::Change(FileChange::edit(&self.root, &arguments)?),
            (None, MANUAL_TOOL) => Action::ReadManual {
                name: arguments.text("name")?,
                query: arguments.optional_text("query"),
            },
            (None, OUTPUT_TOOL) => Action::ReadOutput(OutputQuery::new(&arguments)?),
            (None, _) => Action::Look(Lookup::new(name, &self.root, &arguments)?),
        };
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
            Action::Look(lookup) => lookup.private.clone(),
            Action::Run { line, template, .. } => reach::private_file(line, template, self.root()),
            _ => None,
        }
    }

    /// Does what the gate has let through. The result is masked and within the limit.
    /// `commands` are those on record, latest first.
    pub fn perform(
        &self,
        action: Action,
        commands: impl Iterator<Item = CommandRecord>,
        observer: &dyn Observer,
    ) -> Result<Performed> {
        let text = match action {
            Action::Look(lookup) => lookup.perform(&self.secrets.masker, self.timeout, observer),
            Action::ReadManual { name, query } => manual::look_up(&name, query.as_deref()),
            Action::ReadOutput(query) => query.answer(commands),
            Action::Change(change) => change.apply(&self.root),
            Action::Run { line, template, .. } => return self.run(&line, &template, observer),
        };
        Ok(Performed { text: text?, ran: None })
    }

    /// Words a failure as a result, for the model to act on.
    pub fn failure(&self, error: &Error) -> String {
        let text = format!("Error: {error}");
        clip::to_bytes(&self.secrets.masker.mask(&text), RESULT_LIMIT).into_owned()
    }

    fn run(&self, line: &str, template: &str, observer: &dyn Observer) -> Result<Performed> {
        let Secrets { masker, variables } = &self.secrets;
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

fn render(tool: &IniTool, arguments: &Arguments) -> Result<String> {
    let values = tool.params.iter().map(|name| Ok((name.as_str(), arguments.text(name)?)));
    template::render(&tool.command, &values.collect::<Result<Vec<_>>>()?)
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
