//! What goes into a transcript before a turn, and the request that is then made from it.

use std::rc::Rc;

use super::conversation::Conversation;
use super::prompt::{self, Mode, brief};
use super::tools::Toolbox;
use crate::config::Config;
use crate::error::Result;
use crate::event::Observer;
use crate::model::{Purpose, Request};
use crate::transcript::entry::{self, ContextKind};
use crate::transcript::{Edit, Element};

const STORED_WINDOW: usize = 20;

/// What the user brings to a turn, already masked.
#[derive(Default)]
pub struct Input {
    pub words: String,
    pub attachment: Option<(ContextKind, String)>,
}

impl Input {
    pub fn new(words: &str) -> Self {
        Self { words: words.to_owned(), attachment: None }
    }

    pub fn with(self, kind: ContextKind, attachment: Option<String>) -> Self {
        Self { attachment: attachment.map(|text| (kind, text)), ..self }
    }

    /// Other attachments are masked as they are read.
    pub fn masked(mut self, config: &Config) -> Self {
        self.words = config.mask(&self.words);
        if let Some((ContextKind::Manual, facts)) = &mut self.attachment {
            *facts = config.mask(facts);
        }
        self
    }
}

/// What holds for all the requests of one turn.
pub struct Setup {
    pub mode: Mode,
    pub toolbox: Toolbox,
    /// Those of its capabilities.
    parameters: serde_json::Map<String, serde_json::Value>,
}

impl Conversation {
    /// Gets a turn ready: adds the shell's new commands, and whatever else goes along if it has changed.
    pub fn prepare(&mut self, mode: Mode, observer: &dyn Observer) -> Result<Setup> {
        let capabilities = self.capabilities(mode, observer)?;
        let toolbox = self.toolbox(mode, &capabilities, observer)?;
        let instructions = self.instructions(mode, &capabilities)?;
        let references = self.references(observer)?;
        if mode == Mode::PlainChat {
            let text = format!("{instructions}\n{references}");
            if self.transcript.document().plain_instructions().unwrap_or_default() != text.trim() {
                self.keep(mode, "context", entry::context(ContextKind::Instructions, text.trim()));
            }
        } else {
            let environment = match mode {
                // Facts about the machine make a small model's commands worse.
                Mode::Brief => self
                    .transcript
                    .document()
                    .context(ContextKind::Environment)
                    .unwrap_or_default()
                    .to_owned(),
                _ => self.config.mask(&prompt::describe(&self.shell, &mut self.git, observer)?),
            };
            self.add_shell_commands();
            for (kind, text) in [
                (ContextKind::Environment, environment),
                (ContextKind::Instructions, instructions),
                (ContextKind::References, references),
            ] {
                let element = entry::context(kind, &text);
                if self.transcript.document().context(kind).unwrap_or_default() != element.text {
                    self.transcript.append(element);
                }
            }
        }
        let mut parameters =
            if mode == Mode::Brief { brief::parameters() } else { Default::default() };
        parameters.extend(capabilities.into_iter().flat_map(|capability| capability.parameters));
        Ok(Setup { mode, toolbox, parameters })
    }

    /// Adds the user's message, and returns what to take back if no answer comes.
    pub fn add_input(
        &mut self,
        input: &Input,
        mode: Mode,
        observer: &dyn Observer,
    ) -> Result<Vec<Rc<Element>>> {
        let mut added = self.add_attachments(input, mode, observer)?;
        added.push(self.transcript.append(self.dated(entry::user(&input.words))));
        Ok(added)
    }

    /// Adds what goes with a message: its attachment, and the passages that suit it.
    pub(super) fn add_attachments(
        &mut self,
        input: &Input,
        mode: Mode,
        observer: &dyn Observer,
    ) -> Result<Vec<Rc<Element>>> {
        let passages =
            self.passages(&input.words, observer)?.map(|text| (ContextKind::Knowledge, text));
        let mut elements: Vec<_> = passages
            .iter()
            .chain(&input.attachment)
            .map(|(kind, text)| entry::context(*kind, text))
            .collect();
        if mode == Mode::PlainChat {
            let as_remark =
                |element| Some(entry::remark_for(element, &prompt::preface_of(element)?));
            elements = elements.iter().filter_map(as_remark).collect();
        }
        Ok(elements.into_iter().map(|element| self.transcript.append(element)).collect())
    }

    /// The most messages that are sent; 0 is all.
    pub(super) fn window(&self) -> usize {
        self.config.settings.history.max_messages.unwrap_or(if self.is_stored() {
            STORED_WINDOW
        } else {
            0
        })
    }

    pub fn request(&self, Setup { mode, toolbox, parameters: usual }: &Setup) -> Request {
        let (document, mode) = (self.transcript.document(), *mode);
        let mut fixed_messages = 0;
        let messages = if mode == Mode::Brief {
            let messages;
            (messages, fixed_messages) = brief::messages(document);
            messages
        } else if self.rejected.is_empty() {
            prompt::messages(document, mode, self.window(), &self.config)
        } else {
            let mut without = document.clone();
            self.rejected.iter().for_each(|element| without.apply(&Edit::Retire(element.clone())));
            prompt::messages(&without, mode, self.window(), &self.config)
        };

        let mut parameters = document.parameters();
        parameters.extra = usual.clone().into_iter().chain(parameters.fields()).collect();
        let purpose = if matches!(mode, Mode::Command | Mode::Brief) {
            Purpose::Command
        } else {
            Purpose::Answer
        };
        let stream = !self.config.flags.no_stream;
        Request {
            messages,
            fixed_messages,
            tools: toolbox.specs().to_vec(),
            parameters,
            stream,
            purpose,
        }
    }

    /// Tells the user, once, if output goes along that they may not expect to.
    pub fn announce_output(&mut self, mode: Mode, observer: &dyn Observer) {
        let sent = prompt::command_with_output(
            self.transcript.document(),
            mode,
            &self.config.settings.shell,
        );
        if let Some(command) = sent.as_ref().filter(|_| sent != self.announced) {
            observer.notice(&format!("sending the output of `{}`", command.brief()));
        }
        self.announced = sent;
    }
}
