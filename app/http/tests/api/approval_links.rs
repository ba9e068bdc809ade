use foldback_testkit::*;

async fn link(by: &Client, task: &str, approval: &str) -> Reply {
    by.post(
        &format!("issues/{task}/approvals"),
        json!({ "approvalId": approval }),
    )
    .await
}

async fn unlink(by: &Client, task: &str, approval: &str) -> Reply {
    by.delete(&format!("issues/{task}/approvals/{approval}"))
        .await
}

async fn tasks_of(by: &Client, approval: &str) -> String {
    by.get(&format!("approvals/{approval}/issues"))
        .await
        .is(200)
        .each("identifier")
        .join(" ")
}

/// Whether `who` can read the approval. Also checks that the list of approvals agrees.
async fn can_read(who: &Client, approval: &str) -> bool {
    let found = who.get(&format!("approvals/{approval}")).await.status == 200;
    let listed = who.get("C/approvals").await.is(200);
    assert_eq!(listed.each("id").contains(&approval), found);
    found
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_link_shows_from_both_ends_with_its_relationship(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let first = owner.task(json!({})).await;
    let second = owner.task(json!({})).await;
    let auto = owner
        .request(json!({ "issueId": "acm-1", "issueIds": [first, second] }))
        .await;
    assert_eq!(tasks_of(&owner, &auto).await, "ACM-2 ACM-1");

    let manual = owner.request(json!({})).await;
    let path = "issues/ACM-1/approvals";
    owner
        .post(
            path,
            json!({ "approvalId": manual, "relationship": "friend" }),
        )
        .await
        .fails(400, "relationship");
    owner
        .post(
            path,
            json!({ "approvalId": manual, "relationship": "blocks" }),
        )
        .await
        .is(201);

    let linked = link(&owner, &first, &manual).await.is(201);
    assert_eq!(linked.each("id"), [&manual, &auto]);
    assert_eq!(linked.each("relationship"), ["blocks", "context"]);
    assert_eq!(owner.get(path).await.is(200), linked);

    let page = owner.get(&format!("{path}?limit=1")).await;
    assert_eq!(
        owner.get(&page.next().unwrap()).await.is(200).each("id"),
        [&auto]
    );

    for _ in 0..2 {
        assert_eq!(
            unlink(&owner, &first, &auto).await.is(200),
            json!({ "ok": true })
        );
    }
    assert_eq!(tasks_of(&owner, &auto).await, "ACM-2");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn auto_linking_is_all_or_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ceo_id = acme.hire(json!({ "name": "CEO", "role": "ceo" })).await;
    let ceo = acme.owner.agent_acting_for_me(&ceo_id).await;
    let open = acme.owner.task(json!({})).await;
    let secret = acme.owner.private_task().await;
    let stranger = acme.app.company("Globex").await.owner;
    let foreign_task = stranger.task(json!({})).await;
    let foreign_approval = stranger.request(json!({})).await;
    let before = acme.app.dump().await;

    for other in [&*secret, &foreign_task, UNUSED] {
        let request =
            json!({ "type": "approve_ceo_strategy", "payload": {}, "issueIds": [open, other] });
        ceo.post("C/approvals", request)
            .await
            .fails(404, "Task not found");
        ceo.post(
            "C/agent-hires",
            json!({ "name": "QA", "sourceIssueIds": [open, other] }),
        )
        .await
        .fails(404, "Task not found");
    }
    link(&ceo, &open, &foreign_approval)
        .await
        .fails(404, "Approval not found");
    assert_eq!(acme.app.dump().await, before);

    let hire = json!({ "name": "QA", "sourceIssueId": open, "idempotencyKey": "once" });
    let replies =
        futures::future::join_all((0..5).map(|_| ceo.post("C/agent-hires", hire.clone()))).await;
    for reply in &replies {
        assert!(reply.status < 300);
        assert_eq!(reply.text, replies[0].text);
    }
    assert_eq!(
        ceo.get("C/agents").await.is(200).each("name"),
        ["CEO", "QA"]
    );

    let linked = ceo.get("issues/ACM-1/approvals").await.is(200);
    assert_eq!(linked.items().len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_needs_every_task_that_its_requester_ever_linked(pool: PgPool) {
    let acme = Company::new(pool).await;
    let olga = acme.member("olga").await;
    let maya = acme.member("maya").await;
    let first = olga.task(json!({})).await;
    let second = olga.private_task().await;
    let approval = olga.request(json!({ "issueId": first })).await;
    assert!(can_read(&maya, &approval).await);

    olga.update(&first, json!({ "visibility": "private" }))
        .await
        .is(200);
    assert!(!can_read(&maya, &approval).await);

    acme.owner
        .post(&format!("approvals/{approval}/approve"), json!({}))
        .await
        .is(404);

    olga.share(&first, &maya).await;
    assert!(can_read(&maya, &approval).await);

    link(&olga, &second, &approval).await.is(201);
    unlink(&olga, &second, &approval).await.is(200);
    assert!(!can_read(&maya, &approval).await);
    assert_eq!(
        maya.get(&format!("issues/{first}/approvals")).await.is(200),
        json!([])
    );

    olga.share(&second, &maya).await;
    maya.post(&format!("approvals/{approval}/approve"), json!({}))
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn anyone_elses_link_hides_nothing_and_shows_only_to_the_tasks_readers(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &acme.owner).await;
    let approval = owner.request(json!({})).await;
    let secret = maya.private_task().await;
    let open = maya.task(json!({})).await;
    link(&maya, &secret, &approval).await.is(201);
    assert_eq!(tasks_of(owner, &approval).await, "");
    assert_eq!(tasks_of(&maya, &approval).await, "ACM-1");

    maya.delete(&format!("issues/{secret}")).await.is(200);
    assert!(can_read(&maya, &approval).await);

    link(&agent, &open, &approval)
        .await
        .fails(403, "only its own");
    let agents_own = agent.request(json!({})).await;
    link(&agent, &open, &agents_own).await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_a_task_opens_no_approval(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let agent = acme.agent("Scout", &acme.owner).await;
    let open = agent.task(json!({})).await;
    let secret = agent.private_task().await;
    let on_open = agent.request(json!({ "issueId": open })).await;
    let on_secret = agent.request(json!({ "issueId": secret })).await;

    for task in [open, secret] {
        owner.delete(&format!("issues/{task}")).await.is(200);
    }
    assert!(can_read(&maya, &on_open).await);
    assert!(can_read(&agent, &on_secret).await);
    assert!(can_read(owner, &on_secret).await);

    let agent_for_maya = maya.agent_acting_for_me(&agent.id).await;
    for other in [&maya, &agent_for_maya] {
        assert!(!can_read(other, &on_secret).await);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_for_the_requesting_agent_does_not_make_its_holder_the_requester(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let ceo = acme.hire(json!({ "name": "CEO", "role": "ceo" })).await;
    let for_owner = owner.agent_acting_for_me(&ceo).await;
    let approval = for_owner.request(json!({})).await;
    let for_maya = maya.agent_acting_for_me(&ceo).await;
    let secret = for_maya.private_task().await;
    link(&for_maya, &secret, &approval).await.is(201);
    assert!(can_read(owner, &approval).await);

    for_maya
        .post(&format!("approvals/{approval}/withdraw"), json!({}))
        .await
        .is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_is_marked_private_for_as_long_as_its_task_is(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.private_task().await;
    owner.request(json!({ "issueIds": [task] })).await;

    for visibility in ["private", "open"] {
        owner
            .update(&task, json!({ "visibility": visibility }))
            .await
            .is(200);
        assert_eq!(
            owner.get("C/approvals").await.is(200).each("visibility"),
            [visibility]
        );
        assert_eq!(
            owner.get("C/attention").await.is(200)["items"].each("visibility"),
            [visibility]
        );
    }
}
