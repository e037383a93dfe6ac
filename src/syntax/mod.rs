//! The one parsed form of a command line: every program that it would run, however deeply nested.
//!
//! Parsing never fails and runs nothing. Where it cannot be sure, [`Script::complete`] is false,
//! and the script errs towards listing too many invocations.

mod fish;
mod parse;
pub mod pattern;
mod rewrite;
mod tree;
mod words;
mod wrappers;

use std::ops::Range;

pub use rewrite::{without_comments, without_history_expansion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    Bash,
    Zsh,
    Fish,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }

    /// The dialect to parse with, for any shell's name.
    pub fn of(name: &str) -> Self {
        Self::from_name(name).unwrap_or(Self::Bash)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Bash, Self::Zsh, Self::Fish].into_iter().find(|dialect| dialect.name() == name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// With quotes and escapes removed. Expansions stand as they were written.
    pub text: String,
    /// It holds a variable or a substitution, so its value is not known.
    pub expands: bool,
    /// It holds an unquoted `*`, `?`, `[` or `{`.
    pub globs: bool,
}

impl Word {
    fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn is_literal(&self) -> bool {
        !self.expands && !self.globs
    }
}

/// One program with its arguments.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// Never empty.
    pub words: Vec<Word>,
    /// The programs that start it, outermost first, such as `sudo` and `xargs`.
    pub via: Vec<String>,
    /// It only starts other invocations, which the script also lists.
    pub is_wrapper: bool,
    /// The invocations before it in its pipeline.
    pub upstream: Range<usize>,
    /// The invocations substituted into its words and redirections.
    pub substituted: Range<usize>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// The function in whose body it stands.
    pub function: Option<String>,
    /// It stands in a pipeline or runs in the background.
    pub is_concurrent: bool,
}

impl Invocation {
    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        let name = self.words.first().map_or("", |word| word.text.as_str());
        // zsh's `=rm` is the path of rm.
        name.rsplit('/').next().unwrap_or(name).trim_start_matches('=')
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn argument_texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.arguments().iter().map(|word| word.text.as_str())
    }

    /// The arguments that start with a dash, up to any `--`.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.argument_texts().take_while(|text| *text != "--").filter(|text| is_option(text))
    }

    /// The other arguments. The separate value of an option counts among them.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let mut past_options = false;
        self.argument_texts().filter(move |text| {
            let is_operand = past_options || !is_option(text);
            past_options |= *text == "--";
            is_operand
        })
    }

    /// Whether one of the `short` letters is given, alone or in a cluster, or one of the `long`
    /// names, whole or abbreviated as GNU programs allow.
    pub fn has_option(&self, short: &str, long: &[&str]) -> bool {
        self.options().any(|option| match option.strip_prefix("--") {
            Some(written) => {
                let name = written.split('=').next().unwrap_or(written);
                long.iter().any(|known| known.starts_with(name))
            }
            None => option[1..].contains(|letter| short.contains(letter)),
        })
    }

    pub fn has_argument(&self, wanted: &str) -> bool {
        self.argument_texts().any(|text| text == wanted)
    }
}

fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with('-')
}

/// A file that a redirection writes to.
#[derive(Clone, Debug)]
pub struct Written {
    pub target: Word,
    /// What the file held is kept.
    pub appends: bool,
    /// How many invocations come before it, a `cd` among them perhaps.
    pub position: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub invocations: Vec<Invocation>,

    pub written: Vec<Written>,
    /// The variables that are assigned.
    pub assigned: Vec<String>,
    pub has_background_job: bool,
    /// The lists above are known to be all that it does.
    pub complete: bool,
}

impl Script {
    pub fn parse(line: &str, dialect: Dialect) -> Self {
        parse::script(line, dialect)
    }

    pub fn calls(&self, program: &str) -> bool {
        self.invocations.iter().any(|call| call.program() == program)
    }

