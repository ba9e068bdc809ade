use foldback_model::runs::LogStream;
use foldback_service::files::sweep_files;
use foldback_service::maintenance::expire_idempotency_keys;
use foldback_service::runs::{Ending, expire_run_logs};
use foldback_testkit::*;

async fn count(app: &App, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(&app.pool).await.unwrap()
}

/// A run on a new private task, which has logged two lines.
async fn logging_run(acme: &Company, agent: &str) -> Running {
    let task = json!({ "visibility": "private", "assigneeAgentId": agent });
    acme.owner.task(task).await;
    let running = acme.next_run().await.unwrap();
    for (seq, text) in [(1, "first words"), (2, "last words")] {
        let logged = running.run.log(seq, LogStream::Stdout, text.into());
        logged.await.unwrap();
    }
    running
}

async fn end_days_ago(acme: &Company, running: &Running, days: u32) {
    let finished = running.run.finish(Ending::success(), "the response", "");
    finished.await.unwrap();
    let id = &running.id;
    let age =
        format!("UPDATE runs SET finished_at = now() - interval '{days} days' WHERE id = '{id}'");
    acme.app.sql(&age).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_old_log_is_removed_and_tells_only_its_readers_so(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let outsider = acme.member("outsider").await;
    let agent = acme.worker("Scout").await;
    let old = logging_run(&acme, &agent).await;
    end_days_ago(&acme, &old, 31).await;
    let recent = logging_run(&acme, &agent).await;
    end_days_ago(&acme, &recent, 29).await;
    let unfinished = logging_run(&acme, &agent).await;
    // More lines than go in one batch.
    let more_lines = format!(
        "INSERT INTO run_log_lines SELECT company_id, id, log_bytes + n, 'x' FROM runs, generate_series(1, 2500) n WHERE id = '{0}';
         UPDATE runs SET log_bytes = log_bytes + 2500 WHERE id = '{0}'",
        old.id
    );
    acme.app.sql(&more_lines).await;

    assert_eq!(acme.app.stored_files(), 2);

    expire_run_logs(&acme.app.service, 30).await.unwrap();
    sweep_files(&acme.app.service).await;

    for view in ["log", "log?offset=100&limitBytes=1", "transcript"] {
        let reply = owner
            .get(&format!("heartbeat-runs/{}/{view}", old.id))
            .await;
        assert!(reply.is(200)["nextOffset"].is_null());
        assert!(
            reply.text.contains("This log was removed"),
            "{}",
            reply.text
        );
        assert!(!reply.text.contains("words"), "{}", reply.text);
    }
    assert!(!outsider.reads_run(&old.id).await);

    let record = owner.run(&old.id).await;
    assert_eq!(record["status"], "succeeded");
    assert!(record["responsePath"].is_null());
    assert_eq!(acme.app.stored_files(), 1);

    for kept in [&recent, &unfinished] {
        let reply = owner.get(&format!("heartbeat-runs/{}/log", kept.id)).await;
        assert!(reply.text.contains("first words"));
        assert!(reply.text.contains("last words"));
    }
    assert_eq!(
        count(&acme.app, "SELECT count(*) FROM run_log_lines").await,
        5
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_idempotency_key_lasts_seven_days(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = json!({ "title": "Once", "idempotencyKey": "once" });
    acme.owner.post("C/issues", task.clone()).await.is(201);
    let older_keys = "INSERT INTO idempotency_keys
        SELECT int4send(n), gen_random_uuid(), now() - interval '2 days' FROM generate_series(1, 2500) n";
    acme.app.sql(older_keys).await;

    for (days, status) in [(6, 200), (2, 201)] {
        let age =
            format!("UPDATE idempotency_keys SET created_at = created_at - interval '{days} days'");
        acme.app.sql(&age).await;
        expire_idempotency_keys(&acme.app.service).await.unwrap();
        acme.owner.post("C/issues", task.clone()).await.is(status);
        assert_eq!(
            count(&acme.app, "SELECT count(*) FROM idempotency_keys").await,
            1
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_sweep_takes_more_loose_files_than_go_in_one_batch(pool: PgPool) {
    let app = App::new(pool);
    let loose = "INSERT INTO loose_files (id, remove_after) SELECT gen_random_uuid(), now() FROM generate_series(1, 250)";
    app.sql(loose).await;
    sweep_files(&app.service).await;

    assert_eq!(count(&app, "SELECT count(*) FROM loose_files").await, 0);
}
