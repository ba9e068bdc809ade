//! The route that takes an inspection permit in place of a credential.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, header};
use axum::response::Response;
use foldback_model::{ApiError, ApiResult, ErrorCode, JsonObject, decode};
use foldback_service::inspection;
use futures::future::BoxFuture;
use tokio::time::timeout;

use crate::Call;
use crate::router::json;

pub const PERMIT_HEADER: &str = "x-paperclip-cloud-inspection";
const MAX_PERMIT_CHARS: usize = 16_384;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);

pub trait Permits: Send + Sync {
    /// Checks that the permit is for this query, and has its issuer consume it. An error says why it is refused.
    fn redeem<'a>(
        &'a self,
        permit: &'a str,
        query: &'a JsonObject,
    ) -> BoxFuture<'a, Result<(), String>>;
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NoParameters {}

fn refuse(why: impl Into<String>) -> ApiError {
    ErrorCode::Forbidden.because(why.into())
}

pub(super) async fn read(call: Call, _: NoParameters, request: Request) -> ApiResult<Response> {
    let Some(permits) = call.permits() else {
        return Err(refuse("Inspection is not enabled on this server"));
    };
    let (request, body) = request.into_parts();
    let permit = permit_in(&request.headers)?;
    let query = query_in(body).await?;
    permits.redeem(permit, &query).await.map_err(refuse)?;

    let query = decode("", query).map_err(|error| ApiError {
        code: ErrorCode::BadQuery,
        ..error
    })?;
    let reply = inspection::inspect(&call.visitor().service, query).await?;
    Ok(json(200, reply.to_string()))
}

fn permit_in(headers: &HeaderMap) -> ApiResult<&str> {
    if headers.contains_key(header::COOKIE) || headers.contains_key(header::AUTHORIZATION) {
        return Err(refuse(
            "An inspection permit cannot be used with a cookie or a key",
        ));
    }
    match headers.get(PERMIT_HEADER).map(|value| value.to_str()) {
        Some(Ok(permit)) if permit.len() <= MAX_PERMIT_CHARS => Ok(permit),
        _ => Err(refuse(format!(
            "Send a permit of at most {MAX_PERMIT_CHARS} characters in {PERMIT_HEADER}"
        ))),
    }
}

async fn query_in(body: Body) -> ApiResult<JsonObject> {
    let Ok(Ok(bytes)) = timeout(BODY_TIMEOUT, to_bytes(body, MAX_PERMIT_CHARS)).await else {
        let problem =
            format!("Send a body of at most {MAX_PERMIT_CHARS} bytes, within ten seconds");
        return Err(refuse(problem));
    };
    serde_json::from_slice(&bytes).map_err(|_| refuse("The body must be the permit's query"))
}
