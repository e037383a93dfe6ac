//! Lines that need no thinking of: one that is a command already, and a plea to undo.

use rust_i18n::t;

use super::extract::Proposal;
use super::{Copilot, Provenance, Request, Source};
use crate::error::Result;
use crate::offline::fix::{self, Failure, Repair};
use crate::os::paths;
use crate::programs::{Argument, Kind, Trait};
use crate::review::{Machine, Review};
use crate::syntax::{Invocation, Script, Word, quote};
use crate::text::{is_cjk, lists};

/// Words that make a line English, unless they name a file.
const PROSE: &str = "a an the all any every each my me i it its this that these those here in into of on to for \
    with without from by at as than and or not no is are was what which who how where when why please \
    last latest first newest oldest largest biggest current everything file files folder folders directory";
/// Programs whose names are also how a request starts.
const VERBS: &str = "find sort make kill install time watch free which who test cut split join paste touch head \
    tail open read print set sleep wait type help look link patch zip unzip file last convert rename compare \
    compress count clear reset stop start mount ping write expand fold strip size truncate display import \
    identify shutdown reboot history export copy list show switch";
const UNDO: [&str; 12] = [
    "undo",
    "undo that",
    "undo it",
    "undo this",
    "undo last command",
    "undo the last command",
    "take that back",
    "撤销",
    "撤回",
    "撤销刚才的操作",
    "撤销刚才的命令",
    "撤销上一条命令",
];

/// Whether the line is written as a command, whatever its programs are.
fn is_written_as_one(script: &Script, machine: &Machine) -> bool {
    let Some(call) = script.invocations.first() else {
        return !script.written.is_empty() && !script.has_errors;
    };
    let is_a_file =
        |word: &Word| machine.at.working_dir.join(&word.text).symlink_metadata().is_ok();
    let is_bare = |word: &&Word| {
        word.written == word.text && word.text.chars().all(char::is_alphabetic) && !is_a_file(word)
    };
    // `tar` and `ps` take a short word for options.
    let is_free = |it: &&Argument| match it.kind {
        Kind::Operand => !it.is_doubtful,
        kind => kind == Kind::Option && call.word(it).text.len() > 5,
    };
    let operands = call.arguments.iter().filter(is_free).map(|it| call.word(it));
    let bare: Vec<_> = operands.filter(is_bare).map(|it| it.text.to_lowercase()).collect();
    let has_chinese = |word: &Word| {
        word.written == word.text && word.text.contains(is_cjk) && !word.globs && !is_a_file(word)
    };
    let is_an_option = |word: &Word| word.written.starts_with('-') && word.text.len() > 1;
    let is_prose = bare.iter().any(|word| lists(PROSE, word) || call.is_among(PROSE))
        || call.words.iter().any(has_chinese);
    let is_joined = script.invocations.iter().filter(|it| it.via.is_empty()).count() > 1
        || !script.bindings.is_empty();
    match call.argument_words() {
        _ if script.has_errors || has_chinese(&call.words[0]) => false,
        [first, ..] if is_an_option(first) => true,
        // What it starts decides.
        _ if call.is_wrapper
            && !call.is_among(VERBS)
            && script.invocations.len() > 1
            && !is_joined =>
        {
            let inner = script.invocations[1..].to_vec();
            is_written_as_one(&Script { invocations: inner, ..script.clone() }, machine)
        }
        _ if is_prose
            && !(is_joined && script.invocations.iter().all(|it| !it.is_among(VERBS))) =>
        {
            false
        }
        words if is_joined || words.iter().any(is_an_option) => true,
        _ if call.is_among(VERBS) => false,
        _ if call.of_kind(Kind::Subcommand).count() > 0 => bare.len() <= 2,
        _ if !script.written.is_empty() => true,
        _ => bare.len() <= names_it_takes(call),
    }
}

/// How many plain words that name no file it may well be given.
fn names_it_takes(call: &Invocation) -> usize {
    match call.is_among("chmod chown tar") {
        true => 0,
        false => usize::from(call.is(Trait::Writer) || call.is_among("git")),
    }
}

