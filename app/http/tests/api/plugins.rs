use foldback_model::companies::PrivacyMode;
use foldback_testkit::*;

const ALL: [&str; 2] = ["issues.read", "issues.write"];

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_token_reaches_the_host_alone_within_its_capabilities_until_it_is_ended(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let member = acme.member("maya").await;

    member
        .post("C/plugins", json!({ "name": "x", "capabilities": [] }))
        .await
        .is(403);
    owner
        .post(
            "C/plugins",
            json!({ "name": "x", "capabilities": ["issues.admin"] }),
        )
        .await
        .fails(400, "capabilities");
    let plugin = acme.plugin(&["issues.read"]).await;
    let path = format!("plugins/{}", plugin.id);
    let task = json!({ "title": "By plugin" });
    plugin.host("issues.list", json!({})).await.is(200);
    plugin
        .host("issues.create", task.clone())
        .await
        .fails(403, "issues.write");
    plugin.get("C/issues").await.is(401);
    owner.host("issues.list", json!({})).await.is(401);
    let globex = acme.app.company("Globex").await;
    let foreign = plugin
        .host("issues.list", json!({ "companyId": globex.id }))
        .await;
    assert_ne!(foreign.status, 200);

    owner
        .patch(&path, json!({ "capabilities": ["issues.write"] }))
        .await
        .is(200);
    plugin.host("issues.create", task.clone()).await.is(200);
    plugin
        .host("issues.list", json!({}))
        .await
        .fails(403, "issues.read");
    let updated = plugin
        .host("issues.update", json!({ "issueId": "ACM-1" }))
        .await
        .is(200);
    assert_eq!(updated, Value::Null);

    let rotation = owner
        .post(&format!("{path}/rotate-token"), json!({}))
        .await
        .is(200);
    let rotated = plugin.with_key(rotation["token"].text());
    plugin.host("issues.create", task.clone()).await.is(401);
    rotated.host("issues.create", task.clone()).await.is(200);
    owner
        .patch(&path, json!({ "enabled": false }))
        .await
        .is(200);
    rotated.host("issues.create", task).await.is(401);
    let members = owner.get("C/members").await.is(200);
    assert_eq!(members["members"].items().len(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_read_shows_an_open_task_and_treats_a_private_one_as_its_disposition_says(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&ALL).await;
    let task = owner.task(json!({ "title": "Plain" })).await;
    owner
        .post(
            &format!("issues/{task}/comments"),
            json!({ "body": "Remark" }),
        )
        .await
        .is(201);
    owner
        .put(
            &format!("issues/{task}/documents/plan"),
            json!({ "body": "Steps" }),
        )
        .await
        .is(201);
    let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "Sure?" } });
    owner
        .post(&format!("issues/{task}/interactions"), question)
        .await
        .is(201);
    let file = owner
        .upload(
            &format!("C/issues/{task}/attachments"),
            ("a.txt", "text/plain"),
            "abc",
        )
        .await
        .is(201);
    let on_task = json!({ "issueId": task });

    // Each row has the method, its input, some text in the reply while the task is open,
    // and the reply once the task is private. `None` stands for a 404.
    let reads = [
        ("issues.list", json!({}), "Plain", Some(json!([]))),
        ("issues.get", on_task.clone(), "Plain", Some(Value::Null)),
        (
            "issues.listComments",
            on_task.clone(),
            "Remark",
            Some(json!([])),
        ),
        (
            "issues.listAttachments",
            on_task.clone(),
            "a.txt",
            Some(json!([])),
        ),
        (
            "issues.listInteractions",
            on_task.clone(),
            "Sure?",
            Some(json!([])),
        ),
        (
            "issues.getAttachmentContent",
            json!({ "attachmentId": file["id"] }),
            "YWJj",
            Some(Value::Null),
        ),
        ("issueDocuments.list", on_task.clone(), "plan", None),
        (
            "issueDocuments.get",
            json!({ "issueId": task, "key": "plan" }),
            "Steps",
            None,
        ),
        ("issues.getSubtree", on_task.clone(), "Plain", None),
        (
            "issues.getOrchestrationSummary",
            on_task.clone(),
            "openBudgetIncidents",
            None,
        ),
        ("issues.getRelations", on_task, "blockedBy", None),
    ];
    for (method, input, shown, _) in &reads {
        let reply = plugin.host(method, input.clone()).await.is(200);
        assert!(reply.to_string().contains(shown), "{method}");
    }
    plugin
        .host(
            "issues.getAttachmentContent",
            json!({ "attachmentId": file["id"], "maxBytes": 2 }),
        )
        .await
        .is(413);

    owner
        .update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    let relaxed = acme
        .app
        .beside(|settings| settings.privacy_mode = PrivacyMode::Off)
        .await;
    for (method, input, _, when_private) in &reads {
        for plugin in [plugin.clone(), plugin.at(&relaxed)] {
            let reply = plugin.host(method, input.clone()).await;
            match when_private {
                Some(empty) => assert_eq!(reply.is(200), *empty, "{method}"),
                None => reply.fails(404, "not found"),
            }
        }
    }
    relaxed.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn edges_to_private_tasks_vanish_and_outlast_a_replacement(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&ALL).await;
    let hidden = owner.private_task().await;
    let spare = owner.task(json!({})).await;
    let middle = owner.task(json!({ "blockedByIssueIds": [hidden] })).await;
    let task = owner
        .task(json!({ "blockedByIssueIds": [middle, hidden] }))
        .await;

    let call = async |method: &str, mut input: Value| {
        input["issueId"] = json!(task);
        let edges = plugin.host(method, input).await.is(200);
        assert!(!edges.to_string().contains(&hidden), "{edges}");
        assert!(!edges.to_string().contains("ACM-1"), "{edges}");
        edges["blockedBy"].each("id").join(" ")
    };
    assert_eq!(call("issues.get", json!({})).await, middle);
    assert_eq!(call("issues.getRelations", json!({})).await, middle);

    let after_setting = call(
        "issues.setBlockedBy",
        json!({ "blockedByIssueIds": [spare] }),
    )
    .await;
    assert_eq!(after_setting, spare);

    let after_adding = call("issues.addBlockers", json!({ "blockerIssueIds": [middle] })).await;
    assert_eq!(after_adding, format!("{spare} {middle}"));

    let after_removing = call(
        "issues.removeBlockers",
        json!({ "blockerIssueIds": [spare, middle] }),
    )
    .await;
    assert_eq!(after_removing, "");
    assert_eq!(owner.issue(&task).await["blockedBy"].each("id"), [&hidden]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_subtree_and_its_costs_leave_out_private_descendants(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&ALL).await;
    let agent = acme.hire(json!({ "name": "Scout" })).await;
    let root = owner.task(json!({})).await;
    let open = owner.task(json!({ "parentId": root })).await;
    let private = owner
        .task(json!({ "parentId": root, "visibility": "private" }))
        .await;
    for (task, cents) in [(&root, 1), (&open, 20), (&private, 300)] {
        let cost = json!({
            "agentId": agent,
            "issueId": task,
            "provider": "p",
            "model": "m",
            "costCents": cents,
        });
        owner.post("C/cost-events", cost).await.is(201);
    }

    let subtree = plugin
        .host(
            "issues.getSubtree",
            json!({ "issueId": root, "includeRoot": false }),
        )
        .await
        .is(200);
    assert_eq!(subtree["issueIds"], json!([open]));

    let summary = plugin
        .host("issues.getOrchestrationSummary", json!({ "issueId": root }))
        .await
        .is(200);
    assert_eq!(summary["subtreeIssueIds"].items().len(), 2);
    assert_eq!(summary["costs"]["costCents"], 21);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugin_writes_open_work_only_and_a_run_that_it_causes_reads_no_more(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&ALL).await;
    let agent = acme.worker("Scout").await;
    let private = owner.private_task().await;
    let for_owner = owner.agent_acting_for_me(&agent).await;
    owner.share(&private, &for_owner).await;
    let refused = plugin
        .host(
            "issues.create",
            json!({ "title": "x", "visibility": "private" }),
        )
        .await;

    assert!((400..500).contains(&refused.status), "{}", refused.text);
    let fields = json!({
        "title": "x",
        "status": "todo",
        "assigneeAgentId": agent,
        "responsibleUserId": owner.id,
    });
    let task = plugin.host("issues.create", fields).await.is(200)["id"].take();
    let run = acme.next_run().await.unwrap().client;
    assert!(run.reads(task.text()).await);
    assert!(!run.reads(&private).await);

    plugin
        .host(
            "issues.update",
            json!({ "issueId": task, "visibility": "private" }),
        )
        .await
        .is(403);
    plugin
        .host(
            "issues.update",
            json!({ "issueId": task, "patch": { "titel": "y" } }),
        )
        .await
        .fails(400, "titel");
    plugin
        .host(
            "issues.update",
            json!({ "issueId": task, "patch": { "title": "y" } }),
        )
        .await
        .is(200);
    plugin
        .host(
            "issues.createComment",
            json!({ "issueId": task, "body": "Hello" }),
        )
        .await
        .is(200);
    assert_eq!(owner.issue(task.text()).await["title"], "y");

    let comments = owner
        .get(&format!("issues/{}/comments", task.text()))
        .await
        .is(200);
    assert_eq!(comments.each("body"), ["Hello"]);
}
