//! `xchat run`: the user's own command, run and recorded.

use super::arguments::Options;
use super::{cmd, load, open};
use crate::copilot::{Decision, Destination, Request};
use crate::error::{Error, Result};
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
    let conversation = open::conversation(options, load::config(options, ui)?, None, ui)?;
    open::with(conversation, ui, |conversation| {
        conversation.catch_up(ui)?;
        cmd::with_copilot(conversation, Destination::Run, ui, |copilot| {
            match copilot.run_users_own(&command)? {
                Decision::Settled(settled) => cmd::finish(settled, ui),
                Decision::Revise(words) => {
                    cmd::finish(copilot.answer(Request::Revision(words))?, ui)
                }
            }
        })
    })
}
