//! Running a command with no terminal and no input, within a time limit and in bounded memory.
//!
//! However the run ends, everything in the command's session ends with it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getsid, setsid};

use super::{CHUNK, KEPT_EACH_END, cannot_start, exit_code, pid_of, read_ready, readable_fds};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::interrupt::TICK;
use crate::os::procfs;
use crate::text::clip::HeadAndTail;

/// How long output is still collected once the command is over. A process that left the session can
/// hold the pipes open for ever.
const LAST_WORDS: Duration = Duration::from_millis(100);

pub struct Finished {
    /// `None` if it ran out of time.
    pub exit: Option<i32>,
    pub stdout: HeadAndTail,
    pub stderr: HeadAndTail,
}

/// How much has to be ended with a command.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Session,
    /// Far quicker to start and to end.
    Group,
}

/// Dropping it ends the command.
pub struct Running {
    child: Child,
    reach: Reach,
}

impl Running {
    /// The standard output, if it succeeds within `limit` from now.
    pub fn output(self, limit: Duration, observer: &dyn Observer) -> Result<Option<String>> {
        printed(self.finish(limit, observer))
    }

    fn finish(mut self, limit: Duration, observer: &dyn Observer) -> Result<Finished> {
        let pipes = [
            self.child.stdout.take().map(OwnedFd::from),
            self.child.stderr.take().map(OwnedFd::from),
        ];
        let mut streams = pipes.map(|pipe| (pipe.map(File::from), HeadAndTail::new(KEPT_EACH_END)));

        let started = Instant::now();
        let mut buffer = vec![0; CHUNK];
        let (mut exit, mut ended) = (None, None::<Instant>);
        loop {
            observer.pulse()?;
            if ended.is_none() {
                exit = self.child.try_wait().ok().flatten().map(exit_code);
                if exit.is_some() || started.elapsed() >= limit {
                    self.kill();
                    ended = Some(Instant::now());
                }
            }
            let fds: Vec<_> =
                streams.iter().filter_map(|(pipe, _)| Some(pipe.as_ref()?.as_fd())).collect();
            if ended.is_some_and(|at| fds.is_empty() || at.elapsed() > LAST_WORDS) {
                break;
            }
            // With both pipes closed, the exit is usually a moment away.
            if fds.is_empty() {
                std::thread::sleep((started.elapsed() / 50).min(TICK));
                continue;
            }
            let ready = readable_fds(&fds, TICK);
            let open = streams.iter_mut().filter(|(pipe, _)| pipe.is_some());
            for ((pipe, kept), _) in open.zip(ready).filter(|(_, ready)| *ready) {
                match pipe.as_mut().and_then(|pipe| read_ready(pipe, &mut buffer)) {
                    Some(bytes) => kept.push(bytes),
                    None => *pipe = None,
                }
            }
        }
        let [(_, stdout), (_, stderr)] = streams;
        Ok(Finished { exit, stdout, stderr })
    }

    fn kill(&self) {
        let leader = pid_of(&self.child);
        let _ = killpg(leader, Signal::SIGKILL);
        if self.reach == Reach::Group {
            return;
        }
        // `timeout` and `set -m` start groups of their own, within the same session.
        for pid in
            procfs::all_pids().map(Pid::from_raw).filter(|pid| getsid(Some(*pid)) == Ok(leader))
        {
            let _ = kill(pid, Signal::SIGKILL);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

pub fn run(command: Command, limit: Duration, observer: &dyn Observer) -> Result<Finished> {
    start(command, (Stdio::null(), Stdio::piped()), Reach::Session)?.finish(limit, observer)
}

/// As [`run`], for a program whose whole output is needed: it goes to `stdout`.
pub fn run_into(
    command: Command,
    stdout: File,
    limit: Duration,
    observer: &dyn Observer,
) -> Result<Finished> {
    start(command, (Stdio::null(), stdout.into()), Reach::Session)?.finish(limit, observer)
}

/// As [`run`], with `input` in a nameless file, where other users cannot see it as they do arguments.
pub fn run_on(
    command: Command,
    input: &str,
    limit: Duration,
    observer: &dyn Observer,
) -> Result<Finished> {
    let file = nameless(input.as_bytes()).map_err(|error| cannot_start(&command, &error))?;
    start(command, (file.into(), Stdio::piped()), Reach::Session)?.finish(limit, observer)
}

/// As [`run_on`], for a helper program whose output is needed whole, and so is returned apart.
pub fn exchange(
    command: Command,
    input: &[u8],
    limit: Duration,
    observer: &dyn Observer,
) -> Result<(Finished, Vec<u8>)> {
    let files = || -> io::Result<_> {
        let output = nameless(b"")?;
        Ok((nameless(input)?, output.try_clone()?, output))
    };
    let (stdin, stdout, mut output) = files().map_err(|error| cannot_start(&command, &error))?;
    let finished =
        start(command, (stdin.into(), stdout.into()), Reach::Session)?.finish(limit, observer)?;
    let mut bytes = Vec::new();
    let read = output.rewind().and_then(|()| output.read_to_end(&mut bytes));
    read.map_err(|error| Error::io("read", Path::new("a temporary file"), &error))?;
    Ok((finished, bytes))
}

fn nameless(content: &[u8]) -> io::Result<File> {
    tempfile::tempfile().and_then(|file| file.write_all_at(content, 0).map(|()| file))
}

fn start(mut command: Command, (stdin, stdout): (Stdio, Stdio), reach: Reach) -> Result<Running> {
    command.stdin(stdin).stdout(stdout).stderr(Stdio::piped());
    match reach {
        Reach::Group => command.process_group(0),
        // In a session of its own it cannot read the user's terminal or write to it.
        // SAFETY: `setsid` is async-signal-safe, and the closure touches nothing else.
        Reach::Session => unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) },
    };
    let child = command.spawn().map_err(|error| cannot_start(&command, &error))?;
    Ok(Running { child, reach })
}

/// The standard output of a helper program that succeeds within `limit`.
pub fn output(
    command: Command,
    limit: Duration,
    observer: &dyn Observer,
) -> Result<Option<String>> {
    printed(run(command, limit, observer))
}

/// For a program that is known to leave the terminal alone, and to start no other. The caller may go on
/// with its own work.
pub fn start_quickly(command: Command) -> Option<Running> {
    start(command, (Stdio::null(), Stdio::piped()), Reach::Group).ok()
}

fn printed(outcome: Result<Finished>) -> Result<Option<String>> {
    match outcome {
        Ok(Finished { exit: Some(0), stdout, .. }) => {
            Ok(Some(stdout.into_excerpt().fit(usize::MAX)))
        }
        Err(error) if error.ends_the_run() => Err(error),
        _ => Ok(None),
    }
}
