//! The words in which the spec describes a program. There they are in lower case, with hyphens.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

/// What an operand, or the value of an option, is to its program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The spec does not say.
    #[default]
    Any,
    /// It is no file.
    Text,
    Reads,
    /// A file that holds the program to run.
    Script,
    /// A folder to work in.
    Enters,
    /// A file that is emptied, and then written.
    Writes,
    Appends,
    /// A file that is read, and then replaced.
    Edits,
    Deletes,
    /// A file that is taken from its place.
    Moves,
    /// Where the other operands go: a file, or a folder that is to hold them.
    Receives,
    /// A folder, which must exist, to write files in.
    WritesIn,
    /// A file that is made if it is missing.
    Makes,
    /// A file whose mode, owner or attributes change.
    Marks,
    /// Code for a shell.
    Code,
    /// A command with its arguments.
    Runs,
    /// Words that are joined, and given to a shell.
    Joins,
    /// `NAME=value` before a command.
    Assigns,
}

impl Role {
    /// The roles in which what a file held is lost.
    pub const REPLACING: &[Self] =
        &[Self::Writes, Self::Edits, Self::Deletes, Self::Moves, Self::Receives, Self::WritesIn];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    // How it reads its arguments.
    /// The spec has every option that takes a value, so any other takes none.
    FullyListed,
    /// What follows the first operand is no option.
    StopsAtOperand,
    /// It takes no abbreviation of a long option.
    SpellsOut,
    /// `-name` is one option, and not four.
    WordOptions,
    /// Its first word is a cluster of options that needs no dash, as in `tar xf`.
    BareCluster,
    /// Any word of letters is a cluster of options that have no dash, as in `ps aux`.
    BareLetters,
    /// In a cluster, each value is a later word.
    ValuesFollow,
    /// An optional value may be the next word, if that is a number.
    DetachedNumbers,
    /// A subcommand takes none of the program's own options.
    SeparateSubcommands,
    /// `git-reset` is `git reset`.
    DashedSubcommands,
    /// `python3.12` is `python`.
    Versioned,

    // How to read its manual.
    /// Options count anywhere, although its usage speaks of a script or arguments.
    Permutes,
    /// It accepts options that no page could list, or text that only looks like one.
    OpenEnded,
    /// `--no-NAME` undoes any `--NAME`, and the reverse.
    Negates,
    /// `-TERM` names a signal.
    Signals,
    /// An option takes a value for each placeholder in its entry.
    SeveralValues,
    /// Its page lists the options of all its subcommands.
    ListsAll,
    /// It answers `--help`, and does nothing else.
    Helps,
    /// That help lists every option.
    HelpsFully,
    /// It and its subcommands answer `--help`, and it is often installed outside the system's folders.
    HelpsWithSubcommands,

    // What it is.
    /// Without other code to run, it takes its input for shell code.
    Shell,
    Interpreter,
    /// It looks up the command that it starts as a shell does, builtins included.
    StartsBuiltins,
    /// It adds arguments of its own to the command that it starts.
    Feeds,
    /// What it starts sees other programs and files than ours.
    StartsElsewhere,
    /// Any name may be a subcommand, since it runs a project's scripts or mends slips itself.
    RunsScripts,
    Downloader,
    /// It is the client of a hosted service.
    Hosted,
    /// It asks before it overwrites a file, unless its input answers for the user.
    AsksFirst,
    /// It reads all its input before it opens its output.
    ReadsFirst,

    // What it does, for preview and undo.
    /// Its work is to change files.
    Writer,
    /// It only chooses, reads or starts, unless the roles of its arguments say more.
    Helper,
    /// It takes a name away from a file, and neither writes to it nor minds its other names.
    Unlinker,
    /// Whoever runs it wants no copy to be left.
    Shredder,
    Network,
    Database,
    Processes,
    Privileges,
}

impl Role {
    pub(super) fn named(word: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(word)).ok()
    }
}

impl Trait {
    pub fn named(word: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(word)).ok()
    }
}
