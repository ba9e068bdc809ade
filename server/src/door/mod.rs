//! A run's door: a listener of its own, which serves the API, the model gateway and the proxy to that run alone.
//!
//! For a contained run it is a Unix socket, which the supervisor relays to a loopback port in a sandbox that has no
//! other network. For any other it is a port on the host's loopback, and has no proxy.

mod listener;
mod proxy;
mod tally;

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use axum::{Extension, Router};
use foldback_http::OnlyKey;
use foldback_service::connections::Connection;
use foldback_service::runs::Claimed;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use listener::Listener;
use proxy::Proxy;
pub use tally::Tally;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::{CancellationToken, DropGuard};
use tower::ServiceExt;

use crate::gateway;
use crate::supervisor::RELAY_PORT;

pub const MCP_PATH: &str = "/api/mcp";
pub const GATEWAY_PATH: &str = "/gateway";
/// More wait, so that one run cannot use up the server's file descriptors.
const MAX_CONNECTIONS: usize = 128;

/// Dropping it closes every connection.
pub struct Door {
    /// As the run reaches it.
    pub url: String,
    /// For the sandbox to show, if the run is contained.
    pub socket: Option<PathBuf>,
    rooms: Arc<Rooms>,
    _closer: DropGuard,
}

/// What lies behind the door.
struct Rooms {
    routes: Router,
    proxy: Option<Proxy>,
    mcp: Tally,
    model: Tally,
}

impl Door {
    /// With a `socket_folder`, it is a contained run's.
    pub async fn open(
        run: &Arc<Claimed>,
        api: &Router,
        connection: Option<&Connection>,
        socket_folder: Option<&Path>,
    ) -> io::Result<Self> {
        let closed = CancellationToken::new();
        let (listener, port, socket, proxy) = match socket_folder {
            Some(folder) => {
                let name = run.id.to_string();
                let listener = Listener::in_folder(folder, &name)?;
                let proxy = Proxy::new(run.clone(), closed.child_token());
                (listener, RELAY_PORT, Some(folder.join(name)), Some(proxy))
            }
            None => {
                let (listener, port) = Listener::on_loopback().await?;
                (listener, port, None, None)
            }
        };
        let mut routes = Router::new();
        if let Some(connection) = connection {
            let gateway = gateway::router(run.clone(), connection.clone());
            routes = routes.nest_service(GATEWAY_PATH, gateway);
        }
        let only_key = Extension(OnlyKey(run.token.as_str().into()));
        let rooms = Arc::new(Rooms {
            routes: routes.fallback_service(api.clone()).layer(only_key),
            proxy,
            mcp: Tally::default(),
            model: Tally::default(),
        });
        let accepting = accept(listener, rooms.clone(), closed.clone());
        tokio::spawn(closed.clone().run_until_cancelled_owned(accepting));
        Ok(Self {
            url: format!("http://127.0.0.1:{port}"),
            socket,
            rooms,
            _closer: closed.drop_guard(),
        })
    }

    /// For a run that is being stopped. Its successor may be in its folders before it is gone, with less reach.
    pub fn close_proxy(&self) {
        if let Some(proxy) = &self.rooms.proxy {
            proxy.close();
        }
    }

    pub fn mcp_calls(&self) -> &Tally {
        &self.rooms.mcp
    }

    pub fn model_calls(&self) -> &Tally {
        &self.rooms.model
    }
}

/// A connection's place among those of its run. A tunnel keeps it after the HTTP exchange has ended.
type Seat = Arc<OwnedSemaphorePermit>;

async fn accept(mut listener: Listener, rooms: Arc<Rooms>, closed: CancellationToken) {
    let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(seat) = seats.clone().acquire_owned().await {
        let stream = listener.accept().await;
        let seat = Arc::new(seat);
        let rooms = rooms.clone();
        let service = service_fn(move |request| answer(rooms.clone(), request, seat.clone()));
        let serving = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        tokio::spawn(
            closed
                .clone()
                .run_until_cancelled_owned(serving.with_upgrades()),
        );
    }
}

async fn answer(
    rooms: Arc<Rooms>,
    request: Request<Incoming>,
    seat: Seat,
) -> Result<Response, Infallible> {
    let request = request.map(Body::new);
    if let Some(proxy) = &rooms.proxy
        && proxy::is_for_another_host(request.uri())
    {
        return Ok(proxy.answer(request, seat).await);
    }
    let tally = rooms.tally_for(&request);
    let response = rooms.routes.clone().oneshot(request).await?;
    if let Some(tally) = tally {
        tally.add(response.status());
    }
    Ok(response)
}

impl Rooms {
    fn tally_for(&self, request: &Request) -> Option<&Tally> {
        let path = request.uri().path();
        let counts_tokens = path.to_lowercase().ends_with("tokens");
        if request.method().is_safe() {
            None
        } else if path == MCP_PATH {
            Some(&self.mcp)
        } else if path.starts_with(GATEWAY_PATH) && !counts_tokens {
            Some(&self.model)
        } else {
            None
        }
    }
}
