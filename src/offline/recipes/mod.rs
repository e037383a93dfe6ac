//! Commands with no model: from what the user has run before, from recipes, and from a grammar for
//! selecting files. A request that is not accounted for to its last word gets no answer.

mod chinese;
mod exactness;
mod format;
mod index;
mod intent;
mod known;
mod matcher;
pub mod memory;
mod near;
mod phrasing;
pub mod project;
mod request;
mod search;
mod selection;
mod shipped;
pub mod store;
mod template;
#[cfg(test)]
mod tests;
mod value;
pub mod version_control;
mod vocabulary;

use std::cell::OnceCell;
use std::path::Path;

use chinese::Reading;
pub use format::{Recipe, Slot};
use matcher::MOST_TOKENS;
pub use near::Near;
use request::Token;
use selection::Grammar;
pub use store::Notebook;
pub use template::fill;
pub use value::{Type, Value};
use vocabulary::{Phrasings, Words};

use crate::error::{Error, Result};
use crate::language;
use crate::review::risk::Level;
use crate::syntax::{Dialect, Script};
use crate::text;
use crate::text::terms::Lexicon;

/// What decides between a recipe's forms.
pub struct System<'a> {
    pub dialect: Dialect,
    pub is_bsd: bool,
    pub has_program: &'a dyn Fn(&str) -> bool,
    pub version_control_below: &'a dyn Fn(&Path) -> Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub command: String,
    /// In English, which also tells whether it only looks.
    pub explanation: String,
    /// The same in the user's language.
    pub said: String,
    /// Such as `git:git-status`.
    pub source: String,
}

/// A recipe, with the notebook that it is in.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub notebook: &'a Notebook,
    pub recipe: &'a Recipe,
}

impl Notebook {
    fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        self.recipes.iter().map(move |recipe| Listed { notebook: self, recipe })
    }
}

/// The recipes that `NOTEBOOK`, `NOTEBOOK:ID` or `ID` names.
pub fn find<'a>(notebooks: &'a [Notebook], reference: &str) -> Result<Vec<Listed<'a>>> {
    let all = || notebooks.iter().flat_map(Notebook::listed);
    let is_notebook =
        reference == store::MEMORY || notebooks.iter().any(|notebook| notebook.name == reference);
    let is_it = |listed: &Listed<'_>| match is_notebook {
        true => listed.notebook.name == reference,
        false => listed.recipe.id == reference || listed.name() == reference,
    };
    let found: Vec<_> = all().filter(is_it).collect();
    if found.is_empty() && !is_notebook {
        let names = notebooks
            .iter()
            .map(|notebook| notebook.name.as_str())
            .chain(all().map(|listed| &*listed.recipe.id));
        let hint = text::nearest(reference.rsplit(':').next().unwrap_or(reference), names);
        let hint = hint.map_or("`xchat notebook list` names the notebooks.".into(), |near| {
            format!("Did you mean `{near}`?")
        });
        return Err(
            Error::failed(format!("there is no notebook or recipe `{reference}`")).hint(hint)
        );
    }
    Ok(found)
}

/// Some recipes, and a lexicon that knows their words.
struct RecipeIndex<'a> {
    lexicon: Lexicon,
    recipes: Vec<Phrasings<'a>>,
}

impl<'a> RecipeIndex<'a> {
    fn new(mut lexicon: Lexicon, notebooks: impl IntoIterator<Item = &'a Notebook>) -> Self {
        let listed = notebooks.into_iter().flat_map(Notebook::listed);
        let recipes = listed.map(|listed| Phrasings::learn(listed, &mut lexicon)).collect();
        Self { lexicon, recipes }
    }

    /// Those of `words`, which are one reading of `request`.
    fn tokens(&self, words: &str, request: &str) -> Option<Vec<Token>> {
        let mut tokens = request::tokens(words, &self.lexicon);
        for token in tokens.iter_mut().filter(|_| words != request) {
            token.is_translated = !request.contains(&token.text);
        }
        (tokens.len() <= MOST_TOKENS).then_some(tokens)
    }

    /// The answer of the recipe that accounts for most. An earlier one wins a tie.
    fn answer(&self, request: &str, tokens: &[Token], system: &System<'_>) -> Option<Answer> {
        let words = Words::of(tokens);
        let mut matches: Vec<_> = (self.recipes.iter())
            .filter_map(|phrasings| {
                let found = matcher::best(phrasings, (tokens, &words), &self.lexicon)?;
                Some((phrasings.listed(), found))
            })
            .collect();
        matches.sort_by_key(|(_, found)| -found.score);
        for equals in matches.chunk_by(|(_, a), (_, b)| a.score == b.score) {
            let answers = equals.iter().filter_map(|(listed, found)| {
                let (answer, is_installed) = listed.answer(&found.values(), system)?;
                let is_wanted =
                    found.is_exact && !found.is_passive && is_called_for(&answer, request);
                (is_wanted || !answer.acts(system)).then_some((answer, is_installed))
            });
            let best = answers.min_by_key(|(_, is_installed)| !is_installed);
            // Only a misreading gives way to a recipe that accounts for less.
            if best.is_some() || equals.iter().any(|(_, found)| found.is_exact) {
                return best.map(|(answer, _)| answer);
            }
        }
        None
    }
}

/// Whether a request allows for a command that acts.
fn is_called_for(answer: &Answer, request: &str) -> bool {
    !intent::only_asks(request) || (answer.redirects() && intent::saves(request))
}

