//! The names that this machine knows, for a repair to choose among.

use std::ops::Range;

use super::Inspector;
use super::arguments::{Role, Standing};
use super::programs::Program;
use super::shelf::Shelf;
use crate::os::paths;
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

impl Inspector {
    pub fn is_missing(&self, call: &Invocation, script: &Script) -> bool {
        self.program(call, script) == Program::Missing
    }

    pub fn alias(&self, name: &str) -> Option<&str> {
        self.definitions().alias(name)
    }

    /// The files on `PATH`, and the user's aliases and functions.
    pub fn program_names(&self) -> Vec<String> {
        // /bin is often /usr/bin again, and the largest folder of all.
        let mut dirs: Vec<_> =
            paths::program_dirs().filter_map(|dir| dir.canonicalize().ok()).collect();
        dirs.sort_unstable();
        dirs.dedup();
        let entries = dirs.iter().filter_map(|dir| dir.read_dir().ok()).flatten().flatten();
        let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
        files.chain(self.definitions().names().map(String::from)).collect()
    }

    pub fn vocabulary(&self, call: &Invocation, script: &Script) -> Vocabulary {
        let reading = self.read(call, script);
        let program = &reading.program;
        let path = if let Program::Installed(path) = program { Some(path.as_path()) } else { None };
        let mut shelf = Shelf::new(self.manuals(), call.program(), self.manual(call, program));
        let (mut known, mut doubted) = (Vocabulary::default(), Vec::new());
        for argument in &reading.arguments {
            let span = argument.span.clone();
            match argument.role {
                Role::Subcommand => drop(shelf.enter(&argument.text, path, call.dialect)),
                Role::Option(Standing::Lacking { .. }) => known.lacking.push(span),
                Role::Option(Standing::Unchecked) => doubted.push(span),
                _ => known.accepted.push(span),
            }
        }
        known.accepted.retain(|span| !doubted.contains(span) && !known.lacking.contains(span));
        known.options = shelf.option_names().map(String::from).collect();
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
