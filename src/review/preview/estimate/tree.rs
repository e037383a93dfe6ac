//! The files as they would be, kept as notes over the real ones.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Instant, SystemTime};

use walkdir::WalkDir;

use crate::review::preview::{Change, Kind, Loss, Report};

const MOST_SYMLINKS: usize = 40;
/// Well past what undo can hold.
const MOST_NOTES: usize = 500_000;
/// A folder with more than this in it moves as one thing.
const MOST_MOVED_SINGLY: usize = 1000;

#[derive(Clone, PartialEq)]
pub enum Form {
    /// With its size, if that is known.
    File(Option<u64>),
    Folder,
    Symlink(PathBuf),
    /// A FIFO, a socket or a device.
    Other,
}

#[derive(Clone)]
pub struct Node {
    pub form: Form,
    /// Known only while it is the real one's.
    pub modified: Option<SystemTime>,
    /// The real file that this still is.
    origin: Option<PathBuf>,
    /// What has changed of it, short of its content.
    mark: Option<Kind>,
}

impl Node {
    pub fn new(form: Form) -> Self {
        Self { form, modified: None, origin: None, mark: None }
    }

    fn real(path: &Path, found: &Metadata) -> io::Result<Self> {
        let form = match found.file_type() {
            kind if kind.is_file() => Form::File(Some(found.len())),
            kind if kind.is_dir() => Form::Folder,
            kind if kind.is_symlink() => Form::Symlink(fs::read_link(path)?),
            _ => Form::Other,
        };
        Ok(Self {
            origin: Some(path.to_owned()),
            modified: found.modified().ok(),
            ..Self::new(form)
        })
    }

    pub fn is_dir(&self) -> bool {
        self.form == Form::Folder
    }

    pub fn size(&self) -> Option<u64> {
        if let Form::File(size) = self.form { size } else { None }
    }
}

struct Note {
    /// The part of the command that made it.
    part: usize,
    /// `None` for what is gone.
    node: Option<Node>,
}

pub struct Tree {
    notes: BTreeMap<PathBuf, Note>,
    stakes: Vec<(PathBuf, Loss)>,
    /// The real files whose mode, owner or time was changed, under any name.
    marked: Vec<PathBuf>,
    /// Both ends of each folder that was moved as one thing, with no notes on what it holds.
    closed: Vec<PathBuf>,
    deadline: Instant,
    /// The part that is being followed.
    pub part: usize,
    pub moves_whole: bool,
    /// The command may get into a folder that we cannot.
    pub may_open: bool,
    /// A part has met what an earlier one did, so it matters whether that one works.
    pub depends: Cell<bool>,
    pub has_met_a_closed_folder: Cell<bool>,
    /// Something could not be seen, since this was last asked.
    is_blind: Cell<bool>,
}

impl Tree {
    pub fn new(deadline: Instant, moves_whole: bool) -> Self {
        let (notes, stakes, marked, closed) = Default::default();
        let (depends, has_met_a_closed_folder, is_blind) = Default::default();
        Self {
            notes,
            stakes,
            marked,
            closed,
            deadline,
            part: 0,
            moves_whole,
            may_open: false,
            depends,
            has_met_a_closed_folder,
            is_blind,
        }
    }

    /// `None` if something could not be seen.
    pub fn saw_all(&self) -> Option<()> {
        (!self.is_blind.take()).then_some(())
    }

    pub fn is_out_of_time(&self) -> bool {
        let is_over = Instant::now() > self.deadline || self.notes.len() > MOST_NOTES;
        self.is_blind.update(|was| was || is_over);
        is_over
    }

