//! The branch and state of the repository around the working folder.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::event::Observer;
use crate::os::git::Repository;
use crate::os::paths;
use crate::os::process::unattended::{self, Running};
use crate::text::clip;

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

/// git can look at the files while the rest of a request is prepared.
#[derive(Default)]
pub struct GitState(Option<(Running, Instant)>);

impl GitState {
    /// The next [`GitState::describe`] takes the answer.
    pub fn look_ahead() -> Self {
        let repository = paths::working_dir().ok().and_then(|folder| Repository::around(&folder));
        Self(repository.and_then(|it| Some((status(&it)?, Instant::now()))))
    }

    pub fn describe(&mut self, folder: &Path, observer: &dyn Observer) -> Result<Option<String>> {
        let Some(repository) = Repository::around(folder) else { return Ok(None) };
        // After a wait for a key or a lock, the files may have changed.
        let ahead = self.0.take().filter(|(_, started)| started.elapsed() < STATUS_LIMIT);
        let status = ahead.map(|(status, _)| status).or_else(|| status(&repository));
        state(&repository, status, observer).map(Some)
    }
}

fn status(repository: &Repository) -> Option<Running> {
    git(repository, &["status", "--porcelain", "--no-renames", "--ignore-submodules"])
}

fn git(repository: &Repository, arguments: &[&str]) -> Option<Running> {
    let mut command = repository.git()?;
    command.args(arguments);
    unattended::start_quickly(command)
}

fn state(
    repository: &Repository,
    status: Option<Running>,
    observer: &dyn Observer,
) -> Result<String> {
    let Repository { head, git_dir, .. } = repository;
    let answer =
        |git: Option<Running>| git.map_or(Ok(None), |it| it.output(STATUS_LIMIT, observer));
    let branch = match repository.branch() {
        None if head.starts_with("ref:") => answer(git(repository, &["branch", "--show-current"]))?,
        branch => branch.map(String::from),
    };
    let mut facts = vec![match branch.as_deref().and_then(|name| name.lines().next()) {
        Some(branch) => format!("branch {}", clip::line(branch, 200)),
        None if head.starts_with("ref:") => "no known branch".into(),
        None => format!(
            "detached at {}",
            head.chars().take_while(char::is_ascii_hexdigit).take(10).collect::<String>()
        ),
    }];
    let operation = OPERATIONS.iter().find(|(marker, _)| git_dir.join(marker).exists());
    facts.extend(operation.map(|(_, name)| format!("{name} in progress")));
    facts.extend(answer(status)?.as_deref().map(changes));
    Ok(facts.join(", "))
}

fn changes(status: &str) -> String {
    let untracked = status.lines().filter(|line| line.starts_with("??")).count();
    match status.lines().count() - untracked {
        0 if untracked == 0 => "clean".to_owned(),
        modified => format!("dirty ({modified} modified, {untracked} untracked)"),
    }
}
