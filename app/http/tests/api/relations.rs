use foldback_testkit::*;

async fn block(by: &Client, task: &str, blockers: Value) -> Reply {
    by.update(task, json!({ "blockedByIssueIds": blockers }))
        .await
}

fn stub(id: &str, identifier: &str) -> Value {
    json!({ "id": id, "identifier": identifier, "locked": true })
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_blocker_shows_from_both_ends_with_the_end_of_its_chain(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({ "title": "root cause" })).await;
    owner
        .task(json!({ "title": "finished", "status": "done" }))
        .await;
    owner
        .task(json!({ "blockedByIssueIds": ["ACM-1", "ACM-2"] }))
        .await;
    owner
        .task(json!({ "title": "direct", "blockedByIssueIds": ["acm-3", "ACM-3"] }))
        .await;
    let last = owner
        .task(json!({ "title": "last", "blockedByIssueIds": ["ACM-4"] }))
        .await;
    let blockers = owner.issue(&last).await["blockedBy"].take();

    assert_eq!(blockers.each("title"), ["direct"]);
    assert_eq!(
        blockers[0]["terminalBlockers"].each("title"),
        ["root cause"]
    );
    assert_eq!(owner.issue("ACM-4").await["blocks"].each("title"), ["last"]);

    for cycle in [json!(["ACM-5"]), json!(["ACM-1"])] {
        block(&owner, "ACM-1", cycle).await.fails(422, "cycle");
    }
    block(&owner, &last, json!(["ACM-1", UNUSED]))
        .await
        .fails(404, "Task not found");
    owner.delete("issues/ACM-3").await.is(200);
    assert_eq!(owner.issue("ACM-4").await["blockedBy"], json!([]));

    block(&owner, &last, json!([])).await.is(200);
    assert_eq!(owner.issue("ACM-4").await["blocks"], json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_two_crossing_blockers_one_is_refused(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for _ in 0..8 {
        let a = owner.task(json!({})).await;
        let b = owner.task(json!({})).await;
        let (first, second) =
            futures::join!(block(&owner, &a, json!([b])), block(&owner, &b, json!([a])));
        let mut statuses = [first.status, second.status];
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 422]);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hidden_blocker_is_a_stub_that_outsiders_can_neither_follow_nor_remove(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let outsider = acme.member("maya").await;
    let beyond = owner.task(json!({ "title": "beyond" })).await;
    let secret = owner
        .task(json!({ "visibility": "private", "status": "done", "blockedByIssueIds": [beyond] }))
        .await;
    let open = owner
        .task(json!({ "title": "open", "blockedByIssueIds": [secret] }))
        .await;
    let task = owner
        .task(json!({ "blockedByIssueIds": [open, secret] }))
        .await;
    let seen = outsider.issue(&task).await["blockedBy"].take();

    assert_eq!(seen[0], stub(&secret, "ACM-2"));
    assert_eq!(seen[1]["title"], "open");
    assert_eq!(seen[1]["terminalBlockers"], json!([stub(&secret, "ACM-2")]));
    assert_eq!(
        outsider.issue(&beyond).await["blocks"],
        json!([stub(&secret, "ACM-2")])
    );

    let own = outsider.task(json!({})).await;
    block(&outsider, &own, json!([secret]))
        .await
        .fails(404, "Task not found");
    for sent in [json!([secret]), json!([])] {
        block(&outsider, &task, sent).await.is(200);
        assert_eq!(
            owner.issue(&task).await["blockedBy"].each("identifier"),
            ["ACM-2"]
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_mention_follows_the_texts_that_hold_it(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let target = owner.task(json!({})).await;
    let task = owner
        .task(json!({ "description": "See _acm-1_, ACM-2, ACM-99 and UTF-8." }))
        .await;
    let comment = owner
        .post(
            "issues/ACM-2/comments",
            json!({ "body": "[It](/issues/ACM-1)" }),
        )
        .await
        .is(201);

    owner
        .put("issues/ACM-2/documents/plan", json!({ "body": "ACM-1" }))
        .await
        .is(201);
    assert_eq!(
        owner.issue(&task).await["referencedIssueIdentifiers"],
        json!(["ACM-1"])
    );

    let inbound = owner.issue(&target).await["relatedWork"]["inbound"].take();
    assert_eq!(inbound[0]["issue"]["identifier"], "ACM-2");
    assert_eq!(inbound[0]["mentionCount"], 3);
    assert_eq!(
        inbound[0]["sources"].each("kind"),
        ["description", "comment", "document"]
    );

    owner
        .update(&task, json!({ "description": null }))
        .await
        .is(200);
    owner
        .delete(&format!("issues/ACM-2/comments/{}", comment["id"].text()))
        .await
        .is(200);
    owner.delete("issues/ACM-2/documents/plan").await.is(200);
    assert_eq!(
        owner.issue(&target).await["relatedWork"]["inbound"],
        json!([])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_reader_mentions_a_private_task_and_others_see_a_stub(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let outsider = acme.member("maya").await;
    let secret = owner.private_task().await;
    let guess = outsider.task(json!({ "description": "ACM-1" })).await;

    assert_eq!(
        outsider.issue(&guess).await["relatedWork"],
        json!({ "outbound": [], "inbound": [] })
    );

    let open = owner.task(json!({ "description": "ACM-1" })).await;
    owner
        .update(&secret, json!({ "comment": "ACM-3" }))
        .await
        .is(200);
    outsider
        .update(&open, json!({ "description": "Still ACM-1" }))
        .await
        .is(200);
    let seen = outsider.issue(&open).await["relatedWork"].take();
    assert_eq!(seen["outbound"][0]["issue"], stub(&secret, "ACM-1"));
    assert_eq!(
        seen["inbound"],
        json!([{ "issue": stub(&secret, "ACM-1") }])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_planted_identifier_does_not_reveal_what_the_next_editor_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let reader = &acme.owner;
    let outsider = acme.member("maya").await;
    let plan = "issues/ACM-2/documents/plan";
    reader.private_task().await;
    let bait = outsider.task(json!({ "description": "ACM-1" })).await;
    let first =
        outsider.put(plan, json!({ "body": "ACM-1" })).await.is(201)["latestRevisionId"].take();

    reader
        .update(
            &bait,
            json!({ "title": "Edited", "description": "acm-01, edited" }),
        )
        .await
        .is(200);
    let second = reader
        .put(
            plan,
            json!({ "body": "ACM-1, edited", "baseRevisionId": first }),
        )
        .await
        .is(200);
    reader
        .put(
            plan,
            json!({ "body": "Gone", "baseRevisionId": second["latestRevisionId"] }),
        )
        .await
        .is(200);
    reader
        .post(
            &format!("{plan}/revisions/{}/restore", first.text()),
            json!({}),
        )
        .await
        .is(200);
    assert_eq!(
        outsider.issue(&bait).await["relatedWork"]["outbound"],
        json!([])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agents_inbox_names_only_the_blockers_that_it_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    let hidden = owner.private_task().await;
    let task = owner
        .task(json!({ "assigneeAgentId": agent.id, "blockedByIssueIds": [hidden] }))
        .await;
    let child = owner
        .post(
            &format!("issues/{task}/children"),
            json!({ "title": "First", "blockParentUntilDone": true }),
        )
        .await
        .is(201);

    let inbox = agent.get("agents/me/inbox-lite").await.is(200);
    assert_eq!(inbox.each("id"), [&task]);
    assert_eq!(inbox[0]["unresolvedBlockerIssueIds"], json!([child["id"]]));
    assert_eq!(inbox[0]["dependencyReady"], false);
    owner.get("agents/me/inbox-lite").await.is(401);
}
