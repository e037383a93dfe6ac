//! zsh's glob qualifiers, the letters in `*(.om[1])`.

/// The qualifiers one by one, each with its argument.
pub fn split(inside: &str) -> impl Iterator<Item = &str> {
    let mut rest = inside.strip_prefix("#q").unwrap_or(inside);
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        let past =
            |skipped: fn(char) -> bool| after.len() - after.trim_start_matches(skipped).len();
        let argument = match first {
            'a' | 'm' | 'c' | 'L' | 'l' | 'Y' | 'd' => {
                let unit = after.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after);
                let number = unit.trim_start_matches(['+', '-']);
                after.len() - number.trim_start_matches(|c: char| c.is_ascii_digit()).len()
            }
            'u' | 'g' | 'f'
                if after.starts_with(|c: char| c.is_ascii_digit() || "+-=".contains(c)) =>
            {
                past(|c| c.is_ascii_digit() || "+-=?".contains(c))
            }
            'e' | 'u' | 'g' | 'f' | 'P' => delimited(after),
            // `oe:…:` and `o+name` sort by what code gives, and are split as two.
            'o' | 'O' => {
                usize::from(after.starts_with(|c: char| c.is_ascii_alphabetic() && c != 'e'))
            }
            '+' => past(crate::text::is_name_char),
            '[' => after.find(']').map_or(after.len(), |at| at + 1),
            ':' => after.len(),
            _ => 0,
        };
        let (qualifier, others) = rest.split_at(first.len_utf8() + argument);
        rest = others;
        Some(qualifier)
    })
}

fn delimited(text: &str) -> usize {
    let unquoted = text.trim_start_matches(['\'', '"']);
    let Some(opener) = unquoted.chars().next() else { return text.len() };
    let closer = match opener {
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    };
    let after = unquoted[opener.len_utf8()..].split_once(closer).map_or("", |(_, after)| after);
    text.len() - after.trim_start_matches(['\'', '"']).len()
}

/// The code that a qualifier runs for each file.
pub fn code(qualifier: &str) -> Option<&str> {
    let quotes = ['\'', '"'];
    if let Some(function) = qualifier.strip_prefix('+') {
        return Some(function);
    }
    let mut delimited = qualifier.strip_prefix('e')?.trim_matches(quotes).chars();
    delimited.next();
    delimited.next_back();
    Some(delimited.as_str().trim_matches(quotes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_qualifier_keeps_its_argument() {
        let parts: Vec<_> = split("N.^mh-2Lm+50om[1,3]u:me:e:'rm x':+f").collect();
        assert_eq!(
            parts,
            ["N", ".", "^", "mh-2", "Lm+50", "om", "[1,3]", "u:me:", "e:'rm x':", "+f"]
        );
        assert_eq!(parts.into_iter().filter_map(code).collect::<Vec<_>>(), ["rm x", "f"]);
    }
}
