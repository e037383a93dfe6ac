//! One config file, read and checked. A bad value is an error with its line; an unknown key warns,
//! unless it may have been a guard.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ini::{self, Entry, Section};
use super::settings::{
    Api, DeclaredRisk, Expanded, IncludeThink, IniTool, Key, Provider, Settings,
};
use super::{McpServer, Service, patterns};
use crate::error::{Error, Result};
use crate::message::parse_temperature;
use crate::os::{fs, paths};
use crate::text::decode::decode;
use crate::text::{self, boolean};

const LIMIT_MB: u64 = 1;
/// As good as none, and safe to add to a clock.
const LONGEST_LIMIT: Duration = Duration::from_secs(1 << 30);

pub struct ConfigFile {
    pub path: PathBuf,
    pub settings: Settings,
    pub warnings: Vec<String>,
}

/// The bytes of a config file, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    fs::read_if_present(path, LIMIT_MB).map_err(|error| Error::io("read", path, &error))
}

/// The bytes of a file that the user named, which may be a pipe: `--config <(decrypt x)`.
pub fn read_named(path: &Path) -> Result<Vec<u8>> {
    std::fs::File::open(path).and_then(|file| fs::read_limited(&file, LIMIT_MB)).map_err(|error| {
        Error::io("read", path, &error)
            .hint("Check --config. `xchat --init-config` prints a file to start from.")
    })
}

/// A known key, and how its value goes into a `T`.
type Setter<T> = (&'static str, fn(&mut T, &Value<'_>) -> Result<()>);

macro_rules! keys {
    ($($key:literal => |$target:pat_param, $value:ident| $store:expr,)*) => {
        &[$(($key, |$target, $value| {
            let _ = $store;
            Ok(())
        })),*]
    };
}

const PROVIDER_KEYS: &[Setter<Provider>] = keys! {
    "preset" => |to, value| {
        to.preset = Some(value.parse(&format!("one of: {}", Service::names().join(", ")), Service::named)?);
    },
    "base_url" => |to, value| to.base_url = value.expanded()?,
    "api_key" => |to, value| {
        // With its variable empty, OPENAI_API_KEY would go to this provider instead.
        let filled = |name: &str| env::var(name).ok().filter(|key| !key.trim().is_empty());
        to.api_key = Some(Expanded::new(&value.one_line(value.entry.text())?, filled));
    },
    "api_key_cmd" => |to, value| to.api_key_cmd = Some(value.entry.command()),
    "api" => |to, value| {
        to.api = value.choice(&[("chat", Some(Api::Chat)), ("responses", Some(Api::Responses)), ("auto", None)])?;
    },
    "models" => |to, value| to.models = value.names(),
    "default_model" => |to, value| to.default_model = value.expanded()?.map(|model| model.text),
    "temperature" => |to, value| {
        to.temperature = Some(value.parse("a number from 0 to 2", parse_temperature)?);
    },
    "include_think" => |to, value| {
        to.include_think = value.parse("auto, true, false or reasoning", |word| match boolean(word) {
            Some(true) => Some(IncludeThink::AsTags),
            Some(false) => Some(IncludeThink::OnDemand),
            None if word == "auto" => Some(IncludeThink::Automatic),
            None => (word == "reasoning").then_some(IncludeThink::AsField),
        })?;
    },
    "model_size" => |to, value| {
        to.is_small = value.parse("small, large or auto", |word| match word {
            "small" | "large" => Some(Some(word == "small")),
            _ => (word == "auto").then_some(None),
        })?;
    },
    "ca_file" => |to, value| to.ca_file = value.path()?,
    "timeout" => |to, value| to.timeout = Some(value.seconds()?),
    "connect_timeout" => |to, value| to.connect_timeout = Some(value.seconds()?),
};

const TOOL_KEYS: &[Setter<IniTool>] = keys! {
    "description" => |to, value| to.description = value.entry.prose(),
    "command" => |to, value| to.command = value.entry.command(),
    "params" => |to, value| to.params = value.names(),
    "risk" => |to, value| {
        let (read, write, shell) = (DeclaredRisk::Read, DeclaredRisk::Write, DeclaredRisk::Shell);
        to.risk = value.choice(&[("read", read), ("write", write), ("shell", shell)])?;
    },
};

