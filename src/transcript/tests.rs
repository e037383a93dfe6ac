use std::fs;
use std::path::Path;

use super::node::xml_safe;
use super::*;
use crate::error::Result;
use crate::event::Silent;
use crate::message::{CommandRecord, Output, RanBy};
use crate::text::awkward;
use crate::text::secrets::Masker;

fn parse(xml: impl AsRef<[u8]>) -> Result<Document> {
    read::parse(Path::new("t.xml"), xml.as_ref())
}

fn texts(document: &Document) -> Vec<&str> {
    document.elements().map(|element| element.text.as_str()).collect()
}

fn append(document: &mut Document, element: Element) {
    document.apply(&Edit::Append { element: element.into(), after: None });
}

#[test]
fn any_text_round_trips() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text = awkward(&mut rng);
        let mut document = Document::default();
        append(&mut document, entry::user(&text).with("note", &text));
        let loaded = parse(write::serialize(&document)).unwrap();
        let user = loaded.elements().next().unwrap();
        assert_eq!(user.text, xml_safe(&text), "{text:?}");
        assert_eq!(user.get("note").unwrap(), xml_safe(&text), "{text:?}");
    }
}

#[test]
fn only_what_xml_forbids_is_replaced() {
    assert_eq!(xml_safe("\0\x1b\u{ffff}"), "␀␛\u{fffd}");
    assert_eq!(xml_safe("\t\r\n\x7f\u{85}\u{feff}😀"), "\t\r\n\x7f\u{85}\u{feff}😀");
}

#[test]
fn damaged_input_is_refused_or_saved_stably() {
    let sample =
        "<chat a='1'><!-- c --><meta><x>y</x></meta><user>a<!--d--><![CDATA[b]]></user></chat>";
    let mut rng = fastrand::Rng::with_seed(2);
    let mut loaded = 0;
    for _ in 0..5000 {
        let at = rng.usize(..sample.len());
        let end = (at + rng.usize(..4)).min(sample.len());
        let xml = [&sample[..at], &awkward(&mut rng), &sample[end..]].concat();
        if let Ok(document) = parse(&xml) {
            let again = parse(write::serialize(&document)).unwrap();
            assert_eq!(texts(&again), texts(&document), "{xml:?}");
            loaded += 1;
        }
    }
    assert!(loaded > 200);
}

#[test]
fn a_command_round_trips() {
    let output = |text: &str, stderr: Option<&str>| {
        Some(Output { text: text.into(), stderr: stderr.map(String::from) })
    };
    for output in [None, output("", None), output("a", Some("")), output("", Some("b"))] {
        let record = CommandRecord {
            by: RanBy::Xchat,
            line: "ls".into(),
            cwd: "/a \"b\"".into(),
            shell: "zsh".into(),
            exit: Some(2),
            time: crate::message::timestamp(0),
            millis: Some(7),
            output,
        };
        assert_eq!(entry::as_command(&entry::command(&record)), Some(record));
    }
}

#[test]
fn text_by_hand_needs_no_ceremony() {
    for (written, text) in [
        ("a && b; c &amp; &#20013; &nbsp;", "a && b; c & 中 &nbsp;"),
        ("\n    one\n      two\n  ", "one\n  two"),
        ("\n  <![CDATA[\n  kept\n]]>\n  ", "  kept"),
        ("a <!-- note --> b", "a  b"),
        ("&lt; &gt;", "< >"),
    ] {
        let document = parse(format!("\n<CHAT><User>{written}</user></Chat>")).unwrap();
        assert_eq!(texts(&document), [text]);
    }
}

#[test]
fn comments_and_unknown_attributes_survive() {
    let xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- top -->\n<chat Owner=\"a &amp; b\">\n  \
        <meta>\n    <!-- why -->\n    <later x=\"1\"/>\n  </meta>\n  <tool name=\"grep\"/>   <!-- beside -->\n  \
        <user id=\"7\"><![CDATA[\na]]><!-- within --><![CDATA[b\n]]></user>\n</chat>\n<!-- end -->\n";
    assert_eq!(write::serialize(&parse(xml).unwrap()), xml);
}

