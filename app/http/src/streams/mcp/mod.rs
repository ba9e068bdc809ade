//! Offers the rows of the operation table that are marked `tool` as MCP tools. Each call runs as the request's own caller.
//!
//! A tool has its operation's rules. This folder only adapts what goes in and what comes out to a model.

mod arguments;
mod cutting;
mod results;
mod schemas;
mod trimming;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use foldback_model::ApiResult;
use foldback_model::accounts::GetMe;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::{Audience, Call, Operation, decode, operations};

const INSTRUCTIONS: &str = "Foldback calls a task an issue, and takes its identifier (ACM-7) wherever it takes a task's id. \
    who_am_i names you and your task, and get_heartbeat_context reads a task. \
    A list with a nextCursor has another page. A result with `cut` says how to get what it left out. \
    Work that you cannot read is reported as not found.";

pub fn tools() -> impl Iterator<Item = &'static Operation> {
    let all = operations().iter();
    all.filter(|operation| operation.route.flags.audience == Audience::Tool)
}

/// Keeps no session, so any server can answer any request.
pub(super) async fn serve(call: Call, _: GetMe, request: Request) -> ApiResult<Response> {
    // The Host check guards servers without sign-in; this request has shown a credential.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let config = config.with_max_request_body_bytes(decode::MAX_BODY_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(Tools(call.clone())),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let mut response = service.handle(request).await.map(Body::new);
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

struct Tools(Call);

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("foldback", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let Self(call) = self;
        let knows_company = call
            .caller()
            .is_ok_and(|caller| caller.sole_company().is_some());
        let described = tools().map(|operation| schemas::describe(operation, knows_company));
        Ok(ListToolsResult::with_all_items(described.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let operation = tools().find(|operation| operation.route.name == request.name);
        let operation = operation
            .ok_or_else(|| ErrorData::invalid_params("There is no tool of this name", None))?;
        let arguments = request.arguments.unwrap_or_default();
        let result = match results::of(&self.0, operation, arguments).await {
            Ok(content) => CallToolResult::success(content),
            Err(error) => CallToolResult::error(results::of_error(&error)),
        };
        Ok(result.into())
    }
}
