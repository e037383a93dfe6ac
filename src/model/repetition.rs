//! Noticing a model that has got stuck and repeats itself without end.

use std::time::{Duration, Instant};

use super::request::Purpose;

/// How much of the end of the text is searched for a period, and how often.
const WINDOW: usize = 4096;
const STRIDE: usize = 256;
const LEAST_REPEATS: usize = 5;

struct Limits {
    /// The shortest run of repeats that counts.
    run: usize,
    /// How much more may follow, in bytes and in time. A long table can look stuck for a while.
    grace: (usize, Duration),
    total: usize,
}

pub struct RepetitionWatch {
    limits: Limits,
    /// The end of the text, less its digits: a numbered list of the same line is stuck too.
    recent: Vec<u8>,
    total: usize,
    checked_at: usize,
    stuck_since: Option<(usize, Instant)>,
}

impl RepetitionWatch {
    pub fn new(purpose: Purpose) -> Self {
        let limits = match purpose {
            Purpose::Command => Limits { run: 1024, grace: (0, Duration::ZERO), total: 64 << 10 },
            Purpose::Answer => {
                Limits { run: 2048, grace: (2 << 20, Duration::from_secs(15)), total: 16 << 20 }
            }
        };
        Self { limits, recent: Vec::new(), total: 0, checked_at: 0, stuck_since: None }
    }

    /// Takes the next piece, and says whether the reply should be cut off.
    pub fn is_stuck_after(&mut self, piece: &str) -> bool {
        self.total += piece.len();
        self.recent.extend(piece.bytes().filter(|byte| !byte.is_ascii_digit()));
        if self.total - self.checked_at < STRIDE {
            return false;
        }
        self.checked_at = self.total;
        self.recent.drain(..self.recent.len().saturating_sub(WINDOW));
        let since = self.stuck_since.unwrap_or_else(|| (self.total, Instant::now()));
        self.stuck_since = self.ends_in_repeats().then_some(since);
        let (bytes, time) = self.limits.grace;
        let is_past_grace =
            |(at, when): (usize, Instant)| self.total - at >= bytes || when.elapsed() >= time;
        self.total > self.limits.total || self.stuck_since.is_some_and(is_past_grace)
    }

    pub fn is_repeating(&self) -> bool {
        self.stuck_since.is_some()
    }

    fn ends_in_repeats(&self) -> bool {
        (1..=WINDOW / LEAST_REPEATS).any(|period| {
            let run = self.limits.run.max(period * LEAST_REPEATS);
            let tail = self.recent.len().checked_sub(run).map(|start| &self.recent[start..]);
            tail.is_some_and(|tail| tail[period..] == tail[..run - period])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces_until_cut(purpose: Purpose, piece: impl Fn(usize) -> String) -> Option<usize> {
        let mut watch = RepetitionWatch::new(purpose);
        (0..1000).find(|n| watch.is_stuck_after(&piece(*n)))
    }

    #[test]
    fn repeats_are_cut_and_varied_text_is_not() {
        assert!(
            pieces_until_cut(Purpose::Command, |n| format!("{n}. list the files\n")).unwrap() < 100
        );
        let varied =
            |n: usize| fastrand::Rng::with_seed(n as u64).alphabetic().to_string().repeat(9);
        assert_eq!(pieces_until_cut(Purpose::Command, varied), None);
        assert!(pieces_until_cut(Purpose::Answer, |_| "again and ".repeat(500)).is_some());
    }
}
