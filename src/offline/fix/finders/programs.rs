//! The program that was meant, when the shell found none.

use std::collections::HashMap;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::manual;
use crate::offline::fix::edit::Found;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::offline::fix::tables;
use crate::os::fs;
use crate::programs::Spec;
use crate::text::entries::first_word;
use crate::text::slips::{self, Cost};

/// The lists of names in the tables, each with what a name on it adds to the cost of a slip.
const RANKS: [(&str, Cost); 3] = [("rare", 5), ("common", 3), ("daily", 0)];
const OBSCURE: Cost = 8;
/// For a program that has no such subcommand, where the next word is one of another's.
const UNFITTING: Cost = 5;

fn is_well_known(name: &str) -> bool {
    RANKS.iter().any(|(rank, _)| tables::has("program", rank, name))
        || tables::value("program", "package", name).is_some()
}

fn is_usual(name: &str) -> bool {
    tables::has("program", "daily", name) || tables::has("program", "common", name)
}

fn runs(call: &Suspect<'_>, name: &str) -> bool {
    manual::is_builtin(name, call.invocation.dialect) || call.scene.machine.is_installed(name)
}

fn takes(program: &str, word: &str) -> bool {
    Spec::of_program(program).subcommands().any(|known| known == word)
}

pub fn near(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let typed = call.program().text.as_str();
    // `htop` is no slip for `top`, whether or not it is installed.
    if typed.contains('/') || is_well_known(typed) {
        let swaps = tables::words("program", "daily").filter(|_| !is_usual(typed));
        // Far more people swap the letters of `cd` than call for `dc`.
        let meant = slips::meant(typed, swaps.filter(|name| name.len() == 2), slips::SWAP)?;
        return (typed.chars().rev().eq(meant.chars()))
            .then(|| found.replace(call.program(), meant));
    }
    let next = call.invocation.argument_texts().next().unwrap_or_default();
    let limit = slips::allowance(typed);
    let installed = call.scene.machine.program_names().iter().map(|name| (name.as_str(), OBSCURE));
    let listed = RANKS
        .iter()
        .flat_map(|(rank, rarity)| tables::words("program", rank).map(move |name| (name, *rarity)));
    let near: HashMap<_, _> = installed
        .chain(listed)
        .filter_map(|(name, rarity)| Some((name, (slips::cost(typed, name, limit)?, rarity))))
        .collect();
    let ranked = near.into_iter().filter_map(|(name, (cost, rarity))| {
        let is_users = call.scene.machine.alias(name).is_some();
        let rarity = if is_users { rarity.min(5) } else { rarity };
        let most = match (rarity, typed.len()) {
            _ if takes(name, next) => limit,
            _ if tables::has("program", "destroys", name) && !next.starts_with('-') => slips::SWAP,
            (0, 0..=4) => slips::EXTRA,
            (0, _) => limit,
            (_, 0..=2) => slips::SWAP,
            (OBSCURE, 3) => slips::SWAP,
            (OBSCURE, 4..=7) | (_, 3) => slips::NEIGHBOUR,
            (_, 4) => slips::EXTRA,
            (OBSCURE, _) | (_, 5 | 6) => slips::OTHER_KEY,
            _ => limit,
        };
        let misfit = if takes(name, next) { 0 } else { UNFITTING };
        // A well-known program that is missing still competes, or its slips would go to a stranger.
        let is_at_hand = runs(call, name) || stand_in(call, name).is_some();
        let absence = if is_at_hand { 0 } else { 3 };
        (cost <= most).then_some((cost + rarity + misfit + absence, name))
    });
    let meant = slips::clear_winner(ranked)?;
    (meant != typed).then(|| found.replace(call.program(), meant))
}

/// `gitstatus`, `ls-la` and `cd..`.
pub fn joined(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = call.program();
    if word.written != word.text || word.text.len() > 200 || is_well_known(&word.text) {
        return None;
    }
    let cuts = word.text.char_indices().skip(2).map(|(at, _)| word.text.split_at(at));
    let fits = |(program, rest): &(&str, &str)| {
        let is_option = |rest: &str| {
            let is_cluster =
                rest.len() <= 5 && rest.chars().all(|c| c == '-' || c.is_alphanumeric());
            rest.len() > 1 && rest.starts_with('-') && (is_cluster || rest.starts_with("--"))
        };
        let is_path = || {
            (rest.len() > 2 || *program == "cd") && call.locate(rest).is_some_and(|at| exists(&at))
        };
        let is_argument = || match *program {
            "sudo" | "man" | "which" => is_usual(rest),
            "chmod" => rest.starts_with('+') || rest.parse::<u16>().is_ok(),
            "ps" => *rest == "aux",
            _ => false,
        };
        is_usual(program)
            && (takes(program, rest) || is_option(rest) || is_path() || is_argument())
            && runs(call, program)
    };
    let (program, rest) = cuts.filter(fits).last()?;
    let rest = rest
        .strip_prefix('-')
        .filter(|bare| bare.len() > 2 && takes(program, bare))
        .unwrap_or(rest);
    found.blame(word);
    found.set_code("new", &format!("{program} {rest}"));
    Some(())
}

