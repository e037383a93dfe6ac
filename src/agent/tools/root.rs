//! The folder that file tools never leave.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::os::{fs, paths};

/// The real path of a folder that is to be the root.
pub fn existing_root(dir: &Path) -> Result<PathBuf> {
    let found = dir.canonicalize().and_then(|dir| dir.read_dir().map(|_| dir));
    found.map_err(|error| {
        Error::io("give the tools the folder", dir, &error)
            .hint("Create it, or choose another with -w.")
    })
}

#[derive(Clone)]
pub struct Root(PathBuf);

impl Root {
    /// `dir` has no symlinks in it.
    pub fn new(dir: PathBuf) -> Self {
        Self(dir)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where `path` really leads, provided that it is inside. The place need not exist yet.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        let joined = self.0.join(path.to_str().map_or_else(|| path.to_owned(), paths::expand_home));
        match fs::resolve(&joined) {
            Ok(resolved) if resolved.starts_with(&self.0) => Ok(resolved),
            Ok(_) => Err(self.outside(path)),
            Err(error) => Err(Error::io("use", path, &error)),
        }
    }

    pub fn outside(&self, path: &Path) -> Error {
        let (path, root) = (path.display(), self.0.display());
        Error::failed(format!("{path} is outside {root}, which the file tools cannot leave"))
    }

    /// A path that is inside, as the model and the user know it.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(&self.0) {
            Ok(relative) if relative.as_os_str().is_empty() => Path::new("."),
            relative => relative.unwrap_or(path),
        }
    }
}
