//! What a config file can say, as types, with the defaults.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::{McpServer, Service};
use crate::text::is_variable_name;

#[derive(Clone, Default)]
pub struct Settings {
    pub providers: Vec<Provider>,
    pub tools: Vec<IniTool>,
    pub mcp_servers: Vec<McpServer>,
    pub sandbox: SandboxSettings,
    pub safety: SafetySettings,
    pub shell: ShellSettings,
    pub history: HistorySettings,
    pub undo: UndoSettings,
}

impl Settings {
    /// Takes over whatever is stricter in the user's `own` settings.
    pub fn keep_to(&mut self, own: &Self) {
        let add = |to: &mut Vec<String>, patterns: &[String]| {
            let new: Vec<_> = patterns.iter().filter(|it| !to.contains(it)).cloned().collect();
            to.extend(new);
        };
        let Self { safety, shell, sandbox, undo, .. } = self;
        add(&mut safety.deny, &own.safety.deny);
        add(&mut safety.risky_keywords, &own.safety.risky_keywords);
        if own.safety.auto_run_reads == Some(false) {
            safety.auto_run_reads = Some(false);
        }
        add(&mut shell.ignore, &own.shell.ignore);
        shell.send_output &= own.shell.send_output;
        shell.capture &= own.shell.capture;
        if own.shell.history < ShellSettings::default().history {
            shell.history = shell.history.min(own.shell.history);
        }
        if own.sandbox.confines() {
            (sandbox.enabled, sandbox.has_backend) = (true, true);
            sandbox.network &= own.sandbox.network;
        }
        if sandbox.root.is_none() {
            sandbox.root.clone_from(&own.sandbox.root);
        }
        if own.undo.max_bytes == 0 {
            undo.max_bytes = 0;
        }
    }
}

#[derive(Clone, Default)]
pub struct Provider {
    pub name: String,
    pub preset: Option<&'static Service>,
    pub base_url: Option<Expanded>,
    pub api_key: Option<Expanded>,
    pub api_key_cmd: Option<String>,
    pub api: Option<Api>,
    pub models: Vec<String>,
    pub default_model: Option<String>,
    pub temperature: Option<f64>,
    pub include_think: IncludeThink,
    /// Overrules the size that the server reports.
    pub is_small: Option<bool>,
    pub headers: Vec<(String, Expanded)>,
    pub ca_file: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub connect_timeout: Option<Duration>,
    /// Some value other than the key has a `${VAR}` in it.
    pub sends_variables: bool,
    /// `api_key` is `OPENAI_API_KEY`, but only since its preset says so.
    pub has_presets_openai_key: bool,
}

impl Provider {
    pub fn model(&self) -> Option<&str> {
        self.default_model.as_ref().or(self.models.first()).map(String::as_str)
    }
}

/// A value after `${VAR}` expansion. It has no `Debug`, since it may be a key.
#[derive(Clone, Default)]
pub struct Expanded {
    pub text: String,
    /// The variables that were put in.
    pub variables: Vec<String>,
    /// The first variable that was not set, and so still stands in `text`.
    pub unset: Option<String>,
}

impl Expanded {
    pub fn new(written: &str, lookup: impl Fn(&str) -> Option<String>) -> Self {
        let mut pieces = written.split("${");
        let mut value = Self { text: pieces.next().unwrap_or_default().into(), ..Self::default() };
        for piece in pieces {
            let reference = piece.split_once('}').and_then(|(inside, rest)| {
                let (name, default) = inside.split_once(":-").unzip();
                let name = name.unwrap_or(inside).trim_start_matches("env:");
                is_variable_name(name)
                    .then(|| (name, lookup(name).or(default.map(String::from)), rest))
            });
            match reference {
                Some((name, Some(content), rest)) => {
                    value.variables.push(name.to_owned());
                    value.text.extend([content.as_str(), rest]);
                }
                unexpanded => {
                    value.unset = value.unset.or(unexpanded.map(|(name, ..)| name.to_owned()));
                    value.text.extend(["${", piece]);
                }
            }
        }
        value
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
}

/// How earlier reasoning goes back to the service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IncludeThink {
    /// With tools, in the field that it came in, to the service that it came from.
    Automatic,
    #[default]
    OnDemand,
    AsTags,
    AsField,
}

