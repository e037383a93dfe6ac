//! Subcommands, and the tasks that a project defines for make and npm.

use crate::offline::fix::edit::Found;
use crate::offline::fix::output::is_plain;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::offline::tasks;
use crate::os::git::{self, Config};
use crate::programs::Spec;
use crate::syntax::Word;
use crate::text::lists;
use crate::text::slips;

/// `git git status` and `git commit commit`, as when a paste follows what was typed.
pub fn doubled(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = *call.operands.first()?;
    let before = call.subcommands.last().copied().unwrap_or(call.program());
    let is_sure = match call.subcommands.is_empty() {
        true => call.commands().next().is_some() || lists("cd ls cat python", call.name()),
        false => call.name() == "git" && lists("commit push pull status stash add", &word.text),
    };
    let is_file = call.path(word).is_some_and(|path| exists(&path));
    let is_alone = call.name() == "cd" && call.operands.len() == 1;
    (word.text == before.text && is_sure && !is_file && !is_alone).then(|| found.blame(word))
}

/// `git clone git clone URL`.
pub fn repeated_start(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let [a, b, c, d, ..] = &call.invocation.words[..] else { return None };
    found.mark = Some(c.span.start..d.span.end);
    (a.text == c.text && b.text == d.text).then_some(())
}

/// The word in the place of a subcommand, unless the user or a plug-in has defined it.
fn unknown<'a>(call: &Suspect<'a>) -> Option<&'a Word> {
    let word = *call.operands.first().filter(|word| word.is_literal() && is_plain(&word.text))?;
    let is_defined = own_commands(call).contains(&word.text)
        || call.scene.machine.is_installed(&format!("{}-{}", call.scope(), word.text));
    (!is_defined && !call.invocation.is_wrapper).then_some(word)
}

fn own_commands(call: &Suspect<'_>) -> Vec<String> {
    let cargo_aliases =
        |file| Some(Config::read(&call.locate(file)?).aliases().collect::<Vec<_>>());
    let names =
        |aliases: Vec<(String, String)>| aliases.into_iter().map(|(name, _)| name).collect();
    match call.scope() {
        "git" => names(git::aliases(call.repository(), call.scene.machine.home().as_deref())),
        "cargo" => names(
            [".cargo/config.toml", "~/.cargo/config.toml"]
                .into_iter()
                .filter_map(cargo_aliases)
                .flatten()
                .collect(),
        ),
        "yarn" | "pnpm" | "bun" => scripts(call),
        _ => Vec::new(),
    }
}

pub fn near(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = unknown(call)?;
    let (typed, limit) = (word.text.as_str(), slips::allowance(&word.text));
    let is_listed = call.commands().next().is_some();
    let reads_files = super::paths::reads_files(call);
    if !is_listed && (reads_files || !call.subcommands.is_empty() || call.is_missing()) {
        return None;
    }
    let mut names = own_commands(call);
    names.extend(call.commands().map(String::from));
    if !is_listed {
        let is_near = |name: &str| slips::cost(typed, name, limit).is_some();
        names.extend(call.scene.machine.subcommands(call.invocation, &call.scene.script, &is_near));
    }
    if names.iter().any(|name| name == typed) {
        return None;
    }
    if joined(call, word, found).is_some() {
        return Some(());
    }
    // `tmux list` is cut short, and no slip for `last`.
    if let Some(whole) =
        names.iter().find(|name| name.strip_prefix(typed).is_some_and(|it| it.starts_with('-')))
        && lists("list show new", typed)
    {
        found.replace(word, whole);
        return Some(());
    }
    let ranked = names.iter().filter_map(|name| {
        let is_usual = call.has_fact("usual", name);
        // `git stat` and `cargo inst`.
        let is_cut_short = is_usual && typed.len() > 2 && name.starts_with(typed);
        let cost = slips::cost(typed, name, limit).or(is_cut_short.then_some(limit))?;
        let cost = if is_cut_short { cost.min(slips::EXTRA) } else { cost };
        // Two letters, as in `npm ln`, are one key from too many words.
        (is_usual || name.len() > 2 || cost <= slips::SWAP)
            .then_some((cost + if is_usual { 0 } else { 3 }, name))
    });
    slips::clear_winner(ranked).map(|meant| found.replace(word, meant))
}

/// `git add.` and `git commit-m`.
fn joined(call: &Suspect<'_>, word: &Word, found: &mut Found) -> Option<()> {
    let (command, rest) = call.facts("usual").find_map(|command| {
        let rest = word.written.strip_prefix(command)?;
        let is_option = rest.starts_with("--") || (rest.starts_with('-') && rest.len() <= 3);
        let is_next =
            Spec::of(&format!("{}-{command}", call.scope())).words("usual").any(|it| it == rest);
        (is_option || is_next || lists(". origin", rest)).then_some((command, rest))
    })?;
    found.blame(word);
    found.set_code("new", &format!("{command} {rest}"));
    Some(())
}

/// Another tool's word for the same thing.
pub fn other_name(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let other = call.scopes.last()?.value("same", &call.operands.first()?.text)?;
    found.blame(unknown(call)?);
    found.set_code("new", &other.replace('+', " "));
    Some(())
}

fn scripts(call: &Suspect<'_>) -> Vec<String> {
    call.dir.as_deref().map(tasks::scripts).unwrap_or_default()
}

fn targets(call: &Suspect<'_>) -> Vec<String> {
    call.dir.as_ref().map(|dir| tasks::targets(call.name(), dir)).unwrap_or_default()
}

pub fn near_task(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let (names, count) = match call.name() {
        "make" | "just" => (targets(call), if call.name() == "make" { usize::MAX } else { 1 }),
        _ => (scripts(call), 1),
    };
    call.operands.iter().take(count).find_map(|word| {
        let is_file = call.name() == "make" && call.path(word).is_some_and(|path| exists(&path));
        let names = names.iter().map(String::as_str);
        let meant = slips::meant(&word.text, names, slips::allowance(&word.text))?;
        (!is_file && !slips::differ_in_number(&word.text, meant))
            .then(|| found.replace(word, meant))
    })
}

/// The first operand is a script in package.json, or a slip for one.
pub fn is_script(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = *call.operands.first().filter(|_| call.subcommands.is_empty())?;
    if scripts(call).contains(&word.text) {
        found.replace(word, &word.text);
        return Some(());
    }
    near_task(call, found)
}
