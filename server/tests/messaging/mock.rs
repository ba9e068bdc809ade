//! Receivers on loopback: `chat.postMessage` as Slack documents it, a webhook, and one that never answers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json as Reply, Router};
use foldback_testkit::*;
use tokio::net::TcpListener;

pub const BOT_TOKEN: &str = "xoxb-sample";

pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub text: String,
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Mock {
    pub origin: String,
    received: Arc<Mutex<Vec<Received>>>,
    script: Arc<Mutex<VecDeque<Response>>>,
}

impl Mock {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            ..Self::default()
        };
        let router = Router::new().fallback(answer).with_state(mock.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        mock
    }

    /// Answers the next request with this, in place of the usual answer.
    pub fn will_answer(&self, response: impl IntoResponse) {
        self.script
            .lock()
            .unwrap()
            .push_back(response.into_response());
    }

    /// Returns the requests that have arrived since the last call.
    pub fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.received.lock().unwrap())
    }
}

pub fn slack_error(code: &str) -> Response {
    Reply(json!({ "ok": false, "error": code })).into_response()
}

/// The eight-character confirmation code in a message.
pub fn code_in(message: &Value) -> String {
    let (_, rest) = message["text"].text().split_once("code is ").unwrap();
    rest[..8].into()
}

async fn answer(State(mock): State<Mock>, uri: Uri, headers: HeaderMap, text: String) -> Response {
    let body: Value = text.parse().unwrap();
    let usual = match uri.path() {
        "/silent" => std::future::pending().await,
        "/api/chat.postMessage" => post_message(&headers, &body),
        _ => StatusCode::NO_CONTENT.into_response(),
    };
    mock.received.lock().unwrap().push(Received {
        path: uri.path().into(),
        headers,
        text,
        body,
    });
    mock.script.lock().unwrap().pop_front().unwrap_or(usual)
}

fn post_message(headers: &HeaderMap, body: &Value) -> Response {
    if headers["authorization"] != format!("Bearer {BOT_TOKEN}") {
        slack_error("invalid_auth")
    } else if !body["channel"].text().starts_with(['#', 'C', 'U', 'W']) {
        slack_error("channel_not_found")
    } else if body["text"].text().is_empty() {
        slack_error("no_text")
    } else {
        let conversation = if body["channel"].text().starts_with('U') {
            "D1"
        } else {
            "C1"
        };
        Reply(json!({ "ok": true, "channel": conversation, "ts": "1.1" })).into_response()
    }
}
