//! What kind of work a command does, from the programs in it.

use super::Gap;
use crate::programs::{Call, Kind, Trait};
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
        _ => call.is(Trait::Writer) || (call.is(Trait::Helper) && call.may_replace()),
    }
}

/// Whether it is an `awk` whose program may name files or commands of its own.
pub fn writes_by_its_script(call: &Invocation) -> bool {
    let redirects = |code: &str| {
        let mut printed = code.split("print").skip(1).filter_map(|it| it.split([';', '}']).next());
        code.contains("system") || printed.any(|statement| statement.contains(['>', '|']))
    };
    call.name() == "awk" && call.argument_texts().any(redirects)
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
    let is_stream = |to: &str| to == "/dev/null" || to.starts_with("/dev/std");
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

/// Whether no file is written in place, so that a hard link keeps its content.
fn only_unlinks(script: &Script) -> bool {
    let unlinks = |call: &Invocation| {
        let is_plain = call.words[0].text == call.name();
        call.is(Trait::Unlinker)
            && is_plain
            && !call.of_kind(Kind::Option).any(|it| it.is_option(NOT_WITH_LINKS))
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

pub fn file_use(script: &Script, definitions: &Definitions) -> FileUse {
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
