//! The pty proxy: the user's shell on a terminal of its own, with a copy of the output for a recorder.
//!
//! It forwards first, keeps no model of the screen, and passes keys on unread. Nothing that becomes
//! of the recorder can stop or slow it.

mod feed;
mod signals;

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};
use nix::poll::PollFlags;
use nix::pty::{ForkptyResult, forkpty};
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill, raise};
use nix::sys::termios::cfmakeraw;
use nix::sys::utsname::uname;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, dup2_stderr, dup2_stdin, dup2_stdout, getpgrp, tcgetpgrp, tcsetpgrp};

use feed::Feed;
use signals::Signals;

use super::tty::{self, Tty};
use crate::config::variable;
use crate::error::{Error, Result};
use crate::os::process::{CHUNK, cannot_start, read_ready, ready_fds};
use crate::os::procfs;
use crate::shell::capture::marker::{Kind, Piece, Scanner};
use crate::shell::capture::restart::Restart;
use crate::shell::capture::{PROXIED, this_terminal};

/// How long the start of what may be a marker is held back.
const HOLD_MILLIS: u8 = 20;
/// More than a pty holds, yet finite if something that the shell left behind goes on printing.
const LAST_READS: usize = 256;
const HUNG_UP: u8 = 128 + Signal::SIGHUP as u8;

struct Proxy {
    terminal: Tty,
    master: File,
    shell: Pid,
    signals: Signals,
    feed: Feed,
    scanner: Scanner,
    /// Typed, but not yet taken by the shell's terminal.
    keys: Vec<u8>,
    /// False once nothing has the shell's terminal open.
    is_open: bool,
    working_dir: Option<PathBuf>,
}

/// Runs the shell to its end, and returns its exit status. `opening` is a text to show first, and
/// keys to type. If the proxy cannot start, this process becomes the plain shell.
pub fn run(restart: &Restart, opening: Option<(&str, &str)>) -> Result<u8> {
    match start(restart, opening.unwrap_or_default()) {
        Ok(proxy) => Ok(proxy.relay()),
        Err(_) => Err(become_shell(restart, &format!("!{}", this_terminal()))),
    }
}

fn become_shell(restart: &Restart, proxied: &str) -> Error {
    // The hook that started us may have had its streams redirected.
    if let Some(Tty { file, .. }) = &Tty::open() {
        let _ = (dup2_stdin(file), dup2_stdout(file), dup2_stderr(file));
    }
    let mut command = restart.command();
    let error = command.env(PROXIED, proxied).exec();
    cannot_start(&command, &error)
}

fn start(restart: &Restart, (greeting, typed): (&str, &str)) -> io::Result<Proxy> {
    let terminal = Tty::open().ok_or(ErrorKind::NotConnected)?;
    take_foreground(&terminal)?;
    terminal.write(greeting);
    let signals = Signals::watch()?;
    let size = tty::size(terminal.file.as_fd());
    // SAFETY: this process has one thread, so the child may do anything that the parent could.
    let (shell, master) = match unsafe { forkpty(size.as_ref(), &terminal.original) }? {
        ForkptyResult::Parent { child, master } => (child, File::from(master)),
        ForkptyResult::Child => {
            super::Ui::new().report(&become_shell(restart, &std::process::id().to_string()));
            std::process::exit(127);
        }
    };
    let _ = fcntl(&master, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC));
    let _ = fcntl(&master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK));
    // What was typed ahead stays in the queue, and is passed on like the rest.
    terminal.change_mode(cfmakeraw);
    let (feed, scanner, keys) = (Feed::start(shell.as_raw()), Scanner::default(), typed.into());
    Ok(Proxy {
        terminal,
        master,
        shell,
        signals,
        feed,
        scanner,
        keys,
        is_open: true,
        working_dir: None,
    })
}

/// At a prompt, fish has lent the terminal to the pipeline that loads the hooks.
fn take_foreground(terminal: &Tty) -> nix::Result<()> {
    let stop = SigSet::from(Signal::SIGTTOU);
    let former = stop.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let taken = tcsetpgrp(&terminal.file, getpgrp());
    former.thread_set_mask().and(taken)
}

impl Proxy {
    fn relay(mut self) -> u8 {
        let (mut buffer, mut shown) = (vec![0; CHUNK], Vec::with_capacity(CHUNK));
        let status = loop {
            let [has_signal, has_keys, has_output] = self.wait();
            if self.forward_output(has_output, &mut buffer, &mut shown).is_err()
                || !self.forward_keys(has_keys, &mut buffer)
            {
                break HUNG_UP;
            }
            self.feed.flush_if_due();
            if let Some(status) = has_signal.then(|| self.answer_signals()).flatten() {
                let mut more = || {
                    self.forward_output(true, &mut buffer, &mut shown)
                        .is_ok_and(|length| length > 0)
                };
                (0..LAST_READS).take_while(|_| more()).for_each(drop);
                break status;
            }
        };
        self.feed.flush_if_due();
        status
    }

