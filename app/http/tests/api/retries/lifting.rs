use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn resuming_an_agent_or_raising_a_budget_repeats_the_stopped_run(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    scene.start_for_bobs_comment().await;
    scene.post("agents/scout/pause", json!({})).await;
    scene.keep_up().await;
    scene.assert_nothing_starts().await;
    scene.post("agents/scout/resume", json!({})).await;
    assert_told(&scene.start().await, "Use the blue one");

    let cost = json!({ "agentId": scene.scout, "provider": "p", "model": "m", "costCents": 9 });
    owner.post("C/cost-events", cost).await.is(201);
    for path in ["agents/scout/budgets", "C/budgets"] {
        owner
            .patch(path, json!({ "budgetMonthlyCents": 5 }))
            .await
            .is(200);
        scene.keep_up().await;
        scene.assert_nothing_starts().await;
        owner
            .patch(path, json!({ "budgetMonthlyCents": 50 }))
            .await
            .is(200);
        let run = scene.start().await;
        assert_woken(&run, "issue_commented", &scene.bob);
        assert_told(&run, "Use the blue one");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_end_of_a_hold_delivers_what_came_before_it_and_during_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let forge = scene.acme.worker("Forge").await;
    scene.start_for_bobs_comment().await;
    let wake = json!({ "payload": { "issueId": scene.task, "order": "Count them" } });
    scene.bob.post("agents/scout/wakeup", wake).await.is(202);

    scene.hold(&scene.task, "pause").await;
    scene.keep_up().await;
    scene.comment(&scene.ada, "During the pause").await;
    let mention = format!("Look, [@Forge](agent://{forge})");
    scene.comment(&scene.bob, &mention).await;
    scene.assert_nothing_starts().await;
    scene.hold(&scene.task, "resume").await;
    scene.hold(&scene.task, "cancel").await;
    scene.assert_nothing_starts().await;
    scene.hold(&scene.task, "restore").await;

    let mut prompts = Vec::new();
    while let Some(run) = scene.acme.next_run().await {
        prompts.push((run.run.user_id.clone(), run.run.briefing.prompt.clone()));
        scene.comment(&run.client, "Seen").await;
        run.succeed().await;
    }
    for (user, text) in [
        (&scene.ada, "During the pause"),
        (&scene.bob, "Use the blue one"),
        (&scene.bob, "Count them"),
        (&scene.bob, "You are Forge"),
    ] {
        let told = prompts.iter().filter(|(_, prompt)| prompt.contains(text));
        let users = Vec::from_iter(told.map(|(user_id, _)| user_id));
        assert_eq!(users, [&user.id], "{text}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn sharing_starts_a_run_that_lost_access_or_never_had_it(pool: PgPool) {
    let scene = Scene::with_visibility(pool, "private").await;
    let grant = scene.ada.share(&scene.task, &scene.bob).await;
    let run = scene.start_for_bobs_comment().await;
    scene.ada.revoke(&scene.task, &grant).await.is(200);
    scene.keep_up().await;
    assert_eq!(scene.ada.run(&run.id).await["errorCode"], "access_lost");

    let forge = scene.acme.worker("Forge").await;
    let forge = scene.ada.agent_acting_for_me(&forge).await;
    let mention = format!("Look, [@Forge](agent://{})", forge.id);
    scene.comment(&scene.ada, &mention).await;
    scene.answer(&scene.start().await).await;
    scene.ada.share(&scene.task, &scene.acme.owner).await;
    scene.assert_nothing_starts().await;

    scene.ada.share(&scene.task, &scene.bob).await;
    let run = scene.start().await;
    assert_woken(&run, "issue_commented", &scene.bob);
    assert_told(&run, "Use the blue one");
    scene.answer(&run).await;
    scene.ada.share(&scene.task, &forge).await;
    assert_told(&scene.start().await, "Look, [@Forge]");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_ends_just_after_its_reach_has_changed_starts_again(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let contained = json!({ "runtimeConfig": { "contained": true } });
    scene.configure(contained).await;
    scene.comment(&scene.ada, "Use the red one").await;
    let run = scene.start().await;
    scene.comment(&run.client, "Half done").await;
    scene.set(json!({ "visibility": "private" })).await;
    run.succeed().await;

    let again = scene.start().await;
    assert_woken(&again, "issue_assigned", &scene.ada);
    assert_told(&again, "Use the red one");
    assert_eq!(scene.ada.run(&again.id).await["reach"], "private_work");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_persons_comment_lifts_the_wake_limit_for_every_agent_on_the_task(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let forge = scene.acme.worker("Forge").await;
    let run = scene.start().await;
    scene.acme.app.sql("UPDATE runs SET chain_depth = 16").await;
    let mention = format!("Check the sums, [@Forge](agent://{forge})");
    scene.comment(&run.client, &mention).await;
    run.succeed().await;
    scene.assert_nothing_starts().await;

    scene.comment(&scene.bob, "Go on").await;
    scene.answer(&scene.start().await).await;
    let run = scene.start().await;
    assert_woken(&run, "issue_comment_mentioned", &scene.ada);
    assert_told(&run, "Check the sums");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_comes_to_take_wakes_gets_those_that_it_has_missed(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.answer(&scene.start().await).await;
    let on_demand =
        |is_on: bool| json!({ "runtimeConfig": { "heartbeat": { "wakeOnDemand": is_on } } });
    let command = |name: Value| json!({ "adapterConfig": { "command": name } });
    for (off, on) in [
        (on_demand(false), on_demand(true)),
        (command(Value::Null), command("true".into())),
    ] {
        scene.configure(off).await;
        scene.comment(&scene.bob, "While you were away").await;
        let closed = scene
            .ada
            .task(json!({ "assigneeAgentId": scene.scout }))
            .await;
        scene
            .ada
            .update(&closed, json!({ "status": "done" }))
            .await
            .is(200);
        scene.assert_nothing_starts().await;

        scene.configure(on).await;
        let run = scene.start().await;
        assert_woken(&run, "issue_commented", &scene.bob);
        assert_told(&run, "While you were away");
        scene.answer(&run).await;
        scene.assert_nothing_starts().await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_hire_is_woken_for_a_mention_once_it_is_approved(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let fields = json!({ "name": "Forge", "adapterConfig": { "command": "true" } });
    let hire = scene.ada.post("C/agent-hires", fields).await.is(201);
    let mention = format!("Welcome, [@Forge](agent://{})", hire["agent"]["id"].text());
    scene.comment(&scene.ada, &mention).await;
    scene.answer(&scene.start().await).await;
    scene.assert_nothing_starts().await;

    let approve = format!("approvals/{}/approve", hire["approval"]["id"].text());
    scene.post(&approve, json!({})).await;
    let run = scene.start().await;
    assert_told(&run, "You are Forge");
    assert_told(&run, "Welcome");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_new_key_or_a_price_starts_the_run_that_failed_for_lack_of_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let owner = &scene.acme.owner;
    let fields = json!({ "name": "Main", "provider": "anthropic", "apiKey": "made-up-key-one" });
    let connection = owner.post("C/model-connections", fields).await.is(201);
    let path = format!("model-connections/{}", connection["id"].text());
    let config = json!({ "engine": "claude", "connectionId": connection["id"], "model": "m" });
    let engine =
        json!({ "adapterType": "acp", "adapterConfig": config, "replaceAdapterConfig": true });
    scene.configure(engine).await;

    let run = scene.start_for_bobs_comment().await;
    run.end(failure(RunErrorCode::ModelNotPriced)).await;
    let price = json!({ "model": "m", "inputCentsPerMillion": 1, "outputCentsPerMillion": 1 });
    owner
        .patch(&path, json!({ "prices": [price] }))
        .await
        .is(200);

    let run = scene.start().await;
    run.end(failure(RunErrorCode::ModelKeyRefused)).await;
    owner.patch(&path, json!({ "prices": [] })).await.is(200);
    scene.assert_nothing_starts().await;
    let key = json!({ "apiKey": "made-up-key-two" });
    owner.post(&format!("{path}/replace"), key).await.is(201);
    let run = scene.start().await;
    assert_woken(&run, "issue_commented", &scene.bob);
    assert_told(&run, "Use the blue one");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_a_cancelled_run_was_to_be_told_goes_to_that_persons_next_run(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let run = scene.start().await;
    let first = run.client.request(json!({ "issueId": scene.task })).await;
    let second = run.client.request(json!({ "issueId": scene.task })).await;
    run.succeed().await;
    scene.comment(&scene.ada, "Use the red one").await;
    for id in [&first, &second] {
        scene
            .post(&format!("approvals/{id}/approve"), json!({}))
            .await;
    }
    let live = scene.ada.get("C/live-runs").await.is(200);
    for id in live.each("id") {
        scene
            .post(&format!("heartbeat-runs/{id}/cancel"), json!({}))
            .await;
    }
    scene.assert_nothing_starts().await;

    scene.comment(&scene.bob, "From Bob").await;
    let for_bob = scene.start().await;
    assert!(!for_bob.run.briefing.prompt.contains("red one"));
    scene.answer(&for_bob).await;

    scene.comment(&scene.ada, "Now go on").await;
    let mut decided = Vec::new();
    for told in ["Use the red one", "approved"] {
        let run = scene.start().await;
        assert_told(&run, told);
        decided.push(run.variable("APPROVAL_ID").to_owned());
        scene.answer(&run).await;
    }
    assert!(decided.contains(&first) && decided.contains(&second));
    scene.assert_nothing_starts().await;
}

/// Scout has asked for an approval on its task, and its run is over.
async fn requested(scene: &Scene) -> String {
    let run = scene.start().await;
    let id = run.client.request(json!({ "issueId": scene.task })).await;
    run.succeed().await;
    id
}

async fn ask_for_revision(scene: &Scene, approval: &str) {
    let path = format!("approvals/{approval}/request-revision");
    let note = json!({ "decisionNote": "Make it cheaper" });
    scene.ada.post(&path, note).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_request_for_revision_outlives_its_task(pool: PgPool) {
    let scene = Scene::new(pool).await;
    ask_for_revision(&scene, &requested(&scene).await).await;
    scene.set(json!({ "status": "cancelled" })).await;
    let run = scene.start().await;
    assert_woken(&run, "approval_revision_requested", &scene.ada);
    assert_told(&run, "Make it cheaper");
    assert_eq!(run.run.issue_id, None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_request_for_revision_waits_for_a_change_to_its_agent_to_be_confirmed(pool: PgPool) {
    let scene = Scene::with_visibility(pool, "private").await;
    let approval = requested(&scene).await;
    let change = json!({ "adapterConfig": { "command": "other" } });
    scene.bob.patch("agents/scout", change).await.is(200);
    ask_for_revision(&scene, &approval).await;
    scene.assert_nothing_starts().await;

    let trust = scene.ada.get("agents/scout/trust").await.is(200);
    let seen = json!({ "revisionNumber": trust["revisionNumber"] });
    scene.ada.post("agents/scout/trust", seen).await.is(200);
    let run = scene.start().await;
    assert_told(&run, "Make it cheaper");
    assert_eq!(run.variable("TASK_ID"), scene.task);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_runs_only_on_its_timer_learns_of_a_revision_there(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let approval = requested(&scene).await;
    let timer = json!({ "enabled": true, "intervalSec": 0.000_001, "wakeOnDemand": false });
    scene
        .configure(json!({ "runtimeConfig": { "heartbeat": timer } }))
        .await;
    ask_for_revision(&scene, &approval).await;
    scene.keep_up().await;
    let run = scene.start().await;
    assert_woken(&run, "heartbeat_timer", &scene.ada);
    assert_told(&run, "Make it cheaper");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_order_that_was_tried_again_is_not_kept_as_well(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let refused = scene.start_for_order(&scene.ada).await;
    refused.end(failure(RunErrorCode::ModelKeyRefused)).await;
    let path = format!("issues/{}/try-again", scene.task);
    scene.ada.post(&path, json!({})).await.is(200);
    let again = scene.start().await;
    assert_told(&again, "Ship it");
    scene.answer(&again).await;

    scene
        .configure(json!({ "adapterConfig": { "command": "other" } }))
        .await;
    scene.assert_nothing_starts().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn trying_again_leaves_anothers_order_to_its_own_person(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let refused = scene.start_for_order(&scene.bob).await;
    refused.end(failure(RunErrorCode::ModelKeyRefused)).await;
    let path = format!("issues/{}/try-again", scene.task);
    scene.ada.post(&path, json!({})).await.is(200);
    let for_ada = scene.start().await;
    assert!(!for_ada.run.briefing.prompt.contains("Ship it"));
    scene.answer(&for_ada).await;

    scene
        .configure(json!({ "adapterConfig": { "command": "other" } }))
        .await;
    let for_bob = scene.start().await;
    assert_woken(&for_bob, "on_demand", &scene.bob);
    assert_told(&for_bob, "Ship it");
}
