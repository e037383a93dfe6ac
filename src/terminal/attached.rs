//! Running a command for the user, as if they had typed it, while keeping a copy of its output.
//!
//! If our output is a terminal, the command gets a pty of its own, so that colours, pagers and
//! password prompts work. Otherwise its streams are pipes, and it shares our terminal, if any.
//! Keys are passed on, and never saved.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};
use nix::libc;
use nix::pty::openpty;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::termios::cfmakeraw;
use nix::unistd::{setsid, tcgetpgrp};

use super::tty::{self, Tty};
use super::unbuffered;
use crate::error::{ErrorKind, Result};
use crate::gate::{Launch, Permit, Ran};
use crate::os::interrupt::{self, TICK};
use crate::os::process::{
    CHUNK, KEPT_EACH_END, cannot_start, exit_code, pid_of, read_ready, readable_fds, shell_command,
    withhold_keys,
};
use crate::os::procfs;
use crate::text::clip::HeadAndTail;

/// How much may still be read once the command is over: more than a pipe or a pty holds, yet
/// finite if it has left something running that prints.
const LAST_READS: usize = 64;
const CTRL_Z: u8 = 0x1a;
const TIME_TO_STOP: Duration = Duration::from_secs(1);

/// One of the command's output streams, on its way to ours.
struct Stream {
    source: Option<File>,
    sink: File,
    kept: HeadAndTail,
}

struct Pty {
    master: File,
    /// Ours, in raw mode.
    terminal: Tty,
    /// Typed, but not yet taken by the command.
    keys: Vec<u8>,
    typed: Vec<u8>,
    reads_keys: bool,
    last_ctrl_z: Option<Instant>,
}

pub(super) fn run(permit: &Permit<'_>, launch: &Launch<'_>) -> Result<Ran> {
    let mut command = shell_command(launch.shell, permit.subject());
    if let Some(secrets) = launch.withheld {
        withhold_keys(&mut command, &secrets.variables, &secrets.masker);
    }
    // A job that outlives the command would lose its terminal, or its pipes, when we exit.
    let captures = launch.captures && !permit.leaves_a_job;
    let started = Instant::now();
    let (mut child, mut pty, mut streams) =
        start(&mut command, captures).map_err(|error| cannot_start(&command, &error))?;
    // It holds the pty's other end open.
    drop(command);
    let mut buffer = vec![0; CHUNK];
    let exit = loop {
        if let Ok(Some(status)) = child.try_wait() {
            break exit_code(status);
        }
        pass_on_signal(&child, pty.as_ref());
        if pty.as_ref().is_some_and(Pty::may_have_stopped)
            && procfs::has_stopped_member(pid_of(&child).as_raw())
        {
            // Programs such as top stop themselves on Ctrl-Z, and no shell there could resume them.
            let _ = killpg(pid_of(&child), Signal::SIGCONT);
        }
        // With its output closed, the exit is usually a moment away.
        let timeout = if any_open(&streams) { TICK } else { TICK / 10 };
        relay(&mut streams, pty.as_mut(), &mut buffer, timeout);
    };
    let duration = started.elapsed();
    for _ in 0..LAST_READS {
        if !any_open(&streams) || !relay(&mut streams, None, &mut buffer, TICK) {
            break;
        }
    }
    // A Ctrl-C that reached us too was meant for the command, whose status tells the rest.
    let _ = interrupt::check();
    let typed = pty.map(|pty| String::from_utf8_lossy(&pty.typed).into_owned()).unwrap_or_default();
    let mut kept = streams.into_iter().map(|stream| stream.kept);
    Ok(Ran { exit, duration, output: kept.next(), stderr: kept.next(), typed })
}

fn any_open(streams: &[Stream]) -> bool {
    streams.iter().any(|stream| stream.source.is_some())
}

fn start(command: &mut Command, captures: bool) -> io::Result<(Child, Option<Pty>, Vec<Stream>)> {
    if !captures {
        return Ok((command.spawn()?, None, Vec::new()));
    }
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    // In the background, the terminal's mode and keys are not ours to take.
    let is_ours = |terminal: &Tty| tcgetpgrp(&terminal.file) == Ok(nix::unistd::getpgrp());
    let terminal = io::stdout().is_terminal().then(Tty::open).flatten().filter(is_ours);
    let pty = terminal.map(|terminal| attach_pty(command, terminal)).transpose()?;
    let mut child = command.spawn()?;
    let output = match &pty {
        Some(pty) => Some(pty.master.try_clone()?),
        None => child.stdout.take().map(|pipe| OwnedFd::from(pipe).into()),
    };
    let stream = |source, sink| Stream { source, sink, kept: HeadAndTail::new(KEPT_EACH_END) };
    let mut streams = vec![stream(output, unbuffered(io::stdout())?)];
    if let Some(pipe) = child.stderr.take() {
        streams.push(stream(Some(OwnedFd::from(pipe).into()), unbuffered(io::stderr())?));
    }
    Ok((child, pty, streams))
}

