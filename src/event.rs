//! How the silent core tells a front end what is going on.

use crate::error::Result;
use crate::os::interrupt;

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A wait began. The label says what for, and holds until the next event.
    Waiting(&'a str),
    /// A piece of the model's answer.
    Answer(&'a str),
    /// A piece of the model's reasoning.
    Reasoning(&'a str),
    /// One reply is over, whole or not.
    ReplyEnded,
    ToolCalled {
        name: &'a str,
        subject: &'a str,
    },
    ToolResult {
        number: usize,
        text: &'a str,
    },
    /// How many bytes of a download have arrived.
    Progress {
        done: u64,
        total: u64,
    },
    Notice(&'a str),
    Warning(&'a str),
}

pub trait Observer {
    /// Shows an event. This fails only when the answer has nowhere to go.
    fn event(&self, event: Event<'_>) -> Result<()>;

    /// Is called every [`interrupt::TICK`] during a wait. An error ends the wait.
    fn pulse(&self) -> Result<()> {
        interrupt::check()
    }

    /// Whether the answer goes to a program, which could not tell reasoning from it afterwards.
    fn answer_is_piped(&self) -> bool {
        false
    }

    fn waiting(&self, label: &str) {
        let _ = self.event(Event::Waiting(label));
    }

    /// Clears the spinner, before something else takes the terminal.
    fn waiting_is_over(&self) {
        let _ = self.event(Event::ReplyEnded);
    }

    fn notice(&self, text: &str) {
        let _ = self.event(Event::Notice(text));
    }

    fn warn(&self, text: &str) {
        let _ = self.event(Event::Warning(text));
    }
}

/// For work that must show nothing, such as a shell hook.
pub struct Silent;

impl Observer for Silent {
    fn event(&self, _event: Event<'_>) -> Result<()> {
        Ok(())
    }
}
