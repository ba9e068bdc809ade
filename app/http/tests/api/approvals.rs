use foldback_testkit::*;

async fn act(by: &Client, approval: &str, verb: &str, body: Value) -> Reply {
    by.post(&format!("approvals/{approval}/{verb}"), body).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_goes_back_for_revision_and_is_then_decided(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    let other = acme.agent("Other", &acme.owner).await;
    let id = agent.request(json!({})).await;
    act(&agent, &id, "resubmit", json!({}))
        .await
        .fails(422, "no_revision_requested");
    act(
        &acme.person("victor", Role::Viewer).await,
        &id,
        "approve",
        json!({}),
    )
    .await
    .fails(403, "read_only");
    for note in ["Sooner", "Cheaper"] {
        act(
            owner,
            &id,
            "request-revision",
            json!({ "decisionNote": note }),
        )
        .await
        .is(200);
    }
    assert_eq!(
        agent
            .get("C/approvals?status=pending,revision_requested")
            .await
            .is(200)
            .each("decisionNote"),
        ["Cheaper"]
    );

    for verb in [
        "resubmit",
        "withdraw",
        "approve",
        "reject",
        "request-revision",
    ] {
        act(&other, &id, verb, json!({})).await.is(403);
    }
    let again = act(
        &agent,
        &id,
        "resubmit",
        json!({ "payload": { "title": "Half" } }),
    )
    .await
    .is(200);
    assert_eq!(
        [&again["status"], &again["payload"], &again["decisionNote"]],
        [&json!("pending"), &json!({ "title": "Half" }), &Value::Null]
    );
    assert_eq!(
        act(owner, &id, "approve", json!({})).await.is(200)["decidedByUserId"],
        owner.id
    );
    act(&agent, &id, "withdraw", json!({}))
        .await
        .fails(422, "already_decided");
    let actions = [
        "approved",
        "resubmitted",
        "revision_requested",
        "revision_requested",
        "created",
    ]
    .map(|verb| format!("approval.{verb}"));
    assert_eq!(
        owner
            .get(&format!("C/audit?entityId={id}"))
            .await
            .is(200)
            .each("action"),
        actions
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_has_a_thread(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    let id = owner.request(json!({})).await;
    let question = json!({ "body": "Why ACM-1?", "idempotencyKey": "k" });
    assert_eq!(
        act(owner, &id, "comments", question.clone()).await.is(201),
        act(owner, &id, "comments", question).await.is(200)
    );
    assert_eq!(
        act(&agent, &id, "comments", json!({ "body": "Because" }))
            .await
            .is(201)["authorAgentId"],
        agent.id
    );
    let thread = owner
        .get(&format!("approvals/{id}/comments?html=true"))
        .await
        .is(200);
    assert_eq!(thread.each("body"), ["Why ACM-1?", "Because"]);
    assert!(
        thread[0]["bodyHtml"]
            .text()
            .contains(r#"href="/issues/ACM-1""#)
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_and_its_approval_agree_whichever_route_settles_it(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let routes = [
        ("approvals/$/approve", ["approved", "idle"]),
        ("approvals/$/reject", ["rejected", "terminated"]),
        ("approvals/$/withdraw", ["cancelled", "terminated"]),
        ("agents/@/terminate", ["cancelled", "terminated"]),
    ];
    for (first, second) in routes
        .iter()
        .flat_map(|first| routes.iter().map(move |second| (first, second)))
    {
        let hire = owner
            .post("C/agent-hires", json!({ "name": "QA" }))
            .await
            .is(201);
        let path = |route: &str| {
            route
                .replace('$', hire["approval"]["id"].text())
                .replace('@', hire["agent"]["id"].text())
        };
        let a = path(first.0);
        let b = path(second.0);
        futures::join!(owner.post(&a, json!({})), owner.post(&b, json!({})));
        let approval = owner.get(&path("approvals/$")).await.is(200);
        let agent = owner.get(&path("agents/@")).await.is(200);
        let outcome = [approval["status"].text(), agent["status"].text()];
        let approved_then_terminated = outcome == ["approved", "terminated"]
            && [a, b].iter().any(|path| path.starts_with("agents"));
        assert!(
            [first.1, second.1].contains(&outcome) || approved_then_terminated,
            "{} and {}: {outcome:?}",
            first.0,
            second.0
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_pending_hire_changes_only_by_resubmission(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let recruiter = acme
        .hire(json!({ "name": "HR", "permissions": { "canCreateAgents": true } }))
        .await;
    let recruiter = owner.agent_acting_for_me(&recruiter).await;
    let hire = json!({ "name": "QA", "budgetMonthlyCents": 900, "adapterConfig": { "env": { "KEY": "hush" } } });
    let hire = recruiter.post("C/agent-hires", hire).await.is(201);
    let id = hire["approval"]["id"].text();
    for patch in [json!({ "title": "x" }), json!({ "status": "idle" })] {
        owner
            .patch("agents/qa", patch)
            .await
            .fails(409, "pending_approval_agent_config_frozen");
    }
    owner
        .post("agents/qa/resume", json!({}))
        .await
        .fails(409, "awaiting approval");

    act(owner, id, "request-revision", json!({})).await.is(200);
    act(
        &recruiter,
        id,
        "resubmit",
        json!({ "payload": { "role": "ceo" } }),
    )
    .await
    .is(403);
    act(
        &recruiter,
        id,
        "resubmit",
        json!({ "payload": { "agentId": recruiter.id } }),
    )
    .await
    .fails(400, "payload.agentId");
    let mut payload = hire["approval"]["payload"].clone();
    payload["budgetMonthlyCents"] = 400.into();
    assert_eq!(
        act(&recruiter, id, "resubmit", json!({ "payload": payload }))
            .await
            .is(200)["payload"],
        payload
    );
    assert_eq!(
        owner.revisions("qa").await[0]["changedPaths"],
        json!(["budgetMonthlyCents"])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_asked_for_as_an_approval_is_a_hire(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plain = acme.agent("Plain", &acme.owner).await;
    let ask = async |by: &Client, payload| {
        by.post(
            "C/approvals",
            json!({ "type": "hire_agent", "payload": payload }),
        )
        .await
    };
    let before = acme.app.dump().await;
    ask(
        owner,
        json!({ "agent": { "name": "QA", "budgetMonthlyCents": 100 } }),
    )
    .await
    .fails(400, "payload.agent: unknown field");
    ask(owner, json!({ "name": "QA", "agentId": plain.id }))
        .await
        .fails(400, "payload.agentId");
    ask(&plain, json!({ "name": "QA" }))
        .await
        .fails(403, "canCreateAgents");
    owner
        .post("C/agents", json!({ "name": "QA" }))
        .await
        .fails(409, "approval_required");
    assert_eq!(acme.app.dump().await, before);

    let decoy = owner
        .request(json!({ "payload": { "agentId": plain.id } }))
        .await;
    act(owner, &decoy, "reject", json!({})).await.is(200);
    plain.get("agents/me").await.is(200);
    let approval = ask(owner, json!({ "name": "QA", "budgetMonthlyCents": 100 }))
        .await
        .is(201);
    act(owner, approval["id"].text(), "approve", json!({}))
        .await
        .is(200);
    let agent = owner.get("agents/qa").await.is(200);
    assert_eq!(
        (&agent["status"], &agent["budgetMonthlyCents"]),
        (&json!("idle"), &json!(100))
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn without_approval_an_agents_hire_stays_within_its_own_budget(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner
        .patch("C", json!({ "requireBoardApprovalForNewAgents": false }))
        .await
        .is(200);
    owner
        .post(
            "C/agents",
            json!({ "name": "CEO", "role": "ceo", "budgetMonthlyCents": 500 }),
        )
        .await
        .is(201);
    let ceo = owner.agent_acting_for_me("ceo").await;
    for budget in [0, 501] {
        ceo.post(
            "C/agent-hires",
            json!({ "name": "QA", "budgetMonthlyCents": budget }),
        )
        .await
        .fails(403, "budget");
    }
    let hire = ceo
        .post("C/agent-hires", json!({ "name": "QA" }))
        .await
        .is(201);
    assert!(
        hire["approval"].is_null()
            && hire["agent"]["status"] == "idle"
            && hire["agent"]["budgetMonthlyCents"] == 500
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_resubmitted_hire_holds_only_what_was_sent_and_is_read_again_before_a_decision(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let hire = owner
        .post(
            "C/agent-hires",
            json!({ "name": "QA", "role": "ceo", "adapterConfig": { "bad": 1 } }),
        )
        .await
        .is(201);
    let id = hire["approval"]["id"].text();
    let seen = act(&maya, id, "request-revision", json!({})).await.is(200);
    let payload = json!({ "payload": { "agentId": hire["agent"]["id"], "role": "qa", "adapterConfig": { "good": 1 } } });
    act(&maya, id, "resubmit", payload.clone())
        .await
        .fails(403, "Only its requester");
    let again = act(owner, id, "resubmit", payload).await.is(200);
    assert_eq!(again["payload"]["adapterConfig"], json!({ "good": 1 }));
    assert_eq!(again["payload"]["permissions"]["canCreateAgents"], false);
    act(
        &maya,
        id,
        "approve",
        json!({ "expectedUpdatedAt": seen["updatedAt"] }),
    )
    .await
    .fails(409, "stale_revision");
    act(
        &maya,
        id,
        "approve",
        json!({ "expectedUpdatedAt": again["updatedAt"] }),
    )
    .await
    .is(200);
}
