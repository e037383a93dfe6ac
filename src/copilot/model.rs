//! A large model as a source of commands.

use rust_i18n::t;

use super::extract::{self, Proposal};
use super::{Copilot, Request, Source, recipes};
use crate::agent::prompt::Mode;
use crate::agent::prompt::git::GitState;
use crate::agent::{Agent, Input};
use crate::error::{Error, Result};
use crate::gate::Aside;
use crate::model::{Ending, MORE_CONTEXT, Reply, needed_endpoint};
use crate::review::Findings;
use crate::text::clip;
use crate::transcript::entry::ContextKind;

const SHOWN_PROSE: usize = 2000;

/// The configured model, unless that is small. It gets the whole situation, and may use tools.
pub struct LargeModel;

impl Source for LargeModel {
    fn propose(
        &mut self,
        request: &Request,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        if copilot.conversation.config.is_offline() || copilot.model_is_small()? {
            return Ok(None);
        }
        copilot.conversation.git = GitState::look_ahead();
        let (words, examples) = match request {
            Request::Words(words) => {
                (words.clone(), recipes::examples(words, copilot.conversation, copilot.frontend))
            }
            Request::Revision(words) => (words.clone(), None),
            Request::Repair(failed) => {
                (failed.in_words(&copilot.conversation.config, copilot.frontend), None)
            }
        };
        let words = copilot.typed.hide(&copilot.conversation.config.secrets.masker, &words);
        ask(&Input::new(&words).with(ContextKind::Examples, examples), copilot)
    }

    fn learns(&self) -> bool {
        true
    }

    fn try_again(
        &mut self,
        findings: &Findings,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        let listed: String =
            findings.problems.iter().map(|problem| format!("- {}\n", problem.text)).collect();
        let words = format!(
            "That command was checked on this machine, and would fail:\n{listed}\
             Give a command for the same request that works here, in the same form. If none can, give the same one."
        );
        let excerpts = findings.problems.iter().filter_map(|problem| problem.excerpt.clone());
        let excerpts = excerpts.reduce(|all, next| all + "\n\n" + &next);
        let words = copilot.conversation.config.mask(&copilot.typed.conceal(&words));
        ask(&Input::new(&words).with(ContextKind::Manual, excerpts), copilot)
    }
}

impl Copilot<'_> {
    /// Connects the configured model, the first time.
    pub(super) fn model_is_small(&mut self) -> Result<bool> {
        let client = match &mut self.client {
            Some(client) => client,
            None => {
                let mut client =
                    self.conversation.connect(needed_endpoint(&self.conversation.config)?)?;
                Agent {
                    conversation: self.conversation,
                    client: &mut client,
                    frontend: self.frontend,
                }
                .choose_model()?;
                self.client.insert(client)
            }
        };
        client.is_small(self.frontend)
    }

    /// The command in a reply, with the user's secrets back in it. `text` is the reply's, as it is to be read.
    pub(super) fn command_in(&self, reply: &Reply, text: &str) -> Result<Proposal> {
        let cause = match reply.ending {
            Ending::Overfull(read) => {
                let cause = format!("the model has read only {read} tokens of the request");
                return Err(Error::failed(cause).hint(MORE_CONTEXT));
            }
            Ending::Complete | Ending::Unread => t!("the model gave no command"),
            Ending::TokenLimit => {
                t!("the model reached its token limit before it gave a whole command")
            }
            Ending::Repeating => {
                t!("the model kept repeating itself, and was cut off with no command")
            }
        };
        let (is_whole, machine) = (reply.ending == Ending::Complete, self.machine);
        let Some(proposal) =
            extract::extract(text, is_whole, machine.dialect, &|it| machine.is_installed(it))
        else {
            self.asks_back.set(is_whole && text.contains(['?', '？']));
            self.frontend.show(Aside::Text(&clip::to_chars(&reply.message.text, SHOWN_PROSE)));
            return Err(
                Error::failed(cause).hint(t!("Say it again in other words, or with more detail."))
            );
        };
        Ok(Proposal { command: self.typed.restore(&proposal.command), ..proposal })
    }
}

fn ask(input: &Input, copilot: &mut Copilot<'_>) -> Result<Option<Proposal>> {
    let Some(client) = &mut copilot.client else { return Ok(None) };
    let mut agent =
        Agent { conversation: copilot.conversation, client, frontend: copilot.frontend };
    let outcome = agent.turn(Mode::Command, input);
    agent.show_tokens();
    let reply = outcome?;
    copilot.command_in(&reply, &reply.message.text).map(Some)
}
