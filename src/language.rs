//! The language of what a person must understand before they agree.
//!
//! A message stands in the code in English, inside `t!`, and is its own key in `locales/`. So are the
//! sentences of the recipes and rules, which pass through [`translated`].

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use rust_i18n::{Backend, t};

use crate::text::{self, lists};

const CHINESE: &str = "zh";

const FILES: [&str; 7] = [
    include_str!("../locales/copilot.zh.json"),
    include_str!("../locales/fixes.zh.json"),
    include_str!("../locales/messages.zh.json"),
    include_str!("../locales/recipes/files.zh.json"),
    include_str!("../locales/recipes/system.zh.json"),
    include_str!("../locales/recipes/tools.zh.json"),
    include_str!("../locales/risk.zh.json"),
];

/// Those in `locales/`, which are read when the first is needed.
pub struct Translations;

impl Backend for Translations {
    fn available_locales(&self) -> Vec<Cow<'_, str>> {
        vec![CHINESE.into()]
    }

    fn translate(&self, locale: &str, message: &str) -> Option<Cow<'_, str>> {
        static ALL: LazyLock<Vec<HashMap<String, String>>> = LazyLock::new(|| {
            FILES.iter().filter_map(|file| serde_json::from_str(file).ok()).collect()
        });
        (locale == CHINESE).then(|| ALL.iter().find_map(|file| Some(file.get(message)?.into())))?
    }

    fn messages_for_locale(&self, _: &str) -> Option<Vec<(Cow<'_, str>, Cow<'_, str>)>> {
        None
    }
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

/// Whether the words are Chinese, and do not just name a file or quote some text.
pub fn is_chinese(words: &str) -> bool {
    let unquoted = words.split(['"', '\'', '`']).step_by(2);
    let mut pieces = unquoted.flat_map(str::split_whitespace);
    let is_english = words.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_kana = |c| matches!(c, '\u{3040}'..='\u{30ff}');
    pieces.any(|piece| {
        piece.contains(is_han)
            && !(is_english && piece.contains(['.', '/']) && !piece.ends_with(is_han))
    }) && !words.contains(is_kana)
}

fn names_chinese(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split(['_', '-', '.']).next().is_some_and(|it| lists("zh cn mandarin", it))
        || ["chinese", "中文", "汉语"].iter().any(|it| name.contains(it))
}

/// By the language that is `named`, or else the script of the `request`, or else the locale.
pub fn choose(named: Option<&str>, request: Option<&str>) {
    let locale = || {
        let mut values = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().flat_map(std::env::var);
        values.find(|value| !value.is_empty()).is_some_and(|value| names_chinese(&value))
    };
    let by_request = || request.filter(|words| !words.trim().is_empty()).map(is_chinese);
    let is_chosen = named
        .filter(|name| *name != "none")
        .map(names_chinese)
        .or_else(by_request)
        .unwrap_or_else(locale);
    rust_i18n::set_locale(if is_chosen { CHINESE } else { "en" });
}

pub fn is_english() -> bool {
    &*rust_i18n::locale() != CHINESE
}

/// A sentence from one of xchat's tables. Any other stays as it is.
pub fn translated(sentence: &str) -> Cow<'_, str> {
    if is_english() { sentence.into() } else { t!(sentence) }
}

/// "2 files", for a message that is translated.
pub fn count(number: usize, noun: &str) -> String {
    match is_english() {
        true => text::count(number, noun),
        false => translated(&format!("%{{n}} {noun}s")).replace("%{n}", &number.to_string()),
    }
}

/// For a `danger`, it takes a whole word.
pub fn is_a_whole_yes(answer: &str) -> bool {
    lists("yes 是 是的 确认 确定", &answer.to_lowercase())
}

pub fn is_a_yes(answer: &str) -> bool {
    is_a_whole_yes(answer) || lists("y Y ｙ 好", answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_of_translations_is_read() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/locales");
        let files = walkdir::WalkDir::new(folder).into_iter().flatten();
        let texts: Vec<_> =
            files.filter_map(|it| std::fs::read_to_string(it.path()).ok()).collect();
        assert!(texts.len() == FILES.len() && texts.iter().all(|it| FILES.contains(&&**it)));
    }

    #[test]
    fn a_name_or_a_quotation_does_not_make_a_request_chinese() {
        for (words, expected) in [
            ("解压 src.tar.gz", true),
            ("把a.txt改名为b.txt", true),
            ("git 撤销提交", true),
            ("a.txt有多少行", true),
            ("delete 报告.txt", false),
            ("find '错误' in the logs", false),
            ("ファイルを削除", false),
        ] {
            assert_eq!(is_chinese(words), expected, "{words}");
        }
    }
}
