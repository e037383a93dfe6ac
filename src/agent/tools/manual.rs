//! The model's look-up of a manual on this machine.

use super::RESULT_LIMIT;
use crate::error::{Error, Result};
use crate::manual::Manuals;
use crate::os::paths;
use crate::syntax::Dialect;
use crate::text::clip;

/// `name` is a program and any subcommands, as in `git log`.
pub fn look_up(name: &str, query: Option<&str>) -> Result<String> {
    let manuals = Manuals::new();
    let words: Vec<_> = name.split_whitespace().collect();
    let program = words.first().copied().unwrap_or_default();
    let path = paths::find_program(program);
    let mut manual = match &path {
        Some(path) => manuals.of_program(program, path),
        None => manuals.of_name(program),
    }
    .or_else(|| Dialect::ALL.into_iter().find_map(|shell| manuals.of_builtin(program, shell)))
    .ok_or_else(|| Error::failed(format!("there is no manual for `{program}` on this machine")))?;
    for length in 2..=words.len() {
        manual =
            manuals.of_subcommand(&words[..length], path.as_deref(), &manual).unwrap_or(manual);
    }
    let page = &manual.page;
    let found = query.filter(|query| !query.trim().is_empty()).map(|query| page.search(query));
    let text = match found {
        Some(found) if !found.is_empty() => format!("{}\n{}", page.title, found.join("\n\n")),
        Some(_) => format!("Nothing matches the query. {}", page.digest("", RESULT_LIMIT)),
        None => page.digest("", RESULT_LIMIT),
    };
    Ok(clip::to_bytes(&text, RESULT_LIMIT).into_owned())
}