const MCP_KEYS: &[Setter<McpServer>] = keys! {
    "command" => |to, value| to.command = value.words()?,
    "cwd" => |to, value| to.folder = value.path()?,
    "disabled_tools" => |to, value| to.disabled_tools = value.names(),
    "url" => |to, value| to.url = value.expanded()?,
    "timeout" => |to, value| to.timeout = Some(value.seconds()?),
    "trust_read_only" => |to, value| to.trusts_read_only = value.boolean()?,
};

const SANDBOX_KEYS: &[Setter<Settings>] = keys! {
    "enabled" => |to, value| to.sandbox.enabled = value.boolean()?,
    "backend" => |to, value| {
        to.sandbox.has_backend = value.choice(&[("auto", true), ("bwrap", true), ("none", false)])?;
    },
    "root" => |to, value| to.sandbox.root = value.path()?,
    "network" => |to, value| to.sandbox.network = value.boolean()?,
};

const SAFETY_KEYS: &[Setter<Settings>] = keys! {
    "risky_keywords" => |to, value| to.safety.risky_keywords.extend(value.patterns()?),
    "deny" => |to, value| to.safety.deny.extend(value.patterns()?),
    "auto_run_reads" => |to, value| to.safety.auto_run_reads = Some(value.boolean()?),
    "tool_timeout" => |to, value| to.safety.tool_timeout = value.seconds()?,
    "summary_timeout" => |to, value| to.safety.summary_timeout = value.seconds()?,
    "max_steps" => |to, value| to.safety.max_steps = value.positive()?,
};

const SHELL_KEYS: &[Setter<Settings>] = keys! {
    "history" => |to, value| to.shell.history = value.count()?,
    "send_output" => |to, value| to.shell.send_output = value.boolean()?,
    "capture" => |to, value| to.shell.capture = value.boolean()?,
    "ignore" => |to, value| to.shell.ignore.extend(value.patterns()?),
    "command_key" => |to, value| to.shell.command_key = value.key()?,
    "explain_key" => |to, value| to.shell.explain_key = value.key()?,
};

const HISTORY_KEYS: &[Setter<Settings>] = keys! {
    "max_messages" => |to, value| to.history.max_messages = Some(value.count()?),
    "summarize" => |to, value| to.history.summarize = value.boolean()?,
    "sync" => |to, value| to.history.sync = value.expanded()?,
};

const UNDO_KEYS: &[Setter<Settings>] = keys! {
    "max_mb" => |to, value| to.undo.max_bytes = (value.count()? as u64).saturating_mul(1_000_000),
    "max_days" => |to, value| to.undo.max_days = value.positive()?,
};

const FIXED_SECTIONS: [(&str, &[Setter<Settings>]); 5] = [
    ("sandbox", SANDBOX_KEYS),
    ("safety", SAFETY_KEYS),
    ("shell", SHELL_KEYS),
    ("history", HISTORY_KEYS),
    ("undo", UNDO_KEYS),
];

/// The keys that forbid something or keep it private, each with its section.
const GUARDS: [(&str, &str); 6] = [
    ("enabled", "sandbox"),
    ("deny", "safety"),
    ("risky_keywords", "safety"),
    ("ignore", "shell"),
    ("send_output", "shell"),
    ("capture", "shell"),
];

fn is_provider_key(entry: &Entry) -> bool {
    PROVIDER_KEYS.iter().any(|(key, _)| key.eq_ignore_ascii_case(&entry.key))
}

/// The keys of a section that is no provider or tool. To pyxchat, `undo` is a provider's name like any other.
fn fixed_keys(section: &Section) -> Option<&'static [Setter<Settings>]> {
    let (name, keys) =
        FIXED_SECTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&section.name))?;
    (*name != "undo" || !section.entries.iter().any(is_provider_key)).then_some(keys)
}

