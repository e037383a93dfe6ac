//! Finding secrets by shape and by position, and masking them before text is sent or saved.
//!
//! A rule's pattern is compiled only when the text holds one of its keywords.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::secret_rules::RULES;

pub const MASK: &str = "[xchat:masked]";
const MASK_START: &str = "[xchat:masked";

/// What people give as the key of a server that checks none. Masking these would mangle prose.
const STAND_IN_KEYS: &[&str] =
    &["lm-studio", "lmstudio", "llama.cpp", "not-needed", "anything", "placeholder", "required"];
const SHORTEST_KEY: usize = 7;

/// Values that show a name to be part of source code or of a template.
const NOT_SECRET: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "nil",
    "yes",
    "no",
    "str",
    "string",
    "int",
    "bool",
    "bytes",
    "required",
    "undefined",
    "expired",
    "invalid",
    "missing",
    "revoked",
    "incorrect",
    "unset",
    "empty",
];

/// Code hands a secret on under its own name, as in `token = args.token`.
const RECEIVERS: &[&str] =
    &["self.", "this.", "args.", "config.", "settings.", "options.", "os.", "process.env."];

/// Names that end so say where a secret is or how it is used, and hold none.
const SETTING_ENDINGS: &[&str] = &[
    "_FILE", "_PATH", "_DIR", "_URL", "_NAME", "_TYPE", "_LIMIT", "_COUNT", "_TTL", "_LENGTH",
    "_DAYS",
];

static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// Whether text holds a mask, and so must not be run or written to a file.
pub fn contains_mask(text: &str) -> bool {
    text.contains(MASK_START)
}

/// Masks secrets, among them the keys that xchat itself was given, whatever those look like.
#[derive(Clone, Default)]
pub struct Masker {
    keys: Vec<String>,
}

impl Masker {
    pub fn add_key(&mut self, key: &str) {
        let key = key.trim();
        if key.len() >= SHORTEST_KEY && !STAND_IN_KEYS.contains(&key) && !self.is_key(key) {
            self.keys.push(key.to_owned());
        }
    }

    pub fn is_key(&self, text: &str) -> bool {
        self.keys.iter().any(|key| key == text.trim())
    }

    pub fn holds_key(&self, text: &str) -> bool {
        self.keys.iter().any(|key| text.contains(key))
    }

    /// Masks only our own keys, for text that must otherwise stay exactly as written.
    pub fn mask_keys<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.key_spans(text), |_| MASK.to_owned())
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.spans(text), |_| MASK.to_owned())
    }

    fn key_spans(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.keys.iter().flat_map(|key| text.match_indices(key.as_str()));
        found.map(|(at, key)| at..at + key.len()).collect()
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let lower = text.to_ascii_lowercase();
        let mut spans = self.key_spans(text);
        for (rule, compiled) in RULES.iter().zip(&COMPILED) {
            if rule.keywords.iter().any(|keyword| lower.contains(keyword)) {
                let regex = compiled.get_or_init(|| compile(rule.pattern));
                spans.extend(regex.captures_iter(text.as_bytes()).filter_map(secret_span));
            }
        }
        spans
    }
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles every rule")
}

fn secret_span(found: Captures<'_>) -> Option<Range<usize>> {
    let group = |name| found.name(name).map(|part| String::from_utf8_lossy(part.as_bytes()));
    let Some(secret) =
        ["bare", "single", "double", "pieces"].iter().find_map(|name| found.name(name))
    else {
        return Some(found.get_match().range());
    };
    let value = String::from_utf8_lossy(secret.as_bytes());
    let bare_word = value.trim_end_matches([',', ')', ':']);
    let is_setting =
        group("name").is_some_and(|name| SETTING_ENDINGS.iter().any(|end| name.ends_with(end)));
    let is_reference = found.name("single").is_none()
        && value.strip_prefix('$').is_some_and(|rest| {
            rest.starts_with(['(', '{']) || rest.chars().all(|c| c.is_alphabetic() || c == '_')
        });
    let is_code = found.name("bare").is_some() && {
        let after_name = value.trim_start_matches(|c: char| c.is_alphabetic() || "_.:".contains(c));
        let is_call = after_name.starts_with(['(', '[', '<'])
            && (after_name.len() == 1 || value.contains([')', ']', '>']));
        let is_variable = group("name").is_some_and(|name| {
            let is_field = RECEIVERS.iter().any(|receiver| bare_word.starts_with(receiver));
            name == bare_word
                || (is_field && bare_word.to_lowercase().ends_with(&name.to_lowercase()))
        });
        let is_option = group("flag").is_some() && value.starts_with('-');
        is_call || is_variable || is_option || value.starts_with('=')
    };
    let is_stand_in =
        NOT_SECRET.contains(&bare_word.to_lowercase().as_str()) || contains_mask(&value);
    (!is_reference && !is_code && !is_stand_in && !is_setting).then(|| secret.range())
}

