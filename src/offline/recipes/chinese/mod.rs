//! A Chinese request as the English words that the recipes know.
//!
//! It is cut into words in each likely way, and `order` puts each reading in English order. A wrong
//! reading mostly matches no recipe, so they are tried in turn.

mod order;

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::is_cjk;

const DICTIONARIES: [&str; 4] = [
    include_str!("core.words"),
    include_str!("tools.words"),
    include_str!("files.words"),
    include_str!("system.words"),
];
const LONGEST_WORD: usize = 8;
const LONGEST_REQUEST: usize = 300;
const MOST_READINGS: usize = 160;
/// Fewer and longer words make a likelier reading, and so do a word's first meanings.
const FOR_WORD: usize = 10;
const FOR_LATER_MEANING: usize = 2;
const FOR_UNKNOWN: usize = 100;
const LEEWAY: usize = 22;
const QUOTES: [(char, char); 6] =
    [('\'', '\''), ('"', '"'), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」')];

static MEANINGS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut meanings = HashMap::<_, Vec<_>>::with_capacity(5000);
    let lines =
        DICTIONARIES.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with('#'));
    for (english, words) in lines.filter_map(|line| line.split_once(':')) {
        for known in words.split_whitespace() {
            let known = meanings.entry(known).or_default();
            known.extend((!known.contains(&english)).then_some(english));
        }
    }
    meanings
});

