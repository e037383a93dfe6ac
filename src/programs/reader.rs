//! From a command's words to its [`Call`].

use super::spec::KnownOption;
use super::{Argument, Call, Kind, Role, Spec, Takes, Trait};
use crate::text::is_variable_name;
use crate::text::wildcard::fits;

/// In a longer word that no spec describes, letters are more likely a value than options.
const LONGEST_SURE_CLUSTER: usize = 5;

/// How a program's options with one dash are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Letters,
    Words,
    Unknown,
}

/// A second source of facts, for whatever the spec does not say. `()` has none.
pub trait Manual {
    /// Moves on to a subcommand, and says whether it knows of one by this name.
    /// If `is_certain`, it must move on all the same.
    fn enter(&mut self, _word: &str, _is_certain: bool) -> bool {
        false
    }

    fn takes(&self, _option: &str) -> Option<Takes> {
        None
    }

    fn style(&self) -> Style {
        Style::Letters
    }

    fn stops_at_operand(&self) -> bool {
        false
    }
}

impl Manual for () {}

struct Reader<'a> {
    call: Call,
    words: &'a [String],
    manual: &'a mut dyn Manual,
    /// The first word that is yet to be read.
    next: usize,
    /// The operands so far, less assignments.
    operands: usize,
    has_sure_operand: bool,
    is_past_options: bool,
    follows_unknown: bool,
    /// How many more unknown options are taken to have a value.
    assumed_values: usize,
}

pub fn read(words: Vec<String>, manual: &mut dyn Manual, assumed_values: usize) -> Call {
    let mut reader = Reader {
        call: Call { texts: words.clone(), ..Call::default() },
        words: &words,
        manual,
        next: 1,
        operands: 0,
        has_sure_operand: false,
        is_past_options: false,
        follows_unknown: false,
        assumed_values,
    };
    reader.program(words.first().map_or("", String::as_str));
    while let Some((at, word)) = reader.take() {
        reader.word(at, word);
    }
    assign_roles(&mut reader.call);
    reader.call
}

impl<'a> Reader<'a> {
    fn take(&mut self) -> Option<(usize, &'a str)> {
        let word = self.words.get(self.next)?;
        self.next += 1;
        Some((self.next - 1, word))
    }

    fn push(&mut self, kind: Kind, word: usize, text: &str) -> &mut Argument {
        let (text, role) = (text.to_owned(), Role::Any);
        let argument = Argument { kind, text, role, word, start: 0, is_doubtful: false, names: "" };
        self.call.arguments.push_mut(argument)
    }

    fn is_fully_listed(&self) -> bool {
        self.call.scopes.last().is_some_and(|spec| spec.is(Trait::FullyListed))
    }

    fn program(&mut self, path: &str) {
        // zsh's `=rm` is the path of rm.
        let name = path.rsplit('/').next().unwrap_or(path).trim_start_matches('=');
        let dashed = name.split_once('-').map(|(program, rest)| (Spec::of(program), rest));
        match dashed.filter(|(spec, _)| spec.is(Trait::DashedSubcommands)) {
            Some((spec, subcommand)) => {
                self.call.scopes.push(spec);
                self.subcommand(0, subcommand);
            }
            None => self.call.scopes.push(Spec::of_program(name)),
        }
    }

    fn subcommand(&mut self, at: usize, word: &str) {
        // So what came before it were values after all.
        let earlier = self.call.arguments.iter_mut().filter(|it| it.kind == Kind::Operand);
        earlier.for_each(|operand| operand.kind = Kind::Value);
        self.operands = 0;
        self.push(Kind::Subcommand, at, word);
        self.call.scopes.push(Spec::of(&format!("{}-{word}", self.call.scope())));
    }

