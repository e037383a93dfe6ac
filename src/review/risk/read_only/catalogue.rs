//! The embedded lists of reading commands. `docs/risk.md` has the format.

use std::sync::LazyLock;

use super::form::Form;
use crate::syntax::{Invocation, Script};
use crate::text::entries::{entries, first_word};
use crate::text::lists;

const FILES: &[&str] = &[
    include_str!("../reads/files.reads"),
    include_str!("../reads/system.reads"),
    include_str!("../reads/tools.reads"),
];

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::load);

#[derive(Default)]
pub struct Catalogue {
    harmless: Vec<&'static str>,
    helpful: Vec<&'static str>,
    /// Programs, with the options that may stand before their verbs.
    globals: Vec<(&'static str, &'static str)>,
    /// Programs, with a form that is parsed only when one of them is used.
    forms: Vec<(&'static str, &'static str)>,
    /// Likewise, for the words that come before another command.
    wrappers: Vec<(&'static str, &'static str)>,
}

impl Catalogue {
    fn load() -> Self {
        let mut catalogue = Self::default();
        for (keyword, rest) in FILES.iter().copied().flat_map(entries) {
            match keyword {
                "any" => catalogue.harmless.push(rest),
                "help" => catalogue.helpful.push(rest),
                "global" => catalogue.globals.push(first_word(rest)),
                "read" => catalogue.forms.push(first_word(rest)),
                "wraps" => catalogue.wrappers.push(first_word(rest)),
                // Examples are for the tests, which also reject any other keyword.
                _ => {}
            }
        }
        catalogue
    }

    /// No option or operand makes the program write.
    pub fn is_always_harmless(&self, program: &str) -> bool {
        self.harmless.iter().any(|programs| lists(programs, program))
    }

    pub fn lists_wrapper(&self, own: &Invocation, script: &Script) -> bool {
        entries_for(own.program(), &self.wrappers).any(|form| Form::new(form).fits(own, "", script))
    }

    pub fn lists_form_of(&self, call: &Invocation, script: &Script) -> bool {
        let program = call.program();
        let asks_for_help =
            matches!(call.arguments(), [only] if lists("--help --version", &only.text));
        if asks_for_help && self.helpful.iter().any(|programs| lists(programs, program)) {
            return true;
        }
        let globals = entries_for(program, &self.globals).next().unwrap_or_default();
        entries_for(program, &self.forms).any(|form| Form::new(form).fits(call, globals, script))
    }
}

fn entries_for(
    program: &str,
    table: &[(&str, &'static str)],
) -> impl Iterator<Item = &'static str> {
    let own = table.iter().filter(move |(names, _)| names.split('|').any(|name| name == program));
    own.map(|(_, entry)| *entry)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::risk::{Level, rate_example};

    #[test]
    fn each_example_is_proved_or_refused() {
        let mut wrong = Vec::new();
        for (keyword, rest) in FILES.iter().copied().flat_map(entries) {
            assert!(lists("any help global read wraps yes no", keyword), "{keyword}");
            let is_read = || rate_example(rest).level == Level::Read;
            if lists("yes no", keyword) && is_read() != (keyword == "yes") {
                wrong.push(format!("{keyword} {rest}"));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn every_form_is_well_formed() {
        for (programs, form) in CATALOGUE.forms.iter().chain(&CATALOGUE.wrappers) {
            assert!(!Form::new(form).is_malformed, "{programs} {form}");
        }
    }
}
