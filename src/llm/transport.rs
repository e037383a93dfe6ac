//! async-openai, set up so that statuses, error bodies and odd streams all reach us.

use std::time::Duration;

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use futures_util::{Stream, StreamExt, stream};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Response, Url, redirect};
use secrecy::SecretString;
use serde_json::{Map, Value};

use super::failure::Failure;
use super::framing::Reframer;
use crate::config::Endpoint;
use crate::error::{Error, Result};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// Long, because a local model can take minutes to load and to read a prompt.
const SILENCE_LIMIT: Duration = Duration::from_secs(600);
const MAX_ERROR_BODY: usize = 64 << 10;

pub struct Transport {
    api: async_openai::Client<Target>,
}

/// Replaces async-openai's own config, which reads OpenAI's variables for every provider.
struct Target {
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
        url.set_path(&format!("{}{path}", base.strip_suffix(path).unwrap_or(base)));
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
        let http = http_client(endpoint).map_err(|error| {
            Error::failed(format!("cannot set up the connection: {}", root_cause(&error)))
                .hint("Install the system's CA certificates, and check any proxy variables.")
        })?;
        let target = Target {
            base_url: endpoint.base_url.clone(),
            headers: headers(endpoint, key)?,
            unused_key: SecretString::default(),
        };
        let client = async_openai::Client::build(http.clone(), target);
        let service = tower::service_fn(move |request| exchange(http.clone(), request));
        Ok(Self { api: client.with_http_service(service) })
    }

    /// Sends a request. A reply that is not streamed comes as a single chunk.
    pub async fn open(
        &self,
        body: &Map<String, Value>,
    ) -> Result<impl Stream<Item = Result<Value, Failure>> + Unpin + use<>, Failure> {
        let chunks = self.api.chat().create_stream_byot::<_, Value>(body).await.map_err(failure)?;
        Ok(chunks.map(|chunk| chunk.map_err(failure)))
    }
}

fn http_client(endpoint: &Endpoint) -> reqwest::Result<reqwest::Client> {
    #[allow(
        deprecated,
        reason = "it only lacks post-quantum key exchange, and is far smaller than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // Keys also travel in headers of the user's choice, which reqwest would carry to another host.
    let origin = endpoint.base_url.origin();
    let same_origin_only = redirect::Policy::custom(move |attempt| {
        let stays = attempt.url().origin() == origin && attempt.previous().len() < 5;
        if stays { attempt.follow() } else { attempt.stop() }
    });
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("xchat/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_LIMIT)
        .read_timeout(SILENCE_LIMIT)
        // Nothing tends idle connections between requests, so one could be dead by the next.
        .pool_idle_timeout(Duration::from_secs(2))
        .redirect(same_origin_only);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    if endpoint.base_url.scheme() == "http" {
        // Loading the system's certificates would take longer than the rest of a request.
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}

fn headers(endpoint: &Endpoint, key: Option<&str>) -> Result<HeaderMap> {
    let key_header = key.map(|key| match endpoint.host().ends_with(".azure.com") {
        true => ("api-key".to_owned(), key.trim().to_owned()),
        false => (AUTHORIZATION.to_string(), format!("Bearer {}", key.trim())),
    });
    let mut headers = HeaderMap::new();
    for (name, value) in key_header.iter().chain(&endpoint.headers) {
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
    let mut response = http.execute(request.build().await?).await?;
    if response.status().is_success() {
        return Ok(reframed(response));
    }
    let status = Some(response.status().as_u16());
    let seconds =
        response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let mut body = Vec::new();
    while let Some(chunk) =
        response.chunk().await.ok().flatten().filter(|_| body.len() < MAX_ERROR_BODY)
    {
        body.extend_from_slice(&chunk);
    }
    let body = String::from_utf8_lossy(&body).into_owned();
    Err(OpenAIError::Boxed(Box::new(Failure::Refused { status, body, retry_after })))
}

fn reframed(response: Response) -> Response {
    let events = stream::unfold(Some((response, Reframer::default())), |state| async {
        let (mut response, mut reframer) = state?;
        Some(match response.chunk().await {
            Ok(Some(bytes)) => (reframer.push(&bytes), Some((response, reframer))),
            // Whether the reply was whole shows in its events, however the connection ended.
            Ok(None) | Err(_) => (reframer.finish(), None),
        })
    });
    http::Response::new(reqwest::Body::wrap_stream(events.map(Ok::<_, std::io::Error>))).into()
}

fn failure(error: OpenAIError) -> Failure {
    match error {
        OpenAIError::Boxed(boxed) => match boxed.downcast() {
            Ok(failure) => *failure,
            Err(other) => Failure::Unreachable(other.to_string()),
        },
        OpenAIError::Reqwest(error) if error.is_timeout() && !error.is_connect() => {
            Failure::TimedOut
        }
        OpenAIError::Reqwest(error) => Failure::Unreachable(root_cause(&error.without_url())),
        _ => Failure::CutOff,
    }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    root.downcast_ref().map_or_else(|| root.to_string(), crate::error::cause)
}
