//! What each of the usual file programs does with its operands.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::tree::Node;
use super::{Estimate, find};
use crate::review::preview::Kind;
use crate::text::lists;

const RECURSIVE: &str = "-r -R --recursive";
const TARGET_FOLDER: &str = "-t --target-directory";
/// Options of `cp`, `mv`, `ln` and `install` that choose names in ways that are not followed.
const RENAMING: &str = "-b --backup -S --suffix --parents --exchange";
/// Programs, and the suffix that they add or take away.
const COMPRESSORS: [(&str, &str, &str); 3] =
    [("gzip", "gunzip", ".gz"), ("bzip2", "bunzip2", ".bz2"), ("xz", "unxz", ".xz")];

impl Estimate<'_> {
    pub(super) fn run(&mut self, words: &[OsString]) -> Option<()> {
        let (program, rest) = words.split_first()?;
        let program = Path::new(program).file_name()?.to_str()?;
        let parted = |valued| Arguments::new(rest, valued, "");
        match program {
            "cd" => self.folder = self.target(parted("").operands.first()?)?,
            "rm" | "unlink" | "rmdir" => self.remove(program, &parted(""))?,
            "mv" | "cp" | "ln" | "install" => {
                let valued =
                    if program == "install" { "-t -m -o -g" } else { "-t --target-directory" };
                self.place(program, &parted(valued))?;
            }
            "mkdir" => {
                for operand in parted("-m --mode").operands {
                    self.tree.make_dirs(&self.entry(&operand)?);
                }
            }
            "touch" => self.touch(&parted("-d -t -r --date --reference"))?,
            "chmod" | "chown" | "chgrp" => self.change_mode(program, rest)?,
            "tee" | "dos2unix" => parted("").operands.iter().try_for_each(|it| self.write(it))?,
            "truncate" => parted("-s -r --size --reference")
                .operands
                .iter()
                .try_for_each(|it| self.write(it))?,
            "sort" | "iconv" => {
                if let Some(output) = parted("-o --output -k -t -f").value("-o --output") {
                    self.write(output)?;
                }
            }
            "dd" => {
                let mut outputs = rest.iter().filter_map(|word| word.to_str()?.strip_prefix("of="));
                outputs.try_for_each(|output| self.write(output.as_ref()))?;
            }
            "sed" | "perl" => self.edit(program, rest)?,
            "find" => self.find(rest)?,
            "git" => self.git(rest)?,
            _ if lists("echo printf ls cat grep test wc stat file", program) => {}
            _ => self.compress(program, &parted(""))?,
        }
        self.tree.whole()
    }

    pub(super) fn remove(&mut self, program: &str, arguments: &Arguments) -> Option<()> {
        let takes_empty = program == "rmdir" || arguments.has("-d --dir");
        for operand in &arguments.operands {
            let path = self.entry(operand)?;
            let goes = match self.tree.is_dir(&path) {
                _ if lists(". ..", &operand.to_string_lossy()) => false,
                true => {
                    arguments.has(RECURSIVE) || (takes_empty && self.tree.below(&path).len() == 1)
                }
                false => program != "rmdir",
            };
            if goes {
                self.tree.remove(&path);
            }
        }
        (!arguments.has("-p --parents")).then_some(())
    }

    /// Each source with the path that it gets.
    fn destinations(&self, arguments: &Arguments) -> Option<Vec<(OsString, PathBuf)>> {
        let (last, sources) = match arguments.value(TARGET_FOLDER) {
            Some(folder) => (folder, &arguments.operands[..]),
            None => arguments.operands.split_last().filter(|(_, sources)| !sources.is_empty())?,
        };
        let folder = self.target(last)?;
        if !self.tree.is_dir(&folder) || arguments.has("-T --no-target-directory") {
            let [source] = sources else { return Some(Vec::new()) };
            return Some(vec![(source.clone(), self.entry(last)?)]);
        }
        let inside = |source: &OsString| match Path::new(source).file_name() {
            Some(name) if !source.as_encoded_bytes().ends_with(b"/.") => folder.join(name),
            _ => folder.clone(),
        };
        Some(sources.iter().map(|source| (source.clone(), inside(source))).collect())
    }

    pub(super) fn place(&mut self, program: &str, arguments: &Arguments) -> Option<()> {
        let is_unusual = (program == "install" && arguments.has("-d -D"))
            || (program == "ln" && arguments.has("-n"));
        if arguments.has(RENAMING) || is_unusual {
            return None;
        }
        let copies_folders = arguments.has(RECURSIVE) || arguments.has("-a --archive");
        let replaces = match program {
            "ln" => arguments.has("-f --force"),
            _ => !arguments.has("-n --no-clobber"),
        };
        for (source, to) in self.destinations(arguments)? {
            let follows = lists("cp install", program) && !copies_folders;
            let from = if follows { self.target(&source)? } else { self.entry(&source)? };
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

    fn touch(&mut self, arguments: &Arguments) -> Option<()> {
        for operand in &arguments.operands {
            let path = self.target(operand)?;
            match self.tree.look(&path) {
                Some(node) => self.tree.mark(path, node, Kind::Times),
                None if arguments.has("-c --no-create") => {}
                None => self.tree.write(path, Some(0))?,
            }
        }
        Some(())
    }

    fn change_mode(&mut self, program: &str, words: &[OsString]) -> Option<()> {
        let arguments = Arguments::new(words, "--reference", "");
        // In `chmod -x file`, the mode looks like an option.
        let has_mode = arguments.has("--reference")
            || (program == "chmod" && arguments.has("-r -w -x -X -s -t"));
        for operand in arguments.operands.get(usize::from(!has_mode)..)? {
            let path = self.target(operand)?;
            let members = match arguments.has("-R --recursive") {
                true => self.tree.below(&path),
                false => self.tree.look(&path).map(|node| (path, node)).into_iter().collect(),
            };
            for (path, node) in members.into_iter().filter(|(path, _)| !path.is_symlink()) {
                self.tree.mark(path, node, Kind::Mode);
            }
        }
        Some(())
    }

    fn edit(&mut self, program: &str, words: &[OsString]) -> Option<()> {
        let scripts = if program == "sed" { "-e -f --expression --file" } else { "-e -E" };
        let arguments = Arguments::new(words, scripts, "i");
        // BSD sed takes its suffix, often an empty one, as a word of its own.
        let operands = arguments.operands.iter().skip_while(|operand| operand.is_empty());
        let files = operands.skip(usize::from(!arguments.has(scripts)));
        for operand in files.filter(|_| arguments.has("-i --in-place")) {
            let follows = arguments.has("--follow-symlinks");
            let path = if follows { self.target(operand)? } else { self.entry(operand)? };
            let Some(node) = self.tree.look(&path) else { continue };
            if let Some(suffix) = arguments.value("-i --in-place").filter(|it| !it.is_empty()) {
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

    fn compress(&mut self, program: &str, arguments: &Arguments) -> Option<()> {
        let (_, inverse, suffix) =
            COMPRESSORS.iter().find(|it| it.0 == program || it.1 == program)?;
        if !arguments.has_only("-d -k -f -v -q -c -1 -6 -9 --keep --force --best --fast") {
            return None;
        }
        for operand in arguments.operands.iter().filter(|_| !arguments.has("-c")) {
            let path = self.entry(operand)?;
            let made = match program == *inverse || arguments.has("-d") {
                true => path.to_str()?.strip_suffix(suffix)?.into(),
                false => with_suffix(&path, suffix.as_ref()),
            };
            if self.tree.look(&path).is_some_and(|node| !node.is_dir) {
                self.tree.write(made, None)?;
                if !arguments.has("-k --keep") {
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
