//! The file that was meant. Only words that a program reads are mended, never those that it
//! removes or overwrites: the spec says which are which.

use std::path::Path;

use crate::offline::fix::edit::Found;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::offline::fix::tables;
use crate::programs::{Argument, Kind, Role};
use crate::syntax::{Item, Outline, Word};
use crate::text::lists;
use crate::text::slips::{self, Cost};

const MOST_ENTRIES: usize = 20_000;
const MOST_FOLDERS: usize = 200;

/// The roles of files that must exist, and whose content the command does not take away.
const INPUT_ROLES: &[Role] = &[Role::Reads, Role::Script, Role::Enters, Role::Moves, Role::Marks];

/// The words that name files which must exist.
pub fn inputs<'a>(call: &Suspect<'a>) -> Vec<&'a Word> {
    let rewrites = call.facts("rewrites").any(|option| call.has(option));
    // To these, a word with no slash or dot may be a revision.
    if call.is_among("git-diff git-log") {
        let are_paths = call.operands().all(|word| word.contains(['/', '.']));
        return call.operands.iter().copied().filter(|_| are_paths).collect();
    }
    let is_safe = |it: &&Argument| match it.kind {
        Kind::Operand => !rewrites,
        // The folder after git's `-C` is the one that paths are now taken from.
        _ => call.name() != "git",
    };
    call.whole(call.in_roles(INPUT_ROLES).filter(is_safe))
}

pub fn reads_files(call: &Suspect<'_>) -> bool {
    call.of_kind(Kind::Operand).any(|operand| INPUT_ROLES.contains(&operand.role))
}

/// The files of this command's redirections that have one of these operators.
pub fn redirected<'a>(call: &Suspect<'a>, operators: &str) -> Vec<(&'a Outline, &'a Word)> {
    let own = call.scene.script.outline.iter().filter(|part| {
        matches!(part.item, Item::Call(_)) && part.span.contains(&call.span().start)
    });
    let files = own.flat_map(|part| &part.inside).filter_map(|part| match &part.item {
        Item::Redirection { operator, target: Some(file), .. } if lists(operators, operator) => {
            Some((part, file))
        }
        _ => None,
    });
    files.filter(|(_, file)| call.scene.holds(file)).collect()
}

/// In `cd biuld && rm *` and `find tpm | xargs rm`, a guess would choose what is lost.
fn leads_to_loss(call: &Suspect<'_>) -> bool {
    call.scene.script.invocations.iter().skip(call.earlier.len() + 1).any(|later| {
        let words = later.words.iter().skip(1).take(2).map(|word| word.text.as_str());
        let mut names = words.filter(|_| later.program() != "grep").chain([later.program()]);
        names.any(|name| tables::has("program", "destroys", name) || lists("mv clean reset", name))
            || later.has("-delete|--delete")
            || (later.is_among("chmod chown") && later.has("-R"))
            || (later.name() == "sed" && later.has("-i"))
    })
}

pub fn near(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    if leads_to_loss(call) {
        return None;
    }
    let program = Some(call.program()).filter(|word| word.text.contains('/'));
    let input = redirected(call, "<").into_iter().map(|(_, file)| file);
    let words = program.into_iter().chain(inputs(call)).chain(input);
    let wants_folder = call.is_among("cd pushd");
    // A guessed source must not replace a file.
    let target = call.operands.last().and_then(|word| call.path(word));
    let copies = call.in_roles(&[Role::Receives]).next().is_some();
    let missing = words.filter(|word| is_missing(call, word));
    for word in missing {
        let is_program = word.span == call.program().span;
        let fits = |path: &Path| match () {
            () if wants_folder => path.is_dir(),
            () if is_program => path.is_file(),
            () => true,
        };
        let meant = with_ending(call, word)
            .or_else(|| mended(call, &word.text, &fits))
            .or_else(|| misplaced(call, word, &fits));
        let Some(meant) = meant else { continue };
        let replaces = |target: &Path| {
            let inside = Path::new(&meant).file_name().map(|name| target.join(name));
            target.is_file() || inside.is_some_and(|file| exists(&file))
        };
        if !(copies && target.as_deref().is_some_and(replaces)) {
            let needs_dot = meant.starts_with('-') || (is_program && !meant.contains('/'));
            found.replace(word, &if needs_dot { format!("./{meant}") } else { meant });
            // Some tools name only the last part of a path that they cannot find.
            found.set("leaf", word.text.trim_end_matches('/').rsplit('/').next()?);
            return Some(());
        }
    }
    // The folder to copy into may be mistyped too, if its slash shows that it is one.
    let word =
        call.operands.last().filter(|word| call.name() == "cp" && word.text.ends_with('/'))?;
    let meant = mended(call, &word.text, &Path::is_dir).filter(|_| is_missing(call, word))?;
    let dir = call.locate(&meant)?;
    let names =
        inputs(call).into_iter().map(|source| call.path(source)?.file_name().map(|n| dir.join(n)));
    let is_free = names.into_iter().all(|file| file.is_some_and(|file| !exists(&file)));
    found.set("leaf", word.text.trim_end_matches('/'));
    is_free.then(|| found.replace(word, &meant))
}

