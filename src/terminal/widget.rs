//! The terminal while a shell's key binding has lent it to us.
//!
//! The typed line stays on the screen, we write below it, and the shell then draws a new prompt.

use super::Ui;
use super::style::{rows, width};
use super::tty::Tty;
use crate::error::Result;
use crate::text::escape;

/// Where fish's cursor stands. bash and zsh move below the line by themselves.
pub struct FishLayout<'a> {
    pub prompt: &'a str,
    pub line: &'a str,
    /// In characters.
    pub cursor: usize,
}

impl FishLayout<'_> {
    /// The row, from the top of the prompt, that the cursor is in after so many characters.
    fn row_after(&self, characters: usize, columns: usize) -> usize {
        let prompt = escape::strip(self.prompt);
        let (upper, last) = prompt
            .rsplit_once('\n')
            .map_or((0, &*prompt), |(up, last)| (up.split('\n').count(), last));
        let typed: String = self.line.chars().take(characters).collect();
        // Each further line is indented as far as the prompt reaches.
        let indent = " ".repeat(width(last).min(columns - 1));
        let used: usize =
            typed.split('\n').map(|line| rows(&format!("{indent}{line} "), columns).len()).sum();
        upper + used - 1
    }
}

pub struct Widget {
    pub ui: Ui,
    /// fish moves up by this much before it repaints.
    rows_to_leave: usize,
}

impl Widget {
    pub fn open(fish: Option<FishLayout<'_>>) -> Option<Self> {
        let tty = Tty::open()?;
        tty.watch_keys();
        let mut rows_to_leave = 0;
        if let Some(layout) = fish {
            rows_to_leave = layout.row_after(layout.cursor, tty.columns());
            let rows_below = layout.row_after(usize::MAX, tty.columns()) - rows_to_leave;
            // At the end of the line, all that follows the cursor is a suggestion.
            let erase = if layout.cursor >= layout.line.chars().count() { "\x1b[J" } else { "" };
            tty.write(&format!("{erase}{}\x1b[J", "\n".repeat(rows_below + 1)));
        }
        let messages = Box::new(tty.file.try_clone().ok()?);
        Some(Self {
            ui: Ui { widget_tty: Some(tty), ..Ui::writing_to(messages, true) },
            rows_to_leave,
        })
    }

    /// Gives the shell the text that replaces its line.
    pub fn hand_over(&self, line: &str) -> Result<()> {
        super::write_stdout(line)
    }
}

impl Drop for Widget {
    fn drop(&mut self) {
        self.ui.stop_spinner();
        self.ui.write(&"\n".repeat(self.rows_to_leave));
    }
}
