use foldback_testkit::*;

async fn spend(by: &Client, agent: &str, cents: i32, task: Option<&str>) -> Reply {
    let event = json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": cents, "outputTokens": 7, "issueId": task });
    by.post("C/cost-events", event).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn company_figures_count_private_work_and_a_tasks_do_not(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (owner, ada, agent) = (
        &acme.owner,
        acme.member("ada").await,
        acme.worker("Scout").await,
    );
    let root = ada.task(json!({})).await;
    let secret = ada
        .task(json!({ "parentId": root, "visibility": "private" }))
        .await;
    spend(&ada, &agent, 100, Some(&root)).await.is(201);
    spend(&ada, &agent, 20, Some(&secret)).await.is(201);
    spend(&acme.agent("Peer", &ada).await, &agent, 1, None)
        .await
        .fails(403, "only its own");
    let long_ago = json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": 3, "occurredAt": "2020-01-31" });
    ada.post("C/cost-events", long_ago).await.is(201);

    assert_eq!(
        owner.get("C/costs/summary").await.is(200)["spendCents"],
        120
    );
    assert_eq!(
        owner.get("C/costs/summary?to=2020-01-31").await.is(200)["days"],
        json!([{ "date": "2020-01-31", "costCents": 3 }])
    );
    assert_eq!(
        owner.get("C/costs/by-agent").await.is(200)[0]["outputTokens"],
        14
    );
    assert_eq!(
        owner.get("C/dashboard").await.is(200)["costs"]["monthSpendCents"],
        120
    );
    for (reader, cents) in [(owner, 100), (&ada, 120)] {
        assert_eq!(
            reader.get("issues/ACM-1/cost-summary").await.is(200)["costCents"],
            cents
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_overspend_pauses_the_agent_until_the_board_raises_its_budget(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (owner, agent) = (&acme.owner, acme.worker("Scout").await);
    let state = async || {
        let agent = owner.get("agents/scout").await.is(200);
        json!([
            agent["status"],
            agent["pauseReason"],
            agent["budgetMonthlyCents"]
        ])
    };
    owner
        .agent_acting_for_me(&agent)
        .await
        .patch("agents/scout/budgets", json!({ "budgetMonthlyCents": 1 }))
        .await
        .is(403);
    owner
        .patch("agents/scout/budgets", json!({ "budgetMonthlyCents": 100 }))
        .await
        .is(200);
    futures::future::join_all((0..3).map(|_| spend(owner, &agent, 50, None))).await;
    assert_eq!(state().await, json!(["paused", "budget", 100]));
    let approvals = owner.get("C/approvals?status=pending").await.is(200);
    assert_eq!(approvals.each("type"), ["budget_override_required"]);
    owner
        .post(
            &format!("approvals/{}/approve", approvals[0]["id"].text()),
            json!({}),
        )
        .await
        .is(200);
    assert_eq!(state().await, json!(["idle", null, 200]));

    spend(owner, &agent, 60, None).await.is(201);
    owner.post("agents/scout/resume", json!({})).await.is(200);
    owner
        .post("agents/scout/wakeup", json!({}))
        .await
        .fails(409, "over budget");
    let overview = owner.get("C/budgets/overview").await.is(200);
    assert_eq!(overview["policies"].each("status"), ["hard_stop"]);
    let path = format!(
        "C/budget-incidents/{}/resolve",
        overview["activeIncidents"][0]["id"].text()
    );
    let raise = async |amount: i32| {
        owner
            .post(
                &path,
                json!({ "action": "raise_budget_and_resume", "amount": amount }),
            )
            .await
    };
    raise(210).await.fails(422, "above the 210 cents");
    assert_eq!(raise(500).await.is(200)["status"], "resolved");
    assert_eq!(owner.wake(&agent, None).await["status"], "queued");
    assert_eq!(
        owner.revisions(&agent).await[0]["changedKeys"],
        json!(["budgetMonthlyCents"])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_companys_budget_stops_every_agent_and_takes_an_admin_to_raise(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (owner, ada) = (&acme.owner, acme.member("ada").await);
    owner
        .patch("C/budgets", json!({ "budgetMonthlyCents": 10 }))
        .await
        .is(200);
    owner.wake(&acme.worker("Frugal").await, None).await;
    spend(owner, &acme.worker("Lavish").await, 10, None)
        .await
        .is(201);
    assert!(acme.next_run().await.is_none());
    let approve = format!(
        "approvals/{}/approve",
        owner.get("C/approvals?status=pending").await.is(200)[0]["id"].text()
    );
    ada.post(&approve, json!({}))
        .await
        .fails(403, "admin_required");
    owner.post(&approve, json!({})).await.is(200);
    assert!(acme.next_run().await.is_some());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn lowering_a_budget_to_what_is_spent_asks_the_board_too(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (owner, agent) = (&acme.owner, acme.worker("Scout").await);
    spend(owner, &agent, 50, None).await.is(201);
    assert_eq!(
        owner
            .patch("agents/scout/budgets", json!({ "budgetMonthlyCents": 40 }))
            .await
            .is(200)["status"],
        "paused"
    );
    owner
        .patch("C/budgets", json!({ "budgetMonthlyCents": 40 }))
        .await
        .is(200);
    assert_eq!(
        owner.get("C/budgets/overview").await.is(200)["activeIncidents"].each("scopeType"),
        ["agent", "company"]
    );
}
