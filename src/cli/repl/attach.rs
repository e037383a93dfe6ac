//! The slash commands that change what a request holds. Each choice is saved in the transcript.

use super::Repl;
use super::look::listed;
use super::slash::misuse;
use crate::agent::prompt::Mode;
use crate::agent::prompt::capability::{self, Capability};
use crate::agent::{knowledge, tools};
use crate::cli::choices::{NONE, accept, parameter_edit};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::message::parse_parameter;
use crate::text;
use crate::text::entries::first_word;
use crate::transcript::{Choice, Edit};

pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .iter()
        .find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote))
        .unwrap_or(text)
}

impl Repl<'_, '_> {
    fn accept(&self, choice: Choice, name: &str) -> Result<Vec<String>> {
        accept(choice, &[unquoted(name).to_owned()], self.agent.conversation.transcript.path())
    }

    pub(super) fn model(&mut self, name: &str) -> Result<()> {
        let provider = self.config().provider()?;
        let known = &provider.map(|provider| provider.models).unwrap_or_default();
        if name.is_empty() {
            let others = (!known.is_empty()).then(|| ("in the config", known.join(", ")));
            return self.ui.print_pairs(
                [("model", self.agent.client.model().to_owned())].into_iter().chain(others),
            );
        } else if name == NONE {
            let usual =
                self.config().endpoint()?.map(|endpoint| endpoint.model).unwrap_or_default();
            self.agent.client.set_model(&usual);
            return self.change([Edit::no_model()], &format!("The model is {usual} again."));
        } else if name.contains(char::is_whitespace) {
            return Err(misuse("/model"));
        } else if !known.is_empty() && !known.iter().any(|known| known == name) {
            self.ui
                .warn(&format!("the config does not list `{name}`. {}", text::offer(name, known)));
        }
        let name = self.config().secrets.masker.mask_keys(name);
        self.agent.client.set_model(&name);
        self.change(
            [Edit::model(&name, &self.agent.client.address())],
            &format!("The model is now {name}."),
        )
    }

    pub(super) fn system(&mut self, prompt: &str) -> Result<()> {
        match prompt {
            "" => {
                let prompts = self.document().elements().filter(|element| element.name == "system");
                let prompt = prompts
                    .map(|element| element.text.clone())
                    .reduce(|all, next| all + "\n\n" + &next);
                self.ui
                    .print_lines(prompt.as_deref().unwrap_or("There is no system prompt of yours."))
            }
            NONE => self.change([Edit::SetSystem(String::new())], "The system prompt is removed."),
            _ => {
                let prompt = self.config().mask(prompt);
                self.change([Edit::SetSystem(prompt)], "The system prompt is set.")
            }
        }
    }

    pub(super) fn tool(&mut self, words: &str) -> Result<()> {
        let (switch, names) = first_word(words);
        let names =
            text::split_names(names).map(|name| tools::resolve_name(name, &self.config().settings));
        let names = names.collect::<Result<Vec<_>>>()?;
        let mut off = self.document().chosen(Choice::ToolOff);
        off.retain(|name| !names.contains(name));
        let mut edits: Vec<_> = match switch {
            "" => Vec::new(),
            "on" if !names.is_empty() => names.into_iter().map(Edit::DeclareTool).collect(),
            "off" if !names.is_empty() => {
                let comes_unasked = self.mode != Mode::PlainChat
                    || !self.document().chosen(Choice::Capability).is_empty();
                off.extend(names.iter().filter(|_| comes_unasked).cloned());
                names.into_iter().map(Edit::UndeclareTool).collect()
            }
            _ => return Err(misuse("/tool")),
        };
        if !edits.is_empty() {
            edits.push(Choice::ToolOff.set(&off));
            self.agent.conversation.change(edits, self.ui)?;
        }
        self.ui.print_pairs([(
            "tools",
            listed(self.toolbox()?.specs().iter().map(|spec| spec.name.clone())),
        )])
    }

