//! Separating reasoning that a model writes into its text between `<think>` tags.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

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
    /// This model's opening tag is in its prompt, so all is held back until it is clear what it is.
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
}

impl ThinkSplitter {
    pub fn for_unopened() -> Self {
        Self { state: State::Unopened, held: String::new() }
    }

    pub fn push(&mut self, piece: &str) -> Split {
        self.held.push_str(piece);
        let mut split = Split::default();
        loop {
            let start = self.held.trim_start();
            match self.state {
                State::Start | State::Unopened | State::AfterThinking
                    if start.starts_with(OPEN) =>
                {
                    self.held = start[OPEN.len()..].to_owned();
                    self.state = State::Thinking;
                }
                State::Start | State::AfterThinking if OPEN.starts_with(start) => return split,
                State::Start | State::Unopened
                    if let Some((reasoning, text)) = split_at_lone_close(&self.held) =>
                {
                    split.reasoning.push_str(reasoning);
                    (self.held, self.state) = (text.to_owned(), State::Answering);
                }
                State::Unopened => return split,
                State::Start => self.state = State::Answering,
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

    pub fn finish(&mut self) -> Split {
        let held = std::mem::take(&mut self.held);
        match self.state {
            State::Thinking => Split { reasoning: held, text: String::new() },
            _ => Split { reasoning: String::new(), text: held },
        }
    }
}

/// Splits at a closing tag that was never opened: some templates put the opening one in the prompt.
pub fn split_at_lone_close(text: &str) -> Option<(&str, &str)> {
    let (reasoning, answer) = text.split_once(CLOSE)?;
    let is_quoted = reasoning.ends_with(['`', '"', '\'', ' ']) || reasoning.contains(OPEN);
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
                splits.push(splitter.finish());
                assert_eq!(splits.iter().map(|s| &*s.reasoning).collect::<String>(), reasoning);
                assert_eq!(splits.iter().map(|s| &*s.text).collect::<String>(), text);
            }
        }
    }

    #[test]
    fn a_lone_closing_tag_ends_reasoning_unless_it_is_quoted() {
        assert_eq!(split_at_lone_close("hm\n</think>\nyes"), Some(("hm", "yes")));
        assert_eq!(split_at_lone_close("it ends with `</think>` there"), None);
    }
}
