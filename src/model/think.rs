//! Separating reasoning that a model writes into its text between `<think>` tags.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
/// No model reasons for longer, and a reader that has left must be noticed.
const MOST_HELD: usize = 256 << 10;

#[derive(Debug, Default, PartialEq)]
pub struct Split {
    pub reasoning: String,
    pub text: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Only here does a tag open reasoning. Later it is text, as in an answer about the tag.
    #[default]
    Start,
    /// The opening tag may be in the model's prompt, so all is held back until it is clear what it is.
    Unopened,
    Thinking,
    AfterThinking,
    Answering,
}

/// Splits a stream in which a tag can be cut anywhere.
#[derive(Default)]
pub struct ThinkSplitter {
    state: State,
    held: String,
    /// How much of that is known to hold no closing tag.
    searched: usize,
    pub met_lone_close: bool,
}

impl ThinkSplitter {
    pub fn for_unopened() -> Self {
        Self { state: State::Unopened, ..Self::default() }
    }

    pub fn is_holding(&self) -> bool {
        self.state == State::Unopened && !self.held.is_empty()
    }

    /// For when the reasoning has proved to come by another way.
    pub fn stop_holding(&mut self) {
        if self.state == State::Unopened {
            self.state = State::Start;
        }
    }

    fn has_closing_tag(&mut self) -> bool {
        let from = self.held.floor_char_boundary(self.searched);
        let found = self.held[from..].find(CLOSE).map(|at| from + at);
        self.searched = found.unwrap_or(self.held.len().saturating_sub(CLOSE.len()));
        found.is_some()
    }

    pub fn push(&mut self, piece: &str) -> Split {
        self.held.push_str(piece);
        let mut split = Split::default();
        loop {
            let may_be_closed =
                matches!(self.state, State::Start | State::Unopened) && self.has_closing_tag();
            let start = self.held.trim_start();
            match self.state {
                State::Start | State::Unopened | State::AfterThinking
                    if start.starts_with(OPEN) =>
                {
                    self.held = start[OPEN.len()..].to_owned();
                    self.state = State::Thinking;
                }
                State::Start | State::AfterThinking if OPEN.starts_with(start) => return split,
                _ if may_be_closed
                    && let Some((reasoning, text)) = split_at_lone_close(&self.held) =>
                {
                    split.reasoning.push_str(reasoning);
                    (self.held, self.state) = (text.to_owned(), State::Answering);
                    self.met_lone_close = true;
                }
                State::Unopened if self.held.len() < MOST_HELD => return split,
                State::Start | State::Unopened => self.state = State::Answering,
                State::AfterThinking => {
                    (self.held, self.state) = (start.to_owned(), State::Answering)
                }
                State::Thinking => {
                    if let Some((reasoning, rest)) = self.held.split_once(CLOSE) {
                        split.reasoning.push_str(reasoning);
                        (self.held, self.state) = (rest.to_owned(), State::AfterThinking);
                        continue;
                    }
                    let maybe_tag =
                        self.held.rfind('<').filter(|at| CLOSE.starts_with(&self.held[*at..]));
                    split.reasoning.extend(self.held.drain(..maybe_tag.unwrap_or(self.held.len())));
                    return split;
                }
                State::Answering => {
                    split.text = std::mem::take(&mut self.held);
                    return split;
                }
            }
        }
    }

    /// Where there are calls, no text need follow the reasoning.
    pub fn finish(&mut self, has_calls: bool) -> Split {
        let held = std::mem::take(&mut self.held);
        match self.state {
            State::Unopened
                if let Some(reasoning) = held.trim_end().strip_suffix(CLOSE)
                    && (has_calls || reasoning.ends_with('\n')) =>
            {
                self.met_lone_close = true;
                Split { reasoning: reasoning.trim().to_owned(), text: String::new() }
            }
            State::Thinking => Split { reasoning: held, text: String::new() },
            _ => Split { reasoning: String::new(), text: held },
        }
    }
}

/// Splits at a closing tag that was never opened: some templates put the opening one in the prompt.
pub fn split_at_lone_close(text: &str) -> Option<(&str, &str)> {
    let (reasoning, answer) = text.split_once(CLOSE)?;
    let is_mentioned = reasoning.ends_with(['`', '"', '\'', ' '])
        && !reasoning.trim_end().ends_with(['.', '。'])
        && !answer.starts_with('\n');
    let is_quoted = is_mentioned || reasoning.contains(OPEN);
    (!is_quoted && !answer.trim().is_empty()).then(|| (reasoning.trim(), answer.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_found_however_the_text_is_split() {
        for (whole, reasoning, text) in [
            ("\n<think>a <b</think>\n\nc <think>", "a <b", "c <think>"),
            ("<think>unclosed</thi", "unclosed</thi", ""),
            ("  <thing>", "", "  <thing>"),
            ("<", "", "<"),
        ] {
            for size in [1, 3, 100] {
                let mut splitter = ThinkSplitter::default();
                let pieces =
                    whole.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap());
                let mut splits: Vec<_> = pieces.map(|piece| splitter.push(piece)).collect();
                splits.push(splitter.finish(false));
                assert_eq!(splits.iter().map(|s| &*s.reasoning).collect::<String>(), reasoning);
                assert_eq!(splits.iter().map(|s| &*s.text).collect::<String>(), text);
            }
        }
    }

    #[test]
    fn a_lone_closing_tag_ends_reasoning_unless_it_is_quoted() {
        assert_eq!(split_at_lone_close("hm\n</think>\nyes"), Some(("hm", "yes")));
        assert_eq!(split_at_lone_close("Hm. </think> yes"), Some(("Hm.", "yes")));
        assert_eq!(split_at_lone_close("it ends with `</think>` there"), None);
    }
}
