//! The sample company's scripted agent.

use foldback_testkit::*;

use crate::Bench;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_demo_agent_closes_its_task_only_when_its_own_request_is_approved(pool: PgPool) {
    let line = [env!("CARGO_BIN_EXE_foldback"), "demo-agent"].map(String::from);
    let bench = Bench::new(pool, |policy| {
        policy.commands.insert("demo".into(), line.into());
    })
    .await;
    let owner = &bench.acme.owner;
    let agent = bench
        .acme
        .hire(json!({ "name": "Demo", "adapterConfig": { "command": "demo" } }))
        .await;
    let task = owner.task(json!({})).await;

    let status_after_runs = async |count: usize| {
        wait_until("ended its run", async || {
            let runs = owner.get("C/heartbeat-runs").await.is(200);
            runs.each("status") == vec!["succeeded"; count]
        })
        .await;
        owner.issue(&task).await["status"].take()
    };
    let approve = async |id: &str| {
        owner
            .post(&format!("approvals/{id}/approve"), json!({}))
            .await
            .is(200)
    };

    let unrelated = owner.request(json!({ "issueId": task })).await;
    owner
        .update(&task, json!({ "assigneeAgentId": agent, "status": "todo" }))
        .await
        .is(200);
    assert_eq!(status_after_runs(1).await, "in_review");

    approve(&unrelated).await;
    assert_eq!(status_after_runs(2).await, "in_review");

    let pending = owner.get("C/approvals?status=pending").await.is(200);
    approve(pending[0]["id"].text()).await;
    assert_eq!(status_after_runs(3).await, "done");
}
