//! The commands that the user has previewed and not yet run, each of which has earned an undo.
//! Only hashes are kept.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::os::{fs, paths};
use crate::review::preview::files::hex;

const MOST_KEPT: usize = 50;

pub fn fingerprint(folder: &Path, line: &str) -> String {
    hex(&Sha256::digest([folder.as_os_str().as_encoded_bytes(), line.trim().as_bytes()].join(&0)))
}

fn file() -> Option<PathBuf> {
    Some(paths::cache_dir().ok()?.join("previewed"))
}

fn all() -> Vec<String> {
    let text = file().and_then(|file| std::fs::read_to_string(file).ok());
    text.unwrap_or_default().lines().map(String::from).collect()
}

pub fn has(folder: &Path, line: &str) -> bool {
    all().contains(&fingerprint(folder, line))
}

pub fn set(folder: &Path, line: &str, is_previewed: bool) {
    let (before, ours) = (all(), fingerprint(folder, line));
    let others = before.iter().filter(|known| **known != ours).cloned();
    let after = is_previewed.then(|| ours.clone()).into_iter().chain(others);
    let after: Vec<_> = after.take(MOST_KEPT).collect();
    if let Some(file) = file().filter(|_| after != before) {
        // A cache that cannot be written is no reason to withhold the preview.
        let _ = fs::create_private_dirs(file.parent().unwrap_or(&file))
            .and_then(|()| fs::write_state(&file, after.join("\n").as_bytes()));
    }
}