/// A space inside the program's name, or one place off: `gi tstatus`, `gits tatus`, `g it`.
pub fn split(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let [first, second, ..] = &call.invocation.words[..] else { return None };
    if is_well_known(&first.text) || first.written != first.text || second.written != second.text {
        return None;
    }
    let whole = format!("{}{}", first.text, second.text);
    let cuts = [whole.len(), first.text.len() + 1, first.text.len().saturating_sub(1)];
    let fits = |(program, rest): &(&str, &str)| {
        let is_argument = || {
            rest.is_empty()
                || takes(program, rest)
                || rest.starts_with('-')
                || call.locate(rest).is_some_and(|path| exists(&path))
        };
        is_usual(program) && is_argument() && runs(call, program)
    };
    let (program, rest) = cuts.iter().filter_map(|at| whole.split_at_checked(*at)).find(fits)?;
    found.mark = Some(first.span.start..second.span.end);
    found.set_code("new", format!("{program} {rest}").trim_end());
    Some(())
}

fn stand_in(call: &Suspect<'_>, name: &str) -> Option<String> {
    let others = tables::value("program", "same", name)?.split(',');
    let mut commands = others.map(|other| other.replace('+', " "));
    commands.find(|command| runs(call, first_word(command).0))
}

/// The name under which this machine has the same program.
pub fn other_name(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    found.set_code("new", &stand_in(call, &call.program().text)?);
    found.blame(call.program());
    Some(())
}

/// A program in the working folder, which the shell does not search.
pub fn local(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = call.program();
    let name = word.text.as_str();
    let is_program = |file: &String| {
        let Some(path) = call.locate(file).filter(|path| path.is_file()) else { return false };
        is_executable(&path) || has_shebang(&path) || language(file).is_some()
    };
    let places = [
        format!("./{name}"),
        format!("./{name}.sh"),
        format!("./node_modules/.bin/{name}"),
        format!(".venv/bin/{name}"),
        format!("venv/bin/{name}"),
    ];
    let mistyped = || {
        let near = super::paths::mended(call, name, &|path| path.is_file())?;
        Some(format!("./{near}")).filter(|_| language(name).is_some() && !near.contains('/'))
    };
    let file = places.into_iter().find(is_program).or_else(mistyped)?;
    (!name.contains('/')).then(|| found.replace(word, &file))
}

fn language(file: &str) -> Option<&'static str> {
    tables::value("extension", "runs-with", file.rsplit_once('.')?.1)
}

fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| found.permissions().mode() & 0o111 != 0)
}

pub fn opening_bytes(file: &Path, count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // What cannot be read has no telling start.
    let _ = fs::open_regular(file).and_then(|file| file.take(count).read_to_end(&mut bytes));
    bytes
}

fn has_shebang(file: &Path) -> bool {
    opening_bytes(file, 2) == b"#!"
}

fn program_file(call: &Suspect<'_>) -> Option<std::path::PathBuf> {
    let word = Some(call.program()).filter(|word| word.text.contains('/'))?;
    call.path(word).filter(|file| file.is_file())
}

/// A script that names no interpreter, which the shell would take for its own code.
pub fn interpreter(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let choices = language(&call.program().text).filter(|choices| *choices != "sh")?;
    program_file(call).filter(|file| !has_shebang(file))?;
    let program = choices.split(',').find(|program| runs(call, program))?;
    found.set("new", program);
    let name = &call.program().text;
    found.set(
        "script",
        name.strip_prefix("./").filter(|bare| !bare.starts_with('-')).unwrap_or(name),
    );
    Some(())
}

pub fn not_executable(call: &Suspect<'_>) -> Option<()> {
    let file = program_file(call).filter(|file| !is_executable(file))?;
    let is_program = has_shebang(&file)
        || file.extension().is_none()
        || language(&call.program().text).is_some()
        || opening_bytes(&file, 4) == b"\x7fELF";
    is_program.then_some(())
}

/// The program, or the script that a shell is given, if its first line ends as on Windows.
pub fn crlf_script(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = match call.is_among("bash sh zsh dash source .") {
        true => *call.operands.first()?,
        false => Some(call.program()).filter(|word| word.text.contains('/'))?,
    };
    let start = opening_bytes(&call.path(word)?, 200);
    found.set_word("script", word);
    found.set_code("in_place", if cfg!(target_os = "macos") { "sed -i ''" } else { "sed -i" });
    (start.split(|byte| *byte == b'\n').next()?.ends_with(b"\r") && !start.contains(&0))
        .then_some(())
}
