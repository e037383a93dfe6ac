//! JSON from services that cut their text in UTF-16 units, and so can split an emoji between two chunks.

use serde_json::Value;

const REPLACEMENT: &str = "\\ufffd";

#[derive(Default)]
pub struct Surrogates {
    /// The escape of a first half that ended an earlier string.
    held: Option<String>,
}

impl Surrogates {
    pub fn parse(&mut self, json: &str) -> Option<Value> {
        serde_json::from_str(json).ok().or_else(|| serde_json::from_str(&self.mend(json)).ok())
    }

    fn mend(&mut self, json: &str) -> String {
        let (mut mended, mut rest) = (String::new(), json);
        while let Some(at) = rest.find('\\') {
            mended.push_str(&rest[..at]);
            rest = &rest[at..];
            let (taken, written) = match unit(rest) {
                Some(0xD800..0xDC00) if matches!(unit(&rest[6..]), Some(0xDC00..0xE000)) => {
                    (12, rest[..12].to_owned())
                }
                Some(0xD800..0xDC00) if rest[6..].starts_with('"') => {
                    self.held = Some(rest[..6].to_owned());
                    (6, String::new())
                }
                Some(0xDC00..0xE000) if let Some(first) = self.held.take() => {
                    (6, first + &rest[..6])
                }
                Some(0xD800..0xE000) => (6, REPLACEMENT.to_owned()),
                _ if rest.starts_with("\\\\") => (2, "\\\\".to_owned()),
                _ => (1, "\\".to_owned()),
            };
            mended.push_str(&written);
            rest = &rest[taken..];
        }
        mended + rest
    }
}

/// The UTF-16 unit whose escape starts this text.
fn unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_joined_and_a_lone_one_is_replaced() {
        let mut surrogates = Surrogates::default();
        let texts = [r#""a\ud83d""#, r#""\ude00b\ud83d\ude00""#, r#""\\ud83d \ude00 \ud83d中\n""#]
            .map(|json| surrogates.parse(json).unwrap());
        assert_eq!(texts, ["a", "😀b😀", "\\ud83d \u{fffd} \u{fffd}中\n"]);
    }
}
