//! What a command means on this machine, what is wrong with it, and what it would do: all found
//! without running it.
//!
//! A [`Review`] parses its line once, and works each answer out when it is first asked for.

mod check;
mod explain;
mod machine;
mod meanings;
pub mod preview;
mod reading;
pub mod risk;
mod targets;

use std::cell::OnceCell;

pub use check::{Findings, ProblemKind};
pub use explain::{Explanation, Part, PartKind};
pub use machine::Machine;
pub use reading::Vocabulary;
use risk::Rating;

use crate::error::{Error, Result};
use crate::event::Observer;
use crate::syntax::{Script, pattern};

/// Each is looked up in a manual, and no person reads the report on more.
const MOST_WORDS: usize = 2000;

pub struct Review<'a> {
    pub machine: &'a Machine,
    line: String,
    script: Script,
    rating: OnceCell<Rating>,
    findings: OnceCell<Findings>,
}

impl<'a> Review<'a> {
    pub fn of(line: &str, machine: &'a Machine) -> Self {
        let (line, script) = (line.to_owned(), Script::parse(line, machine.dialect));
        Self { machine, line, script, rating: OnceCell::new(), findings: OnceCell::new() }
    }

    /// The same, but a line that is beyond reading is refused.
    pub fn within_limits(line: &str, machine: &'a Machine) -> Result<Self> {
        let review = Self::of(line, machine);
        review.limits().map(|()| review)
    }

    fn limits(&self) -> Result<()> {
        let words: usize = self.script.invocations.iter().map(|call| call.words.len()).sum();
        if self.script.is_excessive || words > MOST_WORDS { Err(too_long()) } else { Ok(()) }
    }

    pub fn line(&self) -> &str {
        &self.line
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    /// What the user's own shell makes of it, if aliases bear on that.
    pub fn spelt_out(&self) -> Option<Self> {
        meanings::spelt_out(self).map(|line| Self::of(&line, self.machine))
    }

    /// A line for each cluster, daemon or account that it would change.
    pub fn targets(&self) -> Vec<String> {
        targets::of(self.spelt_out().as_ref().unwrap_or(self).script())
    }

    /// The pattern in `[safety] deny` that forbids it.
    pub fn denied_by(&self) -> Option<&'a str> {
        pattern::first_match_in(&self.machine.safety.deny, &self.line, &self.script)
    }

    pub fn rating(&self) -> &Rating {
        self.rating.get_or_init(|| meanings::rate(self))
    }

    pub fn findings(&self, observer: &dyn Observer) -> Result<&Findings> {
        if let Some(findings) = self.findings.get() {
            return Ok(findings);
        }
        let findings = match self.limits() {
            Ok(()) => check::check(self, observer)?,
            Err(refusal) => Findings { problems: Vec::new(), unchecked: vec![refusal.message] },
        };
        Ok(self.findings.get_or_init(|| findings))
    }

    pub fn explanation(&self) -> Result<Explanation> {
        self.limits().map(|()| explain::explain(self))
    }
}

pub fn too_long() -> Error {
    Error::failed("the command is too long or too deeply nested to examine")
        .hint("Try its parts one at a time.")
}
