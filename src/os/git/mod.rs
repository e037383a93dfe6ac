//! A repository that may have come from anyone: what its files say, and git where that is safe to run.

mod config;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use config::Config;

use super::process::unattended;
use super::{fs, paths};
use crate::event::Silent;

const MOST_REFS: usize = 5000;
const LARGEST_MB: u64 = 16;
const LISTING_LIMIT: Duration = Duration::from_secs(1);
/// Submodules of submodules.
const MOST_NESTED: usize = 4;
/// Config files may include each other in a ring.
const MOST_CONFIGS: usize = 32;

pub struct Repository {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// The folder that all of its worktrees share.
    pub common_dir: PathBuf,
    /// What the file `HEAD` holds.
    pub head: String,
    pub config: Config,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub fn at(top: &Path) -> Option<Self> {
        // In a worktree or a submodule, `.git` is a file that names the real folder.
        let dot_git = top.join(".git");
        let named = read(&dot_git).and_then(|it| Some(top.join(it.strip_prefix("gitdir: ")?)));
        let git_dir = named.unwrap_or(dot_git);
        let head = read(&git_dir.join("HEAD"))?;
        let common_dir = git_dir.join(read(&git_dir.join("commondir")).unwrap_or_default());
        let config = Config::read(&common_dir.join("config"));
        Some(Self { top: top.to_owned(), git_dir, common_dir, head, config })
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Option<&str> {
        // A repository that keeps its refs in a table has this placeholder for HEAD.
        self.head.strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid")
    }

    /// The names under `refs/heads`, `refs/tags` or `refs/remotes`.
    pub fn refs(&self, kind: &str) -> Vec<String> {
        let packed = read(&self.common_dir.join("packed-refs")).unwrap_or_default();
        let (prefix, root) = (format!(" refs/{kind}/"), self.common_dir.join("refs").join(kind));
        let packed = packed.lines().filter_map(|line| Some(line.split_once(&prefix)?.1.to_owned()));
        let files = walkdir::WalkDir::new(&root).into_iter().flatten().take(MOST_REFS);
        let loose = files.filter(|entry| !entry.file_type().is_dir());
        let name = |entry: walkdir::DirEntry| {
            Some(entry.path().strip_prefix(&root).ok()?.to_str()?.to_owned())
        };
        packed.chain(loose.filter_map(name)).collect()
    }

    pub fn remotes(&self) -> Vec<&str> {
        self.config.keys_under("remote.").filter_map(|key| key.strip_suffix(".url")).collect()
    }

    /// The remote that a new branch would go to.
    pub fn usual_remote(&self) -> Option<&str> {
        match self.remotes()[..] {
            [only] => Some(only),
            ref several => several.contains(&"origin").then_some("origin"),
        }
    }

    /// git in the top folder, such that it fetches nothing, takes no lock and runs no hook. `None` if
    /// the repository's own config might make it run a program.
    pub fn git(&self) -> Option<Command> {
        if !self.config.is_inert()
            || !Config::read(&self.git_dir.join("config.worktree")).is_inert()
        {
            return None;
        }
        let (mut command, top) = (Command::new(paths::find_program("git")?), &self.top);
        command.current_dir(top).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // Nothing must send it to a repository that was not checked, as a `.git` that it rejects would.
        command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
        command.env_remove("GIT_DIR").env_remove("GIT_COMMON_DIR").env_remove("GIT_WORK_TREE");
        for setting in
            ["core.fsmonitor=", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"]
        {
            command.args(["-c", setting]);
        }
        command.arg("--no-optional-locks");
        Some(command)
    }

    /// Whether a plain `git status` or `git diff`, which refreshes the index and enters submodules,
    /// runs nothing of the repository's choosing.
    fn is_safe_to_read(&self, depth: usize) -> bool {
        let own = Config::read(&self.git_dir.join("config.worktree"));
        let names_hooks = ["core.hookspath", "core.fsmonitor", "core.worktree"]
            .iter()
            .any(|key| own.has(key))
            || self.config.value("core.fsmonitor").is_some_and(|it| it != "false" && it != "true");
        let hooks = match self.config.value("core.hookspath") {
            Some(path) if path.contains(['"', '\\', '#', ';', '~', '%']) => return false,
            Some(path) => self.top.join(path),
            None => self.common_dir.join("hooks"),
        };
        let is_moved = self.config.value("core.worktree").is_some_and(|path| {
            self.git_dir.join(path).canonicalize().ok() != self.top.canonicalize().ok()
        });
        let is_plain = !names_hooks && !is_moved && !hooks.join("post-index-change").exists();
        let Some(mut git) = self.git().filter(|_| is_plain && depth < MOST_NESTED) else {
            return false;
        };
        git.args(["ls-files", "--stage", "-z"]);
        let listed = unattended::exchange(git, b"", LISTING_LIMIT, &Silent).ok();
        listed.filter(|(finished, _)| finished.exit == Some(0)).is_some_and(|(_, listing)| {
            let links = listing.split(|byte| *byte == 0).filter(|row| row.starts_with(b"160000"));
            let names = links.filter_map(|row| row.splitn(2, |byte| *byte == b'\t').nth(1));
            let mut inner =
                names.filter_map(|name| Self::at(&self.top.join(OsStr::from_bytes(name))));
            inner.all(|submodule| submodule.is_safe_to_read(depth + 1))
        })
    }
}

/// Whether git, called in `folder` only to read, starts no program that a repository names.
pub fn only_reads_in(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    for dir in folder.ancestors() {
        if dir.join(".git").symlink_metadata().is_ok() {
            return Repository::at(dir).is_some_and(|repository| repository.is_safe_to_read(0));
        } else if dir.join("HEAD").exists() {
            // A bare repository, which can be cloned as part of another.
            return false;
        }
    }
    true
}

/// Whether the folder that holds the subcommands of the git at `program` is there, without this one.
pub fn lacks_subcommand(program: &Path, name: &str) -> bool {
    let prefix = program.canonicalize().ok().and_then(|it| Some(it.parent()?.parent()?.to_owned()));
    let folders = prefix.iter().flat_map(|it| ["libexec", "lib"].map(|lib| it.join(lib)));
    let mut folders = folders.map(|lib| lib.join("git-core"));
    let own = folders.find(|folder| folder.join("git-status").exists());
    own.is_some_and(|folder| !folder.join(format!("git-{name}")).exists())
}

/// The user's aliases and then the repository's, each with what it stands for.
pub fn aliases(repository: Option<&Repository>, home: Option<&Path>) -> Vec<(String, String)> {
    let users =
        home.iter().flat_map(|it| [".config/git/config", ".gitconfig"].map(|name| it.join(name)));
    let mut files: Vec<_> = [PathBuf::from("/etc/gitconfig")].into_iter().chain(users).collect();
    let (mut aliases, mut read) = (Vec::new(), 0);
    while let Some(file) = files.get(read).filter(|_| read < MOST_CONFIGS).cloned() {
        let config = Config::read(&file);
        aliases.extend(config.aliases());
        files.extend(config.includes().map(|path| file.with_file_name(paths::expand_home(&path))));
        read += 1;
    }
    aliases.into_iter().chain(repository.iter().flat_map(|it| it.config.aliases())).collect()
}

fn read(path: &Path) -> Option<String> {
    let bytes = fs::read_if_present(path, LARGEST_MB).ok()??;
    Some(String::from_utf8_lossy(&bytes).trim().to_owned())
}
