//! From the upper layer to a list of changes. Nothing is read of what the command left alone.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;
use walkdir::WalkDir;

use super::layers::{Layers, own_attributes};
use crate::review::preview::files::{have_same_bytes, modified, permissions};
use crate::review::preview::{Change, Gap, Kind, Loss, Report};
use crate::text::secrets::Masker;

const MOST_DIFFS: usize = 20;
const DIFF_TIME: Duration = Duration::from_millis(20);
const LARGEST_DIFFED_MB: u64 = 1;
const LARGEST_REREAD: u64 = 16_000_000;

struct Comparison<'a> {
    layers: &'a Layers,
    report: &'a mut Report,
    /// The paths that renamed files came from.
    sources: HashSet<PathBuf>,
    diffs: usize,
}

pub fn add_changes(layers: &Layers, report: &mut Report) {
    let mut comparison = Comparison { layers, report, sources: HashSet::new(), diffs: 0 };
    comparison.visit(Path::new(""), layers.lower.metadata().ok(), false);
    let sources = comparison.sources;
    report.changes.retain(|change| change.kind != Kind::Deleted || !sources.contains(&change.path));
}

impl Comparison<'_> {
    /// `hides` says that a folder above was made anew, so that nothing shows through from below.
    fn visit(&mut self, name: &Path, before: Option<Metadata>, hides: bool) {
        if self.compare(name, before, hides).is_err() {
            self.report.add_gap(Gap::Unreadable(self.path(name)));
        }
    }

    fn path(&self, name: &Path) -> PathBuf {
        self.layers.root.components().chain(name.components()).collect()
    }

    fn compare(&mut self, name: &Path, before: Option<Metadata>, hides: bool) -> io::Result<()> {
        let (lower, upper) = (self.layers.lower.join(name), self.layers.upper.join(name));
        let after = upper.symlink_metadata()?;
        if after.file_type().is_char_device() && after.rdev() == 0 {
            return before.map_or(Ok(()), |_| self.deleted(name, 0));
        }
        let was_dir = before.as_ref().is_some_and(Metadata::is_dir);
        let difference = self.difference(name, before.as_ref(), &after)?;
        // What has the same content may yet be another file, with other hard links.
        if difference.as_ref().is_none_or(|(kind, _)| kind.keeps_content())
            && self.layers.replaced.contains(&self.path(name))
        {
            self.report.stake(self.path(name), Loss::Content);
        }
        if let Some((kind, detail)) = difference {
            let loses = !was_dir && matches!(kind, Kind::Modified | Kind::Renamed(_));
            self.report.changes.push(Change {
                path: self.path(name),
                is_dir: after.is_dir() && kind != Kind::Modified,
                is_whole: false,
                lost: before.filter(|_| loses).map(|before| before.len()),
                size: after.is_file().then_some(after.len()),
                kind,
                detail,
                is_estimate: false,
            });
        }
        if !after.is_dir() {
            return if was_dir { self.deleted(name, 1) } else { Ok(()) };
        }
        let hides =
            hides || xattr::get(&upper, "user.overlay.opaque")?.is_some_and(|it| it == b"y");
        let children = |dir| -> io::Result<Vec<_>> {
            fs::read_dir(dir)?.map(|entry| Ok(entry?.file_name())).collect()
        };
        let mut present = children(&upper)?;
        present.sort();
        for child in &present {
            let before = was_dir.then(|| lower.join(child).symlink_metadata().ok()).flatten();
            self.visit(&name.join(child), before, hides);
        }
        let hidden = if was_dir && hides { children(&lower)? } else { Vec::new() };
        let mut gone = hidden.iter().filter(|child| present.binary_search(child).is_err());
        gone.try_for_each(|child| self.deleted(&name.join(child), 0))
    }

    fn deleted(&mut self, name: &Path, from_depth: usize) -> io::Result<()> {
        let lower = &self.layers.lower;
        for entry in WalkDir::new(lower.join(name)).follow_root_links(false).min_depth(from_depth) {
            let (found, entry) = entry.and_then(|entry| Ok((entry.metadata()?, entry)))?;
            self.report.changes.push(Change {
                path: self.path(entry.path().strip_prefix(lower).unwrap_or(name)),
                kind: Kind::Deleted,
                is_dir: found.is_dir(),
                is_whole: false,
                lost: (!found.is_dir()).then_some(found.len()),
                size: None,
                detail: None,
                is_estimate: false,
            });
        }
        Ok(())
    }

    fn difference(
        &mut self,
        name: &Path,
        before: Option<&Metadata>,
        after: &Metadata,
    ) -> io::Result<Option<(Kind, Option<String>)>> {
        let (lower, upper) = (self.layers.lower.join(name), self.layers.upper.join(name));
        if let Some(origin) = self.layers.origins.get(&after.ino())
            && self.path(origin).symlink_metadata().is_err()
            && is_intact(&self.layers.lower.join(origin), &upper, after).unwrap_or(false)
            && self.sources.insert(self.path(origin))
        {
            return Ok(Some((Kind::Renamed(self.path(origin)), None)));
        }
        let Some(before) = before else { return Ok(Some((Kind::Created, None))) };
        let (old, new) = (permissions(before), permissions(after));
        let modes = (old != new).then(|| format!("{old:o} → {new:o}"));
        let has_new_owner = (before.uid(), before.gid()) != (after.uid(), after.gid());
        // The root is a stand-in, which an ordinary user cannot give to another.
        let is_stand_in =
            name.as_os_str().is_empty() && has_new_owner && !nix::unistd::geteuid().is_root();
        let former_attributes = match name.as_os_str().is_empty() {
            true => self.layers.root_attributes.clone(),
            false => own_attributes(&lower),
        };
        Ok(if !have_same_content(&lower, &upper)? {
            Some((Kind::Modified, self.diff(name, &lower, &upper)))
        } else if (modes.is_some() || has_new_owner) && !is_stand_in {
            Some((Kind::Mode, modes.or(Some(format!("owner {}:{}", after.uid(), after.gid())))))
        } else if own_attributes(&upper) != former_attributes {
            Some((Kind::Mode, Some("attributes".into())))
        } else {
            (modified(before) != modified(after)).then_some((Kind::Times, None))
        })
    }

    fn diff(&mut self, name: &Path, lower: &Path, upper: &Path) -> Option<String> {
        if self.diffs == MOST_DIFFS || name.starts_with(".git") {
            return None;
        }
        let text = |path: &Path| match fs::read_link(path) {
            Ok(target) => Some(format!("a symlink to {}\n", target.display())),
            Err(_) => {
                String::from_utf8(crate::os::fs::read_if_present(path, LARGEST_DIFFED_MB).ok()??)
                    .ok()
                    .filter(|text| !text.contains('\0'))
            }
        };
        let (old, new) = (text(lower)?, text(upper)?);
        self.diffs += 1;
        let [old, new] = masked([&old, &new]);
        if old == new {
            return Some("only what is masked differs\n".into());
        }
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
        Some(diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string())
    }
}

