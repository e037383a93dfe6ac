//! Facts about processes, from `/proc`. Where there is none, they are simply unknown.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// A field of `/proc/PID/stat`, counted as proc(5) counts them.
fn stat_field(pid: i32, number: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // The name, which is field 2, can hold spaces and parentheses.
    stat.rsplit_once(')')?.1.split_whitespace().nth(number - 3).map(String::from)
}

pub fn all_pids() -> impl Iterator<Item = i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Whether it has ended, and only waits for its parent to notice.
pub fn is_zombie(pid: i32) -> bool {
    stat_field(pid, 3).is_some_and(|state| state == "Z")
}

/// Whether a process of this group is stopped. Without `/proc`, one may be.
pub fn has_stopped_member(group: i32) -> bool {
    let is_it = |pid: i32| {
        stat_field(pid, 3).is_some_and(|state| state == "T")
            && stat_field(pid, 5) == Some(group.to_string())
    };
    let mut pids = all_pids().peekable();
    pids.peek().is_none() || pids.any(is_it)
}

pub fn parent(pid: i32) -> Option<i32> {
    stat_field(pid, 4)?.parse().ok()
}

/// Tells a process from a later one with the same id.
pub fn start_time(pid: i32) -> Option<u64> {
    stat_field(pid, 22)?.parse().ok()
}

pub fn executable(pid: i32) -> Option<PathBuf> {
    let path = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    // After an upgrade, the file that it started from is gone.
    Some(path.to_str()?.trim_end_matches(" (deleted)").into())
}

pub fn arguments(pid: i32) -> Option<Vec<OsString>> {
    list(pid, "cmdline")
}

/// The environment that it was started with.
pub fn first_environment(pid: i32) -> Option<Vec<OsString>> {
    list(pid, "environ")
}

fn list(pid: i32, name: &str) -> Option<Vec<OsString>> {
    let bytes = fs::read(format!("/proc/{pid}/{name}")).ok()?;
    Some(
        bytes
            .strip_suffix(b"\0")?
            .split(|byte| *byte == 0)
            .map(|word| OsString::from_vec(word.to_vec()))
            .collect(),
    )
}

pub fn working_dir(pid: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// Process ids mean something only within one namespace, and containers can share a `/tmp`.
pub fn own_namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |found| found.ino())
}
