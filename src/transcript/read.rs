//! Bytes to a [`Document`]: lenient about how people write, strict about anything that would be lost.
//!
//! No entity is ever expanded beyond XML's own five and character references.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

use super::document::Document;
use super::node::{Element, Node, comment, xml_safe};
use super::schema;
use crate::error::{Error, Result};
use crate::text;
use crate::text::decode::decode;

const MAX_DEPTH: usize = 32;
const MAX_ATTRIBUTES: usize = 256;
const MAX_NODES: usize = 2_000_000;
const MAX_WARNINGS: usize = 10;
const CDATA_HINT: &str = "If this is text, write < as &lt; or put it in <![CDATA[ … ]]>.";

/// Parses a transcript. A file that holds only white space is an empty chat.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Document> {
    let source = decode(path, bytes, declared_encoding(path, bytes)?)?;
    let mut parser = Parser {
        path,
        source: &source,
        position: 0,
        open: Vec::new(),
        document: Document::default(),
        has_root: false,
        nodes: 0,
        line_is_fresh: true,
    };
    let mut reader = Reader::from_str(&source);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    // End tags are matched here instead, without regard to letter case.
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    loop {
        parser.position = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Eof) => return parser.finish(),
            Ok(event) => parser.take(event)?,
            Err(cause) => {
                let hint = format!("If the file was cut off, close its last tags. {CDATA_HINT}");
                return Err(parser.fault(cause).hint(hint));
            }
        }
    }
}

fn declared_encoding(path: &Path, bytes: &[u8]) -> Result<&'static Encoding> {
    match bytes {
        [b'<', 0, ..] => return Ok(UTF_16LE),
        [0, b'<', ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_ascii_lowercase();
    let declaration = start.trim_start().strip_prefix("<?xml").and_then(|s| s.split("?>").next());
    let label =
        declaration.and_then(|text| text.split("encoding").nth(1)?.split(['"', '\'']).nth(1));
    let Some(label) = label else { return Ok(UTF_8) };
    // Editors save as UTF-8 and leave the declaration. Other encodings do not spell Chinese in it by chance.
    if label == "utf-8" || str::from_utf8(bytes).is_ok_and(|text| text.contains(text::is_cjk)) {
        return Ok(UTF_8);
    }
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding).ok_or_else(|| {
        Error::at_line(path, 1, format!("unknown encoding `{label}`"))
            .hint("Save the file as UTF-8, and declare encoding=\"UTF-8\".")
    })
}

/// An element whose end tag is still to come.
struct Open {
    element: Element,
    position: usize,
    has_cdata: bool,
    /// White space that counts only if text follows: around CDATA it is mere layout.
    pending_space: String,
}

struct Parser<'a> {
    path: &'a Path,
    source: &'a str,
    position: usize,
    open: Vec<Open>,
    document: Document,
    has_root: bool,
    nodes: usize,
    line_is_fresh: bool,
}

