//! A command from the notebooks, when there is no model to ask.

use super::app::App;
use super::offer::{Decision, Destination, Offers};
use crate::agent::prompt;
use crate::copilot::extract::Proposal;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::manual::{self, Manuals};
use crate::offline::recipes::{
    Answer, Library, Listed, Notebook, Slot, System, Value, store, version_control,
};
use crate::os::paths;
use crate::shell::RunningShell;
use crate::syntax::{Dialect, Script};
use crate::terminal::Ui;
use crate::text::clip;

const NEAREST: usize = 5;
const EXAMPLES: usize = 3;
const MANUALS: usize = 3;

pub fn notebooks(ui: &Ui) -> Vec<Notebook> {
    let notebooks = store::all();
    let faults = notebooks.iter().flat_map(|notebook| &notebook.faults);
    faults.take(NEAREST).for_each(|fault| ui.warn(&fault.to_string()));
    notebooks
}

/// It is needed once in a run, which ends sooner if its thousands of pieces are not freed one by one.
fn library(app: &App<'_>) -> &'static Library<'static> {
    let (mut notebooks, folder) = (notebooks(app.ui), paths::working_dir().unwrap_or_default());
    notebooks.retain(|notebook| !(app.is_private && notebook.is_memory()));
    notebooks.iter_mut().for_each(|notebook| notebook.keep_those_for(&folder));
    Box::leak(Box::new(Library::new(notebooks.leak())))
}

fn with_system<T>(dialect: Dialect, work: impl FnOnce(&System<'_>) -> T) -> T {
    let has_program =
        |name: &str| manual::is_builtin(name, dialect) || paths::find_program(name).is_some();
    work(&System {
        dialect,
        is_bsd: prompt::core_utilities() == "BSD",
        has_program: &has_program,
        version_control_below: &version_control::folders_below,
    })
}

/// `unreachable` is why a model that is configured could not be asked.
pub fn answer(
    app: &App<'_>,
    request: &str,
    to: Destination,
    dialect: Option<Dialect>,
    unreachable: Option<Error>,
) -> Result<Decision> {
    let (ui, shell, library) = (app.ui, RunningShell::detect(dialect), library(app));
    let Answer { command, explanation, source } = with_system(shell.dialect, |system| {
        match (library.answer(request, system), unreachable) {
            (Some(answer), unreachable) => {
                unreachable.inspect(|error| ui.warn(&error.message));
                Ok(answer)
            }
            (None, Some(error)) => Err(error),
            (None, None) => pick(app, request, &library.nearest(request, NEAREST), system, to),
        }
    })?;
    ui.notice(&format!("Answered offline, from {source}."));
    app.with_locked_conversation(|conversation| {
        let offers = Offers::new(app, shell);
        offers.note(
            &format!("Asked for \"{request}\", xchat proposed `{command}` offline."),
            conversation,
        )?;
        let explanation = Some(explanation).filter(|text| !text.is_empty());
        offers.offer(Proposal { command, explanation }, to, conversation)
    })
}

/// Lists what comes nearest, and on a terminal lets the user take one.
fn pick(
    app: &App<'_>,
    request: &str,
    nearest: &[Listed<'_>],
    system: &System<'_>,
    to: Destination,
) -> Result<Answer> {
    let ui = app.ui;
    let forms: Vec<_> =
        nearest.iter().filter_map(|listed| Some((listed, listed.form(system)?.0))).collect();
    if !forms.is_empty() {
        ui.show_aside("No recipe covers all of that. The nearest are:");
    }
    for (number, (listed, form)) in (1..).zip(&forms) {
        ui.show_aside(&format!("{number}. {}", clip::line(&form.replace('\n', "; "), 100)));
        ui.notice(&format!("   {}", listed.recipe.summary()));
    }
    let programs = forms
        .iter()
        .flat_map(|(_, form)| Script::parse(form, system.dialect).invocations)
        .map(|call| call.program().to_owned());
    let named = request
        .split_whitespace()
        .map(str::to_lowercase)
        .filter(|word| word.len() > 2 && paths::find_program(word).is_some());
    manuals_of(programs.take(1).chain(named)).iter().for_each(|line| ui.notice(line));

    let may_ask = !forms.is_empty() && to != Destination::Print && !app.options.yes;
    let question = format!("Take one? [1-{}, or Enter for none] ", forms.len());
    let chosen = loop {
        let typed = if may_ask { ui.ask_text(&question)? } else { None };
        let Some(number) = typed.and_then(|typed| typed.parse::<usize>().ok()) else { break None };
        if let Some(form) = number.checked_sub(1).and_then(|at| forms.get(at)) {
            break Some(form);
        }
    };
    let filled = chosen.map(|(listed, _)| {
        Ok::<_, Error>(
            ask_values(&listed.recipe.slots, ui)?.and_then(|values| listed.answer(&values, system)),
        )
    });
    filled.transpose()?.flatten().map(|(answer, _)| answer).ok_or_else(|| {
        match app.options.offline {
            true => {
                Error::failed("no recipe covers all of that request, and --offline allows no model")
            }
            false => {
                Error::failed("no recipe covers all of that request, and no model is configured")
                    .hint(super::app::HOW_TO_CONFIGURE)
            }
        }
    })
}

fn manuals_of(programs: impl Iterator<Item = String>) -> Vec<String> {
    let (manuals, mut lines) = (Manuals::new(), Vec::new());
    for page in programs.take(4 * MANUALS).filter_map(|name| manuals.page(&name)) {
        let line = format!("See {}: {}", page.title, page.summary().unwrap_or_default());
        lines.extend((lines.len() < MANUALS && !lines.contains(&line)).then_some(line));
    }
    lines
}

/// `None` if the user backs out.
fn ask_values(slots: &[Slot], ui: &Ui) -> Result<Option<Vec<(String, Value)>>> {
    let mut values = Vec::new();
    for Slot { name, kind, default } in slots {
        let prompt = default
            .as_ref()
            .map_or(format!("{name}: "), |value| format!("{name} [{}]: ", value.text));
        let value = loop {
            match ui.ask_text(&prompt)? {
                Some(typed) if !typed.is_empty() => match kind.accept(&typed, true) {
                    Some(value) => break Some(value),
                    None => ui.notice(&format!("That is no {}.", kind.name())),
                },
                typed => break typed.and(default.clone()),
            }
        };
        let Some(value) = value else { return Ok(None) };
        values.push((name.to_string(), value));
    }
    Ok(Some(values))
}

/// The recipes and memories that are most like a request, for a model to go by.
pub fn examples(app: &App<'_>, request: &str, dialect: Dialect) -> Option<String> {
    let library = library(app);
    let examples = with_system(dialect, |system| {
        let example = |listed: &Listed<'_>| {
            let (form, _) = listed.form(system).filter(|(_, is_installed)| *is_installed)?;
            Some(format!("# {}\n{form}", listed.recipe.summary()))
        };
        let whole = library
            .answer(request, system)
            .map(|answer| format!("# {}\n{}", request.trim(), answer.command));
        whole
            .into_iter()
            .chain(library.nearest(request, NEAREST).iter().filter_map(example))
            .take(EXAMPLES)
            .collect::<Vec<_>>()
    });
    (!examples.is_empty()).then(|| app.secrets.masker.mask(&examples.join("\n")).into_owned())
}
