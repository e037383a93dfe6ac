//! Files, signals, processes and git: what the rest asks of the operating system.

pub mod bubblewrap;
pub mod fs;
pub mod git;
pub mod interrupt;
pub mod paths;
pub mod private_files;
pub mod process;
#[cfg_attr(target_os = "macos", path = "procfs_macos.rs")]
pub mod procfs;