#[derive(Clone, Debug, PartialEq)]
enum Word {
    /// English words, or a mark.
    Known(&'static str),
    /// What stood there in Latin letters or in quotes, or is the name of a file.
    Given(String),
    Number(String),
    /// A number with its unit.
    Amount(String),
    Unknown(String),
}

/// Each word that the text may start with: its length, and its cost.
fn first_words(text: &str, names: &[String]) -> Vec<(Word, usize, usize)> {
    let Some(first) = text.chars().next() else { return Vec::new() };
    let given = |value: &str, length| {
        let quote = if value.contains('"') { '\'' } else { '"' };
        vec![(Word::Given(format!("{quote}{value}{quote}")), length, FOR_WORD)]
    };
    let closer = QUOTES.iter().find(|(opener, _)| *opener == first).map(|(_, closer)| *closer);
    if let Some((quoted, rest)) = closer.and_then(|it| text[first.len_utf8()..].split_once(it)) {
        return given(quoted, text.len() - rest.len());
    } else if let Some(name) =
        names.iter().filter(|it| text.starts_with(*it)).max_by_key(|it| it.len())
    {
        return given(name, name.len());
    } else if first.is_whitespace()
        || (first == ',' && !text[1..].starts_with(|c: char| c.is_ascii_graphic()))
    {
        return vec![(
            Word::Known(if first == ',' { "THEN" } else { "SKIP" }),
            first.len_utf8(),
            0,
        )];
    } else if !is_cjk(first) {
        let run = text
            .split(|c: char| is_cjk(c) || c.is_whitespace() || "“‘".contains(c))
            .next()
            .filter(|it| !it.is_empty());
        let run = run.unwrap_or(&text[..first.len_utf8()]);
        let word = if run.parse::<f64>().is_ok() { Word::Number } else { Word::Given };
        return vec![(word(run.to_owned()), run.len(), FOR_WORD)];
    }
    let mut words = vec![(Word::Unknown(first.into()), first.len_utf8(), FOR_UNKNOWN)];
    for (at, last) in text.char_indices().take(LONGEST_WORD).take_while(|(_, c)| is_cjk(*c)) {
        let word = &text[..at + last.len_utf8()];
        words.extend(
            numeral(word).map(|number| (Word::Number(number.to_string()), word.len(), FOR_WORD)),
        );
        let meanings = MEANINGS.get(word).into_iter().flatten().enumerate();
        words.extend(
            meanings.map(|(rank, it)| {
                (Word::Known(it), word.len(), FOR_WORD + rank * FOR_LATER_MEANING)
            }),
        );
    }
    // 去 and 掉 each say nothing, while 去掉 is "delete".
    let is_empty = |word: &str| MEANINGS.get(word).is_some_and(|it| it.contains(&"SKIP"));
    let telling = words.iter().map(|(_, end, _)| *end).filter(|end| !is_empty(&text[..*end]));
    let telling: Vec<_> = telling.collect();
    words.retain(|(word, length, _)| {
        *word != Word::Known("SKIP")
            || !telling.iter().any(|end| end > length && is_empty(&text[*length..*end]))
    });
    words
}

/// 十五, 两百, 一千二百.
fn numeral(text: &str) -> Option<u64> {
    let (mut sum, mut digit) = (0, None);
    for c in text.replace('两', "二").chars() {
        match (
            "零一二三四五六七八九".chars().position(|it| it == c),
            "十百千".chars().position(|it| it == c),
        ) {
            (Some(value), _) if digit.is_none_or(|it| it == 0) => digit = Some(value as u64),
            (_, Some(power)) => sum += digit.take().unwrap_or(1) * 10_u64.pow(power as u32 + 1),
            _ => return None,
        }
    }
    // 一百五 is 150.
    (digit.is_none() || sum % 100 > 0 || sum == 0 || text.contains('零'))
        .then(|| sum + digit.unwrap_or(0))
}

/// The names in the request that have Chinese in them: files that are here, and paths that stand apart.
fn names_in(request: &str) -> Vec<String> {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten().take(10_000);
    let here = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let here = here.filter(|name| request.contains(name) && !MEANINGS.contains_key(name.as_str()));
    let is_a_path = |piece: &&str| {
        let (stem, ending) = piece.rsplit_once('.').unwrap_or_default();
        let is_a_file = ending.is_ascii() && !ending.is_empty() && stem.chars().all(is_cjk);
        is_a_file
            || (piece.starts_with(['/', '~', '.']) && crate::os::paths::expand_home(piece).exists())
    };
    let apart = request.split_whitespace().skip(1).filter(is_a_path).map(String::from);
    here.chain(apart).filter(|name| name.contains(is_cjk)).collect()
}

/// The likeliest ways to cut it into words, each with its cost.
fn cuts(request: &str, names: &[String]) -> Vec<(usize, Vec<Word>)> {
    let mut ways = vec![Vec::<(usize, Vec<Word>)>::new(); request.len() + 1];
    ways[0].push(Default::default());
    for at in 0..=request.len() {
        let mut best = std::mem::take(&mut ways[at]);
        best.sort_by_key(|(cost, _)| *cost);
        let least = best.first().map_or(0, |(cost, _)| *cost);
        best.retain(|(cost, _)| *cost <= least + LEEWAY);
        best.truncate(MOST_READINGS);
        if at == request.len() {
            return best;
        }
        let words = if best.is_empty() { Vec::new() } else { first_words(&request[at..], names) };
        for ((word, length, price), (cost, earlier)) in
            words.iter().flat_map(|it| best.iter().map(move |way| (it, way)))
        {
            // In 删除日志.txt the ending is that of a name.
            let goes_on_a_name = matches!(word, Word::Given(it) if it.starts_with(['.', '_']) && !it.contains('/'))
                && request[..at].ends_with(is_cjk)
                && !earlier.last().is_some_and(order::may_lead_a_value);
            let word = if goes_on_a_name {
                Word::Unknown(request[at..at + length].into())
            } else {
                word.clone()
            };
            let mut words = earlier.clone();
            match (words.last_mut(), word) {
                (Some(Word::Unknown(run)), Word::Unknown(more)) => run.push_str(&more),
                (_, Word::Known("SKIP")) => {}
                (_, word) => words.push(word),
            }
            ways[at + length].push((cost + price, words));
        }
    }
    Vec::new()
}

pub struct Reading {
    pub english: String,
    /// Every word was known. Only a notebook of the user's can account for one that was not.
    pub is_whole: bool,
    /// A far-fetched one may choose a listing, but nothing that acts.
    pub is_likely: bool,
}

/// The likeliest first. There are none of a request with no Chinese in it.
pub fn readings(request: &str) -> Vec<Reading> {
    let mut readings = Vec::<Reading>::new();
    if request.contains(is_cjk) && request.len() <= LONGEST_REQUEST {
        let cuts = cuts(request, &names_in(request));
        let least = cuts.first().map_or(0, |(cost, _)| *cost);
        for (cost, words) in cuts {
            let is_likely = cost < least + FOR_WORD;
            let is_whole = !words.iter().any(|word| matches!(word, Word::Unknown(_)));
            let english = order::in_english(words)
                .filter(|it| readings.iter().all(|known| known.english != *it));
            readings.extend(english.map(|english| Reading { english, is_whole, is_likely }));
        }
    }
    readings
}

/// The likeliest reading of words that the user has written down, whatever files are here.
pub fn gist(words: &str) -> Option<String> {
    (words.contains(is_cjk) && words.len() <= LONGEST_REQUEST).then_some(())?;
    cuts(words, &[]).into_iter().find_map(|(_, words)| order::in_english(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numerals_are_read_or_refused() {
        let read = ["五", "十五", "三十", "两百", "一百零五", "一千二百三十四", "一百五", "三四"]
            .map(numeral);
        assert_eq!(
            read,
            [Some(5), Some(15), Some(30), Some(200), Some(105), Some(1234), None, None]
        );
    }
}
