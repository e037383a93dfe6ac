//! Whether a request wants something done, and whether a command does something.

use super::{Answer, System};
use crate::review::risk::{self, Level, Surroundings};
use crate::syntax::Script;
use crate::text::lists;

const QUESTIONS: &str = "is are was were has have did does should will which what what's whats who when where why \
    show display list print view see tell check find search";
/// How a `does` line starts if the command only looks. Many do that cannot be proved to.
const LOOKING: &str = "Prints Lists Shows Counts Tells Searches Looks Describes Follows Pings Compares \
    Checks Reports Summarises Traces Tests Finds Draws Guesses";

/// Whether the request wants to know something, and not to have it done.
pub fn only_asks(request: &str) -> bool {
    let lower = request.to_lowercase().replace('’', "'");
    let words: Vec<_> = lower.split_whitespace().filter(|word| *word != "please").collect();
    let has =
        |first, second| words.windows(2).any(|pair| pair[0] == first && lists(second, pair[1]));
    let asks_how = has("how", "to do can") || has("command", "to that for");
    let opens_so = match words[..] {
        ["can" | "could" | "may" | "do", "i" | "we", ..] => true,
        ["check", "out", ..] | ["will", "you", ..] | [] => false,
        // "find the logs and delete them"
        ["find" | "search", ..] => !words.contains(&"and"),
        [first, ..] => lists(QUESTIONS, first),
    };
    opens_so && !asks_how
}

/// Whether the request says where to keep what it asks to see.
pub fn saves(request: &str) -> bool {
    request.split_whitespace().skip(1).any(|word| lists("save write store to into", word))
}

impl Answer {
    pub(super) fn level(&self, system: &System<'_>) -> Level {
        let nowhere = Surroundings { working_dir: "/nowhere".into(), home: None };
        risk::rate(&self.command, &Script::parse(&self.command, system.dialect), &[], &nowhere)
            .level
    }

    pub(super) fn acts(&self, system: &System<'_>) -> bool {
        let verb = self.explanation.split(' ').next().unwrap_or_default();
        (!lists(LOOKING, verb) || self.redirects()) && self.level(system) > Level::Read
    }

    pub(super) fn redirects(&self) -> bool {
        self.command.contains(" > ")
    }
}