fn attach_pty(command: &mut Command, terminal: Tty) -> io::Result<Pty> {
    let ends = openpty(tty::size(terminal.file.as_fd()).as_ref(), &terminal.original)?;
    for end in [&ends.master, &ends.slave] {
        fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    }
    // A command that reads no input must not be able to stall us with a full queue.
    fcntl(&ends.master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    if io::stdin().is_terminal() {
        command.stdin(ends.slave.try_clone()?);
    }
    if io::stderr().is_terminal() {
        command.stderr(ends.slave.try_clone()?);
    }
    command.stdout(ends.slave);
    let take_terminal = || {
        setsid()?;
        // SAFETY: TIOCSCTTY takes an integer, and stdout is the pty by now.
        match unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::TIOCSCTTY as _, 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    };
    // SAFETY: the closure makes only async-signal-safe calls, and allocates nothing.
    unsafe { command.pre_exec(take_terminal) };
    terminal.change_mode(cfmakeraw);
    Ok(Pty {
        master: ends.master.into(),
        terminal,
        keys: Vec::new(),
        typed: Vec::new(),
        reads_keys: true,
        last_ctrl_z: None,
    })
}

fn pass_on_signal(child: &Child, pty: Option<&Pty>) {
    let Err(ErrorKind::Interrupted { signal }) = interrupt::check().map_err(|error| error.kind)
    else {
        return;
    };
    let (pid, signal) = (pid_of(child), Signal::try_from(signal).ok());
    let is_from_terminal =
        matches!(signal, Some(Signal::SIGINT | Signal::SIGQUIT)) && Tty::open().is_some();
    let _ = match pty {
        Some(_) => killpg(pid, signal).and_then(|()| killpg(pid, Signal::SIGCONT)),
        // It shares our process group, so it has had that one already.
        None if is_from_terminal => Ok(()),
        None => kill(pid, signal),
    };
}

/// Moves whatever is ready, in both directions, and says whether there was any output.
fn relay(
    streams: &mut [Stream],
    pty: Option<&mut Pty>,
    buffer: &mut [u8],
    timeout: Duration,
) -> bool {
    let mut fds: Vec<_> =
        streams.iter().filter_map(|stream| Some(stream.source.as_ref()?.as_fd())).collect();
    let listens = pty.as_ref().filter(|pty| pty.reads_keys && pty.keys.is_empty());
    fds.extend(listens.map(|pty| pty.terminal.file.as_fd()));
    let mut ready = readable_fds(&fds, timeout).into_iter();
    let mut had_output = false;
    for stream in streams.iter_mut().filter(|stream| stream.source.is_some()) {
        if ready.next() != Some(true) {
            continue;
        }
        let bytes = stream.source.as_mut().and_then(|source| read_ready(source, buffer));
        bytes.inspect(|bytes| stream.kept.push(bytes));
        // If our reader has gone, closing the pipe tells the command, as it would without us.
        if bytes.is_none_or(|bytes| stream.sink.write_all(bytes).is_err()) {
            stream.source = None;
        }
        had_output = true;
    }
    if let Some(pty) = pty {
        pty.forward_keys(ready.next() == Some(true), buffer);
    }
    had_output
}

impl Pty {
    fn may_have_stopped(&self) -> bool {
        self.last_ctrl_z.is_some_and(|typed| typed.elapsed() < TIME_TO_STOP)
    }

    fn forward_keys(&mut self, has_keys: bool, buffer: &mut [u8]) {
        if has_keys {
            let keys = read_ready(&mut self.terminal.file, buffer);
            self.reads_keys = keys.is_some();
            if keys.is_some_and(|keys| keys.contains(&CTRL_Z)) {
                self.last_ctrl_z = Some(Instant::now());
            }
            self.keys.extend_from_slice(keys.unwrap_or_default());
            self.typed
                .extend_from_slice(keys.filter(|_| self.typed.len() < CHUNK).unwrap_or_default());
        }
        if !self.keys.is_empty() {
            let taken = self.master.write(&self.keys).unwrap_or(0);
            self.keys.drain(..taken);
        }
        // The kernel signals the command only if the size differs.
        if let Some(size) = tty::size(self.terminal.file.as_fd()) {
            tty::set_size(self.master.as_fd(), &size);
        }
    }
}
