//! async-openai, set up so that statuses, error bodies and odd streams all reach us.

use std::path::PathBuf;
use std::time::Duration;

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use async_openai::types::stream::StreamResponse;
use futures_util::{StreamExt, stream};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Response, Url, redirect};
use secrecy::SecretString;
use serde_json::Value;

use super::failure::Failure;
use super::framing::{Mender, Reframer};
use super::refusal::Refusal;
use super::{authorities, engine};
use crate::config::{Endpoint, variable};
use crate::error::{Error, Result};

const STAMP: &str = "x-stamp";
const MAX_ERROR_BODY: usize = 64 << 10;
const MAX_LISTING: usize = 32 << 20;
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

pub struct Transport {
    pub(super) api: async_openai::Client<Target>,
    http: reqwest::Client,
}

/// Replaces async-openai's own config, which reads OpenAI's variables for every provider.
#[derive(Clone)]
pub(super) struct Target {
    base_url: Url,
    headers: HeaderMap,
    unused_key: SecretString,
}

impl Config for Target {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    fn url(&self, path: &str) -> String {
        let mut url = self.base_url.clone();
        let base = self.base_url.path().trim_end_matches('/');
        let base = base.trim_end_matches("/chat/completions").trim_end_matches("/responses");
        // Ollama's own paths stand beside `/v1`.
        let base = if path.starts_with("/api/") { base.trim_end_matches("/v1") } else { base };
        url.set_path(&format!("{base}{path}"));
        url.into()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.base_url.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.unused_key
    }
}

impl Transport {
    pub fn new(endpoint: &Endpoint, key: Option<&str>) -> Result<Self> {
        let socket = endpoint.is_local().then(engine::socket).transpose()?;
        // On Linux, the system's verifier reads this variable itself.
        let usual =
            variable("SSL_CERT_FILE").filter(|_| cfg!(target_os = "macos")).map(PathBuf::from);
        let trust = endpoint
            .ca_file
            .as_deref()
            .or(usual.as_deref())
            .map(authorities::trusting)
            .transpose()?;
        let http = http_client(endpoint, trust, socket).map_err(|error| {
            Error::failed(format!("cannot set up the connection: {}", root_cause(&error)))
                .hint("Install the system's CA certificates, and check any proxy variables.")
        })?;
        let target = Target {
            base_url: endpoint.url_for_model(),
            headers: headers(endpoint, key)?,
            unused_key: SecretString::default(),
        };
        Ok(Self::with(http, target))
    }

    fn with(http: reqwest::Client, target: Target) -> Self {
        let (client, own) = (async_openai::Client::build(http.clone(), target), http.clone());
        let service = tower::service_fn(move |request| exchange(own.clone(), request));
        Self { api: client.with_http_service(service), http }
    }

    /// The model's name can be part of the URL, or of the engine's stamp.
    pub fn follow(&mut self, endpoint: &Endpoint) {
        let mut target = Target { base_url: endpoint.url_for_model(), ..self.api.config().clone() };
        if endpoint.is_local()
            && let Ok(stamp) = engine::stamp(&endpoint.model).parse()
        {
            target.headers.insert(STAMP, stamp);
        }
        *self = Self::with(self.http.clone(), target);
    }

    pub async fn get(&self, path: &str) -> Result<Value, Failure> {
        self.get_after(path, None).await
    }

