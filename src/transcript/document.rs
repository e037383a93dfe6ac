//! A whole transcript in memory: what it says, and the edits that can be made to it.

use super::entry::{self, ContextKind};
use super::node::{Element, Node};
use super::schema::{self, is_message};
use crate::message::{CommandRecord, Parameters};

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub(super) prolog: Vec<Node>,
    pub(super) chat: Element,
    pub(super) epilog: Vec<Node>,
    /// What was ignored while loading.
    pub warnings: Vec<String>,
}

impl Default for Document {
    fn default() -> Self {
        Self { prolog: vec![], chat: Element::new("chat"), epilog: vec![], warnings: vec![] }
    }
}

/// A change, kept as data so that it can be made again on a file that someone edited meanwhile.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Adds an element at the end, or right after `after`, so that an answer stays by its question.
    Append {
        element: Element,
        after: Option<Element>,
    },
    /// Removes the last element that equals this one.
    Remove(Element),
    DeclareTool(String),
    /// Sets the system prompt, unless there is one.
    DefaultSystem(String),
    SetSandbox(String),
}

impl Document {
    /// A new chat file, as pyxchat starts one.
    pub fn new_chat() -> Self {
        let meta =
            Element::new("meta").with_child(Element::new("thinking").with("type", "disabled"));
        Self { chat: Element::new("chat").with_child(meta), ..Self::default() }
    }

    /// The same meta, system prompt, tool declarations and sandbox, with no conversation.
    pub fn settings_only(&self) -> Self {
        let children = self.elements().filter(|element| is_setting(element)).cloned();
        let chat =
            Element { children: children.map(Node::Element).collect(), ..Element::new("chat") };
        Self { chat: chat.with_some("sandbox", self.sandbox()), ..Self::default() }
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Element> {
        self.chat.elements()
    }

    pub fn sandbox(&self) -> Option<&str> {
        self.chat.get("sandbox").filter(|dir| !dir.is_empty())
    }

    pub fn parameters(&self) -> Parameters {
        let mut parameters = Parameters::default();
        let metas = self.elements().take_while(|element| element.name == "meta");
        for element in metas.flat_map(Element::elements) {
            schema::read_parameter(element, &mut parameters);
        }
        parameters
    }

    pub fn declared_tools(&self) -> impl Iterator<Item = &str> {
        self.elements().filter_map(declared_tool)
    }

    pub fn commands(&self) -> impl DoubleEndedIterator<Item = CommandRecord> {
        self.elements().filter_map(entry::as_command)
    }

    /// The latest context of a kind.
    pub fn context(&self, kind: ContextKind) -> Option<&str> {
        let found = self.elements().rfind(|element| ContextKind::of(element) == Some(kind));
        found.map(|element| element.text.as_str())
    }

    /// The `<user>` that the conversation ends in, if it does.
    pub fn unanswered(&self) -> Option<&Element> {
        let is_blank = |element: &Element| element.name == "user" && element.text.trim().is_empty();
        let last = self.elements().rfind(|element| is_message(element) && !is_blank(element));
        last.filter(|element| element.name == "user")
    }

    pub fn apply(&mut self, edit: &Edit) {
        let position_of = |chat: &Element, wanted: &Element| {
            chat.children.iter().rposition(|node| node.element() == Some(wanted))
        };
        match edit {
            Edit::Append { element, after } => {
                let anchor = after.as_ref().and_then(|after| position_of(&self.chat, after));
                let children = &self.chat.children[anchor.map_or(0, |at| at + 1)..];
                // Only a message that someone added meanwhile is worth getting in front of.
                let is_later = |node: &Node| node.element().is_some_and(is_message);
                let index = anchor.zip(children.iter().position(is_later)).map(|(a, b)| a + 1 + b);
                self.append_at(index.unwrap_or(self.chat.children.len()), element);
            }
            Edit::Remove(element) => {
                if let Some(index) = position_of(&self.chat, element) {
                    self.chat.children.remove(index);
                }
            }
            Edit::DeclareTool(name) => {
                if !self.declared_tools().any(|known| known.eq_ignore_ascii_case(name)) {
                    let index = self.end_of_leading(is_setting);
                    self.insert(index, Element::new("tool").with("name", name));
                }
            }
            Edit::DefaultSystem(text) => {
                let is_prompt = |e: &Element| e.name == "system" && !e.text.trim().is_empty();
                if !self.elements().any(is_prompt) {
                    let index = self.end_of_leading(|element| element.name == "meta");
                    self.insert(index, entry::system(text));
                }
            }
            Edit::SetSandbox(dir) => self.chat.set("sandbox", dir),
        }
    }

    fn append_at(&mut self, index: usize, element: &Element) {
        // Deleting an answer by hand leaves its <think>, and a second one would not load.
        let previous = self.chat.children[..index].iter_mut().rev().find_map(|node| match node {
            Node::Element(earlier) if earlier.name == "think" || is_message(earlier) => {
                Some(earlier)
            }
            _ => None,
        });
        match previous.filter(|earlier| earlier.name == "think" && element.name == "think") {
            Some(earlier) => earlier.text.extend(["\n\n", &element.text]),
            None => self.insert(index, element.clone()),
        }
    }

    fn insert(&mut self, index: usize, element: Element) {
        self.chat.children.insert(index, Node::Element(element));
    }

    /// The index after the opening run of such elements, and after any comment on its last line.
    fn end_of_leading(&self, belongs: impl Fn(&Element) -> bool) -> usize {
        let mut end = 0;
        for (index, node) in self.chat.children.iter().enumerate() {
            match node {
                Node::Element(element) if !belongs(element) => break,
                Node::Aside { same_line, .. } if !same_line || index != end => {}
                _ => end = index + 1,
            }
        }
        end
    }

    pub(super) fn put_meta_first(&mut self) {
        let is_meta = |element: &Element| element.name == "meta";
        if self.elements().skip_while(|element| is_meta(element)).any(is_meta) {
            self.chat.children.sort_by_key(|node| !node.element().is_some_and(is_meta));
        }
    }
}

fn declared_tool(element: &Element) -> Option<&str> {
    let is_declaration = element.name == "tool" && !is_message(element);
    element.get("name").filter(|_| is_declaration).map(str::trim)
}

fn is_setting(element: &Element) -> bool {
    matches!(element.name.as_str(), "meta" | "system") || declared_tool(element).is_some()
}
