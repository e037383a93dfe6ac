//! What becomes of a command, whoever thought of it: the gate, and then its destination.

use rust_i18n::t;

use super::Copilot;
use crate::error::{Error, Result};
use crate::gate::{Aside, Gate, Launch, Origin, Permit, Question, Subject, Verdict};
use crate::message::{self, CommandRecord, Output, RanBy};
use crate::os::paths;
use crate::os::process::{self, RECORDED_OUTPUT};
use crate::review::Review;
use crate::review::risk::{Level, Rating};
use crate::syntax::without_history_expansion;
use crate::text::clip::HeadAndTail;
use crate::undo::promise::Extent;

/// Where a command is bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Run,
    Print,
    /// The user's command line.
    Line,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Settled {
    Ran {
        command: String,
        status: u8,
    },
    /// It ran, but all that it does is lost with the shell that ran it, as with a `cd`.
    InVain {
        command: String,
        is_users_own: bool,
    },
    ToPrint(String),
    /// With the undo that the user counts on when they enter it.
    ForLine {
        command: String,
        promised: Extent,
    },
}

pub enum Decision {
    Settled(Settled),
    /// The user wants it changed, and these words ask a model for that.
    Revise(String),
}

pub fn revision(command: &str, change: &str) -> String {
    format!("Change this command:\n```\n{command}\n```\n{change}")
}

/// The command and the change in the words of a [`revision`].
pub(super) fn revised(words: &str) -> Option<(&str, &str)> {
    words.strip_prefix("Change this command:\n```\n")?.rsplit_once("\n```\n")
}

