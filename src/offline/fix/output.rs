//! A failed command's output, which is untrusted: only single plain words are taken from it.

use super::edit::Found;

/// Complaints stand at the start or at the end.
const KEPT_AT_EACH_END: usize = 8000;

pub struct Output {
    /// With single spaces for all white space, and `'` for every kind of quote.
    pub text: String,
    /// The same in lower case, byte for byte.
    pub lower: String,
}

impl Output {
    /// `None` if nothing was said, as when the errors were sent elsewhere.
    pub fn new(raw: &str) -> Option<Self> {
        let head_end = raw.floor_char_boundary(KEPT_AT_EACH_END);
        let tail_start = raw.floor_char_boundary(raw.len().saturating_sub(KEPT_AT_EACH_END));
        let kept = [&raw[..head_end], &raw[tail_start.max(head_end)..]].concat();
        let words: Vec<_> = kept.split_whitespace().collect();
        let text = words.join(" ").replace(['`', '"', '‘', '’', '“', '”'], "'");
        (!text.is_empty()).then(|| Self { lower: text.to_ascii_lowercase(), text })
    }

    /// Whether `pattern` occurs, in any case. `*` stands for any text, and `{name}` for that value
    /// of `found`, or else for one word, which becomes that value.
    pub fn says(&self, pattern: &str, found: &mut Found) -> bool {
        let (mut at, mut taken) = (0, Vec::new());
        for piece in pattern.split('*') {
            let parts = parts(piece, found);
            let opening = match parts.first() {
                Some(Part::Text(text)) => text.as_str(),
                _ => "",
            };
            let mut starts = self.lower[at..].match_indices(opening);
            let Some((end, words)) = starts.find_map(|(start, _)| self.fit(&parts, at + start))
            else {
                return false;
            };
            at = end;
            taken.extend(words);
        }
        taken.into_iter().for_each(|(name, word)| found.set(name, word));
        true
    }

    fn fit<'p>(&self, parts: &[Part<'p>], mut at: usize) -> Option<(usize, Vec<(&'p str, &str)>)> {
        let mut taken = Vec::new();
        for part in parts {
            at += match part {
                Part::Text(text) => self.lower[at..].starts_with(text).then_some(text.len())?,
                Part::Word(name) => {
                    let mut tail = self.text[at..].split([' ', '\'', ',', ')']);
                    let word = tail.next()?.trim_end_matches(['.', ':', '?']);
                    taken.push((*name, Some(word).filter(|word| is_plain(word))?));
                    word.len()
                }
            };
        }
        Some((at, taken))
    }
}

enum Part<'p> {
    Text(String),
    Word(&'p str),
}

fn parts<'p>(piece: &'p str, found: &Found) -> Vec<Part<'p>> {
    let part = |(index, text): (usize, &'p str)| match (index % 2, found.plain(text)) {
        (0, _) => Part::Text(text.to_ascii_lowercase()),
        (_, Some(value)) => Part::Text(value.to_ascii_lowercase()),
        (_, None) => Part::Word(text),
    };
    piece.split(['{', '}']).enumerate().filter(|(_, text)| !text.is_empty()).map(part).collect()
}

/// A name that no shell and no program would take for anything more, such as an option or a URL.
pub fn is_plain(word: &str) -> bool {
    word.len() <= 100
        && word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:+@".contains(c))
        && !word.contains("//")
}
