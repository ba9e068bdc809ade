use foldback_model::AgentId;
use foldback_service::SecretKey;
use foldback_testkit::*;

const MASK: &str = "***REDACTED***";

fn with_secrets() -> Value {
    let settings = json!({
        "url": "https://a.test/",
        "env": { "TOKEN": "hush-1" },
        "headers": { "X-Key": "hush-2" },
    });
    json!({ "name": "Forge", "adapterType": "http", "adapterConfig": settings })
}

/// What a run of the agent would be given.
async fn stored(acme: &Company, container: &str, name: &str) -> Option<String> {
    let query =
        sqlx::query_as("SELECT id, adapter_config -> $1 ->> $2 FROM agents WHERE name = 'Forge'");
    let (id, sealed): (AgentId, Option<String>) = query
        .bind(container)
        .bind(name)
        .fetch_one(&acme.app.pool)
        .await
        .unwrap();
    let sealed = sealed?;
    let key: SecretKey = SECRET_KEY.parse().unwrap();
    Some(key.open(id, name, &sealed).unwrap())
}

async fn set(acme: &Company, settings: Value) -> Value {
    acme.owner
        .patch("agents/forge", json!({ "adapterConfig": settings }))
        .await
        .is(200)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_secret_is_encrypted_at_rest_and_masked_in_every_reply(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let task = acme.owner.task(json!({})).await;
    let mut hire = with_secrets();
    hire["sourceIssueId"] = task.into();
    let hire = owner.post("C/agent-hires", hire).await.is(201);
    let approval = format!("approvals/{}", hire["approval"]["id"].text());
    let other = json!({
        "type": "request_board_approval",
        "payload": { "plan": { "env": { "TOKEN": "hush-3" } } },
    });

    let refused = owner.post("C/approvals", other).await.is(422);
    let approved = owner.post(&format!("{approval}/approve"), json!({})).await;
    let new_token = json!({ "env": { "TOKEN": { "type": "plain", "value": "hush-4" } } });
    let edited = set(&acme, new_token).await;
    let mut seen = format!("{hire} {refused}{}{edited}", approved.text);

    let agent = owner.agent_acting_for_me("forge").await;
    let history = owner.revisions("forge").await;
    assert_eq!(
        history[0]["changedPaths"],
        json!(["adapterConfig.env.TOKEN"])
    );
    assert_eq!(
        history[0]["afterConfig"]["adapterConfig"]["env"]["TOKEN"],
        json!({ "type": "plain", "value": MASK })
    );
    assert_eq!(
        owner.get("agents/forge/config-diff").await.is(200)["changes"][0]["secret"],
        true
    );

    let preview = format!(
        "agents/forge/config-revisions/{}/rollback",
        history[1]["id"].text()
    );
    for path in [
        "C/agents",
        "agents/me",
        "agents/forge/configuration",
        "agents/forge/config-revisions",
        "agents/forge/config-diff?from=0",
        &preview,
        &approval,
        "C/approvals",
        "issues/ACM-1/approvals",
    ] {
        let reply = agent.get(path).await.is(200).to_string();
        assert!(reply.contains(MASK), "{path}");
        seen += &reply;
    }
    let ciphertext: String =
        sqlx::query_scalar("SELECT adapter_config #>> '{env,TOKEN}' FROM agents")
            .fetch_one(&acme.app.pool)
            .await
            .unwrap();
    assert!(!seen.contains("hush"));
    assert!(!seen.contains(&ciphertext));
    assert!(!acme.app.dump().await.contains("hush"));

    let peer = acme.agent("Peer", owner).await;
    assert_eq!(
        peer.get("agents/forge").await.is(200)["adapterConfig"],
        json!({})
    );
    assert_eq!(
        peer.get(&approval).await.is(200)["payload"]["adapterConfig"],
        json!({})
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_mask_keeps_a_secret_and_a_rollback_restores_one(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.hire(with_secrets()).await;
    let shown = acme.owner.get("agents/forge").await.is(200)["adapterConfig"].take();
    let resend = json!({ "adapterConfig": shown, "replaceAdapterConfig": true });

    assert_eq!(
        acme.owner.patch("agents/forge", resend).await.is(200)["revisionNumber"],
        1
    );
    assert_eq!(
        set(&acme, json!({ "env": { "TOKEN": "hush-1" } })).await["revisionNumber"],
        1
    );

    set(
        &acme,
        json!({ "env": { "TOKEN": "hush-new" }, "headers": null }),
    )
    .await;
    assert_eq!(stored(&acme, "env", "TOKEN").await.unwrap(), "hush-new");

    let revisions = acme.owner.revisions("forge").await;
    acme.owner.roll_back(&revisions[1]).await.is(200);
    assert_eq!(stored(&acme, "env", "TOKEN").await.unwrap(), "hush-1");
    assert_eq!(stored(&acme, "headers", "X-Key").await.unwrap(), "hush-2");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_destination_gets_only_the_secrets_that_are_sent_again(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.hire(with_secrets()).await;
    let original = acme.owner.revisions("forge").await[0].take();

    for mut patch in [
        json!({ "url": "https://b.test/" }),
        json!({ "url": null }),
        json!({ "command": "other" }),
    ] {
        patch["headers"] = json!({ "X-Key": MASK });
        patch["env"] = json!({ "NEW": "hush-5" });
        set(&acme, patch).await;
        assert_eq!(stored(&acme, "env", "TOKEN").await, None);
        assert_eq!(stored(&acme, "headers", "X-Key").await, None);
        assert_eq!(stored(&acme, "env", "NEW").await.unwrap(), "hush-5");
        acme.owner.roll_back(&original).await.is(200);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_destination_drops_the_runtime_secrets_too(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.hire(json!({ "name": "Forge", "runtimeConfig": { "env": { "TOKEN": "hush" } } }))
        .await;

    assert_eq!(
        set(&acme, json!({ "cwd": "/work" })).await["runtimeConfig"]["env"]["TOKEN"]["value"],
        MASK
    );
    assert_eq!(
        set(&acme, json!({ "url": "https://b.test/" })).await["runtimeConfig"]["env"],
        json!({})
    );
}
