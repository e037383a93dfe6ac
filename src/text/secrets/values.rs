//! Where a value ends, and whether it is a secret or only stands in for one.

use super::contains_mask;
use super::names::{self, Certainty};
use crate::text::{is_name_char, lists};

/// What follows a secret's name in settings, messages, manuals and source code.
const STAND_INS: &str = "true false null none nil yes no on off undefined unset empty auto default \
    enabled disabled required optional requisite sufficient include omit same-origin inherit read \
    write prompt ask hidden masked redacted filtered encrypted sensitive set ok found valid invalid \
    expired missing revoked incorrect accepted changed updated unchanged failed error denied files \
    compat str string int bool boolean bytes text varchar any object option flag argument value \
    bearer basic opaque and or is to for the with";
const ALGORITHMS: &str =
    "sha md scram argon bcrypt pbkdf aes rs hs es rsa ed ecdsa oauth utf base x tls tlsv v http";
const FILE_ENDINGS: &str =
    "pem key crt cer pub p12 pfx jks gpg asc json yaml yml toml ini conf env txt py js ts rs go sh";
const REFERENCES: [&str; 14] = [
    "$(", "${", "{{", "#{", "%(", "%{", "<%", "!Ref", "!Sub", "!secret", "!vault", "arn:", "env:",
    "file:",
];
const SHORTEST_GENERATED: usize = 16;

pub fn is_secret(certainty: Certainty, value: &str) -> bool {
    !is_stand_in(value)
        && match certainty {
            Certainty::Sure => true,
            Certainty::Likely => looks_chosen(value) || looks_generated(value),
            Certainty::Possible => looks_generated(value),
        }
}

pub fn is_stand_in(value: &str) -> bool {
    let word = value.trim_end_matches([',', '.', ';', ':', ')', '!']).to_lowercase();
    let is_enclosed = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_label = [('<', '>'), ('(', ')'), ('[', ']'), ('{', '}'), ('%', '%')]
        .into_iter()
        .any(|(open, close)| is_enclosed(open, close) && !looks_chosen(&value[1..]));
    !value.contains(char::is_alphanumeric)
        || contains_mask(value)
        || lists(STAND_INS, &word)
        || (word.len() > 2 && word.chars().all(|c| c == 'x'))
        || lists("0 1 -1", &word)
        || word.strip_suffix(" bytes").is_some_and(|size| size.parse::<u32>().is_ok())
        || word.starts_with("your") && word.contains(['-', '_']) && !looks_chosen(&word)
        || is_label
        || is_reference(value)
        || is_place(value)
}

fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let name = name.strip_prefix("env:").unwrap_or(name);
        let name = name.split(['/', ':']).next().unwrap_or(name);
        // `$ecret1` is more likely a password, and `$2b$…` is the hash of one.
        let is_plain = !name.contains(char::is_numeric) || !name.contains(char::is_lowercase);
        name.chars().all(is_name_char) && is_plain
    };
    REFERENCES.iter().any(|start| value.starts_with(start))
        || value.starts_with('`')
        || value.strip_prefix('$').is_some_and(is_variable)
}

/// A path or a URL. A password inside a URL is found by its own rule.
fn is_place(value: &str) -> bool {
    let first = value
        .trim_start_matches(['~', '.'])
        .strip_prefix('/')
        .map(|below| below.split('/').next().unwrap_or_default());
    let is_folder = |name: &str| {
        lists("Users Library Volumes", name)
            || name.chars().all(|c| c.is_lowercase() || "._-".contains(c))
    };
    let has_scheme = value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_lowercase() || c == '+'));
    first.is_some_and(|name| !value.starts_with('/') || is_folder(name))
        || has_scheme
        || value.get(1..3) == Some(":\\")
        || value.rsplit_once('.').is_some_and(|(_, ending)| is_file_ending(ending))
}

/// One word of letters with digits or signs among them, which no setting is.
pub fn looks_chosen(value: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
    let start = value.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_algorithm =
        lists(ALGORITHMS, &start.to_lowercase()) && letters(value) <= start.len() + 4;
    let is_pin = value.len() <= 8 && value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= 6
        && !value.contains(char::is_whitespace)
        && (letters(value) > 2 || is_pin)
        && value.trim_end_matches('!').contains(|c: char| c.is_numeric() || "!#$%^&*".contains(c))
        && !(is_algorithm && (start.len() > 2 || value.len() < 8))
}

/// Mostly one long run in which cases and digits keep changing.
pub fn looks_generated(value: &str) -> bool {
    let is_body = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let run = value.split(|c| !is_body(c)).max_by_key(|run| run.len()).unwrap_or_default();
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = run.as_bytes().windows(2).filter(|it| class(it[0]) != class(it[1])).count();
    let is_one_token = value.chars().all(|c| is_body(c) || "-_.".contains(c));
    let is_named_hash = value.len() > run.len() + 8 && run.bytes().all(|it| it.is_ascii_hexdigit());
    is_one_token
        && !is_named_hash
        && run.len() >= SHORTEST_GENERATED
        && changes * 4 >= run.len()
        && (run.contains(|c: char| c.is_ascii_digit()) || changes * 5 >= run.len() * 2)
}

