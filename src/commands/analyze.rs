//! `xchat analyze`, and Ctrl-] on an empty line: what some output says. Nothing is run again.

use std::path::Path;

use super::app::App;
use crate::agent::Input;
use crate::cli::{Analyzed, Options};
use crate::context::Mode;
use crate::digest::{Digest, Digester};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::CommandRecord;
use crate::text::clip::{self, HeadAndTail};
use crate::text::screen;
use crate::transcript::entry::ContextKind;
use crate::ui::{Ui, input};

/// For all that is sent of the output. Small models have room for little more.
const BUDGET: usize = 16_000;
const SMALLEST_SHARE: usize = 1500;
const USUAL_QUESTION: &str =
    "What does this output say? If something went wrong, what, why, and what should I do?";

/// Some output, read once.
struct Subject {
    heading: String,
    /// `None` if it was not captured.
    read: Option<(HeadAndTail, Digest)>,
}

impl Subject {
    fn read(
        heading: String,
        feed: impl FnOnce(&mut dyn FnMut(&[u8])) -> Result<()>,
    ) -> Result<Self> {
        let (mut start, mut digester) = (HeadAndTail::new(BUDGET), Digester::new());
        feed(&mut |bytes| {
            // Only input that is short enough to send whole is needed again.
            if start.total() <= BUDGET as u64 {
                start.push(bytes);
            }
            digester.push(bytes);
        })?;
        Ok(Self { heading, read: Some((start, digester.finish())) })
    }

    fn of_command(command: &CommandRecord) -> Result<Self> {
        let status = command.exit.map_or("?".to_owned(), |code| code.to_string());
        let heading = format!("$ {}  (exit {status})", command.line);
        let Some(output) = &command.output else { return Ok(Self { heading, read: None }) };
        let text = output.merged();
        let caveat = "\nOnly its start and end were kept, so counts and line numbers are of those. A pipe into xchat analyze covers it all.";
        Self::read(heading + if clip::has_cut_mark(&text) { caveat } else { "" }, |take| {
            take(text.as_bytes());
            Ok(())
        })
    }

    fn is_empty(&self) -> bool {
        self.read.as_ref().is_some_and(|(start, _)| start.total() == 0)
    }

    /// Whole if it fits and `may_be_whole`, and otherwise its digest.
    fn text(&self, budget: usize, may_be_whole: bool, app: &App<'_>) -> String {
        let clean = |raw: &str| app.secrets.masker.mask(&screen::render(raw)).into_owned();
        let body = match &self.read {
            None => "(Its output was not captured.)".to_owned(),
            Some(_) if self.is_empty() => {
                "(It left no output. What a full-screen program shows is not kept.)".to_owned()
            }
            Some((start, _)) if may_be_whole && start.total() <= budget as u64 => {
                start.clone().into_excerpt().map(clean).fit(budget)
            }
            Some((_, digest)) => digest.render(budget, &clean),
        };
        format!("{}\n{}", self.heading, body.trim_end())
    }
}

pub fn run(options: &Options, analyzed: &Analyzed, question: &str, ui: &Ui) -> Result<()> {
    let mut app = App::for_copilot(options, ui)?;
    let given = match (&analyzed.file, analyzed.last) {
        (Some(path), _) if path != Path::new("-") => {
            let subject = Subject::read(format!("File: {}", path.display()), |take| {
                ui.stream_file(path, take)
            })?;
            if subject.is_empty() {
                return Err(Error::failed(format!(
                    "{} is empty, so there is nothing to analyse",
                    path.display()
                )));
            }
            Some(subject)
        }
        (file, None) if file.is_some() || input::is_piped() => {
            Some(Subject::read("Piped input".into(), |take| ui.stream_input(take))?)
                .filter(|piped| !piped.is_empty())
        }
        _ => None,
    };
    match given {
        Some(subject) => analyze(&mut app, &[subject], question, true),
        None if input::is_a_pipe() && analyzed.last.is_none() => Err(Error::failed("the pipe was empty, so there is nothing to analyse")
            .hint("Error messages need 2>&1 to get into a pipe, as in: make 2>&1 | xchat analyze\n--last 1 analyses the last command.")),
        None => last_commands(&mut app, analyzed.last.map_or(1, usize::from), question),
    }
}

pub fn last_commands(app: &mut App<'_>, count: usize, question: &str) -> Result<()> {
    let commands = app.last_commands(count)?;
    let last = commands.last().ok_or_else(|| app.no_last_command("analyse"))?;
    if commands.iter().all(|command| command.output.is_none()) {
        let missing = Error::failed(format!(
            "the output of `{}` was not captured, and xchat never runs a command again",
            last.brief()
        ))
        .hint(format!("{}\nOr pipe it: COMMAND 2>&1 | xchat analyze", app.how_to_capture()));
        if app.is_offline() {
            return Err(missing);
        }
        app.ui.warn(&missing.to_string());
    }
    let subjects = commands.iter().map(Subject::of_command).collect::<Result<Vec<_>>>()?;
    let may_send = app.config.settings.shell.send_output;
    analyze(app, &subjects, question, may_send)
}

fn analyze(app: &mut App<'_>, subjects: &[Subject], question: &str, may_send: bool) -> Result<()> {
    let share = (BUDGET / subjects.len()).max(SMALLEST_SHARE);
    let all = |app: &App<'_>, may_be_whole| {
        subjects
            .iter()
            .map(|subject| subject.text(share, may_be_whole, app))
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    let question = if question.trim().is_empty() { USUAL_QUESTION } else { question };
    let is_answered = match may_send {
        true => {
            app.if_model("Analysed offline: this is a digest of the output.", |app, client| {
                let input = Input::new(question).with(ContextKind::Output, Some(all(app, true)));
                app.with_agent(app.conversation()?, client, None, |agent| {
                    app.converse(agent, Mode::Analyze, input)
                })
            })?
        }
        false => {
            app.ui.notice("Analysed offline, since send_output is off under [shell].");
            false
        }
    };
    if is_answered { Ok(()) } else { app.ui.print_lines(&all(app, false)) }
}
