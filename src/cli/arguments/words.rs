//! Keeping the user's words literal. clap would take `-y` in `install jq with apt -y` for ours, so
//! the arguments are first put in the order: subcommand, options, `--`, words.

use std::ffi::OsString;

use clap::Command;

use crate::error::{Error, Result};
use crate::syntax::Dialect;
use crate::text::{self, lists};

const TAKE_WORDS: [&str; 8] =
    ["cmd", "ask", "context", "explain", "analyze", "check", "preview", "run"];

/// `arguments` excludes the program's name.
pub fn arrange(arguments: Vec<OsString>, definition: &Command) -> Result<Vec<OsString>> {
    let names = || definition.get_subcommands().map(Command::get_name);
    let is_subcommand = |word: &str| names().any(|name| name == word);
    let texts: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let (mut options, mut subcommand, mut at) = (Vec::new(), None, 0);
    let mut is_listing_tools = false;
    while let Some(text) = texts.get(at).filter(|text| *text != "--") {
        let length = option_length(text, definition);
        if length > 0 {
            options.extend(arguments.iter().skip(at).take(length).cloned());
            is_listing_tools = matches!(&**text, "-t" | "--tool");
        } else if subcommand.is_none() && is_subcommand(text) {
            subcommand = Some(&**text);
        } else if subcommand.is_none() && is_listing_tools && !text.contains(' ') {
            options.extend(["-t".into(), arguments[at].clone()]);
        } else if subcommand.is_some_and(|name| !TAKE_WORDS.contains(&name)) {
            options.push(arguments[at].clone());
        } else {
            break;
        }
        at += length.max(1);
    }
    let is_marked = texts.get(at).is_some_and(|text| text == "--");
    let start = (at + usize::from(is_marked)).min(texts.len());
    let mut words: Vec<&str> = texts[start..].iter().map(|text| &**text).collect();
    // In `check ls --json` the command is one word, while in `check ls -t x` it is all three.
    let is_one_command = || {
        matches!(subcommand, Some("check" | "preview")) && are_plainly_ours(&words[1..], definition)
    };
    if !is_marked
        && words
            .first()
            .is_some_and(|first| first.contains(char::is_whitespace) || is_one_command())
        && are_options(&words[1..], definition)
    {
        options.extend_from_slice(&arguments[start + 1..]);
        words.truncate(1);
    }
    if subcommand.is_none() && !words.is_empty() {
        if let ["help", topic @ ..] = words.as_slice()
            && topic.len() <= 1
            && topic.iter().all(|name| is_subcommand(name))
            && !is_marked
        {
            return Ok(words.into_iter().map(OsString::from).collect());
        }
        if options.iter().any(|option| {
            lists("-m --continue-message --continue-content", &option.to_string_lossy())
        }) {
            return Err(Error::usage(format!(
                "-m takes one argument, so `{}` is left over",
                words[0]
            ))
            .hint("Put the whole message in quotes."));
        }
        if !is_marked {
            refuse_slips(&words, names().collect(), definition)?;
        }
        subcommand = Some("ask");
    }
    let marker = (!words.is_empty()).then_some("--");
    let words = marker.into_iter().chain(words).map(OsString::from);
    Ok(subcommand.map(OsString::from).into_iter().chain(options).chain(words).collect())
}

fn all_options(definition: &Command) -> impl Iterator<Item = &clap::Arg> {
    definition.get_subcommands().flat_map(Command::get_arguments).chain(definition.get_arguments())
}

/// Any program may have a `-x`, so it takes a long option to tell.
fn are_plainly_ours(texts: &[&str], definition: &Command) -> bool {
    let is_ours = |text: &str| {
        let long = text.strip_prefix("--").and_then(|long| long.split('=').next());
        let short = text.strip_prefix('-').and_then(|letter| letter.parse().ok());
        all_options(definition).any(|option| {
            (long.is_some() && option.get_long() == long)
                || (short.is_some() && option.get_short() == short)
        })
    };
    let mut at = 0;
    let mut has_long = false;
    while let Some(text) = texts.get(at) {
        let length = option_length(text, definition);
        let lacks_value =
            length == 2 && texts.get(at + 1).is_none_or(|value| value.starts_with('-'));
        if !is_ours(text) || lacks_value {
            return false;
        }
        has_long |= text.starts_with("--");
        at += length.max(1);
    }
    has_long
}

