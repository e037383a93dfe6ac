//! How an explanation, a rating and a check's findings look.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use rust_i18n::t;

use super::style::{self, Palette, Tone};
use super::{Ui, tty};
use crate::error::Result;
use crate::event::Observer;
use crate::language::translated;
use crate::review::risk::{Level, Rating, Reason};
use crate::review::{Explanation, Findings, Part, PartKind};
use crate::text::clip;
use crate::text::escape::visible;

/// Parts that are wider than this get a line of their own.
const WIDEST_PART: usize = 26;
const NARROWEST_MEANING: usize = 34;
const PART_CHARS: usize = 200;

/// How text is laid out for where it goes.
#[derive(Clone, Copy)]
pub struct Layout {
    pub palette: Palette,
    pub columns: usize,
}

impl Ui {
    /// Writes to stdout whatever `draw` makes for it. A pipe gets long lines and no colour.
    pub fn print_report(&self, draw: impl FnOnce(Layout) -> String) -> Result<()> {
        let is_terminal = self.widget_tty.is_some() || io::stdout().is_terminal();
        let columns = match &self.widget_tty {
            Some(tty) => tty.columns(),
            None if is_terminal => tty::columns(io::stdout().as_fd()),
            None => usize::MAX,
        };
        self.print(&draw(Layout { palette: Palette::new(is_terminal), columns }))
    }

    /// How wide a row on stdout may be. A pipe takes long ones.
    pub fn report_width(&self) -> usize {
        if self.answer_is_piped() { 200 } else { self.answer_columns() }
    }

    pub(super) fn show_problems(&self, findings: &Findings) {
        self.stop_spinner();
        let only_problems = Findings { problems: findings.problems.clone(), ..Findings::default() };
        self.write(
            &Layout { palette: self.palette, columns: self.columns() }.findings(&only_problems),
        );
    }
}

impl Layout {
    /// A sentence that hangs below its bullet.
    pub(super) fn bulleted(self, tone: Tone, bullet: &str, text: &str) -> String {
        let (text, indent) = (one_line(text), " ".repeat(style::width(bullet)));
        let rows = style::wrap(&text, self.columns.saturating_sub(indent.len() + 1).max(8));
        let bullets = [bullet].into_iter().chain(std::iter::repeat(indent.as_str()));
        bullets
            .zip(rows)
            .map(|(bullet, row)| self.palette.paint(tone, &format!("{bullet}{row}")) + "\n")
            .collect()
    }

    pub fn findings(self, findings: &Findings) -> String {
        let problems = findings
            .problems
            .iter()
            .map(|problem| self.bulleted(Tone::Caution, &t!("problem: "), &problem.text));
        let open = findings
            .unchecked
            .iter()
            .map(|what| self.bulleted(Tone::Dim, &t!("not checked: "), what));
        problems.chain(open).collect()
    }

    pub fn rating(self, rating: &Rating) -> String {
        let (tone, gist) = match rating.level {
            Level::Read => (Tone::Safe, t!("It changes and sends nothing.")),
            Level::Write if rating.only_looks => {
                (Tone::Caution, t!("It only looks, over the network."))
            }
            Level::Write => (Tone::Caution, t!("It may change or send something.")),
            Level::Danger => (Tone::Danger, t!("Its effect is irreversible or system-wide.")),
        };
        let mut text = self.bulleted(tone, &format!("[{}] ", level_name(rating.level)), &gist);
        for reason in &rating.reasons {
            text += &self.bulleted(
                Tone::Danger,
                "! ",
                &format!("{} [{}]", it_does(reason), reason.rule),
            );
            text.extend(
                reason.safer.map(|safer| self.bulleted(Tone::Plain, "  ", &safer_way(safer))),
            );
        }
        text
    }

