//! The branch and state of the repository around the working folder.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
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

type Description = Result<Option<String>>;

/// The folder that is being described ahead of need, and the thread that does it.
static AHEAD: Mutex<Option<(PathBuf, JoinHandle<Description>)>> = Mutex::new(None);

/// Sets git to work while the rest of a request is prepared. The next [`describe`] takes the answer.
pub fn describe_ahead() {
    let Ok(folder) = paths::working_dir() else { return };
    let Some(repository) = Repository::around(&folder) else { return };
    let thread = thread::Builder::new().spawn(move || state(&repository, &Silent).map(Some));
    if let (Ok(thread), Ok(mut ahead)) = (thread, AHEAD.lock()) {
        *ahead = Some((folder, thread));
    }
}

pub fn describe(folder: &Path, observer: &dyn Observer) -> Description {
    let ahead = AHEAD.lock().ok().and_then(|mut ahead| ahead.take());
    match ahead.filter(|(of, _)| of == folder).and_then(|(_, thread)| thread.join().ok()) {
        Some(description) => description,
        None => {
            Repository::around(folder).map(|repository| state(&repository, observer)).transpose()
        }
    }
}

fn state(repository: &Repository, observer: &dyn Observer) -> Result<String> {
    let Repository { head, git_dir, .. } = repository;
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
