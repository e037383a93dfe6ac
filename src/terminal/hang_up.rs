//! Leaving when the terminal is closed under the line editor.
//!
//! reedline's reader takes the end of its input for "nothing yet", and tries again without pause
//! and without looking at any flag. Only another thread can end that.

use std::fs::File;
use std::os::fd::AsFd;
use std::{io, thread};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// Runs `wait`, and ends the process if the terminal goes meanwhile. So nothing may be unsaved.
pub fn exits_during<T>(wait: impl FnOnce() -> T) -> T {
    let (Ok(terminal), Ok((is_over, waiting))) = (File::open("/dev/tty"), io::pipe()) else {
        return wait();
    };
    let watch = move || {
        // With no event asked for, only a hang-up is reported.
        let mut fds = [
            PollFd::new(terminal.as_fd(), PollFlags::empty()),
            PollFd::new(is_over.as_fd(), PollFlags::POLLIN),
        ];
        while poll(&mut fds, PollTimeout::NONE) == Err(Errno::EINTR) {}
        let has_hung_up =
            fds[0].revents().is_some_and(|events| events.contains(PollFlags::POLLHUP));
        if has_hung_up && fds[1].any() == Some(false) {
            std::process::exit(128 + libc::SIGHUP);
        }
    };
    thread::scope(|scope| {
        let _waiting = waiting;
        let _ = thread::Builder::new().spawn_scoped(scope, watch);
        wait()
    })
}