/// Two versions of a file, masked whole: the few lines of a hunk do not show that they are a key's.
fn masked(versions: [&str; 2]) -> [String; 2] {
    let masked = versions.map(|text| Masker::default().mask(text));
    // One version may have lost the lines that give a secret away.
    let pairs =
        versions.iter().zip(&masked).flat_map(|(text, masked)| text.lines().zip(masked.lines()));
    let hidden: HashMap<_, _> = pairs.filter(|(line, masked)| line != masked).collect();
    masked.each_ref().map(|text| {
        let hide = |line: &str| match hidden.get(line.trim_end_matches(['\r', '\n'])) {
            Some(masked) => format!("{masked}\n"),
            None => line.to_owned(),
        };
        text.split_inclusive('\n').map(hide).collect()
    })
}

/// Whether the moved `copy` of a file holds what it did. Reading a large one would use up the time.
fn is_intact(origin: &Path, copy: &Path, after: &Metadata) -> io::Result<bool> {
    let before = origin.symlink_metadata()?;
    let looks_so = (before.len(), modified(&before)) == (after.len(), modified(after));
    Ok((looks_so && after.len() > LARGEST_REREAD) || have_same_content(origin, copy)?)
}

fn have_same_content(one: &Path, other: &Path) -> io::Result<bool> {
    let (first, second) = (one.symlink_metadata()?, other.symlink_metadata()?);
    Ok(match first.file_type() {
        kind if kind != second.file_type() => false,
        kind if kind.is_symlink() => fs::read_link(one)? == fs::read_link(other)?,
        kind if kind.is_file() => first.len() == second.len() && have_same_bytes(one, other)?,
        _ => true,
    })
}
