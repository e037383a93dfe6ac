//! What secrets look like, and where they stand.
//!
//! Passwords that people choose have no shape, so most rules go by what comes before the value.

macro_rules! secret_name {
    () => {
        r"(?:(?i:[\w.-]*(?:passw(?:or)?d|passphrase|secret|token|credentials?|[_.-]pass|_pwd|_auth|(?:api|access|secret|private|account|master|signing|encryption|license)[_.-]?key(?:_base)?|key-data))|[A-Z0-9_]+_KEY|[A-Z]*PASS|[A-Z0-9_]*(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY)(?:[0-9]+|(?:_[A-Z0-9]+)+))"
    };
}
macro_rules! value {
    () => {
        r#"(?:(?P<pieces>\$'[^'\n]+'|(?:'[^'\n]*'|"[^"\n]*"){2,})|"(?P<double>(?:[^"\\\n]|\\.)+)"|'(?P<single>[^'\n]+)'|(?P<bare>(?:\\ |[^\s"'`;&|])+))"#
    };
}
const NAME_KEYWORDS: &[&str] = &["pass", "secret", "token", "key", "credential", "_pwd", "_auth"];

pub struct Rule {
    /// In lower case.
    pub keywords: &'static [&'static str],
    /// The secret is the group `bare`, `single`, `double` or `pieces`, or else the whole match.
    pub pattern: &'static str,
}

