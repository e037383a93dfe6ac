//! How a preview, the consequences at the gate, and an undo look.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use rust_i18n::t;

use super::Ui;
use super::report::Layout;
use super::style::{self, Tone};
use crate::config::UndoSettings;
use crate::event::Observer;
use crate::language;
use crate::review::preview::{Change, Gap, Kind, Report, shown};
use crate::text::escape::visible;
use crate::text::{clip, size};
use crate::undo::promise::{Consequences, Promise};
use crate::undo::{Header, PathStep, Step};

const MOST_ROWS: usize = 40;
const MOST_NAMED: usize = 3;
const MOST_DIFF_LINES: usize = 30;
const DIFF_LINE_CHARS: usize = 200;
/// A folder that comes, goes or moves with more files than this is one row.
const MOST_UNFOLDED: usize = 5;

impl Ui {
    pub fn show_gap(&self, report: &Report, gap: &Gap, folder: &Path) {
        self.notice(&format!("{}{}", gap_label(report), gap.describe(folder)));
    }
}

fn kind_label(kind: &Kind) -> Cow<'static, str> {
    match kind {
        Kind::Created => t!("created"),
        Kind::Modified => t!("modified"),
        Kind::Deleted => t!("deleted"),
        Kind::Renamed(_) => t!("renamed"),
        Kind::Mode => t!("mode"),
        Kind::Times => t!("touched"),
    }
}

fn gap_label(report: &Report) -> Cow<'static, str> {
    if report.is_estimate() { t!("an estimate: ") } else { t!("incomplete: ") }
}

fn name(path: &Path, is_dir: bool, folder: &Path) -> String {
    visible(&shown(path, folder)).into_owned() + if is_dir { "/" } else { "" }
}

/// The changes in order, each with those inside it that it stands for.
fn folded<'a>(report: &'a Report, listed: &[&'a Change]) -> Vec<(&'a Change, Vec<&'a Change>)> {
    // Each folder, with the outermost one around it to which the same happens.
    let mut heads = HashMap::<&Path, &Change>::new();
    let head_of = |heads: &HashMap<&Path, &'a Change>, change: &'a Change| {
        let around = change.path.parent().and_then(|dir| heads.get(dir).copied());
        around.filter(|dir| dir.kind.name() == change.kind.name()).unwrap_or(change)
    };
    for folder in report.changes.iter().filter(|change| change.is_dir && change.kind != Kind::Mode)
    {
        heads.insert(&folder.path, head_of(&heads, folder));
    }
    let mut groups: Vec<(&Change, Vec<&Change>)> = Vec::new();
    for change in listed.iter().copied() {
        let head = head_of(&heads, change);
        match groups.last_mut().filter(|(last, _)| last.path == head.path) {
            Some((_, members)) => members.push(change),
            None => groups.push((head, vec![change])),
        }
    }
    let unfold =
        |(head, members): (&'a Change, Vec<&'a Change>)| match members.len() > MOST_UNFOLDED {
            true => vec![(head, members)],
            false => members.into_iter().map(|change| (change, Vec::new())).collect(),
        };
    groups.into_iter().flat_map(unfold).collect()
}

/// The steps in order, each with the number of those inside it that it stands for.
fn folded_steps<'a>(mut steps: &[PathStep<'a>]) -> Vec<(PathStep<'a>, usize)> {
    let mut rows = Vec::new();
    while let Some((head @ (path, step, _), rest)) = steps.split_first() {
        let inside = &rest[..rest.partition_point(|(it, ..)| it.starts_with(path))];
        let folds = matches!(step, Step::Restore | Step::Remove | Step::Reset)
            && inside.len() > MOST_UNFOLDED
            && inside.iter().all(|(_, other, _)| other == step);
        let hidden = if folds { inside.len() } else { 0 };
        rows.push((*head, hidden));
        steps = &rest[hidden..];
    }
    rows
}

impl Layout {
    fn table_row(self, tone: Tone, verb: &str, name: &str, note: &str) -> String {
        let indent = " ".repeat(9);
        if !note.is_empty()
            && indent.len() + style::width(name) + 2 + style::width(note) > self.columns
        {
            return self.table_row(tone, verb, name, "") + &self.bulleted(Tone::Dim, &indent, note);
        }
        let note = if note.is_empty() {
            String::new()
        } else {
            format!("  {}", self.palette.paint(Tone::Dim, note))
        };
        let padding = " ".repeat(8_usize.saturating_sub(style::width(verb)));
        format!("{} {name}{note}\n", self.palette.paint(tone, &format!("{verb}{padding}")))
    }