impl ConfigFile {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = decode(path, bytes, encoding_rs::UTF_8)?;
        let mut file = Self { path: path.into(), settings: Settings::default(), warnings: vec![] };
        let mut names = HashSet::new();
        for section in ini::parse(path, &text)? {
            let name = section.name.to_lowercase();

            if fixed_keys(&section).is_none() && !names.insert(name) {
                let cause = format!("[{}] stands here a second time", section.name);
                return Err(Error::at_line(path, section.line, cause)
                    .hint("Rename one of the two sections, or join them."));
            }
            file.add_section(&section)?;
        }
        Ok(file)
    }

    fn add_section(&mut self, section: &Section) -> Result<()> {
        let Self { path, settings, warnings } = self;
        let mut reader = SectionReader { path, section, warnings };
        let name = section.name.as_str();
        if let Some(keys) = fixed_keys(section) {
            reader.fill(settings, keys, &section.entries)
        } else if let Some(tool_name) = strip_prefix_in_any_case(name, "tools.") {
            settings.tools.push(reader.tool(tool_name.trim())?);
            Ok(())
        } else if let Some(server_name) = strip_prefix_in_any_case(name, "mcp.") {
            settings.mcp_servers.push(reader.mcp_server(server_name.trim())?);
            Ok(())
        } else {
            settings.providers.push(reader.provider()?);
            Ok(())
        }
    }
}

struct SectionReader<'a> {
    path: &'a Path,
    section: &'a Section,
    warnings: &'a mut Vec<String>,
}

impl<'a> SectionReader<'a> {
    fn warn(&mut self, line: usize, cause: String) {
        self.warnings.push(Error::at_line(self.path, line, cause).message);
    }

    /// Going on without a guard that is misspelt or misplaced would do what it was there to prevent.
    fn check_is_no_guard(&self, entry: &Entry, cause: &str) -> Result<()> {
        let is_in = |name: &str| self.section.name.eq_ignore_ascii_case(name);
        let meant = text::nearest(&entry.key, GUARDS.map(|(key, _)| key));
        let names_a_guard = ["sandbox", "safety", "deny", "ignore", "capture"]
            .iter()
            .any(|word| entry.key.to_lowercase().contains(word));
        let fault = Error::at_line(self.path, entry.line, cause);
        match GUARDS.iter().find(|(key, _)| Some(*key) == meant) {
            Some((key, section)) if !is_in(section) => {
                let cause = format!("`{key}` has no effect in [{}]", self.section.name);
                Err(Error::at_line(self.path, entry.line, cause)
                    .hint(format!("Move it to [{section}].")))
            }
            None if !is_in("safety") && !is_in("sandbox") && !names_a_guard => Ok(()),
            _ => Err(fault.hint("Correct it, or take the line out.")),
        }
    }

    fn fill<T>(
        &mut self,
        target: &mut T,
        keys: &[Setter<T>],
        entries: impl IntoIterator<Item = &'a Entry>,
    ) -> Result<()> {
        let mut seen = Vec::new();
        for entry in entries {
            let Some((key, set)) =
                keys.iter().find(|(key, _)| key.eq_ignore_ascii_case(&entry.key))
            else {
                let nearest = text::closest(&entry.key, keys.iter().map(|(key, _)| *key));
                let cause = format!(
                    "unknown key `{}` in [{}]; the nearest known one is `{}`",
                    text::clip::line(&entry.key, 24),
                    self.section.name,
                    nearest.map_or("", |(_, key)| key)
                );
                self.check_is_no_guard(entry, &cause)?;
                self.warn(entry.line, cause);
                continue;
            };
            if seen.contains(key) {
                self.warn(entry.line, format!("`{key}` is set a second time in this section"));
            }
            seen.push(key);
            // An empty value leaves the default, as in the template.
            if !entry.text().is_empty() {
                set(target, &Value { path: self.path, entry })?;
            }
        }
        Ok(())
    }

    fn tool(&mut self, name: &str) -> Result<IniTool> {
        let mut tool = IniTool { name: name.to_owned(), ..IniTool::default() };
        self.fill(&mut tool, TOOL_KEYS, &self.section.entries)?;
        let fault = |cause| Error::at_line(self.path, self.section.line, cause);
        if name.is_empty() || name.contains(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
            return Err(fault(format!("`{name}` cannot be the name of a tool"))
                .hint("Use letters, digits, _ and -, as in [tools.disk_usage]."));
        }
        if tool.command.is_empty() {
            return Err(fault(format!("[tools.{name}] has no command"))
                .hint("Add a line `command = …`, indented no more than the line above it."));
        }
        Ok(tool)
    }

    /// Takes out the entries whose keys start with `prefix`, and gives the rest of each key with its value.
    fn take_named(
        &self,
        prefix: &str,
        entries: &mut Vec<&Entry>,
    ) -> Result<Vec<(String, Expanded)>> {
        let mut named = Vec::new();
        for entry in
            entries.extract_if(.., |it| strip_prefix_in_any_case(&it.key, prefix).is_some())
        {
            let value = expand(&Value { path: self.path, entry }.one_line(entry.prose())?);
            named.extend(
                (!value.text.is_empty()).then(|| (entry.key[prefix.len()..].to_owned(), value)),
            );
        }
        Ok(named)
    }

