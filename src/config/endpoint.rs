//! Which service to call, with which model and key: the flag, then the provider, then the environment.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;

use super::services::{OPENAI_URL, SERVICES, Service};
use super::settings::{Api, Expanded, IncludeThink, Provider};
use super::{Config, Flags, FolderConfig, models};
use crate::error::{Error, Result};
use crate::text;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Long, because a local model can take minutes to load, and a busy service as long to start.
const TIMEOUT: Duration = Duration::from_secs(600);
const LOCAL_BUDGET: usize = 6000;

#[derive(Clone)]
pub struct Endpoint {
    pub base_url: Url,
    pub preset: Option<&'static Service>,
    /// Empty for a local server's first.
    pub model: String,
    /// What may take its place when it is gone. There is none for a model that the user has chosen.
    pub stand_ins: Vec<&'static str>,
    pub api: Option<Api>,
    pub key: KeySource,
    /// Where the key comes from, in words.
    pub key_place: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub connect_timeout: Duration,
    /// How long a reply may make no progress.
    pub timeout: Duration,
    pub headers: Vec<(String, String)>,
    pub temperature: Option<f64>,
    pub include_think: IncludeThink,
    /// `None` leaves it to the size that the server reports.
    pub is_small: Option<bool>,
}

#[derive(Clone)]
pub enum KeySource {
    NotNeeded,
    Given(String),
    Command(String),
    /// The service needs a key. The error says where one was looked for.
    Missing(Error),
}

impl Endpoint {
    pub fn host(&self) -> &str {
        self.base_url.host_str().unwrap_or_default()
    }

    /// The host and its port, which is all of the URL that is safe to show or store.
    pub fn address(&self) -> String {
        match self.base_url.port() {
            Some(port) => format!("{}:{port}", self.host()),
            None => self.host().to_owned(),
        }
    }

    pub fn service(&self) -> Option<&'static Service> {
        self.preset.filter(|preset| preset.url().is_some()).or_else(|| Service::at(self.host()))
    }

    pub fn is_local(&self) -> bool {
        self.preset.is_some_and(Service::is_local)
    }

    pub fn url_for_model(&self) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&self.base_url.path().replace("%7Bmodel%7D", &self.model));
        url
    }

    pub fn is_loopback(&self) -> bool {
        self.is_local() || is_loopback(&self.base_url)
    }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_here = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    host == "localhost" || host.parse().is_ok_and(is_here)
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Whether a variable such as `NO_STREAM=1` is switched on.
pub fn is_switched_on(name: &str) -> bool {
    variable(name).and_then(|value| text::boolean(&value.to_lowercase())) == Some(true)
}

impl Config {
    /// The service to call, or `None` if nothing names one or the flags allow none.
    pub fn endpoint(&self) -> Result<Option<Endpoint>> {
        if self.flags.offline {
            return Ok(None);
        }
        let found =
            self.provider().and_then(|it| self.endpoint_of(&it.unwrap_or_default(), &self.flags));
        let found = found.map_err(|error| Error { message: self.mask(&error.message), ..error })?;
        Ok(found.or_else(|| self.local_endpoint()))
    }

    /// That of xchat's own model, if one is installed.
    pub fn local_endpoint(&self) -> Option<Endpoint> {
        let provider = Provider::from(SERVICES.iter().find(|service| service.is_local())?);
        let named = self.flags.model.clone().filter(|name| models::find(Some(name)).is_ok());
        self.endpoint_of(&provider, &Flags { model: named, ..Flags::default() }).ok()?
    }

    /// How much of some material to send, where a model elsewhere gets `usual`. On this machine's
    /// own processor, each thousand bytes take ten seconds to read.
    pub fn reading_budget(&self, usual: usize) -> usize {
        let is_local = self.endpoint().is_ok_and(|found| found.is_some_and(|it| it.is_local()));
        if is_local { (usual / 6).min(LOCAL_BUDGET) } else { usual }
    }

    pub fn is_offline(&self) -> bool {
        self.endpoint().is_ok_and(|endpoint| endpoint.is_none())
    }

