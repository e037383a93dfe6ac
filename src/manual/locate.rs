//! Finding a page's file, with no call of `man` and no listing of its large folders.

use std::env;
use std::path::{Path, PathBuf};

use crate::os::paths;

const USUAL_ROOTS: [&str; 5] =
    ["/usr/local/share/man", "/usr/local/man", SYSTEM_ROOT, "/opt/homebrew/share/man", "/usr/man"];
const SYSTEM_ROOT: &str = "/usr/share/man";
const SECTIONS: [(&str, &[&str]); 3] =
    [("man1", &["1", "1ssl", "1m"]), ("man8", &["8"]), ("man6", &["6"])];
const COMPRESSIONS: [&str; 5] = [".gz", "", ".zst", ".xz", ".bz2"];

/// As for `man`: `MANPATH`, in which an empty entry stands for the usual places.
pub fn roots() -> Vec<PathBuf> {
    let usual = || {
        let beside_programs = paths::program_dirs().flat_map(|dir| roots_beside(&dir));
        beside_programs.chain(USUAL_ROOTS.map(PathBuf::from)).collect()
    };
    let listed = env::var_os("MANPATH").unwrap_or_default();
    let expand = |root: PathBuf| if root.as_os_str().is_empty() { usual() } else { vec![root] };
    let mut roots = Vec::new();
    for root in env::split_paths(&listed).flat_map(expand) {
        if root.is_absolute() && !roots.contains(&root) && root.is_dir() {
            roots.push(root);
        }
    }
    roots
}

fn roots_beside(program_dir: &Path) -> [PathBuf; 2] {
    let prefix = match program_dir.parent() {
        Some(prefix) if !paths::is_system_dir(program_dir) => prefix,
        _ => Path::new("/usr"),
    };
    [prefix.join("share/man"), prefix.join("man")]
}

pub fn find(roots: &[PathBuf], name: &str) -> Option<PathBuf> {
    roots.iter().find_map(|root| find_in(root, name))
}

pub fn find_in(root: &Path, name: &str) -> Option<PathBuf> {
    if name.is_empty() || name.contains('/') {
        return None;
    }
    SECTIONS.iter().find_map(|(folder, sections)| {
        let folder = Some(root.join(folder)).filter(|folder| folder.is_dir())?;
        sections.iter().find_map(|section| compressed(&folder.join(format!("{name}.{section}"))))
    })
}

/// The file at `path`, under whichever ending it has.
pub fn compressed(path: &Path) -> Option<PathBuf> {
    let with = |ending| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        PathBuf::from(name)
    };
    COMPRESSIONS.into_iter().map(with).find(|file| file.is_file())
}

pub fn find_beside(program: &Path, file: &str) -> Option<PathBuf> {
    let roots = roots_beside(program.canonicalize().ok()?.parent()?);
    roots.iter().find_map(|root| compressed(&root.join(file)))
}

/// A program's page, and whether it describes this very program and not a namesake.
pub fn find_for(roots: &[PathBuf], name: &str, program: &Path) -> Option<(PathBuf, bool)> {
    let real = program.canonicalize().ok()?;
    let is_applet = real.file_name().is_some_and(|real| real == "busybox" || real == "toybox");
    let beside = [program, &real].into_iter().filter_map(Path::parent).flat_map(roots_beside);
    let mut own = beside.filter(|root| roots.contains(root) || root != Path::new(SYSTEM_ROOT));
    if let Some(file) = own.find_map(|root| find_in(&root, name)) {
        return Some((file, !is_applet));
    }
    let root = roots.iter().find(|root| find_in(root, name).is_some())?;
    // Whoever names a folder in MANPATH says that it describes their programs.
    let is_chosen = !USUAL_ROOTS.iter().any(|usual| root == Path::new(usual))
        && !paths::program_dirs().any(|dir| roots_beside(&dir).contains(root));
    Some((find_in(root, name)?, is_chosen && !is_applet))
}
