//! Finds the config file and resolves it, once, into settings that do not change.

pub mod edit;
mod endpoint;
mod file;
mod ini;
mod mcp;
pub mod models;
mod patterns;
mod services;
mod settings;
pub mod trust;

use std::path::{Path, PathBuf};

pub use endpoint::{
    Endpoint, KeySource, is_home_of_openai_key, is_loopback, is_switched_on, parse_url, variable,
};
use file::ConfigFile;
pub use mcp::McpServer;
pub use services::{SERVICES, Service};
pub use settings::*;
use trust::Pin;

use crate::error::Result;
use crate::os::paths;
use crate::text::secrets::Masker;

pub const TEMPLATE: &str = include_str!("template.ini");
pub const FOLDER_FILE: &str = "./xml_chat.ini";

/// In this, bash and zsh pass the options under which they will run the line.
pub const OPTIONS_VARIABLE: &str = "XCHAT_OPTIONS";
/// The variables in which a widget passes the command line, fish its prompt and cursor, and the options.
pub const WIDGET_VARIABLES: [&str; 5] =
    ["XCHAT_LINE", "XCHAT_PROMPT", "XCHAT_CURSOR", OPTIONS_VARIABLE, NAMES_VARIABLE];
/// The aliases and functions that a line uses, where the hooks have no time to list them all.
pub const NAMES_VARIABLE: &str = "XCHAT_NAMES";

/// What the command line says of this run.
#[derive(Clone, Default)]
pub struct Flags {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub offline: bool,
    pub yes: bool,
    pub no_stream: bool,
    pub no_tokens: bool,
    pub no_sandbox: bool,
}

/// What must be kept from the model and from its commands.
#[derive(Clone, Default)]
pub struct Secrets {
    pub masker: Masker,
    /// The environment variables that hold keys, however short those are, or the user's line.
    pub variables: Vec<String>,
}

/// What to do with a `./xml_chat.ini` that is not trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untrusted {
    Ignore,
    Restrict,
}

/// How the working folder's own config file was treated.
#[derive(Clone)]
pub enum FolderConfig {
    /// There is none, or it is trusted, or `--config` came first.
    NoConcern,
    Ignored,
    Restricted {
        /// The settings that took no effect.
        withheld: Vec<String>,
        /// The origins that the user's own config and environment name.
        own_hosts: Vec<String>,
    },
}

#[derive(Clone)]
pub struct Config {
    pub path: Option<PathBuf>,
    pub settings: Settings,
    pub warnings: Vec<String>,
    pub folder: FolderConfig,
    pub flags: Flags,
    /// Among them are the keys in every file that was read, whether or not it is the one in use.
    pub secrets: Secrets,
}

/// The working folder's config file as it is at this moment.
pub struct FolderFile {
    bytes: Vec<u8>,
    pub pin: Pin,
}

impl FolderFile {
    pub fn find() -> Result<Option<Self>> {
        let path = Path::new(FOLDER_FILE);
        let Some(bytes) = file::read_if_present(path)? else { return Ok(None) };
        Ok(Some(Self { pin: Pin::config(path, &bytes)?, bytes }))
    }

    /// The file's settings in full, as they would be if it were trusted.
    pub fn parse(&self) -> Result<Config> {
        let mut config = Config::from(ConfigFile::parse(Path::new(FOLDER_FILE), &self.bytes)?);
        for server in &mut config.settings.mcp_servers {
            server.folder.get_or_insert(".".into());
        }
        Ok(config)
    }
}

impl From<ConfigFile> for Config {
    fn from(ConfigFile { path, settings, warnings }: ConfigFile) -> Self {
        Self::new(Some(path), settings, warnings)
    }
}

impl Config {
    fn new(path: Option<PathBuf>, settings: Settings, warnings: Vec<String>) -> Self {
        let (flags, mut secrets) = (Flags::default(), Secrets::default());
        add_keys(&mut secrets.masker, &settings.providers);
        settings.mcp_servers.iter().for_each(|it| it.add_secrets_to(&mut secrets.masker));
        Self { path, settings, warnings, folder: FolderConfig::NoConcern, flags, secrets }
    }

