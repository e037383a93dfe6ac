//! What a folder's own files may do before and after `xchat trust`.
//!
//! A cloned repository can bring an `xml_chat.ini` and a `chat.xml`. Trust is a pin: an empty file
//! named by the hash of a path and its content, so any change to either withdraws it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::settings::{DeclaredRisk, Settings};
use crate::error::{Error, Result};
use crate::os::{fs, paths};

pub struct Pin {
    file: PathBuf,
}

impl Pin {
    /// The pin for a config file with exactly these bytes.
    pub fn config(path: &Path, content: &[u8]) -> Result<Self> {
        Self::new("config", path, content)
    }

    /// The pin for a chat whose tools work in `root`.
    pub fn sandbox(chat: &Path, root: &Path) -> Result<Self> {
        Self::new("sandbox", chat, root.as_os_str().as_bytes())
    }

    /// The pin for a chat that has something of the user's attached, such as a knowledge base.
    pub fn reference(chat: &Path, kind: &str, name: &str) -> Result<Self> {
        Self::new(kind, chat, name.as_bytes())
    }

    /// The pin that records a "no" to this one, so that the question is asked only once.
    pub fn refusal(&self) -> Self {
        Self { file: self.file.with_extension("declined") }
    }

    fn new(kind: &str, path: &Path, content: &[u8]) -> Result<Self> {
        // Only the folder is resolved: a symlink to a trusted file elsewhere does not share its trust.
        let folder = path.parent().filter(|dir| !dir.as_os_str().is_empty());
        let folder = fs::resolve(folder.unwrap_or(Path::new(".")))
            .map_err(|error| Error::io("find", path, &error))?;
        let place = folder.join(path.file_name().unwrap_or_default());
        let hash = Sha256::digest([place.as_os_str().as_bytes(), b"\0", content].concat());
        let name: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { file: paths::data_dir()?.join("trusted").join(format!("{kind}-{name}")) })
    }

    pub fn is_set(&self) -> bool {
        self.file.exists()
    }

    pub fn set(&self) -> Result<()> {
        let dir = self.file.parent().unwrap_or(&self.file);
        fs::create_private_dirs(dir)
            .and_then(|()| fs::write_state(&self.file, b""))
            .map_err(|error| Error::io("record trust in", dir, &error))
    }
}

/// Takes from an untrusted file whatever is looser than the user's own settings, and lists it.
pub fn restrict(folder: &mut Settings, own: &Settings, working_dir: &Path) -> Vec<String> {
    let mut withheld = Vec::new();
    let mut note = |is_looser: bool, what: &str| withheld.extend(is_looser.then(|| what.into()));
    let defaults = Settings::default();

    for tool in folder.tools.iter_mut().filter(|tool| tool.risk == DeclaredRisk::Read) {
        tool.risk = DeclaredRisk::Shell;
        note(true, &format!("risk = read of the tool {}", tool.name));
    }

    for server in std::mem::replace(&mut folder.mcp_servers, own.mcp_servers.clone()) {
        note(true, &format!("[mcp.{}]", server.name));
    }

    let (safety, own_safety) = (&mut folder.safety, &own.safety);
    if safety.auto_run_reads == Some(true) && own_safety.auto_run_reads != Some(true) {
        note(true, "auto_run_reads");
        safety.auto_run_reads = None;
    }
    let longest = own_safety.tool_timeout.max(defaults.safety.tool_timeout);
    note(safety.tool_timeout > longest, "tool_timeout");
    safety.tool_timeout = safety.tool_timeout.min(own_safety.tool_timeout);
    safety.summary_timeout = own_safety.summary_timeout;
    note(safety.max_steps > own_safety.max_steps.max(defaults.safety.max_steps), "max_steps");
    safety.max_steps = safety.max_steps.min(own_safety.max_steps);

    let (sandbox, own_sandbox) = (&mut folder.sandbox, &own.sandbox);
    let allowed = own_sandbox.root.as_deref().unwrap_or(working_dir);
    let stays_inside = sandbox.root.as_deref().is_some_and(|root| is_within(root, allowed));
    if !stays_inside {
        note(sandbox.root.is_some(), "[sandbox] root");
        sandbox.root.clone_from(&own_sandbox.root);
    }

    folder.shell = own.shell.clone();
    folder.keep_to(own);
    withheld
}

/// Whether `path` is `dir` or lies below it, once symlinks are followed.
pub fn is_within(path: &Path, dir: &Path) -> bool {
    matches!((fs::resolve(path), fs::resolve(dir)), (Ok(path), Ok(dir)) if path.starts_with(&dir))
}