pub struct Library<'a> {
    /// These stay out of the built-in lexicon, where a name in one of them would become a word.
    own: &'a [Notebook],
    built_in: RecipeIndex<'a>,
    grammar: OnceCell<Grammar>,
}

impl<'a> Library<'a> {
    /// The user's notebooks come first, in their order, and then those that are built in.
    pub fn new(own: &'a [Notebook]) -> Self {
        let built_in =
            RecipeIndex { lexicon: index::lexicon(), recipes: Phrasings::built_in().collect() };
        Self { own, built_in, grammar: OnceCell::new() }
    }

    pub fn answer(&self, request: &str, system: &System<'_>) -> Option<Answer> {
        let mut own = self.own.iter().flat_map(|notebook| notebook.listed());
        let said_before = own.find(|listed| listed.is_said_as(request));
        if let Some(listed) = said_before
            && let Some((answer, _)) = listed.answer(&[], system)
        {
            // A selection that was remembered elsewhere may walk into this folder's history.
            let place = answer.command.strip_prefix("find ").and_then(|it| it.split(' ').next());
            let walks_in =
                |place| !version_control::spared(place, &answer.command, false, system).is_empty();
            let is_stale = listed.notebook.is_memory() && place.is_some_and(walks_in);
            return is_stale.then(|| self.by_recipe(request, system)).flatten().or(Some(answer));
        }
        self.by_recipe(request, system)
    }

    /// As it is written, and then in each way that its Chinese can be read.
    fn by_recipe(&self, request: &str, system: &System<'_>) -> Option<Answer> {
        let as_written = Reading { english: request.into(), is_whole: true, is_likely: true };
        let readings = Vec::from_iter([as_written].into_iter().chain(chinese::readings(request)));
        let from_own = |notebook: &'a Notebook| {
            let index = RecipeIndex::new(self.built_in.lexicon.clone(), [notebook]);
            let answer = |words| index.answer(words, &index.tokens(words, request)?, system);
            readings.iter().find_map(|it| answer(&it.english))
        };
        let built_in = |reading: &Reading| {
            let tokens = self.built_in.tokens(&reading.english, request)?;
            let answer = self.built_in_answer(&reading.english, &tokens, system)?;
            (reading.is_likely || !answer.acts(system)).then_some(answer)
        };
        let own = self.own.iter().filter(|notebook| !notebook.is_memory()).find_map(from_own);
        own.or_else(|| readings.iter().filter(|it| it.is_whole).find_map(built_in))
    }

    fn built_in_answer(
        &self,
        request: &str,
        tokens: &[Token],
        system: &System<'_>,
    ) -> Option<Answer> {
        let composed = || {
            let grammar = self.grammar.get_or_init(Grammar::new);
            let answer = grammar.compose(tokens, &self.built_in.lexicon, system)?;
            (is_called_for(&answer, request) || !answer.acts(system)).then_some(answer)
        };
        match self.built_in.answer(request, tokens, system) {
            // "delete the files in x" must not delete x, and the grammar tells the two apart.
            Some(answer)
                if request.to_lowercase().contains("files")
                    && answer.level(system) == Level::Danger =>
            {
                composed().or(Some(answer))
            }
            answer => answer.or_else(composed),
        }
    }
}

impl Listed<'_> {
    pub fn name(&self) -> String {
        format!("{}:{}", self.notebook.name, self.recipe.id)
    }

    /// Whether the user's own recipe, with no slots, was saved under these very words.
    fn is_said_as(&self, request: &str) -> bool {
        self.recipe.slots.is_empty()
            && self.recipe.asks.iter().any(|ask| memory::is_same_request(ask, request))
    }

    /// The command for this system with its slots unfilled, and whether its programs are installed.
    pub fn form(&self, system: &System<'_>) -> Option<(&str, bool)> {
        let own = [
            (!system.dialect.language().is_bourne).then(|| system.dialect.name()),
            Some(if system.is_bsd { "bsd" } else { "gnu" }),
            Some("run"),
        ];
        let forms = own
            .into_iter()
            .flatten()
            .flat_map(|key| self.recipe.forms.iter().filter(move |form| form.key == key));
        let is_installed = |template: &str| {
            let script = Script::parse(template, system.dialect);
            let mut calls = script
                .invocations
                .iter()
                .filter(|call| !call.is_elsewhere && call.words[0].is_literal());
            calls.all(|call| (system.has_program)(call.program()))
        };
        let mut first = None;
        for form in forms.map(|form| &*form.template) {
            if is_installed(form) {
                return Some((form, true));
            }
            first = first.or(Some((form, false)));
        }
        first
    }

    pub fn answer(
        &self,
        values: &[(String, Value)],
        system: &System<'_>,
    ) -> Option<(Answer, bool)> {
        let (form, is_installed) = self.form(system)?;
        let value_of = |name: &str| {
            let given = values.iter().find(|(slot, _)| slot == name).map(|(_, value)| value);
            given.or_else(|| {
                self.recipe.slots.iter().find(|slot| slot.name == name)?.default.as_ref()
            })
        };
        let command = template::fill(form, value_of)?;
        let is_built_in = self.notebook.path.is_none();
        let command = if is_built_in { version_control::sparing(command, system) } else { command };
        Some((
            Answer {
                command,
                explanation: self.recipe.does.to_string(),
                said: language::translated(&self.recipe.does).into(),
                source: self.name(),
            },
            is_installed,
        ))
    }
}