    /// What is not there, or is as closed to the command as to us, is no failure to see.
    fn seen<T>(&self, outcome: io::Result<T>) -> Option<T> {
        let is_blind = outcome.as_ref().is_err_and(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => false,
            io::ErrorKind::PermissionDenied => self.may_open,
            _ => true,
        });
        self.is_blind.update(|was| was || is_blind);
        outcome.ok()
    }

    fn heed<'a>(&self, path: &Path, note: &'a Note) -> Option<&'a Node> {
        self.depends.update(|did| did || note.part < self.part);
        self.has_met_a_closed_folder.update(|had| had || self.closed.iter().any(|it| it == path));
        note.node.as_ref()
    }

    /// Whether what the disk has in this folder is still in it.
    fn shows_through(&self, folder: &Path) -> bool {
        self.notes.get(folder).is_none_or(|note| {
            self.heed(folder, note).is_some_and(|node| node.origin.as_deref() == Some(folder))
        })
    }

    /// `path` has no symlink above its last part.
    pub fn look(&self, path: &Path) -> Option<Node> {
        match self.notes.get(path) {
            Some(note) => self.heed(path, note).cloned(),
            None if !path.parent().is_none_or(|folder| self.shows_through(folder)) => None,
            None => self.seen(path.symlink_metadata().and_then(|found| Node::real(path, &found))),
        }
    }

    /// Whether nothing at or below `top` has been changed.
    pub fn is_untouched(&self, top: &Path) -> bool {
        self.notes.range(top.to_owned()..).next().is_none_or(|(path, _)| !path.starts_with(top))
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.look(path).is_some_and(|node| node.is_dir())
    }

    /// Where `written` leads from `folder`. Its last part is followed only if it `follows`.
    pub fn resolve(&self, folder: &Path, written: &Path, follows: bool) -> Option<PathBuf> {
        // A shell goes with its folder, wherever that is moved.
        if self.notes.get(folder).is_some_and(|note| self.heed(folder, note).is_none()) {
            return None;
        }
        let (mut resolved, mut remaining) = (folder.to_owned(), written.to_owned());
        for _ in 0..MOST_SYMLINKS {
            let mut parts = remaining.components();
            remaining = loop {
                match parts.next() {
                    None => return Some(resolved),
                    Some(Component::CurDir) => {}
                    Some(Component::ParentDir) => _ = resolved.pop(),
                    Some(part) => {
                        resolved.push(part);
                        let is_followed = follows || !parts.as_path().as_os_str().is_empty();
                        let node = is_followed.then(|| self.look(&resolved)).flatten();
                        if let Some(Form::Symlink(target)) = node.map(|it| it.form) {
                            resolved.pop();
                            break target.join(parts.as_path());
                        }
                    }
                }
            };
        }
        None
    }

    /// What a folder holds, each with whether it is a folder.
    pub fn children(&self, folder: &Path) -> Vec<(PathBuf, bool)> {
        let real = self.shows_through(folder).then(|| self.seen(fs::read_dir(folder))).flatten();
        let real = real.into_iter().flatten().filter_map(|entry| {
            self.seen(entry.and_then(|entry| Ok((entry.path(), entry.file_type()?.is_dir()))))
        });
        let noted = self.notes.range(folder.to_owned()..);
        let noted = noted.take_while(|(path, _)| path.starts_with(folder));
        let noted: BTreeMap<_, _> = noted.filter(|(it, _)| it.parent() == Some(folder)).collect();
        let mut children: Vec<_> = real.filter(|(path, _)| !noted.contains_key(path)).collect();
        let present =
            |(path, note): (&PathBuf, _)| Some((path.clone(), self.heed(path, note)?.is_dir()));
        children.extend(noted.into_iter().filter_map(present));
        children
    }

    /// `top` and all that is below it, each folder before what it holds.
    pub fn paths_below(&self, top: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut pending =
            Vec::from_iter(self.look(top).map(|node| (top.to_owned(), node.is_dir())));
        while let Some((path, is_dir)) = pending.pop() {
            if is_dir && !self.is_out_of_time() {
                pending.extend(self.children(&path));
            }
            found.push(path);
        }
        found
    }

    pub fn below(&self, top: &Path) -> Vec<(PathBuf, Node)> {
        let paths = self.paths_below(top).into_iter().take_while(|_| !self.is_out_of_time());
        paths.filter_map(|path| self.look(&path).map(|node| (path, node))).collect()
    }

    /// Notes what a path may lose, though no change to it is foreseen.
    pub fn stake(&mut self, path: PathBuf, loss: Loss) {
        self.stakes.push((path, loss));
    }

    pub fn put(&mut self, path: PathBuf, node: Option<Node>) {
        let (part, arrives) = (self.part, node.as_ref().and_then(|it| it.origin.clone()));
        let former = self.notes.insert(path, Note { part, node }).and_then(|note| note.node);
        // Of two files that get one name, the order decides which is lost.
        if let Some((one, other)) = former.and_then(|it| it.origin).zip(arrives)
            && one != other
        {
            self.stakes.extend([one, other].map(|path| (path, Loss::Name)));
        }
    }

    pub fn remove(&mut self, path: &Path) {
        self.paths_below(path).into_iter().for_each(|path| self.put(path, None));
    }

    /// Moves a large folder as the one rename that it is, if that is all there is to it.
    pub fn move_whole(&mut self, from: &Path, to: &Path) -> bool {
        let device = |path: &Path| path.ancestors().find_map(|it| Some(it.metadata().ok()?.dev()));
        let is_plain = self.moves_whole
            && self.is_dir(from)
            && self.is_untouched(from)
            && self.look(to).is_none()
            && to.symlink_metadata().is_err()
            && device(from) == device(to)
            && WalkDir::new(from).into_iter().nth(MOST_MOVED_SINGLY).is_some();
        if is_plain {
            self.put(to.to_owned(), self.look(from));
            self.put(from.to_owned(), None);
            self.closed.extend([from, to].map(Path::to_owned));
        }
        is_plain
    }

    /// Writes into a file. `None` for a device or a FIFO, where that is no change to a file.
    pub fn write(&mut self, path: PathBuf, size: Option<u64>) -> Option<()> {
        match self.look(&path) {
            Some(Node { form: Form::Other, .. }) => return None,
            Some(Node { form: Form::Folder, .. }) => return Some(()),
            Some(node) => self.stakes.extend(node.origin.map(|real| (real, Loss::Content))),
            None if !self.is_dir(path.parent()?) => return Some(()),
            None => {}
        }
        self.put(path, Some(Node::new(Form::File(size))));
        Some(())
    }

    pub fn make_dirs(&mut self, path: &Path) {
        let missing = path.ancestors().take_while(|dir| self.look(dir).is_none());
        for dir in missing.collect::<Vec<_>>() {
            self.put(dir.to_owned(), Some(Node::new(Form::Folder)));
        }
    }

    pub fn mark(&mut self, path: PathBuf, node: Node, kind: Kind) {
        self.marked.extend(node.origin.clone());
        let modified = node.modified.filter(|_| kind != Kind::Times);
        let mark = node.mark.clone().filter(|mark| *mark == Kind::Mode).or(Some(kind));
        self.put(path, Some(Node { mark, modified, ..node }));
    }

    pub fn into_report(self) -> Report {
        let node_at = |path: &Path| self.notes.get(path).map(|note| note.node.as_ref());
        let is_gone = |path: &Path| matches!(node_at(path), Some(None));
        let nodes = self.notes.values().filter_map(|note| note.node.as_ref());
        let mut sources: HashSet<_> = nodes.filter_map(|it| it.origin.as_ref()).collect();
        sources.retain(|source| is_gone(source));
        let mut unclaimed = sources.clone();
        let mut report = Report { is_by_words: true, ..Report::default() };
        for (path, Note { node, .. }) in &self.notes {
            // Below a symlink that has gone, the disk shows what that led to.
            let is_real = |_: &Metadata| node.is_none() || has_no_symlink_above(path, &self.notes);
            let real = path.symlink_metadata().ok().filter(is_real);
            let was_dir = real.as_ref().is_some_and(Metadata::is_dir);
            let kind = match (node, &real) {
                (None, _) if sources.contains(path) => continue,
                (None, Some(_)) => Some(Kind::Deleted),
                (None, None) => None,
                (Some(node), _) if node.origin.as_ref() == Some(path) => node.mark.clone(),
                (Some(Node { origin: Some(origin), .. }), _) if unclaimed.remove(origin) => {
                    Some(Kind::Renamed(origin.clone()))
                }
                (Some(_), None) => Some(Kind::Created),
                (Some(node), Some(_)) if node.is_dir() && was_dir => None,
                (Some(_), Some(_)) => Some(Kind::Modified),
            };
            let Some(kind) = kind else {
                report.stake(path.clone(), Loss::Name);
                continue;
            };
            let loses = !was_dir && !kind.keeps_content();
            report.changes.push(Change {
                is_dir: node.as_ref().map_or(was_dir, Node::is_dir),
                is_whole: self.closed.contains(path),
                lost: real.filter(|_| loses).map(|real| real.len()),
                size: node.as_ref().and_then(Node::size),
                ..Change::estimated(path.clone(), kind)
            });
        }
        for real in &self.marked {
            let node = node_at(real).flatten();
            if node.is_none_or(|node| node.origin.as_ref() != Some(real) || node.mark.is_none()) {
                report.stake(real.clone(), Loss::Content);
            }
        }
        self.stakes.into_iter().for_each(|(path, loss)| report.stake(path, loss));
        report
    }
}

fn has_no_symlink_above(path: &Path, notes: &BTreeMap<PathBuf, Note>) -> bool {
    let is_new = |dir: &&Path| {
        notes.get(*dir).is_some_and(|note| {
            note.node.as_ref().is_none_or(|node| node.origin.as_deref() != Some(dir))
        })
    };
    !path.ancestors().skip(1).take_while(is_new).any(Path::is_symlink)
}
