//! What a command would do to files, and how much of that is known.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rust_i18n::t;
use serde::{Deserialize, Serialize};

use super::Gap;
use super::files::{any_path, id_of, shown};
use crate::language;
use crate::os::paths::{self, VERSION_CONTROL};
use crate::os::private_files::has_private_name;
use crate::text::size;

/// A few gaps of each kind say enough.
const MOST_ALIKE: usize = 3;
/// Each of these has to be held against the estimate before any is dropped.
const MOST_REFUSED_WRITES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Created,
    Modified,
    Deleted,
    Renamed(#[serde(with = "any_path")] PathBuf),
    /// Its permissions or its owner.
    Mode,
    /// It was touched, or rewritten as it was.
    Times,
}

impl Kind {
    pub fn keeps_content(&self) -> bool {
        matches!(self, Self::Mode | Self::Times)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
            Self::Renamed(_) => "renamed",
            Self::Mode => "mode",
            Self::Times => "touched",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// Absolute, with no symlink above its last part.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub kind: Kind,
    pub is_dir: bool,
    /// It is a folder that is renamed, and stands for all that it holds.
    pub is_whole: bool,
    /// The size of the file at this path, if its content goes.
    pub lost: Option<u64>,
    /// Its size afterwards, where that is known.
    pub size: Option<u64>,
    /// A diff for a modified text, or the old and the new mode.
    pub detail: Option<String>,
    pub is_estimate: bool,
}

impl Change {
    pub fn estimated(path: PathBuf, kind: Kind) -> Self {
        let (is_dir, is_whole, lost, size, detail) = Default::default();
        Self { path, kind, is_dir, is_whole, lost, size, detail, is_estimate: true }
    }

    pub fn source(&self) -> Option<&Path> {
        if let Kind::Renamed(from) = &self.kind { Some(from) } else { None }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.path.as_path()].into_iter().chain(self.source())
    }
}

/// What a path may lose. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Loss {
    Attributes,
    /// It may be removed or replaced, but is not written into.
    Name,
    Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stake {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub loss: Loss,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// In the order of their paths, with every folder and every touched file.
    pub changes: Vec<Change>,
    /// What undo must be ready for beyond the changes. It is not shown.
    pub stakes: Vec<Stake>,
    pub gaps: Vec<Gap>,
    /// It is all worked out from the words, so each file that is written into is among the stakes.
    #[serde(skip)]
    pub is_by_words: bool,
    /// The real run may give other names to what it makes.
    #[serde(skip)]
    pub names_may_differ: bool,
    /// How many of the lost files git could not bring back, if git answered in time.
    pub not_in_git: Option<usize>,
    /// Nothing but git writes, so what changes in `.git` is its own bookkeeping.
    #[serde(skip)]
    pub is_by_git: bool,
    /// For a command that failed: the same, with an estimate of the rest.
    #[serde(skip)]
    pub if_it_goes_on: Option<Box<Report>>,
}

impl Report {
    pub fn not_run(cause: impl Into<String>) -> Self {
        Self { gaps: vec![Gap::NotRun(cause.into())], ..Self::default() }
    }

    pub fn stake(&mut self, path: PathBuf, loss: Loss) {
        self.stakes.push(Stake { path, loss });
    }

    /// Puts at stake what `other`, which is another way for the command to go, would change.
    pub fn allow_for(&mut self, other: Self) {
        let moved: HashSet<_> = self.changes.iter().filter_map(Change::source).collect();
        let stakes = other.changes.iter().flat_map(|change| {
            let loss = if change.kind.keeps_content() { Loss::Attributes } else { Loss::Name };
            let paths = change.paths().filter(|it| *it == change.path || !moved.contains(it));
            paths.map(move |path| Stake { path: path.to_owned(), loss })
        });
        let stakes: Vec<_> = stakes.collect();
        self.stakes.extend(stakes.into_iter().chain(other.stakes));
        other.gaps.into_iter().for_each(|gap| self.add_gap(gap));
    }

    /// All that undo has to be ready for.
    pub fn at_worst(&self) -> &Self {
        self.if_it_goes_on.as_deref().unwrap_or(self)
    }

