//! The digest for a person: the worst first, and no line twice, within one screen.

use std::cmp::Reverse;
use std::collections::HashSet;

use rust_i18n::t;

use super::lines::Line;
use super::pattern::Pattern;
use super::render::{extent, take_turns, totals};
use super::severity::Severity;
use super::timeline::{Drawn, time_in};
use super::{Digest, plain};

/// The most rows of each part. With their titles and the rest they come to fewer than 40.
const FOR_ERRORS: usize = 14;
const FOR_TRACE: usize = 8;
const FOR_WARNINGS: usize = 3;
const FOR_CHANGES: usize = 3;
const FOR_LAST: usize = 3;
const FOR_A_QUIET_LOG: usize = 8;

struct Brief<'a> {
    rows: Vec<String>,
    /// The numbers of the lines that are in them.
    shown: HashSet<u64>,
    width: usize,
    clean: &'a dyn Fn(&str) -> String,
}

impl Brief<'_> {
    fn line(&mut self, lead: &str, line: &Line) -> Option<String> {
        let width = self.width.saturating_sub(lead.len()).max(40);
        self.shown
            .insert(line.number)
            .then(|| lead.to_owned() + plain::show(&line.text, width, self.clean).trim_start())
    }

    fn part(&mut self, title: &str, rows: Vec<String>) {
        if !rows.is_empty() {
            self.rows.extend([title.to_owned()].into_iter().chain(rows));
        }
    }

    /// Only the first trace is shown, of which both ends tell most.
    fn patterns(&mut self, patterns: &[&Pattern], most: usize) -> Vec<String> {
        let (mut rows, mut taken) = (Vec::new(), 0);
        let traced = patterns.iter().take(4).position(|it| it.trace.is_some());
        while let Some(pattern) = patterns.get(taken).filter(|_| rows.len() + 1 < most) {
            // A line of its own would be cut to nothing beside its count.
            let (lead, is_long) = (
                extent(pattern) + " ",
                extent(pattern).len() + pattern.example.text.len() > self.width,
            );
            match self.line(if is_long { "" } else { &lead }, &pattern.example) {
                Some(row) if is_long => rows.extend([row, format!("  {}", lead.trim_end())]),
                row => rows.extend(row),
            }
            let trace = pattern
                .trace
                .iter()
                .filter(|_| traced == Some(taken))
                .flat_map(|trace| &trace.lines);
            let mut trace: Vec<_> =
                trace.filter_map(|kept| self.line("    ", &kept.line)).collect();
            if trace.len() > FOR_TRACE {
                trace.splice(3..trace.len() - (FOR_TRACE - 4), ["    …".into()]);
            }
            rows.extend(trace);
            taken += 1;
        }
        let left = patterns.len() - taken;
        rows.extend((left > 0).then(|| t!("… and %{number} more", number = left).into()));
        rows
    }
}

impl Digest {
    pub(super) fn drawn_timeline(&self, width: usize) -> Option<Drawn> {
        self.timeline
            .draw(self.head.iter().chain(&self.tail).filter_map(|line| time_in(&line.text)), width)
    }

    /// `heading` says what it is of. No row is much wider than `width`.
    pub(super) fn brief(
        &self,
        heading: &str,
        width: usize,
        clean: &dyn Fn(&str) -> String,
    ) -> String {
        let mut brief = Brief { rows: Vec::new(), shown: HashSet::new(), width, clean };
        let mut sorted: Vec<_> = self.patterns.iter().collect();
        sorted.sort_by_key(|it| (Reverse((it.severity, it.count)), it.crowd, it.example.number));
        let (ordinary, mut problems): (Vec<_>, Vec<_>) =
            sorted.into_iter().partition(|it| it.severity == Severity::Ordinary);
        take_turns(&mut problems);
        let (errors, warnings): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(|it| it.severity > Severity::Warning);

        brief.rows = brief.patterns(&errors, FOR_ERRORS);
        brief.rows.extend(errors.is_empty().then(|| t!("No line tells of an error.").into()));
        if let Some(Drawn { bars, peak, onset }) =
            self.drawn_timeline(width.saturating_sub(28).clamp(10, 40))
        {
            brief.part(
                &t!("When the errors came, most of them from %{time}:", time = peak),
                vec![bars],
            );
            // What a log says from its start is no change.
            let is_news = |it: &&&Pattern| {
                it.example.number < onset && (it.count <= 3 || it.example.number > onset / 2)
            };
            let mut news: Vec<_> =
                ordinary.iter().chain(&warnings).filter(is_news).map(|it| &it.example).collect();
            news.sort_by_key(|line| line.number);
            let rows = news[news.len().saturating_sub(FOR_CHANGES)..]
                .iter()
                .filter_map(|it| brief.line(&format!("{}: ", it.number), it))
                .collect();
            brief.part(&t!("New just before:"), rows);
        }
        let rows = brief.patterns(&warnings, FOR_WARNINGS);
        brief.part(&t!("Warnings:"), rows);
        let repeated: Vec<_> =
            ordinary.into_iter().filter(|it| it.count > 3 && errors.is_empty()).collect();
        let rows = brief.patterns(&repeated, FOR_A_QUIET_LOG);
        brief.part(&t!("Commonest patterns:"), rows);
        let last = &self.tail[self.tail.len().saturating_sub(if errors.is_empty() {
            FOR_A_QUIET_LOG
        } else {
            FOR_LAST
        })..];
        let rows =
            last.iter().filter_map(|it| brief.line(&format!("{}: ", it.number), it)).collect();
        brief.part(&t!("Last lines:"), rows);
        let totals = totals(self);
        let totals = if totals.len() > width { totals.replace(". ", ".\n") } else { totals };
        format!("{}\n\n{heading}\n{totals}", brief.rows.join("\n"))
    }
}
