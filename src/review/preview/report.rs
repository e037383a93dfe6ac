//! What a command would do to files, and how much of that is known.

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Gap;
use super::files::{any_path, shown};
use crate::os::paths::{self, VERSION_CONTROL};
use crate::text::{count, size};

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
        Self { path, kind, is_dir: false, lost: None, size: None, detail: None, is_estimate: true }
    }

    pub fn source(&self) -> Option<&Path> {
        if let Kind::Renamed(from) = &self.kind { Some(from) } else { None }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.path.as_path()].into_iter().chain(self.source())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// In the order of their paths, with every folder and every touched file.
    pub changes: Vec<Change>,
    pub gaps: Vec<Gap>,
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
        self.changes.iter().all(|change| change.is_dir && change.kind == Kind::Times)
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
            let known: HashSet<_> = paths.flat_map(Path::ancestors).collect();
            let edited = self.changes.iter().filter(|change| change.kind == Kind::Modified);
            let edited: HashSet<_> = edited.filter_map(|change| change.path.parent()).collect();
            // `sed -i` and its like write a new file beside the one that they replace.
            let is_scratch = |path: &Path| {
                path.symlink_metadata().is_err()
                    && path.parent().is_some_and(|folder| edited.contains(folder))
            };
            refused.retain(|path| !known.contains(path) && !is_scratch(path));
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
        let is_git_dir = |path: &&Path| path.ends_with(".git");
        let whole = self.changes.iter().filter(|change| !change.kind.keeps_content());
        let whole: HashSet<_> = whole.map(|change| &*change.path).filter(is_git_dir).collect();
        let is_record = |change: &Change| {
            let git_dir = change.path.ancestors().skip(1).find(is_git_dir);
            self.is_by_git && git_dir.is_some_and(|dir| !whole.contains(dir))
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

    /// Such as "deletes 347 files, 1.2 GB, 12 not in git".
    pub fn summary(&self) -> String {
        let (own, records) = self.parted();
        let mut parts = Vec::new();
        for (verb, kind) in [("deletes", "deleted"), ("modifies", "modified")] {
            let group = of_kind(&own, kind);
            parts.extend(part(verb, &group, group.iter().filter_map(|c| c.lost).sum()));
        }
        let renamed = of_kind(&own, "renamed");
        let replaced: Vec<_> = renamed.iter().copied().filter(|c| c.lost.is_some()).collect();
        parts.extend(part("overwrites", &replaced, replaced.iter().filter_map(|c| c.lost).sum()));
        let loses = own.iter().any(|change| change.lost.is_some());
        let in_git = self.not_in_git.filter(|_| loses).map(|missing| match missing {
            0 => "all in git".to_owned(),
            _ => format!("{missing} not in git"),
        });
        match (parts.as_mut_slice(), in_git) {
            ([only], Some(in_git)) => *only += &format!(", {in_git}"),
            (_, in_git) => parts.extend(in_git),
        }
        let created = of_kind(&own, "created");
        parts.extend(part("renames", &renamed, 0));
        parts.extend(part("creates", &created, created.iter().filter_map(|c| c.size).sum()));
        parts.extend(part("changes the mode of", &of_kind(&own, "mode"), 0));
        parts.splice(..0, lost_history(&own));
        parts.extend((!records.is_empty()).then(|| match of_kind(&records, "deleted").len() {
            0 => "updates git's records".to_owned(),
            deleted => format!("updates git's records, and deletes {deleted} in .git"),
        }));
        let touched = self
            .changes
            .iter()
            .filter(|change| change.kind == Kind::Times && !change.is_dir)
            .count();
        match (parts.is_empty(), self.is_complete()) {
            (false, _) => parts.join("; "),
            _ if touched > 0 && (self.is_complete() || self.is_estimate()) => {
                format!("changes the time of {}", count(touched, "file"))
            }
            (true, true) => "no changes to files".into(),
            (true, false) => "what it changes is not known".into(),
        }
    }
}

/// Says what is deleted, moved or overwritten inside a folder that keeps a project's history.
fn lost_history(changes: &[&Change]) -> Vec<String> {
    let in_folder = |name: &&str| {
        let is_inside = |path: &Path| path.iter().any(|part| part == *name);
        let leaves = |change: &&&Change| {
            change.source().is_some_and(|from| is_inside(from) && !is_inside(&change.path))
        };
        let is_inside = |change: &&&Change| is_inside(&change.path);
        let groups = [
            ("deletes", of_kind(changes, "deleted").iter().filter(is_inside).count()),
            ("modifies", of_kind(changes, "modified").iter().filter(is_inside).count()),
            ("removes", changes.iter().filter(leaves).count()),
        ];
        let (verb, _) = groups.into_iter().find(|(_, number)| *number > 0)?;
        Some(format!("{verb} history inside {name}"))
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
    let counts = [(changes.len() - folders, "file"), (folders, "folder")];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let things =
        counts.map(|(number, noun)| count(*number, noun)).reduce(|a, b| a + " and " + &b)?;
    Some(if bytes > 0 {
        format!("{verb} {things}, {}", size(bytes))
    } else {
        format!("{verb} {things}")
    })
}
