//! Programs in other languages that stand on the command line. This is a search for known calls,
//! which can raise a rating and proves nothing harmless.

use super::{Step, reasons_at_depth};
use crate::programs::Kind;
use crate::review::risk::wipes;
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::{is_name_char, lists};

const MAX_DEPTH: usize = 1;
/// Each costs a parse.
const MAX_SHELL_LINES: usize = 16;

const DELETES_TREE: &str =
    "rmtree remove_tree rm_rf rm_r remove_dir remove_entry rimraf removeSync";
const DELETES_FILE: &str = "unlink unlinkSync remove delete rm rmSync rmdir rmdirSync";
const FINDS_MANY: &str = "glob rglob iglob listdir scandir walk iterdir readdir readdirSync Find finddepth recursive Dir";
const RUNS_SHELL: &str = "system popen Popen subprocess exec execSync execFileSync spawn spawnSync shell_exec passthru qx";

/// A program with its string literals taken out and its comments dropped.
pub struct Source {
    pub code: String,
    /// Each with the offset in `code` at which it stood.
    literals: Vec<(usize, String)>,
}

impl Source {
    pub fn split(mut rest: &str, comment_marks: &[&str]) -> Self {
        let (mut code, mut literals) = (String::new(), Vec::new());
        while let Some(c) = rest.chars().next() {
            if let Some(mark) = comment_marks.iter().find(|mark| rest.starts_with(**mark)) {
                let end = if *mark == "/*" { "*/" } else { "\n" };
                rest = rest.split_once(end).map_or("", |(_, after)| after);
                code.push(' ');
                continue;
            }
            rest = &rest[c.len_utf8()..];
            if matches!(c, '\'' | '"' | '`') {
                let (literal, after) = literal(rest, c);
                // A word is left in its place, since a quoted name is still a name.
                code.push_str(if c == '`' { " qx " } else { " _ " });
                literals.push((code.len(), literal));
                rest = after;
            } else {
                code.push(c);
            }
        }
        Self { code, literals }
    }

    fn names(&self, table: &str) -> bool {
        names(&self.code, table)
    }
}

fn names(code: &str, table: &str) -> bool {
    code.split(|c| !is_name_char(c)).any(|name| lists(table, name))
}

/// The text up to the closing `quote`, and what follows that.
fn literal(text: &str, quote: char) -> (String, &str) {
    let (mut chars, mut literal) = (text.chars(), String::new());
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        literal.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    (literal, chars.as_str())
}

/// Every text that reaches a program: its arguments, its input, and what is echoed into it.
pub fn given_texts(step: Step<'_>) -> Vec<String> {
    let call = step.call;
    let arguments = call.arguments.iter().filter_map(|it| match it.kind {
        // With no spec, `-e'code'` has been taken for letters.
        Kind::Option => call.word(it).text.get(2..).filter(|_| it.is_doubtful && it.start == 2),
        _ => Some(it.text.as_str()),
    });
    let mut texts: Vec<_> = arguments.map(String::from).collect();
    let starts_it = |other: &&Invocation| {
        other.is_wrapper && step.call.via.iter().any(|via| via == other.name())
    };
    let wrappers = step.earlier().filter(starts_it);
    for source in step.feeders().chain(wrappers).chain([step.call]) {
        texts.extend(source.input.clone());
        if lists("echo printf print", source.program()) {
            texts.extend(source.operands().map(|text| text.replace("\\n", "\n")));
            texts.push(source.operands().collect::<Vec<_>>().join(" "));
        }
    }
    texts
}

fn sources(step: Step<'_>) -> impl Iterator<Item = Source> {
    let texts = given_texts(step).into_iter();
    // A bare word is a file's name or an argument.
    texts.filter(|text| text.contains(['(', ' ', '`'])).map(|text| Source::split(&text, &["# "]))
}

pub fn deletes_many(step: Step<'_>) -> bool {
    sources(step).any(|source| {
        source.names(DELETES_TREE)
            || (source.names(DELETES_FILE)
                && (source.names(FINDS_MANY) || source.code.contains("<*")))
    })
}

/// Whether the program on its command line uses one of these names.
pub fn calls(step: Step<'_>, table: &str) -> bool {
    let mut programs = step.call.argument_texts().filter(|text| text.contains(['(', ' ']));
    programs.any(|code| Source::split(code, &[]).names(table))
}

pub fn runs_danger(step: Step<'_>) -> bool {
    any_is_danger(sources(step).flat_map(|source| shell_lines(&source)), step)
}

/// For programs such as `at` and `tmux`, which give a text to a shell later or elsewhere.
pub fn passes_on_danger(step: Step<'_>) -> bool {
    any_is_danger(given_texts(step).into_iter().filter(|text| text.contains(' ')), step)
}

fn any_is_danger(lines: impl Iterator<Item = String>, step: Step<'_>) -> bool {
    step.depth < MAX_DEPTH
        && lines.take(MAX_SHELL_LINES).any(|line| {
            let script = Script::parse(&line, Dialect::Bash);
            !reasons_at_depth(&script, step.at, step.depth + 1).is_empty()
                || !wipes::reasons(&script, step.at).is_empty()
        })
}

/// The literals of each statement that starts a program, joined as the words of one command.
fn shell_lines(source: &Source) -> Vec<String> {
    let (mut lines, mut start) = (Vec::new(), 0);
    let mut literals = source.literals.iter().peekable();
    for statement in source.code.split_inclusive([';', ')']) {
        start += statement.len();
        let own = std::iter::from_fn(|| literals.next_if(|(at, _)| *at <= start));
        // Modules are named by literals too, but in parentheses of their own.
        let words: Vec<_> = own.map(|(_, literal)| literal.as_str()).collect();
        if !words.is_empty() && names(statement, RUNS_SHELL) {
            lines.push(words.join(" "));
        }
    }
    lines
}
