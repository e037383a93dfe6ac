//! The patterns of `deny`, `ignore` and `risky_keywords`.
//!
//! A pattern's first word is a program, and its other words must follow in that order, with
//! anything between and after them. `*` stands for any text, and a final `$` allows nothing more.

use super::{Dialect, Invocation, Script};
use crate::programs::Kind;
use crate::text::wildcard::fits;

/// The first of `patterns` that matches `line` or a command anywhere in it.
pub fn first_match<'a>(patterns: &'a [String], line: &str, dialect: Dialect) -> Option<&'a str> {
    // Most lines name none of the programs, and need no parse to show it.
    let (unquoted, has_escapes) = (unquoted(line), line.contains('\\'));
    let mut has_byte = [false; 256];
    unquoted.bytes().for_each(|byte| has_byte[usize::from(byte)] = true);
    let might_match = |pattern: &&String| {
        let bytes = pattern.strip_prefix('^').unwrap_or(pattern).bytes();
        let start = bytes.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
        let start = start.map(|byte| byte.to_ascii_lowercase());
        has_escapes
            || (start.clone().all(|byte| has_byte[usize::from(byte)])
                && unquoted.contains(&String::from_iter(start.map(char::from))))
    };
    patterns.iter().find(might_match)?;
    first_match_in(patterns, line, &Script::parse(line, dialect))
}

/// The same, for a line that has been parsed.
pub fn first_match_in<'a>(patterns: &'a [String], line: &str, script: &Script) -> Option<&'a str> {
    let matches = |written: &&String| {
        let has =
            |stage: &str| script.invocations.iter().any(|call| Pattern::new(stage).matches(call));
        // Capitals, as in `DROP TABLE`, are words that some program is given.
        let is_given = written.split(' ').all(|word| word.chars().all(|c| c.is_ascii_uppercase()))
            && written.contains(' ')
            && unquoted(line).contains(&written.to_lowercase());
        Pattern::new(written).matches_text(line.trim()) || is_given || written.split(" | ").all(has)
    };
    patterns.iter().find(matches).map(String::as_str)
}

fn unquoted(line: &str) -> String {
    let mut lower = line.to_lowercase();
    lower.retain(|c| !matches!(c, '\'' | '"' | '\\' | '\n'));
    lower
}

/// Shell globs for the lines that plainly start with `pattern`: what a hook can test unaided.
pub fn line_globs(pattern: &str) -> Vec<String> {
    let Pattern { glob, is_closed } = Pattern::new(pattern);
    let longer = (!is_closed).then(|| format!("{glob} *"));
    [glob].into_iter().chain(longer).collect()
}

struct Pattern {
    glob: String,
    is_closed: bool,
}

impl Pattern {
    fn new(written: &str) -> Self {
        // People bring `^`, `.*` and `\s+` from regular expressions, and a dead `deny` rule is a hazard.
        let open = written.strip_suffix('$');
        let glob = open.unwrap_or(written).trim_start_matches('^').replace(".*", "*");
        Self { glob: glob.replace("\\s+", " ").replace("\\b", ""), is_closed: open.is_some() }
    }

    fn matches_text(&self, text: &str) -> bool {
        fits(&self.glob, text) || (!self.is_closed && fits(&format!("{} *", self.glob), text))
    }

    fn matches(&self, call: &Invocation) -> bool {
        let arguments = call.argument_texts();
        let words: Vec<_> = [call.program()].into_iter().chain(arguments.clone()).collect();
        if self.matches_text(&words.join(" ")) {
            return true;
        }
        // Arguments have lost their quotes, and a phone or an editor may have made a capital.
        let unquoted = self.glob.replace(['"', '\''], "");
        if !self.is_closed && unquoted != self.glob && words.join(" ").starts_with(&unquoted) {
            return true;
        }
        let mut wanted = unquoted.split_whitespace();
        let names_it = |name: &str| {
            name.eq_ignore_ascii_case(call.program())
                || fits(name, call.program())
                || name == call.name()
                || fits(name, &call.words[0].text)
        };
        let at_home = |word: &str| word.replace("${HOME}", "~").replace("$HOME", "~");
        let in_its_name = call.of_kind(Kind::Subcommand).filter(|it| it.word == 0);
        let arguments = in_its_name.map(|it| it.text.as_str()).chain(arguments);
        let mut remaining = arguments.flat_map(|word| [word].into_iter().chain(word.split('=')));
        !self.is_closed
            && wanted.next().is_some_and(names_it)
            && wanted.filter(|word| *word != "*").all(|word| {
                has_options(call, word)
                    || remaining.any(|given| fits(&at_home(word), &at_home(given)))
            })
    }
}

/// Whether a call has the options in `word`, however it spells them: `-rf` is also `-f --recursive`.
fn has_options(call: &Invocation, word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|letters| (1..=3).contains(&letters.len()));
    call.has(word)
        || letters.is_some_and(|letters| {
            letters.chars().all(|c| c.is_ascii_alphabetic() && call.has(&format!("-{c}")))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_commands_and_not_their_look_alikes() {
        for (pattern, line, expected) in [
            ("pass", "sudo /usr/bin/pass show x | head", true),
            ("pass", "passwd; echo pass", false),
            ("gpg -d", "gpg --quiet -d f", true),
            ("gpg -d", "gpg --detach-sign f", false),
            ("env$", "env | sort", true),
            ("env$", "env A=1 make", false),
            ("git push --force", "cd x && git push origin --force", true),
            ("git push --force", "git commit -m 'git push --force'", false),
            ("git push --force", "git push -uf origin", true),
            ("git reset --hard", "git-reset --hard", true),
            ("rm -rf", "rm --force -R x", true),
            ("rm -rf", "sh -c \"r''m -f -r x\"", true),
            ("*prod*", "psql -h db.prod.example", true),
            ("^curl.*| sh", "curl x | sh", true),
            ("touch *", "touch a", true),
            ("terraform destroy *", "terraform destroy", true),
            ("git push * --force", "git push --force", true),
            ("curl | sh", "curl x | sh", true),
            ("curl | sh", "curl x | jq", false),
            ("DROP TABLE", "psql -c 'drop table a'", true),
            ("kubectl --context prod", "kubectl --context=prod delete x", true),
            ("rm ~/data", "rm $HOME/data", true),
            ("Terraform destroy", "cd x; terraform destroy", true),
            ("psql -c 'DROP TABLE'", "psql -c \"DROP TABLE a\"", true),
            ("rm\\s+-rf", "rm -rf x", true),
        ] {
            let found = first_match(&[pattern.to_owned()], line, Dialect::Bash).is_some();
            assert_eq!(found, expected, "{pattern} on {line}");
        }
    }
}