    fn mcp_server(&mut self, name: &str) -> Result<McpServer> {
        let mut plain = Vec::from_iter(&self.section.entries);
        let (env, headers) =
            (self.take_named("env.", &mut plain)?, self.take_named("header.", &mut plain)?);
        let mut server = McpServer { name: name.to_owned(), env, headers, ..McpServer::default() };
        self.fill(&mut server, MCP_KEYS, plain)?;
        match server.fault() {
            Some(fault) => {
                Err(Error::at_line(self.path, self.section.line, format!("[mcp.{name}] {fault}"))
                    .hint("Give it one, as in `command = my-server --stdio`."))
            }
            None => Ok(server),
        }
    }

    fn provider(&mut self) -> Result<Provider> {
        let Section { name, line, entries } = self.section;
        let mut provider = Provider { name: name.clone(), ..Provider::default() };
        let mut plain = Vec::from_iter(entries);
        provider.headers = self.take_named("header.", &mut plain)?;
        let is_key = |entry: &Entry| entry.key.eq_ignore_ascii_case("api_key");
        provider.sends_variables =
            entries.iter().any(|entry| !is_key(entry) && entry.mentions_variable());
        // A misspelt [safety] would otherwise pass as a provider, with its rules lost.
        let meant = text::nearest(name, FIXED_SECTIONS.map(|(fixed, _)| fixed));
        let meant = meant.or(strip_prefix_in_any_case(name, "tool.").map(|_| "tools.NAME"));
        if let Some(meant) = meant.filter(|_| !entries.iter().any(is_provider_key)) {
            return Err(Error::at_line(self.path, *line, format!("unknown section [{name}]"))
                .hint(format!("Did you mean [{meant}]?")));
        }
        self.fill(&mut provider, PROVIDER_KEYS, plain)?;
        provider.preset.inspect(|preset| preset.complete(&mut provider));
        Ok(provider)
    }
}

struct Value<'a> {
    path: &'a Path,
    entry: &'a Entry,
}

impl Value<'_> {
    fn expanded(&self) -> Result<Option<Expanded>> {
        Ok(Some(expand(&self.one_line(self.entry.text())?)).filter(|value| !value.text.is_empty()))
    }

    fn one_line(&self, written: String) -> Result<String> {
        if let Some(line) = self.entry.continued_at().filter(|_| written.contains('\n')) {
            let cause = format!("this line is indented, so it goes on with `{}`", self.entry.key);
            return Err(Error::at_line(self.path, line, cause).hint("Remove the indentation."));
        }
        Ok(written)
    }

    fn parse<T>(&self, expected: &str, read: impl Fn(&str) -> Option<T>) -> Result<T> {
        let value = self.expanded()?.unwrap_or_default().text;
        read(value.to_lowercase().split(';').next().unwrap_or_default()).ok_or_else(|| {
            let cause = format!("`{}` cannot be `{}`", self.entry.key, self.entry.text());
            Error::at_line(self.path, self.entry.line, cause).hint(format!("Use {expected}."))
        })
    }

    /// A program and its arguments, quoted as in a shell.
    fn words(&self) -> Result<Vec<Expanded>> {
        let words = shlex::split(&self.entry.command()).ok_or_else(|| {
            Error::at_line(self.path, self.entry.line, "a quote is not closed").hint("Close it.")
        })?;
        Ok(words.iter().map(|word| expand(&paths::expand_home(word).to_string_lossy())).collect())
    }

    fn boolean(&self) -> Result<bool> {
        self.parse("true or false", boolean)
    }

    fn path(&self) -> Result<Option<PathBuf>> {
        Ok(self.expanded()?.map(|path| paths::expand_home(&path.text)))
    }

    fn seconds(&self) -> Result<Duration> {
        self.parse("a number of seconds above 0", |seconds| {
            let time = Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?;
            (!time.is_zero()).then(|| time.min(LONGEST_LIMIT))
        })
    }

    fn count(&self) -> Result<usize> {
        self.parse("a whole number", |number| number.parse().ok())
    }

    fn positive(&self) -> Result<usize> {
        self.parse("a whole number above 0", |number| number.parse().ok().filter(|it| *it > 0))
    }

    fn key(&self) -> Result<Option<Key>> {
        self.parse("a key such as ctrl-g or alt-e, or none", |name| match name {
            "none" => Some(None),
            _ => Key::parse(name).map(Some),
        })
    }

    fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        self.parse(&format!("one of: {}", names.join(", ")), |word| {
            choices.iter().find(|(name, _)| *name == word).map(|(_, choice)| *choice)
        })
    }

    /// A list whose items hold no spaces, so that spaces and inner commas separate too.
    fn names(&self) -> Vec<String> {
        let list = expand(&self.entry.list().join(",")).text;
        text::split_names(list.split(';').next().unwrap_or_default()).map(String::from).collect()
    }

    fn patterns(&self) -> Result<Vec<String>> {
        let written = patterns::read(self.entry.lines()).map_err(|(line, cause)| {
            Error::at_line(self.path, line, cause)
                .hint(format!("Write commands with commas between them, as in `{} = terraform destroy, git push --force`.", self.entry.key))
        })?;
        Ok(written.iter().map(|pattern| expand(pattern).text).collect())
    }
}

