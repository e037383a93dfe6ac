//! Which service to call, with which model and key: the flag, then the provider, then the environment.

use std::env;
use std::net::IpAddr;

use reqwest::Url;

use super::services::{self, FALLBACK_MODEL, OPENAI_URL, Service};
use super::settings::{Expanded, IncludeThink, Provider};
use super::{Config, FolderConfig};
use crate::error::{Error, Result};
use crate::text;

/// The command line's say in the choice.
#[derive(Clone, Default)]
pub struct Overrides {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
}

#[derive(Clone)]
pub struct Endpoint {
    pub base_url: Url,
    pub model: String,
    pub key: KeySource,
    pub headers: Vec<(String, String)>,
    pub temperature: Option<f64>,
    pub include_think: IncludeThink,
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
        services::find(self.host())
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Config {
    /// The service to call, or `None` if nothing names one.
    pub fn endpoint(&self, flags: &Overrides) -> Result<Option<Endpoint>> {
        let provider = self.provider(flags)?.cloned().unwrap_or_default();
        let key = key_source(flags, &provider);
        let configured_url = provider.base_url.as_ref().filter(|_| flags.base_url.is_none());
        let url = match configured_url {
            Some(url) => Some(complete(url, "base_url", &provider)?),
            None => flags.base_url.clone().or_else(|| variable("OPENAI_BASE_URL")),
        };
        if url.is_none() && matches!(key, KeySource::NotNeeded) {
            return Ok(None);
        }
        let model = flags.model.as_deref().or(provider.model()).map(String::from);
        let headers = provider.headers.iter().map(|(name, value)| {
            Ok((name.clone(), complete(value, &format!("header.{name}"), &provider)?))
        });
        let mut endpoint = Endpoint {
            base_url: parse_url(url.as_deref().unwrap_or(OPENAI_URL))?,
            model: model.or_else(|| variable("OPENAI_MODEL")).unwrap_or(FALLBACK_MODEL.into()),
            key,
            headers: headers.collect::<Result<_>>()?,
            temperature: provider.temperature,
            include_think: provider.include_think,
        };
        if matches!(endpoint.key, KeySource::NotNeeded) && endpoint.service().is_some() {
            let missing = Error::failed(format!("{} needs an API key", endpoint.host()));
            endpoint.key = KeySource::Missing(
                missing.hint("Set OPENAI_API_KEY, or api_key in the provider's section."),
            );
        }
        if let FolderConfig::Restricted { own_hosts, .. } = &self.folder {
            check_untrusted(&endpoint, &provider, configured_url.is_some(), own_hosts)?;
        }
        Ok(Some(endpoint))
    }

    /// The provider section in use, if the config has any.
    pub fn provider(&self, flags: &Overrides) -> Result<Option<&Provider>> {
        let providers = &self.settings.providers;
        let named = |name: &str| providers.iter().find(|one| one.name.eq_ignore_ascii_case(name));
        let names: Vec<_> = providers.iter().map(|provider| provider.name.as_str()).collect();
        let from_variable = variable("XML_CHAT_PROVIDER").filter(|_| !providers.is_empty());
        if let Some(wanted) = flags.provider.clone().or(from_variable) {
            let hint = match text::nearest(&wanted, names.iter().copied()) {
                _ if names.is_empty() => "Add it to a config file: `xchat --init-config`.".into(),
                Some(near) => format!("Did you mean `{near}`? There are: {}.", names.join(", ")),
                None => format!("There are: {}.", names.join(", ")),
            };
            let unknown = Error::failed(format!("there is no provider `{wanted}`")).hint(hint);
            return named(&wanted).map(Some).ok_or(unknown);
        }
        match (named("default"), providers.as_slice()) {
            (Some(provider), _) | (None, [provider]) => Ok(Some(provider)),
            (None, []) => Ok(None),
            _ => Err(Error::failed(format!("there are several providers: {}", names.join(", ")))
                .hint("Choose one with --provider or XML_CHAT_PROVIDER, or name one [default].")),
        }
    }
}

fn key_source(flags: &Overrides, provider: &Provider) -> KeySource {
    if let Some(key) = flags.api_key.as_deref().filter(|key| !key.is_empty()) {
        return KeySource::Given(key.to_owned());
    }
    let written = provider.api_key.as_ref().map(|key| complete(key, "api_key", provider));
    match (written, &provider.api_key_cmd) {
        (Some(Ok(key)), _) => KeySource::Given(key),
        (_, Some(command)) => KeySource::Command(command.clone()),
        (Some(Err(unset)), None) => KeySource::Missing(unset),
        (None, None) => variable("OPENAI_API_KEY").map_or(KeySource::NotNeeded, KeySource::Given),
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

fn check_untrusted(
    endpoint: &Endpoint,
    provider: &Provider,
    url_is_its_own: bool,
    own_hosts: &[String],
) -> Result<()> {
    let host = endpoint.host();
    let is_well_known = endpoint.service().is_some() && endpoint.base_url.scheme() == "https";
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
        let endpoint = Endpoint {
            base_url: parse_url(url).unwrap(),
            model: String::new(),
            key: KeySource::NotNeeded,
            headers: Vec::new(),
            temperature: None,
            include_think: IncludeThink::OnDemand,
        };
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
