//! The rules that make a command `danger`. Each carries the examples that test it.

use super::Reason;
use crate::syntax::{Invocation, Script};
use crate::text::lists;

struct Rule {
    id: &'static str,
    message: &'static str,
    applies: fn(&Invocation, &Script) -> bool,
    /// Commands that the rule must match, then commands that it must not.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test reads the examples"))]
    examples: [&'static [&'static str]; 2],
}

const DOWNLOADERS: &[&str] = &["curl", "wget", "fetch", "http", "https", "xh", "aria2c", "nc"];
const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "fish", "dash", "ksh", "ash", "csh", "tcsh", "source", ".", "su", "$SHELL",
];
const INTERPRETERS: &[&str] =
    &["python", "perl", "ruby", "node", "php", "lua", "pwsh", "deno", "nodejs", "bun"];

const RULES: &[Rule] = &[
    Rule {
        id: "recursive-delete",
        message: "deletes folders with everything in them",
        applies: |call, _| is_recursive_rm(call),
        examples: [
            &["rm -rf x", "rm x --recur", "/bin/rm -vR x", "fish: test -d x; and rm -r x"],
            &["rm -f x", "rm -- -r", "git rm -r x", "echo rm -rf x"],
        ],
    },
    Rule {
        id: "bulk-delete",
        message: "deletes every file that a search or a pattern finds",
        applies: |call, _| match call.program() {
            "find" => call.has_argument("-delete"),
            "rm" | "unlink" | "shred" => {
                let is_fed =
                    call.via.iter().any(|via| ["find", "xargs", "parallel"].contains(&&**via));
                let takes_all = call.arguments().iter().any(|word| {
                    word.globs && matches!(word.text.rsplit('/').next(), Some("*" | ".*" | "*.*"))
                });
                !is_recursive_rm(call) && (is_fed || takes_all || !call.substituted.is_empty())
            }
            _ => false,
        },
        examples: [
            &["find . -delete", "ls | xargs rm", "rm $(ls)", "rm -f logs/*", "fish: rm (ls)"],
            &["find . -exec echo rm {} +", "rm '*'"],
        ],
    },
    Rule {
        id: "format",
        message: "makes or removes a file system, or changes partitions",
        applies: |call, _| is_disk_tool(call),
        examples: [
            &["mkfs.ext4 disk.img", "wipefs -a x", "cryptsetup luksFormat x"],
            &["man mkfs", "mkfs --help", "fdisk -l"],
        ],
    },
    Rule {
        id: "unknown-device",
        message: "writes raw bytes to what may be a disk",
        applies: |call, _| {
            let is_unclear = |to: &str| {
                to.starts_with('$')
                    || (to.starts_with("/dev/") && !lists("/dev/null /dev/stdout", to))
            };
            call.program() == "dd"
                && call.operands().filter_map(|word| word.strip_prefix("of=")).any(is_unclear)
        },
        examples: [
            &["dd if=a of=$DISK", "dd of=/dev/vg0/data"],
            &["dd if=a of=b", "dd of=/dev/null"],
        ],
    },
    Rule {
        id: "world-writable",
        message: "lets every user of this machine change these files",
        applies: |call, _| {
            call.program() == "chmod" && call.operands().next().is_some_and(opens_to_all)
        },
        examples: [
            &["chmod 777 x", "chmod -R 0777 x", "chmod a+rwx x", "chmod u+x,o=rw x"],
            &["chmod 755 x", "chmod +x 777", "chmod go-w x", "find . -perm 777"],
        ],
    },
    Rule {
        id: "remote-script",
        message: "runs code straight from the network",
        applies: runs_download,
        examples: [
            &[
                "curl -s x | sh",
                "wget -O- x | gunzip | env A=1 python3 -",
                "bash <(curl x)",
                "sh -c \"$(curl x)\"",
                "curl x | bash -s -- -y >log",
                "curl x | php -- --dir /usr/bin",
                "curl x | python3 -W ignore /dev/stdin",
                "curl x | $SHELL",
                "fish: curl x | source",
            ],
            &[
                "curl x | jq .",
                "curl x | python3 -m json.tool",
                "curl x | perl -ne print",
                "curl x; sh",
                "echo 'curl x | sh'",
            ],
        ],
    },
    Rule {
        id: "power",
        message: "shuts down or restarts the machine",
        applies: |call, _| {
            let actions =
                ["poweroff", "reboot", "halt", "kexec", "soft-reboot", "suspend", "hibernate"];
            match call.program() {
                "shutdown" | "reboot" | "halt" | "poweroff" => true,
                "init" | "telinit" => call.operands().any(|level| ["0", "1", "6"].contains(&level)),
                "systemctl" | "loginctl" => {
                    call.operands().any(|verb| actions.contains(&verb.trim_end_matches(".target")))
                }
                _ => false,
            }
        },
        examples: [
            &[
                "shutdown -h now",
                "systemctl -i reboot",
                "systemctl isolate poweroff.target",
                "init 0",
            ],
            &["last reboot", "command -v reboot", "systemctl status x"],
        ],
    },
    Rule {
        id: "eval",
        message: "runs text as code, so what it does cannot be seen beforehand",
        applies: |call, _| call.program() == "eval",
        examples: [&["eval \"$x\"", "fish: eval (cat x)"], &["help eval", "grep eval x"]],
    },
    Rule {
        id: "privilege",
        message: "runs with another user's rights",
        applies: |call, _| {
            ["sudo", "sudoedit", "doas", "su", "pkexec", "run0"].contains(&call.program())
        },
        examples: [&["make && sudo make install", "A=1 doas ls"], &["grep sudo log"]],
    },
    Rule {
        id: "git-discard",
        message: "throws away work that git cannot bring back",
        applies: |call, _| {
            let is =
                |verb| call.program() == "git" && call.operands().take(2).any(|word| word == verb);
            let forces = call.has_option("f", &[]) || call.has_argument("--force");
            (is("reset") && call.has_argument("--hard"))
                || (is("clean") && forces && !call.has_option("n", &["dry-run"]))
                || (is("push") && forces)
        },
        examples: [
            &["git reset --hard", "git -C x clean -fd", "git push -f"],
            &["git reset x", "git clean -nf", "git push"],
        ],
    },
];

