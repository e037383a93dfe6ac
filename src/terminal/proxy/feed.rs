//! The proxy's pipe to the recorder, which never blocks and never fails.

use std::env;
use std::io::{ErrorKind, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::fcntl::{FcntlArg, OFlag, fcntl};

use crate::os::process::CHUNK;
use crate::shell::capture::{marker, recorder};

/// Beyond this, a recorder that has stalled loses the command that is running.
const LARGEST_BACKLOG: usize = 8 << 20;

pub struct Feed {
    recorder: Option<Child>,
    backlog: Vec<u8>,
    /// The backlog holds the end of a command, which someone may be waiting for.
    is_urgent: bool,
}

impl Feed {
    pub fn start(terminal: i32) -> Self {
        let spawn = || {
            let mut command = Command::new(env::current_exe().ok()?);
            command
                .args(recorder::arguments(terminal))
                .env_clear()
                .current_dir("/")
                .process_group(0);
            let child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .ok()?;
            fcntl(child.stdin.as_ref()?, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).ok().map(|_| child)
        };
        Self { recorder: spawn(), backlog: Vec::new(), is_urgent: false }
    }

    pub fn push(&mut self, bytes: &[u8], ends_command: bool) {
        if self.backlog.len() > LARGEST_BACKLOG {
            self.backlog = marker::LOSS.to_vec();
        }
        if self.recorder.is_some() {
            self.backlog.extend_from_slice(bytes);
            self.is_urgent |= ends_command;
        }
    }

    /// The pipe, if there is something to write that should not wait. Otherwise a key's echo would
    /// wake a second process.
    pub fn awaited(&self) -> Option<BorrowedFd<'_>> {
        let is_due = self.backlog.len() >= CHUNK / 2 || self.is_urgent;
        self.recorder.as_ref()?.stdin.as_ref().filter(|_| is_due).map(AsFd::as_fd)
    }

    pub fn flush_if_due(&mut self) {
        let is_due = self.awaited().is_some();
        let Some(recorder) = self.recorder.as_mut().filter(|_| is_due) else { return };
        match recorder.stdin.as_mut().map(|pipe| pipe.write(&self.backlog)) {
            Some(Ok(written)) => _ = self.backlog.drain(..written),
            Some(Err(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => recorder.stdin = None,
        }
        self.is_urgent &= !self.backlog.is_empty();
    }

    pub fn reap(&mut self) {
        if self.recorder.take_if(|recorder| !matches!(recorder.try_wait(), Ok(None))).is_some() {
            self.backlog = Vec::new();
        }
    }
}
