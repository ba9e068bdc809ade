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

    let viewer = acme.person("victor", Role::Viewer).await;
    act(&viewer, &id, "approve", json!({}))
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

    let sent_back = agent
        .get("C/approvals?status=pending,revision_requested")
        .await
        .is(200);
    assert_eq!(sent_back.each("decisionNote"), ["Cheaper"]);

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
    assert_eq!(again["status"], "pending");
    assert_eq!(again["payload"], json!({ "title": "Half" }));
    assert_eq!(again["decisionNote"], Value::Null);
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
    let events = owner.get(&format!("C/audit?entityId={id}")).await.is(200);
    assert_eq!(events.each("action"), actions);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_approval_has_a_thread(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.agent("Scout", &acme.owner).await;
    let id = owner.request(json!({})).await;
    let question = json!({ "body": "Why ACM-1?", "idempotencyKey": "k" });
    let posted = act(owner, &id, "comments", question.clone()).await.is(201);
    let repeated = act(owner, &id, "comments", question).await.is(200);
    assert_eq!(posted, repeated);

    let answer = act(&agent, &id, "comments", json!({ "body": "Because" }))
        .await
        .is(201);
    assert_eq!(answer["authorAgentId"], agent.id);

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

    // Each route, with the statuses in which it leaves the approval and the agent.
    let routes = [
        ("approvals/APPROVAL/approve", ["approved", "idle"]),
        ("approvals/APPROVAL/reject", ["rejected", "terminated"]),
        ("approvals/APPROVAL/withdraw", ["cancelled", "terminated"]),
        ("agents/AGENT/terminate", ["cancelled", "terminated"]),
    ];
    let pairs = routes
        .iter()
        .flat_map(|first| routes.iter().map(move |second| (first, second)));
    for (&(first, first_outcome), &(second, second_outcome)) in pairs {
        let hire = owner
            .post("C/agent-hires", json!({ "name": "QA" }))
            .await
            .is(201);
        let path = |route: &str| {
            route
                .replace("APPROVAL", hire["approval"]["id"].text())
                .replace("AGENT", hire["agent"]["id"].text())
        };
        let first_path = path(first);
        let second_path = path(second);
        futures::join!(
            owner.post(&first_path, json!({})),
            owner.post(&second_path, json!({}))
        );
        let approval = owner.get(&path("approvals/APPROVAL")).await.is(200);
        let agent = owner.get(&path("agents/AGENT")).await.is(200);
        let outcome = [approval["status"].text(), agent["status"].text()];
        let approved_then_terminated = outcome == ["approved", "terminated"]
            && [first_path, second_path]
                .iter()
                .any(|path| path.starts_with("agents"));
        assert!(
            [first_outcome, second_outcome].contains(&outcome) || approved_then_terminated,
            "{first} and {second}: {outcome:?}"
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
    let hire = json!({
        "name": "QA",
        "budgetMonthlyCents": 900,
        "adapterConfig": { "env": { "KEY": "hush" } },
    });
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

    let resubmitted = act(&recruiter, id, "resubmit", json!({ "payload": payload }))
        .await
        .is(200);
    assert_eq!(resubmitted["payload"], payload);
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
    assert_eq!(agent["status"], "idle");
    assert_eq!(agent["budgetMonthlyCents"], 100);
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
    assert!(hire["approval"].is_null());
    assert_eq!(hire["agent"]["status"], "idle");
    assert_eq!(hire["agent"]["budgetMonthlyCents"], 500);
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
    let payload = json!({
        "payload": {
            "agentId": hire["agent"]["id"],
            "role": "qa",
            "adapterConfig": { "good": 1 },
        },
    });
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
