//! The patterns of `deny`, `ignore` and `risky_keywords`, as people type and paste them.
//!
//! A rule that is misread matches nothing and says nothing, so what is unclear is refused.

/// The patterns in the lines of one value, or why one of them could never match.
pub fn read<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<String>, (usize, String)> {
    let mut patterns = Vec::new();
    for (number, line) in lines {
        for pattern in items(&plain(line)) {
            if let Some(cause) = fault(&pattern) {
                return Err((number, format!("the pattern `{pattern}` {cause}")));
            }
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}

/// Undoes what input methods, word processors and web pages make of ASCII.
fn plain(line: &str) -> String {
    let ascii = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c).to_string(),
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => "\"".into(),
        '‘' | '’' => "'".into(),
        '、' => ",".into(),
        '【' => "[".into(),
        '】' => "]".into(),
        '‐' | '‑' | '−' => "-".into(),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => String::new(),
        _ if c.is_whitespace() => " ".into(),
        _ => c.to_string(),
    };
    line.chars().map(ascii).collect()
}

fn items(line: &str) -> Vec<String> {
    let mut items = Vec::new();
    // A list as JSON, TOML, Python and YAML write it.
    let line = line.trim();
    let listed = line.strip_prefix(['[', '(', '{']);
    let item = ["- ", "* ", "$ "].iter().find_map(|mark| line.strip_prefix(mark));
    let mut rest = listed.or(item).unwrap_or(line).trim();
    while !rest.is_empty() && !rest.starts_with([';', '#']) {
        let quoted = rest.chars().next().filter(|c| "\"'`".contains(*c)).and_then(|mark| {
            let (inner, after) = rest[1..].split_once(mark)?;
            let is_whole =
                after.trim_start().chars().next().is_none_or(|c| ",;#])}\"'`".contains(c));
            is_whole.then_some((inner, after))
        });
        let (item, after) = quoted.unwrap_or_else(|| {
            let ends = [",", ";", " #", " // "].iter().filter_map(|end| rest.find(end));
            let (item, after) = rest.split_at(ends.min().unwrap_or(rest.len()));
            let is_comment =
                (item.ends_with(' ') && after.starts_with(';')) || after.starts_with(' ');
            (unbracketed(item.trim()), if is_comment { "" } else { after })
        });
        // `"a, b"` might be one or two, and matching both is the safe side. So might `a; b`.
        let parts = item.split(',').filter(|_| item.contains(','));
        items.extend([item].into_iter().chain(parts).map(tidy).filter(|it| !it.is_empty()));
        rest =
            after.strip_prefix(';').unwrap_or(after).trim_start_matches([',', ' ', ']', ')', '}']);
    }
    items
}

/// Less the bracket that closes a list.
fn unbracketed(item: &str) -> &str {
    let closes = |close, open| item.strip_suffix(close).filter(|_| !item.contains(open));
    closes(']', '[').or(closes(')', '(')).or(closes('}', '{')).unwrap_or(item)
}

fn tidy(item: &str) -> String {
    let word = |word: &str| match word.strip_prefix(['–', '—']) {
        _ if word == "..." || word == "…" || (word.starts_with('<') && word.ends_with('>')) => {
            "*".into()
        }
        // Typography makes one dash out of one hyphen or two.
        Some(name) if name.len() > 3 && !name.starts_with('-') => format!("--{name}"),
        _ => word.replace(['–', '—'], "-"),
    };
    let item = item.strip_suffix('。').unwrap_or(item);
    let item = item.strip_suffix(":*").unwrap_or(item);
    item.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn fault(pattern: &str) -> Option<&'static str> {
    let (first, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    let is_open = |mark| pattern.matches(mark).count() % 2 == 1;
    let is_choice = |word: &str| word.trim_matches('|').contains('|') && !word.contains('*');
    if rest.starts_with("= ") || first.ends_with('=') || first.starts_with("deny=") {
        Some("looks like a key, but its line is indented")
    } else if is_open('"') || first.starts_with(['\'', '`']) {
        Some("has a quote that is not closed")
    } else if pattern.matches('{').count() > pattern.matches('}').count() {
        Some("has a choice in braces, and needs a pattern for each")
    } else if first.starts_with("Bash(") || first.starts_with('/') && pattern.ends_with('/') {
        Some("must stand bare, with nothing around it")
    } else if first.starts_with('-') {
        Some("starts with an option, where a program must stand")
    } else if pattern.split(' ').any(is_choice)
        || ["[a-", "\\w", "\\d", "\\S", ".+"].iter().any(|it| pattern.contains(it))
    {
        Some("is a regular expression, and only `*` is understood")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(value: &str) -> Result<Vec<String>, (usize, String)> {
        read((1..).zip(value.lines()))
    }

    #[test]
    fn a_list_is_read_as_it_was_meant() {
        for value in [
            "terraform destroy, git push --force  ; a note, with a comma",
            "[\"terraform destroy\", \"git push --force\"] # note",
            "[\n'terraform destroy',\n'git push --force',\n]",
            "[terraform destroy, git push --force]",
            "('terraform destroy', 'git push --force')",
            "- terraform destroy\n- git push --force",
            "terraform destroy，git push --force",
            "terraform\u{a0}destroy、git\u{3000}push  －－force",
            "“terraform destroy”, ‘git push —force’",
            "`terraform destroy` `git push --force`",
            "terraform destroy; git push --force",
            "{\"terraform destroy\", \"git push --force\"}",
            "* terraform destroy #prod\n$ git push --force:* // shared",
            "terraform\u{200b} destroy；git push –force。",
        ] {
            assert_eq!(
                patterns(value).unwrap(),
                ["terraform destroy", "git push --force"],
                "{value}"
            );
        }
        assert_eq!(patterns("\"a, b\"").unwrap(), ["a, b", "a", "b"]);
    }

    #[test]
    fn what_could_never_match_is_refused_with_its_line() {
        for line in [
            "deny = rm",
            "\"rm -rf",
            "--force",
            "terraform (destroy|apply)",
            "rm\\s+\\w+",
            "helm {delete,rollback}",
            "Bash(rm:*)",
            "/rm -rf/",
        ] {
            assert_eq!(patterns(&format!("ls\n{line}")).unwrap_err().0, 2, "{line}");
        }
    }
}
