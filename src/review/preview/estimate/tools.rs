//! What each of the usual file programs does with its operands.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::expanded::Expanded;
use super::tree::Node;
use super::{Estimate, find};
use crate::programs::Role;
use crate::review::preview::Kind;
use crate::text::lists;

/// Options of `cp`, `mv`, `ln` and `install` that choose names in ways that are not followed.
const RENAMING: &str = "-b|--backup|-S|--parents|--exchange";
/// All that these change is what the roles of their arguments show.
const PLAIN_WRITERS: &str =
    "tee truncate dos2unix dd sort uniq iconv base64 echo printf ls cat grep test wc stat file";
/// Programs, and the suffix that they add or take away.
const COMPRESSORS: [(&str, &str, &str); 3] =
    [("gzip", "gunzip", ".gz"), ("bzip2", "bunzip2", ".bz2"), ("xz", "unxz", ".xz")];

impl Estimate<'_> {
    pub(super) fn run(&mut self, words: &[OsString]) -> Option<()> {
        let call = Expanded::read(words);
        match call.name() {
            "cd" => self.folder = self.target(call.files(&[Role::Enters]).first()?)?,
            "rm" | "unlink" | "rmdir" => self.remove(&call)?,
            name @ ("mv" | "cp" | "ln" | "install") => self.place(name, &call)?,
            "mkdir" => {
                for folder in call.files(&[Role::Makes]) {
                    self.tree.make_dirs(&self.entry(folder)?);
                }
            }
            "touch" => self.touch(&call)?,
            "chmod" | "chown" | "chgrp" => self.change_mode(&call)?,
            "sed" | "perl" => self.edit(&call)?,
            "find" => self.find(words.get(1..)?)?,
            "git" => self.git(&call)?,
            name if lists(PLAIN_WRITERS, name) => {
                let written = call.files(&[Role::Writes, Role::Appends, Role::Edits]);
                written.into_iter().try_for_each(|file| self.write(file))?;
            }
            _ => self.compress(&call)?,
        }
        self.tree.whole()
    }

    pub(super) fn remove(&mut self, call: &Expanded<'_>) -> Option<()> {
        let program = call.name();
        let takes_empty = program == "rmdir" || call.has("-d");
        for operand in call.files(&[Role::Deletes]) {
            let path = self.entry(operand)?;
            let goes = match self.tree.is_dir(&path) {
                _ if lists(". ..", &operand.to_string_lossy()) => false,
                true => call.has("-r") || (takes_empty && self.tree.below(&path).len() == 1),
                false => program != "rmdir",
            };
            if goes {
                self.tree.remove(&path);
            }
        }
        (!call.has("-p")).then_some(())
    }

    /// Each source with the path that it gets.
    fn destinations<'a>(&self, call: &Expanded<'a>) -> Option<Vec<(&'a OsStr, PathBuf)>> {
        let last = call.files(&[Role::Receives]).pop()?;
        let mut sources = call.all_operands();
        sources.truncate(sources.len() - usize::from(!call.has("-t")));
        let folder = self.target(last)?;
        if !self.tree.is_dir(&folder) || call.has("-T") {
            let [source] = sources[..] else { return Some(Vec::new()) };
            return Some(vec![(source, self.entry(last)?)]);
        }
        let inside = |source: &OsStr| match Path::new(source).file_name() {
            Some(name) if !source.as_encoded_bytes().ends_with(b"/.") => folder.join(name),
            _ => folder.clone(),
        };
        Some(sources.into_iter().map(|source| (source, inside(source))).collect())
    }

    pub(super) fn place(&mut self, program: &str, call: &Expanded<'_>) -> Option<()> {
        let is_unusual =
            (program == "install" && call.has("-d|-D")) || (program == "ln" && call.has("-n"));
        if call.has(RENAMING) || is_unusual {
            return None;
        }
        let (copies_folders, replaces) = (call.has("-r|-a"), !call.spares());
        for (source, to) in self.destinations(call)? {
            let follows = lists("cp install", program) && !copies_folders;
            let from = if follows { self.target(source)? } else { self.entry(source)? };
            let members = match program {
                "ln" => vec![(from.clone(), Node::new(false, None))],
                _ if to.starts_with(&from) || (follows && self.tree.is_dir(&from)) => continue,
                _ => self.tree.below(&from),
            };
            for (path, node) in members {
                let to: PathBuf =
                    to.components().chain(path.strip_prefix(&from).ok()?.components()).collect();
                if !replaces && !node.is_dir && self.tree.look(&to).is_some() {
                    continue;
                }
                match program {
                    "mv" => {
                        self.tree.put(path, None);
                        self.tree.put(to, Some(node));
                    }
                    // It writes through a symlink that is in its way.
                    "cp" if node.size.is_some() => {
                        self.tree.write(self.target(to.as_ref())?, node.size)?
                    }
                    _ => self.tree.put(to, Some(Node::new(node.is_dir, node.size))),
                }
            }
        }
        Some(())
    }

    fn touch(&mut self, call: &Expanded<'_>) -> Option<()> {
        for operand in call.files(&[Role::Makes]) {
            let path = self.target(operand)?;
            match self.tree.look(&path) {
                Some(node) => self.tree.mark(path, node, Kind::Times),
                None if call.has("-c") => {}
                None => self.tree.write(path, Some(0))?,
            }
        }
        Some(())
    }

    fn change_mode(&mut self, call: &Expanded<'_>) -> Option<()> {
        for operand in call.files(&[Role::Marks]) {
            let path = self.target(operand)?;
            let members = match call.has("-R") {
                true => self.tree.below(&path),
                false => self.tree.look(&path).map(|node| (path, node)).into_iter().collect(),
            };
            for (path, node) in members.into_iter().filter(|(path, _)| !path.is_symlink()) {
                self.tree.mark(path, node, Kind::Mode);
            }
        }
        Some(())
    }

    fn edit(&mut self, call: &Expanded<'_>) -> Option<()> {
        let follows = call.has("--follow-symlinks");
        let suffix = call.value(if call.name() == "sed" { "-i|-I" } else { "-i" });
        for operand in call.files(&[Role::Edits]) {
            let path = if follows { self.target(operand)? } else { self.entry(operand)? };
            let Some(node) = self.tree.look(&path) else { continue };
            if let Some(suffix) = suffix.filter(|it| !it.is_empty()) {
                self.tree.write(with_suffix(&path, suffix), node.size)?;
            }
            self.tree.write(path, None)?;
        }
        Some(())
    }

    fn find(&mut self, expression: &[OsString]) -> Option<()> {
        let found = find::run(expression, &self.folder, self.deadline)?;
        // Deepest first, as find does, so that a folder goes once it is empty.
        for name in found.deleted.iter().rev().filter(|name| *name != ".") {
            let path = self.entry(name)?;
            if !self.tree.is_dir(&path) || self.tree.below(&path).len() == 1 {
                self.tree.put(path, None);
            }
        }
        found.commands.iter().try_for_each(|words| self.run(words))
    }

    fn compress(&mut self, call: &Expanded<'_>) -> Option<()> {
        let program = call.name();
        let (_, inverse, suffix) =
            COMPRESSORS.iter().find(|it| it.0 == program || it.1 == program)?;
        if !call.has_only("-d|-k|-f|-v|-q|-c|-1|-6|-9|--best|--fast") {
            return None;
        }
        for operand in call.all_operands().into_iter().filter(|_| !call.has("-c")) {
            let path = self.entry(operand)?;
            let made = match program == *inverse || call.has("-d") {
                true => path.to_str()?.strip_suffix(suffix)?.into(),
                false => with_suffix(&path, suffix.as_ref()),
            };
            if self.tree.look(&path).is_some_and(|node| !node.is_dir) {
                self.tree.write(made, None)?;
                if !call.has("-k") {
                    self.tree.put(path, None);
                }
            }
        }
        Some(())
    }
}

fn with_suffix(path: &Path, suffix: &OsStr) -> PathBuf {
    [path.as_os_str(), suffix].join(OsStr::new("")).into()
}
