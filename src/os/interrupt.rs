//! Ctrl-C and other requests to stop, turned into an error that unwinds normally.
//!
//! The handler only sets a flag. Code that waits looks at it every [`TICK`], so that guards still
//! restore the terminal, end child processes and finish a save.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use nix::libc::{self, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

use crate::error::{Error, ErrorKind, Result};

/// The longest that any wait goes without looking for an interrupt.
pub const TICK: Duration = Duration::from_millis(20);

static PENDING_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(is_heeded) {
        let _ = flag::register_usize(signal, PENDING_SIGNAL.clone(), signal as usize);
        let _ = flag::register(signal, FLAG.clone());
    }
    // A file size limit should fail the save with an error, not kill us in the middle of it. Unlike
    // an ignored signal, a handled one has its default action again in the commands we start.
    let _ = is_heeded(&SIGXFSZ).then(|| flag::register(SIGXFSZ, Arc::default()));
}

/// Under `nohup` the caller has asked us to outlive a signal.
pub fn is_heeded(signal: &i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(*signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction != libc::SIG_IGN
    }
}

/// Returns the pending interrupt as an error, once.
pub fn check() -> Result<()> {
    match PENDING_SIGNAL.swap(0, Ordering::SeqCst) as i32 {
        0 => Ok(()),
        signal => Err(Error::new(ErrorKind::Interrupted { signal }, "interrupted")),
    }
}

/// A lowered flag that the next signal raises, for a library that waits in a loop of its own.
pub fn flag() -> Arc<AtomicBool> {
    FLAG.store(false, Ordering::SeqCst);
    FLAG.clone()
}

/// The error for a Ctrl-C that was read as a key.
pub fn ctrl_c() -> Error {
    Error::new(ErrorKind::Interrupted { signal: SIGINT }, "interrupted")
}

/// Ends the process by the signal itself, which alone makes a shell drop what it was doing.
pub fn die_of_ctrl_c() {
    let _ = low_level::emulate_default_handler(SIGINT);
}

pub fn is_ctrl_c(error: &Error) -> bool {
    error.kind == ctrl_c().kind
}
