//! The branch and state of the repository around the working folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::error::Result;
use crate::event::Observer;
use crate::process::unattended;
use crate::text::clip;
use crate::{fs, paths};

/// In a huge repository the answer is not worth a longer wait.
const STATUS_LIMIT: Duration = Duration::from_millis(300);

const OPERATIONS: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

/// Settings through which a repository's own config could make `git status` run a program.
const RUNS_PROGRAMS: [&str; 3] = ["[filter", "[include", "worktreeconfig"];

pub fn describe(folder: &Path, observer: &dyn Observer) -> Result<Option<String>> {
    let found = folder.ancestors().find_map(|dir| {
        let git_dir = git_dir(&dir.join(".git"));
        Some((dir, read(&git_dir.join("HEAD"))?, git_dir))
    });
    let Some((top, head, git_dir)) = found else { return Ok(None) };
    let mut facts = vec![match head.strip_prefix("ref: refs/heads/") {
        Some(branch) => {
            format!("branch {}", clip::line(branch.lines().next().unwrap_or_default(), 200))
        }
        None => format!(
            "detached at {}",
            head.chars().take_while(char::is_ascii_hexdigit).take(10).collect::<String>()
        ),
    }];
    let operation = OPERATIONS.iter().find(|(marker, _)| git_dir.join(marker).exists());
    facts.extend(operation.map(|(_, name)| format!("{name} in progress")));
    facts.extend(changes(top, &git_dir, observer)?);
    Ok(Some(facts.join(", ")))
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

fn changes(top: &Path, git_dir: &Path, observer: &dyn Observer) -> Result<Option<String>> {
    let common_dir = git_dir.join(read(&git_dir.join("commondir")).unwrap_or_default());
    let config = read(&common_dir.join("config")).map(|config| config.to_lowercase());
    let is_inert =
        config.is_some_and(|config| !RUNS_PROGRAMS.iter().any(|word| config.contains(word)));
    let Some(git) = paths::find_program("git").filter(|_| is_inert) else { return Ok(None) };
    let mut command = Command::new(git);
    command.current_dir(top).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    // A `.git` that git rejects must not send it up to a repository that was not checked.
    command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
    command.args([
        "-c",
        "core.fsmonitor=",
        "-c",
        "safe.bareRepository=explicit",
        "--no-optional-locks",
    ]);
    command.args(["status", "--porcelain", "--no-renames", "--ignore-submodules"]);
    Ok(unattended::output(command, STATUS_LIMIT, observer)?.map(|status| {
        let untracked = status.lines().filter(|line| line.starts_with("??")).count();
        match status.lines().count() - untracked {
            0 if untracked == 0 => "clean".to_owned(),
            modified => format!("dirty ({modified} modified, {untracked} untracked)"),
        }
    }))
}
