//! The tools that only look: `read_file`, `list_dir`, `grep` and `glob`.

use std::io;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;
use regex::Regex;

use super::ignores::Ignores;
use super::root::Root;
use super::{Action, Arguments, RESULT_LIMIT};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::interrupt::TICK;
use crate::os::private_files::{is_private, leads_to_private};
use crate::os::{fs, paths};
use crate::text::blocks::Blocks;
use crate::text::clip::{self, HeadAndTail};
use crate::text::secrets::{self, Masker};
use crate::text::{self};

const MAX_GREP_HITS: usize = 100;
const MAX_GLOB_HITS: usize = 200;
const MAX_LISTED: usize = 100_000;
const LONGEST_HIT: usize = 300;
const SKIPPED_DIRS: [&str; 2] = [".git", ".venv"];

pub struct Lookup {
    root: Root,
    query: Query,
    /// The private file or folder whose content is asked for.
    pub private: Option<String>,
}

enum Query {
    File { path: PathBuf, lines: RangeInclusive<usize> },
    Folder(PathBuf),
    Grep { pattern: Regex, path: PathBuf },
    Glob(Glob),
}

struct Glob {
    pattern: GlobMatcher,
    start: PathBuf,
    depth: Option<usize>,
    only_folders: bool,
}

impl Lookup {
    pub(super) fn file(root: &Root, arguments: &Arguments) -> Result<Action> {
        let path = root.resolve(arguments.text("path")?)?;
        let first = arguments.line_number("start_line")?.unwrap_or(1);
        let last = arguments.line_number("end_line")?.filter(|end| *end > 0).unwrap_or(usize::MAX);
        Self::action(Query::File { path, lines: first..=last }, root, arguments)
    }

    pub(super) fn folder(root: &Root, arguments: &Arguments) -> Result<Action> {
        let path = root.resolve(arguments.optional_text("path").unwrap_or_default())?;
        Self::action(Query::Folder(path), root, arguments)
    }

    pub(super) fn grep(root: &Root, arguments: &Arguments) -> Result<Action> {
        let pattern =
            Regex::new(&arguments.text("pattern")?).map_err(|e| Error::failed(e.to_string()))?;
        let path = root.resolve(arguments.optional_text("path").unwrap_or_default())?;
        Self::action(Query::Grep { pattern, path }, root, arguments)
    }

    pub(super) fn glob(root: &Root, arguments: &Arguments) -> Result<Action> {
        Self::action(glob_query(root, &arguments.text("pattern")?)?, root, arguments)
    }

    fn action(query: Query, root: &Root, arguments: &Arguments) -> Result<Action> {
        let reads_content = matches!(query, Query::File { .. } | Query::Grep { .. });
        let written = root
            .path()
            .join(paths::expand_home(&arguments.optional_text("path").unwrap_or_default()));
        let private = (reads_content && written.exists() && leads_to_private(&written))
            .then(|| root.relative(&written).display().to_string());
        Ok(Action::Look(super::Query::Files(Self { root: root.clone(), query, private })))
    }

    /// Works on another thread, so that a stalled mount or a huge tree cannot outlast the time
    /// limit or Ctrl-C.
    pub(super) fn perform(
        self,
        masker: &Masker,
        limit: Duration,
        observer: &dyn Observer,
    ) -> Result<String> {
        let abandoned = Arc::new(AtomicBool::new(false));
        let search = Search {
            root: self.root,
            masker: masker.clone(),
            takes_private: self.private.is_some(),
            abandoned: Arc::clone(&abandoned),
        };
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(search.answer(&self.query)));
        let started = Instant::now();
        observer.waiting("reading");
        let wait = || loop {
            match receiver.recv_timeout(TICK) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if started.elapsed() < limit => observer.pulse()?,
                Err(_) => return Err(Error::failed(format!("no result within {limit:?}"))),
            }
        };
        let result = wait();
        abandoned.store(true, Ordering::Relaxed);
        result
    }
}

