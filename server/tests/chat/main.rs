//! The outbox, carried by the real courier to receivers on loopback.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

mod faults;
mod mock;
mod privacy;
mod protocols;

use foldback::Courier;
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
        let slack = json!({ "kind": "slack", "name": "Slack", "url": format!("{}/api", mock.origin), "token": BOT_TOKEN });
        let slack = acme.owner.post("C/receivers", slack).await.is(201)["id"]
            .text()
            .into();
        Self { acme, mock, slack }
    }

    /// Nothing is sent while there is none.
    fn courier(&self) -> Courier {
        Courier::start(self.acme.app.service.clone(), "https://foldback.test")
    }

    async fn webhook(&self, path: &str) -> Value {
        let webhook = json!({ "kind": "webhook", "name": path, "url": format!("{}/{path}", self.mock.origin) });
        self.acme.owner.post("C/receivers", webhook).await.is(201)
    }

    /// Returns the channel's id.
    async fn channel(&self, receiver: &str, address: &str, events: &[&str]) -> String {
        let channel = json!({ "address": address, "events": events });
        self.acme
            .owner
            .put(&format!("receivers/{receiver}/channels"), channel)
            .await
            .is(200)["id"]
            .text()
            .into()
    }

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

    /// Oldest first.
    async fn outbox(&self) -> Value {
        self.acme
            .owner
            .get("C/deliveries")
            .await
            .is(200)
            .items()
            .iter()
            .rev()
            .cloned()
            .collect()
    }

    /// Runs a courier until the outbox is as wanted.
    async fn carry_until(&self, wanted: impl Fn(&[Value]) -> bool) -> Value {
        let _courier = self.courier();
        eventually("carried", async || {
            Some(self.outbox().await).filter(|outbox| wanted(outbox.items()))
        })
        .await
    }

    async fn drain(&self) -> Value {
        self.carry_until(|outbox| {
            outbox
                .iter()
                .all(|delivery| delivery["status"] != "pending")
        })
        .await
    }

    /// As if every wait were over.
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

fn has_problem(outbox: &[Value]) -> bool {
    outbox
        .last()
        .is_some_and(|delivery| !delivery["problem"].is_null())
}