pub const RULES: &[Rule] = &[
    // A private key, also when one end of it was cut off.
    Rule {
        keywords: &["private key"],
        pattern: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.)*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|(?:\s+(?:[A-Za-z0-9+/=]{16,}|[\w-]+: .*))+)|(?:[A-Za-z0-9+/=]+\r?\n)+-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----",
    },
    Rule {
        keywords: &["sk-", "sk_", "rk_", "xai-", "hf_", "aiza", "ya29.", "pplx-", "whsec_"],
        pattern: r"\b(?:(?:sk|xai|pplx)-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|(?:gsk|hf|whsec)_[A-Za-z0-9]{20,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})",
    },
    Rule {
        keywords: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "npm_", "pypi-"],
        pattern: r"\b(?:(?:gh[pousr]|npm)_[A-Za-z0-9]{20,}|(?:github|dckr)_pat_[\w-]{20,}|glpat-[\w.-]{16,}|pypi-[\w-]{50,})",
    },
    Rule {
        keywords: &["akia", "asia", "ltai", "xox", "xapp-", "sg.", "_v1_", "hvs.", "age-secret"],
        pattern: r"\b(?:A[KS]IA[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,}|(?:xox[a-z]|xapp)-[\w-]{10,}|SG\.[\w-]{16,}\.[\w-]{16,}|do[opr]_v1_[a-f0-9]{40,}|hvs\.[\w-]{20,}|AGE-SECRET-KEY-\w{20,})",
    },
    Rule { keywords: &["eyj"], pattern: r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*" },
    Rule {
        keywords: &["hooks.slack.com", "/api/webhooks/"],
        pattern: r"(?:hooks\.slack\.com/services/|/api/webhooks/)(?P<bare>[\w/-]{20,})",
    },
    Rule {
        keywords: &["@"],
        pattern: r#"://[^\s/:@"']*:(?P<bare>[^\s/"']+|[^\s/"'0-9][^\s"'@]*)@"#,
    },
    Rule { keywords: &["@"], pattern: r"https?://(?P<bare>[\w-]{20,})@" },
    Rule {
        keywords: &["key=", "sig=", "signature="],
        pattern: r"[?&](?i:key|sig|[\w-]*signature)=(?P<bare>[\w%+/=.-]{12,})",
    },
    // A first word that is no known scheme may be the secret itself, so it goes with the next.
    Rule {
        keywords: &["authorization"],
        pattern: r#"(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:(?:bearer|basic|token|digest|api-?key|negotiate|bot|ssws|aws4-hmac-sha256)[ \t]+(?P<bare>(?:[^\s"']+, )*[^\s"']+)|(?P<pieces>(?:[a-z][\w-]{2,17}[ \t]+)?(?:[^\s"']+, )*[^\s"']+))"#,
    },
    Rule { keywords: &["bearer"], pattern: r"(?i)\bbearer[ \t]+(?P<bare>[\w.~+/=-]{16,})" },
    Rule {
        keywords: &["cookie:"],
        pattern: r#"(?i)\bcookie:[ \t]*(?P<single>[^\s"'=]+=[^\n"']+)"#,
    },
    Rule { keywords: &["\"auth\""], pattern: r#""auth"[ \t]*:[ \t]*"(?P<double>[\w+/=]{12,})""# },
    // NAME=value
    Rule {
        keywords: NAME_KEYWORDS,
        pattern: concat!(r"\b(?P<name>", secret_name!(), ")=", value!()),
    },
    // name: "value" and name = "value"
    Rule {
        keywords: NAME_KEYWORDS,
        pattern: concat!(
            r"\b(?P<name>",
            secret_name!(),
            r#")\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*(?:"(?P<double>(?:[^"\\\n]|\\.)+)"|\\"(?P<pieces>[^"\\\n]+)\\"|'(?P<single>[^'\n]+)')"#
        ),
    },
    // name: value, alone on the rest of a line or of a quoted header. Code would go on after it.
    Rule {
        keywords: NAME_KEYWORDS,
        pattern: concat!(
            r"(?m)(?:^|[^/\w.-])(?P<name>",
            secret_name!(),
            r#")[ \t]*[:=][ \t]*(?P<bare>[^\s"'`=:]*[^\s"'`,;{:][=]*)(?:["']|[ \t]+[#;]|[ \t]*\r?$)"#
        ),
    },
    // --password value, fish's `set -x TOKEN value`, and `aws configure set secret value`
    Rule {
        keywords: NAME_KEYWORDS,
        pattern: concat!(
            r"(?m)(?:(?:^|\s)--|\b(?:set|setenv|ENV)[ \t]+(?:-[\w-]+[ \t]+)*)",
            r"(?P<flag>",
            secret_name!(),
            r"|pass)[ \t]+",
            value!()
        ),
    },
    Rule {
        keywords: &["mysql", "mariadb", "7z"],
        pattern: concat!(r"\b(?:mysql\w*|mariadb[\w-]*|7za?)\b[^\n|;]*? -p", value!()),
    },
    Rule {
        keywords: &["sshpass", "login", "mongo", "redis-cli", "zip"],
        pattern: concat!(
            r"\b(?:sshpass -p|(?:login|mongo(?:sh|dump|restore)?) (?:[^\n|;]*? )?-p|redis-cli\b[^\n|;]*? -a|(?:un)?zip\b[^\n|;]*? -P) *",
            value!()
        ),
    },
    Rule {
        keywords: &["curl", "http"],
        pattern: r#"\b(?:curl|https?)\b[^\n|;]*? (?:-[a-zA-Z]*u|--user|--proxy-user|-a|--auth)[ =]*["']?[^\s:"'/]*:(?P<bare>[^\s"'/][^\s"']*)"#,
    },
    Rule { keywords: &["pass:"], pattern: concat!(r" -pass(?:in|out)? pass:", value!()) },
    Rule {
        keywords: &["sudo -s", "-stdin"],
        pattern: concat!(
            r"\becho (?:-n )?",
            value!(),
            r" *\| *(?:sudo -S|[^\n|;]* --password-stdin)"
        ),
    },
    Rule { keywords: &["_authtoken "], pattern: concat!(r"_authToken +", value!()) },
    // A pass phrase in YAML
    Rule {
        keywords: &["password: ", "passphrase: "],
        pattern: r"(?m)^[ \t]*pass(?:word|phrase): +(?P<single>\w+(?: \w+)+)\r?$",
    },
    Rule {
        keywords: &["identified", "password '"],
        pattern: r"(?i)\b(?:identified (?:with \w+ )?by|password) '(?P<single>[^'\n]+)'",
    },
    Rule {
        keywords: &["storepass", "keypass"],
        pattern: concat!(r" -\w*(?:store|key)pass +", value!()),
    },
    Rule {
        keywords: &["nmcli"],
        pattern: concat!(r"\bnmcli\b[^\n|;]*?(?: password|\.psk) +", value!()),
    },
    Rule { keywords: &["pwd="], pattern: r";\s*(?i:pwd)=(?P<bare>[^\s;\x22'/][^\s;\x22']*)" },
    // <password>value</password> and define('PASSWORD', 'value')
    Rule {
        keywords: &["password>", "secret>", "token>", "key>", "define("],
        pattern: concat!(
            "<",
            secret_name!(),
            r">(?P<double>[^<\n]+)</|define\( *.",
            secret_name!(),
            r"., *'(?P<single>[^'\n]+)'"
        ),
    },
    // A .netrc entry
    Rule {
        keywords: &["login"],
        pattern: r"\bmachine\s+\S+\s+login\s+\S+\s+password\s+(?P<single>\S+)",
    },
];
