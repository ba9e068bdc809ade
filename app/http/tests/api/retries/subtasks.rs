use super::*;

const REASON: &str = "issue_children_completed";

/// Scout's run on the task is over, and has left it these subtasks of Bob's.
async fn delegated(pool: PgPool, titles: &[&str]) -> (Scene, Vec<String>) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    let mut ids = Vec::new();
    for title in titles {
        ids.push(subtask(&scene, &run.client, title).await);
    }
    scene.answer(&run).await;
    (scene, ids)
}

async fn subtask(scene: &Scene, by: &Client, title: &str) -> String {
    let fields = json!({ "title": title, "parentId": scene.task, "assigneeUserId": scene.bob.id });
    by.task(fields).await
}

async fn finish(by: &Client, task: &str) {
    by.update(task, json!({ "status": "done" })).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_last_subtask_wakes_the_lead_for_whoever_assigned_and_lists_the_outcomes(pool: PgPool) {
    let (scene, ids) = delegated(pool, &["Draft", "Check"]).await;
    finish(&scene.bob, &ids[0]).await;
    scene.assert_nothing_starts().await;

    let cancel = json!({ "status": "cancelled" });
    scene.bob.update(&ids[1], cancel).await.is(200);
    let run = scene.start().await;
    assert_woken(&run, REASON, &scene.ada);
    assert_told(&run, "ACM-2 (done): Draft\n- ACM-3 (cancelled): Check");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_subtask_that_is_deleted_moved_away_or_cancelled_by_a_hold_counts(pool: PgPool) {
    let (scene, _) = delegated(pool, &[]).await;
    let secret = scene.bob.private_task().await;
    let move_to_secret = json!({ "parentId": secret }).to_string();
    for (method, route, body) in [
        ("DELETE", "", ""),
        ("PATCH", "", r#"{"parentId": null}"#),
        ("PATCH", "", r#"{"parentId": null, "status": "done"}"#),
        ("PATCH", "", &move_to_secret),
        ("POST", "/tree-holds", r#"{"mode": "cancel"}"#),
    ] {
        let id = subtask(&scene, &scene.bob, "Part").await;
        let path = format!("issues/{id}{route}");
        scene.bob.send(method, &path, body.to_owned()).await.is(200);
        let run = scene.start().await;
        assert_woken(&run, REASON, &scene.ada);
        assert!(scene.acme.owner.reads_run(&run.id).await);
        scene.answer(&run).await;
        scene.assert_nothing_starts().await;
    }

    scene.acme.owner.delete("issues/ACM-7").await.is(200);
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn subtasks_that_finish_together_wake_the_lead_once(pool: PgPool) {
    let (scene, _) = delegated(pool, &[]).await;
    let forge = scene.acme.agent("Forge", &scene.bob).await;
    for _ in 0..8 {
        let first = subtask(&scene, &scene.bob, "One").await;
        let second = subtask(&scene, &scene.bob, "Two").await;
        tokio::join!(finish(&forge, &first), finish(&forge, &second));
        let run = scene.start().await;
        assert_eq!(scene.ada.run(&run.id).await["coalescedCount"], 0);
        scene.answer(&run).await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_lead_is_woken_after_its_run_and_while_its_task_is_parked_or_was_paused(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let mut run = scene.start().await;
    let id = subtask(&scene, &run.client, "Early").await;
    finish(&scene.bob, &id).await;
    assert!(scene.acme.next_run().await.is_none());
    run.succeed().await;
    run = scene.start().await;

    for (status, is_paused) in [("blocked", false), ("in_review", false), ("blocked", true)] {
        let id = subtask(&scene, &run.client, "Part").await;
        let park = json!({ "status": status });
        run.client.update(&scene.task, park).await.is(200);
        run.succeed().await;
        if is_paused {
            scene.hold(&scene.task, "pause").await;
        }
        finish(&scene.bob, &id).await;
        if is_paused {
            scene.assert_nothing_starts().await;
            scene.hold(&scene.task, "resume").await;
        }
        run = scene.start().await;
        assert_woken(&run, REASON, &scene.ada);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_lead_that_closes_a_subtask_is_woken_only_if_it_was_working_elsewhere(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    let id = subtask(&scene, &run.client, "Not needed").await;
    finish(&run.client, &id).await;
    run.succeed().await;
    scene.assert_nothing_starts().await;

    let own = json!({ "parentId": scene.task, "assigneeAgentId": scene.scout });
    let id = scene.ada.task(own).await;
    finish(&scene.start().await.client, &id).await;
    assert_woken(&scene.start().await, REASON, &scene.ada);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn rounds_of_delegation_add_no_depth_but_end_at_200_runs(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let forge = scene.acme.worker("Forge").await;
    let mut rounds = 0;
    while let Some(lead) = scene.acme.next_run().await {
        let part = json!({ "parentId": scene.task, "assigneeAgentId": forge });
        let id = lead.client.task(part).await;
        lead.succeed().await;
        let worker = scene.start().await;
        finish(&worker.client, &id).await;
        worker.succeed().await;
        rounds += 1;
    }
    assert_eq!(rounds, 100);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_subtask_changes_nothing_that_an_outsider_can_read(pool: PgPool) {
    let (scene, ids) = delegated(pool, &["Open part"]).await;
    let private =
        json!({ "title": "Secret part", "parentId": scene.task, "visibility": "private" });
    let unshared = scene.ada.task(private.clone()).await;
    let shared = scene.ada.task(private).await;
    let scout = scene.ada.agent_acting_for_me(&scene.scout).await;
    scene.ada.share(&shared, &scout).await;

    finish(&scene.bob, &ids[0]).await;
    finish(&scene.ada, &shared).await;
    let open_run = scene.start().await;
    assert!(!open_run.run.briefing.prompt.contains("Secret part"));
    assert_eq!(scene.bob.run(&open_run.id).await["coalescedCount"], 0);
    scene.answer(&open_run).await;

    let private_run = scene.start().await;
    assert_told(&private_run, "(done): Secret part");
    assert!(!scene.bob.reads_run(&private_run.id).await);
    private_run.crash().await;
    let retry = scene.successor(&private_run).await;
    assert!(!scene.bob.reads_run(retry["id"].text()).await);
    scene.answer(&scene.start_later().await.unwrap()).await;

    finish(&scene.ada, &unshared).await;
    scene.assert_nothing_starts().await;
}
