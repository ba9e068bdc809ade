//! The operations behind the pages that hire, list and edit agents.

use foldback_testkit::*;

async fn submit_hire(by: &Client, name: &str) -> Value {
    by.post("C/hiring-form", json!({ "name": name }))
        .await
        .is(201)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_sole_board_member_hires_in_one_step(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.person("victor", Role::Viewer).await;
    let options = acme.owner.get("C/hiring-form").await.is(200);
    assert_eq!(options["hireWaits"], false);

    let hire = submit_hire(&acme.owner, "Scout").await;
    assert_eq!(hire["agent"]["status"], "idle");
    assert_eq!(hire["approval"]["status"], "approved");
    assert_eq!(hire["approval"]["decidedByUserId"], acme.owner.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_waits_once_someone_else_could_decide_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.member("maya").await;
    let options = acme.owner.get("C/hiring-form").await.is(200);
    assert_eq!(options["hireWaits"], true);

    let hire = submit_hire(&acme.owner, "Scout").await;
    assert_eq!(hire["agent"]["status"], "pending_approval");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_of_a_sole_board_member_still_has_to_ask(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ceo = acme.hire(json!({ "name": "Atlas", "role": "ceo" })).await;
    let ceo = acme.owner.agent_acting_for_me(&ceo).await;

    let hire = submit_hire(&ceo, "Scout").await;
    assert_eq!(hire["agent"]["status"], "pending_approval");
    assert_eq!(hire["approval"]["status"], "pending");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_board_learns_names_and_only_admins_learn_origins(pool: PgPool) {
    let app = App::configured(pool, foldback_http::router, |settings| {
        let launch = &mut settings.launch;
        let line = vec!["/opt/hush-program".into()];
        launch.commands.insert("triage".into(), line);
        let value = Some("hush-value".into());
        launch.variables.insert("MODEL_KEY".into(), value);
        launch.origins.insert("http://agents.test".into());
    });
    let acme = app.company("Acme").await;
    let maya = acme.member("maya").await;
    let victor = acme.person("victor", Role::Viewer).await;
    let agent = acme.agent("Scout", &acme.owner).await;

    let expected = json!({
        "engines": [],
        "commands": ["triage", "true"],
        "variables": ["MODEL_KEY"],
        "allowsAnyCommand": false,
        "origins": ["http://agents.test"],
        "hireWaits": true,
    });
    assert_eq!(acme.owner.get("C/hiring-form").await.is(200), expected);

    let for_maya = maya.get("C/hiring-form").await.is(200);
    assert_eq!(for_maya["commands"], json!(["triage", "true"]));
    assert_eq!(for_maya["origins"], json!([]));
    victor.get("C/hiring-form").await.is(403);
    agent.get("C/hiring-form").await.is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_preview_names_the_secrets_that_a_save_would_drop(pool: PgPool) {
    let acme = Company::new(pool).await;
    let settings = json!({ "command": "a", "apiKey": "k", "env": { "A": "a", "B": "b" } });
    acme.hire(json!({ "name": "Forge", "adapterConfig": settings }))
        .await;
    let dropped = async |settings: Value| {
        let edit = json!({ "adapterConfig": settings });
        let reply = acme.owner.post("agents/forge/dropped-secrets", edit).await;
        reply.is(200)["paths"].take()
    };

    assert_eq!(dropped(json!({ "timeoutSec": 5 })).await, json!([]));
    assert_eq!(
        dropped(json!({ "env": { "A": null } })).await,
        json!([["adapterConfig", "env", "A"]])
    );
    assert_eq!(
        dropped(json!({ "command": "b", "env": { "A": "again" } })).await,
        json!([["adapterConfig", "apiKey"], ["adapterConfig", "env", "B"]])
    );
    let agent = acme.owner.get("agents/forge").await.is(200);
    assert_eq!(agent["revisionNumber"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_rollback_names_the_number_of_the_revision_that_it_restored(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let id = acme.hire(json!({ "name": "Forge" })).await;
    let edit = json!({ "title": "Builder" });
    owner.patch("agents/forge", edit).await.is(200);
    let revisions = owner.revisions(&id).await;
    owner.roll_back(&revisions[1]).await.is(200);

    let revisions = owner.revisions(&id).await;
    assert_eq!(revisions[0]["rolledBackFromRevisionNumber"], 1);
    assert_eq!(revisions[1]["rolledBackFromRevisionNumber"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_roster_keeps_terminated_agents(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    acme.hire(json!({ "name": "Forge" })).await;
    acme.hire(json!({ "name": "Scout" })).await;
    owner
        .post("agents/forge/terminate", json!({}))
        .await
        .is(200);

    let roster = owner.get("C/roster").await.is(200);
    assert_eq!(roster.each("status"), ["terminated", "idle"]);
}
