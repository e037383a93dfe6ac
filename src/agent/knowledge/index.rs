//! An inverted index in one file, of which a question reads only the parts for its own terms.
//!
//! The file is a run of 32-bit little-endian numbers: a header, a row for each passage, a row for each
//! term in order, and the postings. It holds hashes and places, and no text.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use foldhash::HashMap;

use crate::text::terms::{self, Term};

/// The fingerprint's two halves, and the numbers of passages, terms and postings.
const HEADER: u64 = 5;
/// The numbers in a passage's row, and in a term's.
const ROW: u64 = 4;
/// A posting is a passage's number, above a byte that says how much of it the term is.
pub const MOST_PASSAGES: usize = 1 << 24;

// The usual constants of BM25: how soon repeats stop counting, and how much length counts against.
const SATURATION: f64 = 1.2;
const LENGTH_SHARE: f64 = 0.75;

#[derive(Clone, Copy)]
pub struct Place {
    pub file: u32,
    pub first_line: u32,
    pub start: u32,
    pub length: u32,
}

#[derive(Default)]
pub struct Builder {
    passages: Vec<(Place, usize)>,
    /// Until the end, the low byte of a posting is a plain count.
    postings: HashMap<Term, Vec<u32>>,
}

impl Builder {
    pub fn is_full(&self) -> bool {
        self.passages.len() >= MOST_PASSAGES
    }

    pub fn add(&mut self, place: Place, terms: &mut [Term]) {
        terms.sort_unstable();
        for same in terms.chunk_by(|a, b| a == b) {
            let posting = (self.passages.len() << 8 | same.len().min(255)) as u32;
            self.postings.entry(same[0]).or_default().push(posting);
        }
        self.passages.push((place, terms.len()));
    }

    /// Writes the index. If it cannot be kept at `path`, it still serves this run.
    pub fn finish(self, fingerprint: u64, path: Option<&Path>) -> io::Result<Index> {
        let mut postings: Vec<_> = self.postings.into_iter().collect();
        postings.sort_unstable_by_key(|(term, _)| *term);
        let total: usize = postings.iter().map(|(_, holders)| holders.len()).sum();
        let counts = [self.passages.len(), postings.len(), total].map(|count| count as u32);
        let mut numbers = [&halves(fingerprint)[..], &counts].concat();
        for (Place { file, first_line, start, length }, _) in &self.passages {
            numbers.extend([file, first_line, start, length]);
        }
        let mut offset = 0;
        for (term, holders) in &postings {
            numbers.extend(halves(*term).into_iter().chain([offset, holders.len() as u32]));
            offset += holders.len() as u32;
        }
        let all_terms: usize = self.passages.iter().map(|(_, terms)| terms).sum();
        let usual = all_terms as f64 / self.passages.len().max(1) as f64;
        numbers.extend(postings.iter().flat_map(|(_, holders)| holders).map(|posting| {
            let (count, length) =
                (f64::from(posting & 255), self.passages[(posting >> 8) as usize].1 as f64);
            let share =
                count / (count + SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * length / usual));
            posting & !255 | (share * 255.0).ceil() as u32
        }));
        let bytes: Vec<_> = numbers.into_iter().flat_map(u32::to_le_bytes).collect();
        let kept = path.filter(|path| crate::os::fs::write_state(path, &bytes).is_ok());
        let file = match kept {
            Some(path) => File::open(path)?,
            None => {
                tempfile::tempfile().and_then(|mut file| file.write_all(&bytes).map(|()| file))?
            }
        };
        Index::of(file, fingerprint)
            .ok_or_else(|| io::Error::other("it changed while it was being indexed"))
    }
}

fn halves(number: u64) -> [u32; 2] {
    [(number >> 32) as u32, number as u32]
}

pub struct Index {
    file: File,
    passages: u64,
    terms: u64,
}

impl Index {
    /// `None` if the file is of other sources, or is not whole.
    pub fn of(file: File, fingerprint: u64) -> Option<Self> {
        let index = Self { file, passages: 0, terms: 0 };
        let header = index.read(0, HEADER)?;
        let [passages, terms, postings] = [header[2], header[3], header[4]].map(u64::from);
        let size = 4 * (HEADER + ROW * (passages + terms) + postings);
        let is_current =
            header[..2] == halves(fingerprint) && index.file.metadata().ok()?.len() == size;
        is_current.then_some(Self { passages, terms, ..index })
    }

    fn read(&self, at: u64, count: u64) -> Option<Vec<u32>> {
        let mut bytes = vec![0; 4 * count as usize];
        self.file.read_exact_at(&mut bytes, 4 * at).ok()?;
        Some(bytes.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect())
    }

    fn postings(&self, term: Term) -> Option<Vec<u32>> {
        let table = HEADER + ROW * self.passages;
        let (mut low, mut high) = (0, self.terms);
        while low < high {
            let middle = low.midpoint(high);
            let row = self.read(table + ROW * middle, ROW)?;
            match [row[0], row[1]].cmp(&halves(term)) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => {
                    return self.read(
                        table + ROW * self.terms + u64::from(row[2]),
                        u64::from(row[3]).min(self.passages),
                    );
                }
            }
        }
        None
    }

    /// The `most` passages that suit the terms best, each with its score.
    pub fn best(&self, terms: &[Term], most: usize) -> Vec<(f64, Place)> {
        let mut scores = vec![0.0; self.passages as usize];
        for holders in terms.iter().filter_map(|term| self.postings(*term)) {
            // One more than there are, so that a word in every passage of a tiny base still counts.
            let rarity = terms::rarity(scores.len() + 1, holders.len());
            for posting in holders {
                if let Some(score) = scores.get_mut((posting >> 8) as usize) {
                    *score += rarity * f64::from(posting & 255);
                }
            }
        }
        let mut ranked: Vec<(u64, f64)> =
            (0..).zip(scores).filter(|(_, score)| *score > 0.0).collect();
        let order = |a: &(u64, f64), b: &(u64, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if ranked.len() > most {
            ranked.select_nth_unstable_by(most, order);
            ranked.truncate(most);
        }
        ranked.sort_by(order);
        let placed = |(number, score)| {
            let row = self.read(HEADER + ROW * number, ROW)?;
            Some((score, Place { file: row[0], first_line: row[1], start: row[2], length: row[3] }))
        };
        ranked.into_iter().filter_map(placed).collect()
    }
}
