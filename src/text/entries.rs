//! The line format that the data files share.

/// Each line as its first word and the rest. Blank lines and `#` comments are left out.
pub fn entries(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = file.lines().map(str::trim_ascii);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(first_word)
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (first, rest) = text.split_once([' ', '\n', '\t']).unwrap_or((text, ""));
    (first, rest.trim_ascii_start())
}
