//! The reasons for which a preview can be incomplete.

use std::path::{Path, PathBuf};

use rust_i18n::t;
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
        let what = match self {
            Self::Network => t!("the network"),
            Self::Database => t!("databases"),
            Self::Processes | Self::Socket(_) | Self::Fifo(_) => t!("other processes"),
            Self::Privileges => t!("the system"),
            Self::Unreadable(path) => shown(path, folder).into(),
            Self::Unset(name) => t!("what $%{name} may stand for", name = name),
            Self::ShellOption(name) => {
                t!("what your shell's %{option} makes of the words", option = name)
            }
            Self::Shadowed(name) => t!("what your own `%{name}` does", name = name),
            Self::Unknown(part) | Self::Program(part) => {
                t!("all that `%{part}` changes", part = part)
            }
            _ => return None,
        };
        Some(what.into_owned())
    }

    pub fn describe(&self, folder: &Path) -> String {
        let name = |path| shown(path, folder);
        let words = match self {
            Self::NotRun(cause) => {
                t!("it was not tried, since %{cause}", cause = cause)
            }
            Self::Failed { status, said } if said.is_empty() => {
                t!("it failed with exit status %{status}", status = status)
            }
            Self::Failed { status, said } => {
                t!("it failed with exit status %{status}: %{said}", status = status, said = said)
            }
            Self::OutOfTime => t!("it ran out of time"),
            Self::OutOfSpace => t!("it needs more disk space than a preview has"),
            Self::OutOfMemory => t!("it needs more memory or processes than a preview has"),
            Self::WritesOutside(path) => {
                t!("it writes outside this folder, to %{path}", path = name(path))
            }
            Self::TestsOutside(path) => t!(
                "it tests whether it may write outside this folder, to %{path}",
                path = name(path)
            ),
            Self::ShellOption(name) => {
                t!("your shell's setting of %{option} is not followed", option = name)
            }
            Self::Shadowed(name) => {
                t!("`%{name}` is an alias or function of yours, which was not tried", name = name)
            }
            Self::Socket(path) => {
                t!("it reaches for the socket %{path}", path = name(path))
            }
            Self::Fifo(path) => {
                t!("it reaches for the FIFO %{path}", path = name(path))
            }
            Self::Foreign(path) => {
                t!("%{path} belongs to another user or group", path = name(path))
            }
            Self::LinkedOutside(path) => {
                t!("%{path} has a hard link elsewhere", path = name(path))
            }
            Self::Unreadable(path) => t!("%{path} cannot be read", path = name(path)),
            Self::Network => t!("it uses the network"),
            Self::Database => t!("it works on a database"),
            Self::Processes => t!("it acts on other processes"),
            Self::Privileges => t!("it acts on the system, or as another user"),
            Self::Input => t!("it reads input, and was given none"),
            Self::Unset(name) => {
                t!("$%{name} is not set, or not exported", name = name)
            }
            Self::Unknown(part) | Self::Program(part) => {
                t!("what `%{part}` changes is not known", part = part)
            }
        };
        words.into_owned()
    }
}
