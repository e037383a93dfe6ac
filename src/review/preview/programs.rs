//! What kind of work a command does, from the programs in it.

use super::Gap;
use crate::shell::{Definition, Definitions};
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

const WRITERS: &str = "rm rmdir unlink mv cp ln install mkdir touch truncate tee chmod chown chgrp \
    rename dd split patch tar zip unzip gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd dos2unix";
/// These only choose, read or start. With a redirection they write, too.
const HELPERS: &str = "find xargs sed awk echo printf cat ls grep egrep fgrep rg fd sort uniq cut \
    tr head tail tac rev wc paste comm cmp diff jq seq date stat file basename dirname realpath \
    readlink pwd mktemp base64 iconv expand fold nl column md5sum sha256sum test [ [[ true false : \
    cd read set shopt setopt local continue break exit string math path print command env sh bash";
const GIT_WRITERS: &str = "reset checkout restore switch clean rm mv";
/// These take a name away from a file, and neither write to it nor mind its other names.
const UNLINKERS: &str = "rm rmdir unlink mv mkdir find xargs cd echo printf ls grep test [ [[ true";
/// Tests of `find` that a new hard link would sway, and actions that write.
const NOT_WITH_LINKS: &str = "-links -ctime -cmin -cnewer -newerc -fprint -fls -printf";
/// Whoever runs these wants no copy to be left.
const SHREDDERS: &str = "shred srm wipe";

const NETWORK: &str =
    "curl wget ssh scp sftp nc ftp aws az gcloud gh kubectl helm terraform rclone";
const DATABASES: &str = "psql mysql mariadb mongo mongosh redis-cli dropdb createdb pg_restore";
const PROCESSES: &str = "pkill killall pgrep pidof ps fuser lsof systemctl service launchctl docker \
    podman tmux";
const PRIVILEGES: &str = "sudo doas su pkexec mount umount reboot shutdown";

/// The word after git's own options.
pub fn git_verb(call: &Invocation) -> Option<&str> {
    let mut words = call.argument_texts().filter(|_| call.program() == "git");
    loop {
        match words.next()? {
            "-C" | "-c" => drop(words.next()),
            option if option.starts_with('-') => {}
            verb => return Some(verb),
        }
    }
}

pub fn writes(call: &Invocation) -> bool {
    match call.program() {
        "sed" => call.has_option("iI", &["in-place"]),
        "perl" => call.has_option("i", &[]) && call.has_option("pn", &[]),
        "awk" => call.has_argument("inplace"),
        "sort" | "iconv" => call.has_option("o", &["output"]),
        "find" => {
            call.argument_texts().any(|text| text == "-delete" || text.starts_with("-fprint"))
        }
        "git" => git_verb(call).is_some_and(|verb| lists(GIT_WRITERS, verb)),
        program => lists(WRITERS, program),
    }
}

/// Whether it is an `awk` whose program may name files or commands of its own.
pub fn writes_by_its_script(call: &Invocation) -> bool {
    let redirects = |code: &str| {
        let mut printed = code.split("print").skip(1).filter_map(|it| it.split([';', '}']).next());
        code.contains("system") || printed.any(|statement| statement.contains(['>', '|']))
    };
    call.program() == "awk" && call.argument_texts().any(redirects)
}

/// Whether git is called, and nothing else that could change a file.
pub fn only_git_writes(script: &Script) -> bool {
    let only_reads = |call: &Invocation| {
        is_helper(call)
            && !writes(call)
            && !writes_by_its_script(call)
            && (call.is_wrapper || !lists("sh bash", call.program()))
    };
    script.calls("git")
        && !redirects_to_a_file(script)
        && script.invocations.iter().all(|call| call.program() == "git" || only_reads(call))
}

pub fn is_helper(call: &Invocation) -> bool {
    lists(HELPERS, call.program())
        || git_verb(call).is_some_and(|verb| lists("ls-files diff grep show status log", verb))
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
        && calls().all(|call| writes(call) || is_helper(call))
        && (calls().any(writes) || redirects_to_a_file(script))
}

/// Whether no file is written in place, so that a hard link keeps its content.
fn only_unlinks(script: &Script) -> bool {
    let minds_links = |text: &str| NOT_WITH_LINKS.split(' ').any(|option| text.starts_with(option));
    let unlinks = |call: &Invocation| {
        (lists(UNLINKERS, &call.words[0].text) || git_verb(call) == Some("clean"))
            && !call.argument_texts().any(minds_links)
    };
    script.complete && !redirects_to_a_file(script) && script.invocations.iter().all(unlinks)
}

/// What a command's programs are known to do to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Habits {
    MayWrite,
    OnlyUnlinks,
    OnlyRenames,
}

pub fn habits(script: &Script, dialect: Dialect) -> Habits {
    // In the user's own shell, `rm` may be something that writes over a file first.
    let definitions = Definitions::load(dialect);
    let is_itself = |call: &Invocation| match definitions.get(call.program()) {
        Some(Definition::Alias(value)) => value.split(' ').next() == Some(call.program()),
        Some(Definition::Function) => lists("cd ls grep", call.program()),
        None => true,
    };
    let deletes = |call: &Invocation| writes(call) && !lists("mv mkdir rmdir", call.program());
    match script.invocations.iter().any(deletes) {
        _ if !only_unlinks(script) || !script.invocations.iter().all(is_itself) => Habits::MayWrite,
        true => Habits::OnlyUnlinks,
        false => Habits::OnlyRenames,
    }
}

pub fn shreds(script: &Script) -> bool {
    script.invocations.iter().any(|call| lists(SHREDDERS, call.program()))
}

/// What it does that is no change to files.
pub fn beyond_files(script: &Script) -> impl Iterator<Item = Gap> {
    script.invocations.iter().filter_map(|call| match call.program() {
        _ if git_verb(call).is_some_and(|verb| lists("push pull fetch", verb)) => {
            Some(Gap::Network)
        }
        program if lists(NETWORK, program) => Some(Gap::Network),
        program if lists(DATABASES, program) => Some(Gap::Database),
        program if lists(PROCESSES, program) || program == "kill" => Some(Gap::Processes),
        program if lists(PRIVILEGES, program) => Some(Gap::Privileges),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
