//! What a running server removes.

use std::fs;

use foldback_model::runs::LogStream;
use foldback_testkit::{Company, Json, MIGRATIONS, PgPool, SECRET_KEY, json, wait_until};

use crate::server::{Server, eventually, foldback};
use crate::{postgres_of, serve, url_of};

#[test]
fn the_log_of_postgres_is_rotated_and_is_still_written() {
    let data = tempfile::tempdir().unwrap();
    let log = data.path().join("postgres/postgres.log");
    fs::create_dir(data.path().join("postgres")).unwrap();
    fs::write(&log, "x".repeat(11 << 20) + "the last old line\n").unwrap();

    let running = serve(data.path());
    eventually("rotated", || log.metadata().unwrap().len() < 1 << 20);
    let previous = fs::read_to_string(data.path().join("postgres/postgres.log.1")).unwrap();
    assert!(previous.contains("the last old line"));
    assert!(previous.len() < 11 << 20);

    let postgres = postgres_of(data.path());
    drop(running);
    let current = fs::read_to_string(log).unwrap();
    assert!(current.contains(&format!("[{postgres}] LOG:  database system is shut down")));
    assert!(!current.contains('\0'));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn run_logs_are_kept_unless_the_operator_sets_a_period(pool: PgPool) {
    let data = tempfile::tempdir().unwrap();
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    acme.owner.wake(&agent, None).await;
    let running = acme.next_run().await.unwrap();
    running
        .run
        .log(1, LogStream::Stdout, "hello".into())
        .await
        .unwrap();
    running.succeed().await;
    acme.owner.task(json!({ "idempotencyKey": "once" })).await;
    let age = "UPDATE runs SET finished_at = '2020-01-01';
               UPDATE idempotency_keys SET created_at = '2020-01-01'";
    acme.app.sql(age).await;

    let log = async || {
        let path = format!("heartbeat-runs/{}/log", running.id);
        acme.owner.get(&path).await.is(200)["content"]
            .text()
            .to_owned()
    };
    let mut serve = foldback(data.path());
    serve
        .arg("serve")
        .env("DATABASE_URL", url_of(&acme.app.pool));
    serve.env("FOLDBACK_SECRET_KEY", SECRET_KEY);

    // Keys are swept after logs.
    let server = Server::start(&mut serve);
    wait_until("expired the key", async || {
        let count = sqlx::query_scalar("SELECT count(*) FROM idempotency_keys");
        let keys: i64 = count.fetch_one(&acme.app.pool).await.unwrap();
        keys == 0
    })
    .await;
    assert!(log().await.contains("hello"));
    drop(server);

    let _server = Server::start(serve.env("FOLDBACK_RUN_LOG_DAYS", "30"));
    wait_until("removed the log", async || {
        log().await.contains("keeps logs for 30 days")
    })
    .await;
}
