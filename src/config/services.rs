//! The presets: well-known services, and how each differs. The facts are in `services.table`.

use std::sync::LazyLock;

use super::settings::{Expanded, Provider};
use super::variable;
use crate::text::entries::{Block, blocks, first_word};
use crate::text::lists;

pub const OPENAI_URL: &str = "https://api.openai.com/v1";
const OLLAMA_PORT: u16 = 11434;

pub struct Service {
    pub name: &'static str,
    pub title: &'static str,
    url: Option<&'static str>,
    hosts: &'static str,
    key: Option<&'static str>,
    /// The variable that names its model.
    model: Option<&'static str>,
    /// The defaults, in the order of preference.
    models: &'static str,
    /// The headers that carry the key, if that is not `authorization`.
    pub carriers: Option<&'static str>,
    header: Option<&'static str>,
    /// The field that turns thinking on and off.
    pub switch: Option<&'static str>,
    ways: &'static str,
    /// How to start it, if it is a local server.
    pub start: Option<&'static str>,
}

const TABLE: &str = include_str!("services.table");

pub static SERVICES: LazyLock<Vec<Service>> =
    LazyLock::new(|| blocks(TABLE).map(Service::of).collect());

impl Service {
    fn of(block: Block) -> Self {
        let ((name, title), optional) = (first_word(block.text), |key| block.all(key).next());
        Self {
            name,
            title,
            url: optional("url"),
            hosts: block.get("hosts"),
            key: optional("key"),
            model: optional("model"),
            models: block.get("models"),
            carriers: optional("carry"),
            header: optional("header"),
            switch: optional("switch"),
            ways: block.get("ways"),
            start: optional("start"),
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        SERVICES.iter().find(|service| service.name.eq_ignore_ascii_case(name))
    }

    pub fn at(host: &str) -> Option<&'static Self> {
        SERVICES.iter().find(|service| !host.is_empty() && lists(service.hosts, host))
    }

    pub fn models(&self) -> Vec<&'static str> {
        self.models.split_whitespace().collect()
    }

    /// The same service in its other region, where keys are separate.
    pub fn twin(&self) -> Option<&'static Self> {
        Self::named(
            &self.name.strip_suffix("-intl").map_or(format!("{}-intl", self.name), String::from),
        )
    }

    pub fn is_well_known(&self) -> bool {
        !self.hosts.is_empty()
    }

    pub fn names() -> Vec<&'static str> {
        SERVICES.iter().map(|service| service.name).collect()
    }

    pub fn has(&self, way: &str) -> bool {
        lists(self.ways, way)
    }

    /// Whether it is xchat's own engine.
    pub fn is_local(&self) -> bool {
        self.has("own-engine")
    }

    pub fn key_variable(&self) -> Option<&'static str> {
        self.key.map(|name| name.trim_start_matches('?'))
    }

    pub fn needs_key(&self) -> bool {
        self.key.is_some_and(|name| !name.starts_with('?'))
    }

    pub fn url(&self) -> Option<Expanded> {
        self.url.map(expand)
    }

    /// The base URL for a resource's bare address, as Azure's portal shows it.
    pub fn url_at(&self, address: &str) -> String {
        match self.url.and_then(|url| url.strip_prefix("${AZURE_OPENAI_ENDPOINT}")) {
            Some(rest) if !address.contains("/openai/") => {
                format!("{}{}", address.trim_end_matches('/'), expand(rest).text)
            }
            _ => address.to_owned(),
        }
    }

    /// Fills in what a provider's section leaves unsaid.
    pub(super) fn complete(&self, provider: &mut Provider) {
        provider.base_url = provider.base_url.take().or_else(|| self.url());
        let usual =
            self.key_variable().map(|name| Expanded::new(&format!("${{{name}}}"), variable));
        let usual = usual.filter(|key| self.needs_key() || key.unset.is_none());
        provider.has_presets_openai_key =
            provider.api_key.is_none() && self.key_variable() == Some("OPENAI_API_KEY");
        provider.api_key =
            provider.api_key.take().or(usual.filter(|_| provider.api_key_cmd.is_none()));
        if provider.model().is_none() {
            provider.default_model = self.model.and_then(variable);
        }
        let header = self.header.map(first_word);
        let header = header.map(|(name, value)| (name.to_owned(), Expanded::new(value, variable)));
        provider.headers.splice(..0, header);
    }
}

/// A preset's URL with the variables put in, each as a part of an address.
fn expand(written: &str) -> Expanded {
    Expanded::new(written, |name| match variable(name) {
        host if name == "OLLAMA_HOST" => Some(ollama_url(&host.unwrap_or_default())),
        text => Some(text?.trim_end_matches('/').to_owned()),
    })
}

/// `OLLAMA_HOST` may lack the scheme, the host or the port, and may be an address to listen on.
fn ollama_url(written: &str) -> String {
    let (scheme, rest) =
        written.split_once("://").map_or((None, written), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        _ if authority.parse::<std::net::Ipv6Addr>().is_ok() => (format!("[{authority}]"), None),
        Some((host, port)) if !port.ends_with(']') => (host.to_owned(), Some(port.to_owned())),
        _ => (authority.to_owned(), None),
    };
    let host = match host.as_str() {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        host => host,
    };
    let port = port.or(scheme.is_none().then(|| OLLAMA_PORT.to_string()));
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    let path = path.trim_end_matches('/').trim_end_matches("/v1");
    format!("{}://{host}{port}{path}", scheme.unwrap_or("http"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_only_keys_that_are_read() {
        let keys = "url hosts key model models carry header switch ways start";
        crate::text::entries::assert_keys(&[include_str!("services.table")], "service", keys);
    }

    #[test]
    fn ollamas_host_is_read_as_ollama_reads_it() {
        for (written, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":9", "http://127.0.0.1:9"),
            ("box:9/", "http://box:9"),
            ("::1", "http://[::1]:11434"),
            ("[::]:9", "http://[::1]:9"),
            ("https://box/ollama/v1", "https://box/ollama"),
        ] {
            assert_eq!(ollama_url(written), url);
        }
    }

    #[test]
    fn each_preset_is_well_known_at_its_own_address() {
        for service in SERVICES.iter().filter(|service| !service.hosts.is_empty()) {
            let url = reqwest::Url::parse(service.url.unwrap()).unwrap();
            assert_eq!(Service::at(url.host_str().unwrap()).unwrap().name, service.name);
            assert!(url.scheme() == "https" && service.needs_key() && !service.models.is_empty());
        }
    }
}
