//! The model gateway: a run's way to its model. It adds the provider's key, which the run never has, and meters each call.
//!
//! A request is matched to a `route`, cut down to what may be sent by `screening`, and carried out by `call`. That asks
//! `domains/metering` for admission, sends it `upstream`, and reads the `usage` from the answer's `frames` as they pass.

mod call;
mod content;
mod exchange;
mod frames;
mod masking;
mod protocol;
mod refusal;
mod route;
mod screening;
mod tools;
mod trouble;
mod upstream;
mod usage;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::Response;
use axum::routing::any;
use foldback_model::ApiError;
use foldback_model::runs::Reach;
use foldback_service::connections::Connection;
use foldback_service::metering::Meter;
use foldback_service::runs::queue::Claimed;
use sha2::{Digest, Sha256};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::spawn_blocking;
use url::form_urlencoded;

use self::call::Call;
use self::refusal::Refusal;
use self::route::Route;
use self::trouble::Trouble;
use self::upstream::Upstream;

/// Anthropic's own limit.
const MAX_REQUEST_BYTES: usize = 32 << 20;
/// A run's further calls wait, unread.
const MAX_CALLS_AT_ONCE: usize = 8;
/// A larger request is screened on another thread. A smaller one is not worth the two switches between threads.
const MAX_QUICK_BYTES: usize = 128 << 10;

struct Gateway {
    run: Arc<Claimed>,
    meter: Meter,
    upstream: Upstream,
    trouble: Trouble,
    places: Arc<Semaphore>,
    /// The tokens that were in the provider's cache after the last call that it counted.
    cached: AtomicU32,
}

/// Serves one run, which gives its token wherever the provider would take a key.
pub fn router(run: Arc<Claimed>, connection: Connection) -> Router {
    let gateway = Gateway {
        meter: Meter::new(run.clone(), &connection),
        trouble: Trouble::new(run.clone(), &connection.name),
        upstream: Upstream::new(connection),
        places: Arc::new(Semaphore::new(MAX_CALLS_AT_ONCE)),
        cached: AtomicU32::new(0),
        run,
    };
    Router::new()
        .route("/{*path}", any(serve))
        .with_state(Arc::new(gateway))
}

async fn serve(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let provider = gateway.upstream.provider();
    let answer = answer(gateway, request).await;
    answer.unwrap_or_else(|refusal| refusal.into_response(provider))
}

async fn answer(gateway: Arc<Gateway>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    if !has_token(&head, &gateway.run.token) {
        let problem = "Give this run's token as the API key";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, problem));
    }
    let route = Route::of(gateway.upstream.provider(), &head.method, &head.uri)?;
    if head.headers.contains_key(header::CONTENT_ENCODING) {
        let problem = "The gateway takes no compressed requests";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, problem));
    }

    let place = gateway.places.clone().acquire_owned().await;
    let place = place.map_err(ApiError::internal)?;
    let body = to_bytes(body, MAX_REQUEST_BYTES).await.map_err(|_| {
        let problem = format!("A request may have {} MiB", MAX_REQUEST_BYTES >> 20);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, problem)
    })?;
    let may_browse = gateway.run.reach != Reach::PrivateWork;
    let is_quick = body.len() <= MAX_QUICK_BYTES;
    // It keeps the place, because the other thread goes on if the engine hangs up.
    let screen = move || (screening::screen(route, &body, may_browse), place);
    let (screened, place) = if is_quick {
        screen()
    } else {
        spawn_blocking(screen).await.map_err(ApiError::internal)?
    };
    let request = match screened {
        Ok(request) => request,
        Err(problem) => {
            let warning = format!("The gateway refused a model call. {problem}.");
            gateway.trouble.warn(&warning).await;
            return Err(Refusal::new(StatusCode::BAD_REQUEST, problem));
        }
    };

    // In a task of its own, because this future is dropped if the engine hangs up, and the call must still be counted.
    let (reply, replied) = oneshot::channel();
    let call = Call {
        gateway,
        request,
        headers: head.headers,
        was_sent: Arc::default(),
    };
    tokio::spawn(async move {
        call.carry_out(reply).await;
        drop(place);
    });
    replied.await.map_err(ApiError::internal)?
}

/// Compares digests, so that the time it takes says nothing of the token.
fn has_token(head: &Parts, token: &str) -> bool {
    let expected = Sha256::digest(token);
    let is_token = |given: &str| Sha256::digest(given.trim()) == expected;

    let text_of = |name: &str| head.headers.get(name)?.to_str().ok();
    let credentials = text_of("authorization").and_then(|value| value.split_once(' '));
    let bearer = credentials.map(|(_scheme, given)| given);
    let in_headers = [bearer, text_of("x-api-key"), text_of("x-goog-api-key")];

    let query = head.uri.query().unwrap_or_default();
    let mut parameters = form_urlencoded::parse(query.as_bytes());
    in_headers.into_iter().flatten().any(is_token)
        || parameters.any(|(name, given)| name == "key" && is_token(&given))
}
