//! `xchat cmd`, and the part of Ctrl-G that is the same: from words to a command that has passed the gate.

use super::app::App;
use crate::advice::{self, Proposal};
use crate::agent::{Agent, Frontend, Input, Origin, Question, Subject, Verdict};
use crate::cli::Options;
use crate::context::Mode;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::inspect::Inspector;
use crate::llm::Ending;
use crate::message::{self, CommandRecord, Output, RanBy};
use crate::paths;
use crate::process::{self, shell_command};
use crate::risk::Level;
use crate::syntax::{Dialect, Script, without_history_expansion};
use crate::text::clip::{self, HeadAndTail};
use crate::text::secrets::TypedSecrets;
use crate::transcript::entry::ContextKind;
use crate::ui::{Ui, attached};

/// Of each stream, in the transcript.
const RECORDED_OUTPUT: usize = 64 << 10;
const SHOWN_PROSE: usize = 2000;

pub fn run(options: &Options, request: &str, only_print: bool, ui: &Ui) -> Result<u8> {
    if request.trim().is_empty() {
        return Err(
            Error::usage("there is no request").hint("Try: xchat cmd list the largest files")
        );
    }
    let mut app = App::for_copilot(options, ui)?;
    let client = app.connect(false)?;
    app.with_agent(app.conversation()?, client, None, |agent| {
        let mut proposer = Proposer::new(&app, agent);
        if only_print {
            return proposer.print(request).map(|()| 0);
        }
        let command = proposer.agree_on(request, Origin::Proposal)?;
        proposer.execute(&command)
    })
}

pub fn revision(command: &str, change: &str) -> String {
    format!("Change this command:\n```\n{command}\n```\n{change}")
}

pub struct Proposer<'a, 'b> {
    app: &'a App<'a>,
    agent: &'a mut Agent<'b>,
    inspector: Inspector,
    typed: TypedSecrets,
}

impl<'a, 'b> Proposer<'a, 'b> {
    pub fn new(app: &'a App<'a>, agent: &'a mut Agent<'b>) -> Self {
        let inspector = Inspector::new(&agent.shell, agent.shell.dialect);
        Self { app, agent, inspector, typed: TypedSecrets::default() }
    }

    /// A proposal with a problem goes back to the model, once.
    fn propose(&mut self, request: &str) -> Result<Proposal> {
        let words = self.typed.hide(&self.app.secrets.masker, request);
        let first = self.ask_model(&Input::new(&words))?;
        let problems = self.inspector.check(&first.command, self.app.ui)?.problems;
        let Some(problem) = problems.first() else { return Ok(first) };
        self.app.ui.notice(&format!("asking again: {}", problem.text));
        let listed: String =
            problems.iter().map(|problem| format!("- {}\n", problem.text)).collect();
        let words = format!(
            "That command was checked on this machine, and would fail:\n{listed}\
             Give a command for the same request that works here, in the same form. If none can, give the same one."
        );
        let excerpts = problems
            .iter()
            .filter_map(|problem| problem.excerpt.clone())
            .reduce(|all, next| all + "\n\n" + &next);
        let words = self.typed.conceal(&words);
        let input =
            Input::new(&self.app.secrets.masker.mask(&words)).with(ContextKind::Manual, excerpts);
        match self.ask_model(&input) {
            Ok(second)
                if self.inspector.check(&second.command, self.app.ui)?.problems.len()
                    <= problems.len() =>
            {
                Ok(second)
            }
            Err(error) if error.ends_the_run() => Err(error),
            _ => Ok(first),
        }
    }