impl Parser<'_> {
    fn fault_at(&self, position: usize, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.path, self.line_at(position), cause)
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        self.fault_at(self.position, cause)
    }

    fn line_at(&self, position: usize) -> usize {
        text::line_number(self.source.as_bytes(), position)
    }

    fn take(&mut self, event: Event<'_>) -> Result<()> {
        self.nodes += usize::from(matches!(
            event,
            Event::Start(_) | Event::Empty(_) | Event::Comment(_) | Event::PI(_)
        ));
        if self.nodes > MAX_NODES {
            return Err(
                self.fault(format!("there are more than {MAX_NODES} elements and comments"))
            );
        }
        match &event {
            Event::Start(tag) => self.start(tag)?,
            Event::Empty(tag) => {
                self.start(tag)?;
                self.end(tag.name().as_ref())?;
            }
            Event::End(tag) => self.end(tag.name().as_ref())?,
            Event::Text(text) => self.text(text, Piece::Plain)?,
            Event::CData(text) => self.text(text, Piece::Cdata)?,
            Event::GeneralRef(name) => {
                let literal = || format!("&{};", &**name);
                self.text(&resolve_reference(name).unwrap_or_else(literal), Piece::Reference)?;
            }
            Event::Comment(text) => self.aside(comment(text)),
            Event::PI(text) if text.target().eq_ignore_ascii_case("xml") => {}
            Event::PI(text) if is_name(text.target()) => {
                self.aside(format!("<?{}?>", xml_safe(text)));
            }
            Event::PI(_) => return Err(self.fault("`<?` starts no instruction").hint(CDATA_HINT)),
            // One that only names the root says nothing.
            Event::DocType(text) if is_name(text.trim()) => {}
            Event::DocType(_) => {
                return Err(self
                    .fault("a DOCTYPE with entities or an outside DTD is not supported")
                    .hint("Remove it, and write the text of each entity out."));
            }
            Event::Decl(_) | Event::Eof => {}
        }
        self.line_is_fresh = match &event {
            Event::Text(text) => self.line_is_fresh || text.contains('\n'),
            _ => false,
        };
        Ok(())
    }

    /// Inside `<meta>` anything may stand, so that other versions can keep their choices there.
    fn in_meta(&self) -> bool {
        self.open.get(1).is_some_and(|open| open.element.name == "meta")
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let name = tag.name().as_ref().to_lowercase();
        if !is_name(&name) {
            return Err(self.fault("this `<` starts no element").hint(CDATA_HINT));
        }
        if self.open.len() >= MAX_DEPTH {
            return Err(self.fault(format!("elements are nested more than {MAX_DEPTH} deep")));
        }
        match self.open.last().map(|parent| &parent.element) {
            None if self.has_root => {
                return Err(self.fault(format!("<{name}> stands after </chat>")));
            }
            None if name != "chat" => {
                return Err(self
                    .fault(format!("the root is <{name}>, so this is no transcript"))
                    .hint("A transcript has everything inside <chat> … </chat>."));
            }
            Some(parent)
                if !self.in_meta() && !schema::children(&parent.name).contains(&&*name) =>
            {
                let allowed = schema::children(&parent.name);
                let hint = match text::nearest(&name, allowed.iter().copied()) {
                    Some(near) => format!("Did you mean <{near}>?"),
                    None if allowed.is_empty() => {
                        format!("Is </{}> missing before it? {CDATA_HINT}", parent.name)
                    }
                    None => format!("It may hold: {}.", allowed.join(", ")),
                };
                let cause = format!("unknown element <{name}> in <{}>", parent.name);
                return Err(self.fault(cause).hint(hint));
            }
            _ => {}
        }
        self.has_root = true;
        let element = Element { attributes: self.attributes(tag)?, name, ..Element::default() };
        let position = self.position;
        self.open.push(Open { element, position, has_cdata: false, pending_space: String::new() });
        Ok(())
    }

    fn attributes(&self, tag: &BytesStart<'_>) -> Result<Vec<(Cow<'static, str>, String)>> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let malformed = || {
                self.fault(format!("an attribute of <{}> is malformed", tag.name().as_ref()))
                    .hint(format!("Write each one once, as name=\"value\". {CDATA_HINT}"))
            };
            let attribute = attribute.map_err(|_| malformed())?;
            let name = schema::attribute_name(attribute.key.as_ref());
            if !is_name(&name) || attributes.iter().any(|(known, _)| *known == name) {
                return Err(malformed());
            }
            if attributes.len() == MAX_ATTRIBUTES {
                return Err(self.fault(format!("more than {MAX_ATTRIBUTES} attributes")));
            }
            attributes.push((name, attribute_value(&attribute.value)));
        }
        Ok(attributes)
    }

    fn end(&mut self, name: &str) -> Result<()> {
        let Some(open) = self.open.pop() else {
            return Err(self.fault(format!("</{name}> closes nothing")).hint("Remove it."));
        };
        if open.element.name != name.to_lowercase() {
            let (opened, line) = (&open.element.name, self.line_at(open.position));
            return Err(self
                .fault(format!("</{name}> stands where <{opened}> from line {line} should end"))
                .hint(format!("Close it with </{opened}>.")));
        }
        let position = open.position;
        let element = open.into_element();
        if let [chat] = self.open.as_slice() {
            schema::check(&element, &chat.element).map_err(|fault| Error {
                message: self.fault_at(position, &fault.message).message,
                ..fault
            })?;
        }
        if element.name != "meta" && self.open.len() == 2 && self.in_meta() {
            let fault = schema::check_parameter(&element)
                .filter(|_| self.document.warnings.len() < MAX_WARNINGS);
            let warning = fault.map(|cause| self.fault_at(position, cause).message);
            self.document.warnings.extend(warning);
        }
        match self.open.last_mut() {
            Some(parent) => parent.element.children.push(element.into()),
            None => self.document.chat = element,
        }
        Ok(())
    }

    fn holds_text(&self) -> bool {
        match self.open.last() {
            Some(_) if self.in_meta() => self.open.len() > 2,
            Some(open) => schema::children(&open.element.name).is_empty(),
            None => false,
        }
    }

    fn text(&mut self, text: &str, piece: Piece) -> Result<()> {
        let holds_text = self.holds_text();
        match self.open.last_mut() {
            Some(open) if holds_text => open.push(&xml_safe(text), piece),
            _ if text.trim_start_matches('\u{feff}').trim().is_empty() => {}
            _ => {
                let position = self.position + text.len() - text.trim_start().len();
                return Err(self
                    .fault_at(position, "this text stands outside any message")
                    .hint("Put it in <user> … </user> inside <chat>, or in a <!-- comment -->."));
            }
        }
        Ok(())
    }

    fn aside(&mut self, markup: String) {
        let in_message = self.holds_text() && !self.in_meta();
        let same_line = !self.line_is_fresh && self.has_root;
        match self.open.last_mut() {
            Some(open) if in_message => open.element.asides.push((open.element.text.len(), markup)),
            Some(open) => open.element.children.push(Node::Aside { markup, same_line }),
            None if self.has_root => self.document.epilog.push(Node::Aside { markup, same_line }),
            None => self.document.prolog.push(Node::Aside { markup, same_line }),
        }
    }

    fn finish(mut self) -> Result<Document> {
        if let Some(open) = self.open.last() {
            let (name, line) = (&open.element.name, self.line_at(open.position));
            let cause = format!("the file ends inside <{name}>, which opens on line {line}");
            return Err(self
                .fault_at(self.source.trim_end().len(), cause)
                .hint(format!("It may have been cut off. Check its end, then add </{name}>.")));
        }
        self.document.put_meta_first();
        Ok(self.document)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Plain,
    Cdata,
    Reference,
}

