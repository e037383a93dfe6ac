//! The embedded lists of reading commands. `docs/contributing.md` has the format.

use std::sync::LazyLock;

use super::form::Form;
use crate::syntax::{Invocation, Script};
use crate::text::entries::{entries, first_word};
use crate::text::lists;

pub const FILES: &[&str] = &[
    include_str!("../reads/files.reads"),
    include_str!("../reads/system.reads"),
    include_str!("../reads/tools.reads"),
    include_str!("../reads/network.reads"),
];

pub static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue(FILES.iter().copied().flat_map(entries).collect()));

/// Each line with its key. A form is parsed only when one of its programs is used.
pub struct Catalogue(Vec<(&'static str, &'static str)>);

impl Catalogue {
    fn lines(&self, key: &str) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(move |(own, _)| *own == key).map(|(_, text)| *text)
    }

    /// Whether a line with this key lists the program.
    pub fn names(&self, key: &str, program: &str) -> bool {
        self.lines(key).any(|programs| lists(programs, program))
    }

    pub fn has_form(&self, key: &str, call: &Invocation, script: &Script) -> bool {
        let own = |key| {
            let lines = self.lines(key).map(first_word);
            lines.filter(|(names, _)| names.split('|').any(|name| name == call.program()))
        };
        let globals = own("global").next().map_or("", |(_, options)| options);
        own(key).any(|(_, form)| Form::new(form).fits(call, globals, script))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::risk::{Level, rate_example};
    use crate::text::entries::assert_keys;

    #[test]
    fn each_example_is_proved_or_refused() {
        let examples = CATALOGUE.0.iter().filter(|(key, _)| lists("yes look no", key));
        let is_wrong = |(key, line): &&(&str, &str)| {
            let rating = rate_example(line);
            (rating.level == Level::Read, rating.only_looks) != (*key == "yes", *key == "look")
        };
        assert_eq!(examples.filter(is_wrong).collect::<Vec<_>>(), Vec::<&(&str, &str)>::new());
    }

    #[test]
    fn every_form_is_well_formed() {
        assert_keys(FILES, "any help global read wraps looks yes look no", "");
        for line in ["read", "wraps", "looks"].into_iter().flat_map(|key| CATALOGUE.lines(key)) {
            assert!(!Form::new(first_word(line).1).is_malformed, "{line}");
        }
    }
}
