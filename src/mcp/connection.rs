//! One server, over its standard streams or HTTP. An error is a cause that goes on from the server's name.

use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientConfig, Implementation, ProtocolVersion, Tool,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::{RoleClient, ServiceError};
use tokio::time::timeout;

use super::process::Process;
use crate::config::{McpServer, Secrets, is_loopback, parse_url};
use crate::model::{http_client, root_cause};

const LARGEST_MESSAGE: usize = 16 << 20;
const MOST_PAGES: usize = 200;

type Session = RunningService<RoleClient, ClientConfig>;

pub struct Connection {
    session: Session,
    process: Option<Process>,
}

impl Connection {
    pub async fn open(
        server: &McpServer,
        limit: Duration,
        secrets: &Secrets,
    ) -> Result<(Self, Vec<Tool>), String> {
        if let Some(name) = server.values().find_map(|value| value.unset.as_ref()) {
            return Err(format!("uses ${{{name}}}, which is not set"));
        }
        let mut process = None;
        let opened =
            async {
                // An older server may never answer the newer greeting, while a newer one refuses the older at once.
                let session =
                    match greet(server, ClientLifecycleMode::Initialize, secrets, &mut process)
                        .await?
                    {
                        Err(refusal)
                            if server.url.is_some()
                                || matches!(refusal, ClientInitializeError::JsonRpcError(_)) =>
                        {
                            let newer = ClientLifecycleMode::Discover {
                                preferred_versions: vec![ProtocolVersion::LATEST],
                            };
                            greet(server, newer, secrets, &mut process).await?.map_err(|_| refusal)
                        }
                        session => session,
                    };
                let session =
                    session.map_err(|error| format!("did not start: {}", why_not(&error)))?;
                let tools = session.list_all_tools_with_max_pages(MOST_PAGES).await;
                Ok((session, tools.map_err(|error| format!("lists no tools: {error}"))?.items))
            };
        match timeout(limit, opened).await.unwrap_or_else(|_| Err(is_silent(limit))) {
            Ok((session, tools)) => Ok((Self { session, process }, tools)),
            Err(cause) => Err(with_last_words(cause, process.as_ref()).await),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.session.is_transport_closed()
    }

    pub async fn call(
        &self,
        request: CallToolRequestParams,
        limit: Duration,
    ) -> Result<CallToolResult, String> {
        match timeout(limit, self.session.call_tool(request)).await.map_err(|_| is_silent(limit))? {
            Ok(result) => Ok(result),
            Err(ServiceError::McpError(error)) => {
                Err(format!("refuses the call: {}", error.message))
            }
            Err(error) => {
                Err(with_last_words(format!("has failed: {error}"), self.process.as_ref()).await)
            }
        }
    }
}

fn why_not(error: &ClientInitializeError) -> String {
    match error {
        // Its own text names the transport's Rust type.
        ClientInitializeError::TransportError { error, .. } => {
            match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
                Some(StreamableHttpError::AuthRequired(_)) => "it wants a token (401)".into(),
                Some(StreamableHttpError::Client(error)) => root_cause(error),
                _ => root_cause(&*error.error),
            }
        }
        _ => root_cause(error),
    }
}

fn is_silent(limit: Duration) -> String {
    format!("has not answered in {limit:?}")
}

async fn with_last_words(cause: String, process: Option<&Process>) -> String {
    match process {
        Some(process) => process
            .last_words()
            .await
            .map_or(cause.clone(), |said| format!("{cause}. It said: {said}")),
        None => cause,
    }
}

async fn greet(
    server: &McpServer,
    lifecycle: ClientLifecycleMode,
    secrets: &Secrets,
    process: &mut Option<Process>,
) -> Result<Result<Session, ClientInitializeError>, String> {
    let client = ClientConfig::new(
        Default::default(),
        Implementation::new("xchat", env!("CARGO_PKG_VERSION")),
    );
    let Some(url) = &server.url else {
        let (started, from, to) = Process::start(server, secrets).map_err(|error| {
            format!("cannot run `{}`: {}", server.command[0].text, crate::error::cause(&error))
        })?;
        *process = Some(started);
        let streams = AsyncRwTransport::new_client(from, to).with_max_line_length(LARGEST_MESSAGE);
        return Ok(client.serve_with_lifecycle(streams, lifecycle).await);
    };
    let url = parse_url(&url.text).map_err(|_| "has a url that is no http or https address")?;
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    (config.max_sse_event_size, config.max_json_response_size) = (LARGEST_MESSAGE, LARGEST_MESSAGE);
    for (name, value) in &server.headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_str(&value.text).ok());
        config
            .custom_headers
            .extend([header.ok_or(format!("has a header `{name}` that cannot be sent"))?]);
    }
    // A redirect would take the headers elsewhere.
    let http = http_client().redirect(reqwest::redirect::Policy::none());
    let http = if is_loopback(&url) { http.no_proxy() } else { http };
    let http =
        http.build().map_err(|error| format!("cannot be reached: {}", root_cause(&error)))?;
    Ok(client
        .serve_with_lifecycle(StreamableHttpClientTransport::with_client(http, config), lifecycle)
        .await)
}