#[test]
fn encodings_and_line_ends_give_the_same_document() {
    let xml = "<chat>\n<user><![CDATA[\n你好\nx\n]]></user>\n</chat>";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let gbk = format!("<?xml version='1.0' encoding='GBK'?>{xml}");
    for bytes in [
        format!("\u{feff}{}", xml.replace('\n', "\r\n")).into_bytes(),
        utf16(&format!("\u{feff}{xml}")),
        utf16(xml),
        encoding_rs::GBK.encode(&gbk).0.into_owned(),
        gbk.clone().into_bytes(),
        format!("<?xml version='1.0' encoding='utf-16'?>{xml}").into_bytes(),
    ] {
        assert_eq!(texts(&parse(bytes).unwrap()), ["你好\nx"]);
    }
}

#[test]
fn faults_name_their_line() {
    let deep = format!("<chat>\n<meta>{}", "<a>".repeat(1000));
    for (xml, fault) in [
        (
            "<chat>\n<usr>x</usr></chat>",
            "line 2: unknown element <usr> in <chat>. Did you mean <user>?",
        ),
        ("<chat>\n<user>x</user>\n", "line 2: the file ends inside <chat>"),
        ("<chat>\n<user><![CDATA[\nx", "line 2:"),
        ("<chat><think>a</think>\n<think>b</think></chat>", "line 2: two <think>"),
        ("<chat>\n\n<user>a < b</user></chat>", "line 3: this `<` starts no element"),
        ("<chat>\nhello</chat>", "line 2: this text stands outside any message"),
        ("<chat>\n<user>x</system></chat>", "line 2: </system> stands where <user>"),
        ("<chat>\n<assistant tool_calls='['/></chat>", "line 2: tool_calls is not"),
        ("<chat/>\n<chat/>", "line 2: <chat> stands after </chat>"),
        ("<html/>", "line 1: the root is <html>"),
        ("<!DOCTYPE chat [<!ENTITY a 'b'>]><chat/>", "line 1: a DOCTYPE"),
        (&deep, "line 2: elements are nested more than 32 deep"),
    ] {
        let message = parse(xml).unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
    assert!(parse(b"<chat>\n<user>\xff</user></chat>").unwrap_err().message.contains("line 2"));
}

#[test]
fn a_bad_parameter_warns_and_is_not_sent() {
    let meta = "<meta>\n<temperature value='9'/><thinking TYPE='Enabled'/></meta>";
    let document = parse(format!("<chat><user>x</user>{meta}</chat>")).unwrap();
    let parameters = document.parameters();
    assert_eq!((parameters.thinking, parameters.temperature), (Some(true), None));
    assert!(document.warnings[0].starts_with("t.xml, line 2: <temperature"));
}

#[test]
fn an_edit_by_hand_in_mid_turn_is_kept_and_the_answer_stays_by_its_question() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("t.xml");
    let mut transcript = Transcript::new(path.clone(), Document::default(), Masker::default());
    transcript.append(entry::user("first"));
    transcript.save(&Silent).unwrap();

    let saved = fs::read_to_string(&path).unwrap();
    transcript.append(Element::new("assistant").with_text("answer"));
    for half_saved in ["", "<chat><user>half typed"] {
        fs::write(&path, half_saved).unwrap();
        assert!(transcript.save(&Silent).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), half_saved);
    }

    let editors_copy = dir.path().join("copy");
    fs::write(&editors_copy, saved.replace("</chat>", "<user>second</user></chat>")).unwrap();
    fs::rename(editors_copy, &path).unwrap();
    transcript.save(&Silent).unwrap();
    assert_eq!(texts(&Transcript::read(&path).unwrap()), ["first", "answer", "second"]);
}

#[test]
fn new_reasoning_joins_one_whose_answer_was_deleted() {
    let mut document = parse("<chat><user>q</user><think>old</think></chat>").unwrap();
    append(&mut document, entry::think("new"));
    assert_eq!(texts(&parse(write::serialize(&document)).unwrap()), ["q", "old\n\nnew"]);
}

#[test]
fn a_blank_user_hides_no_question() {
    let document = parse("<chat><user>real</user><user>\n</user></chat>").unwrap();
    assert_eq!(document.unanswered().unwrap().text, "real");
}
