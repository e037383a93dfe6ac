//! Redirections and here-documents, which the grammar hangs in unexpected places.

use tree_sitter::Node;

use super::here_documents::{self, HereDocument};
use super::outline::{Item, Outline};
use super::parse::{Builder, MAX_DEPTH, Scope};
use super::source::Source;
use super::tree::named_children;
use super::words::word;
use super::{Invocation, Word, Written};

impl Builder {
    pub fn redirected(&mut self, node: Node<'_>, source: &Source<'_>, scope: &Scope) {
        let body = node.child_by_field_name("body");
        let redirects: Vec<_> = named_children(node).filter(|child| Some(*child) != body).collect();
        self.with_redirects(body, &redirects, source, scope);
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
            None => self.command(redirects.to_vec(), source, &scope),
            Some(body) if body.kind() == "command" => {
                let parts = body.children(&mut body.walk()).chain(redirects.to_vec()).collect();
                self.command(parts, source, &scope);
            }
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
            Some(body) => {
                let mut around = Invocation::default();
                for redirect in redirects {
                    match redirect.kind() {
                        "file_redirect" => {
                            _ = self.redirect(*redirect, &mut around, source, &scope)
                        }
                        _ => self.walk(*redirect, source, &scope),
                    }
                }
                scope.input_files.extend(around.input_files);
                scope.emptied.extend(around.emptied);
                self.walk(body, source, &scope);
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
        let sign = node.children(&mut node.walk()).find(|child| !child.is_named());
        let start = sign.map_or(node.start_byte(), |sign| sign.start_byte());
        let documents = &source.here_documents;
        let document = documents.binary_search_by_key(&start, |it| it.operator.start).ok();
        let operator = match document {
            Some(at) => &source.bash[documents[at].operator.clone()],
            None if source.bash.as_bytes()[start..].starts_with(b"<<<") => "<<<",
            None => sign.map_or(">", |sign| sign.kind()),
        };
        let descriptor = named_children(node).find(|child| child.kind() == "file_descriptor");
        let descriptor = descriptor.map(|number| source.text(number).to_owned());
        // The grammar takes every word after the operator as a destination.
        let words: Vec<_> = node.children_by_field_name("destination", &mut node.walk()).collect();
        words.iter().for_each(|node| self.walk(*node, source, scope));
        let mut words = words.into_iter().map(|node| word(node, source));
        let mut target = (!operator.ends_with("&-")).then(|| words.next()).flatten();
        let mut inside = Vec::new();
        if let Some(at) = document {
            inside = self.here_document(&documents[at], call, source, scope);
        } else if operator == "<<<" {
            call.input = target.as_ref().map(|word| word.text.clone());
        } else {
            if target.as_ref().is_some_and(|target| target.text == "!") {
                // zsh's `>! file`; bash writes to a file named `!`.
                self.note_written(std::mem::replace(&mut target, words.next()), operator, call);
            }
            // A file that is read on an output's descriptor can be written through /dev/stdout.
            let is_output = matches!(descriptor.as_deref(), Some("1" | "2")) && operator == "<";
            call.input_files.extend(target.clone().filter(|_| operator == "<" && !is_output));
            self.note_written(target.clone(), if is_output { ">" } else { operator }, call);
        }
        call.words.extend(words);
        let whole = source.span(node);
        let end = target.as_ref().map(|it| it.span.end).or(sign.map(|it| source.span(it).end));
        let span = whole.start..end.unwrap_or(whole.end);
        let item = Item::Redirection { descriptor, operator: operator.to_owned(), target };
        let (text, end) = (source.written(&span).to_owned(), span.end);
        self.parts.push(Outline { item, text, span, inside });
        end
    }

    /// Returns the outline of what is substituted into it.
    fn here_document(
        &mut self,
        document: &HereDocument,
        call: &mut Invocation,
        source: &Source<'_>,
        scope: &Scope,
    ) -> Vec<Outline> {
        self.unseen_documents = self.unseen_documents.saturating_sub(1);
        self.is_misread |= document.end.is_none();
        let body = &source.bash[document.body.clone()];
        call.input = Some(body.to_owned());
        let pieces = if document.is_quoted { Vec::new() } else { here_documents::expansions(body) };
        if pieces.is_empty() {
            return Vec::new();
        }
        // The `:` only holds a place.
        let outline = self.code(&format!(": \"{}\"", pieces.join("\" \"")), scope);
        self.script.invocations.pop_if(|last| last.program() == ":");
        outline.into_iter().flat_map(|part| part.inside).collect()
    }

    fn note_written(&mut self, target: Option<Word>, operator: &str, call: &mut Invocation) {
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
        call.emptied.extend((target.is_some() && !appends).then_some(self.script.written.len()));
        self.script.written.extend(target.map(|target| Written { target, appends, position }));
    }
}