    fn more(self, all: usize, most: usize, indent: &str, count: fn(usize) -> String) -> String {
        match all.saturating_sub(most) {
            0 => String::new(),
            more => self.palette.paint(Tone::Dim, &format!("{indent}… {}", count(more))) + "\n",
        }
    }

    /// Each change, and why there may be more.
    pub fn preview(self, report: &Report, folder: &Path) -> String {
        let mut rows = folded(report, &report.parted().0);
        // What is lost must not be what is left out.
        let all = rows.len();
        if all > MOST_ROWS {
            rows.sort_by_key(|(change, _)| change.lost.is_none() && change.kind != Kind::Deleted);
        }
        let drawn =
            rows.iter().take(MOST_ROWS).map(|(change, inside)| self.change(change, inside, folder));
        let gaps = report
            .gaps
            .iter()
            .map(|gap| self.bulleted(Tone::Caution, &gap_label(report), &gap.describe(folder)));
        let more = self.more(all, MOST_ROWS, "", |n| language::count(n, "more change"));
        drawn.chain([more]).chain(gaps).collect()
    }

    pub fn preview_summary(self, report: &Report) -> String {
        self.bulleted(Tone::Strong, &t!("preview: "), &report.summary())
    }

    fn change(self, change: &Change, inside: &[&Change], folder: &Path) -> String {
        let (tone, own_name) = match &change.kind {
            Kind::Created => (Tone::Safe, String::new()),
            Kind::Deleted => (Tone::Danger, String::new()),
            Kind::Renamed(from) => (Tone::Caution, name(from, change.is_dir, folder) + " → "),
            _ => (Tone::Caution, String::new()),
        };
        let bytes = |change: &&Change| change.lost.or(change.size).unwrap_or(0);
        let note = match (&change.kind, change.lost, change.size) {
            _ if !inside.is_empty() => {
                let files = language::count(inside.len(), "file");
                format!("{files}{}{}", t!(", "), size(inside.iter().map(bytes).sum()))
            }
            (Kind::Mode, ..) => change.detail.clone().unwrap_or_default(),
            (Kind::Renamed(_), Some(lost), _) => {
                t!("over a file of %{size}", size = size(lost)).into_owned()
            }
            (Kind::Renamed(_), ..) => String::new(),
            (_, Some(old), Some(new)) if old != new => format!("{} → {}", size(old), size(new)),
            (_, old, new) => old.or(new).map(size).unwrap_or_default(),
        };
        let note = if change.is_estimate {
            t!("%{note} (estimate)", note = note).into_owned()
        } else {
            note
        };
        let row = self.table_row(
            tone,
            &kind_label(&change.kind),
            &(own_name + &name(&change.path, change.is_dir, folder)),
            note.trim(),
        );
        row + &change
            .detail
            .as_deref()
            .filter(|_| change.kind == Kind::Modified)
            .map(|diff| self.diff(diff))
            .unwrap_or_default()
    }

    fn diff(self, diff: &str) -> String {
        let lines = diff.split_terminator('\n');
        let drawn = lines.clone().take(MOST_DIFF_LINES).map(|line| {
            let tone = match line.chars().next() {
                Some('+') => Tone::Safe,
                Some('-') => Tone::Danger,
                _ => Tone::Dim,
            };
            format!(
                "  {}\n",
                self.palette.paint(tone, &clip::line(&visible(line), DIFF_LINE_CHARS))
            )
        });
        let more =
            self.more(lines.count(), MOST_DIFF_LINES, "  ", |n| language::count(n, "more line"));
        drawn.chain([more]).collect()
    }

    /// `to_preview` says what to press for a preview.
    pub fn consequences(self, consequences: &Consequences, to_preview: &str) -> String {
        let Consequences { summary, names, caveat, undo } = consequences;
        let summary = summary.as_ref().map(|summary| {
            // As many names as fit on the row, and at least the first.
            let with = |number: usize| {
                let more = if number < names.len() { ", …" } else { "" };
                t!(
                    "%{summary} (%{names}%{more})",
                    summary = summary,
                    names = names[..number].join(", "),
                    more = more
                )
                .into_owned()
            };
            let fits =
                |text: &String| style::width(text) + style::width(&t!("preview: ")) < self.columns;
            let named = (2..=names.len().min(MOST_NAMED)).rev().map(with).find(fits);
            let named = named.or_else(|| (!names.is_empty()).then(|| with(1)));
            self.bulleted(Tone::Strong, &t!("preview: "), named.as_ref().unwrap_or(summary))
        });
        let caveat = caveat.as_ref().map(|caveat| self.bulleted(Tone::Caution, "", caveat));
        let undo = undo.as_ref().map(|promise| {
            let (tone, text) = match promise {
                Promise::Whole => (Tone::Dim, t!("yes, with `xchat undo`").into()),
                Promise::WithLaterEdits => (
                    Tone::Dim,
                    t!("yes, but it is too large to copy, so later edits stay in it").into(),
                ),
                Promise::Partial(what) => (
                    Tone::Caution,
                    t!("in part; it cannot cover %{what}", what = what).into_owned(),
                ),
                Promise::AfterPreview => {
                    (Tone::Dim, t!("only after a preview: %{how}", how = to_preview).into_owned())
                }
                Promise::None(cause) => {
                    (if summary.is_some() { Tone::Caution } else { Tone::Dim }, cause.clone())
                }
            };
            self.bulleted(tone, &t!("undo: "), &text)
        });
        [summary, caveat, undo].into_iter().flatten().collect()
    }

