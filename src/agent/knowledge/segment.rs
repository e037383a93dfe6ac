//! An inverted index of some files, of which a question reads only the parts for its own terms.
//!
//! It is a run of 32-bit little-endian numbers: the counts, a row for each file, for each passage and
//! for each term in order, and the postings. It holds hashes and places, and no text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::os::fs;
use crate::text::terms::Term;

/// The numbers of files, passages, terms and postings.
const HEADER: u64 = 4;
/// A file's key and the end of its passages; a passage's place; a term and the start of its postings.
const ROW: u64 = 3;
/// The next file starts a new segment, which bounds the memory.
const ENOUGH_POSTINGS: usize = 3 << 20;
/// A posting is a passage's number, above a byte that says how much of it the term is.
const MOST_PASSAGES: usize = 1 << 24;

// The usual constants of BM25: how soon repeats stop counting, and how much length counts against.
const SATURATION: f64 = 1.2;
const LENGTH_SHARE: f64 = 0.75;
/// Passages are cut to much the same length. A true mean would differ between segments.
const USUAL_TERMS: f64 = 100.0;

/// It changes when its file does.
pub type FileKey = u64;
type Row = [u32; ROW as usize];

#[derive(Clone, Copy)]
pub struct Place {
    pub first_line: u32,
    pub start: u32,
    pub length: u32,
}

fn row(key: u64, last: usize) -> Row {
    [(key >> 32) as u32, key as u32, last as u32]
}

fn key_of(row: &Row) -> u64 {
    u64::from(row[0]) << 32 | u64::from(row[1])
}

#[derive(Default)]
pub struct Builder {
    files: Vec<Row>,
    passages: Vec<Row>,
    /// Each with its term.
    postings: Vec<Row>,
}

impl Builder {
    pub fn has_enough(&self) -> bool {
        self.postings.len() >= ENOUGH_POSTINGS || self.passages.len() >= MOST_PASSAGES / 16
    }

    /// False if there is no room for it.
    pub fn add(&mut self, Place { first_line, start, length }: Place, terms: &mut [Term]) -> bool {
        terms.sort_unstable();
        let against =
            SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * terms.len() as f64 / USUAL_TERMS);
        for same in terms.chunk_by(|a, b| a == b) {
            let share = (same.len() as f64 / (same.len() as f64 + against) * 255.0).ceil() as usize;
            self.postings.push(row(same[0], self.passages.len() << 8 | share));
        }
        self.passages.push([first_line, start, length]);
        self.passages.len() <= MOST_PASSAGES
    }

    /// The passages since the last file are this one's.
    pub fn end_file(&mut self, key: FileKey) {
        self.files.push(row(key, self.passages.len()));
    }

    /// If it cannot be kept at `path`, it still serves this run.
    pub fn finish(mut self, path: Option<&Path>) -> io::Result<Segment> {
        self.postings.sort_unstable_by_key(key_of);
        let beside =
            || tempfile::NamedTempFile::with_prefix_in(path?.file_name()?, path?.parent()?).ok();
        let kept = beside().zip(path).and_then(|(staged, path)| {
            self.write(staged.as_file()).ok()?;
            staged.persist(path).ok()
        });
        let file = match kept {
            Some(file) => file,
            None => tempfile::tempfile().and_then(|file| self.write(&file).map(|()| file))?,
        };
        Segment::of(file).ok_or_else(|| io::Error::other("its index cannot be read back"))
    }

    fn write(&self, file: &File) -> io::Result<()> {
        let by_term = || self.postings.chunk_by(|a, b| a[..2] == b[..2]);
        let counts =
            [self.files.len(), self.passages.len(), by_term().count(), self.postings.len()];
        let terms = by_term().scan(0, |start, same| {
            *start += same.len();
            Some(row(key_of(&same[0]), *start - same.len()))
        });
        let rows = self.files.iter().chain(&self.passages).copied().chain(terms).flatten();
        let mut numbers = counts
            .map(|it| it as u32)
            .into_iter()
            .chain(rows)
            .chain(self.postings.iter().map(|it| it[2]));
        let mut out = BufWriter::with_capacity(1 << 16, file);
        numbers.try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
        out.flush()
    }
}

pub struct Segment {
    file: File,
    files: Vec<Row>,
    pub passages: u32,
    terms: u64,
    postings: u32,
}

impl Segment {
    /// `None` if it is not whole.
    pub fn open(path: &Path) -> Option<Self> {
        Self::of(fs::open_regular(path).ok()?)
    }

    fn of(file: File) -> Option<Self> {
        let empty = Self { file, files: Vec::new(), passages: 0, terms: 0, postings: 0 };
        let [files, passages, terms, postings] = empty.read(0, HEADER)?.try_into().ok()?;
        let rows = u64::from(files) + u64::from(passages) + u64::from(terms);
        (empty.file.metadata().ok()?.len() == 4 * (HEADER + ROW * rows + u64::from(postings)))
            .then_some(())?;
        let files = empty.read(HEADER, ROW * u64::from(files))?.as_chunks().0.to_vec();
        Some(Self { files, passages, terms: terms.into(), postings, ..empty })
    }

    fn read(&self, at: u64, count: u64) -> Option<Vec<u32>> {
        let mut bytes = vec![0; 4 * count as usize];
        self.file.read_exact_at(&mut bytes, 4 * at).ok()?;
        Some(bytes.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect())
    }

    /// Counted from the first passage's.
    fn row(&self, number: u64) -> Option<Row> {
        self.read(HEADER + ROW * (self.files.len() as u64 + number), ROW)?.try_into().ok()
    }

    /// Each with the numbers of its passages.
    pub fn files(&self) -> impl Iterator<Item = (FileKey, Range<u32>)> {
        self.files
            .iter()
            .scan(0, |start, it| Some((key_of(it), std::mem::replace(start, it[2])..it[2])))
    }

    pub fn file_of(&self, passage: u32) -> usize {
        self.files.partition_point(|it| it[2] <= passage)
    }

    pub fn place(&self, passage: u32) -> Option<Place> {
        self.row(passage.into()).map(|[first_line, start, length]| Place {
            first_line,
            start,
            length,
        })
    }

    /// The passages that have a term, each with how much of it the term is.
    pub fn holders(&self, term: Term) -> Option<Vec<(u32, u8)>> {
        let (first, mut low, mut high) = (u64::from(self.passages), 0, self.terms);
        while low < high {
            let middle = low.midpoint(high);
            let row = self.row(first + middle)?;
            match key_of(&row).cmp(&term) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => {
                    let end = if middle + 1 < self.terms {
                        self.row(first + middle + 1)?[2]
                    } else {
                        self.postings
                    };
                    let at = HEADER
                        + ROW * (self.files.len() as u64 + first + self.terms)
                        + u64::from(row[2]);
                    let postings =
                        self.read(at, end.checked_sub(row[2])?.min(self.passages).into())?;
                    return Some(postings.into_iter().map(|it| (it >> 8, it as u8)).collect());
                }
            }
        }
        None
    }
}
