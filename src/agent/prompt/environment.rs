//! The facts about the machine and the working folder that a right command depends on.

use std::fs;

use super::git::GitState;
use crate::error::Result;
use crate::event::Observer;
use crate::offline::tasks;
use crate::os::paths;
use crate::shell::RunningShell;

const MOST_TASKS: usize = 25;

pub fn describe(
    shell: &RunningShell,
    git: &mut GitState,
    observer: &dyn Observer,
) -> Result<String> {
    let folder = paths::working_dir()?;
    let version = shell.version(observer)?.unwrap_or_default();
    let mut lines = vec![
        format!("OS: {}", operating_system()),
        format!("Core utilities: {}", core_utilities()),
        format!("Shell: {} {version}", shell.dialect.name()).trim_end().to_owned(),
        format!("Working folder: {}", folder.display()),
    ];
    lines.extend(git.describe(&folder, observer)?.map(|state| format!("Git: {state}")));
    let tasks: Vec<_> = tasks::of(&folder).into_iter().take(MOST_TASKS).map(|(_, it)| it).collect();
    lines.extend((!tasks.is_empty()).then(|| format!("The project's tasks: {}", tasks.join(", "))));
    Ok(lines.join("\n"))
}

/// Puts the facts into a capability's prompt.
pub fn fill_in(prompt: &str, shell: &RunningShell) -> Result<String> {
    let mut prompt = prompt.replace("{shell}", shell.dialect.name());
    if prompt.contains("{os}") {
        prompt = prompt.replace("{os}", &operating_system());
    }
    if prompt.contains("{cwd}") {
        prompt = prompt.replace("{cwd}", &paths::working_dir()?.to_string_lossy());
    }
    Ok(prompt)
}

fn operating_system() -> String {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let distribution = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="));
    let kernel = match std::env::consts::OS {
        "linux" => "Linux",
        "macos" => "macOS",
        other => other,
    };
    let parts = [
        Some(kernel),
        distribution.map(|name| name.trim_matches('"')),
        Some(std::env::consts::ARCH),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Judged from where `ls` really lives, which needs no process.
pub fn core_utilities() -> &'static str {
    let ls =
        paths::find_program("ls").and_then(|path| path.canonicalize().ok()).unwrap_or_default();
    match ls.to_string_lossy() {
        path if path.contains("busybox") => "BusyBox",
        path if path.contains("coreutils") || cfg!(target_os = "linux") => "GNU",
        _ => "BSD",
    }
}
