//! Which files a command replaces, removes or adds to.

use std::path::Path;

use super::Step;
use super::rulebook::RULEBOOK;
use crate::review::risk::{paths, variables};
use crate::syntax::Invocation;
use crate::text::lists;

/// How many of a variable's values are tried.
const MAX_VALUES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// What the file held is overwritten, edited, moved away or deleted.
    Replace,
    Append,
}

pub fn touches(step: Step<'_>, change: Change, list: &str) -> bool {
    let (made, files) = changed_files(step.call);
    let spellings = files.iter().flat_map(|file| spellings(file, step));
    made == change
        && spellings
            .map(|file| paths::resolve(&file, step.folder, step.at))
            .any(|path| is_listed(&path, list, step))
}

/// Whether an operand is one of the listed folders, or everything in it.
pub fn targets(step: Step<'_>, list: &str) -> bool {
    // The mode or the owner comes first, and is no path.
    let has_setting = lists("chmod chown chgrp", step.call.program())
        && !step.call.has_option("rwx", &["reference"]);
    let operands = step.call.operands().skip(usize::from(has_setting));
    let operands = operands.take(if step.call.program() == "mv" { 1 } else { usize::MAX });
    let folders = operands.flat_map(|operand| spellings(operand, step));
    folders
        .map(|folder| paths::place(&folder, step.folder, step.at))
        .any(|path| is_listed(&path, list, step))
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

fn changed_files(call: &Invocation) -> (Change, Vec<String>) {
    let operands = || call.operands().map(String::from);
    let files = match call.program() {
        ">>" => return (Change::Append, operands().collect()),
        "tee" | "sponge" if call.has_option("a", &["append"]) => {
            return (Change::Append, operands().collect());
        }
        ">" | "tee" | "sponge" | "truncate" | "rm" | "unlink" | "shred" => operands().collect(),
        "sed" | "gsed" | "perl" | "ruby" | "yq"
            if call.has_option("i", &["in-place", "inplace"]) =>
        {
            // The first operand is the script, which may well look like a path.
            operands().skip(usize::from(operands().count() > 1)).filter(|f| !f.is_empty()).collect()
        }
        "awk" | "gawk" if call.has_argument("inplace") => operands().skip(2).collect(),
        "cp" | "mv" if call.has_option("n", &["no-clobber"]) => Vec::new(),
        "install" if call.has_option("d", &["directory"]) => Vec::new(),
        "ln" if !call.has_option("f", &["force"]) => Vec::new(),
        "rsync" if call.has_option("n", &[]) => Vec::new(),
        "cp" | "install" | "ln" | "rsync" | "scp" => destinations(call),
        "mv" => {
            let sources = operands().take(operands().count().saturating_sub(1));
            sources.chain(destinations(call)).collect()
        }
        "dd" => operands().filter_map(|word| Some(word.strip_prefix("of=")?.to_owned())).collect(),
        "curl" | "sort" | "gpg" => option_values(call, 'o', "--output"),
        "wget" => option_values(call, 'O', "--output-document"),
        "ssh-keygen" if !call.upstream.is_empty() || call.input.is_some() => {
            // It asks before it overwrites a key, unless its input answers for the user.
            option_values(call, 'f', "--file")
                .into_iter()
                .filter(|_| call.has_option("t", &[]))
                .collect()
        }
        _ => Vec::new(),
    };
    (Change::Replace, files)
}

/// The last operand as a file and, since it may be a folder, each source's name inside it.
fn destinations(call: &Invocation) -> Vec<String> {
    let mut sources: Vec<_> = call.operands().collect();
    let named_folder = option_values(call, 't', "--target-directory")
        .pop()
        .filter(|_| !lists("rsync scp", call.program()));
    let Some(target) = named_folder.or_else(|| sources.pop().map(String::from)) else {
        return Vec::new();
    };
    let inside = sources.iter().map(|source| format!("{target}/{}", file_name(source)));
    inside.chain([target.clone()]).collect()
}

fn option_values(call: &Invocation, short: char, long: &str) -> Vec<String> {
    let is_short =
        |text: &str| text.starts_with('-') && !text.starts_with("--") && text.ends_with(short);
    let pairs = call.argument_texts().zip(call.argument_texts().skip(1));
    let separate = pairs.filter(|(option, _)| *option == long || is_short(option));
    let attached = call.options().filter_map(|option| option.strip_prefix(long)?.strip_prefix('='));
    separate.map(|(_, value)| value).chain(attached).map(String::from).collect()
}
