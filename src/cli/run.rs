//! `xchat run`: the user's own command, run and recorded.

use super::app::App;
use super::arguments::Options;
use super::cmd;
use super::offer::{Decision, Destination, Offers};
use crate::copilot::extract::Proposal;
use crate::error::{Error, Result};
use crate::review::risk::Level;
use crate::shell::RunningShell;
use crate::syntax;
use crate::terminal::Ui;

pub fn run(options: &Options, words: &[String], ui: &Ui) -> Result<u8> {
    let command = syntax::line_of(words);
    if command.trim().is_empty() {
        return Err(Error::usage("there is no command").hint("Try: xchat run -- make test"));
    } else if command.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::usage(
            "an argument is not valid UTF-8, so it would not arrive as it is",
        )
        .hint("Match the name with a pattern, inside one quoted line."));
    }
    let mut app = App::for_copilot(options, ui)?;
    let decision = app.with_conversation(|conversation| {
        let offers = Offers::of_users_own(&app, RunningShell::detect(None));
        match offers.rate(&command, conversation)?.level {
            Level::Danger => offers.offer(
                Proposal { command, explanation: None },
                Destination::Run,
                conversation,
            ),
            _ => offers.execute(&command, conversation).map(Decision::Settled),
        }
    })?;
    cmd::settle(&mut app, decision, Destination::Run, None).map(|settled| settled.exit_status())
}
