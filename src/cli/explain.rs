//! `xchat explain` and Ctrl-]: each part from the manuals at once, and then the whole from a model.

use std::fmt::Write;

use serde_json::{Value, json};

use rust_i18n::t;

use super::arguments::{Examined, Options};
use super::check::{self, this_machine};
use super::{load, open, talk};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::config::Config;
use crate::copilot::last;
use crate::error::Result;
use crate::event::Observer;
use crate::review::Review;
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::text::clip;
use crate::transcript::entry::ContextKind;

const EXCERPTS_CHARS: usize = 8000;

pub fn run(options: &Options, examined: &Examined, words: &[String], ui: &Ui) -> Result<()> {
    let config = load::config(options, ui)?;
    let (line, dialect) = if words.is_empty() {
        let last = last::needed(open::to_look(options, &config, ui)?, "explain")?;
        ui.notice(&format!("$ {}", last.line));
        (last.line, examined.shell.or(Dialect::from_name(&last.shell)))
    } else {
        (check::line_of(words, ui)?, examined.shell)
    };
    if !examined.json {
        return explain(options, config, &line, dialect, ui);
    }
    let machine = this_machine(&config, dialect);
    let review = Review::of(&line, &machine);
    review.explanation()?.caveat.inspect(|caveat| ui.notice(caveat));
    ui.print_json(&as_json(&review)?)
}

pub fn as_json(review: &Review<'_>) -> Result<Value> {
    Ok(json!({"level": review.rating().level.to_string(), "parts": review.explanation()?.parts}))
}

pub fn explain(
    options: &Options,
    config: Config,
    line: &str,
    dialect: Option<Dialect>,
    ui: &Ui,
) -> Result<()> {
    let input = show(&Review::of(line, &this_machine(&config, dialect)), &config, ui)?;
    let for_the_model = |_: &Config| ui.print("\n").map(|()| (Mode::Explain, input));
    talk::with_or_without_model(options, config, ui, for_the_model, |_| {
        ui.notice(&t!("Explained offline, with no model."));
        Ok(())
    })
    .map(drop)
}

/// Shows each part, and returns what asks a model about the whole.
pub fn show(review: &Review<'_>, config: &Config, ui: &Ui) -> Result<Input> {
    let (explanation, rating, findings) =
        (review.explanation()?, review.rating(), review.findings(ui)?);
    ui.print_report(|layout| {
        format!(
            "{}\n{}{}",
            layout.tree(&explanation),
            layout.rating(rating),
            layout.findings(findings)
        )
    })?;
    let (shell, line) = (review.machine.dialect.name(), review.line().trim());
    let words = format!("Explain this {shell} command:\n```\n{line}\n```");
    let excerpts = clip::line(&explanation.excerpts, config.reading_budget(EXCERPTS_CHARS));
    let mut facts = format!("{excerpts}\nRisk level: {}\n", rating.level);
    let reasons = rating.reasons.iter().map(|reason| ("Risk: it", &reason.message));
    let problems = findings.problems.iter().map(|problem| ("Problem:", &problem.text));
    let open = findings.unchecked.iter().map(|what| ("Not checked:", what));
    for (label, text) in reasons.chain(problems).chain(open) {
        let _ = writeln!(facts, "{label} {text}");
    }
    Ok(Input::new(&words).with(ContextKind::Manual, Some(facts)))
}
