//! The counts of one family, and how they become the patterns that are shown.

use std::sync::Arc;

use super::lines::Line;
use super::severity::Severity;
use super::trace::Trace;

/// The variants that a family counts apart. One more place counts all the others together.
pub const VARIANTS: usize = 16;
/// Among many variants, one with this part of the lines is still worth telling apart.
const DOMINANT_SHARE: u64 = 8;

pub struct Variant {
    pub template_hash: u64,
    /// How many of its values were plainly numbers or ids.
    pub ids: usize,
    pub count: u64,
    pub last: u64,
    pub example: Line,
    pub trace: Option<Arc<Trace>>,
}

#[derive(Default)]
pub struct Family {
    pub key: u64,
    pub outline: usize,
    pub severity: Severity,
    /// False if it may have been counted before, and then dropped to save memory.
    pub is_exact: bool,
    pub bytes: usize,
    pub variants: Vec<Variant>,
}

pub struct Pattern {
    pub severity: Severity,
    pub is_exact: bool,
    pub values_vary: bool,
    pub outline: usize,
    /// How many families have had the same outline.
    pub crowd: u32,
    pub count: u64,
    pub last: u64,
    /// The first occurrence.
    pub example: Line,
    pub trace: Option<Arc<Trace>>,
}

impl Family {
    pub fn count(&self) -> u64 {
        self.variants.iter().map(|variant| variant.count).sum()
    }

    pub fn into_patterns(self, crowd: u32) -> Vec<Pattern> {
        let total = self.count();
        let is_crowded = self.variants.len() > VARIANTS;
        let ids = self.variants.iter().map(|variant| variant.ids);
        let (fewest_ids, most_ids) = (ids.clone().min(), ids.max());
        // Where most lines have an id, the few with letters there have one with no digit.
        let is_mostly_ids = self.variants.iter().any(|variant| {
            Some(variant.ids) == most_ids && most_ids > fewest_ids && variant.count * 2 > total
        });
        let mut patterns = Vec::new();
        let mut merged: Option<Pattern> = None;
        for (index, variant) in self.variants.into_iter().enumerate() {
            let is_apart = if is_crowded {
                let is_dominant = variant.count * DOMINANT_SHARE > total;
                index < VARIANTS && is_dominant && Some(variant.ids) == fewest_ids
            } else {
                !is_mostly_ids || (variant.count > 2 && variant.count * 2 <= total)
            };
            let Variant { count, last, example, trace, .. } = variant;
            let Self { severity, is_exact, outline, .. } = self;
            let values_vary = index == VARIANTS;
            let pattern = Pattern {
                severity,
                is_exact,
                values_vary,
                outline,
                crowd,
                count,
                last,
                example,
                trace,
            };
            match &mut merged {
                _ if is_apart => patterns.push(pattern),
                Some(merged) => merged.absorb(pattern),
                None => merged = Some(pattern),
            }
        }
        patterns.extend(merged);
        patterns
    }
}

impl Pattern {
    fn absorb(&mut self, later: Self) {
        self.count += later.count;
        self.last = self.last.max(later.last);
        self.trace = self.trace.take().or(later.trace);
        self.values_vary = true;
    }
}
