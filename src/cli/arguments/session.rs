//! The definitions of `xchat session`, and of the choices that a transcript keeps.

use clap::{ArgAction, Args, Subcommand, ValueEnum};
use serde_json::Value;

use crate::message::{checked_parameter, parse_parameter};

/// An ID may be any start or end that only one session has.
#[derive(Subcommand)]
pub enum SessionAction {
    /// List the sessions, latest first
    #[command(after_help = "Example:\n  xchat session list --all")]
    List {
        /// List more than the latest 20
        #[arg(long)]
        all: bool,
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a session's turns; by default this terminal's, or the latest
    #[command(after_help = "Example:\n  xchat session show")]
    Show { id: Option<String> },
    /// Go on with a session in the REPL
    #[command(after_help = "Example:\n  xchat session open 3fa9")]
    Open { id: Option<String> },
    /// Find words in requests, answers, commands and output
    #[command(after_help = "Example:\n  xchat session search nginx reload")]
    Search {
        /// List more than the latest 50 finds
        #[arg(long)]
        all: bool,
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Copy a session up to a turn, and print the copy's id
    #[command(after_help = "Example:\n  xchat session fork --turn 2")]
    Fork {
        id: Option<String>,
        /// The last turn to keep; by default all
        #[arg(long, value_name = "N")]
        turn: Option<usize>,
    },
    /// Print a session in another form
    #[command(after_help = "Example:\n  xchat session export --format script")]
    Export {
        id: Option<String>,
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
    /// Delete sessions from this machine
    #[command(after_help = "Example:\n  xchat session delete 3fa9")]
    Delete {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Exchange sessions with the rclone remote named by the `sync` setting
    #[command(after_help = "Example:\n  xchat session sync")]
    Sync,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    /// One object a line, with role, content and timestamp
    Jsonl,
    /// The commands that succeeded
    #[value(aliases = ["sh", "shell"])]
    Script,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Saved in the transcript (`none` takes a name back)")]
pub struct Chosen {
    /// Use this prompt with its tools: chat, cmd, explain, analyze, git, kubectl, or one of yours
    #[arg(long, global = true, value_name = "NAME")]
    pub capability: Option<String>,
    /// Send matching passages from this folder, or from kb/NAME in the config folder
    #[arg(long, global = true, value_name = "NAME", action = ArgAction::Append)]
    pub kb: Vec<String>,
    /// Attach a notebook, or some of its recipes
    #[arg(long, global = true, value_name = "NAME[:ID,…]", action = ArgAction::Append)]
    pub notebook_ref: Vec<String>,
    /// Attach an earlier session
    #[arg(long, global = true, value_name = "ID", action = ArgAction::Append)]
    pub history_ref: Vec<String>,
    /// Answer in this language, not in that of the question
    #[arg(short, long, global = true, value_name = "NAME")]
    pub language: Option<String>,
    /// Set a request parameter, such as top_p=0.9
    #[arg(long, global = true, value_name = "KEY=VALUE", action = ArgAction::Append, value_parser = assignment)]
    pub set: Vec<(String, Value)>,
    /// Set several request parameters; --set beats it
    #[arg(long, global = true, value_name = "OBJECT", action = ArgAction::Append, value_parser = fields)]
    pub set_json: Vec<Fields>,
}

#[derive(Clone)]
pub struct Fields(pub Vec<(String, Value)>);

fn assignment(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    parse_parameter(key, value)
}

fn fields(text: &str) -> Result<Fields, String> {
    match serde_json::from_str(text).map_err(|cause| format!("it is not JSON ({cause})"))? {
        Value::Object(object) => object
            .into_iter()
            .map(|(key, value)| checked_parameter(&key, value))
            .collect::<Result<_, _>>()
            .map(Fields),
        _ => Err(r#"it must be a JSON object, such as {"top_p": 0.9}"#.into()),
    }
}
