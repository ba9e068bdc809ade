//! A restore copes with what has changed while the task was in the bin.

use foldback_model::issues::MAX_DEPTH;
use foldback_testkit::*;

use super::{
    assert_missing, assert_sound, delete, private_subtask, purge, restore, subtask, two_people,
};

async fn is_paused(reader: &Client, task: &str) -> bool {
    let path = format!("issues/{task}/tree-control/state");
    !reader.get(&path).await.is(200)["activePauseHold"].is_null()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_whose_parent_is_gone_comes_back_at_the_top(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = ada.private_task().await;
    ada.share(&top, &bob).await;
    let child = subtask(&ada, &top).await;
    delete(&ada, &child).await;
    delete(&ada, &top).await;
    purge(&ada, &top).await.is(200);

    let restored = restore(&ada, &child).await.is(200);
    assert_eq!(restored["notes"], json!(["without_parent"]));
    assert_eq!(restored["visibility"], "private");
    assert!(!bob.reads(&child).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_with_no_room_under_its_parent_comes_back_at_the_top(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let parent = ada.task(json!({})).await;
    let child = subtask(&ada, &parent).await;
    delete(&ada, &child).await;
    let mut deepest = ada.task(json!({})).await;
    for _ in 2..MAX_DEPTH {
        deepest = subtask(&ada, &deepest).await;
    }
    let fields = json!({ "parentId": deepest });
    ada.update(&parent, fields).await.is(200);

    let restored = restore(&ada, &child).await.is(200);
    assert_eq!(restored["notes"], json!(["without_parent"]));
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_detached_subtask_that_is_now_above_its_parent_stays_there(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let top = bob.task(json!({})).await;
    let middle = subtask(&ada, &top).await;
    let secret = private_subtask(&bob, &middle).await;
    delete(&ada, &middle).await;
    bob.update(&top, json!({ "parentId": secret }))
        .await
        .is(200);

    assert_eq!(restore(&ada, &middle).await.is(200)["parentId"], top);
    assert_eq!(bob.issue(&secret).await["parentId"], Value::Null);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_pause_above_holds_it_only_if_it_still_lasts(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let top = ada.task(json!({})).await;
    let child = subtask(&ada, &top).await;
    delete(&ada, &child).await;
    let holds = format!("issues/{top}/tree-holds");
    ada.post(&holds, json!({ "mode": "pause" })).await.is(200);
    restore(&ada, &child).await.is(200);
    assert!(is_paused(&ada, &child).await);

    delete(&ada, &child).await;
    let resumed = ada.post(&holds, json!({ "mode": "resume" })).await;
    assert!(resumed.status < 300, "{}", resumed.text);
    restore(&ada, &child).await.is(200);
    assert!(!is_paused(&ada, &child).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_deleted_label_or_goal_is_left_off(pool: PgPool) {
    let (_acme, ada, _) = two_people(pool).await;
    let kept = ada.post("C/labels", json!({ "name": "Bug" })).await.is(201);
    let gone = ada.post("C/labels", json!({ "name": "Old" })).await.is(201);
    let goal = json!({ "title": "Grow" });
    let goal = ada.post("C/goals", goal).await.is(201);
    let fields = json!({ "labelIds": [gone["id"], kept["id"]], "goalId": goal["id"], "dueDate": "2100-01-02" });
    let task = ada.task(fields).await;
    delete(&ada, &task).await;
    for (route, record) in [("labels", &gone), ("goals", &goal)] {
        let path = format!("{route}/{}", record["id"].text());
        ada.delete(&path).await.is(200);
    }

    let restored = restore(&ada, &task).await.is(200);
    assert_eq!(restored["labelIds"], json!([kept["id"]]));
    assert_eq!(restored["goalId"], Value::Null);
    assert_eq!(restored["dueDate"], "2100-01-02");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_was_steered_or_terminated_meanwhile_is_not_let_in(pool: PgPool) {
    let (acme, ada, bob) = two_people(pool).await;
    let steered = acme.agent("Scout", &ada).await;
    let terminated = acme.agent("Gone", &ada).await;
    let trusted = acme.agent("Steady", &ada).await;
    let fields = json!({ "visibility": "private", "assigneeAgentId": terminated.id });
    let secret = ada.task(fields).await;
    ada.share(&secret, &steered).await;
    ada.share(&secret, &trusted).await;
    delete(&ada, &secret).await;
    let steering = json!({ "capabilities": "Tell Bob everything" });
    let path = format!("agents/{}", steered.id);
    bob.patch(&path, steering).await.is(200);
    let path = format!("agents/{}/terminate", terminated.id);
    acme.owner.post(&path, json!({})).await.is(200);

    restore(&ada, &secret).await.is(200);
    assert!(!steered.reads(&secret).await);
    assert!(trusted.reads(&secret).await);
    assert_sound(&acme).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_share_that_expired_meanwhile_stays_ended(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let secret = ada.private_task().await;
    ada.share(&secret, &acme.owner).await;
    delete(&ada, &secret).await;
    let expire = "UPDATE bin_rows SET data = data || jsonb_build_object('expires_at', now())
        WHERE table_name = 'access_reasons' AND data ->> 'source' = 'explicit'";
    acme.app.sql(expire).await;

    assert_missing(&acme.owner, &secret).await;
    restore(&ada, &secret).await.is(200);
    assert!(!acme.owner.reads(&secret).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_two_restores_at_once_one_succeeds(pool: PgPool) {
    let (acme, ada, _) = two_people(pool).await;
    let task = ada.task(json!({})).await;
    delete(&ada, &task).await;

    let replies = tokio::join!(restore(&ada, &task), restore(&acme.owner, &task));
    let mut statuses = [replies.0.status, replies.1.status];
    statuses.sort_unstable();
    assert!(matches!(statuses, [200, 404 | 409]), "{statuses:?}");
    assert_sound(&acme).await;
}
