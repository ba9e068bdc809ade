//! The route that fires a routine. A signature covers the body's bytes, so they are passed on as they came.

use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::Response;
use foldback_model::{ApiResult, Done, ErrorCode, json_bytes};
use foldback_service::routines::{Proof, WebhookRequest, receive_webhook};
use tokio::time::timeout;

use crate::Call;
use crate::router::json;

const MAX_BODY_BYTES: usize = 1 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct WebhookPath {
    public_id: String,
}

pub(super) async fn fire(call: Call, path: WebhookPath, request: Request) -> ApiResult<Response> {
    let (request, body) = request.into_parts();
    let header = |name| text_of(&request.headers, name);
    let content_type = header("content-type").unwrap_or_default();
    let event = header("x-github-event").unwrap_or_default();
    let webhook = WebhookRequest {
        public_id: path.public_id,
        proof: Proof {
            authorization: header("authorization"),
            signature: header("x-paperclip-signature"),
            timestamp: header("x-paperclip-timestamp"),
            github_signature: header("x-hub-signature-256"),
        },
        delivery_id: header("idempotency-key").or_else(|| header("x-github-delivery")),
        is_ping: event.eq_ignore_ascii_case("ping"),
        is_json: content_type.to_ascii_lowercase().contains("json"),
        body: read(body).await?,
    };
    let visitor = call.visitor();
    let receiving = Box::pin(receive_webhook(visitor, webhook));
    match visitor.service.in_time(receiving).await? {
        Some(receipt) => Ok(json(202, json_bytes(&receipt)?)),
        None => Ok(json(200, json_bytes(&Done::OK)?)),
    }
}

/// A blank header counts as absent.
fn text_of(headers: &HeaderMap, name: &str) -> Option<String> {
    let text = String::from_utf8_lossy(headers.get(name)?.as_bytes());
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

async fn read(body: Body) -> ApiResult<Bytes> {
    let Ok(read) = timeout(BODY_TIMEOUT, to_bytes(body, MAX_BODY_BYTES)).await else {
        let problem = "The body did not arrive within ten seconds";
        return Err(ErrorCode::InvalidInput.because(problem));
    };
    read.map_err(|_| ErrorCode::TooLarge.because("A webhook's body is at most 1 MiB"))
}
