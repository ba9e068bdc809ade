use foldback_testkit::*;

const PLAN: &str = "issues/ACM-1/documents/plan";

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_save_is_a_revision_and_a_restore_appends(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    owner.task(json!({ "title": "Task" })).await;

    let first = agent
        .put(
            "issues/acm-1/documents/PLAN",
            json!({ "format": "markdown", "title": "Plan", "body": "zebra" }),
        )
        .await
        .is(201);
    let edit = json!({
        "body": "# Okapi",
        "changeSummary": "Swap",
        "baseRevisionId": first["latestRevisionId"],
    });
    assert_eq!(owner.put(PLAN, edit).await.is(200)["title"], "Plan");
    assert_eq!(
        owner.get(&format!("{PLAN}?html=true")).await.is(200)["bodyHtml"],
        "<h1>Okapi</h1>\n"
    );
    assert_eq!(owner.titles("q=okapi").await.len(), 1);
    assert_eq!(owner.titles("q=zebra").await.len(), 0);

    owner
        .post(&format!("{PLAN}/revisions/{UNUSED}/restore"), json!({}))
        .await
        .fails(404, "Revision not found");
    let restore_first = format!(
        "{PLAN}/revisions/{}/restore",
        first["latestRevisionId"].text()
    );
    owner.post(&restore_first, json!({})).await.is(200);
    let revisions = owner.get(&format!("{PLAN}/revisions")).await.is(200);
    assert_eq!(revisions.each("body"), ["zebra", "# Okapi", "zebra"]);
    assert_eq!(revisions[2]["createdByAgentId"], agent.id);
    assert_eq!(
        owner.issue("ACM-1").await["documentSummaries"][0]["latestRevisionNumber"],
        3
    );

    let documents = owner.get("issues/ACM-1/documents").await.is(200);
    assert_eq!(documents.each("key"), ["plan"]);

    agent.delete(PLAN).await.fails(403, "Board access required");
    owner.delete(PLAN).await.is(200);
    let entry = format!("bin/{}", documents[0]["id"].text());
    owner.delete(&entry).await.is(200);
    assert!(!acme.app.dump().await.contains("zebra"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_simultaneous_edits_one_wins_and_the_rest_learn_of_it(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    owner
        .put("issues/ACM-1/documents/a%20b", json!({ "body": "x" }))
        .await
        .fails(400, "key: must be");
    owner
        .put(PLAN, json!({ "body": "x", "baseRevisionId": UNUSED }))
        .await
        .fails(409, "does not exist");

    let base = owner.put(PLAN, json!({ "body": "x" })).await.is(201)["latestRevisionId"].take();
    owner
        .put(PLAN, json!({ "body": "x" }))
        .await
        .fails(409, "baseRevisionId");

    let edits = (0..5).map(|n| {
        owner.put(
            PLAN,
            json!({ "body": n.to_string(), "baseRevisionId": base }),
        )
    });
    let replies = futures::future::join_all(edits).await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);

    let latest = won[0].is(200)["latestRevisionId"].take();
    for reply in &lost {
        assert_eq!(reply.is(409)["details"]["currentRevisionId"], latest);
    }
}