    /// Waits for a signal, keys or output, or for room where something is waiting to go.
    fn wait(&self) -> [bool; 3] {
        let (reads, writes) = (PollFlags::POLLIN, PollFlags::POLLOUT);
        let for_keys = if self.keys.len() < CHUNK { reads } else { PollFlags::empty() };
        let for_shell = if self.keys.is_empty() { reads } else { reads | writes };
        let mut fds = vec![(self.signals.as_fd(), reads), (self.terminal.file.as_fd(), for_keys)];
        fds.extend(self.is_open.then(|| (self.master.as_fd(), for_shell)));
        fds.extend(self.feed.awaited().map(|pipe| (pipe, writes)));
        let hold = Duration::from_millis(HOLD_MILLIS.into());
        let ready = ready_fds(&fds, self.scanner.is_holding().then_some(hold));
        [0, 1, 2].map(|at| ready.get(at) == Some(&true))
    }

    /// Passes on what is ready, less the markers, and says how much that was.
    fn forward_output(
        &mut self,
        is_ready: bool,
        buffer: &mut [u8],
        shown: &mut Vec<u8>,
    ) -> io::Result<usize> {
        // One read at a time: gathering more before a write makes the terminal wait, and is slower.
        let read = if is_ready && self.is_open {
            read_ready(&mut self.master, buffer)
        } else {
            Some(&[][..])
        };
        self.is_open &= read.is_some();
        let output = read.unwrap_or_default();
        let mut is_at_prompt = false;
        shown.clear();
        if output.is_empty() {
            shown.extend(self.scanner.release());
        }
        self.scanner.push(output, |piece| match piece {
            Piece::Output(bytes) => shown.extend_from_slice(bytes),
            Piece::Marker(marker) if marker.kind == Kind::Start => {}
            // Where the marker stood, the report is sure not to land inside another sequence.
            Piece::Marker(_) => {
                is_at_prompt = true;
                shown.extend(
                    follow_working_dir(&self.master, self.shell, &mut self.working_dir).bytes(),
                );
            }
        });
        self.terminal.file.write_all(shown)?;
        self.feed.push(output, is_at_prompt);

        Ok(output.len())
    }

    /// False once the terminal has gone.
    fn forward_keys(&mut self, has_keys: bool, buffer: &mut [u8]) -> bool {
        if has_keys {
            let Some(keys) = read_ready(&mut self.terminal.file, buffer) else { return false };
            self.keys.extend_from_slice(keys);
        }
        if !self.keys.is_empty() {
            let taken = self.master.write(&self.keys).unwrap_or(0);
            self.keys.drain(..if self.is_open { taken } else { self.keys.len() });
        }
        true
    }

    /// Returns the exit status once it is all over.
    fn answer_signals(&mut self) -> Option<u8> {
        for signal in self.signals.take() {
            match signal {
                Signal::SIGWINCH => self.copy_size(),
                Signal::SIGHUP => return Some(HUNG_UP),
                Signal::SIGCHLD => self.feed.reap(),
                _ => _ = kill(self.shell, signal),
            }
        }
        match waitpid(self.shell, Some(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Exited(_, code)) => return Some(code as u8),
            Ok(WaitStatus::Signaled(_, signal, _)) => return Some(128 + signal as u8),
            // The shell has suspended itself, for the sake of the one that started it.
            Ok(WaitStatus::Stopped(..)) => {
                self.terminal.change_mode(|_| {});
                let _ = raise(Signal::SIGSTOP);
                self.terminal.change_mode(cfmakeraw);
                self.copy_size();
                let _ = kill(self.shell, Signal::SIGCONT);
            }
            _ => {}
        }
        None
    }

    fn copy_size(&self) {
        if let Some(size) = tty::size(self.terminal.file.as_fd()) {
            tty::set_size(self.master.as_fd(), &size);
        }
    }
}

/// A terminal opens a new tab in our working folder, or in the one that it was last told of.
/// Returns what to tell it.
fn follow_working_dir(master: &File, shell: Pid, last: &mut Option<PathBuf>) -> String {
    let foreground = tcgetpgrp(master).ok().and_then(|leader| procfs::working_dir(leader.as_raw()));
    let now = foreground.or_else(|| procfs::working_dir(shell.as_raw()));
    let Some(dir) = now.filter(|dir| Some(dir) != last.as_ref()) else { return String::new() };
    let dir = last.insert(dir);
    let _ = std::env::set_current_dir(&dir);
    // The Linux console would show it as text.
    if variable("TERM").is_some_and(|term| term == "linux") {
        String::new()
    } else {
        folder_report(dir)
    }
}

/// OSC 7.
fn folder_report(dir: &Path) -> String {
    let host =
        uname().map(|system| system.nodename().to_string_lossy().into_owned()).unwrap_or_default();
    let encoded = dir.as_os_str().as_bytes().iter().map(|byte| {
        match byte.is_ascii_alphanumeric() || b"/-_.~".contains(byte) {
            true => char::from(*byte).to_string(),
            false => format!("%{byte:02X}"),
        }
    });
    format!("\x1b]7;file://{host}{}\x1b\\", encoded.collect::<String>())
}
