//! What a node of the grammar is to a reader, and whether it can run more than it shows.

use std::ops::Range;

use tree_sitter::Node;

use super::outline::Construct;
use super::source::Source;
use super::tree::named_children;
use crate::text::{is_name_char, lists};

/// The construct that a node is, if it needs explaining, and the span of what opens it.
pub fn construct(node: Node<'_>, source: &Source<'_>) -> Option<(Construct, Range<usize>)> {
    let (whole, written) = (source.span(node), source.text(node));
    let opener = node.child(0).map_or(whole.clone(), |opener| source.span(opener));
    let up_to =
        |end: Option<Node<'_>>| whole.start..end.map_or(opener.end, |end| source.span(end).start);
    let found = match node.kind() {
        "for_statement" | "c_style_for_statement" => {
            (Construct::Control, up_to(node.child_by_field_name("body")))
        }
        "case_statement" => (
            Construct::Control,
            up_to(named_children(node).find(|child| child.kind() == "case_item")),
        ),
        "case_item" => {
            let closer = node.children(&mut node.walk()).find(|child| child.kind() == ")");
            (Construct::Control, whole.start..closer.map_or(whole.end, |end| source.span(end).end))
        }
        "if_statement" | "elif_clause" | "else_clause" | "while_statement" => {
            (Construct::Control, opener)
        }
        "function_definition" => match up_to(node.child_by_field_name("body")) {
            // fish's head stands for the name and the brace alike.
            head if head.is_empty() => (Construct::Function, opener),
            head => (Construct::Function, head),
        },
        "subshell" => (Construct::Subshell, opener),
        "compound_statement" if written.starts_with("((") => (Construct::Arithmetic, whole),
        "compound_statement" if node.parent()?.kind() == "function_definition" => return None,
        "compound_statement" => (Construct::Group, opener),
        "command_substitution" => (Construct::Substitution, opener),
        "process_substitution" => (Construct::ProcessSubstitution, opener),
        "arithmetic_expansion" => (Construct::Arithmetic, whole),
        "expansion" if !written[2..].trim_end_matches('}').chars().all(is_name_char) => {
            (Construct::Expansion, whole)
        }
        "simple_expansion"
            if !written[1..].starts_with(|c: char| c.is_alphabetic() || c == '_') =>
        {
            (Construct::Expansion, whole)
        }
        "variable_assignment" if node.parent()?.kind() != "declaration_command" => {
            (Construct::Assignment, whole)
        }
        "comment" => (Construct::Comment, whole),
        _ => return None,
    };
    Some(found)
}

/// The spans of the operators and keywords that stand between a node's commands.
pub fn operators(node: Node<'_>, source: &Source<'_>) -> Vec<(Construct, Range<usize>)> {
    if node.kind().ends_with("expression")
        || lists("expansion case_item c_style_for_statement", node.kind())
    {
        return Vec::new();
    }
    let children: Vec<_> = node.children(&mut node.walk()).collect();
    let is_written = |child: &Node<'_>| child.is_named() && !source.span(*child).is_empty();
    let operator = |(at, child): (usize, &Node<'_>)| {
        let construct = match child.kind() {
            _ if child.is_named() => return None,
            "|" | "|&" | "&&" | "||" | "&" | "!" => Construct::Operator,
            "then" => Construct::Control,
            // Before `do`, `then` or `done` it is only punctuation.
            ";" if node.kind() != "for_statement"
                && children.get(at + 1).is_some_and(|next| {
                    is_written(next) && !lists("do_group else_clause elif_clause", next.kind())
                })
                && children[..at].last().is_some_and(is_written) =>
            {
                Construct::Operator
            }
            _ => return None,
        };
        Some((construct, source.span(*child)))
    };
    children.iter().enumerate().filter_map(operator).collect()
}

/// Whether the grammar has ended a comment or backticks where a shell would not.
pub fn is_misread(node: Node<'_>, source: &Source<'_>) -> bool {
    let written = source.text(node);
    let before = &source.bash[..source.bash.floor_char_boundary(node.start_byte())];
    match node.kind() {
        "comment" => !before
            .trim_end_matches("\\\n")
            .chars()
            .next_back()
            .is_none_or(|c| " \t\n;&|(".contains(c)),
        "command_name" => lists("do done then elif fi esac }", written),
        // A shell finds their end, and takes away backslashes, before it looks at any quote.
        "command_substitution" if written.starts_with('`') => {
            written.matches('`').count() != 2
                || written.contains("\\\"")
                || written.contains("\\\\")
        }
        // It has found one that the scan did not.
        "heredoc_redirect" => true,
        _ => false,
    }
}

/// Whether a construct can run what a variable or a quoted text holds. Arithmetic evaluates
/// subscripts, and so do most forms of `${…}` and some tests.
pub fn may_evaluate(kind: &str, written: &str) -> bool {
    match kind {
        "arithmetic_expansion" => {
            written[1..].contains(|c| is_name_char(c) && !c.is_ascii_digit() || "$`".contains(c))
        }
        "subscript" | "c_style_for_statement" => true,
        "compound_statement" => written.starts_with("(("),
        "expansion" => {
            let name = written.trim_start_matches(['$', '{', '#']);
            let operator = name.trim_start_matches(is_name_char);
            // Whether a quote inside it quotes depends on what is around it.
            written.contains('\'')
                || !["}", ":-", ":+", "#", "%", "/", "^", ","]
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
