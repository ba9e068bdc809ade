//! `foldback serve`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use axum::Router;
use axum::http::{HeaderValue, header};
use axum::serve::ListenerExt;
use clap::builder::BoolishValueParser;
use foldback_api::http::{Site, router};
use foldback_service::{Service, Settings, accounts};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;
use tower_http::set_header::SetResponseHeaderLayer;
use url::Url;

use crate::database::{Database, Storage};
use crate::postgres::Purpose;
use crate::secret_key::KeySource;
use crate::{demo, pages};

const DRAIN_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, env = "FOLDBACK_LISTEN", default_value = "127.0.0.1:3100", value_name = "ADDRESS")]
    listen: String,
    /// Where browsers reach the server, when a proxy stands in front of it
    #[arg(long, env = "FOLDBACK_PUBLIC_URL", value_parser = parse_origin, value_name = "URL")]
    public_url: Option<String>,
    /// Take the client's address, which limits password guessing, from the last entry of X-Forwarded-For
    #[arg(long, env = "FOLDBACK_BEHIND_PROXY", value_parser = BoolishValueParser::new())]
    behind_proxy: bool,
    /// Fill an empty database with a sample company, and print how to sign in to it
    #[arg(long, env = "FOLDBACK_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Wrong passwords allowed per account and address in a quarter of an hour
    #[arg(long, env = "FOLDBACK_SIGN_IN_ATTEMPTS", default_value_t = Settings::default().sign_in_attempts)]
    #[arg(value_parser = clap::value_parser!(i32).range(1..), value_name = "N")]
    sign_in_attempts: i32,
    #[command(flatten)]
    secrets: KeySource,
}

fn parse_origin(text: &str) -> anyhow::Result<String> {
    let url = Url::parse(text)?;
    ensure!(
        ["http", "https"].contains(&url.scheme()) && url.path() == "/",
        "expected http(s)://host[:port], with no path"
    );
    Ok(url.origin().ascii_serialization())
}

/// The API, the pages and their assets.
pub fn app(site: Site) -> Router {
    let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    router(site.clone())
        .fallback_service(pages::router(site))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::REFERRER_POLICY, "same-origin"))
}

impl Serve {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        // Caught from the outset, so that a signal during start-up still stops PostgreSQL.
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let stop = async {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        };
        let mut settings = Settings::default();
        settings.sign_in_attempts = self.sign_in_attempts;
        settings.secret_key = Some(self.secrets.key(storage)?);
        let mut database = storage.open(Purpose::Server, settings).await?;
        let served = self.serve(&mut database, stop).await;
        served.and(database.close().await)
    }

    async fn serve(self, database: &mut Database, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        self.secrets.check(&database.service).await?;
        let listener =
            TcpListener::bind(self.listen.trim()).await.with_context(|| format!("cannot listen on {}", self.listen))?;
        let url = self.public_url.clone().unwrap_or(format!("http://{}", listener.local_addr()?));
        self.greet(&database.service, &url).await?;

        let mut site = Site::new(database.service.clone());
        (site.public_origin, site.behind_proxy) = (self.public_url.map(Into::into), self.behind_proxy);
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (drain, draining) = oneshot::channel::<()>();
        let server = axum::serve(listener, app(site).into_make_service_with_connect_info::<SocketAddr>());
        let server = tokio::spawn(server.with_graceful_shutdown(async { drop(draining.await) }).into_future());
        let outcome = tokio::select! {
            () = stop => Ok(()),
            error = database.supervise() => Err(error),
        };
        drop(drain);
        if tokio::time::timeout(DRAIN_TIMEOUT, server).await.is_err() {
            tracing::warn!("stopping with requests unfinished");
        }
        outcome
    }

    async fn greet(&self, service: &Service, url: &str) -> anyhow::Result<()> {
        if self.demo {
            println!("{}", demo::prepare(service).await?);
        }
        if let Some(token) = accounts::new_setup_token(service).await? {
            println!("Create the first owner with this one-time link:\n\n  {url}/setup/{token}\n");
        }
        println!("Foldback is ready at {url}");
        Ok(())
    }
}
