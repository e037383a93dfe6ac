//! From tree-sitter's tree of a bash command to a [`Script`].

use std::ops::Range;

use tree_sitter::Node;

use super::constructs::{self, may_evaluate};
use super::inner::{self, Inner};
use super::outline::{self, Construct, Item, Outline};
use super::source::Source;
use super::tree::{MAX_BYTES, tree};
use super::words::{extend_word, word};
use super::{Binding, Dialect, Invocation, Script, Word};
use crate::programs::{Role, Trait};

pub const MAX_DEPTH: usize = 120;
const MAX_WRAPPERS: usize = 12;

/// Words that can stand before a command in some shell.
const KEYWORDS: &[&str] =
    &["if", "then", "else", "elif", "do", "while", "until", "and", "or", "not", "begin", "!", "{"];

pub fn script(line: &str, dialect: Dialect) -> Script {
    let mut builder = Builder { bytes_left: MAX_BYTES, ..Builder::default() };
    let outline = builder.code(line, &Scope { dialect, ..Scope::default() });
    let Builder { script, is_opaque, .. } = builder;
    Script { complete: !(script.has_errors || script.is_excessive || is_opaque), outline, ..script }
}

/// What a command inherits from the constructs around it.
#[derive(Clone, Default)]
pub struct Scope {
    via: Vec<String>,
    pub upstream: Range<usize>,
    function: Option<String>,
    pub is_concurrent: bool,
    pub depth: usize,
    dialect: Dialect,
    is_elsewhere: bool,
    pub input_files: Vec<Word>,
    pub emptied: Vec<usize>,
}