    /// A failure is often only the result of another gap.
    pub fn main_gap(&self) -> Option<&Gap> {
        self.gaps.iter().min_by_key(|gap| matches!(gap, Gap::Failed { .. }))
    }

    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// Whether at most the times of folders change.
    pub fn is_empty(&self) -> bool {
        self.stakes.is_empty()
            && self.changes.iter().all(|change| change.is_dir && change.kind == Kind::Times)
    }

    pub fn is_estimate(&self) -> bool {
        self.changes.iter().any(|change| change.is_estimate)
            || self.gaps.iter().any(|gap| matches!(gap, Gap::NotRun(_)))
    }

    pub fn add_gap(&mut self, gap: Gap) {
        let is_alike =
            |known: &&Gap| std::mem::discriminant(*known) == std::mem::discriminant(&gap);
        let most = if gap.refused_write().is_some() { MOST_REFUSED_WRITES } else { MOST_ALIKE };
        if !self.gaps.contains(&gap) && self.gaps.iter().filter(is_alike).count() < most {
            self.gaps.push(gap);
        }
    }

    /// The paths of refused writes that no change accounts for, and that undo so cannot save.
    pub fn unforeseen(&self) -> Vec<&Path> {
        let mut refused: Vec<_> = self.gaps.iter().filter_map(Gap::refused_write).collect();
        if !refused.is_empty() {
            let paths = self.changes.iter().flat_map(Change::paths);
            let mut known = HashSet::new();
            for path in paths.chain(self.stakes.iter().map(|stake| &*stake.path)) {
                _ = path.ancestors().all(|it| known.insert(it));
            }
            let edited = self.changes.iter().filter(|change| change.kind == Kind::Modified);
            let edited: HashSet<_> = edited.filter_map(|change| change.path.parent()).collect();
            // `sed -i` and its like write a new file beside the one that they replace.
            let is_scratch = |path: &Path| {
                path.symlink_metadata().is_err()
                    && path.parent().is_some_and(|folder| edited.contains(folder))
            };
            refused.retain(|path| !known.contains(path) && !is_scratch(path));
            // Undo reaches a file's other names through the file itself.
            let linked = |path: &Path| {
                path.symlink_metadata().ok().filter(|it| it.is_file() && it.nlink() > 1)
            };
            if refused.iter().any(|path| linked(path).is_some()) {
                let files: HashSet<_> =
                    known.iter().filter_map(|it| linked(it)).map(|it| id_of(&it)).collect();
                refused.retain(|path| linked(path).is_none_or(|it| !files.contains(&id_of(&it))));
            }
        }
        refused
    }

    /// Drops the gaps that only follow from another, and all but the gravest few refused writes.
    pub fn thin_out_gaps(&mut self) {
        let unforeseen: HashSet<_> = self.unforeseen().into_iter().map(Path::to_owned).collect();
        let mut refused: Vec<_> = self.gaps.iter().filter_map(Gap::refused_write).collect();
        refused.sort_by_key(|path| !unforeseen.contains(*path));
        let named: Vec<_> = refused.into_iter().take(MOST_ALIKE).map(Path::to_owned).collect();
        let writes_outside = self.gaps.iter().any(|gap| matches!(gap, Gap::WritesOutside(_)));
        self.gaps.retain(|gap| match gap {
            Gap::TestsOutside(_) => !writes_outside,
            Gap::Failed { said, .. } => {
                !writes_outside || !said.to_lowercase().contains("read-only file system")
            }
            _ => gap.refused_write().is_none_or(|path| named.iter().any(|it| it == path)),
        });
    }

    /// One change for each file. A folder that comes or goes counts only if it is empty.
    pub fn listed(&self) -> Vec<&Change> {
        let real = || self.changes.iter().filter(|change| change.kind != Kind::Times);
        let parents: HashSet<_> = real().flat_map(Change::paths).filter_map(Path::parent).collect();
        let is_implied = |change: &Change| {
            change.is_dir && change.kind != Kind::Mode && parents.contains(change.path.as_path())
        };
        real().filter(|change| !is_implied(change)).collect()
    }

