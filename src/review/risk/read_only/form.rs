//! Matching one `read` line against a command. Where a spelling is ambiguous, it does not match.

use super::{arguments, awk, sed};
use crate::programs::{Argument, Kind, Role};
use crate::review::risk::variables;
use crate::syntax::{Invocation, Script, Word};
use crate::text::wildcard::fits_any;

type Check = fn(&Invocation) -> bool;

#[derive(Default)]
pub struct Form<'a> {
    verbs: Vec<&'a str>,
    /// Each is a choice of options, one of which must come before the operands.
    required: Vec<&'a str>,
    /// The only other options that it may have. Without this list, any that is not `denied`.
    allowed: Option<&'a str>,
    denied: &'a str,
    max_operands: Option<usize>,
    each_operand: Option<&'a str>,
    no_argument: Option<&'a str>,
    check: Option<Check>,
    pub is_malformed: bool,
}

impl<'a> Form<'a> {
    pub fn new(line: &'a str) -> Self {
        let (before, rest) = line.split_once('[').unwrap_or((line, ""));
        let (allowed, after) = rest.split_once(']').map_or((None, rest), |(a, b)| (Some(a), b));
        let mut form = Self { allowed, ..Self::default() };
        for term in before.split_ascii_whitespace().chain(after.split_ascii_whitespace()) {
            match term.split_once(':').unwrap_or((term, "")) {
                ("max", count) if count.parse::<usize>().is_ok() => {
                    form.max_operands = count.parse().ok()
                }
                ("each", patterns) => form.each_operand = Some(patterns),
                ("no", patterns) => form.no_argument = Some(patterns),
                ("@sed", _) => form.check = Some(sed::only_prints),
                ("@awk", _) => form.check = Some(awk::only_prints),
                _ if term.starts_with("!-") => form.denied = &term[1..],
                _ if term.starts_with('-') => form.required.push(term),
                _ if term.contains([':', '@', '!']) => form.is_malformed = true,
                _ => form.verbs.push(term),
            }
        }
        // Without the full list of options, a value cannot be told from an operand or an option.
        let needs_list = !form.required.is_empty()
            || form.max_operands.is_some()
            || form.each_operand.is_some()
            || form.check.is_some();
        form.is_malformed |= needs_list && allowed.is_none();
        form
    }

    pub fn fits(&self, call: &Invocation, globals: &str, script: &Script) -> bool {
        let mut rest = &call.arguments[..];
        for verb in &self.verbs {
            let is_global = |it: &&Argument| it.kind == Kind::Value || is_listed(it, globals);
            let skipped = rest.iter().take_while(is_global).count();
            match rest[skipped..].split_first() {
                Some((first, others)) if is_positional(first) && is_verb(first, verb, call) => {
                    rest = others
                }
                _ => return false,
            }
        }
        let own: Vec<_> = rest.iter().filter(|it| !it.is_handed_on()).collect();
        !self.is_malformed
            && self.is_read_as_written(call, script)
            && !call.arguments.iter().any(|it| self.denies(it, call))
            && !call.argument_words().iter().any(|word| self.may_exclude(word, script))
            && self.allowed.is_none_or(|allowed| self.accepts(&own, allowed, call))
    }

    /// Whether no word can turn out to be an option, where the reading took it for something else.
    fn is_read_as_written(&self, call: &Invocation, script: &Script) -> bool {
        // find reads actions after a `--`, and `git stash list` drops it and passes the rest on.
        let heeds_dashes = self.no_argument.is_none() && self.verbs.len() <= 1;
        let is_end = |it: &Argument| {
            it.text == "--" && it.kind == Kind::Mark && (!it.is_doubtful || self.allowed.is_some())
        };
        // find puts paths in place of `{}`, inside a word too.
        let is_filled_in = call.via.iter().any(|via| via == "find");
        let is_safe = |argument: &Argument| {
            let mut word = call.as_word(argument);
            word.globs |= is_filled_in && word.text.contains("{}");
            let after_dash = word.text.strip_prefix('-').and_then(|rest| rest.chars().next());
            match argument.kind {
                Kind::Option => word.is_literal() || is_plain_name(&argument.text),
                Kind::Value if argument.start > 0 => {
                    let joined = Word { text: format!("={}", word.text), ..word.clone() };
                    // Were it empty, a letter would take the next word in its place.
                    let has_sign = call.word(argument).text[..argument.start].ends_with('=');
                    word.is_literal()
                        || (has_sign && arguments::stays_an_operand(&joined, script))
                        || word.text == "{}"
                }
                // Some values are optional, so one that looks like an option may be one. A key to
                // sort by is never optional, and a dash reverses it.
                Kind::Value if after_dash.is_some_and(|c| !c.is_ascii_digit()) => {
                    self.no_argument.is_some_and(|it| it.starts_with('-'))
                        || (word.is_literal()
                            && call.values("--sort").any(|it| it.word == argument.word))
                }
                Kind::Value if arguments::is_quoted(&word) => true,
                _ => word.is_literal() || arguments::stays_an_operand(&word, script),
            }
        };
        let before_end = call.arguments.iter().take_while(|it| !(heeds_dashes && is_end(it)));
        before_end.filter(|it| !it.is_handed_on() || call.name() == "find").all(is_safe)
    }

