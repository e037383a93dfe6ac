//! A file cut into passages, at headings and between paragraphs where it has any.

use std::ops::Range;

/// From this length on, a passage ends with its paragraph.
const ENOUGH: usize = 700;
pub const LONGEST: usize = 1600;

#[derive(Debug, PartialEq)]
pub struct Cut {
    pub bytes: Range<usize>,
    pub first_line: usize,
    /// The heading that it stands under, whose words it can also be found by.
    pub heading: Range<usize>,
}

pub fn cut(file: &[u8]) -> Vec<Cut> {
    let (mut cuts, mut open) = (Vec::new(), None::<Cut>);
    let (mut heading, mut is_in_code, mut has_body) = (0..0, false, false);
    let mut start = 0;
    for (index, line) in file.split_inclusive(|byte| *byte == b'\n').enumerate() {
        let (text, end) = (String::from_utf8_lossy(line), start + line.len());
        is_in_code ^= text.trim_start().starts_with("```");
        let is_heading =
            !is_in_code && text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
        let (is_blank, length) =
            (text.trim().is_empty(), open.as_ref().map_or(0, |cut| cut.bytes.len()));
        if (is_heading && has_body)
            || (is_blank && !is_in_code && length >= ENOUGH)
            || length + line.len() > LONGEST
        {
            cuts.extend(open.take());
        }
        if is_heading {
            heading = start..end.min(start + LONGEST);
        }
        has_body = !is_heading && (has_body || !is_blank);
        while !is_blank && start < end {
            let stop = start + piece_length(&file[start..end]);
            let cut = open.get_or_insert(Cut {
                bytes: start..stop,
                first_line: index + 1,
                heading: heading.clone(),
            });
            (cut.bytes.end, start) = (stop, stop);
            if stop < end {
                cuts.extend(open.take());
            }
        }
        start = end;
    }
    cuts.extend(open);
    cuts
}

/// An overlong line is cut at a space, which keeps a token whole for masking, or else between characters.
fn piece_length(line: &[u8]) -> usize {
    if line.len() <= LONGEST {
        return line.len();
    }
    let last = |is_break: fn(&u8) -> bool| {
        line[..=LONGEST].iter().rposition(is_break).filter(|at| *at > 0)
    };
    last(|byte| *byte == b' ').or(last(|byte| byte & 0xc0 != 0x80)).unwrap_or(LONGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(file: &str) -> Vec<(usize, &str)> {
        cut(file.as_bytes()).into_iter().map(|cut| (cut.first_line, &file[cut.bytes])).collect()
    }

    #[test]
    fn headings_start_passages_but_comments_in_code_do_not() {
        assert_eq!(
            passages("# A\n\n## B\none\n```\n# note\n```\n\n## C\ntwo"),
            [(1, "# A\n\n## B\none\n```\n# note\n```\n"), (9, "## C\ntwo")]
        );
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = "中".repeat(2000);
        let pieces = passages(&line);
        assert!(pieces.iter().all(|(line, text)| *line == 1 && text.len() <= LONGEST));
        assert_eq!(pieces.iter().map(|(_, text)| *text).collect::<String>(), line);
    }
}
