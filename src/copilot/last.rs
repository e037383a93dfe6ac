//! The last commands, for those that explain, analyse and fix them.

use rust_i18n::t;

use crate::agent::{Conversation, prompt};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::message::CommandRecord;
use crate::os::paths;
use crate::review::Machine;
use crate::shell::capture::{recorder, this_terminal};
use crate::shell::{LiveShell, RunningShell, hooks};
use crate::syntax::{Invocation, Script};
use crate::transcript::handover;

/// The latest commands that were not calls of xchat, oldest first. The conversation is not saved.
pub fn commands(mut conversation: Conversation, count: usize) -> Result<Vec<CommandRecord>> {
    if private_one_failed(&conversation) == Some(true) {
        return Err(Error::failed(t!(
            "the last command failed, but it was private, so xchat knows nothing of it"
        ))
        .hint(t!("Run it again with no space before it, or pipe its output to `xchat analyze`.")));
    }
    conversation.add_shell_commands();
    let mut last: Vec<_> =
        prompt::latest_commands(conversation.transcript.document()).take(count).collect();
    last.reverse();
    Ok(last)
}

/// The last one, for work that `verb` names and that cannot do without it.
pub fn needed(conversation: Conversation, verb: &str) -> Result<CommandRecord> {
    commands(conversation, 1)?.pop().ok_or_else(|| is_missing(verb))
}

/// A failure that any other command has followed is not the one that is meant.
pub fn to_fix(conversation: Conversation) -> Result<Option<CommandRecord>> {
    if private_one_failed(&conversation) == Some(false) {
        return Err(Error::failed(t!(
            "there is nothing to fix: the last command was private, and succeeded"
        )));
    }
    let Conversation { shell, config, .. } = &conversation;
    let machine =
        Machine::new(shell, shell.dialect, &paths::working_dir()?, &config.settings.safety);
    Ok(commands(conversation, 1)?.pop().map(|last| {
        // A pipeline has the status of its last stage.
        let script = Script::parse(&last.line, machine.dialect);
        let is_said = |name: &str| last.output.as_ref().is_none_or(|it| it.merged().contains(name));
        let is_missing = |call: &Invocation| {
            call.is_concurrent && machine.is_missing(call, &script) && is_said(call.program())
        };
        let has_failed = last.exit == Some(0) && script.invocations.iter().any(is_missing);
        CommandRecord { exit: if has_failed { Some(127) } else { last.exit }, ..last }
    }))
}

fn private_one_failed(conversation: &Conversation) -> Option<bool> {
    handover::private_last_command_failed(&LiveShell::hooked()?, &conversation.privacy())
}

pub fn is_missing(verb: &str) -> Error {
    let next = match LiveShell::hooked() {
        Some(_) => {
            t!("Run one first. One that starts with a space, or matches `ignore`, is not recorded.")
                .into_owned()
        }
        None => format!(
            "To record commands and their output, add this to your shell's start-up file:\n  {}\nOr run one with `xchat run -- COMMAND`.",
            capture_line()
        ),
    };
    Error::failed(t!("there is no last command to %{verb}", verb = verb)).hint(next)
}

pub fn how_to_capture(config: &Config) -> String {
    let is_recorded = LiveShell::hooked().is_some() && recorder::is_running(this_terminal());
    match config.settings.shell.capture {
            true if is_recorded => "Capture is on, but keeps nothing that a nested shell or a private command may have had a part in.".to_owned(),
            false => {
                "Capture is off: set `capture = true` under [shell] in the config file.".to_owned()
            }
            true => format!(
                "To capture output, work inside tmux, or load the hooks in your start-up file with: {}",
                capture_line()
            ),
        }
}

fn capture_line() -> String {
    hooks::loading_line(
        RunningShell::detect(None).dialect,
        "xchat",
        hooks::Extras { capture: true, guard: false },
    )
}
