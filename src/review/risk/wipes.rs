//! The few things that not even `--yes` agrees to: wiping `/`, the home folder or a disk, and fork bombs.

use std::path::{Path, PathBuf};

use rust_i18n::t;

use super::paths::{as_on_linux, brace_alternatives, normalize, place};
use super::step::{Step, Walk};
use super::{Reason, Surroundings, danger};
use crate::programs::{Kind, Role};
use crate::syntax::{Invocation, Script};

const SYSTEM_DIRS: &[&str] = &[
    "/bin",
    "/boot",
    "/dev",
    "/etc",
    "/home",
    "/lib",
    "/sbin",
    "/usr",
    "/var",
    "/Users",
    "/System",
    "/Library",
    "/Applications",
    "/private",
];
const DISK_NAMES: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "loop", "mapper/",
    "root", "nbd", "block/", "ada", "da0", "da1",
];

/// Parts of a `find` expression that do not narrow what it finds by much.
const BROAD_FIND_OPTIONS: &str =
    "-delete|-depth|-mindepth|-xdev|-mount|-type|-print|-print0|-L|-H|-P";

pub fn reasons(script: &Script, at: &Surroundings) -> Vec<Reason> {
    let walk = Walk::new(script, at, 0);
    let is_bomb =
        |call: &Invocation| call.is_concurrent && call.function.as_deref() == Some(call.program());
    let has_bomb = script.invocations.iter().any(is_bomb);
    let writes_disk = script.written.iter().any(|file| is_disk(&file.target.text))
        || walk.steps().any(overwrites_disk);
    let messages = [
        ("fork-bomb", has_bomb.then(|| t!("starts processes until the machine stalls").into())),
        ("disk-write", writes_disk.then(|| t!("writes over a disk and all that is on it").into())),
        ("wipe", wipe(&walk, at)),
    ];
    let reason =
        |(rule, message): (_, Option<_>)| Some(Reason { rule, message: message?, safer: None });
    messages.into_iter().filter_map(reason).collect()
}

fn is_disk(path: &str) -> bool {
    let path = normalize(Path::new(path));
    let name = path.strip_prefix("/dev").ok().and_then(Path::to_str);
    name.is_some_and(|name| {
        name.starts_with('$') || DISK_NAMES.iter().any(|disk| name.starts_with(disk))
    })
}

fn overwrites_disk(step: Step<'_>) -> bool {
    let written = [Role::Writes, Role::Appends, Role::Edits, Role::Receives];
    step.call.in_roles(&written).any(|file| is_disk(file.value()))
        || (step.call.operands().any(is_disk) && danger::applies("format", step))
}

/// What is lost, to complete "It …".
fn wipe(walk: &Walk<'_>, at: &Surroundings) -> Option<String> {
    // A `cd` may fail or sit in a subshell, so every folder that came before stays a candidate.
    let mut folders: Vec<PathBuf> = Vec::new();
    walk.steps().find_map(|step| {
        let call = step.call;
        if folders.last().is_none_or(|last| last != step.folder) && folders.len() < 32 {
            folders.retain(|folder| *folder != at.working_dir);
            folders.push(step.folder.to_owned());
        }
        let named = |roles| call.in_roles(roles).map(|it| it.value()).collect::<Vec<_>>();
        let targets = match call.name() {
            "rm" | "srm" if call.has("-r") && call.has("--no-preserve-root") => vec!["/"],
            "rm" | "srm" if call.has("-r") => {
                [named(&[Role::Deletes]), listed_by_feeders(step)].concat()
            }
            "rsync" if call.has("--del|--delete*") && !call.spares() => named(&[Role::Receives]),
            "find" if deletes_all_it_finds(step) => or_here(call.operands().collect()),
            _ => Vec::new(),
        };
        let mut targets = targets.into_iter().flat_map(brace_alternatives);
        targets.find_map(|it| folders.iter().find_map(|folder| loss(&place(&it, folder, at), at)))
    })
}

fn or_here(folders: Vec<&str>) -> Vec<&str> {
    if folders.is_empty() { vec!["."] } else { folders }
}

/// The folders whose names or whole listings reach a command through nothing that narrows them.
fn listed_by_feeders(step: Step<'_>) -> Vec<&str> {
    let listed = step.feeders().filter(|it| !it.is_wrapper).map(|feeder| match feeder.name() {
        "ls" => Some(or_here(feeder.operands().collect())),
        "echo" => Some(feeder.operands().collect()),
        _ => None,
    });
    listed.collect::<Option<Vec<_>>>().unwrap_or_default().concat()
}

fn deletes_all_it_finds(step: Step<'_>) -> bool {
    let feeds_rm = |call: &Invocation| {
        call.name() == "rm" && call.via.iter().any(|via| via == "find" || via == "xargs")
    };
    let options = step.call.of_kind(Kind::Option);
    let mut tests = options.take_while(|option| !option.is_option("-exec*"));
    tests.all(|test| test.is_option(BROAD_FIND_OPTIONS))
        && (step.call.has("-delete") || step.script.invocations.iter().any(feeds_rm))
}

fn loss(path: &Path, at: &Surroundings) -> Option<String> {
    let (home, shown) = (at.home.as_deref(), path.display());
    Some(match () {
        () if path == Path::new("/") => t!("deletes the whole system").into(),
        () if home == Some(path) || path == Path::new("/home/$USER") => {
            t!("deletes your whole home folder").into()
        }
        () if home.is_some_and(|home| home.starts_with(path)) => t!(
            "deletes all that is in %{folder}, and %{home} is there",
            folder = shown,
            home = home?.display()
        )
        .into_owned(),
        () if SYSTEM_DIRS.iter().any(|dir| as_on_linux(path).eq_ignore_ascii_case(dir)) => {
            t!("deletes %{folder}, which the system needs", folder = shown).into_owned()
        }
        () => return None,
    })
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
    fn the_reason_names_what_is_lost() {
        for (line, reason) in [
            ("rm -rf /", "deletes the whole system"),
            ("rm -rf ~", "deletes your whole home folder"),
            ("rm -rf /home/*", "deletes all that is in /home, and /home/me is there"),
            ("rm -rf /usr", "deletes /usr, which the system needs"),
            ("rm -rf /tmp/*", "deletes folders with everything in them"),
        ] {
            assert_eq!(rate_example(line).reasons[0].message, reason);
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
            "mkfs.ext4 -n /dev/sdb1",
        ] {
            assert!(!rate_example(line).is_catastrophic, "{line}");
        }
    }
}
