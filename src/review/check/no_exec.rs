//! The shell's own verdict on a command's syntax, from the mode in which it runs nothing.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::error::Result;
use crate::event::Observer;
use crate::os::process::unattended;
use crate::syntax::{Dialect, Script};
use crate::text::{escape, lists};

const PATIENCE: Duration = Duration::from_secs(2);

const KEYWORDS: &str = "if then else elif fi for foreach select while until do done case esac switch in \
    function begin end and or not time coproc repeat break continue return ]]";

pub enum Verdict {
    Sound,
    Faulty(String),
    Unknown,
}

/// Whether a line is only words, pipes and lists, on which the grammar and every shell agree.
pub fn is_plainly_sound(line: &str, script: &Script) -> bool {
    !script.has_errors
        && script.bindings.is_empty()
        && !line.contains(['(', ')', '{', '}', '[', '$', '`', '\\', '<', '&', '\n', '!'])
        && !line.contains(";;")
        && !line.split([' ', ';', '|']).any(|word| lists(KEYWORDS, word))
}

pub fn verdict(
    shell: &Path,
    dialect: Dialect,
    line: &str,
    observer: &dyn Observer,
) -> Result<Verdict> {
    let mut command = Command::new(shell);
    command.env_clear().env("LC_ALL", "C.UTF-8").env("HOME", "/dev/null").current_dir("/");
    let language = dialect.language();
    command.args(language.bare).args(language.no_exec);
    let finished = match unattended::run_on(command, &format!("{line}\n"), PATIENCE, observer) {
        Ok(finished) => finished,
        Err(error) if error.ends_the_run() => return Err(error),
        Err(_) => return Ok(Verdict::Unknown),
    };
    let said = escape::strip(&finished.stderr.into_excerpt().fit(4000));
    let is_fault = |line: &&str| language.complaints.iter().any(|it| line.contains(it));
    Ok(match (finished.exit, said.lines().find(is_fault)) {
        (Some(_), Some(fault)) => {
            Verdict::Faulty(fault.split_once(": ").map_or(fault, |(_, fault)| fault).to_owned())
        }
        (Some(0), None) => Verdict::Sound,
        _ => Verdict::Unknown,
    })
}
