//! A request as tokens: words that mean something, and text that may be a value.

use crate::os::paths;
use crate::text::terms::{Class, Concept, Lexicon};
use crate::text::{is_cjk, lists};

const QUOTES: [(char, char); 5] = [('\'', '\''), ('"', '"'), ('`', '`'), ('“', '”'), ('‘', '’')];

const PUNCTUATION: [char; 11] = ['.', ',', ';', ':', '?', '!', '。', '，', '；', '？', '！'];
pub const USUAL_FOLDERS: &str = "Desktop Documents Downloads Music Pictures Videos";
const BEFORE_A_NAME: &str =
    "named called to into in under from for with of as containing folder directory file";
/// The longest name with spaces in it that is looked for on the disk.
const MOST_WORDS_IN_NAME: usize = 6;

/// These speak only for the first file of a request, since what is converted decides the tool.
const MEDIA: [(&str, &str); 4] = [
    ("image", ".png .jpg .jpeg .webp .bmp .tiff .heic"),
    ("video", ".mp4 .mkv .mov .avi .webm .flv"),
    ("audio", ".mp3 .wav .flac .ogg .m4a .aac"),
    ("pdf", ".pdf"),
];
const FORMATS: [(&str, &str); 6] = [
    ("tar", ".tar .tgz .tar.gz .tar.bz2 .tar.xz .tar.zst"),
    ("zip", ".zip"),
    ("gzip", ".gz"),
    ("csv", ".csv"),
    ("tsv", ".tsv"),
    ("json", ".json"),
];

/// What a link says of the value after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    To,
    From,
    In,
    As,
    By,
    Of,
}

impl Bearing {
    pub fn of(concept: Concept, lexicon: &Lexicon) -> Option<Self> {
        let is_among =
            |words: &str| words.split(' ').any(|word| lexicon.get(word) == Some(concept));
        let own = [
            (Self::To, "to into onto"),
            (Self::From, "from"),
            (Self::In, "in inside within under below beneath"),
            (Self::As, "as"),
            (Self::By, "by"),
        ];
        let found = || own.into_iter().find(|(_, words)| is_among(words));
        (lexicon.class(concept) == Class::Link)
            .then(|| found().map_or(Self::Of, |(bearing, _)| bearing))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Token {
    /// As typed, less quotes and the punctuation around it.
    pub text: String,
    pub is_quoted: bool,
    pub concept: Option<Concept>,
    /// `None` for what no notebook knows.
    pub class: Option<Class>,
    /// The concept is a guess at a slip.
    pub is_guess: bool,
    /// What a file's name says of its format, as `a.tgz` says "tar".
    pub format: Option<Concept>,
    /// A filler was dropped before it.
    pub follows_filler: bool,
    pub follows_and: bool,
    /// Chinese has no spaces, so a whole sentence can have the look of one name.
    pub is_sentence: bool,
    /// The dictionary has put it there, so it is no name that the user gave.
    pub is_translated: bool,
}

impl Token {
    /// Whether it is one of some words, or a synonym of one.
    pub fn means(&self, words: &str, lexicon: &Lexicon) -> bool {
        self.concept.is_some() && words.split(' ').any(|word| lexicon.get(word) == self.concept)
    }

    pub fn bearing(&self, lexicon: &Lexicon) -> Option<Bearing> {
        Bearing::of(self.concept?, lexicon)
    }

    pub fn is(&self, class: Class) -> bool {
        self.class == Some(class)
    }

    pub fn is_one_of(&self, concepts: &[Concept]) -> bool {
        self.concept.is_some_and(|concept| concepts.contains(&concept))
    }
}

/// The name of a file that is here, if the text starts with one of several words.
fn name_with_spaces(text: &str) -> Option<&str> {
    let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]);
    let names =
        ends.take(MOST_WORDS_IN_NAME).skip(1).map(|end| text[..end].trim_end_matches(PUNCTUATION));
    names.filter(|name| name.contains(' ') && paths::expand_home(name).exists()).last()
}

/// Each piece of the text, and whether it was quoted.
fn pieces(request: &str) -> Vec<(&str, bool)> {
    let (mut pieces, mut rest) = (Vec::new(), request);
    loop {
        rest = rest.trim_start();
        if let Some(name) = name_with_spaces(rest) {
            pieces.push((name, true));
            rest = &rest[name.len()..];
            continue;
        }
        // A bracket that is closed inside a word, as in `(1).jpg`, belongs to it.
        let word = rest.split(char::is_whitespace).next().unwrap_or_default();
        if !word.trim_end_matches(PUNCTUATION).trim_end_matches(')').contains(')') {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        }
        let Some(first) = rest.chars().next() else { return pieces };
        let quoted = QUOTES.iter().find(|(opener, _)| *opener == first).and_then(|(_, closer)| {
            let inside = &rest[first.len_utf8()..];
            let ends_word = |(at, mark): &(usize, &str)| {
                !inside[at + mark.len()..].starts_with(char::is_alphanumeric)
            };
            inside
                .match_indices(*closer)
                .find(ends_word)
                .map(|(at, mark)| (&inside[..at], &inside[at + mark.len()..]))
        });
        let (piece, after) = quoted
            .unwrap_or_else(|| rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len())));
        let is_dots = piece.rsplit('/').next().is_some_and(|last| last == "." || last == "..");
        let follows_quote = pieces.last().is_some_and(|(_, was_quoted)| *was_quoted)
            && !request[..request.len() - rest.len()].ends_with(' ');
        let bare = match quoted.is_some() || (is_dots && !follows_quote) {
            true => piece,
            false => piece
                .trim_end_matches(|c| {
                    PUNCTUATION.contains(&c) || (c == ')' && !piece.contains('('))
                })
                .trim_end_matches("'s")
                .trim_end_matches("’s"),
        };
        pieces.extend((quoted.is_some() || !bare.is_empty()).then_some((bare, quoted.is_some())));
        rest = after;
    }
}

