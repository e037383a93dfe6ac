//! The shells whose languages xchat reads, and the ways in which those differ.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
    Fish,
}

/// What the rest of xchat asks of a language, in place of asking which one it is.
pub struct Language {
    /// It descends from the Bourne shell, and shares its builtins, their options and its `case`.
    pub is_bourne: bool,
    /// At the prompt, `!` recalls a piece of history.
    pub expands_history: bool,
    /// If a hook dies of Ctrl-C before a line runs, the line may not run.
    pub drops_an_interrupted_line: bool,
    /// A hook can hold a line back only at the key that enters it, before the shell has read it.
    pub calls_at_enter: bool,
    /// It repaints its prompt from where it believes that began, so a key binding must leave it room.
    pub repaints_in_place: bool,
    /// An unquoted variable is split into words, which are then matched against files.
    pub splits_variables: bool,
    /// A variable in a test's brackets can stand for several words.
    pub splits_in_tests: bool,
    /// `**` reaches into every folder with no option set.
    pub has_deep_globs: bool,
    /// `printf` evaluates what it is to print as a number.
    pub printf_evaluates: bool,
    /// `=name` is the path of a program.
    pub finds_programs_by_equals: bool,
    /// It comes with functions of these names, which do what the programs do.
    pub own_wrappers: &'static [&'static str],
    /// What stands for all the arguments of a function.
    pub all_arguments: &'static [&'static str],
    /// The options with which it reads no start-up file.
    pub bare: &'static [&'static str],
    /// The further options with which it checks its input's syntax, and runs nothing.
    pub no_exec: &'static [&'static str],
    /// One of these is in each line where it then complains of the syntax.
    pub complaints: &'static [&'static str],
}

const BASH: Language = Language {
    is_bourne: true,
    expands_history: true,
    drops_an_interrupted_line: true,
    calls_at_enter: true,
    repaints_in_place: false,
    splits_variables: true,
    splits_in_tests: true,
    has_deep_globs: false,
    printf_evaluates: false,
    finds_programs_by_equals: false,
    own_wrappers: &[],
    all_arguments: &["\"$@\"", "\"${@}\"", "$@", "\"$*\"", "$*"],
    bare: &["--norc", "--noprofile"],
    // Many an interactive bash has extglob on.
    no_exec: &["-O", "extglob", "-n"],
    complaints: &["syntax error", "unexpected", "expected"],
};

const ZSH: Language = Language {
    calls_at_enter: false,
    splits_variables: false,
    has_deep_globs: true,
    printf_evaluates: true,
    finds_programs_by_equals: true,
    bare: &["-f"],
    no_exec: &["-n"],
    // Even so it reports a few things that are no syntax, such as `=name` not being found.
    complaints: &["parse error", "unmatched", "expected", "bad substitution", "unknown condition"],
    ..BASH
};

const FISH: Language = Language {
    is_bourne: false,
    expands_history: false,
    drops_an_interrupted_line: false,
    repaints_in_place: true,
    splits_variables: false,
    splits_in_tests: false,
    has_deep_globs: true,
    own_wrappers: &["cd", "ls", "grep", "diff", "man", "seq", "realpath"],
    all_arguments: &["$argv"],
    bare: &["--no-config"],
    no_exec: &["--no-execute"],
    complaints: &["fish: ", "(line "],
    ..BASH
};

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Bash, Self::Zsh, Self::Fish];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }

    pub fn language(self) -> &'static Language {
        match self {
            Self::Bash => &BASH,
            Self::Zsh => &ZSH,
            Self::Fish => &FISH,
        }
    }

    /// The dialect to parse with, for any shell's name.
    pub fn of(name: &str) -> Self {
        Self::from_name(name).unwrap_or(Self::Bash)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name() == name)
    }
}
