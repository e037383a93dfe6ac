//! Keeping the head and the tail of something long, with the cut marked. Errors come last.

use std::borrow::Cow;

/// Room for the mark, so that the result stays within the limit.
const MARK_ROOM: usize = 64;

pub fn cut_mark(bytes: u64) -> String {
    format!("[… {bytes} bytes cut …]")
}

pub fn has_cut_mark(text: &str) -> bool {
    text.lines().any(|line| {
        line.split(' ')
            .nth(1)
            .and_then(|bytes| bytes.parse().ok())
            .is_some_and(|bytes| line == cut_mark(bytes))
    })
}

/// At most `limit` bytes of `text`.
pub fn to_bytes(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    Cow::Owned(Excerpt::whole(text.to_owned()).fit(limit))
}

/// At most `limit` characters of `text`.
pub fn to_chars(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    let half = limit.saturating_sub(MARK_ROOM) / 2;
    let head_end = text.char_indices().nth(half).map_or(0, |(at, _)| at);
    let tail_start = text.char_indices().rev().take(half).last().map_or(text.len(), |(at, _)| at);
    Cow::Owned(join(&text[..head_end], &text[tail_start..], text.len() as u64))
}

/// The first `limit` characters of a line, with an ellipsis if there were more.
pub fn line(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((at, _)) => Cow::Owned(format!("{}…", &text[..at])),
        None => Cow::Borrowed(text),
    }
}

/// Joins the ends of `total` bytes, at line breaks where that costs little.
fn join(head: &str, tail: &str, total: u64) -> String {
    let head = head.rfind('\n').filter(|at| *at > head.len() / 2).map_or(head, |at| &head[..at]);
    let tail = tail.find('\n').filter(|at| *at < tail.len() / 2).map_or(tail, |at| &tail[at + 1..]);
    let cut = total.saturating_sub((head.len() + tail.len()) as u64);
    format!("{head}\n{}\n{tail}", cut_mark(cut))
}

/// Text of which the middle may be gone.
#[derive(Debug, Default)]
pub struct Excerpt {
    head: String,
    lost: u64,
    tail: String,
}

impl Excerpt {
    pub fn whole(text: String) -> Self {
        Self { head: text, ..Self::default() }
    }

    /// Transforms both ends. Masking belongs here, before [`Excerpt::fit`] cuts through a secret.
    pub fn map(self, transform: impl Fn(&str) -> String) -> Self {
        Self { head: transform(&self.head), lost: self.lost, tail: transform(&self.tail) }
    }

    /// One text from which [`Excerpt::decode`] gets both ends back.
    pub fn encode(&self) -> String {
        format!("{} {}\n{}{}", self.lost, self.head.len(), self.head, self.tail)
    }

    pub fn decode(encoded: &str) -> Option<Self> {
        let (header, text) = encoded.split_once('\n')?;
        let (lost, head_length) = header.split_once(' ')?;
        let (head, tail) = text.split_at_checked(head_length.parse().ok()?)?;
        Some(Self { head: head.to_owned(), lost: lost.parse().ok()?, tail: tail.to_owned() })
    }

    pub fn fits(&self, limit: usize) -> bool {
        self.lost == 0 && self.head.len() <= limit
    }

    /// At most `limit` bytes.
    pub fn fit(self, limit: usize) -> String {
        if self.fits(limit) {
            return self.head;
        }
        let total = (self.head.len() + self.tail.len()) as u64 + self.lost;
        let tail = if self.lost == 0 { &self.head } else { &self.tail };
        let half = limit.saturating_sub(MARK_ROOM) / 2;
        let head = &self.head[..self.head.floor_char_boundary(half)];
        join(head, &tail[tail.ceil_char_boundary(tail.len().saturating_sub(half))..], total)
    }
}

/// Collects a stream of any length in bounded memory.
#[derive(Clone, Debug)]
pub struct HeadAndTail {
    head: Vec<u8>,
    tail: Vec<u8>,
    each: usize,
    total: u64,
}

impl HeadAndTail {
    /// Keeps `each` bytes at either end.
    pub fn new(each: usize) -> Self {
        Self { head: Vec::new(), tail: Vec::new(), each, total: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(self.each - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(rest);
        // Letting it grow to double first keeps the copying linear.
        if self.tail.len() > 2 * self.each {
            self.tail.drain(..self.tail.len() - self.each);
        }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn into_excerpt(mut self) -> Excerpt {
        if self.total == (self.head.len() + self.tail.len()) as u64 {
            self.head.append(&mut self.tail);
            return Excerpt::whole(String::from_utf8_lossy(&self.head).into_owned());
        }
        // Half a secret has no shape that masking would know, so drop the lines that were cut.
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let head_end = self.head.iter().rposition(is_break).filter(|at| *at > self.each / 2);
        let tail_start = self.tail.iter().position(is_break).filter(|at| *at < self.each / 2);
        let head = &self.head[..head_end.unwrap_or(self.head.len())];
        let tail = &self.tail[tail_start.map_or(0, |at| at + 1)..];
        Excerpt {
            head: String::from_utf8_lossy(head).into_owned(),
            lost: self.total - (head.len() + tail.len()) as u64,
            tail: String::from_utf8_lossy(tail).into_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_both_ends_and_counts_the_rest() {
        let mut stream = HeadAndTail::new(1000);
        (0..100_000).for_each(|n| stream.push(format!("{n:06}\n").as_bytes()));
        assert!(stream.tail.len() <= 2000);
        let text = stream.into_excerpt().fit(500);
        assert!(text.len() <= 500 && text.starts_with("000000\n") && text.ends_with("099999\n"));
        let (head, rest) = text.split_once("\n[… ").unwrap();
        let (cut, tail) = rest.split_once(" bytes cut …]\n").unwrap();
        assert_eq!(head.len() + cut.parse::<usize>().unwrap() + tail.len(), 700_000);
    }

    #[test]
    fn cuts_respect_characters_and_limits() {
        let text = "汉".repeat(5000);
        assert!((900..=1000).contains(&to_bytes(&text, 1000).len()));
        assert!((900..=1000).contains(&to_chars(&text, 1000).chars().count()));
        assert_eq!(to_chars(&text, 5000), text);
        assert_eq!(line("汉字汉字", 2), "汉字…");
    }
}
