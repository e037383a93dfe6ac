//! Leaving when the terminal is closed under the line editor.
//!
//! reedline's reader takes the end of its input for "nothing yet", and tries again without pause
//! and without looking at any flag. Only another thread can end that.

use std::fs::File;
use std::os::fd::AsFd;
use std::time::Duration;
use std::{io, thread};

use nix::errno::Errno;
use nix::libc;
use nix::sys::termios::tcgetattr;

use crate::os::process::readable_fds;

/// No system tells of a hang-up in the same way, so the terminal is asked this often.
const PAUSE: Duration = Duration::from_millis(200);

/// Runs `wait`, and ends the process if the terminal goes meanwhile. So nothing may be unsaved.
pub fn exits_during<T>(wait: impl FnOnce() -> T) -> T {
    let (Ok(terminal), Ok((is_over, waiting))) = (File::open("/dev/tty"), io::pipe()) else {
        return wait();
    };
    let watch = move || {
        while readable_fds(&[is_over.as_fd()], PAUSE) == [false] {
            if tcgetattr(&terminal).is_err_and(|error| error != Errno::EINTR) {
                std::process::exit(128 + libc::SIGHUP);
            }
        }
    };
    thread::scope(|scope| {
        let _waiting = waiting;
        let _ = thread::Builder::new().spawn_scoped(scope, watch);
        wait()
    })
}
