//! From tree-sitter's tree of a bash command to a [`Script`].

use std::ops::Range;

use tree_sitter::Node;

use super::tree::{MAX_BYTES, named_children, text, tree};
use super::words::{extend_word, word};
use super::wrappers::{self, Inner};
use super::{Dialect, Invocation, Script, Word, Written, fish};
use crate::text::{is_name_char, lists};

const MAX_DEPTH: usize = 120;
const MAX_WRAPPERS: usize = 12;

/// Words that can stand before a command in some shell.
const KEYWORDS: &[&str] =
    &["if", "then", "else", "elif", "do", "while", "until", "and", "or", "not", "begin", "!", "{"];

pub fn script(line: &str, dialect: Dialect) -> Script {
    let script = Script { complete: true, ..Script::default() };
    let mut builder = Builder { script, bytes_left: MAX_BYTES, is_opaque: false };
    builder.code(line, dialect, &Scope::default());
    Script { complete: builder.script.complete && !builder.is_opaque, ..builder.script }
}

/// What a command inherits from the constructs around it.
#[derive(Clone, Default)]
struct Scope {
    via: Vec<String>,
    upstream: Range<usize>,
    function: Option<String>,
    is_concurrent: bool,
    depth: usize,
}

struct Builder {
    script: Script,
    bytes_left: usize,
    /// It parsed, but some part can turn data into code.
    is_opaque: bool,
}

impl Builder {
    fn next_index(&self) -> usize {
        self.script.invocations.len()
    }

    fn code(&mut self, source: &str, dialect: Dialect, scope: &Scope) {
        let translated = (dialect == Dialect::Fish).then(|| fish::to_bash(source));
        let source = translated.as_deref().unwrap_or(source);
        let affordable = source.len() <= self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(source.len());
        let was_complete = std::mem::replace(&mut self.script.complete, true);
        match affordable.then(|| tree(source)).flatten() {
            Some(tree) => {
                self.script.complete = !tree.root_node().has_error();
                self.walk(tree.root_node(), source, scope);
            }
            None => self.script.complete = false,
        }
        if !self.script.complete && (affordable || scope.depth == 0) {
            self.guess(source, scope);
        }
        self.script.complete &= was_complete;
    }

    /// For text that did not parse: takes whatever follows a separator for a command.
    fn guess(&mut self, source: &str, scope: &Scope) {
        for piece in source.split([';', '|', '&', '\n', '(', ')', '`']) {
            let unquoted =
                || piece.split_whitespace().map(|w| w.replace(['"', '\'', '\\'], "")).collect();
            let words: Vec<String> = shlex::split(piece).unwrap_or_else(unquoted);
            let words = words.iter().skip_while(|word| KEYWORDS.contains(&word.as_str()));
            let words = words.map(|word| Word::literal(word)).collect();
            self.invoke(Invocation { words, ..Invocation::default() }, scope);
        }
    }

    fn walk(&mut self, node: Node<'_>, source: &str, scope: &Scope) {
        if scope.depth > MAX_DEPTH {
            self.script.complete = false;
            return;
        }
        let mut scope = Scope { depth: scope.depth + 1, ..scope.clone() };
        let after =
            source.get(node.end_byte()..).unwrap_or_default().trim_start_matches([' ', '\t']);
        let is_backgrounded = after.starts_with('&') && !after[1..].starts_with(['&', '>']);
        self.script.has_background_job |= is_backgrounded;
        scope.is_concurrent |= is_backgrounded;
        let field = |name| node.child_by_field_name(name).map(|child| text(child, source));
        match node.kind() {
            "command" => self.command(node, &[], source, &scope),
            "redirected_statement" => self.redirected(node, source, &scope),
            "pipeline" => self.pipeline(node, self.next_index(), source, &scope),
            "file_redirect" | "heredoc_redirect" | "herestring_redirect" => {
                self.redirect(node, &mut Invocation::default(), source, &scope);
            }
            "function_definition" => {
                scope.function = field("name").map(String::from);
                self.children(node, source, &scope);
            }
            "variable_assignment" | "for_statement" => {
                self.script.assigned.extend(field("name").or(field("variable")).map(String::from));
                self.children(node, source, &scope);
            }
            "declaration_command" | "unset_command" => {
                self.children(node, source, &scope);
                let words = text(node, source).split_whitespace().map(Word::literal).collect();
                self.invoke(Invocation { words, ..Invocation::default() }, &scope);
            }
            kind => {
                let written = text(node, source);
                self.is_opaque |= may_evaluate(kind, written);
                match kind {
                    "word" | "regex" | "extglob_pattern" => {
                        self.missed_substitutions(&written.replace(['<', '>'], "$"), &scope)
                    }
                    "string_content" => self.missed_substitutions(written, &scope),
                    // Backticks inside backticks.
                    "command_substitution"
                        if written.starts_with('`') && written.contains("\\`") =>
                    {
                        self.script.complete = false
                    }
                    _ => {}
                }
                self.children(node, source, &scope);
            }
        }
    }

