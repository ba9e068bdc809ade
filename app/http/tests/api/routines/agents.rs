//! An agent manages its own routines, and escapes none of its limits through them.

use foldback_testkit::*;

use super::{Scene, comments_on, task_of};

impl Scene {
    async fn run_on(&self, task: Option<&str>) -> Running {
        self.ada.wake(&self.scout, task).await;
        self.acme.next_run().await.unwrap()
    }

    async fn private_run(&self) -> Running {
        let fields = json!({ "visibility": "private", "assigneeAgentId": self.scout });
        self.ada.task(fields).await;
        self.acme.next_run().await.unwrap()
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_manages_only_its_own_routines_and_gets_no_secret(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let scout = scene.ada.agent_acting_for_me(&scene.scout).await;
    let other = json!({ "assigneeAgentId": scene.acme.worker("Other").await });
    let own = scene.routine_of(&scout, json!({})).await;
    let anothers = scene.routine(other.clone()).await;
    own.edit(&scout, json!({ "title": "Mine" })).await.is(200);

    for reply in [
        scout
            .post("C/routines", json!({ "title": "Nobody's" }))
            .await,
        own.edit(&scout, other.clone()).await,
        scout.post(&own.at("run"), other).await,
        anothers.edit(&scout, json!({ "status": "paused" })).await,
        scout.post(&anothers.at("run"), json!({})).await,
    ] {
        reply.fails(403, "assigned to itself");
    }
    let webhook = own.add_trigger(&scout, json!({ "kind": "webhook" })).await;
    webhook.fails(403, "board_required");
    let every =
        |minutes| json!({ "kind": "schedule", "cronExpression": format!("*/{minutes} * * * *") });
    own.add_trigger(&scout, every(5))
        .await
        .fails(400, "too frequent");
    own.add_trigger(&scout, every(15)).await.is(201);
    scout.delete(&own.path).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_routine_that_a_run_fires_continues_its_chain(pool: PgPool) {
    let scene = Scene::new(pool.clone()).await;
    let routine = scene.routine(json!({})).await;
    let run = scene.run_on(None).await;
    routine.fire(&run.client, json!({})).await;

    let sql = "SELECT chain_id::text, chain_depth::integer FROM runs WHERE status = 'queued'";
    let chain: (String, i32) = sqlx::query_as(sql).fetch_one(&pool).await.unwrap();
    assert_eq!(chain, (run.id, 1));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_a_private_run_writes_through_a_routine_stays_private(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ben = &scene.ben;
    let bens = scene.routine_of(ben, json!({})).await;
    let run = scene.private_run().await;
    let open = bens.fire(ben, json!({})).await;

    let made = scene
        .routine_of(&run.client, json!({ "title": "Hush" }))
        .await;
    assert!(made.is_read_by(&scene.ada).await);
    assert!(!made.is_read_by(ben).await);
    let edit = bens
        .edit(&run.client, json!({ "description": "Hush" }))
        .await;
    edit.fails(403, "manager_required");
    let label = json!({ "kind": "api", "label": "Hush" });
    let labelled = bens.add_trigger(&run.client, label).await;
    labelled.fails(403, "would_disclose");

    let firing = bens
        .fire(&run.client, json!({ "payload": { "note": "Hush" } }))
        .await;
    assert!(!ben.reads(task_of(&firing)).await);
    assert_eq!(comments_on(task_of(&open), ben).await, json!([]));
    assert!(!bens.read_by(ben).await.to_string().contains("Hush"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_read_a_routine_turns_private_with_it_and_stays_so(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let routine = scene.routine(json!({})).await;
    let run = scene.run_on(None).await;
    routine.read_by(&run.client).await;
    run.succeed().await;
    assert!(scene.ben.reads_run(&run.id).await);

    let private = json!({ "visibility": "private" });
    routine.edit(&scene.ada, private).await.is(200);
    assert!(!scene.ben.reads_run(&run.id).await);
    scene.ada.delete(&routine.path).await.is(200);
    assert!(!scene.ben.reads_run(&run.id).await);
    assert!(scene.ada.reads_run(&run.id).await);
}
