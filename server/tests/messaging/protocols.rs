use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use foldback_testkit::*;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::mock::slack_error;
use crate::{Office, has_problem, send};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_title_cannot_ping_a_slack_channel(pool: PgPool) {
    let office = Office::new(pool).await;
    office
        .channel(&office.slack, "#all", &["issue.created"])
        .await;

    let fields = json!({ "title": "<!channel> @here & <https://a.test|b>" });
    office.acme.owner.task(fields).await;
    assert_eq!(office.drain().await.each("status"), ["sent"]);

    let message = office.mock.take().remove(0).body;
    let escaped = concat!(
        "New: ACM-1 &lt;!channel&gt; @here &amp; &lt;https://a.test|b&gt;\n",
        "Backlog · Medium priority\n",
        "<https://foldback.test/issues/ACM-1>",
    );
    assert_eq!(message["text"], escaped);
    assert_eq!(message["parse"], "none");
    assert_eq!(message["link_names"], false);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn slacks_refusals_fail_a_message_and_its_troubles_postpone_it(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let task = owner.task(json!({})).await;

    let channel = office.channel(&office.slack, "nowhere", &[]).await;
    send(owner, &task, json!({ "channelId": channel })).await;
    let refused = office.drain().await[0].take();
    assert_eq!(refused["status"], "failed");
    assert_eq!(refused["problem"], "Slack answered channel_not_found");

    let channel = office.channel(&office.slack, "#all", &[]).await;
    send(owner, &task, json!({ "channelId": channel })).await;
    office.mock.will_answer(slack_error("internal_error"));
    let outbox = office.send_until(has_problem).await;
    assert_eq!(outbox[1]["status"], "pending");

    office
        .mock
        .will_answer((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "600")]));
    office.skip_waits().await;
    let outbox = office
        .send_until(|outbox| outbox[1]["problem"].text().contains("600 s"))
        .await;
    let throttled = &outbox[1];
    let next: foldback_model::Time = throttled["nextAttemptAt"].text().parse().unwrap();
    let wait = next - chrono::Utc::now();
    assert!(wait.num_minutes() >= 5, "{throttled}");

    office
        .acme
        .app
        .sql("UPDATE deliveries SET attempts = 20")
        .await;
    office.mock.will_answer(slack_error("service_unavailable"));
    office.skip_waits().await;
    let outbox = office
        .send_until(|outbox| outbox[1]["problem"].text().contains("unavailable"))
        .await;
    assert_eq!(outbox[1]["status"], "pending");

    office.skip_waits().await;
    assert_eq!(office.drain().await[1]["status"], "sent");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugins_webhook_is_signed_keeps_its_id_on_a_retry_and_ends_with_410(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let plugin = office.acme.plugin(&["issues.read"]).await;
    let subscription = json!({ "url": format!("{}/hook", office.mock.origin) });
    let webhook = plugin
        .host("webhooks.subscribe", subscription)
        .await
        .is(200);

    office.mock.will_answer(StatusCode::INTERNAL_SERVER_ERROR);
    let task = owner.task(json!({ "title": "Grüße" })).await;
    office.send_until(has_problem).await;
    office.skip_waits().await;
    office.drain().await;

    let received = office.mock.take();
    let encoded_key = &webhook["secret"].text()["whsec_".len()..];
    let key = BASE64_STANDARD.decode(encoded_key).unwrap();
    assert!((24..=64).contains(&key.len()));
    assert_eq!(
        received[0].headers["webhook-id"],
        received[1].headers["webhook-id"]
    );
    for message in received {
        let id = message.headers["webhook-id"].to_str().unwrap();
        let time = message.headers["webhook-timestamp"].to_str().unwrap();
        let signature = message.headers["webhook-signature"].to_str().unwrap();
        let signature = signature.strip_prefix("v1,").unwrap();
        let signature = BASE64_STANDARD.decode(signature).unwrap();
        let mac = Hmac::<Sha256>::new_from_slice(&key)
            .unwrap()
            .chain_update(format!("{id}.{time}.{}", message.text));

        mac.verify_slice(&signature).unwrap();
        assert_eq!(message.body["type"], "issue.created");
        assert_eq!(message.body["data"]["issue"]["title"], "Grüße");
    }

    office.mock.will_answer(StatusCode::GONE);
    let holds = format!("issues/{task}/tree-holds");
    owner.post(&holds, json!({ "mode": "cancel" })).await;
    assert_eq!(office.drain().await[1]["status"], "failed");
    let webhooks = plugin.host("webhooks.list", json!({})).await.is(200);
    assert_eq!(webhooks[0]["enabled"], false);

    plugin
        .host("webhooks.unsubscribe", json!({ "id": webhook["id"] }))
        .await
        .is(200);
    let webhooks = plugin.host("webhooks.list", json!({})).await.is(200);
    assert_eq!(webhooks, json!([]));
}
