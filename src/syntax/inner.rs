//! The commands that an invocation starts, as its [`Call`] shows them.

use std::ops::Range;

use super::{Dialect, Invocation, Word};
use crate::programs::{Call, Kind, Role, Trait};
use crate::text::lists;

pub enum Inner {
    Command { words: Vec<Word>, is_doubtful: bool },
    Code(Word, Dialect),
}

impl Inner {
    pub fn span(&self) -> Range<usize> {
        match self {
            Self::Command { words, .. } => span_of(words),
            Self::Code(code, _) => code.span.clone(),
        }
    }
}

pub fn span_of(words: &[Word]) -> Range<usize> {
    words.first().zip(words.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

/// What `call` starts under one `reading` of its arguments.
pub fn in_arguments(call: &Invocation, reading: &Call) -> Vec<Inner> {
    // With a dash or with a signal alone, `trap` resets.
    if call.name() == "trap" && (call.operands().count() < 2 || call.has_argument("-")) {
        return Vec::new();
    }
    let groups = reading.arguments.chunk_by(|a, b| a.role == b.role && b.kind == Kind::Inner);
    let inners = groups.filter(|group| group[0].is_handed_on()).map(|group| {
        let words: Vec<_> = group.iter().map(|argument| call.as_word(argument)).collect();
        match group[0].role {
            Role::Runs => Inner::Command { words, is_doubtful: group[0].is_doubtful },
            _ => Inner::Code(join(&words), dialect_of_code(call)),
        }
    });
    inners.collect()
}

/// The code that a shell is given in a here-document, or by `echo … |` as the `previous` stage.
pub fn in_input(call: &Invocation, previous: Option<&Invocation>) -> Option<Inner> {
    let is_a_file = |text: &str| text != "-" && !text.starts_with("/dev/");
    if !call.is(Trait::Shell) || call.in_roles(&[Role::Script]).any(|it| is_a_file(&it.text)) {
        return None;
    }
    let piped = previous.and_then(|previous| match previous.name() {
        "echo" | "printf" => Some(previous.operands().collect::<Vec<_>>().join(" ")),
        _ => previous.input.clone(),
    });
    let (text, end) = (call.input.clone().or(piped)?, span_of(&call.words).end);
    // The shell may read more than this text, or something else, so it proves nothing harmless.
    let code = Word { text, expands: true, span: end..end, ..Word::default() };
    Some(Inner::Code(code, dialect_of_code(call)))
}

fn dialect_of_code(call: &Invocation) -> Dialect {
    // These give their text to the shell that they stand in.
    if lists("eval trap source .", call.name()) { call.dialect } else { Dialect::of(call.name()) }
}

fn join(words: &[Word]) -> Word {
    Word {
        text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "),
        expands: words.iter().any(|word| !word.is_literal()),
        globs: false,
        written: words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" "),
        span: span_of(words),
    }
}
