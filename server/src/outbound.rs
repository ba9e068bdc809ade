//! HTTP clients that reach only the addresses that were checked.

use std::error::Error;

use foldback_service::outbound::{is_private, refusal};
use reqwest::{Client, ClientBuilder, redirect};
use tokio::net::lookup_host;
use url::Url;

#[allow(
    deprecated,
    reason = "sqlx brings ring already, and one provider is enough"
)]
pub fn choose_tls() {
    // It fails only if it has been done.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// A redirect or a proxy would lead past the check of the address.
pub fn direct_client() -> ClientBuilder {
    choose_tls();
    Client::builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
}

/// Its requests go to the addresses that the URL's name has now, whatever the name means by then.
pub async fn client_for(url: &Url, may_be_private: bool) -> Result<Client, String> {
    let mut client = direct_client();
    if let Some(name) = url.domain() {
        let found = lookup_host((name, 0))
            .await
            .map_err(|error| format!("Cannot find {name}: {error}"))?;
        let addresses: Vec<_> = found.collect();
        if !may_be_private && addresses.iter().any(|address| is_private(address.ip())) {
            return Err(refusal(url));
        }
        client = client.resolve_to_addrs(name, &addresses);
    }
    client.build().map_err(|error| explain(url, error))
}

/// Leaves out the URL's path, which may be a secret.
pub fn explain(url: &Url, error: reqwest::Error) -> String {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    format!(
        "Cannot call {}: {}",
        url.origin().ascii_serialization(),
        cause.unwrap_or(&error)
    )
}
