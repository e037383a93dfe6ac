//! A whole transcript in memory: what it says, and the edits that can be made to it.

use std::rc::Rc;

use super::choice::Choice;
use super::entry::{self, ContextKind};
use super::node::{Element, Node, comment};
use super::schema::{self, is_message};
use crate::message::{CommandRecord, Parameters};

const SETTINGS_MARK: &str = "<!-- The settings were changed at ";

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
        element: Rc<Element>,
        after: Option<Rc<Element>>,
    },
    /// Removes the last element that equals this one.
    Remove(Element),
    DeclareTool(String),
    /// Sets the system prompt, unless there is one.
    DefaultSystem(String),
    SetSystem(String),
    SetSandbox(String),
    UndeclareTool(String),
    /// Replaces the children of `<meta>` that have this name and, if a key is given, that `name` attribute.
    SetMeta {
        name: &'static str,
        key: Option<String>,
        elements: Vec<Element>,
    },
    /// Turns the last element that equals this one into a comment, which is kept but never sent.
    Retire(Element),
    /// Adds a comment which says that the settings were changed at this point.
    MarkSettings {
        time: String,
    },
    /// Drops the conversation, and keeps the settings.
    Clear,
    /// Becomes this document, if it holds all that has happened here.
    Continue(Box<Document>),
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
        let chat = Element { children: children.map(Node::from).collect(), ..Element::new("chat") };
        let mut settings =
            Self { chat: chat.with_some("sandbox", self.sandbox()), ..Self::default() };
        for name in ["summary", "context", Choice::LastResult.element_name()] {
            settings.set_meta(name, None, &[]);
        }
        settings
    }

    /// A copy that ends with turn `turns`, counted from 1.
    pub fn until(&self, turns: usize) -> Self {
        let mut copy = self.clone();
        let children = &self.chat.children;
        let is = |at: &usize, test: fn(&Element) -> bool| children[*at].element().is_some_and(test);
        if let Some(next) = (0..children.len()).filter(|at| is(at, entry::is_question)).nth(turns) {
            // What was attached to the next question goes with it.
            let is_preface = |element: &Element| {
                ContextKind::of(element)
                    .is_some_and(|kind| !matches!(kind, ContextKind::Outcome | ContextKind::Undo))
            };
            copy.chat
                .children
                .truncate(next - (0..next).rev().take_while(|at| is(at, is_preface)).count());
            copy.set_meta("summary", None, &[]);
        }
        copy
    }

    /// Whether all that has happened in `earlier` has happened here too, in the same order.
    pub fn continues(&self, earlier: &Self) -> bool {
        let mut own = self.events();
        let is_kept = |own: &Node, event: &Node| {
            own == event || event.element().is_some_and(|element| *own == retired(element))
        };
        earlier.events().all(|event| own.next().is_some_and(|own| is_kept(own, event)))
    }

    /// How many changes to the settings have been marked.
    pub fn settings_changes(&self) -> usize {
        let is_mark = |node: &&Node| matches!(node, Node::Aside { markup, .. } if markup.starts_with(SETTINGS_MARK));
        self.events().filter(is_mark).count()
    }

    fn events(&self) -> impl Iterator<Item = &Node> {
        let all = self.prolog.iter().chain(&self.epilog).chain(&self.chat.children);
        all.filter(|node| !node.element().is_some_and(is_setting))
    }

    pub(super) fn in_meta(&self, name: &str) -> impl Iterator<Item = &Element> {
        let metas = self.elements().take_while(|element| element.name == "meta");
        metas.flat_map(Element::elements).filter(move |element| element.name == name)
    }

    /// The system prompt of a plain chat's own choices, which is kept where pyxchat does not look.
    pub fn plain_instructions(&self) -> Option<&str> {
        self.in_meta("context").last().map(|element| element.text.as_str())
    }

    /// The latest summary, and how many messages it covers.
    pub fn summary(&self) -> Option<(&str, usize)> {
        let summary = self
            .elements()
            .rfind(|element| element.name == "summary")
            .or(self.in_meta("summary").last())?;
        Some((
            &summary.text,
            summary.get("messages").and_then(|count| count.parse().ok()).unwrap_or(0),
        ))
    }

    /// The tool results, each with the number that it keeps for the transcript's life.
    pub fn results(&self) -> impl Iterator<Item = (usize, &Element)> {
        let results =
            self.elements().filter(|element| element.name == "tool" && is_message(element));
        results.scan(self.cleared_results(), |last, result| {
            *last = result
                .get("n")
                .and_then(|number| number.parse().ok())
                .unwrap_or(last.saturating_add(1));
            Some((*last, result))
        })
    }

    pub fn last_result_number(&self) -> usize {
        self.results().map(|(number, _)| number).max().unwrap_or(self.cleared_results())
    }

    fn cleared_results(&self) -> usize {
        self.chosen(Choice::LastResult).pop().and_then(|number| number.parse().ok()).unwrap_or(0)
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
        let asks_nothing =
            |element: &Element| element.name == "user" && !entry::is_question(element);
        let last = self.elements().rfind(|element| is_message(element) && !asks_nothing(element));
        last.filter(|element| entry::is_question(element))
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
            Edit::SetSystem(text) => {
                self.remove(|element| element.name == "system");
                if !text.is_empty() {
                    self.apply(&Edit::DefaultSystem(text.clone()));
                }
            }
            Edit::SetSandbox(dir) => self.chat.set("sandbox", dir.clone()),
            Edit::UndeclareTool(name) => self.remove(|element| {
                declared_tool(element).is_some_and(|tool| tool.eq_ignore_ascii_case(name))
            }),
            Edit::SetMeta { name, key, elements } => self.set_meta(name, key.as_deref(), elements),
            Edit::Retire(element) => {
                if let Some(index) = position_of(&self.chat, element) {
                    self.chat.children[index] = retired(element);
                }
            }
            Edit::MarkSettings { time } => {
                let markup = format!("{SETTINGS_MARK}{time} -->");
                self.chat.children.push(Node::Aside { markup, same_line: false });
            }
            Edit::Continue(later) if later.continues(self) => *self = (**later).clone(),
            Edit::Continue(_) => {}
            Edit::Clear => {
                let last = Some(self.last_result_number())
                    .filter(|last| *last > 0)
                    .map(|last| last.to_string());
                self.apply(&Choice::LastResult.set(last.as_slice()));
                self.set_meta("summary", None, &[]);
                let (head, mut index) = (self.end_of_leading(is_setting), 0);
                self.chat.children.retain(|node| {
                    index += 1;
                    index <= head || node.element().is_some_and(is_setting)
                });
            }
        }
    }

    fn remove(&mut self, is_unwanted: impl Fn(&Element) -> bool) {
        self.chat.children.retain(|node| !node.element().is_some_and(&is_unwanted));
    }

    fn set_meta(&mut self, name: &str, key: Option<&str>, elements: &[Element]) {
        if !elements.is_empty() && self.chat.child("meta").is_none() {
            self.insert(0, Element::new("meta"));
        }
        let is_replaced =
            |old: &Element| old.name == name && (key.is_none() || old.get("name") == key);
        let mut new = elements.iter().cloned().map(Node::from);
        for node in &mut self.chat.children {
            if let Node::Element(meta) = node
                && meta.name == "meta"
            {
                let meta = Rc::make_mut(meta);
                meta.children.retain(|child| !child.element().is_some_and(is_replaced));
                meta.children.extend(&mut new);
            }
        }
    }

    fn append_at(&mut self, index: usize, element: &Rc<Element>) {
        // Deleting an answer by hand leaves its <think>, and a second one would not load.
        let earlier = &mut self.chat.children[..if element.name == "think" { index } else { 0 }];
        let previous = earlier.iter_mut().rev().find_map(|node| match node {
            Node::Element(earlier) if earlier.name == "think" || is_message(earlier) => {
                Some(earlier)
            }
            _ => None,
        });
        match previous.filter(|earlier| earlier.name == "think") {
            Some(earlier) => Rc::make_mut(earlier).text.extend(["\n\n", &element.text]),
            None => self.chat.children.insert(index, Node::Element(element.clone())),
        }
    }

    fn insert(&mut self, index: usize, element: Element) {
        self.chat.children.insert(index, element.into());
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

fn retired(element: &Element) -> Node {
    let markup = comment(&format!(" This <{}> was replaced:\n{}\n", element.name, element.text));
    Node::Aside { markup, same_line: false }
}

fn declared_tool(element: &Element) -> Option<&str> {
    let is_declaration = element.name == "tool" && !is_message(element);
    element.get("name").filter(|_| is_declaration).map(str::trim)
}

fn is_setting(element: &Element) -> bool {
    matches!(element.name.as_str(), "meta" | "system") || declared_tool(element).is_some()
}