    pub fn load(named: Option<&Path>, untrusted: Untrusted) -> Result<Self> {
        if let Some(path) = named {
            let named = Self::from(ConfigFile::parse(path, &file::read_named(path)?)?);
            return Ok(named.keeping_to(Self::users_own()?));
        }
        let ignored = || Ok(Self { folder: FolderConfig::Ignored, ..Self::users_own()? });
        match FolderFile::find() {
            Ok(None) => Self::users_own(),
            Ok(Some(file)) if file.pin.is_set() => Ok(file.parse()?.keeping_to(Self::users_own()?)),
            Ok(Some(file)) if untrusted == Untrusted::Restrict => file.parse()?.restricted(),
            Err(error) if untrusted == Untrusted::Restrict => Err(error),
            _ => ignored(),
        }
    }

    /// The config that applies wherever the user is.
    pub fn users_own() -> Result<Self> {
        let mut found = Vec::new();
        for path in own_files()? {
            if let Some(bytes) = file::read_if_present(&path)? {
                found.push(Self::from(ConfigFile::parse(&path, &bytes)?));
            }
        }
        Ok(found.into_iter().reduce(Self::keeping_to).unwrap_or_else(Self::empty))
    }

    pub fn empty() -> Self {
        Self::new(None, Settings::default(), Vec::new())
    }

    /// What the user forbids or keeps private stays so, whichever file is in use.
    fn keeping_to(mut self, own: Self) -> Self {
        self.secrets.masker.add_keys_of(&own.secrets.masker);
        self.settings.keep_to(&own.settings);
        self
    }

    fn restricted(mut self) -> Result<Self> {
        let Self { settings: own, secrets, .. } = Self::users_own()?;
        self.secrets.masker.add_keys_of(&secrets.masker);
        let withheld = trust::restrict(&mut self.settings, &own, &paths::working_dir()?);
        let urls = own.providers.into_iter().filter_map(|provider| Some(provider.base_url?.text));
        let urls = urls.chain(variable("OPENAI_BASE_URL"));
        let origins = urls.filter_map(|url| endpoint::parse_url(&url).ok()).map(|url| url.origin());
        let own_hosts = origins.map(|origin| origin.ascii_serialization()).collect();
        Ok(Self { folder: FolderConfig::Restricted { withheld, own_hosts }, ..self })
    }

    /// Completes it for one run: with the flags, and every secret that the run could meet.
    pub fn under(mut self, flags: Flags) -> Self {
        self.flags = flags;
        self.flags.no_stream |= is_switched_on("NO_STREAM");
        self.settings.sandbox.enabled &=
            !self.flags.no_sandbox && !is_switched_on("XML_CHAT_NO_SANDBOX");
        let in_use = self.provider().ok().flatten();
        let servers = self.mcp_servers();
        let Secrets { masker, variables } = &mut self.secrets;
        servers.iter().flatten().for_each(|server| server.add_secrets_to(masker));
        for key in [self.flags.api_key.clone(), variable("OPENAI_API_KEY")].iter().flatten() {
            masker.add_key(key);
        }
        add_keys(masker, in_use.as_slice());
        for (name, value) in std::env::vars_os() {
            masker.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        let values = self.settings.providers.iter().chain(&in_use).flat_map(secret_values);
        variables.extend(values.flat_map(|value| value.variables.iter().cloned()));
        variables.extend(WIDGET_VARIABLES.into_iter().chain(["OPENAI_API_KEY"]).map(String::from));
        self
    }

    /// That of a hook, which has no flags.
    pub fn for_hook() -> Result<Self> {
        Self::load(None, Untrusted::Ignore).map(|config| config.under(Flags::default()))
    }

    pub fn mask(&self, text: &str) -> String {
        self.secrets.masker.mask(text).into_owned()
    }
}

/// Where the user's own config may be, in the order of looking.
pub fn own_files() -> Result<[PathBuf; 2]> {
    Ok([paths::home()?.join(".xml_chat.ini"), paths::config_dir()?.join("config.ini")])
}

fn names_a_credential(name: &str) -> bool {
    ["auth", "key", "token", "secret"].iter().any(|part| name.to_lowercase().contains(part))
}

fn secret_values(provider: &Provider) -> impl Iterator<Item = &Expanded> {
    let headers = provider.headers.iter().filter(|(name, _)| names_a_credential(name));
    provider.api_key.iter().chain(headers.map(|(_, value)| value))
}

fn add_keys(masker: &mut Masker, providers: &[Provider]) {
    let secrets = providers.iter().flat_map(secret_values);
    for value in secrets.filter(|value| value.unset.is_none()) {
        masker.add_key(value.text.strip_prefix("Bearer ").unwrap_or(&value.text));
    }
}
