//! A command as a tree of parts, each with its meaning and where that comes from.

mod grammar;

use std::fmt::Write;

use super::machine::Program;
use super::meanings::MOST_EXPANSIONS;
use super::reading::{Described, Entry};
use super::{Machine, Review};
use crate::programs::Kind;
use crate::syntax::{Dialect, Invocation, Item, Outline, Script};
use crate::text::clip;

const ENTRY_CHARS: usize = 500;
const EXCERPTS_BYTES: usize = 32_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PartKind {
    Program,
    Subcommand,
    Option,
    Operand,
    Syntax,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Part {
    pub text: String,
    pub kind: PartKind,
    pub meaning: Option<String>,
    pub source: Option<String>,
    /// How many parts it stands inside.
    #[serde(skip)]
    pub depth: usize,
}

#[derive(Default)]
pub struct Explanation {
    pub parts: Vec<Part>,
    /// The manuals' own words on those parts, at more length, for a model.
    pub excerpts: String,
    /// Why some parts have no meaning, where one cause covers them all.
    pub caveat: Option<&'static str>,
}

struct Explainer<'a> {
    machine: &'a Machine,
    script: &'a Script,
    explanation: Explanation,
    /// How many aliases have led here.
    expansions: usize,
    /// The redirections whose order matters, each by where it starts, with what it then means.
    reordered: Vec<(usize, String)>,
}

pub fn explain(Review { machine, script, .. }: &Review<'_>) -> Explanation {
    let mut explainer = Explainer {
        machine,
        script,
        explanation: Explanation::default(),
        expansions: 0,
        reordered: Vec::new(),
    };
    script.outline.iter().for_each(|outline| explainer.outline(outline, 0, machine.dialect));
    let Explanation { parts, excerpts, .. } = explainer.explanation;
    let cites_a_page =
        parts.iter().filter_map(|part| part.source.as_ref()).any(|source| source.ends_with(')'));
    let caveat = match () {
        () if script.has_errors => {
            Some("xchat cannot follow all of this syntax, so parts may be missing.")
        }
        () if !cites_a_page && !machine.manuals().are_installed() => Some(
            "No manual pages are installed, so only the syntax and a few programs' --help can be explained.",
        ),
        () => None,
    };
    Explanation { parts, excerpts, caveat }
}

