//! Builtins of bash, zsh and fish that can set a variable, or evaluate an argument as code.

use super::{arguments, is_inert_variable};
use crate::syntax::{Dialect, Invocation, Script, Word};
use crate::text::{is_name_char, lists};

const COMPARISONS: &str = "= == != -eq -ne -lt -le -gt -ge -nt -ot -ef";

/// The verdict on one of these builtins, or `None` for any other program.
pub fn only_reads(call: &Invocation, script: &Script) -> Option<bool> {
    let (words, dialect) = (call.argument_words(), call.dialect);
    Some(match call.program() {
        "test" | "[" => test(words, script, dialect),
        // The parser has marked the script incomplete if this one evaluates anything.
        "[[" => true,
        "printf" => printf(words, dialect),
        "print" => print(words, script),
        "read" => read(words),
        "set" if !dialect.language().is_bourne => fish_set(words),
        "set" => words.iter().all(|word| has_only(word, "euxo") || word.text == "pipefail"),
        "export" | "local" | "declare" | "typeset" => declares(words),
        // A named group sets the variable of that name.
        "string" => !words
            .iter()
            .any(|word| ["(?<", "(?P<", "(?'"].iter().any(|group| word.text.contains(group))),
        // zsh evaluates the argument of these as arithmetic.
        "exit" | "return" | "break" | "continue" => words.iter().all(is_number),
        "history" => history(words, dialect),
        _ => return None,
    })
}

fn is_number(word: &Word) -> bool {
    word.text.parse::<i64>().is_ok()
}

/// Whether it is a cluster of these option letters and no others.
fn has_only(word: &Word, letters: &str) -> bool {
    let cluster = word.text.strip_prefix('-').filter(|cluster| !cluster.is_empty());
    word.is_literal() && cluster.is_some_and(|cluster| cluster.chars().all(|c| letters.contains(c)))
}

fn is_own_name(word: &Word) -> bool {
    word.is_literal() && is_inert_variable(&word.text)
}

/// `test -v 'a[$(cmd)]'` evaluates the subscript.
fn test(words: &[Word], script: &Script, dialect: Dialect) -> bool {
    let is_one_word = |word: &Word| {
        !word.expands
            || !dialect.language().splits_in_tests
            || arguments::is_quoted(word)
            || arguments::holds_only_names(word, script)
    };
    // A value is safe only after an operator that takes it, or before a comparison.
    let is_operand = |at: usize| {
        let follows = |word: &Word| word.is_literal() && !lists("! -a -o (", &word.text);
        words[..at].last().is_some_and(follows)
            || words
                .get(at + 1)
                .is_none_or(|next| next.text == "]" || lists(COMPARISONS, &next.text))
    };
    let is_safe = |(at, word): (usize, &Word)| {
        word.text != "-v" && is_one_word(word) && (!word.expands || is_operand(at))
    };
    words.iter().enumerate().all(is_safe)
}

fn printf(words: &[Word], dialect: Dialect) -> bool {
    let ends_options = words.first().is_some_and(|first| first.text == "--");
    let Some((format, values)) = words[usize::from(ends_options)..].split_first() else {
        return true;
    };
    let without_percents = format.text.replace("%%", "");
    let conversions: String = (without_percents.split('%').skip(1))
        .filter_map(|spec| {
            spec.chars().find(|c| *c == '*' || (c.is_alphabetic() && !"hjlLtz".contains(*c)))
        })
        .collect();
    // `%n` sets a variable, and zsh evaluates what it is to print as a number.
    let evaluates = dialect.language().printf_evaluates
        && conversions.contains(|c| !"sbq".contains(c))
        && !values.iter().all(is_number);
    format.is_literal()
        && (ends_options || !format.text.starts_with('-'))
        && !conversions.contains('n')
        && !evaluates
}

/// zsh's `print` has options that set variables, add to the history and expand prompts.
fn print(words: &[Word], script: &Script) -> bool {
    match words.iter().find(|word| !has_only(word, "rlnNcaoOiD")) {
        Some(first) => {
            lists("- --", &first.text)
                || is_shell_fact(first)
                || arguments::stays_an_operand(first, script)
        }
        None => true,
    }
}

/// A count, or a variable that only the shell and the user's own files set.
fn is_shell_fact(word: &Word) -> bool {
    let name = word.written.trim_matches(['"', '$', '{', '}']);
    let known = "path fpath PATH SHELL TERM EDITOR HOST OSTYPE HISTFILE ZSH_VERSION";
    word.expands
        && (lists(known, name)
            || name.strip_prefix('#').is_some_and(|n| n.chars().all(is_name_char)))
}

fn read(words: &[Word]) -> bool {
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let is_harmless = if has_only(word, "rd") && word.text.ends_with('d') {
            words.next().is_some_and(|delimiter| delimiter.text.len() <= 1 && !delimiter.globs)
        } else {
            lists("-r -a -ra -A -rA -l -z -lz -la --local --line --null", &word.text)
                || is_own_name(word)
        };
        if !is_harmless {
            return false;
        }
    }
    true
}

/// Without a scope, `set` keeps a universal variable universal. Those are fish's own, or upper case.
fn fish_set(words: &[Word]) -> bool {
    let is_option = |word: &&Word| word.text.starts_with('-');
    let options: Vec<_> = words.iter().take_while(is_option).collect();
    let only_asks =
        |word: &&Word| has_only(word, "qSn") || lists("--query --show --names", &word.text);
    let is_scope =
        |word: &&Word| has_only(word, "lgfxa") || lists("--local --global --export", &word.text);
    match words.get(options.len()) {
        _ if !options.is_empty() && options.iter().all(only_asks) => {
            words.get(options.len()).is_none_or(Word::is_literal)
        }
        name => options.iter().all(is_scope) && name.is_none_or(is_own_name),
    }
}

/// An option such as `-i` or `-n` would make later assignments evaluate, or land elsewhere.
fn declares(words: &[Word]) -> bool {
    match words {
        [first, names @ ..] if has_only(first, "pfF") => {
            names.iter().all(|name| name.text.chars().all(is_name_char))
        }
        _ => words.iter().all(|word| {
            is_inert_variable(word.text.split('=').next().unwrap_or_default())
                && !word.text.contains("=(")
        }),
    }
}

fn history(words: &[Word], dialect: Dialect) -> bool {
    match words {
        [verb, rest @ ..] if !dialect.language().is_bourne && verb.text == "search" => {
            let is_filter =
                |word: &Word| lists("--contains --prefix --max --show-time", &word.text);
            rest.iter()
                .all(|word| word.is_literal() && (!word.text.starts_with('-') || is_filter(word)))
        }
        // These are zsh's ways to show the time, and an error in bash and fish.
        _ => words.iter().all(|word| is_number(word) || has_only(word, "iEfD")),
    }
}
