//! The mistakes in a command: its syntax, programs that are missing, and options that they lack.
//!
//! A fault is reported only on the word of the shell, the disk, or the installed program's own
//! manual. Whatever they leave open is "not checked".

mod no_exec;

use std::borrow::Cow;

use no_exec::Verdict;
use rust_i18n::t;

use super::machine::Program;
use super::reading::{Described, Reading, Standing};
use super::risk::own_input;
use super::{Machine, Review};
use crate::error::Result;
use crate::event::Observer;
use crate::os::{git, paths};
use crate::programs::{Argument, Kind, Role, Trait};
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::{self, clip, lists, slips};

const MOST_PROBLEMS: usize = 12;
const EXCERPT_CHARS: usize = 3000;

/// After one of these, a program may exist that does not now.
const CHANGES_WHAT_IS_FOUND: &str =
    "source . eval autoload fish_add_path zmodload conda mamba micromamba nvm pyenv module";
const INSTALLS: &str = "install add -S -i";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Syntax,
    MissingProgram,
    UnknownOption,
    UnknownSubcommand,
    EmptiesInput,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub text: String,
    /// What the manual offers instead, for a model to choose from.
    #[serde(skip)]
    pub excerpt: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// What could be neither confirmed nor faulted, and why.
    pub unchecked: Vec<String>,
}

impl Findings {
    fn fault(&mut self, kind: ProblemKind, text: Cow<'_, str>, excerpt: Option<String>) {
        if self.problems.len() < MOST_PROBLEMS
            && self.problems.iter().all(|known| known.text != text)
        {
            let is_new = |excerpt: &String| {
                self.problems.iter().all(|known| known.excerpt.as_ref() != Some(excerpt))
            };
            self.problems.push(Problem {
                kind,
                text: text.into(),
                excerpt: excerpt.filter(is_new),
            });
        }
    }

    fn leave_open(&mut self, what: Cow<'_, str>) {
        let what = what.into_owned();
        if !self.unchecked.contains(&what) {
            self.unchecked.push(what);
        }
    }
}

pub fn check(review: &Review<'_>, observer: &dyn Observer) -> Result<Findings> {
    let Review { machine, line, script, .. } = review;
    let mut findings = Findings::default();
    let shell = machine.dialect.name();
    let verdict = match &machine.shell {
        _ if no_exec::is_plainly_sound(line, script) => Verdict::Sound,
        Some(path) => no_exec::verdict(path, machine.dialect, line, observer)?,
        None => Verdict::Unknown,
    };
    match verdict {
        Verdict::Faulty(fault) => {
            findings.fault(
                ProblemKind::Syntax,
                t!("%{shell} cannot parse it: %{fault}", shell = shell, fault = fault),
                None,
            );
            return Ok(findings);
        }
        Verdict::Unknown if machine.shell.is_none() => {
            findings.leave_open(t!("the syntax, since %{shell} is not installed", shell = shell))
        }
        Verdict::Unknown => {
            findings.leave_open(t!("the syntax, since %{shell} gave no verdict", shell = shell))
        }
        Verdict::Sound => {}
    }
    for call in script.invocations.iter().filter(|call| !call.is_elsewhere && !call.is_guess) {
        inner_syntax(call, script, &mut findings, observer)?;
    }
    if let Some(file) = own_input::first_emptied(script, &machine.at) {
        let text = t!("it empties its own input, `%{file}`, before it has read it", file = file);
        findings.fault(ProblemKind::EmptiesInput, text, None);
    }
    if script.has_errors && findings.problems.is_empty() {
        findings.leave_open(t!(
            "some programs and options, since xchat cannot follow the syntax around them"
        ));
    }
    for (index, call) in script.invocations.iter().enumerate().filter(|(_, call)| !call.is_guess) {
        observer.pulse()?;
        if findings.problems.len() >= MOST_PROBLEMS {
            break;
        }
        let reading = machine.read(call, script);
        if reading.program == Program::Missing {
            missing(call, index, review, &mut findings);
        } else {
            subcommand(call, &reading, machine, &mut findings);
            options(call, &reading, &mut findings);
            well_known_slips(call, &reading, &mut findings);
        }
    }
    Ok(findings)
}

/// Has the shell's own word on the code that `sh -c` is given.
fn inner_syntax(
    call: &Invocation,
    script: &Script,
    findings: &mut Findings,
    observer: &dyn Observer,
) -> Result<()> {
    // bash takes all that the other Bourne shells do.
    let dialect = Dialect::of(call.name());
    for code in call.in_roles(&[Role::Code]).filter(|it| !call.word(it).expands) {
        if call.is_among("sh dash bash zsh fish")
            && !no_exec::is_plainly_sound(&code.text, script)
            && let Some(shell) = paths::find_program(dialect.name())
            && let Verdict::Faulty(fault) = no_exec::verdict(&shell, dialect, &code.text, observer)?
        {
            let text = t!(
                "`%{program}` cannot parse its code: %{fault}",
                program = call.program(),
                fault = fault
            );
            findings.fault(ProblemKind::Syntax, text, None);
        }
    }
    Ok(())
}

