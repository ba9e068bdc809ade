use foldback_testkit::*;

async fn explain(manager: &Client, task: &str, who: &Client) -> Reply {
    let query = format!(
        "subjectType={}&subjectId={}",
        who.subject()["subjectType"].text(),
        who.id
    );
    manager
        .get(&format!("issues/{task}/access-explain?{query}"))
        .await
}

fn change_for(who: &Client, count: i64) -> Value {
    json!([{ "subjectType": who.subject()["subjectType"], "subjectId": who.id, "issueCount": count }])
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_preview_counts_only_what_its_caller_reads_and_writes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let agent = acme.worker("Scout").await;
    let root = owner.task(json!({})).await;
    owner.task(json!({ "parentId": root })).await;
    maya.task(json!({ "parentId": root, "visibility": "private" }))
        .await;
    let preview = async |who: &Client, body: Value| {
        who.post(&format!("issues/{root}/access-preview"), body)
            .await
    };
    let before = acme.app.dump().await;
    let hiding = json!({
        "visibility": "private",
        "assigneeAgentId": agent,
        "status": "todo",
        "comment": "x",
    });

    assert_eq!(
        preview(owner, hiding.clone()).await.is(200),
        json!({ "gains": [], "loses": change_for(&maya, 2) })
    );
    preview(&maya, hiding).await.is(403);
    preview(owner, json!({ "visibilty": "private" }))
        .await
        .fails(400, "visibilty");
    preview(
        owner,
        json!({ "grant": maya.subject(), "visibility": "private" }),
    )
    .await
    .fails(400, "one change");
    preview(owner, json!({ "grant": maya.subject() }))
        .await
        .fails(409, "issue_is_open");
    assert!(acme.app.dump().await == before);

    owner
        .update(&root, json!({ "visibility": "private" }))
        .await
        .is(200);
    let shared = preview(owner, json!({ "grant": maya.subject() }))
        .await
        .is(200);
    assert_eq!(shared["gains"], change_for(&maya, 2));

    let past = json!({ "subjectType": "user", "subjectId": maya.id, "expiresAt": "2020-01-01" });
    preview(owner, json!({ "grant": past }))
        .await
        .fails(422, "time_in_past");
    preview(
        owner,
        json!({ "grant": { "subjectType": "user", "subjectId": UNUSED } }),
    )
    .await
    .fails(422, "not_a_member");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_explanation_has_paths_people_and_seals_but_no_hidden_scope(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let adam = acme.member("adam").await;
    let agent = acme.agent("Scout", owner).await;
    let project = owner.project("Deals", "open").await;
    let root = owner.task(json!({ "projectId": project })).await;
    let sealed = maya
        .task(json!({ "parentId": root, "visibility": "private" }))
        .await;
    let child = owner
        .task(json!({ "parentId": root, "responsibleUserId": adam.id }))
        .await;
    owner
        .patch(
            &format!("projects/{project}"),
            json!({ "visibility": "private" }),
        )
        .await
        .is(200);
    owner.share(&root, &agent).await;

    let explained = explain(owner, &child, &agent).await.is(200);
    assert_eq!(explained["canRead"], true);
    assert_eq!(explained["actsForUserIds"], json!([owner.id, adam.id]));

    let path = &explained["reasons"][0]["path"];
    assert_eq!(path.each("name"), ["ACM-1", "ACM-3"]);
    assert_eq!(path[0]["edge"], "parent");

    let through_hidden = explain(&adam, &child, &agent).await.is(200);
    assert_eq!(through_hidden["canRead"], true);
    assert_eq!(through_hidden["reasons"], json!([]));

    assert_eq!(
        adam.get("C/access-review").await.is(200)[0]["inheritsHidden"],
        true
    );
    let history = adam
        .get(&format!("issues/{child}/access-history"))
        .await
        .is(200);
    assert!(history.each("kind").contains(&"hidden_change"));

    let kept_out = explain(&maya, &sealed, owner).await.is(200);
    assert_eq!(kept_out["canRead"], false);
    assert_eq!(kept_out["seals"].each("identifier"), ["ACM-2"]);

    explain(&agent, &child, owner).await.is(403);
    let stranger = acme.app.company("Globex").await.owner;
    explain(owner, &child, &stranger)
        .await
        .fails(422, "not_a_member");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn history_tells_who_gained_and_lost_a_task_and_by_whom(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let adam = acme.member("adam").await;
    let project = maya.project("Plain", "open").await;
    let task = maya.private_task().await;
    maya.update(&task, json!({ "projectId": project }))
        .await
        .is(200);
    let grant = maya.share(&task, &adam).await;
    maya.revoke(&task, &grant).await.is(200);
    owner
        .get(&format!("issues/{task}?breakGlass=true"))
        .await
        .is(200);
    maya.share(&task, owner).await;
    acme.app.sql("UPDATE access_reasons SET expires_at = now() WHERE source = 'explicit' AND revoked_at IS NULL").await;
    let parent = maya
        .task(json!({ "visibility": "private", "projectId": project }))
        .await;
    maya.share(&parent, &adam).await;
    let end = json!({ "subjectType": "user", "subjectId": adam.id, "expiresAt": "2999-01-01" });
    maya.update(&task, json!({ "parentId": parent }))
        .await
        .is(200);
    maya.post(&format!("issues/{parent}/access-grants"), end)
        .await
        .is(200);

    adam.get(&format!("issues/{task}/access-history"))
        .await
        .is(403);
    owner
        .delete(&format!("C/members/{}", adam.id))
        .await
        .is(200);

    let people = [("owner", owner), ("maya", &maya), ("adam", &adam)];
    let name = |id: &Value| {
        for (name, person) in people {
            if *id == person.id {
                return name;
            }
        }
        "-"
    };
    let mut next = Some(format!("issues/{task}/access-history?limit=2"));
    let mut lines = Vec::new();
    while let Some(path) = next {
        let reply = maya.get(&path).await;
        let events = reply.is(200);
        for event in events.items() {
            if event["subjectId"] == maya.id {
                continue;
            }
            let subject = name(&event["subjectId"]);
            let kind = event["kind"].text();
            let from = event["inheritedFrom"].as_str().unwrap_or("-");
            let by = name(&event["byUserId"]);
            lines.insert(0, format!("{subject} {kind} {from} {by}"));
        }
        next = reply.next();
    }
    let expected = [
        "adam gained - maya",
        "adam lost - maya",
        "- break_glass - owner",
        "owner gained - maya",
        "owner expired - -",
        "adam gained ACM-2 maya",
        "adam rescheduled ACM-2 maya",
        "adam left ACM-2 -",
    ];
    assert_eq!(lines, expected);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_expired_grant_ends_on_an_open_socket_with_no_job(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = owner.private_task().await;
    let grant = json!({ "subjectType": "user", "subjectId": maya.id, "expiresAt": "2999-01-01" });
    owner
        .post(&format!("issues/{task}/access-grants"), grant)
        .await
        .is(201);
    // Losing an unread notification would send a frame of its own.
    maya.post("issues/ACM-1/read", json!({})).await.is(200);
    let mut socket = maya.socket("").await.unwrap();

    owner
        .update(&task, json!({ "priority": "low" }))
        .await
        .is(200);
    assert_eq!(socket.frame().await.unwrap()["payload"]["entityId"], task);

    acme.app
        .sql("UPDATE access_reasons SET expires_at = now() WHERE source = 'explicit'")
        .await;
    owner
        .update(&task, json!({ "priority": "high" }))
        .await
        .is(200);
    let marker = owner.task(json!({})).await;
    assert_eq!(socket.frames_before(&marker).await, [Value::Null; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_large_tree_is_one_audit_row_and_in_every_tasks_history(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let root = acme.owner.task(json!({})).await;
    let subtasks = "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, parent_id, scopes)
        SELECT gen_random_uuid(), company_id, n, 'ACM-' || n, title, status, priority, id, scopes FROM issues, generate_series(2, 1001) n";
    acme.app.sql(subtasks).await;
    owner
        .update(&root, json!({ "visibility": "private" }))
        .await
        .is(200);

    let rows = owner.get("C/audit?action=issue.made_private").await.is(200);
    assert_eq!(rows.each("entityId"), [&root]);
    assert_eq!(rows[0]["details"]["issueCount"], 1001);

    let history = owner.get("issues/ACM-1001/access-history").await.is(200);
    assert!(history.each("kind").contains(&"made_private"));

    owner.delete("issues/ACM-1001").await.is(200);
    let dump = acme.app.dump().await;
    let changes = dump.lines().filter(|row| row.starts_with("scope_changes"));
    assert_eq!(changes.count(), 1000);
}
