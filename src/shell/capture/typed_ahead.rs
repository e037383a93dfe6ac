//! A private line that was typed while another command ran, and that the terminal echoed into its output.

use std::collections::HashSet;

use crate::text::{escape, screen};

const LEFT_OUT: &str = "[left out, since it may have been typed]";
/// So much of a line's start shows that it was echoed.
const OPENING: usize = 8;
/// The pieces by which the rest is found, since redrawing may have cut it anywhere.
const PIECE: usize = 4;
const MOST_CANDIDATES: usize = 20;

/// What may have been typed, out of all that a line editor drew: a prompt, and the line after it.
pub fn candidates(drawn: &str) -> Vec<String> {
    let (rendered, stripped) = (screen::render(drawn), escape::strip(drawn));
    let lines = rendered.lines().chain(stripped.lines());
    // The line's own space follows the one that ends a prompt.
    let after_gap = |line: &str| -> Vec<String> {
        let starts = (1..line.len()).filter(|at| line.as_bytes()[at - 1..].starts_with(b"  "));
        let rests = starts.map(|at| &line[at..]).filter(|rest| !rest.starts_with("  "));
        rests.map(|rest| rest.trim_end().to_owned()).collect()
    };
    // A line that is private by its program has no such mark, so its end has to do.
    let last =
        rendered.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim_end();
    let ending = last.rmatch_indices(' ').nth(1).map_or(last, |(at, _)| &last[at + 1..]);
    let all = lines.flat_map(after_gap).take(MOST_CANDIDATES).chain([ending.to_owned()]);
    all.filter(|line| line.len() >= PIECE).collect()
}

/// `output` less the echo of `typed`, if it holds that.
pub fn without(output: &str, typed: &str) -> String {
    if !output.contains(&typed[..typed.floor_char_boundary(OPENING)]) {
        return output.to_owned();
    }
    let pieces: HashSet<_> = typed.as_bytes().windows(PIECE).collect();
    let mut is_echo = vec![false; output.len()];
    for (at, piece) in output.as_bytes().windows(PIECE).enumerate() {
        if pieces.contains(piece) && !piece.trim_ascii().is_empty() {
            is_echo[at..at + PIECE].fill(true);
        }
    }
    let mut kept = String::with_capacity(output.len());
    for (at, c) in output.char_indices() {
        match is_echo[at] {
            true if kept.ends_with(LEFT_OUT) => {}
            true => kept.push_str(LEFT_OUT),
            false => kept.push(c),
        }
    }
    kept
}

/// Whether `typed` is strewn through `output` a key at a time, so that it cannot be taken out.
/// `singles` are the characters that arrived by themselves.
pub fn is_strewn(output: &str, typed: &str, singles: &str) -> bool {
    let pieces = typed.as_bytes().windows(3).filter(|piece| !piece.contains(&b' '));
    pieces.into_iter().any(|piece| memchr::memmem::find(singles.as_bytes(), piece).is_some())
        && !output.contains(singles.trim())
}

/// Where the line that calls xchat was itself typed ahead, more may have been, and has yet to run.
pub fn without_later_lines(output: &str, call: &str, is_private: impl Fn(&str) -> bool) -> String {
    let Some(at) = output.find(&format!("{call}\n")).filter(|_| !call.is_empty()) else {
        return output.to_owned();
    };
    let (before, after) = output.split_at(at + call.len());
    let is_typed = |line: &str| !line.starts_with("  ") && is_private(line);
    let lines: Vec<_> =
        after.split('\n').map(|it| if is_typed(it) { LEFT_OUT } else { it }).collect();
    before.to_owned() + &lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(output: &str, drawn: &str) -> String {
        let cleaned =
            candidates(drawn).iter().fold(output.to_owned(), |text, it| without(&text, it));
        cleaned.replace(LEFT_OUT, "§")
    }

    #[test]
    fn an_echo_goes_wherever_it_stands_and_however_much_of_it_there_is() {
        let drawn = "top\r\n\x1b[1mme$\x1b[0m  login swordfish\r\n";
        assert_eq!(cleaned("50% login swordfish\ndone", drawn), "50%§\ndone");
        assert_eq!(cleaned("wait login swo", drawn), "wait§");
        assert_eq!(cleaned("a vault login s.abc\nb", "me$ vault login s.abc\r\n"), "a vault §\nb");
        assert_eq!(cleaned("a swordfish, at top\n M file", drawn), "a swordfish, at top\n M file");
    }

    #[test]
    fn keys_among_other_output_cannot_be_taken_out() {
        assert!(is_strewn("1\n l2\no3\ng4\n", " login x", " log"));
        assert!(!is_strewn("1\n login x\n2", " login x", " login x"));
        assert!(!is_strewn("1.2.3.", " login x", "..."));
    }

    #[test]
    fn private_lines_after_a_call_that_was_typed_ahead_go() {
        let output = " M a\nxchat fix\n login x\n  at b\n";
        let kept = without_later_lines(output, "xchat fix", |line| line.starts_with(' '));
        assert_eq!(kept, format!(" M a\nxchat fix\n{LEFT_OUT}\n  at b\n"));
    }
}
