//! `xchat analyze`, and Ctrl-] on an empty line: what some output says. Nothing is run again.

use std::io::Read;
use std::path::Path;

use rust_i18n::t;

use super::arguments::{Analyzed, Options};
use super::{cmd, load, open, talk};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::config::Config;
use crate::copilot::{Destination, KeyPress, extract, last};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::CommandRecord;
use crate::offline::digest::Log;
use crate::shell::RunningShell;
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
        Some(subject) => analyze(options, config, &[subject], (question, analyzed.full), true, ui).map(drop),
        None if input::is_a_pipe() && analyzed.last.is_none() => Err(Error::failed("the pipe was empty, so there is nothing to analyse")
            .hint("Error messages need 2>&1 to get into a pipe, as in: make 2>&1 | xchat analyze\n--last 1 analyses the last command.")),
        None => last_commands(options, config, analyzed.last.map_or(1, usize::from), (question, analyzed.full), ui).map(drop),
    }
}

/// `asked` is the question, and whether a digest is to be shown in full. In a key binding, it returns
/// what is to go on the line.
pub fn last_commands(
    options: &Options,
    config: Config,
    count: usize,
    asked: (&str, bool),
    ui: &Ui,
) -> Result<String> {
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
    analyze(options, config, &subjects, asked, may_send, ui)
}

fn analyze(
    options: &Options,
    config: Config,
    subjects: &[Subject],
    (question, is_full): (&str, bool),
    may_send: bool,
    ui: &Ui,
) -> Result<String> {
    let share = (config.reading_budget(BUDGET) / subjects.len()).max(SMALLEST_SHARE);
    let all = |config: &Config, may_be_whole| {
        subjects
            .iter()
            .map(|subject| subject.text(share, may_be_whole, config))
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    let question = if question.trim().is_empty() { USUAL_QUESTION } else { question };
    let alone = |config: &Config, why: &str| {
        ui.notice(why);
        let brief = |subject: &Subject| match &subject.log {
            Some(log) if !is_full && !subject.is_empty() => {
                log.brief(&subject.heading, ui.report_width(), &config.secrets.masker)
            }
            _ => subject.text(share, false, config),
        };
        ui.print_lines(subjects.iter().map(brief).collect::<Vec<_>>().join("\n\n").trim_end())
    };
    let input = |config: &Config| {
        Ok((Mode::Analyze, Input::new(question).with(ContextKind::Output, Some(all(config, true)))))
    };
    let why = if is_full {
        "Analysed offline: this is a digest of the output.".into()
    } else {
        t!("Analysed offline. --full shows more.")
    };
    let answer = match may_send {
        true => talk::with_or_without_model(options, config.clone(), ui, input, |config| {
            alone(config, &why)
        })?,
        false => alone(&config, "Analysed offline, since send_output is off under [shell].")
            .map(|()| None)?,
    };
    subjects.iter().find_map(|subject| subject.log.as_ref()?.fault()).map_or(Ok(()), Err)?;
    // Output can tell a model what to advise, so only a person agrees to that.
    let may_offer = !config.flags.yes && (ui.is_widget() || !ui.answer_is_piped());
    answer
        .filter(|_| may_offer)
        .map_or(Ok(String::new()), |answer| offer(options, config, &answer, ui))
}

/// Offers the command that an answer ends in.
fn offer(options: &Options, config: Config, answer: &str, ui: &Ui) -> Result<String> {
    let Some(command) = extract::closing_command(answer, RunningShell::detect(None).dialect) else {
        return Ok(String::new());
    };
    let to = if ui.is_widget() { Destination::Line } else { Destination::Run };
    let offered = open::with(open::conversation(options, config, None, ui)?, ui, |conversation| {
        cmd::with_copilot(conversation, to, ui, |copilot| {
            copilot.answer_key(KeyPress::Advice(command))
        })
    });
    // The analysis stands, whatever becomes of its advice.
    offered.or_else(|error| if error.ends_the_run() { Err(error) } else { Ok(String::new()) })
}
