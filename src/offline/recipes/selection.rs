//! A `find` command composed from clauses, for requests that select files. The clauses and the
//! actions are in `selection.grammar`.

use std::cell::OnceCell;

use super::exactness::PARTS;
use super::phrasing::{self, Term};
use super::request::{Bearing, Token};
use super::search::Search;
use super::shipped::GRAMMAR;
use super::value::{Type, Value};
use super::{Answer, System, index, template};
use crate::text::entries::{entries, first_word};
use crate::text::lists;
use crate::text::terms::{Class, Concept, Lexicon};

struct Clause {
    words: &'static str,
    /// A request that it fits has one of these, if there are any. Only then are its terms read.
    keywords: &'static [Concept],
    terms: OnceCell<Vec<Term>>,
    effects: &'static str,
}

pub struct Action {
    /// Those with a `?` may be absent.
    pub tags: &'static str,
    pub template: &'static str,
    pub bsd: Option<&'static str>,
    pub does: &'static str,
}

pub struct Grammar {
    clauses: Vec<Clause>,
    actions: Vec<Action>,
}

/// One effect of a clause, with its slots filled.
#[derive(Clone)]
pub struct Effect {
    pub key: &'static str,
    pub text: String,
    pub value: Option<Value>,
}

impl Effect {
    fn mark(key: &'static str) -> Self {
        Self { key, text: String::new(), value: None }
    }
}

/// The best way found to read the tokens up to some point.
#[derive(Clone, Default)]
struct Reading {
    score: usize,
    effects: Vec<Effect>,
}

type Values = Vec<(String, Value)>;

impl Grammar {
    pub fn new() -> Self {
        let mut keywords = index::clauses();
        let (mut clauses, mut actions) = (Vec::new(), Vec::<Action>::new());
        for (key, text) in entries(GRAMMAR) {
            let (left, right) = text
                .split_once("=>")
                .map_or((text, ""), |(left, right)| (left.trim(), right.trim()));
            match (key, actions.last_mut()) {
                ("clause", _) => clauses.push(Clause {
                    words: left,
                    keywords: keywords.next().unwrap_or_default(),
                    terms: OnceCell::new(),
                    effects: right,
                }),
                ("bsd", Some(action)) => action.bsd = Some(text),
                ("does", Some(action)) => action.does = text,
                _ => actions.push(Action { tags: left, template: right, bsd: None, does: "" }),
            }
        }
        Self { clauses, actions }
    }

    pub fn compose(&self, tokens: &[Token], lexicon: &Lexicon, system: &System) -> Option<Answer> {
        // "start wombat" looks for no name that starts so.
        tokens.first().filter(|it| !it.means("start end", lexicon))?;
        let may_fit = |clause: &&Clause| {
            clause.keywords.is_empty() || tokens.iter().any(|it| it.is_one_of(clause.keywords))
        };
        let clauses = Vec::from_iter(self.clauses.iter().filter(may_fit));
        let mut best: Vec<Option<Reading>> = vec![None; tokens.len() + 1];
        best[0] = Some(Reading::default());
        for at in 0..tokens.len() {
            let Some(before) = best[at].clone() else { continue };
            let mut offer = |end: usize, score, effects: Vec<Effect>| {
                let score = before.score + score;
                let and = Vec::from_iter(tokens[at].follows_and.then(|| Effect::mark("and")));
                if best[end].as_ref().is_none_or(|known| score > known.score) {
                    best[end] = Some(Reading {
                        score,
                        effects: [before.effects.clone(), and, effects].concat(),
                    });
                }
            };
            for clause in &clauses {
                let terms = clause.terms.get_or_init(|| phrasing::terms(clause.words, lexicon));
                for (end, matched, values) in ways(terms, tokens, at, 0, &Vec::new()) {
                    // One long clause beats the short ones that it could be cut into.
                    if let Some(mut effects) = effects(clause.effects, &values).filter(|_| end > at)
                    {
                        let is_noun = effects.iter().any(|effect| effect.key == "type");
                        effects.extend(is_noun.then(|| {
                            Effect::mark(if is_plural(&tokens[end - 1]) { "many" } else { "one" })
                        }));
                        offer(end, matched * matched, effects);
                    }
                }
            }
            if may_skip(&tokens[at]) {
                offer(at + 1, 0, Vec::from_iter(doubt(&tokens[at..], lexicon).map(Effect::mark)));
            }
        }
        Search::new(best.pop()??.effects)?.answer(&self.actions, system)
    }
}

/// "deleted files" asks about files, and is no call to delete any.
fn only_describes(token: &Token) -> bool {
    lists(
        "deleted removed erased moved copied compressed zipped gzipped extracted touched archived replaced",
        &token.text.to_lowercase(),
    )
}

