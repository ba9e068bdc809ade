//! What the server tells its operator: the log, request ids and Prometheus metrics. None holds what a request says.

use std::io::IsTerminal;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use foldback_service::Service;
use metrics::{gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::Instrument;
use tracing_subscriber::EnvFilter;
use uuid::Uuid;

use crate::addresses;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const BUCKET_SECONDS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

pub fn start_log(format: LogFormat) {
    let filter = EnvFilter::try_from_env("FOLDBACK_LOG")
        .unwrap_or_else(|_| "warn,foldback=info,sqlx=error".into());
    // This library's messages quote what an engine said, so no setting turns them on.
    let filter = "agent_client_protocol=off"
        .parse()
        .into_iter()
        .fold(filter, EnvFilter::add_directive);
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
}

/// A request is known by its route's pattern, because a path or a query may hold a token or private words.
pub async fn observe(request: Request, next: Next) -> Response {
    let id = Uuid::new_v4();
    let started = Instant::now();
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("page", MatchedPath::as_str)
        .to_owned();
    let method = method_label(request.method());
    let span = tracing::error_span!("request", %id, %method, %route);
    let mut response = next.run(request).instrument(span.clone()).await;
    let status = response.status().as_u16();
    let seconds = started.elapsed().as_secs_f64();
    tracing::debug!(target: "foldback::requests", parent: &span, status, seconds, "answered");
    let labels = [
        ("method", method.to_owned()),
        ("route", route),
        ("status", status.to_string()),
    ];
    histogram!("foldback_request_seconds", &labels).record(seconds);
    if let Ok(id) = HeaderValue::try_from(id.to_string()) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    response
}

/// A client can make up any method, and each new label would take memory for good.
fn method_label(method: &Method) -> &'static str {
    let known = ["GET", "POST", "PATCH", "PUT", "DELETE", "HEAD"];
    let label = known.into_iter().find(|name| *name == method.as_str());
    label.unwrap_or("other")
}

/// On an address of its own, which needs no credential.
pub async fn serve_metrics(address: &str, service: Service) -> anyhow::Result<PrometheusHandle> {
    let listener = addresses::listen(address).await?;
    println!("Metrics are at http://{}/metrics", listener.local_addr()?);
    let recorder = PrometheusBuilder::new()
        .set_buckets(&BUCKET_SECONDS)?
        .install_recorder()?;
    let handle = recorder.clone();
    let render = async move || {
        let (open, idle) = service.connections();
        gauge!("foldback_database_connections").set(open);
        gauge!("foldback_idle_database_connections").set(idle as f64);
        recorder.render()
    };
    let router = Router::new().route("/metrics", get(render));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(handle)
}