    fn denies(&self, argument: &Argument, call: &Invocation) -> bool {
        let word = &call.word(argument).text;
        let is_denied = |denied: &str| match (word.strip_prefix("--"), denied.strip_prefix("--")) {
            // GNU programs take any abbreviation.
            (Some(written), Some(long)) => {
                !written.is_empty()
                    && long.starts_with(written.split('=').next().unwrap_or(written))
            }
            (None, None) if argument.kind == Kind::Option => argument.is_option(denied),
            // After an unknown option, a `--` may be its value, and a cluster may go on.
            (None, None) => {
                argument.role != Role::Text && word.starts_with('-') && word.contains(&denied[1..])
            }
            _ => false,
        };
        self.denied.split_terminator('|').any(is_denied)
    }

    fn excludes(&self, word: &Word) -> bool {
        self.no_argument.is_some_and(|patterns| fits_any(patterns, &word.text))
    }

    /// Whether it is excluded, or a value that the line gives to a variable may make it so.
    fn may_exclude(&self, word: &Word, script: &Script) -> bool {
        let names = variables::mentioned(&word.text);
        let mut values = names.flat_map(|name| variables::values(name, script));
        self.excludes(word)
            || (word.expands
                && self.no_argument.is_some_and(|patterns| !patterns.starts_with('-'))
                && (!arguments::holds_only_names(word, script)
                    || values.any(|value| !value.globs || self.excludes(value))))
    }

    fn accepts(&self, own: &[&Argument], allowed: &str, call: &Invocation) -> bool {
        // BSD programs stop at the first operand.
        let (leading, rest) = own.split_at(own.iter().take_while(|it| !is_positional(it)).count());
        let is_required = |it: &Argument| self.required.iter().any(|names| it.is_option(names));
        let options = || own.iter().filter(|it| it.kind == Kind::Option);
        let operands = || own.iter().filter(|it| is_positional(it));
        let trailing = rest.iter().filter(|it| it.kind == Kind::Option).count();
        // A pattern or a variable may stand for any number of words.
        let is_counted = own.iter().all(|it| {
            let word = call.word(it);
            word.is_literal()
                || word.text.ends_with("{}") && call.is_wrapper
                || (it.kind == Kind::Value && arguments::is_quoted(word))
        });
        options().all(|it| is_listed(it, allowed) || is_required(it))
            && self.required.iter().all(|names| leading.iter().any(|it| it.is_option(names)))
            && self
                .max_operands
                .is_none_or(|max| is_counted && operands().count() + trailing <= max)
            && self
                .each_operand
                .is_none_or(|each| is_counted && operands().all(|it| fits_any(each, &it.text)))
            && self.check.is_none_or(|check| check(call))
    }
}

fn is_positional(argument: &Argument) -> bool {
    matches!(argument.kind, Kind::Subcommand | Kind::Operand)
}

fn is_verb(argument: &Argument, verbs: &str, call: &Invocation) -> bool {
    call.word(argument).is_literal() && fits_any(verbs, &argument.text)
}

fn is_plain_name(option: &str) -> bool {
    option.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// Whether an option is in a list such as `-arv --sort`, under any of its names.
fn is_listed(option: &Argument, list: &str) -> bool {
    let names_it = |entry: &str, name: &str| {
        let is_number = name[1..].chars().all(|c| c.is_ascii_digit());
        let is_letter = !entry.starts_with("--") && (name.len() == 2 || is_number);
        entry == name || (is_letter && name[1..].chars().all(|c| entry[1..].contains(c)))
    };
    option.kind == Kind::Option
        && option.spellings().any(|name| {
            name.starts_with('-')
                && list.split_ascii_whitespace().any(|entry| names_it(entry, name))
        })
}
