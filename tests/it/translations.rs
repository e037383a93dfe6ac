//! No message lacks a translation, and no translation has lost its message.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::world::files_below;

fn texts(folder: &str, ending: &str) -> Vec<String> {
    let files = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let wanted = files.iter().filter(|file| file.to_str().unwrap().ends_with(ending));
    wanted.map(|file| fs::read_to_string(file).unwrap()).collect()
}

fn messages() -> BTreeSet<String> {
    let found = |pattern: &str, ending: &str| {
        let pattern = Regex::new(pattern).unwrap();
        let of = |text: &String| {
            Vec::from_iter(
                pattern.captures_iter(text).map(|it| it[1].trim_end_matches('\r').to_owned()),
            )
        };
        texts("src", ending).iter().flat_map(of).collect::<Vec<_>>()
    };
    let continued = Regex::new(r"\\\n\s*").unwrap();
    let literal = |text: String| serde_json::from_str(&continued.replace_all(&text, "")).unwrap();
    let in_code = found(r#"(?s)\bt!\(\s*("(?:[^"\\]|\\.)*")"#, ".rs").into_iter().map(literal);
    let nouns = found(r#"language::count\((?:[^"]|\n)*?"([^"]+)""#, ".rs")
        .into_iter()
        .map(|noun| format!("%{{n}} {noun}s"));
    let in_tables = [
        (r"(?m)^ *does +(.*)", ".notebook"),
        (r"(?m)^ *does +(.*)", ".grammar"),
        (r"(?m)^ *(?:it|safer|why) +(.*)", ".rules"),
    ];
    in_code
        .chain(nouns)
        .chain(in_tables.into_iter().flat_map(|(pattern, ending)| found(pattern, ending)))
        .collect()
}

#[test]
fn each_message_is_translated_with_its_slots() {
    let read = |text: &String| serde_json::from_str::<BTreeMap<String, String>>(text).unwrap();
    let (translations, messages) =
        (BTreeMap::from_iter(texts("locales", ".zh.json").iter().flat_map(read)), messages());
    let keys: BTreeSet<_> = translations.keys().cloned().collect();
    assert_eq!(Vec::from_iter(messages.difference(&keys)), [""; 0], "these lack a translation");
    assert_eq!(Vec::from_iter(keys.difference(&messages)), [""; 0], "these are no messages");
    let slot = Regex::new(r"\{[\w.]+\}").unwrap();
    for (message, translation) in &translations {
        let [wanted, given] = [message, translation]
            .map(|it| BTreeSet::from_iter(slot.find_iter(it).map(|it| it.as_str())));
        assert_eq!(wanted, given, "{message}");
    }
}
