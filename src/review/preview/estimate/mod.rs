//! Working out a command's targets from its words, with patterns expanded and nothing of it run.
//!
//! The changes are those of a run in which every part works. Where a part meets what an earlier one
//! did, the runs in which those fail are followed too, and what they change is at stake. A part that
//! cannot be followed is named in a gap, so a report with none is exact.

pub mod chance;
mod expanded;
mod find;
mod flow;
mod git;
mod placing;
mod tools;
mod tree;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Instant;

use chance::Chance;
use expanded::Expanded;
use tree::Tree;
use words::Expander;

use super::{Gap, Loss, Report, Setting, programs};
use crate::error::Result;
use crate::event::Observer;
use crate::programs::{Role, Spec, Trait};
use crate::review::risk;
use crate::syntax::{Invocation, Script, Word};
use crate::text::{clip, lists};

/// These change nothing themselves, and what they start is listed too.
const WRAPPERS: &str = "sudo doas nice ionice nohup time timeout exec builtin sleep wait export";
/// Each doubles the number of runs to follow.
const MOST_THAT_MAY_FAIL: usize = 7;

#[derive(Clone, Copy)]
enum Part<'a> {
    Redirect(&'a Word),
    /// With its place in the script.
    Call(&'a Invocation, usize),
}

/// Functions that return `None` have met something that they cannot follow.
struct Estimate<'a> {
    script: &'a Script,
    setting: &'a Setting,
    folder: PathBuf,
    tree: Tree,
    chance: &'a Chance,
    loops: words::Loops,
    deadline: Instant,
    observer: &'a dyn Observer,
    /// A `cd` has failed, and nothing after it runs.
    has_stopped: bool,
    /// Set once the user has interrupted a question to git.
    outcome: Result<()>,
}

fn parts(script: &Script) -> Vec<Part<'_>> {
    let at = |position: usize| {
        let call = script.invocations.get(position);
        let files = script.written.iter().filter(move |file| file.position == position);
        let parts = files.map(|file| Part::Redirect(&file.target));
        let parts = parts.chain(call.map(|call| Part::Call(call, position)));
        parts.filter(move |_| call.is_none_or(|call| !call.is_elsewhere))
    };
    (0..=script.invocations.len()).flat_map(at).collect()
}

/// If it `moves_whole`, the rename of a large folder is one change.
pub fn changes(
    script: &Script,
    setting: &Setting,
    deadline: Instant,
    moves_whole: bool,
    observer: &dyn Observer,
) -> Result<Report> {
    let (parts, chance) = (parts(script), Chance::new());
    let run = |failing: &[usize], moves_whole| {
        let estimate = Estimate {
            script,
            setting,
            folder: setting.folder.clone(),
            tree: Tree::new(deadline, moves_whole),
            chance: &chance,
            loops: words::Loops::default(),
            deadline,
            observer,
            has_stopped: false,
            outcome: Ok(()),
        };
        estimate.follow_all(&parts, failing)
    };
    let (mut report, tree) = run(&[], moves_whole)?;
    let writes = |(_, part): &(usize, &Part<'_>)| match part {
        Part::Redirect(target) => !programs::is_stream(&target.text),
        Part::Call(call, _) => programs::writes(call),
    };
    let mut may_fail: Vec<_> = parts.iter().enumerate().filter(writes).map(|(at, _)| at).collect();
    // Nothing depends on the last.
    may_fail.truncate(if tree.depends { may_fail.len().saturating_sub(1) } else { 0 });
    if may_fail.len() > MOST_THAT_MAY_FAIL {
        may_fail.clear();
        report.add_gap(Gap::Unknown("a step after one that fails".into()));
    }
    let mut has_met_a_closed_folder = tree.has_met_a_closed_folder;
    for choice in 1..1_usize << may_fail.len() {
        let failing = may_fail.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        let (other, tree) = run(&failing.map(|(_, at)| *at).collect::<Vec<_>>(), moves_whole)?;
        has_met_a_closed_folder |= tree.has_met_a_closed_folder;
        report.allow_for(other);
    }
    if has_met_a_closed_folder {
        return changes(script, setting, deadline, false, observer);
    } else if script.has_errors || script.is_excessive {
        report.add_gap(Gap::Unknown("the part that does not parse".into()));
    }
    Ok(report)
}

