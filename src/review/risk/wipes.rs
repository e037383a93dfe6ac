//! The few things that not even `--yes` agrees to: wiping `/`, the home folder or a disk, and fork bombs.

use std::path::Path;

use super::danger::{is_disk_tool, is_recursive_rm};
use super::paths::{brace_alternatives, normalize, place};
use super::{Reason, Surroundings};
use crate::syntax::{Invocation, Script};

const SYSTEM_DIRS: &[&str] = &[
    "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/sbin", "/usr", "/var", "/Users", "/System",
];
const DISK_NAMES: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "loop", "mapper/",
    "root", "nbd", "block/", "ada", "da0", "da1",
];

/// Parts of a `find` expression that do not narrow what it finds by much.
const BROAD_FIND_WORDS: &[&str] = &[
    "-delete",
    "-depth",
    "-mindepth",
    "-xdev",
    "-mount",
    "-type",
    "-print",
    "-print0",
    "-L",
    "-H",
    "-P",
];

pub fn reasons(script: &Script, at: &Surroundings) -> Vec<Reason> {
    let calls = &script.invocations;
    let is_bomb =
        |call: &Invocation| call.is_concurrent && call.function.as_deref() == Some(call.program());
    let writes_disk = script.written.iter().any(|file| is_disk(&file.target.text))
        || calls.iter().any(overwrites_disk);
    [
        (calls.iter().any(is_bomb), "fork-bomb", "starts processes until the machine stalls"),
        (writes_disk, "disk-write", "writes over a disk and all that is on it"),
        (deletes_everything(script, at), "wipe", "deletes the system or your whole home folder"),
    ]
    .into_iter()
    .filter(|(applies, ..)| *applies)
    .map(|(_, rule, message)| Reason { rule, message: message.to_owned(), safer: None })
    .collect()
}

fn is_disk(path: &str) -> bool {
    let path = normalize(Path::new(path));
    let name = path.strip_prefix("/dev").ok().and_then(Path::to_str);
    name.is_some_and(|name| {
        name.starts_with('$') || DISK_NAMES.iter().any(|disk| name.starts_with(disk))
    })
}

fn overwrites_disk(call: &Invocation) -> bool {
    match call.program() {
        "dd" | "dcfldd" => call.operands().filter_map(|word| word.strip_prefix("of=")).any(is_disk),
        "cp" | "ddrescue" => call.operands().skip(1).any(is_disk),
        "tar"
            if call.operands().next().is_some_and(|mode| mode.starts_with('c'))
                || call.has_option("c", &[]) =>
        {
            call.operands().any(is_disk)
        }
        "tee" | "shred" | "curl" | "wget" => call.operands().any(is_disk),
        _ => is_disk_tool(call) && call.operands().any(is_disk),
    }
}

fn deletes_everything(script: &Script, at: &Surroundings) -> bool {
    // A `cd` may fail or sit in a subshell, so every folder that came before stays a candidate.
    let mut folders = vec![at.working_dir.clone()];
    for call in &script.invocations {
        let folder = folders.last().cloned().unwrap_or_default();
        if matches!(call.program(), "cd" | "pushd") && folders.len() < 32 {
            folders.push(place(call.operands().next().unwrap_or("~"), &folder, at));
        }
        let is_vital = |target: &str| {
            // Only a `cd` before it makes a relative path such as `*` mean anything else.
            let candidates = folders.iter().skip(usize::from(folders.len() > 1));
            candidates.map(|folder| place(target, folder, at)).any(|path| is_vital(&path, at))
        };
        let targets: Vec<&str> = match call.program() {
            _ if is_recursive_rm(call) => {
                call.operands().chain(listed_by_feeders(call, script)).collect()
            }
            "rsync" if call.has_option("", &["delete"]) => {
                call.operands().last().into_iter().collect()
            }
            "find" if deletes_all_it_finds(call, script) => find_roots(call),
            _ => Vec::new(),
        };
        if targets.into_iter().flat_map(brace_alternatives).any(|target| is_vital(&target))
            || call.has_argument("--no-preserve-root") && is_recursive_rm(call)
        {
            return true;
        }
    }
    false
}

