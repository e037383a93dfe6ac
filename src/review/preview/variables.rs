//! The variables that a command reads and a preview lacks. The user's shell may have them unexported,
//! and then the real command works on other files.

use crate::syntax::{Script, Word};
use crate::text::{is_name_char, lists};

/// A shell gives these a value itself.
const OWN: &str = "PWD OLDPWD IFS UID EUID PPID HOSTNAME OSTYPE RANDOM SECONDS LINENO REPLY OPTARG \
    OPTIND BASH_REMATCH BASHPID PIPESTATUS MATCH match argv status pipestatus fish_pid";

/// Every word that the shell expands.
pub fn words(script: &Script) -> impl Iterator<Item = &Word> {
    let arguments = script.invocations.iter().flat_map(|call| &call.words);
    let values = script.bindings.iter().flat_map(|binding| &binding.values);
    arguments.chain(values).chain(script.written.iter().map(|file| &file.target))
}

pub fn unset<'a>(line: &'a str, script: &'a Script) -> impl Iterator<Item = &'a str> {
    let words = words(script);
    words.filter(|word| word.expands).flat_map(|word| read_in(&word.written)).filter(move |name| {
        // `$_` is the last argument of the line before, whatever the environment says.
        let is_unknown = *name == "_" || std::env::var_os(name).is_none();
        is_unknown && !lists(OWN, name) && !may_be_set_in(line, name)
    })
}

/// Whether the script may give a variable another value than the environment has, short of an assignment.
pub fn may_be_set_by_a_call(script: &Script, name: &str) -> bool {
    script.invocations.iter().any(|call| {
        let sets = "read set export declare typeset local unset mapfile readarray getopts printf";
        let names_it = || call.argument_texts().any(|it| it.split('=').next() == Some(name));
        lists("source . eval", call.program()) || (lists(sets, call.program()) && names_it())
    })
}

/// The names after each `$` that is neither escaped nor in single quotes.
fn read_in(word: &str) -> Vec<&str> {
    let (mut names, mut quote, mut chars) = (Vec::new(), None, word.char_indices());
    while let Some((at, c)) = chars.next() {
        match (c, quote) {
            _ if Some(c) == quote => quote = None,
            (_, Some('\'')) => {}
            ('\'' | '"', None) => quote = Some(c),
            ('\\', _) => _ = chars.next(),
            ('$', _) => {
                let name =
                    word[at + 1..].trim_start_matches('{').split(|c| !is_name_char(c)).next();
                names.extend(
                    name.filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_')),
                );
            }
            _ => {}
        }
    }
    names
}

/// Whether the name also stands bare, as it does after `read`, `for` or `set` and before `=`.
fn may_be_set_in(line: &str, name: &str) -> bool {
    let tokens = line.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c));
    tokens.map(|token| token.split(['=', '+', '[']).next()).any(|token| token == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Dialect;

    #[test]
    fn only_a_variable_from_outside_the_command_and_the_environment_is_unset() {
        for (line, expected) in [
            ("rm -rf \"$no_dir\"/* >${no_log}.txt", &["no_dir", "no_log"][..]),
            ("for f in $no_names; do rm \"$f\"; done", &["no_names"]),
            ("x=1; ls | while read -r f; do mv \"$f\" $x$RANDOM$1; done", &[]),
            ("sed -i '$d;'\"s/a/\\$b$PATH/\" f", &[]),
            ("cat >f <<'E'\n$no_text\nE", &[]),
        ] {
            let script = Script::parse(line, Dialect::Bash);
            assert_eq!(Vec::from_iter(unset(line, &script)), expected, "{line}");
        }
    }
}
