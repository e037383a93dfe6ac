//! A command's raw output in its shell's private folder, and that output as the user saw it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{recorder, this_terminal};
use crate::fs;
use crate::shell::LiveShell;
use crate::text::clip::{Excerpt, HeadAndTail};
use crate::text::{escape, screen};

const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// A recorder this young may not have announced itself yet.
const STARTING: Duration = Duration::from_secs(3);

fn path(shell: &LiveShell, id: &str) -> PathBuf {
    shell.dir().join(format!("output-{id}"))
}

/// An empty file says that there is nothing to wait for.
pub fn save(shell: &LiveShell, id: &str, output: Option<HeadAndTail>) -> PathBuf {
    let path = path(shell, id);
    let content = output.map(|output| output.into_excerpt().encode()).unwrap_or_default();
    let _ = fs::write_state(&path, content.as_bytes()).or_else(|_| fs::write_state(&path, b""));
    path
}

pub fn load(shell: &LiveShell, id: &str) -> Option<Excerpt> {
    Excerpt::decode(&String::from_utf8(fs::read_if_present(&path(shell, id), 4).ok()??).ok()?)
}

pub fn forget(shell: &LiveShell, id: &str) {
    let _ = std::fs::remove_file(path(shell, id));
}

/// The recorder runs a little behind the shell.
pub fn wait_for(shell: &LiveShell, id: &str) {
    let (path, started) = (path(shell, id), Instant::now());
    let may_come = || {
        recorder::is_running(this_terminal()) || shell.token_age().is_some_and(|age| age < STARTING)
    };
    while !path.exists() && started.elapsed() < LONGEST_WAIT && may_come() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn render(raw: &str) -> String {
    screen::render(without_partial_line_mark(raw))
}

/// Before a prompt, zsh prints a mark and a row of spaces, so that output with no final newline
/// wraps. It then returns to the start of that row, which is not the start of the output's line.
fn without_partial_line_mark(raw: &str) -> &str {
    const PADDING: &str = "        ";
    let line_start = raw.rfind('\n').map_or(0, |at| at + 1);
    let Some(padded) = raw[line_start..].rfind(&format!("{PADDING}\r")).map(|at| line_start + at)
    else {
        return raw;
    };
    if !escape::strip(&raw[padded..].replace('\r', "")).trim().is_empty() {
        return raw;
    }
    let marked = raw[..padded].trim_end_matches(' ');
    // The mark is one character, with styles switched on before it and off after it.
    let is_mark = |at: &usize| matches!(escape::strip(&marked[*at..]).as_str(), "%" | "#");
    let escapes = marked[line_start.min(marked.len())..]
        .rmatch_indices('\x1b')
        .map(|(at, _)| line_start + at);
    let mark = escapes.take(8).find(is_mark);
    &marked[..mark.unwrap_or(marked.len())]
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn zshs_mark_for_a_partial_line_is_no_output() {
        let mark = format!("\x1b[1m\x1b[7m%\x1b[27m\x1b[1m\x1b[0m{}\r \r", " ".repeat(79));
        assert_eq!(render(&format!("one\r\n100%{mark}")), "one\n100%");
        assert_eq!(render(&format!("one\r\n{mark}")), "one\n");
    }
}
