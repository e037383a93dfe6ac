//! Messages and commands: ask in words, confirm a command, see its output, and ask on.

use super::Repl;
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::cli::check::this_machine;
use crate::cli::{cmd, explain, talk};
use crate::copilot::{Copilot, Decision, Destination, extract};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Observer;
use crate::model::{Ending, Reply};
use crate::review::Review;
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
        let outcome = self.ui.holding_keys(|| self.agent.turn(mode, &input));
        if outcome.is_err() && self.agent.conversation.tokens.steps == 0 {
            self.unanswered = Some(message.to_owned());
        }
        self.follow(outcome, message)
    }

    pub(super) fn regenerate(&mut self) -> Result<()> {
        if let Some(message) = self.unanswered.clone() {
            return self.say(&message);
        }
        let outcome = self.ui.holding_keys(|| self.agent.regenerate(self.mode));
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
            let machine = this_machine(self.config(), None);
            if machine.is_installed(program) {
                let input = explain::show(&Review::of(message, &machine), self.config(), self.ui)?;
                self.ui.print("\n")?;
                return Ok((Mode::Explain, input.masked(self.config())));
            }
        }
        Ok((self.mode, Input::new(message).masked(self.config())))
    }

    /// Ends a turn, and offers the command in its answer.
    fn follow(&mut self, outcome: Result<Reply>, message: &str) -> Result<()> {
        let whole = outcome
            .as_ref()
            .ok()
            .filter(|reply| reply.ending == Ending::Complete)
            .map(|reply| reply.message.text.clone());
        talk::conclude(self.agent, outcome.map(Some), self.ui)?;

        let (assumes_yes, ui) = (self.config().flags.yes, self.ui);
        let can_be_answered = terminal::is_interactive() || assumes_yes;
        let Some(answer) = whole.filter(|_| can_be_answered && !self.is_explaining()) else {
            return Ok(());
        };
        let machine = this_machine(self.config(), None);
        let is_installed = |program: &str| machine.is_installed(program);
        let proposal = extract::sets_a_command_apart(&answer, &is_installed)
            .then(|| extract::extract(&answer, true, machine.dialect, &is_installed))
            .flatten();
        let Some(proposal) = proposal.filter(|it| !self.only_quotes(&it.command, message)) else {
            return Ok(());
        };
        let mut copilot = Copilot::new(self.agent.conversation, &machine, ui, Destination::Run);
        let review = copilot.review(&proposal.command);
        if assumes_yes && copilot.rate(&review)?.level == Level::Danger {
            ui.notice("That command is dangerous, and may be shown only as a warning, so it is not offered. !COMMAND runs it.");
            return Ok(());
        }
        // The answer above has said what it does.
        let decision = copilot.offer(review, None);
        self.follow_decision(decision)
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

    fn follow_decision(&mut self, decision: Result<Decision>) -> Result<()> {
        match decision {
            Ok(Decision::Revise(words)) => return self.say(&words),
            Ok(Decision::Settled(settled)) => match cmd::finish(settled, self.ui)? {
                0 => {}
                status => self.ui.notice(&format!("[exit status {status}]")),
            },
            Err(error) if error.kind == ErrorKind::Declined => self.ui.notice(&error.message),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// `!COMMAND`. As in a shell, one that starts with a space is not recorded.
    pub(super) fn run_command(&mut self, command: &str, is_private: bool) -> Result<()> {
        if command.is_empty() {
            return Err(Error::usage("there is no command after the !").hint("Try: !ls -l"));
        }
        if self.mode != Mode::PlainChat {
            self.agent.conversation.catch_up(self.ui)?;
        }
        let command = format!("{}{command}", if is_private { " " } else { "" });
        let run = |copilot: &mut Copilot<'_>| copilot.run_users_own(&command);
        let decision = cmd::with_copilot(self.agent.conversation, Destination::Run, self.ui, run);
        self.follow_decision(decision)
    }
}
