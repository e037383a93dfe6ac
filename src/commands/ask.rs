//! `xchat ask`: one turn with tools and shell context.

use super::app::App;
use crate::agent::Input;
use crate::cli::Options;
use crate::context::Mode;
use crate::error::{Error, Result};
use crate::text::screen;
use crate::transcript::entry::ContextKind;
use crate::ui::{Ui, input};

const ATTACHMENT_LIMIT: usize = 100_000;

pub fn run(options: &Options, question: &str, ui: &Ui) -> Result<()> {
    let no_question =
        || Error::usage("there is no question").hint("Try: xchat ask what does umask 022 mean");
    if question.trim().is_empty() && !input::is_piped() {
        return Err(no_question());
    }
    let mut app = App::for_copilot(options, ui)?;
    let client = app.connect(true)?;
    // Before the transcript is locked: the command that feeds us may be another xchat.
    let (question, attachment) = match (question.trim(), attachment(&app)?) {
        ("", piped) => (piped.ok_or_else(no_question)?, None),
        (_, piped) => (question.to_owned(), piped),
    };
    app.with_agent(app.conversation()?, client, None, |agent| {
        app.converse(
            agent,
            Mode::Ask,
            Input::new(&question).with(ContextKind::Attachment, attachment),
        )
    })
}

/// Piped input as it would have looked on a terminal, masked.
pub fn attachment(app: &App<'_>) -> Result<Option<String>> {
    let clean = |raw: &str| app.secrets.masker.mask(&screen::render(raw)).into_owned();
    let text = input::is_piped().then(|| app.piped_text(ATTACHMENT_LIMIT, clean)).transpose()?;
    Ok(text.filter(|text| !text.trim().is_empty()))
}
