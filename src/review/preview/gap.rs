//! The reasons for which a preview can be incomplete.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{any_path, shown};

/// Why a report may not be the whole truth.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// The command was not tried, for this reason.
    NotRun(String),
    Failed {
        status: i32,
        said: String,
    },
    OutOfTime,
    OutOfSpace,
    OutOfMemory,
    WritesOutside(#[serde(with = "any_path")] PathBuf),
    /// It asked whether it may write there, and a preview always says no.
    TestsOutside(#[serde(with = "any_path")] PathBuf),
    Socket(#[serde(with = "any_path")] PathBuf),
    Fifo(#[serde(with = "any_path")] PathBuf),
    /// An ordinary user's overlay cannot copy this.
    Foreign(#[serde(with = "any_path")] PathBuf),
    LinkedOutside(#[serde(with = "any_path")] PathBuf),
    Unreadable(#[serde(with = "any_path")] PathBuf),
    Network,
    Database,
    Processes,
    Privileges,
    Input,
    /// A variable that is not in the environment.
    Unset(String),
    /// An option of the user's shell that the estimate does not follow.
    ShellOption(String),
    /// A program in whose place the user's shell has an alias or a function.
    Shadowed(String),
    /// The estimate cannot tell what this part of the command changes.
    Unknown(String),
    /// The same for a program whose work is not on files alone, and which is not tried unasked.
    Program(String),
}

impl Gap {
    /// Whether the command was stopped half way.
    pub fn is_a_limit(&self) -> bool {
        matches!(self, Self::OutOfTime | Self::OutOfSpace | Self::OutOfMemory)
    }

    /// Whether a part that works on files could not be followed.
    pub fn hides_files(&self) -> bool {
        use Gap::{Shadowed, ShellOption, Unknown, Unreadable, Unset};
        matches!(self, Unknown(_) | Unreadable(_) | Unset(_) | ShellOption(_) | Shadowed(_))
    }

    /// The path of a write that the overlay had to refuse.
    pub fn refused_write(&self) -> Option<&Path> {
        if let Self::WritesOutside(path) | Self::Foreign(path) = self { Some(path) } else { None }
    }

    /// What undo cannot take back because of it. The estimate makes up for the other gaps, or
    /// else adds one of its own, or shows in [`super::Report::unforeseen`] that it has not.
    pub fn uncovered(&self, folder: &Path) -> Option<String> {
        Some(match self {
            Self::Network => "the network".into(),
            Self::Database => "databases".into(),
            Self::Processes | Self::Socket(_) | Self::Fifo(_) => "other processes".into(),
            Self::Privileges => "the system".into(),
            Self::Unreadable(path) => shown(path, folder),
            Self::Unset(name) => format!("what ${name} may stand for"),
            Self::ShellOption(name) => format!("what your shell's {name} makes of the words"),
            Self::Shadowed(name) => format!("what your own `{name}` does"),
            Self::Unknown(part) | Self::Program(part) => format!("all that `{part}` changes"),
            _ => return None,
        })
    }

    pub fn describe(&self, folder: &Path) -> String {
        let name = |path| shown(path, folder);
        match self {
            Self::NotRun(cause) => format!("it was not tried, since {cause}"),
            Self::Failed { status, said } if said.is_empty() => {
                format!("it failed with exit status {status}")
            }
            Self::Failed { status, said } => format!("it failed with exit status {status}: {said}"),
            Self::OutOfTime => "it ran out of time".into(),
            Self::OutOfSpace => "it needs more disk space than a preview has".into(),
            Self::OutOfMemory => "it needs more memory or processes than a preview has".into(),
            Self::WritesOutside(path) => {
                format!("it writes outside this folder, to {}", name(path))
            }
            Self::TestsOutside(path) => {
                format!("it tests whether it may write outside this folder, to {}", name(path))
            }
            Self::ShellOption(name) => format!("your shell's setting of {name} is not followed"),
            Self::Shadowed(name) => {
                format!("`{name}` is an alias or function of yours, which was not tried")
            }
            Self::Socket(path) => format!("it reaches for the socket {}", name(path)),
            Self::Fifo(path) => format!("it reaches for the FIFO {}", name(path)),
            Self::Foreign(path) => format!("{} belongs to another user or group", name(path)),
            Self::LinkedOutside(path) => format!("{} has a hard link elsewhere", name(path)),
            Self::Unreadable(path) => format!("{} cannot be read", name(path)),
            Self::Network => "it uses the network".into(),
            Self::Database => "it works on a database".into(),
            Self::Processes => "it acts on other processes".into(),
            Self::Privileges => "it acts on the system, or as another user".into(),
            Self::Input => "it reads input, and was given none".into(),
            Self::Unset(name) => format!("${name} is not set, or not exported"),
            Self::Unknown(part) | Self::Program(part) => {
                format!("what `{part}` changes is not known")
            }
        }
    }
}
