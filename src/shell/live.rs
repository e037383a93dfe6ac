//! The private folder of a shell that is running: its journal, and which session is its own.
//!
//! The folder is named after the shell's process, so `exec` keeps it, a nested shell gets another,
//! and anyone can tell when its owner is dead. A terminal without hooks gets one for its leader.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::signal::kill;
use nix::unistd::{Pid, getsid};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::os::fs::{PRIVATE_FILE, claim_private_dir, write_state};
use crate::os::{paths, procfs};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Owner {
    pid: i32,
    start_time: u64,
    namespace: u64,
}

impl Owner {
    fn of(pid: i32) -> Self {
        let start_time = procfs::start_time(pid).unwrap_or(0);
        Self { pid, start_time, namespace: procfs::own_namespace() }
    }

    fn from_dir(dir: &Path) -> Option<Self> {
        let mut parts = dir.file_name()?.to_str()?.split('-');
        let pid = parts.next()?.parse().ok().filter(|pid| *pid > 0)?;
        Some(Self {
            pid,
            start_time: parts.next()?.parse().ok()?,
            namespace: parts.next()?.parse().ok()?,
        })
    }

    fn is_running(self) -> bool {
        let exists = kill(Pid::from_raw(self.pid), None) != Err(nix::errno::Errno::ESRCH);
        exists && self == Self::of(self.pid) && !procfs::is_zombie(self.pid)
    }
}

#[derive(Clone)]
pub struct LiveShell {
    dir: PathBuf,
}

impl LiveShell {
    pub fn of_process(pid: i32) -> Self {
        let Owner { start_time, namespace, .. } = Owner::of(pid);
        Self { dir: paths::runtime_dir().join(format!("{pid}-{start_time}-{namespace}")) }
    }

    /// The shell whose hooks say so. Other terminals that were started from it inherit their word.
    pub fn hooked() -> Option<Self> {
        static FOUND: LazyLock<Option<LiveShell>> = LazyLock::new(|| {
            let dir = PathBuf::from(std::env::var_os("XCHAT_SHELL_DIR")?);
            let owner = Owner::from_dir(&dir).filter(|owner| owner.is_running())?;
            (getsid(Some(Pid::from_raw(owner.pid))) == getsid(None)).then_some(LiveShell { dir })
        });
        FOUND.clone()
    }

    /// The hooked shell that we were started from, or else the terminal that we are in.
    pub fn current() -> Option<Self> {
        Self::hooked().or_else(|| {
            File::open("/dev/tty").ok()?;
            Some(Self::of_process(getsid(None).ok().filter(|leader| leader.as_raw() > 0)?.as_raw()))
        })
    }

    /// The shells that ended without clearing up.
    pub fn dead() -> Vec<Self> {
        let base = paths::runtime_dir();
        if !base.exists() || claim_private_dir(&base).is_err() {
            return Vec::new();
        }
        Self::all_in(&base).filter(Self::is_dead).collect()
    }

    /// All of this user's, also for a program that was started with none of their variables.
    pub fn everywhere() -> Vec<Self> {
        let user = nix::unistd::geteuid();
        let usual =
            [format!("/run/user/{user}/xchat"), format!("/tmp/xchat-{user}")].map(PathBuf::from);
        let is_told =
            std::env::var_os("XDG_RUNTIME_DIR").is_some() || std::env::var_os("TMPDIR").is_some();
        let bases = BTreeSet::from_iter(
            usual.into_iter().filter(|_| !is_told).chain([paths::runtime_dir()]),
        );
        let own = bases.iter().filter(|base| base.exists() && claim_private_dir(base).is_ok());
        own.flat_map(|base| Self::all_in(base)).collect()
    }

    pub fn all_in(runtime_dir: &Path) -> impl Iterator<Item = Self> {
        let dirs =
            fs::read_dir(runtime_dir).into_iter().flatten().flatten().map(|entry| entry.path());
        dirs.filter(|dir| Owner::from_dir(dir).is_some()).map(|dir| Self { dir })
    }

    pub fn is_dead(&self) -> bool {
        Owner::from_dir(&self.dir)
            .is_some_and(|owner| owner.namespace == procfs::own_namespace() && !owner.is_running())
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn journal(&self) -> PathBuf {
        self.dir.join("journal")
    }

    /// The list of the shell's aliases and functions.
    pub fn names(&self) -> PathBuf {
        self.dir.join("names")
    }

    /// The shell's key bindings and hooks.
    pub fn state(&self) -> PathBuf {
        self.dir.join("state")
    }

    /// Makes the folder and the files that the hooks write, or makes them again if they are gone.
    pub fn create(&self) -> Result<()> {
        let create = || -> io::Result<()> {
            claim_private_dir(self.dir.parent().unwrap_or(&self.dir))?;
            claim_private_dir(&self.dir)?;
            for file in [self.journal(), self.names(), self.dir.join("entry"), self.state()] {
                OpenOptions::new().append(true).create(true).mode(PRIVATE_FILE).open(file)?;
            }
            Ok(())
        };
        create().map_err(|error| Error::io("create", &self.dir, &error))
    }

    pub fn remove(self) {
        // The recorder may be writing one last slice.
        let _ = fs::remove_dir_all(&self.dir).or_else(|_| fs::remove_dir_all(&self.dir));
    }

    pub fn session(&self) -> Option<PathBuf> {
        fs::read_link(self.dir.join("session")).ok()
    }

    /// Makes `path` this shell's session, unless another process has just given it one.
    pub fn adopt_session(&self, path: PathBuf) -> PathBuf {
        let _ = symlink(&path, self.dir.join("session"));
        self.session().unwrap_or(path)
    }

    /// Leaves its session for another.
    pub fn change_session(&self, path: PathBuf) {
        let _ = fs::remove_file(self.dir.join("session"));
        self.adopt_session(path);
    }

    /// How many bytes of the journal are in the session already.
    pub fn cursor(&self) -> u64 {
        self.read("cursor").and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    pub fn set_cursor(&self, offset: u64) {
        self.write("cursor", &offset.to_string());
    }

    /// The command that Ctrl-G last put on the line.
    pub fn proposal(&self) -> Option<String> {
        self.read("proposal")
    }

    /// Of a private one, only enough is kept to know it again.
    pub fn set_proposal(&self, command: &str, is_private: bool) {
        self.write("proposal", &if is_private { fingerprint(command) } else { command.to_owned() });
    }

    pub fn has_proposed(&self, command: &str) -> bool {
        self.proposal().is_some_and(|kept| kept == command || kept == fingerprint(command))
    }

    /// The words that led to that command. They are taken when the next command has run.
    pub fn take_request(&self) -> Option<String> {
        let request = self.read("request");
        let _ = fs::remove_file(self.dir.join("request"));
        request
    }

    pub fn set_request(&self, words: &str) {
        self.write("request", words);
    }

    /// What this shell's markers carry, if its output is recorded.
    pub fn token(&self) -> Option<String> {
        self.read("token")
    }

    pub fn set_token(&self, token: &str) -> bool {
        write_state(&self.dir.join("token"), token.as_bytes()).is_ok()
    }

    pub fn token_age(&self) -> Option<Duration> {
        self.dir.join("token").metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.dir.join(name)).ok()
    }

    /// Losing one of these notes costs a repeated record or a question, so it is no error.
    fn write(&self, name: &str, content: &str) {
        let _ = write_state(&self.dir.join(name), content.as_bytes());
    }
}

fn fingerprint(command: &str) -> String {
    Sha256::digest(command).iter().take(4).map(|byte| format!("{byte:02x}")).collect()
}
