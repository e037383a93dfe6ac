//! The user's shell: which one it is, the hooks that we put in it, and what they record.

pub mod capture;
mod definitions;
mod file_commands;
pub mod history_file;
pub mod hooks;
mod identity;
pub mod journal;
mod live;
pub mod privacy;
pub mod startup;
pub mod state;

pub use definitions::{Definition, Definitions};
pub use identity::RunningShell;
pub use live::LiveShell;
pub use privacy::{PRIVATE_LABEL, Privacy, only_calls_xchat};
