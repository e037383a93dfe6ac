//! Tests through the digest's own interface.

mod grouping;
mod input;
mod limits;
mod traces;

use super::{Digest, Digester, Log};
use crate::event::Silent;
use crate::text::secrets::Masker;

fn digest(input: impl AsRef<[u8]>) -> Digest {
    let mut digester = Digester::new();
    digester.push(input.as_ref());
    digester.finish()
}

fn rendered(input: impl AsRef<[u8]>) -> String {
    digest(input).render(12_000, &str::to_owned)
}

fn masked(input: impl AsRef<[u8]>) -> String {
    let masker = Masker::default();
    Log::read("it", input.as_ref(), 0, &masker, &Silent).unwrap().digest(12_000, &masker)
}

fn section<'a>(text: &'a str, title: &str) -> Vec<&'a str> {
    let rest = text.lines().skip_while(|line| !line.starts_with(title)).skip(1);
    rest.take_while(|line| !line.is_empty()).collect()
}

/// A word with no digits that differs for each number, and does not look random.
fn word(number: usize) -> String {
    let syllable = |place: u32| {
        let digit = number / 50_usize.pow(place) % 50;
        [b"gklmnprstv"[digit / 5], b"aeiou"[digit % 5]].map(char::from)
    };
    (0..3).flat_map(syllable).collect()
}
