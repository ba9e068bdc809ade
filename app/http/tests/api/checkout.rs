use foldback_service::runs::keep_up;
use foldback_testkit::*;

async fn check_out(run: &Client) -> Reply {
    run.post(
        "issues/ACM-1/checkout",
        json!({ "agentId": run.id, "expectedStatuses": ["todo", "backlog"] }),
    )
    .await
}

async fn started(acme: &Company, agent: &str) -> Running {
    acme.owner.wake(agent, None).await;
    acme.next_run().await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_several_runs_one_wins_and_the_others_keep_off(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    let mut runs = Vec::new();
    for name in ["A", "B", "C", "D"] {
        runs.push(started(&acme, &acme.worker(name).await).await);
    }
    let replies = futures::future::join_all(runs.iter().map(|run| check_out(&run.client))).await;
    let (won, lost): (Vec<_>, Vec<_>) = runs
        .iter()
        .zip(&replies)
        .partition(|(_, reply)| reply.status == 200);
    assert_eq!(won.len(), 1);
    let winner = won[0].0;
    let loser = &lost[0].0.client;
    assert!(
        lost.iter()
            .all(|(_, reply)| reply.is(409)["details"]["checkoutRunId"] == winner.id)
    );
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
    assert_eq!(
        json!([
            released["status"],
            released["assigneeAgentId"],
            released["checkoutRunId"]
        ]),
        json!(["todo", null, null])
    );
    check_out(loser).await.is(200);
    assert!(
        acme.owner
            .update("ACM-1", json!({ "assigneeAgentId": winner.client.id }))
            .await
            .is(200)["checkoutRunId"]
            .is_null()
    );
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
            "cancelled" => drop(
                owner
                    .post(&format!("heartbeat-runs/{}/cancel", run.id), json!({}))
                    .await
                    .is(200),
            ),
            "interrupted" => {
                acme.app
                    .sql("UPDATE runs SET lease_ends_at = now() WHERE status = 'running'")
                    .await;
                keep_up(&acme.app.service).await.unwrap();
            }
            _ => drop(
                run.client
                    .post(
                        &format!("heartbeat-runs/{}/finish", run.id),
                        json!({ "status": status }),
                    )
                    .await
                    .is(200),
            ),
        }
        assert_eq!(owner.run(&run.id).await["status"], status);
        assert!(owner.issue("ACM-1").await["checkoutRunId"].is_null());
        check_out(&run.client).await.is(401);
        run = started(&acme, &agent).await;
    }
    check_out(&run.client).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_checks_out_only_within_a_run_of_the_same_user(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    acme.owner.task(json!({})).await;
    let run = started(&acme, &agent).await;
    let own = acme.owner.agent_acting_for_me(&agent).await;
    let anothers = ada.agent_acting_for_me(&agent).await;
    check_out(&own).await.fails(401, "X-Paperclip-Run-Id");
    check_out(&anothers.with("x-paperclip-run-id", &run.id))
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
    assert_eq!(
        check_out(&own.with("x-paperclip-run-id", &run.id))
            .await
            .is(200)["checkoutRunId"],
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
