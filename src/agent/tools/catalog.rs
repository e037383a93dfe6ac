//! The tools: how each is described to the model, and what a call of it would do.

use serde_json::{Map, json};

use super::output::OutputQuery;
use super::read::Lookup;
use super::root::Root;
use super::{Action, Arguments, FileChange, Query, template};
use crate::config::{DeclaredRisk, IniTool};
use crate::error::Result;
use crate::mcp;
use crate::message::ToolSpec;

pub(super) trait Tool {
    fn spec(&self) -> ToolSpec;

    /// Says what a call would do, and does none of it.
    fn prepare(&self, root: &Root, arguments: &Arguments) -> Result<Action>;
}

/// This decides which tasks get a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    General,
    Writes,
    /// The copilot has these two kinds unasked, and a file's chat never.
    ReadsManuals,
    ReadsOutput,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    OptionalText,
    OptionalNumber,
}
use Kind::{OptionalNumber, OptionalText, Text};

#[derive(Clone, Copy)]
pub(super) struct BuiltIn {
    pub name: &'static str,
    used_for: Use,
    description: &'static str,
    parameters: &'static [(&'static str, Kind)],
    prepare: fn(&Root, &Arguments) -> Result<Action>,
}

pub(super) const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "read_file",
        used_for: Use::General,
        description: "Read a text file, or a range of its lines (from 1, inclusive).",
        parameters: &[("path", Text), ("start_line", OptionalNumber), ("end_line", OptionalNumber)],
        prepare: Lookup::file,
    },
    BuiltIn {
        name: "write_file",
        used_for: Use::Writes,
        description: "Create or replace a file, with any missing parent folders.",
        parameters: &[("path", Text), ("content", Text)],
        prepare: |root, arguments| FileChange::write(root, arguments).map(Action::Change),
    },
    BuiltIn {
        name: "edit_file",
        used_for: Use::Writes,
        description: "Replace `old`, which must occur exactly once in the file, with `new`.",
        parameters: &[("path", Text), ("old", Text), ("new", Text)],
        prepare: |root, arguments| FileChange::edit(root, arguments).map(Action::Change),
    },
    BuiltIn {
        name: "list_dir",
        used_for: Use::General,
        description: "List a folder. The names of folders end in /.",
        parameters: &[("path", OptionalText)],
        prepare: Lookup::folder,
    },
    BuiltIn {
        name: "grep",
        used_for: Use::General,
        description: "Search a file, or a folder recursively, for a regular expression.",
        parameters: &[("pattern", Text), ("path", OptionalText)],
        prepare: Lookup::grep,
    },
    BuiltIn {
        name: "glob",
        used_for: Use::General,
        description: "Find paths that match a pattern such as src/**/*.rs.",
        parameters: &[("pattern", Text)],
        prepare: Lookup::glob,
    },
    BuiltIn {
        name: "shell",
        used_for: Use::General,
        description: "Run a bash command, with no terminal and no input. The user may be asked first.",
        parameters: &[("command", Text)],
        prepare: |_, arguments| {
            let line = arguments.text("command")?;
            Ok(Action::Run { line, risk: DeclaredRisk::Shell, template: String::new() })
        },
    },
    BuiltIn {
        name: "get_time",
        used_for: Use::General,
        description: "Get the local date and time.",
        parameters: &[],
        prepare: |_, _| Ok(Action::Look(Query::Time)),
    },
    BuiltIn {
        name: "read_manual",
        used_for: Use::ReadsManuals,
        description: "Read the manual of the installed version of a program or subcommand, such as `tar` or `git log`. \
            Gives its usage and options, or with `query` the passages that hold all those words.",
        parameters: &[("name", Text), ("query", OptionalText)],
        prepare: |_, arguments| {
            let (name, query) = (arguments.text("name")?, arguments.optional_text("query"));
            Ok(Action::Look(Query::Manual { name, query }))
        },
    },
    BuiltIn {
        name: "read_output",
        used_for: Use::ReadsOutput,
        description: "Read more of what one of the user's recent commands printed, without running it again. \
            commands_back is 1 for the last command. pattern is a regular expression that picks lines.",
        parameters: &[
            ("commands_back", OptionalNumber),
            ("start_line", OptionalNumber),
            ("end_line", OptionalNumber),
            ("pattern", OptionalText),
        ],
        prepare: |_, arguments| Ok(Action::Look(Query::Output(OutputQuery::new(arguments)?))),
    },
];

pub fn named(used_for: Use) -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().filter(move |tool| tool.used_for == used_for).map(|tool| tool.name)
}

/// Those that a user can declare.
pub fn built_in_names() -> Vec<&'static str> {
    let tools = BUILT_IN.iter().filter(|tool| matches!(tool.used_for, Use::General | Use::Writes));
    tools.map(|tool| tool.name).collect()
}

impl Tool for BuiltIn {
    fn spec(&self) -> ToolSpec {
        spec(self.name, self.description, self.parameters)
    }

    fn prepare(&self, root: &Root, arguments: &Arguments) -> Result<Action> {
        (self.prepare)(root, arguments)
    }
}

impl Tool for IniTool {
    fn spec(&self) -> ToolSpec {
        let parameters: Vec<_> = self.params.iter().map(|name| (name.as_str(), Text)).collect();
        let description = if self.description.is_empty() { &self.name } else { &self.description };
        spec(&self.name, description, &parameters)
    }

    fn prepare(&self, _root: &Root, arguments: &Arguments) -> Result<Action> {
        let values = self.params.iter().map(|name| Ok((name.as_str(), arguments.text(name)?)));
        let line = template::render(&self.command, &values.collect::<Result<Vec<_>>>()?)?;
        Ok(Action::Run { line, risk: self.risk, template: self.command.clone() })
    }
}

impl Tool for mcp::Tool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn prepare(&self, _root: &Root, _arguments: &Arguments) -> Result<Action> {
        Ok(Action::Mcp(self.clone()))
    }
}

fn spec(name: &str, description: &str, parameters: &[(&str, Kind)]) -> ToolSpec {
    let property = |(name, kind): &(&str, Kind)| {
        let json_type = if *kind == OptionalNumber { "integer" } else { "string" };
        ((*name).to_owned(), json!({"type": json_type}))
    };
    let properties: Map<_, _> = parameters.iter().map(property).collect();
    let required = parameters.iter().filter(|(_, kind)| *kind == Text).map(|(name, _)| *name);
    let required: Vec<_> = required.collect();
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters }
}
