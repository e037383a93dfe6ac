//! `xchat analyze`, and Ctrl-] on an empty line: what some output says. Nothing is run again.

use std::io::Read;
use std::path::Path;

use super::arguments::{Analyzed, Options};
use super::{load, open, talk};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::config::Config;
use crate::copilot::last;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::CommandRecord;
use crate::offline::digest::Log;
use crate::terminal::{Ui, input};
use crate::text::clip;
use crate::transcript::entry::ContextKind;

/// For all that is sent of the output. Small models have room for little more.
const BUDGET: usize = 16_000;
const SMALLEST_SHARE: usize = 1500;
const USUAL_QUESTION: &str =
    "What does this output say? If something went wrong, what, why, and what should I do?";

/// Some output, read once.
struct Subject {
    heading: String,
    /// `None` if it was not captured.
    log: Option<Log>,
}

impl Subject {
    fn read(
        heading: String,
        name: &str,
        source: impl Read,
        config: &Config,
        ui: &Ui,
    ) -> Result<Self> {
        let log = Log::read(name, source, BUDGET, &config.secrets.masker, ui)?;
        Ok(Self { heading, log: Some(log) })
    }

    fn of_command(command: &CommandRecord, config: &Config, ui: &Ui) -> Result<Self> {
        let status = command.exit.map_or("?".to_owned(), |code| code.to_string());
        let heading = format!("$ {}  (exit {status})", command.line);
        let Some(output) = &command.output else { return Ok(Self { heading, log: None }) };
        let text = output.merged();
        let caveat = "\nOnly its start and end were kept, so counts and line numbers are of those. A pipe into xchat analyze covers it all.";
        let heading = heading + if clip::has_cut_mark(&text) { caveat } else { "" };
        Self::read(heading, "the output", text.as_bytes(), config, ui)
    }

    fn is_empty(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.bytes() == 0)
    }

    /// Whole if it fits and `may_be_whole`, and otherwise its digest.
    fn text(&self, budget: usize, may_be_whole: bool, config: &Config) -> String {
        let masker = &config.secrets.masker;
        let body = match &self.log {
            None => "(Its output was not captured.)".to_owned(),
            Some(_) if self.is_empty() => {
                "(It left no output. What a full-screen program shows is not kept.)".to_owned()
            }
            Some(log) => may_be_whole
                .then(|| log.whole(budget, masker))
                .flatten()
                .unwrap_or_else(|| log.digest(budget, masker)),
        };
        format!("{}\n{}", self.heading, body.trim_end())
    }
}

pub fn run(options: &Options, analyzed: &Analyzed, question: &str, ui: &Ui) -> Result<()> {
    let config = load::config(options, ui)?;
    let given = match (&analyzed.file, analyzed.last) {
        (Some(path), _) if path != Path::new("-") => {
            let name = path.display().to_string();
            let subject =
                Subject::read(format!("File: {name}"), &name, ui.open_file(path)?, &config, ui)?;
            if subject.is_empty() {
                return Err(Error::failed(format!(
                    "{} is empty, so there is nothing to analyse",
                    path.display()
                )));
            }
            Some(subject)
        }
        (file, None) if file.is_some() || input::is_piped() => {
            Some(Subject::read("Piped input".into(), "the input", ui.input()?, &config, ui)?)
                .filter(|piped| !piped.is_empty())
        }
        _ => None,
    };
    match given {
        Some(subject) => analyze(options, config, &[subject], question, true, ui),
        None if input::is_a_pipe() && analyzed.last.is_none() => Err(Error::failed("the pipe was empty, so there is nothing to analyse")
            .hint("Error messages need 2>&1 to get into a pipe, as in: make 2>&1 | xchat analyze\n--last 1 analyses the last command.")),
        None => last_commands(options, config, analyzed.last.map_or(1, usize::from), question, ui),
    }
}

pub fn last_commands(
    options: &Options,
    config: Config,
    count: usize,
    question: &str,
    ui: &Ui,
) -> Result<()> {
    let commands = last::commands(open::to_look(options, &config, ui)?, count)?;
    let last = commands.last().ok_or_else(|| last::is_missing("analyse"))?;
    if commands.iter().all(|command| command.output.is_none()) {
        let missing = Error::failed(format!(
            "the output of `{}` was not captured, and xchat never runs a command again",
            last.brief()
        ))
        .hint(format!(
            "{}\nOr pipe it: COMMAND 2>&1 | xchat analyze",
            last::how_to_capture(&config)
        ));
        if config.is_offline() {
            return Err(missing);
        }
        ui.warn(&missing.to_string());
    }
    let subjects = commands
        .iter()
        .map(|it| Subject::of_command(it, &config, ui))
        .collect::<Result<Vec<_>>>()?;
    let may_send = config.settings.shell.send_output;
    analyze(options, config, &subjects, question, may_send, ui)
}

fn analyze(
    options: &Options,
    config: Config,
    subjects: &[Subject],
    question: &str,
    may_send: bool,
    ui: &Ui,
) -> Result<()> {
    let share = (config.reading_budget(BUDGET) / subjects.len()).max(SMALLEST_SHARE);
    let all = |config: &Config, may_be_whole| {
        subjects
            .iter()
            .map(|subject| subject.text(share, may_be_whole, config))
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    let question = if question.trim().is_empty() { USUAL_QUESTION } else { question };
    let alone = |config: &Config, why| {
        ui.notice(why);
        ui.print_lines(&all(config, false))
    };
    let input = |config: &Config| {
        Ok((Mode::Analyze, Input::new(question).with(ContextKind::Output, Some(all(config, true)))))
    };
    match may_send {
        true => talk::with_or_without_model(options, config, ui, input, |config| {
            alone(config, "Analysed offline: this is a digest of the output.")
        })?,
        false => alone(&config, "Analysed offline, since send_output is off under [shell].")?,
    }
    subjects.iter().find_map(|subject| subject.log.as_ref()?.fault()).map_or(Ok(()), Err)
}