impl<'a> Copilot<'a> {
    /// Of a command as its destination will get it.
    pub fn review(&self, command: &str) -> Review<'a> {
        match self.to == Destination::Line && self.machine.dialect.language().expands_history {
            true => Review::of(&without_history_expansion(command), self.machine),
            false => Review::of(command, self.machine),
        }
    }

    /// A command that may not even be offered is an error, and is recorded as refused.
    pub fn rate(&mut self, review: &Review<'_>) -> Result<Rating> {
        Gate::rate(review, Origin::Proposal).or_else(|refusal| self.refused(review, refusal))
    }

    pub fn offer(&mut self, review: Review<'_>, explanation: Option<&str>) -> Result<Decision> {
        match self.to {
            Destination::Run => self.run(review, Origin::Proposal, explanation),
            Destination::Print => self.print(&review).map(Decision::Settled),
            Destination::Line => self.leave_on_the_line(review, Origin::Line, explanation),
        }
    }

    pub(super) fn leave_on_the_line(
        &mut self,
        mut review: Review<'_>,
        origin: Origin,
        explanation: Option<&str>,
    ) -> Result<Decision> {
        let verdict = self.gate().decide(&mut review, origin, explanation);
        self.follow(verdict, &review, |_, promised| {
            Ok(Settled::ForLine { command: review.line().to_owned(), promised })
        })
    }

    /// A command that a model has ended an answer with.
    pub fn offer_advice(&mut self, command: &str) -> Result<Decision> {
        let command = self.filled_in(command, "")?;
        self.offer(self.review(&command), None)
    }

    /// Runs a command that the user wrote, which may need their keys as it would in their shell.
    pub fn run_users_own(&mut self, command: &str) -> Result<Decision> {
        self.run(self.review(command), Origin::User, None)
    }

    fn is_unsure(&self) -> bool {
        self.provenance.is_sure == Some(false)
    }

    fn gate(&self) -> Gate<'_, 'a> {
        let assumes_yes = self.conversation.config.flags.yes;
        Gate {
            planner: self.planner.as_ref(),
            assumes_yes,
            is_unsure: self.is_unsure(),
            allows_reads: None,
            frontend: self.frontend,
        }
    }

    fn run(
        &mut self,
        mut review: Review<'_>,
        origin: Origin,
        explanation: Option<&str>,
    ) -> Result<Decision> {
        let label = |line: &str| {
            self.conversation.undo_label(&self.typed.conceal(line), self.machine.dialect)
        };
        let verdict = self.gate().permit(&mut review, origin, explanation, label);
        self.follow(verdict, &review, |copilot, permit| {
            let (command, is_users_own) = (permit.subject().to_owned(), origin == Origin::User);
            Ok(match copilot.execute(permit, is_users_own)? {
                0 if review.script().ends_by_changing_its_shell() => {
                    Settled::InVain { command, is_users_own }
                }
                exit => Settled::Ran { command, status: u8::try_from(exit).unwrap_or(1) },
            })
        })
    }

    /// Records what was previewed and what was refused, and delivers what was allowed.
    fn follow<T>(
        &mut self,
        verdict: Result<Verdict<T>>,
        review: &Review<'_>,
        deliver: impl FnOnce(&mut Self, T) -> Result<Settled>,
    ) -> Result<Decision> {
        let previews = self.planner.iter().flat_map(|planner| planner.take_accounts());
        let previews: Vec<_> =
            previews.map(|(line, account)| (line, self.typed.conceal(&account))).collect();
        if !previews.is_empty() {
            self.conversation.add_previews(previews, self.machine.dialect);
            let saved = self.conversation.save(self.frontend);
            self.conversation.transcript.unlock();
            saved?;
        }
        match verdict {
            Ok(Verdict::Allowed(leave)) => deliver(self, leave).map(Decision::Settled),
            Ok(Verdict::Revise(change)) => Ok(Decision::Revise(revision(review.line(), &change))),
            Ok(Verdict::Declined(refusal)) | Err(refusal) => self.refused(review, refusal),
        }
    }

    fn refused<T>(&mut self, review: &Review<'_>, refusal: Error) -> Result<T> {
        let outcome = format!("The proposal `{}` did not run: {}.", review.line(), refusal.message);
        self.conversation.note_outcome(&self.typed.conceal(&outcome), self.frontend)?;
        Err(refusal)
    }

    fn print(&mut self, review: &Review<'_>) -> Result<Settled> {
        let (rating, subject) = (&self.rate(review)?, Subject::Command(review.line()));
        if rating.level == Level::Danger {
            self.frontend.announce(&Question {
                subject,
                rating,
                explanation: None,
                is_unsure: false,
                offers_reads: false,
                findings: None,
                consequences: None,
            });
        }
        if self.is_unsure() {
            self.frontend.notice(&format!(
                "{}{}",
                t!("unsure: "),
                t!("the model may have this wrong, so read it before you run it")
            ));
        }
        review.targets().iter().for_each(|target| self.frontend.show(Aside::Text(target)));
        self.frontend.show(Aside::Problems(review.findings(self.frontend)?));
        Ok(Settled::ToPrint(review.line().to_owned()))
    }

    /// Runs what the gate has let through, records it, and returns its exit status.
    fn execute(&mut self, permit: Permit<'_>, is_users_own: bool) -> Result<i32> {
        let (config, shell) = (&self.conversation.config, &self.conversation.shell);
        let launch = Launch {
            shell: &shell.path,
            withheld: (!is_users_own).then_some(&config.secrets),
            captures: config.settings.shell.capture,
        };
        let (line, cwd, time) =
            (self.typed.conceal(permit.subject()), paths::working_dir()?, message::now());
        let ran = self.frontend.run(&permit, &launch)?;
        drop(permit);

        let is_private = |line: &str| {
            line.trim().len() > 3 && self.conversation.privacy().is_private(line, shell.dialect)
        };
        let readable = |output: HeadAndTail| {
            let output = process::readable(output, &config.secrets.masker);
            output.map(|text| self.typed.conceal(text)).fit(RECORDED_OUTPUT)
        };
        // The terminal has echoed a private line that was typed ahead, perhaps a key at a time.
        let output = ran.output.filter(|_| !ran.typed.split(['\r', '\n']).any(is_private));
        let record = CommandRecord {
            by: RanBy::Xchat,
            line,
            cwd: cwd.to_string_lossy().into_owned(),
            shell: shell.dialect.name().to_owned(),
            exit: Some(ran.exit),
            time: Some(time),
            millis: u64::try_from(ran.duration.as_millis()).ok(),
            output: output
                .map(|it| Output { text: readable(it), stderr: ran.stderr.map(readable) }),
        };
        self.conversation.record_command(record, self.frontend).map(|()| ran.exit)
    }
}