impl Open {
    fn push(&mut self, text: &str, piece: Piece) {
        if piece == Piece::Plain && text.trim_ascii().is_empty() {
            self.pending_space.push_str(text);
            return;
        }
        let space = std::mem::take(&mut self.pending_space);
        if !(piece == Piece::Cdata && self.element.text.is_empty()) {
            self.element.text.push_str(&space);
        }
        self.element.text.push_str(text);
        self.has_cdata |= piece == Piece::Cdata;
    }

    fn into_element(self) -> Element {
        let mut element = self.element;
        let written = element.text.as_str();
        let (cut_at_start, text) = if self.has_cdata {
            let text = written.strip_prefix('\n').unwrap_or(written);
            (written.len() - text.len(), text.strip_suffix('\n').unwrap_or(text).to_owned())
        } else {
            // Without CDATA, the indentation that fits the text into the file is not part of it.
            let text = text::dedent(written).trim().to_owned();
            (written.len() - written.trim_start().len(), text)
        };
        for (offset, _) in &mut element.asides {
            *offset = text.floor_char_boundary(offset.saturating_sub(cut_at_start));
        }
        element.text = text;
        element
    }
}

fn is_name(name: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_' || (c.is_alphabetic() && c > '¿');
    let is_inner = |c: char| is_letter(c) || c.is_ascii_digit() || "-.:".contains(c);
    name.starts_with(is_letter) && name.chars().all(is_inner)
}

fn resolve_reference(name: &str) -> Option<String> {
    let Some(number) = name.strip_prefix('#') else {
        return resolve_xml_entity(name).map(String::from);
    };
    let code = match number.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => number.parse(),
    };
    char::from_u32(code.ok()?).map(String::from)
}

/// Unescapes an attribute, in which a `&` that starts no reference stands for itself.
fn attribute_value(raw: &str) -> String {
    if raw.bytes().all(|byte| byte >= b' ' && byte != b'&') {
        return xml_safe(raw).into_owned();
    }
    let raw = raw.replace(['\n', '\t'], " ");
    let mut pieces = raw.split('&');
    let mut value = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(';').and_then(|(name, rest)| Some((resolve_reference(name)?, rest)))
        {
            Some((resolved, rest)) => value.extend([&resolved, rest]),
            None => value.extend(["&", piece]),
        }
    }
    xml_safe(&value).into_owned()
}
