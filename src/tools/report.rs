//! The marks in a command's result, which are written for a model and read again for an export.

use std::time::Duration;

const CHANGED: &str = "[The user changed the command to: ";
const FAILED: &str = "Error: ";
const EXITED: &str = "[exit status ";
const TIMED_OUT: &str = "[timed out after ";

pub fn changed_to(line: &str) -> String {
    format!("{CHANGED}{line}]\n")
}

pub(super) fn failure(cause: impl std::fmt::Display) -> String {
    format!("{FAILED}{cause}")
}

pub(super) fn status(exit: Option<i32>, limit: Duration) -> String {
    match exit {
        Some(0) => String::new(),
        Some(code) => format!("{EXITED}{code}]"),
        None => format!("{TIMED_OUT}{limit:?}, and was killed]"),
    }
}

/// The command that the user put in place of the model's, if they did, and its exit status if it has one.
pub fn read(result: &str) -> (Option<&str>, Option<i32>) {
    let changed =
        result.strip_prefix(CHANGED).and_then(|rest| rest.split_once("]\n")).map(|(line, _)| line);
    let last = result.lines().last().unwrap_or_default();
    let exit = match last.strip_prefix(EXITED) {
        Some(code) => code.trim_end_matches(']').parse().ok(),
        None => (!result.starts_with(FAILED) && !last.starts_with(TIMED_OUT)).then_some(0),
    };
    (changed, exit)
}
