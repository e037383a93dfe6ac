//! What a model writes where it does not know a value. The user is asked, since it must never be run.

use std::sync::LazyLock;

use regex::Regex;
use rust_i18n::t;

use super::Copilot;
use crate::error::{Error, Result};
use crate::offline::recipes::{Type, fill};
use crate::text::lists;

/// Between quotes, any other word in angle brackets may well be markup.
const USUAL: &str = "name id file filename path folder directory dir url host hostname user username password token key \
    message branch pod container image namespace port pattern value tag service pid ip version commit remote package email";

static SHAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let shapes = [
        r"<\p{L}[\w.-]*(?: \w[\w-]*){0,3}>",
        r"(?:~|\.)?/?\bpath/to(?:/[\w.-]+)*",
        r"\b(?i:your)[_-][\w.-]*\w",
        r"\{(?:path|file|filename|folder|directory|dir|name|url|host|port|number|text|pattern)\}",
    ];
    Regex::new(&shapes.join("|")).ok()
});

/// Each one, once. What the user has written themselves is meant as it stands.
fn of<'a>(command: &'a str, request: &str) -> Vec<&'a str> {
    let may_hold_one = command.contains(['<', '{'])
        || command.contains("path/to")
        || command.to_lowercase().contains("your");
    let mut found = Vec::new();
    for shape in may_hold_one
        .then(|| SHAPES.as_ref())
        .flatten()
        .into_iter()
        .flat_map(|it| it.find_iter(command))
    {
        let (text, before) = (shape.as_str(), &command[..shape.start()]);
        let name = text.trim_matches(['<', '>', '{', '}']).to_lowercase();
        let is_quoted = ['\'', '"'].iter().any(|quote| before.matches(*quote).count() % 2 == 1)
            || before.contains("<<");
        let is_one = match text.chars().next() {
            Some('<') => {
                !is_quoted
                    || (name.split([' ', '-', '_']).any(|it| lists(USUAL, it) || it == "your")
                        && !command.contains("</"))
            }
            Some('{') => !is_quoted && !before.ends_with(['$', '%']),
            _ => !before.ends_with(['$', '{']) || std::env::var_os(text).is_none(),
        };
        if is_one
            && !request.contains(text)
            && !found.contains(&text)
            && !std::path::Path::new(text).exists()
        {
            found.push(text);
        }
    }
    found
}

impl Copilot<'_> {
    pub(super) fn filled_in(&mut self, command: &str, request: &str) -> Result<String> {
        let (mut form, mut values) = (command.to_owned(), Vec::new());
        let mut holes = of(command, request);
        for hole in &holes {
            let value = loop {
                let typed = self
                    .may_ask()
                    .then(|| self.frontend.ask_value(&format!("{hole}: ")))
                    .transpose()?
                    .flatten();
                let typed = typed.ok_or_else(|| {
                    Error::failed(t!(
                        "the model's command has `%{hole}` in the place of a value: %{command}",
                        hole = hole,
                        command = command
                    ))
                    .hint(t!("Say it again with that value in it."))
                })?;
                match Type::Path.accept(&typed, true).or_else(|| Type::Text.accept(&typed, true)) {
                    Some(value) => break value,
                    None => self.frontend.notice(&t!("A value cannot start with a dash.")),
                }
            };
            values.push((*hole, value));
            self.was_completed = true;
        }
        // One may be the start of another.
        holes.sort_by_key(|hole| usize::MAX - hole.len());
        let slot =
            |hole: &str| format!("hole{}", holes.iter().position(|it| *it == hole).unwrap_or(0));
        for hole in &holes {
            form = form
                .replace(&format!("${hole}"), hole)
                .replace(hole, &format!("{{{}}}", slot(hole)));
        }
        let value_of =
            |name: &str| values.iter().find(|(hole, _)| slot(hole) == name).map(|(_, value)| value);
        Ok(fill(&form, value_of).unwrap_or(command.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_told_from_redirections_and_markup() {
        for (command, expected) in [
            ("kubectl logs <pod-name> -n <ns> <pod-name>", "<pod-name> <ns>"),
            ("cp /path/to/a.txt path/to/b", "/path/to/a.txt path/to/b"),
            ("curl -H 'Authorization: Bearer YOUR_TOKEN' <地址>", "YOUR_TOKEN <地址>"),
            ("git commit -m \"<commit message>\"; cat {file}", "<commit message> {file}"),
            ("sort <a >b; grep '<div>' a; sed 's/<name>a</name>//' f; echo ${name} '{file}'", ""),
            ("grep '<user>' a", ""),
        ] {
            assert_eq!(of(command, "find <user> in a").join(" "), expected, "{command}");
        }
    }
}
