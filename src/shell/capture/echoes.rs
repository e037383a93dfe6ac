//! What a terminal shows during a command that the command did not print, and that may be private.

use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

const SHELLS: &str = "sh bash zsh fish dash ksh ash csh tcsh nu";
/// With no command of their own, these start a shell.
const STARTS_A_SHELL: &str =
    "ssh mosh telnet su sudo doas chroot nsenter newgrp script screen tmux nix-shell";

/// Whether a line opens a shell, whose echo would hold every command typed in it, private or not.
pub fn opens_a_shell(line: &str, dialect: Dialect) -> bool {
    let opens = |call: &Invocation| {
        let program = call.program();
        let is_fed = !call.upstream.is_empty() || call.input.is_some();
        let only_informs = call.has("--version|--help");
        match call.positional().next() {
            _ if call.is_wrapper || is_fed || only_informs => false,
            None if lists(SHELLS, program) => true,
            Some(verb) if lists("tmux screen", program) => {
                lists("new attach a new-session attach-session", verb)
            }
            Some(verb) if lists("poetry pipenv hatch pixi nix vagrant", program) => {
                lists("shell develop ssh", verb)
            }
            _ => lists(STARTS_A_SHELL, program),
        }
    };
    Script::parse(line, dialect).invocations.iter().any(opens)
}

/// Takes out the shell's reports on background jobs, which repeat their lines.
pub fn without_job_reports(output: &str) -> String {
    output.split('\n').filter(|line| !is_job_report(line)).collect::<Vec<_>>().join("\n")
}

fn is_job_report(line: &str) -> bool {
    let after_number =
        line.strip_prefix('[').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let report = after_number
        .and_then(|rest| rest.strip_prefix(']'))
        .filter(|rest| rest.starts_with(['+', '-']) || rest.starts_with("  "));
    let state = report.and_then(|rest| rest.trim_start_matches([' ', '+', '-']).split(' ').next());
    state.is_some_and(|state| lists("done exit terminated killed hangup", &state.to_lowercase()))
        || (line.starts_with("fish: Job ") && line.ends_with("has ended"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_with_nothing_to_run_is_interactive() {
        for line in [
            "bash --norc",
            "cd x; sudo -i",
            "ssh -p 22 host",
            "docker exec -it box sh",
            "poetry shell",
            "su -",
        ] {
            assert!(opens_a_shell(line, Dialect::Bash), "{line}");
        }
        for line in [
            "bash x.sh",
            "sh -c ls",
            "ssh host ls",
            "sudo make",
            "cat x | sh",
            "bash --version",
            "tmux ls",
        ] {
            assert!(!opens_a_shell(line, Dialect::Bash), "{line}");
        }
    }

    #[test]
    fn only_reports_on_jobs_are_taken_out() {
        let output = "[1] done with it\n M file\n[1]+  Done    x\n[2]  + exit 1  y\n";
        assert_eq!(without_job_reports(output), "[1] done with it\n M file\n");
    }
}
