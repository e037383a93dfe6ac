//! `xchat mcp`: the protocol on stdin and stdout, in front of the [`tools`].

mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::arguments::Options;
use super::load;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::{Observer, Silent};
use crate::model::Waiter;
use crate::terminal::{self, Ui};

const LARGEST_MESSAGE: usize = 1 << 20;

struct Server(Config);

pub fn run(options: &Options, ui: &Ui) -> Result<()> {
    let server = Server(load::config(options, ui)?);
    if terminal::is_interactive() {
        ui.notice(
            "This speaks MCP on stdin and stdout, for a coding agent to start. Ctrl-C ends it.",
        );
    }
    let served = async {
        let (from, to) = rmcp::transport::stdio();
        let streams = AsyncRwTransport::new_server(from, to).with_max_line_length(LARGEST_MESSAGE);
        let session = server.serve(streams).await.map_err(|error| error.to_string())?;
        session.waiting().await.map(drop).map_err(|error| error.to_string())
    };
    Waiter::new()?.wait(served, &Silent)?.map_err(|cause| {
        Error::failed(format!("no MCP client is speaking: {cause}"))
            .hint("`xchat mcp --help` shows how one starts this.")
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("xchat", env!("CARGO_PKG_VERSION")))
            .with_instructions("What the user has run in their terminal, and what a command would do. Nothing here runs a command.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(tools::Tool::described).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::ALL.iter().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)
        })?;
        let (config, arguments) = (self.0.clone(), request.arguments.unwrap_or_default().into());
        let answered =
            tokio::task::spawn_blocking(move || match tool.answer(&arguments, &config) {
                Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
                Err(error) => {
                    CallToolResult::error(vec![ContentBlock::text(config.mask(&error.to_string()))])
                }
            });
        answered
            .await
            .map(Into::into)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}
