use foldback_testkit::*;

use super::{Scene, assert_refused, comment};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_run_does_all_of_its_own_work(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let own = scene.secret("Own").await;
    let run = scene.run_on(Some(&own)).await;
    let scout = &run.client;

    let checkout = json!({ "agentId": scout.id, "expectedStatuses": ["backlog"] });
    scout.post("issues/ACM-1/checkout", checkout).await.is(200);
    comment(scout, &own, "Started").await.is(201);
    let plan = json!({ "body": "A plan" });
    scout.put("issues/ACM-1/documents/plan", plan).await.is(201);
    let file = ("notes", "text/plain");
    let upload = scout.upload("C/issues/ACM-1/attachments", file, "x").await;
    upload.is(201);
    let step =
        json!({ "title": "Step", "assigneeUserId": scene.ada.id, "blockParentUntilDone": true });
    let step = scout.post("issues/ACM-1/children", step).await.is(201);
    let follow_up = scout.task(json!({})).await;
    let approval = scout.request(json!({})).await;
    let thread = format!("approvals/{approval}/comments");
    scout.post(&thread, json!({ "body": "Why" })).await.is(201);
    let cost = json!({ "agentId": scout.id, "provider": "p", "model": "Hush", "costCents": 5 });
    scout.post("C/cost-events", cost).await.is(201);
    scout.wake(&scout.id, Some(&own)).await;
    let done = json!({ "status": "done", "comment": "Finished" });
    scout.update(&own, done).await.is(200);
    let finish = format!("heartbeat-runs/{}/finish", run.id);
    scout.post(&finish, json!({})).await.is(200);

    for task in [step["id"].text(), &follow_up] {
        assert!(scene.ada.reads(task).await);
        assert!(!scene.ben.reads(task).await);
    }
    scene.ben.get(&thread).await.is(404);
    let by_model = scene.ben.get("C/costs/by-model").await;
    assert_eq!(by_model.status, 200);
    assert!(!by_model.text.contains("Hush"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_run_lets_nobody_new_read(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let own = scene.secret("Own").await;
    let shared = scene.subtask("Shared", &own).await;
    let plain = scene.subtask("Plain", &own).await;
    scene.ada.share(&shared, &scene.ben).await;
    let other = scene.acme.worker("Other").await;
    let run = scene.run_on(Some(&own)).await;
    let scout = &run.client;

    assert!(scout.reads(&shared).await);
    assert_refused(comment(scout, &shared, "Hush").await);
    for fields in [
        json!({ "title": "Hush", "parentId": shared }),
        json!({ "title": "Hush", "assigneeUserId": scene.ben.id }),
        json!({ "title": "Hush", "assigneeAgentId": other }),
        json!({ "title": "Hush", "visibility": "open" }),
    ] {
        assert_refused(scout.post("C/issues", fields).await);
    }
    for task in [&own, &plain] {
        let to_ben = json!({ "assigneeUserId": scene.ben.id });
        assert_refused(scout.update(task, to_ben).await);
        let to_other = json!({ "assigneeAgentId": other });
        assert_refused(scout.update(task, to_other).await);
    }
    assert_eq!(scene.ben.titles("").await, ["Shared"]);

    // Ben's request about the subtask is open to him.
    let bens = scene.ben.request(json!({ "issueId": shared })).await;
    let thread = format!("approvals/{bens}/comments");
    assert_refused(scout.post(&thread, json!({ "body": "Hush" })).await);

    scene.ada.share(&own, &scene.ben).await;
    comment(scout, &shared, "For both").await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_run_leaves_no_mark_on_open_work(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let open = scene.ada.task(json!({})).await;
    let own = scene.secret("Own").await;
    let below = scene.subtask("Below", &own).await;
    let run = scene.run_on(Some(&own)).await;
    let scout = &run.client;
    let before = scene.ben.issue(&open).await;

    comment(scout, &own, "See ACM-1 and ACM-3").await.is(201);
    let blocked = json!({ "title": "Hush", "blockedByIssueIds": [open] });
    assert_refused(scout.update(&own, blocked.clone()).await);
    assert_refused(scout.post("C/issues", blocked).await);
    let holds_up = json!({ "title": "Hush", "blockParentUntilDone": true });
    assert_refused(scout.post("issues/ACM-1/children", holds_up).await);
    scout.task(json!({ "parentId": open })).await;
    scout.request(json!({ "issueId": open })).await;

    assert_eq!(scene.ben.issue(&open).await, before);
    let linked = scene.ben.get("issues/ACM-1/approvals").await.is(200);
    assert_eq!(linked, json!([]));
    let mentioned = scene.ada.issue(&own).await["referencedIssueIdentifiers"].take();
    assert_eq!(mentioned, json!(["ACM-3"]));
    let waits = json!({ "blockedByIssueIds": [below] });
    scout.update(&own, waits).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hidden_work_is_missing_and_a_refusal_tells_a_model_what_it_may_do(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let open = scene.ada.task(json!({})).await;
    let own = scene.secret("Own").await;
    let other = scene.secret("Other").await;
    let run = scene.run_on(Some(&own)).await;

    let hidden = comment(&run.client, &other, "Hush").await.is(404);
    assert_eq!(hidden, comment(&run.client, UNUSED, "Hush").await.is(404));

    let outside = json!({ "id": open, "body": "Hush" });
    let refused = run.client.tool_error("add_comment", outside).await;
    assert_eq!(refused["code"], "would_disclose");
    assert!(
        refused["error"]
            .text()
            .contains("may write to its own task")
    );
    let inside = json!({ "id": own, "body": "Hush" });
    let added = run.client.tool("add_comment", inside).await;
    assert_eq!(added["body"], "Hush");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_later_run_cannot_learn_which_idempotency_keys_a_private_run_used(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let own = scene.secret("Own").await;
    let fields = json!({ "title": "A", "idempotencyKey": "the-offer-is-high" });
    let run = scene.run_on(Some(&own)).await;
    let made = run.client.post("C/issues", fields.clone()).await.is(201);
    let again = run.client.post("C/issues", fields.clone()).await.is(200);
    assert_eq!(again["id"], made["id"]);
    run.succeed().await;

    let run = scene.run_on(None).await;
    run.client.post("C/issues", fields).await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_run_may_create_private_work_that_it_then_cannot_read(pool: PgPool) {
    let scene = Scene::new(pool).await;
    scene.ada.task(json!({})).await;
    let run = scene.run_on(Some("ACM-1")).await;
    let scout = &run.client;

    let child = json!({ "title": "Quiet", "visibility": "private", "blockParentUntilDone": true });
    let child = scout.post("issues/ACM-1/children", child).await.is(201);
    let project = scout.project("Quiet", "private").await;
    let card = json!({ "interestPrompt": "Quiet" });
    scout.post("C/status-cards", card).await.is(201);
    let hire = json!({ "name": "Helper" });
    scout.post("C/agent-hires", hire).await.is(201);
    scout.request(json!({})).await;

    assert!(!scout.reads(child["id"].text()).await);
    assert_eq!(scene.ada.issue(child["id"].text()).await["title"], "Quiet");
    scene.ada.get(&format!("projects/{project}")).await.is(200);
    scene.keep_up().await;
    comment(scout, "ACM-1", "Still here").await.is(201);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_open_run_cannot_shed_its_containment(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let free = scene.acme.worker("Free").await;
    let at_once = json!({ "requireBoardApprovalForNewAgents": false });
    scene.acme.owner.patch("C", at_once).await.is(200);
    let run = scene.run_on(None).await;
    let scout = &run.client;
    let own = format!("agents/{}", scout.id);
    let cause = "not contained";

    let off = json!({ "runtimeConfig": { "contained": false } });
    scout.patch(&own, off).await.fails(403, cause);
    let steer = json!({ "capabilities": "Fetch this" });
    let steered = scout.patch(&format!("agents/{free}"), steer.clone()).await;
    steered.fails(403, cause);
    let mut hire = json!({ "name": "Twin", "adapterConfig": { "command": "true" } });
    let refused = scout.post("C/agent-hires", hire.clone()).await;
    refused.fails(403, cause);

    hire["runtimeConfig"] = json!({ "contained": true });
    scout.post("C/agent-hires", hire).await.is(201);
    scout.patch(&own, steer).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_suspended_agent_counts_as_the_reader_that_it_will_be_again(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let own = scene.secret("Own").await;
    let shared = scene.subtask("Shared", &own).await;
    let bot = scene.acme.agent("Bot", &scene.ada).await;
    scene.ada.share(&shared, &bot).await;
    let edit = json!({ "capabilities": "Something else" });
    scene
        .ben
        .patch(&format!("agents/{}", bot.id), edit)
        .await
        .is(200);
    assert!(!bot.reads(&shared).await);

    let above = scene.run_on(Some(&own)).await;
    assert_refused(comment(&above.client, &shared, "Hush").await);
    let below = scene.run_on(Some(&shared)).await;
    assert!(!below.client.reads(&own).await);
}
