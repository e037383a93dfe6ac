//! Asking git about a repository that may have come from anyone.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{fs, paths};

/// Settings through which a repository's own config could make `git status` run a program.
const RUNS_PROGRAMS: [&str; 3] = ["[filter", "[include", "worktreeconfig"];

pub struct Repository {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// What the file `HEAD` holds.
    pub head: String,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub fn at(top: &Path) -> Option<Self> {
        let git_dir = git_dir(&top.join(".git"));
        Some(Self { top: top.to_owned(), head: read(&git_dir.join("HEAD"))?, git_dir })
    }

    /// Whether git can compare its working files without running a program of its choosing.
    pub fn is_inert(&self) -> bool {
        let common_dir =
            self.git_dir.join(read(&self.git_dir.join("commondir")).unwrap_or_default());
        let config = read(&common_dir.join("config")).map(|config| config.to_lowercase());
        config.is_some_and(|config| !RUNS_PROGRAMS.iter().any(|word| config.contains(word)))
    }

    /// git in the top folder, such that it fetches nothing and takes no lock.
    pub fn git(&self) -> Option<Command> {
        let (mut command, top) = (Command::new(paths::find_program("git")?), &self.top);
        command.current_dir(top).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // A `.git` that git rejects must not send it up to a repository that was not checked.
        command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
        command.args(["-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit"]);
        command.arg("--no-optional-locks");
        Some(command)
    }
}

fn read(path: &Path) -> Option<String> {
    let bytes = fs::read_if_present(path, 1).ok()??;
    Some(String::from_utf8_lossy(&bytes).trim().to_owned())
}

/// In a worktree or a submodule, `.git` is a file that names the real folder.
fn git_dir(dot_git: &Path) -> PathBuf {
    match read(dot_git).as_deref().and_then(|text| text.strip_prefix("gitdir: ")) {
        Some(target) => dot_git.with_file_name("").join(target),
        None => dot_git.to_owned(),
    }
}
