//! What was typed in earlier runs: one JSON string a line. Losing it is no error.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::os::{fs, paths};

const PYXCHAT_FILE: &str = "~/.xml_chat_history";
/// Only this much of a file's end is read, and ours is cut down to it when it has grown fourfold.
const KEPT_BYTES: u64 = 256 << 10;
const LONGEST_ENTRY: usize = 16 << 10;

pub struct History {
    path: Option<PathBuf>,
}

/// The whole lines at the end of a file.
fn tail(path: &Path) -> Option<String> {
    let file = fs::open_regular(path).ok()?;
    let size = file.metadata().ok()?.len();
    let mut bytes = vec![0; size.min(KEPT_BYTES) as usize];
    file.read_exact_at(&mut bytes, size.saturating_sub(KEPT_BYTES)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(if size > KEPT_BYTES { text.split_once('\n')?.1 } else { &text }.to_owned())
}

/// prompt_toolkit writes a dated comment, and then `+` before each line of an entry. readline writes bare lines.
fn pyxchat_entries(text: &str) -> Vec<String> {
    let (mut entries, mut goes_on) = (Vec::<String>::new(), false);
    for line in text.lines() {
        match (line.strip_prefix('+'), entries.last_mut()) {
            (Some(more), Some(entry)) if goes_on => entry.extend(["\n", more]),
            (Some(first), _) => entries.push(first.to_owned()),
            (None, _) if line.is_empty() || line.starts_with("# ") || line == "_HiStOrY_V2_" => {}
            (None, _) => entries.push(line.to_owned()),
        }
        goes_on = line.starts_with('+');
    }
    entries
}

impl History {
    pub fn open() -> Self {
        Self { path: paths::data_dir().ok().map(|dir| dir.join("history")) }
    }

    /// Oldest first, starting with pyxchat's, whose file is only read.
    pub fn entries(&self) -> Vec<String> {
        let mut entries =
            pyxchat_entries(&tail(&paths::expand_home(PYXCHAT_FILE)).unwrap_or_default());
        let own = self.path.as_deref().and_then(tail).unwrap_or_default();
        entries.extend(own.lines().filter_map(|line| serde_json::from_str::<String>(line).ok()));
        entries
    }

    pub fn add(&self, entry: &str) {
        let Some(path) = self.path.as_deref().filter(|_| entry.len() <= LONGEST_ENTRY) else {
            return;
        };
        let append = || -> std::io::Result<()> {
            fs::create_private_dirs(path.parent().unwrap_or(path))?;
            let mut file =
                File::options().append(true).create(true).mode(fs::PRIVATE_FILE).open(path)?;
            // One write, so that the entries of two REPLs do not mix.
            file.write_all(format!("{}\n", serde_json::Value::from(entry)).as_bytes())?;
            let shorter = (file.metadata()?.len() > 4 * KEPT_BYTES).then(|| tail(path)).flatten();
            shorter.map_or(Ok(()), |text| fs::write_state(path, text.as_bytes()))
        };
        let _ = append();
    }
}
