//! The embedded rule files. Loading only cuts them into lines; `docs/contributing.md` has the format.

use std::sync::LazyLock;

use super::Step;
use super::pattern::{self, Pattern};
use crate::text::entries::{Block, blocks, first_word};
use crate::text::wildcard::fits;

pub const FILES: &[&str] = &[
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
    fn of(block: Block) -> Self {
        let mut rule = Self { id: block.text, ..Self::default() };
        for (key, text) in block.entries() {
            match key {
                "it" => rule.it = text,
                "safer" => rule.safer = Some(text),
                "when" => rule.when.push(Pattern::new(text)),
                "unless" => rule.unless.push(text),
                _ => {}
            }
        }
        rule
    }

    pub fn applies(&self, step: Step<'_>) -> bool {
        self.when.iter().any(|pattern| pattern.matches(step))
            && !self.unless.iter().any(|condition| pattern::holds(condition, step))
    }
}

impl Rulebook {
    fn load() -> Self {
        let mut book = Self::default();
        for block in FILES.iter().copied().flat_map(blocks) {
            match block.key {
                "runner" => book.runners.push(Pattern::new(block.text)),
                "paths" => book.paths.push(first_word(block.text)),
                _ => book.rules.push(Rule::of(block)),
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
    use crate::review::risk::rate_example_in;
    use crate::text::entries::{assert_keys, entries};
    use crate::text::lists;

    #[test]
    fn each_rule_matches_its_examples_and_no_others() {
        let mut wrong = Vec::new();
        for rule in FILES.iter().copied().flat_map(blocks).filter(|block| block.key == "rule") {
            let scratch = tempfile::tempdir().unwrap();
            let mut folder = std::path::Path::new("/home/me/work");
            for file in rule.all("have").flat_map(str::split_whitespace) {
                folder = scratch.path();
                std::fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
                std::fs::write(folder.join(file), "text").unwrap();
            }
            for (key, line) in rule.entries().filter(|(key, _)| lists("yes no", key)) {
                let reasons = rate_example_in(&line.replace('⏎', "\n"), folder).reasons;
                if reasons.iter().any(|reason| reason.rule == rule.text) != (key == "yes") {
                    wrong.push(format!("{}: {key} {line}", rule.text));
                }
            }
            assert!(!rule.get("yes").is_empty() && !rule.get("no").is_empty(), "{}", rule.text);
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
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
        assert_keys(FILES, "rule paths runner", "it safer when unless have yes no");
        for (keyword, rest) in FILES.iter().copied().flat_map(entries) {
            let rest = if keyword == "unless" { rest } else { first_word(rest).1 };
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