/// Plug-ins and newer versions add subcommands, so only a slip for a known one is a fault. git's
/// are all files, and can be looked for.
fn subcommand(
    call: &Invocation,
    reading: &Reading<'_>,
    machine: &Machine,
    findings: &mut Findings,
) {
    let (program, Some(spec), Some(path)) =
        (call.program(), call.scopes.first(), &reading.pages.program)
    else {
        return;
    };
    let is_positional = |kind| matches!(kind, Kind::Subcommand | Kind::Operand);
    let first = reading.arguments.iter().find(|it| is_positional(it.kind));
    let Some(Described { text: word, .. }) = first.filter(|it| it.kind == Kind::Operand) else {
        return;
    };
    let (is_git, plug_in) = (program == "git", format!("{program}-{word}"));
    let is_plain =
        |it: &Argument| !it.is_doubtful && it.text == *word && call.word(it).is_literal();
    let mut given = call.arguments.iter().filter(|it| is_positional(it.kind));
    if !given.next().is_some_and(is_plain)
        || call.is(Trait::RunsScripts)
        || machine.is_installed(&plug_in)
        || (is_git && (call.has("-c|-C|--exec-path") || machine.git_alias(word).is_some()))
        || (!is_git && spec.subcommands().any(|known| known.starts_with(word.as_str())))
    {
        return;
    }
    let meant = slips::meant(word, spec.subcommands(), slips::NEIGHBOUR).filter(|_| word.len() > 3);
    if let Some(meant) = meant {
        let text = t!(
            "`%{program}` has no subcommand `%{word}`; it has `%{meant}`",
            program = program,
            word = word,
            meant = meant
        );
        findings.fault(ProblemKind::UnknownSubcommand, text, None);
    } else if is_git && git::lacks_subcommand(path, word) {
        findings.fault(
            ProblemKind::MissingProgram,
            t!("`%{name}` is not installed", name = plug_in),
            None,
        );
    }
}

fn missing(call: &Invocation, index: usize, review: &Review<'_>, findings: &mut Findings) {
    let Review { machine, script, .. } = review;
    let name = call.words[0].text.as_str();
    let is_path = name.contains('/');
    let prepares = |earlier: &Invocation| {
        let tests_for_it = lists("command type which hash", earlier.program())
            && earlier.has_argument(name)
            && !earlier.is_wrapper;
        let sets_path = lists("export set", earlier.program()) && earlier.has_argument("PATH");
        let installs = earlier.argument_texts().take(3).any(|word| lists(INSTALLS, word))
            && !lists("git grep sed ls", earlier.program());
        !earlier.is_wrapper
            && (is_path
                || tests_for_it
                || sets_path
                || installs
                || lists(CHANGES_WHAT_IS_FOUND, earlier.program()))
    };
    let sets_path = script.bindings.iter().any(|binding| binding.name.eq_ignore_ascii_case("path"));
    let moves = is_path
        && script.invocations[..index]
            .iter()
            .any(|wrapper| wrapper.has_argument("-execdir") || wrapper.program() == "env");
    if sets_path || moves || script.invocations[..index].iter().any(prepares) {
        return findings
            .leave_open(t!("`%{name}`, which an earlier step may provide", name = name));
    }
    let text = match nearest_program(name, machine) {
        _ if is_path => t!("`%{name}` does not exist", name = name),
        Some(near) => {
            t!("`%{name}` is not installed; `%{near}` is", name = name, near = near)
        }
        None => t!("`%{name}` is not installed", name = name),
    };
    findings.fault(ProblemKind::MissingProgram, text, None);
}

/// The installed program that a name is one slip away from, or a version of.
fn nearest_program(name: &str, machine: &Machine) -> Option<String> {
    let mut names = machine.program_names();
    // Among short names, everything is near something.
    names.retain(|other| name.len() > 3 && other.len().abs_diff(name.len()) <= 1);
    let (distance, near) = text::closest(name, names.iter().map(String::as_str))?;
    (distance <= 1 && near != name).then(|| near.to_owned())
}

