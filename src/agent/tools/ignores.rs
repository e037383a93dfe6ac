//! Which files `.gitignore` and `.ignore` exclude from a search.
//!
//! The walker could read these itself, but it would read a FIFO or `/dev/zero` under that name too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::os::fs;

/// From the weakest to the strongest.
const FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

pub struct Ignores {
    /// The highest folder whose rules count.
    top: PathBuf,
    by_folder: HashMap<PathBuf, Gitignore>,
}

impl Ignores {
    pub fn new(root: &Path) -> Self {
        let repository = root.ancestors().find(|dir| dir.join(".git").exists());
        Self { top: repository.unwrap_or(root).to_owned(), by_folder: HashMap::new() }
    }

    pub fn excludes(&mut self, path: &Path, is_dir: bool) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.top));
        let nearest_verdict = folders.find_map(|dir| {
            let rules = self.by_folder.entry(dir.to_owned()).or_insert_with(|| rules_in(dir));
            let matched = rules.matched(path, is_dir);
            (!matched.is_none()).then_some(matched.is_ignore())
        });
        nearest_verdict.unwrap_or(false)
    }
}

fn rules_in(dir: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(dir);
    for text in FILES.map(|name| fs::text_or_nothing(&dir.join(name))) {
        for line in text.lines() {
            let _ = builder.add_line(None, line);
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
