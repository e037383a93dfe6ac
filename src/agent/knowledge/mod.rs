//! Knowledge bases: folders of text, and the passages in them that best match a question.

mod index;
mod passages;

use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use index::{Builder, Index, Place};

use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::{fs, paths, private_files};
use crate::text::secrets::{Masker, REACH};
use crate::text::terms::{self, Reader};
use crate::text::{self};

/// Raise it when the cutting, the terms or the index's format change.
const INDEX_VERSION: u32 = 2;
const LARGEST_FILE_MB: u64 = 256;
const MOST_FILES: usize = 200_000;
const MOST_SENT: usize = 5;
const MOST_TERMS: usize = 200;
/// A passage must score this share of what the best one does.
const ENOUGH: f64 = 0.4;

pub struct Passage {
    /// Such as `runbooks/db.md:12-30`.
    pub source: String,
    pub text: String,
    score: f64,
}

pub struct Base {
    pub root: PathBuf,
}

fn named_dir() -> Result<PathBuf> {
    Ok(paths::config_dir()?.join("kb"))
}

/// Those in the config folder.
pub fn names() -> Vec<String> {
    named_dir().map(|dir| fs::names_in(&dir, "")).unwrap_or_default()
}

impl Base {
    /// A name in the config folder, or else a path.
    pub fn find(name: &str) -> Result<Self> {
        let known = names();
        let is_named = known.iter().any(|known| known == name);
        let root = if is_named { named_dir()?.join(name) } else { paths::expand_home(name) };
        let missing = |_| {
            let hint = match text::nearest(name, known.iter().map(String::as_str)) {
                Some(near) => format!("Did you mean `{near}`?"),
                None => format!(
                    "Give a folder's path, or the name of one in {}.",
                    named_dir().unwrap_or_default().display()
                ),
            };
            Error::failed(format!("there is no knowledge base `{name}`")).hint(hint)
        };
        root.canonicalize().map(|root| Self { root }).map_err(missing)
    }

    /// How to name it in a transcript, which may be resumed from any folder.
    pub fn lasting_name(name: &str) -> Result<String> {
        let root = Self::find(name)?.root;
        Ok(if names().iter().any(|known| known == name) {
            name.to_owned()
        } else {
            root.to_string_lossy().into_owned()
        })
    }

    /// Its files in order, and a number that changes when any of them does.
    fn survey(&self, observer: &dyn Observer) -> Result<(Vec<PathBuf>, u64)> {
        let mut files = Vec::new();
        // Only its own ignore files count: a home folder that is kept in git ignores everything.
        let walk = ignore::WalkBuilder::new(&self.root)
            .parents(false)
            .git_global(false)
            .require_git(false)
            .build();
        for entry in walk.flatten() {
            observer.pulse()?;
            let is_open = !private_files::has_private_name(entry.path());
            if let Some(found) = entry.metadata().ok().filter(|found| found.is_file() && is_open) {
                files.push((
                    entry.into_path(),
                    (found.len(), found.mtime(), found.ctime(), found.ctime_nsec()),
                ));
            }
            if files.len() > MOST_FILES {
                return Err(Error::failed(format!(
                    "{} has more than {MOST_FILES} files",
                    self.root.display()
                ))
                .hint("Name a folder inside it."));
            }
        }
        files.sort_unstable_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
        let fingerprint = terms::hash((INDEX_VERSION, terms::TABLE, &files));
        Ok((files.into_iter().map(|(path, _)| path).collect(), fingerprint))
    }

