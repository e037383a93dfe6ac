//! The remote, reached through rclone, which is all that knows about S3, SFTP and the rest.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::snapshot::Snapshot;
use crate::config::Secrets;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::paths;
use crate::os::process::{self, unattended};
use crate::text::{self, clip};

/// rclone's exit status for a folder that is not there.
const NO_FOLDER: i32 = 3;
const FAULT_CHARS: usize = 400;

pub struct Remote<'a> {
    rclone: PathBuf,
    pub place: OsString,
    secrets: &'a Secrets,
    observer: &'a dyn Observer,
}

impl<'a> Remote<'a> {
    pub fn new(written: &str, secrets: &'a Secrets, observer: &'a dyn Observer) -> Result<Self> {
        let place = paths::expand_home(written);
        // rclone would take it for a folder below wherever the user happens to be.
        if !place.is_absolute()
            && !written.split('/').next().is_some_and(|first| first.contains(':'))
        {
            return Err(Error::failed(format!(
                "sync = {written} is neither an rclone remote nor a whole path"
            ))
            .hint("Write it as NAME:BUCKET/FOLDER, or start it with / or ~."));
        }
        let rclone = paths::find_program("rclone").ok_or_else(|| {
            Error::failed("syncing needs rclone, which is not installed").hint(
                "Install it with your package manager, and set up the remote with `rclone config`.",
            )
        })?;
        Ok(Self { rclone, place: place.into(), secrets, observer })
    }

    /// Runs rclone on the files named, if any are, and returns what it prints.
    fn run(&self, action: &[&str], only: Option<&[&Snapshot]>, places: &[&Path]) -> Result<String> {
        let scratch = |error| Error::io("write", &std::env::temp_dir(), &error);
        let mut list = tempfile::NamedTempFile::new().map_err(scratch)?;
        let mut printed = tempfile::tempfile().map_err(scratch)?;
        let mut command = Command::new(&self.rclone);
        command.args(action).args([
            "--retries=1",
            "--low-level-retries=3",
            "--contimeout=15s",
            "--timeout=2m",
            "--ask-password=false",
        ]);
        if let Some(only) = only {
            let names: String = only.iter().map(|snapshot| snapshot.name() + "\n").collect();
            list.write_all(names.as_bytes()).map_err(scratch)?;
            command.arg("--files-from-raw").arg(list.path());
        }
        command.arg("--").args(places);
        process::withhold_keys(&mut command, &self.secrets.variables, &self.secrets.masker);
        let finished = unattended::run_into(
            command,
            printed.try_clone().map_err(scratch)?,
            Duration::MAX,
            self.observer,
        )?;
        if !(finished.exit == Some(0) || (finished.exit == Some(NO_FOLDER) && action[0] == "lsf")) {
            let said = process::readable(finished.stderr, &self.secrets.masker).fit(usize::MAX);
            let last =
                said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
            // The line starts with a date, a time and a level.
            let cause = last
                .split_once(": ")
                .filter(|_| last.starts_with(char::is_numeric))
                .map_or(last, |(_, cause)| cause);
            return Err(Error::failed(format!(
                "rclone failed: {}",
                clip::line(cause, FAULT_CHARS)
            ))
            .hint("No session is harmed. Check the remote with `rclone lsf`, then sync again."));
        }
        let mut bytes = Vec::new();
        printed.rewind().and_then(|()| printed.read_to_end(&mut bytes)).map_err(scratch)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn list(&self) -> Result<Vec<Snapshot>> {
        self.observer.waiting("listing the remote");
        let listing =
            self.run(&["lsf", "--files-only", "--format=sp"], None, &[self.place.as_ref()])?;
        let snapshot = |line: &str| {
            line.split_once(';').and_then(|(size, name)| Snapshot::named(name, size.parse().ok()?))
        };
        Ok(listing.lines().filter_map(snapshot).collect())
    }

    pub fn download(&self, wanted: &[&Snapshot], dir: &Path) -> Result<()> {
        self.observer.waiting(&format!("fetching {}", text::count(wanted.len(), "file")));
        self.run(&["copy"], Some(wanted), &[self.place.as_ref(), dir]).map(drop)
    }

    pub fn upload(&self, dir: &Path) -> Result<()> {
        self.observer.waiting("sending");
        self.run(&["copy", "--ignore-times"], None, &[dir, self.place.as_ref()]).map(drop)
    }

    pub fn delete(&self, unneeded: &[&Snapshot]) -> Result<()> {
        self.run(&["delete"], Some(unneeded), &[self.place.as_ref()]).map(drop)
    }
}
