//! What the gate, the agent and the copilot need from whoever faces the user.

use std::path::Path;
use std::time::Duration;

use super::Permit;
use crate::config::Secrets;
use crate::error::Result;
use crate::event::Observer;
use crate::message::Tokens;
use crate::review::preview::Report;
use crate::review::risk::Rating;
use crate::review::{Explanation, Findings};
use crate::text::clip::HeadAndTail;
use crate::undo::promise::Consequences;

pub trait Frontend: Observer {
    /// Shows what is about to happen, and asks whether it may.
    fn ask(&self, question: &Question<'_>) -> Result<Answer>;

    /// Shows the same, where nobody needs to be asked.
    fn announce(&self, question: &Question<'_>);

    /// `None` if there is nobody to ask, or the user ends the input.
    fn ask_text(&self, prompt: &str) -> Result<Option<String>>;

    /// The same for a single key.
    fn ask_key(&self, prompt: &str) -> Result<Option<char>>;

    /// The same for a value, with Tab to complete a path. It is never empty.
    fn ask_value(&self, prompt: &str) -> Result<Option<String>>;

    /// Asks what to change in a command. `None` means that the user backed out.
    fn ask_revision(&self) -> Result<Option<String>>;

    /// Runs a command as if the user had typed it.
    fn run(&self, permit: &Permit<'_>, launch: &Launch<'_>) -> Result<Ran>;

    fn show(&self, aside: Aside<'_>);
}

/// Something to show that needs no answer.
pub enum Aside<'a> {
    /// Words that are not the answer that was asked for.
    Text(&'a str),
    Explanation(&'a Explanation),
    /// With the folder from which its paths are shown.
    Preview(&'a Report, &'a Path),
    Problems(&'a Findings),
    Tokens(Tokens),
}

/// How a command is run.
pub struct Launch<'a> {
    pub shell: &'a Path,
    pub withheld: Option<&'a Secrets>,
    /// Otherwise it simply shares our streams.
    pub captures: bool,
}

pub struct Ran {
    pub exit: i32,
    pub duration: Duration,
    /// `None` if it was not captured.
    pub output: Option<HeadAndTail>,
    /// `None` where it went to the same terminal as the output.
    pub stderr: Option<HeadAndTail>,
    /// What was typed meanwhile, which the output may echo.
    pub typed: String,
}

pub struct Question<'a> {
    pub subject: Subject<'a>,
    pub rating: &'a Rating,
    pub explanation: Option<&'a str>,
    /// The model may well have it wrong.
    pub is_unsure: bool,
    /// The user may also allow every proved read from now on.
    pub offers_reads: bool,
    /// `None` where nothing was checked, and nothing can be explained.
    pub findings: Option<&'a Findings>,
    /// What it will do to files, and whether that can be undone.
    pub consequences: Option<&'a Consequences>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A command that xchat would run.
    Command(&'a str),
    /// A command that would go on the user's command line.
    Line(&'a str),
    /// A file of credentials or history, or a dot-file, that the model wants to read.
    PrivateFile(&'a str),
    /// A tool of an MCP server, with its arguments as JSON.
    ServerCall {
        server: &'a str,
        tool: &'a str,
        arguments: &'a str,
    },
    FileChange {
        name: &'a str,
        creates: bool,
        diff: &'a str,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    /// Yes, and to every later command that is proved to only read.
    YesToReads,
    No,
    /// There is no terminal.
    Nobody,
    Edited(String),
    Revise(String),
    Explain,
    Preview,
    Copied,
}

/// For tests: gives prepared answers, keeps what it is asked and told, and runs nothing.
#[cfg(test)]
#[derive(Default)]
pub struct Scripted {
    pub answers: std::cell::RefCell<std::collections::VecDeque<Answer>>,
    pub asked: std::cell::RefCell<Vec<crate::review::risk::Level>>,
    pub told: std::cell::RefCell<Vec<String>>,
}

#[cfg(test)]
impl Observer for Scripted {
    fn event(&self, event: crate::event::Event<'_>) -> Result<()> {
        use crate::event::Event::{Notice, Warning};
        if let Notice(text) | Warning(text) = event {
            self.told.borrow_mut().push(text.to_owned());
        }
        Ok(())
    }
}

#[cfg(test)]
impl Frontend for Scripted {
    fn ask(&self, question: &Question<'_>) -> Result<Answer> {
        self.asked.borrow_mut().push(question.rating.level);
        Ok(self.answers.borrow_mut().pop_front().unwrap_or(Answer::Nobody))
    }

    fn announce(&self, _question: &Question<'_>) {}

    fn ask_text(&self, _prompt: &str) -> Result<Option<String>> {
        Ok(None)
    }

    fn ask_key(&self, _prompt: &str) -> Result<Option<char>> {
        Ok(None)
    }

    fn ask_value(&self, _prompt: &str) -> Result<Option<String>> {
        Ok(None)
    }

    fn ask_revision(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn run(&self, permit: &Permit<'_>, _launch: &Launch<'_>) -> Result<Ran> {
        Err(crate::error::Error::failed(format!(
            "a test runs nothing, not even `{}`",
            permit.subject()
        )))
    }

    fn show(&self, _aside: Aside<'_>) {}
}
