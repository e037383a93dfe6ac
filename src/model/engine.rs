//! Finding, starting and stopping `xchat-engine`, the process that holds xchat's own model.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, setsid};

use crate::config::{models, variable};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::{fs, paths, process};
use crate::text::terms::hash;

const PROGRAM: &str = "xchat-engine";
const IDLE_SECONDS: u64 = 600;
const PATIENCE: Duration = Duration::from_secs(10);

/// The engine is installed beside xchat.
pub fn program() -> Result<PathBuf> {
    let beside = std::env::current_exe().map(|own| own.with_file_name(PROGRAM)).ok();
    beside.filter(|file| paths::is_executable(file)).or_else(|| paths::find_program(PROGRAM)).ok_or_else(|| {
        Error::failed(format!("{PROGRAM}, which runs the model, is not installed"))
            .hint("Install xchat from a release archive, or with `cargo install --features engine`, which needs cmake and clang.")
    })
}

/// Only a folder that is the user's alone is fit to send their words into.
pub(super) fn socket() -> Result<PathBuf> {
    let dir = paths::runtime_dir();
    fs::claim_private_dir(&dir).map_err(|error| Error::io("use", &dir, &error))?;
    Ok(dir.join("engine.sock"))
}

/// Changes with the engine's file and with the model's. An engine that has another one makes way.
pub(super) fn stamp(model: &str) -> String {
    let facts = |file: PathBuf| {
        let found = file.metadata().ok()?;
        Some((found.ino(), found.len(), found.mtime(), found.mtime_nsec()))
    };
    format!("{:016x}", hash([program(), models::path(model)].map(|file| facts(file.ok()?))))
}

fn saved_starts() -> Result<PathBuf> {
    Ok(paths::cache_dir()?.join("engine"))
}

/// Starts an engine for this model unless one listens, and says whether it had to.
pub(super) fn ensure(model: &str, observer: &dyn Observer) -> Result<bool> {
    let (socket, starts, stamp) = (socket()?, saved_starts()?, stamp(model));
    if UnixStream::connect(&socket).is_ok() {
        return Ok(false);
    }
    // Each is tens of megabytes, and of use only to the engine that has written it.
    let _ = fs::create_private_dirs(&starts);
    for other in fs::names_in(&starts, ".start").into_iter().filter(|name| *name != stamp) {
        let _ = std::fs::remove_file(starts.join(format!("{other}.start")));
    }
    let file = models::path(model)?;
    let idle = variable("XCHAT_ENGINE_IDLE").and_then(|it| it.parse().ok()).unwrap_or(IDLE_SECONDS);
    let mut command = Command::new(program()?);
    command
        .arg(file.read_link().unwrap_or(file))
        .arg(&socket)
        .arg(starts.join(format!("{stamp}.start")));
    command.args([stamp, idle.to_string()]).env_clear().current_dir("/");
    // Each token goes through all the weights, which is quicker in large pages. Only glibc reads this.
    command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    // SAFETY: the closure makes only async-signal-safe calls, and allocates nothing.
    unsafe { command.pre_exec(detach) };
    let mut child = command.spawn().map_err(|error| process::cannot_start(&command, &error))?;
    wait_until("the engine does not start", observer, || {
        if let Ok(Some(status)) = child.try_wait()
            && !status.success()
        {
            let mut said = String::new();
            let _ = child.stderr.take().map(|mut stderr| stderr.read_to_string(&mut said));
            return Err(Error::failed(format!("{PROGRAM} has failed ({status}): {}", said.trim()))
                .hint("Install xchat and its engine again, both from one version."));
        }
        Ok(UnixStream::connect(&socket).is_ok())
    })?;
    Ok(true)
}

/// It outlives this terminal, and must hold none of its pipes open, or a `$(…)` would wait for it.
fn detach() -> io::Result<()> {
    for descriptor in 3..256 {
        // SAFETY: this only sets a flag, and fails harmlessly for a descriptor that is not open.
        unsafe { nix::libc::fcntl(descriptor, nix::libc::F_SETFD, nix::libc::FD_CLOEXEC) };
    }
    Ok(setsid().map(drop)?)
}

/// The process that holds the engine's lock, if one does.
pub fn running() -> Option<Pid> {
    let path = socket().ok()?.with_extension("lock");
    let is_held =
        matches!(File::open(&path).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
    let pid = fs::text_or_nothing(&path).parse().ok().filter(|pid| *pid > 1);
    pid.filter(|_| is_held).map(Pid::from_raw)
}

/// Says whether there was an engine to stop.
pub fn stop(observer: &dyn Observer) -> Result<bool> {
    let Some(pid) = running() else { return Ok(false) };
    let _ = kill(pid, Signal::SIGKILL);
    wait_until("the engine does not stop", observer, || Ok(running() != Some(pid))).map(|()| true)
}

fn wait_until(
    failure: &str,
    observer: &dyn Observer,
    mut holds: impl FnMut() -> Result<bool>,
) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !holds()? {
        observer.pulse()?;
        if Instant::now() > deadline {
            return Err(Error::failed(failure).hint("Try again in a moment."));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
