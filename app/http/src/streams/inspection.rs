//! The route that takes an inspection permit in place of a credential.

use std::time::Duration;

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header;
use axum::response::Response;
use foldback_model::{ApiError, ApiResult, ErrorCode, JsonObject, decode};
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

pub(super) async fn read(call: Call, _: NoParameters, request: Request) -> ApiResult<Response> {
    let refuse = |why: &str| ErrorCode::Forbidden.because(why);
    let permits = call
        .permits()
        .ok_or_else(|| refuse("Inspection is not enabled on this server"))?;
    let (request, body) = request.into_parts();
    if [header::COOKIE, header::AUTHORIZATION]
        .iter()
        .any(|name| request.headers.contains_key(name))
    {
        return Err(refuse(
            "An inspection permit cannot be used with a cookie or a key",
        ));
    }
    let permit = request
        .headers
        .get(PERMIT_HEADER)
        .and_then(|value| value.to_str().ok())
        .filter(|permit| permit.len() <= MAX_PERMIT_CHARS);
    let permit = permit.ok_or_else(|| {
        refuse(&format!(
            "Send a permit of at most {MAX_PERMIT_CHARS} characters in {PERMIT_HEADER}"
        ))
    })?;
    let body = timeout(BODY_TIMEOUT, to_bytes(body, MAX_PERMIT_CHARS))
        .await
        .ok()
        .and_then(Result::ok);
    let body = body.ok_or_else(|| {
        refuse(&format!(
            "Send a body of at most {MAX_PERMIT_CHARS} bytes, within ten seconds"
        ))
    })?;
    let query: JsonObject =
        serde_json::from_slice(&body).map_err(|_| refuse("The body must be the permit's query"))?;
    permits
        .redeem(permit, &query)
        .await
        .map_err(|why| refuse(&why))?;
    let query = decode("", query).map_err(|error| ApiError {
        code: ErrorCode::BadQuery,
        ..error
    })?;
    Ok(json(
        200,
        foldback_service::inspect(&call.visitor().service, query)
            .await?
            .to_string(),
    ))
}