    /// The page of a list that follows an entry.
    pub async fn get_after(&self, path: &str, entry: Option<&str>) -> Result<Value, Failure> {
        let mut url = Url::parse(&self.api.config().url(path)).map_err(|_| Failure::CutOff)?;
        entry.inspect(|id| _ = url.query_pairs_mut().append_pair("after_id", id));
        let response = self.send(self.http.get(url)).await?;
        let body = read_up_to(response, MAX_LISTING).await;
        let json = serde_json::from_str(&body).unwrap_or_else(|_| super::framing::not_an_api());
        Refusal::in_chunk(&json).map_or(Ok(json), |refusal| Err(Failure::Refused(refusal)))
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Response, Failure> {
        let url = self.api.config().url(path);
        self.send(
            self.http.post(url).header(CONTENT_TYPE, "application/json").body(body.to_string()),
        )
        .await
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Result<Response, Failure> {
        let response = request.headers(self.api.config().headers()).send().await;
        accepted(response.map_err(|error| failure(error.into()))?).await
    }
}

pub struct Chunks {
    events: StreamResponse<Value>,
    mender: Mender,
}

impl Chunks {
    pub(super) fn of(opened: Result<StreamResponse<Value>, OpenAIError>) -> Result<Self, Failure> {
        Ok(Self { events: opened.map_err(failure)?, mender: Mender::default() })
    }

    /// `None` is the end as the service marks it. A connection that ends before is [`Failure::CutOff`].
    pub async fn next(&mut self) -> Option<Result<Value, Failure>> {
        loop {
            let line = match self.events.next().await {
                None => return self.mender.finish().map(Err),
                Some(Ok(chunk)) => Ok(chunk),
                Some(Err(OpenAIError::JSONDeserialize(_, text))) => Err(text),
                Some(Err(error)) => return Some(Err(failure(error))),
            };
            if let Some(chunk) = self.mender.take(line) {
                return Some(chunk);
            }
        }
    }
}

pub fn builder() -> reqwest::ClientBuilder {
    let _ = authorities::cryptography().install_default();
    reqwest::Client::builder().user_agent(concat!("xchat/", env!("CARGO_PKG_VERSION")))
}

fn http_client(
    endpoint: &Endpoint,
    trust: Option<rustls::ClientConfig>,
    socket: Option<PathBuf>,
) -> reqwest::Result<reqwest::Client> {
    // Keys also travel in headers of the user's choice, which reqwest would carry to another host.
    let origin = endpoint.base_url.origin();
    let same_origin_only = redirect::Policy::custom(move |attempt| {
        let stays = attempt.url().origin() == origin && attempt.previous().len() < 5;
        if stays { attempt.follow() } else { attempt.stop() }
    });
    let mut builder = builder()
        .connect_timeout(endpoint.connect_timeout)
        // Nothing tends idle connections between requests, so one could be dead by the next.
        .pool_idle_timeout(Duration::from_secs(2))
        .redirect(same_origin_only);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    if let Some(socket) = socket {
        builder = builder.unix_socket(socket);
    }
    let is_secure = |name| variable(name).is_some_and(|proxy| proxy.starts_with("https:"));
    let uses_tls = endpoint.base_url.scheme() == "https"
        || (!endpoint.is_loopback() && PROXY_VARIABLES.into_iter().any(is_secure));
    match trust {
        Some(trust) => builder.tls_backend_preconfigured(trust),
        None if uses_tls => builder,
        // Loading the system's certificates would take longer than the rest of a request.
        None => builder.tls_certs_only([]),
    }
    .build()
}

fn headers(endpoint: &Endpoint, key: Option<&str>) -> Result<HeaderMap> {
    let usual =
        if endpoint.host().ends_with(".azure.com") { "api-key" } else { AUTHORIZATION.as_str() };
    let carriers = endpoint.preset.and_then(|service| service.carriers).unwrap_or(usual).split(' ');
    let key_headers = carriers.filter_map(|name| {
        let scheme = if name == AUTHORIZATION { "Bearer " } else { "" };
        Some((name.to_owned(), format!("{scheme}{}", key?.trim())))
    });
    let stamp = endpoint.is_local().then(|| (STAMP.to_owned(), engine::stamp(&endpoint.model)));
    let mut headers = HeaderMap::new();
    for (name, value) in
        &key_headers.chain(stamp).chain(endpoint.headers.clone()).collect::<Vec<_>>()
    {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::from_str(value))
        else {
            return Err(Error::failed(format!("the header `{name}` cannot be sent as it is"))
                .hint("Look for a line break or a stray character in the key or the header."));
        };
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

async fn exchange(
    http: reqwest::Client,
    request: HttpRequestFactory,
) -> Result<Response, OpenAIError> {
    let response = accepted(http.execute(request.build().await?).await?).await;
    response.map(reframed).map_err(|failure| OpenAIError::Boxed(Box::new(failure)))
}

async fn accepted(response: Response) -> Result<Response, Failure> {
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Err(Failure::Refused(Refusal::new(
        status,
        &headers,
        read_up_to(response, MAX_ERROR_BODY).await,
    )))
}

pub(super) async fn read_up_to(mut response: Response, limit: usize) -> String {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.ok().flatten().filter(|_| body.len() < limit) {
        body.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

fn reframed(response: Response) -> Response {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let reframer = Reframer::new(kind.unwrap_or_default());
    let events = stream::unfold(Some((response, reframer)), |state| async {
        let (mut response, mut reframer) = state?;
        Some(match response.chunk().await {
            Ok(Some(bytes)) => (reframer.push(&bytes), Some((response, reframer))),
            Ok(None) | Err(_) => (reframer.finish(), None),
        })
    });
    // The library stops at `[DONE]`, so it comes to this only if the connection has ended before that.
    let cut_off = stream::iter([Err(std::io::Error::from(std::io::ErrorKind::UnexpectedEof))]);
    http::Response::new(reqwest::Body::wrap_stream(events.map(Ok).chain(cut_off))).into()
}

fn failure(error: OpenAIError) -> Failure {
    match error {
        OpenAIError::Boxed(boxed) => match boxed.downcast() {
            Ok(failure) => *failure,
            Err(other) => Failure::Unreachable { cause: other.to_string(), was_dropped: false },
        },
        OpenAIError::Reqwest(error) if error.is_timeout() => {
            Failure::Unreachable { cause: "the connection timed out".into(), was_dropped: false }
        }
        OpenAIError::Reqwest(error) => {
            let was_dropped = error.is_request() && !error.is_connect();
            Failure::Unreachable { cause: root_cause(&error.without_url()), was_dropped }
        }
        _ => Failure::CutOff,
    }
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    root.downcast_ref().map_or_else(|| root.to_string(), crate::error::cause)
}
