//! How bad a line is. A level that the line declares outranks the words that it mentions.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::bits::{byte_at, ends_with_any, starts_with_any, trim_end};
use super::template::{STATUS, VARIES};
use Severity::{Error, Fatal, Ordinary, Warning};

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    #[default]
    Ordinary,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Counts only where a level stands, unlike the word in "critical section".
    Level,
    Mention,
    Either,
    /// Counts only after this text.
    After(&'static str),
}

/// No level stands later in a line than this, unless a key names it.
const LEVEL_WORDS: usize = 10;
const LEVEL_KEYS: &[&str] = &["level", "lvl", "severity", "levelname", "\"@l"];
const NOTHING: &[&str] =
    &["nil", "<nil>", "null", "none", "None", "false", "False", "\"\"", "[]", "{}", "0", "\"none"];

const VOCABULARY: &[(Severity, Use, &str)] = &[
    (Ordinary, Use::Level, "info information inf debug dbg trace notice verbose"),
    (Warning, Use::Level, "wrn"),
    (Warning, Use::Either, "warn warning"),
    (Warning, Use::Mention, "warnings deprecated"),
    (Error, Use::Level, "severe eror alert schwerwiegend grave"),
    (Error, Use::Either, "error err"),
    (Error, Use::Mention, "errors fail fails failed failure failures exception denied refused"),
    (Error, Use::Mention, "cannot unable unreachable aborted killed crashed corrupt corrupted"),
    (Error, Use::Mention, "traceback deadlock enoent eacces econnrefused econnreset etimedout"),
    (Error, Use::After("timed "), "out"),
    (Error, Use::After("no such "), "file"),
    (Error, Use::After("no space "), "left"),
    (Error, Use::After("command not "), "found"),
    (Error, Use::After("undefined "), "reference"),
    (Error, Use::After("could "), "not"),
    (Fatal, Use::Level, "critical crit emerg emergency ftl fata panic"),
    (Fatal, Use::Either, "fatal"),
    (Fatal, Use::Mention, "panicked segfault sigsegv sigabrt oom oomkilled outofmemoryerror"),
    (Fatal, Use::After("kernel "), "panic"),
    (Fatal, Use::After("segmentation "), "fault"),
    (Fatal, Use::After("out of "), "memory"),
    (Fatal, Use::After("core "), "dumped"),
];
/// Worst first.
const CHINESE: &[(Severity, &[&str])] = &[
    (Fatal, &["致命", "崩溃", "严重错误", "段错误", "内存溢出", "嚴重錯誤"]),
    (
        Error,
        &["错误", "失败", "异常", "超时", "拒绝", "錯誤", "失敗", "異常", "严重", "嚴重", "重大"],
    ),
    (Warning, &["警告"]),
];

static CHINESE_FINDERS: LazyLock<Vec<(Finder, Severity)>> = LazyLock::new(|| {
    let finders = CHINESE.iter().flat_map(|(severity, words)| {
        words.iter().map(|word| (Finder::new(word.as_bytes()), *severity))
    });
    finders.collect()
});

type Entry = (&'static str, Severity, Use);
const BUCKETS: usize = 4096;

/// The vocabulary by length and outer letters, so that most words are dismissed by one look.
struct Index {
    buckets: [u8; BUCKETS],
    /// The first is empty, and stands for every bucket with no words.
    entries: Vec<Vec<Entry>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index { buckets: [0; BUCKETS], entries: vec![Vec::new()] };
    for (severity, usage, words) in VOCABULARY {
        for word in words.split(' ') {
            let slot = &mut index.buckets[bucket(word.as_bytes())];
            if *slot == 0 {
                *slot = index.entries.len() as u8;
                index.entries.push(Vec::new());
            }
            index.entries[usize::from(*slot)].push((word, *severity, *usage));
        }
    }
    index
});

fn bucket(word: &[u8]) -> usize {
    let letter = |at| usize::from(byte_at(word, at) & 31);
    ((word.len() << 10 | letter(0) << 5 | letter(word.len() - 1)) ^ (letter(1) * 131)) % BUCKETS
}

pub fn judge(template: &[u8], words: &[(usize, usize)]) -> Severity {
    let (mut declared, mut mentioned, mut status) = (None, Ordinary, Ordinary);
    let mut is_keyed = false;
    let vocabulary = &*INDEX;
    for (index, &(start, end)) in words.iter().enumerate() {
        let place = Place { before: &template[..start], after: &template[end..] };
        let word = &template[start..end];
        if word[0] == b'5' && place.before.ends_with(&[STATUS]) {
            status = Error;
        } else if is_exception_name(word) && place.is_claim() && !place.after.starts_with(b"(") {
            mentioned = mentioned.max(Error);
        } else if index == 0 && word.len() == 1 {
            declared = place.logcat_level(word[0]);
        }
        for &(known, severity, usage) in
            &vocabulary.entries[usize::from(vocabulary.buckets[bucket(word)])]
        {
            if !word.eq_ignore_ascii_case(known.as_bytes()) {
                continue;
            }
            let may_be_level = matches!(usage, Use::Level | Use::Either);
            if may_be_level && !is_keyed && place.has_level_key() {
                (declared, is_keyed) = (Some(severity), true);
            } else if may_be_level && declared.is_none() && place.holds_level(word, index) {
                declared = Some(severity);
            } else if place.is_mention(word, usage) {
                mentioned = mentioned.max(severity);
            }
        }
    }
    if !template.is_ascii() {
        mentioned = mentioned.max(judge_chinese(template));
    }
    // Access logs declare every request INFO, and many programs have no level above ERROR.
    status.max(match declared {
        Some(Error) => mentioned.max(Error),
        Some(level) => level,
        None => mentioned,
    })
}

