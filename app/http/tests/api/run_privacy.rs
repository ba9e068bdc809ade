use foldback_model::runs::LogStream;
use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_turns_private_with_whatever_it_is_served(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let open = ada.task(json!({})).await;
    let secret = ada
        .task(json!({ "title": "Secret", "visibility": "private" }))
        .await;
    let file = ada
        .upload("C/issues/ACM-2/attachments", ("x", "text/plain"), "x")
        .await
        .is(201);
    let approval = ada.request(json!({ "issueId": secret })).await;
    let blocker = ada.private_task().await;
    ada.update(&open, json!({ "blockedByIssueIds": [blocker] }))
        .await
        .is(200);
    let for_ada = ada.agent_acting_for_me(&agent).await;
    ada.share(&secret, &for_ada).await;
    let mut earlier = String::new();

    for (path, turns_private) in [
        ("issues/ACM-1".to_owned(), false),
        ("issues/ACM-3".into(), false),
        ("issues/ACM-2/comments".into(), true),
        ("C/issues".into(), true),
        ("C/search?q=secret".into(), true),
        ("C/activity".into(), true),
        ("C/training-export".into(), true),
        (file["contentPath"].text().into(), true),
        (format!("approvals/{approval}"), true),
        ("heartbeat-runs/{earlier}/log".into(), true),
    ] {
        ada.wake(&agent, Some(&open)).await;
        let run = acme.next_run().await.unwrap();
        let record = acme.owner.run(&run.id).await;
        let workspace = format!(
            "execution-workspaces/{}",
            record["executionWorkspaceId"].text()
        );
        assert_eq!(acme.owner.get(&workspace).await.status, 200);
        run.client.get(&path.replace("{earlier}", &earlier)).await;
        let reads_run = acme.owner.reads_run(&run.id).await;
        let reads_workspace = acme.owner.get(&workspace).await.status == 200;
        assert_eq!(reads_run, !turns_private, "{path}");
        assert_eq!(reads_workspace, !turns_private, "{path}");
        assert!(ada.reads_run(&run.id).await);
        run.succeed().await;
        ada.patch(&workspace, json!({ "status": "archived" }))
            .await
            .is(200);
        earlier = run.id;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_run_hands_off_privately_and_loses_a_revoked_grant_at_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    let open = ada.task(json!({})).await;
    let secret = ada
        .task(json!({ "visibility": "private", "assigneeAgentId": agent }))
        .await;
    acme.next_run().await.unwrap().succeed().await;
    let grant = ada.share(&secret, &bob).await;
    // Losing an unread notification would send a frame of its own.
    bob.post("issues/ACM-2/read", json!({})).await.is(200);
    bob.wake(&agent, Some(&secret)).await;
    let run = acme.next_run().await.unwrap();
    let mut socket = bob.socket("").await.unwrap();
    run.run
        .log(1, LogStream::Stdout, "before".into())
        .await
        .unwrap();

    assert_eq!(socket.frame().await.unwrap()["payload"]["chunk"], "before");

    for fields in [json!({}), json!({ "parentId": open })] {
        let created = run.client.task(fields).await;
        let handoff = ada.issue(&created).await;
        assert_eq!(handoff["visibility"], "private");
        assert_eq!(handoff["originRunId"], run.id);
        assert_eq!(handoff["responsibleUserId"], ada.id);
    }
    let approval = run.client.request(json!({})).await;
    acme.owner
        .get(&format!("approvals/{approval}"))
        .await
        .is(404);

    let marker = ada.task(json!({})).await;
    socket.frames_before(&marker).await;
    ada.revoke(&secret, &grant).await.is(200);
    assert!(!run.client.reads(&secret).await);
    assert!(!bob.reads_run(&run.id).await);

    run.run
        .log(2, LogStream::Stdout, "after".into())
        .await
        .unwrap();
    let last = ada.task(json!({})).await;
    assert_eq!(socket.frames_before(&last).await, [Value::Null; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_does_not_start_where_the_pair_cannot_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let secret = ada.private_task().await;

    ada.post(
        "issues/ACM-1/comments",
        json!({ "body": format!("[@Scout](agent://{agent})") }),
    )
    .await
    .is(201);
    assert!(acme.next_run().await.is_none());
    assert_eq!(
        ada.get("issues/ACM-1/runs").await.is(200).each("errorCode"),
        ["issue_not_readable"]
    );

    let comments = ada.get("issues/ACM-1/comments").await.is(200);
    assert!(
        comments[0]["body"]
            .text()
            .contains("do not both have access")
    );
    acme.owner
        .post(
            "agents/scout/wakeup",
            json!({ "payload": { "taskId": secret } }),
        )
        .await
        .fails(404, "Task not found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn relinking_widens_nothing_and_deleting_leaves_a_tombstone(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let open = ada.task(json!({})).await;
    let secret = ada
        .task(json!({ "visibility": "private", "assigneeAgentId": agent }))
        .await;
    let run = acme.next_run().await.unwrap();
    run.client
        .post(
            "C/cost-events",
            json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": 250 }),
        )
        .await
        .is(201);
    let operation = ada
        .get(&format!("heartbeat-runs/{}/workspace-operations", run.id))
        .await
        .is(200)[0]
        .take();
    let log = format!("workspace-operations/{}/log", operation["id"].text());
    let workspace = format!(
        "execution-workspaces/{}",
        operation["executionWorkspaceId"].text()
    );

    ada.patch(&workspace, json!({ "status": "archived" }))
        .await
        .fails(409, "A run is working");
    run.succeed().await;
    let archived = ada
        .patch(
            &workspace,
            json!({ "sourceIssueId": open, "status": "archived" }),
        )
        .await
        .is(200);
    let folder = run.run.workspace.as_ref().unwrap();
    assert_eq!(folder.to_str(), archived["cwd"].as_str());
    assert!(!folder.exists());
    assert_eq!(ada.get(&log).await.status, 200);
    assert_eq!(acme.owner.get(&log).await.status, 404);
    assert_eq!(acme.owner.get(&workspace).await.status, 404);

    ada.delete(&format!("issues/{secret}")).await.is(200);
    assert_eq!(ada.get(&log).await.status, 404);
    assert_eq!(ada.get(&workspace).await.status, 200);

    acme.owner.get(&workspace).await.is(404);
    let row = ada.get("C/heartbeat-runs?status=succeeded").await.is(200)[0].take();
    let mut fields: Vec<&str> = row
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    let expected = [
        "adapterType",
        "agentId",
        "agentName",
        "companyId",
        "costUsd",
        "createdAt",
        "durationMs",
        "finishedAt",
        "id",
        "invocationSource",
        "redacted",
        "startedAt",
        "status",
        "updatedAt",
        "usageJson",
    ];
    fields.sort_unstable();
    assert_eq!(fields, expected);
    assert_eq!(row["redacted"], true);
    assert_eq!(row["costUsd"], 2.5);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_export_has_a_line_for_every_task_with_its_discussion_decisions_and_runs(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    for _ in 0..30 {
        owner.task(json!({})).await;
    }
    owner
        .update(
            "ACM-30",
            json!({ "assigneeAgentId": agent, "status": "todo", "comment": "Line one\nLine two" }),
        )
        .await
        .is(200);
    owner.request(json!({ "issueId": "ACM-30" })).await;
    let export = owner.get("C/training-export").await.text;
    let lines: Vec<Value> = export.lines().map(|line| line.parse().unwrap()).collect();

    assert_eq!(lines.len(), 30);
    let last = &lines[29];
    assert_eq!(last["comments"][0]["body"], "Line one\nLine two");
    assert_eq!(last["approvals"][0]["status"], "pending");
    assert_eq!(last["runs"][0]["wakeReason"], "issue_assigned");
}