/// What Ctrl-G makes of a line that is a command.
pub(super) enum Typed<'a> {
    AsItIs(Box<Review<'a>>),
    Repaired(Proposal),
}

impl<'a> Copilot<'a> {
    /// `None` if the line is a request.
    pub(super) fn as_a_command(&self, line: &str) -> Result<Option<Typed<'a>>> {
        let (review, machine) = (Review::of(line, self.machine), self.machine);
        let script = review.script();
        let first = script.invocations.first();
        let is_known = first.is_none_or(|call| !machine.is_missing(call, script));
        let has_options =
            script.invocations.iter().any(|call| call.of_kind(Kind::Option).count() > 0);
        // Many an English word is one slip away from the name of a program.
        let is_bourne = !machine.dialect.language().is_bourne
            && ["; do ", "; then "].iter().any(|it| line.contains(it));
        let may_be_a_slip = has_options || first.is_some_and(|call| call.words.len() == 2);
        let is_one = is_bourne || is_written_as_one(script, machine);
        if !is_one && (is_known || !may_be_a_slip) {
            return Ok(None);
        } else if review.findings(self.frontend)?.problems.is_empty() {
            return Ok(is_known.then(|| Typed::AsItIs(Box::new(review))));
        }
        let failure = Failure {
            line,
            exit: None,
            output: None,
            working_dir: &machine.at.working_dir,
            has_moved: false,
        };
        let is_convincing = |repair: &Repair| {
            let script = Script::parse(&repair.command, machine.dialect);
            let has_subcommand =
                script.invocations.iter().any(|it| it.of_kind(Kind::Subcommand).count() > 0);
            is_known
                || (is_one && has_options)
                || (has_subcommand && is_written_as_one(&script, machine))
        };
        let repair = fix::repair(&failure, machine, self.frontend)?.filter(is_convincing);
        Ok(match repair {
            Some(it) => Some(Typed::Repaired(Proposal {
                command: it.command,
                explanation: Some(it.reason),
            })),
            None => (is_known && has_options).then(|| Typed::AsItIs(Box::new(review))),
        })
    }
}

pub struct Undo;

impl Source for Undo {
    fn propose(&mut self, request: &Request, _: &mut Copilot<'_>) -> Result<Option<Proposal>> {
        let Request::Words(words) = request else { return Ok(None) };
        let words = words.to_lowercase();
        let words =
            words.trim_matches(|c: char| !c.is_alphanumeric()).trim_start_matches("please ");
        Ok(UNDO.contains(&words).then(|| Proposal {
            command: format!("{} undo", quote(&paths::own_name())),
            explanation: Some(
                t!("Takes back the latest change to files here. It asks first.").into(),
            ),
        }))
    }

    fn provenance(&self) -> Provenance {
        Provenance { source: "recipe", is_sure: Some(true) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Dialect;

    #[test]
    fn a_command_is_told_from_a_request_that_starts_with_a_program() {
        let commands = "git reset --hard § rm -rf IMG_* § rm old.txt § mv a.txt b § find . -name a -delete § ls § \
            sudo rm -r /srv/a § git push origin main § ps aux | grep a § echo hi > a § grep -r the src § \
            rm -r 文件 § for f in *; do rm $f; done § chmod 600 a.txt § > a.log";
        let requests = "find files > 100M § git undo last commit § docker stop all containers § rm the old logs § \
            find config.json § sort by size § kill 3000 § 删除 a.txt § git 撤销提交 § tar extract a.tgz § \
            ffmpeg extract audio § what does -rf do § find what's big § time since boot § list files with -l";
        let machine = Machine::imagined(Dialect::Bash, Default::default(), "");
        for (lines, expected) in [(commands, true), (requests, false)] {
            for line in lines.split(" § ") {
                assert_eq!(
                    is_written_as_one(&Script::parse(line, Dialect::Bash), &machine),
                    expected,
                    "{line}"
                );
            }
        }
    }
}
