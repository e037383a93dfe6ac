//! A model as a source of commands.

use super::extract::{self, Proposal};
use super::{Copilot, Request, Source, recipes};
use crate::agent::prompt::Mode;
use crate::agent::{Agent, Input};
use crate::error::{Error, Result};
use crate::gate::Aside;
use crate::model::{Client, Ending, MORE_CONTEXT};
use crate::review::Findings;
use crate::text::clip;
use crate::transcript::entry::ContextKind;

const SHOWN_PROSE: usize = 2000;

/// It connects when it is first asked.
#[derive(Default)]
pub struct Model(Option<Client>);

impl Source for Model {
    fn propose(
        &mut self,
        request: &Request,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        if copilot.conversation.config.is_offline() {
            return Ok(None);
        }
        copilot.conversation.git.look_ahead();
        let (words, examples) = match request {
            Request::Words(words) => {
                (words.clone(), recipes::examples(words, copilot.conversation, copilot.frontend))
            }
            Request::Revision(words) => (words.clone(), None),
            Request::Repair(failed) => {
                (failed.in_words(&copilot.conversation.config, copilot.frontend), None)
            }
        };
        if self.0.is_none() {
            let client = self.0.insert(copilot.conversation.connect()?);
            Agent { conversation: copilot.conversation, client, frontend: copilot.frontend }
                .choose_model()?;
        }
        let words = copilot.typed.hide(&copilot.conversation.config.secrets.masker, &words);
        self.ask(&Input::new(&words).with(ContextKind::Examples, examples), copilot)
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
        self.ask(&Input::new(&words).with(ContextKind::Manual, excerpts), copilot)
    }
}

impl Model {
    fn ask(&mut self, input: &Input, copilot: &mut Copilot<'_>) -> Result<Option<Proposal>> {
        let Some(client) = &mut self.0 else { return Ok(None) };
        let mut agent =
            Agent { conversation: copilot.conversation, client, frontend: copilot.frontend };
        let outcome = agent.turn(Mode::Command, input);
        agent.show_tokens();
        let reply = outcome?;
        let cause = match reply.ending {
            Ending::Overfull(read) => {
                let cause = format!("the model has read only {read} tokens of the request");
                return Err(Error::failed(cause).hint(MORE_CONTEXT));
            }
            Ending::Complete | Ending::Unread => "the model gave no command",
            Ending::TokenLimit => {
                "the model reached its token limit before it gave a whole command"
            }
            Ending::Repeating => "the model kept repeating itself, and was cut off with no command",
        };
        let (text, is_whole, machine) =
            (&reply.message.text, reply.ending == Ending::Complete, copilot.machine);
        let Some(proposal) =
            extract::extract(text, is_whole, machine.dialect, &|it| machine.is_installed(it))
        else {
            copilot.frontend.show(Aside::Text(&clip::to_chars(text, SHOWN_PROSE)));
            return Err(
                Error::failed(cause).hint("Say it again in other words, or with more detail.")
            );
        };
        Ok(Some(Proposal { command: copilot.typed.restore(&proposal.command), ..proposal }))
    }
}