/// Splits a pattern into the folder that it plainly names and the wildcards below it.
fn glob_query(root: &Root, pattern: &str) -> Result<Query> {
    let components: Vec<_> = Path::new(pattern).components().collect();
    let is_wild =
        |part: &Component<'_>| part.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
    let plain = components.iter().position(is_wild).unwrap_or(components.len().saturating_sub(1));
    let (folder, below) = components.split_at(plain);
    let wildcards = below.iter().collect::<PathBuf>().to_string_lossy().into_owned();
    if wildcards.split(['/', '{', ',', '}']).any(|part| part == "..") || wildcards.starts_with('/')
    {
        return Err(root.outside(Path::new(pattern)));
    }
    let glob = GlobBuilder::new(&wildcards).literal_separator(true).build();
    Ok(Query::Glob(Glob {
        pattern: glob.map_err(|error| Error::failed(error.to_string()))?.compile_matcher(),
        start: root.resolve(folder.iter().collect::<PathBuf>())?,
        depth: (!wildcards.contains("**")).then_some(below.len()),
        only_folders: pattern.ends_with('/'),
    }))
}

struct Search {
    root: Root,
    masker: Masker,
    /// The user has agreed to a private place.
    takes_private: bool,
    abandoned: Arc<AtomicBool>,
}

impl Search {
    fn answer(&self, query: &Query) -> Result<String> {
        let failed = |path: &Path, error| Error::io("read", self.root.relative(path), &error);
        let text = match query {
            Query::File { path, lines } => self.file(path, lines).map_err(|e| failed(path, e))?,
            Query::Folder(path) => self.folder(path).map_err(|e| failed(path, e))?,
            Query::Grep { pattern, path } => {
                self.grep(pattern, path).map_err(|e| failed(path, e))?
            }
            Query::Glob(glob) => self.glob(glob),
        };
        Ok(clip::to_bytes(&self.masker.mask_keys(&text), RESULT_LIMIT).into_owned())
    }

    /// Calls `visit` with each line of a text file, masked, and its number. Masking is slow, so a block
    /// is passed over unless `is_wanted`, by the numbers of its lines and its text. Returns the last number.
    fn lines(
        &self,
        path: &Path,
        is_wanted: impl Fn(RangeInclusive<usize>, &str) -> bool,
        mut visit: impl FnMut(usize, &str) -> ControlFlow<()>,
    ) -> io::Result<usize> {
        let (mut number, mut last, mut previous) = (1, 0, String::new());
        for block in Blocks::new(fs::open_regular(path)?) {
            let block = String::from_utf8_lossy(&block?).into_owned();
            if last == 0 && block[..block.floor_char_boundary(8 << 10)].contains('\0') {
                return Err(io::Error::other("it is a binary file"));
            }
            let next = number + block.matches('\n').count();
            last = next - usize::from(block.ends_with('\n'));
            if is_wanted(number..=last, &block) {
                let text = [secrets::within_reach(&previous), &block].concat();
                let masked = self.masker.mask_part(&text, text.len() - block.len()..text.len());
                let mut lines = (number..).zip(masked.split_inclusive('\n'));
                if lines.try_for_each(|(number, line)| visit(number, line)).is_break() {
                    break;
                }
            }
            if self.abandoned.load(Ordering::Relaxed) {
                break;
            }
            (number, previous) = (next, block);
        }
        Ok(last)
    }

    fn file(&self, path: &Path, wanted: &RangeInclusive<usize>) -> io::Result<String> {
        let mut kept = HeadAndTail::new(4 * RESULT_LIMIT);
        if wanted.is_empty() {
            return Err(io::Error::other("start_line is after end_line"));
        }
        let is_wanted = |lines: RangeInclusive<usize>, _: &str| lines.end() >= wanted.start();
        let last = self.lines(path, is_wanted, |number, line| {
            if number > *wanted.end() {
                return ControlFlow::Break(());
            } else if wanted.contains(&number) {
                kept.push(line.as_bytes());
            }
            ControlFlow::Continue(())
        })?;
        let last = last.min(*wanted.end());
        let first = (*wanted.start()).max(1);
        if kept.total() == 0 {
            return Ok(if last == 0 {
                "(empty file)".into()
            } else {
                format!("(no such lines; it ends at {last})")
            });
        }
        let excerpt = kept.into_excerpt();
        if excerpt.fits(RESULT_LIMIT) {
            return Ok(excerpt.fit(RESULT_LIMIT));
        }
        let note = format!(
            "\n[This is lines {first} to {last}, cut. Use start_line and end_line for the rest.]"
        );
        Ok(excerpt.fit(RESULT_LIMIT - note.len()) + &note)
    }

    fn folder(&self, path: &Path) -> io::Result<String> {
        let entries = std::fs::read_dir(path)?.flatten().take(MAX_LISTED);
        let mut names: Vec<_> = entries.map(|entry| self.name(&entry.path(), path)).collect();
        names.sort();
        Ok(if names.is_empty() { "(empty folder)".to_owned() } else { names.join("\n") })
    }