fn options(call: &Invocation, reading: &Reading<'_>, findings: &mut Findings) {
    let mut open = Vec::new();
    for argument in &reading.arguments {
        let Described { text, owner, entry, kind, .. } = argument;
        match (&argument.standing, entry) {
            (Standing::Lacking { instead }, Some(entry))
                if findings.problems.len() < MOST_PROBLEMS =>
            {
                let page = &entry.page;
                let word = call.words.iter().find(|word| word.span == argument.span);
                let cluster = word.filter(|word| text.len() == 2 && word.text.len() > 2);
                let within =
                    cluster.map_or("".into(), |word| t!(" (in `%{word}`)", word = word.text));
                let hint = if instead.is_empty() {
                    "".into()
                } else {
                    t!("; it has `%{others}`", others = instead.join("`, `"))
                };
                let noun = if *kind == Kind::Value { t!("value") } else { t!("option") };
                let problem = t!(
                    "`%{owner}` has no %{noun} `%{text}`%{within}, by %{manual}%{hint}",
                    owner = owner,
                    noun = noun,
                    text = text,
                    within = within,
                    manual = page.title,
                    hint = hint
                );
                findings.fault(
                    ProblemKind::UnknownOption,
                    problem,
                    Some(page.digest(text, EXCERPT_CHARS)),
                );
            }
            (Standing::Unchecked, _) => open.push(text.as_str()),
            _ => {}
        }
    }
    let name = &call.words[0].text;
    let cause = match (&reading.program, &reading.entry) {
        (Program::Elsewhere, _) => {
            return findings.leave_open(t!("`%{name}`, which runs elsewhere", name = name));
        }
        (Program::Computed, _) => {
            return findings
                .leave_open(t!("`%{name}`, which is not known until it runs", name = name));
        }
        _ if open.is_empty() => return,
        (Program::Alias(_), _) => t!("is an alias"),
        (Program::Function, _) => t!("is a function"),
        (_, None) => t!("has no manual here"),
        _ if !reading.pages.is_its_own() => t!("did not come with the manual that is here"),
        _ => t!("may take more than its manual lists"),
    };
    findings.leave_open(t!(
        "%{options} of `%{name}`, which %{cause}",
        options = clip::line(&open.join(" "), 60),
        name = name,
        cause = cause
    ));
}

/// Mistakes that no list of options shows.
fn well_known_slips(call: &Invocation, reading: &Reading<'_>, findings: &mut Findings) {
    let page =
        reading.entry.as_ref().filter(|_| reading.pages.is_its_own()).map(|entry| &entry.page);
    let has = |option| page.is_some_and(|page| page.option(option).is_some());
    let gives = |option: &str, fits: fn(&str) -> bool| {
        call.words.windows(2).any(|pair| pair[0].text == option && fits(&pair[1].text))
    };
    let is_no_ending = |next: &str| {
        next.starts_with('-')
            || next.contains(['/', '|', ',', ' '])
            || next.ends_with('d') && !next.starts_with('.')
    };
    let is_unended =
        call.arguments.last().is_some_and(|it| it.kind == Kind::Inner && !call.word(it).expands);
    let (kind, text) = match call.name() {
        "find" if is_unended => (
            ProblemKind::Syntax,
            t!("the command after find's `-exec` needs `\\;` or `{} +` at its end"),
        ),
        "sed" if has("--in-place") && gives("-i", str::is_empty) => (
            ProblemKind::UnknownOption,
            t!(
                "`-i ''` is BSD's way; this `sed` takes `-i` alone, and would read '' as its script"
            ),
        ),
        "stat" if has("--file-system") && gives("-f", |next| next.starts_with('%')) => (
            ProblemKind::UnknownOption,
            t!("`-f FORMAT` is BSD's way; this `stat` takes its format after `-c`"),
        ),
        "sed" if has("-I") && !has("--in-place") && gives("-i", is_no_ending) => (
            ProblemKind::UnknownOption,
            t!("`-i` alone is GNU's way; this `sed` needs an ending for its backup, as in `-i ''`"),
        ),
        "date" if has("-j") && gives("-d", |next| next.parse::<u8>().is_err()) => (
            ProblemKind::UnknownOption,
            t!(
                "`-d DATE` is GNU's way; this `date` takes `-v-1d`, `-r SECONDS` or `-j -f FORMAT DATE`"
            ),
        ),
        "head"
            if has("-n")
                && !has("--zero-terminated")
                && gives("-n", |next| next.starts_with('-')) =>
        {
            (
                ProblemKind::UnknownOption,
                t!("a count below zero is GNU's way; this `head` takes none"),
            )
        }
        "find"
            if has("-Btime")
                && call
                    .words
                    .get(1)
                    .is_some_and(|it| it.text.starts_with('-') && it.text.len() > 4) =>
        {
            (ProblemKind::Syntax, t!("this `find` needs a folder before its tests, such as `.`"))
        }
        _ => return,
    };
    findings.fault(kind, text, page.map(|page| page.digest("", EXCERPT_CHARS)));
}
