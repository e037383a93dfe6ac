//! The files as they would be, kept as notes over the real ones.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Instant;

use walkdir::WalkDir;

use crate::review::preview::{Change, Kind};

#[derive(Clone)]
pub struct Node {
    pub is_dir: bool,
    pub size: Option<u64>,
    /// The real file that this still is.
    origin: Option<PathBuf>,
    /// What has changed of it, short of its content.
    mark: Option<Kind>,
}

impl Node {
    pub fn new(is_dir: bool, size: Option<u64>) -> Self {
        Self { is_dir, size, origin: None, mark: None }
    }

    fn real(path: &Path, found: &Metadata) -> Self {
        let size = found.is_file().then_some(found.len());
        Self { origin: Some(path.to_owned()), ..Self::new(found.is_dir(), size) }
    }
}

pub struct Tree {
    /// `None` for what is gone.
    notes: BTreeMap<PathBuf, Option<Node>>,
    deadline: Instant,
    /// A walk ran out of time, since this was last asked.
    was_cut: bool,
}

impl Tree {
    pub fn new(deadline: Instant) -> Self {
        Self { notes: BTreeMap::new(), deadline, was_cut: false }
    }

    pub fn look(&self, path: &Path) -> Option<Node> {
        match self.notes.get(path) {
            Some(note) => note.clone(),
            None => Some(Node::real(path, &path.symlink_metadata().ok()?)),
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.look(path).is_some_and(|node| node.is_dir)
    }

    /// `path` and all that is below it, each folder before what it holds.
    pub fn below(&mut self, path: &Path) -> Vec<(PathBuf, Node)> {
        let mut found = BTreeMap::new();
        for entry in WalkDir::new(path).follow_root_links(false).into_iter().flatten() {
            if Instant::now() > self.deadline && entry.depth() > 0 {
                self.was_cut = true;
                break;
            }
            let node = entry.metadata().ok().map(|real| Node::real(entry.path(), &real));
            found.insert(entry.into_path(), node);
        }
        let noted = self.notes.range(path.to_owned()..).take_while(|(it, _)| it.starts_with(path));
        found.extend(noted.map(|(path, note)| (path.clone(), note.clone())));
        found.into_iter().filter_map(|(path, node)| Some((path, node?))).collect()
    }

    /// `None` if a walk was cut short.
    pub fn whole(&mut self) -> Option<()> {
        (!std::mem::take(&mut self.was_cut)).then_some(())
    }

    pub fn put(&mut self, path: PathBuf, node: Option<Node>) {
        self.notes.insert(path, node);
    }

    pub fn remove(&mut self, path: &Path) {
        self.below(path).into_iter().for_each(|(path, _)| self.put(path, None));
    }

    /// `None` for a device or a FIFO, where a write is no change to a file.
    pub fn write(&mut self, path: PathBuf, size: Option<u64>) -> Option<()> {
        if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return None;
        } else if !self.is_dir(&path) {
            self.put(path, Some(Node::new(false, size)));
        }
        Some(())
    }

    pub fn make_dirs(&mut self, path: &Path) {
        let missing = path.ancestors().take_while(|dir| self.look(dir).is_none());
        for dir in missing.collect::<Vec<_>>() {
            self.put(dir.to_owned(), Some(Node::new(true, None)));
        }
    }

    pub fn mark(&mut self, path: PathBuf, node: Node, kind: Kind) {
        let mark = node.mark.clone().filter(|mark| *mark == Kind::Mode).or(Some(kind));
        self.put(path, Some(Node { mark, ..node }));
    }

    pub fn into_changes(self) -> Vec<Change> {
        let is_gone = |path: &&PathBuf| matches!(self.notes.get(*path), Some(None));
        let sources: HashSet<_> =
            self.notes.values().flatten().filter_map(|it| it.origin.as_ref()).collect();
        let change = |(path, note): (&PathBuf, &Option<Node>)| {
            let real = path.symlink_metadata().ok();
            let was_dir = real.as_ref().is_some_and(Metadata::is_dir);
            let kind = match (note, &real) {
                (None, Some(_)) if !sources.contains(path) => Kind::Deleted,
                (None, _) => return None,
                (Some(node), _) if node.origin.as_ref() == Some(path) => node.mark.clone()?,
                (Some(Node { origin: Some(origin), .. }), _) if is_gone(&origin) => {
                    Kind::Renamed(origin.clone())
                }
                (Some(_), None) => Kind::Created,
                (Some(node), Some(_)) if node.is_dir && was_dir => return None,
                (Some(_), Some(_)) => Kind::Modified,
            };
            let loses = !was_dir && !kind.keeps_content();
            Some(Change {
                is_dir: note.as_ref().map_or(was_dir, |node| node.is_dir),
                lost: real.filter(|_| loses).map(|real| real.len()),
                size: note.as_ref().and_then(|node| node.size),
                ..Change::estimated(path.clone(), kind)
            })
        };
        self.notes.iter().filter_map(change).collect()
    }
}
