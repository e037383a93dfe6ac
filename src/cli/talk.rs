//! Turns whose answers stream to stdout.

use super::arguments::Options;
use super::open;
use crate::agent::prompt::Mode;
use crate::agent::{Agent, Conversation, Input};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{self, Client, Ending, MORE_CONTEXT, Reply};
use crate::terminal::Ui;

pub fn with_agent(
    conversation: Conversation,
    mut client: Client,
    ui: &Ui,
    work: impl FnOnce(&mut Agent<'_>) -> Result<()>,
) -> Result<()> {
    open::with(conversation, ui, |conversation| {
        let mut agent = Agent { conversation, client: &mut client, frontend: ui };
        agent.choose_model()?;
        work(&mut agent)
    })
}

pub fn converse(agent: &mut Agent<'_>, mode: Mode, input: Input, ui: &Ui) -> Result<()> {
    let outcome = agent.turn(mode, &input.masked(&agent.conversation.config));
    conclude(agent, outcome.map(Some), ui)
}

/// Adds a model's part to work that is useful without one. `alone` shows what there is without it,
/// also where the model fails, which is then the outcome. Returns the model's answer.
pub fn with_or_without_model(
    options: &Options,
    mut config: Config,
    ui: &Ui,
    input: impl FnOnce(&Config) -> Result<(Mode, Input)>,
    alone: impl FnOnce(&Config) -> Result<()>,
) -> Result<Option<String>> {
    if config.is_offline() {
        return alone(&config).map(|()| None);
    }
    let mut answer = None;
    let client = model::needed_endpoint(&config).and_then(|it| model::connect(it, &mut config));
    let outcome = client.and_then(|client| {
        let (mode, input) = input(&config)?;
        let conversation = open::conversation(options, config.clone(), None, ui)?;
        with_agent(conversation, client, ui, |agent| {
            let reply = agent.turn(mode, &input.masked(&agent.conversation.config));
            answer = reply.as_ref().ok().map(|reply| reply.message.text.clone());
            conclude(agent, reply.map(Some), ui)
        })
    });
    match outcome {
        Err(error) if !error.ends_the_run() => alone(&config).and(Err(error)),
        outcome => outcome.map(|()| answer),
    }
}

/// Says how a turn went: its tokens, and whether the answer is whole.
pub fn conclude(agent: &Agent<'_>, outcome: Result<Option<Reply>>, ui: &Ui) -> Result<()> {
    if matches!(outcome, Ok(Some(Reply { ending: Ending::Unread, .. }))) {
        return Err(Error::closed_pipe());
    }
    agent.show_tokens();
    let ending = outcome?.map(|reply| reply.ending);
    if let Some(failure) = ui.take_output_failure() {
        return Err(failure.hint(format!(
            "The answer is in {}.",
            agent.conversation.transcript.path().display()
        )));
    }
    match ending {
        Some(Ending::Repeating) => {
            Err(Error::failed("the model kept repeating itself, and was cut off")
                .hint("Try another model."))
        }
        Some(Ending::TokenLimit) => {
            Err(Error::failed("the answer stops short, at the model's token limit")
                .hint("Ask it to go on, or raise the limit with --set max_tokens=N."))
        }
        Some(Ending::Overfull(read)) => {
            Err(Error::failed(format!("the model has read only {read} tokens of the request"))
                .hint(MORE_CONTEXT))
        }
        _ => Ok(()),
    }
}
