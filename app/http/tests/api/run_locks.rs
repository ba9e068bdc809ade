//! A run starts, spends and ends under its company's shared lock. Finer locks keep it right against other writers.

use std::collections::BTreeSet;

use foldback_service::runs::keep_up;
use foldback_testkit::*;
use futures::future::join_all;
use futures::join;
use sqlx::{AssertSqlSafe, Postgres, Transaction};

const ROUNDS: usize = 20;

/// A transaction that stays open, as another server's slow one would.
async fn hold(app: &App, statement: &str) -> Transaction<'static, Postgres> {
    let mut tx = app.pool.begin().await.unwrap();
    let statement = AssertSqlSafe(statement.to_owned());
    sqlx::raw_sql(statement).execute(&mut *tx).await.unwrap();
    tx
}

async fn count(app: &App, rows: &str) -> i64 {
    let query = AssertSqlSafe(format!("SELECT count(*) FROM {rows}"));
    sqlx::query_scalar(query)
        .fetch_one(&app.pool)
        .await
        .unwrap()
}

async fn until_queries_wait(app: &App, expected: i64) {
    let waiting =
        "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    wait_until(&format!("had {expected} queries waiting"), async || {
        count(app, waiting).await == expected
    })
    .await;
}

/// Stops each such write, as in `UPDATE ON issues`, until the returned transaction ends. Even a job waits for that.
async fn pause_before(app: &App, write: &str) -> Transaction<'static, Postgres> {
    let lock = "pg_advisory_xact_lock(0, 0)";
    app.sql(&format!(
        "CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
             AS $$ BEGIN PERFORM {lock}; RETURN NULL; END $$;
         CREATE TRIGGER pause BEFORE {write} EXECUTE FUNCTION pause()"
    ))
    .await;
    hold(app, &format!("SELECT {lock}")).await
}

/// Does `meanwhile` after the queue has chosen a run on a task, and before that run's row is locked.
async fn start_overtaken_by(
    acme: &Company,
    meanwhile: impl Future<Output = ()>,
) -> Option<Running> {
    let pause = pause_before(&acme.app, "UPDATE ON issues").await;
    let overtake = async {
        until_queries_wait(&acme.app, 1).await;
        meanwhile.await;
        pause.rollback().await.unwrap();
    };
    let (started, ()) = join!(acme.next_run(), overtake);
    started
}

async fn assert_only_run_waits_for(acme: &Company, cause: &str) {
    let live = acme.owner.get("C/live-runs").await.is(200);
    assert_eq!(live.each("waitingFor"), [cause]);
}

/// A slow machine can make the queue pass over a company, so this tries again.
async fn start(acme: &Company) -> Running {
    eventually("started a run", async || acme.next_run().await).await
}

/// Leaves the follow-ups, whose time has not come.
async fn finish_queue(acme: &Company) {
    let due = "runs WHERE status = 'queued' AND not_before IS NULL";
    while count(&acme.app, due).await > 0 {
        start(acme).await.succeed().await;
    }
}

async fn assigned_task(acme: &Company, agent: &str) -> String {
    acme.owner.task(json!({ "assigneeAgentId": agent })).await
}

async fn status_of(acme: &Company, agent: &str) -> Value {
    acme.owner.get(&format!("agents/{agent}")).await.is(200)["status"].take()
}