/// How many arguments the option that starts here takes up, or 0 if this is no option.
fn option_length(text: &str, definition: &Command) -> usize {
    let name = text.split('=').next().unwrap_or(text);
    let valued = || all_options(definition).filter(|argument| argument.get_action().takes_values());
    let takes_value = |letter| valued().any(|argument| argument.get_short() == Some(letter));
    match (name.strip_prefix("--"), name.strip_prefix('-')) {
        (_, None | Some("")) => 0,
        // "-rf in rm, what is it" is a question, while -m"two words" is an option.
        (None, Some(letters)) if letters.contains(' ') && !letters.starts_with(takes_value) => 0,
        (Some(long), _) if long.contains(' ') => 0,
        (Some(long), _) => {
            let is_named = |argument: &clap::Arg| {
                argument.get_long() == Some(long)
                    || argument.get_all_aliases().is_some_and(|all| all.contains(&long))
            };
            1 + usize::from(name == text && valued().any(is_named))
        }
        (None, Some(letters)) => {
            1 + usize::from(name == text && letters.find(takes_value) == Some(letters.len() - 1))
        }
    }
}

fn are_options(texts: &[&str], definition: &Command) -> bool {
    let mut at = 0;
    while let Some(text) = texts.get(at) {
        match option_length(text, definition) {
            0 => return false,
            length => at += length,
        }
    }
    true
}

fn refuse_slips(words: &[&str], subcommands: Vec<&str>, definition: &Command) -> Result<()> {
    let first = words[0];
    let as_question = format!("To send these words to the model, use `xchat ask {first} …`.");
    let near = text::nearest(first, subcommands.into_iter().chain(["help"]));
    // In `eval "$(xchat inti bash)"`, a model's answer would be run.
    let names_a_shell = words.get(1).is_some_and(|word| Dialect::from_name(word).is_some());
    let rest = if names_a_shell && matches!(near, Some("init" | "completions")) { 2 } else { 1 };
    match near.filter(|_| are_options(&words[rest..], definition)) {
        Some(near) => {
            Err(Error::usage(format!("there is no `xchat {first}`; did you mean `xchat {near}`?"))
                .hint(as_question))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn arranged(line: &str) -> Result<String> {
        let arguments = arrange(
            shlex::split(line).unwrap().into_iter().map(OsString::from).collect(),
            &crate::cli::arguments::Cli::command(),
        )?;
        Ok(arguments
            .iter()
            .map(|argument| argument.to_str().unwrap())
            .collect::<Vec<_>>()
            .join("|"))
    }

    #[test]
    fn words_are_literal_from_the_first_one_on() {
        for (line, expected) in [
            ("cmd install jq with apt -y", "cmd|--|install|jq|with|apt|-y"),
            ("cmd 'install jq' -y --model m", "cmd|-y|--model|m|--|install jq"),
            ("cmd 'install jq' -y now", "cmd|--|install jq|-y|now"),
            ("check ls --shell zsh --json", "check|--shell|zsh|--json|--|ls"),
            ("check ls -t --json", "check|--|ls|-t|--json"),
            ("check ls --color", "check|--|ls|--color"),
            ("check ls -x c.xml --json", "check|-x|c.xml|--json|--|ls"),
            ("preview ls -x b", "preview|--|ls|-x|b"),
            ("explain --shell zsh jq --json", "explain|--shell|zsh|--|jq|--json"),
            ("cmd ls -y", "cmd|--|ls|-y"),
            ("--print -yp cmd cmd ask me", "cmd|--print|-yp|cmd|--|ask|me"),
            ("what is -x", "ask|--|what|is|-x"),
            ("'-rf in rm?'", "ask|--|-rf in rm?"),
            ("ask -- --help", "ask|--|--help"),
            ("help me sort", "ask|--|help|me|sort"),
            ("help cmd", "help|cmd"),
            ("-m ask --from-xml=f", "-m|ask|--from-xml=f"),
            ("-t grep glob -m hi", "-t|grep|-t|glob|-m|hi"),
            ("init bash --config c", "init|bash|--config|c"),
        ] {
            assert_eq!(arranged(line).unwrap(), expected);
        }
    }

    #[test]
    fn a_slip_of_a_subcommand_is_no_request() {
        for (line, meant) in [("contxt", "context"), ("cdm --print", "cmd"), ("inti bash", "init")]
        {
            assert!(
                arranged(line)
                    .unwrap_err()
                    .message
                    .contains(&format!("did you mean `xchat {meant}`"))
            );
        }
        assert_eq!(arranged("hello").unwrap(), "ask|--|hello");
        assert_eq!(arranged("task list").unwrap(), "ask|--|task|list");
    }
}