    fn children(&mut self, node: Node<'_>, source: &str, scope: &Scope) {
        for child in node.named_children(&mut node.walk()) {
            self.walk(child, source, scope);
        }
    }

    /// The grammar leaves substitutions unparsed in a few places, such as here-documents.
    fn missed_substitutions(&mut self, written: &str, scope: &Scope) {
        let live = written.replace("\\\\", "").replace("\\`", "").replace("\\$", "");
        if let Some(at) = live.find('`').or_else(|| live.find("$(")) {
            self.script.complete = false;
            self.guess(&live[at..], scope);
        }
    }

    fn pipeline(&mut self, node: Node<'_>, first: usize, source: &str, scope: &Scope) {
        for stage in node.named_children(&mut node.walk()) {
            let start = if scope.upstream.is_empty() { first } else { scope.upstream.start };
            let upstream = start..self.next_index();
            self.walk(stage, source, &Scope { upstream, is_concurrent: true, ..scope.clone() });
        }
    }

    fn redirected(&mut self, node: Node<'_>, source: &str, scope: &Scope) {
        let first = self.next_index();
        let body = node.child_by_field_name("body");
        let redirects: Vec<_> = named_children(node).filter(|child| Some(*child) != body).collect();
        self.with_redirects(body, &redirects, source, scope);
        // In `cat <<E | sh`, the grammar puts the rest of the line inside the here-document.
        for heredoc in redirects.iter().filter(|child| child.kind() == "heredoc_redirect") {
            for rest in named_children(*heredoc) {
                if rest.kind() == "pipeline" {
                    self.pipeline(rest, first, source, scope);
                } else if Some(rest) == heredoc.child_by_field_name("right") {
                    self.walk(rest, source, scope);
                }
            }
        }
    }

    /// The grammar hangs redirections on a whole list, but they belong to its last command.
    fn with_redirects(
        &mut self,
        body: Option<Node<'_>>,
        redirects: &[Node<'_>],
        source: &str,
        scope: &Scope,
    ) {
        let mut scope = Scope { depth: scope.depth + 1, ..scope.clone() };
        match body {
            Some(body) if body.kind() == "command" => self.command(body, redirects, source, &scope),
            Some(body) if matches!(body.kind(), "list" | "pipeline") && scope.depth < MAX_DEPTH => {
                let first = self.next_index();
                let parts: Vec<_> = named_children(body).collect();
                for (index, part) in parts.iter().enumerate() {
                    if body.kind() == "pipeline" {
                        (scope.upstream, scope.is_concurrent) = (first..self.next_index(), true);
                    }
                    let own = if index + 1 == parts.len() { redirects } else { &[] };
                    self.with_redirects(Some(*part), own, source, &scope);
                }
            }
            _ => {
                body.into_iter()
                    .chain(redirects.iter().copied())
                    .for_each(|node| self.walk(node, source, &scope));
            }
        }
    }

    fn command(&mut self, node: Node<'_>, redirects: &[Node<'_>], source: &str, scope: &Scope) {
        let first = self.next_index();
        let mut call = Invocation::default();
        let mut last_word_end = None;
        for child in named_children(node).chain(redirects.iter().copied()) {
            match child.kind() {
                kind if kind.ends_with("_redirect") => {
                    self.redirect(child, &mut call, source, scope)
                }
                "variable_assignment" | "comment" => self.walk(child, source, scope),
                kind => {
                    // `name (…)` is no bash. zsh's glob qualifiers look like it, and can run code.
                    self.script.complete &= kind != "subshell";
                    self.walk(child, source, scope);
                    let gap = last_word_end.and_then(|end| source.get(end..child.start_byte()));
                    let gap = gap.map(|gap| gap.replace("\\\n", ""));
                    // The grammar can take a line that starts with a backslash for more arguments.
                    let starts_line = gap.as_ref().is_some_and(|gap| gap.contains('\n'))
                        || text(child, source).starts_with('\n');
                    self.script.complete &= !starts_line;
                    let continues = gap.is_some_and(|gap| gap.is_empty());
                    if !continues {
                        call.words.push(Word::default());
                    }
                    if let Some(word) = call.words.last_mut() {
                        extend_word(word, child, source);
                    }
                    last_word_end = Some(child.end_byte());
                }
            }
        }
        call.substituted = first..self.next_index();
        self.invoke(call, scope);
    }

