use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn totals_count_private_work_and_follow_every_change(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let totals = async || acme.owner.get("C/dashboard").await.is(200)["tasks"].take();
    let root = ada.private_task().await;
    let subtasks = (0..8).map(|_| ada.task(json!({ "parentId": root, "status": "blocked" })));
    futures::future::join_all(subtasks).await;
    ada.update("ACM-2", json!({ "status": "done" }))
        .await
        .is(200);

    ada.delete("issues/ACM-3").await.is(200);
    assert_eq!(
        totals().await,
        json!({ "open": 7, "inProgress": 0, "blocked": 6, "done": 1 })
    );

    ada.post("issues/ACM-1/tree-holds", json!({ "mode": "cancel" }))
        .await
        .is(200);
    assert_eq!(
        totals().await,
        json!({ "open": 0, "inProgress": 0, "blocked": 0, "done": 1 })
    );

    ada.request(json!({ "issueId": root })).await;
    assert_eq!(
        acme.owner.get("C/sidebar-badges").await.is(200)["approvals"],
        1
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn attention_lists_what_waits_and_ends_with_access(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let task = owner
        .task(json!({ "visibility": "private", "status": "in_review" }))
        .await;
    owner.request(json!({ "issueId": task })).await;
    owner
        .post(
            "issues/ACM-1/interactions",
            json!({ "kind": "request_confirmation", "payload": { "prompt": "Ship?" } }),
        )
        .await
        .is(201);

    let first = owner.get("C/attention?limit=2").await.is(200);
    assert_eq!(
        first["items"].each("sourceKind"),
        ["issue_thread_interaction", "approval"]
    );

    let rest = owner
        .get(&format!(
            "C/attention?cursor={}",
            first["nextCursor"].text()
        ))
        .await
        .is(200);
    assert_eq!(rest["items"].each("sourceKind"), ["review"]);
    assert_eq!(rest["totalCount"], 3);

    let grant = owner.share(&task, &ada).await;
    assert_eq!(ada.get("C/attention").await.is(200)["totalCount"], 2);

    owner.revoke(&task, &grant).await.is(200);
    assert_eq!(
        ada.get("C/attention").await.is(200),
        json!({ "totalCount": 0, "nextCursor": null, "countsBySourceKind": {}, "items": [] })
    );

    let agent = acme.agent("Scout", owner).await;
    agent
        .get("C/attention")
        .await
        .fails(403, "Board access required");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_card_is_worked_out_for_whoever_looks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    owner.task(json!({ "title": "Open launch" })).await;
    owner
        .task(json!({ "title": "Secret launch", "visibility": "private" }))
        .await;
    owner
        .task(json!({ "title": "Hers", "assigneeUserId": ada.id }))
        .await;

    let card = owner
        .post(
            "C/status-cards",
            json!({ "interestPrompt": "launch", "shared": true }),
        )
        .await
        .is(201);
    assert_eq!(
        card["issues"].each("title"),
        ["Secret launch", "Open launch"]
    );

    let path = format!("status-cards/{}", card["id"].text());
    let edited = owner
        .patch(&path, json!({ "interestPrompt": "hers" }))
        .await
        .is(200);
    assert_eq!(edited["issues"].each("title"), ["Hers"]);

    let edit = json!({
        "interestPrompt": "ACM-1 ACM-9",
        "queries": [{ "q": "launch" }, { "assigneeUserId": ["me"] }],
    });
    ada.patch(&path, edit.clone())
        .await
        .fails(403, "whoever made a card");
    owner
        .put(
            &format!("{path}/query"),
            json!({ "queries": [{ "colour": "red" }] }),
        )
        .await
        .fails(400, "colour");
    assert_eq!(owner.patch(&path, edit).await.is(200)["queryVersion"], 3);

    let hers = &ada.get("C/status-cards").await.is(200)[0];
    assert_eq!(hers["issues"].each("title"), ["Hers", "Open launch"]);
    assert_eq!(hers["watchedIssueCount"], 2);

    let dry_run = ada.get(&format!("{path}/dry-run")).await.is(200);
    assert_eq!(
        dry_run["queries"][0]["issues"].each("title"),
        ["Open launch"]
    );
    assert_eq!(dry_run["mentionedIssues"].each("title"), ["Open launch"]);

    owner.delete(&path).await.is(200);
    ada.get(&path).await.fails(404, "Status card not found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_feed_pages_and_forgets_a_task_that_turns_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let parent = owner.task(json!({ "title": "Parent" })).await;
    let child = owner
        .task(json!({ "title": "Old name", "parentId": parent }))
        .await;
    owner
        .update(&child, json!({ "title": "New name", "comment": "Renamed" }))
        .await
        .is(200);
    let mut next = Some("C/activity?entityId=acm-2&limit=1".to_owned());
    let mut seen = Vec::new();

    while let Some(path) = next {
        let reply = ada.get(&path).await;
        let row = &reply.is(200)[0];
        seen.push(format!(
            "{} {}",
            row["action"].text(),
            row["details"]["issueTitle"].text()
        ));
        next = reply.next();
    }
    assert_eq!(
        seen,
        [
            "issue.comment_added New name",
            "issue.updated New name",
            "issue.created New name"
        ]
    );

    owner
        .update(&parent, json!({ "visibility": "private" }))
        .await
        .is(200);
    let feed = ada.get("C/activity").await.is(200);
    assert_eq!(
        feed.each("action"),
        ["member.added", "member.added", "company.created"]
    );
    assert_eq!(
        owner.get("issues/ACM-2/activity").await.is(200)[0]["action"],
        "issue.made_private"
    );
}
