//! The table of slash commands, from which come the help, the completions and "did you mean".

use std::path::Path;

use super::Repl;
use crate::error::{Error, Result};
use crate::text;
use crate::text::entries::first_word;

type Run = fn(&mut Repl<'_, '_>, &str) -> Result<()>;

pub struct Slash {
    pub name: &'static str,
    pub arguments: &'static str,
    pub about: &'static str,
    /// `None` leaves the REPL.
    pub(super) run: Option<Run>,
}

const fn slash(
    name: &'static str,
    arguments: &'static str,
    about: &'static str,
    run: Run,
) -> Slash {
    Slash { name, arguments, about, run: Some(run) }
}

#[rustfmt::skip]
pub const COMMANDS: &[Slash] = &[
    slash("/show", "[last|N|NAME]", "A tool result in full, or else the XML", |repl, words| repl.show(words)),
    slash("/regenerate", "", "Answer the last message again", |repl, _| repl.regenerate()),
    slash("/retry", "", "The same as /regenerate", |repl, _| repl.regenerate()),
    slash("/new", "", "Start a new session with the same choices", |repl, _| repl.start_anew()),
    slash("/clear", "", "Drop the messages, after asking", |repl, _| repl.clear()),
    slash("/save", "[PATH]", "Save a copy", |repl, words| repl.save_copy(words)),
    slash("/session", "", "This session's id and file", |repl, _| repl.session()),
    slash("/status", "", "Provider, model, tools, sandbox and capture", |repl, _| repl.status()),
    slash("/tokens", "", "The tokens used", |repl, _| repl.tokens()),
    slash("/model", "[NAME|none]", "Switch the model", |repl, words| repl.model(words)),
    slash("/system", "[TEXT|none]", "Set the system prompt", |repl, words| repl.system(words)),
    slash("/tool", "on|off NAME", "Give the model a tool, or take it away", |repl, words| repl.tool(words)),
    slash("/cap", "[NAME|none]", "Switch the capability", |repl, words| repl.capability(words)),
    slash("/kb", "[add] NAME|none", "Replace the knowledge bases, or add one", |repl, words| repl.knowledge(words)),
    slash("/history", "add ID|clear", "Attach an earlier session", |repl, words| repl.history(words)),
    slash("/notebook", "add REF|clear", "Attach recipes", |repl, words| repl.notebook(words)),
    slash("/refs", "", "All that is attached", |repl, _| repl.references()),
    slash("/config", "show|set|clear", "Request parameters: set KEY VALUE, clear [KEY]", |repl, words| repl.parameters(words)),
    slash("/help", "", "This list", |repl, _| repl.help()),
    Slash { name: "/exit", arguments: "", about: "Leave", run: None },
    Slash { name: "/quit", arguments: "", about: "The same as /exit", run: None },
];

pub const KEYS: [(&str, &str); 6] = [
    ("!COMMAND", "Run it, and record its output"),
    ("Enter, Esc-Enter", "Send"),
    ("Ctrl-J, or \\ Enter", "Add a line"),
    ("Tab, Up, Ctrl-R", "Complete; recall; search the history"),
    ("Ctrl-C", "Stop an answer, or clear the line, or leave"),
    ("Ctrl-D", "Send, or leave"),
];

/// The error for arguments that a command cannot take.
pub fn misuse(name: &str) -> Error {
    let form = COMMANDS
        .iter()
        .find(|command| command.name == name)
        .map_or("", |command| command.arguments);
    Error::usage(format!("{name} is written as: {name} {form}").trim_end().to_owned())
}

/// The command and its arguments, or `None` if this is a message, which may begin with a path.
pub fn parse(typed: &str) -> Result<Option<(&'static Slash, &str)>> {
    let (first, rest) = first_word(typed);
    let is_named = |command: &&Slash| {
        command.name.eq_ignore_ascii_case(first)
            || (text::lists("help exit quit", typed) && command.name[1..] == *typed)
    };
    if let Some(command) = COMMANDS.iter().find(is_named) {
        return if command.arguments.is_empty() && !rest.is_empty() {
            Err(misuse(command.name))
        } else {
            Ok(Some((command, rest)))
        };
    }
    let is_one_word = first
        .strip_prefix('/')
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic() || c == '?'));
    if !is_one_word || (Path::new(first).exists() && typed != "/") {
        return Ok(None);
    }
    let names = || COMMANDS.iter().map(|command| command.name);
    let begun = names()
        .find(|name| first.len() > 2 && (name.starts_with(first) || first.starts_with(name)));
    let hint = match text::nearest(first, names()).or(begun) {
        Some(near) => format!("Did you mean {near}?"),
        // "/data is full" is about a folder on another machine.
        None if rest.contains(char::is_whitespace) || !rest.is_ascii() => return Ok(None),
        None => "/help lists them.".to_owned(),
    };
    let way_out = if rest.is_empty() { "" } else { " If it is a message, put it in quotes." };
    Err(Error::usage(format!("there is no command {first}")).hint(hint + way_out))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_slips_and_paths_are_told_apart() {
        let read = |typed| match parse(typed) {
            Ok(found) => found
                .map_or("message".into(), |(command, rest)| format!("{}({rest})", command.name)),
            Err(error) => error.hint.unwrap_or(error.message),
        };
        for (typed, expected) in [
            ("/Model  a b", "/model(a b)"),
            ("/system one\ntwo", "/system(one\ntwo)"),
            ("quit", "/quit()"),
            ("help me", "message"),
            ("/modle x", "Did you mean /model? If it is a message, put it in quotes."),
            ("/data 满了", "message"),
            ("/regen", "Did you mean /regenerate?"),
            ("/wombat", "/help lists them."),
            ("/clear all", "/clear is written as: /clear"),
            ("/usr is what", "message"),
            ("/nowhere/at.all is missing", "message"),
            ("/wombat is full", "message"),
        ] {
            assert_eq!(read(typed), expected, "{typed}");
        }
    }
}