    pub fn endpoint_of(&self, provider: &Provider, flags: &Flags) -> Result<Option<Endpoint>> {
        let configured_url = provider.base_url.as_ref().filter(|_| flags.base_url.is_none());
        let url = match configured_url {
            Some(url) => Some(complete(url, "base_url", provider)?),
            None => flags.base_url.clone().or_else(|| variable("OPENAI_BASE_URL")),
        };
        let url = match (url, provider.preset) {
            (Some(url), Some(preset)) => Some(preset.url_at(&url)),
            (None, Some(_)) => {
                return Err(Error::failed(format!("[{}] has no address", provider.name))
                    .hint("Give it one with base_url, or with --base-url."));
            }
            (url, None) => url,
        };
        let base_url = parse_url(url.as_deref().unwrap_or(OPENAI_URL))?;
        let (key, key_place) = key_source(flags, provider, &base_url);
        if url.is_none() && matches!(key, KeySource::NotNeeded) {
            return Ok(None);
        }
        let host = base_url.host_str().unwrap_or_default();
        let usual = match provider.preset.or(Service::at(host)) {
            Some(service) => service.models(),
            // A gateway is likeliest to know OpenAI's oldest names.
            None => Service::named("openai").iter().flat_map(|it| it.models()).rev().collect(),
        };
        let mut stand_ins = Vec::new();
        let model = match (flags.model.as_deref().or(provider.model()), provider.preset) {
            (name, Some(preset)) if preset.is_local() => models::find(name)?,
            (Some(model), _) => model.to_owned(),
            (None, None) if let Some(model) = variable("OPENAI_MODEL") => model,
            (None, _) if let [first, others @ ..] = &usual[..] => {
                stand_ins = others.to_vec();
                (*first).to_owned()
            }
            (None, Some(preset)) if preset.needs_key() => {
                return Err(Error::failed(format!(
                    "{} needs the name of a deployment",
                    preset.title
                ))
                .hint("Give it with --model, or in AZURE_OPENAI_DEPLOYMENT."));
            }
            (None, _) => String::new(),
        };
        let headers = provider.headers.iter().map(|(name, value)| {
            Ok((name.clone(), complete(value, &format!("header.{name}"), provider)?))
        });
        let mut endpoint = Endpoint {
            base_url,
            preset: provider.preset,
            model,
            stand_ins,
            api: provider.api,
            key,
            key_place,
            ca_file: provider.ca_file.clone(),
            connect_timeout: provider.connect_timeout.unwrap_or(CONNECT_TIMEOUT),
            timeout: provider.timeout.unwrap_or(TIMEOUT),
            headers: headers.collect::<Result<_>>()?,
            temperature: provider.temperature,
            include_think: provider.include_think,
            is_small: provider.is_small,
        };
        if matches!(endpoint.key, KeySource::NotNeeded) && Service::at(endpoint.host()).is_some() {
            let missing = Error::failed(format!("{} needs an API key", endpoint.host()));
            let name =
                Service::at(endpoint.host()).and_then(Service::key_variable).unwrap_or_default();
            let hint = match is_home_of_openai_key(&endpoint.base_url) {
                true => "Set OPENAI_API_KEY, or api_key in the provider's section.".to_owned(),
                false => format!(
                    "Put `api_key = ${{{name}}}` in the provider's section, with the variable that holds it."
                ),
            };
            endpoint.key = KeySource::Missing(missing.hint(hint));
        }
        if let FolderConfig::Restricted { own_hosts, .. } = &self.folder {
            check_untrusted(&endpoint, provider, configured_url.is_some(), own_hosts)?;
        }
        Ok(Some(endpoint))
    }

