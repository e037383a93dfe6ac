//! `xchat notebook`: the recipes, and the memory of what has worked.

use super::arguments::{NotebookAction, Options};
use super::{load, open};
use crate::copilot::{last, notebooks};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::Frontend;
use crate::offline::recipes::{Listed, Notebook, find, memory, store};
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::text::secrets::contains_mask;
use crate::text::{self, clip};

pub fn run(options: &Options, action: NotebookAction, ui: &Ui) -> Result<()> {
    match action {
        NotebookAction::List { notebook: None } => {
            let line = |notebook: &Notebook| {
                let place = notebook
                    .path
                    .as_ref()
                    .map_or("built in".into(), |path| path.display().to_string());
                format!(
                    "{:<14}{:<13}{place}",
                    format!("{} ", notebook.name),
                    text::count(notebook.recipes.len(), "recipe")
                )
            };
            ui.print_lines(&notebooks(ui).iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        NotebookAction::List { notebook: Some(name) } => {
            let line = |listed: &Listed<'_>| {
                let command = listed.recipe.forms[0].template.replace('\n', "; ");
                format!(
                    "{}  {}  →  {}",
                    listed.name(),
                    listed.recipe.asks[0],
                    clip::line(&command, 120)
                )
            };
            find(&notebooks(ui), &name)?.iter().try_for_each(|listed| ui.print_lines(&line(listed)))
        }
        NotebookAction::Show { recipe } => {
            let all = notebooks(ui);
            let text = |listed: &Listed<'_>| {
                listed.notebook.text[listed.recipe.span.clone()].trim_end().to_owned()
            };
            ui.print_lines(&find(&all, &recipe)?.iter().map(text).collect::<Vec<_>>().join("\n\n"))
        }
        NotebookAction::Add { to, words } => add(options, &to, &words.join(" "), ui),
        NotebookAction::Remove { recipe } => remove(&recipe, options.yes, ui),
    }
}

fn add(options: &Options, name: &str, words: &str, ui: &Ui) -> Result<()> {
    let config = load::config(options, ui)?;
    store::path(name)?;
    let last = last::needed(open::to_look(options, &config, ui)?, "save")?;
    if contains_mask(&last.line) || config.mask(words) != words {
        return Err(Error::failed("that holds a secret, and a notebook is no place for one")
            .hint("Read the secret from a variable, run the command again, and add that."));
    }
    let asked = if words.trim().is_empty() {
        ui.ask_text(&format!("How would you ask for `{}`? ", last.brief()))?
    } else {
        Some(words.to_owned())
    };
    let asked = asked.filter(|asked| !asked.is_empty());
    let asked = asked.ok_or_else(|| {
        Error::usage("a recipe needs words to ask for it by")
            .hint("Try: xchat notebook add deploy the site")
    })?;
    let key = memory::form_key(Dialect::of(&last.shell));
    let id = store::change(name, |notebook| store::with(&notebook.text, &asked, &last.line, key))?;
    if last.exit != Some(0) {
        ui.warn("that command failed when it ran");
    }
    ui.notice(&format!(
        "Saved `{}` as {name}:{id}, in {}.",
        last.brief(),
        store::path(name)?.display()
    ));
    Ok(())
}

fn remove(reference: &str, assumes_yes: bool, ui: &Ui) -> Result<()> {
    let all = notebooks(ui);
    let found = find(&all, reference)?;
    let own: Vec<_> = found.iter().filter(|listed| listed.notebook.path.is_some()).collect();
    let Some(name) = own.first().map(|listed| listed.notebook.name.as_str()) else {
        let cause =
            if found.is_empty() { "has no recipes" } else { "is built in, and cannot be removed" };
        return Err(Error::failed(format!("`{reference}` {cause}"))
            .hint("A recipe of your own for the same words comes before a built-in one."));
    };
    if let Some(other) = own.iter().find(|listed| listed.notebook.name != name) {
        return Err(Error::usage(format!("`{reference}` is in several notebooks"))
            .hint(format!("Name one, as in `{}`.", other.name())));
    }
    let count = text::count(own.len(), "recipe");
    if own.len() > 1 && !assumes_yes && !ui.confirm(&format!("Remove {count} from {name}?"))? {
        return Err(Error::declined("nothing was removed").hint("--yes agrees beforehand."));
    }
    let is_unwanted = |recipe: &crate::offline::recipes::Recipe| {
        own.iter().any(|listed| listed.recipe.id == recipe.id)
    };
    store::change(name, |notebook| Ok((store::without(notebook, is_unwanted), ())))?;
    ui.notice(&format!("Removed {count} from {name}."));
    Ok(())
}
