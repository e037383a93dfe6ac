//! With no recorder, a command's output from what the terminal still shows.

use std::process::Command;
use std::time::Duration;

use super::tmux::Pane;
use crate::config::variable;
use crate::event::Silent;
use crate::os::process::unattended;
use crate::os::{fs, paths};
use crate::shell::LiveShell;

const LINES: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(1);

pub fn output_of(line: &str, shell: &LiveShell) -> Option<String> {
    cut(&text(shell)?, line)
}

/// The program around us whose scrollback could be read.
pub fn source() -> Option<&'static str> {
    let known = [
        ("TMUX", "tmux"),
        ("ZELLIJ", "Zellij"),
        ("WEZTERM_PANE", "WezTerm"),
        ("KITTY_WINDOW_ID", "kitty"),
    ];
    known.into_iter().find(|(name, _)| variable(name).is_some()).map(|(_, program)| program)
}

fn text(shell: &LiveShell) -> Option<String> {
    let ask = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(paths::find_program(program)?);
        command.args(arguments);
        unattended::output(command, PATIENCE, &Silent).ok()?
    };
    // A multiplexer comes first, since it inherits the variables of the terminal around it.
    if variable("TMUX").is_some() {
        Pane::ours()?.scrollback(LINES)
    } else if variable("ZELLIJ").is_some() {
        let file = shell.dir().join("screen");
        let name = file.to_string_lossy();
        // From 0.44 it prints the screen, and takes no operand.
        let printed = ask("zellij", &["action", "dump-screen", "--full", &name])
            .or_else(|| ask("zellij", &["action", "dump-screen", "--full"]));
        let dumped = fs::read_if_present(&file, 16).ok().flatten();
        let _ = std::fs::remove_file(&file);
        dumped.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).or(printed)
    } else if let Some(pane) = variable("WEZTERM_PANE") {
        ask(
            "wezterm",
            &["cli", "get-text", "--pane-id", &pane, "--start-line", &format!("-{LINES}")],
        )
    } else {
        ask(
            "kitty",
            &[
                "@",
                "get-text",
                "--extent",
                "all",
                "--match",
                &format!("id:{}", variable("KITTY_WINDOW_ID")?),
            ],
        )
    }
}

/// The lines between the last prompt that shows `command` and the next prompt.
fn cut(screen: &str, command: &str) -> Option<String> {
    let lines: Vec<_> = screen.trim_end().lines().map(str::trim_end).collect();
    let first = command.lines().next()?.trim();
    let prompt_of = |line: &'_ str| {
        let (prompt, after) = line.rsplit_once(&format!(" {first}"))?;
        // zsh says "command not found: gti", and a prompt on the right follows a gap.
        let is_typed = (prompt.ends_with(|c: char| !c.is_alphanumeric() && !":,'`\" ".contains(c))
            || prompt.starts_with(['➜', '→']))
            && (after.is_empty() || after.starts_with("   "));
        (is_typed && !prompt.contains("xchat ")).then(|| prompt.to_owned())
    };
    let (at, prompt) =
        lines.iter().enumerate().rev().find_map(|(at, line)| Some((at, prompt_of(line)?)))?;
    let sigil = prompt.chars().next_back()?;
    let is_prompt = |index: &usize| {
        let line = lines[*index];
        line == prompt
            || line.starts_with(&format!("{prompt} "))
            || line.contains(&format!("{sigil} xchat "))
            // A line that was typed and then cancelled.
            || (line.ends_with("^C") && line.contains(&format!("{sigil} ")))
            || line.split_once(&format!("{sigil}  ")).is_some_and(|(_, typed)| !typed.starts_with(' '))
            || (index + 1 == lines.len() && (line.ends_with(sigil) || line.contains("xchat ")))
    };
    let start = (at + command.lines().count()).min(lines.len());
    let end = (start..lines.len()).find(is_prompt).unwrap_or(lines.len());
    // The upper line of a prompt stood above the command too.
    let upper = at.checked_sub(1).map(|above| lines[above]).filter(|_| end < lines.len());
    let output = &lines[start..end];
    Some(output.strip_suffix(upper.as_slice()).unwrap_or(output).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::cut;

    #[test]
    fn output_runs_from_the_command_to_the_next_prompt() {
        for (screen, command, output) in [
            ("$ make\nold\n$ make\na\nb\n$ xchat fix\n\n\n", "make", Some("a\nb")),
            (
                "~\n% gti\nzsh: command not found: gti\n~\n%\n",
                "gti",
                Some("zsh: command not found: gti"),
            ),
            (
                "[0]> make      12:00\na\n[2]> xchat explain make\nb\n[0]> xchat analyze",
                "make",
                Some("a"),
            ),
            (
                "a$ make\nE1\nplease rerun make\nb$  secret^C\nb$ xchat fix",
                "make",
                Some("E1\nplease rerun make"),
            ),
            ("$ true\n$ xchat analyze", "true", Some("")),
            ("scrolled away\n$ xchat analyze", "make", None),
        ] {
            assert_eq!(cut(screen, command).as_deref(), output, "{screen}");
        }
    }
}