    fn ask_model(&mut self, input: &Input) -> Result<Proposal> {
        let outcome = self.agent.turn(Mode::Command, input);
        self.app.show_tokens(self.agent);
        let reply = outcome?;
        let (text, is_whole) = (&reply.message.text, reply.ending == Ending::Complete);
        let is_installed = |program: &str| self.inspector.is_installed(program);
        let Some(proposal) =
            advice::extract(text, is_whole, self.agent.shell.dialect, &is_installed)
        else {
            self.app.ui.show_aside(&clip::to_chars(text, SHOWN_PROSE));
            let cause = match reply.ending {
                Ending::Complete | Ending::Unread => "the model gave no command",
                Ending::TokenLimit => {
                    "the model reached its token limit before it gave a whole command"
                }
                Ending::Repeating => {
                    "the model kept repeating itself, and was cut off with no command"
                }
            };
            return Err(
                Error::failed(cause).hint("Say it again in other words, or with more detail.")
            );
        };
        Ok(Proposal { command: self.typed.restore(&proposal.command), ..proposal })
    }

    fn note(&mut self, outcome: &str) -> Result<()> {
        self.agent.conversation.note_outcome(&self.typed.conceal(outcome), self.app.ui)
    }

    /// Proposes and revises until the gate lets a command through.
    pub fn agree_on(&mut self, request: &str, origin: Origin) -> Result<String> {
        let mut request = request.to_owned();
        loop {
            let Proposal { mut command, explanation } = self.propose(&request)?;
            let dialect = self.agent.shell.dialect;
            if origin == Origin::Line && dialect != Dialect::Fish {
                command = without_history_expansion(&command);
            }
            let gate = self.agent.gate(&paths::working_dir()?, Some(&self.inspector));
            let refusal = match gate.command(&mut command, dialect, origin, explanation.as_deref())
            {
                Ok(Verdict::Allowed) => return Ok(command),
                Ok(Verdict::Revise(change)) => {
                    request = revision(&command, &change);
                    continue;
                }
                Ok(Verdict::Declined(refusal)) | Err(refusal) => refusal,
            };
            self.note(&format!("The proposal `{command}` did not run: {}.", refusal.message))?;
            return Err(refusal);
        }
    }

    fn print(&mut self, request: &str) -> Result<()> {
        let Proposal { command, .. } = self.propose(request)?;
        let gate = self.agent.gate(&paths::working_dir()?, Some(&self.inspector));
        let rating = match gate.rate(&command, self.agent.shell.dialect, Origin::Proposal) {
            Ok(rating) => rating,
            Err(refusal) => {
                return self
                    .note(&format!("The proposal was {}.", refusal.message))
                    .and(Err(refusal));
            }
        };
        if rating.level == Level::Danger {
            self.app.ui.announce(&Question {
                subject: Subject::Command(&command),
                rating: &rating,
                explanation: None,
                findings: None,
            });
        }
        self.app.ui.show_problems(&self.inspector.check(&command, self.app.ui)?);
        self.app.ui.print_command(&command)
    }

    fn execute(&mut self, line: &str) -> Result<u8> {
        let (app, shell) = (self.app, &self.agent.shell);
        let mut command = shell_command(&shell.path, line);
        app.withhold_keys(&mut command);
        let (cwd, time) = (paths::working_dir()?, message::now());
        let script = Script::parse(line, shell.dialect);
        // A job that outlives the command would lose its terminal, or its pipes, when we exit.
        let leaves_a_job = script.has_background_job && !script.calls("wait");
        let ran = attached::run(command, app.config.settings.shell.capture && !leaves_a_job)?;

        let readable = |output: HeadAndTail| {
            process::readable(output, &app.secrets.masker)
                .map(|text| self.typed.conceal(text))
                .fit(RECORDED_OUTPUT)
        };
        let output = ran
            .output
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

        let last = script.invocations.last().map(|call| call.program());
        if matches!(last, Some("cd" | "pushd" | "export" | "alias" | "source" | "." | "unset")) {
            app.ui.notice("That ran in a shell of its own. To change this one, type your words and press Ctrl-G.");
        }
        self.agent.conversation.record_command(record, app.ui)?;
        Ok(u8::try_from(ran.exit).unwrap_or(1))
    }
}