    /// The listed changes, parted into the user's files and git's records in a repository that stays.
    pub fn parted(&self) -> (Vec<&Change>, Vec<&Change>) {
        if !self.is_by_git {
            return (self.listed(), Vec::new());
        }
        let is_git_dir = |path: &&Path| path.ends_with(".git");
        let whole = self.changes.iter().filter(|change| !change.kind.keeps_content());
        let whole: HashSet<_> = whole.map(|change| &*change.path).filter(is_git_dir).collect();
        let is_record = |change: &Change| {
            let git_dir = change.path.ancestors().skip(1).find(is_git_dir);
            git_dir.is_some_and(|dir| !whole.contains(dir))
        };
        let (own, records): (Vec<_>, _) = self.listed().into_iter().partition(|c| !is_record(c));
        // Even from git, the loss of many records is no routine.
        match records.iter().filter(|change| change.kind == Kind::Deleted).count() > 3 {
            true => (self.listed(), Vec::new()),
            false => (own, records),
        }
    }

    /// For the transcript: names, and no content.
    pub fn account(&self, line: &str, folder: &Path) -> String {
        const MOST_NAMED: usize = 50;
        let listed = self.listed();
        let gaps = self.gaps.iter().map(|gap| match gap {
            // A program's complaint can quote what it has read.
            Gap::Failed { status, .. } => Gap::Failed { status: *status, said: String::new() },
            _ => gap.clone(),
        });
        let gaps = gaps.map(|gap| format!("incomplete: {}", gap.describe(folder)));
        let rows = listed.iter().take(MOST_NAMED);
        let rows = rows.map(|it| format!("{} {}", it.kind.name(), shown(&it.path, folder)));
        let more = listed.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        let lines = [format!("`{line}`: {}", self.summary())].into_iter().chain(gaps).chain(rows);
        lines.chain(more.map(|more| format!("and {more} more"))).collect::<Vec<_>>().join("\n")
    }

    /// The first few paths, with those that are lost first. A folder stands for what goes with it.
    pub fn first_names(&self, folder: &Path) -> Vec<String> {
        const MOST: usize = 4;
        let own: HashSet<_> = self.parted().0.into_iter().map(|it| it.path.as_path()).collect();
        let (mut heads, mut open) = (Vec::new(), None::<&Path>);
        for change in self.changes.iter().filter(|change| change.kind != Kind::Times) {
            let is_a_record = !own.contains(&*change.path)
                && change.path.iter().any(|it| it == ".git")
                && self.is_by_git;
            if !is_a_record && !open.is_some_and(|open| change.path.starts_with(open)) {
                open = change.is_dir.then_some(&change.path);
                heads.push(change);
            }
        }
        heads.sort_by_key(|change| change.lost.is_none() && change.kind != Kind::Deleted);
        let name = |change: &&Change| {
            let path = change.source().filter(|_| change.lost.is_none()).unwrap_or(&change.path);
            shown(path, folder) + if change.is_dir { "/" } else { "" }
        };
        heads.iter().take(MOST).map(name).collect()
    }

    /// Whether it loses what can be had from nowhere else: a history, work not yet committed, or a key.
    pub fn loses_the_irreplaceable(&self) -> bool {
        let (own, _) = self.parted();
        let is_precious = |path| self.is_by_git || has_private_name(path);
        own.iter().any(|it| it.lost.is_some() && is_precious(&it.path))
            || !lost_history(&own).is_empty()
    }