    /// A file's path from the base's own name on.
    fn label<'a>(&self, file: &'a Path) -> &'a Path {
        self.root.parent().and_then(|parent| file.strip_prefix(parent).ok()).unwrap_or(file)
    }

    fn index(&self, files: &[PathBuf], fingerprint: u64, observer: &dyn Observer) -> Result<Index> {
        let dir = paths::cache_dir()
            .ok()
            .map(|dir| dir.join("kb"))
            .filter(|dir| fs::create_private_dirs(dir).is_ok());
        let cache = dir.map(|dir| dir.join(format!("{:016x}", terms::hash(&self.root))));
        if let Some(index) =
            cache.as_ref().and_then(|path| Index::of(fs::open_regular(path).ok()?, fingerprint))
        {
            return Ok(index);
        }
        observer.waiting(&format!("indexing {}", self.label(&self.root).display()));
        let (mut builder, mut reader, mut unread) = (Builder::default(), Reader::new(), Vec::new());
        for (number, path) in (0..).zip(files) {
            let bytes = match fs::read_if_present(path, LARGEST_FILE_MB) {
                Ok(Some(bytes)) if !bytes.iter().take(8000).any(|byte| *byte == 0) => bytes,
                Ok(Some(bytes)) if encoding_rs::Encoding::for_bom(&bytes).is_none() => continue,
                _ => {
                    unread.push(path);
                    continue;
                }
            };
            unread.extend(str::from_utf8(&bytes).is_err().then_some(path));
            let name = path.strip_prefix(&self.root).unwrap_or(path).with_extension("");
            let mut terms = Vec::new();
            for cut in passages::cut(&bytes) {
                observer.pulse()?;
                if builder.is_full() {
                    return Err(Error::failed(format!(
                        "{} is too large to index",
                        self.root.display()
                    ))
                    .hint("Name a folder inside it."));
                }
                terms.clear();
                for part in [
                    name.as_os_str().as_encoded_bytes(),
                    &bytes[cut.heading],
                    &bytes[cut.bytes.clone()],
                ] {
                    reader.terms(&String::from_utf8_lossy(part), &mut terms);
                }
                let [first_line, start, length] =
                    [cut.first_line, cut.bytes.start, cut.bytes.len()].map(|number| number as u32);
                builder.add(Place { file: number, first_line, start, length }, &mut terms);
            }
        }
        if let Some(first) = unread.first() {
            observer.warn(&format!(
                "{} could not be read in full as UTF-8 text, such as {}",
                text::count(unread.len(), "file"),
                first.display()
            ));
        }
        builder
            .finish(fingerprint, cache.as_deref())
            .map_err(|error| Error::io("index", &self.root, &error))
    }

    /// The passages that match best. The index is made anew if any file has changed.
    pub fn search(
        &self,
        question: &str,
        masker: &Masker,
        observer: &dyn Observer,
    ) -> Result<Vec<Passage>> {
        let (files, fingerprint) = self.survey(observer)?;
        if files.is_empty() {
            observer.warn(&format!("the knowledge base {} has no files", self.root.display()));
        }
        let mut terms = Vec::new();
        Reader::new().terms(question, &mut terms);
        terms.truncate(MOST_TERMS);
        terms.sort_unstable();
        terms.dedup();
        let read = |(score, place): (f64, Place)| {
            let path = files.get(place.file as usize)?;
            let text = masked_passage(path, place, masker)?;
            let text = text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n");
            let last_line = place.first_line as usize + text.lines().count().saturating_sub(1);
            let source = format!("{}:{}-{last_line}", self.label(path).display(), place.first_line);
            Some(Passage { source, text, score })
        };
        Ok(self
            .index(&files, fingerprint, observer)?
            .best(&terms, MOST_SENT)
            .into_iter()
            .filter_map(read)
            .collect())
    }
}

/// A passage alone may not show that it is part of a key, or the value of a name above it.
fn masked_passage(path: &Path, place: Place, masker: &Masker) -> Option<String> {
    let (mut file, start) = (fs::open_regular(path).ok()?, u64::from(place.start));
    let from = file.seek(SeekFrom::Start(start.saturating_sub(REACH as u64))).ok()?;
    let mut next = |length: u64| {
        let mut bytes = Vec::new();
        file.by_ref().take(length).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let parts = [next(start - from)?, next(place.length.into())?, next(REACH as u64)?];
    Some(masker.mask_part(&parts.concat(), parts[0].len()..parts[0].len() + parts[1].len()))
}

/// The best of what several bases have found. Scores depend on a base's size, so each is measured
/// against the best of its own.
pub fn best_of(found: Vec<Vec<Passage>>) -> Vec<Passage> {
    let mut all = Vec::new();
    for passages in found {
        let best = passages.first().map_or(1.0, |passage| passage.score);
        all.extend(
            passages.into_iter().map(|passage| Passage { score: passage.score / best, ..passage }),
        );
    }
    all.retain(|passage| passage.score >= ENOUGH);
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    all.truncate(MOST_SENT);
    all
}
