//! What the user has attached: earlier sessions, recipes, and passages from knowledge bases.

use super::as_data;
use crate::agent::knowledge::Passage;
use crate::error::Result;
use crate::offline::recipes::{self, store as notebooks};
use crate::text::clip;
use crate::transcript::{Transcript, export, store};

/// For each reference.
const CHARS: usize = 12_000;

pub fn session(id: &str) -> Result<String> {
    let document = Transcript::read(&store::find(id)?)?;
    Ok(as_data(
        &format!("the earlier session {id}"),
        &clip::to_chars(&export::brief(&document), CHARS),
    ))
}

/// `reference` is `NAME[:ID,…]`.
pub fn recipes(reference: &str) -> Result<String> {
    let all = notebooks::all();
    let wanted: Vec<_> = match reference.split_once(':') {
        Some((name, ids)) => ids.split(',').map(|id| format!("{name}:{}", id.trim())).collect(),
        None => vec![reference.to_owned()],
    };
    let mut lines = Vec::new();
    for one in wanted {
        for listed in recipes::find(&all, &one)? {
            lines.push(format!("# {}: {}", listed.recipe.id, listed.recipe.summary()));
            lines.extend(listed.recipe.forms.iter().map(|form| form.template.to_string()));
        }
    }
    let source = format!("recipes of {reference}; braces mark what to fill in");
    Ok(as_data(&source, &clip::to_chars(&lines.join("\n"), CHARS)))
}

pub fn passages(passages: &[Passage]) -> String {
    let cited: Vec<_> =
        passages.iter().map(|passage| format!("[{}]\n{}", passage.source, passage.text)).collect();
    cited.join("\n\n")
}