fn format_of(name: &str, is_first: bool) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let has = |endings: &str| endings.split(' ').any(|ending| lower.ends_with(ending));
    let mut formats = FORMATS.iter().chain(MEDIA.iter().filter(|_| is_first));
    formats.find(|(_, endings)| has(endings)).map(|(word, _)| *word)
}

/// `报告.txt`, but not `删除a.txt`.
fn is_chinese_file_name(text: &str) -> bool {
    let name = text.rsplit('/').next().unwrap_or(text);
    name.split_once('.').is_some_and(|(stem, ending)| {
        ending.is_ascii() && !stem.contains(|c: char| c.is_ascii_alphabetic())
    })
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "-'’_".contains(c))
}

/// The tokens that are not filler.
pub fn tokens(request: &str, lexicon: &Lexicon) -> Vec<Token> {
    let mut parts = Vec::new();
    for (piece, is_quoted) in pieces(request) {
        // With its capital, "Pictures" is the folder and not the kind of file.
        let is_quoted = is_quoted || (!parts.is_empty() && lists(USUAL_FOLDERS, piece));
        let lower = piece.to_lowercase();
        // "sub-directories" is two words, while "my-app" is one name.
        let is_known = |part: &str| {
            lexicon.get(part).is_some_and(|concept| lexicon.class(concept) != Class::Filler)
        };
        let halves: Vec<_> = lower.split('-').collect();
        let is_compound = !is_quoted
            && is_word(piece)
            && lexicon.get(&lower).is_none()
            && (halves.iter().all(|half| is_known(half))
                || lexicon.phrase(&halves).is_some_and(|(_, length)| length == halves.len()));
        match is_compound {
            true => parts.extend(piece.split('-').map(|half| (half, half.to_lowercase(), false))),
            false => parts.push((
                piece,
                if is_quoted { String::new() } else { lower.replace('’', "'") },
                is_quoted,
            )),
        }
    }
    let words: Vec<_> = parts.iter().map(|(_, lower, _)| lower.as_str()).collect();
    let (mut tokens, mut at, mut dropped) = (Vec::new(), 0, 0);
    // In "rename a.txt to My Report.txt", the capital shows that "My" is part of a name.
    let starts_name = |at: usize| {
        let is_capital =
            |text: &str| text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
        let mut run =
            parts[at..].iter().map(|(text, ..)| *text).take_while(|text| is_capital(text));
        at > 0 && run.any(|text| text.contains('.'))
    };
    while let Some((text, lower, is_quoted)) = parts.get(at) {
        let (known, length) = lexicon
            .phrase(&words[at..])
            .map_or((lexicon.get(lower).filter(|_| !is_quoted), 1), |(concept, length)| {
                (Some(concept), length)
            });
        let concept = known.or_else(|| is_word(lower).then(|| lexicon.near(lower)).flatten());
        let is_slight =
            |concept: &Concept| matches!(lexicon.class(*concept), Class::Filler | Class::Soft);
        // Neither the "a" of "replace a with b" nor the "config" of "named config" is a word of ours.
        let ends_there = words.get(at + 1).is_none_or(|it| lists("with to in under into", it));
        let is_a_name = ends_there
            && at > 0
            && (lower == "a" || (length == 1 && lists("named called", words[at - 1])));
        let concept = concept.filter(|it| !(is_a_name || (is_slight(it) && starts_name(at))));
        let class = concept.map(|concept| lexicon.class(concept));
        let text = if length > 1 { words[at..at + length].join(" ") } else { (*text).to_owned() };
        let is_first = !parts[..at].iter().any(|(earlier, ..)| earlier.contains('.'));
        let format = format_of(&text, is_first).and_then(|word| lexicon.get(word));
        // The "to" of "I want to" or "how to" leads to no value.
        let class = if tokens.is_empty() && dropped > 0 && lower == "to" {
            Some(Class::Filler)
        } else {
            class
        };
        let follows_english = at > 0 && words[at - 1].is_ascii() && is_word(words[at - 1]);
        let is_introduced =
            follows_english && (is_chinese_file_name(&text) || lists(BEFORE_A_NAME, words[at - 1]));
        let is_sentence = !is_quoted
            && text.contains(is_cjk)
            && !is_introduced
            && !paths::expand_home(&text).exists();
        if class != Some(Class::Filler) {
            tokens.push(Token {
                text,
                is_quoted: *is_quoted,
                concept,
                class,
                is_guess: known.is_none() && concept.is_some(),
                format,
                follows_filler: dropped > 0,
                follows_and: words[at - dropped..at].contains(&"and"),
                is_sentence,
                is_translated: false,
            });
        }
        dropped = if class == Some(Class::Filler) { dropped + length } else { 0 };
        at += length;
    }
    tokens
}
