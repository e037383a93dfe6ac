//! Starting commands and collecting what they print. The user's terminal is left to the UI.

pub mod unattended;

use std::env;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::select::{FD_SETSIZE, FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};
use nix::unistd::Pid;

use super::paths;
use crate::error::Error;
use crate::text::clip::{Excerpt, HeadAndTail};
use crate::text::screen;
use crate::text::secrets::Masker;

/// How much raw output is kept at each end. Colours and progress bars shrink a lot when rendered.
pub const KEPT_EACH_END: usize = 128 << 10;
/// How much of each stream a transcript holds.
pub const RECORDED_OUTPUT: usize = 64 << 10;
pub const CHUNK: usize = 64 << 10;

/// The shell for the model's commands and for INI tools. Models write bash even when asked for sh.
pub fn tool_shell() -> PathBuf {
    paths::find_program("bash").unwrap_or_else(|| "/bin/sh".into())
}

pub fn shell_command(shell: &Path, line: &str) -> Command {
    let mut command = Command::new(shell);
    // A leading space keeps a line that starts with a dash from being read as an option.
    command.arg("-c").arg(if line.starts_with(['-', '+']) {
        format!(" {line}")
    } else {
        line.into()
    });
    command
}

/// Keeps the `named` variables, and any other that holds one of our keys, from a command.
pub fn withhold_keys(command: &mut Command, named: &[String], masker: &Masker) {
    let holding = env::vars_os().filter(|(_, value)| masker.holds_key(&value.to_string_lossy()));
    // A placeholder such as "default" can pass for a key, and a command is lost without these.
    for (name, _) in holding.filter(|(name, _)| name != "PATH" && name != "HOME") {
        command.env_remove(name);
    }
    for name in named {
        command.env_remove(name);
    }
}

/// Output as the user would have seen it, with secrets masked.
pub fn readable(output: HeadAndTail, masker: &Masker) -> Excerpt {
    output.into_excerpt().map(|raw| masker.mask(&screen::render(raw)).into_owned())
}

pub fn pid_of(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

/// The status as a shell reports it.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

pub fn cannot_start(command: &Command, error: &io::Error) -> Error {
    Error::io("start", Path::new(command.get_program()), error)
}

/// Waits until some of `fds` can be read or have ended, and says which. A signal ends the wait.
pub fn readable_fds(fds: &[BorrowedFd<'_>], timeout: Duration) -> Vec<bool> {
    ready_fds(&Vec::from_iter(fds.iter().map(|fd| (*fd, PollFlags::POLLIN))), Some(timeout))
}

/// The same for any events, and with `None` for no limit.
pub fn ready_fds(fds: &[(BorrowedFd<'_>, PollFlags)], timeout: Option<Duration>) -> Vec<bool> {
    let mut polled: Vec<_> = fds.iter().map(|(fd, events)| PollFd::new(*fd, *events)).collect();
    let limit = timeout.map(|time| PollTimeout::try_from(time).unwrap_or(PollTimeout::MAX));
    let _ = poll(&mut polled, limit.unwrap_or(PollTimeout::NONE));
    // macOS cannot poll /dev/tty, and says so at once. `select` can, but takes only low numbers.
    let is_refused =
        |fd: &PollFd<'_>| fd.revents().is_some_and(|it| it.contains(PollFlags::POLLNVAL));
    if !polled.iter().any(is_refused)
        || fds.iter().any(|(fd, _)| fd.as_raw_fd() as usize >= FD_SETSIZE)
    {
        return polled.iter().map(|fd| fd.any().unwrap_or(true)).collect();
    }
    let [mut reads, mut writes] = [PollFlags::POLLIN, PollFlags::POLLOUT].map(|wanted| {
        let mut set = FdSet::new();
        fds.iter()
            .filter(|(_, events)| events.contains(wanted))
            .for_each(|(fd, _)| set.insert(*fd));
        set
    });
    let mut limit = timeout.map(|time| TimeVal::milliseconds(time.as_millis().min(1 << 30) as i64));
    match select(None, &mut reads, &mut writes, None, limit.as_mut()) {
        Ok(_) => fds.iter().map(|(fd, _)| reads.contains(*fd) || writes.contains(*fd)).collect(),
        Err(error) => vec![error != Errno::EINTR; fds.len()],
    }
}

/// One read from a source that is ready. `None` means that it has ended.
pub fn read_ready<'a>(source: &mut impl Read, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    match source.read(buffer) {
        Ok(0) => None,
        Ok(length) => Some(&buffer[..length]),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) =>
        {
            Some(&[])
        }
        Err(_) => None,
    }
}
