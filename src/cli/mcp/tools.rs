//! What a coding agent may ask. It gets no more than a model would: masked, and with private lines left out.

use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use crate::cli::{check, explain, history, preview};
use crate::config::Config;
use crate::copilot::history::Search;
use crate::error::{Error, Result};
use crate::event::Silent;
use crate::message::CommandRecord;
use crate::os::paths;
use crate::review::Review;
use crate::review::preview::{Change, Gap, Kind};
use crate::shell::privacy::only_calls_xchat;
use crate::shell::{Privacy, RunningShell};
use crate::syntax::Dialect;
use crate::transcript::handover;
use crate::undo::planner::UndoPlanner;

const MOST_CHANGES: usize = 200;
const COMMAND: &[Parameter] = &[("command", "string", "A shell command, which is not run.")];

/// Its name, its type, and what it is. Only a string is required.
type Parameter = (&'static str, &'static str, &'static str);

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    parameters: &'static [Parameter],
    work: fn(&Value, &Config) -> Result<Value>,
}

pub const ALL: &[Tool] = &[
    Tool {
        name: "recent_commands",
        description: "The commands that the user has last run in their terminals, the latest first, with their exit statuses.",
        parameters: &[],
        work: recent_commands,
    },
    Tool {
        name: "command_output",
        description: "What one of the recent commands printed, if that was captured.",
        parameters: &[("commands_back", "integer", "1, the default, is the latest command.")],
        work: command_output,
    },
    Tool {
        name: "search_history",
        description: "Finds commands that the user ran before.",
        parameters: &[(
            "query",
            "string",
            "Words that the command has, and perhaps \"yesterday\" or \"today\".",
        )],
        work: search_history,
    },
    Tool {
        name: "check",
        description: "Rates a command as read, write or danger, and finds its mistakes by this machine's programs and manuals.",
        parameters: COMMAND,
        work: |arguments, config| reviewed(arguments, config, |it| check::as_json(it, &Silent)),
    },
    Tool {
        name: "explain",
        description: "Gives the meaning of each part of a command, from this machine's manuals.",
        parameters: COMMAND,
        work: |arguments, config| reviewed(arguments, config, explain::as_json),
    },
    Tool {
        name: "preview",
        description: "Lists the files that a command would create, change or delete, and changes none.",
        parameters: COMMAND,
        work: |arguments, config| reviewed(arguments, config, |it| previewed(it, config)),
    },
];

impl Tool {
    pub fn described(&self) -> rmcp::model::Tool {
        let property = |(name, kind, about): &Parameter| {
            ((*name).into(), json!({"type": kind, "description": about}))
        };
        let properties: Map<_, _> = self.parameters.iter().map(property).collect();
        let required: Vec<_> =
            self.parameters.iter().filter(|it| it.1 == "string").map(|it| it.0).collect();
        let schema = rmcp::model::object(
            json!({"type": "object", "properties": properties, "required": required}),
        );
        let hints = ToolAnnotations::new().read_only(true).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).annotate(hints)
    }

    pub fn answer(&self, arguments: &Value, config: &Config) -> Result<String> {
        let mut answer = (self.work)(arguments, config)?;
        mask(&mut answer, config);
        Ok(answer.as_str().map_or_else(|| answer.to_string(), String::from))
    }
}

fn mask(value: &mut Value, config: &Config) {
    match value {
        Value::String(text) => *text = config.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|it| mask(it, config)),
        Value::Object(fields) => fields.values_mut().for_each(|it| mask(it, config)),
        _ => {}
    }
}

fn text<'a>(arguments: &'a Value, name: &str) -> Result<&'a str> {
    let text =
        arguments[name].as_str().filter(|text| !text.trim().is_empty() && !text.contains('\0'));
    text.ok_or_else(|| Error::usage(format!("`{name}` must be given, as text")))
}

