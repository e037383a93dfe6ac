//! Slips in how `sed` is called.

use crate::offline::fix::edit::Found;
use crate::offline::fix::suspect::Suspect;

/// BSD's `-i ''`, which GNU's takes for the script.
pub fn empty_suffix(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let mut pairs = call.invocation.argument_words().windows(2);
    let pair = pairs.find(|it| {
        it[0].text.starts_with('-') && it[0].text.ends_with('i') && it[1].text.is_empty()
    })?;
    (!cfg!(target_os = "macos")).then(|| found.blame(&pair[1]))
}

/// A script that is one `s` with two delimiters.
pub fn open_substitution(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = call.value("-e").or(call.operands.first().copied())?;
    let rest = word
        .text
        .trim_start_matches(|c: char| c.is_ascii_digit() || ",$".contains(c))
        .strip_prefix('s')?;
    let delimiter = rest.chars().next().filter(char::is_ascii_punctuation)?;
    let unescaped = rest.replace(r"\\", "").replace(&format!("\\{delimiter}"), "");
    let (inside, quote) = word.written.split_at(word.written.trim_end_matches(['\'', '"']).len());
    found.blame(word);
    found.set_code("new", &format!("{inside}{delimiter}{quote}"));
    (unescaped.matches(delimiter).count() == 2).then_some(())
}
