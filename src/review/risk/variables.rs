//! What a command line itself says about the values of its variables.

use crate::programs::Kind;
use crate::syntax::{Script, Word};
use crate::text::is_name_char;

/// Splits `a${name}b` or `a$name/b` around its first expansion, if that is a plain variable.
pub fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('$')?;
    let (name, after) = match rest.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => rest.split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())),
    };
    (!name.is_empty() && name.chars().all(is_name_char)).then_some((before, name, after))
}

/// The names that `text` expands, in whatever form.
pub fn mentioned(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    starts.filter_map(|rest| rest.split(|c| !is_name_char(c)).next())
}

/// Every value that an assignment, a loop or fish's `set` is known to give to `name`.
pub fn values<'a>(name: &'a str, script: &'a Script) -> impl Iterator<Item = &'a Word> {
    let bindings = script.bindings.iter().filter(move |binding| binding.name == name);
    let set_in_fish = script.invocations.iter().filter(|call| call.program() == "set");
    let set_in_fish = set_in_fish.filter_map(move |call| {
        let (set, values) = call.words[call.of_kind(Kind::Operand).next()?.word..].split_first()?;
        (set.text == name).then_some(values)
    });
    bindings.flat_map(|binding| &binding.values).chain(set_in_fish.flatten())
}

/// Whether one of `builtins`, such as `read`, is given `name` to set.
pub fn is_set_by(builtins: &[&str], name: &str, script: &Script) -> bool {
    let mut calls = script.invocations.iter();
    let names_it = |text: &str| text.split(['=', '+']).next() == Some(name);
    calls.any(|call| builtins.contains(&call.program()) && call.argument_texts().any(names_it))
}