fn is_plural(noun: &Token) -> bool {
    noun.text.ends_with(['s', 'S']) || noun.text.eq_ignore_ascii_case("everything")
}

/// "on this system" names a place, which a clause must take up.
fn may_skip(token: &Token) -> bool {
    (token.is(Class::Link) || token.is(Class::Soft))
        && !token.is_guess
        && !lists("system machine computer", &token.text.to_lowercase())
}

/// What it risks to pass over the first token, as in "remove the .txt *from* files" or "files *to* delete".
fn doubt(tokens: &[Token], lexicon: &Lexicon) -> Option<&'static str> {
    match tokens[0].bearing(lexicon) {
        Some(Bearing::From | Bearing::To) => Some("unclear"),
        Some(Bearing::In) => Some("inside"),
        _ => tokens[0].means(PARTS, lexicon).then_some("unclear"),
    }
}

/// Each way in which `terms` fit from token `at`: where it ends, how much it has matched, and its values.
fn ways(
    terms: &[Term],
    tokens: &[Token],
    at: usize,
    matched: usize,
    values: &Values,
) -> Vec<(usize, usize, Values)> {
    let Some((term, rest)) = terms.split_first() else {
        return vec![(at, matched, values.clone())];
    };
    let mut found = match term {
        Term::Word { is_optional: true, .. } => ways(rest, tokens, at, matched, values),
        _ => Vec::new(),
    };
    // "to" and "from" start clauses of their own, and must not be passed over.
    let is_passed =
        |token: &&Token| matched > 0 && may_skip(token) && !lists("to into from", &token.text);
    for start in at..=at + tokens[at..].iter().take_while(is_passed).count() {
        match term {
            // "*.log and files" are two things, and not log files.
            Term::Word { .. }
                if !values.is_empty()
                    && tokens.get(start).is_some_and(|token| token.follows_and) => {}
            Term::Word { choices, .. }
                if tokens
                    .get(start)
                    .is_some_and(|token| token.is_one_of(choices) && !only_describes(token)) =>
            {
                found.extend(ways(rest, tokens, start + 1, matched + 1, values));
            }
            Term::Word { .. } => {}
            Term::Slot(name) => {
                let Some((value, length)) = value_at(name, tokens, start, matched > 0, rest) else {
                    continue;
                };
                let values = [values.clone(), vec![(name.clone(), value)]].concat();
                found.extend(ways(rest, tokens, start + length, matched + length, &values));
            }
        }
    }
    found
}

fn value_at(
    name: &str,
    tokens: &[Token],
    at: usize,
    is_introduced: bool,
    rest: &[Term],
) -> Option<(Value, usize)> {
    let kind = Type::named(name.trim_end_matches('2'))?;
    let found = kind.read(&tokens[at..])?;
    let (token, text) = (&tokens[at], &found.value.text);
    let is_labelled = || {
        let next = tokens.get(at + 1).filter(|next| next.is(Class::Names));
        next.is_some_and(|next| rest.iter().any(|term| next.is_one_of(term.choices())))
            || (at > 0
                && lists("directory folder dir string text word", &tokens[at - 1].text)
                && is_introduced)
    };
    let is_unknown = token.concept.is_none() || token.is_guess;
    let follows = |words| at > 0 && lists(words, &tokens[at - 1].text.to_lowercase());
    let is_believable = match kind {
        Type::Folder | Type::Path if found.is_bare => {
            is_introduced
                && (crate::os::paths::expand_home(text).exists() || (is_unknown && is_labelled()))
        }
        // With nothing to introduce it, "logs" could as well be a name to look for.
        Type::Folder => {
            is_introduced || text.contains('/') || found.length > 1 || text == "." || text == "~"
        }
        Type::Filename if !is_introduced => match token.is_quoted {
            true => {
                text.contains(['.', '*'])
                    || (at > 0 && tokens[at - 1].is(Class::Names))
                    || follows("except excluding")
            }
            false => text.contains('.') && !text.starts_with('.'),
        },
        Type::Filename if found.is_bare => is_unknown || follows("named called"),
        Type::Text if found.is_bare => is_unknown || is_labelled(),
        _ => true,
    };
    is_believable.then_some((found.value, found.length))
}

fn effects(written: &'static str, values: &Values) -> Option<Vec<Effect>> {
    let value_of =
        |name: &str| values.iter().find(|(slot, _)| slot == name).map(|(_, value)| value);
    let effect = |written: &'static str| {
        let (key, text) = first_word(written.trim());
        Some(match (key, first_word(text)) {
            ("tag", (tag, slot)) => Effect {
                key,
                text: tag.to_owned(),
                value: value_of(slot.trim_matches(['{', '}'])).cloned(),
            },
            _ => Effect { key, text: template::fill(text, value_of)?, value: None },
        })
    };
    written.split(" && ").filter(|written| !written.is_empty()).map(effect).collect()
}