pub fn reasons(script: &Script) -> Vec<Reason> {
    let calls = || script.invocations.iter().filter(|call| !only_asks_for_help(call));
    let rules = RULES.iter().filter(|rule| calls().any(|call| (rule.applies)(call, script)));
    rules.map(|rule| Reason { rule: rule.id, message: rule.message.to_owned() }).collect()
}

fn only_asks_for_help(call: &Invocation) -> bool {
    matches!(call.arguments(), [only] if only.text == "--help" || only.text == "--version")
}

pub fn is_recursive_rm(call: &Invocation) -> bool {
    matches!(call.program(), "rm" | "grm") && call.has_option("rR", &["recursive"])
}

pub fn is_disk_tool(call: &Invocation) -> bool {
    match call.program() {
        "fdisk" | "sfdisk" | "parted" | "gdisk" => !call.has_option("l", &["list"]),
        "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "wipefs" | "blkdiscard" | "sgdisk" => true,
        "cryptsetup" | "nvme" => {
            call.operands().any(|verb| lists("luksFormat erase format sanitize", verb))
        }
        "badblocks" => call.has_option("w", &[]),
        "diskutil" => call.operands().next().is_some_and(|verb| {
            ["erase", "zero", "random", "partition", "reformat"].iter().any(|v| verb.starts_with(v))
        }),
        program => program.starts_with("mkfs") || program.starts_with("newfs"),
    }
}

fn opens_to_all(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o002 != 0;
    }
    let grants = mode.split(',').filter_map(|clause| clause.split_once(['+', '=']));
    grants.into_iter().any(|(who, rights)| who.contains(['a', 'o']) && rights.contains('w'))
}

fn runs_download(call: &Invocation, script: &Script) -> bool {
    let program = call.program();
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    // Given a program of its own, an interpreter takes the download as data.
    let names_code = |operand: &str| operand.contains(['.', '/']) && !operand.starts_with("/dev/");
    let mut own_arguments = call.argument_texts().take_while(|text| !["-", "--"].contains(text));
    let gives_code = |text: &str| {
        text.starts_with('-') && text.len() <= 5 && text.ends_with(['c', 'e', 'E', 'm', 'r', 'p'])
    };
    let has_own_program = own_arguments.any(|text| names_code(text) || gives_code(text));
    let runs_input = SHELLS.contains(&program)
        || (INTERPRETERS.contains(&unversioned)
            && (!has_own_program || !call.substituted.is_empty()));
    runs_input && script.feeders(call).any(|feeder| DOWNLOADERS.contains(&feeder.program()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::risk::rate_example;

    #[test]
    fn each_rule_matches_its_examples_and_no_others() {
        for Rule { id, examples, .. } in RULES {
            for (lines, expected) in examples.iter().zip([true, false]) {
                for line in *lines {
                    let matched =
                        rate_example(line).reasons.iter().any(|reason| reason.rule == *id);
                    assert_eq!(matched, expected, "{id}: {line}");
                }
            }
        }
    }
}
