//! Capturing the output of the user's own commands, with no second run.
//!
//! The hooks print a private marker before and after each command. One recorder for each terminal,
//! fed by tmux or by the proxy, cuts the output there. It never sees keys.

pub mod echoes;
pub mod marker;
pub mod recorder;
pub mod restart;
pub mod scrollback;
pub mod slices;
mod tmux;
pub mod typed_ahead;

use std::hash::{BuildHasher, RandomState};

use nix::unistd::getsid;

use restart::Restart;

use super::LiveShell;
use crate::config::variable;

/// Names the terminal that a proxy serves, or after a `!`, one where it could not start.
pub const PROXIED: &str = "XCHAT_PROXIED";

/// How far the user allows capture to go.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Reach {
    Off,
    Tmux,
    Proxy,
}

pub enum Arrangement {
    None,
    /// A recorder listens for markers that carry this token.
    Token(String),
    /// The shell should make way for the proxy, which will start it again.
    Proxy(Restart),
}

/// A terminal is known by the process that leads its session.
pub fn this_terminal() -> i32 {
    getsid(None).map_or(0, |leader| leader.as_raw())
}

/// Finds or starts what will record a shell that is starting.
pub fn arrange(
    shell: &LiveShell,
    reach: Reach,
    restart: impl FnOnce() -> Option<Restart>,
) -> Arrangement {
    let (terminal, proxied) = (this_terminal(), variable(PROXIED).unwrap_or_default());
    let is_recorded = match () {
        () if reach == Reach::Off => false,
        () if proxied == terminal.to_string() || recorder::is_running(terminal) => true,
        // Where the user's own logger has the pane's one pipe, there is still the scrollback.
        () if let Some(pane) = tmux::Pane::ours() => pane.pipe_to_recorder(terminal),
        () => {
            let may_proxy = reach == Reach::Proxy
                && proxied != format!("!{terminal}")
                && variable("TERM").is_some_and(|term| term != "dumb");
            return may_proxy.then(restart).flatten().map_or(Arrangement::None, Arrangement::Proxy);
        }
    };
    let token = format!("{:016x}", RandomState::new().hash_one(terminal));
    if is_recorded && shell.set_token(&token) {
        Arrangement::Token(token)
    } else {
        Arrangement::None
    }
}
