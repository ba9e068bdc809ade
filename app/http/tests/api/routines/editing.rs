//! Creating, listing, changing and deleting routines and their triggers.

use foldback_testkit::*;

use super::{Scene, task_of};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_routine_has_paperclips_defaults_and_takes_what_its_clients_send(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let mut body = json!({
        "title": " Report ", "assigneeAgentId": scene.scout, "goalId": null, "folderId": null, "env": null,
        "variables": [], "activityGatePolicy": "always", "activityGateScope": "company", "idempotencyKey": "once",
    });
    let routine = scene.ada.post("C/routines", body.clone()).await.is(201);
    let expected = json!({
        "title": "Report", "priority": "medium", "status": "active", "visibility": "open", "variables": [],
        "concurrencyPolicy": "coalesce_if_active", "catchUpPolicy": "skip_missed", "responsibleUserId": scene.ada.id,
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&routine[name], value, "{name}");
    }
    let again = scene.ada.post("C/routines", body.clone()).await.is(200);
    assert_eq!(again["id"], routine["id"]);

    body["variables"] = json!([{ "name": "repo" }]);
    let refused = scene.ada.post("C/routines", body).await;
    refused.fails(400, "variables");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_list_is_filtered_and_paged_and_shows_the_last_firing(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let first = scene.routine(json!({ "title": "First" })).await;
    let other = json!({ "title": "Second", "assigneeAgentId": null, "status": "paused" });
    scene.routine(other).await;
    let firing = first.fire(&scene.ada, json!({})).await;

    let page = scene.ben.get("C/routines?limit=1").await;
    assert_eq!(page.is(200).each("title"), ["Second"]);
    let rest = scene.ben.get(&page.next().unwrap()).await.is(200);
    assert_eq!(rest[0]["lastRun"], firing);
    assert_eq!(rest[0]["activeIssue"]["id"], task_of(&firing));
    assert_eq!(rest[0]["triggers"].each("kind"), ["schedule"]);

    let of_scout = format!("assigneeAgentId={}", scene.scout);
    for (query, title) in [("status=PAUSED", "Second"), (of_scout.as_str(), "First")] {
        let found = scene.ben.get(&format!("C/routines?{query}")).await;
        assert_eq!(found.is(200).each("title"), [title]);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_edit_from_a_stale_revision_is_refused(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({})).await;
    let edit = |text: &str| json!({ "description": text, "expectedRevision": 1 });
    let saved = routine.edit(&scene.ben, edit("**Ben's**")).await.is(200);
    assert_eq!(saved["revision"], 2);
    let stale = routine.edit(&scene.ada, edit("Ada's")).await;
    stale.fails(409, "stale_revision");

    let detail = routine.read_by(&scene.ada).await;
    assert!(detail["descriptionHtml"].text().contains("<strong>"));
    assert_eq!(detail["assignee"]["name"], "Scout");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_trigger_takes_only_the_settings_of_its_kind(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let routine = scene.routine(json!({ "schedule": null })).await;
    for (fields, cause) in [
        (json!({ "kind": "schedule" }), "cronExpression"),
        (json!({ "kind": "api", "timezone": "UTC" }), "timezone"),
        (
            json!({ "kind": "webhook", "signingMode": "none" }),
            "signingMode",
        ),
        (
            json!({ "kind": "webhook", "replayWindowSec": 1 }),
            "replayWindowSec",
        ),
    ] {
        routine.add_trigger(ada, fields).await.fails(400, cause);
    }

    let mut paths = Vec::new();
    for _ in 0..10 {
        let added = routine.add_trigger(ada, json!({ "kind": "api" })).await;
        let added = added.is(201);
        assert!(added["secretMaterial"].is_null());
        paths.push(format!(
            "routine-triggers/{}",
            added["trigger"]["id"].text()
        ));
    }
    let eleventh = routine.add_trigger(ada, json!({ "kind": "api" })).await;
    eleventh.fails(422, "too_many");
    let rotate = format!("{}/rotate-secret", paths[0]);
    ada.post(&rotate, json!({})).await.fails(422, "unsupported");

    let deleted = ada.delete(&paths[0]).await;
    assert_eq!((deleted.status, deleted.text.as_str()), (204, ""));
    ada.delete(&paths[0]).await.fails(404, "Trigger");
    let id = paths[1].trim_start_matches("routine-triggers/");
    let by_rpc = ada.post("/rpc/delete_routine_trigger", json!({ "id": id }));
    assert_eq!(by_rpc.await.is(200)["ok"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_manager_deletes_a_routine_and_its_tasks_stay(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({ "description": "Kept" })).await;
    let firing = routine.fire(&scene.ada, json!({})).await;
    let origin = format!("issues/{}/routine", task_of(&firing));
    assert_eq!(scene.ben.get(&origin).await.is(200)["id"], routine.id);

    let refused = scene.ben.delete(&routine.path).await;
    refused.fails(403, "manager_required");
    scene.ada.delete(&routine.path).await.is(200);
    assert!(!routine.is_read_by(&scene.ada).await);
    assert!(scene.ben.get(&origin).await.is(200).is_null());
    assert_eq!(
        scene.ben.issue(task_of(&firing)).await["description"],
        "Kept"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_viewer_only_reads(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let vera = scene.acme.person("vera", Role::Viewer).await;
    let routine = scene.routine(json!({})).await;
    assert_eq!(routine.read_by(&vera).await["canEdit"], false);
    for reply in [
        vera.post("C/routines", json!({ "title": "Mine" })).await,
        vera.post(&routine.at("run"), json!({})).await,
        routine.edit(&vera, json!({ "status": "paused" })).await,
        routine.add_trigger(&vera, json!({ "kind": "api" })).await,
    ] {
        reply.fails(403, "read_only");
    }
}
