//! The REPL on a real pty.

use std::ops::{Deref, DerefMut};

use super::World;
use super::terminal::Terminal;

pub struct Repl(pub Terminal);

impl Deref for Repl {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.0
    }
}

impl DerefMut for Repl {
    fn deref_mut(&mut self) -> &mut Terminal {
        &mut self.0
    }
}

impl World {
    pub fn repl(&self, arguments: &str) -> Repl {
        let repl = Repl(Terminal::start(self.command(arguments), 120));
        repl.wait_for_line("");
        repl
    }
}

impl Repl {
    /// Waits until the cursor stands after the prompt and this text.
    #[track_caller]
    pub fn wait_for_line(&self, text: &str) {
        let line = format!("\n>>> {text}");
        self.wait(&line, |view| view.before_cursor().ends_with(&line));
    }

    /// Sends keys, waits for an empty prompt further down, and returns all that stands between the two.
    #[track_caller]
    pub fn press(&self, keys: &str) -> String {
        let row = self.look(|view| view.row());
        self.send(keys);
        self.wait("the next prompt", |view| {
            view.row() > row && view.before_cursor().ends_with("\n>>> ")
        });
        self.look(|view| view.rows()[usize::from(row) + 1..usize::from(view.row())].join("\n"))
    }

    #[track_caller]
    pub fn enter(&self, line: &str) -> String {
        self.press(&format!("{line}\r"))
    }

    /// Enters a line, and answers the question that it leads to.
    #[track_caller]
    pub fn enter_and_answer(&self, line: &str, question: &str, answer: &str) -> String {
        self.send(&format!("{line}\r"));
        self.wait(question, |view| {
            view.before_cursor().rsplit('\n').next().is_some_and(|line| line.starts_with(question))
        });
        self.enter(answer)
    }
}
