//! A base's index, as segments that each cover some of its files. A file that changes is struck out of its
//! segment and goes into a new one, so nothing else is read again.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::segment::{FileKey, Place, Segment};
use crate::text::terms::{self, Term};

/// More small segments than this are made again as one.
const MOST_SMALL: usize = 8;
const SMALL: u32 = 5000;

/// A segment, and for each of its files, the file's number in the base if it is still as it was.
struct Part {
    segment: Segment,
    numbers: Vec<Option<u32>>,
}

pub struct Index {
    parts: Vec<Part>,
    /// The files that no segment has, each with its number.
    missing: HashMap<FileKey, u32>,
}

impl Part {
    fn passages(&self) -> usize {
        let files = self.segment.files().zip(&self.numbers);
        files.filter(|(_, number)| number.is_some()).map(|((_, passages), _)| passages.len()).sum()
    }

    /// That of the file which a passage is in.
    fn number_of(&self, passage: u32) -> Option<u32> {
        *self.numbers.get(self.segment.file_of(passage))?
    }
}

impl Index {
    /// Takes what is of use in the `saved` segments, and deletes the others.
    pub fn open(saved: Vec<PathBuf>, files: &[FileKey]) -> Self {
        let mut index =
            Self { parts: Vec::new(), missing: files.iter().copied().zip(0..).collect() };
        let saved: Vec<_> = saved.iter().map(|path| (path, Segment::open(path))).collect();
        let is_small = |segment: &Segment| segment.passages < SMALL;
        let is_scattered =
            saved.iter().filter(|it| it.1.as_ref().is_some_and(is_small)).count() > MOST_SMALL;
        let discard = |path: &Path| _ = std::fs::remove_file(path);
        for (path, segment) in saved {
            let is_of_use = |segment: &Segment| {
                let current = segment.files().filter(|(key, _)| index.missing.contains_key(key));
                let current: Vec<_> = current.map(|(_, passages)| passages.len()).collect();
                // Most of a small one may be out of date, since that costs little.
                match is_small(segment) {
                    true => !current.is_empty() && !is_scattered,
                    false => current.iter().sum::<usize>() * 4 >= segment.passages as usize,
                }
            };
            match segment.filter(is_of_use) {
                Some(segment) => index.add(segment),
                None => discard(path),
            }
        }
        index
    }

    pub fn add(&mut self, segment: Segment) {
        let numbers = segment.files().map(|(key, _)| self.missing.remove(&key)).collect();
        self.parts.push(Part { segment, numbers });
    }

    pub fn lacks(&self, file: FileKey) -> bool {
        self.missing.contains_key(&file)
    }

    /// The `most` passages that suit the terms best, each with its score and its file's number.
    pub fn best(&self, terms: &[Term], most: usize) -> Vec<(f64, u32, Place)> {
        let all: usize = self.parts.iter().map(Part::passages).sum();
        let mut scores: Vec<_> =
            self.parts.iter().map(|it| vec![0.0; it.segment.passages as usize]).collect();
        for term in terms {
            let of_part = |part: &Part| {
                let mut holders = part.segment.holders(*term).unwrap_or_default();
                if part.numbers.contains(&None) {
                    holders.retain(|(passage, _)| part.number_of(*passage).is_some());
                }
                holders
            };
            let holders: Vec<_> = self.parts.iter().map(of_part).collect();
            // One more than there are, so that a word in every passage of a tiny base still counts.
            let rarity = terms::rarity(all + 1, holders.iter().map(Vec::len).sum());
            for (scores, holders) in scores.iter_mut().zip(holders) {
                for (passage, share) in holders {
                    scores
                        .get_mut(passage as usize)
                        .into_iter()
                        .for_each(|it| *it += rarity * f64::from(share));
                }
            }
        }
        let mut ranked = Vec::new();
        for (part, scores) in self.parts.iter().zip(scores) {
            let scored = (0..).zip(scores).filter(|(_, score)| *score > 0.0);
            ranked.extend(scored.filter_map(|(passage, score)| {
                Some((score, part.number_of(passage)?, passage, part))
            }));
        }
        let order = |a: &(f64, u32, u32, &Part), b: &(f64, u32, u32, &Part)| {
            b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)))
        };
        if ranked.len() > most {
            ranked.select_nth_unstable_by(most, order);
            ranked.truncate(most);
        }
        ranked.sort_by(order);
        let placed = ranked
            .into_iter()
            .map(|(score, file, passage, part)| Some((score, file, part.segment.place(passage)?)));
        placed.flatten().collect()
    }
}
