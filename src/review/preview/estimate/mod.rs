//! Working out a command's targets from its words, with patterns expanded and nothing of it run.
//!
//! Every part is taken to run and to succeed. A part that cannot be followed is named in a gap.

mod expanded;
mod find;
mod git;
mod tools;
mod tree;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Instant;

use tree::Tree;
use words::Expander;

use super::{Gap, Report, Setting, programs};
use crate::error::Result;
use crate::event::Observer;
use crate::programs::Trait;
use crate::syntax::{Invocation, Script, Word};
use crate::text::{clip, lists};

/// These change nothing themselves, and what they start is listed too.
const WRAPPERS: &str = "sudo doas nice ionice nohup time timeout exec builtin sleep wait export";

/// Functions that return `None` have met something that they cannot follow.
struct Estimate<'a> {
    script: &'a Script,
    folder: PathBuf,
    tree: Tree,
    deadline: Instant,
    observer: &'a dyn Observer,
    /// Set once the user has interrupted a question to git.
    outcome: Result<()>,
}

pub fn changes(
    script: &Script,
    setting: &Setting,
    deadline: Instant,
    observer: &dyn Observer,
) -> Result<Report> {
    let (folder, tree) = (setting.folder.clone(), Tree::new(deadline));
    let mut estimate = Estimate { script, folder, tree, deadline, observer, outcome: Ok(()) };
    let mut report = Report::default();
    let mut unknown = |words: &[Word]| {
        let part: Vec<_> = words.iter().map(|word| word.written.as_str()).collect();
        let part = setting.secrets.masker.mask(&part.join(" ")).into_owned();
        report.add_gap(Gap::Unknown(clip::line(&part, 40).into_owned()));
    };
    let mut is_lost = false;
    for position in 0..=script.invocations.len() {
        for file in script.written.iter().filter(|file| file.position == position) {
            let target = std::slice::from_ref(&file.target);
            if is_lost || estimate.redirect(target, setting).is_none() {
                unknown(target);
            }
        }
        let Some(call) = script.invocations.get(position) else { break };
        if is_lost || estimate.follow(call, position, setting).is_none() {
            unknown(&call.words);
            is_lost |= lists("cd pushd popd", call.program());
        }
        estimate.outcome.clone().and_then(|()| observer.pulse())?;
    }
    if script.has_errors || script.is_excessive {
        report.add_gap(Gap::Unknown("the part that does not parse".into()));
    }
    report.changes = estimate.tree.into_changes();
    Ok(report)
}

impl Estimate<'_> {
    /// The words, expanded once for each turn of the loops around them.
    fn expand(&self, words: &[Word], setting: &Setting) -> Option<Vec<Vec<OsString>>> {
        let Self { script, folder, deadline, .. } = self;
        Expander {
            bindings: &script.bindings,
            folder,
            dialect: setting.dialect,
            deadline: *deadline,
        }
        .turns(words)
    }

    /// The entry that an operand names. A last symlink is followed only with a slash after it.
    fn entry(&self, operand: &OsStr) -> Option<PathBuf> {
        let (path, bytes) = (self.folder.join(operand), operand.as_encoded_bytes());
        match (path.parent(), path.file_name()) {
            _ if operand.is_empty() => None,
            (Some(parent), Some(name)) if !bytes.ends_with(b"/") && !bytes.ends_with(b"/.") => {
                Some(crate::os::fs::resolve(parent).ok()?.join(name))
            }
            _ => self.target(operand),
        }
    }

    /// What an operand leads to.
    fn target(&self, operand: &OsStr) -> Option<PathBuf> {
        crate::os::fs::resolve(&self.folder.join(operand)).ok()
    }

    fn redirect(&mut self, target: &[Word], setting: &Setting) -> Option<()> {
        let names = self.expand(target, setting)?.concat();
        names.iter().try_for_each(|name| self.write(name))
    }

    fn write(&mut self, operand: &OsStr) -> Option<()> {
        let name = operand.to_string_lossy();
        if name != "/dev/null"
            && !["/dev/std", "/dev/fd/", "/dev/tty"].iter().any(|it| name.starts_with(it))
        {
            self.tree.write(self.target(operand)?, None)?;
        }
        Some(())
    }

    fn follow(&mut self, call: &Invocation, position: usize, setting: &Setting) -> Option<()> {
        let (program, via) = (call.name(), call.via.last().map(String::as_str));
        let starts_others = program == "find" && call.is_wrapper;
        if via == Some("find") || call.is_elsewhere || lists(WRAPPERS, program) {
            return Some(());
        } else if lists("shopt setopt", program) || programs::writes_by_its_script(call) {
            return None;
        } else if !programs::writes(call) && !starts_others && program != "cd" {
            return (call.is(Trait::Helper) && (call.is_wrapper || !call.is(Trait::Shell)))
                .then_some(());
        }
        // Below `sh -c`, the names arrive in ways that are not followed.
        let feeders = call.via.iter().filter(|via| lists("find xargs", via)).count();
        if call.is_guess || feeders > usize::from(via == Some("xargs")) {
            return None;
        } else if via == Some("xargs") {
            return self.xargs(call, position, setting);
        }
        self.expand(&call.words, setting)?.iter().try_for_each(|words| self.run(words))
    }

    /// Only straight after `find`, whose output is known.
    fn xargs(&mut self, call: &Invocation, position: usize, setting: &Setting) -> Option<()> {
        let xargs = self.script.invocations.get(position.checked_sub(1)?)?;
        let [feeder] = self.script.invocations.get(xargs.upstream.clone())? else { return None };
        let [feeder] = &self.expand(&feeder.words, setting)?[..] else { return None };
        let (_, expression) = feeder.split_first().filter(|(program, _)| *program == "find")?;
        let names = find::run(expression, &self.folder, self.deadline)?.printed;
        let mark = xargs
            .values("-I|-i")
            .next()
            .map(|it| it.text.as_str())
            .or(xargs.has("-i").then_some("{}"));
        let is_plain =
            |name: &OsString| !name.to_string_lossy().contains([' ', '\t', '\n', '"', '\'', '\\']);
        if !xargs.has("-0") && !names.iter().all(is_plain) {
            return None;
        }
        for words in self.expand(&call.words, setting)? {
            match mark {
                Some(mark) => names
                    .iter()
                    .try_for_each(|name| self.run(&find::filled(&words, mark, name)?))?,
                None => self.run(&[words, names.clone()].concat())?,
            }
        }
        Some(())
    }
}
