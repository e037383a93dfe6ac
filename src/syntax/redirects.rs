//! Redirections and here-documents, which the grammar hangs in unexpected places.

use tree_sitter::Node;

use super::constructs::is_misread;
use super::outline::{Item, Outline};
use super::parse::{Builder, MAX_DEPTH, Scope};
use super::source::Source;
use super::tree::named_children;
use super::words::word;
use super::{Invocation, Word, Written};

impl Builder {
    pub fn redirected(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        let first = self.next_index();
        let body = node.child_by_field_name("body");
        let redirects: Vec<_> = named_children(node).filter(|child| Some(*child) != body).collect();
        self.with_redirects(body, &redirects, source, scope);
        // In `cat <<E | sh`, the grammar puts the rest of the line inside the here-document.
        for heredoc in redirects.iter().filter(|child| child.kind() == "heredoc_redirect") {
            self.note_operators(*heredoc, source);
            for rest in named_children(*heredoc) {
                if rest.kind() == "pipeline" {
                    self.note_operators(rest, source);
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
        source: &Source<'_>,
        scope: &Scope,
    ) {
        let mut scope = scope.deeper();
        match body {
            Some(body) if body.kind() == "command" => self.command(body, redirects, source, &scope),
            Some(body)
                if matches!(body.kind(), "list" | "pipeline" | "negated_command")
                    && scope.depth < MAX_DEPTH =>
            {
                self.note_operators(body, source);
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

    /// Returns where the redirection ends on its line.
    pub fn redirect(
        &mut self,
        node: Node<'_>,
        call: &mut Invocation,
        source: &Source<'_>,
        scope: &Scope,
    ) -> usize {
        let field = |name| node.children_by_field_name(name, &mut node.walk()).collect::<Vec<_>>();
        let child = |kind| named_children(node).find(|child| child.kind() == kind);
        let mut words = |nodes: Vec<Node<'_>>| -> Vec<Word> {
            nodes.iter().for_each(|node| self.walk(*node, source, scope));
            nodes.into_iter().map(|node| word(node, source)).collect()
        };
        let sign = node.children(&mut node.walk()).find(|child| !child.is_named());
        let is_here_string = sign
            .is_some_and(|sign| source.bash.as_bytes()[sign.start_byte()..].starts_with(b"<<<"));
        let operator = if is_here_string { "<<<" } else { sign.map_or(">", |sign| sign.kind()) };
        let descriptor = child("file_descriptor").map(|number| source.text(number).to_owned());
        let mut last_end = 0;
        let target = match node.kind() {
            _ if is_here_string => {
                let mut destinations = words(field("destination")).into_iter();
                let text = destinations.next();
                call.words.extend(destinations);
                call.input = text.as_ref().map(|word| word.text.clone());
                text
            }
            "heredoc_redirect" => {
                call.words.extend(words(field("argument")));
                self.is_misread |= is_misread(node, source);
                for inner in field("redirect") {
                    last_end = self.redirect(inner, call, source, scope);
                }
                let delimiter = child("heredoc_start").map(|start| word(start, source));
                if let Some(body) = child("heredoc_body") {
                    call.input = Some(source.text(body).to_owned());
                    if !delimiter
                        .as_ref()
                        .is_some_and(|end| end.written.contains(['\'', '"', '\\']))
                    {
                        self.walk(body, source, scope);
                        self.missed_substitutions(source.text(body), scope);
                    }
                }
                delimiter
            }
            _ => {
                // The grammar takes every word after the operator as a destination.
                let mut destinations = words(field("destination")).into_iter();
                let mut target = (!operator.ends_with('-')).then(|| destinations.next()).flatten();
                if target.as_ref().is_some_and(|target| target.text == "!") {
                    // zsh's `>! file`; bash writes to a file named `!`.
                    self.note_written(
                        std::mem::replace(&mut target, destinations.next()),
                        operator,
                    );
                }
                call.words.extend(destinations);
                // A file that is read on an output's descriptor can be written through /dev/stdout.
                let is_output = matches!(descriptor.as_deref(), Some("1" | "2")) && operator == "<";
                self.note_written(target.clone(), if is_output { ">" } else { operator });
                target
            }
        };
        let whole = source.span(node);
        let end = target
            .as_ref()
            .map(|target| target.span.end)
            .or(sign.map(|sign| source.span(sign).end));
        let span = whole.start..end.unwrap_or(whole.end);
        let (item, text) = (
            Item::Redirection { descriptor, operator: operator.to_owned(), target },
            source.written(&span),
        );
        last_end = last_end.max(span.end);
        self.parts.push(Outline { item, text: text.to_owned(), span, inside: Vec::new() });
        last_end
    }

    fn note_written(&mut self, target: Option<Word>, operator: &str) {
        let is_descriptor = |target: &Word| {
            operator.ends_with('&') && target.text.chars().all(|c| c.is_ascii_digit() || c == '-')
        };
        // bash opens a connection for /dev/tcp, in either direction.
        let has_effect = |target: &Word| {
            operator.contains('>')
                || ["/dev/tcp", "/dev/udp"].iter().any(|d| target.text.starts_with(d))
        };
        let target = target.filter(|to| has_effect(to) && !is_descriptor(to));
        let (appends, position) = (operator.ends_with(">>"), self.next_index());
        self.script.written.extend(target.map(|target| Written { target, appends, position }));
    }
}
