//! The mistakes in a command: its syntax, programs that are missing, and options that they lack.

use std::ops::Range;

use super::Inspector;
use super::arguments::{Argument, Reading, Role, Standing};
use super::no_exec::{self, Verdict};
use super::programs::Program;
use crate::error::Result;
use crate::event::Observer;
use crate::syntax::{Invocation, Script};
use crate::text::{self, clip, lists};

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
    fn fault(&mut self, kind: ProblemKind, text: String, excerpt: Option<String>) {
        if self.problems.len() < MOST_PROBLEMS
            && self.problems.iter().all(|known| known.text != text)
        {
            let is_new = |excerpt: &String| {
                self.problems.iter().all(|known| known.excerpt.as_ref() != Some(excerpt))
            };
            self.problems.push(Problem { kind, text, excerpt: excerpt.filter(is_new) });
        }
    }

    fn leave_open(&mut self, what: String) {
        if !self.unchecked.contains(&what) {
            self.unchecked.push(what);
        }
    }
}

impl Inspector {
    pub fn check(&self, line: &str, observer: &dyn Observer) -> Result<Findings> {
        if let Some((_, findings)) = self.last_check.take().filter(|(checked, _)| checked == line) {
            return Ok(findings);
        }
        let findings = match self.parse(line) {
            Ok(script) => self.check_parsed(line, &script, observer)?,
            Err(refusal) => Findings { problems: Vec::new(), unchecked: vec![refusal.message] },
        };
        self.last_check.replace(Some((line.to_owned(), findings.clone())));
        Ok(findings)
    }

    pub fn check_parsed(
        &self,
        line: &str,
        script: &Script,
        observer: &dyn Observer,
    ) -> Result<Findings> {
        let mut findings = Findings::default();
        let shell = self.dialect.name();
        let verdict = match &self.shell {
            _ if no_exec::is_plainly_sound(line, script) => Verdict::Sound,
            Some(path) => no_exec::verdict(path, self.dialect, line, observer)?,
            None => Verdict::Unknown,
        };
        match verdict {
            Verdict::Faulty(fault) => {
                findings.fault(
                    ProblemKind::Syntax,
                    format!("{shell} cannot parse it: {fault}"),
                    None,
                );
                return Ok(findings);
            }
            Verdict::Unknown if self.shell.is_none() => {
                findings.leave_open(format!("the syntax, since {shell} is not installed"))
            }
            Verdict::Unknown => {
                findings.leave_open(format!("the syntax, since {shell} gave no verdict"))
            }
            Verdict::Sound => {}
        }
        if script.has_errors {
            findings.leave_open(
                "some programs and options, since xchat cannot follow the syntax around them"
                    .into(),
            );
        }
        for (index, call) in
            script.invocations.iter().enumerate().filter(|(_, call)| !call.is_guess)
        {
            observer.pulse()?;
            if findings.problems.len() >= MOST_PROBLEMS {
                break;
            }
            let reading = self.read(call, script);
            if reading.program == Program::Missing {
                self.missing(call, index, script, &mut findings);
            } else {
                options(call, &reading, &mut findings);
                well_known_slips(call, &reading, &mut findings);
            }
        }
        Ok(findings)
    }

    fn missing(&self, call: &Invocation, index: usize, script: &Script, findings: &mut Findings) {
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
        let sets_path =
            script.bindings.iter().any(|binding| binding.name.eq_ignore_ascii_case("path"));
        let moves = is_path
            && script.invocations[..index]
                .iter()
                .any(|wrapper| wrapper.has_argument("-execdir") || wrapper.program() == "env");
        if sets_path || moves || script.invocations[..index].iter().any(prepares) {
            return findings.leave_open(format!("`{name}`, which an earlier step may provide"));
        }
        let text = match self.nearest_program(name) {
            _ if is_path => format!("`{name}` does not exist"),
            Some(near) => format!("`{name}` is not installed; `{near}` is"),
            None => format!("`{name}` is not installed"),
        };
        findings.fault(ProblemKind::MissingProgram, text, None);
    }

