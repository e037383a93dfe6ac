//! The programs that put files somewhere else: `mv`, `cp`, `ln`, `install` and `rsync`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Estimate;
use super::expanded::Expanded;
use super::tree::{Form, Node};
use crate::programs::Role;
use crate::review::preview::{Loss, programs};

const USUAL: &str = "-t|-T|-f|-i|-v|-n|-u|--update";
/// Each program's further options that change nothing of which files it takes and makes.
const FOLLOWED: [(&str, &str); 4] = [
    ("mv", ""),
    ("cp", "-r|-a|-p|-d|-P|--preserve|--no-preserve|--sparse|--reflink"),
    ("ln", "-s"),
    ("install", "-m|-o|-g|-p"),
];
const OF_RSYNC: &str = "-a|-r|-v|-z|-h|-P|-u|-c|-i|-l|-p|-t|-q|-A|-X|-x|--progress|--stats|\
    --delete|--delete-*|--exclude|--include";

/// Where `path`, which is at or below `from`, goes if that goes to `to`.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}

/// `folder` with the last part of `source`, unless that is a dot.
fn inside(folder: &Path, source: &OsStr) -> PathBuf {
    match Path::new(source).file_name() {
        Some(name) if !source.as_encoded_bytes().ends_with(b"/.") => folder.join(name),
        _ => folder.to_owned(),
    }
}

