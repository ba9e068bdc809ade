use axum::http::StatusCode;
use foldback_model::runs::LogStream;
use foldback_service::runs::Ending;
use foldback_testkit::*;

use crate::mock::code_in;
use crate::{Office, has_problem, send};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_turns_private_in_the_outbox_reaches_no_channel_and_no_plugin(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let events = ["issue.created", "issue.comment_added"];
    let channel = office.channel(&office.slack, "#all", &events).await;
    let plugin = office.acme.plugin(&["issues.read"]).await;
    let subscription =
        json!({ "url": format!("{}/plugin", office.mock.origin), "events": ["issue.created"] });
    plugin
        .host("webhooks.subscribe", subscription)
        .await
        .is(200);

    let task = owner.task(json!({ "title": "Secret title" })).await;
    let comments = format!("issues/{task}/comments");
    let remark = json!({ "body": "Secret remark" });
    owner.post(&comments, remark).await.is(201);
    send(owner, &task, json!({ "channelId": channel })).await;
    owner
        .post(&format!("channels/{channel}/digest"), json!({}))
        .await
        .is(202);
    owner
        .update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    owner
        .task(json!({ "title": "Secret from birth", "visibility": "private" }))
        .await;
    owner.task(json!({ "title": "Plain" })).await;

    let outbox = office.drain().await;
    assert_eq!(
        outbox.each("status"),
        [
            "withheld", "withheld", "withheld", "withheld", "sent", "sent", "sent"
        ]
    );
    let received = office.mock.take();
    assert_eq!(received.len(), 3);
    for message in &received {
        assert!(message.text.contains("Plain"));
        assert!(!message.text.contains("Secret"));
    }

    let dump = office.acme.app.dump().await;
    for row in dump.lines().filter(|row| row.starts_with("deliveries")) {
        assert!(!row.contains("Secret"));
        assert!(!row.contains("Plain"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_direct_message_is_checked_at_each_attempt(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let maya = office.acme.member("maya").await;
    let task = owner
        .task(json!({ "title": "Secret", "visibility": "private" }))
        .await;
    let to_maya = json!({ "receiverId": office.slack, "recipientUserIds": [maya.id] });
    owner
        .post(&format!("issues/{task}/publications"), to_maya.clone())
        .await
        .fails(422, "linked");

    office.link(&maya, "UMAYA").await;
    let grant = owner.share(&task, &maya).await;
    send(owner, &task, to_maya.clone()).await;
    office.drain().await;
    let message = office.mock.take().remove(0).body;
    assert_eq!(message["channel"], "UMAYA");
    assert!(message["text"].text().contains("ACM-1"), "{message}");

    office.mock.will_answer(StatusCode::BAD_GATEWAY);
    send(owner, &task, to_maya.clone()).await;
    office.send_until(has_problem).await;
    send(owner, &task, to_maya.clone()).await;
    owner.revoke(&task, &grant).await.is(200);
    office.skip_waits().await;
    office.mock.take();
    let outbox = office.drain().await;
    assert_eq!(outbox.each("status")[2..], ["withheld", "withheld"]);

    let open_task = owner.task(json!({})).await;
    send(owner, &open_task, to_maya).await;
    owner
        .delete(&format!("C/members/{}", maya.id))
        .await
        .is(200);
    assert_eq!(office.drain().await[4]["status"], "withheld");
    assert!(office.mock.take().is_empty());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_direct_message_about_private_work_holds_only_its_identifier_and_a_link(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    office.link(owner, "UOWNER").await;

    for (visibility, has_text) in [("private", false), ("open", true)] {
        let fields = json!({
            "title": "Zebra title",
            "description": "Zebra plan",
            "visibility": visibility,
        });
        let task = owner.task(fields).await;
        let identifier = owner.get(&format!("issues/{task}")).await.is(200)["identifier"].take();
        let comments = format!("issues/{task}/comments");
        let comment = owner
            .post(&comments, json!({ "body": "Zebra remark" }))
            .await
            .is(201);

        let mut to_owner = json!({ "receiverId": office.slack, "recipientUserIds": [owner.id] });
        send(owner, &task, to_owner.clone()).await;
        to_owner["commentId"] = comment["id"].clone();
        send(owner, &task, to_owner).await;
        office.drain().await;

        let link = format!("https://foldback.test/issues/{}", identifier.text());
        let messages = office.mock.take();
        assert_eq!(messages.len(), 2);
        for message in messages {
            assert!(message.text.contains(&link), "{}", message.text);
            assert_eq!(message.text.contains("Zebra"), has_text, "{}", message.text);
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_read_private_work_is_kept_from_channels(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let agent = office.acme.worker("Scout").await;
    let channel = office
        .channel(&office.slack, "#all", &["run.finished"])
        .await;
    let open = owner.task(json!({})).await;
    let private = owner.private_task().await;
    let agent_client = owner.agent_acting_for_me(&agent).await;
    owner.share(&private, &agent_client).await;

    for (read, output) in [(&open, "Plain output"), (&private, "Secret output")] {
        owner.wake(&agent, Some(&open)).await;
        let running = office.acme.next_run().await.unwrap();
        running.client.issue(read).await;
        running
            .run
            .log(1, LogStream::Stdout, output.into())
            .await
            .unwrap();
        running
            .run
            .finish(Ending::success(), output, "")
            .await
            .unwrap();
        let message = json!({ "channelId": channel, "runId": running.id });
        send(owner, &open, message).await;
    }

    let outbox = office.drain().await;
    assert_eq!(outbox.each("status"), ["sent", "sent", "withheld"]);
    for message in office.mock.take() {
        assert!(message.text.contains("Plain output"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_digest_leaves_on_schedule_and_counts_open_work_only(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let channel = json!({ "address": "#all", "digest": "daily", "digestHour": 6 });
    let channel = owner
        .put(&format!("receivers/{}/channels", office.slack), channel)
        .await
        .is(200);
    assert!(
        channel["nextDigestAt"].text().contains("T06:00:00"),
        "{channel}"
    );
    owner.task(json!({ "title": "Plain" })).await;
    owner
        .task(json!({ "title": "Secret", "visibility": "private" }))
        .await;

    office
        .acme
        .app
        .sql("UPDATE channels SET next_digest_at = now()")
        .await;
    office
        .send_until(|outbox| outbox.iter().any(|delivery| delivery["status"] == "sent"))
        .await;

    let digest = office.mock.take().remove(0).body;
    let text = digest["text"].text();
    assert!(text.ends_with(": 1\n• ACM-1 Plain (Backlog)"), "{digest}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_identity_needs_the_code_that_was_sent_to_it(pool: PgPool) {
    let office = Office::new(pool).await;
    let maya = office.acme.member("maya").await;
    let path = format!("receivers/{}/identity", office.slack);
    let confirm = async |code: &str| {
        maya.post(&format!("{path}/confirm"), json!({ "code": code }))
            .await
    };
    let request_code = async |address: &str| {
        maya.put(&path, json!({ "address": address })).await.is(200);
        office.drain().await;
        code_in(&office.mock.take()[0].body)
    };

    maya.put(&path, json!({ "address": "C0CHANNEL" }))
        .await
        .fails(400, "member id");

    let own_code = request_code("UMAYA").await;
    let others_code = request_code("UOTHER").await;
    for _ in 0..5 {
        confirm(&own_code).await.fails(422, "not the code");
    }
    confirm(&others_code).await.fails(422, "tried too often");

    let code = request_code(" <@umaya> ").await;
    let carelessly_typed = format!(" {} ", code.to_lowercase());
    assert_eq!(
        confirm(&carelessly_typed).await.is(200),
        json!({ "address": "UMAYA", "verified": true })
    );
    maya.put(&path, json!({ "address": "UOTHER" }))
        .await
        .is(429);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_channel_whose_name_looks_like_a_member_id_cannot_be_linked(pool: PgPool) {
    let office = Office::new(pool).await;
    let owner = &office.acme.owner;
    let path = format!("receivers/{}/identity", office.slack);
    owner
        .put(&path, json!({ "address": "watercooler" }))
        .await
        .is(200);
    assert_eq!(office.drain().await.each("status"), ["failed"]);

    let code = code_in(&office.mock.take()[0].body);
    owner
        .post(&format!("{path}/confirm"), json!({ "code": code }))
        .await
        .fails(422, "wrong_code");
}
