//! One caller's slow work holds up nobody else. A lock that the test holds plays the slow part.

use std::time::Duration;

use foldback_testkit::*;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use sqlx::{AssertSqlSafe, Postgres, Transaction};
use tokio::task::JoinHandle;

async fn hold(app: &App, lock: &str) -> Transaction<'static, Postgres> {
    let mut tx = app.pool.begin().await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(lock.to_owned()))
        .execute(&mut *tx)
        .await
        .unwrap();
    tx
}

/// Takes the company's lock, as another server would.
async fn hold_lock_of(company: &Company) -> Transaction<'static, Postgres> {
    let id: uuid::Uuid = company.id.parse().unwrap();
    let key = id.as_u64_pair().1.cast_signed();
    hold(
        &company.app,
        &format!("SELECT pg_advisory_xact_lock({key})"),
    )
    .await
}

async fn until_queries_wait(app: &App, count: i64) {
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually(&format!("had {count} queries waiting"), async || {
        let found: i64 = sqlx::query_scalar(waiting)
            .fetch_one(&app.pool)
            .await
            .unwrap();
        if found == count { Some(()) } else { None }
    })
    .await;
}

/// Each has a key of its own, because the requests of one key take turns anyway.
async fn writers(author: &Client, count: usize) -> Vec<Client> {
    let mut writers = Vec::new();
    for _ in 0..count {
        let key = author
            .post("board-api-keys", json!({ "name": "Writer" }))
            .await
            .is(201);
        writers.push(author.with_key(key["token"].text()));
    }
    writers
}

