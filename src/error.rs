//! The one error type: what happened, what to do next, and the exit status that it means.

use std::borrow::Cow;
use std::fmt;
use std::io;
use std::path::Path;

use rust_i18n::t;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Failed,
    /// No model answered, so what can be done without one is worth trying.
    Unreachable,
    /// The same, where the service has answered that it is too busy, or has no such model.
    Unserved,
    Usage,
    /// The user said no, a rule did, or there was nobody to ask.
    Declined,
    /// Ctrl-C, or another signal that asks us to stop.
    Interrupted {
        signal: i32,
    },
    /// Whoever read our output has gone, as `head` does. That is no fault.
    ClosedPipe,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
}

/// A hint that several errors share. It is worded when it is used, once the language is chosen.
pub struct Hint(pub fn() -> Cow<'static, str>);

impl From<Hint> for String {
    fn from(Hint(words): Hint) -> Self {
        words().into_owned()
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub fn declined(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Declined, message)
    }

    pub fn closed_pipe() -> Self {
        Self::new(ErrorKind::ClosedPipe, "the output was closed")
    }

    /// A fault at one line of a file that people write.
    pub fn at_line(path: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self::failed(format!("{}, line {line}: {cause}", path.display()))
    }

    /// A failed file operation, worded as "cannot `action` `path`: cause".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        let failure = format!("{} {}{}{}", cannot(action), path.display(), t!(": "), cause(error));
        let failure = Self::failed(failure);
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                failure.hint(t!("Free some disk space, then try again."))
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                failure.hint(t!("Check the permissions of the file and of its folder."))
            }
            _ => failure,
        }
    }

    pub fn hint(mut self, next_step: impl Into<String>) -> Self {
        self.hint = Some(next_step.into());
        self
    }

    /// Whether the whole run must stop, rather than the one step that met this error.
    pub fn ends_the_run(&self) -> bool {
        matches!(self.kind, ErrorKind::Interrupted { .. } | ErrorKind::ClosedPipe)
    }

    pub fn exit_status(&self) -> u8 {
        match self.kind {
            ErrorKind::ClosedPipe => 0,
            ErrorKind::Failed | ErrorKind::Unreachable | ErrorKind::Unserved => 1,
            ErrorKind::Usage => 2,
            ErrorKind::Declined => 3,
            ErrorKind::Interrupted { signal } => 128 + signal as u8,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}. {hint}", self.message.trim_end_matches('.')),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// An action that is not listed here stays English.
fn cannot(action: &str) -> Cow<'static, str> {
    match action {
        "back up" => t!("cannot back up"),
        "change" => t!("cannot change"),
        "create" => t!("cannot create"),
        "delete" => t!("cannot delete"),
        "find" => t!("cannot find"),
        "make" => t!("cannot make"),
        "open" => t!("cannot open"),
        "read" => t!("cannot read"),
        "remove" => t!("cannot remove"),
        "restore" => t!("cannot restore"),
        "restore the mode of" => t!("cannot restore the mode of"),
        "save" => t!("cannot save"),
        "start" => t!("cannot start"),
        "use" => t!("cannot use"),
        "write" => t!("cannot write"),
        "write in" => t!("cannot write in"),
        "write to" => t!("cannot write to"),
        "index" => t!("cannot index"),
        "record trust in" => t!("cannot record trust in"),
        "give the tools the folder" => t!("cannot give the tools the folder"),
        _ => format!("cannot {action}").into(),
    }
}

/// The system's words for an error, without Rust's "(os error 2)".
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