    /// The installed program that a name is one slip away from, or a version of.
    fn nearest_program(&self, name: &str) -> Option<String> {
        let mut names = self.program_names();
        // Among short names, everything is near something.
        names.retain(|other| name.len() > 3 && other.len().abs_diff(name.len()) <= 1);
        let (distance, near) = text::closest(name, names.iter().map(String::as_str))?;
        (distance <= 1 && near != name).then(|| near.to_owned())
    }
}

fn options(call: &Invocation, reading: &Reading, findings: &mut Findings) {
    let mut open = Vec::new();
    for argument in &reading.arguments {
        let Argument { text, owner, entry, .. } = argument;
        match (&argument.role, entry) {
            (Role::Option(Standing::Lacking { nearest }), Some(entry))
                if findings.problems.len() < MOST_PROBLEMS =>
            {
                let page = &entry.page;
                let word = call.words.iter().find(|word| word.span == argument.span);
                let cluster = word.filter(|word| text.len() == 2 && word.text.len() > 2);
                let within = cluster.map_or(String::new(), |word| format!(" (in `{}`)", word.text));
                let hint =
                    nearest.as_ref().map_or(String::new(), |near| format!("; it has `{near}`"));
                let problem =
                    format!("`{owner}` has no option `{text}`{within}, by {}{hint}", page.title);
                findings.fault(
                    ProblemKind::UnknownOption,
                    problem,
                    Some(page.digest(text, EXCERPT_CHARS)),
                );
            }
            (Role::Option(Standing::Unchecked), _) => open.push(text.as_str()),
            _ => {}
        }
    }
    let name = &call.words[0].text;
    let cause = match (&reading.program, &reading.entry) {
        (Program::Elsewhere, _) => {
            return findings.leave_open(format!("`{name}`, which runs elsewhere"));
        }
        (Program::Computed, _) => {
            return findings.leave_open(format!("`{name}`, which is not known until it runs"));
        }
        _ if open.is_empty() => return,
        (Program::Alias(_), _) => "is an alias",
        (Program::Function, _) => "is a function",
        (_, None) => "has no manual here",
        _ if !reading.has_own_manual => "did not come with the manual that is here",
        _ => "may take more than its manual lists",
    };
    findings.leave_open(format!("{} of `{name}`, which {cause}", clip::line(&open.join(" "), 60)));
}

/// Mistakes that no list of options shows.
fn well_known_slips(call: &Invocation, reading: &Reading, findings: &mut Findings) {
    let page = reading.entry.as_ref().filter(|_| reading.has_own_manual).map(|entry| &entry.page);
    let has = |option| page.is_some_and(|page| page.option(option).is_some());
    let follows = |option: &str, fits: fn(&str) -> bool| {
        call.words.windows(2).any(|pair| pair[0].text == option && fits(&pair[1].text))
    };
    let is_unended = |span: &Range<usize>| {
        call.words.last().is_some_and(|last| last.span.end == span.end && !last.expands)
    };
    let (kind, text) = match call.program() {
        "find" if call.handed_on.last().is_some_and(is_unended) => (
            ProblemKind::Syntax,
            "the command after find's `-exec` needs `\\;` or `{} +` at its end",
        ),
        "sed" if has("--in-place") && follows("-i", str::is_empty) => (
            ProblemKind::UnknownOption,
            "`-i ''` is BSD's way; this `sed` takes `-i` alone, and would read '' as its script",
        ),
        "stat" if has("--file-system") && follows("-f", |next| next.starts_with('%')) => (
            ProblemKind::UnknownOption,
            "`-f FORMAT` is BSD's way; this `stat` takes its format after `-c`",
        ),
        _ => return,
    };
    findings.fault(kind, text.to_owned(), page.map(|page| page.digest("", EXCERPT_CHARS)));
}
