//! The one parsed form of a command line: every program that it would run, however deeply nested.
//!
//! Parsing never fails and runs nothing. Where it cannot be sure, [`Script::complete`] is false,
//! and the script errs towards listing too many invocations.

mod constructs;
mod dialect;
mod fish;
mod here_documents;
mod inner;
mod outline;
mod parse;
pub mod pattern;
pub mod qualifiers;
mod redirects;
mod rewrite;
mod source;
mod tree;
mod words;
mod zsh;

use std::ops::{Deref, Range};

pub use dialect::Dialect;
pub use outline::{Construct, Item, Outline};
pub use rewrite::{without_comments, without_history_expansion};

use crate::programs::{Argument, Call, Kind};
use crate::text::lists;

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// With quotes and escapes removed. Expansions stand as they were written.
    pub text: String,
    /// It holds a variable or a substitution, so its value is not known.
    pub expands: bool,
    /// It holds an unquoted `*`, `?`, `[` or `{`.
    pub globs: bool,
    pub written: String,
    /// Where it stands in its code, which for the inside of `sh -c` is not the whole line.
    pub span: Range<usize>,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), written: text.to_owned(), ..Self::default() }
    }

    pub fn is_literal(&self) -> bool {
        !self.expands && !self.globs
    }
}

/// A [`Call`] in its place in a script.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// Never empty.
    pub words: Vec<Word>,
    call: Call,
    /// The programs that start it, outermost first, such as `sudo` and `xargs`.
    pub via: Vec<String>,
    /// It only starts other invocations, which the script also lists.
    pub is_wrapper: bool,
    /// It runs on another machine, in a container or under another root.
    pub is_elsewhere: bool,
    /// The shell whose code it stands in.
    pub dialect: Dialect,
    /// Its words may not be the real ones: the grammar went astray, or they follow an unknown option.
    pub is_guess: bool,
    /// The invocations before it in its pipeline.
    pub upstream: Range<usize>,
    /// The invocations substituted into its words and redirections.
    pub substituted: Range<usize>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// The files that it gets with `<`.
    pub input_files: Vec<Word>,
    /// The files that a `>` has emptied for it, as indexes into [`Script::written`].
    pub emptied: Vec<usize>,
    /// The function in whose body it stands.
    pub function: Option<String>,
    /// It stands in a pipeline or runs in the background.
    pub is_concurrent: bool,
}

impl Deref for Invocation {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Invocation {
    /// Other words in the same place.
    pub fn with_words(self, words: Vec<Word>) -> Self {
        let call = Call::read(words.iter().map(|word| word.text.clone()).collect());
        Self { words, call, ..self }
    }

    /// The name of the program's file, which [`Call::name`] may know as another's.
    pub fn program(&self) -> &str {
        let name = self.words.first().map_or("", |word| word.text.as_str());
        // zsh's `=rm` is the path of rm.
        name.rsplit('/').next().unwrap_or(name).trim_start_matches('=')
    }

    pub fn argument_words(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn argument_texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.argument_words().iter().map(|word| word.text.as_str())
    }

    pub fn has_argument(&self, wanted: &str) -> bool {
        self.argument_texts().any(|text| text == wanted)
    }

    /// The word that an argument stands in.
    pub fn word(&self, argument: &Argument) -> &Word {
        &self.words[argument.word]
    }

    /// An argument as a word of its own, though it may share one with its option.
    pub fn as_word(&self, argument: &Argument) -> Word {
        Word { text: argument.value().to_owned(), ..self.word(argument).clone() }
    }

    pub fn operand_words(&self) -> impl Iterator<Item = &Word> {
        self.of_kind(Kind::Operand).map(|operand| self.word(operand))
    }
}

/// A variable that is assigned, or that a loop sets.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    /// Empty where they are not known.
    pub values: Vec<Word>,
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
    pub bindings: Vec<Binding>,
    pub outline: Vec<Outline>,
    pub has_background_job: bool,
    /// The lists above are known to be all that it does.
    pub complete: bool,
    /// The grammar met something that it does not know, so some invocations are guesses.
    pub has_errors: bool,
    /// It is too long or too deeply nested to be read to its end.
    pub is_excessive: bool,
}

impl Script {
    pub fn parse(line: &str, dialect: Dialect) -> Self {
        parse::script(line, dialect)
    }

    pub fn calls(&self, program: &str) -> bool {
        self.invocations.iter().any(|call| call.program() == program)
    }

    /// Whether a part of it may still run when the shell has done with it.
    pub fn leaves_a_job(&self) -> bool {
        self.has_background_job && !self.calls("wait")
    }