    fn redirect(&mut self, node: Node<'_>, call: &mut Invocation, source: &str, scope: &Scope) {
        let field = |name| node.children_by_field_name(name, &mut node.walk()).collect::<Vec<_>>();
        let child = |kind| named_children(node).find(|child| child.kind() == kind);
        let mut words = |nodes: Vec<Node<'_>>| -> Vec<Word> {
            nodes.iter().for_each(|node| self.walk(*node, source, scope));
            nodes.into_iter().map(|node| word(node, source)).collect()
        };
        match node.kind() {
            "herestring_redirect" => {
                call.input = words(named_children(node).collect()).pop().map(|word| word.text);
            }
            "heredoc_redirect" => {
                call.words.extend(words(field("argument")));
                for inner in field("redirect") {
                    self.redirect(inner, call, source, scope);
                }
                let Some(body) = child("heredoc_body") else { return };
                call.input = Some(text(body, source).to_owned());
                let delimiter = child("heredoc_start").map_or("", |start| text(start, source));
                if !delimiter.contains(['\'', '"', '\\']) {
                    self.walk(body, source, scope);
                    self.missed_substitutions(text(body, source), scope);
                }
            }
            _ => {
                let operator = node.children(&mut node.walk()).find(|child| !child.is_named());
                let operator = operator.map_or(">", |operator| operator.kind());
                // The grammar takes every word after the operator as a destination.
                let mut destinations = words(field("destination")).into_iter();
                let mut target = destinations.next();
                if target.as_ref().is_some_and(|target| target.text == "!") {
                    // zsh's `>! file`; bash writes to a file named `!`.
                    self.note_written(
                        std::mem::replace(&mut target, destinations.next()),
                        operator,
                    );
                }
                call.words.extend(destinations);
                let is_descriptor = |target: &Word| {
                    operator.ends_with('&')
                        && target.text.chars().all(|c| c.is_ascii_digit() || c == '-')
                };
                // bash opens a connection for /dev/tcp, in either direction.
                let has_effect = |target: &Word| {
                    operator.contains('>')
                        || ["/dev/tcp", "/dev/udp"].iter().any(|d| target.text.starts_with(d))
                };
                self.note_written(
                    target.filter(|to| has_effect(to) && !is_descriptor(to)),
                    operator,
                );
            }
        }
    }

    fn note_written(&mut self, target: Option<Word>, operator: &str) {
        let (appends, position) = (operator.ends_with(">>"), self.next_index());
        self.script.written.extend(target.map(|target| Written { target, appends, position }));
    }

    /// Lists an invocation, and then whatever it starts in turn.
    fn invoke(&mut self, mut call: Invocation, scope: &Scope) {
        if call.words.is_empty() {
            return;
        }
        call.via.clone_from(&scope.via);
        call.upstream = scope.upstream.clone();
        call.function.clone_from(&scope.function);
        call.is_concurrent = scope.is_concurrent;
        let previous = call.upstream.clone().next_back();
        let inners =
            wrappers::inner(&call, previous.and_then(|at| self.script.invocations.get(at)));
        call.is_wrapper = !inners.is_empty();
        let mut scope = Scope { depth: scope.depth + 1, ..scope.clone() };
        scope.via.push(call.program().to_owned());
        let (substituted, input) = (call.substituted.clone(), call.input.clone());
        self.script.invocations.push(call);
        if scope.via.len() > MAX_WRAPPERS {
            self.script.complete &= inners.is_empty();
            return;
        }
        for inner in inners {
            match inner {
                Inner::Command { words, assigned } => {
                    self.script.assigned.extend(assigned);
                    let (substituted, input) = (substituted.clone(), input.clone());
                    self.invoke(
                        Invocation { words, substituted, input, ..Invocation::default() },
                        &scope,
                    );
                }
                Inner::Code(code, dialect) => {
                    self.code(&code.text, dialect, &scope);
                    self.is_opaque |= !code.is_literal();
                }
            }
        }
    }
}

/// Whether a construct can run what a variable or a quoted text holds. Arithmetic evaluates
/// subscripts, and so do most forms of `${…}` and some tests.
fn may_evaluate(kind: &str, written: &str) -> bool {
    match kind {
        "arithmetic_expansion" | "subscript" | "c_style_for_statement" => true,
        "compound_statement" => written.starts_with("(("),
        "expansion" => {
            let name = written.trim_start_matches(['$', '{', '#']);
            let operator = name.trim_start_matches(is_name_char);
            !["}", ":-", ":+", "#", "%", "/", "^", ","]
                .iter()
                .any(|plain| operator.starts_with(plain))
        }
        "test_command" => {
            let evaluating =
                if written.starts_with("[[") { "-v -eq -ne -lt -le -gt -ge" } else { "-v" };
            // In single brackets, `>` is a redirection that the grammar takes for a comparison.
            let redirects = !written.starts_with("[[") && written.contains(['>', '<']);
            redirects
                || written.contains("[$(")
                || written.split_whitespace().any(|word| lists(evaluating, word))
        }
        _ => false,
    }
}
