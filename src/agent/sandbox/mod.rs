//! Confining the model's commands with bubblewrap: the system read-only, only the root writable,
//! a fresh `/tmp`, no private files, no Unix sockets, and no network unless it is allowed.

mod hidden;
mod sockets;

use std::cell::OnceCell;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};

use crate::config::SandboxSettings;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::process::{shell_command, tool_shell, unattended};
use crate::os::{bubblewrap, fs};

const PROBE_LIMIT: Duration = Duration::from_secs(10);

/// Hidden behind empty folders.
const EMPTIED: [&str; 3] = ["/tmp", "/var/tmp", "/run"];

pub struct Sandbox {
    settings: SandboxSettings,
    root: PathBuf,
    /// Paths inside the root that stay read-only.
    guarded: Vec<PathBuf>,
    /// The working bubblewrap, or why there is none. Found out when the first command needs it.
    probe: OnceCell<Result<PathBuf, String>>,
}

impl Sandbox {
    pub fn new(
        settings: SandboxSettings,
        root: PathBuf,
        guarded: impl Iterator<Item = PathBuf>,
    ) -> Self {
        let guarded =
            guarded.filter(|_| settings.enabled).filter_map(|path| fs::resolve(&path).ok());
        let guarded = guarded.filter(|path| path.starts_with(&root)).collect();
        Self { settings, root, guarded, probe: OnceCell::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn guards(&self, path: &Path) -> bool {
        self.guarded.iter().any(|guarded| path.starts_with(guarded))
    }

    /// A command that runs `line` in the root, as confined as the settings ask.
    pub fn command(&self, line: &str, observer: &dyn Observer) -> Result<Command> {
        let mut command = match self.bubblewrap(observer)? {
            Some(bwrap) => self.confined(bwrap, line)?,
            None => shell_command(&tool_shell(), line),
        };
        command.current_dir(&self.root);
        Ok(command)
    }

    /// The bubblewrap to use, if any. An error means that no command may run.
    pub fn bubblewrap(&self, observer: &dyn Observer) -> Result<Option<&Path>> {
        if !self.settings.confines() {
            return Ok(None);
        }
        let probe = match self.probe.get() {
            Some(probe) => probe,
            None => {
                let found = self.try_bubblewrap(observer)?;
                self.probe.get_or_init(|| found)
            }
        };
        probe.as_deref().map(Some).map_err(|cause| {
            Error::failed(format!("there is no sandbox: {cause}"))
                .hint("Install bubblewrap and allow user namespaces, or pass --no-sandbox.")
        })
    }

    fn try_bubblewrap(&self, observer: &dyn Observer) -> Result<Result<PathBuf, String>> {
        let Some(bwrap) = bubblewrap::find() else {
            return Ok(Err("bubblewrap (bwrap) is not installed".to_owned()));
        };
        match self.confined(&bwrap, ":").and_then(|it| unattended::run(it, PROBE_LIMIT, observer)) {
            Ok(finished) if finished.exit == Some(0) => Ok(Ok(bwrap)),
            Ok(finished) => {
                let said = finished.stderr.into_excerpt().fit(400);
                let unknown = || format!("bubblewrap does not work here ({})", said.trim());
                Ok(Err(bubblewrap::apparmor_fault(&said).unwrap_or_else(unknown)))
            }
            Err(error) if error.ends_the_run() => Err(error),
            Err(error) => Ok(Err(error.message)),
        }
    }

    fn confined(&self, bwrap: &Path, line: &str) -> Result<Command> {
        let mut command = Command::new(bwrap);
        // Without dropping its capabilities, root could mount the system writable again.
        command.args(["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]);
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        for kernel_settings in ["/proc/sys", "/proc/sysrq-trigger"] {
            command.args(["--ro-bind-try", kernel_settings, kernel_settings]);
        }
        for dir in EMPTIED.iter().map(Path::new).filter(|dir| dir.is_dir() && !dir.is_symlink()) {
            command.arg("--tmpfs").arg(dir);
        }
        // NixOS keeps its programs below /run, and systemd its resolver's settings.
        command.args(["--ro-bind-try", "/run/current-system", "/run/current-system"]);
        if self.settings.network {
            command.arg("--share-net");
            let resolver = Path::new("/etc/resolv.conf").canonicalize().ok();
            if let Some(resolver) = resolver.filter(|file| file.starts_with("/run")) {
                command.arg("--ro-bind").args([&resolver, &resolver]);
            }
        }
        self.add_mounts(&mut command);
        let filter = sockets::filter()
            .map_err(|error| Error::failed(format!("its filter cannot be made: {error}")))?;
        command.arg("--seccomp").arg(filter.as_raw_fd().to_string());
        let hand_over = move || Ok(fcntl(&filter, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?);
        // SAFETY: `fcntl` is async-signal-safe, and the closure touches nothing else.
        unsafe { command.pre_exec(hand_over) };
        command.arg("--chdir").arg(&self.root).args(["--setenv", "TMPDIR", "/tmp", "--"]);
        let inner = shell_command(&tool_shell(), line);
        command.arg(inner.get_program()).args(inner.get_args());
        Ok(command)
    }

    /// The root, and what is hidden or read-only. A mount covers those before it, so outer ones go first.
    fn add_mounts(&self, command: &mut Command) {
        let is_gone = |path: &PathBuf| {
            !path.starts_with(&self.root) && EMPTIED.iter().any(|dir| path.starts_with(dir))
        };
        let mut hidden = hidden::private_places(&self.root);
        hidden.retain(|path| !is_gone(path) && *path != self.root);
        let is_hidden = |path: &PathBuf| hidden.iter().any(|place| path.starts_with(place));
        let tools: Vec<_> = hidden::tools().into_iter().filter(is_hidden).collect();
        let is_kept = |path: &&PathBuf| !is_hidden(path) || is_hidden(&self.root);
        let mut mounts: Vec<(&PathBuf, &str)> = vec![(&self.root, "--bind")];
        mounts.extend(hidden.iter().filter(|path| !tools.contains(path)).map(|it| (it, "--tmpfs")));
        let read_only =
            tools.iter().filter(|path| !path.starts_with(&self.root) || !is_hidden(&self.root));
        mounts.extend(
            read_only.chain(self.guarded.iter().filter(is_kept)).map(|it| (it, "--ro-bind-try")),
        );
        mounts.sort_by_key(|(path, _)| *path);
        let mut emptied = Vec::new();
        for (path, option) in mounts {
            match option {
                "--tmpfs" if path.is_dir() => {
                    emptied.push(path);
                    command.arg(option).arg(path)
                }
                "--tmpfs" => command.args(["--ro-bind", "/dev/null"]).arg(path),
                _ => command.arg(option).args([path, path]),
            };
        }
        // A write there must fail, and not seem to have worked.
        for path in emptied {
            command.arg("--remount-ro").arg(path);
        }
    }
}
