//! Offers the rows of the operation table that are marked `tool` as MCP tools. Each call runs as the request's own caller.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use foldback_model::accounts::GetMe;
use foldback_model::{ApiError, ApiResult, JsonObject};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use crate::{Audience, Call, Operation, decode, operations};

const INSTRUCTIONS: &str = "Foldback calls a task an issue, and takes its identifier (ACM-7) wherever it takes an id. \
    Start with get_heartbeat_context. Work that you cannot read is reported as not found.";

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

impl Tools {
    async fn run(&self, operation: &Operation, mut fields: JsonObject) -> ApiResult<String> {
        let Self(call) = self;
        if operation.field("companyId").is_some()
            && let Some(company_id) = call.caller()?.sole_company()
        {
            fields.entry("companyId").or_insert(json!(company_id));
        }
        let fields = decode::storable(fields)?;
        let reply = operation
            .run(call.clone(), fields, Request::default())
            .await?;
        let bytes = to_bytes(reply.into_body(), usize::MAX).await;
        let bytes = bytes.map_err(ApiError::internal)?;
        String::from_utf8(bytes.into()).map_err(ApiError::internal)
    }
}

fn describe(operation: &Operation) -> Tool {
    let route = &operation.route;
    let mut schema = operation.input.as_object().cloned().unwrap_or_default();
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != "companyId");
    }
    let hints = ToolAnnotations::new().read_only(route.method.is_safe());
    Tool::new(route.name, route.doc.trim(), schema).with_annotations(hints)
}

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
        let tools = tools().map(describe).collect();
        Ok(ListToolsResult::with_all_items(tools))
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
        let result = match self.run(operation, arguments).await {
            Ok(reply) => CallToolResult::success(vec![ContentBlock::text(reply)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(json!(error).to_string())]),
        };
        Ok(result.into())
    }
}
