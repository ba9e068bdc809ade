//! What a queued run waits for, and what closing a task does to its runs.

use foldback_testkit::*;

async fn outcome(reader: &Client, run: &str) -> Value {
    let run = reader.run(run).await;
    json!([run["status"], run["errorCode"]])
}

/// A task whose agent is at work on it.
async fn task_with_run(acme: &Company, agent: &str) -> (String, Running) {
    let task = acme.owner.task(json!({ "assigneeAgentId": agent })).await;
    (task, acme.next_run().await.unwrap())
}

async fn comment(author: &Client, task: &str, body: &str) {
    let path = format!("issues/{task}/comments");
    author.post(&path, json!({ "body": body })).await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_queued_run_says_what_it_waits_for(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let (task, first) = task_with_run(&acme, &agent).await;

    assert_eq!(owner.run(&first.id).await["waitingFor"], Value::Null);
    let second = owner.wake(&agent, Some(&task)).await;
    assert_eq!(second["waitingFor"], "earlier_run");
    let waiting_for =
        async || owner.get("C/live-runs?status=queued").await.is(200)[0]["waitingFor"].take();

    let one_at_a_time = json!({ "runtimeConfig": { "heartbeat": { "maxConcurrentRuns": 1 } } });
    owner.patch("agents/scout", one_at_a_time).await.is(200);
    assert_eq!(waiting_for().await, "run_limit");

    first.succeed().await;
    owner.post("agents/scout/pause", json!({})).await.is(200);
    assert_eq!(waiting_for().await, "agent_paused");
    assert!(acme.next_run().await.is_none());

    owner.post("agents/scout/resume", json!({})).await.is(200);
    assert_eq!(waiting_for().await, "server");
    acme.next_run().await.unwrap().succeed().await;

    let approval = owner.request(json!({ "issueId": task })).await;
    let holds = format!("issues/{task}/tree-holds");
    owner.post(&holds, json!({ "mode": "pause" })).await.is(200);
    owner
        .post(&format!("approvals/{approval}/approve"), json!({}))
        .await
        .is(200);
    assert_eq!(waiting_for().await, "issue_paused");
    assert!(acme.next_run().await.is_none());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_says_that_it_waits_for_its_workspace(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let first = acme.worker("First").await;
    let second = acme.worker("Second").await;
    let secret = json!({ "visibility": "private", "assigneeAgentId": first });
    let task = owner.task(secret).await;
    acme.next_run().await.unwrap();
    let second_agent = owner.agent_acting_for_me(&second).await;
    owner.share(&task, &second_agent).await;
    let run = owner.wake(&second, Some(&task)).await;

    assert!(acme.next_run().await.is_none());
    assert_eq!(owner.run(run["id"].text()).await["waitingFor"], "workspace");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn cancelling_a_task_stops_its_runs_at_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;

    for (by_hold, code) in [(false, "issue_closed"), (true, "issue_held")] {
        let (task, run) = task_with_run(&acme, &agent).await;
        comment(owner, &task, "One more thing").await;
        if by_hold {
            let holds = format!("issues/{task}/tree-holds");
            owner
                .post(&holds, json!({ "mode": "cancel" }))
                .await
                .is(200);
        } else {
            owner
                .update(&task, json!({ "status": "cancelled" }))
                .await
                .is(200);
        }
        run.client
            .update(&task, json!({ "status": "in_review" }))
            .await
            .is(401);
        assert_eq!(owner.issue(&task).await["status"], "cancelled");
        assert_eq!(outcome(owner, &run.id).await, json!(["cancelled", code]));
        assert_eq!(owner.get("C/live-runs").await.is(200), json!([]));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_edit_that_crosses_the_cancellation_does_not_undo_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;

    for _ in 0..8 {
        let (task, run) = task_with_run(&acme, &agent).await;
        let (cancelled, _) = tokio::join!(
            acme.owner.update(&task, json!({ "status": "cancelled" })),
            run.client.update(&task, json!({ "status": "in_review" })),
        );
        cancelled.is(200);
        assert_eq!(acme.owner.issue(&task).await["status"], "cancelled");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_closes_its_own_task_goes_on(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;

    for status in ["done", "cancelled"] {
        let (task, run) = task_with_run(&acme, &agent).await;
        run.client
            .update(&task, json!({ "status": status }))
            .await
            .is(200);
        foldback_service::runs::keep_up(&acme.app.service)
            .await
            .unwrap();
        comment(&run.client, &task, "Here is why").await;
        run.succeed().await;
        assert_eq!(
            outcome(&acme.owner, &run.id).await,
            json!(["succeeded", null])
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn marking_a_task_done_stops_only_a_run_that_still_works_on_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let (task, run) = task_with_run(&acme, &agent).await;

    owner
        .update(&task, json!({ "status": "done" }))
        .await
        .is(200);
    assert_eq!(
        outcome(owner, &run.id).await,
        json!(["cancelled", "issue_closed"])
    );

    // This one has handed its work in, and may yet report its cost.
    let (task, run) = task_with_run(&acme, &agent).await;
    run.client
        .update(&task, json!({ "status": "in_review" }))
        .await
        .is(200);
    owner
        .update(&task, json!({ "status": "done" }))
        .await
        .is(200);
    assert_eq!(outcome(owner, &run.id).await, json!(["running", null]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_can_still_be_asked_about_a_cancelled_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let task = acme.owner.task(json!({})).await;
    let question = format!("[@Scout](agent://{agent}), please clean up");
    acme.owner
        .update(&task, json!({ "status": "cancelled", "comment": question }))
        .await
        .is(200);
    let run = acme.next_run().await.unwrap();
    acme.owner
        .update(&task, json!({ "status": "cancelled", "priority": "low" }))
        .await
        .is(200);
    comment(&run.client, &task, "Done").await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_cannot_reopen_what_a_person_closed_after_it_began(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let reopen = json!({ "status": "todo" });
    let (task, run) = task_with_run(&acme, &agent).await;

    let subtask = run.client.task(json!({ "parentId": task })).await;
    run.client
        .update(&subtask, json!({ "status": "done" }))
        .await
        .is(200);
    run.client.update(&subtask, reopen.clone()).await.is(200);
    owner
        .update(&subtask, json!({ "status": "done" }))
        .await
        .is(200);
    run.client
        .update(&subtask, reopen.clone())
        .await
        .fails(409, "issue_closed");
    let by_comment = json!({ "body": "Again", "reopen": true });
    let comments = format!("issues/{subtask}/comments");
    run.client
        .post(&comments, by_comment)
        .await
        .fails(409, "issue_closed");

    // An agent with a key of its own outlives its run's token.
    let remote = owner
        .agent_acting_for_me(&agent)
        .await
        .with("x-paperclip-run-id", &run.id);
    owner
        .update(&task, json!({ "status": "cancelled" }))
        .await
        .is(200);
    remote
        .update(&task, reopen.clone())
        .await
        .fails(409, "issue_closed");

    owner.wake(&agent, Some(&task)).await;
    let later = acme.next_run().await.unwrap();
    later.client.update(&task, reopen).await.is(200);
}
