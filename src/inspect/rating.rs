//! A command's risk in the user's own shell, where names may be aliases and patterns meet real files.

use super::Inspector;
use super::programs::Program;
use crate::risk::{self, Level, Rating, Surroundings};
use crate::syntax::Script;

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
