use foldback_testkit::*;

/// What changed, oldest first.
async fn changes(reader: &Client, task: &str) -> Vec<Value> {
    let thread = reader.get(&format!("issues/{task}/thread")).await.is(200);
    let changes = thread["changes"].items().iter();
    changes.map(|change| change["what"].clone()).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn changes_show_their_values_and_who_made_them_but_the_audit_log_does_not(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ben = acme.member("Ben").await;
    let task = acme.owner.task(json!({ "title": "Zebra" })).await;
    let edit = json!({ "title": "Okapi", "status": "in_review", "priority": "critical", "assigneeUserId": ben.id });
    ben.update(&task, edit.clone()).await.is(200);
    ben.update(&task, edit).await.is(200);

    let expected = [
        json!({ "field": "title", "from": "Zebra", "to": "Okapi" }),
        json!({ "field": "assignee", "from": null, "to": { "user": ben.id } }),
        json!({ "field": "status", "from": "backlog", "to": "in_review" }),
        json!({ "field": "priority", "from": "medium", "to": "critical" }),
    ];
    assert_eq!(changes(&acme.owner, &task).await, expected);
    let thread = ben.get("issues/ACM-1/thread").await.is(200);
    assert_eq!(thread["changes"][0]["actor"], json!({ "user": ben.id }));

    let audit = acme.owner.get("C/audit").await.is(200).to_string();
    for value in ["Zebra", "in_review", "critical"] {
        assert!(!audit.contains(value), "{audit}");
    }
    let deleted = acme.owner.delete("issues/ACM-1").await.is(200);
    let entry = format!("bin/{}", deleted["id"].text());
    acme.owner.delete(&entry).await.is(200);
    assert!(!acme.app.dump().await.contains("Zebra"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn runs_and_holds_show_with_what_they_changed(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let task = owner.task(json!({ "assigneeAgentId": scout })).await;
    let running = acme.next_run().await.unwrap();
    running.succeed().await;
    for mode in ["pause", "cancel"] {
        let hold = json!({ "mode": mode });
        owner.post("issues/ACM-1/tree-holds", hold).await.is(200);
    }

    let expected = [
        json!({ "field": "status", "from": "todo", "to": "in_progress" }),
        json!({ "field": "paused" }),
        json!({ "field": "status", "from": "in_progress", "to": "cancelled" }),
    ];
    assert_eq!(changes(owner, &task).await, expected);
    let thread = owner.get("issues/ACM-1/thread").await.is(200);
    assert_eq!(thread["changes"][0]["actor"], json!({ "agent": scout }));
    assert_eq!(thread["runs"][0]["id"], running.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_change_names_no_parent_that_the_reader_cannot_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ben = acme.member("Ben").await;
    let parent = owner.task(json!({ "title": "Merger" })).await;
    let task = owner.task(json!({ "parentId": parent })).await;
    owner
        .update(&task, json!({ "parentId": null }))
        .await
        .is(200);
    assert_eq!(changes(&ben, &task).await[0]["from"]["title"], "Merger");

    let private = json!({ "visibility": "private" });
    owner.update(&parent, private).await.is(200);

    let unnamed = [json!({ "field": "parent", "from": { "kind": "unknown" }, "to": null })];
    assert_eq!(changes(&ben, &task).await, unnamed);
    owner.delete(&format!("issues/{parent}")).await.is(200);
    assert_eq!(changes(&ben, &task).await, unnamed);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn changes_made_in_private_are_not_opened_with_the_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ben = acme.member("Ben").await;
    let task = ben
        .task(json!({ "title": "Zebra", "visibility": "private" }))
        .await;
    let open = json!({ "title": "Fit for all", "visibility": "open" });
    ben.update(&task, open).await.is(200);

    let renamed = json!({ "field": "title", "from": "Zebra", "to": "Fit for all" });
    assert!(changes(&ben, &task).await.contains(&renamed));
    assert_eq!(
        changes(&acme.owner, &task).await,
        [json!({ "field": "opened" })]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_change_does_not_show_a_title_that_was_only_ever_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ben = acme.member("Ben").await;
    let task = ben.task(json!({ "title": "Plan" })).await;
    for (title, visibility) in [("Zebra", "private"), ("Fit for all", "open")] {
        let edit = json!({ "title": title, "visibility": visibility });
        ben.update(&task, edit).await.is(200);
    }

    let renamed = |to: Option<&str>| json!({ "field": "title", "from": "Plan", "to": to });
    assert!(changes(&ben, &task).await.contains(&renamed(Some("Zebra"))));
    assert!(changes(&acme.owner, &task).await.contains(&renamed(None)));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_assignee_who_was_named_as_the_task_turned_private_stays_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ben = acme.member("Ben").await;
    let lawyer = acme.member("Lawyer").await;
    let task = ben.task(json!({ "title": "Plan" })).await;
    let hide = json!({ "visibility": "private", "assigneeUserId": lawyer.id });
    ben.update(&task, hide).await.is(200);
    let open = json!({ "visibility": "open", "assigneeUserId": null });
    ben.update(&task, open).await.is(200);

    let names_lawyer = |changes: Vec<Value>| json!(changes).to_string().contains(&lawyer.id);
    assert!(names_lawyer(changes(&ben, &task).await));
    assert!(!names_lawyer(changes(&acme.owner, &task).await));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_of_huge_comments_ends_early_and_skips_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let task = owner.task(json!({})).await;
    owner
        .update(&task, json!({ "status": "todo" }))
        .await
        .is(200);
    let comments = format!("issues/{task}/comments");
    owner
        .post(&comments, json!({ "body": "First" }))
        .await
        .is(201);
    let copies = "INSERT INTO issue_comments
        SELECT (jsonb_populate_record(c, jsonb_build_object(
            'id', gen_random_uuid(), 'body', repeat('x', 200000), 'created_at', created_at + n * interval '1 ms'
        ))).* FROM issue_comments c, generate_series(1, 99) n";
    acme.app.sql(copies).await;

    let path = format!("issues/{task}/thread?limit=1000");
    let latest = owner.get(&path).await.is(200);
    assert_eq!(latest["changes"], json!([]));
    let earlier = format!("{path}&before={}", latest["earlier"].text());
    let earlier = owner.get(&earlier).await.is(200);
    assert_eq!(earlier["changes"].items().len(), 1);
    let count = |page: &Value| page["comments"].items().len();
    assert_eq!(count(&latest) + count(&earlier), 100);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_thread_opens_at_a_comment_and_pages_both_ways(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.task(json!({})).await;
    let mut ids = Vec::new();
    for (body, priority) in [
        ("one", "low"),
        ("two", "high"),
        ("three", "low"),
        ("four", "high"),
    ] {
        let edit = json!({ "priority": priority, "comment": body });
        let updated = owner.update(&task, edit).await.is(200);
        ids.push(updated["comment"]["id"].text().to_owned());
    }
    let page = async |name: &str, value: &str| {
        let path = format!("issues/ACM-1/thread?limit=4&{name}={value}");
        owner.get(&path).await.is(200)
    };

    let around = page("comment", &ids[1]).await;
    assert_eq!(around["comments"].each("body"), ["one", "two", "three"]);
    assert_eq!(around["changes"].items().len(), 2);

    let earlier = page("before", around["earlier"].text()).await;
    assert_eq!(earlier["comments"], json!([]));
    assert_eq!(earlier["changes"].items().len(), 1);
    assert_eq!(earlier["earlier"], Value::Null);

    let later = page("after", around["later"].text()).await;
    assert_eq!(later["comments"].each("body"), ["four"]);
    assert_eq!(later["changes"].items().len(), 1);
    assert_eq!(later["later"], Value::Null);

    let latest = page("comment", &task).await;
    assert_eq!(latest["comments"].each("body"), ["three", "four"]);
}
