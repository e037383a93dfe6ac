//! The one kind of text pattern that the data files and `deny` use.

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some(star) = pattern.bytes().position(|byte| byte == b'*') else { return pattern == text };
    let Some(rest) = text.strip_prefix(&pattern[..star]) else { return false };
    let mut pieces = pattern[star + 1..].split('*');
    let Some(rest) = rest.strip_suffix(pieces.next_back().unwrap_or_default()) else {
        return false;
    };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

/// Whether `text` fits one of the patterns in `a|b|c`.
pub fn fits_any(patterns: &str, text: &str) -> bool {
    patterns.split('|').any(|pattern| fits(pattern, text))
}

/// The same, for patterns with spaces between them.
pub fn fits_listed(patterns: &str, text: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| fits(pattern, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_run_and_pieces_do_not_overlap() {
        assert!(fits("a*c*e", "abcde") && fits("*", "") && fits_any("x|db:*", "db:drop"));
        assert!(!fits("ab*bc", "abc") && !fits("a", "ab") && !fits("a*b*b", "ab"));
    }
}
