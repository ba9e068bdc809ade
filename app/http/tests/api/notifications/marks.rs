//! Reading, archiving, snoozing and pruning.

use foldback_service::notifications::expire_notifications;
use foldback_testkit::*;

use super::{assign, comment, inbox, listed, mark, unread};

const LATER: &str = "2999-01-01T00:00:00Z";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn items_are_read_and_archived_and_both_can_be_undone(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Old").await;
    assign(&ada, &ben, "New").await;
    let new = inbox(&ben).await[0].clone();

    mark(&ben, &new, json!({ "read": true })).await.is(200);
    assert_eq!(inbox(&ben).await.each("title"), ["New", "Old"]);
    assert_eq!(listed(&ben, "unread=true").await.each("title"), ["Old"]);
    assert_eq!(listed(&ben, "unread=false").await.each("title"), ["New"]);

    let both = json!({ "read": false, "archived": true });
    mark(&ben, &new, both).await.is(200);
    assert_eq!(inbox(&ben).await.each("title"), ["Old"]);
    assert_eq!(listed(&ben, "archived=true").await.each("title"), ["New"]);
    assert_eq!(unread(&ben).await, 1);

    let with_unknown = json!({ "ids": [new["id"], new["id"], UNUSED], "archived": false });
    let marked = ben.patch("C/notifications", with_unknown).await.is(200);
    assert_eq!(marked["count"], 1);
    assert_eq!(unread(&ben).await, 2);

    ben.post("C/notifications/mark-all-read", json!({}))
        .await
        .is(200);
    assert_eq!(unread(&ben).await, 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_snoozed_item_comes_back_unread_and_on_top(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Snoozed").await;
    let item = inbox(&ben).await[0].clone();
    mark(&ben, &item, json!({ "read": true })).await.is(200);
    mark(&ben, &item, json!({ "snoozedUntil": LATER }))
        .await
        .is(200);
    ben.post("issues/ACM-1/read", json!({})).await.is(200);
    ben.post("C/notifications/mark-all-read", json!({}))
        .await
        .is(200);
    assign(&ada, &ben, "Other").await;
    assert_eq!(inbox(&ben).await.each("title"), ["Other"]);
    assert_eq!(unread(&ben).await, 1);
    assert_eq!(
        listed(&ben, "snoozed=true").await.each("snoozedUntil"),
        [LATER]
    );

    let time_passes = "UPDATE notifications SET shown_at = now() WHERE shown_at > now()";
    acme.app.sql(time_passes).await;

    let items = listed(&ben, "unread=true").await;
    assert_eq!(items.each("title"), ["Snoozed", "Other"]);
    assert_eq!(items[0]["snoozedUntil"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_snooze_ends_by_hand_or_by_archiving(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Old").await;
    let item = inbox(&ben).await[0].clone();
    assign(&ada, &ben, "New").await;

    mark(&ben, &item, json!({ "snoozedUntil": LATER }))
        .await
        .is(200);
    mark(&ben, &item, json!({ "snoozedUntil": null }))
        .await
        .is(200);
    assert_eq!(inbox(&ben).await.each("title"), ["New", "Old"]);

    mark(&ben, &item, json!({ "snoozedUntil": LATER }))
        .await
        .is(200);
    mark(&ben, &item, json!({ "archived": true })).await.is(200);
    assert_eq!(listed(&ben, "snoozed=true").await, json!([]));
    assert_eq!(listed(&ben, "archived=true").await.each("title"), ["Old"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_mark_is_refused_with_its_cause(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Task").await;
    let item = inbox(&ben).await[0].clone();

    for (marks, cause) in [
        (json!({}), "Send `read`"),
        (json!({ "snoozedUntil": "2020-01-01" }), "in the future"),
        (json!({ "snoozedUntil": "soon" }), "snoozedUntil"),
        (
            json!({ "snoozedUntil": LATER, "read": true }),
            "comes back unread",
        ),
    ] {
        mark(&ben, &item, marks).await.fails(400, cause);
    }
    for ids in [vec![], vec![UNUSED; 1001]] {
        let marks = json!({ "ids": ids, "read": true });
        ben.patch("C/notifications", marks)
            .await
            .fails(400, "1 to 1000");
    }
    let both = ben.get("C/notifications?archived=true&snoozed=true").await;
    both.fails(400, "archiving ends a snooze");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn paperclips_routes_mark_the_items_of_one_task_and_log_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = assign(&ada, &ben, "Marked").await;
    comment(&ada, &task, "More").await;
    assign(&ada, &ben, "Other").await;
    let log = acme.owner.get("C/audit").await.is(200);

    let read = ben.post("issues/ACM-1/read", json!({})).await.is(200);
    assert_eq!(read["issueId"], task);
    assert_eq!(read["userId"], ben.id);
    assert!(read["lastReadAt"].is_string());
    assert_eq!(unread(&ben).await, 1);

    for removed in [true, false] {
        let reply = ben.delete("issues/ACM-1/read").await.is(200);
        assert_eq!(reply, json!({ "id": task, "removed": removed }));
    }
    assert_eq!(unread(&ben).await, 3);

    let archived = ben
        .post("issues/ACM-1/inbox-archive", json!({}))
        .await
        .is(200);
    assert!(archived["archivedAt"].is_string());
    assert_eq!(inbox(&ben).await.each("title"), ["Other"]);
    ben.delete("issues/ACM-1/inbox-archive").await.is(200);
    assert_eq!(unread(&ben).await, 3);

    ben.delete("issues/ACM-1/follow").await.is(200);
    assert_eq!(acme.owner.get("C/audit").await.is(200), log);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_badge_stops_at_a_hundred(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Task").await;
    let copies = "INSERT INTO notifications (id, company_id, user_id, shown_at, kind, issue_id)
        SELECT gen_random_uuid(), company_id, user_id, shown_at, kind, issue_id FROM notifications, generate_series(1, 150)";
    acme.app.sql(copies).await;

    assert_eq!(unread(&ben).await, 100);
    assert_eq!(listed(&ben, "limit=1000").await.items().len(), 151);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_sweep_keeps_unread_items_longer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    for title in ["Read", "Archived", "Unread"] {
        assign(&ada, &ben, title).await;
    }
    ben.post("issues/ACM-1/read", json!({})).await.is(200);
    ben.post("issues/ACM-2/inbox-archive", json!({}))
        .await
        .is(200);

    for (days_later, left) in [(89, 3), (2, 1), (273, 1), (2, 0)] {
        let ageing =
            format!("UPDATE notifications SET shown_at = shown_at - interval '{days_later} days'");
        acme.app.sql(&ageing).await;
        expire_notifications(&acme.app.service).await.unwrap();
        let rows = sqlx::query_scalar("SELECT count(*) FROM notifications");
        let rows: i64 = rows.fetch_one(&acme.app.pool).await.unwrap();
        assert_eq!(rows, left);
    }
}
