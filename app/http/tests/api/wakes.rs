use foldback_service::runs::keep_up;
use foldback_testkit::*;

/// Plays every queued run, and gives each one's reason and user.
async fn drain(acme: &Company) -> Vec<(String, String)> {
    let mut played = Vec::new();
    while let Some(run) = acme.next_run().await {
        let user = run.client.run(&run.id).await["responsibleUserId"].take();
        played.push((run.variable("WAKE_REASON").into(), user.text().into()));
        run.succeed().await;
    }
    played
}

fn for_user(reason: &str, user: &Client) -> (String, String) {
    (reason.into(), user.id.clone())
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn wakes_coalesce_for_one_user_and_never_across_users(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    ada.task(json!({ "assigneeAgentId": agent, "status": "backlog" }))
        .await;
    let elsewhere = acme.hire(json!({ "name": "Elsewhere" })).await;
    ada.task(json!({ "assigneeAgentId": elsewhere })).await;

    assert_eq!(drain(&acme).await, []);

    ada.update(
        "ACM-1",
        json!({ "status": "todo", "responsibleUserId": bob.id }),
    )
    .await
    .is(200);
    for (by, body) in [
        (&ada, "One".into()),
        (&ada, "Two".into()),
        (&bob, format!("[@Scout](agent://{agent})")),
    ] {
        by.post("issues/ACM-1/comments", json!({ "body": body }))
            .await
            .is(201);
    }
    let first = acme.next_run().await.unwrap();
    assert!(first.run.briefing.prompt.contains("# Task ACM-1: A task"));
    assert!(first.run.briefing.prompt.contains("Two"));
    assert_eq!(ada.run(&first.id).await["responsibleUserId"], ada.id);
    assert!(
        acme.next_run().await.is_none(),
        "one run at a time on a task"
    );

    let own_comment = first
        .client
        .post("issues/ACM-1/comments", json!({ "body": "Mine" }))
        .await
        .is(201);
    assert_eq!(own_comment["createdByRunId"], first.id);

    first.succeed().await;
    assert_eq!(
        drain(&acme).await,
        [for_user("issue_comment_mentioned", &bob)]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_last_blocker_and_a_resume_wake_for_whoever_assigned(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    let blockers = [bob.task(json!({})).await, bob.task(json!({})).await];
    let task = ada
        .task(json!({
            "assigneeAgentId": agent,
            "visibility": "private",
            "blockedByIssueIds": blockers,
        }))
        .await;

    assert_eq!(drain(&acme).await, []);
    let finishing = blockers
        .iter()
        .map(|blocker| bob.update(blocker, json!({ "status": "done" })));
    futures::future::join_all(finishing).await;
    let run = acme.next_run().await.unwrap();
    assert_eq!(run.variable("WAKE_REASON"), "issue_blockers_resolved");
    assert_eq!(run.variable("TASK_ID"), &task);

    ada.post("issues/ACM-3/tree-holds", json!({ "mode": "pause" }))
        .await
        .is(200);
    keep_up(&acme.app.service).await.unwrap();
    assert_eq!(ada.run(&run.id).await["errorCode"], "issue_held");

    ada.post("issues/ACM-3/tree-holds", json!({ "mode": "resume" }))
        .await
        .is(200);
    assert_eq!(drain(&acme).await, [for_user("issue_resumed", &ada)]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_decision_reaches_the_requester_and_the_assignee_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let scout = acme.worker("Scout").await;
    let requester = ada.agent_acting_for_me(&scout).await;
    let forge = acme.worker("Forge").await;
    let task = bob.task(json!({ "assigneeAgentId": forge })).await;
    drain(&acme).await;

    for (verb, outcome) in [
        ("approve", "approved"),
        ("reject", "rejected"),
        ("request-revision", "revision_requested"),
    ] {
        let approval = requester.request(json!({ "issueId": task })).await;
        acme.owner
            .post(
                &format!("approvals/{approval}/{verb}"),
                json!({ "decisionNote": "The note" }),
            )
            .await
            .is(200);
        let mut is_for_ada = Vec::new();
        while let Some(run) = acme.next_run().await {
            assert_eq!(run.variable("APPROVAL_ID"), approval);
            assert_eq!(run.variable("APPROVAL_STATUS"), outcome);
            assert_eq!(run.variable("LINKED_ISSUE_IDS"), task);
            assert!(run.run.briefing.prompt.contains("The note"));
            let record = ada.run(&run.id).await;
            is_for_ada.push(record["responsibleUserId"] == ada.id);
            run.succeed().await;
        }
        is_for_ada.sort_unstable();
        assert_eq!(is_for_ada, [false, true]);
    }

    let secret = ada.private_task().await;
    let hidden = ada.request(json!({ "issueIds": [task, secret] })).await;
    ada.post(&format!("approvals/{hidden}/approve"), json!({}))
        .await
        .is(200);
    assert_eq!(drain(&acme).await, []);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn two_agents_stop_waking_each_other_until_a_person_acts(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agents = [acme.worker("Ping").await, acme.worker("Pong").await];
    acme.owner
        .task(json!({ "assigneeAgentId": agents[0] }))
        .await;
    let mention_both = json!({ "body": format!("agent://{} agent://{}", agents[0], agents[1]) });
    let mut runs = 0;

    while let Some(run) = acme.next_run().await {
        run.client
            .post("issues/ACM-1/comments", mention_both.clone())
            .await
            .is(201);
        run.succeed().await;
        runs += 1;
    }
    assert_eq!(runs, 17);

    let comments = acme.owner.get("issues/ACM-1/comments").await.is(200);
    assert!(
        comments[0]["body"]
            .text()
            .contains("too many times in a row")
    );

    acme.owner
        .post("issues/ACM-1/comments", mention_both)
        .await
        .is(201);
    assert_eq!(drain(&acme).await.len(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_persons_act_leads_to_200_runs_at_most_however_they_fan_out(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let assigned = json!({ "assigneeAgentId": agent });
    acme.owner.task(assigned.clone()).await;
    let first = acme.next_run().await.unwrap();
    for _ in 0..200 {
        first.client.task(assigned.clone()).await;
    }
    first.succeed().await;

    assert_eq!(drain(&acme).await.len(), 199);
    let notice = &acme.owner.get("issues/ACM-201/comments").await.is(200)[0];
    assert!(notice["body"].text().contains("too many times in a row"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_timer_acts_for_whoever_last_changed_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let set = async |by: &Client, heartbeat: Value| {
        by.patch(
            "agents/scout",
            json!({ "runtimeConfig": { "heartbeat": heartbeat } }),
        )
        .await
        .is(200);
        keep_up(&acme.app.service).await.unwrap();
        keep_up(&acme.app.service).await.unwrap();
    };
    set(&ada, json!({ "enabled": true, "intervalSec": 3600 })).await;

    assert_eq!(drain(&acme).await, []);
    set(
        &acme.owner,
        json!({ "intervalSec": 0.000_001, "wakeOnDemand": false }),
    )
    .await;
    assert_eq!(
        drain(&acme).await,
        [for_user("heartbeat_timer", &acme.owner)]
    );
    assert_eq!(ada.wake(&agent, None).await["status"], "skipped");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_wake_by_hand_is_repeatable_and_respects_the_agents_limits(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    owner
        .patch(
            "agents/scout",
            json!({ "runtimeConfig": { "heartbeat": { "maxConcurrentRuns": 1 } } }),
        )
        .await
        .is(200);
    let peer = acme.agent("Peer", owner).await;

    peer.post("agents/scout/wakeup", json!({})).await.is(403);
    let first = owner
        .post("agents/scout/wakeup", json!({ "idempotencyKey": "k" }))
        .await
        .is(202);
    let run = acme.next_run().await.unwrap();
    let repeated = owner
        .post("agents/scout/wakeup", json!({ "idempotencyKey": "k" }))
        .await
        .is(202);
    assert_eq!(repeated["id"], first["id"]);

    let task = owner.task(json!({})).await;
    owner.wake(&agent, Some(&task)).await;
    assert!(acme.next_run().await.is_none());
    assert_eq!(
        owner.get("C/live-runs").await.is(200).each("status"),
        ["queued", "running"]
    );

    owner.post("agents/scout/pause", json!({})).await.is(200);
    owner
        .post("agents/scout/wakeup", json!({}))
        .await
        .fails(409, "paused");
    keep_up(&acme.app.service).await.unwrap();
    run.client
        .get("agents/me")
        .await
        .fails(401, "run has ended");
    assert!(acme.next_run().await.is_none());

    owner.post("agents/scout/resume", json!({})).await.is(200);
    let on_demand = for_user("on_demand", owner);
    let stopped_and_queued = [on_demand.clone(), on_demand];
    assert_eq!(drain(&acme).await, stopped_and_queued);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_blocker_that_is_deleted_or_cancelled_by_a_hold_wakes_too(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;

    for (method, route, body) in [
        ("DELETE", "", ""),
        ("POST", "/tree-holds", r#"{"mode": "cancel"}"#),
    ] {
        let blocker = owner.task(json!({})).await;
        owner
            .task(json!({ "assigneeAgentId": agent, "blockedByIssueIds": [blocker] }))
            .await;
        owner
            .send(method, &format!("issues/{blocker}{route}"), body)
            .await;
        assert_eq!(
            drain(&acme).await,
            [for_user("issue_blockers_resolved", owner)]
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_assignment_that_is_undone_in_the_queue_starts_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;

    for undoing in [
        json!({ "status": "cancelled" }),
        json!({ "assigneeAgentId": null }),
    ] {
        let task = owner.task(json!({ "assigneeAgentId": agent })).await;
        owner.update(&task, undoing).await.is(200);
        assert_eq!(drain(&acme).await, []);
        let runs = owner.get(&format!("issues/{task}/runs")).await.is(200);
        assert_eq!(runs.each("errorCode"), ["wake_obsolete"]);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_decision_wakes_an_agent_for_each_person_and_names_no_task_hidden_from_the_runs_readers(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    let assigned = json!({ "assigneeAgentId": agent });
    let adas = ada.task(assigned.clone()).await;
    let bobs = bob.task(assigned).await;
    let approval = acme
        .owner
        .request(json!({ "issueIds": [adas, bobs] }))
        .await;
    let secret = ada.private_task().await;
    let for_ada = ada.agent_acting_for_me(&agent).await;
    ada.share(&secret, &for_ada).await;
    ada.post(
        &format!("issues/{secret}/approvals"),
        json!({ "approvalId": approval }),
    )
    .await
    .is(201);
    drain(&acme).await;

    acme.owner
        .post(&format!("approvals/{approval}/approve"), json!({}))
        .await
        .is(200);
    assert!(!bob.get("C/heartbeat-runs").await.text.contains(&secret));

    let woken = drain(&acme).await;
    for user in [&ada, &bob] {
        let expected = for_user("approval_approved", user);
        assert!(woken.contains(&expected), "{woken:?}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn repeated_mentions_crowd_nobody_out_and_no_caller_claims_the_servers_reason(pool: PgPool) {
    let acme = Company::new(pool).await;
    let hire = async |name: &str| {
        acme.hire(json!({ "name": name, "adapterConfig": { "command": "true" } }))
            .await
    };
    let first = hire("First").await;
    let second = hire("Second").await;
    acme.owner.task(json!({})).await;
    let body = format!(
        "{}[@Second](agent://{second})",
        format!("[@First](agent://{first}) ").repeat(20)
    );
    acme.owner
        .post("issues/ACM-1/comments", json!({ "body": body }))
        .await
        .is(201);

    let runs = acme.owner.get("C/heartbeat-runs").await.is(200);
    assert_eq!(runs.items().len(), 2);

    let run = acme
        .owner
        .post(
            "agents/first/wakeup",
            json!({ "reason": "issue_blockers_resolved" }),
        )
        .await
        .is(202);
    assert_eq!(run["contextSnapshot"]["wakeReason"], "on_demand");
}
