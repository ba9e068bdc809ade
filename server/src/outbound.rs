//! HTTP clients that reach only the addresses that were checked, directly or through the operator's proxy.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldback_service::outbound::{is_loopback, is_private, refusal};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::{Client, ClientBuilder, Proxy, redirect};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tower::ServiceExt;
use url::{Position, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[allow(
    deprecated,
    reason = "sqlx brings ring already, and one provider is enough"
)]
pub fn choose_tls() {
    // It fails only if it has been done.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// It follows no redirect, which would lead past the check of the address.
pub fn direct_client() -> ClientBuilder {
    choose_tls();
    Client::builder()
        .no_proxy()
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none())
}

/// For a URL that the operator chose, and that therefore needs no check.
pub fn unchecked_client(url: &Url) -> reqwest::Result<ClientBuilder> {
    client_through(proxy_for(url, &Matcher::from_env()))
}

/// For a URL that a member chose. `may_be_private` says that the operator has listed its origin.
pub async fn client_for(url: &Url, may_be_private: bool) -> Result<Client, String> {
    let proxy = proxy_for(url, &Matcher::from_env());
    checked_client(url, may_be_private, proxy, look_up(url)).await
}

/// A direct request goes to the addresses that were checked, whatever the name means by then. A proxy looks the
/// name up again, and could be told a private address. Over HTTPS, no server there has the name's certificate.
async fn checked_client(
    url: &Url,
    may_be_private: bool,
    proxy: Option<Intercept>,
    addresses: impl Future<Output = Result<Vec<SocketAddr>, String>>,
) -> Result<Client, String> {
    let is_proxied = proxy.is_some();
    let mut client = client_through(proxy).map_err(|error| explain(url, error))?;
    let is_left_to_proxy = is_proxied && may_be_private;
    if !is_left_to_proxy && let Some(name) = url.domain() {
        if is_proxied && url.scheme() != "https" {
            return Err(format!(
                "{} would be called through a proxy, so it must use HTTPS or be listed with --allow-origin",
                url.origin().ascii_serialization()
            ));
        }
        let addresses = addresses.await?;
        if !may_be_private && addresses.iter().any(|address| is_private(address.ip())) {
            return Err(refusal(url));
        }
        client = client.resolve_to_addrs(name, &addresses);
    }
    client.build().map_err(|error| explain(url, error))
}

pub enum Unconnected {
    /// The address is one that may not be reached.
    Refused(String),
    Failed(String),
}

/// A bare connection to the URL's host and port, for a run. It goes to an address that was checked, even through a proxy.
pub async fn connect(url: &Url, may_be_private: bool) -> Result<TcpStream, Unconnected> {
    let host = url.host_str().unwrap_or_default();
    let authority = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let failed =
        |error: &dyn Error| Unconnected::Failed(format!("Cannot reach {authority}: {error}"));
    let proxy = proxy_for(url, &Matcher::from_env());
    let connecting = async {
        if may_be_private && let Some(proxy) = &proxy {
            return tunnel(proxy, &authority)
                .await
                .map_err(|error| failed(&*error));
        }
        let found = lookup_host(&authority)
            .await
            .map_err(|error| failed(&error))?;
        let addresses = Vec::from_iter(found);
        if !may_be_private && addresses.iter().any(|address| is_private(address.ip())) {
            return Err(Unconnected::Refused(refusal(url)));
        }
        match (&proxy, addresses.first()) {
            (Some(proxy), Some(address)) => tunnel(proxy, &address.to_string())
                .await
                .map_err(|error| failed(&*error)),
            _ => TcpStream::connect(&addresses[..])
                .await
                .map_err(|error| failed(&error)),
        }
    };
    let stream = timeout(CONNECT_TIMEOUT, connecting)
        .await
        .map_err(|error| failed(&error))??;
    let _ = stream.set_nodelay(true);
    Ok(stream)
}

async fn tunnel(proxy: &Intercept, authority: &str) -> anyhow::Result<TcpStream> {
    let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let stream = tunnel
        .oneshot(format!("https://{authority}").parse()?)
        .await?;
    Ok(stream.into_inner())
}

async fn look_up(url: &Url) -> Result<Vec<SocketAddr>, String> {
    let name = url.domain().unwrap_or_default();
    match lookup_host((name, 0)).await {
        Ok(found) => Ok(found.collect()),
        Err(error) => Err(format!("Cannot find {name}: {error}")),
    }
}

/// The proxy for a URL as git takes it, with its credential in the address.
pub fn proxy_address(url: &Url) -> Option<String> {
    proxy_for(url, &Matcher::from_env()).map(|proxy| address_with_credential(&proxy))
}

fn address_with_credential(proxy: &Intercept) -> String {
    let address = proxy.uri().to_string();
    let with_credential = || {
        let encoded = proxy.basic_auth()?.as_bytes().strip_prefix(b"Basic ")?;
        let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        // `Url` escapes all that it has to but this.
        let pair = pair.replace('%', "%25");
        let (username, password) = pair.split_once(':')?;
        let mut url = Url::parse(&address).ok()?;
        url.set_username(username).ok()?;
        url.set_password(Some(password)).ok()?;
        Some(url)
    };
    let Some(url) = with_credential().or_else(|| Url::parse(&address).ok()) else {
        return address;
    };
    // Git would take 1080 for a port that is left out.
    let port = url.port_or_known_default().unwrap_or(1080);
    format!("{}:{port}", &url[..Position::AfterHost])
}

fn proxy_for(url: &Url, proxies: &Matcher) -> Option<Intercept> {
    // The proxy's loopback is another machine's.
    if is_loopback(url) {
        return None;
    }
    let origin = url.origin().ascii_serialization();
    proxies.intercept(&origin.parse().ok()?)
}

fn client_through(proxy: Option<Intercept>) -> reqwest::Result<ClientBuilder> {
    let Some(chosen) = proxy else {
        return Ok(direct_client());
    };
    let mut proxy = Proxy::all(chosen.uri().to_string())?;
    if let Some(credentials) = chosen.basic_auth() {
        proxy = proxy.custom_http_auth(credentials.clone());
    }
    Ok(direct_client().proxy(proxy))
}

/// Leaves out the URL's path, which may be a secret.
pub fn explain(url: &Url, error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    let origin = url.origin().ascii_serialization();
    format!("Cannot call {origin}: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxies() -> Matcher {
        let proxies = Matcher::builder().all("http://127.0.0.1:1");
        proxies.no("inside.test, 10.0.0.0/8").build()
    }

    /// Builds the client, as if the URL's name had this address or none, and sends nothing.
    async fn verdict(url: &str, is_listed: bool, address: Option<&str>) -> String {
        let url = url.parse().unwrap();
        let found = match address {
            Some(address) => Ok(vec![SocketAddr::new(address.parse().unwrap(), 0)]),
            None => Err("unknown".into()),
        };
        let proxy = proxy_for(&url, &proxies());
        match checked_client(&url, is_listed, proxy, async { found }).await {
            Ok(_) => "allowed".into(),
            Err(problem) => problem,
        }
    }

    #[test]
    fn loopback_and_what_no_proxy_names_are_called_directly() {
        for (url, is_proxied) in [
            ("https://outside.test", true),
            ("http://user:secret@outside.test:8080/path", true),
            ("http://192.168.0.1", true),
            ("https://chat.inside.test", false),
            ("http://10.1.2.3", false),
            ("http://127.0.0.1:9000", false),
            ("http://[::1]:9000", false),
            ("http://localhost:9000", false),
        ] {
            let proxy = proxy_for(&url.parse().unwrap(), &proxies());
            assert_eq!(proxy.is_some(), is_proxied, "{url}");
        }
    }

    #[test]
    fn git_is_given_the_proxy_with_its_port_and_credential() {
        let url = "https://outside.test".parse().unwrap();
        for (set, expected) in [
            ("http://proxy.test", "http://proxy.test:80"),
            (
                "http://a%40b:c%25d@proxy.test:3128",
                "http://a%40b:c%25d@proxy.test:3128",
            ),
        ] {
            let proxy = proxy_for(&url, &Matcher::builder().all(set).build()).unwrap();
            assert_eq!(address_with_credential(&proxy), expected);
        }
    }

    #[tokio::test]
    async fn a_proxy_opens_no_way_to_a_private_address() {
        let public = Some("203.0.113.1");
        let private = Some("10.0.0.1");
        for (url, is_listed, address, expected) in [
            ("https://outside.test", false, public, "allowed"),
            ("https://outside.test", false, private, "a private address"),
            ("https://outside.test", false, None, "unknown"),
            ("http://outside.test", false, public, "must use HTTPS"),
            ("http://outside.test", true, None, "allowed"),
            ("http://inside.test", false, public, "allowed"),
            ("http://inside.test", false, private, "a private address"),
        ] {
            let verdict = verdict(url, is_listed, address).await;
            assert!(verdict.contains(expected), "{url}, {address:?}: {verdict}");
        }
    }
}
