//! What Tab offers: slash commands, their arguments, and elsewhere the names of files.

use super::slash::COMMANDS;
use crate::agent::knowledge;
use crate::agent::prompt::capability;
use crate::cli::choices::NONE;
use crate::cli::completions;
use crate::config::Config;
use crate::offline::recipes::store as notebooks;
use crate::os::paths;
use crate::syntax::quote;
use crate::terminal::Completer;

const PARAMETERS: &str =
    "temperature top_p max_tokens reasoning_effort seed stop frequency_penalty presence_penalty";
const MOST: usize = 200;

pub fn completer(config: &Config) -> Completer {
    let provider = config.provider().ok().flatten();
    let models = provider.map(|provider| provider.models).unwrap_or_default();
    let tools = completions::tools(&config.settings);
    Box::new(move |before, word| {
        let words = |list: &str| list.split(' ').map(String::from).collect::<Vec<_>>();
        let mut choices = match before.split_whitespace().collect::<Vec<_>>()[..] {
            [] if word.is_empty()
                || COMMANDS.iter().any(|command| command.name.starts_with(word)) =>
            {
                COMMANDS.iter().map(|command| command.name.to_owned()).collect()
            }
            ["/model"] => models.clone(),
            ["/show"] => [words("last"), tools.clone()].concat(),
            ["/tool"] => words("on off"),
            ["/tool", ..] => tools.clone(),
            ["/cap"] => [capability::names(), words(NONE)].concat(),
            ["/kb", ..] if word.contains(['/', '~']) => paths::completions(word),
            ["/kb"] => [knowledge::names(), words("add none"), paths::completions(word)].concat(),
            ["/kb", "add"] => [knowledge::names(), paths::completions(word)].concat(),
            ["/history" | "/notebook"] => words("add clear"),
            ["/history", "add"] => completions::sessions(),
            ["/notebook", "add"] => recipes(word),
            ["/config"] => words("show set clear"),
            ["/config", "set" | "clear"] => words(PARAMETERS),
            _ => paths::completions(word),
        };
        choices.retain(|choice| choice.starts_with(word));
        choices.truncate(MOST);
        let whole = |name: String| {
            if name.contains([' ', '(', '&', ';', '$']) { quote(&name) } else { name }
        };
        choices.into_iter().map(whole).collect()
    })
}

fn recipes(word: &str) -> Vec<String> {
    let all = notebooks::all();
    match word
        .split_once(':')
        .and_then(|(name, _)| all.iter().find(|notebook| notebook.name == name))
    {
        Some(notebook) => {
            let done = word.trim_end_matches(|c| c != ':' && c != ',');
            notebook.recipes.iter().map(|recipe| format!("{done}{}", recipe.id)).collect()
        }
        None => all.into_iter().map(|notebook| notebook.name).collect(),
    }
}
