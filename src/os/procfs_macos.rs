//! What `procfs.rs` tells of processes, on a system with no `/proc`.

use std::ffi::OsString;
use std::path::PathBuf;

use nix::unistd::getpgid;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

fn fact<T>(pid: i32, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid.try_into().ok()?));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::everything(),
    );
    read(system.process(pid)?)
}

pub fn all_pids() -> impl Iterator<Item = i32> {
    let listed = System::new().map(|mut system| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::All,
            true,
            ProcessRefreshKind::nothing(),
        );
        Vec::from_iter(system.processes().keys().map(|pid| pid.as_u32().cast_signed()))
    });
    listed.unwrap_or_default().into_iter()
}

pub fn is_zombie(pid: i32) -> bool {
    fact(pid, |it| Some(it.status())) == Some(ProcessStatus::Zombie)
}

pub fn has_stopped_member(group: i32) -> bool {
    let is_member = |pid: &i32| {
        getpgid(Some(nix::unistd::Pid::from_raw(*pid))).is_ok_and(|it| it.as_raw() == group)
    };
    all_pids()
        .filter(is_member)
        .any(|pid| fact(pid, |it| Some(it.status())) == Some(ProcessStatus::Stop))
}

pub fn parent(pid: i32) -> Option<i32> {
    fact(pid, |it| Some(it.parent()?.as_u32().cast_signed()))
}

pub fn start_time(pid: i32) -> Option<u64> {
    fact(pid, |it| Some(it.start_time()))
}

pub fn executable(pid: i32) -> Option<PathBuf> {
    fact(pid, |it| it.exe().map(PathBuf::from))
}

pub fn arguments(pid: i32) -> Option<Vec<OsString>> {
    fact(pid, |it| Some(it.cmd().to_vec()).filter(|words| !words.is_empty()))
}

pub fn first_environment(pid: i32) -> Option<Vec<OsString>> {
    fact(pid, |it| Some(it.environ().to_vec()))
}

pub fn working_dir(pid: i32) -> Option<PathBuf> {
    fact(pid, |it| it.cwd().map(PathBuf::from))
}

pub fn own_namespace() -> u64 {
    0
}
