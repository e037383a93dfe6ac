//! What each of the usual file programs does with its operands.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Estimate;
use super::expanded::Expanded;
use super::tree::{Form, Node};
use crate::programs::Role;
use crate::review::preview::{Kind, Loss, programs};
use crate::text::lists;

/// All that these change is what the roles of their arguments show.
const PLAIN_WRITERS: &str = "tee truncate dos2unix dd sort uniq iconv base64 echo printf ls cat \
    grep test wc stat file head tail du md5sum sha256sum";
/// Programs, and the suffix that they add or take away.
const COMPRESSORS: [(&str, &str, &str); 3] =
    [("gzip", "gunzip", ".gz"), ("bzip2", "bunzip2", ".bz2"), ("xz", "unxz", ".xz")];

impl Estimate<'_> {
    pub(super) fn run(&mut self, words: &[OsString]) -> Option<()> {
        let call = Expanded::read(words);
        match call.name() {
            "rm" | "unlink" | "rmdir" => self.remove(&call),
            name @ ("mv" | "cp" | "ln" | "install") => self.place(name, &call),
            "rsync" => self.rsync(&call),
            "mkdir" => self.make_dirs(&call),
            "touch" => self.touch(&call),
            "chmod" | "chown" | "chgrp" | "setfacl" | "setfattr" => self.change_mode(&call),
            "sed" | "perl" => self.edit(&call),
            "find" => self.find(words.get(1..)?, true).map(drop),
            "git" => self.git(&call),
            "tar"
                if call.has("-c") && call.has_only("-c|-f|-v|-z|-j|-J|-a|-p|--zstd|--exclude") =>
            {
                self.write_named(&call)
            }
            name if lists(PLAIN_WRITERS, name) => self.write_named(&call),
            _ => self.compress(&call),
        }
    }

    fn write_named(&mut self, call: &Expanded<'_>) -> Option<()> {
        let written = call.files(&[Role::Writes, Role::Appends, Role::Edits]);
        written.into_iter().try_for_each(|file| self.write(file))
    }

    fn make_dirs(&mut self, call: &Expanded<'_>) -> Option<()> {
        for folder in call.files(&[Role::Makes]) {
            // With -p it makes each folder on the way, also one that `..` then leaves.
            let steps: Vec<_> = Path::new(folder).ancestors().filter(|it| *it != "").collect();
            for step in steps.into_iter().take(if call.has("-p") { usize::MAX } else { 1 }).rev() {
                let path = self.entry(step.as_ref())?;
                if path.parent().is_some_and(|folder| self.tree.is_dir(folder)) {
                    self.tree.make_dirs(&path);
                }
            }
        }
        Some(())
    }

    pub(super) fn remove(&mut self, call: &Expanded<'_>) -> Option<()> {
        let program = call.name();
        let takes_empty = program == "rmdir" || call.has("-d");
        let recurses = call.has("-r");
        for operand in call.files(&[Role::Deletes]) {
            let path = self.entry(operand)?;
            let goes = match self.tree.is_dir(&path) {
                _ if lists(". ..", &operand.to_string_lossy()) => false,
                true => recurses || (takes_empty && self.tree.children(&path).is_empty()),
                false => program != "rmdir",
            };
            if goes {
                self.tree.remove(&path);
            }
        }
        (!call.has("-p")).then_some(())
    }

    fn touch(&mut self, call: &Expanded<'_>) -> Option<()> {
        for operand in call.files(&[Role::Makes]) {
            let path = self.locate(operand, !call.has("-h|--no-dereference"))?;
            match self.tree.look(&path) {
                Some(node) => self.tree.mark(path, node, Kind::Times),
                None if call.has("-c") => {}
                None => self.tree.write(path, Some(0))?,
            }
        }
        Some(())
    }

    fn change_mode(&mut self, call: &Expanded<'_>) -> Option<()> {
        (!call.has("-L|--logical|--restore|--dereference")).then_some(())?;
        for operand in call.files(&[Role::Marks]) {
            let (entry, path) = (self.entry(operand)?, self.target(operand)?);
            let members = match call.has("-R") {
                true => self.tree.below(&path),
                false => {
                    self.tree.look(&path).map(|node| (path.clone(), node)).into_iter().collect()
                }
            };
            // Whether a symlink's own owner changes depends on the program and its options.
            let link = self.tree.look(&entry).filter(|_| entry != path).map(|node| (entry, node));
            for (path, node) in members.into_iter().chain(link) {
                match node.form {
                    Form::Symlink(_) => self.tree.stake(path, Loss::Attributes),
                    _ => self.tree.mark(path, node, Kind::Mode),
                }
            }
        }
        Some(())
    }

    fn edit(&mut self, call: &Expanded<'_>) -> Option<()> {
        let suffix = call.value(if call.name() == "sed" { "-i|-I" } else { "-i" });
        let suffix = suffix.filter(|it| !it.is_empty());
        let is_a_pattern = suffix.is_some_and(|it| it.to_string_lossy().contains(['*', '/']));
        (!is_a_pattern && programs::script_only_edits(call)).then_some(())?;
        for operand in call.files(&[Role::Edits]) {
            let path = self.locate(operand, call.has("--follow-symlinks"))?;
            let Some(node) = self.tree.look(&path).filter(|node| !node.is_dir()) else { continue };
            if let Some(backup) = suffix.map(|suffix| with_suffix(&path, suffix)) {
                self.tree.put(backup, Some(node));
            }
            self.tree.put(path, Some(Node::new(Form::File(None))));
        }
        Some(())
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
            if self.tree.look(&path).is_some_and(|node| !node.is_dir()) && !self.tree.is_dir(&made)
            {
                self.tree.put(made, Some(Node::new(Form::File(None))));
                if !call.has("-k") {
                    // It would refuse a file that undo had saved as a hard link.
                    self.tree.write(path.clone(), None)?;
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
