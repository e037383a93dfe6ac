//! Finding words in stored sessions: in what was asked, answered, run and printed.

use std::path::Path;

use regex::bytes::{Regex, RegexBuilder};

use super::story::story;
use super::{LIMIT_MB, Transcript};
use crate::error::{Error, Result};
use crate::os::fs;

/// How much of a line is shown before the word, in characters.
const LEAD: usize = 30;

pub struct Hit {
    pub turn: usize,
    pub role: &'static str,
    /// From a little before the first word.
    pub excerpt: String,
}

/// Words that must all be in one message or command, in any case.
pub struct Query(Vec<Regex>);

impl Query {
    pub fn new(words: &[String]) -> Result<Self> {
        let pattern = |word: &String| {
            let built =
                RegexBuilder::new(&regex::escape(word.trim())).case_insensitive(true).build();
            built.map_err(|_| {
                Error::usage("that is too long to search for").hint("Give a few words of it.")
            })
        };
        let patterns = words
            .iter()
            .filter(|word| !word.trim().is_empty())
            .map(pattern)
            .collect::<Result<Vec<_>>>()?;
        match patterns.is_empty() {
            true => Err(Error::usage("there is nothing to search for")
                .hint("Try: xchat session search nginx")),
            false => Ok(Self(patterns)),
        }
    }

    /// Whether a file can be passed over unparsed. XML and JSON may spell anything but plain ASCII words otherwise.
    fn rules_out(&self, file: &[u8]) -> bool {
        let is_plain = |word: &&Regex| {
            word.as_str()
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_ \\.-".contains(&byte))
        };
        file.starts_with(b"<?xml")
            && self.0.iter().filter(is_plain).any(|word| !word.is_match(file))
    }

    pub fn in_file(&self, path: &Path) -> Result<Vec<Hit>> {
        let bytes = fs::read_if_present(path, LIMIT_MB)
            .map_err(|error| Error::io("read", path, &error))?
            .unwrap_or_default();
        if self.rules_out(&bytes) {
            return Ok(Vec::new());
        }
        let document = Transcript::parse(path, &bytes)?;
        let hits = story(&document).into_iter().filter_map(|moment| {
            let text = moment.what.whole();
            let places: Option<Vec<_>> =
                self.0.iter().map(|word| word.find(text.as_bytes())).collect();
            let at = text.floor_char_boundary(places?.first()?.start());
            let before = text[..at].rsplit('\n').next().unwrap_or_default();
            let lead = before
                .char_indices()
                .rev()
                .nth(LEAD)
                .map_or(before.to_owned(), |(from, _)| format!("…{}", &before[from..]));
            let excerpt = lead + text[at..].lines().next().unwrap_or_default();
            Some(Hit { turn: moment.turn, role: moment.what.role(), excerpt })
        });
        Ok(hits.collect())
    }
}
