//! The only code that writes to the terminal or reads keys.
//!
//! The answer goes to stdout and everything else to stderr. No text from a model or a file gets to
//! either with its escape sequences.

mod attached;
mod clipboard;
mod editor;
mod effects;
mod hang_up;
pub mod input;
mod listing;
mod markdown;
mod menu;
pub mod proxy;
mod question;
mod repl;
mod report;
mod style;
mod tty;
pub mod widget;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

pub use editor::Entered;
use listing::FOLDED_LINE_CHARS;
use markdown::Markdown;
pub use menu::Health;
pub use repl::{Completer, ReplEditor};
use rust_i18n::t;
use style::{Palette, Tone};
use tty::Tty;

use crate::error::{Error, ErrorKind, Result, cause};
use crate::event::{Event, Observer};
use crate::message::Tokens;
use crate::os::interrupt;
use crate::text::clip;
use crate::text::escape::{self, Stripper};

const NO_LEAD: (Tone, &str) = (Tone::Plain, "");
const SPINNER_FRAMES: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const SPINNER_FRAME: Duration = Duration::from_millis(80);

pub struct Ui {
    /// Where all but the answer goes: stderr, or the terminal inside a widget.
    messages: RefCell<Box<dyn Write>>,
    palette: Palette,
    is_terminal: bool,
    /// Inside a widget the terminal is ours throughout, and Ctrl-C arrives as a key.
    widget_tty: Option<Tty>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    spinner: Option<Spinner>,
    answer: Flow,
    /// Draws the answer that is arriving, if it goes to a terminal.
    markdown: Option<Markdown>,
    reasoning: Flow,
    /// Why an answer could not be written. It is still worth reading to its end, and saving.
    output_failure: Option<Error>,
    numbers_results: bool,
    /// Words that were typed at a question, and were no answer to it.
    stray_words: String,
}

/// Text that arrives in pieces.
#[derive(Default)]
struct Flow {
    stripper: Stripper,
    is_mid_line: bool,
}

impl Flow {
    fn push(&mut self, piece: &str) -> String {
        let text = self.stripper.push(piece);
        self.is_mid_line = if text.is_empty() { self.is_mid_line } else { !text.ends_with('\n') };
        text
    }

    /// What it takes to end the line.
    fn end(&mut self) -> &'static str {
        if std::mem::take(self).is_mid_line { "\n" } else { "" }
    }
}

struct Spinner {
    label: String,
    started: Instant,
    frame: usize,
    drawn_width: usize,
}

/// Whether a person is at both ends, so that a conversation makes sense.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

impl Ui {
    pub fn new() -> Self {
        Self::writing_to(Box::new(io::stderr()), io::stderr().is_terminal())
    }

    fn writing_to(messages: Box<dyn Write>, is_terminal: bool) -> Self {
        Self {
            messages: RefCell::new(messages),
            palette: Palette::new(is_terminal),
            is_terminal,
            widget_tty: None,
            state: RefCell::default(),
        }
    }

    pub fn is_widget(&self) -> bool {
        self.widget_tty.is_some()
    }

    /// Writes to stdout, exactly as given. A widget's stdout is kept for the command line.
    pub fn print(&self, text: &str) -> Result<()> {
        self.stop_spinner();
        match &self.widget_tty {
            Some(tty) => tty.write(text),
            None => write_stdout(text)?,
        }
        Ok(())
    }

    pub fn print_json(&self, value: &serde_json::Value) -> Result<()> {
        self.print(&format!("{}\n", escape::in_json(&format!("{value:#}"))))
    }

    /// Writes lines that came from files or other people to stdout.
    pub fn print_lines(&self, text: &str) -> Result<()> {
        self.print(&format!("{}\n", escape::visible(text)))
    }

    /// Writes a command to stdout: its exact bytes, unless they would go to a terminal.
    pub fn print_command(&self, command: &str) -> Result<()> {
        if io::stdout().is_terminal() {
            self.print_lines(command)
        } else {
            self.print(&format!("{command}\n"))
        }
    }

