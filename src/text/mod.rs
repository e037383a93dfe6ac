//! Pure functions on text: decoding, cutting, masking, and making it safe to show.

pub mod blocks;
pub mod clip;
pub mod decode;
pub mod entries;
pub mod escape;
pub mod screen;
pub mod secrets;
pub mod slips;
pub mod terms;
pub mod wildcard;

/// The candidate that `word` most nearly spells, if it is near enough to be a slip.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = if word.chars().count() > 5 { 2 } else { 1 };
    closest(word, candidates).filter(|(distance, _)| *distance <= allowed).map(|(_, name)| name)
}

/// What to say to someone who asked for `word`, where there are only `names`.
pub fn offer(word: &str, names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    match nearest(word, names.iter().copied()) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => format!("There are: {}.", names.join(", ")),
    }
}

/// The candidate with the fewest edits from `word`, and their number.
pub fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    // No name is this long, and the distance is quadratic.
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .min_by_key(|(distance, _)| *distance)
}

/// Whether a table written as words with spaces between them holds `word`.
pub fn lists(table: &str, word: &str) -> bool {
    table.split_ascii_whitespace().any(|listed| listed == word)
}

/// The names in a list that people separate with commas or spaces.
pub fn split_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| matches!(c, ',' | '，') || c.is_whitespace())
        .filter(|name| !name.is_empty())
}

/// Whether a character can be part of a variable's name.
pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_variable_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_char)
}

/// Reads a switch that is written in lower case.
pub fn boolean(word: &str) -> Option<bool> {
    match word {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Removes the indentation that all lines share.
pub fn dedent(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<_> = text.lines().map(|line| &line[shared.min(indent(line))..]).collect();
    lines.join("\n")
}

/// The number, from 1, of the line that holds byte `offset`.
pub fn line_number(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|byte| **byte == b'\n').count()
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "12 bytes", "3.4 KB", "1.2 GB".
pub fn size(bytes: u64) -> String {
    if bytes < 1000 {
        return crate::language::count(bytes as usize, "byte");
    }
    let (mut value, mut unit) = (bytes as f64 / 1000.0, "KB");
    for larger in ["MB", "GB", "TB"] {
        if value >= 999.5 {
            (value, unit) = (value / 1000.0, larger);
        }
    }
    format!("{value:.*} {unit}", usize::from(value < 9.95))
}

/// Whether a character belongs to Chinese, Japanese or Korean writing.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{ff00}'..='\u{ffef}')
}

/// Seeded text for property tests, rich in whatever breaks quoting, XML and terminals.
#[cfg(test)]
pub fn awkward(rng: &mut fastrand::Rng) -> String {
    const PIECES: &[&str] = &[
        "]]>",
        "]]",
        "<![CDATA[",
        "<",
        ">",
        "&",
        "&amp;",
        "&#13;",
        "<!--",
        "-->",
        "\n",
        "\r\n",
        "\r",
        "\t",
        " ",
        "'",
        "\"",
        "\\",
        "`",
        "$",
        "$(",
        ")",
        "${x}",
        "{",
        "}",
        "{v}",
        ";",
        "|",
        "*",
        "~",
        "!",
        "#",
        "-n",
        "%s",
        "=",
        "a",
        "word",
        "中文",
        "😀",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
        "\u{1b}[31m",
        "\u{1}",
        "\u{7f}",
        "\u{ffff}",
    ];
    (0..rng.usize(0..12))
        .map(|_| match rng.u8(..8) {
            0 => rng.char('\u{1}'..).to_string(),
            _ => PIECES[rng.usize(..PIECES.len())].to_owned(),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_finds_slips_but_not_other_words() {
        let names = ["cmd", "context", "init"];
        assert_eq!(nearest("cdm", names), Some("cmd"));
        assert_eq!(nearest("Contxet", names), Some("context"));
        assert_eq!(nearest("hello", names), None);
    }

    #[test]
    fn dedent_keeps_relative_indentation() {
        assert_eq!(dedent("    a\n\n      b\n    c"), "a\n\n  b\nc");
    }
}