    /// Such as "deletes 347 files, 1.2 GB, 12 not in git".
    pub fn summary(&self) -> String {
        let (own, records) = self.parted();
        let mut parts = Vec::new();
        let is_cut = |gap: &Gap| gap.hides_files() || matches!(gap, Gap::Program(_));
        let is_cut = self.gaps.iter().any(is_cut);
        let part = |verb: &str, changes: &[&Change], bytes| match is_cut {
            true => part(&t!("%{verb} at least", verb = verb), changes, bytes),
            false => part(verb, changes, bytes),
        };
        for (verb, kind) in [(t!("deletes"), "deleted"), (t!("modifies"), "modified")] {
            let group = of_kind(&own, kind);
            parts.extend(part(&verb, &group, group.iter().filter_map(|c| c.lost).sum()));
        }
        let renamed = of_kind(&own, "renamed");
        let replaced: Vec<_> = renamed.iter().copied().filter(|c| c.lost.is_some()).collect();
        parts.extend(part(
            &t!("overwrites"),
            &replaced,
            replaced.iter().filter_map(|c| c.lost).sum(),
        ));
        let loses = own.iter().any(|change| change.lost.is_some());
        let in_git = self.not_in_git.filter(|_| loses).map(|missing| match missing {
            0 => t!("all in git").into_owned(),
            _ => t!("%{n} not in git", n = missing).into_owned(),
        });
        match (parts.as_mut_slice(), in_git) {
            ([only], Some(in_git)) => *only += &format!("{}{in_git}", t!(", ")),
            (_, in_git) => parts.extend(in_git),
        }
        let created = of_kind(&own, "created");
        parts.extend(part(&t!("renames"), &renamed, 0));
        parts.extend(part(&t!("creates"), &created, created.iter().filter_map(|c| c.size).sum()));
        parts.extend(part(&t!("changes the mode of"), &of_kind(&own, "mode"), 0));
        parts.splice(..0, lost_history(&own));
        parts.extend((!records.is_empty()).then(|| match of_kind(&records, "deleted").len() {
            0 => t!("updates git's records").into_owned(),
            deleted => {
                t!("updates git's records, and deletes %{n} in .git", n = deleted).into_owned()
            }
        }));
        let is_touched = |it: &&Change| it.kind == Kind::Times && (!it.is_dir || it.is_estimate);
        let touched = self.changes.iter().filter(is_touched).count();
        match (parts.is_empty(), self.is_complete()) {
            (false, _) => parts.join(&t!("; ")),
            _ if touched > 0 && (self.is_complete() || self.is_estimate()) => {
                t!("changes the time of %{files}", files = language::count(touched, "file"))
                    .into_owned()
            }
            (true, true) if self.is_by_words => t!("no changes are foreseen").into(),
            (true, true) => t!("no changes to files").into(),
            (true, false) => t!("what it changes is not known").into(),
        }
    }
}

/// Says what is deleted, moved or overwritten inside a folder that keeps a project's history.
fn lost_history(changes: &[&Change]) -> Vec<String> {
    static NAMES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::new(VERSION_CONTROL.into_iter().chain(["/objects", "/refs"])).ok()
    });
    // Taking each path apart would be a good part of the work of saving it.
    let may_be = |path: &Path| {
        NAMES.as_ref().is_none_or(|it| it.is_match(path.as_os_str().as_encoded_bytes()))
    };
    if changes.len() > 100 && !changes.iter().flat_map(|change| change.paths()).any(may_be) {
        return Vec::new();
    }
    let in_folder = |name: &&str| {
        let is_inside = |path: &Path| path.iter().any(|part| part == *name);
        let leaves = |change: &&&Change| {
            change.source().is_some_and(|from| is_inside(from) && !is_inside(&change.path))
        };
        let is_inside = |change: &&&Change| is_inside(&change.path);
        let groups = [
            (t!("deletes"), of_kind(changes, "deleted").iter().filter(is_inside).count()),
            (t!("modifies"), of_kind(changes, "modified").iter().filter(is_inside).count()),
            (t!("removes"), changes.iter().filter(leaves).count()),
        ];
        let (verb, _) = groups.into_iter().find(|(_, number)| *number > 0)?;
        Some(t!("%{verb} history inside %{folder}", verb = verb, folder = name).into_owned())
    };
    // A bare repository may have any name.
    let holders = changes.iter().filter_map(|change| {
        let mut folders = change.source().unwrap_or(&change.path).ancestors();
        folders.find(|it| it.ends_with("objects") || it.ends_with("refs"))?.parent()
    });
    let stores = holders.collect::<BTreeSet<_>>().into_iter().filter(|it| paths::is_git_store(it));
    let names = stores.filter_map(|store| store.file_name()?.to_str()).chain(VERSION_CONTROL);
    names.collect::<BTreeSet<_>>().iter().filter_map(in_folder).collect()
}

fn of_kind<'a>(changes: &[&'a Change], name: &str) -> Vec<&'a Change> {
    changes.iter().copied().filter(|change| change.kind.name() == name).collect()
}

fn part(verb: &str, changes: &[&Change], bytes: u64) -> Option<String> {
    let folders = changes.iter().filter(|change| change.is_dir).count();
    let files = changes.len() - folders;
    let counts = [
        (files > 0).then(|| language::count(files, "file")),
        (folders > 0).then(|| language::count(folders, "folder")),
    ];
    let things = counts.into_iter().flatten().reduce(|a, b| a + &t!(" and ") + &b)?;
    Some(if bytes > 0 {
        format!("{verb} {things}{}{}", t!(", "), size(bytes))
    } else {
        format!("{verb} {things}")
    })
}