    pub fn tree(self, explanation: &Explanation) -> String {
        let parts = &explanation.parts;
        let stems = stems(parts, self.columns / 9);
        let label_width = |(part, (stem, _)): (&Part, &(String, String))| {
            style::width(stem) + style::width(&label(part))
        };
        let widest =
            parts.iter().zip(&stems).map(label_width).filter(|width| *width <= WIDEST_PART).max();
        let margin = widest
            .map(|width| width + 2)
            .filter(|margin| margin + NARROWEST_MEANING <= self.columns);
        let (mut drawn, mut cited) = (String::new(), Vec::new());
        for (part, (stem, below)) in parts.iter().zip(&stems) {
            // A source is named where it first speaks.
            let source = part.source.as_ref().filter(|source| !cited.contains(source));
            cited.extend(source);
            drawn += &self.row(part, source.map(String::as_str), (stem, below), margin);
        }
        drawn.extend(explanation.caveat.map(|caveat| self.bulleted(Tone::Dim, "", caveat)));
        drawn
    }

    fn row(
        self,
        part: &Part,
        source: Option<&str>,
        (stem, below): (&str, &str),
        margin: Option<usize>,
    ) -> String {
        let paint = |tone, text: &str| self.palette.paint(tone, text);
        let tone = match part.kind {
            PartKind::Program | PartKind::Subcommand => Tone::Strong,
            PartKind::Option => Tone::Safe,
            PartKind::Syntax => Tone::Caution,
            PartKind::Operand => Tone::Plain,
        };
        let label = label(part);
        let label = clip::line(&label, self.columns.saturating_sub(style::width(stem) + 2).max(8));
        let mut drawn = paint(Tone::Dim, stem) + &paint(tone, &label);
        let (meaning, meaning_tone) = match (&part.meaning, part.kind) {
            (Some(meaning), _) => (one_line(meaning), Tone::Plain),
            (None, PartKind::Operand) => return drawn + "\n",
            (None, _) => (t!("not in a manual here").into_owned(), Tone::Dim),
        };
        let margin = margin.unwrap_or(0).max(style::width(below));
        let room = self.columns.saturating_sub(margin + 1).max(8);
        let mut rows: Vec<_> = style::wrap(&meaning, room)
            .into_iter()
            .map(|row| (style::width(row), paint(meaning_tone, row)))
            .collect();
        if let Some(source) = source.map(|source| format!("[{}]", one_line(source))) {
            match rows.last_mut().filter(|(used, _)| used + style::width(&source) < room) {
                Some((_, last)) => *last += &format!(" {}", paint(Tone::Dim, &source)),
                None => rows.push((0, paint(Tone::Dim, &source))),
            }
        }
        let mut used = style::width(stem) + style::width(&label);
        for (_, row) in rows {
            if used + 2 > margin {
                drawn += &format!("\n{}", paint(Tone::Dim, below));
                used = style::width(below);
            }
            drawn += &format!("{}{row}", " ".repeat(margin - used));
            used = margin;
        }
        drawn + "\n"
    }
}

pub(super) fn level_name(level: Level) -> Cow<'static, str> {
    match level {
        Level::Read => t!("read"),
        Level::Write => t!("write"),
        Level::Danger => t!("danger"),
    }
}

pub(super) fn it_does(reason: &Reason) -> String {
    t!("It %{does}.", does = translated(&reason.message)).into_owned()
}

pub(super) fn safer_way(sentence: &str) -> String {
    t!("Safer: %{way}", way = translated(sentence)).into_owned()
}

fn one_line(text: &str) -> String {
    visible(text).replace(['\n', '\t'], " ")
}

fn label(part: &Part) -> String {
    one_line(&clip::line(&part.text, PART_CHARS))
}

/// For each part, the branch that leads to it, and the lines that pass beside its further rows.
fn stems(parts: &[Part], deepest: usize) -> Vec<(String, String)> {
    // For each depth, whether a later part stands at it under the same parent.
    let (mut continues, mut stems) = (Vec::new(), Vec::new());
    for part in parts.iter().rev() {
        let depth = part.depth.min(deepest);
        let has_children = continues.get(depth + 1) == Some(&true);
        continues.resize(depth + 1, false);
        let bar = |goes_on: &bool| if *goes_on { "│  " } else { "   " };
        let outer: String = continues.iter().take(depth).skip(1).map(bar).collect();
        let (branch, own) = match continues[depth] {
            _ if depth == 0 => ("", ""),
            true => ("├─ ", bar(&true)),
            false => ("└─ ", bar(&false)),
        };
        stems.push((format!("{outer}{branch}"), format!("{outer}{own}{}", bar(&has_children))));
        continues[depth] = true;
    }
    stems.reverse();
    stems
}
