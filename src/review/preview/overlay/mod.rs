//! Running a command over a throw-away overlay, from which nothing gets out.
//!
//! bubblewrap makes the namespaces and starts xchat again as their first process. That one mounts
//! the overlay in memory, watches the command's system calls, and reports what is different.

mod calls;
mod compare;
mod confine;
mod inside;
mod layers;
mod notify;
mod watch;

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use inside::serve;

use super::files::any_path;
use super::{Gap, Report, Setting};
use crate::error::Result;
use crate::event::Observer;
use crate::os::bubblewrap;
use crate::os::process::{self, unattended};
use crate::text::{self, clip, escape};
use nix::unistd::geteuid;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

/// Inside the namespaces only: where the layers and the command's temporary files are.
const SCRATCH: &str = "/dev/.xchat";

#[derive(Serialize, Deserialize)]
struct Request {
    #[serde(with = "any_path")]
    root: PathBuf,
    #[serde(with = "any_path")]
    folder: PathBuf,
    #[serde(with = "any_path")]
    shell: PathBuf,
    arguments: Vec<String>,
    limit: Duration,
    /// Only our own user and group exist inside.
    has_own_users: bool,
}

/// Runs `line` with `root`, which is the working folder or one above it, overlaid.
pub fn run(
    line: &str,
    root: &Path,
    setting: &Setting,
    limit: Duration,
    observer: &dyn Observer,
) -> Result<Report> {
    let not_run = |cause: String| Ok(Report::not_run(cause));
    let (Some(bwrap), Ok(xchat)) = (bubblewrap::find(), env::current_exe()) else {
        return not_run(t!("bubblewrap (bwrap) is not installed").into());
    };
    if holds_a_mount(root) {
        return not_run(t!("another file system is mounted below this folder").into());
    }
    // Start-up files write outside the folder, which would be blamed on the command.
    let bare = setting.dialect.language().bare.iter().map(|option| (*option).to_owned());
    let arguments = bare.chain(setting.options.arguments(line));
    let mut request = Request {
        root: root.to_owned(),
        folder: setting.folder.clone(),
        shell: setting.shell.clone(),
        arguments: arguments.collect(),
        limit,
        // Root sees everyone's files as they are, unless a container forbids it.
        has_own_users: !geteuid().is_root(),
    };
    loop {
        let mut command = namespaces(&bwrap, &xchat, request.has_own_users);
        process::withhold_keys(&mut command, &setting.secrets.variables, &setting.secrets.masker);
        let input = serde_json::to_vec(&request).unwrap_or_default();
        // The first process keeps the limit itself, and then needs time to compare.
        let (finished, output) =
            match unattended::exchange(command, &input, limit * 3 / 2, observer) {
                Err(error) if !error.ends_the_run() => return not_run(error.message),
                outcome => outcome?,
            };
        let said = last_line(
            &setting.secrets.masker.mask(&finished.stderr.into_excerpt().fit(usize::MAX)),
        );
        match (serde_json::from_slice::<Report>(&output), finished.exit) {
            (Ok(mut report), _) => {
                for gap in &mut report.gaps {
                    if let Gap::Failed { said: reason, .. } = gap {
                        reason.clone_from(&said);
                    }
                }
                return Ok(report);
            }
            (_, None) => return Ok(Report { gaps: vec![Gap::OutOfTime], ..Report::default() }),
            _ if !request.has_own_users => request.has_own_users = true,
            _ if let Some(fault) = bubblewrap::apparmor_fault(&said) => return not_run(fault),
            _ => return not_run(t!("there is no overlay here (%{said})", said = said).into()),
        }
    }
}

fn namespaces(bwrap: &Path, xchat: &Path, has_own_users: bool) -> Command {
    let mut command = Command::new(bwrap);
    let options = "--unshare-pid --unshare-net --unshare-ipc --unshare-uts --die-with-parent \
        --as-pid-1 --cap-add ALL --ro-bind / / --dev /dev --ro-bind-try /dev/shm /dev/shm \
        --proc /proc --chdir /";
    command.args(has_own_users.then_some("--unshare-user")).args(text::split_names(options));
    command.args(["--dir", SCRATCH, "--"]).arg(xchat).args(["hook", "overlay"]);
    command
}

/// An overlay would show an empty folder in the place of what is mounted.
fn holds_a_mount(root: &Path) -> bool {
    let escaped = root.as_os_str().as_bytes().iter().flat_map(|byte| match byte {
        b' ' | b'\t' | b'\n' | b'\\' => format!("\\{byte:03o}").into_bytes(),
        _ => vec![*byte],
    });
    let prefix: Vec<_> = escaped.chain(root.parent().map(|_| b'/')).collect();
    let table = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
    let mut points =
        table.split(|byte| *byte == b'\n').filter_map(|row| row.split(|byte| *byte == b' ').nth(4));
    points.any(|point| point.starts_with(&prefix))
}

fn last_line(said: &str) -> String {
    let said = escape::strip(said);
    let is_advice = |line: &str| line.starts_with("Try '") || line.starts_with(' ');
    let line = said.lines().rfind(|line| !line.is_empty() && !is_advice(line)).unwrap_or_default();
    clip::line(line.trim_start_matches("xchat: "), 200).into_owned()
}
