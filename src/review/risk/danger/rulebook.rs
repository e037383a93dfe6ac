//! The embedded rule files. Loading only cuts them into lines; `docs/risk.md` has the format.

use std::sync::LazyLock;

use super::Step;
use super::pattern::{self, Pattern};
use crate::text::entries::{entries, first_word};
use crate::text::wildcard::fits;

const FILES: &[&str] = &[
    include_str!("../rules/files.rules"),
    include_str!("../rules/config.rules"),
    include_str!("../rules/disks.rules"),
    include_str!("../rules/permissions.rules"),
    include_str!("../rules/code.rules"),
    include_str!("../rules/system.rules"),
    include_str!("../rules/network.rules"),
    include_str!("../rules/git.rules"),
    include_str!("../rules/databases.rules"),
    include_str!("../rules/containers.rules"),
    include_str!("../rules/cloud.rules"),
    include_str!("../rules/runners.rules"),
];

pub static RULEBOOK: LazyLock<Rulebook> = LazyLock::new(Rulebook::load);

#[derive(Default)]
pub struct Rulebook {
    pub rules: Vec<Rule>,
    pub runners: Vec<Pattern>,
    /// A list's name with some of its patterns.
    paths: Vec<(&'static str, &'static str)>,
}

#[derive(Default)]
pub struct Rule {
    pub id: &'static str,
    pub it: &'static str,
    pub safer: Option<&'static str>,
    when: Vec<Pattern>,
    unless: Vec<&'static str>,
}

impl Rule {
    pub fn applies(&self, step: Step<'_>) -> bool {
        self.when.iter().any(|pattern| pattern.matches(step))
            && !self.unless.iter().any(|condition| pattern::holds(condition, step))
    }
}

impl Rulebook {
    fn load() -> Self {
        let mut book = Self::default();
        for (keyword, rest) in FILES.iter().copied().flat_map(entries) {
            match (keyword, book.rules.last_mut()) {
                ("rule", _) => book.rules.push(Rule { id: rest, ..Rule::default() }),
                ("runner", _) => book.runners.push(Pattern::new(rest)),
                ("paths", _) => book.paths.push(first_word(rest)),
                ("it", Some(rule)) => rule.it = rest,
                ("safer", Some(rule)) => rule.safer = Some(rest),
                ("when", Some(rule)) => rule.when.push(Pattern::new(rest)),
                ("unless", Some(rule)) => rule.unless.push(rest),
                // Examples are for the tests, which also reject any other keyword.
                _ => {}
            }
        }
        book
    }

    /// Whether the named list holds `path`. The last pattern that fits decides.
    pub fn lists_path(&self, list: &str, path: &str) -> bool {
        let lines = self.paths.iter().filter(|(name, _)| *name == list);
        let mut patterns = lines.flat_map(|(_, patterns)| patterns.split_ascii_whitespace());
        let last = patterns.rfind(|pattern| fits(pattern.trim_start_matches('!'), path));
        last.is_some_and(|pattern| !pattern.starts_with('!'))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::review::risk::danger::predicates;
    use crate::review::risk::rate_example;
    use crate::text::lists;

    fn all_entries() -> impl Iterator<Item = (&'static str, &'static str)> {
        FILES.iter().copied().flat_map(entries)
    }

    #[test]
    fn each_rule_matches_its_examples_and_no_others() {
        let (mut id, mut wrong, mut tested) = ("", Vec::new(), HashSet::new());
        for (keyword, rest) in all_entries() {
            if keyword == "rule" {
                id = rest;
            } else if lists("yes no", keyword) {
                tested.insert((id, keyword));
                let reasons = rate_example(&rest.replace('⏎', "\n")).reasons;
                if reasons.iter().any(|reason| reason.rule == id) != (keyword == "yes") {
                    wrong.push(format!("{id}: {keyword} {rest}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
        for Rule { id, .. } in &RULEBOOK.rules {
            assert!(tested.contains(&(id, "yes")) && tested.contains(&(id, "no")), "{id}");
        }
    }

    #[test]
    fn rules_are_whole_and_their_ids_unique() {
        let mut ids = HashSet::from([
            "fork-bomb",
            "disk-write",
            "wipe",
            "hidden-characters",
            "risky-keyword",
        ]);
        for Rule { id, it, safer, when, .. } in &RULEBOOK.rules {
            assert!(ids.insert(id), "{id} is used twice");
            assert!(!when.is_empty() && it.starts_with(char::is_lowercase), "{id}");
            assert!(!it.ends_with('.') && safer.is_none_or(|safer| safer.ends_with('.')), "{id}");
        }
    }

    #[test]
    fn every_keyword_predicate_and_list_exists() {
        for (keyword, rest) in all_entries() {
            assert!(lists("rule it safer when unless yes no paths runner", keyword), "{keyword}");
            let terms = rest.split([' ', '|']).filter(|_| lists("when unless runner", keyword));
            for term in terms.filter_map(|term| term.trim_start_matches('!').strip_prefix('@')) {
                let (name, value) = term.split_once(':').unwrap_or((term, ""));
                assert!(predicates::named(name).is_some(), "{term}");
                if lists("replaces appends targets", name) {
                    assert!(RULEBOOK.paths.iter().any(|(list, _)| *list == value), "{term}");
                }
            }
        }
    }
}