fn replace<'a>(
    text: &'a str,
    mut spans: Vec<Range<usize>>,
    mut mask_for: impl FnMut(&str) -> String,
) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        let start = text.floor_char_boundary(span.start).max(done);
        let end = text.ceil_char_boundary(span.end);
        masked.push_str(&text[done..start]);
        masked.push_str(&mask_for(&text[start..end]));
        done = end;
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}

/// Secrets that the user typed into a request. The model sees numbered masks, and the command that
/// it writes gets the values back here, before it is rated and shown.
#[derive(Default)]
pub struct TypedSecrets {
    values: Vec<String>,
}

impl TypedSecrets {
    pub fn hide(&mut self, masker: &Masker, text: &str) -> String {
        let hidden = replace(text, masker.spans(text), |secret| {
            let index = self.values.iter().position(|known| known == secret).unwrap_or_else(|| {
                self.values.push(secret.to_owned());
                self.values.len() - 1
            });
            numbered_mask(index)
        });
        hidden.into_owned()
    }

    pub fn restore(&self, command: &str) -> String {
        let values = self.values.iter().enumerate();
        values.fold(command.to_owned(), |text, (n, value)| text.replace(&numbered_mask(n), value))
    }

    /// Masks the same values again, wherever the model has put them.
    pub fn conceal(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, MASK))
    }
}

fn numbered_mask(index: usize) -> String {
    format!("{MASK_START}-{}]", index + 1)
}

/// Follows a file line by line, so that a few lines from the middle of a private key are known.
#[derive(Default)]
pub struct PrivateKeyTracker {
    inside: bool,
}

