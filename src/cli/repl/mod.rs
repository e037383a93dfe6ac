//! The REPL: one turn, command or slash command for each entry, until the user leaves.

mod attach;
mod complete;
mod history;
mod look;
mod manage;
mod slash;
mod talk;

use std::ops::ControlFlow;

use history::History;

use super::session;
use crate::agent::Agent;
use crate::agent::prompt::Mode;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::interrupt;
use crate::terminal::{self, Entered, ReplEditor, Ui};
use crate::text;
use crate::transcript::{Choice, Document, Edit, entry, store};

const PROMPT: &str = ">>> ";

struct Repl<'a, 'b> {
    ui: &'a Ui,
    agent: &'a mut Agent<'b>,
    mode: Mode,
    /// The last message, if it got no answer and so was taken back.
    unanswered: Option<String>,
}

pub fn run(agent: &mut Agent<'_>, mode: Mode, ui: &Ui) -> Result<()> {
    let history = History::open();
    let mut editor =
        ReplEditor::new(|| history.entries(), complete::completer(&agent.conversation.config));
    agent.conversation.is_plain = mode == Mode::PlainChat;
    ui.number_results();
    let mut repl = Repl { ui, agent, mode, unanswered: None };
    if terminal::is_interactive() {
        repl.greet();
    }
    loop {
        let entered = match &mut editor {
            Some(editor) => editor.read(PROMPT, ui)?,
            None => ui.read_plain_entry(PROMPT)?,
        };
        let line = match entered {
            Entered::Line(line) => line,
            Entered::Cancelled { was_empty: false } => continue,
            Entered::Cancelled { was_empty: true } | Entered::End => return Ok(()),
        };
        if editor.is_some() && repl.may_remember(&line) {
            history.add(&line);
        }
        match repl.take(&line) {
            Ok(ControlFlow::Break(())) => return Ok(()),
            Ok(ControlFlow::Continue(())) => {}
            Err(error) => {
                survive(error, ui)?;
                if repl.unanswered.as_ref() == Some(&line) && terminal::is_interactive() {
                    ui.notice("/retry sends that message again");
                }
            }
        }
        repl.agent.conversation.save_failure().inspect(|failure| ui.report(failure));
        // A second Ctrl-C was meant for the turn that the first has ended.
        interrupt::check()
            .or_else(|error| if interrupt::is_ctrl_c(&error) { Ok(()) } else { Err(error) })?;
    }
}

/// Reports what ended a turn, unless it ends the REPL as well.
pub fn survive(error: Error, ui: &Ui) -> Result<()> {
    if error.ends_the_run() && !interrupt::is_ctrl_c(&error) {
        return Err(error);
    }
    ui.report(&error);
    Ok(())
}

impl Repl<'_, '_> {
    fn take(&mut self, line: &str) -> Result<ControlFlow<()>> {
        let typed = line.trim();
        if let Some((command, argument)) = slash::parse(typed)? {
            let Some(run) = command.run else { return Ok(ControlFlow::Break(())) };
            // With a damaged file, the commands that need none are the way to save the conversation.
            self.refresh().map(drop).or_else(|error| survive(error, self.ui))?;
            run(self, argument)?;
        } else if let Some(command) = typed.strip_prefix('!') {
            self.run_command(command.trim(), line.starts_with(' '))?;
        } else if !typed.is_empty() {
            self.say(line)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Catches up with the file, and says how many turns someone else has added to it.
    fn refresh(&mut self) -> Result<usize> {
        let seen = session::turns(self.document());
        self.agent.conversation.refresh(self.ui)?;
        let unseen = session::turns(self.document()).saturating_sub(seen);
        if unseen > 0 {
            self.ui.notice(&format!(
                "the transcript has gained {} from elsewhere",
                text::count(unseen, "turn")
            ));
        }
        Ok(unseen)
    }

    /// What is private, or holds a secret, stays out of the history file.
    fn may_remember(&self, line: &str) -> bool {
        let is_private = |command| {
            self.agent
                .conversation
                .privacy()
                .is_private(command, self.agent.conversation.shell.dialect)
        };
        !line.trim().is_empty()
            && !self.agent.conversation.is_private
            && !line.starts_with(' ')
            && !line.strip_prefix('!').is_some_and(|command| is_private(command.trim()))
            && self.config().mask(line) == line
    }

    fn greet(&self) {
        let (ui, document, path) =
            (self.ui, self.document(), self.agent.conversation.transcript.path());
        let name = if self.agent.conversation.is_stored() {
            format!("session {}", store::id_of(path))
        } else {
            path.display().to_string()
        };
        let choices = [Choice::Capability, Choice::KnowledgeBase]
            .into_iter()
            .flat_map(|choice| document.chosen(choice));
        let parts: Vec<_> = [self.agent.client.model().to_owned()]
            .into_iter()
            .chain(choices)
            .chain([name, "/help".into()])
            .collect();
        ui.notice(&parts.join(" · "));
        if let Some(last) = document.elements().rfind(|element| entry::is_question(element)) {
            let asked = text::clip::line(last.text.trim().lines().next().unwrap_or_default(), 50);
            ui.notice(&format!(
                "{} so far, the last: {asked}",
                text::count(session::turns(document), "turn")
            ));
        }
    }

    fn config(&self) -> &Config {
        &self.agent.conversation.config
    }

    fn document(&self) -> &Document {
        self.agent.conversation.transcript.document()
    }

    /// Saves some edits, and says what they have done.
    fn change(&mut self, edits: impl IntoIterator<Item = Edit>, done: &str) -> Result<()> {
        self.agent.conversation.change(edits, self.ui)?;
        self.ui.print_lines(done)
    }
}
