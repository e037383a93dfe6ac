//! Private keys, whole or in part, and whatever is put before each of their lines.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::values::looks_generated;
use super::{Spans, span_of};

/// The widths at which OpenSSL and OpenSSH wrap.
const WRAP_WIDTHS: [usize; 2] = [64, 70];
const SHORTEST_RUN: usize = 16;
/// How many lines of other output may come between two of a key.
const PATIENCE: usize = 8;
/// "-----BEGIN" in base64, as a kubeconfig or a Secret holds a key.
const ENCODED_BEGIN: &str = "LS0tLS1CRUdJTi";

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Private,
    /// A certificate, a public key or a signature.
    Public,
    Unknown,
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}

fn runs(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c| !is_base64(c)).filter(|run| !run.is_empty())
}

pub fn find(text: &str, spans: &mut Spans) {
    // Most texts are one short command, which has no room for a key's line.
    let marks = ["----", "Private-Lines:", ENCODED_BEGIN];
    if text.len() < WRAP_WIDTHS[0] && !marks.iter().any(|mark| text.contains(mark)) {
        return;
    }
    let (mut block, mut other_lines, mut follows_key) = (Block::Unknown, 0, false);
    // Lines that will pass for a key's, unless the end of a public block follows them.
    let mut doubtful = Vec::new();
    let mut found = Vec::new();
    // In JSON and in logs, a key's line breaks are written out.
    for line in text.lines().flat_map(|line| line.split("\\n")) {
        let is_private = line.contains("PRIVATE KEY") || line.contains("Static key");
        let begin = line.find("-----BEGIN ").or(line.find("---- BEGIN "));
        let end = line.rfind("-----END ").or(line.rfind("---- END "));
        if begin.is_some() || end.is_some() {
            let after_label = |at: usize| line[at + 5..].find("----").map(|length| at + 5 + length);
            let body =
                line.get(begin.and_then(after_label).unwrap_or(0)..end.unwrap_or(line.len()));
            let body = body.unwrap_or_default().trim_start_matches('-');
            if is_private && runs(body).any(|run| run.len() >= SHORTEST_RUN && looks_generated(run))
            {
                found.push(if begin.is_some() {
                    body.trim()
                } else {
                    runs(body).last().unwrap_or(body)
                });
            }
            let is_theirs = begin.is_none() && !is_private;
            found.extend(doubtful.drain(..).filter(|_| !is_theirs));
            block = match (end > begin, is_private) {
                (true, _) => Block::Unknown,
                (false, true) => Block::Private,
                (false, false) => Block::Public,
            };
            (other_lines, follows_key) = (0, block == Block::Private);
            continue;
        }
        if line.contains("Private-Lines:") {
            (block, other_lines) = (Block::Private, 0);
        }
        let is_long = |run: &&str| {
            let body = run.strip_prefix('+').filter(|_| !WRAP_WIDTHS.contains(&run.len()));
            let is_wrapped = WRAP_WIDTHS.contains(&body.unwrap_or(run).len());
            match block {
                Block::Unknown => is_wrapped && ends_line(line, run) && has_both_cases(run),
                _ => {
                    is_wrapped
                        || (line.trim() == *run && run.len() >= 8)
                        || (run.len() >= SHORTEST_RUN && looks_generated(run))
                }
            }
        };
        let long: Vec<_> = runs(line).filter(is_long).collect();
        // The last line is as short as chance has it.
        let last = runs(line.trim_end_matches(|c| c != '"' && !is_base64(c))).last();
        let last = last.filter(|run| follows_key && long.is_empty() && is_remainder(line, run));
        // The rest of a JSON line may come between two of a key.
        follows_key = !long.is_empty() || (follows_key && last.is_none() && line.starts_with('"'));
        other_lines = if follows_key { 0 } else { other_lines + 1 };
        match block {
            Block::Private => found.extend(long.into_iter().chain(last)),
            Block::Unknown => doubtful.extend(long.into_iter().chain(last)),
            Block::Public => {}
        }
        if other_lines > PATIENCE {
            block = Block::Unknown;
            found.append(&mut doubtful);
        }
    }
    found.extend(doubtful.into_iter().chain(encoded_keys(text)));
    spans.extend(found.into_iter().map(|secret| span_of(text, secret)));
}

fn has_both_cases(run: &str) -> bool {
    run.contains(char::is_lowercase) && run.contains(char::is_uppercase) && !run.contains("//")
        || looks_generated(run) && !run.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether only a prefix, such as a line number, shares the line with `run`.
fn ends_line(line: &str, run: &str) -> bool {
    let place = span_of(line, run);
    let is_integrity = line[..place.start].ends_with("sha384-");
    let is_path = run.starts_with('/') && !looks_generated(run);
    !is_integrity && !is_path && line[place.end..].trim_matches([' ', '"', '\r', '$']).is_empty()
}

fn is_remainder(line: &str, run: &str) -> bool {
    let run = run.strip_prefix('+').filter(|rest| rest.len() % 4 == 0).unwrap_or(run);
    let is_word = run[1.min(run.len())..].chars().all(char::is_lowercase);
    ends_line(line, run) && run.len().is_multiple_of(2) && (!is_word || run.ends_with('='))
}

/// Whole PEM files in base64, on one line or wrapped.
fn encoded_keys(text: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    text.match_indices(ENCODED_BEGIN).filter_map(move |(at, _)| {
        let start = BASE64_STANDARD.decode(text.get(at..at + 48).filter(|_| at >= done)?).ok()?;
        let rest = &text[at..];
        let lines = rest.split_inclusive('\n');
        let whole = lines.take_while(|line| line.trim_end().chars().all(is_base64));
        let first = rest.find(|c| !is_base64(c)).unwrap_or(rest.len());
        done = at + whole.map(str::len).sum::<usize>().max(first);
        String::from_utf8_lossy(&start).contains("PRIVATE").then(|| &text[at..done])
    })
}
