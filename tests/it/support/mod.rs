pub mod repl;
pub mod responses;
pub mod server;
pub mod shell;
pub mod terminal;
pub mod tls;
pub mod tree;
pub mod world;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

pub use serde_json::json;
pub use server::Reply;
pub use world::World;

/// Only a test that is about to fail waits this long.
pub const DEADLINE: Duration = Duration::from_secs(60);

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < DEADLINE, "still waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a process exists and is more than a zombie.
pub fn is_running(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

/// Finds a program that a test needs. Under `tests/run` a missing one is a failure.
pub fn find(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|dir| dir.join(name)).find(|file| file.is_file());
    found
        .and_then(|file| file.canonicalize().ok())
        .or_else(|| skip(&format!("{name} is not installed")))
}

pub fn skip<T>(reason: &str) -> Option<T> {
    assert!(env::var_os("XCHAT_TEST_STRICT").is_none(), "{reason}");
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().unwrap().insert(reason.to_owned()) {
        let test = thread::current().name().unwrap_or_default().to_owned();
        say(&format!(
            "SKIPPED: {reason}, so the checks that need it do not run, starting with {test}"
        ));
    }
    None
}

/// Writes past the harness, which would hide the words of a test that passes.
pub fn say(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).unwrap();
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "{unwanted:?} is in:\n{text}");
}
