//! The first process of a preview's namespaces. When it ends, so does all that the command started.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitStatus, wait};
use nix::unistd::{Pid, SysconfVar, sysconf};

use super::layers::Layers;
use super::notify::Listener;
use super::watch::Watcher;
use super::{Request, compare, confine};
use crate::error::{Error, Result, cause};
use crate::os::process::{pid_of, readable_fds};
use crate::os::procfs;
use crate::review::preview::{Gap, Report};

const MOST_PROCESSES: usize = 256;
const CHECK_EVERY: Duration = Duration::from_millis(10);

/// Reads a request, and returns the report as JSON.
pub fn serve(input: impl Read) -> Result<String> {
    // Anywhere else, the signal that ends the command would go to all of the user's processes.
    if std::process::id() != 1 {
        return Err(Error::usage("this is a step of `xchat preview`, and cannot run by itself"));
    }
    let report = serde_json::from_reader(io::BufReader::new(input))
        .map_err(io::Error::from)
        .and_then(|request| rehearse(&request))
        .and_then(|report| Ok(serde_json::to_string(&report)?));
    report.map_err(|error| Error::failed(cause(&error)))
}

fn rehearse(request: &Request) -> io::Result<Report> {
    let deadline = Instant::now() + request.limit;
    let layers = Layers::mount(&request.root, deadline)?;
    // The command must not reach this process's memory or descriptors through /proc.
    nix::sys::prctl::set_dumpable(false)?;
    let (input, _) = io::pipe()?;
    let input = std::fs::File::from(OwnedFd::from(input));
    let input_inode = input.metadata()?.ino();
    let temporary = layers.temporary();
    let mut command = Command::new(&request.shell);
    command
        .args(&request.arguments)
        .current_dir(&request.folder)
        .stdin(input)
        .stdout(Stdio::null());
    command.env("TMPDIR", &temporary).env("TMPPREFIX", temporary.join("zsh"));

    let (ended, is_running) = io::pipe()?;
    let (hand_over, handed) = mpsc::channel();
    let root = request.root.clone();
    // Restrictions bind one thread and what it starts, which leaves this one free to watch.
    let runner = thread::spawn(move || {
        let _is_running = is_running;
        let _ = hand_over.send(confine::this_thread(&[&root, &temporary])?);
        wait_for_all(pid_of(&command.spawn()?))
    });
    let mut watcher = Watcher::new(layers, input_inode, request.has_own_users);
    if let Ok(listener) = handed.recv() {
        watch(&listener, &ended, &mut watcher, deadline);
        let _ = kill(Pid::from_raw(-1), Signal::SIGKILL);
    }
    let status =
        runner.join().map_err(|_| io::Error::other("the command could not be started"))??;
    let Watcher { layers, mut report, .. } = watcher;
    if status != 0 && !report.gaps.iter().any(Gap::is_a_limit) {
        report.add_gap(Gap::Failed { status, said: String::new() });
    }
    compare::add_changes(&layers, &mut report);
    Ok(report)
}

/// The shell's status, once its background jobs have ended too.
fn wait_for_all(shell: Pid) -> io::Result<i32> {
    let mut status = 1;
    loop {
        match wait() {
            Ok(WaitStatus::Exited(pid, code)) if pid == shell => status = code,
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == shell => {
                status = 128 + signal as i32
            }
            Err(Errno::ECHILD) => return Ok(status),
            _ => {}
        }
    }
}

/// Answers system calls until the command ends or meets a limit.
fn watch(listener: &Listener, ended: &impl AsFd, watcher: &mut Watcher, deadline: Instant) {
    let mut next_check = Instant::now() + CHECK_EVERY;
    while !watcher.report.gaps.iter().any(Gap::is_a_limit) {
        let ready = readable_fds(&[listener.as_fd(), ended.as_fd()], CHECK_EVERY);
        let now = Instant::now();
        if ready[1] || now >= next_check {
            next_check = now + CHECK_EVERY;
            let limits = [
                (watcher.layers.room() == 0, Gap::OutOfSpace),
                (!ready[1] && now >= deadline, Gap::OutOfTime),
                (!ready[1] && is_too_big(), Gap::OutOfMemory),
            ];
            let met = limits.into_iter().filter(|(is_met, _)| *is_met);
            met.for_each(|(_, gap)| watcher.report.add_gap(gap));
        }
        if ready[1] {
            return;
        } else if let Some(call) = ready[0].then(|| listener.next()).flatten() {
            listener.answer(&call, watcher.judge(&call));
        }
    }
}

fn is_too_big() -> bool {
    let page = sysconf(SysconfVar::PAGE_SIZE).ok().flatten().unwrap_or(4096).unsigned_abs();
    let resident = |pid: &i32| {
        let sizes =
            std::fs::read_to_string(Path::new("/proc").join(format!("{pid}/statm"))).ok()?;
        let mut pages = sizes.split(' ').skip(1).map(|number| number.parse::<u64>().unwrap_or(0));
        // Less what is shared, which each process would count again.
        Some(pages.next()?.saturating_sub(pages.next()?) * page)
    };
    let pids: Vec<_> = procfs::all_pids().collect();
    pids.len() > MOST_PROCESSES || pids.iter().filter_map(resident).sum::<u64>() > confine::MEMORY
}
