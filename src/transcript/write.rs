//! A [`Document`] to text that every XML parser accepts, laid out as pyxchat lays it out.

use quick_xml::escape::escape;

use super::document::Document;
use super::node::{Element, Node};

pub fn serialize(document: &Document) -> String {
    let mut xml = String::from(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    nodes(&mut xml, &document.prolog, 0);
    xml.push('\n');
    element(&mut xml, &document.chat, 0);
    nodes(&mut xml, &document.epilog, 0);
    xml.push('\n');
    xml
}

fn new_line(xml: &mut String, depth: usize) {
    xml.push('\n');
    xml.extend(std::iter::repeat_n("  ", depth));
}

fn nodes(xml: &mut String, nodes: &[Node], depth: usize) {
    for node in nodes {
        match node {
            Node::Aside { same_line: true, .. } => xml.push_str("   "),
            _ => new_line(xml, depth),
        }
        match node {
            Node::Aside { markup, .. } => xml.push_str(markup),
            Node::Element(child) => element(xml, child, depth),
        }
    }
}

fn element(xml: &mut String, element: &Element, depth: usize) {
    xml.extend(["<", &element.name]);
    for (name, value) in &element.attributes {
        let mut value = escape(value);
        // A parser would read a literal line break or tab here as a space.
        if value.bytes().any(|byte| byte < b' ') {
            value =
                value.replace('\n', "&#10;").replace('\t', "&#9;").replace('\r', "&#13;").into();
        }
        xml.extend([" ", name, "=\"", &value, "\""]);
    }
    let has_text = !element.text.is_empty() || !element.asides.is_empty();
    // The root keeps its end tag, so that people see where to add a message.
    let has_children = !element.children.is_empty() || depth == 0;
    if !has_text && !has_children {
        xml.push_str("/>");
        return;
    }
    xml.push('>');
    if has_text {
        text(xml, element);
    }
    if has_children {
        nodes(xml, &element.children, depth + 1);
        new_line(xml, depth);
    }
    xml.extend(["</", &element.name, ">"]);
}

fn text(xml: &mut String, element: &Element) {
    xml.push_str("<![CDATA[\n");
    let mut done = 0;
    for (offset, markup) in &element.asides {
        let offset = element.text.floor_char_boundary(*offset).max(done);
        cdata(xml, &element.text[done..offset]);
        xml.extend(["]]>", markup, "<![CDATA["]);
        done = offset;
    }
    cdata(xml, &element.text[done..]);
    xml.push_str("\n]]>");
}

fn cdata(xml: &mut String, text: &str) {
    if text.contains("]]>") || text.contains('\r') {
        // A carriage return survives parsing only as a reference, which CDATA cannot hold.
        xml.push_str(&text.replace("]]>", "]]]]><![CDATA[>").replace('\r', "]]>&#13;<![CDATA["));
    } else {
        xml.push_str(text);
    }
}
