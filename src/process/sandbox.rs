//! Confining the model's commands with bubblewrap: the system read-only, only the root writable,
//! a fresh `/tmp`, and no network unless it is allowed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{shell_command, tool_shell, unattended};
use crate::config::{Backend, SandboxSettings};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::{fs, paths};

const PROBE_LIMIT: Duration = Duration::from_secs(10);

/// Hidden behind empty folders. A read-only mount would not stop a connection to a socket in them.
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
            Some(bwrap) => self.confined(bwrap, line),
            None => shell_command(&tool_shell(), line),
        };
        command.current_dir(&self.root);
        Ok(command)
    }

    /// The bubblewrap to use, if any. An error means that no command may run.
    pub fn bubblewrap(&self, observer: &dyn Observer) -> Result<Option<&Path>> {
        if !self.settings.enabled || self.settings.backend == Backend::None {
            return Ok(None);
        }
        let is_first = self.probe.get().is_none();
        let probe = match self.probe.get() {
            Some(probe) => probe,
            None => {
                let found = self.try_bubblewrap(observer)?;
                self.probe.get_or_init(|| found)
            }
        };
        match (probe, self.settings.backend) {
            (Ok(bwrap), _) => Ok(Some(bwrap)),
            (Err(cause), Backend::Bwrap) => {
                Err(Error::failed(format!("there is no sandbox: {cause}"))
                    .hint("Install bubblewrap and allow user namespaces, or pass --no-sandbox."))
            }
            (Err(cause), _) => {
                if is_first {
                    observer.warn(&format!(
                        "there is no sandbox, so commands run unconfined: {cause}. \
                         Set backend = bwrap to refuse them instead"
                    ));
                }
                Ok(None)
            }
        }
    }

    fn try_bubblewrap(&self, observer: &dyn Observer) -> Result<Result<PathBuf, String>> {
        let Some(bwrap) = paths::find_program("bwrap") else {
            return Ok(Err("bubblewrap (bwrap) is not installed".to_owned()));
        };
        match unattended::run(self.confined(&bwrap, ":"), PROBE_LIMIT, observer) {
            Ok(finished) if finished.exit == Some(0) => Ok(Ok(bwrap)),
            Ok(finished) => {
                let said = finished.stderr.into_excerpt().fit(400);
                Ok(Err(format!("bubblewrap does not work here ({})", said.trim())))
            }
            Err(error) if error.ends_the_run() => Err(error),
            Err(error) => Ok(Err(error.message)),
        }
    }

    fn confined(&self, bwrap: &Path, line: &str) -> Command {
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
        command.arg("--bind").args([&self.root, &self.root]).arg("--chdir").arg(&self.root);
        for path in &self.guarded {
            command.arg("--ro-bind-try").args([path, path]);
        }
        command.args(["--setenv", "TMPDIR", "/tmp", "--"]);
        let inner = shell_command(&tool_shell(), line);
        command.arg(inner.get_program()).args(inner.get_args());
        command
    }
}