impl Estimate<'_> {
    /// Each source with the path that it gets.
    fn destinations<'a>(&self, call: &Expanded<'a>) -> Option<Vec<(&'a OsStr, PathBuf)>> {
        let mut sources = call.all_operands();
        let last = match call.files(&[Role::Receives]).pop() {
            _ if call.name() == "ln" && sources.len() == 1 && !call.has("-t") => OsStr::new("."),
            _ if call.has("-t") => call.value("-t")?,
            last => sources.pop().and(last)?,
        };
        let is_link = |path: &Path| {
            self.tree.look(path).is_some_and(|it| matches!(it.form, Form::Symlink(_)))
        };
        let (entry, folder) = (self.entry(last)?, self.target(last)?);
        let stays_out =
            call.has("-T") || (call.name() == "ln" && call.has("-n") && is_link(&entry));
        if stays_out || !self.tree.is_dir(&folder) {
            let [source] = sources[..] else { return Some(Vec::new()) };
            return Some(vec![(source, entry)]);
        }
        Some(sources.into_iter().map(|source| (source, inside(&folder, source))).collect())
    }

    pub(super) fn place(&mut self, program: &str, call: &Expanded<'_>) -> Option<()> {
        let (_, own) = FOLLOWED.iter().find(|(name, _)| *name == program)?;
        call.has_only(&format!("{USUAL}|{own}")).then_some(())?;
        let follows = program == "install" || (program == "cp" && !call.has("-r|-a|-d|-P"));
        for (source, to) in self.destinations(call)? {
            let is_symlink = program == "ln" && call.has("-s");
            let from = match is_symlink {
                true => source.into(),
                false if follows => self.target(source)?,
                false => self.entry(source)?,
            };
            let node = match is_symlink {
                true => Some(Node::new(Form::Symlink(from.clone()))),
                false => self.tree.look(&from),
            };
            let (former, has_a_place) = (self.tree.look(&to), self.tree.is_dir(to.parent()?));
            let Some(node) = node.filter(|_| has_a_place) else {
                // In a loop, the source may be there by the time that this runs again.
                if !self.script.bindings.is_empty() {
                    self.tree.stake(to, Loss::Content);
                }
                continue;
            };
            let fits = former.as_ref().is_none_or(|former| former.is_dir() == node.is_dir());
            let is_spared = former.is_some() && call.spares();
            match program {
                "cp" if !node.is_dir() || call.has("-r|-a") => {
                    self.copy(&from, &to, call.spares())?
                }
                _ if !fits || is_spared || (!is_symlink && to.starts_with(&from)) => {}
                "mv" if former.is_some_and(|it| it.is_dir())
                    && !self.tree.children(&to).is_empty() => {}
                "mv" if self.tree.move_whole(&from, &to) => {}
                "mv" => {
                    for (path, node) in self.tree.below(&from) {
                        self.tree.put(moved(&path, &from, &to)?, Some(node));
                        self.tree.put(path, None);
                    }
                }
                _ if node.is_dir() => {}
                "ln" => self.tree.put(to, Some(node)),
                _ => self.tree.put(to, Some(Node::new(Form::File(node.size())))),
            }
        }
        Some(())
    }

    fn copy(&mut self, from: &Path, to: &Path, spares: bool) -> Option<()> {
        if to.starts_with(from) {
            // It copies a part of a folder into itself before it notices.
            return (to == from).then_some(());
        }
        for (path, node) in self.tree.below(from) {
            let to = moved(&path, from, to)?;
            let former = self.tree.look(&to).map(|it| it.form);
            match (node.form, former) {
                _ if !self.tree.is_dir(to.parent()?) => {}
                (Form::Folder, Some(Form::Folder)) => self.tree.stake(to, Loss::Attributes),
                // Versions differ on whether it goes in.
                (Form::Folder, Some(Form::Symlink(_))) | (Form::Other, _) => return None,
                (Form::Folder, Some(_)) | (_, Some(Form::Folder)) => {}
                (_, Some(_)) if spares => {}
                // It writes through a symlink that is in its way, or with -f replaces one that it cannot.
                (Form::File(size), Some(Form::Symlink(_))) => {
                    self.tree.write(self.target(to.as_ref())?, size)?;
                    self.tree.stake(to, Loss::Name);
                }
                (Form::File(size), _) => self.tree.write(to, size)?,
                (form, _) => self.tree.put(to, Some(Node::new(form))),
            }
        }
        Some(())
    }

    /// What its filters leave out is taken to change as well.
    pub(super) fn rsync(&mut self, call: &Expanded<'_>) -> Option<()> {
        let mut sources = call.all_operands();
        let last = sources.pop().filter(|_| call.has_only(OF_RSYNC))?;
        let (folder, ends_open) =
            (self.target(last)?, |it: &OsStr| it.as_encoded_bytes().ends_with(b"/"));
        for source in &sources {
            let from =
                self.entry(source).filter(|_| !programs::is_remote(&source.to_string_lossy()))?;
            let is_dir = self.tree.is_dir(&from);
            let goes_in =
                is_dir || sources.len() > 1 || ends_open(last) || self.tree.is_dir(&folder);
            let to = match goes_in {
                true if ends_open(source) => folder.clone(),
                true => inside(&folder, source),
                false => self.entry(last)?,
            };
            if to.starts_with(&from) || from.starts_with(&to) {
                return None;
            } else if goes_in {
                self.tree.make_dirs(&folder);
            }
            let mut wanted = HashSet::new();
            for (path, node) in self.tree.below(&from) {
                let to = moved(&path, &from, &to)?;
                wanted.insert(to.clone());
                let former = self.tree.look(&to);
                let is_current = former.is_some_and(|it| {
                    it.form == node.form
                        && (it.is_dir()
                            || (it.modified.is_some()
                                && it.modified == node.modified
                                && !call.has("-c")))
                });
                if is_current {
                    self.tree.stake(to, Loss::Attributes);
                } else {
                    // It may only set the time of a file that it finds the same.
                    self.tree.stake(to.clone(), Loss::Content);
                    self.tree.remove(&to);
                    self.tree.put(to, Some(Node::new(node.form)));
                }
            }
            let extra = if is_dir && call.has("--delete|--delete-*") {
                self.tree.paths_below(&to)
            } else {
                Vec::new()
            };
            extra
                .into_iter()
                .filter(|it| !wanted.contains(it))
                .for_each(|it| self.tree.put(it, None));
        }
        Some(())
    }
}
