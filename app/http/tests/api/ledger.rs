use foldback_testkit::*;

const FORGE: &str = "agents/forge";

async fn with_forge(pool: PgPool) -> (Company, String) {
    let acme = Company::new(pool).await;
    let settings = json!({ "command": "forge", "limits": { "files": 1, "lines": 2 } });
    let heartbeat = json!({ "heartbeat": { "enabled": true, "intervalSec": 60 } });
    let id = acme
        .hire(json!({ "name": "Forge", "adapterConfig": settings, "runtimeConfig": heartbeat }))
        .await;
    (acme, id)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_change_makes_a_revision_with_its_actor_reason_and_run(pool: PgPool) {
    let (acme, id) = with_forge(pool).await;
    let owner = &acme.owner;
    let agent = acme.owner.agent_acting_for_me(&id).await;
    agent
        .with("x-paperclip-run-id", "7")
        .patch(FORGE, json!({}))
        .await
        .fails(400, "X-Paperclip-Run-Id");
    agent
        .with("x-paperclip-run-id", UNUSED)
        .patch(FORGE, json!({ "title": "Smith", "reason": " Fits\r\n" }))
        .await
        .is(200);
    owner
        .patch(
            "agents/forge/permissions",
            json!({ "canCreateAgents": true }),
        )
        .await
        .is(200);

    // None of these changes the configuration, so none makes a revision.
    for no_change in [
        json!({ "title": "Smith", "reason": "Again" }),
        json!({ "status": "paused" }),
        json!({ "adapterConfig": { "limits": { "files": 1.0 } } }),
    ] {
        assert_eq!(
            owner.patch(FORGE, no_change).await.is(200)["revisionNumber"],
            3
        );
    }

    let history = agent.revisions(&id).await;
    assert_eq!(history.each("source"), ["permissions", "patch", "create"]);

    let edit = &history[1];
    assert_eq!(edit["createdByAgentId"], id);
    assert_eq!(edit["onBehalfOfUserId"], owner.id);
    assert_eq!(edit["reason"], "Fits");
    assert_eq!(edit["runId"], UNUSED);
    assert_eq!(edit["changedKeys"], json!(["title"]));
    assert_eq!(history[0]["createdByUserId"], owner.id);

    let edit_path = format!("{FORGE}/config-revisions/{}", edit["id"].text());
    assert_eq!(agent.get(&edit_path).await.is(200), *edit);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_database_refuses_to_skip_or_rewrite_a_revision(pool: PgPool) {
    with_forge(pool.clone()).await;
    for (sql, cause) in [
        (
            "UPDATE agents SET title = 'Unrecorded'",
            "without a revision",
        ),
        (
            "UPDATE agent_config_revisions SET reason = 'Rewritten'",
            "append-only",
        ),
        ("DELETE FROM agent_config_revisions", "append-only"),
    ] {
        let error = sqlx::raw_sql(sql).execute(&pool).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{sql}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn settings_merge_at_any_depth_unless_replaced(pool: PgPool) {
    let (acme, _) = with_forge(pool).await;
    let owner = acme.owner;
    let patch = json!({
        "adapterConfig": { "limits": { "files": null, "words": 3 } },
        "runtimeConfig": { "heartbeat": { "enabled": false } },
    });
    let agent = owner.patch(FORGE, patch).await.is(200);
    assert_eq!(
        agent["adapterConfig"],
        json!({ "command": "forge", "limits": { "lines": 2, "words": 3 } })
    );
    assert_eq!(
        agent["runtimeConfig"],
        json!({ "heartbeat": { "enabled": false, "intervalSec": 60 } })
    );

    let replace = json!({ "adapterConfig": { "cwd": "/work" }, "replaceAdapterConfig": true });
    assert_eq!(
        owner.patch(FORGE, replace).await.is(200)["adapterConfig"],
        json!({ "cwd": "/work" })
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_rollback_restores_in_one_call_what_its_preview_showed(pool: PgPool) {
    let (acme, id) = with_forge(pool).await;
    let owner = &acme.owner;
    owner
        .patch(
            FORGE,
            json!({ "title": "Smith", "adapterConfig": { "env": { "ADDED": "later" } } }),
        )
        .await
        .is(200);
    owner
        .patch(
            "agents/forge/permissions",
            json!({ "canCreateAgents": true }),
        )
        .await
        .is(200);

    let before = owner.revisions(&id).await;
    let preview = owner
        .get(&format!(
            "{FORGE}/config-revisions/{}/rollback",
            before[2]["id"].text()
        ))
        .await
        .is(200);

    let agent = owner.roll_back(&before[2]).await.is(200);
    assert_eq!(
        agent["adapterConfig"],
        before[2]["afterConfig"]["adapterConfig"]
    );
    assert_eq!(agent["title"], Value::Null);
    assert_eq!(agent["permissions"]["canCreateAgents"], true);

    let after = owner.revisions(&id).await;
    assert_eq!(after.items()[1..], *before.items());
    assert_eq!(after[0]["source"], "rollback");
    assert_eq!(after[0]["rolledBackFromRevisionId"], before[2]["id"]);
    assert_eq!(
        after[0]["changedPaths"],
        json!(["adapterConfig.env.ADDED", "title"])
    );
    assert_eq!(
        owner.get("agents/forge/config-diff").await.is(200)["changes"],
        preview["changes"]
    );
    assert_eq!(
        owner.roll_back(&before[2]).await.is(200)["revisionNumber"],
        4
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_two_revisions_compare_by_field_and_long_text_by_word(pool: PgPool) {
    let (acme, _) = with_forge(pool).await;
    let owner = acme.owner;
    for middle in ["asks for a review", "something else", "merges at once"] {
        let capabilities = format!("Builds the site, and {middle} before each release.");
        owner
            .patch(FORGE, json!({ "capabilities": capabilities }))
            .await
            .is(200);
    }

    let diff = owner
        .get("agents/forge/config-diff?from=2&to=4")
        .await
        .is(200);
    let words = &diff["changes"][0]["words"];
    assert_eq!(words.each("kind"), ["kept", "removed", "added", "kept"]);
    assert_eq!(
        words.each("text"),
        [
            "Builds the site, and ",
            "asks for a review",
            "merges at once",
            " before each release."
        ]
    );

    owner
        .get("agents/forge/config-diff?to=9")
        .await
        .fails(404, "Revision not found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn twenty_concurrent_edits_make_one_unbroken_chain(pool: PgPool) {
    let (acme, id) = with_forge(pool).await;
    let edits = (0..20).map(|n| {
        acme.owner
            .patch(FORGE, json!({ "adapterConfig": { format!("key{n}"): n } }))
    });
    for reply in futures::future::join_all(edits).await {
        reply.is(200);
    }

    let history = acme.owner.revisions(&id).await;
    let numbers: Vec<_> = history
        .items()
        .iter()
        .map(|revision| revision["revisionNumber"].as_u64().unwrap())
        .collect();
    assert_eq!(numbers, Vec::from_iter((1..=21).rev()));

    for pair in history.items().windows(2) {
        assert_eq!(pair[0]["beforeConfig"], pair[1]["afterConfig"]);
    }
    let settings = history[0]["afterConfig"]["adapterConfig"]
        .as_object()
        .unwrap();
    assert_eq!(settings.len(), 22);

    let first = acme
        .owner
        .get("agents/forge/config-revisions?limit=10&offset=2")
        .await;
    let last = acme.owner.get(&first.next().unwrap()).await;
    assert_eq!(
        [first.is(200).items(), last.is(200).items()].concat(),
        history.items()[2..]
    );
    assert_eq!(last.next(), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_change_names_its_fault_and_makes_no_revision(pool: PgPool) {
    let (acme, id) = with_forge(pool).await;
    let owner = &acme.owner;
    let boss = acme.hire(json!({ "name": "Boss" })).await;
    let report = acme
        .hire(json!({ "name": "Report", "reportsTo": id }))
        .await;
    owner
        .patch(FORGE, json!({ "reportsTo": boss }))
        .await
        .is(200);
    owner
        .patch(FORGE, json!({ "reportsTo": null }))
        .await
        .is(200);
    owner.post("agents/boss/terminate", json!({})).await.is(200);

    let history = owner.revisions(&id).await;
    let before = acme.app.dump().await;
    for (patch, status, cause) in [
        (
            json!({ "title": "x", "expectedRevision": 2 }),
            409,
            "stale_revision",
        ),
        (json!({ "reportsTo": report }), 422, "cycle"),
        (json!({ "reportsTo": id }), 422, "cycle"),
        (json!({ "reportsTo": UNUSED }), 422, "reportsTo"),
        (json!({ "name": "REPORT" }), 409, "Another agent is named"),
        (json!({ "adapterType": "shell" }), 400, "adapterType"),
        (json!({ "adapterConfig": [] }), 400, "adapterConfig"),
        (
            json!({ "adapterConfig": { "args": "-v" } }),
            400,
            "adapterConfig.args",
        ),
        (
            json!({ "adapterConfig": { "timeoutSec": -1 } }),
            400,
            "adapterConfig.timeoutSec",
        ),
        (
            json!({ "adapterConfig": { "url": "https://token@example.com" } }),
            400,
            "adapterConfig.url",
        ),
        (
            json!({ "adapterConfig": { "env": "A=1" } }),
            400,
            "adapterConfig.env",
        ),
        (
            json!({ "adapterConfig": { "env": { "A B": "1" } } }),
            400,
            "not a valid name",
        ),
        (
            json!({ "adapterConfig": { "env": { "A": "***REDACTED***" } } }),
            400,
            "no stored value",
        ),
        (
            json!({ "adapterConfig": { "headers": { "A": "1\r\nB: 2" } } }),
            400,
            "one line",
        ),
        (
            json!({ "adapterConfig": { "prompt": "x".repeat(600_000) } }),
            400,
            "512 KiB",
        ),
        (
            json!({ "runtimeConfig": { "heartbeat": { "enabled": "yes" } } }),
            400,
            "heartbeat.enabled",
        ),
    ] {
        owner.patch(FORGE, patch).await.fails(status, cause);
    }

    let roll_back = async |revision: &Value, body| {
        let path = format!(
            "{FORGE}/config-revisions/{}/rollback",
            revision["id"].text()
        );
        owner.post(&path, body).await
    };
    roll_back(&history[1], json!({}))
        .await
        .fails(422, "reportsTo");
    roll_back(&history[2], json!({ "expectedRevision": 1 }))
        .await
        .fails(409, "stale_revision");
    let reports_history = owner.revisions(&report).await;
    roll_back(&reports_history[0], json!({}))
        .await
        .fails(404, "Revision not found");
    assert_eq!(acme.app.dump().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn numbers_come_back_as_they_were_sent(pool: PgPool) {
    let (acme, _) = with_forge(pool).await;
    let owner = acme.owner;
    let numbers = [f64::MAX, 0.945_270_695_553_922_3, 1.602_176_634e-19];
    let agent = owner
        .patch(FORGE, json!({ "adapterConfig": { "numbers": numbers } }))
        .await
        .is(200);
    assert_eq!(agent["adapterConfig"]["numbers"], json!(numbers));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_of_large_revisions_ends_early_and_says_so(pool: PgPool) {
    let (acme, _) = with_forge(pool).await;
    let owner = acme.owner;
    for n in 0..20 {
        owner
            .patch(
                FORGE,
                json!({ "adapterConfig": { "prompt": "x".repeat(500_000 + n) } }),
            )
            .await
            .is(200);
    }

    let first = owner.get("agents/forge/config-revisions").await;
    let rest = owner.get(&first.next().unwrap()).await;
    assert_eq!(first.is(200).items().len(), 17);
    assert_eq!(rest.is(200).items().len(), 4);
}
