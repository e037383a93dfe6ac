//! A line without what varies. This runs for every line, so it jumps from digit to digit.
//!
//! A word that holds a digit becomes [`VARIES`], together with whatever is joined on to it. The
//! only digits left are those that carry meaning: statuses, exit codes and the 0 of "0 errors".
//! Levels that are written as codes are spelt out, so a template alone decides a line's severity.

use std::ops::Range;

use super::bits::{self, BLOCK, byte_at, ends_with_any, starts_with_any, trim_end};

/// Lines hold no control characters by now, so these cannot be mistaken for text.
pub const VARIES: u8 = 1;
/// Follows the letters of a word such as `cache01`, which may be a name or a random token.
pub const NUMBERED: u8 = 2;
/// Comes before an HTTP status.
pub const STATUS: u8 = 3;

const STATUS_NAMES: &[&str] =
    &["status", "status_code", "statuscode", "status code", "response_code", "http", "returned"];
const STATUS_REASONS: &[&str] = &[
    " OK",
    " Internal",
    " Bad ",
    " Service Un",
    " Gateway",
    " Not ",
    " Forbidden",
    " Unauthorized",
    " Too Many",
    " Server Error",
];
const JOINED_LEVELS: &[&str] = &["-INFO", "-WARN", "-ERROR", "-FATAL", "-CRITICAL"];
const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head"];
const COUNTED_PROBLEMS: &[&str] = &["errors", "failures", "warnings", "exceptions"];

#[derive(Default)]
pub struct Templater {
    buffer: Vec<u8>,
}

/// A template being written. Unlike a `Vec`'s, its length can stay in a register.
struct Draft<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl Draft<'_> {
    #[inline(always)]
    fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) {
        self.push_start(bytes, bytes.len());
    }

    /// Copies more than is wanted where it can, since a copy of fixed length is faster.
    #[inline(always)]
    fn push_start(&mut self, text: &[u8], length: usize) {
        let free = &mut self.buffer[self.length..];
        match (text.first_chunk::<32>(), free.first_chunk_mut()) {
            (Some(block), Some(room)) if length <= block.len() => *room = *block,
            _ => free[..length].copy_from_slice(&text[..length]),
        }
        self.length += length;
    }
}

impl Templater {
    pub fn template(&mut self, line: &[u8]) -> &[u8] {
        // At worst one digit becomes the name of a level.
        let room = line.len() * 5 + BLOCK;
        if self.buffer.len() < room {
            self.buffer.resize(room, 0);
        }
        let template = &mut Draft { buffer: &mut self.buffer, length: 0 };
        if let Some(level) = coded_level(line) {
            template.push(level.as_bytes());
        }
        let (mut done, mut base) = (0, 0);
        while base < line.len() {
            let marks = Marks::at(line, base);
            let mut next_base = base + BLOCK;
            // Adding carries each token's first digit through to the token's end.
            let sum = marks.joined.wrapping_add(marks.digits);
            let varying = ((sum ^ marks.joined) | marks.digits) & marks.joined;
            let mut ends = !varying & varying << 1;
            for offset in bits::positions(varying & !(varying << 1)) {
                let digit = base + offset;
                let end = match ends {
                    0 if offset > 0 => {
                        next_base = digit;
                        break;
                    }
                    0 => token_end(line, digit),
                    _ => base + ends.trailing_zeros() as usize,
                };
                ends &= ends.wrapping_sub(1);
                if digit >= done {
                    done = replace(template, line, done, digit..end, marks.may_join_level);
                }
            }
            base = next_base.max(done);
        }
        template.push(&line[done..]);
        let length = template.length;
        &self.buffer[..length]
    }
}

/// One bit for each byte of a block.
struct Marks {
    digits: u64,
    /// The bytes that go on with a token once it has a digit.
    joined: u64,
    may_join_level: bool,
}

