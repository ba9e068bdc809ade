//! The outbox, sent by the real jobs to receivers on loopback.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod faults;
mod mock;
mod privacy;
mod protocols;

use foldback::jobs::{QueueDigests, SendMessages};
use foldback_service::Service;
use foldback_service::jobs::JobRunner;
use foldback_testkit::*;
use mock::{BOT_TOKEN, Mock};

struct Office {
    acme: Company,
    mock: Mock,
    /// The id of the receiver that is the mock's Slack.
    slack: String,
}

impl Office {
    async fn new(pool: PgPool) -> Self {
        let mock = Mock::start().await;
        let app = App::configured(pool, foldback::app, |settings| {
            settings.launch.origins.extend([mock.origin.clone()])
        });
        let acme = app.company("Acme").await;

        let fields = json!({
            "kind": "slack",
            "name": "Slack",
            "url": format!("{}/api", mock.origin),
            "token": BOT_TOKEN,
        });
        let receiver = acme.owner.post("C/receivers", fields).await.is(201);
        let slack = receiver["id"].text().to_owned();
        Self { acme, mock, slack }
    }

    async fn webhook(&self, path: &str) -> Value {
        let url = format!("{}/{path}", self.mock.origin);
        let webhook = json!({ "kind": "webhook", "name": path, "url": url });
        self.acme.owner.post("C/receivers", webhook).await.is(201)
    }

    /// Returns the channel's id.
    async fn channel(&self, receiver: &str, address: &str, events: &[&str]) -> String {
        let channel = json!({ "address": address, "events": events });
        let path = format!("receivers/{receiver}/channels");
        let saved = self.acme.owner.put(&path, channel).await.is(200);
        saved["id"].text().into()
    }

    /// Links a person to a Slack address, and confirms it with the code that Slack receives.
    async fn link(&self, person: &Client, address: &str) {
        let path = format!("receivers/{}/identity", self.slack);
        person
            .put(&path, json!({ "address": address }))
            .await
            .is(200);
        self.drain().await;

        let code = mock::code_in(&self.mock.take()[0].body);
        person
            .post(&format!("{path}/confirm"), json!({ "code": code }))
            .await
            .is(200);
    }

    /// The company's deliveries, oldest first.
    async fn outbox(&self) -> Value {
        let newest_first = self.acme.owner.get("C/deliveries").await.is(200);
        newest_first.items().iter().rev().cloned().collect()
    }

    /// Sends messages until the outbox is as wanted.
    async fn send_until(&self, wanted: impl Fn(&[Value]) -> bool) -> Value {
        let _jobs = start_sending(&self.acme.app.service);
        eventually("sent", async || {
            let outbox = self.outbox().await;
            if wanted(outbox.items()) {
                Some(outbox)
            } else {
                None
            }
        })
        .await
    }

    /// Sends messages until no delivery is pending, and returns the outbox.
    async fn drain(&self) -> Value {
        self.send_until(|outbox| {
            outbox
                .iter()
                .all(|delivery| delivery["status"] != "pending")
        })
        .await
    }

    /// Makes every delivery due now, so that no test has to wait for a retry.
    async fn skip_waits(&self) {
        self.acme
            .app
            .sql("UPDATE deliveries SET due_at = now(); UPDATE receivers SET free_at = now()")
            .await;
    }
}

async fn send(sender: &Client, task: &str, message: Value) {
    sender
        .post(&format!("issues/{task}/publications"), message)
        .await
        .is(202);
}

/// Whether the newest delivery has met a problem.
fn has_problem(outbox: &[Value]) -> bool {
    outbox
        .last()
        .is_some_and(|delivery| !delivery["problem"].is_null())
}

/// Messages are sent only until the result is dropped.
fn start_sending(service: &Service) -> JobRunner {
    let jobs = JobRunner::new(service.clone());
    jobs.start(QueueDigests);
    jobs.start(SendMessages::new("https://foldback.test"));
    jobs
}
