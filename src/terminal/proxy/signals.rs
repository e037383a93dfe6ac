//! Signals as bytes on a socket, so that the proxy can wait for them together with its terminals.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicI32, Ordering};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::Signal;

use crate::os::interrupt;

static WRITER: AtomicI32 = AtomicI32::new(-1);

extern "C" fn announce(signal: libc::c_int) {
    let (byte, errno) = (signal as u8, Errno::last_raw());
    // SAFETY: `write` is async-signal-safe, the descriptor is never closed, and the byte is live.
    unsafe { libc::write(WRITER.load(Ordering::SeqCst), (&raw const byte).cast(), 1) };
    Errno::set_raw(errno);
}

pub struct Signals(UnixStream);

impl Signals {
    pub fn watch() -> io::Result<Self> {
        use Signal::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true).and(writer.set_nonblocking(true))?;
        WRITER.store(writer.into_raw_fd(), Ordering::SeqCst);
        for signal in [SIGCHLD, SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2] {
            interrupt::handle(signal, announce);
        }
        Ok(Self(reader))
    }

    pub fn take(&mut self) -> Vec<Signal> {
        let mut bytes = [0; 64];
        let length = self.0.read(&mut bytes).unwrap_or(0);
        bytes[..length].iter().filter_map(|byte| Signal::try_from(i32::from(*byte)).ok()).collect()
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
