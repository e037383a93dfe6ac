//! Ctrl-C and other requests to stop, turned into an error that unwinds normally.
//!
//! The handler only sets a flag. Code that waits looks at it every [`TICK`], so that guards still
//! restore the terminal, end child processes and finish a save.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use crate::error::{Error, ErrorKind, Result};

/// The longest that any wait goes without looking for an interrupt.
pub const TICK: Duration = Duration::from_millis(20);

static PENDING_SIGNAL: AtomicI32 = AtomicI32::new(0);
static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();

extern "C" fn remember(signal: libc::c_int) {
    PENDING_SIGNAL.store(signal, Ordering::SeqCst);
    if let Some(flag) = FLAG.get() {
        flag.store(true, Ordering::SeqCst);
    }
}

/// Unlike an ignored signal, a handled one has its default action again in the commands we start.
extern "C" fn disregard(_signal: libc::c_int) {}

pub fn install() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT] {
        handle(signal, remember);
    }
    // A file size limit should fail the save with an error, not kill us in the middle of it.
    handle(Signal::SIGXFSZ, disregard);
}

/// `handler` must be async-signal-safe.
pub fn handle(signal: Signal, handler: extern "C" fn(libc::c_int)) {
    let action = SigAction::new(SigHandler::Handler(handler), SaFlags::empty(), SigSet::empty());
    // SAFETY: our handlers do no more than touch atomics and call `write`, which is async-signal-safe.
    let Ok(previous) = (unsafe { sigaction(signal, &action) }) else { return };
    if matches!(previous.handler(), SigHandler::SigIgn) {
        // Under `nohup` the caller has asked us to outlive this signal.
        // SAFETY: this puts back the "ignore" action, which runs no code.
        let _ = unsafe { sigaction(signal, &previous) };
    }
}

/// Returns the pending interrupt as an error, once.
pub fn check() -> Result<()> {
    match PENDING_SIGNAL.swap(0, Ordering::SeqCst) {
        0 => Ok(()),
        signal => Err(Error::new(ErrorKind::Interrupted { signal }, "interrupted")),
    }
}

/// A lowered flag that the next signal raises, for a library that waits in a loop of its own.
pub fn flag() -> Arc<AtomicBool> {
    let flag = FLAG.get_or_init(Arc::default);
    flag.store(false, Ordering::SeqCst);
    Arc::clone(flag)
}

/// The error for a Ctrl-C that was read as a key.
pub fn ctrl_c() -> Error {
    Error::new(ErrorKind::Interrupted { signal: libc::SIGINT }, "interrupted")
}

/// Ends the process by the signal itself, which alone makes a shell drop what it was doing.
pub fn die_of_ctrl_c() {
    let action = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    // SAFETY: the default action runs no code of ours.
    let _ = unsafe { sigaction(Signal::SIGINT, &action) };
    let _ = nix::sys::signal::raise(Signal::SIGINT);
}

pub fn is_ctrl_c(error: &Error) -> bool {
    error.kind == ctrl_c().kind
}
