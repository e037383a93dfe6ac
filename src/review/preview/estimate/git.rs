//! The files that git's own ways of throwing work away would change. Only git knows them, so it
//! is asked, with commands that change nothing.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::time::Instant;

use super::Estimate;
use super::arguments::Arguments;
use crate::os::git::Repository;
use crate::os::process::unattended;

impl Estimate<'_> {
    pub(super) fn git(&mut self, words: &[OsString]) -> Option<()> {
        let repository = Repository::around(&self.folder)?;
        let (verb, rest) = words.split_first()?;
        let arguments = Arguments::new(rest, "-s --source", "");
        let operands = &arguments.operands[..];
        let head = OsStr::new("HEAD");
        match (verb.to_str()?, operands) {
            ("clean", _) if arguments.has_only("-f -d -x -X -q --force --quiet") => {
                return self.clean(&repository, &arguments);
            }
            ("reset", [] | [_]) if arguments.has("--hard") => {
                self.revert(&repository, Some(operands.first().map_or(head, |it| it)), &[])?;
                let branch = repository.head.strip_prefix("ref: ").unwrap_or("HEAD");
                for record in [branch, "ORIG_HEAD", "logs/HEAD", &format!("logs/{branch}")] {
                    self.write(repository.git_dir.join(record).as_ref())?;
                }
            }
            ("checkout", [first, paths @ ..]) if arguments.has_only("-f -q --force --quiet") => {
                let starts_with_paths = rest.first()? == "--" || self.folder.join(first).exists();
                match starts_with_paths {
                    true => self.revert(&repository, None, operands)?,
                    false if paths.is_empty() => return None,
                    false => self.revert(&repository, Some(first), paths)?,
                }
            }
            ("restore", [_, ..]) if arguments.has_only("-s --source -W --worktree -q") => {
                self.revert(&repository, arguments.value("-s --source").map(|it| &**it), operands)?;
            }
            ("rm", _) if arguments.has_only("-r -f -q --force") => self.remove("rm", &arguments)?,
            ("mv", _) => self.place("mv", &arguments)?,
            _ => return None,
        }
        self.write(repository.git_dir.join("index").as_ref())
    }

    fn ask(
        &mut self,
        repository: &Repository,
        options: &[&OsStr],
        paths: &[OsString],
    ) -> Option<Vec<u8>> {
        let mut git = repository.git()?;
        git.current_dir(&self.folder).env("LC_ALL", "C").args(options).arg("--").args(paths);
        let limit = self.deadline.saturating_duration_since(Instant::now());
        match unattended::exchange(git, b"", limit, self.observer) {
            Err(error) if error.ends_the_run() => {
                self.outcome = Err(error);
                None
            }
            outcome => outcome.ok().filter(|(it, _)| it.exit == Some(0)).map(|(_, output)| output),
        }
    }

    /// Puts `paths` back as they are in `commit`, or else in the index.
    fn revert(
        &mut self,
        repository: &Repository,
        commit: Option<&OsStr>,
        paths: &[OsString],
    ) -> Option<()> {
        if commit.is_some_and(|name| name.as_bytes().starts_with(b"-")) {
            return None;
        }
        let verb = if commit.is_some() { "diff-index" } else { "diff-files" };
        let options = [verb, "--name-status", "-z", "--ignore-submodules"].map(OsStr::new);
        let listing = self.ask(repository, &[&options, commit.as_slice()].concat(), paths)?;
        let fields: Vec<_> = listing.split(|byte| *byte == 0).collect();
        for [status, name] in fields.as_chunks().0 {
            let path = repository.top.join(OsStr::from_bytes(name));
            if *status == b"A" {
                self.tree.remove(&path);
            } else {
                self.tree.make_dirs(path.parent()?);
                self.tree.write(path, None)?;
            }
        }
        Some(())
    }

    fn clean(&mut self, repository: &Repository, arguments: &Arguments) -> Option<()> {
        let own = arguments.names().filter(|name| !matches!(*name, "-q" | "--quiet"));
        let options = ["-c", "core.quotePath=false", "clean", "--dry-run"].into_iter().chain(own);
        let listing = self.ask(
            repository,
            &options.map(OsStr::new).collect::<Vec<_>>(),
            &arguments.operands,
        )?;
        let names = listing
            .split(|byte| *byte == b'\n')
            .filter_map(|row| row.strip_prefix(b"Would remove "));
        let (quoted, plain): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with(b"\""));
        for name in plain {
            self.tree.remove(&self.entry(OsStr::from_bytes(name))?);
        }
        quoted.is_empty().then_some(())
    }
}
