use axum::http::StatusCode;
use foldback_testkit::*;

use crate::{Office, has_problem, start_sending};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_silent_receiver_holds_up_no_other_and_its_message_outlives_the_server(pool: PgPool) {
    let office = Office::new(pool).await;
    for path in ["silent", "prompt"] {
        let receiver = office.webhook(path).await;
        office
            .channel(receiver["id"].text(), "all", &["issue.created"])
            .await;
    }
    for _ in 0..3 {
        office.acme.owner.task(json!({})).await;
    }

    let count_sent = |outbox: &[Value]| {
        outbox
            .iter()
            .filter(|delivery| delivery["status"] == "sent")
            .count()
    };
    let outbox = office.send_until(|outbox| count_sent(outbox) == 3).await;
    let tried = outbox
        .items()
        .iter()
        .filter(|delivery| delivery["receiverName"] == "silent" && delivery["attempts"] != 0);
    assert_eq!(tried.count(), 1, "{outbox}");

    office
        .acme
        .app
        .sql("UPDATE receivers SET url = replace(url, 'silent', 'awake')")
        .await;
    office.skip_waits().await;
    let outbox = office.drain().await;
    assert_eq!(count_sent(outbox.items()), 6);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_redirect_is_not_followed_and_a_message_that_has_failed_can_be_retried(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let receiver = office.webhook("hook").await;
    office
        .channel(receiver["id"].text(), "all", &["issue.created"])
        .await;

    office
        .mock
        .will_answer((StatusCode::TEMPORARY_REDIRECT, [("location", "/elsewhere")]));
    owner.task(json!({})).await;
    let outbox = office.send_until(has_problem).await;
    let problem = outbox[0]["problem"].text();
    assert!(problem.contains("redirects are not followed"));

    office.mock.will_answer(StatusCode::NOT_FOUND);
    office
        .acme
        .app
        .sql("UPDATE deliveries SET failures = 8")
        .await;
    office.skip_waits().await;
    let failed = office.drain().await[0].take();
    assert_eq!(failed["status"], "failed");
    assert_eq!(failed["problem"], "The receiver answered 404 Not Found");

    let retry = format!("deliveries/{}/retry", failed["id"].text());
    owner.post(&retry, json!({})).await.is(202);
    assert_eq!(office.drain().await.each("status"), ["sent"]);
    owner
        .post(&retry, json!({}))
        .await
        .fails(422, "already_decided");

    for message in office.mock.take() {
        assert_eq!(message.path, "/hook");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_origin_that_the_operator_did_not_list_is_not_called(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let unlisted = crate::mock::Mock::start().await;
    let connect = async |url: &str| {
        let webhook = json!({ "kind": "webhook", "name": "x", "url": url });
        owner.post("C/receivers", webhook).await
    };

    connect(&unlisted.origin).await.fails(422, "--allow-origin");
    connect("ftp://hooks.invalid").await.fails(400, "https://");
    let by_name = unlisted.origin.replace("127.0.0.1", "localhost");
    connect(&by_name).await.fails(422, "--allow-origin");

    office
        .channel(&office.slack, "#all", &["issue.created"])
        .await;
    owner.task(json!({})).await;

    let delisted = office.acme.app.beside(|_| ()).await;
    let jobs = start_sending(&delisted.service);
    let outbox = eventually("refused", async || {
        let outbox = office.outbox().await;
        if has_problem(outbox.items()) {
            Some(outbox)
        } else {
            None
        }
    })
    .await;
    let problem = outbox[0]["problem"].text();
    assert!(problem.contains("--allow-origin"), "{outbox}");
    assert!(office.mock.take().is_empty(), "{outbox}");

    drop(jobs);
    delisted.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn adding_a_channel_twice_keeps_its_subscriptions(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let path = format!("receivers/{}/channels", office.slack);
    let channel = json!({ "address": "#ops", "events": ["issue.created"] });
    owner.post(&path, channel).await.is(201);

    let again = owner.post(&path, json!({ "address": "#ops" })).await;
    again.fails(409, "#ops already");
    let receivers = owner.get("C/receivers").await.is(200);
    let events = &receivers[0]["channels"][0]["events"];
    assert_eq!(*events, json!(["issue.created"]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_retried_request_queues_one_digest(pool: PgPool) {
    let office = Office::new(pool).await;
    let channel = office.channel(&office.slack, "#ops", &[]).await;
    let path = format!("channels/{channel}/digest");
    for key in ["first", "first", "second"] {
        let request = json!({ "idempotencyKey": key });
        office.acme.owner.post(&path, request).await.is(202);
    }
    assert_eq!(office.outbox().await.each("kind"), ["digest"; 2]);
}
