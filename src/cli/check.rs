//! `xchat check`: a command's risk and its mistakes. It runs nothing and asks no model.

use serde_json::json;

use super::app::App;
use super::arguments::{Examined, Options};
use crate::error::{Error, Result};
use crate::gate::surroundings;
use crate::os::paths;
use crate::review::inspect::{self, Findings, Inspector};
use crate::review::risk::{Rating, Reason};
use crate::shell::RunningShell;
use crate::syntax::{self, Dialect, Script};
use crate::terminal::Ui;

/// More than the parser takes, so that it is the one to refuse.
const MOST_READ: usize = 256 << 10;

/// A command, and all that this machine can say of it.
pub struct Examination {
    pub inspector: Inspector,
    pub script: Script,
    pub rating: Rating,
    pub findings: Findings,
}

impl Examination {
    pub fn new(app: &App<'_>, line: &str, dialect: Option<Dialect>) -> Result<Self> {
        let running = RunningShell::detect(None);
        let inspector = Inspector::new(&running, dialect.unwrap_or(running.dialect));
        let script = inspector.parse(line)?;
        let keywords = &app.config.settings.safety.risky_keywords;
        let rating = inspector.rate(
            line,
            keywords,
            &surroundings(&paths::working_dir().unwrap_or_default()),
        );
        let findings = inspector.check_parsed(line, &script, app.ui)?;
        Ok(Self { inspector, script, rating, findings })
    }
}

/// The command that the arguments give. `-` reads it from stdin.
pub fn line_of(words: &[String], ui: &Ui) -> Result<String> {
    let line = match words {
        [dash] if dash == "-" => ui.read_all(MOST_READ)?.ok_or_else(inspect::too_long)?,
        _ => syntax::line_of(words),
    };
    match line.trim().is_empty() {
        true => {
            Err(Error::usage("there is no command")
                .hint("Give one in quotes, such as 'ls -l | wc'."))
        }
        false => Ok(line),
    }
}

pub fn run(options: &Options, examined: &Examined, words: &[String], ui: &Ui) -> Result<()> {
    let app = App::for_copilot(options, ui)?;
    let Examination { rating, findings, .. } =
        Examination::new(&app, &line_of(words, ui)?, examined.shell)?;
    if examined.json {
        let reason = |reason: &Reason| {
            let safer = reason.safer.map_or(String::new(), |safer| format!(" Safer: {safer}"));
            json!({"rule": reason.rule, "message": format!("It {}.{safer}", reason.message)})
        };
        let reasons: Vec<_> = rating.reasons.iter().map(reason).collect();
        return ui.print_json(&json!({"level": rating.level.to_string(), "reasons": reasons, "problems": findings.problems}));
    }
    let all_clear = if findings.problems.is_empty() { "No problem found.\n" } else { "" };
    ui.print_report(|layout| layout.rating(&rating) + all_clear + &layout.findings(&findings))
}
