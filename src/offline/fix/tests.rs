//! Runs every rule's examples in a temporary folder, on a machine that exists only here.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nix::unistd::AccessFlags;
use tempfile::TempDir;

use super::machine::Machine;
use super::rulebook::{FILES, Mend};
use super::{Failure, search};
use crate::error::Result;
use crate::manual::is_builtin;
use crate::review::Vocabulary;
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::entries::{assert_keys, entries, first_word};
use crate::text::{awkward, lists};

const PROGRAMS: &str = "apt cargo cat chmod chown cp docker find git grep ln ls make mkdir mv npm pip python3 rm \
    rmdir scp sed sh ssh sudo systemctl tar tee top touch wc";
const LS_OPTIONS: &str = "-a -l --all --color";
const KEYS: &str = "when exit says agrees silent if unless or edit why have file saw try";

struct Fake {
    dir: TempDir,
    programs: Vec<String>,
    dialect: Dialect,
    is_root: bool,
}

impl Fake {
    fn new() -> Self {
        let programs = PROGRAMS.split_whitespace().map(String::from).collect();
        Self { dir: TempDir::new().unwrap(), programs, dialect: Dialect::Bash, is_root: false }
    }

    fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = self.dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, unescaped(content)).unwrap();
        path
    }

    fn have(&mut self, thing: &str) {
        let name = &thing.replace('%', " ");
        match thing {
            "@root" => self.is_root = true,
            "@fish" => self.dialect = Dialect::Fish,
            "@repo" => {
                self.write(".git/HEAD", "ref: refs/heads/topic\n");
                self.write(".git/config", "[remote \"origin\"]\n\turl = ../x\n");
                self.write(".git/packed-refs", "1 refs/heads/main\n1 refs/heads/topic\n");
                self.write(".git/refs/heads/feature/login", "1\n");
            }
            _ if thing.starts_with('+') => self.programs.push(thing[1..].to_owned()),
            _ if thing.starts_with('-') => self.programs.retain(|program| *program != thing[1..]),
            _ if thing.ends_with('/') => fs::create_dir_all(self.dir.path().join(name)).unwrap(),
            _ => {
                let mode = if thing.ends_with('*') { 0o755 } else { 0o644 };
                let file = self.write(name.trim_end_matches('*'), "");
                fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
            }
        }
    }

    fn repair(&self, line: &str, exit: i32, output: Option<&str>) -> Option<(String, Vec<Mend>)> {
        let failure = Failure {
            line,
            exit: Some(exit),
            output,
            working_dir: self.dir.path(),
            has_moved: false,
        };
        search(&failure, self).unwrap()
    }
}

impl Machine for Fake {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn home(&self) -> Option<PathBuf> {
        Some(self.dir.path().join("home"))
    }

    fn is_root(&self) -> bool {
        self.is_root
    }

    fn denies(&self, path: &Path, _: AccessFlags) -> bool {
        path.ends_with("locked")
    }

    fn is_installed(&self, program: &str) -> bool {
        self.programs.iter().any(|installed| installed == program)
    }

    fn is_missing(&self, call: &Invocation, _: &Script) -> bool {
        let name = &call.words[0].text;
        match name.contains('/') {
            true => !self.dir.path().join(name).exists(),
            false => !self.is_installed(name) && !is_builtin(name, self.dialect),
        }
    }

    fn alias(&self, _: &str) -> Option<&str> {
        None
    }

    fn program_names(&self) -> &[String] {
        &self.programs
    }

    /// Only ls has a manual.
    fn vocabulary(&self, call: &Invocation, _: &Script) -> Vocabulary {
        if call.program() != "ls" {
            return Vocabulary::default();
        }
        let lacking = call.words.iter().filter(|word| {
            word.text.starts_with("--") && !lists(LS_OPTIONS, word.text.split('=').next().unwrap())
        });
        Vocabulary {
            options: LS_OPTIONS.split(' ').map(String::from).collect(),
            lacking: lacking.map(|word| word.span.clone()).collect(),
            accepted: Vec::new(),
        }
    }

    fn subcommands(&self, _: &Invocation, _: &Script, _: &dyn Fn(&str) -> bool) -> Vec<String> {
        Vec::new()
    }

    fn passes_check(&self, line: &str) -> Result<bool> {
        let script = Script::parse(line, self.dialect);
        let first = script.invocations.first();
        Ok(first
            .is_none_or(|call| call.words[0].text == "./check" || !self.is_missing(call, &script)))
    }
}

fn unescaped(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\t", "\t")
}

/// The status, the line and the repair of a `try` line.
fn example(text: &str) -> (i32, &str, &str) {
    let (line, wanted) = text.split_once(" => ").unwrap();
    let status = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    status.map_or((1, line, wanted), |(exit, line)| (exit.parse().unwrap(), line, wanted))
}

#[test]
fn every_rule_does_what_its_examples_say() {
    assert_keys(&FILES, "rule", KEYS);
    let (mut machine, mut rule, mut output) = (Fake::new(), "", None);
    let (mut faults, mut unproved) = (Vec::new(), Vec::new());
    for (key, text) in FILES.into_iter().flat_map(entries) {
        match key {
            "rule" => {
                (machine, rule) = (Fake::new(), text);
                unproved.push(rule);
            }
            "why" => assert!(text.ends_with('.'), "{rule}"),
            "have" => text.split(' ').for_each(|thing| machine.have(thing)),
            "file" => drop(
                machine
                    .write(first_word(text).0, &unescaped(first_word(text).1).replace(r"\r", "\r")),
            ),
            "saw" => output = Some(unescaped(text)),
            "try" => {
                let (exit, line, wanted) = example(text);
                let (got, mends) = machine
                    .repair(line, exit, output.take().as_deref())
                    .unwrap_or(("none".into(), Vec::new()));
                let used: Vec<_> = mends.iter().map(|mend| mend.rule).collect();
                unproved.retain(|id| *id != rule || !used.contains(id));
                if got != wanted {
                    faults.push(format!("{rule}: {text}, but got {got} by {used:?}"));
                }
            }
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(unproved.is_empty(), "no example uses {unproved:?}");
}

#[test]
fn no_line_or_output_panics() {
    let texts = |wanted| {
        let entries = FILES.into_iter().flat_map(entries);
        entries.filter(|(key, _)| *key == wanted).map(|(_, text)| text).collect::<Vec<_>>()
    };
    let (examples, outputs) = (texts("try"), texts("saw"));
    let mut rng = fastrand::Rng::with_seed(7);
    let mut machine = Fake::new();
    ["@repo", "src/main.rs", "notes.txt"].into_iter().for_each(|thing| machine.have(thing));
    let spoilt = |text: &str, rng: &mut fastrand::Rng| {
        let (before, after) = text.split_at(text.floor_char_boundary(rng.usize(..=text.len())));
        let noise: String = awkward(rng).chars().take(rng.usize(..6)).collect();
        format!("{before}{noise}{after}")
    };
    for _ in 0..600 {
        let (exit, line, _) = example(rng.choice(&examples).unwrap());
        let line = spoilt(line, &mut rng);
        let output = rng.bool().then(|| spoilt(rng.choice(&outputs).unwrap(), &mut rng));
        machine.dialect = rng.choice([Dialect::Bash, Dialect::Zsh, Dialect::Fish]).unwrap();
        let repaired = machine.repair(&line, exit, output.as_deref());
        assert!(repaired.is_none_or(|(command, _)| command != line), "{line:?}");
    }
}
