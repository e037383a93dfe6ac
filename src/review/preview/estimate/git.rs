//! The files that git's own ways of throwing work away would change. Only git knows them, so it
//! is asked, with commands that change nothing.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Instant;

use super::Estimate;
use super::expanded::Expanded;
use super::tree::{Form, Node};
use crate::os::git::Repository;
use crate::os::process::unattended;
use crate::programs::Kind;
use crate::review::preview::{Loss, programs};
use crate::syntax::Invocation;
use crate::text::lists;

impl Estimate<'_> {
    pub(super) fn git(&mut self, call: &Expanded<'_>) -> Option<()> {
        let repository = Repository::around(&self.folder)?;
        // git is asked about the disk as it is, and knows nothing of what earlier parts have done. Going
        // back to the commit that is checked out leaves no new file for a later part to meet.
        let stays = |it: &Invocation| {
            it.is_among("git-clean") || it.operands().all(|it| lists("HEAD .", it))
        };
        let mut writers = self.script.invocations.iter().filter(|it| programs::writes(it));
        let only_discards =
            writers.all(|it| it.name() == "git" && stays(it)) && self.script.written.is_empty();
        let is_plain = (only_discards || self.tree.is_untouched(&repository.top))
            && !repository.head.ends_with("/.invalid")
            && !repository.top.join(".gitmodules").exists()
            && ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].map(env::var_os)
                == [None, None, None];
        is_plain.then_some(())?;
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
                let own = ["ORIG_HEAD", "logs/HEAD"].map(|name| repository.git_dir.join(name));
                // A linked worktree has a HEAD of its own, and shares the branches.
                let holder =
                    if branch == "HEAD" { &repository.git_dir } else { &repository.common_dir };
                for record in
                    own.into_iter().chain([holder.join(branch), holder.join("logs").join(branch)])
                {
                    let record = self.target(record.as_ref())?;
                    self.tree.make_dirs(record.parent()?);
                    self.tree.write(record, None)?;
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
            // git matches a pattern itself, at any depth.
            ("git-rm", _) if call.operands().any(|it| it.contains(['*', '?', '[', ':'])) => {
                return None;
            }
            ("git-rm", _) if call.has_only("-r|-f|-q") => {
                for operand in operands {
                    self.take_away(&repository, &self.entry(operand)?);
                }
            }
            ("git-mv", _) => self.place("mv", call)?,
            _ => return None,
        }
        // It takes locks there.
        self.tree.stake(self.target(repository.common_dir.as_ref())?, Loss::Attributes);
        // It also forgets a merge or a cherry-pick that is under way.
        let git_dir = self.target(repository.git_dir.as_ref())?;
        for (path, is_dir) in self.tree.children(&git_dir) {
            let name = path.file_name()?.to_string_lossy();
            if name == "sequencer" || (!is_dir && name.starts_with(char::is_uppercase)) {
                self.tree
                    .paths_below(&path)
                    .into_iter()
                    .for_each(|it| self.tree.stake(it, Loss::Content));
            }
        }
        self.write(git_dir.join("index").as_ref())
    }

    /// git also removes the folders that this leaves empty.
    fn take_away(&mut self, repository: &Repository, path: &Path) {
        self.tree.remove(path);
        for folder in path.ancestors().skip(1).take_while(|it| it.starts_with(&repository.top)) {
            self.tree.stake(folder.to_owned(), Loss::Attributes);
        }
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
            // Whatever is in the way goes, tracked or not.
            let way: Vec<_> =
                path.ancestors().skip(1).take_while(|it| *it != repository.top).collect();
            let blocker = way.into_iter().rev().find(|it| !self.tree.is_dir(it));
            if *status == b"A" {
                blocker.is_none().then(|| self.take_away(repository, &path));
            } else {
                self.take_away(repository, blocker.unwrap_or(&path));
                self.tree.make_dirs(path.parent()?);
                self.tree.put(path, Some(Node::new(Form::File(None))));
            }
        }
        // git does not list the changes of a file that it was told to take for unchanged.
        let listing = self.ask(
            repository,
            &["ls-files", "-v", "-z", "--full-name"].map(OsStr::new),
            &[repository.top.as_ref()],
        )?;
        for row in listing.split(|byte| *byte == 0) {
            if let [b'a'..=b'z' | b'S', _, name @ ..] = row {
                self.tree.stake(repository.top.join(OsStr::from_bytes(name)), Loss::Name);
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