    pub fn undo_plan(
        self,
        header: &Header,
        steps: &[PathStep<'_>],
        cautions: &[String],
        folder: &Path,
    ) -> String {
        let mut drawn = self.bulleted(
            Tone::Strong,
            "",
            &t!(
                "Undo of %{change}, run %{when}",
                change = header.title(),
                when = when(header, folder)
            ),
        );
        let mut rows = folded_steps(steps);
        // What needs a look must not be what is left out.
        rows.sort_by_key(|((_, step, _), _)| match step {
            Step::Lost | Step::Missing | Step::Replaced | Step::RestoreBeside | Step::Leave => 0,
            Step::Remove if steps.len() > MOST_ROWS => 1,
            Step::Restore | Step::Remove | Step::Reset => 2,
        });
        for ((path, step, is_dir), inside) in rows.iter().take(MOST_ROWS) {
            let (tone, verb, note) = match step {
                Step::Restore => (Tone::Safe, t!("restore"), "".into()),
                Step::RestoreBeside => {
                    (Tone::Caution, t!("restore"), t!("what is there now is kept beside it"))
                }
                Step::Reset => (Tone::Safe, t!("reset"), t!("mode or time")),
                Step::Remove => (Tone::Danger, t!("remove"), "".into()),
                Step::Leave => (
                    Tone::Caution,
                    t!("leave"),
                    t!("the command made it, but it may be needed now"),
                ),
                Step::Lost => (Tone::Danger, t!("lost"), t!("it was not saved")),
                Step::Missing => {
                    (Tone::Danger, t!("missing"), t!("it is no longer where it was moved to"))
                }
                Step::Replaced => (Tone::Caution, t!("leave"), t!("another has taken its place")),
            };
            let note = match inside {
                0 => note,
                _ => t!("and %{n} more in it", n = inside),
            };
            drawn += &self.table_row(tone, &verb, &name(path, *is_dir, folder), &note);
        }
        drawn += &self.more(rows.len(), MOST_ROWS, "", |n| language::count(n, "more step"));
        if steps.is_empty() {
            drawn += &format!("{}\n", t!("Its files are already as they were."));
        }
        drawn.extend(
            header
                .uncovered
                .as_ref()
                .map(|what| self.bulleted(Tone::Caution, &t!("not covered: "), what)),
        );
        drawn.extend(cautions.iter().map(|text| self.bulleted(Tone::Caution, &t!("note: "), text)));
        drawn
    }

    pub fn undo_list(self, headers: &[Header], limits: UndoSettings, folder: &Path) -> String {
        let mut drawn = String::new();
        for header in headers {
            let label = match header.is_an_undo {
                true => header.title(),
                false => clip::line(&header.label, 200).into_owned(),
            };
            drawn += &self.bulleted(Tone::Strong, &format!("{}  ", header.id), &label);
            let state = if header.is_undoing { t!("; its undo is unfinished") } else { "".into() };
            drawn += &self.bulleted(
                Tone::Dim,
                "        ",
                &t!(
                    "%{when}: %{summary}; holds %{size}%{state}",
                    when = when(header, folder),
                    summary = header.summary,
                    size = size(header.bytes),
                    state = state
                ),
            );
        }
        let (used, most) =
            (size(headers.iter().map(|header| header.bytes).sum()), size(limits.max_bytes));
        let days = language::count(limits.max_days, "day");
        let limits = t!(
            "%{used} of %{most} in use, each kept for %{days}. `xchat undo ID` picks one.",
            used = used,
            most = most,
            days = days
        )
        .into_owned();
        drawn.extend((!headers.is_empty()).then(|| self.bulleted(Tone::Dim, "", &limits)));
        drawn
    }
}

fn when(header: &Header, folder: &Path) -> String {
    let time = header
        .timestamp()
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y-%m-%d %H:%M");
    match header.folder == folder {
        true => t!("here at %{time}", time = time).into_owned(),
        false => t!("in %{folder} at %{time}", folder = header.folder.display(), time = time)
            .into_owned(),
    }
}
