//! Which private file a command of the model's would read, as far as its words show.

use std::path::{Path, PathBuf};

use crate::os::private_files::{is_private, leads_to_private};
use crate::os::{fs, paths};
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

/// A larger tree is taken to hold one.
const MOST_LOOKED_AT: usize = 20_000;
/// These print names and sizes, and no content.
const ONLY_NAME: &str =
    "ls stat du df file wc test [ [[ tree echo printf readlink realpath dirname basename cd";

/// `template` is the user's own part of the line, whose words they have chosen.
pub fn private_file(line: &str, template: &str, root: &Path) -> Option<String> {
    let script = Script::parse(line, Dialect::Bash);
    let feeds_names = script.calls("xargs");
    let reading = script.invocations.iter().filter(|call| {
        let only_names =
            lists(ONLY_NAME, call.program()) || (call.program() == "find" && !call.is_wrapper);
        feeds_names || !only_names
    });
    let reading: Vec<_> = reading.collect();
    if reading.is_empty() && !line.contains('<') {
        return None;
    }
    // Splitting the line too finds the files of redirections, and those in `--file=NAME` and `HEAD:NAME`.
    let pieces = line.split(|c: char| c.is_whitespace() || "<>=:;|&()'\"".contains(c));
    let words = script.invocations.iter().flat_map(Invocation::argument_texts);
    let words: Vec<_> =
        words.chain(pieces).filter(|word| !template.contains(word) && !word.is_empty()).collect();
    let moves = script.invocations.iter().filter(|call| lists("cd pushd", call.program()));
    let mut folders = vec![root.to_owned()];
    for call in moves {
        let target = place(call.operands().next().unwrap_or("~"), &folders[folders.len() - 1]);
        folders.push(target);
    }
    let mut named: Vec<_> =
        folders.iter().flat_map(|it| words.iter().flat_map(|word| expanded(word, it))).collect();
    if let Some(file) = named.iter().find(|path| leads_to_private(path)) {
        return Some(file.display().to_string());
    }
    if !reading.iter().any(|call| descends(call)) || !template.is_empty() {
        return line.contains("HISTFILE").then(|| "the shell's history".to_owned());
    }
    // With no path after its pattern, a search takes the folder that it runs in.
    let names_no_file =
        |call: &&Invocation| !call.positional().skip(1).any(|it| place(it, root).exists());
    if reading.iter().copied().filter(|call| descends(call)).any(|call| names_no_file(&call)) {
        named.extend(folders);
    }
    named.iter().find_map(|top| private_below(top)).map(|path| path.display().to_string())
}

fn place(word: &str, folder: &Path) -> PathBuf {
    let word =
        ["$HOME", "${HOME}"].iter().fold(word.to_owned(), |word, home| word.replace(home, "~"));
    let path = folder.join(paths::expand_home(&word));
    if word.contains("..") { fs::resolve(&path).unwrap_or(path) } else { path }
}

/// The files that a word names, as a path or as a pattern.
fn expanded(word: &str, folder: &Path) -> Vec<PathBuf> {
    let options = glob::MatchOptions { require_literal_leading_dot: false, ..Default::default() };
    let path = place(word, folder);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let matches =
        word.contains(['*', '?', '[']).then(|| glob::glob_with(&path.to_string_lossy(), options));
    let is_hidden = |found: &PathBuf| {
        found.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
    };
    let found = matches.into_iter().flatten().flatten().flatten().take(MOST_LOOKED_AT);
    let found = found.filter(|found| name.starts_with('.') || !is_hidden(found));
    found.chain(path.exists().then(|| path.clone())).collect()
}

fn descends(call: &Invocation) -> bool {
    call.is_among("find rg ag ack xargs git-grep")
        || (call.is_among("grep zgrep diff") && call.has("-r|-R|--recursive|-d=recurse"))
}

fn private_below(top: &Path) -> Option<PathBuf> {
    let walk =
        walkdir::WalkDir::new(top).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let mut entries = walk.flatten().enumerate();
    let (count, entry) =
        entries.find(|(count, it)| *count >= MOST_LOOKED_AT || is_private(it.path()))?;
    Some(if count < MOST_LOOKED_AT { entry.into_path() } else { top.to_owned() })
}
