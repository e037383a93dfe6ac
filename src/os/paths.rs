//! Where xchat keeps things, and where programs are found.

use std::env;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access, geteuid};

use crate::error::{Error, Result};

pub fn home() -> Result<PathBuf> {
    env::home_dir()
        .filter(|home| home.is_absolute())
        .ok_or_else(|| Error::failed("there is no home folder").hint("Set HOME to a folder."))
}

pub fn working_dir() -> Result<PathBuf> {
    env::current_dir().map_err(|error| {
        Error::io("find", Path::new("the working folder"), &error)
            .hint("If it was deleted, `cd` to one that exists.")
    })
}

/// The XDG rules say that a relative or empty value counts as unset.
fn xdg_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn xdg_dir(variable: &str, below_home: &str) -> Result<PathBuf> {
    let base = match xdg_variable(variable) {
        Some(base) => base,
        None => home()?.join(below_home),
    };
    Ok(base.join("xchat"))
}

pub fn config_dir() -> Result<PathBuf> {
    xdg_dir("XDG_CONFIG_HOME", ".config")
}

pub fn data_dir() -> Result<PathBuf> {
    xdg_dir("XDG_DATA_HOME", ".local/share")
}

pub fn cache_dir() -> Result<PathBuf> {
    xdg_dir("XDG_CACHE_HOME", ".cache")
}

/// The folder for what lives no longer than a shell. It may sit in a shared `/tmp`.
pub fn runtime_dir() -> PathBuf {
    // After `su` the variable can still name the first user's folder.
    let usable = |dir: &PathBuf| access(dir, AccessFlags::W_OK).is_ok();
    match xdg_variable("XDG_RUNTIME_DIR").filter(usable) {
        Some(base) => base.join("xchat"),
        None => env::temp_dir().join(format!("xchat-{}", geteuid())),
    }
}

/// Expands a leading `~`, which no shell has done for a path that was read from a file.
pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), home()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}

/// The folders on `PATH`. Relative entries are skipped: the working folder is not trusted.
pub fn program_dirs() -> impl Iterator<Item = PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    env::split_paths(&search_path).filter(|dir| dir.is_absolute()).collect::<Vec<_>>().into_iter()
}

/// The folders in which a project's history is kept. Each is named after its program.
pub const VERSION_CONTROL: [&str; 5] = [".git", ".hg", ".svn", ".jj", ".bzr"];

pub const SYSTEM_DIRS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

pub fn is_system_dir(dir: &Path) -> bool {
    SYSTEM_DIRS.iter().any(|system| dir == Path::new(system))
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && access(file, AccessFlags::X_OK).is_ok()
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    if name.is_empty() || name.contains('/') {
        return None;
    }
    program_dirs().map(|dir| dir.join(name)).find(|file| is_executable(file))
}

/// Whether a folder is one in which git keeps a history, whatever its name.
pub fn is_git_store(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && ["objects", "refs"].iter().all(|it| folder.join(it).is_dir())
}

/// What to type to run this very program: its name if that finds it, and else its path.
pub fn own_name() -> String {
    let own = env::current_exe().unwrap_or_default();
    let is_found = find_program("xchat")
        .is_some_and(|found| found.canonicalize().is_ok_and(|found| found == own));
    if is_found { "xchat".into() } else { own.to_string_lossy().into_owned() }
}

/// The paths that start with `word`, in order.
pub fn completions(word: &str) -> Vec<String> {
    let (dir, start) = word.split_at(word.rfind('/').map_or(0, |slash| slash + 1));
    let entries = expand_home(if dir.is_empty() { "." } else { dir })
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let name = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let suits = name.starts_with(start)
            && (!name.starts_with('.') || !start.is_empty())
            && !name.contains(char::is_control);
        suits.then(|| format!("{dir}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    let mut names: Vec<_> = entries.filter_map(name).collect();
    names.sort();
    names
}
