//! What a command will do to files, found before it runs.
//!
//! A report is complete only if the command ran to a good end over an overlay and reached for
//! nothing outside it, or its words tell all. Anything less carries a [`Gap`] that says why.

pub mod changes;
mod estimate;
pub mod files;
mod gap;
mod in_git;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod overlay;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "no_overlay.rs"]
pub mod overlay;
pub mod programs;
mod report;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only an overlay runs a shell"))]
mod shell_options;
mod variables;

use std::path::PathBuf;
use std::time::Duration;

pub use files::{relative, shown};
pub use gap::Gap;
pub use report::{Change, Kind, Loss, Report};
pub use shell_options::{ShellOptions, is_harmless_alias};

use crate::config::Secrets;
use crate::syntax::Dialect;

/// Where and how a command would run.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only an overlay runs a shell"))]
pub struct Setting {
    /// With no symlink in it.
    pub folder: PathBuf,
    pub shell: PathBuf,
    pub dialect: Dialect,
    pub options: ShellOptions,
    pub secrets: Secrets,
    /// A preview gets a share of it.
    pub tool_timeout: Duration,
    pub summary_timeout: Duration,
}
