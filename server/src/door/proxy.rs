//! The HTTP proxy through which a contained run reaches other hosts, as far as it may.

use std::collections::HashSet;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use foldback_model::first_chars;
use foldback_model::runs::RunEventKind;
use foldback_service::runs::Claimed;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Seat;
use crate::outbound::{self, Unconnected};
use crate::supervisor::RELAY_PORT;

const MAX_NOTED_HOSTS: usize = 50;
/// The longest name that DNS has, and a port.
const MAX_HOST_CHARS: usize = 260;

pub(super) struct Proxy {
    run: Arc<Claimed>,
    closed: CancellationToken,
    refused: Mutex<HashSet<String>>,
}

/// A proxy is asked for a whole URL. Some clients send the door's own that way, whatever `NO_PROXY` says.
pub(super) fn is_for_another_host(uri: &Uri) -> bool {
    let is_door = uri.scheme().is_some()
        && uri.host() == Some("127.0.0.1")
        && uri.port_u16() == Some(RELAY_PORT);
    uri.authority().is_some() && !is_door
}

impl Proxy {
    pub fn new(run: Arc<Claimed>, closed: CancellationToken) -> Self {
        Self {
            run,
            closed,
            refused: Mutex::default(),
        }
    }

    /// Ends its connections, and makes no more.
    pub fn close(&self) {
        self.closed.cancel();
    }

    pub async fn answer(&self, request: Request, seat: Seat) -> Response {
        let Some(url) = destination(&request) else {
            let problem =
                "This proxy takes CONNECT with a host and a port, or a request for an http URL";
            return refusal(StatusCode::BAD_REQUEST, problem);
        };
        let Some(connected) = self.closed.run_until_cancelled(self.connect(&url)).await else {
            return refusal(StatusCode::FORBIDDEN, "This run has ended");
        };
        match connected {
            Ok(stream) if request.method() == Method::CONNECT => self.tunnel(request, stream, seat),
            Ok(stream) => match self.forward(request, &url, stream).await {
                Ok(response) => response,
                Err(error) => refusal(StatusCode::BAD_GATEWAY, &error.to_string()),
            },
            Err(Unconnected::Failed(why)) => refusal(StatusCode::BAD_GATEWAY, &why),
            Err(Unconnected::Refused(why)) => {
                self.note_refusal(&url, &why).await;
                refusal(StatusCode::FORBIDDEN, &why)
            }
        }
    }

    async fn connect(&self, url: &Url) -> Result<TcpStream, Unconnected> {
        let may_be_private = self.run.may_connect(url).map_err(Unconnected::Refused)?;
        outbound::connect(url, may_be_private).await
    }

    fn tunnel(&self, request: Request, mut stream: TcpStream, seat: Seat) -> Response {
        self.spawn(async move {
            if let Ok(upgraded) = hyper::upgrade::on(request).await {
                let _ = copy_bidirectional(&mut TokioIo::new(upgraded), &mut stream).await;
            }
            drop(seat);
        });
        StatusCode::OK.into_response()
    }

    async fn forward(
        &self,
        mut request: Request,
        url: &Url,
        stream: TcpStream,
    ) -> anyhow::Result<Response> {
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        self.spawn(async move { drop(connection.await) });
        let path = request.uri().path_and_query();
        *request.uri_mut() = path.map_or("/", |path| path.as_str()).parse()?;
        // Another name there could reach another site on the same address.
        let host = HeaderValue::try_from(url.authority())?;
        let headers = request.headers_mut();
        headers.insert(header::HOST, host);
        headers.remove(header::PROXY_AUTHORIZATION);
        headers.remove("proxy-connection");
        let response = sender.send_request(request).await?;
        Ok(response.map(Body::new))
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(work));
    }

    /// Once for each host.
    async fn note_refusal(&self, url: &Url, why: &str) {
        let host = first_chars(url.authority(), MAX_HOST_CHARS);
        let mut refused = self.refused.lock().await;
        if refused.len() >= MAX_NOTED_HOSTS || !refused.insert(host.into()) {
            return;
        }
        let message = format!("Refused a connection to {host}. {why}");
        let details = json!({ "host": host });
        let _ = self
            .run
            .note(RunEventKind::HostRefused, &message, details)
            .await;
    }
}

/// The origin that a request is for. A tunnel counts as HTTPS.
fn destination(request: &Request) -> Option<Url> {
    let uri = request.uri();
    let host = uri.host()?;
    let origin = if request.method() == Method::CONNECT {
        format!("https://{host}:{}", uri.port_u16()?)
    } else if uri.scheme_str() == Some("http") {
        format!("http://{host}:{}", uri.port_u16().unwrap_or(80))
    } else {
        return None;
    };
    origin.parse().ok()
}

fn refusal(status: StatusCode, why: &str) -> Response {
    (status, format!("Foldback's proxy: {why}\n")).into_response()
}
