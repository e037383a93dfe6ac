//! Requests, with the commands that the user ran for them with success.

use std::path::Path;

use super::store::{self, MEMORY};
use super::{chinese, template};
use crate::error::Result;
use crate::programs::{Argument, Kind};
use crate::syntax::{Dialect, Invocation, Script};
use crate::text::lists;

/// The oldest make room, since every offline request reads them all.
const MOST_KEPT: usize = 500;
const LONGEST: usize = 2000;
const TAKES_NAMES: &str = "rm rmdir mv cp ln cd unlink shred kill cat less touch mkdir";
const SUPERLATIVES: &str = "oldest newest latest earliest largest biggest smallest recent 最";
const GIT_WORDS: &str =
    "origin upstream main master add list show pop push drop apply update prune";

/// Case counts wherever a word could be a name, and so everywhere but at the start.
pub fn is_same_request(a: &str, b: &str) -> bool {
    let words = |text: &'_ str| {
        let is_courtesy =
            |word: &&str| ["please", "the", "a", "an"].contains(&word.to_lowercase().as_str());
        let words = text
            .trim_end_matches(['?', '!', ' '])
            .split_whitespace()
            .filter(|word| !is_courtesy(word));
        let mut words: Vec<_> = words
            .map(|word| {
                word.strip_suffix('.')
                    .filter(|rest| rest.ends_with(char::is_alphanumeric))
                    .unwrap_or(word)
                    .to_owned()
            })
            .collect();
        words.first_mut().into_iter().for_each(|first| *first = first.to_lowercase());
        words
    };
    // 还剩 and 还有 are one word in English.
    let shares_most = || a.chars().filter(|c| b.contains(*c)).count() * 2 >= a.chars().count();
    let is_read_alike = || chinese::gist(a).is_some_and(|gist| Some(gist) == chinese::gist(b));
    words(a) == words(b) || (!a.is_ascii() && !b.is_ascii() && shares_most() && is_read_alike())
}

/// The key for a command that was written for this shell.
pub fn form_key(dialect: Dialect) -> &'static str {
    if dialect.language().is_bourne { "run" } else { dialect.name() }
}

/// Whether a command names something that its request does not, and that means something else in
/// another folder, as `rm report-v1.txt` does for "delete the oldest file".
pub fn is_local(request: &str, command: &str, folder: &Path) -> bool {
    let asked: Vec<_> = request
        .split([' ', '\'', '"', '`', ','])
        .map(|it| it.trim_end_matches(['.', '/', '?']))
        .collect();
    // In "the oldest backup" the word is no name, and a command that works nothing out was told which.
    let has_picked = SUPERLATIVES.split(' ').any(|word| request.to_lowercase().contains(word))
        && !command.contains(['|', '(', '`']);
    let is_unasked = |word: &str| {
        let name = word.trim_start_matches("./").trim_end_matches('/');
        let stem = name.split(['*', '?', '{', '[']).next().unwrap_or(name);
        let is_placed = word.starts_with(['/', '~', '$', '-', '+'])
            || word.contains([':', '%'])
            || (stem != name && request.contains(stem.trim_end_matches(['/', '.'])));
        let is_asked = !has_picked
            && (asked.contains(&name) || (name.contains(' ') && request.contains(name)));
        !(is_placed || is_asked || name.is_empty() || lists(". ..", name))
    };
    let is_a_file = |word: &str| {
        let has_ending =
            word.rsplit_once('.').is_some_and(|(_, it)| it.starts_with(char::is_alphabetic));
        has_ending || word.contains('/') || folder.join(word).symlink_metadata().is_ok()
    };
    // Reading hundreds of memories must not mean parsing them all.
    if !command.split([' ', '\'', '"', '>']).skip(1).any(is_unasked) && !command.starts_with('.') {
        return false;
    }
    let script = Script::parse(command, Dialect::Bash);
    let names_one = |call: &Invocation| {
        let takes_names = lists(TAKES_NAMES, call.program());
        let named = call.arguments.iter().filter(|it| it.kind != Kind::Option);
        let mut operands =
            named.map(Argument::value).enumerate().filter(|(_, word)| is_unasked(word));
        // After its verb, git takes the names of this repository's branches and commits.
        let is_a_ref = |at, word: &str| {
            at > 0
                && call.program() == "git"
                && !lists(GIT_WORDS, word)
                && !word.starts_with("HEAD")
        };
        (call.words[0].text.contains('/') && is_unasked(&call.words[0].text))
            || operands.any(|(at, word)| takes_names || is_a_file(word) || is_a_ref(at, word))
    };
    let mut values = script.bindings.iter().flat_map(|binding| &binding.values);
    script.invocations.iter().any(names_one)
        || values.any(|value| is_unasked(&value.text) && is_a_file(&value.text))
        || script.written.iter().any(|it| is_unasked(&it.target.text))
}

pub fn remember(request: &str, command: &str, dialect: Dialect, folder: &Path) -> Result<()> {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let tie = match folder.to_str().filter(|it| it.trim() == *it && !it.contains(char::is_control))
    {
        _ if !is_local(request, command, &folder) => None,
        None => return Ok(()),
        written => written,
    };
    if request.len() + command.len() > LONGEST || template::names(request).next().is_some() {
        return Ok(());
    }
    store::change(MEMORY, |memory| {
        let oldest_kept =
            memory.recipes.iter().rev().nth(MOST_KEPT - 2).map_or(0, |recipe| recipe.span.start);
        let is_replaced = |recipe: &super::Recipe| {
            recipe.span.start < oldest_kept
                || (recipe.forms[0].key == form_key(dialect)
                    && recipe.folder.as_deref().is_none_or(|own| Path::new(own) == folder)
                    && recipe.asks.iter().any(|ask| is_same_request(ask, request)))
        };
        store::with(&store::without(memory, is_replaced), request, command, form_key(dialect)).map(
            |(text, _)| (text + &tie.map_or(String::new(), |it| format!("  in    {it}\n")), ()),
        )
    })
}
