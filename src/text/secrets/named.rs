//! Secrets that follow their names: in assignments, settings, options, headers, markup and code.

use std::sync::LazyLock;

use super::names::{self, Certainty, is_name_char};
use super::values::{self, is_secret, quoted};
use super::{Spans, apart, finder::Finder, lines, span_of};
use crate::os::paths;
use crate::text::{is_variable_name, lists};

const LONGEST_NAME: usize = 100;
/// Words that stand between the start of a line and the name that it sets.
const SETTERS: &str = "export set setenv setx declare typeset readonly local env ENV ARG \
    proxy_set_header fastcgi_param SetEnv";
/// Commands whose output is the secret that they name.
const PRINTERS: [&str; 4] = ["cat ", "echo $", "echo \"$", "jsonpath="];
const DECLARERS: &str = "let const var val mut final String string auto if return";
/// After a colon, these make a message of what could be a pass phrase.
const MESSAGE_WORDS: &str = "not no must should cannot can't could is are was has have please enter \
    error failed failure invalid required expired missing denied successfully updated unchanged \
    used see sorry command files";
/// Those that are seldom installed where their command lines are read.
const PROGRAMS: &str = "psql pg_dump pg_restore mysql mysqldump docker kubectl helm terraform aws gh \
    npm npx yarn node cargo go python rails bundle restic borg vault sshpass ansible-playbook";
/// Programs that are as likely to be a word of a pass phrase.
const ENGLISH: &str = "time yes true false top free more less look see open view last who which \
    file date test link touch watch write sleep head tail split join cut sort tree at as w red";

pub fn find(text: &str, spans: &mut Spans) {
    static STEMS: LazyLock<Finder> = LazyLock::new(|| Finder::new(names::STEMS.split(' ')));
    let mut done = 0;
    for stem in STEMS.places(text) {
        if stem.start() < done {
            continue;
        }
        let start = text[..stem.start()].trim_end_matches(is_name_char).len();
        done = text.len() - text[stem.end()..].trim_start_matches(is_name_char).len();
        // JSON's `\n` is no part of the name that follows it.
        let start = start + usize::from(text[..start].ends_with('\\') && start < stem.start());
        let name = text[start..done].trim_end_matches('.');
        if name.len() > LONGEST_NAME {
            continue;
        }
        let (before, after) = (lines::before(text, start), lines::after(text, start + name.len()));
        // In a label such as "Public key", the word before says what kind it is.
        let kind = before.strip_suffix(' ').filter(|_| name.eq_ignore_ascii_case("key"));
        let kind =
            kind.and_then(|it| it.rsplit(|c: char| !c.is_alphabetic()).next()).unwrap_or_default();
        let is_printed = PRINTERS.iter().any(|program| before.contains(program));
        let stem =
            name.rsplit_once('.').filter(|it| is_printed && it.1 == "txt").map_or(name, |it| it.0);
        let label =
            if kind.is_empty() { stem.to_owned() } else { format!("{} key", kind.to_lowercase()) };
        let Some(certainty) = names::certainty(&label) else { continue };
        let named = Named { text, name, certainty, before, after, is_printed };
        let found =
            named.value().map(|value| vec![value]).unwrap_or_else(|| named.values_elsewhere());
        for value in found {
            let mut span = span_of(text, value);
            if span.len() > lines::NEAR / 2 {
                // Only the start of a very long value has been looked at.
                let rest = &text[span.end..];
                span.end += rest.find(['\n', '\r', ' ', '"', '\'', '<']).unwrap_or(rest.len());
            }
            // A plan or a diff may show what it changes to.
            let changed = lines::after(text, span.end).strip_prefix("\" -> ").and_then(quoted);
            spans.extend(changed.map(|new| span_of(text, new)));
            done = if span.start <= span_of(text, after).end { done.max(span.end) } else { done };
            spans.push(span);
        }
    }
}

/// A secret's name, and the rest of its line.
struct Named<'a> {
    text: &'a str,
    name: &'a str,
    certainty: Certainty,
    before: &'a str,
    after: &'a str,
    /// It stands in a command that prints it.
    is_printed: bool,
}

