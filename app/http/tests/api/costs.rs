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

/// Reports one cent for the model `m`, unless `fields` say otherwise.
async fn report(by: &Client, agent: &str, fields: Value) -> Reply {
    let mut event = json!({ "agentId": agent, "provider": "p", "model": "m", "costCents": 1 });
    for (name, value) in fields.as_object().unwrap() {
        event[name] = value.clone();
    }
    by.post("C/cost-events", event).await
}

/// Each row of a list of costs, as its name and its amount.
async fn ranking(reader: &Client, list: &str, name: &str) -> Value {
    let rows = reader.get(&format!("C/costs/{list}")).await.is(200);
    let pair = |row: &Value| json!([row[name], row["costCents"]]);
    rows.items().iter().map(pair).collect()
}

/// Every figure that holds all that the company's one agent has spent, on its one task.
async fn totals(owner: &Client, agent: &str) -> Vec<Value> {
    let mut figures = Vec::new();
    for (path, pointer) in [
        ("C/costs/summary", "/spendCents"),
        ("C/costs/summary", "/days/0/costCents"),
        ("C/costs/by-agent", "/0/costCents"),
        ("C/costs/by-model", "/0/costCents"),
        ("C/costs/by-project", "/0/costCents"),
        ("C/costs/by-issue", "/0/costCents"),
        ("C/dashboard", "/costs/monthSpendCents"),
        ("C/heartbeat-runs", "/0/usageJson/costCents"),
        ("C", "/spentMonthlyCents"),
        ("issues/ACM-1/cost-summary", "/costCents"),
        (&format!("agents/{agent}"), "/spentMonthlyCents"),
    ] {
        let reply = owner.get(path).await.is(200);
        figures.push(reply.pointer(pointer).unwrap().clone());
    }
    figures
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn fractions_add_up_exactly_and_a_whole_amount_is_an_integer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let project = owner.project("Site", "open").await;
    let task = owner.task(json!({ "projectId": project })).await;
    owner.wake(&agent, Some(&task)).await;
    let run = acme.next_run().await.unwrap();
    let spend = async |cents: f64| {
        let reply = report(&run.client, &agent, json!({ "costCents": cents })).await;
        reply.is(201)["costCents"].take()
    };

    for cents in [0.1, 0.2, 0.0003] {
        assert_eq!(spend(cents).await, cents);
    }
    assert_eq!(totals(owner, &agent).await, vec![json!(0.3003); 11]);
    assert_eq!(owner.run(&run.id).await["costUsd"], 0.003003);

    spend(0.6997).await;
    // As JSON values, 2 and 2.0 are not equal.
    assert_eq!(spend(2.0).await, json!(2));
    assert_eq!(totals(owner, &agent).await, vec![json!(3); 11]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_amount_out_of_range_is_refused(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for cents in [json!(-0.01), json!(2147483647.5), json!(1e300), json!("3")] {
        report(&acme.owner, &agent, json!({ "costCents": cents }))
            .await
            .fails(400, "must be a number from 0 to 2147483647");
    }
    let speck = report(&acme.owner, &agent, json!({ "costCents": 1e-300 })).await;
    assert_eq!(speck.is(201)["costCents"], json!(0));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_of_an_engine_with_no_connection_is_not_metered(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let engine =
        json!({ "name": "Scout", "adapterType": "acp", "adapterConfig": { "command": "true" } });
    let agent = acme.hire(engine).await;
    let project = owner.project("Site", "open").await;
    let task = owner.task(json!({ "projectId": project })).await;
    owner.wake(&agent, Some(&task)).await;
    let of_agent = format!("agents/{agent}");
    assert_eq!(owner.get(&of_agent).await.is(200)["hasUnmetered"], false);

    let run = acme.next_run().await.unwrap();
    assert_eq!(owner.run(&run.id).await["costUsd"], Value::Null);
    for (path, pointer) in [
        ("C/costs/summary", ""),
        ("C/costs/summary", "/days/0"),
        ("C/costs/by-agent", "/0"),
        ("C/costs/by-project", "/0"),
        ("C/costs/by-issue", "/0"),
        ("C/heartbeat-runs", "/0/usageJson"),
        ("issues/ACM-1/cost-summary", ""),
        (&of_agent, ""),
    ] {
        let reply = owner.get(path).await.is(200);
        let figure = reply.pointer(pointer).unwrap();
        assert_eq!(figure["hasUnmetered"], true, "{path}");
    }
    let earlier = owner.get("C/costs/summary?to=2020-01-31").await.is(200);
    assert_eq!(earlier["hasUnmetered"], false);

    let known = json!({ "costCents": 120 });
    report(&run.client, &agent, known).await.is(201);
    let mixed = owner.run(&run.id).await;
    assert_eq!(mixed["costUsd"], 1.2);
    assert_eq!(mixed["usageJson"]["hasUnmetered"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn projects_and_tasks_are_ranked_by_what_the_reader_can_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let site = ada.project("Site", "open").await;
    let deal = ada.project("Deal", "private").await;
    let mut tasks = Vec::new();
    for (title, project, visibility, cents) in [
        ("Open", &site, "open", 1),
        ("Secret", &site, "private", 20),
        ("Terms", &deal, "private", 300),
    ] {
        let task = json!({ "title": title, "projectId": project, "visibility": visibility });
        let task = ada.task(task).await;
        spend(&ada, &agent, cents, Some(&task)).await.is(201);
        tasks.push(task);
    }
    let on_project = json!({ "projectId": site, "costCents": 0.5 });
    report(&ada, &agent, on_project).await.is(201);

    assert_eq!(
        ranking(&ada, "by-project", "projectName").await,
        json!([["Deal", 300], ["Site", 21.5]])
    );
    assert_eq!(
        ranking(&ada, "by-issue?limit=1&offset=1", "title").await,
        json!([["Secret", 20]])
    );
    assert_eq!(
        ranking(owner, "by-project", "projectName").await,
        json!([["Site", 1.5]])
    );
    assert_eq!(
        ranking(owner, "by-issue?limit=1", "title").await,
        json!([["Open", 1]])
    );

    // A shared task does not show its private project.
    ada.share(&tasks[2], owner).await;
    assert_eq!(
        ranking(owner, "by-issue", "title").await,
        json!([["Terms", 300], ["Open", 1]])
    );
    assert_eq!(
        ranking(owner, "by-project", "projectName").await,
        json!([["Site", 1.5]])
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_period_of_models_joins_whole_days_and_single_events(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    for (cents, model, time) in [
        (1, "large", "2020-01-10T01:00:00Z"),
        (10, "large", "2020-01-10T23:00:00Z"),
        (100, " LARGE ", "2020-01-11T12:00:00Z"),
        (1000, "small", "2020-01-12T00:00:00Z"),
        (10000, "small", "2020-01-12T20:00:00Z"),
    ] {
        let event = json!({ "model": model, "costCents": cents, "occurredAt": time });
        report(&acme.owner, &agent, event).await.is(201);
    }
    let list = "by-model?from=2020-01-10T12:00:00Z&to=2020-01-12T12:00:00Z";
    assert_eq!(
        ranking(&acme.owner, list, "provider").await,
        json!([["p", 1000], ["p", 110]])
    );
}

/// Ada's agent has a finished run on an open task, and a running one on another that has read her private task.
async fn runs_beside_a_secret(acme: &Company, ada: &Client) -> (String, Running, Running) {
    let agent = acme.worker("Scout").await;
    let secret = ada.private_task().await;
    let grant = json!({ "subjectType": "agent", "subjectId": agent });
    let grants = format!("issues/{secret}/access-grants");
    ada.post(&grants, grant).await.is(201);

    ada.wake(&agent, Some(&ada.task(json!({})).await)).await;
    let open = acme.next_run().await.unwrap();
    open.succeed().await;
    ada.wake(&agent, Some(&ada.task(json!({})).await)).await;
    let hidden = acme.next_run().await.unwrap();
    hidden.client.issue(&secret).await;
    (agent, open, hidden)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_models_name_is_as_private_as_the_run_task_and_project_of_its_report(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let (agent, open, hidden) = runs_beside_a_secret(&acme, &ada).await;
    let task = ada.private_task().await;
    let project = ada.project("Deal", "private").await;
    let reports = [
        (
            &ada,
            json!({ "model": "open", "costCents": 5, "heartbeatRunId": open.id }),
        ),
        (
            &ada,
            json!({ "model": "of task", "costCents": 4, "issueId": task }),
        ),
        (
            &ada,
            json!({ "model": "of project", "costCents": 3, "projectId": project }),
        ),
        (&hidden.client, json!({ "model": "of run", "costCents": 2 })),
        (
            &hidden.client,
            json!({ "model": "for another", "heartbeatRunId": open.id }),
        ),
    ];
    for (reporter, mut fields) in reports {
        fields["occurredAt"] = "2020-01-10T12:00:00Z".into();
        report(reporter, &agent, fields).await.is(201);
    }

    // The second period is under a day long, so it is read from single events.
    for list in [
        "by-model?from=2020-01-10&to=2020-01-10",
        "by-model?from=2020-01-10T11:00:00Z&to=2020-01-10T13:00:00Z",
    ] {
        assert_eq!(
            ranking(&acme.owner, list, "model").await,
            json!([["open", 5]])
        );
        assert_eq!(ranking(&ada, list, "model").await.items().len(), 5);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_is_told_a_private_models_name_turns_private(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let (agent, _, hidden) = runs_beside_a_secret(&acme, &ada).await;
    let named = json!({ "model": "secret" });
    report(&hidden.client, &agent, named).await.is(201);
    hidden.succeed().await;

    ada.wake(&agent, Some(&ada.task(json!({})).await)).await;
    let reader = acme.next_run().await.unwrap();
    assert!(acme.owner.reads_run(&reader.id).await);
    assert_eq!(
        ranking(&reader.client, "by-model", "model").await,
        json!([["secret", 1]])
    );
    assert!(!acme.owner.reads_run(&reader.id).await);
}