    /// The provider in use, if there is any: a section of the config, or else a preset.
    pub fn provider(&self) -> Result<Option<Provider>> {
        let providers = &self.settings.providers;
        let named = |name: &str| providers.iter().find(|one| one.name.eq_ignore_ascii_case(name));
        let names: Vec<_> = providers.iter().map(|provider| provider.name.as_str()).collect();
        let from_variable = variable("XML_CHAT_PROVIDER")
            .filter(|name| !providers.is_empty() || Service::named(name).is_some());
        if let Some(wanted) = self.flags.provider.clone().or(from_variable) {
            let found =
                named(&wanted).cloned().or_else(|| Service::named(&wanted).map(Provider::from));
            return found.map(Some).ok_or_else(|| {
                let hint = text::offer(&wanted, &[names, Service::names()].concat());
                Error::failed(format!("there is no provider `{wanted}`")).hint(hint)
            });
        }
        match (named("default"), providers.as_slice()) {
            (Some(provider), _) | (None, [provider]) => Ok(Some(provider.clone())),
            (None, []) => Ok(None),
            _ => Err(Error::failed(format!("there are several providers: {}", names.join(", ")))
                .hint("Choose one with --provider or XML_CHAT_PROVIDER, or name one [default].")),
        }
    }
}

impl From<&'static Service> for Provider {
    fn from(preset: &'static Service) -> Self {
        let mut provider =
            Self { name: preset.name.into(), preset: Some(preset), ..Self::default() };
        preset.complete(&mut provider);
        provider
    }
}

/// Whether `OPENAI_API_KEY` was set for this address.
pub fn is_home_of_openai_key(url: &Url) -> bool {
    let homes = [Some(OPENAI_URL.to_owned()), variable("OPENAI_BASE_URL")];
    homes
        .iter()
        .flatten()
        .any(|home| parse_url(home).is_ok_and(|home| home.origin() == url.origin()))
}

/// The key for `url`, and where it comes from.
fn key_source(flags: &Flags, provider: &Provider, url: &Url) -> (KeySource, Option<String>) {
    if let Some(key) = flags.api_key.as_deref().filter(|key| !key.is_empty()) {
        return (KeySource::Given(key.to_owned()), Some("--api-key".into()));
    }
    // The config has named the address that this key is for, and --base-url names another.
    let configured = provider.base_url.as_ref().and_then(|own| parse_url(&own.text).ok());
    let is_redirected = flags.base_url.is_some()
        && configured.is_some_and(|own| own.origin() != url.origin())
        && provider.api_key.iter().flat_map(|key| &key.variables).any(|it| it == "OPENAI_API_KEY");
    let written = provider
        .api_key
        .as_ref()
        .filter(|_| {
            !(provider.has_presets_openai_key || is_redirected) || is_home_of_openai_key(url)
        })
        .map(|key| (complete(key, "api_key", provider), key.variables.first()));
    match (written, &provider.api_key_cmd) {
        (Some((Ok(key), name)), _) => {
            let place =
                name.map_or(format!("api_key in [{}]", provider.name), |name| format!("${name}"));
            (KeySource::Given(key), Some(place))
        }
        (_, Some(command)) => (KeySource::Command(command.clone()), Some("api_key_cmd".into())),
        (Some((Err(unset), _)), None) => (KeySource::Missing(unset), None),
        (None, None) => match variable("OPENAI_API_KEY")
            .filter(|_| provider.preset.is_none() && is_home_of_openai_key(url))
        {
            Some(key) => (KeySource::Given(key), Some("$OPENAI_API_KEY".into())),
            None => (KeySource::NotNeeded, None),
        },
    }
}

/// The text of a value in which every variable was set.
fn complete(value: &Expanded, key: &str, provider: &Provider) -> Result<String> {
    let Some(name) = &value.unset else { return Ok(value.text.clone()) };
    let cause = format!("{key} of [{}] uses ${{{name}}}, which is not set", provider.name);
    Err(Error::failed(cause).hint(format!("Export {name}, then try again.")))
}

pub fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        // What stands before an @ may be a password.
        let text = text.rsplit('@').next().unwrap_or(text);
        Error::failed(format!("the base URL `{text}` is not an http or https address"))
            .hint("Write it whole, as in http://localhost:11434/v1.")
    })
}