impl<'a> Named<'a> {
    fn value(&self) -> Option<&'a str> {
        let closed = self.after.trim_start_matches(['\\', '"', '\'', ']', '*']);
        let rest = closed.trim_start();
        let is_tight = rest.len() == self.after.len();
        if let Some(default) = rest.strip_prefix(":-").filter(|_| self.before.ends_with("${")) {
            self.judged(default.split('}').next()?)
        } else if let Some(other) = rest.strip_prefix("==") {
            self.at_most(Certainty::Likely, quoted(other.trim_start_matches([' ', '=']))?)
        } else if let Some(value) = ["=>", ":=", "?="].iter().find_map(|it| rest.strip_prefix(it)) {
            self.setting(value.trim_start(), false)
        } else if let Some(value) = rest.strip_prefix('=') {
            match is_tight && !value.starts_with(' ') {
                true => self.assigned(value),
                false if is_tight && value.trim_start().contains([' ', '=']) => None,
                false => self.setting(value.trim_start(), false),
            }
        } else if let Some(value) = rest.strip_prefix([':', '：']) {
            self.after_colon(value)
        } else if self.opens_element() {
            self.judged(apart::element_text(self.text, span_of(self.text, self.after).start)?)
        } else if let Some(argument) = rest.strip_prefix('(').filter(|_| is_tight) {
            let sets = self.name.rsplit('.').next()?.starts_with("set");
            self.at_most(
                if sets { Certainty::Sure } else { Certainty::Possible },
                quoted(argument)?,
            )
        } else if let Some(next) = rest.strip_prefix(',').filter(|_| !is_tight) {
            self.next_argument(quoted(next.trim_start())?)
        } else {
            self.after_space(rest).filter(|_| closed.starts_with([' ', '\t']))
        }
    }

    /// Those that stand on other lines, or in another attribute.
    fn values_elsewhere(&self) -> Vec<&'a str> {
        let at = span_of(self.text, self.after).start;
        let opener = self.after.trim_start_matches(['"', '\'', ':', '=', ' ']).trim_end();
        let mut values = match opener {
            "|" | "|-" | "|+" | ">" | ">-" if self.after.contains(':') => {
                lines::block(self.text, at).collect()
            }
            "" | "," | "\\" if self.is_option() || self.name == "requirepass" => {
                let next = lines::below(self.text, at).next().map(|line| lines::content(line).1);
                let next = next.map(|next| next.strip_prefix("2) ").unwrap_or(next));
                let next = next.map(|next| values::unquoted(values::word(next, None)));
                Vec::from_iter(next.filter(|next| !next.starts_with('-')))
            }
            _ => apart::values_of(self.text, self.name),
        };
        values.retain(|value| is_secret(self.certainty, value));
        values.extend(self.generated_nearby());
        values.extend(self.printed_below(at));
        values
    }

    /// Whatever the sentence, a long random word beside such a name is the secret. A hash is in one case.
    fn generated_nearby(&self) -> Option<&'a str> {
        let near = |text: &'a str| {
            let words = text.split(|c: char| c.is_whitespace() || "\"'(),;".contains(c));
            words.filter(|word| !word.is_empty())
        };
        let is_it = |word: &&str| {
            word.len() >= 24
                && values::looks_generated(word)
                && [char::is_lowercase, char::is_uppercase, char::is_numeric]
                    .into_iter()
                    .all(|it| word.contains(it))
                && !word.starts_with("AAAA")
                && !word.starts_with("sha")
                && !word.trim_end_matches('=').contains('=')
        };
        let words = near(self.after).take(4).chain(near(self.before).rev().take(4));
        let is_public = words
            .clone()
            .any(|word| lists("public id fingerprint", &word.trim_end_matches(':').to_lowercase()));
        words.into_iter().find(is_it).filter(|word| !is_public && !values::is_stand_in(word))
    }

    /// As in `cat master.key`, and then a line of one word.
    fn printed_below(&self, at: usize) -> Option<&'a str> {
        let is_whole = self.is_printed && self.after.len() < 30;
        let next = lines::below(self.text, at).take(usize::from(is_whole)).next()?.trim();
        Some(next).filter(|it| {
            !it.trim_end_matches('=').contains([' ', '=', ':']) && is_secret(Certainty::Likely, it)
        })
    }

    fn judged(&self, value: &'a str) -> Option<&'a str> {
        self.at_most(Certainty::Sure, value)
    }

    fn at_most(&self, certainty: Certainty, value: &'a str) -> Option<&'a str> {
        // `--secret` as often takes the name of one.
        let certainty = if self.name == "--secret" { Certainty::Possible } else { certainty };
        // The secrets inside an object have names of their own.
        let is_object = value.starts_with(['{', '[']) && value.contains(['"', '\'']);
        let is_placeholder = self.is_option()
            && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
            && names::certainty(value).is_some();
        // As in `token: 42` and `pass=12`.
        let is_count = value.len() < 4
            && value.parse::<i16>().is_ok()
            && self.name.contains(char::is_lowercase)
            && (self.name.len() < 5 || !names::is_of_a_password(self.name));
        (!is_object
            && !is_placeholder
            && !is_count
            && is_secret(self.certainty.min(certainty), value))
        .then_some(value)
    }

    fn bare(&self, certainty: Certainty, value: &'a str) -> Option<&'a str> {
        let first = value.split(' ').next().unwrap_or(value);
        let is_declared = self.words_before().next().is_some_and(|word| lists(DECLARERS, word))
            || self.before.ends_with('$')
            || ["self.", "this."].iter().any(|owner| self.name.starts_with(owner));
        let is_code = (is_declared && !values::looks_generated(first))
            || values::is_code(first, self.name)
            || lists("await new not lambda function", first);
        let has_own_bracket = |close, open| value.ends_with(close) && !value.contains(open);
        let closes =
            [(')', '('), ('}', '{'), (']', '[')].iter().any(|(a, b)| has_own_bracket(*a, *b))
                && self.before.contains(['(', '{', '[']);
        self.at_most(certainty, &value[..value.len() - usize::from(closes)]).filter(|_| !is_code)
    }

    fn is_option(&self) -> bool {
        // In `mysql -pmypass db` the name is itself the secret.
        let is_joined = self
            .name
            .strip_prefix("-p")
            .is_some_and(|rest| !lists("ass assword asswd assphrase w wd sk", rest));
        !is_joined
            && self.name.starts_with('-')
            && self.before.chars().next_back().is_none_or(|c| " \t\"'[".contains(c))
    }

    fn words_before(&self) -> impl Iterator<Item = &'a str> {
        self.before.split_whitespace().rev()
    }

    /// Whether only a line's prefix comes before it, as in a file of settings.
    fn starts_line(&self) -> bool {
        let before = lines::content(self.before).1;
        let last = before.split_whitespace().rfind(|word| !word.starts_with('-'));
        before.is_empty()
            || before.ends_with([':', '|', '#'])
            || before == ";"
            || last.is_some_and(|word| lists(SETTERS, word))
    }

    fn opens_element(&self) -> bool {
        let tag = self.before.rsplit_once('<').map(|(_, tag)| tag);
        tag.is_some_and(|tag| tag.is_empty() || (tag.ends_with(':') && !tag.contains([' ', '/'])))
            && self.after.starts_with(['>', ' '])
    }

    /// `NAME=value`: one word in a command, but the rest of the line in a file.
    fn assigned(&self, rest: &'a str) -> Option<&'a str> {
        let inside = values::open_quote(self.before);
        if let Some(escaped) = rest.starts_with("\\\"").then(|| quoted(rest)) {
            return self.judged(escaped?);
        }
        let word = values::word(rest, inside);
        if quoted(word).is_some() {
            let is_closed =
                word.len() > 1 && word.trim_end_matches([')', ']', '}']).ends_with(['"', '\'']);
            let inner = quoted(rest)?;
            let has_pieces = is_closed
                && word
                    .get(inner.len() + 2..)
                    .is_some_and(|more| more.matches(['"', '\'']).count() > 1);
            return self.judged(if has_pieces { word } else { inner });
        }
        let is_whole_string = inside.is_some_and(|mark| self.before.ends_with(mark));
        let line = match inside {
            Some(mark) if is_whole_string && mark != '`' => {
                let string = &self.text
                    [span_of(self.text, self.before).end - 1..span_of(self.text, rest).end];
                quoted(string).and_then(|it| it.get(self.name.len() + 1..)).unwrap_or(word)
            }
            None if self.starts_line() && !self.is_option() => without_comment(rest),
            _ if self.before.ends_with(';') => rest.split([';', '"', '\'']).next().unwrap_or(word),
            _ => word,
        };
        let more = line.get(word.len()..).filter(|more| more.starts_with(' ') && !is_command(more));
        let is_phrase = more.is_some()
            && !word.starts_with(['$', '`', '/', '~'])
            && !values::looks_generated(word);
        self.bare(Certainty::Sure, if is_phrase { line } else { word })
    }

    fn after_colon(&self, rest: &'a str) -> Option<&'a str> {
        let is_in_an_id = self.before.contains("arn:") && self.before.ends_with(':');
        let is_path = self.before.ends_with('/') || rest.starts_with(':') || is_in_an_id;
        // A test's verdict, and the user in `https://token:…@`, which the rule for URLs reads.
        if is_path || (self.name == "PASS" && quoted(rest.trim_start()).is_none()) {
            return None;
        }
        // As in `password: str = "x"`.
        let typed = rest.split_once(" = ").filter(|(kind, _)| !kind.trim().contains([' ', '"']));
        match typed {
            Some((_, value)) => self.judged(quoted(value)?),
            None => self.setting(rest.trim_start(), true),
        }
    }

    /// `name = value` and `name: value`. Only a colon also leads to messages.
    fn setting(&self, rest: &'a str, may_be_message: bool) -> Option<&'a str> {
        let inside = values::open_quote(self.before)
            .filter(|mark| !self.after.trim_start_matches('\\').starts_with(*mark));
        if let Some(inner) = quoted(rest).filter(|_| inside.is_none_or(|it| !rest.starts_with(it)))
        {
            let is_sentence = inner.contains(' ') && is_message(inner);
            return self.judged(inner).filter(|_| !is_sentence);
        }
        let (word, line) = (values::word(rest, inside), without_comment(rest));
        let more = line.get(word.len()..).unwrap_or_default();
        let is_in_code =
            more.starts_with([',', ';']) && word.chars().all(|c| c.is_alphabetic() || c == '_');
        if !more.starts_with(' ') {
            self.bare(if is_in_code { Certainty::Possible } else { Certainty::Sure }, word)
        } else if self.starts_line()
            && (names::is_of_a_password(self.name) || !may_be_message)
            && !is_message(line)
            && !more.contains(['(', '=', '{', '|', ':'])
        {
            self.bare(Certainty::Sure, line)
        } else {
            self.bare(Certainty::Likely, word)
        }
    }

    /// As in `define('DB_PASSWORD', 'x')` and `["--password", "x"]`.
    fn next_argument(&self, value: &'a str) -> Option<&'a str> {
        let call = self.before.trim_end_matches(['"', '\'', ' ']);
        let sets = ["put(", "setProperty(", "setenv("].iter().any(|it| call.ends_with(it));
        // What follows a variable's name in a call is its value, or else its default.
        let is_variable = call.ends_with('(')
            && !self.name.contains(char::is_lowercase)
            && (value.contains(char::is_lowercase) || names::certainty(value).is_none());
        let is_sure = sets || is_variable || (self.is_option() && !value.starts_with('-'));
        self.at_most(if is_sure { Certainty::Sure } else { Certainty::Likely }, value)
    }

    /// Options, directives such as `requirepass x`, rows of a table, and sentences.
    fn after_space(&self, rest: &'a str) -> Option<&'a str> {
        let rest = ["is ", "| ", "-> "]
            .iter()
            .find_map(|it| rest.strip_prefix(it))
            .unwrap_or(rest)
            .trim_start();
        let written = values::word(rest, values::open_quote(self.before));
        let (value, is_password) = (values::unquoted(written), names::is_of_a_password(self.name));
        let is_last =
            without_comment(&rest[written.len()..]).trim_matches([' ', ';', '|', '│']).is_empty();
        let is_set = self.words_before().take(3).any(|word| lists(SETTERS, &word.to_lowercase()));
        let is_compound = self.name.contains(['_', '-', '.']) || self.name.len() > 5;
        let certainty = match () {
            () if value.starts_with('-') || self.before.ends_with('/') || self.name == "PASS" => {
                return None;
            }
            // A manual leaves a gap before an option's meaning.
            () if self.is_option() && self.after.starts_with("  ") => return None,
            () if self.is_option() || (is_set && is_compound && is_last) => Certainty::Sure,
            () if is_set
                && is_variable_name(self.name)
                && !self.name.contains(char::is_lowercase) =>
            {
                Certainty::Sure
            }
            () if is_password && value.len() < written.len() && !is_message(value) => {
                Certainty::Sure
            }
            () if is_password
                && is_last
                && self.starts_line()
                && is_compound
                && self.name != "passwd"
                && !self.name.starts_with(char::is_uppercase) =>
            {
                Certainty::Sure
            }
            () if is_password && is_compound && self.name != "passwd" => Certainty::Likely,
            () if is_last && self.starts_line() && self.certainty == Certainty::Sure => {
                Certainty::Likely
            }
            () if self.certainty == Certainty::Sure => Certainty::Possible,
            () => return None,
        };
        self.bare(certainty, if is_last { value } else { value.trim_end_matches('.') })
    }
}

fn without_comment(line: &str) -> &str {
    let end = [" #", "\t#", " ;", "\t;", " //"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim_end()
}

fn is_message(text: &str) -> bool {
    let mut words = text.split([' ', ',', '.']);
    words.any(|word| lists(MESSAGE_WORDS, &word.to_lowercase()))
}

/// Whether what follows an assignment is the command that it is for, or further assignments.
fn is_command(more: &str) -> bool {
    let first = more.split_whitespace().next().unwrap_or_default();
    let has_syntax = |word: &str| {
        (word.starts_with('-') && word.len() > 1)
            || lists("| || && > >> \\", word)
            || word.split_once('=').is_some_and(|(name, _)| is_variable_name(name))
    };
    first.contains('/')
        || more.split_whitespace().any(has_syntax)
        || lists(PROGRAMS, first)
        || (!lists(ENGLISH, first) && paths::find_program(first).is_some())
}
