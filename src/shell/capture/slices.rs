//! A command's raw output in its shell's private folder, and that output as the user saw it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{marker, recorder, this_terminal, typed_ahead};
use crate::os::fs;
use crate::shell::LiveShell;
use crate::text::clip::{Excerpt, HeadAndTail};
use crate::text::{escape, screen};

const CLEANED: &str = "cleaned";
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// A recorder this young may not have announced itself yet.
const STARTING: Duration = Duration::from_secs(3);

fn path(shell: &LiveShell, id: &str) -> PathBuf {
    shell.dir().join(format!("output-{id}"))
}

/// An empty file says that there is nothing to wait for.
pub fn save(shell: &LiveShell, id: &str, output: Option<HeadAndTail>) {
    let path = path(shell, id);
    let content = output.map(|output| output.into_excerpt().encode()).unwrap_or_default();
    let _ = fs::write_state(&path, content.as_bytes()).or_else(|_| fs::write_state(&path, b""));
}

pub fn load(shell: &LiveShell, id: &str) -> Option<Excerpt> {
    Excerpt::decode(&String::from_utf8(fs::read_if_present(&path(shell, id), 4).ok()??).ok()?)
}

/// Whether a recorder has dealt with it, if only by giving it up.
pub fn is_settled(shell: &LiveShell, id: &str) -> bool {
    path(shell, id).exists()
}

pub fn forget(shell: &LiveShell, id: &str) {
    let _ = std::fs::remove_file(path(shell, id));
}

/// Takes the echo of a private line out of an earlier command's output. `singles` are the characters
/// of that output which arrived by themselves.
pub fn clean(shell: &LiveShell, id: &str, typed: &[String], singles: &str) {
    let Some(shown) = load(shell, id).map(|raw| raw.map(render)) else { return };
    let before = shown.encode();
    let cleaned =
        typed.iter().fold(shown, |text, line| text.map(|it| typed_ahead::without(it, line)));
    let is_strewn = typed.iter().any(|line| typed_ahead::is_strewn(&before, line, singles));
    let after = if is_strewn { String::new() } else { cleaned.encode() };
    if after != before && fs::write_state(&path(shell, id), after.as_bytes()).is_err() {
        forget(shell, id);
    }
}

/// Says that the recorder has dealt with the private command `id`, and all before it.
pub fn note_cleaned(shell: &LiveShell, id: &str) {
    let _ = fs::write_state(&shell.dir().join(CLEANED), id.as_bytes());
}

pub fn wait_for_cleaning(shell: &LiveShell, id: &str) {
    let is_ours = |(token, _): &(&str, u64)| shell.token().as_deref() == Some(*token);
    let Some((token, number)) = marker::split_id(id).filter(is_ours) else { return };
    wait_until(shell, || {
        let noted = std::fs::read_to_string(shell.dir().join(CLEANED)).unwrap_or_default();
        marker::split_id(&noted).is_some_and(|(its, latest)| its == token && latest >= number)
    });
}

pub fn wait_for(shell: &LiveShell, id: &str) {
    wait_until(shell, || is_settled(shell, id));
}

/// The recorder runs a little behind the shell.
fn wait_until(shell: &LiveShell, is_done: impl Fn() -> bool) {
    let started = Instant::now();
    let may_come = || {
        recorder::is_running(this_terminal()) || shell.token_age().is_some_and(|age| age < STARTING)
    };
    while !is_done() && started.elapsed() < LONGEST_WAIT && may_come() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn render(raw: &str) -> String {
    screen::render(without_partial_line_mark(raw))
}

/// After a command zsh prints a mark and a row of spaces, so that output with no final newline wraps,
/// and returns to the start of that row. Whatever follows is from the hooks of its prompt.
fn without_partial_line_mark(raw: &str) -> &str {
    const PADDING_END: &str = "        \r";
    const PROMPT_NOISE: usize = 2000;
    let near_end = raw.floor_char_boundary(raw.len().saturating_sub(PROMPT_NOISE));
    let returns = |at: &usize| {
        [" \r", "\r"].iter().any(|back| raw[at + PADDING_END.len()..].starts_with(back))
    };
    let Some(padded) =
        raw[near_end..].rmatch_indices(PADDING_END).map(|(at, _)| near_end + at).find(returns)
    else {
        return raw;
    };
    let line_start = raw[..padded].rfind('\n').map_or(0, |at| at + 1);
    let marked = raw[..padded].trim_end_matches(' ');
    // The mark is one character, with styles switched on before it and off after it.
    let is_mark = |at: &usize| matches!(escape::strip(&marked[*at..]).as_str(), "%" | "#");
    let escapes = marked[line_start.min(marked.len())..]
        .rmatch_indices('\x1b')
        .map(|(at, _)| line_start + at);
    let mark = escapes.take(8).find(is_mark);
    match mark {
        Some(at) => &marked[..at],
        // With the mark set to nothing, only its place at the very end tells it from a progress bar.
        None if escape::strip(&raw[padded..].replace('\r', "")).trim().is_empty() => marked,
        None => raw,
    }
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn zshs_mark_for_a_partial_line_is_no_output() {
        let mark = format!("\x1b[1m\x1b[7m%\x1b[27m\x1b[1m\x1b[0m{}\r \r", " ".repeat(79));
        assert_eq!(render(&format!("one\r\n100%{mark}")), "one\n100%");
        assert_eq!(render(&format!("one\r\n{mark}a precmd hook\r\n")), "one\n");
        assert_eq!(render("50%         \r\rdone\r\n"), "done\n");
    }
}