fn spawn_comments(writers: Vec<Client>, task: &str) -> Vec<JoinHandle<Reply>> {
    let spawn = |writer: Client| {
        let path = format!("issues/{task}/comments");
        tokio::spawn(async move { writer.post(&path, json!({ "body": "Waiting" })).await })
    };
    writers.into_iter().map(spawn).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn writers_behind_a_long_change_hold_no_connection_and_other_companies_go_on(pool: PgPool) {
    let acme = Company::new(pool).await;
    let globex = acme.app.company("Globex").await;
    let task = acme.owner.task(json!({})).await;
    let scout = acme.worker("Scout").await;
    acme.owner.wake(&scout, None).await;
    let atlas = globex.worker("Atlas").await;
    let wake = globex.owner.wake(&atlas, None).await;
    // This server has four connections.
    let app = acme.app.beside(|_| ()).await;
    let owner = acme.owner.at(&app);

    let writers = writers(&owner, 10).await;
    let slow_part = hold(&acme.app, "LOCK scope_changes").await;
    let preview = tokio::spawn({
        let owner = owner.clone();
        let path = format!("issues/{task}/access-preview");
        async move { owner.post(&path, json!({ "visibility": "private" })).await }
    });
    until_queries_wait(&app, 1).await;
    let comments = spawn_comments(writers, &task);

    let neighbour = globex.owner.at(&app);
    for _ in 0..20 {
        let theirs = neighbour.task(json!({})).await;
        assert!(neighbour.reads(&theirs).await);
    }
    assert!(owner.reads(&task).await);

    until_queries_wait(&app, 1).await;
    // Acme's run is the older one. The queue passes over it, on this server and on another.
    let claimed = foldback_service::runs::queue::claim(&app.service).await;
    assert_eq!(claimed.unwrap().unwrap().id.to_string(), wake["id"].text());
    assert!(acme.next_run().await.is_none());

    slow_part.rollback().await.unwrap();
    preview.await.unwrap().is(200);
    for comment in comments {
        comment.await.unwrap().is(201);
    }
    eventually("started the run that waited", async || {
        acme.next_run().await
    })
    .await;
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn whoever_does_not_manage_the_work_is_refused_without_the_companys_lock(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let task = format!("issues/{}", acme.owner.task(json!({})).await);
    let project = format!("projects/{}", acme.owner.project("Site", "open").await);
    let lock = hold_lock_of(&acme).await;

    for work in [&task, &project] {
        let hiding = json!({ "visibility": "private" });
        let preview = maya.post(&format!("{work}/access-preview"), hiding).await;
        preview.fails(403, "manager_required");
        let removal = format!("{work}/remove-access");
        let removal = maya.post(&removal, acme.owner.subject()).await;
        removal.fails(403, "manager_required");
        maya.delete(work).await.fails(403, "manager_required");
    }
    lock.rollback().await.unwrap();
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn writers_that_wait_for_another_server_leave_half_of_the_pool_free(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    let app = acme.app.beside(|_| ()).await;
    let owner = acme.owner.at(&app);
    let writers = writers(&owner, 10).await;
    let lock = hold_lock_of(&acme).await;
    let comments = spawn_comments(writers, &task);
    until_queries_wait(&app, 2).await;

    for _ in 0..20 {
        assert!(owner.reads(&task).await);
    }
    until_queries_wait(&app, 2).await;
    lock.rollback().await.unwrap();
    for comment in comments {
        comment.await.unwrap().is(201);
    }
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_callers_heavy_requests_take_turns_and_too_many_are_refused(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let task = acme.owner.task(json!({})).await;
    let app = acme.app.beside(|_| ()).await;
    let owner = acme.owner.at(&app);
    let slow_part = hold(&acme.app, "LOCK cost_events").await;
    let spawn = |_| {
        let owner = owner.clone();
        tokio::spawn(async move { owner.get("issues/ACM-1/cost-summary").await })
    };
    let mut requests = FuturesUnordered::from_iter((0..101).map(spawn));

    let refused = requests.next().await.unwrap().unwrap();
    refused.fails(429, "rate_limited");
    assert_eq!(refused.header("retry-after"), Some("1"));

    until_queries_wait(&app, 2).await;
    assert!(owner.reads(&task).await);
    ada.at(&app).get("C/search?q=task").await.is(200);

    slow_part.rollback().await.unwrap();
    while let Some(reply) = requests.next().await {
        reply.unwrap().is(200);
    }
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_query_ends_when_its_client_leaves(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({})).await;
    let app = acme.app.beside(|_| ()).await;
    let owner = acme.owner.at(&app);
    let slow_part = hold(&acme.app, "LOCK issue_comments").await;
    let comments = spawn_comments(vec![owner.clone()], &task);
    until_queries_wait(&app, 1).await;
    comments[0].abort();
    until_queries_wait(&app, 0).await;

    // Its lock on the company has gone with it.
    owner
        .patch("C", json!({ "description": "Free" }))
        .await
        .is(200);
    slow_part.rollback().await.unwrap();
    assert_eq!(owner.get("issues/ACM-1/comments").await.is(200), json!([]));
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_request_past_the_time_limit_is_stopped_and_writes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme.owner.task(json!({ "title": "Before" })).await;
    let app = acme
        .app
        .beside(|settings| settings.time_limit = Some(Duration::from_secs(2)))
        .await;
    let slow_part = hold(&acme.app, "LOCK issue_comments").await;
    let edit = json!({ "title": "After", "comment": "Why" });

    acme.owner
        .at(&app)
        .update(&task, edit)
        .await
        .fails(503, "took longer");
    until_queries_wait(&app, 0).await;
    slow_part.rollback().await.unwrap();
    assert_eq!(acme.owner.issue(&task).await["title"], "Before");
    app.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_keys_ordinary_requests_leave_half_of_the_pool_free(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let task = acme.owner.task(json!({})).await;
    let app = acme.app.beside(|_| ()).await;
    let slow_part = hold(&acme.app, "LOCK issue_comments").await;
    let spawn = |_| {
        let owner = acme.owner.at(&app);
        tokio::spawn(async move { owner.get("issues/ACM-1/comments").await })
    };
    let requests = Vec::from_iter((0..20).map(spawn));
    until_queries_wait(&app, 2).await;

    for _ in 0..20 {
        assert!(ada.at(&app).reads(&task).await);
    }
    slow_part.rollback().await.unwrap();
    for request in requests {
        request.await.unwrap().is(200);
    }
    app.service.close().await;
}
