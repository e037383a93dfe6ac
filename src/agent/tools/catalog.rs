//! How each tool is described to the model.

use serde_json::{Map, json};

use crate::config::IniTool;
use crate::message::ToolSpec;

pub const BUILT_IN_NAMES: [&str; 8] =
    ["read_file", "write_file", "edit_file", "list_dir", "grep", "glob", "shell", "get_time"];
pub const WRITING_NAMES: [&str; 2] = ["write_file", "edit_file"];
/// The copilot has these two as well, and a file's chat never.
pub const MANUAL_TOOL: &str = "read_manual";
pub const OUTPUT_TOOL: &str = "read_output";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    OptionalText,
    OptionalNumber,
}

pub fn built_in_spec(name: &str) -> Option<ToolSpec> {
    use Kind::{OptionalNumber, OptionalText, Text};
    let (description, parameters): (&str, &[(&str, Kind)]) = match name {
        "read_file" => (
            "Read a text file, or a range of its lines (from 1, inclusive).",
            &[("path", Text), ("start_line", OptionalNumber), ("end_line", OptionalNumber)],
        ),
        "write_file" => (
            "Create or replace a file, with any missing parent folders.",
            &[("path", Text), ("content", Text)],
        ),
        "edit_file" => (
            "Replace `old`, which must occur exactly once in the file, with `new`.",
            &[("path", Text), ("old", Text), ("new", Text)],
        ),
        "list_dir" => ("List a folder. The names of folders end in /.", &[("path", OptionalText)]),
        "grep" => (
            "Search a file, or a folder recursively, for a regular expression.",
            &[("pattern", Text), ("path", OptionalText)],
        ),
        "glob" => ("Find paths that match a pattern such as src/**/*.rs.", &[("pattern", Text)]),
        "shell" => (
            "Run a bash command, with no terminal and no input. The user may be asked first.",
            &[("command", Text)],
        ),
        "get_time" => ("Get the local date and time.", &[]),
        MANUAL_TOOL => (
            "Read the manual of the installed version of a program or subcommand, such as `tar` or `git log`. \
             Gives its usage and options, or with `query` the passages that hold all those words.",
            &[("name", Text), ("query", OptionalText)],
        ),
        OUTPUT_TOOL => (
            "Read more of what one of the user's recent commands printed, without running it again. \
             commands_back is 1 for the last command. pattern is a regular expression that picks lines.",
            &[
                ("commands_back", OptionalNumber),
                ("start_line", OptionalNumber),
                ("end_line", OptionalNumber),
                ("pattern", OptionalText),
            ],
        ),
        _ => return None,
    };
    Some(spec(name, description, parameters))
}

pub fn ini_spec(tool: &IniTool) -> ToolSpec {
    let parameters: Vec<_> = tool.params.iter().map(|name| (name.as_str(), Kind::Text)).collect();
    let description = if tool.description.is_empty() { &tool.name } else { &tool.description };
    spec(&tool.name, description, &parameters)
}

fn spec(name: &str, description: &str, parameters: &[(&str, Kind)]) -> ToolSpec {
    let property = |(name, kind): &(&str, Kind)| {
        let json_type = if *kind == Kind::OptionalNumber { "integer" } else { "string" };
        ((*name).to_owned(), json!({"type": json_type}))
    };
    let properties: Map<_, _> = parameters.iter().map(property).collect();
    let required = parameters.iter().filter(|(_, kind)| *kind == Kind::Text).map(|(name, _)| *name);
    let required: Vec<_> = required.collect();
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters }
}
