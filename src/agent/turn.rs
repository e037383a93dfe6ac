//! One turn: ask the model, do what it calls for, and go on until it answers in text.
//!
//! Each message is saved as it happens, and the transcript stays locked for the whole turn.

use std::rc::Rc;

use super::conversation::{Conversation, Place};
use super::prompt::{Mode, without_marks};
use super::request::{Input, Setup};
use super::saving::Saving;
use super::tools::Performed;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::gate::{Aside, Frontend};
use crate::model::{Client, Reply};
use crate::os::process::tool_shell;
use crate::syntax::Dialect;
use crate::text;
use crate::transcript::{Edit, Element, entry};
use crate::undo::planner::UndoPlanner;

pub struct Agent<'a> {
    pub conversation: &'a mut Conversation,
    pub client: &'a mut Client,
    pub frontend: &'a dyn Frontend,
}

impl Agent<'_> {
    /// Takes the model that `/model` chose, or else a local server's first if none is named.
    pub fn choose_model(&mut self) -> Result<()> {
        let saved = self.conversation.saved_model(&self.client.address());
        saved.inspect(|model| self.client.set_model(model));
        self.client.ensure_model(self.frontend)
    }

    pub fn show_tokens(&self) {
        if self.conversation.tokens.steps > 0 && !self.conversation.config.flags.no_tokens {
            self.frontend.show(Aside::Tokens(self.conversation.tokens));
        }
    }

    pub fn turn(&mut self, mode: Mode, input: &Input) -> Result<Reply> {
        self.locked(|agent| {
            let setup = agent.prepare(mode)?;
            agent.conversation.announce_output(mode, agent.frontend);
            let typed = agent.conversation.add_input(input, mode, agent.frontend)?;
            agent.answer(&setup, typed)
        })
    }

    fn prepare(&mut self, mode: Mode) -> Result<Setup> {
        if self.client.takes_tools() {
            self.conversation.start_servers(mode, self.frontend)?;
        }
        self.conversation.prepare(mode, self.frontend)
    }

    /// `added` is taken back if no reply comes. Once one is on record, that would leave it an orphan.
    fn answer(&mut self, setup: &Setup, added: Vec<Rc<Element>>) -> Result<Reply> {
        let outcome = self.steps(setup);
        if outcome.is_err() && self.conversation.tokens.steps == 0 {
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
            let setup = agent.conversation.prepare(Mode::PlainChat, agent.frontend)?;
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
            let setup = agent.prepare(mode)?;
            agent.conversation.rejected = rejected;
            let outcome = agent.steps(&setup);
            agent.conversation.rejected.clear();
            outcome
        })
    }

    fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.conversation.tokens.steps, self.conversation.tokens.usage) = (0, None);
        let outcome = self.conversation.transcript.lock(self.frontend).and_then(|()| work(self));
        self.conversation.transcript.unlock();
        outcome
    }

    fn steps(&mut self, setup: &Setup) -> Result<Reply> {
        let (mode, toolbox) = (setup.mode, &setup.toolbox);
        let max_steps = self.conversation.config.settings.safety.max_steps;
        // Until a file exists it has no lock, which only matters if another xchat can know of it.
        if self.conversation.place != Place::OtherSession
            && !self.conversation.transcript.path().exists()
        {
            self.conversation.save(self.frontend)?;
        }
        if mode != Mode::Brief {
            self.summarize(mode)?;
        }
        while self.conversation.tokens.steps < max_steps {
            let request = self.conversation.request(setup);
            let reply =
                self.client.complete(request, &Saving::new(self.conversation, self.frontend))?;
            self.record(&reply)?;
            if reply.message.calls.is_empty() {
                return Ok(reply);
            }
            for call in &reply.message.calls {
                let planner = UndoPlanner::new(
                    toolbox.root(),
                    &tool_shell(),
                    Dialect::Bash,
                    &self.conversation.config,
                );
                let outcome = self.call(call, toolbox, &planner);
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
                    self.conversation.add_previews(planner.take_accounts(), Dialect::Bash);
                }
                self.conversation.save(self.frontend)?;
                match outcome {
                    Err(error) if error.ends_the_run() => return Err(error),
                    // A proposal's look-ups are a means, and their results would bury it.
                    Ok(_) if mode == Mode::Command => {}
                    _ => self
                        .frontend
                        .event(Event::ToolResult { number, text: without_marks(&result) })?,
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
        self.conversation.tokens.steps += 1;
        self.conversation.tokens.count(reply.usage);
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
}