async fn spend(client: &Client, agent: &str, cents: i32) {
    let cost = json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": cents });
    client.post("C/cost-events", cost).await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_starts_spends_and_ends_beside_another_writer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let task = assigned_task(&acme, &agent).await;
    let id: uuid::Uuid = acme.id.parse().unwrap();
    let key = id.as_u64_pair().1.cast_signed();
    let writer = hold(
        &acme.app,
        &format!("SELECT pg_advisory_xact_lock_shared({key})"),
    )
    .await;

    let run = start(&acme).await;
    spend(&run.client, &agent, 5).await;
    run.succeed().await;
    assert_eq!(acme.owner.run(&run.id).await["status"], "succeeded");

    acme.owner.wake(&agent, Some(&task)).await;
    let run = start(&acme).await;
    let cancel = format!("heartbeat-runs/{}/cancel", run.id);
    assert_eq!(
        acme.owner.post(&cancel, json!({})).await.is(200)["status"],
        "cancelled"
    );

    acme.owner.wake(&agent, Some(&task)).await;
    let run = start(&acme).await;
    acme.app
        .sql("UPDATE runs SET lease_ends_at = '-infinity' WHERE status = 'running'")
        .await;
    keep_up(&acme.app.service).await.unwrap();
    assert_eq!(acme.owner.run(&run.id).await["status"], "interrupted");
    writer.rollback().await.unwrap();
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_queue_passes_over_a_task_that_a_slow_writer_holds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    assigned_task(&acme, &agent).await;
    let writer = hold(&acme.app, "SELECT FROM issues FOR NO KEY UPDATE").await;
    assert!(acme.next_run().await.is_none());
    writer.rollback().await.unwrap();
    start(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_queue_passes_over_an_agent_that_a_slow_writer_holds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let globex = acme.app.company("Globex").await;
    let scout = acme.worker("Scout").await;
    let atlas = globex.worker("Atlas").await;
    let older = acme.owner.wake(&scout, None).await;
    let newer = globex.owner.wake(&atlas, None).await;
    let row = format!("SELECT FROM agents WHERE id = '{scout}' FOR NO KEY UPDATE");
    let writer = hold(&acme.app, &row).await;
    assert_eq!(start(&globex).await.id, newer["id"].text());
    writer.rollback().await.unwrap();
    assert_eq!(start(&acme).await.id, older["id"].text());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn upkeep_passes_over_a_task_that_a_slow_writer_holds(pool: PgPool) {
    let acme = Company::new(pool).await;
    let globex = acme.app.company("Globex").await;
    let scout = acme.worker("Scout").await;
    let atlas = globex.worker("Atlas").await;
    let task = assigned_task(&acme, &scout).await;
    let held_up = start(&acme).await;
    assigned_task(&globex, &atlas).await;
    let other = start(&globex).await;
    acme.app
        .sql("UPDATE runs SET lease_ends_at = '-infinity'")
        .await;

    let writer = hold(&acme.app, &format!("SELECT lock_task('{task}')")).await;
    keep_up(&acme.app.service).await.unwrap();
    assert_eq!(acme.owner.run(&held_up.id).await["status"], "running");
    assert_eq!(globex.owner.run(&other.id).await["status"], "interrupted");

    writer.rollback().await.unwrap();
    keep_up(&acme.app.service).await.unwrap();
    assert_eq!(acme.owner.run(&held_up.id).await["status"], "interrupted");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_stays_queued_if_its_agents_budget_is_reached_during_its_start(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let budget = json!({ "budgetMonthlyCents": 10 });
    acme.owner
        .patch(&format!("agents/{agent}/budgets"), budget)
        .await
        .is(200);
    let task = assigned_task(&acme, &agent).await;

    let started = start_overtaken_by(&acme, spend(&acme.owner, &agent, 10)).await;
    assert!(started.is_none());
    assert_only_run_waits_for(&acme, "agent_budget").await;
    assert_eq!(acme.owner.issue(&task).await["status"], "todo");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_run_starts_while_a_report_that_reaches_the_companys_budget_commits(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.worker("Scout").await;
    let atlas = acme.worker("Atlas").await;
    let budget = json!({ "budgetMonthlyCents": 10 });
    acme.owner.patch("C/budgets", budget).await.is(200);
    assigned_task(&acme, &scout).await;

    let pause = pause_before(&acme.app, "INSERT ON budget_incidents").await;
    let try_to_start = async {
        until_queries_wait(&acme.app, 1).await;
        assert!(acme.next_run().await.is_none());
        pause.rollback().await.unwrap();
    };
    join!(spend(&acme.owner, &atlas, 10), try_to_start);
    assert_only_run_waits_for(&acme, "company_budget").await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_stays_queued_if_it_gains_suspended_work_during_its_start(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let hire = json!({
        "name": "Scout",
        "adapterType": "http",
        "adapterConfig": { "url": "https://example.com/ours" },
    });
    let agent = acme.hire(hire).await;
    let secret = acme.owner.private_task().await;
    let reader = acme.owner.agent_acting_for_me(&agent).await;
    acme.owner.share(&secret, &reader).await;
    let steering = json!({ "adapterConfig": { "url": "https://example.com/theirs" } });
    maya.patch(&format!("agents/{agent}"), steering)
        .await
        .is(200);
    let open = acme.owner.task(json!({})).await;
    let queued = acme.owner.wake(&agent, Some(&open)).await;

    // As a wake does that coalesces into the run, from a run that has read the secret.
    let run_id = queued["id"].text();
    let restrict = format!("SELECT add_run_restrictions('{run_id}', ARRAY['{secret}'::uuid])");
    let started = start_overtaken_by(&acme, acme.app.sql(&restrict)).await;
    assert!(started.is_none());
    assert_only_run_waits_for(&acme, "agent_changed").await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn simultaneous_starts_keep_to_an_agents_limit(pool: PgPool) {
    let acme = Company::new(pool).await;
    let fields = json!({
        "name": "Scout",
        "adapterConfig": { "command": "true" },
        "runtimeConfig": { "heartbeat": { "maxConcurrentRuns": 1 } },
    });
    let agent = acme.hire(fields).await;
    for _ in 0..ROUNDS {
        assigned_task(&acme, &agent).await;
    }
    for _ in 0..ROUNDS {
        let claims = join_all((0..4).map(|_| acme.next_run())).await;
        let started = Vec::from_iter(claims.into_iter().flatten());
        assert_eq!(started.len(), 1);
        started[0].succeed().await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn simultaneous_starts_of_two_agents_take_turns_in_a_private_workspace(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agents = [acme.worker("Scout").await, acme.worker("Atlas").await];
    for _ in 0..ROUNDS {
        let task = acme.owner.private_task().await;
        for agent in &agents {
            let reader = acme.owner.agent_acting_for_me(agent).await;
            acme.owner.share(&task, &reader).await;
            acme.owner.wake(agent, Some(&task)).await;
        }
        let claims = join_all((0..3).map(|_| acme.next_run())).await;
        let started = Vec::from_iter(claims.into_iter().flatten());
        assert_eq!(started.len(), 1);
        started[0].succeed().await;
        finish_queue(&acme).await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_checkout_against_its_runs_end_leaves_the_task_free(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        let task = acme.owner.task(json!({ "status": "todo" })).await;
        acme.owner.wake(&agent, None).await;
        let run = start(&acme).await;
        let path = format!("issues/{task}/checkout");
        let checkout = run.client.post(
            &path,
            json!({ "agentId": agent, "expectedStatuses": ["todo"] }),
        );
        let (reply, ()) = join!(checkout, run.succeed());
        assert!([200, 401].contains(&reply.status), "{}", reply.text);
        assert_eq!(acme.owner.issue(&task).await["checkoutRunId"], Value::Null);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_runs_end_waits_for_a_write_that_the_run_has_begun(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let task = acme.owner.task(json!({})).await;
    acme.owner.wake(&agent, None).await;
    let run = start(&acme).await;
    let path = format!("issues/{task}/comments");

    let slow_part = hold(&acme.app, "LOCK issue_comments IN SHARE MODE").await;
    let comment = run.client.post(&path, json!({ "body": "In time" }));
    let end = async {
        until_queries_wait(&acme.app, 1).await;
        let let_go = async {
            until_queries_wait(&acme.app, 2).await;
            slow_part.rollback().await.unwrap();
        };
        join!(run.succeed(), let_go);
    };
    let (reply, ()) = join!(comment, end);
    reply.is(201);
    assert_eq!(
        run.client
            .post(&path, json!({ "body": "Late" }))
            .await
            .status,
        401
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_finishes_twice_at_once_ends_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        acme.owner.wake(&agent, None).await;
        let run = start(&acme).await;
        let path = format!("heartbeat-runs/{}/finish", run.id);
        let replies = join_all((0..2).map(|_| run.client.post(&path, json!({})))).await;
        let statuses = BTreeSet::from_iter(replies.iter().map(|reply| reply.status));
        assert_eq!(statuses, [200, 401].into());
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_cancellation_against_a_start_leaves_the_task_free(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        let task = assigned_task(&acme, &agent).await;
        let queued = acme.owner.wake(&agent, Some(&task)).await;
        let path = format!("heartbeat-runs/{}/cancel", queued["id"].text());
        let (reply, _) = join!(acme.owner.post(&path, json!({})), acme.next_run());
        assert_eq!(reply.is(200)["status"], "cancelled");
        let task = acme.owner.issue(&task).await;
        assert_eq!(task["checkoutRunId"], Value::Null);
        assert_eq!(task["status"], "todo");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comment_against_a_start_reaches_exactly_one_run(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        let task = assigned_task(&acme, &agent).await;
        let path = format!("issues/{task}/comments");
        let comment = acme.owner.post(&path, json!({ "body": "One more thing" }));
        let (reply, first) = join!(comment, start(&acme));
        reply.is(201);
        first.succeed().await;
        let is_told = |run: &Running| run.run.briefing.prompt.contains("One more thing");
        if is_told(&first) {
            assert!(acme.next_run().await.is_none());
        } else {
            let second = start(&acme).await;
            assert!(is_told(&second));
            second.succeed().await;
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_blocker_that_closes_against_a_start_gets_its_task_taken_up(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        let blocker = acme.owner.task(json!({})).await;
        let fields = json!({ "assigneeAgentId": agent, "blockedByIssueIds": [blocker] });
        let task = acme.owner.task(fields).await;
        acme.owner.wake(&agent, Some(&task)).await;
        // An agent's closing of a task takes only the shared lock.
        let closer = acme.owner.agent_acting_for_me(&agent).await;
        let (reply, run) = join!(
            closer.update(&blocker, json!({ "status": "done" })),
            start(&acme)
        );
        reply.is(200);
        run.succeed().await;
        finish_queue(&acme).await;
        assert_eq!(acme.owner.issue(&task).await["status"], "in_progress");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agents_status_follows_runs_that_start_and_end_together(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for _ in 0..ROUNDS {
        for _ in 0..3 {
            assigned_task(&acme, &agent).await;
        }
        let first = start(&acme).await;
        let ((), second) = join!(first.succeed(), start(&acme));
        assert_eq!(status_of(&acme, &agent).await, "running");
        let third = start(&acme).await;
        join!(second.succeed(), third.succeed());
        assert_eq!(status_of(&acme, &agent).await, "idle");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reports_that_cross_a_budget_together_open_one_incident(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agents = [acme.worker("Scout").await, acme.worker("Atlas").await];
    let mut spent = 0;
    for round in 0..ROUNDS {
        // In turn, both reports are needed to reach the budget, and either is enough.
        let room = if round % 2 == 0 { 20 } else { 10 };
        let budget = json!({ "budgetMonthlyCents": spent + room });
        acme.owner.patch("C/budgets", budget).await.is(200);
        join!(
            spend(&acme.owner, &agents[0], 10),
            spend(&acme.owner, &agents[1], 10)
        );
        spent += 20;
        let overview = acme.owner.get("C/budgets/overview").await.is(200);
        assert_eq!(overview["pendingApprovalCount"], 1);
        assert_eq!(overview["activeIncidents"][0]["amountObserved"], spent);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_one_run_reads_restricts_another_that_enters_its_workspace_meanwhile(pool: PgPool) {
    let acme = Company::new(pool).await;
    let maya = acme.member("maya").await;
    let agent = acme.worker("Scout").await;
    let secret = acme.owner.private_task().await;
    let reader = acme.owner.agent_acting_for_me(&agent).await;
    acme.owner.share(&secret, &reader).await;
    for _ in 0..ROUNDS {
        let parent = assigned_task(&acme, &agent).await;
        let first = start(&acme).await;
        let fields = json!({ "assigneeAgentId": agent, "parentId": parent });
        acme.owner.task(fields).await;
        let (has_read, second) = join!(first.client.reads(&secret), start(&acme));
        assert!(has_read);
        assert_eq!(second.run.workspace, first.run.workspace);
        assert!(!maya.reads_run(&second.id).await);
        join!(first.succeed(), second.succeed());
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_timer_that_two_servers_find_due_fires_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let fields = json!({
        "name": "Scout",
        "adapterConfig": { "command": "true" },
        "runtimeConfig": { "heartbeat": { "enabled": true, "intervalSec": 1 } },
    });
    acme.hire(fields).await;
    wait_until("fired the timer", async || {
        for result in join_all((0..4).map(|_| keep_up(&acme.app.service))).await {
            result.unwrap();
        }
        count(&acme.app, "runs").await > 0
    })
    .await;
    assert_eq!(count(&acme.app, "runs WHERE coalesced_count = 0").await, 1);
}
