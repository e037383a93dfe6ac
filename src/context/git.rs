//! The branch and state of the repository around the working folder.

use std::path::Path;
use std::time::Duration;

use crate::error::Result;
use crate::event::Observer;
use crate::process::git::Repository;
use crate::process::unattended;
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

pub fn describe(folder: &Path, observer: &dyn Observer) -> Result<Option<String>> {
    let Some(repository) = Repository::around(folder) else { return Ok(None) };
    let Repository { head, git_dir, .. } = &repository;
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
    facts.extend(changes(&repository, observer)?);
    Ok(Some(facts.join(", ")))
}

fn changes(repository: &Repository, observer: &dyn Observer) -> Result<Option<String>> {
    let Some(mut command) = repository.git().filter(|_| repository.is_inert()) else {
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
