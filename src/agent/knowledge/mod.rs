//! Knowledge bases: folders of text, and the passages in them that best match a question.

mod index;
mod passages;
mod segment;

use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use index::Index;
use segment::{Builder, FileKey, Place};

use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::{fs, paths, private_files};
use crate::text::secrets::{Masker, REACH};
use crate::text::terms::{self, Reader};
use crate::text::{self};

/// Raise it when the cutting, the terms or the index's format change.
const INDEX_VERSION: u32 = 3;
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

    /// Its files in order, and their keys.
    fn survey(&self, observer: &dyn Observer) -> Result<(Vec<PathBuf>, Vec<FileKey>)> {
        let (mut files, version) = (Vec::new(), terms::hash((INDEX_VERSION, terms::TABLE)));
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
                let state = (found.len(), found.mtime(), found.ctime(), found.ctime_nsec());
                let key = terms::hash((version, entry.path().as_os_str(), state));
                files.push((entry.into_path(), key));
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
        Ok(files.into_iter().unzip())
    }

    /// A file's path from the base's own name on.
    fn label<'a>(&self, file: &'a Path) -> &'a Path {
        self.root.parent().and_then(|parent| file.strip_prefix(parent).ok()).unwrap_or(file)
    }

    /// Brings it up to date first.
    fn index(&self, files: &[PathBuf], keys: &[FileKey], observer: &dyn Observer) -> Result<Index> {
        let dir = paths::cache_dir().ok().map(|dir| dir.join("kb"));
        let dir = dir.filter(|dir| fs::create_private_dirs(dir).is_ok());
        let own = format!("{:016x}", terms::hash(&self.root));
        let saved = dir.iter().flat_map(|dir| dir.read_dir()).flatten().flatten();
        let saved = saved.filter(|it| it.file_name().to_string_lossy().starts_with(&own));
        let mut index = Index::open(saved.map(|it| it.path()).collect(), keys);
        let changed: Vec<_> =
            files.iter().zip(keys).filter(|(_, key)| index.lacks(**key)).collect();
        if changed.is_empty() {
            return Ok(index);
        }
        observer.waiting(&format!("indexing {}", self.label(&self.root).display()));
        let (mut builder, mut reader, mut unread) = (Builder::default(), Reader::new(), Vec::new());
        for (done, (path, key)) in (1..).zip(&changed) {
            if !self.add_file(path, &mut builder, &mut reader, observer)? {
                unread.push(path);
            }
            builder.end_file(**key);
            if builder.has_enough() || done == changed.len() {
                let path = dir.as_ref().map(|dir| dir.join(format!("{own}-{key:016x}-{done}")));
                let segment = std::mem::take(&mut builder).finish(path.as_deref());
                index.add(segment.map_err(|error| Error::io("index", &self.root, &error))?);
            }
        }
        if let Some(first) = unread.first() {
            observer.warn(&format!(
                "{} could not be read in full as UTF-8 text, such as {}",
                text::count(unread.len(), "file"),
                first.display()
            ));
        }
        Ok(index)
    }

    /// False if it is text that cannot be read in full.
    fn add_file(
        &self,
        path: &Path,
        builder: &mut Builder,
        reader: &mut Reader,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let bytes = match fs::read_if_present(path, LARGEST_FILE_MB) {
            Ok(Some(bytes)) if !bytes.iter().take(8000).any(|byte| *byte == 0) => bytes,
            Ok(Some(bytes)) => return Ok(encoding_rs::Encoding::for_bom(&bytes).is_none()),
            _ => return Ok(false),
        };
        let (name, mut terms) =
            (path.strip_prefix(&self.root).unwrap_or(path).with_extension(""), Vec::new());
        for cut in passages::cut(&bytes) {
            observer.pulse()?;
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
            if !builder.add(Place { first_line, start, length }, &mut terms) {
                return Err(Error::failed(format!("{} is too large to index", path.display()))
                    .hint("Name a folder that does not hold it."));
            }
        }
        Ok(str::from_utf8(&bytes).is_ok())
    }

    /// The passages that match best.
    pub fn search(
        &self,
        question: &str,
        masker: &Masker,
        observer: &dyn Observer,
    ) -> Result<Vec<Passage>> {
        let (files, keys) = self.survey(observer)?;
        if files.is_empty() {
            observer.warn(&format!("the knowledge base {} has no files", self.root.display()));
        }
        let mut terms = Vec::new();
        Reader::new().terms(question, &mut terms);
        terms.truncate(MOST_TERMS);
        terms.sort_unstable();
        terms.dedup();
        let read = |(score, file, place): (f64, u32, Place)| {
            let path = files.get(file as usize)?;
            let text = masked_passage(path, place, masker)?;
            let text = text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n");
            let last_line = place.first_line as usize + text.lines().count().saturating_sub(1);
            let source = format!("{}:{}-{last_line}", self.label(path).display(), place.first_line);
            Some(Passage { source, text, score })
        };
        Ok(self
            .index(&files, &keys, observer)?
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
