//! The notebooks as a source of commands, and of examples for a model.

use std::path::Path;

use rust_i18n::t;

use super::extract::Proposal;
use super::{Copilot, Destination, Provenance, Request, Source};
use crate::agent::{Conversation, prompt};
use crate::error::Result;
use crate::event::{Observer, Silent};
use crate::gate::{Aside, Frontend};
use crate::language;
use crate::manual;
use crate::offline::recipes::{
    Answer, Library, Near, Notebook, Slot, System, Value, fill, project, store, version_control,
};
use crate::os::paths;
use crate::text::clip;

const NEAREST: usize = 5;
const EXAMPLES: usize = 3;

/// The user's own, and then those that are built in.
pub fn notebooks(observer: &dyn Observer) -> Vec<Notebook> {
    warn_of_faults(store::all(), observer)
}

fn warn_of_faults(notebooks: Vec<Notebook>, observer: &dyn Observer) -> Vec<Notebook> {
    let faults = notebooks.iter().flat_map(|notebook| &notebook.faults);
    faults.take(NEAREST).for_each(|fault| observer.warn(&fault.to_string()));
    notebooks
}

/// The user's recipes that hold in `folder`, and then the project's.
fn own_notebooks(
    conversation: &Conversation,
    folder: &Path,
    observer: &dyn Observer,
) -> Vec<Notebook> {
    let mut notebooks = warn_of_faults(store::own(), observer);
    notebooks.retain(|notebook| !(conversation.is_private && notebook.is_memory()));
    notebooks.iter_mut().for_each(|notebook| notebook.keep_those_for(folder));
    notebooks.extend(project::notebook(folder));
    notebooks
}

/// Gives `work` the recipes that hold here, and what decides between their forms.
fn with_library<T>(
    conversation: &Conversation,
    observer: &dyn Observer,
    work: impl FnOnce(&Library<'_>, &System<'_>) -> T,
) -> T {
    let folder = paths::working_dir().unwrap_or_default();
    let notebooks = own_notebooks(conversation, &folder, observer);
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
                    pick(library.nearest(words), system, copilot)
                }
                answer => Ok(answer),
            }
        })?;
        Ok(answer.map(|Answer { command, said, source, .. }| {
            self.used = source;
            Proposal { command, explanation: Some(said).filter(|text| !text.is_empty()) }
        }))
    }

    fn introduce(&self, request: &Request, command: &str, copilot: &mut Copilot<'_>) -> Result<()> {
        let Request::Words(words) = request else { return Ok(()) };
        copilot.frontend.notice(&match self.used.split_once(':').map(|(notebook, _)| notebook) {
            Some(store::MEMORY) => t!("Answered offline, from your memory."),
            Some(project::NAME) => t!("Answered offline, from this project's files."),
            Some(name) if !store::is_built_in(name) => {
                t!("Answered offline, from your notebook `%{name}`.", name = name)
            }
            _ => t!("Answered offline, from a recipe."),
        });
        copilot.note_proposal(words, command, " offline")
    }

    fn provenance(&self) -> Provenance {
        let is_memory = self.used.split(':').next() == Some(store::MEMORY);
        Provenance { source: if is_memory { "memory" } else { "recipe" }, is_sure: Some(true) }
    }
}