impl Scope {
    pub fn deeper(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

#[derive(Default)]
pub struct Builder {
    pub script: Script,
    /// The outline of the code being read, not yet nested.
    pub parts: Vec<Outline>,
    bytes_left: usize,
    /// The code being read holds something that the grammar got wrong.
    pub is_misread: bool,
    /// How many of its here-documents the grammar has yet to agree on.
    pub unseen_documents: usize,
    /// It parsed, but some part can turn data into code.
    is_opaque: bool,
}

impl Builder {
    pub fn next_index(&self) -> usize {
        self.script.invocations.len()
    }

    pub fn code(&mut self, code: &str, scope: &Scope) -> Vec<Outline> {
        let affordable = code.len() <= self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(code.len());
        if !affordable {
            self.script.is_excessive = true;
            if scope.depth == 0 {
                self.guess(code, scope);
            }
            return Vec::new();
        }
        let (first, source) = (self.next_index(), Source::new(code, scope.dialect));
        self.is_opaque |= source.is_opaque;
        let outer = (std::mem::take(&mut self.parts), std::mem::take(&mut self.is_misread));
        let outer_documents =
            std::mem::replace(&mut self.unseen_documents, source.here_documents.len());
        match tree(&source.bash, &source.here_documents) {
            Some(tree) => {
                self.is_misread = tree.root_node().has_error();
                self.walk(tree.root_node(), &source, scope);
            }
            None => self.script.is_excessive = true,
        }
        self.is_misread |= std::mem::replace(&mut self.unseen_documents, outer_documents) > 0;
        for (construct, span) in &source.marks {
            self.note(*construct, span.clone(), span.clone(), &source);
        }
        if self.is_misread || self.script.is_excessive {
            self.guess(&source.bash, scope);
            self.script.invocations[first..].iter_mut().for_each(|call| call.is_guess = true);
        }
        self.script.has_errors |= std::mem::replace(&mut self.is_misread, outer.1);
        outline::nest(std::mem::replace(&mut self.parts, outer.0))
    }

    /// For text that did not parse: takes whatever follows a separator for a command.
    fn guess(&mut self, code: &str, scope: &Scope) {
        for piece in code.split([';', '|', '&', '\n', '(', ')', '`']) {
            let unquoted =
                || piece.split_whitespace().map(|w| w.replace(['"', '\'', '\\'], "")).collect();
            let words: Vec<String> = shlex::split(piece).unwrap_or_else(unquoted);
            let words = words.iter().skip_while(|word| KEYWORDS.contains(&word.as_str()));
            let words = words.map(|word| Word::literal(word)).collect();
            self.invoke(Invocation { words, ..Invocation::default() }, 0..0, scope);
        }
    }

    fn note(
        &mut self,
        kind: Construct,
        head: Range<usize>,
        span: Range<usize>,
        source: &Source<'_>,
    ) {
        let text = source.written(&head).trim_end_matches([' ', '\t', '\n', ';']);
        let text = if text.is_empty() { source.written(&head).trim() } else { text };
        if !text.is_empty() {
            let (item, text) = (Item::Syntax(kind), text.to_owned());
            self.parts.push(Outline { item, text, span, inside: Vec::new() });
        }
    }

    pub fn note_operators(&mut self, node: Node<'_>, source: &Source<'_>) {
        for (construct, span) in constructs::operators(node, source) {
            self.note(construct, span.clone(), span, source);
        }
    }

    pub fn walk(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        if scope.depth > MAX_DEPTH {
            self.script.is_excessive = true;
            return;
        }
        let mut scope = scope.deeper();
        let after = source.bash.get(node.end_byte()..).unwrap_or_default();
        let after = after.trim_start_matches([' ', '\t']);
        let is_backgrounded = after.starts_with('&') && !after[1..].starts_with(['&', '>']);
        self.script.has_background_job |= is_backgrounded;
        scope.is_concurrent |= is_backgrounded;
        if let Some((construct, head)) = constructs::construct(node, source) {
            self.note(construct, head, source.span(node), source);
        }
        self.note_operators(node, source);
        let (kind, written) = (node.kind(), source.text(node));
        self.is_opaque |= may_evaluate(kind, written);
        self.is_misread |= constructs::is_misread(node, source);
        match kind {
            "command" => {
                return self.command(node.children(&mut node.walk()).collect(), source, &scope);
            }
            "declaration_command" | "unset_command" | "test_command" => {
                return self.keyword_command(node, source, &scope);
            }
            "redirected_statement" => return self.redirected(node, source, &scope),
            "pipeline" => return self.pipeline(node, source, &scope),
            "file_redirect" => {
                self.redirect(node, &mut Invocation::default(), source, &scope);
                return;
            }
            "function_definition" => {
                let name = node.child_by_field_name("name");
                scope.function = name.map(|name| source.text(name).to_owned());
            }
            "variable_assignment" | "for_statement" => self.bind(node, source),
            "word" | "regex" | "extglob_pattern" => {
                self.missed_substitutions(&written.replace(['<', '>'], "$"), &scope)
            }
            "string_content" => self.missed_substitutions(written, &scope),
            "expansion" if written.contains('\'') => self.missed_substitutions(written, &scope),
            _ => {}
        }
        self.children(node, source, &scope);
    }

    fn children(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        for child in node.named_children(&mut node.walk()) {
            self.walk(child, source, scope);
        }
    }

    fn bind(&mut self, node: Node<'_>, source: &Source<'_>) {
        let name = node.child_by_field_name("name").or(node.child_by_field_name("variable"));
        let mut cursor = node.walk();
        let values = node.children_by_field_name("value", &mut cursor);
        let values = values.map(|value| word(value, source)).collect();
        let binding = name.map(|name| Binding { name: source.text(name).to_owned(), values });
        self.script.bindings.extend(binding);
    }

    /// The grammar leaves substitutions unparsed in a few places, such as the word of `${a:-…}`.
    fn missed_substitutions(&mut self, written: &str, scope: &Scope) {
        let live = written.replace("\\\\", "").replace("\\`", "").replace("\\$", "");
        if let Some(at) = live.find('`').or_else(|| live.find("$(")) {
            self.is_opaque = true;
            self.guess(&live[at..], scope);
        }
    }

    fn pipeline(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        let first = self.next_index();
        for stage in node.named_children(&mut node.walk()) {
            let start = if scope.upstream.is_empty() { first } else { scope.upstream.start };
            let upstream = start..self.next_index();
            self.walk(stage, source, &Scope { upstream, is_concurrent: true, ..scope.clone() });
        }
    }

    /// `parts` are its words, assignments and redirections.
    pub fn command(&mut self, parts: Vec<Node<'_>>, source: &Source<'_>, scope: &Scope) {
        let first = self.next_index();
        let mut call = Invocation::default();
        let (mut last_word_end, mut end) = (None, 0);
        for child in parts {
            match child.kind() {
                "file_redirect" => end = self.redirect(child, &mut call, source, scope),
                "variable_assignment" | "comment" | "heredoc_redirect" => {
                    self.walk(child, source, scope)
                }
                kind => {
                    // `name (…)` is no bash.
                    self.is_misread |= kind == "subshell";
                    self.walk(child, source, scope);
                    let gap =
                        last_word_end.and_then(|end| source.bash.get(end..child.start_byte()));
                    let gap = gap.map(|gap| gap.replace("\\\n", ""));
                    // The grammar can take a line that starts with a backslash for more arguments.
                    self.is_misread |= gap.as_ref().is_some_and(|gap| gap.contains('\n'))
                        || source.text(child).starts_with('\n');
                    match call.words.last_mut().filter(|_| gap.is_some_and(|gap| gap.is_empty())) {
                        Some(last) => extend_word(last, child, source),
                        None => call.words.push(word(child, source)),
                    }
                    last_word_end = Some(child.end_byte());
                }
            }
        }
        call.substituted = first..self.next_index();
        // A rewriter's `:` only holds a place.
        if call.words.first().is_some_and(|name| name.text != ":" || !name.span.is_empty()) {
            let words = inner::span_of(&call.words);
            self.invoke(call, words.start..words.end.max(end), scope);
        }
    }

    /// `export`, `[` and their kin are commands to a reader, though not to the grammar.
    fn keyword_command(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        let first = self.next_index();
        self.children(node, source, scope);
        let (mut words, mut pending) = (Vec::<Word>::new(), vec![node]);
        while let Some(next) = pending.pop() {
            let kinds = "binary_expression unary_expression parenthesized_expression";
            if next == node || crate::text::lists(kinds, next.kind()) {
                let children: Vec<_> = next.children(&mut next.walk()).collect();
                pending.extend(children.into_iter().rev());
                continue;
            }
            let adjoins = |last: &&mut Word| last.span.end == source.span(next).start;
            match words.last_mut().filter(adjoins) {
                Some(last) => extend_word(last, next, source),
                None => words.push(word(next, source)),
            }
        }
        let call =
            Invocation { words, substituted: first..self.next_index(), ..Invocation::default() };
        self.invoke(call, source.span(node), scope);
    }

    /// Lists an invocation, and then whatever it starts in turn. A guess has an empty `span`.
    fn invoke(&mut self, mut call: Invocation, span: Range<usize>, scope: &Scope) {
        let Some(name) = call.words.first() else { return };
        if !span.is_empty() {
            let (item, text) = (Item::Call(self.next_index()), name.written.clone());
            self.parts.push(Outline { item, text, span: span.clone(), inside: Vec::new() });
        }
        let words = std::mem::take(&mut call.words);
        let mut call = Invocation {
            via: scope.via.clone(),
            upstream: scope.upstream.clone(),
            function: scope.function.clone(),
            is_concurrent: scope.is_concurrent,
            is_elsewhere: scope.is_elsewhere,
            dialect: scope.dialect,
            is_guess: call.is_guess || span.is_empty(),
            ..call.with_words(words)
        };
        call.input_files.extend_from_slice(&scope.input_files);
        call.emptied.extend_from_slice(&scope.emptied);
        let mut inners = inner::in_arguments(&call, &call);
        let previous = call.upstream.clone().next_back();
        let previous = previous.and_then(|at| self.script.invocations.get(at));
        inners.extend(inners.is_empty().then(|| inner::in_input(&call, previous)).flatten());
        call.is_wrapper = !inners.is_empty();
        let starts = |inner: &Inner| inner.span().start;
        // A guess breeds no more of them.
        let readings = call.other_readings().filter(|_| !span.is_empty());
        let mut others: Vec<_> = readings.flat_map(|it| inner::in_arguments(&call, &it)).collect();
        others.retain(|other| inners.iter().all(|inner| starts(inner) != starts(other)));
        self.script.bindings.extend(call.in_roles(&[Role::Assigns]).filter_map(|it| {
            let (name, value) = it.text.split_once('=')?;
            let value = Word { text: value.to_owned(), ..call.word(it).clone() };
            Some(Binding { name: name.to_owned(), values: vec![value] })
        }));

        let mut scope = scope.deeper();
        scope.via.push(call.name().to_owned());
        scope.is_elsewhere |= call.is(Trait::StartsElsewhere);
        (scope.input_files, scope.emptied) = (call.input_files.clone(), call.emptied.clone());
        let (substituted, input) = (call.substituted.clone(), call.input.clone());
        let handed_down = Invocation { substituted, input, ..Invocation::default() };
        self.script.invocations.push(call);
        if scope.via.len() > MAX_WRAPPERS {
            self.script.is_excessive |= !inners.is_empty();
            return;
        }
        let shown = inners.into_iter().map(|inner| (inner, !span.is_empty()));
        for (inner, is_shown) in shown.chain(others.into_iter().map(|other| (other, false))) {
            self.start(inner, is_shown, handed_down.clone(), &scope);
        }
    }

    fn start(&mut self, inner: Inner, is_shown: bool, handed_down: Invocation, scope: &Scope) {
        let span = if is_shown { inner.span() } else { 0..0 };
        match inner {
            Inner::Command { words, is_doubtful } => {
                self.invoke(Invocation { words, is_guess: is_doubtful, ..handed_down }, span, scope)
            }
            Inner::Code(code, dialect) => {
                let inside = self.code(&code.text, &Scope { dialect, ..scope.clone() });
                self.is_opaque |= !code.is_literal();
                let (item, text) = (Item::Syntax(Construct::Code), code.written);
                self.parts.extend(is_shown.then_some(Outline { item, text, span, inside }));
            }
        }
    }
}
