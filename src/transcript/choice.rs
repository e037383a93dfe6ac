//! The choices that are saved in `<meta>`, and come back when a transcript is resumed.

use serde_json::Value;

use super::document::{Document, Edit};
use super::node::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Capability,
    Language,
    KnowledgeBase,
    NotebookRef,
    HistoryRef,
    /// A tool that is left out, though a stored session or a capability would have it.
    ToolOff,
    /// The number of the last tool result that `/clear` dropped.
    LastResult,
}

pub(super) const PARAMETER: &str = "parameter";
pub(super) const MODEL: &str = "model";
/// The request parameters for which pyxchat has elements.
pub(super) const OWN_ELEMENTS: [&str; 3] = ["thinking", "reasoning_effort", "temperature"];

impl Choice {
    pub(super) const ALL: [Self; 7] = [
        Self::Capability,
        Self::Language,
        Self::KnowledgeBase,
        Self::NotebookRef,
        Self::HistoryRef,
        Self::ToolOff,
        Self::LastResult,
    ];

    /// Those that have the user's other files sent.
    pub const REFERENCES: [Self; 3] = [Self::KnowledgeBase, Self::NotebookRef, Self::HistoryRef];

    pub fn element_name(self) -> &'static str {
        match self {
            Self::Capability => "capability",
            Self::Language => "language",
            Self::KnowledgeBase => "kb",
            Self::NotebookRef => "notebook-ref",
            Self::HistoryRef => "history-ref",
            Self::ToolOff => "tool-off",
            Self::LastResult => "last-result",
        }
    }

    /// Replaces what was chosen before.
    pub fn set(self, values: &[String]) -> Edit {
        let mut elements = Vec::new();
        for element in
            values.iter().map(|value| Element::new(self.element_name()).with("value", value))
        {
            elements.extend((!elements.contains(&element)).then_some(element));
        }
        Edit::SetMeta { name: self.element_name(), key: None, elements }
    }
}

impl Edit {
    pub fn parameter(key: &str, value: &Value) -> Self {
        let elements = vec![Element::new(PARAMETER).with("name", key).with("value", value)];
        Self::SetMeta { name: PARAMETER, key: Some(key.to_owned()), elements }
    }

    /// Clears a request parameter, also where it has an element of its own.
    pub fn without_parameter(key: &str) -> Vec<Self> {
        let own = OWN_ELEMENTS.into_iter().filter(|name| *name == key).map(|name| (name, None));
        let places = own.chain([(PARAMETER, Some(key.to_owned()))]);
        places.map(|(name, key)| Self::SetMeta { name, key, elements: Vec::new() }).collect()
    }

    pub fn no_model() -> Self {
        Self::SetMeta { name: MODEL, key: None, elements: Vec::new() }
    }

    /// A model's name means something only to the service at `address`.
    pub fn model(name: &str, address: &str) -> Self {
        let elements = vec![Element::new(MODEL).with("value", name).with("origin", address)];
        Self::SetMeta { name: MODEL, key: None, elements }
    }
}

impl Document {
    pub fn chosen(&self, choice: Choice) -> Vec<String> {
        let values = self.in_meta(choice.element_name()).filter_map(|element| element.get("value"));
        values.map(str::trim).filter(|value| !value.is_empty()).map(String::from).collect()
    }

    pub fn chosen_model(&self, address: &str) -> Option<&str> {
        self.in_meta(MODEL).find(|element| element.get("origin") == Some(address))?.get("value")
    }
}
