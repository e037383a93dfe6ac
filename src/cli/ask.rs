//! `xchat ask`: one turn with tools and shell context.

use super::arguments::Options;
use super::{load, open, talk};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::agent::prompt::git::GitState;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::offline::digest::Log;
use crate::terminal::{Ui, input};
use crate::text;
use crate::transcript::entry::ContextKind;

const ATTACHMENT_LIMIT: usize = 100_000;
const DIGEST_BUDGET: usize = 32_000;
const DIGEST_PREFACE: &str = "This is a digest of the input, which was too long to send. It counts every \
    line and shows some. Where the answer could be in a line that is not shown, say so.";

pub fn run(options: &Options, question: &str, ui: &Ui) -> Result<()> {
    let no_question =
        || Error::usage("there is no question").hint("Try: xchat ask what does umask 022 mean");
    if question.trim().is_empty() && !input::is_piped() {
        return Err(no_question());
    }
    // A command that feeds us may yet change the repository.
    let git = if input::is_fed() { GitState::default() } else { GitState::look_ahead() };
    let mut config = load::config(options, ui)?;
    let client = load::client(&mut config, ui)?;
    // Before the transcript is locked: the command that feeds us may be another xchat.
    let (question, attachment) = match (question.trim(), attachment(&config, ui)?) {
        ("", piped) => (piped.ok_or_else(no_question)?, None),
        (_, piped) => (question.to_owned(), piped),
    };
    let input = Input::new(&question).with(ContextKind::Attachment, attachment);
    let mut conversation = open::conversation(options, config, None, ui)?;
    conversation.git = git;
    talk::with_agent(conversation, client, ui, |agent| talk::converse(agent, Mode::Ask, input, ui))
}

/// Piped input as it would have looked on a terminal, masked, or the digest of one that is too long.
pub fn attachment(config: &Config, ui: &Ui) -> Result<Option<String>> {
    if !input::is_piped() {
        return Ok(None);
    }
    let masker = &config.secrets.masker;
    let log = Log::read("the input", ui.input()?, ATTACHMENT_LIMIT, masker, ui)?;
    log.break_off.clone().map_or(Ok(()), Err)?;
    log.fault().inspect(|fault| ui.warn(&fault.to_string()));
    let text = log.whole(config.reading_budget(ATTACHMENT_LIMIT), masker).unwrap_or_else(|| {
        let size = text::size(log.bytes());
        ui.notice(&format!(
            "The input is {size}, too long to send, so a digest of all of it goes instead."
        ));
        format!("{DIGEST_PREFACE}\n{}", log.digest(config.reading_budget(DIGEST_BUDGET), masker))
    });
    Ok(Some(text).filter(|text| !text.trim().is_empty()))
}
