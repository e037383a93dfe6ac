//! A command's parts in the order written, each with the parts that stand inside it.

use std::ops::Range;

use super::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// `|`, `&&`, `;`, `!`, fish's `and` and the like.
    Operator,
    /// The head of a loop, a condition or a branch, which starts with its keyword.
    Control,
    Function,
    Subshell,
    Group,
    Substitution,
    ProcessSubstitution,
    Arithmetic,
    /// `${…}`, or a special parameter such as `$?`.
    Expansion,
    Assignment,
    /// zsh's `(.om)`.
    GlobQualifiers,
    /// zsh's `(a|b)` and `<1-9>`.
    GlobGroup,
    /// Text that a program gives to a shell.
    Code,
    Comment,
}

#[derive(Clone, Debug)]
pub enum Item {
    /// An index into the script's invocations.
    Call(usize),
    Syntax(Construct),
    Redirection {
        descriptor: Option<String>,
        operator: String,
        target: Option<Word>,
    },
}

#[derive(Clone, Debug)]
pub struct Outline {
    pub item: Item,
    /// As written. Of a loop or a group, only what opens it.
    pub text: String,
    /// All of it, in the code that it stands in.
    pub span: Range<usize>,
    pub inside: Vec<Outline>,
}

/// Puts each part inside the smallest one that covers it.
pub fn nest(mut flat: Vec<Outline>) -> Vec<Outline> {
    flat.sort_by_key(|part| (part.span.start, usize::MAX - part.span.end));
    let (mut top, mut open) = (Vec::new(), Vec::<Outline>::new());
    let mut close_before = |open: &mut Vec<Outline>, end: usize| {
        while let Some(closed) = open.pop_if(|last| last.span.end < end) {
            open.last_mut().map_or(&mut top, |parent| &mut parent.inside).push(closed);
        }
    };
    for part in flat {
        close_before(&mut open, part.span.end);
        // What stands in the text of `sh -c` is in the outline of that code already.
        if !open.last().is_some_and(|last| matches!(last.item, Item::Syntax(Construct::Code))) {
            open.push(part);
        }
    }
    close_before(&mut open, usize::MAX);
    top
}
