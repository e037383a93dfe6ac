//! A command that empties a file before it has read it, as `sort a > a` does.

use super::Surroundings;
use super::step::{Step, Walk};
use crate::programs::{Argument, Kind, Role, Trait};
use crate::syntax::{Invocation, Script};

/// Files that one command is held against, so that the time grows in step with the line.
const MOST_OUTPUTS: usize = 16;

/// The first such file, as it is written.
pub fn first_emptied(script: &Script, at: &Surroundings) -> Option<String> {
    Walk::new(script, at, 0).steps().find_map(emptied)
}

pub(super) fn emptied(step: Step<'_>) -> Option<String> {
    let call = step.call;
    let redirected = call.emptied.iter().filter_map(|index| step.script.written.get(*index));
    let redirected = redirected.map(|file| (file.position, file.target.text.as_str()));
    let own = call.in_roles(&[Role::Writes]).filter(|_| !call.is(Trait::ReadsFirst));
    let mut outputs =
        redirected.chain(own.map(|it| (step.position, it.value()))).take(MOST_OUTPUTS);
    let is_input = |(position, name): &(usize, &str)| {
        let path = step.resolve_at(*position, name);
        let reads_it = |reader: &Invocation| {
            // Of a program that the spec does not describe, only the disk can say what is a file.
            let is_read = |argument: &&Argument| match argument.role {
                Role::Reads | Role::Script | Role::Edits => true,
                Role::Any => argument.kind == Kind::Operand && path.is_file(),
                _ => false,
            };
            let named = reader.arguments.iter().filter(|it| step.resolve(it.value()) == path);
            (!reader.is_elsewhere && named.into_iter().any(|it| is_read(&it)))
                || reader.input_files.iter().any(|file| step.resolve(&file.text) == path)
        };
        *name != "-" && !path.starts_with("/dev") && step.upstream().chain([call]).any(reads_it)
    };
    outputs.find(is_input).map(|(_, name)| name.to_owned())
}