    /// A path as seen from `base`, with a slash if it is a folder that the tools can enter.
    fn name(&self, path: &Path, base: &Path) -> String {
        let is_folder = path.is_dir() && (!path.is_symlink() || self.root.resolve(path).is_ok());
        format!(
            "{}{}",
            path.strip_prefix(base).unwrap_or(path).display(),
            if is_folder { "/" } else { "" }
        )
    }

    /// Everything below `start`, in order. Symlinks are listed and never followed.
    fn walk(
        &self,
        start: &Path,
        honour_ignores: bool,
        depth: Option<usize>,
    ) -> impl Iterator<Item = ignore::DirEntry> {
        let mut builder = WalkBuilder::new(start);
        builder.standard_filters(false).max_depth(depth);
        let ignores = honour_ignores.then(|| Mutex::new(Ignores::new(self.root.path())));
        builder.filter_entry(move |entry| {
            let is_dir = entry.file_type().is_some_and(|kind| kind.is_dir());
            let ignores = ignores.as_ref().and_then(|ignores| ignores.lock().ok());
            !SKIPPED_DIRS.iter().any(|name| entry.file_name() == *name)
                && !ignores.is_some_and(|mut ignores| ignores.excludes(entry.path(), is_dir))
        });
        let entries = builder.sort_by_file_name(Ord::cmp).build().flatten();
        entries.take_while(|_| !self.abandoned.load(Ordering::Relaxed))
    }

    fn grep(&self, pattern: &Regex, start: &Path) -> io::Result<String> {
        if !start.metadata()?.is_dir() {
            fs::open_regular(start)?;
        }
        let (mut hits, mut skipped) = (Vec::new(), Vec::new());
        for entry in self
            .walk(start, true, None)
            .filter(|e| e.file_type().is_some_and(|kind| kind.is_file()))
        {
            let name = self.root.relative(entry.path()).display();
            if !self.takes_private && is_private(entry.path()) {
                skipped.push(name.to_string());
                continue;
            }
            let has_a_match = |_, block: &str| block.lines().any(|line| pattern.is_match(line));
            // Binary and unreadable files are passed over. Matching the masked line keeps a pattern
            // from guessing at a secret.
            let _ = self.lines(entry.path(), has_a_match, |number, line| {
                if let Some(shown) = around_match(pattern, line.trim_end_matches(['\n', '\r'])) {
                    hits.push(format!("{name}:{number}:{shown}"));
                }
                if hits.len() > MAX_GREP_HITS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            if hits.len() > MAX_GREP_HITS {
                break;
            }
        }
        let note = skipped.first().map(|first| {
            format!(
                "\n[{} not searched, such as {first}]",
                text::count(skipped.len(), "private file")
            )
        });
        Ok(hit_list(hits, MAX_GREP_HITS) + &note.unwrap_or_default())
    }

    fn glob(&self, Glob { pattern, start, depth, only_folders }: &Glob) -> String {
        let found = self.walk(start, false, *depth).filter(|entry| {
            let matches =
                entry.path().strip_prefix(start).is_ok_and(|below| pattern.is_match(below));
            let stays_inside =
                || !entry.path_is_symlink() || self.root.resolve(entry.path()).is_ok();
            entry.depth() > 0
                && matches
                && stays_inside()
                && (!only_folders || entry.path().is_dir())
        });
        let names =
            found.take(MAX_GLOB_HITS + 1).map(|entry| self.name(entry.path(), self.root.path()));
        hit_list(names.collect(), MAX_GLOB_HITS)
    }
}

/// The part of a line that holds its first match, if it has one.
fn around_match(pattern: &Regex, line: &str) -> Option<String> {
    let at = pattern.find(line)?.start();
    let start =
        if at < LONGEST_HIT / 2 { 0 } else { line.floor_char_boundary(at - LONGEST_HIT / 3) };
    Some(format!("{}{}", if start > 0 { "…" } else { "" }, clip::line(&line[start..], LONGEST_HIT)))
}

fn hit_list(mut hits: Vec<String>, most: usize) -> String {
    if hits.len() > most {
        hits.truncate(most);
        hits.push(format!("[stopped at {most} hits; there are more]"));
    }
    if hits.is_empty() { "(no matches)".to_owned() } else { hits.join("\n") }
}