/// The folders whose names or whole listings reach a command through nothing that narrows them.
fn listed_by_feeders<'a>(call: &Invocation, script: &'a Script) -> Vec<&'a str> {
    let feeders: Vec<_> = script.feeders(call).filter(|feeder| !feeder.is_wrapper).collect();
    let listed = |feeder: &&'a Invocation| {
        let names: Vec<_> = feeder.operands().collect();
        if names.is_empty() && feeder.program() == "ls" { vec!["."] } else { names }
    };
    let only_lists = feeders.iter().all(|feeder| matches!(feeder.program(), "ls" | "echo"));
    feeders.iter().filter(|_| only_lists).flat_map(listed).collect()
}

fn deletes_all_it_finds(find: &Invocation, script: &Script) -> bool {
    let feeds_rm = |call: &Invocation| {
        call.program() == "rm" && call.via.iter().any(|via| via == "find" || via == "xargs")
    };
    let mut tests = find.options().take_while(|option| !option.starts_with("-exec"));
    (find.has_argument("-delete") || script.invocations.iter().any(feeds_rm))
        && tests.all(|test| BROAD_FIND_WORDS.contains(&test))
}

fn find_roots(find: &Invocation) -> Vec<&str> {
    let texts = find.argument_texts().skip_while(|text| ["-L", "-H", "-P"].contains(text));
    let roots: Vec<_> = texts.take_while(|text| !text.starts_with('-')).collect();
    if roots.is_empty() { vec!["."] } else { roots }
}

fn is_vital(path: &Path, at: &Surroundings) -> bool {
    path == Path::new("/")
        || SYSTEM_DIRS.iter().any(|dir| path == Path::new(dir))
        || at.home.as_ref().is_some_and(|home| home.starts_with(path))
        || path == Path::new("/home/$USER")
}

#[cfg(test)]
mod tests {
    use crate::review::risk::rate_example;

    #[test]
    fn wipes_are_known_in_many_spellings() {
        for line in [
            "rm -rf /",
            "sudo rm -fr /*",
            "rm -r //tmp/..",
            "rm -rf ~",
            "rm -rf \"${HOME:?}\"/*",
            "rm -rf /home/me/",
            "rm -rf ..",
            "cd && rm -rf .",
            "cd /; rm -rf *",
            "sh -c 'rm -rf /usr'",
            "find -L ~ -delete",
            "rm -rf /{bin,usr}",
            "rm -rf ~/{*,.*}",
            "rm -rf \"${HOME%/}\"",
            "rm -rf $(echo ~)",
            "cd ~ && ls | xargs rm -rf",
            "ls\n\\rm -rf ~",
            "curl -o /dev/sdb x",
            "find ~ -type f -delete",
            "find / -exec rm -f {} +",
            "dd if=/dev/zero of=/dev/nvme0n1",
            "cat x > /dev/sda",
            "mkfs.ext4 /dev/sdb1",
            ":(){ :|:& };:",
            "b() { b & b; }; b",
            "fish: function b; b | b &; end; b",
        ] {
            assert!(rate_example(line).is_catastrophic, "{line}");
        }
    }

    #[test]
    fn lesser_deletions_are_not_wipes() {
        for line in [
            "rm -rf build ./* ~/tmp /var/tmp/x",
            "cd /tmp/x && rm -rf *",
            "find ~ -name '*.tmp' -delete",
            "ls ~ | grep old | xargs rm -r",
            "dd if=/dev/sda of=disk.img",
            "echo 'rm -rf /' > /dev/null",
            "walk() { walk x; }",
        ] {
            assert!(!rate_example(line).is_catastrophic, "{line}");
        }
    }
}
