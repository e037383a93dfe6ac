//! Signals as bytes on a socket, so that the proxy can wait for them together with its terminals.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use nix::libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
use nix::sys::signal::Signal;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use crate::os::interrupt;

pub struct Signals(SignalDelivery<UnixStream, SignalOnly>);

impl Signals {
    pub fn watch() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        let all = [SIGCHLD, SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        SignalDelivery::with_pipe(
            reader,
            writer,
            SignalOnly,
            all.into_iter().filter(interrupt::is_heeded),
        )
        .map(Self)
    }

    pub fn take(&mut self) -> Vec<Signal> {
        self.0.pending().filter_map(|signal| Signal::try_from(signal).ok()).collect()
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.get_read().as_fd()
    }
}
