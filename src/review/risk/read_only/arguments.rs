//! Whether an argument whose value is not written out could turn into an option.

use crate::review::risk::variables;
use crate::syntax::{Script, Word};
use crate::text::wildcard::fits_any;
use crate::text::{is_name_char, lists};

/// Variables from the environment that are taken to hold a name. The line cannot have set them.
const NAMING_VARIABLES: &str =
    "HOME|PWD|OLDPWD|USER|LOGNAME|TMPDIR|XDG_*_HOME|f|d|*file|*dir|*FILE|*DIR|log|LOG";
const NAMING_SUBSTITUTIONS: [&str; 2] = ["$(pwd)", "$(whoami)"];
/// Variables defined by variables, as in `a=x; b=$a/y`.
const MAX_DEPTH: usize = 2;
const MAX_VALUES: usize = 32;

/// Whether it stays one word whatever it expands to.
pub fn is_quoted(word: &Word) -> bool {
    let quoted =
        word.written.split_once('"').filter(|(before, _)| !before.contains(['$', '`', '\'', '\\']));
    let inside = quoted.and_then(|(_, rest)| rest.strip_suffix('"'));
    // `"$@"`, `"${a[@]}"` and zsh's `"${(f)a}"` and `"$=a"` make several words all the same.
    let splits = |inside: &str| {
        inside.contains(['"', '@'])
            || ["${(", "$=", "${=", "$^", "${^"].iter().any(|mark| inside.contains(mark))
    };
    !word.globs && inside.is_some_and(|inside| !splits(inside))
}

/// Whether every word that `word` may become is an operand.
pub fn stays_an_operand(word: &Word, script: &Script) -> bool {
    let starts_as_a_name =
        word.text.starts_with(|c: char| c.is_alphanumeric() || "./+=".contains(c));
    (starts_as_a_name && is_quoted(word)) || holds_only_names(word, script)
}

/// Whether each of its expansions is known to give the name of a file or a user.
pub fn holds_only_names(word: &Word, script: &Script) -> bool {
    is_name(word, script, MAX_DEPTH)
}

fn is_name(word: &Word, script: &Script, depth_left: usize) -> bool {
    if is_reshaped(word, script) {
        return false;
    }
    let mut text = word.text.clone();
    if word.expands {
        // With its own separators, a line could split any value into options.
        if script.bindings.iter().any(|binding| binding.name == "IFS") {
            return false;
        }
        text = NAMING_SUBSTITUTIONS.iter().fold(text, |text, known| text.replace(known, "/"));
        let mut literal = String::new();
        let mut rest = text.as_str();
        while let Some((before, name, after)) = variables::split(rest) {
            // zsh reads `$f[2,3]` and `$f:t` as parts of a value.
            if after.starts_with(['[', ':']) || !holds_names(name, script, depth_left) {
                return false;
            }
            literal.push_str(before);
            // A variable may be empty, so what follows it must not start an option either.
            rest = after;
        }
        literal.push_str(rest);
        if literal.contains(['$', '`', '(']) {
            return false;
        }
        text = literal;
    }
    !(text.starts_with('-') || (word.globs && may_match_an_option(&text)))
}

/// zsh can cut a value or a match, or put words before it. Only the written word shows that.
fn is_reshaped(word: &Word, script: &Script) -> bool {
    let has_dash =
        |name: &str| variables::values(name, script).any(|value| value.text.contains('-'));
    let keeps_a_name = |expansion: &str| {
        let mut parts = expansion.split('}').next().unwrap_or_default().split(':');
        let name = parts.next().unwrap_or_default();
        name.chars().all(is_name_char)
            && parts.all(|modifier| lists("t r e h a A u l", modifier) && !has_dash(name))
    };
    let qualifiers = word.written.split_once('(').filter(|_| word.globs);
    qualifiers.is_some_and(|(_, inside)| inside.contains([':', 'P']))
        || (word.expands && !word.written.split("${").skip(1).all(keeps_a_name))
}

/// A bare `*` picks up a file named `-o`. A pattern with a part of a name in it is let through.
fn may_match_an_option(pattern: &str) -> bool {
    (pattern.starts_with(['?', '[', '{', '(']) && pattern != "{}")
        || (pattern.starts_with('*') && pattern.chars().all(|c| "*?".contains(c)))
}

fn holds_names(name: &str, script: &Script, depth_left: usize) -> bool {
    if variables::is_set_by(&["read", "set", "export", "local", "declare", "typeset"], name, script)
    {
        return false;
    }
    let mut bindings = script.bindings.iter().filter(|binding| binding.name == name).peekable();
    if bindings.peek().is_none() {
        return fits_any(NAMING_VARIABLES, name);
    }
    let is_plain_name = |value: &Word| {
        // Unquoted, a value is split at spaces and matched against files.
        let as_used = Word { globs: true, ..value.clone() };
        !value.text.contains(char::is_whitespace) && is_name(&as_used, script, depth_left - 1)
    };
    depth_left > 0
        && variables::values(name, script).count() <= MAX_VALUES
        && bindings
            .all(|binding| !binding.values.is_empty() && binding.values.iter().all(is_plain_name))
}
