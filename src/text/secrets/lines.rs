//! Lines as `cat -n`, `grep -n`, `diff` and logs show them, with something put before each.

/// How much of a line is looked at on either side of a name, so that a long line costs linear time.
pub const NEAR: usize = 1024;

/// The end of the line that comes before `at`.
pub fn before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(NEAR))..at];
    &near[near.rfind('\n').map_or(0, |end| end + 1)..]
}

/// The start of the line that goes on from `at`.
pub fn after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + NEAR)];
    &near[..near.find(['\n', '\r']).unwrap_or(near.len())]
}

/// The lines below the one that holds `at`.
pub fn below(text: &str, at: usize) -> impl Iterator<Item = &str> {
    text[at..].lines().skip(1)
}

/// A line less a line number, a file's name or the mark of a diff.
pub fn own_part(line: &str) -> &str {
    let after_number = |text: &'_ str, marks: &[char]| {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest.len() < text.len() && rest.starts_with(marks)).then(|| rest.len() - 1)
    };
    let first = line.split(' ').next().unwrap_or_default();
    let after_file = first.match_indices([':', '-']).find_map(|(at, _)| {
        let name = &first[..at];
        let is_file =
            name.rsplit_once('.').is_some_and(|(_, ending)| super::values::is_file_ending(ending));
        is_file.then(|| after_number(&line[at + 1..], &[':', '-']).unwrap_or(line.len() - at - 1))
    });
    let own = after_file.or_else(|| after_number(line.trim_start(), &['\t', ':', '-']));
    own.map_or(line, |length| &line[line.len() - length..])
}

/// The column at which a line's content starts, and that content. A list's dash, a diff's mark and a
/// comment's count as indentation.
pub fn content(line: &str) -> (usize, &str) {
    let own = own_part(line);
    let mut rest = own.strip_prefix(['+', '-']).filter(|it| !it.starts_with('-')).unwrap_or(own);
    loop {
        rest = rest.trim_start();
        match ["- ", "# ", "> ", "< ", "+ "].iter().find_map(|mark| rest.strip_prefix(mark)) {
            Some(inner) => rest = inner,
            None => return (own.len() - rest.len(), rest.trim_end()),
        }
    }
}

/// Whether a line opens an item of a YAML list.
pub fn opens_item(line: &str) -> bool {
    let (own, (column, _)) = (own_part(line), content(line));
    own[..column].trim_end().ends_with('-') && own[..column].ends_with("- ")
}

/// The content of the lines below `at` that are indented further than its own.
pub fn block(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let start = at - before(text, at).len();
    let (column, _) = content(after(text, start));
    let inside = below(text, at).map(content);
    inside.take_while(move |(own, it)| *own > column || it.is_empty()).map(|(_, it)| it)
}
