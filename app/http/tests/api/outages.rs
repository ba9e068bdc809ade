use std::time::Duration;

use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_exhausted_pool_refuses_everyone_and_recovers(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.private_task().await;
    let outsider = acme.member("outsider").await;
    let app = acme
        .app
        .beside(|settings| settings.pool_wait = Duration::from_secs(2))
        .await;
    let owner = acme.owner.at(&app);
    let outsider = outsider.at(&app);
    // It takes two people, because one gets half of the pool.
    let readers = [acme.member("ada").await, acme.member("bo").await];
    acme.owner.task(json!({})).await;
    let mut lock = acme.app.pool.begin().await.unwrap();
    sqlx::query("LOCK issue_comments")
        .execute(&mut *lock)
        .await
        .unwrap();
    let stuck = Vec::from_iter((0..4).map(|number| {
        let reader = readers[number % 2].at(&app);
        tokio::spawn(
            async move { while reader.get("issues/ACM-2/comments").await.status == 503 {} },
        )
    }));
    let waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    eventually("held every connection", async || {
        let blocked: i64 = sqlx::query_scalar(waiting)
            .fetch_one(&acme.app.pool)
            .await
            .unwrap();
        if blocked == 4 { Some(()) } else { None }
    })
    .await;

    let path = format!("issues/{task}");
    let replies = tokio::join!(
        owner.get(&path),
        outsider.get(&path),
        outsider.get("C/issues"),
        owner.get("ready"),
        owner.delete(&path)
    );
    for reply in <[Reply; 5]>::from(replies) {
        reply.fails(503, "unavailable");
    }
    lock.rollback().await.unwrap();
    futures::future::try_join_all(stuck).await.unwrap();
    assert!(owner.reads(&task).await);
    assert!(!outsider.reads(&task).await);
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_full_disk_refuses_a_write_whole_and_opens_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.private_task().await;
    let outsider = acme.member("outsider").await;
    let before = acme.app.dump().await;
    // What PostgreSQL raises on a full disk, at the last row of an update.
    acme.app
        .sql(
            "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
             CREATE TRIGGER no_space AFTER INSERT ON audit_events EXECUTE FUNCTION no_space()",
        )
        .await;

    acme.owner
        .update(&task, json!({ "visibility": "open" }))
        .await
        .fails(503, "unavailable");
    acme.owner
        .post(&format!("issues/{task}/access-grants"), outsider.subject())
        .await
        .fails(503, "unavailable");
    acme.owner
        .upload(
            &format!("C/issues/{task}/attachments"),
            ("a.txt", "text/plain"),
            "x",
        )
        .await
        .fails(503, "unavailable");
    assert!(acme.owner.reads(&task).await);
    assert!(!outsider.reads(&task).await);
    assert_eq!(acme.app.dump().await, before);
    assert_eq!(acme.app.stored_files(), 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_read_only_database_is_read_but_is_not_ready(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.private_task().await;
    let options = acme.app.pool.connect_options();
    acme.app
        .sql("UPDATE board_keys SET last_used_at = NULL")
        .await;
    let read_only = (*options)
        .clone()
        .options([("default_transaction_read_only", "on")]);
    let standby = PgPool::connect_with(read_only).await.unwrap();
    let owner = acme.owner.at(&App::new(standby.clone()));

    assert!(owner.reads(&task).await);
    owner
        .update(&task, json!({ "title": "x" }))
        .await
        .fails(503, "unavailable");
    owner.get("ready").await.fails(503, "read-only");
    standby.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn health_and_readiness_answer_while_the_database_does_not(pool: PgPool) {
    let app = App::new(pool);
    // Readiness reads no table, so this stands in for the function that it calls.
    app.sql(
        "CREATE FUNCTION current_setting(text) RETURNS text LANGUAGE sql AS $$ SELECT coalesce(min(id), 'off') FROM users $$;
         DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$",
    )
    .await;
    let server = app
        .beside(|settings| settings.pool_wait = Duration::from_secs(2))
        .await;
    let mut lock = app.pool.begin().await.unwrap();
    sqlx::query("LOCK users").execute(&mut *lock).await.unwrap();

    let balancer = server.nobody();
    let (health, ready) = tokio::join!(balancer.get("health"), balancer.get("ready"));
    health.fails(503, "The database did not answer");
    ready.fails(503, "The database did not answer");

    lock.rollback().await.unwrap();
    balancer.get("health").await.is(200);
    balancer.get("ready").await.is(200);
    server.service.close().await;
}
