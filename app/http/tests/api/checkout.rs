use foldback_service::runs::keep_up;
use foldback_testkit::*;

async fn check_out(run: &Client) -> Reply {
    run.post(
        "issues/ACM-1/checkout",
        json!({ "agentId": run.id, "expectedStatuses": ["todo", "backlog"] }),
    )
    .await
}

async fn start_run(acme: &Company, agent: &str) -> Running {
    acme.owner.wake(agent, None).await;
    acme.next_run().await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_several_runs_one_wins_and_the_others_keep_off(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    let mut runs = Vec::new();
    for name in ["A", "B", "C", "D"] {
        let agent = acme.worker(name).await;
        runs.push(start_run(&acme, &agent).await);
    }

    let replies = futures::future::join_all(runs.iter().map(|run| check_out(&run.client))).await;
    let (won, lost): (Vec<_>, Vec<_>) = runs
        .iter()
        .zip(&replies)
        .partition(|(_, reply)| reply.status == 200);
    assert_eq!(won.len(), 1);

    let winner = won[0].0;
    let loser = &lost[0].0.client;
    for (_, reply) in &lost {
        assert_eq!(reply.is(409)["details"]["checkoutRunId"], winner.id);
    }

    check_out(&winner.client).await.is(200);
    loser
        .update("ACM-1", json!({ "title": "Mine" }))
        .await
        .fails(409, "issue_write_assignee_run_lock");
    loser
        .post("issues/ACM-1/release", json!({}))
        .await
        .fails(409, "issue_write_assignee_run_lock");

    let released = winner
        .client
        .post("issues/ACM-1/release", json!({}))
        .await
        .is(200);
    assert_eq!(released["status"], "todo");
    assert!(released["assigneeAgentId"].is_null());
    assert!(released["checkoutRunId"].is_null());

    check_out(loser).await.is(200);
    let reassigned = acme
        .owner
        .update("ACM-1", json!({ "assigneeAgentId": winner.client.id }))
        .await
        .is(200);
    assert!(reassigned["checkoutRunId"].is_null());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn no_lock_outlives_its_run(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    owner.task(json!({ "assigneeAgentId": agent })).await;

    let mut run = acme.next_run().await.unwrap();
    assert_eq!(owner.issue("ACM-1").await["checkoutRunId"], run.id);

    for status in ["cancelled", "failed", "interrupted", "succeeded"] {
        check_out(&run.client).await.is(200);
        match status {
            "cancelled" => {
                let path = format!("heartbeat-runs/{}/cancel", run.id);
                owner.post(&path, json!({})).await.is(200);
            }
            "interrupted" => {
                acme.app
                    .sql("UPDATE runs SET lease_ends_at = now() WHERE status = 'running'")
                    .await;
                keep_up(&acme.app.service).await.unwrap();
            }
            _ => {
                let path = format!("heartbeat-runs/{}/finish", run.id);
                run.client
                    .post(&path, json!({ "status": status }))
                    .await
                    .is(200);
            }
        }
        assert_eq!(owner.run(&run.id).await["status"], status);
        assert!(owner.issue("ACM-1").await["checkoutRunId"].is_null());
        check_out(&run.client).await.is(401);
        run = start_run(&acme, &agent).await;
    }
    check_out(&run.client).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_checks_out_only_within_a_run_of_the_same_user(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    acme.owner.task(json!({})).await;

    let run = start_run(&acme, &agent).await;
    let for_owner = acme.owner.agent_acting_for_me(&agent).await;
    let for_ada = ada.agent_acting_for_me(&agent).await;
    check_out(&for_owner).await.fails(401, "X-Paperclip-Run-Id");
    check_out(&for_ada.with("x-paperclip-run-id", &run.id))
        .await
        .is(401);
    check_out(&run.client.with("x-paperclip-run-id", UNUSED))
        .await
        .fails(422, "agent_jwt_run_id_mismatch");

    let open = ada.task(json!({})).await;
    let hidden = ada.private_task().await;
    ada.update("ACM-1", json!({ "blockedByIssueIds": [open, hidden] }))
        .await
        .is(200);
    assert_eq!(
        check_out(&run.client).await.is(422)["details"],
        json!({ "unresolvedBlockerIssueIds": [open] })
    );

    ada.update("ACM-1", json!({ "blockedByIssueIds": [] }))
        .await
        .is(200);
    let within_run = for_owner.with("x-paperclip-run-id", &run.id);
    assert_eq!(
        check_out(&within_run).await.is(200)["checkoutRunId"],
        run.id
    );

    let revised = run
        .client
        .patch("agents/scout", json!({ "title": "Scouting" }))
        .await
        .is(200);
    assert_eq!(
        acme.owner.revisions(revised["id"].text()).await[0]["runId"],
        run.id
    );
}
