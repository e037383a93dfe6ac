//! Writing a digest within a budget. Whatever does not fit is counted.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::lines::Line;
use super::pattern::Pattern;
use super::severity::Severity;
use super::trace::Trace;
use super::{Digest, plain};

/// A pattern seen no more often than this is rare.
const RARE: u64 = 3;
/// So many patterns of one outline are shown before those of any other have had their turn.
const TURN: usize = 8;
/// Room for a section's title and its count of what was left out.
const FRAME_ROOM: usize = 150;

/// One thing to show, whole or not at all.
struct Item {
    text: String,
    lines: u64,
}

#[derive(Default)]
struct Section {
    title: &'static str,
    /// Its part of the budget, in hundredths, when every section wants more.
    share: usize,
    /// Only as many as could ever fit, since masking is slow.
    items: Vec<Item>,
    patterns: usize,
    lines: u64,
    dropped_lines: u64,
    is_reversed: bool,
    shown: usize,
}

impl Section {
    /// Shows more items, within `room` more bytes, and returns the bytes that they take.
    fn grow(&mut self, room: usize) -> usize {
        let mut used = 0;
        while let Some(item) = self.items.get(self.shown).filter(|i| used + i.text.len() <= room) {
            used += item.text.len();
            self.shown += 1;
        }
        used
    }

    fn is_empty(&self) -> bool {
        self.items.is_empty() && self.dropped_lines == 0
    }

    fn write(mut self, out: &mut String) {
        if self.is_empty() {
            return;
        }
        self.items.truncate(self.shown);
        if self.is_reversed {
            self.items.reverse();
        }
        out.push_str(&format!("\n{}\n", self.title));
        out.extend(self.items.iter().map(|item| item.text.as_str()));
        if self.patterns > self.shown {
            let lines = self.lines - self.items.iter().map(|item| item.lines).sum::<u64>();
            let patterns = count((self.patterns - self.shown) as u64, "more pattern");
            out.push_str(&format!("… {patterns} in {}\n", count(lines, "line")));
        }
        if self.dropped_lines > 0 {
            let lines = count(self.dropped_lines, "more line");
            out.push_str(&format!("… {lines} too varied to keep\n"));
        }
    }
}

pub fn render(digest: &Digest, budget: usize, clean: &dyn Fn(&str) -> String) -> String {
    let mut out = totals(digest);
    if let Some(drawn) = digest.drawn_timeline(24) {
        out += &format!(
            "Errors over time: {}; most begin at {}, line {}.\n",
            drawn.bars, drawn.peak, drawn.onset
        );
    }
    let width = (budget / 30).clamp(80, 600);
    let mut writer = Writer { digest, budget, width, clean, in_traces: HashSet::new() };
    let mut sections = writer.sections();
    let frames = sections.iter().filter(|section| !section.is_empty()).count() * FRAME_ROOM;
    let room = budget.saturating_sub(out.len() + frames);
    let mut left = room;
    // The last line and the worst error come before any fairness.
    for index in [sections.len() - 1, 0] {
        let first = sections[index].items.first().map_or(0, |item| item.text.len());
        left -= sections[index].grow(first.min(left));
    }
    let shared = left;
    for section in &mut sections {
        left -= section.grow(shared * section.share / 100);
    }
    // Errors have the first claim on what is spare, and then it goes round.
    left -= sections[0].grow(left / 2);
    while let Some(section) = (sections.iter_mut())
        .filter(|section| section.items.get(section.shown).is_some_and(|i| i.text.len() <= left))
        .min_by_key(|section| section.shown * 100 / section.share)
    {
        left -= section.grow(section.items[section.shown].text.len());
    }
    sections.into_iter().for_each(|section| section.write(&mut out));
    out.truncate(out.floor_char_boundary(budget));
    out
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn totals(digest: &Digest) -> String {
    let mut out = format!("{}, {}.", count(digest.lines, "line"), count(digest.bytes, "byte"));
    if digest.lines > 0 {
        let [_, warning, error, fatal] = digest.totals.lines;
        out += &format!(" Lines by severity: {fatal} fatal, {error} error, {warning} warning.");
    }
    if digest.binary_lines * 4 > digest.lines {
        out += "\nThis looks like binary data, not text.";
    } else if digest.binary_lines > 0 {
        out += &format!("\nThere is binary data in {}.", count(digest.binary_lines, "line"));
    }
    out + "\n"
}

/// Puts off the many patterns of a flood, so that they do not bury a lone one that is unlike them.
pub fn take_turns(patterns: &mut Vec<&Pattern>) {
    let mut seen = HashMap::new();
    let mut turns: Vec<_> = (patterns.iter())
        .map(|pattern| {
            let earlier = seen.entry((pattern.severity, pattern.outline)).or_insert(0);
            *earlier += 1;
            let is_put_off = *earlier > TURN && pattern.count <= RARE;
            ((is_put_off, Reverse(pattern.severity)), *pattern)
        })
        .collect();
    turns.sort_by_key(|(turn, _)| *turn);
    *patterns = turns.into_iter().map(|(_, pattern)| pattern).collect();
}

struct Writer<'a> {
    digest: &'a Digest,
    budget: usize,
    width: usize,
    clean: &'a dyn Fn(&str) -> String,
    /// The first lines of the traces that have been written.
    in_traces: HashSet<u64>,
}

