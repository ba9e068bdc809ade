use std::time::Duration;

use super::*;

async fn agent_status(scene: &Scene) -> Value {
    scene.ada.get("agents/scout").await.is(200)["status"].take()
}

fn rate_limit() -> Ending {
    let mut ending = failure(RunErrorCode::RateLimited);
    ending.retry_after = Some(Duration::from_secs(3600));
    ending
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_failure_is_retried_three_times_with_its_wake_and_for_the_same_person(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let mut run = scene.start_for_bobs_comment().await;

    for attempt in 1..=3 {
        run.crash().await;
        let retry = scene.successor(&run).await;
        assert_eq!(retry["attempt"], attempt);
        assert_eq!(retry["retryOfRunId"], run.id);
        assert_eq!(agent_status(&scene).await, "idle");
        assert_eq!(retry["waitingFor"], "retry");
        assert!(scene.acme.next_run().await.is_none());

        run = scene.start_later().await.unwrap();
        assert_woken(&run, "issue_commented", &scene.bob);
        assert_told(&run, "Use the blue one");
        assert_told(&run, &format!("This is retry {attempt} of 3"));
    }
    run.crash().await;
    scene.assert_nothing_starts().await;
    assert_eq!(agent_status(&scene).await, "error");

    scene.comment(&scene.bob, "Once more").await;
    let run = scene.start().await;
    assert_told(&run, "Use the blue one");
    assert_told(&run, "Once more");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_lost_server_is_followed_at_once_but_not_for_ever(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let lose_server = "UPDATE runs SET lease_ends_at = now() WHERE status = 'running'";
    let mut starts = 0;
    while let Some(run) = scene.acme.next_run().await {
        assert_woken(&run, "issue_assigned", &scene.ada);
        scene.acme.app.sql(lose_server).await;
        scene.keep_up().await;
        starts += 1;
    }
    assert_eq!(starts, 4);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_cannot_get_better_is_not_retried(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    let finish = format!("heartbeat-runs/{}/finish", run.id);
    let report = json!({ "status": "failed" });
    run.client.post(&finish, report).await.is(200);
    scene.assert_nothing_starts().await;

    for code in [
        RunErrorCode::ModelKeyRefused,
        RunErrorCode::ModelNotPriced,
        RunErrorCode::Timeout,
    ] {
        scene.comment(&scene.ada, "Again").await;
        scene.start().await.end(failure(code)).await;
        scene.assert_nothing_starts().await;
    }

    for wake in [
        json!({ "reason": "agent_test" }),
        json!({ "source": "timer" }),
    ] {
        scene.ada.post("agents/scout/wakeup", wake).await.is(202);
        scene.start().await.crash().await;
        scene.assert_nothing_starts().await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_persons_wake_joins_a_retry_starts_it_and_resets_the_count(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.start_for_bobs_comment().await.crash().await;
    let second = scene.start_later().await.unwrap();
    second.crash().await;

    let peer = scene.acme.agent("Peer", &scene.bob).await;
    scene.comment(&peer, "From an agent").await;
    assert!(scene.acme.next_run().await.is_none());

    scene.comment(&scene.bob, "From Bob").await;
    let run = scene.start().await;
    let record = scene.successor(&second).await;
    assert_eq!(record["id"], run.id);
    assert_eq!(record["attempt"], 0);
    for comment in ["Use the blue one", "From an agent", "From Bob"] {
        assert_told(&run, comment);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_rate_limit_holds_up_every_run_and_the_timer_of_its_agent(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    run.end(rate_limit()).await;
    scene.comment(&scene.ada, "Hurry").await;
    scene
        .bob
        .task(json!({ "assigneeAgentId": scene.scout }))
        .await;
    let timer = json!({ "heartbeat": { "enabled": true, "intervalSec": 0.000_001 } });
    scene.configure(json!({ "runtimeConfig": timer })).await;
    scene.keep_up().await;

    assert!(scene.acme.next_run().await.is_none());
    let live = scene.ada.get("C/live-runs").await.is(200);
    assert_eq!(live.each("waitingFor"), ["rate_limit", "rate_limit"]);
    assert!(live[0]["notBefore"].is_string());

    assert_told(&scene.start_later().await.unwrap(), "Hurry");
    scene.keep_up().await;
    let live = scene.ada.get("C/live-runs").await.is(200);
    assert!(live.each("wakeReason").contains(&"heartbeat_timer"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn new_settings_end_a_rate_limit(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.start().await.end(rate_limit()).await;
    let elsewhere = json!({ "adapterConfig": { "command": "other" } });
    scene.configure(elsewhere).await;
    assert_woken(&scene.start().await, "issue_assigned", &scene.ada);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_retry_is_dropped_when_its_task_is_closed_or_reassigned(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.answer(&scene.start().await).await;
    for undoing in [
        json!({ "status": "done" }),
        json!({ "assigneeAgentId": null }),
    ] {
        let task = scene
            .ada
            .task(json!({ "assigneeAgentId": scene.scout }))
            .await;
        let path = format!("issues/{task}/comments");
        scene
            .ada
            .post(&path, json!({ "body": "Hello" }))
            .await
            .is(201);
        let run = scene.start().await;
        run.crash().await;
        scene.ada.update(&task, undoing).await.is(200);
        assert_eq!(scene.successor(&run).await["errorCode"], "wake_obsolete");
        scene.assert_nothing_starts().await;
    }

    scene.comment(&scene.ada, "Hello").await;
    let run = scene.start().await;
    scene
        .set(json!({ "assigneeAgentId": null, "status": "todo" }))
        .await;
    run.crash().await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_retry_waits_for_a_budget_and_counts_towards_the_wake_limit(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let run = scene.start().await;
    run.crash().await;
    let budget = |cents: i32| json!({ "budgetMonthlyCents": cents });
    owner.patch("agents/scout/budgets", budget(5)).await.is(200);
    let cost = json!({ "agentId": scene.scout, "provider": "p", "model": "m", "costCents": 5 });
    owner.post("C/cost-events", cost).await.is(201);
    scene.assert_nothing_starts().await;
    assert_eq!(scene.successor(&run).await["waitingFor"], "agent_budget");

    owner
        .patch("agents/scout/budgets", budget(50))
        .await
        .is(200);
    let retry = scene.start().await;
    scene.acme.app.sql("UPDATE runs SET chain_depth = 17").await;
    retry.crash().await;
    scene.assert_nothing_starts().await;
    assert_eq!(scene.successor(&retry).await["errorCode"], "wake_limit");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_retry_of_a_payload_is_as_private_as_the_run_that_it_may_quote(pool: PgPool) {
    let scene = Scene::with_visibility(pool, "private").await;
    let private = scene.start().await;
    let wake = json!({ "payload": { "note": "The price is 7" } });
    private
        .client
        .post("agents/scout/wakeup", wake)
        .await
        .is(202);
    scene.answer(&private).await;
    scene.start().await.crash().await;

    let retry = scene.start_later().await.unwrap();
    assert_told(&retry, "The price is 7");
    assert!(!scene.bob.reads_run(&retry.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_is_told_how_many_comments_its_wake_does_not_list(pool: PgPool) {
    let scene = Scene::new(pool).await;
    for number in 1..=53 {
        scene.comment(&scene.ada, &format!("Note {number}.")).await;
    }
    scene.start().await.crash().await;
    let retry = scene.start_later().await.unwrap();
    assert_told(&retry, "Note 4.");
    assert_told(&retry, "Note 53.");
    assert_told(&retry, "thread has the other 3");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn runs_that_fail_while_others_start_and_are_woken_do_not_deadlock(pool: PgPool) {
    let scene = Scene::new(pool).await;
    for round in 0..15 {
        let run = scene.start_later().await.unwrap();
        scene.comment(&scene.bob, "From Bob").await;
        let body = format!("Round {round}");
        let ((), (), other) = tokio::join!(
            run.crash(),
            scene.comment(&scene.ada, &body),
            scene.acme.next_run(),
        );
        if let Some(other) = other {
            other.crash().await;
        }
    }
    let live = scene.ada.get("C/live-runs").await.is(200);
    assert!(!live.each("status").contains(&"running"));
    assert!(live.items().len() <= 2, "{live}");
}
