//! One turn: ask the model, do what it calls for, and go on until it answers in text.
//!
//! Each message is saved as it happens, and the transcript stays locked for the whole turn.

use super::conversation::{Conversation, Input, Place, Setup};
use super::effects::{foresight, seal};
use super::prompt::{self, Mode};
use super::saving::Saving;
use super::tools::{Action, Performed, Toolbox};
use crate::config::{DeclaredRisk, trust};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::gate::Frontend;
use crate::gate::{Gate, Origin, Verdict, surroundings};
use crate::message::{ToolCall, Usage};
use crate::model::{Client, Reply};
use crate::os::process::tool_shell;
use crate::review::inspect::Inspector;
use crate::shell::RunningShell;
use crate::syntax::Dialect;
use crate::text;
use crate::transcript::{Edit, Element, entry};
use crate::undo::planner::Foresight;

#[derive(Clone, Copy, Default)]
pub struct Tokens {
    /// The requests of the latest turn.
    pub steps: usize,
    /// What those used, if the service said.
    pub usage: Option<Usage>,
    /// The requests of all turns.
    pub requests: usize,
    pub total: Usage,
}

impl Tokens {
    pub(super) fn count(&mut self, usage: Option<Usage>) {
        self.requests += 1;
        if let Some(usage) = usage {
            *self.usage.get_or_insert_default() += usage;
            self.total += usage;
        }
    }
}

pub struct Agent<'a> {
    pub conversation: Conversation<'a>,
    pub client: Client,
    pub frontend: &'a dyn Frontend,
    pub shell: RunningShell,
    pub assumes_yes: bool,
    pub stream: bool,
    pub tokens: Tokens,
}

impl<'a> Agent<'a> {
    pub fn turn(&mut self, mode: Mode, input: &Input) -> Result<Reply> {
        self.locked(|agent| {
            let setup = agent.conversation.prepare(mode, &agent.shell, agent.frontend)?;
            agent.conversation.announce_output(mode, agent.frontend);
            let typed = agent.conversation.add_input(input, mode, agent.frontend)?;
            agent.answer(&setup, typed)
        })
    }

    /// `added` is taken back if no reply comes. Once one is on record, that would leave it an orphan.
    fn answer(&mut self, setup: &Setup, added: Vec<Element>) -> Result<Reply> {
        let outcome = self.steps(setup);
        if outcome.is_err() && self.tokens.steps == 0 {
            added
                .into_iter()
                .rev()
                .for_each(|element| self.conversation.transcript.take_back(element));
            self.conversation.save(self.frontend)?;
        }
        outcome
    }

    /// Answers the `<user>` that a file ends in, unless another process got there first.
    pub fn answer_pending(&mut self) -> Result<Option<Reply>> {
        self.locked(|agent| {
            let transcript = &mut agent.conversation.transcript;
            let Some(question) = transcript.document().unanswered().cloned() else {
                return Ok(None);
            };
            let input = Input::new(&question.text);
            transcript.answer(question);
            let setup =
                agent.conversation.prepare(Mode::PlainChat, &agent.shell, agent.frontend)?;
            let added =
                agent.conversation.add_attachments(&input, Mode::PlainChat, agent.frontend)?;
            agent.answer(&setup, added).map(Some)
        })
    }

    /// Answers the last question again. Its tools are not run again, and the old answer stays until there is a new one.
    pub fn regenerate(&mut self, mode: Mode) -> Result<Reply> {
        self.locked(|agent| {
            let document = agent.conversation.transcript.document();
            if !document.elements().any(entry::is_question) {
                return Err(
                    Error::failed("there is no message to answer again").hint("Type one first.")
                );
            }
            let said = document.elements().rev().take_while(|element| !entry::is_question(element));
            let last = said.take_while(|element| {
                element.name != "tool" && element.get("tool_calls").is_none()
            });
            let rejected = last
                .filter(|element| text::lists("assistant think", &element.name))
                .cloned()
                .collect();
            let setup = agent.conversation.prepare(mode, &agent.shell, agent.frontend)?;
            agent.conversation.rejected = rejected;
            let outcome = agent.steps(&setup);
            agent.conversation.rejected.clear();
            outcome
        })
    }

    fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.tokens.steps, self.tokens.usage) = (0, None);
        let outcome = self.conversation.transcript.lock(self.frontend).and_then(|()| work(self));
        self.conversation.transcript.unlock();
        outcome
    }

    fn steps(&mut self, setup: &Setup) -> Result<Reply> {
        let (mode, toolbox) = (setup.mode, &setup.toolbox);
        let max_steps = self.conversation.settings.safety.max_steps;
        // Until a file exists it has no lock, which only matters if another xchat can know of it.
        if self.conversation.place != Place::OtherSession
            && !self.conversation.transcript.path().exists()
        {
            self.conversation.save(self.frontend)?;
        }
        self.summarize(mode)?;
        while self.tokens.steps < max_steps {
            let request = self.conversation.request(setup, self.stream);
            let reply = self
                .client
                .complete(request, &Saving::new(&mut self.conversation, self.frontend))?;
            self.record(&reply)?;
            if reply.message.calls.is_empty() {
                return Ok(reply);
            }
            for call in &reply.message.calls {
                let Conversation { settings, secrets, .. } = &self.conversation;
                let foresight =
                    foresight(toolbox.root(), (&tool_shell(), Dialect::Bash), settings, secrets);
                let outcome = self.call(call, toolbox, &foresight);
                let result = outcome
                    .as_ref()
                    .map_or_else(|error| toolbox.failure(error), |done| done.text.clone());
                let number =
                    self.conversation.transcript.document().last_result_number().saturating_add(1);
                let mut numbered = entry::tool_result(call.id(), &result)
                    .with_some("n", self.conversation.is_stored().then_some(number));
                if let Ok(Performed { ran: Some(command), .. }) = &outcome {
                    numbered = entry::with_facts(numbered, command);
                }
                self.conversation.transcript.append(self.conversation.dated(numbered));
                // A file's chat keeps to the elements that pyxchat knows.
                if mode != Mode::PlainChat {
                    self.conversation.add_previews(foresight.take_accounts(), Dialect::Bash);
                }
                self.conversation.save(self.frontend)?;
                match outcome {
                    Err(error) if error.ends_the_run() => return Err(error),
                    // A proposal's look-ups are a means, and their results would bury it.
                    Ok(_) if mode == Mode::Command => {}
                    _ => self.frontend.event(Event::ToolResult { number, text: &result })?,
                }
            }
        }
        Err(Error::failed(format!(
            "the model had not answered after {}",
            text::count(max_steps, "step")
        ))
        .hint("Tell it to go on, or raise max_steps in [safety]."))
    }

    fn record(&mut self, reply: &Reply) -> Result<()> {
        self.tokens.steps += 1;
        self.tokens.count(reply.usage);
        for element in std::mem::take(&mut self.conversation.rejected) {
            self.conversation.transcript.edit(Edit::Retire(element));
        }
        if !reply.message.reasoning.is_empty() {
            self.conversation.transcript.append(entry::think(&reply.message.reasoning));
        }
        let mut element = self.conversation.dated(entry::assistant(&reply.message));
        if self.conversation.is_stored() {
            element = element
                .with("model", self.client.model())
                .with_some("tokens_in", reply.usage.map(|usage| usage.input))
                .with_some("tokens_out", reply.usage.map(|usage| usage.output));
        }
        self.conversation.transcript.append(element);
        self.conversation.save(self.frontend)
    }

    fn call(&self, call: &ToolCall, toolbox: &Toolbox, foresight: &Foresight) -> Result<Performed> {
        let arguments = call.arguments().unwrap_or_default();
        let subject: Vec<_> = ["pattern", "path", "name", "query"]
            .iter()
            .filter_map(|key| arguments.get(*key)?.as_str())
            .collect();
        self.frontend
            .event(Event::ToolCalled { name: call.name(), subject: &subject.join(" ") })?;
        let mut action = toolbox.prepare(call, self.frontend)?;
        // A command that the user wrote into the config needs no checking.
        let inspector = matches!(action, Action::Run { risk: DeclaredRisk::Shell, .. })
            .then(|| Inspector::new(&self.shell, Dialect::Bash));
        let gate = Gate {
            safety: &self.conversation.settings.safety,
            surroundings: surroundings(toolbox.root()),
            inspector: inspector.as_ref(),
            foresight: Some(foresight),
            assumes_yes: self.assumes_yes,
            frontend: self.frontend,
        };
        let masker = &self.conversation.secrets.masker;
        let mut preface = String::new();
        let private = toolbox.private_file(&action);
        let verdict = match &mut action {
            Action::Look(_) if let Some(name) = &private => gate.private_file(name)?,
            Action::Look(_) | Action::ReadManual { .. } | Action::ReadOutput(_) => Verdict::Allowed,
            Action::Change(change)
                if trust::is_within(&change.path, self.conversation.transcript.path()) =>
            {
                return Err(Error::failed(format!(
                    "{} is this conversation's transcript, and read-only",
                    change.name
                )));
            }
            Action::Change(change) => gate.file_change(change)?,
            Action::Run { line, risk, .. } => {
                let called = line.clone();
                let origin =
                    if private.is_some() { Origin::PrivateRead } else { Origin::Tool(*risk) };
                let note =
                    private.map(|name| format!("It may send what is in {name} to the model."));
                let verdict = gate.command(line, Dialect::Bash, origin, note.as_deref())?;
                if *line != called {
                    preface = format!("[The user changed the command to: {}]\n", masker.mask(line));
                }
                verdict
            }
        };
        let result = match verdict {
            Verdict::Allowed => {
                let commands = prompt::latest_commands(self.conversation.transcript.document());
                let saved = self.protect(&action, call.name(), foresight)?;
                let performed = toolbox.perform(
                    action,
                    commands.take(self.conversation.settings.shell.history),
                    self.frontend,
                );
                seal(saved, self.frontend);
                performed?
            }
            Verdict::Declined(refusal) => {
                return Err(Error { message: preface + &refusal.message, ..refusal });
            }
            Verdict::Revise(words) => {
                let words = masker.mask(&words);
                return Err(Error::declined(format!(
                    "{preface}declined by the user, who says: {words}"
                )));
            }
        };
        Ok(Performed { text: preface + &result.text, ..result })
    }
}
