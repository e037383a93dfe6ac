//! Keeping what walks a tree out of the folders in which its history is kept.

use std::path::Path;

use super::System;
use crate::os::paths::{self, VERSION_CONTROL};
use crate::syntax::quote;

const MOST_LOOKED_AT: usize = 2000;

/// Those that are below `place`, or may be, if it is too large to look through.
pub fn folders_below(place: &Path) -> Vec<String> {
    let mut bare = std::collections::BTreeSet::new();
    let (mut found, mut open, mut seen) =
        (Vec::new(), std::collections::VecDeque::from([place.to_owned()]), 0);
    while let Some(folder) = open.pop_front().filter(|_| seen < MOST_LOOKED_AT) {
        found.extend(
            VERSION_CONTROL.iter().filter(|name| folder.join(name).symlink_metadata().is_ok()),
        );
        for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_LOOKED_AT) {
            seen += 1;
            let is_history = VERSION_CONTROL.iter().any(|name| entry.file_name() == *name);
            if !is_history && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                match paths::is_git_store(&entry.path()) {
                    true => _ = bare.insert(entry.file_name().to_string_lossy().into_owned()),
                    false => open.push_back(entry.path()),
                }
            }
        }
    }
    let may_be_there =
        |name: &str| seen >= MOST_LOOKED_AT && paths::find_program(&name[1..]).is_some();
    let usual = VERSION_CONTROL.into_iter().filter(|it| found.contains(it) || may_be_there(it));
    let suffixed = may_be_there(".git").then(|| "?*.git".to_owned());
    usual.map(String::from).chain(bare).chain(suffixed).collect()
}

/// The folders that a `command` which walks `place` must leave out, since it does not name them.
/// One that `changes` files may be run again elsewhere, so it never enters `.git`.
pub fn spared(place: &str, command: &str, changes: bool, system: &System<'_>) -> Vec<String> {
    let place = shlex::split(place).unwrap_or_default().concat();
    let mut found = (system.version_control_below)(&paths::expand_home(&place));
    if changes && found.iter().all(|name| name != ".git") {
        found.insert(0, ".git".into());
    }
    found.retain(|name| !command.split([' ', '/', '\'', '"', '=']).any(|word| word == name));
    found
}

/// The tests for `find`. `-prune` would be quicker, but `-delete` does not go with it.
pub fn find_tests(folders: &[String], may_match_itself: impl Fn(&str) -> bool) -> Vec<String> {
    let tests = |name: &String| {
        let itself = may_match_itself(name).then(|| format!("! -name {}", quote(name)));
        itself.into_iter().chain([format!("! -path {}", quote(&format!("*/{name}/*")))])
    };
    folders.iter().flat_map(tests).collect()
}

/// A built-in recipe's command, with those folders left out if it searches or empties a tree.
pub fn sparing(command: String, system: &System<'_>) -> String {
    let last = shlex::split(&command).and_then(|mut words| words.pop()).unwrap_or_default();
    if let Some(rest) = command.strip_prefix("grep -r") {
        let folders = spared(&quote(&last), &last, false, system);
        let options: String =
            folders.iter().map(|name| format!("--exclude-dir={} ", quote(name))).collect();
        format!("grep {options}-r{rest}")
    } else if let Some(place) =
        command.strip_prefix("find ").and_then(|it| it.strip_suffix(" -mindepth 1 -delete"))
    {
        let tests = find_tests(&spared(place, &command, true, system), |_| true);
        [vec![format!("find {place} -mindepth 1")], tests, vec!["-delete".into()]]
            .concat()
            .join(" ")
    } else {
        command
    }
}
