//! The tools that write: `write_file` and `edit_file`. What is written is what the diff showed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use super::Arguments;
use super::root::Root;
use crate::error::{Error, Result};
use crate::os::fs::{self, Staged};
use crate::text::secrets::contains_mask;

const LIMIT_MB: u64 = 16;
const NEW_FILE_MODE: u32 = 0o666;

pub struct FileChange {
    pub path: PathBuf,
    /// The path from the root.
    pub name: String,
    before: Option<Vec<u8>>,
    after: String,
}

impl FileChange {
    pub(super) fn write(root: &Root, arguments: &Arguments) -> Result<Self> {
        let content = unmasked(arguments, "content")?;
        Ok(Self { after: content, ..Self::unchanged(root, arguments)? })
    }

    pub(super) fn edit(root: &Root, arguments: &Arguments) -> Result<Self> {
        let (mut old, mut new) = (unmasked(arguments, "old")?, unmasked(arguments, "new")?);
        let change = Self::unchanged(root, arguments)?;
        let fault = |cause: &str| Error::failed(format!("{}: {cause}", change.name));
        let before = change.before.as_deref().ok_or_else(|| fault("there is no such file"))?;
        let before = str::from_utf8(before).map_err(|_| fault("it is not UTF-8 text"))?;
        // Models write line feeds, whatever the file has.
        if before.contains("\r\n") && !before.replace("\r\n", "").contains('\n') {
            [old, new] = [old, new].map(|text| text.replace("\r\n", "\n").replace('\n', "\r\n"));
        }
        match (before.find(&old), before.rfind(&old)) {
            _ if old.is_empty() => Err(fault("`old` is empty")),
            (None, _) => Err(fault("`old` does not occur in it")),
            (first, last) if first != last => {
                Err(fault("`old` occurs more than once; include more around it"))
            }
            _ => Ok(Self { after: before.replacen(&old, &new, 1), ..change }),
        }
    }

    fn unchanged(root: &Root, arguments: &Arguments) -> Result<Self> {
        let written = arguments.text("path")?;
        if written.ends_with('/') {
            return Err(Error::failed(format!("{written} names a folder, not a file")));
        }
        let path = root.resolve(written)?;
        let name = root.relative(&path).display().to_string();
        Ok(Self { before: content(&path, &name)?, path, name, after: String::new() })
    }

    pub fn creates(&self) -> bool {
        self.before.is_none()
    }

    pub fn diff(&self) -> String {
        let before = String::from_utf8_lossy(self.before.as_deref().unwrap_or_default());
        let diff = TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(&*before, self.after.as_str());
        diff.unified_diff().to_string()
    }

    pub(super) fn apply(self, root: &Root) -> Result<String> {
        // The question may have waited a long time for its answer.
        if root.resolve(&self.path)? != self.path || content(&self.path, &self.name)? != self.before
        {
            return Err(Error::failed(format!(
                "{} has changed meanwhile, so it was not written",
                self.name
            )));
        }
        std::fs::create_dir_all(self.path.parent().unwrap_or(root.path()))
            .and_then(|()| {
                Staged::new(&self.path, self.after.as_bytes(), NEW_FILE_MODE)?
                    .replace_under_all_names()
            })
            .map_err(|error| Error::io("write", Path::new(&self.name), &error))?;
        Ok(format!("Wrote {} bytes to {}.", self.after.len(), self.name))
    }
}

fn content(path: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    fs::read_if_present(path, LIMIT_MB)
        .map_err(|error| Error::io("change", Path::new(name), &error))
}

fn unmasked(arguments: &Arguments, name: &str) -> Result<String> {
    let text = arguments.text(name)?;
    if contains_mask(&text) {
        return Err(Error::failed(format!(
            "`{name}` holds a mask, which stands for a secret you cannot see"
        ))
        .hint("Use edit_file on the text around it."));
    }
    Ok(text)
}
