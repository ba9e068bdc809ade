//! Runs whose reach changes, wakes that carry too much, and folders.

use foldback_testkit::*;

use super::{Scene, assert_refused, comment};

impl Scene {
    /// Returns the run that takes the stopped one's place.
    async fn restart(&self, stopped: &Running) -> Running {
        self.keep_up().await;
        assert_eq!(
            self.ada.run(&stopped.id).await["errorCode"],
            "reach_changed"
        );
        let next = self.acme.next_run().await.unwrap();
        self.keep_up().await;
        assert_eq!(self.ada.run(&next.id).await["status"], "running");
        next
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_hides_its_task_starts_again_inside_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let open = scene.ada.task(json!({})).await;
    let assigned = json!({ "assigneeAgentId": scene.scout.id });
    let own = scene.ada.task(assigned).await;
    let first = scene.acme.next_run().await.unwrap();

    let hide = json!({ "visibility": "private", "comment": "This is sensitive" });
    let hidden = first.client.update(&own, hide).await.is(200);
    assert_eq!(hidden["comment"]["body"], "This is sensitive");
    assert!(!first.client.reads(&own).await);
    let late = comment(&first.client, &open, "Late").await;
    late.fails(403, "started again");

    let second = scene.restart(&first).await;
    assert_eq!(scene.ada.run(&second.id).await["reach"], "private_work");
    assert_eq!(second.client.issue(&own).await["checkoutRunId"], second.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_whose_task_is_opened_carries_nothing_out(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let own = scene.secret("Own").await;
    let below = scene.subtask("Hush", &own).await;
    let first = scene.run_on(Some(&own)).await;
    assert!(first.client.reads(&below).await);

    let open = json!({ "visibility": "open" });
    scene.ada.update(&own, open).await.is(200);
    assert!(!first.client.reads(&below).await);
    assert_refused(comment(&first.client, &own, "Hush").await);
    let cost = json!({ "agentId": scene.scout.id, "provider": "p", "model": "m", "costCents": 5 });
    first.client.post("C/cost-events", cost).await.is(201);

    let second = scene.restart(&first).await;
    assert_ne!(
        scene.folder_of(&second).await,
        scene.folder_of(&first).await
    );
    comment(&second.client, &own, "Hello").await.is(201);
    assert!(scene.ben.reads_run(&second.id).await);
    assert!(!scene.ben.reads_run(&first.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_reader_gets_nothing_of_an_ancestor_that_the_run_was_served(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let top = scene.secret("Top").await;
    let own = scene.subtask("Own", &top).await;
    let first = scene.run_on(Some(&own)).await;
    assert!(first.client.reads(&top).await);

    scene.ada.share(&own, &scene.ben).await;
    assert_refused(comment(&first.client, &own, "Top says").await);

    let second = scene.restart(&first).await;
    assert!(!second.client.reads(&top).await);
    assert_ne!(
        scene.folder_of(&second).await,
        scene.folder_of(&first).await
    );
    comment(&second.client, &own, "Hello").await.is(201);
    assert!(scene.ben.reads_run(&second.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_goes_on_when_other_work_is_hidden_or_a_subtask_is_deleted(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let bens = scene.ben.task(json!({})).await;
    let own = scene.secret("Own").await;
    let below = scene.subtask("Below", &own).await;
    let run = scene.run_on(Some(&own)).await;
    assert_eq!(run.client.titles("").await.len(), 3);

    let hide = json!({ "visibility": "private" });
    scene.ben.update(&bens, hide).await.is(200);
    scene.ada.delete(&format!("issues/{below}")).await.is(200);
    scene.keep_up().await;

    let made = run.client.task(json!({ "parentId": own })).await;
    comment(&run.client, &made, "Still here").await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_payload_from_beyond_its_reach_is_left_out_of_a_wake(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let open = scene.ada.task(json!({})).await;
    let secret = scene.secret("Secret").await;
    let chief = json!({ "name": "Chief", "role": "ceo" });
    let chief = scene.acme.hire(chief).await;
    let for_ada = scene.ada.agent_acting_for_me(&chief).await;
    scene.ada.share(&secret, &for_ada).await;
    scene.ada.wake(&chief, Some(&secret)).await;
    let waker = scene.acme.next_run().await.unwrap();
    let wakeup = format!("agents/{}/wakeup", scene.scout.id);

    for (task, is_told) in [(&open, false), (&secret, true)] {
        let wake = json!({ "reason": "Hush", "payload": { "issueId": task, "note": "Hush" } });
        waker.client.post(&wakeup, wake).await.is(202);
        let run = scene.acme.next_run().await.unwrap();

        assert_eq!(run.variable("TASK_ID"), task);
        assert_eq!(run.variable("WAKE_PAYLOAD_JSON").contains("Hush"), is_told);
        assert_eq!(run.run.briefing.prompt.contains("Hush"), is_told);
        assert_eq!(scene.ben.reads_run(&run.id).await, !is_told);
        run.succeed().await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_is_told_only_within_reach(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let open = ada.task(json!({})).await;
    let own = scene.secret("Own").await;
    let other = scene.secret("Other").await;
    let asker = scene.run_on(Some(&own)).await;
    let asked = asker.client.request(json!({ "issueId": open })).await;
    asker.succeed().await;
    let note = json!({ "decisionNote": "Hush" });

    let approve = format!("approvals/{asked}/approve");
    ada.post(&approve, note.clone()).await.is(200);
    let told = scene.acme.next_run().await.unwrap();
    assert_eq!(told.variable("TASK_ID"), own);
    assert!(told.run.briefing.prompt.contains("Hush"));
    told.succeed().await;

    let assign = json!({ "assigneeAgentId": scene.scout.id });
    ada.update(&own, assign).await.is(200);
    let wider = ada.request(json!({ "issueIds": [own, other] })).await;
    let approve = format!("approvals/{wider}/approve");
    ada.post(&approve, note).await.is(200);
    let untold = scene.acme.next_run().await.unwrap();
    assert_eq!(untold.variable("TASK_ID"), own);
    assert!(!untold.run.briefing.prompt.contains("Hush"));
    assert!(!untold.variable("WAKE_PAYLOAD_JSON").contains(&other));
    comment(&untold.client, &own, "Going on").await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_private_task_keeps_a_folder_of_its_own(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let top = scene.secret("Top").await;
    let left = scene.subtask("Left", &top).await;
    let right = scene.subtask("Right", &top).await;
    let mut folders = Vec::new();
    for task in [&left, &right, &top, &left] {
        let run = scene.run_on(Some(task)).await;
        folders.push(scene.folder_of(&run).await);
        run.succeed().await;
    }

    assert_ne!(folders[1], folders[0]);
    assert_ne!(folders[2], folders[0]);
    assert_eq!(folders[3], folders[0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn runs_with_different_reach_take_turns_in_a_folder(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let top = scene.secret("Top").await;
    let open = scene.ada.task(json!({})).await;
    let free = scene.acme.worker("Free").await;
    let key = scene.ada.agent_acting_for_me(&free).await;
    scene.ada.share(&top, &key).await;

    for task in [&top, &open] {
        scene.ada.wake(&free, Some(task)).await;
        let inside = scene.acme.next_run().await.unwrap();
        let waiting = scene.ada.wake(&scene.scout.id, Some(task)).await;
        assert!(scene.acme.next_run().await.is_none());
        let record = scene.ada.run(waiting["id"].text()).await;
        assert_eq!(record["waitingFor"], "workspace");

        inside.succeed().await;
        scene.acme.next_run().await.unwrap().succeed().await;
    }
}