fn expand(written: &str) -> Expanded {
    Expanded::new(written, |name| env::var(name).ok())
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<ConfigFile> {
        ConfigFile::parse(Path::new("t.ini"), text.as_bytes())
    }

    #[test]
    fn the_template_is_valid_also_with_its_examples_switched_on() {
        let plain = parse(crate::config::TEMPLATE).unwrap();
        assert_eq!(plain.warnings, [""; 0]);
        let switched_on = parse(&crate::config::TEMPLATE.replace("\n# ", "\n")).unwrap();
        assert_eq!(switched_on.warnings, [""; 0]);
        assert_eq!(switched_on.settings.tools.len(), 1);
    }

    #[test]
    fn a_variable_is_seen_wherever_a_value_would_expand_it() {
        let sends = |line: &str| {
            parse(&format!("[p]\n{line}\n")).unwrap().settings.providers[0].sends_variables
        };
        assert!(
            sends("header.X = a; ${V}")
                && sends("header.X = a # ${V}")
                && sends("models = \"a ; b\", ${V}")
        );
        assert!(!sends("api_key = ${V}"));
    }

    #[test]
    fn a_provider_may_be_called_undo() {
        let settings = parse("[undo]\nmodels = m\n[undo]\nmax_days = 1\n").unwrap().settings;
        assert_eq!(settings.providers.len(), 1);
    }

    #[test]
    fn an_unknown_key_warns_with_the_nearest() {
        let file = parse("[default]\nbase_ulr = x\n").unwrap();
        assert!(file.warnings[0].starts_with("t.ini, line 2: unknown key `base_ulr`"));
        assert!(file.warnings[0].ends_with("`base_url`"));
    }

    #[test]
    fn what_would_be_misread_is_refused_with_its_line() {
        for (text, fault) in [
            ("[sandbox]\nenabled = ture\n", "line 2: `enabled` cannot be `ture`"),
            ("[saftey]\ndeny = rm\n", "line 1: unknown section [saftey]. Did you mean [safety]?"),
            ("[a]\napi_key = k\n  models = m\n", "line 3: this line is indented"),
            ("[a]\n[A]\n", "line 2: [A] stands here a second time"),
            ("[tools.x]\nparams = a\n", "line 1: [tools.x] has no command"),
            ("[safety]\ntool_timeout = -1\n", "line 2:"),
            ("[safety]\nblock = rm\n", "line 2: unknown key `block`"),
            ("[sandbox]\nenable = true\n", "line 2: unknown key `enable`"),
            ("[default]\nsandbox = true\n", "line 2: unknown key `sandbox`"),
            ("[default]\nenabled = true\n", "Move it to [sandbox]"),
            ("[shell]\nignore_commands = a\n", "line 2: unknown key `ignore_commands`"),
            ("[shell]\nsend_ouput = false\n", "line 2: unknown key `send_ouput`"),
            (
                "[security]\ndeny = rm\n",
                "line 2: `deny` has no effect in [security]. Move it to [safety]",
            ),
            ("[safety]\nrisky_keywords = a\n  deny = rm\n", "line 3: the pattern `deny = rm`"),
        ] {
            let message = parse(text).err().unwrap().to_string();
            assert!(message.contains(fault), "{message}");
        }
    }
}
