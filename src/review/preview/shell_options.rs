//! How the user's own shell, which runs a command from Ctrl-G, differs from the bare one of a preview.
//!
//! Its options are handed on to the overlay. Whatever cannot be handed on becomes a gap.

use std::env;

use super::Gap;
use crate::config::OPTIONS_VARIABLE;
use crate::shell::{Definition, Definitions};
use crate::syntax::{Dialect, Invocation, Script, quote};
use crate::text::lists;

/// A name, whether it is on in a bare shell, and the unquoted texts whose meaning it changes.
type ShellOption = (&'static str, bool, &'static str);

const WILD: &str = "* ? [";
const BASH_SHOPT: &[ShellOption] = &[
    ("dotglob", false, WILD),
    ("extglob", false, "("),
    ("failglob", false, WILD),
    ("globasciiranges", true, "["),
    ("globskipdots", true, ".* .? .["),
    ("globstar", false, "**"),
    ("nocaseglob", false, WILD),
    ("nocasematch", false, ""),
    ("nullglob", false, WILD),
];
const BASH_SET: &[ShellOption] =
    &[("braceexpand", true, "{"), ("noclobber", false, ""), ("noglob", false, WILD)];
const ZSH: &[ShellOption] = &[
    ("bareglobqual", true, "("),
    ("braceccl", false, "{"),
    ("caseglob", true, WILD),
    ("casepaths", false, WILD),
    ("clobber", true, ""),
    ("cshnullglob", false, WILD),
    ("extendedglob", false, "^ # ~"),
    ("glob", true, WILD),
    ("globdots", false, WILD),
    ("globstarshort", false, "**"),
    ("globsubst", false, "$"),
    ("ignorebraces", false, "{"),
    ("kshglob", false, "("),
    ("markdirs", false, WILD),
    ("nomatch", true, ""),
    ("nullglob", false, WILD),
    ("numericglobsort", false, WILD),
    ("rcexpandparam", false, "$"),
    ("shwordsplit", false, "$"),
];
/// An alias that adds only these makes a program ask or tell more, and change no more.
const HARMLESS_FLAGS: &str = "-i -I -v -iv -vi -Iv -vI --interactive --verbose --preserve-root \
    --color --color=auto --color=tty --colour=auto";

/// The default is a bare shell.
#[derive(Default)]
pub struct ShellOptions {
    dialect: Dialect,
    /// The options that are not as in a bare shell.
    changed: Vec<ShellOption>,
    /// The shell is given them with `-o`, and not by commands before the line.
    are_arguments: bool,
    /// bash's `GLOBIGNORE`, which also makes patterns match hidden files.
    ignored: String,
    definitions: Definitions,
}

impl ShellOptions {
    /// Those of the shell whose hook has started this process.
    pub fn of_the_caller(dialect: Dialect) -> Self {
        let told = env::var_os(OPTIONS_VARIABLE).unwrap_or_default();
        let definitions = Definitions::load(dialect);
        Self { definitions, ..Self::parse(&told.to_string_lossy(), dialect) }
    }

    /// bash tells the options that are on, joined by colons, then a space and `GLOBIGNORE`. zsh
    /// tells each option and `on` or `off`.
    fn parse(told: &str, dialect: Dialect) -> Self {
        let mut options = Self { dialect, ..Self::default() };
        match (dialect, told.split_once(' ')) {
            (Dialect::Bash, Some((on, ignored))) => {
                let differs =
                    |(name, usual, _): &&ShellOption| on.split(':').any(|it| it == *name) != *usual;
                options.changed.extend(BASH_SHOPT.iter().chain(BASH_SET).filter(differs));
                options.ignored = ignored.to_owned();
            }
            (Dialect::Zsh, Some(_)) => {
                let words: Vec<_> = told.split(' ').collect();
                let differs = |(name, usual, _): &&ShellOption| {
                    words.chunks(2).any(|pair| pair == [*name, if *usual { "off" } else { "on" }])
                };
                options.changed.extend(ZSH.iter().filter(differs));
                options.are_arguments = true;
            }
            _ => {}
        }
        options
    }

    /// The arguments with which a bare shell runs `line` under these options.
    pub fn arguments(&self, line: &str) -> Vec<String> {
        let (mut arguments, mut prelude) = (Vec::new(), String::new());
        if !self.ignored.is_empty() {
            prelude += &format!("GLOBIGNORE={}\n", quote(&self.ignored));
        }
        for option @ (name, usual, _) in &self.changed {
            if self.are_arguments {
                arguments.extend([if *usual { "+o" } else { "-o" }, name].map(String::from));
            } else {
                // An older bash lacks some, and would not start if they were arguments.
                let switch = if *usual { "-u" } else { "-s" };
                let family = if BASH_SET.contains(option) { "o" } else { "" };
                prelude += &format!("shopt {switch}{family} {name} 2>/dev/null\n");
            }
        }
        arguments.extend(["-c".into(), format!("{prelude} {line}")]);
        arguments
    }

