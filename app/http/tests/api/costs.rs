use foldback_testkit::*;

async fn spend(by: &Client, agent: &str, cents: i32, task: Option<&str>) -> Reply {
    let event = json!({
        "agentId": agent,
        "provider": "p",
        "model": "m",
        "costCents": cents,
        "outputTokens": 7,
        "issueId": task,
    });
    by.post("C/cost-events", event).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn company_figures_count_private_work_and_a_tasks_do_not(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let root = ada.task(json!({})).await;
    let secret = ada
        .task(json!({ "parentId": root, "visibility": "private" }))
        .await;
    spend(&ada, &agent, 100, Some(&root)).await.is(201);
    spend(&ada, &agent, 20, Some(&secret)).await.is(201);

    let peer = acme.agent("Peer", &ada).await;
    spend(&peer, &agent, 1, None)
        .await
        .fails(403, "only its own");
    let long_ago = json!({
        "agentId": agent,
        "provider": "p",
        "model": "m",
        "costCents": 3,
        "occurredAt": "2020-01-31",
    });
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
async fn a_periods_end_is_an_instant_if_it_has_an_offset_and_otherwise_a_whole_day(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for (cents, time) in [
        (1, "2020-01-10T01:00:00Z"),
        (10, "2020-01-10T23:00:00Z"),
        (100, "2020-01-11T12:00:00Z"),
        (1000, "2020-01-12T00:00:00Z"),
        (10000, "2020-01-12T20:00:00Z"),
    ] {
        let event = json!({
            "agentId": agent,
            "provider": "p",
            "model": "m",
            "costCents": cents,
            "occurredAt": time,
        });
        acme.owner.post("C/cost-events", event).await.is(201);
    }

    for (from, to, cents) in [
        ("2020-01-10", "2020-01-12", 11111),
        ("2020-01-11", "2020-01-11", 100),
        (
            "2020-01-11T00:00:00+09:00",
            "2020-01-12T23:59:59+09:00",
            1110,
        ),
        ("2020-01-10T00:00:00-05:00", "2020-01-10T23:59:59-05:00", 10),
        ("2020-01-10T00:30:00Z", "2020-01-10T01:00:00Z", 1),
        ("2020-01-12T00:00:00Z", "2020-01-12T00:00:00Z", 1000),
        ("2020-01-12T21:00:00Z", "2020-01-10T00:30:00Z", 0),
    ] {
        let period = format!("from={from}&to={to}");
        let summary = acme
            .owner
            .get(&format!("C/costs/summary?{period}"))
            .await
            .is(200);
        assert_eq!(summary["spendCents"], cents, "{period}");
        let agents = acme
            .owner
            .get(&format!("C/costs/by-agent?{period}"))
            .await
            .is(200);
        assert_eq!(
            agents[0]["costCents"].as_i64().unwrap_or(0),
            cents,
            "{period}"
        );
    }
}