    /// Whether its last step is one that only matters to the shell that runs it.
    pub fn ends_by_changing_its_shell(&self) -> bool {
        // What follows it may only report on it, as in `cd a && pwd`.
        let reports = |call: &&Invocation| {
            lists("exit return pwd echo true", call.program())
                && call.words.iter().all(Word::is_literal)
        };
        let reports = self.invocations.iter().skip(1).rev().take_while(reports).count();
        let steps = self.invocations.len() - if self.written.is_empty() { reports } else { 0 };
        let Some((last, earlier)) = self.invocations[..steps].split_last() else {
            return !self.bindings.is_empty() && self.written.is_empty();
        };
        let moves = |call: &Invocation| lists("cd pushd popd", call.program());
        let sets =
            "export alias unalias source . unset set setopt unsetopt shopt ulimit umask abbr";
        match last.positional().next() {
            _ if !last.via.is_empty() || last.is_concurrent => false,
            // A second move only goes back.
            _ if moves(last) => earlier.iter().all(moves) || !earlier.iter().any(moves),
            Some(_) if lists(sets, last.program()) => true,
            Some(verb) => {
                lists("conda mamba nvm", last.program()) && lists("activate deactivate use", verb)
            }
            None => false,
        }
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

/// The line that a user's arguments stand for: one is a line already, and several are an argv.
pub fn line_of(arguments: &[String]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && !word.starts_with(['=', '%'])
            && word.chars().all(|c| c.is_alphanumeric() || "_-./:=,+%@^".contains(c))
    };
    match arguments {
        [line] => line.clone(),
        _ => arguments
            .iter()
            .map(|word| if is_plain(word) || word == "{}" { word.clone() } else { quote(word) })
            .collect::<Vec<_>>()
            .join(" "),
    }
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
            ("echo \\ # ; rm x", "rm x"),
            ("echo a\\\n#; rm x", "rm x"),
            ("echo $'a\\\\'; rm x #'", "rm x"),
            ("echo \"${a:-'$(rm x)'}\"", "rm x"),
            ("cat <<'E'\n E\necho '\nE\nrm x\n#'", "rm x"),
            ("cat <<E\"O\"F\nEOF\nrm x\nE\"O\"F", "rm x"),
            ("sh 2>/dev/null <<< 'rm x'", "rm x"),
            ("trap -- 'rm x' EXIT", "rm x"),
            ("echo $\nrm x", "rm x"),
            ("adb -s phone shell rm x", "rm x"),
            ("gfind . -exec rm x \\;", "rm x"),
            ("flock --timeout 10 a.lock rm x", "rm x"),
            ("systemd-run --wait --new-option value rm x", "rm x"),
            ("env - rm x", "rm x"),
            ("su -lc'rm x' me", "rm x"),
            ("<<'E' sh\nrm x\nE", "rm x"),
            ("cat <<E\n\"$(rm \"x\")\nE", "rm x"),
            ("cat <<E\nE\\\n\nrm x\nE", "rm x"),
            ("echo $((1<<2))\nrm x\n2", "rm x"),
            ("echo ${a:1<<2}\nrm x\n2}", "rm x"),
            ("cat <<E $(\nrm x\n)\nE", "rm x"),
            ("if then; rm x", "rm x"),
            ("echo {\u{10fffd}; rm 文件", "rm 文件"),
        ] {
            assert!(lines(line, Dialect::Bash).iter().any(|found| found == inner), "{line}");
        }
    }

    #[test]
    fn quoted_text_is_data() {
        assert_eq!(lines("echo 'a; rm x' \"b | c\" # rm", Dialect::Bash), ["echo a; rm x b | c"]);
    }

    #[test]
    fn a_here_document_is_text_wherever_it_is_opened() {
        for (line, expected) in [
            ("cat <<'E'\n$(rm x)\nE", "cat"),
            ("cat <<'E'; wc -l a\nrm x\nE", "cat; wc -l a"),
            ("<<'E' cat\nrm x\nE\nls", "cat; ls"),
            ("cat <<-A <<\\B >out && ls\n\trm x\n\tA\nrm y\nB", "cat; ls"),
            ("cat <<E\nit's $((2+3)), \\$(rm x) and ${a}\nE", "cat"),
            ("a \"$(cat <<'E'\n) rm x\nE\n)\"", "cat; a $(cat <<'E'\n) rm x\nE\n)"),
            ("while read a; do b; done <<E | c\nrm x\nE", "read a; b; c"),
        ] {
            for dialect in [Dialect::Bash, Dialect::Zsh] {
                assert_eq!(lines(line, dialect).join("; "), expected);
                assert!(Script::parse(line, dialect).complete, "{line}");
            }
        }
    }

    #[test]
    fn fish_is_read_as_fish() {
        let line = "for f in (ls); test -d $f; and echo 'it\\'s `a`'; end";
        assert_eq!(lines(line, Dialect::Fish), ["ls", "test -d $f", "echo it's `a`"]);
    }

    #[test]
    fn each_shells_own_forms_parse_whole() {
        use Dialect::{Bash, Fish, Zsh};
        for (dialect, line, expected) in [
            (
                Bash,
                "[ -d x -a ! -L 'y z' ] && [[ $a == b* ]]",
                "[ -d x -a ! -L y z ]; [[ $a == b* ]]",
            ),
            (
                Bash,
                "time for a in b; do c; done; ! { d; }; echo time for tea",
                "c; d; echo time for tea",
            ),
            (Bash, "export A='b c' D; unset -f e", "export A=b c D; unset -f e"),
            (Zsh, "for f (*.csv) wc -l $f | sort; pwd", "wc -l $f; sort; pwd"),
            (Zsh, "for f in *.a(N); print ${f:t:r}", "print $f"),
            (Zsh, "for k v in a b; do\nfor f (a) { ls }\ndone", "ls"),
            (Zsh, "foreach f (a b)\nls $f\nend", "ls $f"),
            (Zsh, "repeat 3 make", "make"),
            (
                Zsh,
                "if [[ -d x ]] { ls } elif [[ -f x ]] { cat x } else { pwd }",
                "[[ -d x ]]; ls; [[ -f x ]]; cat x; pwd",
            ),
            (Zsh, "{ ls } always { pwd }", "ls; pwd"),
            (Zsh, "() { ls }", "ls"),
            (Zsh, "f() { ls }; a=(x y); echo $#a $a[1]", "ls; echo $a $a[1]"),
            (
                Zsh,
                "ls -d **/*(.Lm+5om[1,3]) (a|b).txt <1-9>.log",
                "ls -d **/*(.Lm+5om[1,3]) (a|b).txt <1-9>.log",
            ),
            (Zsh, "diff =(sort a) b &!", "sort a; diff <(sort a) b"),
            (Zsh, "print -l ${(j:,:)path} \"${(f)$(ls)}\"", "ls; print -l $path $ls$(ls)"),
            (Zsh, "cat <<E\nit's (a)\nE\nls *(/)", "cat; ls *(/)"),
            (Zsh, "case $a in x|y) ls;; z) pwd;; esac", "ls; pwd"),
            (Fish, "if a; b; else if c; d; else; e; end | f", "a; b; c; d; e; f"),
            (Fish, "switch (uname)\ncase Linux\nls\ncase '*'\npwd\nend", "uname; ls; pwd"),
            (
                Fish,
                "cat a | while read -l x; echo $x; end 2>/dev/null",
                "cat a; read -l x; echo $x",
            ),
            (Fish, "begin; a; or b; end &| c; not d && e", "a; b; c; d; e"),
            (Fish, "function f -a x; ls; end # no\nf", "ls; f"),
        ] {
            assert_eq!(lines(line, dialect).join("; "), expected);
            assert!(Script::parse(line, dialect).complete, "{line}");
        }
    }

    #[test]
    fn zsh_forms_that_run_code_are_seen() {
        for line in
            ["ls *(e:'rm x':)", "ls *(.e['rm x'])", "echo ${(e)a}; rm x", "echo $a[b]; rm x"]
        {
            assert!(lines(line, Dialect::Zsh).contains(&"rm x".to_owned()), "{line}");
            assert!(!Script::parse(line, Dialect::Zsh).complete, "{line}");
        }
        let script = Script::parse("ls >! a >>! b", Dialect::Zsh);
        let written = script.written.iter().map(|file| (file.target.text.as_str(), file.appends));
        assert_eq!(written.collect::<Vec<_>>(), [("a", false), ("b", true)]);
    }

    #[test]
    fn the_outline_nests_as_the_command_does() {
        fn drawn(parts: &[Outline]) -> String {
            let part = |part: &Outline| match part.inside.is_empty() {
                true => part.text.clone(),
                false => format!("{} ‹{}›", part.text, drawn(&part.inside)),
            };
            parts.iter().map(part).collect::<Vec<_>>().join(" · ")
        }
        for (dialect, line, expected) in [
            (
                Dialect::Bash,
                "A=1 a $(b) 2>&1 | sudo sh -c 'c; d' >o &",
                "A=1 · a ‹$( ‹b› · 2>&1› · | · sudo ‹sh ‹'c; d' ‹c · ; · d›› · >o› · &",
            ),
            (
                Dialect::Bash,
                "for f in *; do if a; then b; else (c); fi; done <in",
                "for f in * ‹if ‹a · then · b · else ‹( ‹c›››› · <in",
            ),
            (
                Dialect::Fish,
                "for f in (a); b; and c; end",
                "for f in (a) ‹( ‹a› · b · ; · and · c›",
            ),
            (Dialect::Zsh, "for f (*(.)) a ${f:r}", "for f (*(.)) ‹(.) · a ‹${f:r}››"),
        ] {
            assert_eq!(drawn(&Script::parse(line, dialect).outline), expected);
        }
    }

    #[test]
    fn no_input_panics_and_excess_is_incomplete() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..1500 {
            let line = crate::text::awkward(&mut rng);
            for dialect in [Dialect::Bash, Dialect::Zsh, Dialect::Fish] {
                let script = Script::parse(&line, dialect);
                assert!(script.invocations.iter().all(|call| !call.words.is_empty()), "{line:?}");
            }
        }
        let deep = format!("{}ls{}", "echo $(".repeat(1000), ")".repeat(1000));
        for line in [deep, "sudo ".repeat(1000), "eval ".repeat(1000), "a ".repeat(100_000)] {
            for dialect in [Dialect::Bash, Dialect::Zsh, Dialect::Fish] {
                let script = Script::parse(&line, dialect);
                assert!(script.is_excessive && !script.complete);
            }
        }
    }
}