impl Marks {
    #[inline(always)]
    fn at(line: &[u8], base: usize) -> Self {
        let [digits, words, points, dashes, capitals] = bits::classify(line, base, |bytes| {
            let points = bytes.equal(b'.') | bytes.equal(b':') | bytes.equal(b',');
            let words = bytes.word_bytes() | bytes.equal(b'+');
            [bytes.digits(), words, points, bytes.equal(b'-'), bytes.within(b'A', b'Z')]
        });
        let digit_follows = u64::from(byte_at(line, base + BLOCK).is_ascii_digit());
        let joined = words | dashes | (points & (digits >> 1 | digit_follows << (BLOCK - 1)));
        Self { digits, joined, may_join_level: dashes & capitals >> 1 != 0 }
    }
}

/// The end of a token that is longer than a block.
#[cold]
fn token_end(line: &[u8], mut at: usize) -> usize {
    loop {
        let length = Marks::at(line, at).joined.trailing_ones() as usize;
        at += length;
        if length < BLOCK {
            return at;
        }
    }
}

/// Writes the text from `done` and what stands for the token, which is given from its first digit.
/// Returns how far the line has been read.
#[inline(always)]
fn replace(
    template: &mut Draft,
    line: &[u8],
    done: usize,
    token: Range<usize>,
    may_join_level: bool,
) -> usize {
    let Range { start: digit, mut end } = token;
    let mut start = digit;
    while start > done && bits::is_letter(line[start - 1]) {
        start -= 1;
    }
    if may_join_level {
        end = digit + without_level(&line[digit..end]).len();
    }
    template.push_start(&line[done..], start - done);
    if digit == start && end - start <= 3 && keep_number(template, line, start, end) {
        return end;
    }
    if digit - start >= 2 && is_numbered_name(&line[start..digit], &line[digit..end]) {
        template.push(&line[start..digit]);
        template.push(&[NUMBERED]);
        return end;
    }
    while byte_at(line, end) == b':'
        && let Some(length) = hex_group(&line[end + 1..])
    {
        end = token_end(line, end + 1 + length);
    }
    push_varies(template, &line[start..end]);
    end
}

/// Leaves a level that is joined to a time, as in `10:00:00-ERROR-lost`.
fn without_level(token: &[u8]) -> &[u8] {
    let is_level = |at: &usize| starts_with_any(&token[*at..], JOINED_LEVELS);
    &token[..(0..token.len().saturating_sub(4)).find(is_level).unwrap_or(token.len())]
}

/// Takes padding, signs and the names in a date with it, and makes a list of numbers one.
#[inline(always)]
fn push_varies(template: &mut Draft, token: &[u8]) {
    let mut kept = template.text();
    // The first groups of a UUID or a MAC address may happen to have no digit.
    while let [rest @ .., b'-' | b':'] = kept
        && rest.last_chunk().is_some_and(|pair: &[u8; 2]| pair.iter().all(u8::is_ascii_hexdigit))
        && let letters = rest.iter().rev().take_while(|byte| bits::is_letter(**byte)).count()
        && let (before, group) = rest.split_at(rest.len() - letters)
        && matches!(letters, 2 | 4 | 8)
        && group.iter().all(u8::is_ascii_hexdigit)
        && (token.len() >= 8 || before.ends_with(b":") || kept.len() < template.length)
    {
        kept = before;
    }
    kept = trim_end(kept, *b" -,");
    while let Some((rest, name)) = trim_end(kept, *b"/").split_last_chunk::<3>()
        && name[0].is_ascii_uppercase()
        && is_date_name(name)
    {
        kept = trim_end(rest, *b" -,/");
    }
    template.length = kept.strip_suffix(&[VARIES]).unwrap_or(kept).len();
    template.push(&[VARIES]);
}

fn is_date_name(name: &[u8; 3]) -> bool {
    b"JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun".as_chunks().0.contains(name)
}

fn is_numbered_name(letters: &[u8], rest: &[u8]) -> bool {
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    letters.iter().all(u8::is_ascii_lowercase)
        && matches!(rest.get(digits), None | Some(b':' | b'.'))
        && (letters.len() + digits <= 4 || !letters.iter().all(u8::is_ascii_hexdigit))
}

