//! The frame that says that an inbox has changed.

use foldback_testkit::*;

use super::{assign, comment, follow, mention, unread};

/// Whether the socket was told since it was last asked. `by` makes the task that marks the end of what is heard.
async fn was_told(socket: &mut Socket, by: &Client) -> bool {
    let last = by.task(json!({})).await;
    let frames = socket.frames_before(&last).await;
    frames.iter().any(|frame| frame["type"] == "inbox.changed")
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_the_persons_own_sockets_hear_of_an_item_or_a_mark(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let agent = acme.agent("Scout", &ben).await;
    let mut bens = ben.socket("").await.unwrap();
    let mut adas = ada.socket("").await.unwrap();
    let mut agents = agent.socket("").await.unwrap();

    assign(&ada, &ben, "Task").await;
    assert!(was_told(&mut bens, &ada).await);
    assert!(!was_told(&mut bens, &ada).await);

    ben.post("issues/ACM-1/read", json!({})).await.is(200);
    assert!(was_told(&mut bens, &ada).await);
    ben.post("issues/ACM-1/read", json!({})).await.is(200);
    assert!(!was_told(&mut bens, &ada).await);

    assert!(!was_told(&mut adas, &ada).await);
    assert!(!was_told(&mut agents, &ada).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn losing_an_unread_item_is_heard_and_a_hidden_change_is_not(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.private_task().await;
    let grant = ada.share(&task, &ben).await;
    let mut socket = ben.socket("").await.unwrap();

    ada.revoke(&task, &grant).await.is(200);
    assert!(was_told(&mut socket, &ada).await);

    comment(&ada, &task, &mention(&ben)).await;
    ada.delete("issues/ACM-1").await.is(200);
    assert!(!was_told(&mut socket, &ada).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_end_of_a_snooze_is_heard(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    assign(&ada, &ben, "Task").await;
    let snooze = "UPDATE notifications SET shown_at = now() + interval '2 seconds'";
    acme.app.sql(snooze).await;
    let mut socket = ben.socket("").await.unwrap();

    // On a slow machine it may be back before the socket opens.
    if unread(&ben).await == 0 {
        assert_eq!(socket.frame().await.unwrap()["type"], "inbox.changed");
    }
    assert_eq!(unread(&ben).await, 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn more_followers_than_fit_in_one_notice_are_all_told(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let task = ada.task(json!({})).await;
    follow(&ben, &task).await;
    let crowd = "WITH people AS (
            INSERT INTO users (id, name, email)
            SELECT gen_random_uuid(), 'Follower', n || '@example.com' FROM generate_series(1, 500) n RETURNING id
        ), joined AS (
            INSERT INTO memberships (company_id, user_id, role) SELECT c.id, p.id, 'viewer' FROM companies c, people p
        )
        INSERT INTO issue_follows SELECT i.company_id, i.id, p.id, true FROM issues i, people p";
    acme.app.sql(crowd).await;
    let mut socket = ben.socket("").await.unwrap();

    comment(&ada, &task, "To all").await;

    assert!(was_told(&mut socket, &ada).await);
    let rows = sqlx::query_scalar("SELECT count(*) FROM notifications");
    let rows: i64 = rows.fetch_one(&acme.app.pool).await.unwrap();
    assert_eq!(rows, 501);
}
