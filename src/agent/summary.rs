//! A summary of the turns that leave the window, where `[history] summarize` asks for one.

use super::prompt::{self, Mode};
use super::saving::Saving;
use super::turn::Agent;
use crate::error::Result;
use crate::message::Message;
use crate::model::{Purpose, Request};
use crate::text::clip;
use crate::transcript::entry;

const MESSAGE_CHARS: usize = 2000;
const ALL_CHARS: usize = 40_000;

impl Agent<'_> {
    /// A summary that fails leaves the turn to go on without it.
    pub(super) fn summarize(&mut self, mode: Mode) -> Result<()> {
        let (document, window) =
            (self.conversation.transcript.document(), self.conversation.window());
        let wanted = self.conversation.config.settings.history.summarize;
        let Some((messages, covered)) =
            wanted.then(|| prompt::unsummarized(document, mode, window)).flatten()
        else {
            return Ok(());
        };
        let said = messages.iter().map(|message| {
            format!("{}: {}", message.role(), clip::to_chars(message.text(), MESSAGE_CHARS))
        });
        let said = clip::to_chars(&said.collect::<Vec<_>>().join("\n\n"), ALL_CHARS).into_owned();
        let earlier = document
            .summary()
            .map(|(text, _)| format!("The summary so far: {text}\n\n"))
            .unwrap_or_default();
        let request = Request {
            messages: vec![
                Message::System(prompt::SUMMARY_PROMPT.into()),
                Message::User(prompt::as_data("the conversation", &(earlier + &said))),
            ],
            fixed_messages: 0,
            tools: Vec::new(),
            parameters: Default::default(),
            stream: !self.conversation.config.flags.no_stream,
            purpose: Purpose::Command,
        };
        self.frontend.notice("summing up the turns that leave the window");
        match self.client.complete(request, &Saving::new(self.conversation, self.frontend)) {
            Ok(reply) => {
                self.conversation.tokens.count(reply.usage);
                self.conversation.keep(
                    mode,
                    "summary",
                    entry::summary(reply.message.text.trim(), covered),
                );
            }
            Err(error) if error.ends_the_run() => return Err(error),
            Err(error) => self
                .frontend
                .warn(&format!("there is no summary of the older turns: {}", error.message)),
        }
        Ok(())
    }
}