/// The length of the group of a MAC or IPv6 address with which `text` starts.
fn hex_group(text: &[u8]) -> Option<usize> {
    let length = text.iter().take(5).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    ((1..=4).contains(&length) && text[..length].iter().all(u8::is_ascii_hexdigit))
        .then_some(length)
}

/// The level of glog's `E0102` and of syslog's priority in angle brackets.
fn coded_level(line: &[u8]) -> Option<&'static str> {
    let letter = match line {
        [letter @ b'E'..=b'W', b'0'..=b'2', _, _, b'0'..=b'9', ..] => *letter,
        [b'<', rest @ ..] => {
            let end = rest.iter().take(4).position(|byte| *byte == b'>')?;
            *b"FFFEW".get(small_number(&rest[..end])? as usize % 8)?
        }
        _ => return None,
    };
    match letter {
        b'F' => Some("FATAL "),
        b'E' => Some("ERROR "),
        b'W' => Some("WARN "),
        b'I' => Some("INFO "),
        _ => None,
    }
}

fn small_number(digits: &[u8]) -> Option<u32> {
    let add = |sum, byte: &u8| Some(sum * 10 + char::from(*byte).to_digit(10)?);
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

/// Writes a number of up to three digits to the template, if it says what happened.
#[inline(always)]
fn keep_number(template: &mut Draft, line: &[u8], start: usize, end: usize) -> bool {
    let (digits, after) = (&line[start..end], &line[end..]);
    let Some(number) = small_number(digits) else { return false };
    let name = trim_end(template.text(), *b" =:\"");
    if (100..600).contains(&number) && is_status(name, &line[..start], after) {
        template.push(&[STATUS]);
    } else if ends_with_any(name, &["level"])
        && number % 10 == 0
        && template.text().ends_with(b"\":")
    {
        // The levels of pino and bunyan.
        template.push(match number {
            60.. => b"fatal",
            50 => b"error",
            40 => b"warn",
            _ => b"info",
        });
        return true;
    } else if ends_with_any(name, &["code", "status", "errno", "signal"]) {
        // As a value, so that a family merges them if they prove to be many.
        template.push(b"=");
    } else if number != 0 || !counts_problems(template.text(), name, after) {
        return false;
    }
    template.push(digits);
    true
}

fn is_status(name: &[u8], before: &[u8], after: &[u8]) -> bool {
    let follows_request = || {
        let mut words = trim_end(before, *b" -").rsplit(|byte| *byte == b' ');
        words.next().is_some_and(|path| path.starts_with(b"/"))
            && words.next().is_some_and(|method| ends_with_any(method, METHODS))
    };
    name.ends_with(b"HTTP/\x01")
        || ends_with_any(name, STATUS_NAMES)
        || (byte_at(after, 1).is_ascii_uppercase() && starts_with_any(after, STATUS_REASONS))
        || (before.ends_with(b"| ") && after.starts_with(b" |") && name.starts_with(b"[GIN]"))
        || (before.ends_with(b" ") && !after.starts_with(b" ms") && follows_request())
}

/// Tells "0 failed" and "errors: 0" from "worker 0 failed" and "failed: 0 bytes read".
fn counts_problems(before: &[u8], name: &[u8], after: &[u8]) -> bool {
    let next = after.trim_ascii_start();
    let starts_clause = !name.last().is_some_and(u8::is_ascii_alphabetic);
    let ends_clause = before.ends_with(b"=") || !next.first().is_some_and(u8::is_ascii_lowercase);
    let is_value = trim_end(before, *b" ").len() > name.len();
    starts_with_any(next, COUNTED_PROBLEMS)
        || starts_with_any(
            next,
            &["error(s)", "Error(s)", "Warning(s)", "个错误", "个警告", "个失败"],
        )
        || (starts_clause && starts_with_any(next, &["failed", "error", "warning", "错误", "失败"]))
        || (is_value && ends_with_any(name, COUNTED_PROBLEMS))
        || (is_value && ends_clause && ends_with_any(name, &["failed", "error", "err", "fail"]))
        || ends_with_any(name.strip_suffix("：".as_bytes()).unwrap_or(name), &["错误", "失败"])
}
