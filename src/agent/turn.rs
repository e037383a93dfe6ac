//! One turn: ask the model, do what it calls for, and go on until it answers in text.
//!
//! Each message is saved as it happens, and the transcript stays locked for the whole turn.

use super::conversation::{Conversation, Input};
use super::effects::{foresight, seal};
use super::frontend::Frontend;
use super::gate::{Gate, Origin, Verdict, surroundings};
use crate::config::{DeclaredRisk, trust};
use crate::context::{self, Mode};
use crate::effects::Foresight;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::inspect::Inspector;
use crate::llm::{Client, Reply};
use crate::message::{ToolCall, Usage};
use crate::process::tool_shell;
use crate::shell::RunningShell;
use crate::syntax::Dialect;
use crate::text;
use crate::tools::{Action, Toolbox};
use crate::transcript::entry;

#[derive(Clone, Copy, Default)]
pub struct Tokens {
    /// The requests of the latest turn.
    pub steps: usize,
    /// What those used, if the service said.
    pub usage: Option<Usage>,
    /// The requests of all turns.
    pub requests: usize,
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
            let toolbox = agent.conversation.toolbox(mode, agent.frontend)?;
            agent.conversation.add_context(mode, &agent.shell, agent.frontend)?;
            agent.conversation.announce_output(mode, agent.frontend);
            let typed = agent.conversation.add_input(input);
            let outcome = agent.steps(mode, &toolbox);
            // Once a reply is on record, taking its question back would leave it an orphan.
            if outcome.is_err() && agent.tokens.steps == 0 {
                typed
                    .into_iter()
                    .rev()
                    .for_each(|element| agent.conversation.transcript.take_back(element));
                agent.conversation.save(agent.frontend)?;
            }
            outcome
        })
    }

    /// Answers the `<user>` that a file ends in, unless another process got there first.
    pub fn answer_pending(&mut self) -> Result<Option<Reply>> {
        self.locked(|agent| {
            let transcript = &mut agent.conversation.transcript;
            let Some(question) = transcript.document().unanswered().cloned() else {
                return Ok(None);
            };
            transcript.answer(question);
            let toolbox = agent.conversation.toolbox(Mode::PlainChat, agent.frontend)?;
            agent.steps(Mode::PlainChat, &toolbox).map(Some)
        })
    }

    fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.tokens.steps, self.tokens.usage) = (0, None);
        let outcome = self.conversation.transcript.lock(self.frontend).and_then(|()| work(self));
        self.conversation.transcript.unlock();
        outcome
    }

    fn steps(&mut self, mode: Mode, toolbox: &Toolbox) -> Result<Reply> {
        let max_steps = self.conversation.settings.safety.max_steps;
        self.conversation.save(self.frontend)?;
        while self.tokens.steps < max_steps {
            let request = self.conversation.request(mode, toolbox, self.stream);
            let reply = self.client.complete(request, self.frontend)?;
            self.record(&reply)?;
            if reply.message.calls.is_empty() {
                return Ok(reply);
            }
            for call in &reply.message.calls {
                let Conversation { settings, secrets, .. } = &self.conversation;
                let foresight =
                    foresight(toolbox.root(), (&tool_shell(), Dialect::Bash), settings, secrets);
                let outcome = self.call(call, toolbox, &foresight);
                let result =
                    outcome.as_ref().map_or_else(|error| toolbox.failure(error), String::clone);
                self.conversation.transcript.append(entry::tool_result(call.id(), &result));
                // A file's chat keeps to the elements that pyxchat knows.
                if mode != Mode::PlainChat {
                    self.conversation.add_previews(foresight.take_accounts(), Dialect::Bash);
                }
                self.conversation.save(self.frontend)?;
                match outcome {
                    Err(error) if error.ends_the_run() => return Err(error),
                    // A proposal's look-ups are a means, and their results would bury it.
                    Ok(_) if mode == Mode::Command => {}
                    _ => self.frontend.event(Event::ToolResult(&result))?,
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
        self.tokens.requests += 1;
        if let Some(usage) = reply.usage {
            *self.tokens.usage.get_or_insert_default() += usage;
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

    fn call(&self, call: &ToolCall, toolbox: &Toolbox, foresight: &Foresight) -> Result<String> {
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
        let verdict = match &mut action {
            Action::Look(_) | Action::ReadManual { .. } | Action::ReadOutput(_) => Verdict::Allowed,
            Action::Change(change)
                if trust::is_within(&change.path, self.conversation.transcript.path()) =>
            {
                return Err(Error::failed(format!(
                    "{} is this conversation's transcript, and read-only",
                    change.name
                )));
            }
            Action::Change(change) => {
                gate.file_change(&change.name, change.creates(), &change.diff())?
            }
            Action::Run { line, risk } => {
                let called = line.clone();
                let verdict = gate.command(line, Dialect::Bash, Origin::Tool(*risk), None)?;
                if *line != called {
                    preface = format!("[The user changed the command to: {}]\n", masker.mask(line));
                }
                verdict
            }
        };
        let result = match verdict {
            Verdict::Allowed => {
                let commands = context::latest_commands(self.conversation.transcript.document());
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
        Ok(preface + &result)
    }
}
