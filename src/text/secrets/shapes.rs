//! Secrets that a pattern finds: vendors' tokens, URLs, headers, and the formats of credential files.
//!
//! A pattern is compiled only when the text holds one of its keywords.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::{Spans, finder::Finder, span_of, values};

pub struct Rule {
    /// In any case.
    keywords: &'static [&'static str],
    /// The secret is the first group that took part, or else the whole match.
    pattern: &'static str,
}

const fn rule(keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { keywords, pattern }
}

pub const RULES: &[Rule] = &[
    rule(
        &["sk-", "sk_", "rk_", "xai-", "hf_", "aiza", "ya29.", "pplx-", "whsec_", "gocspx-"],
        r"\b(?:(?:sk|xai|pplx|GOCSPX)-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|(?:gsk|hf|whsec)_[A-Za-z0-9]{20,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})",
    ),
    rule(
        &[
            "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "glrt-", "gldt-", "npm_",
            "pypi-",
        ],
        r"\b(?:(?:gh[pousr]|npm)_[A-Za-z0-9]{20,}|(?:github|dckr)_pat_[\w-]{20,}|gl(?:pat|rt|dt)-[\w.-]{16,}|pypi-[\w-]{50,})",
    ),
    rule(
        &["akia", "asia", "ltai", "xox", "xapp-", "sg.", "_v1_", "hvs.", "hvb.", "age-secret"],
        r"\b(?:A[KS]IA[A-Z0-9]{16}\b(?::[\w+/]{40})?|LTAI[A-Za-z0-9]{12,}|(?:xox[a-z]|xapp)-[\w-]{10,}|SG\.[\w-]{16,}\.[\w-]{16,}|do[opr]_v1_[a-f0-9]{40,}|hv[sb]\.[\w-]{20,}|AGE-SECRET-KEY-\w{20,})",
    ),
    rule(
        &[
            "shpat_",
            "shpss_",
            "tskey-",
            "glsa_",
            "lin_api_",
            "sntry",
            "atatt",
            "dapi",
            "nrak-",
            "pmak-",
            "dp.st.",
            ".atlasv1.",
            "sbp_",
            "sq0",
        ],
        r"\b(?:(?:shpat_|shpss_|tskey-|glsa_|lin_api_|sntry[su]_|ATATT|NRAK-|PMAK-|sbp_|sq0(?:atp|csp)-|dp\.st\.)[\w.=+/-]{20,}|dapi[a-f0-9]{32}|\w+\.atlasv1\.[\w-]{40,})",
    ),
    rule(&[":aa"], r"\d{8,10}:AA[\w-]{30,}"),
    rule(&["eyj"], r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\beyJhdXRocyI6[\w+/=]{16,}"),
    rule(
        &["hooks.slack.com", "/api/webhooks/"],
        r"(?:hooks\.slack\.com/services/|/api/webhooks/)([\w/-]{20,})",
    ),
    rule(&["@"], r#"://[^\s/:"']*:([^\s/"']+|[^\s/"'0-9][^\s"'@]*)@|https?://([\w-]{20,})@"#),
    // The data sources of Go and of Oracle
    rule(&["@tcp(", "@unix("], r#"[\w.-]+:([^\s"']+)@(?:tcp|unix)\("#),
    rule(
        &["sqlplus", "oracle:", "expdp", "impdp"],
        r#"(?:\b(?:sqlplus|expdp|impdp)(?: -\w+)* +["']?|oracle:\w+:)\w+/([^\s@]+)"#,
    ),
    rule(&["sig=", "signature="], r"[?&](?i:sig|[\w-]*signature)=([\w%+/=.-]{12,})"),
    // A first word that is no known scheme may be the secret itself, so it goes with the next.
    rule(
        &["authorization"],
        r#"(?i)authorization\\?["']?\]?[ \t]*(?:=>|[:=])[ \t]*\\?["']?(?:(?:bearer|basic|token|digest|api-?key|negotiate|bot|ssws|aws4-hmac-sha256)[ \t]+((?:[^\s"']+, )*[^\s"'\\]+)|((?:[a-z][\w-]{2,17}[ \t]+)?(?:[^\s"']+, )*[^\s"'\\]+))"#,
    ),
    rule(&["bearer"], r"(?i)\bbearer[ \t]+([\w.~+/=-]{16,})"),
    rule(
        &["cookie:"],
        r#"(?i)set-cookie:[ \t]*[^\s"'=]+=([^\s;]+)|\bcookie:[ \t]*([^\s"'=]+=[^\n"']+)"#,
    ),
    // A cookie jar
    rule(&["\ttrue\t", "\tfalse\t"], r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{8,})"),
    rule(&["pass:"], r#" -pass(?:in|out|word)? ["']?pass:([^\s"']+)"#),
    // What is piped to a program that reads a password
    rule(
        &[
            "sudo -s",
            "-stdin",
            "chpasswd",
            "-fd 0",
            "--with-token",
            "secret create",
            "secret set",
            "cryptsetup",
        ],
        r#"\b(?:echo|printf)(?: -n| ["']?%s\S*)? (?:["']?[\w.-]+:([^\n|]+?)["']? *\| *(?:sudo )?chpasswd|(?:"([^"\n]+)"|'([^'\n]+)'|(\S+)) *\| *(?:sudo -S|[^\n|;]*(?:-stdin|-fd 0|--with-token|secret (?:create|set)|cryptsetup)))|(?:-stdin|sudo -S|--with-token)[^\n|;]*<<< *["']?([^\s"']+)"#,
    ),
    rule(
        &["identified"],
        r#"(?i)\bidentified (?:with \w+ )?(?:by|as) (?:'([^'\n]+)'|"([^"\n]+)")"#,
    ),
    // The hashes in shadow and htpasswd files, and in PostgreSQL's roles
    rule(
        &[
            "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "{sha}",
            "{ssha", "sha-256$", "sha256$", "\"md5",
        ],
        r#"(?:\$(?:[156y]|2[aby]|apr1|argon2\w+)|SCRAM-SHA-256|pbkdf2_sha256)\$[\w./$=,+:-]*[\w./+]{20,}=*|\{S?SHA\d*\}[\w+/=]{20,}|"(md5[a-f0-9]{32})""#,
    ),
    // Redis's users, and its AUTH at a prompt or in a monitor
    rule(&[" >"], r"(?m)\b(?:user|SETUSER|setuser) \S+ (?:\S+ )*?(?:on|off) (?:\S+ )*?>(\S+)"),
    rule(
        &["> auth ", "\"auth\" \""],
        r#"(?mi)\d> auth (?:\S+ )?(\S+)\r?$|"auth" (?:"\S+" )?"(\S+)"\r?$"#,
    ),
    rule(&["convertto-securestring"], r#"(?i)ConvertTo-SecureString (?:-String )?["']([^"'\n]+)"#),
    // .netrc
    rule(&["login"], r"\b(?:machine\s+\S+|default)\s+login\s+\S+\s+password\s+(\S+)"),
    rule(&["密码", "口令", "密钥"], r"(?:密码|口令|密钥)(?:是|为|：|:|=)[ \t]*([!-~]{4,})"),
];

static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

impl Rule {
    pub fn compile(&self) -> Regex {
        RegexBuilder::new(self.pattern).unicode(false).build().expect("a test compiles every rule")
    }
}

/// The password in a line of `.pgpass`: `host:port:database:user:password`.
fn in_pgpass(line: &str) -> Option<&str> {
    let is_name = |field: &str| {
        let is_plain = field.chars().all(|c| c.is_ascii_alphanumeric() || "_.@*/-".contains(c));
        is_plain && field.contains(|c: char| c.is_ascii_alphabetic() || c == '*')
    };
    let is_hex = |field: &str| field.bytes().all(|byte| byte.is_ascii_hexdigit());
    // A file's name and a line number may come first.
    let fields: Vec<_> = line.splitn(8, ':').collect();
    let start = fields.windows(5).position(|it| {
        (it[1] == "*" || it[1].parse::<u16>().is_ok_and(|port| port >= 1024))
            && !it[0].is_empty()
            && is_name(it[2])
            && is_name(it[3])
            && !(is_hex(it[2]) && is_hex(it[3]))
    })?;
    let password = line[span_of(line, fields[start + 4]).start..].trim_end();
    Some(password).filter(|it| !it.starts_with([' ', ':']) && !values::is_stand_in(it))
}

pub fn find(text: &str, spans: &mut Spans) {
    spans.extend(text.lines().filter_map(in_pgpass).map(|password| span_of(text, password)));
    static KEYWORDS: LazyLock<(Vec<usize>, Finder)> = LazyLock::new(|| {
        let all = RULES
            .iter()
            .enumerate()
            .flat_map(|(at, rule)| rule.keywords.iter().map(move |it| (at, *it)));
        let (rules, keywords): (_, Vec<_>) = all.unzip();
        (rules, Finder::new(keywords))
    });
    let mut may_apply = [false; RULES.len()];
    for hit in KEYWORDS.1.places(text) {
        may_apply[KEYWORDS.0[hit.pattern().as_usize()]] = true;
    }
    for ((rule, compiled), _) in RULES.iter().zip(&COMPILED).zip(may_apply).filter(|(_, it)| *it) {
        for found in compiled.get_or_init(|| rule.compile()).captures_iter(text.as_bytes()) {
            match found.iter().skip(1).flatten().next() {
                Some(part) if values::is_stand_in(&String::from_utf8_lossy(part.as_bytes())) => {}
                Some(part) => spans.push(part.range()),
                None => spans.push(found.get_match().range()),
            }
        }
    }
}
