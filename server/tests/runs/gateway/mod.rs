//! The model gateway, between a test that plays the engine and the same test playing the provider.

mod budgets;
mod failures;
mod protocols;
mod screening;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use foldback_service::connections::Connection;
use foldback_service::runs::queue::Claimed;
use foldback_testkit::*;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tower::ServiceExt;

const KEY: &str = "sk-made-up-0123456789/wxyz";

/// A request that has reached the provider, and waits for the test to answer it.
struct Asked {
    peer: SocketAddr,
    uri: String,
    headers: HeaderMap,
    text: String,
    body: Value,
    reply: oneshot::Sender<Response>,
}

impl Asked {
    fn answer(self, status: u16, body: impl ToString) {
        let status = StatusCode::from_u16(status).unwrap();
        self.respond((status, body.to_string()));
    }

    fn respond(self, response: impl IntoResponse) {
        assert!(self.reply.send(response.into_response()).is_ok());
    }

    /// Begins an answer, which ends when the result is dropped.
    fn stream(self) -> Streaming {
        let (sender, mut chunks) = mpsc::unbounded_channel();
        let stream = futures::stream::poll_fn(move |context| chunks.poll_recv(context));
        self.respond(Body::from_stream(stream));
        Streaming(sender)
    }
}

struct Streaming(mpsc::UnboundedSender<io::Result<String>>);

impl Streaming {
    fn send(&self, data: Value) {
        self.0.send(Ok(event(data))).unwrap();
    }
}

fn event(data: Value) -> String {
    format!("data: {data}\n\n")
}

/// A company with a connection to a provider on loopback.
struct World {
    acme: Company,
    connection: Connection,
    requests: Mutex<mpsc::UnboundedReceiver<Asked>>,
}

impl World {
    /// A token of the model `m` costs 1 cent as input, 10 as output, 0.5 from the cache, and 1.25 into it.
    async fn new(pool: PgPool, provider: &str) -> Self {
        let (origin, requests) = mock_provider().await;
        let app = App::configured(pool, foldback::app, |settings| {
            settings.launch.origins.insert(origin.clone());
        });
        let acme = app.company("Acme").await;
        let prices = json!([{
            "model": "m",
            "inputCentsPerMillion": 1e6,
            "outputCentsPerMillion": 1e7,
            "cachedInputCentsPerMillion": 5e5,
            "cacheWriteCentsPerMillion": 1.25e6,
        }]);
        let fields = json!({ "name": "Mock", "provider": provider, "baseUrl": origin, "apiKey": KEY, "prices": prices });
        let made = acme.owner.post("C/model-connections", fields).await.is(201);
        let connection = Connection {
            id: made["id"].text().parse().unwrap(),
            name: "Mock".into(),
            provider: serde_json::from_value(made["provider"].clone()).unwrap(),
            base_url: made["baseUrl"].text().parse().unwrap(),
            key: Some(KEY.into()),
            subscription: false,
            may_be_private: true,
            prices: serde_json::from_value(prices).unwrap(),
        };
        Self {
            acme,
            connection,
            requests: Mutex::new(requests),
        }
    }

    /// Starts a contained run of a new agent, on a new task.
    async fn run(&self, name: &str, visibility: &str) -> Engine {
        let config = json!({ "command": "true" });
        let fields = json!({ "name": name, "adapterConfig": config, "runtimeConfig": { "contained": true } });
        let agent = self.acme.hire(fields).await;
        let task = json!({ "visibility": visibility, "status": "todo", "assigneeAgentId": agent });
        self.acme.owner.task(task).await;
        let run = Arc::new(self.acme.next_run().await.unwrap().run);
        let gateway = foldback::gateway::router(run.clone(), self.connection.clone());
        Engine {
            router: Router::new().nest("/gateway", gateway),
            owner: self.acme.owner.clone(),
            run,
        }
    }

    async fn asked(&self) -> Asked {
        let mut requests = self.requests.lock().await;
        timeout(PATIENCE, requests.recv()).await.unwrap().unwrap()
    }

    async fn was_not_asked(&self) -> bool {
        self.requests.lock().await.is_empty()
    }
}

async fn mock_provider() -> (String, mpsc::UnboundedReceiver<Asked>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::unbounded_channel();
    let hand_over = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>, request: Request| {
        let (head, body) = request.into_parts();
        let text = text_of(body).await;
        let (reply, replied) = oneshot::channel();
        let asked = Asked {
            peer,
            uri: head.uri.to_string(),
            headers: head.headers,
            body: text.parse().unwrap(),
            text,
            reply,
        };
        assert!(sender.send(asked).is_ok());
        replied.await.unwrap_or_default()
    };
    let provider = Router::new().fallback(hand_over);
    let provider = provider.into_make_service_with_connect_info::<SocketAddr>();
    tokio::spawn(axum::serve(listener, provider).into_future());
    (origin, requests)
}

async fn text_of(body: Body) -> String {
    let bytes = to_bytes(body, usize::MAX).await.unwrap();
    String::from_utf8(bytes.into()).unwrap()
}

/// A call that the engine has made.
struct Pending(JoinHandle<Response>);

impl Pending {
    async fn response(self) -> Response {
        timeout(PATIENCE, self.0).await.unwrap().unwrap()
    }

    async fn reply(self) -> Reply {
        let (head, body) = self.response().await.into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text: text_of(body).await,
        }
    }
}

struct Engine {
    run: Arc<Claimed>,
    router: Router,
    owner: Client,
}

impl Engine {
    fn call(&self, path: &str, body: impl ToString) -> Pending {
        self.send("POST", path, &[("x-api-key", &self.run.token)], body)
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ToString,
    ) -> Pending {
        let mut request = axum::http::Request::builder()
            .method(method)
            .uri(format!("/gateway{path}"));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(Body::from(body.to_string())).unwrap();
        let answering = self.router.clone().oneshot(request);
        Pending(tokio::spawn(async { answering.await.unwrap() }))
    }

    async fn state(&self) -> Value {
        self.owner.run(&self.run.id.to_string()).await
    }

    /// Cents, and tokens of input, cached input and output.
    async fn used(&self) -> [f64; 4] {
        let usage = &self.state().await["usageJson"];
        let names = [
            "costCents",
            "inputTokens",
            "cachedInputTokens",
            "outputTokens",
        ];
        names.map(|name| usage[name].as_f64().unwrap())
    }

    async fn warnings(&self) -> Vec<String> {
        let path = format!("heartbeat-runs/{}/events", self.run.id);
        let events = self.owner.get(&path).await.is(200);
        let warnings = events
            .items()
            .iter()
            .filter(|event| event["eventType"] == "warning");
        warnings
            .map(|event| event["message"].text().to_owned())
            .collect()
    }

    async fn cancel(&self) {
        let path = format!("heartbeat-runs/{}/cancel", self.run.id);
        self.owner.post(&path, json!({})).await.is(200);
    }
}

/// A request in Anthropic's protocol, or in Chat Completions.
fn hello() -> Value {
    json!({ "model": "m", "max_tokens": 100, "messages": [{ "role": "user", "content": "Hello" }] })
}

/// An answer in Anthropic's protocol, which costs 110 cents.
fn answer() -> Value {
    json!({ "usage": { "input_tokens": 10, "output_tokens": 10 } })
}