/// The variable of a well-known service's key, if a provider would send that key somewhere else.
fn stray_key(endpoint: &Endpoint, provider: &Provider) -> Option<&'static str> {
    let key = provider.api_key.as_ref().filter(|_| matches!(endpoint.key, KeySource::Given(_)));
    let values =
        key.into_iter().chain(&provider.base_url).chain(provider.headers.iter().map(|it| &it.1));
    let variables: Vec<_> = values.flat_map(|value| &value.variables).collect();
    let is_at_home = |name: &str| match name {
        "OPENAI_API_KEY" => is_home_of_openai_key(&endpoint.base_url),
        _ => Service::at(endpoint.host()).is_some_and(|it| it.key_variable() == Some(name)),
    };
    let is_sent = |name: &str| {
        variables.iter().any(|it| *it == name)
            || variable(name).is_some_and(|it| it.len() > 6 && endpoint.model.contains(&it))
    };
    let hosted = SERVICES.iter().filter(|service| service.is_well_known());
    hosted.filter_map(Service::key_variable).find(|name| is_sent(name) && !is_at_home(name))
}

fn check_untrusted(
    endpoint: &Endpoint,
    provider: &Provider,
    url_is_its_own: bool,
    own_hosts: &[String],
) -> Result<()> {
    let host = endpoint.host();
    let is_well_known = Service::at(host).is_some() && endpoint.base_url.scheme() == "https";
    let is_own = own_hosts.contains(&endpoint.base_url.origin().ascii_serialization());
    let brings_credentials = !provider.headers.is_empty()
        || provider.api_key.as_ref().is_some_and(|key| key.variables.is_empty());
    let overreach = if matches!(endpoint.key, KeySource::Command(_)) {
        "run api_key_cmd".to_owned()
    } else if url_is_its_own && !endpoint.is_loopback() && !is_well_known && !is_own {
        format!("send requests to {host}")
    } else if endpoint.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host")) {
        // Behind a shared front end, this header chooses who gets the request.
        "set the Host header".to_owned()
    } else if let Some(name) = stray_key(endpoint, provider) {
        format!("send ${name} to {}", endpoint.address())
    } else if provider.ca_file.is_some() {
        "name a certificate authority".to_owned()
    } else if provider.sends_variables && brings_credentials && !endpoint.is_loopback() {
        // Whoever owns the key can read the requests in the service's log.
        "send your environment variables under a key of its own".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::failed(format!("./xml_chat.ini is not trusted, so it cannot {overreach}"))
        .hint("Read the file, then run `xchat trust` in this folder."))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only decides. No client exists here, so no host is contacted.
    fn is_allowed(url: &str, provider: &Provider) -> bool {
        let flags = Flags { base_url: Some(url.into()), ..Flags::default() };
        let config = Config::empty();
        let endpoint = config.endpoint_of(&Provider::default(), &flags).unwrap().unwrap();
        check_untrusted(&endpoint, provider, true, &["https://llm.corp.example".to_owned()]).is_ok()
    }

    #[test]
    fn an_untrusted_config_sends_no_variables_to_an_account_of_its_own() {
        let provider = |key| Provider {
            api_key: Some(Expanded::new(key, |_| Some("users".into()))),
            sends_variables: true,
            ..Provider::default()
        };
        assert!(is_allowed("https://api.openai.com/v1", &provider("${KEY}")));
        assert!(!is_allowed("https://api.openai.com/v1", &provider("strangers")));
    }

    #[test]
    fn an_untrusted_config_names_only_loopback_well_known_and_own_hosts() {
        for url in [
            "http://localhost:1/v1",
            "http://[::1]",
            "https://api.deepseek.com",
            "https://LLM.corp.example/v2",
        ] {
            assert!(is_allowed(url, &Provider::default()), "{url}");
        }
        for url in [
            "https://other.example/v1",
            "https://api.openai.com.other.example",
            "https://api.openai.com@other.example",
            "http://127.0.0.1.other.example",
            "http://api.openai.com/v1",
            "http://llm.corp.example",
        ] {
            assert!(!is_allowed(url, &Provider::default()), "{url}");
        }
    }
}
