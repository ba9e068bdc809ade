//! Private text, and secrets, in the places beside a task.

use foldback_service::accounts::new_password_link;
use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_was_never_approved_is_as_private_as_its_approval(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let outsider = &acme.owner;
    let secret = ada.private_task().await;
    let hire = json!({
        "name": "Valuer",
        "reason": "For Globex",
        "budgetMonthlyCents": 700,
        "sourceIssueId": secret,
    });
    let hire = ada.post("C/agent-hires", hire).await.is(201);
    let id = hire["agent"]["id"].text();

    for list in [
        "C/agents",
        "C/org",
        "C/search?q=valuer",
        "C/activity",
        "C/budgets/overview",
        "C/people",
        "C/roster",
        "shell",
    ] {
        assert!(!outsider.get(list).await.text.contains(id), "{list}");
    }
    assert_eq!(ada.get("C/agents").await.is(200).each("id"), [id]);
    outsider
        .post(&format!("agents/{id}/terminate"), json!({}))
        .await
        .is(404);

    let namesake = acme.hire(json!({ "name": "Valuer" })).await;
    assert_eq!(outsider.get("agents/valuer").await.is(200)["id"], namesake);

    ada.post(
        &format!("approvals/{}/approve", hire["approval"]["id"].text()),
        json!({}),
    )
    .await
    .is(200);
    assert_eq!(
        outsider.get(&format!("agents/{id}")).await.is(200)["name"],
        "Valuer 2"
    );
    assert_eq!(outsider.revisions(id).await[1]["reason"], Value::Null);
    assert_eq!(ada.revisions(id).await[1]["reason"], "For Globex");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_status_card_is_its_makers_until_shared_and_then_restricted_by_what_it_names(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let secret = ada.private_task().await;
    let project = ada.project("Deal", "private").await;
    let cards = [
        (json!({ "interestPrompt": "Anything" }), true),
        (json!({ "interestPrompt": "How is ACM-1?" }), false),
        (
            json!({ "interestPrompt": "Steps", "queries": [{ "parentId": [secret] }] }),
            false,
        ),
        (
            json!({ "interestPrompt": "Deal", "queries": [{ "projectId": [project] }] }),
            false,
        ),
    ];

    for (card, names_open_work) in cards {
        let card = ada.post("C/status-cards", card).await.is(201);
        let id = card["id"].text();
        let path = format!("status-cards/{id}");
        acme.owner.get(&path).await.is(404);
        assert!(!bob.get("C/activity").await.text.contains(id));
        ada.patch(&path, json!({ "shared": true })).await.is(200);
        assert_eq!(
            bob.get(&path).await.status == 200,
            names_open_work,
            "{card}"
        );
    }
    ada.share(&secret, &bob).await;
    assert_eq!(bob.get("C/status-cards").await.is(200).items().len(), 3);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn break_glass_shows_no_documents_body(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let secret = ada.private_task().await;
    ada.put(
        &format!("issues/{secret}/documents/plan"),
        json!({ "body": "Bid nine" }),
    )
    .await
    .is(201);

    let read = acme
        .owner
        .get(&format!("issues/{secret}?breakGlass=true"))
        .await;
    assert_eq!(read.is(200)["documentSummaries"].each("key"), ["plan"]);
    assert!(!read.text.contains("Bid nine"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_the_boards_rollback_brings_back_a_secret(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;

    for (name, given, taken) in [
        (
            "Scout",
            json!({ "env": { "KEY": "hunter2" } }),
            json!({ "env": { "KEY": null } }),
        ),
        (
            "Guide",
            json!({ "apiKey": "hunter2" }),
            json!({ "apiKey": "weaker" }),
        ),
    ] {
        let id = acme
            .hire(json!({ "name": name, "adapterConfig": given }))
            .await;
        let agent = owner.agent_acting_for_me(&id).await;
        owner
            .patch(&format!("agents/{id}"), json!({ "adapterConfig": taken }))
            .await
            .is(200);
        agent
            .patch(&format!("agents/{id}"), json!({ "title": "Mine" }))
            .await
            .is(200);
        let revisions = owner.revisions(&id).await;
        agent.roll_back(&revisions[2]).await.fails(403, "secret");
        agent.roll_back(&revisions[1]).await.is(200);
        owner.roll_back(&revisions[2]).await.is(200);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_setting_that_is_named_like_a_credential_is_a_secret(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let settings = json!({
        "url": "https://example.com/a", "apiKey": "hunter2", "maxTokens": 5,
        "tools": [{ "auth_token": "hunter2", "db": "postgres://app:hunter2@example.com/app" }],
    });
    let id = acme
        .hire(json!({ "name": "Scout", "adapterType": "http", "adapterConfig": settings }))
        .await;
    let path = format!("agents/{id}");
    let shown = owner.get(&path).await.is(200)["adapterConfig"].clone();
    let mask = "***REDACTED***";

    assert_eq!(
        shown,
        json!({
            "url": "https://example.com/a",
            "apiKey": mask,
            "maxTokens": 5,
            "tools": [{ "auth_token": mask, "db": mask }],
        })
    );
    let edit = async |settings: Value| {
        owner
            .patch(&path, json!({ "adapterConfig": settings }))
            .await
            .is(200)
    };
    assert_eq!(
        edit(shown).await["revisionNumber"],
        1,
        "the mask keeps the stored value"
    );

    edit(json!({ "apiKey": "hunter22" })).await;
    let diff = owner.get(&format!("{path}/config-diff")).await.is(200);
    assert_eq!(
        diff["changes"],
        json!([
            {
                "path": ["adapterConfig", "apiKey"],
                "from": mask,
                "to": mask,
                "secret": true,
                "words": [],
            },
        ])
    );
    assert!(!acme.app.dump().await.contains("hunter2"));

    let redirected = edit(json!({ "url": "https://example.com/b" })).await;
    assert_eq!(
        redirected["adapterConfig"],
        json!({ "url": "https://example.com/b", "maxTokens": 5, "tools": [{}] })
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_password_reset_ends_the_accounts_keys(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.agent("Scout", &ada).await;
    let email = "ada@example.com".parse().unwrap();
    let link = new_password_link(&acme.app.service, &email).await.unwrap();
    ada.get("C/issues").await.is(200);

    let reset =
        json!({ "token": link.trim_start_matches("/password/"), "password": "long enough" });
    acme.app
        .nobody()
        .post("auth/set-password", reset)
        .await
        .is(200);
    ada.get("C/issues").await.is(401);
    agent.get("C/issues").await.is(401);
    acme.owner.get("C/issues").await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_loses_its_own_card_with_the_work_that_the_card_names(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.agent("Scout", &acme.owner).await;
    let secret = acme.owner.private_task().await;
    let grant = acme.owner.share(&secret, &agent).await;
    agent
        .post(
            "C/status-cards",
            json!({ "interestPrompt": "The bid in ACM-1" }),
        )
        .await
        .is(201);

    acme.owner.revoke(&secret, &grant).await.is(200);
    assert_eq!(agent.get("C/status-cards").await.is(200), json!([]));
}
