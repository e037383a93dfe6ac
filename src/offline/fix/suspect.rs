//! One command of a failed line, with its words sorted for the rules that may mend them.

use std::cell::OnceCell;
use std::ops::{Deref, Range};
use std::path::PathBuf;

use super::scene::Scene;
use super::steps;
use crate::os::git::Repository;
use crate::programs::{Argument, Call, Kind, Role};
use crate::review::Vocabulary;
use crate::syntax::{Invocation, Word};
use crate::text::entries::first_word;
use crate::text::lists;

pub struct Suspect<'a> {
    pub scene: &'a Scene<'a>,
    pub invocation: &'a Invocation,
    pub earlier: &'a [Invocation],
    /// Read through an alias or `python -m`. Its name is empty if an alias hides it.
    call: Call,
    /// Those that it was read from.
    words: &'a [Word],
    pub subcommands: Vec<&'a Word>,
    pub operands: Vec<&'a Word>,
    /// Where it runs. `None` if earlier steps may change what it finds there.
    pub dir: Option<PathBuf>,
    vocabulary: OnceCell<Vocabulary>,
    is_missing: OnceCell<bool>,
}

impl Deref for Suspect<'_> {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl<'a> Suspect<'a> {
    /// The commands that run here and whose words can be edited.
    pub fn all(scene: &'a Scene<'a>) -> impl Iterator<Item = Self> {
        let calls = scene.script.invocations.iter().enumerate();
        calls
            .filter(|(_, call)| !call.is_elsewhere && call.words.iter().all(|w| scene.holds(w)))
            .map(|(index, call)| Self::new(scene, call, &scene.script.invocations[..index]))
    }

    fn new(scene: &'a Scene<'a>, invocation: &'a Invocation, earlier: &'a [Invocation]) -> Self {
        let read = |program: &str, words: &[Word]| {
            let arguments = words.iter().skip(1).map(|word| word.text.clone());
            Call::read([program.to_owned()].into_iter().chain(arguments).collect())
        };
        let (mut call, mut words) = ((**invocation).clone(), &invocation.words[..]);
        if let Some(alias) =
            scene.machine.alias(invocation.program()).filter(|_| invocation.via.is_empty())
        {
            let (first, rest) = first_word(alias);
            let adds_only_options = rest.split_whitespace().all(|word| word.starts_with('-'));
            call = read(if adds_only_options { first } else { "" }, words);
        }
        let module = call.values("-m").find(|it| call.name() == "python" && it.text == "pip");
        if let Some(at) = module.map(|module| module.word) {
            words = &words[at..];
            call = read("pip", words);
        }
        let of_kind =
            |kind| call.of_kind(kind).filter(|it| it.word > 0).map(|it| &words[it.word]).collect();
        let mut moves = call.in_roles(&[Role::Enters]).filter(|_| call.name() == "git");
        let dir = steps::dir_after(scene, earlier);
        let dir =
            dir.and_then(|dir| moves.try_fold(dir, |from, to| scene.resolve(&from, &to.text)));
        drop(moves);
        let (subcommands, operands) = (of_kind(Kind::Subcommand), of_kind(Kind::Operand));
        let (vocabulary, is_missing) = Default::default();
        Self {
            scene,
            invocation,
            earlier,
            call,
            words,
            subcommands,
            operands,
            dir,
            vocabulary,
            is_missing,
        }
    }

    /// The arguments that are words of their own, and so can be replaced.
    pub fn whole<'b>(&self, arguments: impl Iterator<Item = &'b Argument>) -> Vec<&'a Word> {
        arguments.filter(|it| it.start == 0).map(|it| &self.words[it.word]).collect()
    }

    /// The value of one of these options, if it is a word of its own.
    pub fn value(&self, names: &str) -> Option<&'a Word> {
        self.whole(self.values(names)).first().copied()
    }

    /// What an argument says, unless the shell would make something else of it.
    pub fn literal<'b>(&self, argument: &'b Argument) -> Option<&'b str> {
        // The shell leaves a `~` inside a word as it is.
        let is_plain = argument.start == 0 || !argument.value().starts_with('~');
        (is_plain && self.words[argument.word].is_literal()).then(|| argument.value())
    }

    /// The subcommands that could come next.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.scopes.last().into_iter().flat_map(|spec| spec.subcommands())
    }

    pub fn has_fact(&self, key: &'static str, word: &str) -> bool {
        self.facts(key).any(|listed| listed == word)
    }

    pub fn program(&self) -> &'a Word {
        &self.invocation.words[0]
    }

    pub fn span(&self) -> Range<usize> {
        let end = self.invocation.words.iter().map(|word| word.span.end).max();
        self.program().span.start..end.unwrap_or(self.program().span.end)
    }

    /// The words that hold its own options.
    pub fn option_words(&self) -> impl Iterator<Item = &'a Word> + use<'a> {
        let mut words: Vec<_> = self.of_kind(Kind::Option).map(|it| &self.words[it.word]).collect();
        words.dedup_by_key(|word| word.span.start);
        words.into_iter().filter(|word| word.written.starts_with('-'))
    }

    /// Whether it has the shape on a rule's `when` line.
    pub fn fits(&self, shape: &str) -> bool {
        let (programs, rest) = first_word(shape);
        let among = |choices: &str, text: &str| choices.split('|').any(|c| c == text || c == "*");
        let mut positional = self.subcommands.iter().chain(&self.operands);
        among(programs, self.name())
            && rest.split_whitespace().all(|term| match term.strip_prefix('!') {
                Some(options) => !self.has(options),
                None if term.starts_with('-') => self.has(term),
                None if term == "$" => positional.next().is_none(),
                None => positional.next().is_some_and(|word| among(term, &word.text)),
            })
    }

    /// The file that a word names, if that can be known.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        let is_known = word.is_literal() && !lists("- {}", &word.text) && !word.text.is_empty();
        self.locate(&word.text).filter(|_| is_known)
    }

    pub fn locate(&self, text: &str) -> Option<PathBuf> {
        self.scene.resolve(self.dir.as_ref()?, text)
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        let Scene { machine, script, .. } = self.scene;
        self.vocabulary.get_or_init(|| machine.vocabulary(self.invocation, script))
    }

    /// The shell found no such program. Any status but 127 says that it did find one, perhaps a
    /// function that we cannot see, unless another command had the last word.
    pub fn is_missing(&self) -> bool {
        let Scene { machine, script, exit, .. } = self.scene;
        *self.is_missing.get_or_init(|| {
            (matches!(exit, None | Some(127)) || script.invocations.len() > 1)
                && machine.is_missing(self.invocation, script)
        })
    }

    pub fn repository(&self) -> Option<&'a Repository> {
        let dir = self.dir.as_ref()?;
        self.scene.repository.get_or_init(|| Repository::around(dir)).as_ref()
    }
}