    fn write(&self, text: &str) {
        let _ = self.messages.borrow_mut().write_all(text.as_bytes());
    }

    fn line(&self, tone: Tone, text: &str) {
        self.stop_spinner();
        self.write(&format!("{}\n", self.palette.paint(tone, &escape::visible(text))));
    }

    /// Sentences after a `lead`. On a terminal they are broken between words.
    fn prose(&self, (lead_tone, lead): (Tone, &str), tone: Tone, text: &str) {
        self.stop_spinner();
        let (text, mut lead) = (escape::visible(text), lead);
        for line in text.split('\n') {
            let indent = " ".repeat(style::width(lead) + line.len() - line.trim_start().len());
            let rows = match self.columns().checked_sub(indent.len() + 1) {
                Some(room) if self.is_terminal && style::width(line.trim_start()) > room => {
                    style::wrap(line, room.max(8))
                }
                _ => vec![line.trim_start()],
            };
            let rows = rows.iter().map(|row| self.palette.paint(tone, row)).collect::<Vec<_>>();
            let start = self.palette.paint(lead_tone, lead) + &indent[style::width(lead)..];
            self.write(&format!("{start}{}\n", rows.join(&format!("\n{indent}"))));
            lead = "";
        }
    }

    /// Shows a model's words that are not the answer that was asked for.
    pub fn show_aside(&self, text: &str) {
        self.prose(NO_LEAD, Tone::Plain, escape::strip(text).trim());
    }

    pub fn report(&self, error: &Error) {
        self.stop_spinner();
        let tone = match error.kind {
            ErrorKind::ClosedPipe => return,
            ErrorKind::Interrupted { .. } => return self.line(Tone::Dim, &t!("interrupted")),
            ErrorKind::Declined => Tone::Dim,
            _ => Tone::Danger,
        };
        self.prose((tone, "xchat: "), Tone::Plain, &error.message);
        for hint in error.hint.iter().flat_map(|hint| hint.lines()) {
            self.prose(NO_LEAD, Tone::Dim, &format!("  {hint}"));
        }
    }

    /// Shows clap's help or its complaint, and returns the exit status.
    pub fn report_usage(&self, usage: &clap::Error) -> u8 {
        let _ = usage.print();
        if usage.use_stderr() { 2 } else { 0 }
    }

    pub fn take_output_failure(&self) -> Option<Error> {
        self.state.borrow_mut().output_failure.take()
    }

    fn show_tokens(&self, Tokens { steps, usage, requests, .. }: Tokens) {
        let counts = match usage
            .map(|usage| [usage.input, usage.output, usage.cached].map(style::short_number))
        {
            Some([input, output, cached]) => format!("in={input} out={output} cache={cached}"),
            None => "in=? out=? cache=?".to_owned(),
        };
        self.line(Tone::Dim, &format!("[tokens] steps={steps} {counts} total turns={requests}"));
    }

    fn stop_spinner(&self) {
        let drawn = self.state.borrow_mut().spinner.take().map_or(0, |spinner| spinner.drawn_width);
        if drawn > 0 {
            // Two more columns, for the ^C that the terminal may have echoed.
            self.write(&format!("\r{}\r", " ".repeat(drawn + 2)));
        }
    }

    fn spin(&self) {
        let mut state = self.state.borrow_mut();
        let Some(spinner) = &mut state.spinner else { return };
        // Frame 0 is never drawn, so a quick reply does not flicker.
        let frame = (spinner.started.elapsed().as_millis() / SPINNER_FRAME.as_millis()) as usize;
        if frame > std::mem::replace(&mut spinner.frame, frame) {
            let text =
                format!("{} {}", SPINNER_FRAMES[frame % SPINNER_FRAMES.len()], spinner.label);
            let text = clip::line(&text, self.columns().saturating_sub(5));
            // A shorter label must cover a longer one.
            let padding = " ".repeat(spinner.drawn_width.saturating_sub(style::width(&text)));
            let text = format!("{text}{padding}");
            spinner.drawn_width = style::width(&text);
            self.write(&format!("\r{}", self.palette.paint(Tone::Dim, &text)));
        }
    }

