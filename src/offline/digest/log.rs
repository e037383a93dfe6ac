//! A log as it was saved: unpacked, decoded and unwrapped, and then both kept whole and digested.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Digest, Digester, lines, wrapped};
use crate::error::{Error, Result, cause};
use crate::event::Observer;
use crate::os::fs;
use crate::text::blocks::Blocks;
use crate::text::secrets::{self, Masker};
use crate::text::{count, escape, screen};

pub struct Log {
    name: String,
    /// Its text, if that is short enough to be of use.
    whole: Option<String>,
    digest: Digest,
    /// The lines whose words could not be read.
    unread: u64,
    /// Why the rest of it could not be read.
    pub break_off: Option<Error>,
}

impl Log {
    /// Reads `source` to its end, and keeps its text if that is at most `longest_whole` bytes.
    pub fn read(
        name: &str,
        source: impl Read,
        longest_whole: usize,
        masker: &Masker,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let failed = |error: io::Error| {
            error.downcast::<Error>().unwrap_or_else(|error| {
                Error::failed(format!("cannot read {name}: {}", cause(&error)))
                    .hint("gzip, bzip2, xz and zstd are read as they are, unless cut off or damaged. Unpack others first.")
            })
        };
        let mut decoding = DecodeReaderBytesBuilder::new();
        let text = decoding
            .utf8_passthru(true)
            .strip_bom(true)
            .build(fs::unpacked(source).map_err(failed)?);
        // Its tables are large, and a script's input is often empty.
        let (mut digester, mut whole) = (None, Some(String::new()));
        let (mut previous, mut unread, mut bytes) = (String::new(), 0, 0);
        let mut break_off = None;
        for block in Blocks::new(text) {
            observer.pulse()?;
            let block = match block.map_err(failed) {
                Err(error) if bytes > 0 && !error.ends_the_run() => {
                    break_off = Some(error);
                    break;
                }
                block => block?,
            };
            unread += unreadable_lines(&block);
            let block = String::from_utf8(block)
                .unwrap_or_else(|other| String::from_utf8_lossy(other.as_bytes()).into_owned());
            let block = with_line_feeds(wrapped::unwrap(block));
            bytes += block.len() as u64;
            whole = whole.filter(|_| bytes <= longest_whole as u64).map(|text| text + &block);
            digester
                .get_or_insert_with(Digester::new)
                .push(masked_in_context(&previous, &block, masker).as_bytes());
            previous = block;
        }
        let log = Self {
            name: name.to_owned(),
            whole,
            digest: Digest { bytes, ..digester.map(Digester::finish).unwrap_or_default() },
            unread,
            break_off,
        };
        match log.fault() {
            Some(fault) if unread * 4 > log.digest.lines => Err(fault),
            _ => Ok(log),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.digest.bytes
    }

    /// Why the counts may be short.
    pub fn fault(&self) -> Option<Error> {
        let unread = (self.unread > 0).then(|| {
            let lines = count(self.unread as usize, "line");
            Error::failed(format!("{} is not UTF-8 text in {lines}, whose words could not be read", self.name)).hint(
                "If it is an archive, unpack it. Otherwise convert it, as with `iconv -f GBK` or `iconv -f UTF-16LE`.",
            )
        });
        self.break_off.clone().or(unread)
    }

    /// As it would have looked on a terminal, masked, if it is at most `budget` bytes.
    pub fn whole(&self, budget: usize, masker: &Masker) -> Option<String> {
        let text = self.whole.as_ref().filter(|text| text.len() <= budget)?;
        Some(masker.mask(&screen::render(text)).into_owned())
    }

    /// For a person, on a screen of this width.
    pub fn brief(&self, heading: &str, width: usize, masker: &Masker) -> String {
        self.digest.brief(heading, width, &|line| masker.mask(line).into_owned())
    }

    pub fn digest(&self, budget: usize, masker: &Masker) -> String {
        self.digest.render(budget, &|line| masker.mask(line).into_owned())
    }
}

/// Lines in another script's encoding, or in UTF-16 with no mark. A stray Latin-1 letter, or the hole
/// that a crash leaves, spoils no word that tells of a failure.
fn unreadable_lines(block: &[u8]) -> u64 {
    if str::from_utf8(block).is_ok() && memchr::memchr(0, block).is_none() {
        return 0;
    }
    let is_unreadable = |line: &&[u8]| {
        let invalid: usize = line.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
        let is_foreign = line.windows(4).any(|bytes| bytes.iter().all(|byte| !byte.is_ascii()));
        let lone_nuls = line.windows(2).filter(|pair| pair[0] != 0 && pair[1] == 0).count();
        (invalid > 2 && is_foreign) || (lone_nuls > 2 && lone_nuls * 3 > line.len())
    };
    block.split(|byte| *byte == b'\n').filter(is_unreadable).count() as u64
}

/// A lone carriage return ends a line, unless it draws a progress bar among lines that have line feeds.
fn with_line_feeds(block: String) -> String {
    let bytes = block.as_bytes();
    let is_lone = |at: &usize| !matches!(bytes.get(at + 1), Some(b'\n' | b'\r'));
    if !memchr::memchr_iter(b'\r', bytes).any(|at| is_lone(&at)) {
        return block;
    }
    let has_line_feeds = block.contains('\n');
    let (mut text, mut rest) = (String::with_capacity(block.len()), block.as_str());
    while let Some((before, after)) = rest.split_once('\r') {
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_a_frame =
            line.trim().is_empty() || line.contains('%') || after.starts_with("\x1b[K");
        let is_redrawn = has_line_feeds && is_a_frame && !lines::tells_of_trouble(line.as_bytes());
        text.extend([
            before,
            if is_redrawn || after.starts_with(['\n', '\r']) { "\r" } else { "\n" },
        ]);
        rest = after;
    }
    text + rest
}

/// A digest shows single lines and parts of them, in which such secrets could no longer be found.
fn masked_in_context<'a>(previous: &str, block: &'a str, masker: &Masker) -> Cow<'a, str> {
    let before = secrets::within_reach(previous);
    if !secrets::may_span_lines(before)
        && !secrets::may_span_lines(block)
        && !lines::has_long_one(block)
    {
        return Cow::Borrowed(block);
    }
    let before = escape::strip_colours(before);
    let text = before.clone() + &escape::strip_colours(block);
    Cow::Owned(masker.mask_part(&text, before.len()..text.len()))
}
