//! The flags that answer `xchat setup`'s questions.

use std::path::PathBuf;

use clap::Args;

use crate::syntax::Dialect;

#[derive(Args)]
pub struct Setup {
    /// Take the key from this environment variable
    #[arg(long, value_name = "VAR", conflicts_with = "key_cmd")]
    pub key_env: Option<String>,
    /// Take the key from what this command prints
    #[arg(long, value_name = "COMMAND")]
    pub key_cmd: Option<String>,
    /// Trust this certificate authority too
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Have Ollama download the model, by default one that suits this machine
    #[arg(long)]
    pub pull: bool,
    /// Leave the model as it is
    #[arg(long)]
    pub no_model: bool,
    /// Change this shell's start-up file, not that of the one that is running
    #[arg(long)]
    pub shell: Option<Dialect>,
    /// Record what commands print, outside tmux too
    #[arg(long, overrides_with = "no_capture")]
    pub capture: bool,
    /// Record it only inside tmux
    #[arg(long)]
    pub no_capture: bool,
    /// Save the files of an rm, mv or > that you type, for `xchat undo`
    #[arg(long, overrides_with = "no_guard")]
    pub guard: bool,
    /// Save only for commands that come from xchat
    #[arg(long)]
    pub no_guard: bool,
    /// Leave the start-up file as it is
    #[arg(long)]
    pub no_hook: bool,
    /// Take the lines that setup has added out of the start-up files
    #[arg(long, conflicts_with_all = ["no_hook", "capture", "guard", "pull", "key_env", "key_cmd"])]
    pub remove: bool,
}
