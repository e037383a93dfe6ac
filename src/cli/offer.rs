//! What becomes of a command, whoever thought of it: the gate, and then printing or running it.

use super::app::App;
use crate::agent::{self, Conversation};
use crate::copilot::extract::Proposal;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::{Frontend, Gate, Origin, Question, Subject, Verdict, surroundings};
use crate::message::{self, CommandRecord, Output, RanBy};
use crate::os::paths;
use crate::os::process::{self, RECORDED_OUTPUT, shell_command};
use crate::review::inspect::Inspector;
use crate::review::risk::{Level, Rating};
use crate::shell::RunningShell;
use crate::syntax::{Dialect, Script, without_history_expansion};
use crate::terminal::attached;
use crate::text::clip::HeadAndTail;
use crate::text::secrets::TypedSecrets;
use crate::undo::planner::Foresight;

/// Where a command is bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Run,
    Print,
    /// The user's command line.
    Line,
}

pub enum Settled {
    Ran { command: String, status: u8 },
    Printed,
    ForLine(String),
}

impl Settled {
    pub fn exit_status(&self) -> u8 {
        if let Self::Ran { status, .. } = self { *status } else { 0 }
    }
}

pub enum Decision {
    Settled(Settled),
    /// The user wants it changed, and this asks a model for that.
    Revise(String),
}

pub fn revision(command: &str, change: &str) -> String {
    format!("Change this command:\n```\n{command}\n```\n{change}")
}

pub struct Offers<'a> {
    app: &'a App<'a>,
    shell: RunningShell,
    pub inspector: Inspector,
    foresight: Foresight,
    pub typed: TypedSecrets,
    /// The user wrote the command, so it may need their keys as it would in their shell.
    is_users_own: bool,
}

impl<'a> Offers<'a> {
    pub fn new(app: &'a App<'a>, shell: RunningShell) -> Self {
        let inspector = Inspector::new(&shell, shell.dialect);
        let folder = paths::working_dir().unwrap_or_default();
        let foresight = agent::foresight(
            &folder,
            (&shell.path, shell.dialect),
            &app.config.settings,
            &app.secrets,
        );
        let foresight =
            if app.ui.is_widget() { foresight.in_the_calling_shell() } else { foresight };
        Self {
            app,
            shell,
            inspector,
            foresight,
            typed: TypedSecrets::default(),
            is_users_own: false,
        }
    }

    pub fn of_users_own(app: &'a App<'a>, shell: RunningShell) -> Self {
        Self { is_users_own: true, ..Self::new(app, shell) }
    }