/// Lists what is about the same thing, and on a terminal lets the user take one.
fn pick(
    mut nearest: Vec<Near<'_>>,
    system: &System<'_>,
    copilot: &Copilot<'_>,
) -> Result<Option<Answer>> {
    let (frontend, mut listed) = (copilot.frontend, Vec::<(String, Near<'_>)>::new());
    nearest.retain(|near| near.is_on_topic);
    // One that heeds less of the request than another is about something else.
    let unheeded = |near: &Near<'_>| near.ignored.iter().flat_map(|it| it.split(' ')).count();
    let least = nearest.iter().map(unheeded).min();
    for near in nearest.into_iter().filter(|near| Some(unheeded(near)) == least) {
        let form =
            near.listed.form(system).and_then(|(form, _)| fill(form, |name| near.value(name)));
        if let Some(form) =
            form.filter(|it| listed.len() < NEAREST && listed.iter().all(|(known, _)| known != it))
        {
            listed.push((form, near));
        }
    }
    if listed.is_empty() {
        return Ok(None);
    }
    frontend.show(Aside::Text(&t!("No recipe covers all of that. The nearest are:")));
    for (number, (form, near)) in (1..).zip(&listed) {
        frontend.show(Aside::Text(&format!(
            "{number}. {}",
            clip::line(&form.replace('\n', "; "), 100)
        )));
        frontend.notice(&format!("   {}", language::translated(near.listed.recipe.summary())));
        if !near.ignored.is_empty() {
            frontend.notice(&format!(
                "   {}",
                t!("ignored: %{words}", words = near.ignored.join(", "))
            ));
        }
    }
    let Some((_, near)) = copilot.take_one(&listed)? else { return Ok(None) };
    let values = ask_values(near, frontend)?;
    Ok(values.and_then(|values| near.listed.answer(&values, system)).map(|(answer, _)| answer))
}

impl Copilot<'_> {
    /// Whether a question can be put to the user.
    pub(super) fn may_ask(&self) -> bool {
        self.to != Destination::Print && !self.conversation.config.flags.yes
    }

    /// One of some numbered things that have just been shown, by one key.
    pub(super) fn take_one<'t, T>(&self, listed: &'t [T]) -> Result<Option<&'t T>> {
        let question = t!("Take one? [1-%{last}, or Enter for none] ", last = listed.len());
        let key = if self.may_ask() { self.frontend.ask_key(&question)? } else { None };
        Ok(key.and_then(|key| listed.get((key.to_digit(10)? as usize).checked_sub(1)?)))
    }
}

/// Those that the request has not given. `None` if the user backs out.
fn ask_values(near: &Near<'_>, frontend: &dyn Frontend) -> Result<Option<Vec<(String, Value)>>> {
    let mut values = near.values.clone();
    for Slot { name, kind, .. } in
        near.listed.recipe.slots.iter().filter(|it| near.value(&it.name).is_none())
    {
        let value = loop {
            let Some(typed) = frontend.ask_value(&format!("{name}: "))? else { return Ok(None) };
            match kind.accept(&typed, true) {
                Some(value) => break value,
                None => frontend.notice(&t!("That is no %{kind}.", kind = kind.name())),
            }
        };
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
        let example = |Near { listed, .. }: &Near<'_>| {
            let (form, _) = listed.form(system).filter(|(_, is_installed)| *is_installed)?;
            Some(format!("# {}\n{form}", listed.recipe.summary()))
        };
        let whole = library
            .answer(request, system)
            .map(|answer| format!("# {}\n{}", request.trim(), answer.command));
        whole
            .into_iter()
            .chain(library.nearest(request).iter().take(NEAREST).filter_map(example))
            .take(EXAMPLES)
            .collect::<Vec<_>>()
    });
    (!examples.is_empty()).then(|| conversation.config.mask(&examples.join("\n")))
}

/// The user's own recipes and memories that have no slots, each as its words and its command.
pub(super) fn own_examples(conversation: &Conversation, folder: &Path) -> Vec<(String, String)> {
    let notebooks = own_notebooks(conversation, folder, &Silent);
    let plain =
        notebooks.iter().flat_map(|it| &it.recipes).filter(|recipe| recipe.slots.is_empty());
    plain
        .filter_map(|it| {
            // A small model is shown words, and no pattern.
            let words = it
                .asks
                .first()?
                .split(' ')
                .filter_map(|word| word.trim_start_matches('?').split('|').next());
            Some((words.collect::<Vec<_>>().join(" "), it.forms.first()?.template.to_string()))
        })
        .collect()
}
