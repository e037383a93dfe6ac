//! Which files a command replaces, removes or adds to.

use std::path::Path;
use std::time::Duration;

use super::Step;
use super::rulebook::RULEBOOK;
use crate::event::Silent;
use crate::os::git::Repository;
use crate::os::process::unattended;
use crate::programs::{Argument, Call, Kind, Role, Trait};
use crate::review::risk::{paths, variables};

/// How many of a variable's values are tried.
const MAX_VALUES: usize = 16;
/// How many of a command's files are looked for on the disk.
const MAX_LOOKED_FOR: usize = 256;
const GIT_PATIENCE: Duration = Duration::from_secs(1);

/// Whether a file in one of these roles is on the named list.
pub fn touches(step: Step<'_>, roles: &[Role], list: &str) -> bool {
    let spellings = files(step, roles).into_iter().flat_map(|file| spellings(&file, step));
    spellings.into_iter().any(|file| is_listed(&step.resolve(&file), list, step))
}

/// Whether it works on one of the listed folders, or on everything in it.
pub fn targets(step: Step<'_>, list: &str) -> bool {
    let operands = step.call.in_roles(&[Role::Marks, Role::Moves, Role::Reads]);
    let mut folders = operands.flat_map(|operand| spellings(&operand.text, step));
    folders.any(|folder| is_listed(&paths::place(&folder, step.folder, step.at), list, step))
}

fn is_listed(path: &Path, list: &str, step: Step<'_>) -> bool {
    RULEBOOK.lists_path(list, &paths::abbreviated(path, step.at))
}

/// What a path may stand for, once its braces and its first variable are expanded.
fn spellings(path: &str, step: Step<'_>) -> Vec<String> {
    let mut spellings = paths::brace_alternatives(path);
    if let Some((before, name, after)) = variables::split(path) {
        let values = variables::values(name, step.script).take(MAX_VALUES);
        spellings.extend(values.map(|value| [before, &value.text, after].concat()));
    }
    spellings
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// The files in these roles, under each reading. Since one that receives may be a folder, each
/// source's name inside it counts too.
fn files(step: Step<'_>, roles: &[Role]) -> Vec<String> {
    let is_answered = !step.call.upstream.is_empty() || step.call.input.is_some();
    let mut files = Vec::new();
    if step.call.in_roles(roles).next().is_none()
        || (step.call.is(Trait::AsksFirst) && !is_answered)
    {
        return files;
    }
    let others: Vec<_> = step.call.other_readings().collect();
    let is_whole = |call: &&Call| call.operands().count() > 1;
    for call in [&**step.call].into_iter().chain(others.iter().filter(is_whole)) {
        let spares = call.spares();
        for file in call.in_roles(roles).filter(|it| !spares || it.role != Role::Receives) {
            let is_source =
                |it: &&Argument| file.role == Role::Receives && it.role != Role::Receives;
            let sources = call.of_kind(Kind::Operand).filter(is_source);
            files.extend(sources.map(|it| format!("{}/{}", file.value(), file_name(&it.text))));
            files.push(file.value().to_owned());
        }
    }
    files
}

/// It puts something in the place of a file that is there, and that no earlier step has named.
pub fn overwrites(step: Step<'_>) -> bool {
    let is_lost = |file: &String| {
        let path = step.resolve(file);
        let earlier = step.earlier().filter(|it| !it.is_wrapper);
        let mut named = earlier.flat_map(|it| &it.arguments).take(MAX_LOOKED_FOR);
        path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
            && !named.any(|argument| step.resolve(argument.value()) == path)
    };
    !step.call.is_elsewhere
        && files(step, &[Role::Receives]).iter().take(MAX_LOOKED_FOR).any(is_lost)
}

/// An operand of git's is no branch but a path, with edits that are not committed.
pub fn names_edited_file(step: Step<'_>) -> bool {
    let moves = step.call.in_roles(&[Role::Enters]);
    let folder =
        moves.fold(step.folder.to_owned(), |from, to| paths::resolve(&to.text, &from, step.at));
    let names = step.call.operands().take(MAX_LOOKED_FOR);
    let mut paths: Vec<_> = names.filter(|name| folder.join(name).exists()).collect();
    let repository = paths.first().and_then(|_| Repository::around(&folder));
    let branches = repository.iter().flat_map(|it| it.refs("heads")).collect::<Vec<_>>();
    paths.retain(|name| !branches.iter().any(|branch| branch == name));
    let are_as_committed = || {
        let mut git = repository.as_ref()?.git()?;
        git.current_dir(&folder).args(["diff", "--quiet", "--no-ext-diff", "--no-textconv"]);
        git.args(["--ignore-submodules", "--"]).args(&paths);
        Some(unattended::run(git, GIT_PATIENCE, &Silent).ok()?.exit == Some(0))
    };
    !step.call.is_elsewhere && !paths.is_empty() && are_as_committed() != Some(true)
}
