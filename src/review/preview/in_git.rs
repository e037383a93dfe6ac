//! Which of the files that a command loses are in the latest commit, exactly as they are now.
//!
//! Only those files are read, so the size of the repository does not matter, and no filter runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Kind, Report};
use crate::error::Result;
use crate::event::Observer;
use crate::os::git::Repository;
use crate::os::process::unattended;

const MOST_PATHSPECS: usize = 200;

/// `None` if git did not answer in time.
pub fn count_missing(
    report: &Report,
    deadline: Instant,
    observer: &dyn Observer,
) -> Result<Option<usize>> {
    let (own, _) = report.parted();
    let lost =
        own.iter().filter(|change| change.lost.is_some()).map(|change| change.path.as_path());
    let mut tops = HashMap::<&Path, Option<PathBuf>>::new();
    let mut by_top = BTreeMap::<_, Vec<_>>::new();
    for path in lost {
        let folder = path.parent().unwrap_or(path);
        let unknown: Vec<_> = folder.ancestors().take_while(|it| !tops.contains_key(it)).collect();
        for folder in unknown.into_iter().rev() {
            let above = folder.parent().and_then(|it| tops.get(it).cloned().flatten());
            tops.insert(folder, Repository::at(folder).map(|it| it.top).or(above));
        }
        by_top.entry(tops.get(folder).cloned().flatten()).or_default().push(path);
    }
    let mut missing = 0;
    for (top, paths) in by_top {
        let is_deleted = |repository: &Repository| {
            let objects = repository.git_dir.join("objects");
            report.changes.iter().any(|it| it.kind == Kind::Deleted && it.path == objects)
        };
        let held = match top.and_then(|top| Repository::at(&top)).filter(|it| !is_deleted(it)) {
            Some(repository) => count_held(&repository, &paths, deadline, observer)?,
            None => Some(0),
        };
        let Some(held) = held else { return Ok(None) };
        missing += paths.len() - held;
    }
    Ok(Some(missing))
}

fn count_held(
    repository: &Repository,
    paths: &[&Path],
    deadline: Instant,
    observer: &dyn Observer,
) -> Result<Option<usize>> {
    // A failure, as in a repository with no commit, means that git holds nothing.
    let ask = |arguments: &str, more: &BTreeSet<&Path>, input: &[u8]| -> Result<Option<Vec<u8>>> {
        let Some(mut git) = repository.git() else { return Ok(None) };
        git.args(arguments.split(' ')).args(more);
        let limit = deadline.saturating_duration_since(Instant::now());
        match unattended::exchange(git, input, limit, observer) {
            Err(error) if error.ends_the_run() => Err(error),
            outcome => {
                Ok(outcome.ok().and_then(|(finished, output)| finished.exit.map(|_| output)))
            }
        }
    };
    let names: BTreeSet<_> =
        paths.iter().filter_map(|path| path.strip_prefix(&repository.top).ok()).collect();
    let mut wanted = names.clone();
    while wanted.len() > MOST_PATHSPECS {
        wanted = wanted.iter().map(|name| name.parent().unwrap_or(name)).collect();
    }
    if wanted.contains(Path::new("")) {
        wanted.clear();
    }
    let Some(listing) = ask("--literal-pathspecs ls-tree -r -z -l HEAD --", &wanted, b"")? else {
        return Ok(None);
    };
    let (mut held, mut hashes, mut input) = (0, Vec::new(), Vec::new());
    for (name, hash, size) in listing.split(|byte| *byte == 0).filter_map(row) {
        let found = names.contains(name).then(|| repository.top.join(name).symlink_metadata().ok());
        match found.flatten().filter(|found| found.len() == size) {
            // git would hash what a symlink leads to, so its length has to do.
            Some(found) if found.is_symlink() => held += 1,
            Some(found) if found.is_file() => {
                hashes.push(hash);
                let escaped =
                    name.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}"));
                input.extend(format!("\"{}\"\n", escaped.collect::<String>()).bytes());
            }
            _ => {}
        }
    }
    if hashes.is_empty() {
        return Ok(Some(held));
    }
    let output = ask("hash-object --no-filters --stdin-paths", &BTreeSet::new(), &input)?;
    Ok(output.map(|output| {
        let pairs = output.split(|byte| *byte == b'\n').zip(hashes);
        held + pairs.filter(|(now, committed)| *now == committed.as_bytes()).count()
    }))
}

/// The name, hash and size in a row of `git ls-tree -l`.
fn row(bytes: &[u8]) -> Option<(&Path, &str, u64)> {
    let tab = memchr::memchr(b'\t', bytes)?;
    let mut fields = str::from_utf8(&bytes[..tab]).ok()?.split_whitespace().skip(2);
    Some((
        Path::new(OsStr::from_bytes(&bytes[tab + 1..])),
        fields.next()?,
        fields.next()?.parse().ok()?,
    ))
}
