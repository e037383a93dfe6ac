//! The program's own file as a second witness, since a manual can be older than its program.

use std::path::Path;

use memchr::memmem;

use crate::os::fs;

const LARGEST_MB: u64 = 32;
/// How many of a manual's long options are looked for, to tell the program from a shim for it.
const SAMPLE: usize = 20;

pub struct ProgramFile(Vec<u8>);

impl ProgramFile {
    pub fn read(path: &Path) -> Option<Self> {
        fs::read_if_present(path, LARGEST_MB).ok()?.map(Self)
    }

    fn has(&self, text: &str, fits: impl Fn(&[u8], &[u8]) -> bool) -> bool {
        memmem::find_iter(&self.0, text).any(|at| fits(&self.0[..at], &self.0[at + text.len()..]))
    }

    /// Whether an option stands in it as one: in help text, in a script, or in a table of names.
    /// A plain word could be in such a table by chance, so only a hyphenated one counts there.
    pub fn shows(&self, option: &str) -> bool {
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let stands_alone = |before: &[u8], after: &[u8]| {
            !before.last().is_some_and(is_name_byte) && !after.first().is_some_and(is_name_byte)
        };
        let opens_help_entry = |before: &[u8], after: &[u8]| {
            let indent = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
            let is_described = matches!(
                after,
                [b',', b' ', b'-', ..] | [b'\t', ..] | [b' ', b' ' | b'<' | b'A'..=b'Z', ..]
            );
            indent > 0
                && matches!(before[..before.len() - indent].last(), Some(0 | b'\n'))
                && is_described
        };
        match option.strip_prefix("--") {
            Some(long) => {
                self.has(option, stands_alone)
                    || (long.contains('-') && self.has(long, stands_alone))
            }
            None => self.has(option, opens_help_entry),
        }
    }

    /// Whether it holds the long options that a manual lists, and yet no trace of this one.
    pub fn rules_out<'a>(&self, option: &str, listed: impl Iterator<Item = &'a str>) -> bool {
        let has_trace = |option: &str| {
            self.has(option.trim_start_matches("--no-").trim_start_matches('-'), |_, _| true)
        };
        let sample: Vec<_> =
            listed.filter(|name| name.starts_with("--") && name.len() > 7).take(SAMPLE).collect();
        let found = sample.iter().filter(|name| has_trace(name)).count();
        option.starts_with("--")
            && found >= 3
            && found * 10 >= sample.len() * 9
            && !has_trace(option)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stands_as_an_option_shows() {
        let file = ProgramFile(
            b"\0no-legend\0size\0  -q, --quiet  hush\0x -z y\0--quietly-now\0".to_vec(),
        );
        assert_eq!(["--no-legend", "--quiet", "-q"].map(|option| file.shows(option)), [true; 3]);
        assert_eq!(
            ["--size", "--quietly", "-z", "--legend"].map(|option| file.shows(option)),
            [false; 4]
        );
    }

    #[test]
    fn a_shim_rules_nothing_out() {
        let listed = ["--oneline", "--follow", "--decorate"];
        let real = ProgramFile(b"oneline\0follow\0decorate\0newer-one\0".to_vec());
        let rules_out = |file: &ProgramFile, option| file.rules_out(option, listed.into_iter());
        assert_eq!(
            ["--bogus", "--newer", "--no-follow", "-b"].map(|option| rules_out(&real, option)),
            [true, false, false, false]
        );
        assert!(!rules_out(&ProgramFile(b"#!/bin/sh\nexec real \"$@\"".to_vec()), "--bogus"));
    }
}
