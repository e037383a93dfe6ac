//! The names that this machine knows, for a repair to choose among.

use std::ops::Range;

use super::Standing;
use crate::programs::Kind;
use crate::review::Machine;
use crate::syntax::{Invocation, Script};

/// What the manuals say of one invocation's options.
#[derive(Default)]
pub struct Vocabulary {
    /// Every option that it could take.
    pub options: Vec<String>,
    /// The words with an option that the manuals rule out.
    pub lacking: Vec<Range<usize>>,
    /// The words that they account for, or that are not the program's own options.
    pub accepted: Vec<Range<usize>>,
}

impl Machine {
    pub fn vocabulary(&self, call: &Invocation, script: &Script) -> Vocabulary {
        let reading = self.read(call, script);
        let (mut known, mut doubted) = (Vocabulary::default(), Vec::new());
        for argument in reading.arguments {
            match (argument.kind, argument.standing) {
                (Kind::Option, Standing::Lacking { .. }) => known.lacking.push(argument.span),
                (Kind::Option, Standing::Unchecked) => doubted.push(argument.span),
                _ => known.accepted.push(argument.span),
            }
        }
        known.accepted.retain(|span| !doubted.contains(span) && !known.lacking.contains(span));
        known.options = reading.pages.option_names().map(String::from).collect();
        known
    }

    /// The subcommands in the program's manual that are `wanted`, which is asked first as it is cheaper.
    pub fn subcommands(
        &self,
        call: &Invocation,
        script: &Script,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<String> {
        let Some(manual) = self.manual(call, &self.program(call, script)) else {
            return Vec::new();
        };
        let usage = manual.page.synopsis().collect::<Vec<_>>().join(" ").to_lowercase();
        // The commands of an editor or a pager are typed inside it, so its usage names none.
        let is_command = |name: &str| match usage.contains("command") {
            true => manual.page.part(name, |at| at.contains("COMMAND")).is_some(),
            false => usage.contains(&format!("| {name} ")),
        };
        let mut names = manual.page.tag_names();
        names.retain(|name| {
            name.starts_with(|c: char| c.is_ascii_lowercase()) && wanted(name) && is_command(name)
        });
        names
    }
}
