//! One program's arguments, sorted as it would sort them.

use super::reader::{self, Manual};
use super::{Role, Spec, Trait};
use crate::text::lists;
use crate::text::wildcard::fits;

/// Unknown options that are tried with a value, one more in each further reading.
const MOST_READINGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Subcommand,
    Option,
    /// That of the option before it.
    Value,
    Operand,
    /// `--`, or what ends the command after find's `-exec`.
    Mark,
    /// A word of a command that this one starts.
    Inner,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub kind: Kind,
    /// An option's is its name alone, so that `-xf` is `-x` and `-f`.
    pub text: String,
    pub role: Role,
    /// The word that it stands in. The program's is 0.
    pub word: usize,
    /// Where in that word its value starts.
    pub start: usize,
    /// It may as well be the value of an unknown option before it.
    pub is_doubtful: bool,
    /// For an option that the spec has, all its spellings.
    pub(super) names: &'static str,
}

impl Argument {
    /// Its text, less the key of an operand such as dd's `of=FILE`.
    pub fn value(&self) -> &str {
        if self.kind == Kind::Operand { &self.text[self.start..] } else { &self.text }
    }

    /// The names of this option: the one that was written, and those that mean the same.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [self.text.as_str()].into_iter().chain(self.names.split_terminator('|'))
    }

    /// Whether it is one of the options in `-f|--force`, in any spelling. `*` is any text.
    pub fn is_option(&self, names: &str) -> bool {
        self.kind == Kind::Option
            && names.split('|').any(|wanted| self.spellings().any(|name| fits(wanted, name)))
    }

    /// Whether it belongs to a command that its program starts.
    pub fn is_handed_on(&self) -> bool {
        matches!(self.role, Role::Code | Role::Runs | Role::Joins)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub arguments: Vec<Argument>,
    /// The program's spec, and then that of each subcommand.
    pub scopes: Vec<Spec>,
    pub(super) texts: Vec<String>,
}

impl Call {
    /// The first word is the program.
    pub fn read(words: Vec<String>) -> Self {
        reader::read(words, &mut (), 0)
    }

    /// The same words, with a manual to say what the spec does not.
    pub fn read_with(&self, manual: &mut dyn Manual) -> Self {
        reader::read(self.texts.clone(), manual, 0)
    }

    /// The readings in which unknown options take the word after them.
    pub fn other_readings(&self) -> impl Iterator<Item = Self> {
        let is_open = |call: &Self| {
            let mut arguments = call.arguments.iter();
            arguments.any(|it| it.is_doubtful && matches!(it.kind, Kind::Operand | Kind::Inner))
        };
        (1..=MOST_READINGS).scan(is_open(self), move |has_more, assumed| {
            let call = has_more.then(|| reader::read(self.texts.clone(), &mut (), assumed))?;
            *has_more = is_open(&call);
            Some(call)
        })
    }

    /// The program's usual name: `sed` for `/opt/bin/gsed`, and `git` for `git-reset`.
    pub fn name(&self) -> &str {
        self.scopes.first().map_or("", |spec| &spec.name)
    }

    /// The program with its subcommands, as in `git-stash-push`.
    pub fn scope(&self) -> &str {
        self.scopes.last().map_or("", |spec| &spec.name)
    }

    /// Whether a list of names such as `cp git-mv` has the program, or one of its subcommands.
    pub fn is_among(&self, names: &str) -> bool {
        self.scopes.iter().any(|spec| lists(names, &spec.name))
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.scopes.iter().any(|spec| spec.is(wanted))
    }

    /// The words of the innermost subcommand's lines with this key.
    pub fn facts(&self, key: &'static str) -> impl Iterator<Item = &'static str> + use<'_> {
        self.scopes.last().into_iter().flat_map(move |spec| spec.words(key))
    }

    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Argument> + Clone {
        self.arguments.iter().filter(move |argument| argument.kind == kind)
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.of_kind(Kind::Operand).map(|operand| operand.text.as_str())
    }

    /// The subcommands, and then the operands.
    pub fn positional(&self) -> impl Iterator<Item = &str> + Clone {
        self.of_kind(Kind::Subcommand).map(|it| it.text.as_str()).chain(self.operands())
    }

    /// The operands and values that have one of these roles.
    pub fn in_roles(&self, roles: &[Role]) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |argument| roles.contains(&argument.role))
    }

    /// Each place of one of the options in `-o|--output`, with the value that it has or may have.
    fn uses(&self, names: &str) -> impl Iterator<Item = (&Argument, Option<&Argument>)> {
        // With no spec, `-dry-run` has been taken for a cluster.
        let is_whole_word = |option: &Argument| {
            let word = self.texts[option.word].split('=').next().unwrap_or_default();
            option.kind == Kind::Option
                && option.start == 1
                && names.split('|').any(|it| it == word)
        };
        let options = self.arguments.iter().enumerate();
        options.filter(move |(_, it)| it.is_option(names) || is_whole_word(it)).map(
            |(at, option)| {
                let is_value = |next: &&Argument| {
                    next.kind == Kind::Value || (next.kind == Kind::Operand && next.is_doubtful)
                };
                (option, self.arguments.get(at + 1).filter(is_value))
            },
        )
    }

    /// The options among `names` that are given, and not switched off as in `--force=false`.
    /// A name such as `-X=DELETE` also asks for that value.
    pub fn given(&self, names: &str) -> impl Iterator<Item = &Argument> {
        names.split('|').flat_map(move |choice| {
            let (name, wanted) =
                choice.split_once('=').map_or((choice, None), |(a, b)| (a, Some(b)));
            let holds = move |(option, value): &(&Argument, Option<&Argument>)| match wanted {
                Some(wanted) => value.is_some_and(|value| fits(wanted, &value.text)),
                None => {
                    let word = &self.texts[option.word];
                    !word.ends_with("=false") && word != "--dry-run=none"
                }
            };
            self.uses(name).filter(holds).map(|(option, _)| option)
        })
    }

    pub fn has(&self, names: &str) -> bool {
        self.given(names).next().is_some()
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.of_kind(Kind::Option).all(|option| option.is_option(names))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Argument> {
        self.uses(names).filter_map(|(_, value)| value).filter(|it| it.kind == Kind::Value)
    }

    /// Whether it has an option of each term in `-i -e|-f`, and none of a term after `!`.
    pub(super) fn meets(&self, terms: &str) -> bool {
        terms.split_ascii_whitespace().all(|term| match term.strip_prefix('!') {
            Some(names) => !self.has(names),
            None => self.has(term),
        })
    }

    /// Whether its options keep it from replacing anything, as `cp -n` does.
    pub fn spares(&self) -> bool {
        self.scopes.iter().flat_map(|spec| spec.lines("spares")).any(|terms| self.meets(terms))
    }

    /// The roles that its options give to its operands, as the spec writes them.
    pub(super) fn roles(&self) -> &'static str {
        let Some(spec) = self.scopes.last() else { return "" };
        let mut cases = spec.lines("with").filter_map(|line| line.split_once("=>"));
        let case = cases.find(|(terms, _)| self.meets(terms)).map(|(_, roles)| roles);
        case.or_else(|| spec.lines("operands").next()).unwrap_or_default()
    }

    /// Whether it changes a file that it names, or one that `xargs` would add.
    pub fn may_replace(&self) -> bool {
        let added =
            self.roles().split(' ').filter_map(|role| Role::named(role.strip_suffix("...")?));
        let mut roles = self.arguments.iter().map(|argument| argument.role).chain(added);
        roles.any(|role| Role::REPLACING.contains(&role))
    }
}