/// The one file of this name with an ending that the program takes, as `a.tar.gz` for `a.tar`.
fn with_ending(call: &Suspect<'_>, word: &Word) -> Option<String> {
    let typed = word.text.as_str();
    // An object file or a header is not its source mistyped.
    let is_replaceable =
        |kind| tables::has("extension", "known", kind) && !lists("o a so h hpp", kind);
    let bare = typed.rsplit_once('.').filter(|(_, kind)| is_replaceable(kind));
    let bare = bare.map(|(stem, _)| stem.strip_suffix(".tar").unwrap_or(stem));
    let names = [Some(typed), bare]
        .into_iter()
        .flatten()
        .flat_map(|stem| call.facts("takes").map(move |ending| format!("{stem}.{ending}")));
    let present = names.filter(|name| call.locate(name).is_some_and(|path| path.is_file()));
    slips::clear_winner(present.map(|name| (0, name)))
        .filter(|name| word.span != call.program().span && !call.invocation.has_argument(name))
}

/// Whether anything in the command suggests that it changes the files that it is given.
fn may_alter(call: &Suspect<'_>) -> bool {
    let is_listed =
        |name: &str| ["destroys", "alters"].iter().any(|kind| tables::has("program", kind, name));
    let warns = |word: &Word| {
        let text = word.text.to_lowercase();
        let last = text.rsplit('/').next().unwrap_or_default();
        is_listed(last)
            || lists("del -w", last)
            || tables::words("program", "warns").any(|sign| last.contains(sign))
    };
    call.name().is_empty()
        || is_listed(call.name())
        || call.invocation.words.iter().any(warns)
        || call.has("-i")
        || call.facts("rewrites").any(|option| call.has(option))
        || call.may_replace()
}

/// Whether the output says of exactly this word that there is no such file.
fn is_said_missing(call: &Suspect<'_>, word: &Word) -> bool {
    const AFTER: [&str; 7] = [
        "no such file",
        "does not exist",
        "doesn't exist",
        "not found",
        "file not found",
        "cannot open: no such file",
        "(no such file",
    ];
    const BEFORE: [&str; 8] = [
        "no such file or directory",
        "no such file or directory, open",
        "no such file",
        "file not found",
        "file does not exist",
        "could not find file",
        "cannot find file",
        "could not open input file",
    ];
    let Some(said) = &call.scene.output else { return false };
    let full = call.path(word).map(|path| path.to_string_lossy().into_owned());
    let marks = [' ', '\'', ':'];
    [Some(word.text.clone()), full].into_iter().flatten().any(|name| {
        said.text.match_indices(&name).any(|(at, _)| {
            let (before, after) = (&said.lower[..at], &said.lower[at + name.len()..]);
            let is_whole = (before.is_empty() || before.ends_with(marks))
                && (after.is_empty() || after.starts_with(marks));
            let (before, after) = (before.trim_end_matches(marks), after.trim_start_matches(marks));
            // In `x: No such file or directory tool: ...`, the complaint is about x.
            let is_led = said.lower[before.len()..at].contains([':', '\'']);
            is_whole
                && (AFTER.iter().any(|text| after.starts_with(text))
                    || (is_led && BEFORE.iter().any(|text| before.ends_with(text))))
        })
    })
}

/// A word of any program, which the output says is missing.
pub fn said_missing(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    if call.scene.output.is_none()
        || call.invocation.is_wrapper
        || may_alter(call)
        || leads_to_loss(call)
    {
        return None;
    }
    call.invocation.argument_words().iter().find_map(|word| {
        // With its folder missing it may be a file to write, and the guess one to overwrite.
        let has_folder = call.path(word)?.parent()?.is_dir();
        let is_path = has_folder && !word.text.starts_with('-') && is_missing(call, word);
        (is_path && is_said_missing(call, word)).then_some(())?;
        let meant = mended(call, &word.text, &|_| true)?;
        (!meant.starts_with('-') && !call.invocation.has_argument(&meant))
            .then(|| found.replace(word, &meant))
    })
}

fn is_missing(call: &Suspect<'_>, word: &Word) -> bool {
    // An earlier step that names it was to make it.
    let is_made = call.earlier.iter().any(|step| !step.is_wrapper && step.has_argument(&word.text));
    let is_absent = |path: std::path::PathBuf| {
        path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    };
    !is_made && !word.text.contains([':', '=']) && call.path(word).is_some_and(is_absent)
}

