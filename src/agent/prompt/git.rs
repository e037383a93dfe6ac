//! The branch and state of the repository around the working folder.

use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::error::Result;
use crate::event::{Observer, Silent};
use crate::os::git::Repository;
use crate::os::paths;
use crate::os::process::unattended;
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

/// It can be found out on another thread, while the rest of a request is prepared.
#[derive(Default)]
pub struct GitState(Option<JoinHandle<Result<String>>>);

impl GitState {
    /// The next [`GitState::describe`] takes the answer.
    pub fn look_ahead() -> Self {
        let repository = paths::working_dir().ok().and_then(|folder| Repository::around(&folder));
        Self(
            repository
                .and_then(|it| thread::Builder::new().spawn(move || state(&it, &Silent)).ok()),
        )
    }

    pub fn describe(&mut self, folder: &Path, observer: &dyn Observer) -> Result<Option<String>> {
        let ahead = self.0.take().and_then(|thread| thread.join().ok());
        ahead.or_else(|| Some(state(&Repository::around(folder)?, observer))).transpose()
    }
}

fn state(repository: &Repository, observer: &dyn Observer) -> Result<String> {
    let Repository { head, git_dir, .. } = repository;
    let asked_of_git = || {
        let Some(mut command) = repository.git() else { return Ok(None) };
        command.args(["branch", "--show-current"]);
        unattended::quick_output(command, STATUS_LIMIT, observer)
    };
    let branch = match repository.branch() {
        None if head.starts_with("ref:") => asked_of_git()?,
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
    facts.extend(changes(repository, observer)?);
    Ok(facts.join(", "))
}

fn changes(repository: &Repository, observer: &dyn Observer) -> Result<Option<String>> {
    let Some(mut command) = repository.git() else {
        return Ok(None);
    };
    command.args(["status", "--porcelain", "--no-renames", "--ignore-submodules"]);
    Ok(unattended::quick_output(command, STATUS_LIMIT, observer)?.map(|status| {
        let untracked = status.lines().filter(|line| line.starts_with("??")).count();
        match status.lines().count() - untracked {
            0 if untracked == 0 => "clean".to_owned(),
            modified => format!("dirty ({modified} modified, {untracked} untracked)"),
        }
    }))
}
