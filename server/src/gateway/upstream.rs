//! The link to the provider: its address, its key, and the headers that may pass each way.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderValue, header};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use foldback_model::connections::Provider;
use foldback_service::connections::Connection;
use reqwest::{Body, Client, RequestBuilder};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use super::masking::KeyMask;
use super::screening::Screened;
use crate::outbound;

pub(super) const CONNECT_RETRIES: [Duration; 2] =
    [Duration::from_millis(250), Duration::from_secs(1)];

/// None of these chooses an account, a project or a host.
const REQUEST_HEADERS: [&str; 20] = [
    "accept",
    "user-agent",
    "anthropic-version",
    "anthropic-beta",
    "x-app",
    "x-claude-code-session-id",
    "openai-beta",
    "originator",
    "version",
    "session_id",
    "session-id",
    "thread-id",
    "x-client-request-id",
    "x-codex-beta-features",
    "x-codex-turn-metadata",
    "x-codex-window-id",
    "x-codex-turn-state",
    "x-openai-internal-codex-responses-lite",
    "x-openai-subagent",
    "x-goog-api-client",
];
const RESPONSE_HEADERS: [&str; 7] = [
    "content-type",
    "request-id",
    "x-request-id",
    "retry-after",
    "retry-after-ms",
    "x-should-retry",
    "x-codex-turn-state",
];
/// These answer only for models that they have. Another server may accept any name.
const VENDOR_HOSTS: [&str; 4] = [
    "api.anthropic.com",
    "api.openai.com",
    "chatgpt.com",
    "generativelanguage.googleapis.com",
];
/// Anthropic takes a subscription's token only with this feature on.
const ANTHROPIC_OAUTH: &str = "oauth-2025-04-20";

pub(super) enum SendError {
    /// The provider cannot have got the request.
    NotSent(String),
    /// It may have.
    Dropped(String),
}

pub(super) struct Upstream {
    connection: Connection,
    /// Made for the first call, and kept so that later ones reuse its connections.
    client: OnceCell<Client>,
    pub mask: KeyMask,
}

impl Upstream {
    pub fn new(connection: Connection) -> Self {
        Self {
            mask: KeyMask::new(connection.key.as_deref()),
            client: OnceCell::new(),
            connection,
        }
    }

    pub fn provider(&self) -> Provider {
        self.connection.provider
    }

    pub fn checks_model_names(&self) -> bool {
        let host = self.connection.base_url.host_str();
        host.is_some_and(|host| VENDOR_HOSTS.contains(&host))
    }

    /// Sets `was_sent` once it is connected, and the request begins to leave.
    pub async fn send(
        &self,
        request: &Screened,
        headers: &HeaderMap,
        was_sent: Arc<AtomicBool>,
    ) -> Result<reqwest::Response, SendError> {
        let Connection {
            base_url,
            may_be_private,
            ..
        } = &self.connection;
        let making = || outbound::client_for(base_url, *may_be_private);
        let client = self.client.get_or_try_init(making).await;
        let client = client.map_err(SendError::NotSent)?;

        let mut passed = HeaderMap::new();
        for name in REQUEST_HEADERS {
            for value in headers.get_all(name) {
                passed.append(name, value.clone());
            }
        }
        let post = client
            .post(self.url_for(request))
            .headers(passed)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::CONTENT_LENGTH, request.body.len())
            .body(watched(request.body.clone(), was_sent));
        self.with_key(post).send().await.map_err(|error| {
            if error.is_connect() || error.is_builder() {
                SendError::NotSent(self.explain(error))
            } else {
                SendError::Dropped(self.explain(error))
            }
        })
    }

    pub fn explain(&self, error: reqwest::Error) -> String {
        outbound::explain(&self.connection.base_url, error)
    }

    /// The provider's headers that the engine may have.
    pub fn passed_back(&self, headers: &HeaderMap) -> HeaderMap {
        let mut passed = HeaderMap::new();
        for name in RESPONSE_HEADERS {
            if let Some(text) = headers.get(name).and_then(|value| value.to_str().ok())
                && let Ok(value) = HeaderValue::try_from(self.mask.answer(text.into()))
            {
                passed.insert(name, value);
            }
        }
        passed
    }

    fn url_for(&self, request: &Screened) -> Url {
        let mut url = self.connection.base_url.clone();
        let path = format!(
            "{}/{}",
            url.path().trim_end_matches('/'),
            request.route.path
        );
        url.set_path(&path);
        url.set_query(request.route.query);
        url
    }

    fn with_key(&self, post: RequestBuilder) -> RequestBuilder {
        let Some(key) = &self.connection.key else {
            return post;
        };
        match (self.connection.provider, self.connection.subscription) {
            (Provider::Anthropic, false) => post.header("x-api-key", key),
            (Provider::Anthropic, true) => post
                .bearer_auth(key)
                .header("anthropic-beta", ANTHROPIC_OAUTH),
            (Provider::Gemini, false) => post.header("x-goog-api-key", key),
            (Provider::Gemini, true) | (Provider::Openai, false) => post.bearer_auth(key),
            (Provider::Openai, true) => match chatgpt_account(key) {
                Some(account) => post.bearer_auth(key).header("chatgpt-account-id", account),
                None => post.bearer_auth(key),
            },
        }
    }
}

fn watched(body: Bytes, was_read: Arc<AtomicBool>) -> Body {
    Body::wrap_stream(futures::stream::once(async move {
        was_read.store(true, Ordering::Relaxed);
        Ok::<_, Infallible>(body)
    }))
}

/// A ChatGPT token is a JWT, and its backend wants one of the claims repeated in a header.
fn chatgpt_account(token: &str) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD
        .decode(token.split('.').nth(1)?)
        .ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let account = claims["https://api.openai.com/auth"]["chatgpt_account_id"].as_str()?;
    Some(account.to_owned())
}
