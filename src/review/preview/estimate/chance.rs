//! Parts of names that come from the clock or from chance, such as `$RANDOM` and `$(date +%s)`.
//!
//! Each gets a stand-in. That tells what the command can lose only if no other value names a file.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use jiff::{SignedDuration, ZonedDateTime};

use super::tree::Tree;
use crate::review::preview::variables;
use crate::syntax::Script;
use crate::text::lists;
use crate::text::wildcard::fits;

const NUMBER: &str = "NNNNN";
const VARIABLES: &str = "$ RANDOM SRANDOM BASHPID SECONDS EPOCHSECONDS fish_pid";
/// The command starts within this many seconds of the estimate.
const SECONDS_AHEAD: i64 = 60;

/// Whether two runs of it may well choose different files.
pub fn sways(script: &Script) -> bool {
    let names_one = |text: &str| {
        let after = text.split('$').skip(1).map(|it| it.trim_start_matches('{'));
        text.contains("$$")
            || text.contains("random")
            || after.into_iter().any(|it| VARIABLES.split(' ').any(|name| it.starts_with(name)))
    };
    variables::words(script).any(|word| word.expands && names_one(&word.written))
        || script.invocations.iter().any(|call| {
            call.is_among("date shuf uuidgen random")
                || (call.name() == "sort" && call.has("-R|--random-sort"))
                || call
                    .argument_texts()
                    .any(|it| it.contains("/dev/urandom") || it.contains("rand("))
        })
}

pub struct Chance {
    /// Finding the time zone takes a millisecond.
    now: OnceCell<ZonedDateTime>,
    /// Each time that was given out, with what it is a little later.
    times: RefCell<Vec<(String, String)>>,
}

impl Chance {
    pub fn new() -> Self {
        Self { now: OnceCell::new(), times: RefCell::default() }
    }

    pub fn variable(name: &str) -> Option<String> {
        lists(VARIABLES, name).then(|| NUMBER.to_owned())
    }

    /// What a substitution prints, if it is `date` with a format of numbers, or fish's `random`.
    pub fn output(&self, code: &str) -> Option<String> {
        let words = shlex::split(code).filter(|_| !code.contains('$'))?;
        let format = match &words[..] {
            [random] if random == "random" => return Some(NUMBER.to_owned()),
            [date, format] if date == "date" => format.strip_prefix('+')?,
            _ => return None,
        };
        let is_number = |field: &str| field.starts_with(|c| "YymdjHMSsNFT".contains(c));
        format.split('%').skip(1).all(is_number).then_some(())?;
        let at = |seconds| {
            let time = self
                .now
                .get_or_init(ZonedDateTime::now)
                .checked_add(SignedDuration::from_secs(seconds))
                .ok()?;
            jiff::fmt::strtime::format(format, &time).ok()
        };
        let text = at(0)?;
        let later = (1..=SECONDS_AHEAD).filter_map(at).filter(|later| *later != text);
        self.times.borrow_mut().extend(later.map(|later| (text.clone(), later)));
        Some(text)
    }

    /// Whether `path` could come out as that of a file which is there.
    pub fn may_hit_a_file(&self, path: &Path, tree: &Tree) -> bool {
        let times = self.times.borrow();
        let is_taken = |path: &Path| {
            let (name, folder) = (path.file_name()?.to_string_lossy(), path.parent()?);
            let later = times.iter().filter(|(now, _)| name.contains(now));
            let mut names: Vec<_> = later.map(|(now, later)| name.replace(now, later)).collect();
            names.extend(name.contains(NUMBER).then(|| name.to_string()));
            let is_one = |other: &str| {
                names.iter().any(|name| match name.split_once(NUMBER) {
                    Some((start, _)) => {
                        fits(&name.replace(NUMBER, "*"), other)
                            && other[start.len()..].starts_with(|c: char| c.is_ascii_digit())
                    }
                    None => name == other,
                })
            };
            let others = if names.is_empty() { Vec::new() } else { tree.children(folder) };
            Some(
                others
                    .iter()
                    .any(|(it, _)| it.file_name().is_some_and(|it| is_one(&it.to_string_lossy()))),
            )
        };
        path.ancestors().any(|path| is_taken(path) == Some(true))
    }
}