    /// The invocations whose output reaches this one, by a pipe or a substitution.
    pub fn feeders<'a>(&'a self, of: &Invocation) -> impl Iterator<Item = &'a Invocation> {
        let indexes = of.upstream.clone().chain(of.substituted.clone());
        indexes.filter_map(|index| self.invocations.get(index))
    }
}

/// Quotes a word for bash, zsh and fish alike, unless it is plain enough to need nothing.
pub fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c)) {
        return word.to_owned();
    }
    // fish reads a backslash inside single quotes, so it goes outside them, like the quote itself.
    let escaped = word.chars().map(|c| match c {
        '\'' | '\\' => format!("'\\{c}'"),
        _ => c.to_string(),
    });
    format!("'{}'", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(line: &str, dialect: Dialect) -> Vec<String> {
        let words = |call: &Invocation| {
            call.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        Script::parse(line, dialect).invocations.iter().map(words).collect()
    }

    #[test]
    fn nested_commands_are_found() {
        for (line, inner) in [
            ("sudo -u me env A=1 nice -n 5 rm x", "rm x"),
            ("echo \"$(rm x)\"", "rm x"),
            ("echo `rm x`", "rm x"),
            ("for a in b; do (rm x); done", "rm x"),
            ("find . -exec sh -c 'rm x' _ {} \\;", "rm x"),
            ("ls | xargs -I {} -n1 rm x", "rm x"),
            ("ssh -p 22 host 'ls; rm x'", "rm x"),
            ("bash <<'E'\nrm x\nE", "rm x"),
            ("cat <<E\n`rm x`\nE", "rm x"),
            ("echo 'rm x' | sh", "rm x"),
            ("rm >/dev/null x", "rm x"),
            ("\\r'm' \"x\"", "rm x"),
            ("r\\\nm x", "rm x"),
            ("$'\\x72m' x", "rm x"),
            ("echo ${a:-`rm x`}", "rm x"),
            ("ls\n\\rm x", "rm x"),
            ("ls\n  \\rm x", "rm x"),
            ("ls\n\\/bin/rm x", "/bin/rm x"),
            ("echo `echo \\`rm x\\``", "rm x"),
            ("xargs -0rn 1 rm x", "rm x"),
            ("fd -t f -x rm x", "rm x"),
            ("flock /l -c 'rm x'", "rm x"),
            ("docker exec -it -u me c rm x", "rm x"),
            ("kubectl -n a exec p -- rm x", "rm x"),
            ("git submodule foreach --recursive 'rm x'", "rm x"),
            ("if then; rm x", "rm x"),
            ("echo {\u{10fffd}; rm 文件", "rm 文件"),
        ] {
            assert!(lines(line, Dialect::Bash).iter().any(|found| found == inner), "{line}");
        }
    }

    #[test]
    fn quoted_text_is_data() {
        assert_eq!(lines("echo 'a; rm x' \"b | c\" # rm", Dialect::Bash), ["echo a; rm x b | c"]);
        assert_eq!(lines("cat <<'E'\n$(rm x)\nE", Dialect::Bash), ["cat"]);
    }

    #[test]
    fn fish_is_read_as_fish() {
        let line = "for f in (ls); test -d $f; and echo 'it\\'s `a`'; end";
        assert_eq!(
            lines(line, Dialect::Fish),
            ["ls", "for f in $(ls)", "test -d $f", "echo it's `a`", ":"]
        );
    }

    #[test]
    fn no_input_panics_and_excess_is_incomplete() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..1500 {
            let line = crate::text::awkward(&mut rng);
            for dialect in [Dialect::Bash, Dialect::Fish] {
                let script = Script::parse(&line, dialect);
                assert!(script.invocations.iter().all(|call| !call.words.is_empty()), "{line:?}");
            }
        }
        let deep = format!("{}ls{}", "echo $(".repeat(1000), ")".repeat(1000));
        for line in [deep, "sudo ".repeat(1000), "eval ".repeat(1000), "a ".repeat(100_000)] {
            assert!(!Script::parse(&line, Dialect::Bash).complete);
        }
    }
}
