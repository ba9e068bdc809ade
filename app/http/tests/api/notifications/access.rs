//! An item is written and shown only while its person can read what it is about.

use foldback_model::companies::PrivacyMode;
use foldback_testkit::*;

use super::{assign, comment, follow, inbox, kinds, listed, mark, mention, remove_access, unread};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_item_and_its_count_vanish_with_access(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    let grant = ada.share(&task, &ben).await;
    comment(&ada, &task, &mention(&ben)).await;
    let item = inbox(&ben).await[0].clone();
    assert_eq!(unread(&ben).await, 2);

    ada.revoke(&task, &grant).await.is(200);

    assert_eq!(inbox(&ben).await, json!([]));
    assert_eq!(unread(&ben).await, 0);
    for rest in ["", "/issues"] {
        let hidden = format!("C/notifications/{}{rest}", item["id"].text());
        let missing = format!("C/notifications/{UNUSED}{rest}");
        assert_eq!(
            ben.get(&hidden).await.is(404),
            ben.get(&missing).await.is(404)
        );
    }
    mark(&ben, &item, json!({ "read": true })).await.is(404);
    ben.post("issues/ACM-1/follow", json!({})).await.is(404);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nothing_is_kept_for_someone_who_could_not_read_it_then(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.task(json!({})).await;
    follow(&ben, &task).await;
    let hiding = json!({ "visibility": "private", "comment": mention(&ben), "status": "done" });
    ada.update(&task, hiding).await.is(200);
    comment(&ada, &task, "While he is out").await;

    ada.share(&task, &ben).await;

    assert_eq!(kinds(&ben).await, ["shared"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn relaxed_reading_tells_no_outsider(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    let relaxed = acme
        .app
        .beside(|settings| settings.privacy_mode = PrivacyMode::Off)
        .await;
    comment(&ada.at(&relaxed), &task, &mention(&ben)).await;

    let ben = ben.at(&relaxed);
    assert_eq!(inbox(&ben).await, json!([]));
    ben.post("issues/ACM-1/follow", json!({})).await.is(404);
    relaxed.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_vanishes_with_its_approval(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    let grant = ada.share(&task, &ben).await;
    let approval = ben.request(json!({ "issueIds": [task] })).await;
    let path = format!("approvals/{approval}/approve");
    ada.post(&path, json!({})).await.is(200);
    assert_eq!(kinds(&ben).await, ["decided", "shared"]);

    ada.revoke(&task, &grant).await.is(200);

    assert_eq!(inbox(&ben).await, json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_item_is_away_while_its_task_is_in_the_bin(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Binned").await;
    ben.delete("issues/ACM-1/follow").await.is(200);
    let id = inbox(&ben).await[0]["issueId"].text().to_owned();

    ada.delete("issues/ACM-1").await.is(200);
    assert_eq!(inbox(&ben).await, json!([]));

    let restore = format!("issues/{id}/restore");
    ada.post(&restore, json!({})).await.is(200);
    assert_eq!(kinds(&ben).await, ["assigned"]);
    assert_eq!(
        ben.get("issues/ACM-1/follow").await.is(200)["following"],
        false
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nobody_reaches_the_items_of_another(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let agent = acme.agent("Scout", &ben).await;
    assign(&ada, &ben, "His").await;
    let item = inbox(&ben).await[0].clone();

    mark(&ada, &item, json!({ "read": true })).await.is(404);
    mark(&agent, &item, json!({ "read": true })).await.is(403);
    agent.get("C/notifications").await.is(403);
    for path in [
        "C/notifications/mark-all-read",
        "issues/ACM-1/read",
        "issues/ACM-1/inbox-archive",
        "issues/ACM-1/follow",
    ] {
        agent.post(path, json!({})).await.is(403);
    }
    assert_eq!(agent.get("C/sidebar-badges").await.is(200)["inbox"], 0);
    assert_eq!(unread(&ben).await, 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn pages_step_over_hidden_items(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let hidden = ada.private_task().await;
    ada.share(&hidden, &ben).await;
    for title in ["1", "2", "3", "4"] {
        assign(&ada, &ben, title).await;
        comment(&ada, &hidden, &mention(&ben)).await;
    }
    remove_access(&ada, &hidden, &ben).await;
    ben.post("issues/ACM-4/read", json!({})).await.is(200);

    let first = ben.get("C/notifications?limit=2").await;
    assert_eq!(first.is(200).each("title"), ["4", "3"]);
    let second = ben.get(&first.next().unwrap()).await;
    assert_eq!(second.is(200).each("title"), ["2", "1"]);
    assert_eq!(second.next(), None);
    assert_eq!(
        listed(&ben, "limit=2&offset=1").await.each("title"),
        ["3", "2"]
    );
}
