//! What kind of work a command does, from the programs in it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Gap, Report};
use crate::programs::{Call, Kind, Trait};
use crate::review::risk;
use crate::shell::{Definition, Definitions};
use crate::syntax::{Invocation, Script};
use crate::text::lists;

/// Tests of `find` that a new hard link would sway, and actions that write.
const NOT_WITH_LINKS: &str = "-links|-ctime|-cmin|-cnewer|-newerc*|-fprint*|-fls|-printf";

pub fn writes(call: &Call) -> bool {
    match call.name() {
        // Only in these loops does its script have nothing to do but edit.
        "perl" => call.has("-i") && call.has("-p|-n"),
        "find" if call.has("-fprintf") => true,
        "rsync" => !call.spares() && call.operands().next_back().is_some_and(|to| !is_remote(to)),
        _ => call.is(Trait::Writer) || (call.is(Trait::Helper) && call.may_replace()),
    }
}

pub fn is_remote(operand: &str) -> bool {
    operand.split('/').next().is_some_and(|start| start.contains(':'))
}

/// Whether a write to it is no change to a file.
pub fn is_stream(path: &str) -> bool {
    path == "/dev/null"
        || ["/dev/std", "/dev/fd/", "/dev/tty"].iter().any(|it| path.starts_with(it))
}

/// Whether it is an `awk`, or a `sed` that edits nothing, whose program may name files or commands.
pub fn writes_by_its_script(call: &Invocation) -> bool {
    let redirects = |code: &str| {
        let mut printed = code.split("print").skip(1).filter_map(|it| it.split([';', '}']).next());
        code.contains("system")
            || (code.contains("getline") && code.contains('|'))
            || printed.any(|statement| statement.contains(['>', '|']))
    };
    match call.name() {
        "awk" => call.has("-f|-E") || call.argument_texts().any(redirects),
        "sed" => !writes(call) && !script_only_edits(call),
        _ => false,
    }
}

/// Whether the script of a `sed` or a `perl` does nothing but change the text that it is given.
pub fn script_only_edits(call: &Call) -> bool {
    static SUBSTITUTIONS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let one = |d: &str| format!(r"(s|tr|y){d}(\\.|[^\\{d}])*{d}(\\.|[^\\{d}])*{d}[gimsxd]*");
        Regex::new(&format!(r"^((?:{}|{}|{})[; ]*)+$", one("/"), one(r"\|"), one("#"))).ok()
    });
    let mut scripts: Vec<_> = call.values("-e").map(|it| it.text.as_str()).collect();
    if call.name() == "perl" {
        scripts.extend(call.values("-E").map(|it| it.text.as_str()));
        // Code can stand inside a pattern or a replacement.
        let is_plain = |code: &&str| {
            !["(?{", "(??{", "@{", "${\\"].iter().any(|it| code.contains(it))
                && SUBSTITUTIONS.as_ref().is_some_and(|it| it.is_match(code))
        };
        return !scripts.is_empty() && scripts.iter().all(is_plain);
    }
    let first = call.operands().find(|it| !it.is_empty());
    scripts.extend(first.filter(|_| scripts.is_empty()));
    !call.has("-f") && risk::is_a_harmless_sed_script(&scripts.join("\n"))
}

/// Whether git is called, and nothing else that could change a file.
pub fn only_git_writes(script: &Script) -> bool {
    let only_reads = |call: &Invocation| {
        call.is(Trait::Helper)
            && !writes(call)
            && !writes_by_its_script(call)
            && (call.is_wrapper || !call.is(Trait::Shell))
    };
    script.calls("git")
        && !redirects_to_a_file(script)
        && script.invocations.iter().all(|call| call.program() == "git" || only_reads(call))
}

fn redirects_to_a_file(script: &Script) -> bool {
    script.written.iter().any(|file| !is_stream(&file.target.text))
}

/// Whether it changes files, and is made only of programs that work on files.
pub fn works_on_files(script: &Script) -> bool {
    let calls = || script.invocations.iter();
    !script.has_errors
        && !script.is_excessive
        && calls().all(|call| writes(call) || call.is(Trait::Helper))
        && (calls().any(|call| writes(call)) || redirects_to_a_file(script))
}

/// Whether its words show a file that it changes, whatever its other programs do.
pub fn names_files(script: &Script) -> bool {
    let mut calls = script.invocations.iter().filter(|call| !call.is_elsewhere);
    !script.is_excessive
        && (redirects_to_a_file(script) || calls.any(|call| writes(call) || call.may_replace()))
}

/// Whether it may change files that its words do not show.
pub fn may_change_unnamed_files(script: &Script) -> bool {
    script.invocations.iter().any(|call| {
        let is_the_shells = crate::manual::is_builtin(call.program(), call.dialect);
        !call.is_wrapper
            && !call.is_elsewhere
            && !is_the_shells
            && call.program() != "xchat"
            && !call.is(Trait::Helper)
            && !risk::only_reads(call, script)
    })
}