#[derive(Clone, Debug, Default)]
pub struct IniTool {
    pub name: String,
    pub description: String,
    pub command: String,
    pub params: Vec<String>,
    pub risk: DeclaredRisk,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredRisk {
    Read,
    Write,
    /// Rated like any shell command.
    #[default]
    Shell,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SandboxSettings {
    pub enabled: bool,
    /// False with `backend = none`.
    pub has_backend: bool,
    /// `None` is the working folder.
    pub root: Option<PathBuf>,
    pub network: bool,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { enabled: false, has_backend: true, root: None, network: false }
    }
}

impl SandboxSettings {
    pub fn confines(&self) -> bool {
        self.enabled && self.has_backend
    }
}

#[derive(Clone, Debug)]
pub struct SafetySettings {
    pub risky_keywords: Vec<String>,
    pub deny: Vec<String>,
    /// `None` if the file does not say, which is no.
    pub auto_run_reads: Option<bool>,
    pub tool_timeout: Duration,
    /// For the preview that the gate makes unasked.
    pub summary_timeout: Duration,
    pub max_steps: usize,
}

impl Default for SafetySettings {
    fn default() -> Self {
        Self {
            risky_keywords: Vec::new(),
            deny: Vec::new(),
            auto_run_reads: None,
            tool_timeout: Duration::from_secs(30),
            summary_timeout: Duration::from_secs(1),
            max_steps: 10,
        }
    }
}

/// Commands whose whole point is to print a secret.
const ALWAYS_IGNORED: &str = "pass, gopass, passage, op, bw, rbw, lpass, keepassxc-cli, \
    secret-tool, security find-*, vault read, vault kv get, vault login, gpg -d, gpg --decrypt, \
    gpg --export-secret-*, age -d, age --decrypt, sops -d, sops --decrypt, sops decrypt, env$, \
    printenv, set$, export$, export -p, declare -p, gh auth token, gcloud auth print-*, \
    aws secretsmanager get-secret-value, kubectl get secret*";

#[derive(Clone, Debug)]
pub struct ShellSettings {
    pub history: usize,
    pub send_output: bool,
    pub capture: bool,
    pub ignore: Vec<String>,
    pub command_key: Option<Key>,
    pub explain_key: Option<Key>,
}

impl Default for ShellSettings {
    fn default() -> Self {
        Self {
            history: 10,
            send_output: true,
            capture: true,
            ignore: ALWAYS_IGNORED.split(", ").map(String::from).collect(),
            command_key: Some(Key::CTRL_G),
            explain_key: Some(Key::CTRL_BRACKET),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Ctrl(char),
    Alt(char),
}

impl Key {
    pub const CTRL_G: Self = Self::Ctrl('g');
    pub const CTRL_BRACKET: Self = Self::Ctrl(']');

    pub fn parse(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let (modifier, key) = name.split_once(['-', '+'])?;
        match (modifier, key.parse().ok()?) {
            // These are Ctrl-C, Backspace, Tab and Enter, without which a shell is no use.
            ("ctrl", 'c' | 'h' | 'i' | 'j' | 'm') => None,
            ("ctrl", key @ ('a'..='z' | ']' | '^' | '_')) => Some(Self::Ctrl(key)),
            ("alt", key @ ('a'..='z' | '0'..='9')) => Some(Self::Alt(key)),
            _ => None,
        }
    }

    /// What a terminal sends for the key.
    pub fn bytes(self) -> Vec<u8> {
        match self {
            Self::Ctrl(key) => vec![key as u8 & 0x1f],
            Self::Alt(key) => vec![0x1b, key as u8],
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ctrl(key) => write!(f, "Ctrl-{}", key.to_ascii_uppercase()),
            Self::Alt(key) => write!(f, "Alt-{}", key.to_ascii_uppercase()),
        }
    }
}

#[derive(Clone, Default)]
pub struct HistorySettings {
    /// `None` leaves it to the kind of transcript; 0 is no limit.
    pub max_messages: Option<usize>,
    pub summarize: bool,
    /// An rclone remote, or a folder.
    pub sync: Option<Expanded>,
}

#[derive(Clone, Copy)]
pub struct UndoSettings {
    /// 0 switches undo off.
    pub max_bytes: u64,
    pub max_days: usize,
}

impl Default for UndoSettings {
    fn default() -> Self {
        Self { max_bytes: 2_000_000_000, max_days: 7 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unset_variable_stays_as_written_and_is_named() {
        let value = Expanded::new("${A}-${B}-${-$C", |name| (name == "A").then(|| "${x}".into()));
        assert_eq!(value.text, "${x}-${B}-${-$C");
        assert_eq!((value.variables, value.unset), (vec!["A".into()], Some("B".into())));
    }

    #[test]
    fn keys_parse_to_their_bytes() {
        assert_eq!(Key::parse("Ctrl-]").map(Key::bytes), Some(vec![0x1d]));
        assert_eq!(Key::parse("alt+e").map(Key::bytes), Some(b"\x1be".to_vec()));
        assert_eq!(Key::parse("ctrl-m"), None);
    }
}
