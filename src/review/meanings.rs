//! A command's risk in the user's own shell, where names may stand for other commands, and patterns
//! meet real files.

use std::ops::Range;
use std::path::PathBuf;

use super::machine::Program;
use super::preview::is_harmless_alias;
use super::risk::{self, Level, Rating, Surroundings};
use super::{Machine, Review};
use crate::manual;
use crate::os::{fs, git, paths};
use crate::programs::{Kind, Role};
use crate::shell::Definition;
use crate::syntax::{Invocation, Script, Word};

/// Aliases for aliases, and functions that call functions.
pub const MOST_EXPANSIONS: usize = 3;
const MOST_MEANINGS: usize = 24;
/// A longer function is a program with many uses, such as `nvm`, and its worst says little of this one.
const LONGEST_BODY: usize = 4 << 10;

/// Never lower than the rating of the line as it stands.
pub fn rate(review: &Review<'_>) -> Rating {
    let machine = review.machine;
    let (mut rating, mut pending) = rate_one(&review.line, &review.script, machine);
    for _ in 0..MOST_EXPANSIONS {
        for line in std::mem::take(&mut pending).into_iter().take(MOST_MEANINGS) {
            let (meant, further) = rate_one(&line, &Script::parse(&line, machine.dialect), machine);
            // That is how `conda`, `pyenv` and their like change the shell that calls them.
            let only_evals =
                meant.level == Level::Danger && meant.reasons.iter().all(|it| it.rule == "eval");
            let rank = |it: &Rating| (it.level, it.is_catastrophic, !it.only_looks);
            if rank(&meant) > rank(&rating) && !(only_evals && line.contains('\n')) {
                rating = meant;
            }
            pending.extend(further);
        }
    }
    rating
}

/// Also gives the lines that this one stands for.
fn rate_one(line: &str, script: &Script, machine: &Machine) -> (Rating, Vec<String>) {
    let mut rating = risk::rate(line, script, &machine.safety.risky_keywords, &machine.at);
    if (rating.level == Level::Read || rating.only_looks) && may_surprise(script, machine) {
        rating = Rating::plain(Level::Write);
    }
    let calls = || script.invocations.iter().filter(|call| !call.is_guess).take(super::MOST_WORDS);
    let bodies = calls().filter_map(|call| function_body(call, machine));
    let of_git = calls().filter_map(|call| git_alias(call, machine));
    (
        rating,
        with_aliases_expanded(line, calls(), machine, |_, _| false)
            .into_iter()
            .chain(bodies)
            .chain(of_git)
            .collect(),
    )
}

/// The line with the aliases of the shell and of git in their places, if that changes what it does.
pub fn spelt_out(review: &Review<'_>) -> Option<String> {
    let machine = review.machine;
    let step = |line: &str, script: &Script| {
        let calls = || script.invocations.iter().filter(|call| !call.is_guess);
        with_aliases_expanded(line, calls(), machine, is_harmless_alias).or_else(|| {
            calls().find_map(|call| {
                let word = call
                    .word(call.of_kind(Kind::Operand).next().filter(|_| call.scope() == "git")?);
                let value = machine.git_alias(&word.text).filter(|it| !it.starts_with('!'))?;
                (line.get(word.span.clone())? == word.written)
                    .then(|| [&line[..word.span.start], value, &line[word.span.end..]].concat())
            })
        })
    };
    let next = |line: &String| step(line, &Script::parse(line, machine.dialect));
    std::iter::successors(step(&review.line, &review.script), next).take(MOST_EXPANSIONS).last()
}

/// `stays` is asked of each alias, with its value.
fn with_aliases_expanded<'a>(
    line: &str,
    calls: impl Iterator<Item = &'a Invocation>,
    machine: &Machine,
    stays: fn(&str, &str) -> bool,
) -> Option<String> {
    let words =
        calls.filter(|call| call.via.is_empty()).flat_map(|call| call.words.iter().enumerate());
    // One in a here-document has its place in another text.
    let words = words.filter(|(_, word)| line.get(word.span.clone()) == Some(&word.written));
    let mut aliases: Vec<(Range<usize>, String)> = Vec::new();
    for (at, word) in words {
        let value = match machine.definitions().get(&word.written) {
            Some(Definition::Alias(value)) if at == 0 && !stays(&word.written, value) => value,
            Some(Definition::GlobalAlias(value)) => value,
            _ => continue,
        };
        // An alias is not expanded inside itself.
        let guard =
            if at == 0 && value.split(' ').next() == Some(&word.written) { "command " } else { "" };
        aliases.push((word.span.clone(), format!("{guard}{value}")));
    }
    aliases.sort_by_key(|(span, _)| span.start);
    let (mut expanded, mut done) = (String::new(), 0);
    for (span, value) in &aliases {
        expanded.extend([line.get(done..span.start)?, value]);
        done = span.end;
    }
    (!aliases.is_empty()).then(|| expanded + &line[done..])
}

fn written(words: &[Word]) -> String {
    words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" ")
}