impl PrivateKeyTracker {
    pub fn is_key_material(&mut self, line: &str) -> bool {
        if line.contains("PRIVATE KEY") && line.contains("-----") {
            self.inside = line.contains("-----BEGIN") && !line.contains("-----END");
            return false;
        }
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        self.inside && !line.trim().is_empty() && line.trim().chars().all(is_base64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_compiles() {
        for rule in RULES {
            assert!(!compile(rule.pattern).is_match(b""), "{}", rule.pattern);
        }
    }

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        let long = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j";
        let shapes =
            ["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "hf_", "xoxb-", "AIza"];
        let shaped = shapes.map(|prefix| ("用 § now", format!("{prefix}{long}")));
        let placed = [
            ("id §", "AKIAABCDEFGHIJ234567"),
            ("jwt §", "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxMjMifQ.c2ln"),
            ("export DB_PASSWORD=§", "hunter2"),
            ("PGPASSWORD='§' psql", "two words"),
            ("STRIPE_KEY=\"§\"; ls", "abc def"),
            ("PASSWORD=§", "密码123"),
            ("PASSWORD=§", "$2b$10$abc"),
            ("  password: §\n  user: me", "hunter2"),
            ("aws_secret_access_key = §", "wJalr/K7MD+bPx=="),
            ("{\"client_secret\": \"§\", \"a\": 1}", "abc"),
            ("set -gx GH_TOKEN §", "abc123"),
            ("app --password § --verbose", "hunter2"),
            ("app --api-key=§", "abc"),
            ("git clone https://me:§@example.com/r.git", "p@ss"),
            ("redis://:§@db:6379", "pw"),
            ("curl -H 'Authorization: Bearer §' x", "abc"),
            ("curl -H \"X-Api-Key: §\" x", "abc123"),
            ("curl -su me:§ x", "pw"),
            ("curl 'x?a=1&access_token=§&b=2'", "abc"),
            ("mysql -u root -p§ db", "pw"),
            ("sshpass -p § ssh -p 22 h", "pw"),
            ("docker login -u me -p §", "pw"),
            ("curl -H 'Authorization: Api-Key §' x", "abc"),
            ("Authorization: AWS4-HMAC-SHA256 §", "Credential=a, Signature=b"),
            ("DB_PASSWORD_PROD=§ PASSWORD2=§ DBPASS=§", "pw"),
            ("PASSWORD=§ ls", "$'a b'"),
            ("PASSWORD=§ ls", "'a'\"b\""),
            ("PASSWORD=§ ls", "a\\ b"),
            ("{\"password\": \"§\"}", "a\\\"b"),
            ("{\\\"password\\\": \\\"§\\\"}", "pw"),
            ("password: §", "correct horse staple"),
            ("postgres://u:§@h/db", "ab/cd"),
            ("echo § | docker login --password-stdin", "pw"),
            ("npm config set //r/:_authToken §", "abc"),
            ("curl -H Authorization:§", "abc123def456 https://x.example"),
            ("Authorization: §", "Custom abc"),
            ("PASSWORD=§", "this.is.it9"),
            ("keytool -list -storepass §", "pw"),
            ("nmcli dev wifi connect Home password §", "pw"),
            ("User Id=sa;Pwd=§;Encrypt=true", "pw"),
            ("<password>§</password>", "pw"),
            ("define('DB_PASSWORD', '§');", "pw"),
            ("echo § | sudo -S ls", "pw"),
            ("ALTER USER x WITH PASSWORD '§';", "pw"),
            (
                "a\n§\nb",
                "-----BEGIN RSA PRIVATE KEY-----\nMIIB\nxyz=\n-----END RSA PRIVATE KEY-----",
            ),
            ("§", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA"),
            ("§", "b3BlbnNzaC1rZXkt\nAA==\n-----END PRIVATE KEY-----"),
        ];
        let placed = placed.map(|(text, secret)| (text, secret.to_owned()));
        for (text, secret) in shaped.into_iter().chain(placed) {
            let masked = text.replace('§', MASK);
            assert_eq!(Masker::default().mask(&text.replace('§', &secret)), masked);
            assert_eq!(Masker::default().mask(&masked), masked, "masking twice changes nothing");
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "PWD=/home/me OLDPWD=/tmp",
            "max_tokens=100",
            "export TOKEN=$GH_TOKEN KEY=\"$(pass x)\"",
            "api_key = ${OPENAI_API_KEY}",
            "let token = lexer.next();",
            "token = next_token()",
            "    token: String,",
            "def f(password: str):",
            "login(password=password)",
            "def f(password=None):",
            "api_key = args.api_key",
            "TOKEN_FILE=/run/t PASSWORD_MIN_LENGTH=8",
            "http://host:8080/@me",
            "Error: invalid token: expired",
            "if token == other {",
            "git clone ssh://git@example.com:22/r.git",
            "task-runner-with-a-very-long-name",
            "mysql -u root -p db",
            "mkdir -p login",
            "docker login --password-stdin",
            "cat: /etc/passwd: denied",
            "sort --key=2 file",
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        ] {
            assert_eq!(Masker::default().mask(text), text);
        }
    }

    #[test]
    fn our_own_key_is_masked_whatever_its_shape() {
        let mut masker = Masker::default();
        masker.add_key("plain words");
        masker.add_key("ollama");
        assert_eq!(masker.mask_keys("ollama, plain words"), format!("ollama, {MASK}"));
    }

    #[test]
    fn typed_secrets_come_back_in_the_command() {
        let mut typed = TypedSecrets::default();
        let hidden = typed.hide(&Masker::default(), "connect with PASSWORD=hunter2");
        assert_eq!(hidden, "connect with PASSWORD=[xchat:masked-1]");
        assert_eq!(typed.restore("db -w '[xchat:masked-1]'"), "db -w 'hunter2'");
        assert_eq!(typed.conceal("db -w hunter2"), format!("db -w {MASK}"));
    }
}
