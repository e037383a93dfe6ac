//! What operands are for, by the usage line that they fit.

use super::{Described, ManualPages, values};
use crate::programs::{Argument, Call, Kind, Role};
use crate::syntax::Word;
use crate::text::lists;

/// Programs, a word, and what it does there.
const PUNCTUATION: &[(&str, &str, &str)] = &[
    ("find [ [[ test", "(", "Opens a group of tests"),
    ("find [ [[ test", ")", "Closes the group"),
    ("find [ [[ test", "!", "Not: reverses the next test"),
    ("find", ";", "Ends the command, which runs once for each file"),
    ("find", "+", "Ends the command, which gets many files at once"),
    ("find", ",", "Evaluates both sides, and takes the result of the second"),
    ("[ [[", "] ]]", "Ends the test"),
    ("[ test", "= ==", "True if the two texts are the same"),
    ("[[", "= ==", "True if the text matches the pattern on the right"),
    ("[ [[ test", "!=", "True if the two sides differ"),
    ("[[", "=~", "True if the text matches the regular expression on the right"),
    ("[[", "&&", "True if both tests are"),
    ("[[", "||", "True if either test is"),
    ("[[", "< >", "Compares two texts by their sorting order"),
];

/// Programs, and what their first operand is unless it is a file.
const LEADING: &[(&str, &str)] = &[
    ("grep zgrep rg git-grep", "The pattern to search for"),
    ("sed", "The script that sed applies to each line"),
    ("awk", "The awk program, which runs for each line"),
    ("jq", "The filter to apply to the JSON"),
    ("chown", "The new owner, and after any colon the new group"),
    ("printf", "The format"),
    ("timeout", "How long the command may run, in seconds unless a unit follows"),
];

pub fn punctuation(program: &str, argument: &Argument) -> Option<&'static str> {
    let found = PUNCTUATION
        .iter()
        .find(|(programs, words, _)| lists(programs, program) && lists(words, &argument.text));
    let ends_options = argument.kind == Kind::Mark && argument.text == "--";
    found
        .map(|(.., meaning)| *meaning)
        .or(ends_options.then_some("Ends the options: what follows is taken as it stands"))
}

/// Gives a meaning to each operand that can have one. `operands` index into `arguments`.
pub fn describe(
    pages: &ManualPages<'_>,
    call: &Call,
    operands: &[(usize, &Word)],
    arguments: &mut [Described],
) {
    let options = arguments.iter().filter(|argument| argument.kind == Kind::Option);
    let options: Vec<_> = options.map(|option| option.text.clone()).collect();
    let leading = LEADING.iter().find(|(programs, _)| pages.is_among(programs));
    let has_leading = call.of_kind(Kind::Operand).next().is_some_and(|it| it.role == Role::Text);
    // git tells its forms apart by what each operand turns out to be.
    let usages = pages
        .innermost()
        .filter(|_| !pages.is_among("git"))
        .into_iter()
        .flat_map(|page| page.synopsis());
    let fitting =
        usages.filter_map(|usage| placeholders(&usage, &pages.words, &options, operands.len()));
    let names = fitting
        .min_by_key(|(required_options, _)| usize::MAX - required_options)
        .map(|(_, names)| names);
    for (position, (at, word)) in operands.iter().enumerate() {
        let text = word.text.as_str();
        let is = |programs| pages.is_among(programs);
        let special = match leading {
            Some((_, meaning)) if has_leading && position == 0 => Some((*meaning).to_owned()),
            Some(_) if is("printf") => Some("A value for the format".to_owned()),
            Some(_) if !is("chown") => Some("A file to read".to_owned()),
            _ if is("chmod") && position == 0 => {
                values::mode(text).map(|mode| format!("The mode: {mode}"))
            }
            _ if is("date") && text.starts_with('+') => values::directives(pages, text),
            _ if is("find") => Some("A place to search from".to_owned()),
            _ if is("dd") => text.split_once('=').and_then(|(key, _)| {
                pages.tagged(|tag| tag.split('=').next() == Some(key))?.meaning
            }),
            _ if is("echo print") => Some("Text to print".to_owned()),
            _ if text == "-" && !is("cd su git") => {
                Some("Standard input or output, in place of a file".to_owned())
            }
            _ => None,
        };
        let by_usage = names
            .as_ref()
            .and_then(|names| names.get(position))
            .map(|name| format!("The {name} operand"));
        arguments[*at].meaning = special.or(by_usage);
    }
}

struct Placeholder {
    name: String,
    is_optional: bool,
    repeats: bool,
}

/// The name of each of `count` operands if the usage line fits, and how many options it demands.
fn placeholders(
    usage: &str,
    words: &[String],
    options: &[String],
    count: usize,
) -> Option<(usize, Vec<String>)> {
    let mut items = top_level_items(usage).into_iter().peekable();
    let mut named = 0;
    while items.next_if(|item| words.iter().any(|word| word == item)).is_some() {
        named += 1;
    }
    let (mut demanded, mut slots) = (0, Vec::<Placeholder>::new());
    while let Some(item) = items.next() {
        let name = item.trim_matches(|c: char| !c.is_alphanumeric() && c != '-');
        let repeats = item.contains("...") || item.contains(". . .");
        if item.starts_with('-') {
            demanded += 1;
            options.iter().find(|option| *option == item)?;
            items.next_if(|value| !value.starts_with(['[', '-']));
        } else if name.is_empty() {
            slots.last_mut().into_iter().for_each(|last| last.repeats |= repeats);
        } else if !name.starts_with('-') && !name.to_lowercase().starts_with("opt") {
            // Alternatives and nested parts are beyond a guess.
            let is_simple = name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            is_simple.then(|| {
                slots.push(Placeholder {
                    name: name.to_owned(),
                    is_optional: item.starts_with('['),
                    repeats,
                })
            })?;
        }
    }
    let mut spare = count.checked_sub(slots.iter().filter(|slot| !slot.is_optional).count())?;
    // Of two optional operands, nothing says which one was given.
    let is_ambiguous = spare > 0 && slots.iter().filter(|slot| slot.is_optional).count() > 1;
    let mut names = Vec::new();
    for slot in &slots {
        let extra = if slot.repeats { spare } else { spare.min(usize::from(slot.is_optional)) };
        spare -= extra;
        names
            .extend(std::iter::repeat_n(slot.name.clone(), extra + usize::from(!slot.is_optional)));
    }
    (named > 0 && spare == 0 && !is_ambiguous).then_some((demanded, names))
}

/// Splits at the spaces that are outside brackets.
fn top_level_items(usage: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_gap = |c| {
        depth += i32::from("[{(<".contains(c)) - i32::from("]})>".contains(c));
        c == ' ' && depth <= 0
    };
    usage.split(is_gap).filter(|item| !item.is_empty()).collect()
}
