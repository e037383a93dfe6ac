//! Parting a program's arguments into options and operands.

use std::ffi::OsString;

use crate::text::lists;

#[derive(Default)]
pub struct Arguments {
    options: Vec<(String, Option<OsString>)>,
    pub operands: Vec<OsString>,
}

impl Arguments {
    /// `valued` lists the options that take a value, and `last` the letters after which the rest
    /// of the word, if there is any, is one.
    pub fn new(words: &[OsString], valued: &str, last: &str) -> Self {
        let (mut parted, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text == "--" {
                parted.operands.extend(words.by_ref().cloned());
            } else if text.starts_with("--") {
                parted.options.push(match text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(value.into())),
                    None => (
                        text.to_string(),
                        lists(valued, &text).then(|| words.next().cloned()).flatten(),
                    ),
                });
            } else if text.starts_with('-') && text.len() > 1 {
                for (at, letter) in text.char_indices().skip(1) {
                    let (name, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                    let value = match (lists(valued, &name), rest) {
                        (true, "") => words.next().cloned(),
                        (is_valued, _) => (is_valued || last.contains(letter)).then(|| rest.into()),
                    };
                    let ends_the_word = value.is_some();
                    parted.options.push((name, value));
                    if ends_the_word {
                        break;
                    }
                }
            } else {
                parted.operands.push(word.clone());
            }
        }
        parted
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| lists(names, name))
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(name, _)| lists(names, name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|(name, _)| name.as_str())
    }

    pub fn value(&self, names: &str) -> Option<&OsString> {
        self.options.iter().rfind(|(name, _)| lists(names, name))?.1.as_ref()
    }
}
