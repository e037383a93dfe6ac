//! What the highlighter knows of each language.

#[derive(PartialEq, Eq)]
pub enum Family {
    Program,
    /// Has variables and options.
    Shell,
    /// Has text without quotes around it.
    Data,
    /// Has keywords in either case.
    Query,
    /// Is coloured by whole lines.
    Diff,
}

pub struct Language {
    /// The labels that a fence may have, separated by spaces, as the keywords are.
    names: &'static str,
    keywords: &'static str,
    pub family: Family,
    pub comments: &'static [&'static str],
    pub block_comment: Option<(&'static str, &'static str)>,
    pub quotes: &'static str,
    /// Quotes of strings that go on over several lines.
    pub long_quotes: &'static [&'static str],
}

impl Language {
    pub fn has_keyword(&self, word: &str) -> bool {
        let ignores_case = self.family == Family::Query;
        let is_word = |key: &str| key == word || ignores_case && key.eq_ignore_ascii_case(word);
        self.keywords.split(' ').any(is_word)
    }
}

pub fn find(label: &str) -> Option<&'static Language> {
    let is_label = |name: &str| name.eq_ignore_ascii_case(label);
    LANGUAGES.iter().find(|language| language.names.split(' ').any(is_label))
}

const SCRIPT: Language = Language {
    names: "",
    keywords: "",
    family: Family::Program,
    comments: &["#"],
    block_comment: None,
    quotes: "\"'",
    long_quotes: &[],
};

const LIKE_C: Language =
    Language { comments: &["//"], block_comment: Some(("/*", "*/")), ..SCRIPT };

static LANGUAGES: &[Language] = &[
    Language {
        names: "sh bash zsh ksh fish shell console shellscript",
        keywords: "alias and begin break case continue declare do done elif else end esac eval \
            exec exit export fi for function if in local not or readonly return set source switch \
            then trap unset until while",
        family: Family::Shell,
        ..SCRIPT
    },
    Language {
        names: "dockerfile containerfile docker",
        keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER \
            VOLUME WORKDIR",
        family: Family::Shell,
        ..SCRIPT
    },
    Language {
        names: "make makefile",
        keywords: "define else endef endif export ifdef ifeq ifndef ifneq include",
        family: Family::Shell,
        ..SCRIPT
    },
    Language { names: "diff patch udiff", family: Family::Diff, ..SCRIPT },
    Language {
        names: "python python3 py",
        keywords: "False None True and as assert async await break class continue def del elif \
            else except finally for from global if import in is lambda nonlocal not or pass raise \
            return try while with yield",
        long_quotes: &["\"\"\"", "'''"],
        ..SCRIPT
    },
    Language {
        names: "ruby rb perl pl awk",
        keywords: "BEGIN END begin case class def do else elsif end false for foreach function if \
            in module my next nil print printf require rescue return sub true unless until use \
            when while yield",
        ..SCRIPT
    },
    Language {
        names: "rust rs",
        keywords: "Self as async await break const continue crate dyn else enum false fn for if \
            impl in let loop match mod move mut pub ref return self static struct super trait \
            true type unsafe use where while",
        // An apostrophe is more often a lifetime.
        quotes: "\"",
        ..LIKE_C
    },
    Language {
        names: "go golang",
        keywords: "break case chan const continue default defer else false for func go if import \
            interface map nil package range return select struct switch true type var",
        long_quotes: &["`"],
        ..LIKE_C
    },
    Language {
        names: "javascript js jsx mjs node typescript ts tsx",
        keywords: "async await break case catch class const continue default delete else enum \
            export extends false finally for from function if import in instanceof interface let \
            new null of return switch this throw true try type typeof undefined var while yield",
        long_quotes: &["`"],
        ..LIKE_C
    },
    Language {
        names: "c h cc cpp c++ cs csharp java kotlin kt swift php",
        keywords: "auto bool boolean break case catch char class const continue default define do \
            double else enum extends false final float for fun func function if import include \
            int let long namespace new null nullptr package private protected public return \
            sizeof static struct switch template this throw true try typedef unsigned using val \
            var void while",
        ..LIKE_C
    },
    Language {
        names: "sql mysql postgresql psql sqlite",
        keywords: "alter and as asc begin by case commit create delete desc distinct drop else \
            end exists from grant group having in index inner insert into is join key left like \
            limit not null on or order primary select set table then union update values when \
            where with",
        family: Family::Query,
        comments: &["--"],
        ..LIKE_C
    },
    Language { names: "json jsonc jsonl json5", keywords: "false null true", ..LIKE_C },
    Language {
        names: "yaml yml toml hcl terraform tf nginx",
        keywords: "false null true",
        family: Family::Data,
        ..SCRIPT
    },
    Language {
        names: "ini conf cfg env properties systemd",
        keywords: "false true",
        family: Family::Data,
        comments: &["#", ";"],
        ..SCRIPT
    },
    Language {
        names: "html xml svg",
        family: Family::Data,
        comments: &[],
        block_comment: Some(("<!--", "-->")),
        ..SCRIPT
    },
];
