//! The files that git's own ways of throwing work away would change. Only git knows them, so it
//! is asked, with commands that change nothing.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::Instant;

use super::Estimate;
use super::expanded::Expanded;
use crate::os::git::Repository;
use crate::os::process::unattended;
use crate::programs::Kind;

impl Estimate<'_> {
    pub(super) fn git(&mut self, call: &Expanded<'_>) -> Option<()> {
        let repository = Repository::around(&self.folder)?;
        let (operands, head) = (call.all_operands(), OsStr::new("HEAD"));
        // git's own options can send it elsewhere.
        call.arguments.first().filter(|first| first.kind == Kind::Subcommand)?;
        match (call.scope(), &operands[..]) {
            ("git-clean", _) if call.has_only("-f|-d|-x|-X|-q|-e") => {
                return self.clean(&repository, call);
            }
            ("git-reset", [] | [_]) if call.has("--hard") => {
                self.revert(&repository, Some(operands.first().map_or(head, |it| it)), &[])?;
                let branch = repository.head.strip_prefix("ref: ").unwrap_or("HEAD");
                for record in [branch, "ORIG_HEAD", "logs/HEAD", &format!("logs/{branch}")] {
                    self.write(repository.git_dir.join(record).as_ref())?;
                }
            }
            ("git-checkout", [first, paths @ ..]) if call.has_only("-f|-q") => {
                let is_first = |kind| call.arguments.iter().position(|it| it.kind == kind);
                let is_marked =
                    is_first(Kind::Mark).is_some_and(|at| Some(at) < is_first(Kind::Operand));
                match is_marked || self.folder.join(first).exists() {
                    true => self.revert(&repository, None, &operands)?,
                    false if paths.is_empty() => return None,
                    false => self.revert(&repository, Some(first), paths)?,
                }
            }
            ("git-restore", [_, ..]) if call.has_only("-s|-W|-q") => {
                self.revert(&repository, call.value("-s"), &operands)?;
            }
            ("git-rm", _) if call.has_only("-r|-f|-q") => self.remove(call)?,
            ("git-mv", _) => self.place("mv", call)?,
            _ => return None,
        }
        self.write(repository.git_dir.join("index").as_ref())
    }

    fn ask(
        &mut self,
        repository: &Repository,
        options: &[&OsStr],
        paths: &[&OsStr],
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
        paths: &[&OsStr],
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

    fn clean(&mut self, repository: &Repository, call: &Expanded<'_>) -> Option<()> {
        let own = call.arguments.iter().filter(|it| matches!(it.kind, Kind::Option | Kind::Value));
        let own = own.filter(|it| !it.is_option("-q")).map(|it| it.text.as_str());
        let options = ["-c", "core.quotePath=false", "clean", "--dry-run"].into_iter().chain(own);
        let options: Vec<_> = options.map(OsStr::new).collect();
        let listing = self.ask(repository, &options, &call.all_operands())?;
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