    fn word(&mut self, at: usize, word: &'a str) {
        let is_doubtful = std::mem::take(&mut self.follows_unknown);
        let is_letters = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic());
        let has_sign =
            word.starts_with('-') || (word.starts_with('+') && self.call.is(Trait::Shell));
        match () {
            () if word == "--" && self.dashes(at, is_doubtful) => {}
            () if self.is_past_options => self.operand(at, word, is_doubtful),
            () if is_letters && at == 1 && self.call.is(Trait::BareCluster) => {
                self.cluster(at, "-", 0)
            }
            () if is_letters && !is_doubtful && self.call.is(Trait::BareLetters) => {
                self.cluster(at, "", 0)
            }
            // ps takes this for `aux`.
            () if word.starts_with("-aux") && self.call.is(Trait::BareLetters) => {
                self.cluster(at, "", 1)
            }
            () if word == "-" && self.in_spec(word).is_none() => {
                self.operand(at, word, is_doubtful)
            }
            () if has_sign && word != "+" && !self.is_dashed_operand(word) => {
                self.options(at, word)
            }
            () if is_doubtful && self.assumed_values > 0 => {
                self.assumed_values -= 1;
                self.push(Kind::Value, at, word);
            }
            () => self.operand(at, word, is_doubtful),
        }
    }

    /// Whether this `--` is a mark. A command follows the last of those that the spec shows.
    fn dashes(&mut self, at: usize, is_doubtful: bool) -> bool {
        let expected = self.call.roles().matches("-- ").count();
        if (self.is_past_options && expected == 0) || self.is_dashed_operand("--") {
            return false;
        }
        self.push(Kind::Mark, at, "--").is_doubtful = is_doubtful;
        self.is_past_options = true;
        let is_last = || !self.words[self.next..].iter().any(|word| word == "--");
        if expected > 0 && (self.call.of_kind(Kind::Mark).count() >= expected || is_last()) {
            self.inner(Role::Runs, self.words.len());
        }
        true
    }

    fn is_dashed_operand(&self, word: &str) -> bool {
        let is_listed = |letter| self.in_spec(&format!("-{letter}")).is_some();
        self.call.facts("dashed").any(|pattern| fits(pattern, word))
            && !word.chars().skip(1).all(is_listed)
    }

    fn operand(&mut self, at: usize, word: &str, is_doubtful: bool) {
        if !self.has_sure_operand && !self.is_past_options && self.enters(word) {
            return self.subcommand(at, word);
        }
        let mut roles = self.call.roles().split_ascii_whitespace();
        let role =
            roles.clone().take(self.operands + 1).all(|it| !it.ends_with("...") && it != "--");
        let role = roles.nth(self.operands).filter(|_| role).and_then(Role::named);
        let assigns = word.split_once('=').is_some_and(|(name, _)| is_variable_name(name));
        match role {
            Some(Role::Runs) if assigns => self.push(Kind::Operand, at, word).role = Role::Assigns,
            Some(role) if role == Role::Joins || (role == Role::Runs && !word.starts_with('-')) => {
                let first = self.call.arguments.len();
                self.next = at;
                self.inner(role, self.words.len());
                self.call.arguments[first].is_doubtful = is_doubtful;
            }
            _ => {
                self.push(Kind::Operand, at, word).is_doubtful = is_doubtful;
                self.operands += 1;
                self.has_sure_operand |= !is_doubtful;
                self.is_past_options |=
                    self.call.is(Trait::StopsAtOperand) || self.manual.stops_at_operand();
            }
        }
    }

    fn enters(&mut self, word: &str) -> bool {
        let is_listed =
            self.call.scopes.last().is_some_and(|it| it.subcommands().any(|it| it == word));
        let is_name = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let may_have_any = is_name && !self.call.is(Trait::StopsAtOperand) && self.operands == 0;
        let has_a_page = (is_listed || may_have_any) && self.manual.enter(word, is_listed);
        has_a_page || is_listed
    }

    /// Takes the words before `end` for a command.
    fn inner(&mut self, role: Role, end: usize) {
        for at in self.next..end {
            self.push(Kind::Inner, at, &self.words[at]).role = role;
        }
        self.next = end;
    }

    fn in_spec(&self, name: &str) -> Option<KnownOption> {
        let is_apart = self.call.scopes.len() > 1 && self.call.is(Trait::SeparateSubcommands);
        let own = self.call.scopes.get(usize::from(is_apart)..)?;
        own.iter().rev().find_map(|spec| spec.option(name)).or_else(|| {
            let may_be_short =
                name.starts_with("--") && self.is_fully_listed() && !self.call.is(Trait::SpellsOut);
            let spec = own.last().filter(|_| may_be_short)?;
            let mut longer = spec.long_options().filter(|long| long.starts_with(name));
            spec.option(longer.next().filter(|_| longer.next().is_none())?)
        })
    }

    fn look_up(&self, name: &str) -> Option<KnownOption> {
        let in_manual =
            || Some(KnownOption { takes: self.manual.takes(name)?, ..Default::default() });
        self.in_spec(name).or_else(in_manual)
    }

    /// A word that starts with a dash: one option, or several.
    fn options(&mut self, at: usize, word: &str) {
        let name = word.split('=').next().unwrap_or(word);
        let known = (name.len() > 2).then(|| self.look_up(name)).flatten();
        let first = word.get(..2).unwrap_or(word);
        let style =
            if self.call.is(Trait::WordOptions) { Style::Words } else { self.manual.style() };
        let is_one = match style {
            _ if known.is_some() || word.starts_with("--") => true,
            Style::Letters => false,
            // `-Xmx2g` is a letter with its value, even among words.
            Style::Words => {
                name.len() > 2 && self.look_up(first).is_none_or(|it| it.takes == Takes::Nothing)
            }
            Style::Unknown => self.in_spec(first).is_none(),
        };
        match is_one {
            true => self.option(at, name, known, (name != word).then_some(name.len() + 1)),
            false => self.cluster(at, &word[..1], 1),
        }
    }

    /// The letters of a word from `start` on, each of which is named with `sign`.
    fn cluster(&mut self, at: usize, sign: &str, mut start: usize) {
        let word = self.words[at].as_str();
        let values_follow = start == 0 || sign.is_empty() || self.call.is(Trait::ValuesFollow);
        let is_unlikely =
            word.len() > LONGEST_SURE_CLUSTER || !word[start..].chars().all(char::is_alphabetic);
        let counts =
            self.call.scopes.iter().any(|spec| spec.value("unlisted", "-NUMBER").is_some());
        let mut is_doubtful = false;
        while let Some(letter) = word[start..].chars().next() {
            let rest = &word[start..];
            let digits = rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
            let known = self.look_up(&format!("{sign}{letter}"));
            let (length, known) = match known {
                _ if digits > 0 && (counts || known.is_none()) => {
                    (digits, Some(Default::default()))
                }
                None if !letter.is_ascii_alphabetic() => {
                    self.follows_unknown = false;
                    return self.push(Kind::Value, at, rest).start = start;
                }
                _ => (letter.len_utf8(), known),
            };
            let (first, after) = (self.call.arguments.len(), &rest[length..]);
            let takes_rest = known.is_some_and(|it| it.takes != Takes::Nothing) && !values_follow;
            // getopt keeps the sign in `-d=x`, and most other parsers drop it.
            let has_sign = after.len() > 1 && after.starts_with('=') && !self.is_fully_listed();
            let value = ((takes_rest && !after.is_empty()) || has_sign)
                .then_some(start + length + usize::from(has_sign));
            self.option(at, &format!("{sign}{}", &rest[..length]), known, value);
            let option = &mut self.call.arguments[first];
            (option.start, option.is_doubtful) = (start, is_doubtful);
            is_doubtful |= self.follows_unknown && is_unlikely;
            start = if value.is_some() { word.len() } else { start + length };
        }
    }

    /// `attached` is where its value starts in the same word.
    fn option(
        &mut self,
        at: usize,
        name: &str,
        known: Option<KnownOption>,
        attached: Option<usize>,
    ) {
        self.follows_unknown = known.is_none() && attached.is_none() && !self.is_fully_listed();
        let KnownOption { names, takes, role } = known.unwrap_or_default();
        let option = self.push(Kind::Option, at, name);
        option.names = names;
        let option = option.clone();
        self.is_past_options |= self.call.facts("ends").any(|last| option.is_option(last));
        if let Some(start) = attached {
            let value = self.push(Kind::Value, at, &self.words[at][start..]);
            (value.role, value.start) = (role, start);
        }
        let is_detached = |next: &String| {
            // BSD's sed wants its empty suffix as a word.
            next.is_empty() || (self.call.is(Trait::DetachedNumbers) && next.parse::<i64>().is_ok())
        };
        let separate = match takes {
            Takes::Values(_) if role == Role::Runs => return self.command_up_to_its_end(),
            Takes::Values(count) => count - usize::from(attached.is_some()),
            Takes::Attached if attached.is_none() => {
                usize::from(self.words.get(self.next).is_some_and(is_detached))
            }
            _ => 0,
        };
        for _ in 0..separate {
            let Some((at, word)) = self.take() else { break };
            self.push(Kind::Value, at, word).role = role;
        }
    }

    fn command_up_to_its_end(&mut self) {
        let ends = |at: &usize| {
            self.words[*at] == ";" || (self.words[*at] == "+" && self.words[at - 1] == "{}")
        };
        let end = (self.next..self.words.len()).find(ends);
        self.inner(Role::Runs, end.unwrap_or(self.words.len()));
        if let Some((at, word)) = self.take() {
            self.push(Kind::Mark, at, word);
        }
    }
}