impl Writer<'_> {
    fn sections(&mut self) -> Vec<Section> {
        let digest = self.digest;
        let mut sorted: Vec<&Pattern> = digest.patterns.iter().collect();
        sorted.sort_by_key(|p| (Reverse((p.severity, p.count)), p.crowd, p.example.number));
        let (ordinary, mut problems): (Vec<_>, Vec<_>) =
            sorted.into_iter().partition(|pattern| pattern.severity == Severity::Ordinary);
        take_turns(&mut problems);
        let (errors, warnings): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(|pattern| pattern.severity > Severity::Warning);
        let (mut rare, common): (Vec<_>, Vec<_>) =
            ordinary.into_iter().partition(|pattern| pattern.count <= RARE);
        rare.sort_by_key(|p| (!p.is_exact, p.crowd.ilog2(), p.count, p.example.number));
        take_turns(&mut rare);
        let [lost_ordinary, lost_warnings, lost_errors, lost_fatal] = digest.totals.dropped;
        let tail_start = digest.tail.first().map_or(0, |line| line.number);
        // The two ends of a short input share its lines.
        let middle = tail_start.max(digest.lines / 3);
        let head = digest.head.iter().filter(|line| line.number < middle);
        let head_end = head.clone().next_back().map_or(0, |line| line.number);
        let tail = digest.tail.iter().rev().filter(|line| line.number > head_end);
        vec![
            self.patterns("Errors, worst first:", 46, &errors, lost_errors + lost_fatal),
            self.patterns("Warnings:", 10, &warnings, lost_warnings),
            self.patterns("Rare lines:", 13, &rare, lost_ordinary),
            self.patterns("Commonest patterns:", 12, &common, 0),
            self.lines("First lines:", 5, head),
            Section { is_reversed: true, ..self.lines("Last lines:", 14, tail) },
        ]
    }

    fn patterns(
        &mut self,
        title: &'static str,
        share: usize,
        patterns: &[&Pattern],
        dropped_lines: u64,
    ) -> Section {
        let (mut items, mut bytes) = (Vec::new(), 0);
        for pattern in patterns {
            if bytes > self.budget {
                break;
            }
            // Frames give way, so that early traces do not crowd out the counts of later errors.
            let is_brief = patterns.len() > 4 && bytes > self.budget * share / 200;
            let text = self.pattern(pattern, is_brief);
            bytes += text.len();
            items.push(Item { text, lines: pattern.count });
        }
        let lines = patterns.iter().map(|pattern| pattern.count).sum();
        let patterns = patterns.len();
        Section { title, share, items, patterns, lines, dropped_lines, ..Section::default() }
    }

    fn lines<'a>(
        &self,
        title: &'static str,
        share: usize,
        lines: impl Iterator<Item = &'a Line>,
    ) -> Section {
        let item = |line: &Line| Item {
            text: format!("{}: {}\n", line.number, self.show(line, self.width)),
            lines: 1,
        };
        Section { title, share, items: lines.map(item).collect(), ..Section::default() }
    }

    fn pattern(&mut self, pattern: &Pattern, is_brief: bool) -> String {
        let (first, example) = (pattern.example.number, self.show(&pattern.example, self.width));
        let mut text = format!("{} {}\n", extent(pattern), example.trim_start());
        if let Some(trace) = &pattern.trace
            && trace.lines.first().is_some_and(|kept| self.in_traces.insert(kept.line.number))
        {
            // Each step keeps fewer frames at the ends of a run, and then shorter lines.
            let steps = [(usize::MAX, 1), (3, 1), (2, 2), (1, 2), (0, 3)];
            let limit = if is_brief { self.budget / 20 } else { self.budget / 7 };
            let mut written = String::new();
            for (frames, narrowing) in steps {
                written = self.trace(trace, first, frames, self.width / narrowing);
                if written.len() <= limit {
                    break;
                }
            }
            text += &written;
        }
        text
    }

    fn trace(&self, trace: &Trace, example: u64, frames: usize, width: usize) -> String {
        let mut out = String::new();
        let start = trace.lines.first().map_or(example, |kept| kept.line.number);
        if start != example {
            out += &format!("    in full, from line {start}:\n");
        }
        let mut skipped = 0;
        for run in trace.lines.chunk_by(|left, right| left.is_frame && right.is_frame) {
            for (index, kept) in run.iter().enumerate() {
                skipped += kept.skipped;
                if kept.is_frame && index >= frames && run.len() - index > frames {
                    skipped += 1;
                } else if start != example || kept.line.number != example {
                    out += &gap(std::mem::take(&mut skipped));
                    out += &format!("    {}\n", self.show(&kept.line, width));
                }
            }
        }
        out + &gap(skipped)
    }

    fn show(&self, line: &Line, width: usize) -> String {
        plain::show(&line.text, width, self.clean)
    }
}

/// Such as "[3 times, lines 4-90]".
pub fn extent(pattern: &Pattern) -> String {
    let (first, last) = (pattern.example.number, pattern.last);
    let bound = if pattern.is_exact { "" } else { "at least " };
    let place =
        if first == last { format!("line {first}") } else { format!("lines {first}-{last}") };
    let note = if pattern.values_vary { ", values vary" } else { "" };
    format!("[{bound}{}, {place}{note}]", count(pattern.count, "time"))
}

fn gap(lines: u64) -> String {
    if lines == 0 { String::new() } else { format!("      … {}\n", count(lines, "line")) }
}
