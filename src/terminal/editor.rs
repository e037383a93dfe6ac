//! Line editing with reedline, drawn on the terminal wherever the standard streams point.

use std::borrow::Cow;
use std::fs::File;
use std::io;

use nix::unistd::{dup2_stderr, dup2_stdout};
use reedline::{
    EditCommand, Highlighter, Prompt, PromptEditMode, PromptHistorySearch, Reedline, Signal,
    StyledText,
};

use super::style::is_dumb;
use super::tty::Tty;
use super::{hang_up, unbuffered};
use crate::error::Result;
use crate::os::interrupt::{self, TICK};

pub enum Entered {
    Line(String),
    /// Ctrl-C, on a line that was empty or not.
    Cancelled {
        was_empty: bool,
    },
    End,
}

pub struct Editor {
    reedline: Reedline,
}

impl Editor {
    /// Inside a widget, `manages_paste` must be false: the shell has its own setting to keep.
    pub(super) fn new(manages_paste: bool) -> Self {
        let reedline = Reedline::create()
            .with_highlighter(Box::new(Unhighlighted))
            .with_ansi_colors(false)
            .with_break_signal(interrupt::flag())
            .with_poll_interval(TICK)
            .use_bracketed_paste(manages_paste);
        Self { reedline }
    }

    pub(super) fn with(self, configure: impl FnOnce(Reedline) -> Reedline) -> Self {
        Self { reedline: configure(self.reedline) }
    }

    pub(super) fn insert(&mut self, text: &str) {
        self.reedline.run_edit_commands(&[EditCommand::InsertString(text.to_owned())]);
    }

    pub fn read(&mut self, prompt: &str) -> Result<Entered> {
        // An earlier Ctrl-C, which stopped a turn, has left the flag raised.
        interrupt::flag();
        let signal = hang_up::exits_during(|| self.reedline.read_line(&Label(prompt)));
        interrupt::check()?;
        Ok(match signal {
            Ok(Signal::Success(line)) => Entered::Line(line),
            Ok(Signal::CtrlC(line)) => Entered::Cancelled { was_empty: line.is_empty() },
            _ => Entered::End,
        })
    }

    /// Lets the user change `initial`, on the terminal. `None` means that they backed out.
    pub(super) fn read_on(
        mut self,
        tty: &Tty,
        prompt: &str,
        initial: &str,
    ) -> Result<Option<String>> {
        if is_dumb() {
            tty.write(prompt);
            return tty.read_answer();
        }
        let _redirection = Redirection::to(&tty.file);
        self.insert(initial);
        Ok(match self.read(prompt)? {
            Entered::Line(line) => Some(line.trim_end().to_owned()),
            _ => None,
        })
    }
}

/// Points stdout and stderr at the terminal for a while. reedline draws on the one and asks for the
/// cursor on the other, and a widget's stdout is read by the shell.
struct Redirection {
    stdout: File,
    stderr: File,
}

impl Redirection {
    fn to(tty: &File) -> io::Result<Self> {
        let saved = Self { stdout: unbuffered(io::stdout())?, stderr: unbuffered(io::stderr())? };
        dup2_stdout(tty)?;
        dup2_stderr(tty)?;
        Ok(saved)
    }
}

impl Drop for Redirection {
    fn drop(&mut self) {
        let _ = io::Write::flush(&mut io::stdout());
        let _ = dup2_stdout(&self.stdout);
        let _ = dup2_stderr(&self.stderr);
    }
}

struct Unhighlighted;

impl Highlighter for Unhighlighted {
    fn highlight(&self, line: &str, _cursor: usize) -> StyledText {
        StyledText { buffer: vec![(Default::default(), line.to_owned())] }
    }
}

struct Label<'a>(&'a str);

impl Prompt for Label<'_> {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        self.0.into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _mode: PromptEditMode) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "... ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        format!("(search: {}) ", search.term).into()
    }
}
