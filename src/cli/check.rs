//! `xchat check`: a command's risk and its mistakes. It runs nothing and asks no model.

use serde_json::{Value, json};

use rust_i18n::t;

use super::arguments::{Examined, Options};
use super::load;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::paths;
use crate::review::risk::Reason;
use crate::review::{self, Machine, Review};
use crate::shell::RunningShell;
use crate::syntax::{self, Dialect};
use crate::terminal::Ui;

/// More than the parser takes, so that it is the one to refuse.
const MOST_READ: usize = 256 << 10;

/// For commands of `dialect`, or else of the running shell.
pub fn this_machine(config: &Config, dialect: Option<Dialect>) -> Machine {
    let (running, folder) = (RunningShell::detect(None), paths::working_dir().unwrap_or_default());
    Machine::new(&running, dialect.unwrap_or(running.dialect), &folder, &config.settings.safety)
}

/// The command that the arguments give. `-` reads it from stdin.
pub fn line_of(words: &[String], ui: &Ui) -> Result<String> {
    let line = match words {
        [dash] if dash == "-" => ui.read_all(MOST_READ)?.ok_or_else(review::too_long)?,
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

pub fn as_json(review: &Review<'_>, observer: &dyn Observer) -> Result<Value> {
    let reason = |reason: &Reason| {
        let safer = reason.safer.map_or(String::new(), |safer| format!(" Safer: {safer}"));
        json!({"rule": reason.rule, "message": format!("It {}.{safer}", reason.message)})
    };
    let (rating, findings) = (review.rating(), review.findings(observer)?);
    let reasons: Vec<_> = rating.reasons.iter().map(reason).collect();
    Ok(
        json!({"level": rating.level.to_string(), "reasons": reasons, "problems": findings.problems}),
    )
}

pub fn run(options: &Options, examined: &Examined, words: &[String], ui: &Ui) -> Result<()> {
    let machine = this_machine(&load::config(options, ui)?, examined.shell);
    let review = Review::within_limits(&line_of(words, ui)?, &machine)?;
    let (rating, findings) = (review.rating(), review.findings(ui)?);
    if let Some(pattern) = review.denied_by() {
        ui.warn(&format!("xchat would refuse it, since it matches `{pattern}` in [safety] deny"));
    }
    if examined.json {
        return ui.print_json(&as_json(&review, ui)?);
    }
    let all_clear =
        if findings.problems.is_empty() { &format!("{}\n", t!("No problem found.")) } else { "" };
    ui.print_report(|layout| layout.rating(rating) + all_clear + &layout.findings(findings))
}