/// What one run has learnt beyond its report.
struct Learnt {
    depends: bool,
    has_met_a_closed_folder: bool,
}

impl Estimate<'_> {
    fn follow_all(mut self, parts: &[Part<'_>], failing: &[usize]) -> Result<(Report, Learnt)> {
        let (mut gaps, mut is_lost) = (Vec::new(), false);
        for (at, part) in parts.iter().enumerate().filter(|(at, _)| !failing.contains(at)) {
            self.tree.part = at;
            let (words, call) = match part {
                _ if self.has_stopped => break,
                Part::Redirect(target) => (std::slice::from_ref(*target), None),
                Part::Call(call, _) => (&call.words[..], Some(*call)),
            };
            let followed = match part {
                _ if is_lost => None,
                Part::Redirect(_) => self.redirect(words),
                Part::Call(call, position) => self.follow(call, *position),
            };
            if followed.zip(self.tree.saw_all()).is_none() {
                call.filter(|_| !is_lost).and_then(|call| self.note_named_files(call));
                is_lost |= call.is_some_and(|call| lists("cd pushd popd", call.program()));
                gaps.push(self.gap(words, call));
            }
            self.outcome.clone().and_then(|()| self.observer.pulse())?;
        }
        let learnt = Learnt {
            depends: self.tree.depends.get(),
            has_met_a_closed_folder: self.tree.has_met_a_closed_folder.get(),
        };
        let mut report = self.tree.into_report();
        gaps.into_iter().for_each(|gap| report.add_gap(gap));
        Ok((report, learnt))
    }

    fn gap(&self, words: &[Word], call: Option<&Invocation>) -> Gap {
        let part: Vec<_> = words.iter().map(|word| word.written.as_str()).collect();
        let part = self.setting.secrets.masker.mask(&part.join(" ")).into_owned();
        let part = clip::line(&part, 40).into_owned();
        match call.is_none_or(|call| programs::writes(call) || call.is(Trait::Helper)) {
            true => Gap::Unknown(part),
            false => Gap::Program(part),
        }
    }

    /// Of a call that cannot be followed, the files that its spec says it may replace.
    fn note_named_files(&mut self, call: &Invocation) -> Option<()> {
        call.may_replace().then_some(())?;
        for words in self.expand(&call.words)? {
            let call = Expanded::read(&words);
            for file in call.files(Role::REPLACING) {
                let path = self.target(file)?;
                if self.tree.look(&path).is_some_and(|node| node.size().is_some()) {
                    self.tree.stake(path, Loss::Content);
                }
            }
        }
        self.tree.saw_all()
    }

    fn expander(&self) -> Expander<'_> {
        let Self { script, folder, tree, chance, loops, .. } = self;
        Expander { script, folder, tree, chance, loops, dialect: self.setting.dialect }
    }

    /// The words, expanded once for each turn of the loops around them.
    fn expand(&self, words: &[Word]) -> Option<Vec<Vec<OsString>>> {
        self.expander().turns(words)
    }

    /// The entry that an operand names. A last symlink is followed only with a slash after it.
    fn entry(&self, operand: &OsStr) -> Option<PathBuf> {
        let bytes = operand.as_encoded_bytes();
        self.locate(operand, bytes.ends_with(b"/") || bytes.ends_with(b"/."))
    }

    /// What an operand leads to.
    fn target(&self, operand: &OsStr) -> Option<PathBuf> {
        self.locate(operand, true)
    }

    fn locate(&self, operand: &OsStr, follows: bool) -> Option<PathBuf> {
        (!operand.is_empty() && !self.tree.is_out_of_time()).then_some(())?;
        let path = self.tree.resolve(&self.folder, Path::new(operand), follows)?;
        (!self.chance.may_hit_a_file(&path, &self.tree)).then_some(path)
    }

    fn redirect(&mut self, target: &[Word]) -> Option<()> {
        self.expand(target)?.concat().iter().try_for_each(|name| self.write(name))
    }

    fn write(&mut self, operand: &OsStr) -> Option<()> {
        match programs::is_stream(&operand.to_string_lossy()) {
            true => Some(()),
            false => self.tree.write(self.target(operand)?, None),
        }
    }

    fn follow(&mut self, call: &Invocation, position: usize) -> Option<()> {
        let (program, via) = (call.name(), call.via.last().map(String::as_str));
        self.tree.may_open |= call.is(Trait::Privileges) || call.is_among("chmod chown setfacl");
        let moves_what_it_starts = call.is_wrapper && call.in_roles(&[Role::Enters]).count() > 0;
        if via == Some("find") {
            // It is followed as a part of find.
            return Some(());
        } else if moves_what_it_starts || !risk::is_the_real_one(call) {
            return None;
        } else if lists(WRAPPERS, program) {
            return Some(());
        } else if program == "cd" {
            return self.change_folder(call, position);
        } else if lists("shopt setopt", program) || programs::writes_by_its_script(call) {
            return None;
        } else if !programs::writes(call) && (program != "find" || !call.is_wrapper) {
            let is_helper = call.is(Trait::Helper) && (call.is_wrapper || !call.is(Trait::Shell));
            return (is_helper || risk::only_reads(call, self.script)).then_some(());
        }
        // Below `sh -c`, the names arrive in ways that are not followed.
        let feeds = |via: &&String| lists("find fd fdfind", via) || Spec::of(via).is(Trait::Feeds);
        if call.is_guess
            || call.via.iter().filter(feeds).count() > usize::from(via == Some("xargs"))
        {
            return None;
        } else if via == Some("xargs") {
            return self.xargs(call, position);
        }
        // The shell's locale sorts a pattern's matches, and so decides which is the destination.
        let last = call.in_roles(&[Role::Receives]).last().map(|it| call.word(it));
        if let Some(last) = last.filter(|word| word.globs && word.text.contains(['*', '?', '[']))
            && self.expand(std::slice::from_ref(last))?.iter().any(|names| names.len() > 1)
        {
            return None;
        }
        self.expand(&call.words)?.iter().try_for_each(|words| self.run(words))
    }

    /// Only straight after `find`, whose output is known.
    fn xargs(&mut self, call: &Invocation, position: usize) -> Option<()> {
        let xargs = self.script.invocations.get(position.checked_sub(1)?)?;
        let [feeder] = self.script.invocations.get(xargs.upstream.clone())? else { return None };
        let [feeder] = &self.expand(&feeder.words)?[..] else { return None };
        let (_, expression) = feeder.split_first().filter(|(program, _)| *program == "find")?;
        let names = self.find(expression, false)?;
        let mark = xargs.values("-I|-i").next().map(|it| it.text.as_str());
        let mark = mark.or(xargs.has("-i").then_some("{}"));
        let is_plain =
            |name: &OsString| !name.to_string_lossy().contains([' ', '\t', '\n', '"', '\'', '\\']);
        let takes_the_last = mark.is_none() && call.is_among("mv cp ln install") && !call.has("-t");
        if !xargs.has_only("-0|-r|-I|-i|-n|-P|-t")
            || takes_the_last
            || (!xargs.has("-0") && !names.iter().all(is_plain))
        {
            return None;
        }
        for words in self.expand(&call.words)? {
            match mark {
                Some(mark) => names
                    .iter()
                    .try_for_each(|name| self.run(&find::filled(&words, mark, name)?))?,
                None if names.is_empty() => {}
                None => self.run(&[words, names.clone()].concat())?,
            }
        }
        Some(())
    }
}
