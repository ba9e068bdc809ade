use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_task_gets_defaults_and_an_identifier(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let project = owner.project("Site", "open").await;
    let parent = owner
        .task(json!({ "title": " Ship\r\nit ", "projectId": project }))
        .await;
    let task = owner.issue("acm-1").await;

    assert_eq!(task["id"], parent);
    assert_eq!(task["title"], "Ship it");
    assert_eq!(task["status"], "backlog");
    assert_eq!(task["priority"], "medium");
    assert_eq!(task["visibility"], "open");
    assert_eq!(task["responsibleUserId"], owner.id);

    let child = owner
        .task(json!({ "parentId": "ACM-1", "assigneeUserId": owner.id }))
        .await;
    let child = owner.issue(&child).await;
    assert_eq!(child["identifier"], "ACM-2");
    assert_eq!(child["status"], "todo");
    assert_eq!(child["project"]["name"], "Site");
    assert_eq!(child["ancestors"].each("identifier"), ["ACM-1"]);

    let without_project = owner
        .task(json!({ "parentId": parent, "projectId": null }))
        .await;
    assert!(owner.issue(&without_project).await["projectId"].is_null());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_update_reports_its_changes_and_keeps_the_times_of_its_status(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.task(json!({ "description": "Text" })).await;
    let done = owner
        .update(
            &task,
            json!({ "status": " DONE ", "description": null, "comment": "Closing" }),
        )
        .await
        .is(200);
    let expected = json!({
        "status": { "from": "backlog", "to": "done" },
        "description": { "from": "Text", "to": null },
    });

    assert_eq!(done["changes"], expected);
    assert!(done["completedAt"].is_string());
    assert_eq!(done["comment"]["body"], "Closing");

    let unchanged = owner
        .update(&task, json!({ "status": "done" }))
        .await
        .is(200);
    assert_eq!(unchanged["updatedAt"], done["updatedAt"]);

    let reopened = owner.update(&task, json!({ "reopen": true })).await.is(200);
    assert_eq!(reopened["status"], "todo");
    assert!(reopened["completedAt"].is_null());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_refused_update_changes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    let stranger = acme.app.company("Globex").await.owner;
    let task = owner.task(json!({})).await;
    let foreign_task = stranger.task(json!({})).await;
    let child = owner.task(json!({ "parentId": task })).await;
    let foreign_project = stranger.project("P", "open").await;
    let before = acme.app.dump().await;

    for (mut fields, status, cause) in [
        (json!({ "status": "in_progress" }), 422, "assignee_required"),
        (
            json!({ "assigneeUserId": owner.id, "assigneeAgentId": agent.id }),
            422,
            "two_assignees",
        ),
        (
            json!({ "assigneeUserId": stranger.id }),
            422,
            "not_a_member",
        ),
        (
            json!({ "responsibleUserId": stranger.id }),
            422,
            "not_a_member",
        ),
        (json!({ "parentId": child }), 422, "cycle"),
        (json!({ "parentId": task }), 422, "cycle"),
        (json!({ "parentId": foreign_task }), 404, "Task not found"),
        (
            json!({ "projectId": foreign_project }),
            404,
            "Project not found",
        ),
    ] {
        fields["title"] = "Changed".into();
        fields["comment"] = "Added".into();
        owner.update(&task, fields).await.fails(status, cause);
    }
    assert_eq!(acme.app.dump().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn tasks_nest_64_levels_deep(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let mut chain = vec![owner.private_task().await];
    while chain.len() < 64 {
        chain.push(owner.task(json!({ "parentId": chain.last() })).await);
    }

    assert_eq!(owner.issue(&chain[63]).await["ancestors"].items().len(), 63);
    owner
        .post("C/issues", json!({ "title": "x", "parentId": chain[63] }))
        .await
        .fails(422, "too_deep");
    let pair = owner.task(json!({})).await;
    owner.task(json!({ "parentId": pair })).await;
    owner
        .update(&pair, json!({ "parentId": chain[62] }))
        .await
        .fails(422, "too_deep");
    owner
        .update(&pair, json!({ "parentId": chain[61] }))
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_retried_create_makes_one_task_and_checks_access_again(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let agent = acme
        .agent("Scout", owner)
        .await
        .with("idempotency-key", "once");
    let body = json!({ "title": "Secret", "visibility": "private" });
    let replies =
        futures::future::join_all((0..5).map(|_| agent.post("C/issues", body.clone()))).await;

    assert_eq!(
        replies.iter().map(|reply| reply.status).sum::<u16>(),
        201 + 4 * 200
    );
    assert_eq!(
        agent.post("C/issues", body.clone()).await.is(200)["deduplicationReason"],
        "idempotency_key"
    );
    assert_eq!(owner.titles("").await, ["Secret"]);

    maya.task(json!({ "title": "Secret", "idempotencyKey": "once" }))
        .await;
    maya.post(
        "C/issues",
        json!({ "title": "x", "visibility": "private", "idempotencyKey": "once" }),
    )
    .await
    .fails(409, "idempotency_key_reused");
    let grants = owner.get("issues/ACM-1/access-grants").await.is(200);
    let grant = grants
        .items()
        .iter()
        .find(|grant| grant["subjectId"] == agent.id)
        .unwrap();
    owner.revoke("ACM-1", grant["id"].text()).await.is(200);
    agent.post("C/issues", body).await.fails(404, "not_found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_change_leaves_an_audit_row_without_text(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = maya.task(json!({ "title": "MARK" })).await;
    maya.update(
        &task,
        json!({ "title": "MARK 2", "comment": "MARK", "visibility": "private" }),
    )
    .await
    .is(200);
    let grant = maya.share(&task, owner).await;
    maya.revoke(&task, &grant).await.is(200);
    maya.delete(&format!("issues/{task}")).await.is(200);
    maya.delete(&format!("bin/{task}")).await.is(200);

    let events = owner
        .get(&format!("C/audit?entityId={task}&actorId={}", maya.id))
        .await
        .is(200);
    let verbs = [
        "purged",
        "deleted",
        "access_revoked",
        "access_granted",
        "comment_added",
        "updated",
        "made_private",
        "created",
    ];
    assert_eq!(
        events.each("action"),
        verbs.map(|verb| format!("issue.{verb}"))
    );
    assert_eq!(
        events[5]["details"],
        json!({ "fields": ["projectId", "title", "visibility"] })
    );
    assert!(!acme.app.dump().await.to_uppercase().contains("MARK"));
    maya.get("C/audit").await.fails(403, "admin_required");
}
