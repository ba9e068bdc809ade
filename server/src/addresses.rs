//! Where the server listens, and where others reach it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, ensure};
use tokio::net::TcpListener;
use url::Url;

pub async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address.trim())
        .await
        .with_context(|| format!("cannot listen on {address}"))
}

/// Where a process on this machine reaches a listener.
pub fn local_url(mut listening: SocketAddr) -> String {
    match listening.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => listening.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => listening.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    format!("http://{listening}")
}

pub fn parse_origin(text: &str) -> anyhow::Result<String> {
    let url = Url::parse(text)?;
    ensure!(
        ["http", "https"].contains(&url.scheme()) && url.path() == "/",
        "expected http(s)://host[:port], with no path"
    );
    Ok(url.origin().ascii_serialization())
}

#[derive(clap::Args)]
pub struct LinkOrigin {
    /// Where browsers reach the server, for the links that are printed
    #[arg(long, env = "FOLDBACK_PUBLIC_URL", value_parser = parse_origin, default_value = "http://127.0.0.1:3100", value_name = "URL")]
    pub public_url: String,
}
