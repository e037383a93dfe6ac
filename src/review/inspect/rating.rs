//! A command's risk in the user's own shell, where names may be aliases and patterns meet real files.

use std::path::PathBuf;

use super::Inspector;
use super::programs::Program;
use crate::os::{git, paths};
use crate::review::risk::{self, Level, Rating, Surroundings};
use crate::syntax::{Script, Word};
use crate::text::lists;

/// Aliases for aliases.
pub const MOST_EXPANSIONS: usize = 3;

impl Inspector {
    /// Never lower than the rating of the line as it stands.
    pub fn rate(&self, line: &str, risky_keywords: &[String], at: &Surroundings) -> Rating {
        let mut rating = risk::rate(line, self.dialect, risky_keywords, at);
        let mut line = line.to_owned();
        for _ in 0..MOST_EXPANSIONS {
            let script = Script::parse(&line, self.dialect);
            if rating.level == Level::Read && self.may_surprise(&script, at) {
                rating.level = Level::Write;
            }
            let Some(expanded) = self.with_aliases_expanded(&line, &script) else { break };
            let meant = risk::rate(&expanded, self.dialect, risky_keywords, at);
            if (meant.level, meant.is_catastrophic) > (rating.level, rating.is_catastrophic) {
                rating = meant;
            }
            line = expanded;
        }
        rating
    }

    fn may_surprise(&self, script: &Script, at: &Surroundings) -> bool {
        let mut words = script.invocations.iter().flat_map(|call| call.arguments());
        let has_dashed_file = || {
            let mut entries = at.working_dir.read_dir().into_iter().flatten().flatten();
            entries.any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"-"))
        };
        script.invocations.iter().any(|call| self.program(call, script) == Program::Function)
            || git_may_run_a_program(script, at)
            || ((words.any(|word| word.globs) || !script.bindings.is_empty()) && has_dashed_file())
    }

    fn with_aliases_expanded(&self, line: &str, script: &Script) -> Option<String> {
        let names = script
            .invocations
            .iter()
            .filter(|call| call.via.is_empty() && !call.is_guess)
            .map(|call| &call.words[0]);
        let mut aliases: Vec<_> = names
            .filter_map(|name| Some((name, self.definitions().alias(&name.written)?)))
            .collect();
        aliases.sort_by_key(|(name, _)| usize::MAX - name.span.start);
        let mut expanded = line.to_owned();
        for (name, value) in &aliases {
            // An alias is not expanded inside itself.
            let guard =
                if value.split(' ').next() == Some(&name.written) { "command " } else { "" };
            expanded.get(name.span.clone())?;
            expanded.replace_range(name.span.clone(), &format!("{guard}{value}"));
        }
        (!aliases.is_empty()).then_some(expanded)
    }
}

/// A repository's own config can name programs for git to run, even as it only reads.
fn git_may_run_a_program(script: &Script, at: &Surroundings) -> bool {
    let step = |folder: PathBuf, to: &Word| {
        to.is_literal().then(|| folder.join(paths::expand_home(&to.text)))
    };
    // A `cd` may or may not have been reached, so each folder on the way counts.
    let mut folders = vec![Some(at.working_dir.clone())];
    for call in &script.invocations {
        if lists("cd pushd popd", call.program()) || call.has_argument("-execdir") {
            let to = call.arguments().last().filter(|to| !to.text.starts_with(['-', '+', ';']));
            folders.push(
                folders.last().cloned().flatten().zip(to).and_then(|(from, to)| step(from, to)),
            );
        } else if call.program() == "git" {
            let words = call.arguments();
            let own = words.iter().enumerate().take_while(|(at, word)| {
                word.text.starts_with('-') || (*at > 0 && words[at - 1].text == "-C")
            });
            let moves: Vec<_> = own.filter(|(_, word)| !word.text.starts_with('-')).collect();
            let is_safe = |folder: &Option<PathBuf>| {
                let moved = |from| moves.iter().try_fold(from, |from, (_, to)| step(from, to));
                folder.clone().and_then(moved).is_some_and(|folder| git::only_reads_in(&folder))
            };
            if !folders.iter().all(is_safe) {
                return true;
            }
        }
    }
    false
}
