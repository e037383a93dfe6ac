//! What a name says of its value. Names are read word by word, so any spelling of one counts.

use crate::text::lists;

/// Every name of a secret holds one of these.
pub const STEMS: &str =
    "pass pw psk pin pat otp secret token key cred auth session cookie salt pepper login dockerc";

const PASSWORD_ENDINGS: &str = "password passwd passphrase passcode pass pwd pw psk masterauth";
/// Words and programs that merely end so.
const NO_PASSWORDS: &str = "bypass compass surpass overpass underpass askpass getpass gopass sshpass \
    lastpass keepass pgpass htpasswd chpasswd mkpasswd smbpasswd gpasswd nopasswd oldpwd getpw";
const TOKEN_ENDINGS: &str = "secret token credential credentials creds apikey accesskey secretkey \
    privatekey privkey presharedkey sharedkey authkey appkey licensekey dockerconfigjson dockercfg";
/// Before "key".
const SECRET_KEYS: &str = "api access secret private priv account master encryption encrypt license \
    licence shared preshared auth app application client consumer subscription signing jwt hmac \
    unseal recovery admin service deploy write storage crypto cipher aes";
const PLAIN_KEYS: &str = "public pub primary foreign unique sort partition hash range cache routing \
    host gpg pgp idempotency object lock map row index lookup group project issue site publishable \
    kms ssh topology label tag message command explain prefix hot meta s3";
const PLAIN_WORDS: &str = "pubkey publickey signingkey gpgkey hostkey hotkey sitekey monkey";

/// After the telling word, these leave its meaning as it is.
const QUALIFIERS: &str = "prod production dev development staging test local old new current next \
    plain plaintext text raw clear hash hashed encrypted enc base b hex value string str data \
    confirm confirmation ro rw v";
/// After the telling word, these say where a secret is or how it is used.
const SETTINGS: &str = "file files filename path dir directory folder url uri endpoint host server \
    port name names user username id ids arn ref type kind format method mode provider backend \
    engine store source helper command cmd stdin fd env var field header param label prompt hint \
    placeholder prefix suffix length len size bits count limit min max days age ttl lifetime timeout \
    interval expiry expires expire expiration at date time rotation policy strength pattern regex \
    algorithm alg hasher encoder encoding encryption rounds enabled required authentication issuer \
    audience scope scopes version usage fingerprint error reset changed last manager location alias \
    namespace region bucket table column title description message";
/// Just before the telling word, these make it a switch, a reference or a term of grammar.
const DENIALS: &str = "use has is no ask enable allow show hide skip with without min max num \
    existing pull page next continuation pagination sync eos bos pad unk sep cls mask unexpected \
    expected cancellation forgot empty load tls cert certificates";

/// How much a value must look like a secret to count as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It must look generated.
    Possible,
    /// It must look generated, or like a password that someone chose.
    Likely,
    Sure,
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// `dbPassword2`, `DB_PASSWORD` and `db.password` all give "db" and "password".
fn words(name: &str) -> Vec<String> {
    let (mut words, bytes) = (vec![String::new()], name.as_bytes());
    for (at, byte) in bytes.iter().enumerate() {
        let previous = at.checked_sub(1).map_or(b'_', |at| bytes[at]);
        let starts_word = byte.is_ascii_uppercase()
            && (previous.is_ascii_lowercase()
                || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if starts_word || !previous.is_ascii_alphabetic() {
            words.push(String::new());
        }
        let is_kept = byte.is_ascii_alphabetic();
        words.last_mut().filter(|_| is_kept).into_iter().for_each(|word| {
            word.push(char::from(byte.to_ascii_lowercase()));
        });
    }
    words.retain(|word| !word.is_empty());
    words
}

fn ends_with_any(word: &str, endings: &str) -> bool {
    endings.split_whitespace().any(|ending| word.ends_with(ending))
}

fn is_password_word(word: &str) -> bool {
    ends_with_any(word, PASSWORD_ENDINGS) && !lists(NO_PASSWORDS, word)
}

/// Whether it names something that people choose, and that may so be any word.
pub fn is_of_a_password(name: &str) -> bool {
    words(name).iter().any(|word| is_password_word(word))
}

/// Whether it ends as `db-user` does, and so says whose a secret is.
pub fn is_of_an_owner(name: &str) -> bool {
    words(name).last().is_some_and(|word| lists("user username host port name", word))
}

pub fn certainty(name: &str) -> Option<Certainty> {
    use Certainty::{Likely, Possible, Sure};
    let (words, is_variable) = (words(name), !name.contains(char::is_lowercase));
    let (at, own) = (0..words.len()).rev().find_map(|at| {
        let previous = at.checked_sub(1).map_or("", |at| words[at].as_str());
        let is_prefixed_variable = is_variable && at > 0;
        let own = match words[at].as_str() {
            word if is_password_word(word) || ends_with_any(word, TOKEN_ENDINGS) => Sure,
            "key" if lists(SECRET_KEYS, previous) => Sure,
            "key" if lists(PLAIN_KEYS, previous) || name.contains("S3_KEY") => return None,
            "session" if lists("op bw", previous) => return Some((words.len() - 1, Sure)),
            "key" | "pat" | "pin" | "otp" | "salt" if is_prefixed_variable => Sure,
            "auth" | "cookie" | "pepper" | "pin" | "otp" => Likely,
            "salt" if at > 0 => Likely,
            word if lists(PLAIN_WORDS, word) => return None,
            word if word.ends_with("key") || lists("pat session sessionid login", word) => Possible,
            "keys" | "tokens" | "secrets" | "passwords" => Possible,
            _ => return None,
        };
        (!lists(DENIALS, previous)).then_some((at, own))
    })?;
    let after = &words[at + 1..];
    match () {
        () if after.iter().any(|word| lists(SETTINGS, word)) => None,
        () if words[..at].ends_with(&["public".into(), "key".into()]) => None,
        () if after.iter().all(|word| lists(QUALIFIERS, word)) => Some(own),
        // Such as DB_PASSWORD_REPLICA, and GITHUB_TOKEN_WORK.
        () if is_variable && own == Sure && is_password_word(&words[at]) => Some(Sure),
        () if is_variable && own == Sure => Some(Likely),
        () => (own == Sure).then_some(Possible),
    }
}
