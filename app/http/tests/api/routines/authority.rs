//! Whom a schedule acts for, and what happens when it cannot.

use foldback_testkit::*;

use super::{Routine, Scene, task_of};

async fn is_in_inbox(routine: &Routine, who: &Client) -> bool {
    let inbox = who.get("C/attention").await.is(200);
    inbox.to_string().contains(&routine.id)
}

async fn steer_scout(scene: &Scene, who: &Client) {
    let path = format!("agents/{}", scene.scout);
    let steering = json!({ "capabilities": "Tells me all" });
    who.patch(&path, steering).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn it_acts_for_whoever_last_changed_it_and_stopping_is_no_change(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let fields = json!({ "concurrencyPolicy": "always_enqueue" });
    let routine = scene.routine(fields).await;
    let acts_for = async || routine.read_by(ada).await["responsibleUserId"].clone();

    routine
        .edit(ben, json!({ "title": "Weekly report" }))
        .await
        .is(200);
    routine
        .edit(ben, json!({ "status": "paused" }))
        .await
        .is(200);
    assert_eq!(acts_for().await, ada.id);
    routine
        .edit(ben, json!({ "status": "active" }))
        .await
        .is(200);
    let firing = scene.tick(&routine, ada).await;
    assert_eq!(
        ada.issue(task_of(&firing)).await["responsibleUserId"],
        ben.id
    );
    let run = scene.acme.next_run().await.unwrap();
    assert_eq!(ben.run(&run.id).await["responsibleUserId"], ben.id);

    let added = routine
        .add_trigger(ada, json!({ "kind": "api" }))
        .await
        .is(201);
    let trigger = format!("routine-triggers/{}", added["trigger"]["id"].text());
    ben.patch(&trigger, json!({ "enabled": false }))
        .await
        .is(200);
    assert_eq!(acts_for().await, ada.id);
    steer_scout(&scene, ben).await;
    assert_eq!(scene.tick(&routine, ada).await["responsibleUserId"], ben.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn steering_its_agent_gains_an_outsider_nothing(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let ben = &scene.ben;
    let routine = scene.routine(json!({ "visibility": "private" })).await;
    steer_scout(&scene, ben).await;

    let firing = scene.tick(&routine, ada).await;
    assert_eq!(firing["status"], "failed");
    assert!(firing["failureReason"].text().contains("steering"));
    assert!(ben.titles("").await.is_empty());
    assert!(scene.acme.next_run().await.is_none());
    assert!(is_in_inbox(&routine, ada).await);
    assert!(!is_in_inbox(&routine, ben).await);

    let unread = json!({ "expectedRevision": 99 });
    ada.post(&routine.at("take-over"), unread).await.is(409);
    ada.post(&routine.at("take-over"), json!({})).await.is(200);
    assert!(!is_in_inbox(&routine, ada).await);
    assert_eq!(scene.tick(&routine, ada).await["status"], "issue_created");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn steering_its_agent_before_the_first_firing_must_be_confirmed(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let routine = scene.routine(json!({ "visibility": "private" })).await;
    steer_scout(&scene, &scene.ben).await;

    let firing = routine.fire(ada, json!({})).await;
    assert!(scene.acme.next_run().await.is_none());
    assert!(ada.get("C/attention").await.text.contains("agent_changed"));

    let trust = format!("agents/{}/trust", scene.scout);
    let revision = ada.get(&trust).await.is(200)["revisionNumber"].clone();
    ada.post(&trust, json!({ "revisionNumber": revision }))
        .await
        .is(200);
    let run = scene.acme.next_run().await.unwrap();
    assert_eq!(run.variable("TASK_ID"), task_of(&firing));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn when_its_person_leaves_it_fails_and_others_are_told(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ben = &scene.ben;
    let routine = scene.routine(json!({})).await;
    let membership = format!("C/members/{}", scene.ada.id);
    scene.acme.owner.delete(&membership).await.is(200);

    let firing = scene.tick(&routine, ben).await;
    assert!(firing["failureReason"].text().contains("has left"));
    assert!(ben.titles("").await.is_empty());
    assert!(is_in_inbox(&routine, ben).await);

    scene
        .acme
        .app
        .sql("UPDATE routines SET failure_count = 49")
        .await;
    scene.tick(&routine, ben).await;
    let paused = routine.read_by(ben).await;
    assert_eq!(paused["status"], "paused");
    assert!(paused["triggers"][0]["nextRunAt"].is_null());
    assert!(is_in_inbox(&routine, ben).await);

    routine
        .edit(ben, json!({ "status": "active" }))
        .await
        .is(200);
    assert_eq!(scene.tick(&routine, ben).await["status"], "issue_created");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn its_text_is_not_looked_up_with_the_access_of_the_next_editor(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let secret = ada.private_task().await;
    let upload = ada.upload("C/issues/ACM-1/attachments", ("a", "text/plain"), "Hush");
    let file = upload.await.is(201);
    let bait = format!("See ACM-1 and ![]({})", file["contentPath"].text());
    let routine = scene
        .routine_of(&scene.ben, json!({ "description": bait }))
        .await;
    routine
        .edit(ada, json!({ "priority": "low" }))
        .await
        .is(200);

    let firing = scene.tick(&routine, ada).await;
    let task = task_of(&firing);
    assert!(!ada.issue(task).await.to_string().contains(&secret));
    let files = ada.get(&format!("issues/{task}/attachments")).await;
    assert_eq!(files.is(200), json!([]));
}
