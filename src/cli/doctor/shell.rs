//! The hooks, the keys and the capture of the shell that `doctor` was typed in.

use super::Finding;
use crate::config::Config;
use crate::config::{Key, variable};
use crate::error::Result;
use crate::shell::capture::{recorder, scrollback, this_terminal};
use crate::shell::startup::StartupFile;
use crate::shell::state::{Binding, HookState};
use crate::shell::{LiveShell, RunningShell, journal};
use crate::terminal::Ui;

/// Hooks can fire and still record nothing, so only the journal is proof.
fn recorded(shell: &LiveShell, name: &str) -> Finding {
    let has_run_any = shell.journal().metadata().is_ok_and(|it| it.len() > 0);
    match journal::read_end(&shell.journal()).len() {
        0 if has_run_any => Finding::broken(
            "hooks",
            format!("They fire in this {name}, but have recorded none of its commands."),
            "A line that the history does not take is private. Look for a setting that turns the history off, or ignores every line.",
        ),
        0 => Finding::absent(
            "hooks",
            format!("They fire in this {name}, but have had no command to record."),
            "Run any command, and then this again.",
        ),
        _ => Finding::good(
            "hooks",
            format!("They fire in this {name}, and have recorded its commands."),
        ),
    }
}

pub fn hooks(config: &mut Config, ui: &Ui) -> Result<Vec<Finding>> {
    let dialect = RunningShell::detect(None).dialect;
    let (name, settings) = (dialect.name(), &config.settings.shell);
    let file = match StartupFile::read(dialect, ui) {
        Ok(file) => file,
        Err(error) => return Ok(vec![Finding::from_error("hooks", error)?]),
    };
    let place = file.path.display();
    let Some(shell) = LiveShell::hooked() else {
        return Ok(vec![match file.loads_hooks() {
            true => Finding::broken(
                "hooks",
                format!("{place} has the hook line, but this {name} has not run it."),
                "Open a new shell. If that does not help, see whether the file returns before that line, or is read at all.",
            ),
            false => Finding::broken(
                "hooks",
                format!("This {name} has none, so there is no Ctrl-G."),
                "`xchat setup` adds them.",
            ),
        }]);
    };
    let state = HookState::of(&shell, dialect);
    let mut findings = vec![match state.as_ref().is_some_and(HookState::fires) {
        true => recorded(&shell, name),
        false => Finding::broken(
            "hooks",
            "They were loaded, but did not fire for this command.",
            format!(
                "Open a new shell. If that does not help, something has replaced them: put the hook line last in {place}."
            ),
        ),
    }];
    findings.push(match variable("__xchat_guard") {
        Some(_) => Finding::good("guard", "File commands that you type can be undone."),
        None => Finding::absent(
            "guard",
            "An `rm` that you type cannot be undone.",
            "`xchat setup --guard` turns it on.",
        ),
    });
    let keys = [
        (settings.command_key, "__xchat_widget", "command_key"),
        (settings.explain_key, "__xchat_explain", "explain_key"),
    ];
    for ((key, function, setting), state) in keys.into_iter().zip(state.iter().cycle()) {
        let other = format!("Choose another with {setting} in [shell], and open a new shell.");
        findings.push(match key.map(|key| (key, state.binding(key, function))) {
            None => Finding::absent("keys", format!("{setting} is none."), other),
            Some((key @ Key::CTRL_G, Binding::Ours)) if variable("ZELLIJ").is_some() => {
                Finding::absent(
                    "keys",
                    format!("{key} is bound, but Zellij takes it unless you have changed that."),
                    other,
                )
            }
            Some((key, Binding::Ours)) => Finding::good("keys", format!("{key} is bound.")),
            Some((key, Binding::Taken(action))) => {
                Finding::broken("keys", format!("{key} is taken by {action}."), other)
            }
            Some((key, Binding::Free)) => Finding::broken(
                "keys",
                format!("{key} is not bound."),
                "Open a new shell. bash needs version 4.4, and line editing.",
            ),
        });
    }
    Ok(findings)
}

pub fn capture(config: &mut Config, _: &Ui) -> Result<Vec<Finding>> {
    let is_recorded = LiveShell::hooked().is_some_and(|shell| shell.token().is_some())
        && recorder::is_running(this_terminal());
    let turn_on =
        "`xchat setup --capture` turns it on, and so does working in tmux with the hooks.";
    Ok(vec![match scrollback::source() {
        _ if !config.settings.shell.capture => {
            Finding::absent("capture", "It is switched off.", "Set capture = true in [shell].")
        }
        Some("tmux") if is_recorded => Finding::good("capture", "Output is recorded through tmux."),
        _ if is_recorded => Finding::good("capture", "Output is recorded through the proxy."),
        Some(source) => Finding::absent(
            "capture",
            format!("Output can only be read from the scrollback of {source}."),
            turn_on,
        ),
        None => Finding::absent("capture", "xchat cannot see what your commands print.", turn_on),
    }])
}