/// The definition of the function that is called, with the arguments in their places.
fn function_body(call: &Invocation, machine: &Machine) -> Option<String> {
    let name = &call.words[0].text;
    // In its own body, a function's name is recursion or the program that it wraps.
    if !call.via.is_empty() || call.function.as_ref() == Some(name) {
        return None;
    }
    let body = match machine.definitions().get(name) {
        Some(Definition::Function(Some(body))) => body.clone(),
        _ => match manual::function_file(name, call.dialect)? {
            (_, true) => return None,
            (file, false) => fs::text_or_nothing(&file),
        },
    };
    let (mut body, arguments) =
        (Some(body).filter(|it| it.len() <= LONGEST_BODY)?, call.argument_words());
    for (number, word) in (1..10).zip(arguments) {
        let marks = [format!("\"${number}\""), format!("${number}"), format!("$argv[{number}]")];
        let value = Some(word.written.as_str()).filter(|it| !it.contains('$')).unwrap_or("$it");
        body = marks.iter().fold(body, |body, mark| body.replace(mark, value));
        (body.len() <= 16 * LONGEST_BODY).then_some(())?;
    }
    let mut marks = call.dialect.language().all_arguments.iter();
    Some(
        marks
            .find(|mark| body.contains(**mark))
            .map_or(body.clone(), |it| body.replacen(it, &written(arguments), 8)),
    )
}

/// What a call of git comes to, if its subcommand is an alias.
fn git_alias(call: &Invocation, machine: &Machine) -> Option<String> {
    let name = call.of_kind(Kind::Operand).next().filter(|_| call.scope() == "git")?;
    let prefix = format!("alias.{}=", name.text);
    let given = call.values("-c").find_map(|setting| setting.text.strip_prefix(&prefix));
    let value = given.or_else(|| machine.git_alias(&name.text))?;
    let (before, after) =
        (written(&call.words[..name.word]), written(&call.words[name.word + 1..]));
    Some(match value.strip_prefix('!') {
        Some(code) => format!("sh -c {} {after}", crate::syntax::quote(&format!("{code} {after}"))),
        None => format!("{before} {value} {after}"),
    })
}

fn may_surprise(script: &Script, machine: &Machine) -> bool {
    let mut words = script.invocations.iter().flat_map(|call| call.argument_words());
    let has_dashed_file = || {
        let mut entries = machine.at.working_dir.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"-"))
    };
    script.invocations.iter().any(|call| machine.program(call, script) == Program::Function)
        || git_may_run_a_program(script, &machine.at)
        || ((words.any(|word| word.globs) || !script.bindings.is_empty()) && has_dashed_file())
}

/// A repository's own config can name programs for git to run, even as it only reads.
fn git_may_run_a_program(script: &Script, at: &Surroundings) -> bool {
    let step = |folder: PathBuf, to: &Word| {
        to.is_literal().then(|| folder.join(paths::expand_home(&to.text)))
    };
    // A `cd` may or may not have been reached, so each folder on the way counts.
    let mut folders = vec![Some(at.working_dir.clone())];
    for call in &script.invocations {
        let mut moves = call.in_roles(&[Role::Enters]).map(|to| call.as_word(to));
        if call.is_among("cd pushd popd") || call.has("-execdir") {
            let to = moves.next().filter(|to| !to.text.starts_with(['-', '+']));
            folders.push(
                folders.last().cloned().flatten().zip(to).and_then(|(from, to)| step(from, &to)),
            );
        } else if call.name() == "git" {
            let moves: Vec<_> = moves.collect();
            let is_safe = |folder: &Option<PathBuf>| {
                let moved = folder.clone().and_then(|from| moves.iter().try_fold(from, step));
                moved.is_some_and(|folder| git::only_reads_in(&folder))
            };
            if !folders.iter().all(is_safe) {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Dialect::{Bash, Fish, Zsh};

    #[test]
    fn a_name_is_rated_by_what_it_stands_for() {
        let conda = "conda () \n{ \n    eval \"$(x)\"\n}\n";
        for (dialect, listed, line, expected) in [
            (Bash, "nuke () \n{ \n    rm -rf build\n}\n", "make && nuke", Level::Danger),
            (
                Bash,
                "a() { b x; }\nb() { git \"$@\" --hard; }\nc() { b reset; }\n",
                "c",
                Level::Danger,
            ),
            (Bash, "del() { rm \"$@\"; }\n", "del a", Level::Write),
            (Bash, "del() { rm \"$@\"; }\n", "del -r a", Level::Danger),
            (Bash, "rm() { command rm -i \"$@\"; }\n", "rm a", Level::Write),
            (Bash, conda, "conda activate a", Level::Write),
            (Bash, "", "git -c alias.z='reset --hard' z", Level::Danger),
            (Bash, "", "git -c 'alias.z=!rm -r' z a", Level::Danger),
            (Zsh, "alias -g ZAP='; rm -rf build'\n", "ls ZAP", Level::Danger),
            (Zsh, "alias ZAP='; rm -rf build'\n", "ls ZAP", Level::Read),
            (Fish, "abbr -a -- grh 'git reset --hard'\n", "grh", Level::Danger),
            (Fish, "abbr -a --position anywhere -- H --hard\n", "git reset H", Level::Danger),
            (Fish, "function n --wraps=rm\n  rm -rf build $argv\nend\n", "n", Level::Danger),
        ] {
            let machine = Machine::imagined(dialect, Default::default(), listed);
            assert_eq!(
                Review::of(line, &machine).rating().level,
                expected,
                "{line} after {listed}"
            );
        }
    }
}
