//! A failed command, and the fix rules as a source of its repair.

use std::path::Path;

use rust_i18n::t;

use super::extract::Proposal;
use super::{Copilot, Provenance, Request, Source, last};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::{CommandRecord, Output};
use crate::offline::fix::{self, Failure};
use crate::os::paths;
use crate::shell::LiveShell;
use crate::syntax::{Script, quote};
use crate::text::clip;
use crate::text::secrets::contains_mask;
use crate::transcript::handover;

const BRIEF_ERROR: usize = 400;

pub struct Failed {
    record: CommandRecord,
    /// With its secrets in it, if the shell's journal still has it.
    pub(super) line: String,
}

impl Request {
    pub fn repair(record: CommandRecord, config: &Config, observer: &dyn Observer) -> Self {
        observer.notice(&t!("fixing `%{line}`", line = record.brief()));
        let shell = LiveShell::hooked().filter(|_| contains_mask(&record.line));
        let typed =
            shell.and_then(|shell| handover::unmasked(&shell, &record, &config.secrets.masker));
        Self::Repair(Box::new(Failed {
            line: typed.unwrap_or_else(|| record.line.clone()),
            record,
        }))
    }
}

impl Failed {
    /// What asks a model for the repair.
    pub(super) fn in_words(&self, config: &Config, observer: &dyn Observer) -> String {
        let (Self { record, line }, mut unseen) = (self, "");
        if record.output.is_none() {
            let (brief, next) = (record.brief(), last::how_to_capture(config));
            observer.notice(&format!("The output of `{brief}` was not captured. {next}"));
            unseen = " Its output is not available, so do not guess it.";
        }
        let status = record.exit.map_or(String::new(), |code| format!(" with exit status {code}"));
        format!(
            "This command failed{status}:\n```\n{line}\n```\nGive a command that does what I meant.{unseen}"
        )
    }

    /// The same in few words, with the end of what it said.
    pub(super) fn in_brief(&self, config: &Config) -> String {
        let output = self.record.output.as_ref().filter(|_| config.settings.shell.send_output);
        let said = output.map(Output::merged).unwrap_or_default();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        let error = (!said.is_empty())
            .then(|| format!("\nit said: {}", clip::to_chars(&said, BRIEF_ERROR)));
        format!("fix this command: {}{}", self.line, error.unwrap_or_default())
    }

    pub(super) fn unrepaired(&self, config: &Config) -> Error {
        let brief = self.record.brief();
        let next = match self.record.output {
            None => last::how_to_capture(config),
            Some(_) => t!("`xchat analyze` sums up its output.").into(),
        };
        let install = t!("`xchat model install` downloads a model that runs on this machine.");
        Error::failed(t!(
            "no offline rule is sure how to fix `%{line}`, and there is no model to ask",
            line = brief
        ))
        .hint(if config.flags.offline { next } else { format!("{next}\n{install}") })
    }
}

pub struct Rules;

impl Source for Rules {
    /// A repair means the folder in which the command failed, even if the user has left it since.
    fn propose(
        &mut self,
        request: &Request,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        let Request::Repair(failed) = request else { return Ok(None) };
        let (Failed { record, line }, here) = (&**failed, paths::working_dir()?);
        let elsewhere = Path::new(&record.cwd).canonicalize().ok().filter(|there| *there != here);
        let moves = |script: Script| script.calls("cd") || script.calls("pushd");
        let has_moved = elsewhere.is_some() && moves(Script::parse(line, copilot.machine.dialect));
        let (back, output) =
            (elsewhere.filter(|_| !has_moved), record.output.as_ref().map(Output::merged));
        let working_dir = back.as_ref().unwrap_or(&here);
        let failure =
            Failure { line, exit: record.exit, output: output.as_deref(), working_dir, has_moved };
        let step =
            back.as_ref().map_or(String::new(), |_| format!("cd {} && ", quote(&record.cwd)));
        Ok(fix::repair(&failure, copilot.machine, copilot.frontend)?.map(|repair| Proposal {
            command: step + &repair.command,
            explanation: Some(t!("%{reason} (Found offline.)", reason = repair.reason).into()),
        }))
    }

    fn provenance(&self) -> Provenance {
        Provenance { source: "rule", is_sure: Some(true) }
    }

    fn introduce(&self, request: &Request, command: &str, copilot: &mut Copilot<'_>) -> Result<()> {
        let Request::Repair(failed) = request else { return Ok(()) };
        copilot.note_offline(&format!(
            "xchat proposed `{command}` offline, to repair `{}`.",
            failed.line
        ))
    }
}