/// Whether an unquoted value is an expression, in what may be source code.
pub fn is_code(value: &str, name: &str) -> bool {
    let is_path_char = |c: char| c.is_alphabetic() || "_.:$&@".contains(c);
    let rest = value.trim_start_matches(is_path_char);
    let path = &value[..value.len() - rest.len()];
    let is_call = (rest.starts_with(['(', '['])
        || rest.starts_with("->")
        || rest.starts_with("!("))
        && (rest.len() == 1 || rest.contains([')', ']', '"', '\'', '>']))
        && !(rest.ends_with(char::is_alphanumeric) && looks_chosen(value) && !rest.contains('.'));
    let is_type = rest.starts_with('<') && rest.contains('>');
    let is_whole = rest.chars().all(|c| ",;)}]".contains(c));
    let is_field = path.contains('.') && !path.contains('@') && {
        let (owner, field) = path.rsplit_once('.').unwrap_or_default();
        names::certainty(field).is_some() || lists("self this args config var os", owner)
    };
    let has_parts = path.contains('_') || path.contains(char::is_uppercase);
    let is_other_name = has_parts && names::certainty(path).is_some() && !looks_generated(path);
    let is_own_name = name.to_lowercase().rsplit(['.', '-']).next() == Some(&path.to_lowercase());
    is_call
        || is_type
        || (is_whole && (is_field || is_own_name))
        || (is_whole && is_other_name && (name.contains(char::is_lowercase) || !rest.is_empty()))
}

/// The inside of the quoted text that `rest` starts with. One that is not closed runs to the end.
pub fn quoted(rest: &str) -> Option<&str> {
    let has_prefix =
        rest.starts_with(['b', 'r', 'u', '$', '@']) && rest[1..].starts_with(['"', '\'']);
    let rest = &rest[usize::from(has_prefix)..];
    let marks = [
        ("\"\"\"", "\"\"\""),
        ("\\\"", "\\\""),
        ("\"", "\""),
        ("'", "'"),
        ("“", "”"),
        ("&quot;", "&quot;"),
    ];
    let (inner, close) =
        marks.iter().find_map(|(open, close)| Some((rest.strip_prefix(open)?, *close)))?;
    let is_escaped = |at: usize| {
        close == "\"" && inner[..at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1
    };
    let end = inner.match_indices(close).map(|(at, _)| at).find(|at| !is_escaped(*at));
    Some(&inner[..end.unwrap_or(inner.len())])
}

/// The quote inside which the end of `before` stands, judged by the nearest one.
pub fn open_quote(before: &str) -> Option<char> {
    let (at, mark) = before.rmatch_indices(['"', '\'', '`']).next()?;
    let opens = before[..at]
        .trim_end_matches('\\')
        .chars()
        .next_back()
        .is_none_or(|previous| previous.is_whitespace() || "([{,:=".contains(previous));
    mark.chars().next().filter(|_| opens)
}

/// The word that `rest` starts with, as written. A sign in the middle of it is taken for part of a
/// password, unless it plainly starts the next command or parameter.
pub fn word(rest: &str, inside: Option<char>) -> &str {
    let mut at = 0;
    while let Some(c) = rest[at..].chars().next() {
        let after = &rest[at + c.len_utf8()..];
        let is_at_end = |text: &str| text.chars().next().is_none_or(char::is_whitespace);
        let starts_parameter = || {
            let name = after.trim_start_matches(|c: char| names::is_name_char(c) || c == ' ');
            name.len() < after.len()
                && name.strip_prefix('=').is_some_and(|it| !is_at_end(it) && !it.starts_with('='))
        };
        at += match c {
            _ if c.is_whitespace() || Some(c) == inside => break,
            '\\' if inside.is_some() && after.starts_with(['n', 'r', 't', '"']) => break,
            '\\' if after.starts_with(['\n', '\r']) => break,
            '\\' => 1 + after.chars().next().map_or(0, char::len_utf8),
            '"' | '\'' if at == 0 || rest[..at].ends_with(['"', '\'', '$', '=']) => {
                let inner = quoted(&rest[at..]).filter(|inner| inner.len() < after.len());
                inner.filter(|inner| !inner.contains('\n')).map_or(1, |inner| inner.len() + 2)
            }
            ';' | '&' | '|' | ',' if is_at_end(after) || starts_parameter() => break,
            ';' | ',' if after.starts_with(['"', '\'']) => break,
            '&' | '|' if after.starts_with(c) && is_at_end(&after[1..]) => break,
            '<' if after.starts_with('/') => break,
            '，' | '。' | '；' => break,
            _ => c.len_utf8(),
        };
    }
    &rest[..at]
}

/// A word less the quotes around all of it.
pub fn unquoted(word: &str) -> &str {
    quoted(word).filter(|inner| inner.len() + 2 == word.len()).unwrap_or(word)
}

pub fn is_file_ending(ending: &str) -> bool {
    lists(FILE_ENDINGS, ending)
}
