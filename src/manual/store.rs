//! From a page's file to its lines, by way of the cache.

use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::lines::Line;
use super::{Page, locate, roff};
use crate::os::{fs, paths};

/// Raised when the reader would make something else of the same page.
const READER_VERSION: u32 = 1;
/// gcc's page, among the longest, has 1.4 MB.
const LARGEST_MB: u64 = 4;
const MOST_REDIRECTS: usize = 4;

#[derive(Serialize, Deserialize, PartialEq)]
struct Stamp {
    path: PathBuf,
    size: u64,
    /// Packages keep a file's time of modification, but not its time of change.
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            path: path.to_owned(),
            size: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    version: u32,
    sources: Vec<Stamp>,
    title: String,
    lines: Vec<Line>,
}

impl Stored {
    pub fn new(title: String, lines: Vec<Line>, sources: &[&Path]) -> Option<Self> {
        let sources = sources.iter().map(|path| Stamp::of(path)).collect::<Option<_>>()?;
        (!lines.is_empty()).then_some(Self { version: READER_VERSION, sources, title, lines })
    }

    fn is_current(&self) -> bool {
        self.version == READER_VERSION
            && self.sources.iter().all(|source| Stamp::of(&source.path).as_ref() == Some(source))
    }
}

/// The page that the cache holds under `key`, or else the one that `make` gives.
pub fn cached(key: &str, make: impl FnOnce() -> Option<Stored>) -> Option<Page> {
    let name: String = Sha256::digest(key)[..12].iter().map(|byte| format!("{byte:02x}")).collect();
    let dir = paths::cache_dir().ok().map(|dir| dir.join("manual"));
    let file = dir.as_ref().map(|dir| dir.join(name));
    let bytes = file.as_ref().and_then(|file| fs::read_if_present(file, LARGEST_MB * 4).ok()?);
    let stored = bytes.and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
    let stored = stored.filter(Stored::is_current).or_else(|| {
        let fresh = make()?;
        if let (Some(dir), Some(file), Ok(json)) = (&dir, &file, serde_json::to_vec(&fresh)) {
            // With no cache, the next run is only slower.
            let _ = fs::create_private_dirs(dir).and_then(|()| fs::write_state(file, &json));
        }
        Some(fresh)
    })?;
    Some(Page::new(stored.title, stored.lines))
}

pub fn load(file: &Path) -> Option<Page> {
    cached(&file.to_string_lossy(), || {
        let mut real = file.canonicalize().ok()?;
        for _ in 0..MOST_REDIRECTS {
            let text = String::from_utf8_lossy(&decompressed(&real).ok()?).into_owned();
            let Some(target) = roff::redirect(&text) else {
                return Stored::new(title(&real), roff::read(&text), &[file, &real]);
            };
            let folder = real.parent()?;
            let places = [folder.parent()?.join(target), folder.join(target)];
            real = places.iter().find_map(|place| locate::compressed(place))?;
        }
        None
    })
}

/// `ls(1)` for `ls.1.gz`.
fn title(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let plain = [".gz", ".zst", ".xz", ".bz2"].iter().find_map(|ending| name.strip_suffix(ending));
    let plain = plain.unwrap_or(&name);
    plain.rsplit_once('.').map_or(plain.to_owned(), |(name, section)| format!("{name}({section})"))
}

fn decompressed(path: &Path) -> io::Result<Vec<u8>> {
    // A small file can unpack to any size.
    let (mut plain, limit) = (Vec::new(), LARGEST_MB << 20);
    let length = fs::unpacked(fs::open_regular(path)?)?.take(limit + 1).read_to_end(&mut plain)?;
    if length as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(plain) }
}