    /// The options that bear on the command's words, which an estimate reads as a bare shell does.
    pub fn unheeded(&self, script: &Script) -> Vec<Gap> {
        let words: Vec<_> = super::variables::words(script).map(|it| bare(&it.written)).collect();
        let ignores = (!self.ignored.is_empty()).then_some(("GLOBIGNORE", false, WILD));
        let bears = |(.., signs): &ShellOption| {
            signs.split_whitespace().any(|sign| words.iter().any(|word| word.contains(sign)))
        };
        let options = self.changed.iter().copied().chain(ignores).filter(bears);
        options.map(|(name, ..)| Gap::ShellOption(name.to_owned())).collect()
    }

    /// The aliases and functions that will run in the place of the command's programs.
    pub fn shadows(&self, script: &Script) -> impl Iterator<Item = Gap> {
        let calls = script.invocations.iter().filter(|call| self.is_shadowed(call));
        calls.map(|call| Gap::Shadowed(call.program().to_owned()))
    }

    fn is_shadowed(&self, call: &Invocation) -> bool {
        // What another program starts is out of the shell's hands.
        let is_the_shells = call.via.iter().all(|via| lists("time eval noglob nocorrect", via));
        let Some(word) = call.words.first().filter(|_| is_the_shells) else { return false };
        match self.definitions.get(&word.text) {
            Some(Definition::Alias(value) | Definition::GlobalAlias(value)) => {
                // Quoting a name passes its alias by.
                !is_harmless_alias(&word.text, value) && word.written == word.text
            }
            Some(Definition::Function(_)) => {
                !self.dialect.language().own_wrappers.contains(&word.text.as_str())
            }
            None => false,
        }
    }
}

/// Whether it only makes its own program ask or tell more.
pub fn is_harmless_alias(name: &str, value: &str) -> bool {
    let mut words = value.split_whitespace().skip_while(|it| lists("nocorrect command", it));
    words.next() == Some(name)
        && words.all(|flag| lists(HARMLESS_FLAGS, flag) && (flag.starts_with("--") || asks(name)))
}

/// Whether `-i` and `-v` mean "ask" and "tell" to it, as they do not to `sed` or `grep`.
fn asks(program: &str) -> bool {
    lists("rm mv cp ln mkdir rmdir chmod chown chgrp", program)
}

/// A word without what is in single quotes, a leading `~`, or all but `$` in double quotes.
fn bare(written: &str) -> String {
    let (mut kept, mut quote) = (String::new(), None);
    let mut chars = written.strip_prefix('~').unwrap_or(written).chars();
    while let Some(c) = chars.next() {
        match (c, quote) {
            _ if Some(c) == quote => quote = None,
            (_, Some('\'')) => {}
            ('\\', _) => _ = chars.next(),
            ('\'' | '"', None) => quote = Some(c),
            ('$', _) | (_, None) => kept.push(c),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_is_in_doubt_only_over_options_that_bear_on_its_words() {
        const USUAL: &str = "braceexpand:globasciiranges:globskipdots:extglob";
        for (dialect, told, line, expected) in [
            (Dialect::Bash, format!("{USUAL} "), "rm *.o", None),
            (Dialect::Bash, format!("{USUAL}:globstar "), "rm *.o", None),
            (Dialect::Bash, format!("{USUAL}:globstar "), "rm **/*.o", Some("globstar")),
            (Dialect::Bash, format!("{USUAL}:dotglob "), "find -name '*.o' -delete", None),
            (Dialect::Bash, format!("{USUAL} *.c"), "rm *", Some("GLOBIGNORE")),
            (Dialect::Zsh, "extendedglob on glob on".into(), "rm ~/a*", None),
            (Dialect::Zsh, "extendedglob on glob on".into(), "rm ^a", Some("extendedglob")),
            (Dialect::Zsh, "globdots off caseglob off".into(), "rm a*", Some("caseglob")),
        ] {
            let gaps = ShellOptions::parse(&told, dialect).unheeded(&Script::parse(line, dialect));
            let expected = expected.map(|name| Gap::ShellOption(name.into()));
            assert_eq!(gaps, Vec::from_iter(expected), "{told}: {line}");
        }
    }
}
