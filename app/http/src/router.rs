//! Mounts every operation on its REST route and on `/rpc`, behind one handler.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, any, get, on, post};
use foldback_model::{ApiError, ApiResult, ErrorCode};

use super::{
    Call, Gate, Operation, Route, Site, Transport, decode, documents, operations, streams,
};
use crate::credential::Presented;

/// Marks a request that comes from inside a run, and holds that run's token. With anyone else's key, or on a route
/// that takes none, a contained run could write where its own token cannot.
#[derive(Clone)]
pub struct OnlyKey(pub Arc<str>);

fn check_only_key(route: &Route, request: &Parts) -> ApiResult<()> {
    let Some(OnlyKey(only)) = request.extensions.get() else {
        return Ok(());
    };
    let is_own_key = matches!(Presented::by(request), Presented::Key(key) if *key == **only);
    if (is_own_key && route.gate == Gate::Member) || route.name == "get_health" {
        return Ok(());
    }
    let problem =
        "From inside a run, only its own token works. Send $PAPERCLIP_API_KEY as a bearer token.";
    Err(ErrorCode::Unauthenticated.because(problem))
}

pub fn router(site: Site) -> Router {
    let mut router = Router::new();
    for document in documents() {
        let headers = [(header::CONTENT_TYPE, document.content_type)];
        let send = move || async move { (headers, document.body.as_str()) };
        router = router.route(document.path, get(send));
    }
    for operation in operations().iter().chain(streams()) {
        let handler = move |State(site): State<Site>, request: Request| async move {
            handle(operation, site, request)
                .await
                .unwrap_or_else(|error| error_response(&error))
        };
        let method =
            MethodFilter::try_from(operation.route.method.clone()).unwrap_or(MethodFilter::POST);
        router = router.route(operation.route.path, on(method, handler));
        if operation.transport == Transport::Json {
            router = router.route(&operation.rpc_path(), post(handler));
        }
    }
    let unknown = any(async || error_response(&ApiError::not_found("Route")));
    router
        .method_not_allowed_fallback(async || {
            error_response(&ErrorCode::MethodNotAllowed.because("Method not allowed"))
        })
        .route("/api/{*rest}", unknown.clone())
        .route("/rpc/{*rest}", unknown)
        .with_state(site)
}

async fn handle(operation: &Operation, site: Site, request: Request) -> ApiResult<Response> {
    let route = &operation.route;
    let is_json = operation.transport == Transport::Json;
    let (mut request, mut body) = request.into_parts();
    check_only_key(route, &request)?;
    let call = Call::new(&site, &request);

    // The caller is checked before the input is read, so that a stranger learns nothing and costs little.
    let turn = call.turn(route.request_kind()).await?;
    site.service.in_time(call.admit(route.gate)).await?;
    // A transfer goes at its client's pace, and a heavy request has a line of its own.
    if !is_json || route.flags.heavy.is_some() {
        drop(turn);
    }
    // A webhook heeds no cookie and sets none, so it does not matter which site sent it.
    if operation.transport != Transport::Webhook {
        call.check_origin(&site, &request, route.gate)?;
    }

    let json_body = if is_json {
        std::mem::take(&mut body)
    } else {
        Body::empty()
    };
    let mut fields = decode::fields(operation, &mut request, json_body).await?;
    if route.gate == Gate::Plugin {
        let company_id = call.plugin()?.company_id().to_string();
        fields.entry("companyId").or_insert(company_id.into());
    }

    let uri = request.uri.clone();
    let request = Request::from_parts(request, body);
    let mut response = operation.run(call.clone(), fields, request).await?;
    if response.status() == StatusCode::NO_CONTENT {
        // A server function always has a reply.
        if uri.path() == operation.rpc_path() {
            *response.status_mut() = StatusCode::OK;
        } else {
            *response.body_mut() = Body::empty();
        }
    }
    if let Some(cursor) = call.next_cursor() {
        set_header(&mut response, header::LINK, &next_link(&uri, cursor))?;
    }
    if let Some(cookie) = call.cookie() {
        set_header(&mut response, header::SET_COOKIE, cookie)?;
    }
    Ok(response)
}

pub(super) fn set_header(response: &mut Response, name: HeaderName, value: &str) -> ApiResult<()> {
    let value = HeaderValue::try_from(value).map_err(ApiError::internal)?;
    response.headers_mut().insert(name, value);
    Ok(())
}

fn next_link(uri: &Uri, cursor: &str) -> String {
    let kept = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
        .filter(|(name, _)| name != "cursor" && name != "offset");
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(kept)
        .append_pair("cursor", cursor)
        .finish();
    format!("<{}?{query}>; rel=\"next\"", uri.path())
}

pub fn error_response(error: &ApiError) -> Response {
    let mut response = json(error.status(), serde_json::json!(error).to_string());
    if let Some(details) = &error.details
        && let Some(seconds) = details["retryAfterSeconds"].as_u64()
    {
        let headers = response.headers_mut();
        headers.insert(header::RETRY_AFTER, seconds.into());
    }
    response
}

pub(super) fn json(status: u16, body: impl Into<Body>) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    let headers = headers.map(|(name, value)| (name, HeaderValue::from_static(value)));
    (status, headers, body.into()).into_response()
}
