//! What a database client is told to do. String literals and comments are data.

use super::Step;
use super::inline_code::{Source, given_texts};
use crate::text::{is_name_char, lists};

/// Objects that hold no rows, and that a migration makes again.
const DERIVED_OBJECTS: &str = "index view materialized function procedure trigger temporary temp";
const ALTERED_WITHOUT_LOSS: &str =
    "constraint index key default not foreign primary check identity";

/// Each SQL statement that the client is given, as lower-case words.
fn statements(step: Step<'_>) -> Vec<Vec<String>> {
    let mut statements = Vec::new();
    for text in given_texts(step) {
        // Lines such as `\connect shop` and `.mode csv` need no semicolon.
        let lines = text.lines().filter(|line| !line.trim_start().starts_with(['\\', '.']));
        let sql = Source::split(&lines.collect::<Vec<_>>().join("\n"), &["--", "/*"]).code;
        statements.extend(sql.to_lowercase().split(';').map(|statement| {
            let words = statement.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
            words.map(String::from).collect::<Vec<_>>()
        }));
    }
    statements
}

fn any_statement(step: Step<'_>, test: fn(&[&str]) -> bool) -> bool {
    statements(step).iter().any(|words| test(&words.iter().map(String::as_str).collect::<Vec<_>>()))
}

pub fn drops_data(step: Step<'_>) -> bool {
    any_statement(step, |words| match words {
        ["drop", object, ..] => !lists(DERIVED_OBJECTS, object),
        ["truncate", _, ..] | ["reset", "master"] => true,
        ["alter", "table", rest @ ..] => rest
            .windows(2)
            .any(|pair| lists("drop truncate", pair[0]) && !lists(ALTERED_WITHOUT_LOSS, pair[1])),
        _ => false,
    })
}

pub fn changes_every_row(step: Step<'_>) -> bool {
    any_statement(step, |words| {
        let changes = match words {
            ["delete", _, ..] => true,
            ["update", rest @ ..] => rest.contains(&"set"),
            ["with", rest @ ..] => rest.windows(2).any(|pair| pair == ["delete", "from"]),
            _ => false,
        };
        let condition = words.iter().position(|word| *word == "where").map(|at| &words[at + 1..]);
        changes && matches!(condition, None | Some(["true" | "1"] | ["1", "1"]))
    })
}

pub fn wipes_redis(step: Step<'_>) -> bool {
    let is_wipe = |word: &str| lists("flushall flushdb", &word.to_lowercase());
    let reads_a_key = |word: &str| lists("get set help command acl", &word.to_lowercase());
    let texts = given_texts(step);
    let lines = texts.iter().flat_map(|text| text.lines());
    let verbs = lines.filter_map(|line| line.split_whitespace().next());
    !step.call.positional().any(reads_a_key) && verbs.into_iter().any(is_wipe)
}

pub fn wipes_mongo(step: Step<'_>) -> bool {
    let calls = [".dropDatabase(", ".drop(", ".deleteMany({})", ".deleteMany()", ".remove({})"];
    given_texts(step).iter().any(|text| {
        let code = Source::split(text, &["//", "/*"]).code.replace(char::is_whitespace, "");
        calls.iter().any(|call| code.contains(call))
    })
}