    fn gate(&self) -> Result<Gate<'_>> {
        Ok(Gate {
            safety: &self.app.config.settings.safety,
            surroundings: surroundings(&paths::working_dir()?),
            inspector: Some(&self.inspector),
            foresight: Some(&self.foresight),
            assumes_yes: self.app.options.yes,
            frontend: self.app.ui,
        })
    }

    pub fn note(&self, outcome: &str, conversation: &mut Conversation<'_>) -> Result<()> {
        conversation.note_outcome(&self.typed.conceal(outcome), self.app.ui)
    }

    fn refused<T>(
        &self,
        command: &str,
        refusal: Error,
        conversation: &mut Conversation<'_>,
    ) -> Result<T> {
        self.note(
            &format!("The proposal `{command}` did not run: {}.", refusal.message),
            conversation,
        )?;
        Err(refusal)
    }

    pub fn rate(&self, command: &str, conversation: &mut Conversation<'_>) -> Result<Rating> {
        let rating = self.gate()?.rate(command, self.shell.dialect, Origin::Proposal);
        rating.or_else(|refusal| self.refused(command, refusal, conversation))
    }

    pub fn offer(
        &self,
        proposal: Proposal,
        to: Destination,
        conversation: &mut Conversation<'_>,
    ) -> Result<Decision> {
        let (Proposal { mut command, explanation }, dialect) = (proposal, self.shell.dialect);
        let origin = match to {
            Destination::Print => return self.print(&command, conversation).map(Decision::Settled),
            Destination::Run => Origin::Proposal,
            Destination::Line => Origin::Line,
        };
        if to == Destination::Line && dialect != Dialect::Fish {
            command = without_history_expansion(&command);
        }
        let verdict = self.gate()?.command(&mut command, dialect, origin, explanation.as_deref());
        self.record_previews(conversation)?;
        Ok(match verdict {
            Ok(Verdict::Allowed) if to == Destination::Line => {
                Decision::Settled(Settled::ForLine(command))
            }
            Ok(Verdict::Allowed) => Decision::Settled(self.execute(&command, conversation)?),
            Ok(Verdict::Revise(change)) => Decision::Revise(revision(&command, &change)),
            Ok(Verdict::Declined(refusal)) | Err(refusal) => {
                return self.refused(&command, refusal, conversation);
            }
        })
    }

    fn record_previews(&self, conversation: &mut Conversation<'_>) -> Result<()> {
        let previews = self.foresight.take_accounts().into_iter();
        let previews: Vec<_> =
            previews.map(|(line, account)| (line, self.typed.conceal(&account))).collect();
        if previews.is_empty() {
            return Ok(());
        }
        conversation.add_previews(previews, self.shell.dialect);
        let saved = conversation.save(self.app.ui);
        conversation.transcript.unlock();
        saved
    }

    fn print(&self, command: &str, conversation: &mut Conversation<'_>) -> Result<Settled> {
        let (rating, ui) = (self.rate(command, conversation)?, self.app.ui);
        if rating.level == Level::Danger {
            let subject = Subject::Command(command);
            ui.announce(&Question {
                subject,
                rating: &rating,
                explanation: None,
                findings: None,
                outlook: None,
            });
        }
        ui.show_problems(&self.inspector.check(command, ui)?);
        ui.print_command(command).map(|()| Settled::Printed)
    }

    /// Runs what the gate has let through, and records it.
    pub fn execute(&self, line: &str, conversation: &mut Conversation<'_>) -> Result<Settled> {
        let (app, shell) = (self.app, &self.shell);
        let mut command = shell_command(&shell.path, line);
        if !self.is_users_own {
            app.withhold_keys(&mut command);
        }
        let (cwd, time) = (paths::working_dir()?, message::now());
        let script = Script::parse(line, shell.dialect);
        // A job that outlives the command would lose its terminal, or its pipes, when we exit.
        let leaves_a_job = script.leaves_a_job();
        let label = conversation.undo_label(&self.typed.conceal(line), shell.dialect);
        let saved = self.foresight.protect(line, &label, !app.options.yes, app.ui)?;
        let ran = attached::run(command, app.config.settings.shell.capture && !leaves_a_job);
        // A job is still at work, so how it leaves the files is not known.
        agent::seal(saved.filter(|_| !leaves_a_job), app.ui);
        let ran = ran?;

        let is_private =
            |line: &str| line.trim().len() > 3 && app.privacy().is_private(line, shell.dialect);
        let may_echo_private = ran.typed.split(['\r', '\n']).any(is_private);
        let readable = |output: HeadAndTail| {
            process::readable(output, &app.secrets.masker)
                .map(|text| self.typed.conceal(text))
                .fit(RECORDED_OUTPUT)
        };
        // The terminal has echoed a private line that was typed ahead, perhaps a key at a time.
        let output = ran.output.filter(|_| !may_echo_private);
        let output = output
            .map(|output| Output { text: readable(output), stderr: ran.stderr.map(readable) });
        let record = CommandRecord {
            by: RanBy::Xchat,
            line: self.typed.conceal(line),
            cwd: cwd.to_string_lossy().into_owned(),
            shell: shell.dialect.name().to_owned(),
            exit: Some(ran.exit),
            time: Some(time),
            millis: u64::try_from(ran.duration.as_millis()).ok(),
            output,
        };

        conversation.record_command(record, app.ui)?;
        if ran.exit == 0 && script.ends_by_changing_its_shell() {
            let cause = "that ran in a shell of its own, so yours is as it was";
            let hint = "To change yours, enter that command at its prompt, or type your words there and press Ctrl-G.";
            if !self.is_users_own {
                app.ui.print_command(line)?;
                return Err(Error::failed(cause).hint(hint));
            }
            app.ui.warn(&format!("{cause}. {hint}"));
        }
        Ok(Settled::Ran { command: line.to_owned(), status: u8::try_from(ran.exit).unwrap_or(1) })
    }
}
