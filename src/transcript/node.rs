//! The XML tree, with everything that a save must give back: comments and unknown attributes too.

use std::borrow::Cow;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// It is shared with the edit that added it, until that is saved.
    Element(Rc<Element>),
    /// A comment or a processing instruction.
    Aside {
        markup: String,
        /// It stood on the line of the node before it.
        same_line: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// In lower case.
    pub name: String,
    pub attributes: Vec<(Cow<'static, str>, String)>,
    pub text: String,
    /// Comments that stood inside the text, each with its byte offset there.
    pub asides: Vec<(usize, String)>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn with_text(mut self, text: &str) -> Self {
        self.text = xml_safe(text).into_owned();
        self
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.set(name, value.to_string());
        self
    }

    pub fn with_some(self, name: &'static str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |element, value| element.with(name, value))
    }

    pub fn with_child(mut self, child: Self) -> Self {
        self.children.push(child.into());
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn set(&mut self, name: &'static str, mut value: String) {
        if let Cow::Owned(safe) = xml_safe(&value) {
            value = safe;
        }
        match self.attributes.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value,
            None => self.attributes.push((name.into(), value)),
        }
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.children.iter().filter_map(Node::element)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|element| element.name == name)
    }

    /// Rewrites every text and attribute value at or below this element.
    pub fn map_text(&mut self, rewrite: &impl Fn(&str) -> Cow<'_, str>) {
        let values = self.attributes.iter_mut().map(|(_, value)| value);
        for text in values.chain([&mut self.text]) {
            if let Cow::Owned(rewritten) = rewrite(text) {
                *text = rewritten;
            }
        }
        for child in &mut self.children {
            if let Node::Element(element) = child {
                Rc::make_mut(element).map_text(rewrite);
            }
        }
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element.into())
    }
}

impl Node {
    pub fn element(&self) -> Option<&Element> {
        match self {
            Self::Element(element) => Some(element),
            Self::Aside { .. } => None,
        }
    }
}

/// Replaces what XML forbids: a control character by its picture (ESC by ␛), U+FFFE and U+FFFF by U+FFFD.
pub fn xml_safe(text: &str) -> Cow<'_, str> {
    let is_control = |byte: u8| byte < 0x20 && !matches!(byte, b'\t' | b'\n' | b'\r');
    let is_whole = || text.is_ascii() || !(text.contains('\u{fffe}') || text.contains('\u{ffff}'));
    if !text.bytes().any(is_control) && is_whole() {
        return Cow::Borrowed(text);
    }
    let replace = |c: char| match u8::try_from(c) {
        Ok(byte) if is_control(byte) => char::from_u32(0x2400 + u32::from(byte)).unwrap_or(c),
        _ if matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    Cow::Owned(text.chars().map(replace).collect())
}

/// A comment in the form that other parsers accept: with no `--` in it.
pub fn comment(text: &str) -> String {
    let text = xml_safe(text).replace("--", "- -").replace("--", "- -");
    format!("<!--{text}{}-->", if text.ends_with('-') { " " } else { "" })
}