    pub(super) fn capability(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            let chosen = self.document().chosen(Choice::Capability);
            let row = |name: String| {
                let about = Capability::find(&name)
                    .map_or_else(|error| error.message, |found| found.description);
                (format!("{} {name}", if chosen.contains(&name) { '*' } else { ' ' }), about)
            };
            return self.ui.print_pairs(capability::names().into_iter().map(row));
        }
        let chosen = self.accept(Choice::Capability, name)?;
        self.change(
            [Choice::Capability.set(&chosen)],
            &format!("The capability is now {}.", listed(chosen)),
        )
    }

    pub(super) fn knowledge(&mut self, words: &str) -> Result<()> {
        let old = self.document().chosen(Choice::KnowledgeBase);
        let mut new = match first_word(words) {
            ("", _) => {
                return self.ui.print_pairs([
                    ("attached", listed(old)),
                    ("in the config folder", listed(knowledge::names())),
                ]);
            }
            ("add", "") => return Err(misuse("/kb")),
            ("add", name) => [old.clone(), self.accept(Choice::KnowledgeBase, name)?].concat(),
            _ => self.accept(Choice::KnowledgeBase, words)?,
        };
        new.dedup();
        let dropped: Vec<_> = old.into_iter().filter(|name| !new.contains(name)).collect();
        let dropped = if dropped.is_empty() {
            String::new()
        } else {
            format!(" Dropped: {}.", listed(dropped))
        };
        self.change(
            [Choice::KnowledgeBase.set(&new)],
            &format!("Knowledge bases: {}.{dropped}", listed(new)),
        )
    }

    pub(super) fn history(&mut self, words: &str) -> Result<()> {
        self.reference("/history", Choice::HistoryRef, "sessions", words)
    }

    pub(super) fn notebook(&mut self, words: &str) -> Result<()> {
        self.reference("/notebook", Choice::NotebookRef, "notebooks", words)
    }

    fn reference(&mut self, command: &str, choice: Choice, what: &str, words: &str) -> Result<()> {
        let names = match first_word(words) {
            ("", _) => None,
            ("clear", "") => Some(Vec::new()),
            ("add", name) if !name.is_empty() => {
                Some([self.document().chosen(choice), self.accept(choice, name)?].concat())
            }
            _ => return Err(misuse(command)),
        };
        if let Some(names) = names {
            self.agent.conversation.change([choice.set(&names)], self.ui)?;
        }
        self.ui
            .print_lines(&format!("Attached {what}: {}.", listed(self.document().chosen(choice))))
    }

    pub(super) fn parameters(&mut self, words: &str) -> Result<()> {
        let set = self.document().parameters().fields();
        let edits = match first_word(words) {
            ("" | "show", "") => Vec::new(),
            ("clear", "") => set.keys().flat_map(|key| Edit::without_parameter(key)).collect(),
            ("clear", key) if set.contains_key(key) => Edit::without_parameter(key),
            ("clear", key) => {
                return Err(Error::failed(format!("`{key}` is not set"))
                    .hint("/config show lists what is."));
            }
            ("set", assignment) => {
                let (key, value) = assignment
                    .split_once(|c: char| c == '=' || c.is_whitespace())
                    .ok_or_else(|| {
                    Error::usage("a parameter needs a key and a value")
                        .hint("Try: /config set top_p 0.9")
                })?;
                let value = value.trim().strip_prefix('=').unwrap_or(value).trim();
                let (key, value) = parse_parameter(key, value).map_err(Error::usage)?;
                vec![parameter_edit(&key, &value, self.config())?]
            }
            _ => return Err(misuse("/config")),
        };
        if !edits.is_empty() {
            self.agent.conversation.change(edits, self.ui)?;
        }
        match self.document().parameters().fields() {
            fields if fields.is_empty() => self.ui.print_lines("No request parameter is set."),
            fields => {
                self.ui.print_pairs(fields.into_iter().map(|(key, value)| (key, value.to_string())))
            }
        }
    }
}
