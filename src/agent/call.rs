//! One call of a tool: from the model's arguments, through the gate, to its result.

use super::Agent;
use super::prompt;
use super::tools::{Action, Performed, Toolbox};
use crate::config::trust;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::gate::{Gate, Origin, Subject, Verdict};
use crate::message::ToolCall;
use crate::review::{Machine, Review};
use crate::syntax::Dialect;
use crate::undo::planner::UndoPlanner;

impl Agent<'_> {
    pub(super) fn call(
        &self,
        call: &ToolCall,
        toolbox: &Toolbox,
        planner: &UndoPlanner,
    ) -> Result<Performed> {
        let (conversation, frontend) = (&*self.conversation, self.frontend);
        let arguments = call.arguments().unwrap_or_default();
        let subject = ["pattern", "path", "name", "query"].map(|key| arguments.get(key)?.as_str());
        let subject = subject.into_iter().flatten().collect::<Vec<_>>().join(" ");
        frontend.event(Event::ToolCalled { name: call.name(), subject: &subject })?;
        let action = toolbox.prepare(call, frontend)?;
        let private = toolbox.private_file(&action);
        let gate = Gate {
            planner: Some(planner),
            assumes_yes: conversation.tools_assume_yes,
            is_unsure: false,
            allows_reads: Some(&conversation.allows_reads),
            frontend,
        };
        let label = |line: &str| conversation.undo_label(line, Dialect::Bash);
        let settings = &conversation.config.settings;
        let text = match action {
            Action::Look(query) => {
                if let Some(name) = &private {
                    self.allowed(gate.private_file(name)?, "")?;
                }
                let commands = prompt::latest_commands(conversation.transcript.document());
                toolbox.look(query, commands.take(settings.shell.history), frontend)?
            }
            Action::Change(change)
                if trust::is_within(&change.path, conversation.transcript.path()) =>
            {
                let cause =
                    format!("{} is this conversation's transcript, and read-only", change.name);
                return Err(Error::failed(cause));
            }
            Action::Change(change) => {
                let (name, diff) = (&change.name, &change.diff());
                let subject = Subject::FileChange { name, creates: change.creates(), diff };
                let label = label(&format!("{} {name}", call.name()));
                let permit = self.allowed(gate.permit_file(&change.path, subject, &label)?, "")?;
                toolbox.write(change, &permit)?
            }
            Action::Mcp(tool) => {
                let arguments = format!("{:#}", serde_json::Value::Object(arguments));
                let verdict =
                    gate.permit_call(&tool.server, &tool.name, &arguments, tool.only_reads)?;
                let servers = conversation.servers.as_ref();
                let servers = servers.ok_or_else(|| Error::failed("no MCP server is running"))?;
                toolbox.call_server(servers, &tool, &self.allowed(verdict, "")?, frontend)?
            }
            Action::Run { line, risk, template } => {
                let machine = Machine::new(
                    &conversation.shell,
                    Dialect::Bash,
                    toolbox.root(),
                    &settings.safety,
                );
                let mut review = Review::of(&line, &machine);
                let origin =
                    if private.is_some() { Origin::PrivateRead } else { Origin::Tool(risk) };
                let note =
                    private.map(|name| format!("It may send what is in {name} to the model."));
                let verdict = gate.permit(&mut review, origin, note.as_deref(), label)?;
                let preface = match review.line() {
                    same if same == line => String::new(),
                    other => format!(
                        "[The user changed the command to: {}]\n",
                        conversation.config.mask(other)
                    ),
                };
                let ran = toolbox.run(&self.allowed(verdict, &preface)?, &template, frontend)?;
                return Ok(Performed { text: preface + &ran.text, ..ran });
            }
        };
        Ok(Performed { text, ran: None })
    }

    /// Any other verdict is an error, worded for the model.
    fn allowed<T>(&self, verdict: Verdict<T>, preface: &str) -> Result<T> {
        match verdict {
            Verdict::Allowed(leave) => Ok(leave),
            Verdict::Declined(refusal) => {
                Err(Error { message: format!("{preface}{}", refusal.message), ..refusal })
            }
            Verdict::Revise(words) => {
                let words = self.conversation.config.mask(&words);
                Err(Error::declined(format!("{preface}declined by the user, who says: {words}")))
            }
        }
    }
}
