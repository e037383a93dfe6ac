//! Putting values into a command, quoted for wherever each stands, in bash, zsh and fish alike.

use super::phrasing::slot_at;
use super::value::{Type, Value};
use crate::syntax::quote;
use crate::text::lists;

/// The names of whatever looks like a slot.
pub fn names(template: &str) -> impl Iterator<Item = &str> {
    slots(template).map(|(name, _)| name)
}

/// The name and the form of whatever looks like a slot.
pub fn slots(template: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_variable = |at: &usize| {
        let is_gits = |(name, ..): (&str, &str, usize)| {
            lists("upstream u push", name) || name.parse::<u32>().is_ok()
        };
        template[..*at].ends_with(['$', '%'])
            || (template[..*at].ends_with('@') && slot_at(&template[*at..]).is_some_and(is_gits))
    };
    memchr::memchr_iter(b'{', template.as_bytes())
        .filter(move |at| !is_variable(at))
        .filter_map(|at| slot_at(&template[at..]).map(|(name, form, _)| (name, form)))
}

/// `None` if a value cannot take the form that is asked of it. Other braces stay as they are.
pub fn fill<'a>(template: &str, value_of: impl Fn(&str) -> Option<&'a Value>) -> Option<String> {
    // The quotes and substitutions that are open.
    let (mut command, mut open, mut rest) = (String::new(), Vec::new(), template);
    while let Some(c) = rest.chars().next() {
        let slot =
            slot_at(rest).and_then(|(name, form, length)| Some((value_of(name)?, form, length)));
        if let Some((value, form, length)) = slot.filter(|_| !command.ends_with('$')) {
            command += &quoted(&value.in_form(form)?, value.kind, open.last().copied());
            rest = &rest[length..];
            continue;
        }
        let mut length = c.len_utf8();
        match (open.last(), c) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') => _ = open.pop(),
            (Some('\''), _) => {}
            (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (Some('"'), '(') if command.ends_with('$') => open.push(c),
            (Some('"'), _) => {}
            (_, '\'' | '"' | '(') => open.push(c),
            _ => {}
        }
        command += &rest[..length];
        rest = &rest[length..];
    }
    Some(command)
}

fn quoted(text: &str, kind: Type, inside: Option<char>) -> String {
    let whole = quote(text);
    match (inside, text.strip_prefix("~/").or((text == "~").then_some(""))) {
        (Some('\''), _) => whole
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
            .unwrap_or(text)
            .to_owned(),
        (Some('"'), _) if text.contains(['"', '$', '`', '\\', '!']) => format!("\"{whole}\""),
        (Some('"'), _) => text.to_owned(),
        (_, Some("")) if kind.is_path() => text.to_owned(),
        (_, Some(below)) if kind.is_path() => {
            format!("~/{}", quote(below))
        }
        _ if kind != Type::Text
            && text.chars().all(|c| c.is_alphanumeric() || "_-./:@+,".contains(c)) =>
        {
            text.to_owned()
        }
        _ => whole,
    }
}