impl Explainer<'_> {
    fn push(
        &mut self,
        text: &str,
        kind: PartKind,
        depth: usize,
        meaning: Option<String>,
        source: String,
    ) {
        let source = meaning.as_ref().map(|_| source);
        self.explanation.parts.push(Part { text: text.to_owned(), kind, meaning, source, depth });
    }

    fn quote(&mut self, name: &str, entry: &Entry) {
        let text = entry
            .tag
            .map(|tag| entry.page.entry_text(tag))
            .or_else(|| Some(format!("{name}: {}", entry.meaning.as_ref()?)));
        let excerpt =
            text.map(|text| format!("[{}] {}", entry.page.title, clip::line(&text, ENTRY_CHARS)));
        let excerpts = &mut self.explanation.excerpts;
        if let Some(excerpt) =
            excerpt.filter(|new| excerpts.len() < EXCERPTS_BYTES && !excerpts.contains(new))
        {
            let _ = writeln!(excerpts, "{excerpt}");
        }
    }

    fn outline(&mut self, outline: &Outline, depth: usize, dialect: Dialect) {
        let meaning = match &outline.item {
            Item::Call(index) => {
                let is_piped = self.script.invocations.iter().any(|it| it.upstream.contains(index));
                self.reordered.extend(grammar::in_their_order(&outline.inside, is_piped));
                return self.call(&self.script.invocations[*index], &outline.inside, depth);
            }
            Item::Syntax(construct) => grammar::construct(*construct, &outline.text, dialect),
            Item::Redirection { descriptor, operator, target } => {
                let own = self.reordered.extract_if(.., |(at, _)| *at == outline.span.start).next();
                let usual =
                    || grammar::redirection(descriptor.as_deref(), operator, target.as_ref());
                Some(own.map_or_else(usual, |(_, meaning)| meaning))
            }
        };
        // Code that comes in a here-document or through a pipe has no word of its own.
        let text = if outline.text.is_empty() { "(input)" } else { &outline.text };
        self.push(text, PartKind::Syntax, depth, meaning, format!("{} syntax", dialect.name()));
        outline.inside.iter().for_each(|inner| self.outline(inner, depth + 1, dialect));
    }

    fn call(&mut self, call: &Invocation, inside: &[Outline], depth: usize) {
        let reading = self.machine.read(call, self.script);
        let (name, shell) = (&call.words[0], call.dialect.name());
        let summary = reading
            .entry
            .as_ref()
            .and_then(|entry| Some((entry.meaning.clone()?, entry.page.title.clone())));
        let (meaning, source) = match (&reading.program, summary) {
            (Program::Alias(value), _) => {
                (Some(format!("Your alias for `{value}`")), shell.to_owned())
            }
            (Program::Function, _) => (Some("A shell function".to_owned()), shell.to_owned()),
            (_, Some((meaning, title))) => (Some(meaning), title),
            (Program::Builtin, None) => (Some(format!("Built into {shell}")), shell.to_owned()),
            _ => (None, String::new()),
        };
        self.push(&name.written, PartKind::Program, depth, meaning, source);
        reading.entry.iter().for_each(|entry| self.quote(call.program(), entry));

        if let (Program::Alias(value), true) = (&reading.program, self.expansions < MOST_EXPANSIONS)
        {
            let line = call
                .argument_words()
                .iter()
                .fold(value.clone(), |line, word| format!("{line} {}", word.written));
            let script = Script::parse(&line, call.dialect);
            let explanation = std::mem::take(&mut self.explanation);
            let mut meant = Explainer {
                script: &script,
                explanation,
                expansions: self.expansions + 1,
                reordered: Vec::new(),
                ..*self
            };
            script
                .outline
                .iter()
                .for_each(|outline| meant.outline(outline, depth + 1, call.dialect));
            self.explanation = meant.explanation;
            let redirections =
                inside.iter().filter(|inner| matches!(inner.item, Item::Redirection { .. }));
            return redirections.for_each(|inner| self.outline(inner, depth + 1, call.dialect));
        }
        let mut inside = inside.iter().peekable();
        let mut inner_depth = depth + 1;
        let mut previous_end = name.span.end;
        for argument in &reading.arguments {
            while let Some(inner) = inside.next_if(|inner| inner.span.start < argument.span.start) {
                let is_in_word = inner.span.start < previous_end;
                self.outline(inner, if is_in_word { inner_depth } else { depth + 1 }, call.dialect);
            }
            inner_depth = self.argument(argument, call, depth + 1) + 1;
            previous_end = argument.span.end;
        }
        for inner in inside {
            let is_in_word = inner.span.start < previous_end;
            self.outline(inner, if is_in_word { inner_depth } else { depth + 1 }, call.dialect);
        }
    }

    /// Returns the depth that the argument was given.
    fn argument(&mut self, argument: &Described, call: &Invocation, depth: usize) -> usize {
        let (kind, depth) = match argument.kind {
            Kind::Subcommand => (PartKind::Subcommand, depth),
            Kind::Option => (PartKind::Option, depth),
            Kind::Value => (PartKind::Operand, depth + 1),
            Kind::Operand | Kind::Inner => (PartKind::Operand, depth),
            Kind::Mark => (PartKind::Syntax, depth),
        };
        let word = call
            .words
            .iter()
            .find(|word| word.span == argument.span && word.written == argument.text);
        let by_shell = word
            .filter(|_| kind == PartKind::Operand)
            .and_then(|word| grammar::word(word, !call.via.is_empty()));
        let title = argument
            .entry
            .as_ref()
            .filter(|_| argument.meaning.is_some())
            .map(|entry| entry.page.title.clone());
        let source = title.unwrap_or_else(|| match &argument.meaning {
            Some(_) => "xchat".to_owned(),
            None => format!("{} syntax", call.dialect.name()),
        });
        let meaning = match (argument.meaning.clone(), by_shell) {
            (Some(meaning), Some(by_shell)) => Some(format!("{meaning}: {by_shell}")),
            (meaning, by_shell) => meaning.or(by_shell),
        };
        self.push(&argument.text, kind, depth, meaning, source);
        if let (Kind::Option | Kind::Subcommand, Some(entry)) = (argument.kind, &argument.entry) {
            self.quote(&argument.text, entry);
        }
        depth
    }
}
