//! Messages and commands: ask in words, confirm a command, see its output, and ask on.

use super::Repl;
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::cli::check::Examination;
use crate::cli::explain;
use crate::cli::offer::{Decision, Destination, Offers, Settled};
use crate::copilot::extract::{self, Proposal};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Observer;
use crate::model::{Ending, Reply};
use crate::review::risk::Level;
use crate::terminal;
use crate::transcript::Choice;
use crate::transcript::story::story;

/// How far back a command counts as the one that is being talked about.
const RECENT_TURNS: usize = 3;

impl Repl<'_, '_> {
    pub(super) fn say(&mut self, message: &str) -> Result<()> {
        let (mode, input) = self.input(message)?;
        self.unanswered = None;
        let outcome = self.app.ui.holding_keys(|| self.agent.turn(mode, &input));
        if outcome.is_err() && self.agent.tokens.steps == 0 {
            self.unanswered = Some(message.to_owned());
        }
        self.follow(outcome, message)
    }

    pub(super) fn regenerate(&mut self) -> Result<()> {
        if let Some(message) = self.unanswered.clone() {
            return self.say(&message);
        }
        let outcome = self.app.ui.holding_keys(|| self.agent.regenerate(self.mode));
        self.follow(outcome, "")
    }

    fn is_explaining(&self) -> bool {
        self.document().chosen(Choice::Capability) == ["explain"]
    }

    /// Under the capability `explain`, a command is first taken apart by this machine's manuals.
    fn input(&self, message: &str) -> Result<(Mode, Input)> {
        let program = message.split_whitespace().next().unwrap_or_default();
        if self.mode == Mode::Ask
            && self.is_explaining()
            && !message.trim_end().ends_with(['?', '？'])
        {
            let examination = Examination::new(self.app, message, None)?;
            if examination.inspector.is_installed(program) {
                let input = explain::show(self.app, &examination, message)?;
                self.app.ui.print("\n")?;
                return Ok((Mode::Explain, self.app.masked(input)));
            }
        }
        Ok((self.mode, self.app.masked(Input::new(message))))
    }

    /// Ends a turn, and offers the command in its answer.
    fn follow(&mut self, outcome: Result<Reply>, message: &str) -> Result<()> {
        let whole = outcome
            .as_ref()
            .ok()
            .filter(|reply| reply.ending == Ending::Complete)
            .map(|reply| reply.message.text.clone());
        self.app.conclude(self.agent, outcome.map(Some))?;

        let can_be_answered = terminal::is_interactive() || self.app.options.yes;
        let Some(answer) = whole.filter(|_| can_be_answered && !self.is_explaining()) else {
            return Ok(());
        };
        let offers = Offers::new(self.app, self.agent.shell.clone());
        let is_installed = |program: &str| offers.inspector.is_installed(program);
        let proposal = extract::sets_a_command_apart(&answer, &is_installed)
            .then(|| extract::extract(&answer, true, self.agent.shell.dialect, &is_installed))
            .flatten();
        match proposal.filter(|proposal| !self.only_quotes(&proposal.command, message)) {
            Some(Proposal { command, .. })
                if self.app.options.yes
                    && offers.rate(&command, &mut self.agent.conversation)?.level
                        == Level::Danger =>
            {
                self.app.ui.notice("That command is dangerous, and may be shown only as a warning, so it is not offered. !COMMAND runs it.");
                Ok(())
            }
            // The answer above has said what it does.
            Some(Proposal { command, .. }) => self.offer(&offers, command),
            None => Ok(()),
        }
    }

    /// Whether an answer merely repeats a command that the user asks about, or that the model has just run.
    fn only_quotes(&self, command: &str, message: &str) -> bool {
        let story = story(self.document());
        let turn = story.last().map_or(0, |moment| moment.turn);
        let asks_about = |word: &str| {
            word.starts_with('-')
                && word.len() > 1
                && command.contains(word.trim_end_matches(['?', '？', ',']))
        };
        let reach = if message.split_whitespace().any(asks_about) { RECENT_TURNS } else { 0 };
        let recent = story.iter().rev().take_while(|moment| moment.turn + reach >= turn);
        (message.contains(command)
            && command.contains(' ')
            && !message.starts_with("Change this command"))
            || recent.filter_map(|moment| moment.command()).any(|ran| ran.line == command)
    }

    fn offer(&mut self, offers: &Offers<'_>, command: String) -> Result<()> {
        match offers.offer(
            Proposal { command, explanation: None },
            Destination::Run,
            &mut self.agent.conversation,
        ) {
            Ok(Decision::Revise(request)) => self.say(&request),
            Ok(Decision::Settled(settled)) => {
                self.show_status(&settled);
                Ok(())
            }
            Err(error) if error.kind == ErrorKind::Declined => {
                self.app.ui.notice(&error.message);
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn show_status(&self, settled: &Settled) {
        if settled.exit_status() != 0 {
            self.app.ui.notice(&format!("[exit status {}]", settled.exit_status()));
        }
    }

    /// `!COMMAND`. As in a shell, one that starts with a space is not recorded.
    pub(super) fn run_command(&mut self, command: &str, is_private: bool) -> Result<()> {
        if command.is_empty() {
            return Err(Error::usage("there is no command after the !").hint("Try: !ls -l"));
        }
        let (offers, conversation) = (
            Offers::of_users_own(self.app, self.agent.shell.clone()),
            &mut self.agent.conversation,
        );
        if self.mode != Mode::PlainChat {
            conversation.catch_up(self.app.ui)?;
        }
        let command = format!("{}{command}", if is_private { " " } else { "" });
        if offers.rate(&command, conversation)?.level == Level::Danger {
            return self.offer(&offers, command);
        }
        offers.execute(&command, conversation).map(|settled| self.show_status(&settled))
    }
}
