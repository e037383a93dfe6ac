//! A git repository's branches and settings, read from its files.

use std::path::{Path, PathBuf};

use super::scene::read_text;

const MOST_REFS: usize = 5000;

pub struct Repository {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// The folder that all of its worktrees share.
    common: PathBuf,
    pub config: Config,
}

impl Repository {
    pub fn around(dir: &Path) -> Option<Self> {
        let top = dir.ancestors().find(|dir| dir.join(".git").exists())?;
        let mut own = top.join(".git");
        if let Some(elsewhere) = read_text(&own).strip_prefix("gitdir:") {
            own = top.join(elsewhere.trim());
        }
        let common = own.join(read_text(&own.join("commondir")).trim());
        let head = read_text(&own.join("HEAD"));
        // A repository that keeps its refs in a table has this placeholder for HEAD.
        let branch =
            head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid");
        let config = Config::read(&common.join("config"));
        Some(Self { branch: branch.map(String::from), common, config })
    }

    /// The names under `refs/heads`, `refs/tags` or `refs/remotes`.
    pub fn refs(&self, kind: &str) -> Vec<String> {
        let (packed, prefix) =
            (read_text(&self.common.join("packed-refs")), format!(" refs/{kind}/"));
        let mut names: Vec<_> = packed
            .lines()
            .filter_map(|line| Some(line.split_once(&prefix)?.1.to_owned()))
            .collect();
        let root = self.common.join("refs").join(kind);
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop().filter(|_| names.len() < MOST_REFS) {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if let Some(name) = path.strip_prefix(&root).ok().and_then(Path::to_str) {
                    names.push(name.to_owned());
                }
            }
        }
        names
    }

    pub fn remotes(&self) -> Vec<&str> {
        self.config.keys_under("remote.").filter_map(|key| key.strip_suffix(".url")).collect()
    }

    /// The remote that a new branch would go to.
    pub fn usual_remote(&self) -> Option<&str> {
        match self.remotes()[..] {
            [only] => Some(only),
            ref several => several.contains(&"origin").then_some("origin"),
        }
    }
}

/// The keys of a configuration file, such as `branch.main.merge`.
pub struct Config(Vec<String>);

impl Config {
    pub fn read(file: &Path) -> Self {
        let (mut section, mut keys) = (String::new(), Vec::new());
        for line in read_text(file).lines().map(str::trim) {
            if let Some((header, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            {
                section = header.replacen(' ', ".", 1).replace('"', "");
            } else if let Some((key, _)) = line.split_once('=') {
                keys.push(format!("{section}.{}", key.trim()));
            }
        }
        Self(keys)
    }

    pub fn keys_under(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |key| key.strip_prefix(prefix))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|known| known == key)
    }
}