/// Whether it is worth saving for when it is typed. git guards the user's work unless it is told not to.
pub fn may_destroy(script: &Script, folder: &Path) -> bool {
    let destroys = |call: &Invocation| match call.scope() {
        "mkdir" | "touch" => false,
        "git-clean" => !call.has("-n"),
        "git-restore" => !call.has("-S") || call.has("-W"),
        "git-checkout" if call.of_kind(Kind::Mark).count() > 0 => true,
        "git-checkout" if !call.has("-f") => {
            call.operands().any(|it| it.contains(['*', '$']) || folder.join(it).exists())
        }
        "git-reset" | "git-switch" => call.has("--hard|--merge|-f|--discard-changes"),
        _ => writes(call) && !call.is_elsewhere,
    };
    redirects_to_a_file(script) || script.invocations.iter().any(destroys)
}

/// Whether all that it does to files is to add to their ends.
pub fn only_appends(script: &Script) -> bool {
    let appends = |call: &Invocation| call.name() == "tee" && call.has("-a");
    script.written.iter().all(|file| file.appends || is_stream(&file.target.text))
        && script.invocations.iter().all(|call| !writes(call) || appends(call))
}

fn minds_links(call: &Invocation) -> bool {
    call.of_kind(Kind::Option).any(|it| it.is_option(NOT_WITH_LINKS))
}

/// Whether no file is written in place, so that a hard link keeps its content.
fn only_unlinks(script: &Script) -> bool {
    let unlinks = |call: &Invocation| {
        let is_plain = call.words[0].text == call.name();
        call.is(Trait::Unlinker) && is_plain && !minds_links(call)
    };
    script.complete && !redirects_to_a_file(script) && script.invocations.iter().all(unlinks)
}

/// What a command's programs are known to do to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileUse {
    MayWrite,
    OnlyUnlinks,
    OnlyRenames,
}

pub fn file_use(script: &Script, report: &Report, definitions: &Definitions) -> FileUse {
    // Such a report names each file that is written into.
    if report.is_by_words
        && !report.gaps.iter().any(Gap::hides_files)
        && !script.invocations.iter().any(minds_links)
    {
        return FileUse::OnlyRenames;
    }
    // In the user's own shell, `rm` may be something that writes over a file first.
    let is_itself = |call: &Invocation| match definitions.get(call.program()) {
        Some(Definition::Alias(value) | Definition::GlobalAlias(value)) => {
            value.split(' ').next() == Some(call.program())
        }
        Some(Definition::Function(_)) => lists("cd ls grep", call.program()),
        None => true,
    };
    let deletes = |call: &Invocation| writes(call) && !lists("mv mkdir rmdir", call.program());
    match script.invocations.iter().any(deletes) {
        _ if !only_unlinks(script) || !script.invocations.iter().all(is_itself) => {
            FileUse::MayWrite
        }
        true => FileUse::OnlyUnlinks,
        false => FileUse::OnlyRenames,
    }
}

pub fn shreds(script: &Script) -> bool {
    script.invocations.iter().any(|call| call.is(Trait::Shredder))
}

/// What it does that is no change to files.
pub fn beyond_files(script: &Script) -> impl Iterator<Item = Gap> {
    script.invocations.iter().filter_map(|call| {
        let kinds = [
            (Trait::Network, Gap::Network),
            (Trait::Database, Gap::Database),
            (Trait::Processes, Gap::Processes),
            (Trait::Privileges, Gap::Privileges),
        ];
        kinds.into_iter().find(|(kind, _)| call.is(*kind)).map(|(_, gap)| gap)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Dialect;

    #[test]
    fn only_file_programs_are_previewed_unasked_and_only_unlinkers_get_hard_links() {
        for (line, on_files, unlinks) in [
            ("rm -r a && mv b c 2>/dev/null", true, true),
            ("find . -name '*.o' -print0 | xargs -0 rm", true, true),
            ("git -C a clean -fd", true, true),
            ("find . -links 1 -delete", true, false),
            (": >a; rm a", true, false),
            ("for f in *; do sed -i s/a/b/ \"$f\"; done", true, false),
            ("gzip a", true, false),
            ("git reset --hard", true, false),
            ("sed s/a/b/ f 2>/dev/null", false, false),
            ("rm a; make", false, false),
            ("sudo rm a", false, false),
            ("ssh host rm a", false, false),
            ("git push", false, false),
        ] {
            let script = Script::parse(line, Dialect::Bash);
            assert_eq!(
                (works_on_files(&script), only_unlinks(&script)),
                (on_files, unlinks),
                "{line}"
            );
        }
    }
}
