//! Two runs with a marker in each kind of record: one on the private task, and one on an open task that read it.

use foldback_model::{LogStream, RunStatus};
use foldback_service::runs::Ending;
use foldback_testkit::*;

use crate::fixture::Targets;

/// The second is left running.
pub async fn plant(
    acme: &Company,
    reader: &Client,
    agent: &str,
    [private, open]: [&str; 2],
) -> (Targets, Running) {
    reader
        .patch(
            &format!("agents/{agent}"),
            json!({ "adapterConfig": { "command": "true" } }),
        )
        .await
        .is(200);
    let start = async |task: &str| {
        let wake = json!({ "reason": "MARKwake", "payload": { "issueId": task } });
        reader
            .post(&format!("agents/{agent}/wakeup"), wake)
            .await
            .is(202);
        let running = acme.next_run().await.unwrap();
        running.client.issue(private).await;
        running
            .run
            .log(1, LogStream::Stdout, "MARKlog".into())
            .await
            .unwrap();
        running
            .run
            .note("warning", "MARKevent", json!({}))
            .await
            .unwrap();
        running
    };
    let first = start(private).await;
    first
        .client
        .post(
            "C/cost-events",
            json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": 4242 }),
        )
        .await
        .is(201);
    first
        .run
        .finish(
            Ending::because(RunStatus::Failed, "adapter_failed", "MARKerror"),
            "MARKresponse",
            "",
        )
        .await
        .unwrap();
    let spill = start(open).await;

    let operation = reader
        .get(&format!("heartbeat-runs/{}/workspace-operations", spill.id))
        .await
        .is(200)[0]
        .take();
    let workspace = operation["executionWorkspaceId"].text();
    reader
        .patch(
            &format!("execution-workspaces/{workspace}"),
            json!({ "name": "MARKfolder" }),
        )
        .await
        .is(200);
    let response = reader.run(&first.id).await["responsePath"]
        .text()
        .split('/')
        .nth(3)
        .unwrap()
        .to_owned();
    let targets = vec![
        ("$run", first.id),
        ("$spill", spill.id.clone()),
        ("$workspace", workspace.into()),
        ("$operation", operation["id"].text().into()),
        ("$response", response),
    ];
    (targets, spill)
}
