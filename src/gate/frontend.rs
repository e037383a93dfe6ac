//! What the agent needs from whoever faces the user.

use std::path::Path;

use crate::error::Result;
use crate::event::Observer;
use crate::review::inspect::{Explanation, Findings};
use crate::review::preview::Report;
use crate::review::risk::Rating;
use crate::undo::planner::Outlook;

pub trait Frontend: Observer {
    /// Shows what is about to happen, and asks whether it may.
    fn ask(&self, question: &Question<'_>) -> Result<Answer>;

    /// Shows the same, where nobody needs to be asked.
    fn announce(&self, question: &Question<'_>);

    fn show_explanation(&self, explanation: &Explanation);

    /// Paths are shown from `folder`.
    fn show_preview(&self, report: &Report, folder: &Path);
}

pub struct Question<'a> {
    pub subject: Subject<'a>,
    pub rating: &'a Rating,
    pub explanation: Option<&'a str>,
    /// `None` where nothing was checked, and nothing can be explained.
    pub findings: Option<&'a Findings>,
    /// What it will do to files, and whether that can be undone.
    pub outlook: Option<&'a Outlook>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A command that xchat would run.
    Command(&'a str),
    /// A command that would go on the user's command line.
    Line(&'a str),
    /// A file of credentials or history, or a dot-file, that the model wants to read.
    PrivateFile(&'a str),
    FileChange {
        name: &'a str,
        creates: bool,
        diff: &'a str,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// There is no terminal.
    Nobody,
    Edited(String),
    Revise(String),
    Explain,
    Preview,
    Copied,
}
