//! The notebooks as a source of commands, and of examples for a model.

use std::path::Path;

use super::extract::Proposal;
use super::{Copilot, Destination, Provenance, Request, Source};
use crate::agent::{Conversation, prompt};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::{Aside, Frontend};
use crate::manual::{self, Manuals};
use crate::offline::recipes::{
    Answer, Library, Listed, Notebook, Slot, System, Value, store, version_control,
};
use crate::os::paths;
use crate::syntax::Script;
use crate::text::clip;

const NEAREST: usize = 5;
const EXAMPLES: usize = 3;
const MANUALS: usize = 3;

pub fn notebooks(observer: &dyn Observer) -> Vec<Notebook> {
    let notebooks = store::all();
    let faults = notebooks.iter().flat_map(|notebook| &notebook.faults);
    faults.take(NEAREST).for_each(|fault| observer.warn(&fault.to_string()));
    notebooks
}

/// Gives `work` the recipes that hold here, and what decides between their forms.
fn with_library<T>(
    conversation: &Conversation,
    observer: &dyn Observer,
    work: impl FnOnce(&Library<'_>, &System<'_>) -> T,
) -> T {
    let (mut notebooks, folder) = (notebooks(observer), paths::working_dir().unwrap_or_default());
    notebooks.retain(|notebook| !(conversation.is_private && notebook.is_memory()));
    notebooks.iter_mut().for_each(|notebook| notebook.keep_those_for(&folder));
    let dialect = conversation.shell.dialect;
    let system = System {
        dialect,
        is_bsd: prompt::core_utilities() == "BSD",
        has_program: &|name| {
            manual::is_builtin(name, dialect) || paths::find_program(name).is_some()
        },
        version_control_below: &version_control::folders_below,
    };
    work(&Library::new(&notebooks), &system)
}

#[derive(Default)]
pub struct Recipes {
    /// The one that has answered, such as `git:git-status`.
    used: String,
}

impl Source for Recipes {
    fn propose(
        &mut self,
        request: &Request,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        let Request::Words(words) = request else { return Ok(None) };
        let answer = with_library(copilot.conversation, copilot.frontend, |library, system| {
            match library.answer(words, system) {
                // Where a model has failed, that failure is what the user must see.
                None if copilot.conversation.config.is_offline() => {
                    pick(words, &library.nearest(words, NEAREST), system, copilot)
                }
                answer => Ok(answer),
            }
        })?;
        Ok(answer.map(|Answer { command, explanation, source }| {
            self.used = source;
            Proposal { command, explanation: Some(explanation).filter(|text| !text.is_empty()) }
        }))
    }

    fn introduce(&self, request: &Request, command: &str, copilot: &mut Copilot<'_>) -> Result<()> {
        let Request::Words(words) = request else { return Ok(()) };
        copilot.frontend.notice(&format!("Answered offline, from {}.", self.used));
        copilot.note_proposal(words, command, " offline")
    }

    fn provenance(&self) -> Provenance {
        let is_memory = self.used.split(':').next() == Some(store::MEMORY);
        Provenance { source: if is_memory { "memory" } else { "recipe" }, is_sure: Some(true) }
    }
}

/// Lists what comes nearest, and on a terminal lets the user take one.
fn pick(
    request: &str,
    nearest: &[Listed<'_>],
    system: &System<'_>,
    copilot: &Copilot<'_>,
) -> Result<Option<Answer>> {
    let frontend = copilot.frontend;
    let forms: Vec<_> =
        nearest.iter().filter_map(|listed| Some((listed, listed.form(system)?.0))).collect();
    if !forms.is_empty() {
        frontend.show(Aside::Text("No recipe covers all of that. The nearest are:"));
    }
    for (number, (listed, form)) in (1..).zip(&forms) {
        frontend.show(Aside::Text(&format!(
            "{number}. {}",
            clip::line(&form.replace('\n', "; "), 100)
        )));
        frontend.notice(&format!("   {}", listed.recipe.summary()));
    }
    let programs = forms
        .iter()
        .flat_map(|(_, form)| Script::parse(form, system.dialect).invocations)
        .map(|call| call.program().to_owned());
    let named = request
        .split_whitespace()
        .map(str::to_lowercase)
        .filter(|word| word.len() > 2 && paths::find_program(word).is_some());
    manuals_of(programs.take(1).chain(named)).iter().for_each(|line| frontend.notice(line));

    let may_ask = !forms.is_empty()
        && copilot.to != Destination::Print
        && !copilot.conversation.config.flags.yes;
    let question = format!("Take one? [1-{}, or Enter for none] ", forms.len());
    let chosen = loop {
        let typed = if may_ask { frontend.ask_text(&question)? } else { None };
        let Some(number) = typed.and_then(|typed| typed.parse::<usize>().ok()) else { break None };
        if let Some(form) = number.checked_sub(1).and_then(|at| forms.get(at)) {
            break Some(form);
        }
    };
    let filled = chosen.map(|(listed, _)| {
        Ok::<_, Error>(
            ask_values(&listed.recipe.slots, frontend)?
                .and_then(|values| listed.answer(&values, system)),
        )
    });
    Ok(filled.transpose()?.flatten().map(|(answer, _)| answer))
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
fn ask_values(slots: &[Slot], frontend: &dyn Frontend) -> Result<Option<Vec<(String, Value)>>> {
    let mut values = Vec::new();
    for Slot { name, kind, default } in slots {
        let prompt = default
            .as_ref()
            .map_or(format!("{name}: "), |value| format!("{name} [{}]: ", value.text));
        let value = loop {
            match frontend.ask_text(&prompt)? {
                Some(typed) if !typed.is_empty() => match kind.accept(&typed, true) {
                    Some(value) => break Some(value),
                    None => frontend.notice(&format!("That is no {}.", kind.name())),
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
pub fn examples(
    request: &str,
    conversation: &Conversation,
    observer: &dyn Observer,
) -> Option<String> {
    let examples = with_library(conversation, observer, |library, system| {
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
    (!examples.is_empty()).then(|| conversation.config.mask(&examples.join("\n")))
}

/// The user's own recipes and memories that have no slots, each as its words and its command.
pub(super) fn own_examples(conversation: &Conversation, folder: &Path) -> Vec<(String, String)> {
    let mut notebooks = store::all();
    notebooks.retain(|it| it.path.is_some() && !(conversation.is_private && it.is_memory()));
    notebooks.iter_mut().for_each(|notebook| notebook.keep_those_for(folder));
    let plain =
        notebooks.iter().flat_map(|it| &it.recipes).filter(|recipe| recipe.slots.is_empty());
    plain
        .filter_map(|it| {
            Some((it.asks.first()?.to_string(), it.forms.first()?.template.to_string()))
        })
        .collect()
}
