//! `xchat explain` and Ctrl-]: each part from the manuals at once, and then the whole from a model.

use std::fmt::Write;

use serde_json::json;

use super::app::App;
use super::arguments::{Examined, Options};
use super::check::{self, Examination};
use crate::agent::Input;
use crate::agent::prompt::Mode;
use crate::error::Result;
use crate::event::Observer;
use crate::review::inspect::Explanation;
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::transcript::entry::ContextKind;

pub fn run(options: &Options, examined: &Examined, words: &[String], ui: &Ui) -> Result<()> {
    let mut app = App::for_copilot(options, ui)?;
    let (line, dialect) = if words.is_empty() {
        let last = app.last_commands(1)?.pop().ok_or_else(|| app.no_last_command("explain"))?;
        ui.notice(&format!("$ {}", last.line));
        (last.line, examined.shell.or(Dialect::from_name(&last.shell)))
    } else {
        (check::line_of(words, ui)?, examined.shell)
    };
    if !examined.json {
        return explain(&mut app, &line, dialect);
    }
    let Examination { inspector, script, rating, .. } = Examination::new(&app, &line, dialect)?;
    let explanation = inspector.explain(&script);
    explanation.caveat.inspect(|caveat| ui.notice(caveat));
    ui.print_json(&json!({"level": rating.level.to_string(), "parts": explanation.parts}))
}

pub fn explain(app: &mut App<'_>, line: &str, dialect: Option<Dialect>) -> Result<()> {
    let examination = Examination::new(app, line, dialect)?;
    let input = show(app, &examination, line)?;
    let with_model = |app: &App<'_>, client| {
        app.ui.print("\n")?;
        app.with_agent(app.conversation()?, client, None, |agent| {
            app.converse(agent, Mode::Explain, input)
        })
    };
    app.with_or_without_model(with_model, |app| {
        app.ui.notice("Explained offline, with no model.");
        Ok(())
    })
}

/// Shows each part, and returns what asks a model about the whole.
pub fn show(app: &App<'_>, examination: &Examination, line: &str) -> Result<Input> {
    let Examination { inspector, script, rating, findings } = examination;
    let explanation = inspector.explain(script);
    app.ui.print_report(|layout| {
        format!(
            "{}\n{}{}",
            layout.tree(&explanation),
            layout.rating(rating),
            layout.findings(findings)
        )
    })?;
    let words =
        format!("Explain this {} command:\n```\n{}\n```", inspector.dialect.name(), line.trim());
    let facts = facts(examination, &explanation);
    Ok(Input::new(&words).with(ContextKind::Manual, Some(facts)))
}

fn facts(Examination { rating, findings, .. }: &Examination, explanation: &Explanation) -> String {
    let mut facts = format!("{}\nRisk level: {}\n", explanation.excerpts, rating.level);
    let reasons = rating.reasons.iter().map(|reason| ("Risk: it", &reason.message));
    let problems = findings.problems.iter().map(|problem| ("Problem:", &problem.text));
    let open = findings.unchecked.iter().map(|what| ("Not checked:", what));
    for (label, text) in reasons.chain(problems).chain(open) {
        let _ = writeln!(facts, "{label} {text}");
    }
    facts
}