    /// What to print for a piece of the answer. Pipes and dumb terminals get the model's own text.
    fn continue_answer(&self, piece: &str) -> String {
        let mut state = self.state.borrow_mut();
        let text = state.answer.push(piece);
        if style::is_dumb() || self.answer_is_piped() {
            return text;
        }
        let markdown = state.markdown.get_or_insert_with(|| Markdown::new(Palette::new(true)));
        markdown.push(&text, self.answer_columns())
    }

    fn end_answer(&self) -> String {
        let mut state = self.state.borrow_mut();
        let ending = state.answer.end();
        match state.markdown.take() {
            Some(markdown) => markdown.finish(self.answer_columns()),
            None => ending.to_owned(),
        }
    }

    fn answer_columns(&self) -> usize {
        self.widget_tty.as_ref().map_or_else(|| tty::columns(io::stdout().as_fd()), Tty::columns)
    }

    fn columns(&self) -> usize {
        self.widget_tty.as_ref().map_or_else(|| tty::columns(io::stderr().as_fd()), Tty::columns)
    }
}

impl Observer for Ui {
    fn event(&self, event: Event<'_>) -> Result<()> {
        if matches!(event, Event::Reasoning(_)) && self.widget_tty.is_some() {
            // There it would push the request and the proposal apart, so the spinner runs on.
            return Ok(());
        }
        if let Event::Progress { done, total } = event {
            self.state
                .borrow_mut()
                .spinner
                .iter_mut()
                .for_each(|spinner| spinner.label = style::progress_bar(done, total));
            return Ok(());
        }
        self.stop_spinner();
        if !matches!(event, Event::Reasoning(_)) {
            self.write(self.state.borrow_mut().reasoning.end());
        }
        match event {
            Event::Waiting(label) => {
                let spinner = Spinner {
                    label: label.into(),
                    started: Instant::now(),
                    frame: 0,
                    drawn_width: 0,
                };
                self.state.borrow_mut().spinner =
                    (self.is_terminal && !style::is_dumb()).then_some(spinner);
            }
            Event::Answer(piece) => {
                let text = self.continue_answer(piece);
                match self.print(&text) {
                    Err(error) if !error.ends_the_run() => {
                        self.state.borrow_mut().output_failure = Some(error)
                    }
                    printed => printed?,
                }
            }
            Event::Reasoning(piece) => {
                let text = self.state.borrow_mut().reasoning.push(piece);
                self.write(&self.palette.paint(Tone::Dim, &text));
            }
            Event::ReplyEnded => self.print(&self.end_answer())?,
            Event::ToolCalled { name, subject } => {
                let call = format!("[tool] {name} {subject}").replace('\n', " ");
                self.line(Tone::Dim, &clip::line(call.trim_end(), FOLDED_LINE_CHARS));
            }
            Event::ToolResult { number, text } => self.show_result(number, text),
            Event::Progress { .. } => {}
            Event::Notice(text) => self.prose(NO_LEAD, Tone::Dim, text),
            Event::Warning(text) => {
                self.prose((Tone::Caution, &t!("warning: ")), Tone::Plain, text)
            }
        }
        Ok(())
    }

    fn answer_is_piped(&self) -> bool {
        !self.is_widget() && !io::stdout().is_terminal()
    }

    fn pulse(&self) -> Result<()> {
        if self.widget_tty.as_ref().is_some_and(Tty::has_cancel_key) {
            return Err(interrupt::ctrl_c());
        }
        self.spin();
        interrupt::check()
    }
}

fn write_stdout(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::closed_pipe(),
            _ => Error::failed(format!("cannot write the output: {}", cause(&error))),
        }
    })
}

/// A second handle on one of our standard streams, with no buffer of its own.
fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}