/// The latest first.
fn recent(config: &Config) -> Vec<CommandRecord> {
    let privacy = Privacy::of(config);
    let may_go = |it: &CommandRecord| {
        let dialect = Dialect::of(&it.shell);
        !only_calls_xchat(&it.line, dialect) && !privacy.is_private(&it.line, dialect)
    };
    let all = handover::of_every_shell(&privacy).into_iter().rev();
    all.filter(may_go).take(config.settings.shell.history).collect()
}

fn recent_commands(_: &Value, config: &Config) -> Result<Value> {
    let entry = |(back, it): (usize, CommandRecord)| {
        let has_output = it.output.is_some() && config.settings.shell.send_output;
        json!({"commands_back": back, "command": it.line, "folder": it.cwd, "status": it.exit, "time": it.time, "has_output": has_output})
    };
    Ok((1..).zip(recent(config)).map(entry).collect())
}

fn command_output(arguments: &Value, config: &Config) -> Result<Value> {
    if !config.settings.shell.send_output {
        return Err(Error::failed("the user keeps all output private, with send_output = false"));
    }
    let back =
        arguments.get("commands_back").filter(|it| !it.is_null()).map_or(Some(1), Value::as_u64);
    let command = (1..).zip(recent(config)).find(|(number, _)| Some(*number) == back);
    let (_, command) = command.ok_or_else(|| {
        Error::failed("there is no such command").hint("`recent_commands` gives each one's number.")
    })?;
    let output = command.output.as_ref().ok_or_else(|| {
        Error::failed(format!("the output of `{}` was not captured", command.brief()))
            .hint("The user can turn that on with `xchat setup --no-model --capture`.")
    })?;
    Ok(format!("$ {}\n{}", command.line, output.merged()).into())
}

fn search_history(arguments: &Value, config: &Config) -> Result<Value> {
    if config.settings.shell.history == 0 {
        return Err(Error::failed("the user keeps all commands private, with history = 0"));
    }
    let search = Search::new(text(arguments, "query")?);
    let found = search.run(history::MOST, RunningShell::detect(None).dialect, config, &Silent)?;
    Ok(history::as_json(&found, config))
}

fn reviewed(
    arguments: &Value,
    config: &Config,
    tell: impl Fn(&Review<'_>) -> Result<Value>,
) -> Result<Value> {
    tell(&Review::within_limits(text(arguments, "command")?, &check::this_machine(config, None))?)
}

fn previewed(review: &Review<'_>, config: &Config) -> Result<Value> {
    let shell = RunningShell::detect(None);
    let planner = UndoPlanner::new(&paths::working_dir()?, &shell.path, shell.dialect, config);
    let report = planner.preview(review, &Silent)?;
    // `touch "$(cat key)"` would give a file's content as a name.
    let is_known = |change: &&Change| {
        let is_new = matches!(change.kind, Kind::Created | Kind::Renamed(_));
        let mut new = change.path.ancestors().take_while(|it| it.symlink_metadata().is_err());
        !is_new
            || new.all(|path| {
                let name = path.file_name().unwrap_or_default();
                review.line().contains(&*name.to_string_lossy())
                    || change.source().is_some_and(|it| it.ends_with(name))
            })
    };
    let all = report.listed();
    let listed = all.iter().copied().filter(is_known).take(MOST_CHANGES);
    let changes: Vec<_> = listed.map(|it| preview::change_as_json(it, planner.folder())).collect();
    // A gap's own words may hold a path or a message that the command made of a file.
    let beyond = report.gaps.iter().filter(|gap| !matches!(gap, Gap::Unreadable(_)));
    let beyond = Vec::from_iter(beyond.filter_map(|gap| gap.uncovered(planner.folder())));
    let has_failed = report.gaps.iter().any(|gap| matches!(gap, Gap::Failed { .. }));
    Ok(
        json!({"complete": report.is_complete(), "estimate": report.is_estimate(), "failed": has_failed, "not_covered": beyond, "unlisted": all.len() - changes.len(), "changes": changes}),
    )
}