/// The path with each part that does not exist put right.
pub fn mended(call: &Suspect<'_>, typed: &str, fits: &dyn Fn(&Path) -> bool) -> Option<String> {
    let parts: Vec<_> = typed.split('/').collect();
    let mut path = String::new();
    for (index, part) in parts.iter().enumerate() {
        let is_last = index + 1 == parts.len();
        if part.is_empty() || call.locate(&format!("{path}{part}")).is_some_and(|at| exists(&at)) {
            path += part;
        } else {
            let dir = call.locate(&path)?;
            let entries = dir.read_dir().ok()?.flatten().take(MOST_ENTRIES);
            let ranked = entries.filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let cost = name_cost(part, &name, call.name() == "cd")?;
                let is_fit = if is_last { fits(&entry.path()) } else { entry.path().is_dir() };
                is_fit.then_some((cost, name))
            });
            path += &slips::clear_winner(ranked)?;
        }
        path += if is_last { "" } else { "/" };
    }
    Some(path).filter(|path| path != typed)
}

fn name_cost(typed: &str, name: &str, may_be_cut_short: bool) -> Option<Cost> {
    fn parted(name: &str) -> (&str, &str) {
        name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }
    let ((typed_stem, typed_kind), (stem, kind)) = (parted(typed), parted(name));
    let is_kind = |kind: &str| tables::has("extension", "known", kind);
    if typed.eq_ignore_ascii_case(stem) || name.strip_suffix(".tar.gz") == Some(typed) {
        // `./prog` is not `prog.c` mistyped, nor is `a.txt` its own backup: they are yet to be made.
        return (!tables::has("extension", "derived", kind)).then_some(slips::SWAP + 1);
    } else if (typed_stem == name && typed_kind == kind)
        || (typed_stem == stem && tables::value("extension", "same", typed_kind) == Some(kind))
    {
        return Some(slips::SWAP);
    }
    let limit =
        slips::allowance(typed_stem).min(if typed_stem.len() < 8 { slips::EXTRA } else { 16 });
    let limit = if typed_stem == stem { slips::OTHER_KEY } else { limit };
    let is_cut_short = may_be_cut_short && typed.len() > 2 && name.starts_with(typed);
    let cost = slips::cost(typed, name, limit).or(is_cut_short.then_some(slips::OTHER_KEY))?;
    // `main.c` is no slip for `main.h`, nor `part-a` for `part-s`.
    let is_other_kind = is_kind(typed_kind) && !typed_kind.eq_ignore_ascii_case(kind);
    let label = |stem: &'_ str| {
        stem.rsplit(['-', '_']).next().filter(|l| l.len() == 1).map(str::to_lowercase)
    };
    let is_other_label = label(typed_stem).zip(label(stem)).is_some_and(|(a, b)| a != b);
    (!is_other_kind && !is_other_label && !slips::differ_in_number(typed_stem, stem))
        .then_some(cost)
}

/// The right name, looked for from the wrong place or written with backslashes.
fn misplaced(call: &Suspect<'_>, word: &Word, fits: &dyn Fn(&Path) -> bool) -> Option<String> {
    let text = word.text.as_str();
    let mut places = vec![word.written.replace('\\', "/")];
    match text.strip_prefix('/') {
        Some(rest) if !rest.is_empty() => places.push(rest.to_owned()),
        _ if call.name() == "cd" && text.len() > 2 && text.chars().all(|c| c == '.') => {
            return Some(vec![".."; text.len() - 1].join("/"));
        }
        _ if call.name() == "cd" => {
            places.extend(["/", "~/", "../"].map(|at| format!("{at}{text}")))
        }
        _ if text.contains('/') && !text.starts_with('.') => places.push(format!("/{text}")),
        _ => {}
    }
    // One folder further down, for commands that only look.
    if tables::has("step", "only-looks", call.name()) || call.name() == "cd" {
        let entries = call.dir.iter().filter_map(|dir| dir.read_dir().ok()).flatten().flatten();
        let names =
            entries.take(MOST_FOLDERS).filter_map(|entry| entry.file_name().into_string().ok());
        let visible =
            names.filter(|name| !name.starts_with('.') && !text.starts_with(['/', '.', '~']));
        places.extend(visible.map(|name| format!("{name}/{text}")));
    }
    places.retain(|place| call.locate(place).is_some_and(|path| exists(&path) && fits(&path)));
    slips::clear_winner(places.into_iter().map(|place| (0, place)))
}

/// Several words that are one name with spaces in it.
pub fn unquoted(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    (reads_files(call) || call.is_among("git-diff git-log")).then_some(())?;
    let words = &call.operands[..call.operands.len().min(12)];
    let mut runs = (2..=words.len()).rev().flat_map(|length| words.windows(length));
    runs.find_map(|run| {
        let span = run.first()?.span.start..run.last()?.span.end;
        let name = run.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        let is_one = call.scene.line.get(span.clone()) == Some(&name)
            && exists(&call.locate(&name)?)
            && run.iter().any(|word| is_missing(call, word));
        is_one.then(|| {
            found.mark = Some(span);
            found.set("new", &name);
        })
    })
}