/// Those of operands depend on all the options, and on how many operands there are.
fn assign_roles(call: &mut Call) {
    let written = call.roles().split_ascii_whitespace().take_while(|role| *role != "--");
    let (of_options, of_operands): (Vec<_>, Vec<_>) = written.partition(|it| it.starts_with('-'));
    for KnownOption { names, role, .. } in of_options.into_iter().map(KnownOption::parse) {
        for at in 1..call.arguments.len() {
            if call.arguments[at - 1].is_option(names) && call.arguments[at].kind == Kind::Value {
                call.arguments[at].role = role;
            }
        }
    }
    let is_open = |it: &Argument| it.kind == Kind::Operand && it.role == Role::Any;
    let count = call.arguments.iter().filter(|it| is_open(it)).count();
    let repeated = of_operands.iter().position(|role| role.ends_with("..."));
    let operands = call.arguments.iter_mut().filter(|it| is_open(it));
    for (position, operand) in operands.enumerate() {
        let index = match repeated {
            // Those after the repeated role count from the end, once that has had an operand.
            Some(repeated) if position > repeated => {
                (of_operands.len() + position).saturating_sub(count).max(repeated)
            }
            _ => position,
        };
        let role = of_operands.get(index).and_then(|it| Role::named(it.trim_end_matches("...")));
        operand.role =
            role.filter(|it| !matches!(it, Role::Runs | Role::Joins)).unwrap_or_default();
        let keyed = operand.text.split_once('=').and_then(|(key, _)| {
            Some((
                key.len() + 1,
                call.scopes.last()?.option(key).filter(|_| !key.starts_with('-'))?,
            ))
        });
        if let Some((start, known)) = keyed {
            (operand.start, operand.role) = (start, known.role);
        }
    }
}