pub fn is_exception_name(word: &[u8]) -> bool {
    (word.ends_with(b"Error") && word != b"Error") || word.ends_with(b"Exception")
}

fn judge_chinese(template: &[u8]) -> Severity {
    let is_claimed = |at: usize, word: &[u8]| {
        let place = Place { before: &template[..at], after: &template[at + word.len()..] };
        // "严重" is Java's SEVERE only where it stands alone, and otherwise just "serious".
        let is_level = |edge: Option<char>| edge.is_none_or(|c| !c.is_alphabetic());
        let stands_alone = || {
            is_level(String::from_utf8_lossy(place.before).chars().next_back())
                && is_level(String::from_utf8_lossy(place.after).chars().next())
        };
        (!(word.ends_with("重".as_bytes()) || word.starts_with("重".as_bytes())) || stands_alone())
            && !place.is_denied()
            && !ends_with_any(place.before, &["无", "没有", "未发现", "0个", "0 个"])
    };
    let claims = |(finder, _): &&(Finder, Severity)| {
        finder.find_iter(template).any(|at| is_claimed(at, finder.needle()))
    };
    CHINESE_FINDERS.iter().find(claims).map_or(Ordinary, |(_, severity)| *severity)
}

/// What surrounds a word.
struct Place<'a> {
    before: &'a [u8],
    after: &'a [u8],
}

impl Place<'_> {
    fn has_level_key(&self) -> bool {
        let key = trim_end(self.before, *b" =:\"");
        trim_end(self.before, *b" \"").len() > key.len() && ends_with_any(key, LEVEL_KEYS)
    }

    fn holds_level(&self, word: &[u8], index: usize) -> bool {
        if index >= LEVEL_WORDS || self.is_in_name() || self.after.starts_with(b"=") {
            return false;
        }
        if word.iter().all(u8::is_ascii_uppercase) {
            return !ends_with_any(self.before, &["no ", " 0 "]);
        }
        let is_bracketed = matches!(byte_at(self.after, 0), b']' | b'>' | b'|' | b'\t');
        let opens_clause = !trim_end(self.before, *b" ").last().is_some_and(u8::is_ascii_lowercase);
        let follows_time = index == 0 && self.before.contains(&VARIES);
        let is_label = opens_clause && self.after.starts_with(b":");
        (is_bracketed || is_label || follows_time) && !self.is_denied()
    }

    /// Android writes a level as one letter, and pytest marks a failure so.
    fn logcat_level(&self, letter: u8) -> Option<Severity> {
        let is_column = self.before == [VARIES, b' '] && self.after.starts_with(b" ");
        let is_prefix = self.before.is_empty() && starts_with_any(self.after, &["/", "   "]);
        match letter {
            _ if !is_column && !is_prefix => None,
            b'F' => Some(Fatal),
            b'E' => Some(Error),
            b'W' => Some(Warning),
            b'I' | b'D' | b'V' => Some(Ordinary),
            _ => None,
        }
    }

    fn is_mention(&self, word: &[u8], usage: Use) -> bool {
        match usage {
            Use::Level => word.iter().all(u8::is_ascii_uppercase) && self.is_claim(),
            Use::After(text) => ends_with_any(self.before, &[text]),
            Use::Mention | Use::Either => self.is_claim(),
        }
    }

    fn is_claim(&self) -> bool {
        !self.is_in_name() && !self.is_denied()
    }

    /// Part of a path, an option or a package's name.
    fn is_in_name(&self) -> bool {
        let continues = match self.after {
            [b'/', ..] | [b':', b':', ..] => true,
            [b'.', next, ..] => next.is_ascii_lowercase(),
            [b'-', next, ..] => next.is_ascii_lowercase() && !self.before.ends_with(b"\x01-"),
            _ => false,
        };
        let is_joined = match self.before {
            [.., b'/' | b'?' | b'&'] | [.., b':', b':'] => !self.after.starts_with(b":"),
            [.., previous, b'-'] => previous.is_ascii_lowercase() || *previous == b'-',
            _ => false,
        };
        (continues && !self.after.starts_with(b"-kill")) || is_joined
    }

    fn is_denied(&self) -> bool {
        let before = trim_end(self.before, *b" ");
        let previous = before.rsplit(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or(&[]);
        let is_code = before.ends_with(b"=0") || self.after.starts_with(b":");
        let denials = ["no", "without", "zero", "0"];
        if !is_code && denials.iter().any(|word| previous.eq_ignore_ascii_case(word.as_bytes())) {
            return true;
        }
        let after = self.after.strip_prefix(b"\"").unwrap_or(self.after);
        let value = match after.strip_prefix("：".as_bytes()) {
            Some(value) => value,
            None if matches!(byte_at(after, 0), b'=' | b':') => &after[1..],
            None => return starts_with_any(after, &["0", " 0"]),
        };
        let value = value.trim_ascii_start();
        // "error: null pointer" is an error, and "error=null user=ann" is not.
        NOTHING.iter().filter_map(|nothing| value.strip_prefix(nothing.as_bytes())).any(|rest| {
            let goes_on = rest.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic);
            !goes_on || value.starts_with(b"0") || (after[0] == b'=' && rest.starts_with(b" "))
        })
    }
}
