//! How much harm a command can do, judged from its parse and never from what a model says of it.
//!
//! The worst part decides. `Read` must be proved; whatever is unknown or unparsed is `Write`.

mod danger;

mod paths;
mod read_only;
mod variables;
mod wipes;

use std::fmt;
use std::path::PathBuf;

use crate::syntax::{Dialect, Script, pattern};
use crate::text::escape::is_hidden;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Read,
    Write,
    Danger,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Danger => "danger",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub rule: &'static str,
    /// Completes "It …".
    pub message: String,
    /// A whole sentence that names a less harmful way.
    pub safer: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Rating {
    pub level: Level,
    pub reasons: Vec<Reason>,
    /// It wipes `/`, the home folder or a disk, or is a fork bomb. `--yes` does not cover that.
    pub is_catastrophic: bool,
}

impl Rating {
    pub fn plain(level: Level) -> Self {
        Self { level, reasons: Vec::new(), is_catastrophic: false }
    }
}

/// Where a command would run, which decides what `.` and `~` stand for.
#[derive(Clone, Debug)]
pub struct Surroundings {
    pub working_dir: PathBuf,
    pub home: Option<PathBuf>,
}

pub fn rate(line: &str, dialect: Dialect, risky_keywords: &[String], at: &Surroundings) -> Rating {
    let script = Script::parse(line, dialect);
    let mut reasons = wipes::reasons(&script, at);
    let is_catastrophic = !reasons.is_empty();
    reasons.extend(danger::reasons(&script, at));
    if line.contains(is_hidden) {
        let message = "holds characters that a terminal hides or acts on".to_owned();
        reasons.push(Reason { rule: "hidden-characters", message, safer: None });
    }
    if let Some(keyword) = pattern::first_match(risky_keywords, line, dialect) {
        let message = format!("uses `{keyword}`, which is in your risky_keywords");
        reasons.push(Reason { rule: "risky-keyword", message, safer: None });
    }
    let level = match reasons.is_empty() {
        false => Level::Danger,
        true if read_only::is_proved(&script) => Level::Read,
        true => Level::Write,
    };
    Rating { level, reasons, is_catastrophic }
}

/// Rates a line in an imaginary place. Nothing in this module can run a command.
#[cfg(test)]
fn rate_example(line: &str) -> Rating {
    let at = Surroundings { working_dir: "/home/me/work".into(), home: Some("/home/me".into()) };
    match line.split_once(": ") {
        Some(("fish", line)) => rate(line, Dialect::Fish, &[], &at),
        Some(("zsh", line)) => rate(line, Dialect::Zsh, &[], &at),
        _ => rate(line, Dialect::Bash, &["terraform".to_owned()], &at),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_and_the_users_keywords_are_danger() {
        for line in ["ls\r", "echo \u{202e}", "ls \x1b[2K", "cd x && terraform plan"] {
            assert_eq!(rate_example(line).level, Level::Danger, "{line:?}");
        }
        assert_eq!(rate_example("cat terraform/x").level, Level::Read);
    }

    #[test]
    fn no_argument_makes_a_rule_panic() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let text = crate::text::awkward(&mut rng);
            let quoted = crate::syntax::quote(&text);
            for start in
                ["sed ", "sed s/[", "awk ", "psql -", "perl -e ", "npx ", "uniq -", "cp a ~"]
            {
                rate_example(&format!("{start}{quoted}"));
                rate_example(&format!("zsh: {start}{text}"));
            }
        }
    }
}
