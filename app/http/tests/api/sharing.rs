use foldback_testkit::*;

/// `name source scope`, for each reason.
async fn reasons(manager: &Client, task: &str) -> Vec<String> {
    let grants = manager
        .get(&format!("issues/{task}/access-grants"))
        .await
        .is(200);
    let line = |grant: &Value| {
        ["subjectDisplayName", "source", "scopeName"]
            .map(|field| grant[field].text())
            .join(" ")
    };
    let mut lines: Vec<_> = grants.items().iter().map(line).collect();
    lines.sort();
    lines
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_share_reaches_down_only_and_a_revocation_holds_at_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &olga).await;
    let root = olga.private_task().await;
    let child = olga
        .task(json!({ "title": "child", "parentId": root }))
        .await;
    let sibling = olga.task(json!({ "parentId": root })).await;
    let grandchild = olga
        .task(json!({ "title": "grandchild", "parentId": child }))
        .await;

    for reader in [&maya, &agent] {
        let grant = olga.share(&child, reader).await;
        assert_eq!(reader.titles("").await, ["grandchild", "child"]);
        assert!(!reader.reads(&root).await);
        assert!(!reader.reads(&sibling).await);
        assert_eq!(
            reader.issue(&grandchild).await["ancestors"].each("title"),
            ["child"]
        );
        assert_eq!(reader.issue(&child).await["parentId"], root);

        olga.revoke(&grandchild, &grant)
            .await
            .fails(404, "Grant not found");
        assert!(olga.revoke(&child, &grant).await.is(200)["revokedAt"].is_string());
        assert!(!reader.reads(&child).await);
        assert!(!reader.reads(&grandchild).await);
        olga.revoke(&child, &grant).await.is(404);
    }
    assert!(!acme.owner.reads(&root).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reasons_are_independent_and_each_is_listed_with_its_origin(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let root = olga.private_task().await;
    let child = olga
        .task(json!({ "parentId": root, "assigneeUserId": maya.id }))
        .await;
    let shared = olga.share(&root, &maya).await;
    let expected = [
        "maya assignee ACM-2",
        "maya assignment ACM-2",
        "maya explicit ACM-1",
        "olga owner ACM-1",
        "olga owner ACM-2",
        "olga project Personal",
    ];

    assert_eq!(reasons(&olga, &child).await, expected);

    let grants = olga
        .get(&format!("issues/{child}/access-grants"))
        .await
        .is(200);
    let id_of = |source| {
        grants
            .items()
            .iter()
            .find(|grant| grant["source"] == source)
            .unwrap()["id"]
            .text()
    };
    olga.revoke(&child, id_of("assignee"))
        .await
        .fails(422, "not_revocable");
    olga.revoke(&root, &shared).await.is(200);
    olga.update(&child, json!({ "assigneeUserId": null }))
        .await
        .is(200);
    assert!(maya.reads(&child).await);

    olga.revoke(&child, id_of("assignment")).await.is(200);
    assert!(!maya.reads(&child).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_reads_only_what_it_and_its_user_both_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let for_olga = acme.agent("Scout", &olga).await;
    let for_maya = maya.agent_acting_for_me(&for_olga.id).await;
    let task = olga.private_task().await;

    assert!(!for_olga.reads(&task).await);
    olga.share(&task, &for_olga).await;
    assert!(for_olga.reads(&task).await);
    assert!(!for_maya.reads(&task).await);

    olga.share(&task, &maya).await;
    assert!(for_maya.reads(&task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reading_or_being_assigned_manages_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let noor = acme.member("noor").await;
    let task = olga
        .task(json!({ "visibility": "private", "assigneeUserId": maya.id }))
        .await;
    let mayas_task = maya.task(json!({})).await;

    for fields in [
        json!({ "visibility": "open" }),
        json!({ "responsibleUserId": maya.id }),
        json!({ "assigneeUserId": noor.id }),
        json!({ "parentId": mayas_task }),
        json!({ "projectId": null }),
        json!({ "handoffFromId": null }),
        json!({ "inheritAccess": true }),
    ] {
        maya.update(&task, fields)
            .await
            .fails(403, "manager_required");
    }
    for route in ["access-grants", "privacy-constraints", "sharing"] {
        maya.get(&format!("issues/{task}/{route}"))
            .await
            .fails(403, "manager_required");
    }
    maya.post(&format!("issues/{task}/access-grants"), noor.subject())
        .await
        .fails(403, "manager_required");
    maya.delete(&format!("issues/{task}"))
        .await
        .fails(403, "manager_required");
    maya.update(
        &task,
        json!({ "assigneeUserId": olga.id, "status": "in_review" }),
    )
    .await
    .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_managers_agent_may_hide_and_assign_and_nothing_more(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &olga).await;
    let task = olga.task(json!({})).await;
    agent
        .update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    agent
        .update(&task, json!({ "assigneeUserId": maya.id }))
        .await
        .is(200);
    let listed = reasons(&olga, &task).await;

    assert!(listed.contains(&"Scout explicit ACM-1".into()));
    agent
        .update(&task, json!({ "visibility": "open" }))
        .await
        .is(403);
    agent
        .post(
            &format!("issues/{task}/access-grants"),
            acme.owner.subject(),
        )
        .await
        .is(403);
    agent.delete(&format!("issues/{task}")).await.is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn sharing_is_repeatable_can_expire_and_refuses_what_makes_no_sense(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let stranger = acme.app.company("Globex").await.owner;
    let task = owner.private_task().await;
    let open = owner.task(json!({})).await;
    let path = format!("issues/{task}/access-grants");
    let until = |end| json!({ "subjectType": "user", "subjectId": maya.id, "expiresAt": end });

    owner
        .post(&format!("issues/{open}/access-grants"), maya.subject())
        .await
        .fails(409, "issue_is_open");
    owner
        .post(&path, stranger.subject())
        .await
        .fails(422, "not_a_member");
    owner
        .post(&path, until("2001-01-01"))
        .await
        .fails(422, "time_in_past");

    let grant = owner.share(&task, &maya).await;
    assert_eq!(
        owner.post(&path, until("2999-01-01")).await.is(200)["id"],
        grant
    );
    assert_eq!(
        owner.post(&path, maya.subject()).await.is(200)["expiresAt"],
        "2999-01-01T00:00:00Z"
    );

    acme.app
        .sql("UPDATE access_reasons SET expires_at = now() WHERE expires_at IS NOT NULL")
        .await;
    assert!(!maya.reads(&task).await);
    assert_ne!(owner.share(&task, &maya).await, grant);
    assert!(maya.reads(&task).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn reasons_on_hidden_scopes_are_not_itemised(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let parent = owner.private_task().await;
    let child = owner
        .task(json!({ "parentId": parent, "responsibleUserId": maya.id }))
        .await;

    assert_eq!(
        reasons(&maya, &child).await,
        ["Acme-owner owner ACM-2", "maya owner ACM-2"]
    );
    assert_eq!(
        maya.get(&format!("issues/{child}/sharing")).await.is(200)["othersInherit"],
        true
    );
    assert_eq!(
        owner.get(&format!("issues/{child}/sharing")).await.is(200)["othersInherit"],
        false
    );
}
