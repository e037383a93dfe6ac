//! How much harm a command can do, judged from its parse and never from what a model says of it.
//!
//! The worst part decides. `Read` must be proved; whatever is unknown or unparsed is `Write`.

mod danger;
pub mod own_input;
mod paths;
mod read_only;
mod step;
mod variables;
mod wipes;

use std::fmt;
use std::path::{Path, PathBuf};

use read_only::Proof;
pub use read_only::{is_a_harmless_sed_script, is_the_real_one, only_looks, only_reads};
use rust_i18n::t;

use crate::syntax::{Script, pattern};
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
    /// It is `Write` only because it uses the network, to look at something.
    pub only_looks: bool,
}

impl Rating {
    pub fn plain(level: Level) -> Self {
        Self { level, reasons: Vec::new(), is_catastrophic: false, only_looks: false }
    }
}

/// Where a command would run, which decides what `.` and `~` stand for.
#[derive(Clone, Debug)]
pub struct Surroundings {
    pub working_dir: PathBuf,
    pub home: Option<PathBuf>,
}

impl Surroundings {
    pub fn of(working_dir: &Path) -> Self {
        let home = crate::os::paths::home().ok().map(|home| home.canonicalize().unwrap_or(home));
        Self { working_dir: working_dir.to_owned(), home }
    }
}

/// Of the line as it stands, whatever the user's shell makes of its names.
pub fn rate(line: &str, script: &Script, risky_keywords: &[String], at: &Surroundings) -> Rating {
    let mut reasons = wipes::reasons(script, at);
    let is_catastrophic = !reasons.is_empty();
    reasons.extend(danger::reasons(script, at));
    if line.contains(is_hidden) {
        let message = t!("holds characters that a terminal hides or acts on").into_owned();
        reasons.push(Reason { rule: "hidden-characters", message, safer: None });
    }
    if let Some(keyword) = pattern::first_match_in(risky_keywords, line, script) {
        let message = t!("uses `%{keyword}`, which is in your risky_keywords", keyword = keyword)
            .into_owned();
        reasons.push(Reason { rule: "risky-keyword", message, safer: None });
    }
    let (level, only_looks) = match reasons.is_empty().then(|| read_only::proof(script)) {
        None => (Level::Danger, false),
        Some(Some(Proof::Reads)) => (Level::Read, false),
        Some(proof) => (Level::Write, proof.is_some()),
    };
    Rating { level, reasons, is_catastrophic, only_looks }
}

/// Rates a line in an imaginary place. Nothing in this module can run a command of the user's.
#[cfg(test)]
fn rate_example(line: &str) -> Rating {
    rate_example_in(line, Path::new("/home/me/work"))
}

#[cfg(test)]
fn rate_example_in(example: &str, folder: &Path) -> Rating {
    use crate::syntax::Dialect;
    let at = Surroundings { working_dir: folder.to_owned(), home: Some("/home/me".into()) };
    let named =
        example.split_once(": ").and_then(|(it, line)| Some((Dialect::from_name(it)?, line)));
    let (dialect, line) = named.unwrap_or((Dialect::Bash, example));
    rate(line, &Script::parse(line, dialect), &["terraform".to_owned()], &at)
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

    /// Every example of a rule or a reading form that is one plain command.
    #[test]
    fn a_rating_does_not_depend_on_how_options_are_spelt() {
        use crate::syntax::{Dialect, quote};
        let files = danger::FILES.iter().chain(read_only::FILES).copied();
        let entries = files.flat_map(crate::text::entries::entries);
        let (mut rng, mut wrong, mut changed) = (fastrand::Rng::with_seed(15), Vec::new(), 0);
        for (_, line) in entries.filter(|(key, _)| ["yes", "no", "look"].contains(key)) {
            let script = Script::parse(line, Dialect::Bash);
            let words = shlex::split(line).unwrap_or_default();
            let Some(call) = script.invocations.first().filter(|call| {
                call.words.iter().all(|word| word.is_literal() && !word.text.contains(['~', '^']))
                    && call.words.iter().map(|word| &word.text).eq(&words)
            }) else {
                continue;
            };
            let rated = rate_example(line);
            for may_move in [false, true].repeat(6) {
                let respelt = call.respelt(&mut rng, may_move);
                changed += usize::from(respelt != words);
                let other = respelt.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
                let got = rate_example(&other);
                // BSD programs take an option after an operand for a file, so it may cost the proof.
                let is_same = (got.level, got.only_looks) == (rated.level, rated.only_looks);
                if got.reasons != rated.reasons || !(is_same || may_move) {
                    wrong.push(format!("{line} is {}, but {other} is {}", rated.level, got.level));
                }
            }
        }
        wrong.dedup();
        assert!(wrong.is_empty(), "{wrong:#?}");
        assert!(changed > 800, "only {changed} other spellings were tried");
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
