//! No reply grows with a company's work. What is cut says so, and can be paged.

use foldback_testkit::*;

/// Adds the open tasks ACM-1001 and so on, as subtasks of `parent`.
async fn add_subtasks(acme: &Company, parent: &str, count: usize) {
    let sql = format!(
        "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, parent_id, scopes,
             responsible_user_id, created_by_user_id)
         SELECT gen_random_uuid(), company_id, n, 'ACM-' || n, 'Sample', 'backlog', 'medium', id, '{{}}',
             responsible_user_id, created_by_user_id
         FROM issues, generate_series(1001, 1000 + {count}) n WHERE id = '{parent}'"
    );
    acme.app.sql(&sql).await;
}

/// The items of every page.
async fn all_pages(reader: &Client, first: &str) -> Vec<Value> {
    let mut items = Vec::new();
    let mut next = Some(first.to_owned());
    while let Some(path) = next {
        let reply = reader.get(&path).await;
        items.extend(reply.is(200).as_array().unwrap().clone());
        next = reply.next();
    }
    items
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_comes_with_its_first_hundred_related_tasks_of_each_kind(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let hub = owner.task(json!({})).await;
    let secret =
        json!({ "visibility": "private", "description": "ACM-1", "blockedByIssueIds": [hub] });
    owner.task(secret).await;

    for _ in 0..100 {
        owner
            .task(json!({ "description": "ACM-1", "blockedByIssueIds": [hub] }))
            .await;
    }
    let others = Vec::from_iter((2..=102).map(|number| format!("ACM-{number}")));
    owner
        .update(&hub, json!({ "description": others.join(" ") }))
        .await
        .is(200);

    let task = ada.get("issues/ACM-1/heartbeat-context").await.is(200)["issue"].take();
    assert_eq!(
        task["truncatedRelations"],
        json!(["blocks", "inbound", "outbound"])
    );
    assert_eq!(task["blocks"].each("identifier"), others[..100]);
    assert_eq!(length(&task["relatedWork"]["inbound"]), 100);
    assert_eq!(length(&task["relatedWork"]["outbound"]), 100);

    for kind in ["blocks", "inbound", "outbound"] {
        let path = format!("issues/ACM-1/related?kind={kind}&limit=40");
        let related = all_pages(&ada, &path).await;
        let identifiers =
            Vec::from_iter(related.iter().map(|row| row["issue"]["identifier"].text()));
        assert_eq!(identifiers, others);
        assert_eq!(related[0]["issue"]["locked"], true);
    }
    let last = ada
        .get("issues/ACM-1/related?kind=inbound&offset=100")
        .await
        .is(200);
    assert_eq!(last[0]["issue"]["identifier"], "ACM-102");
    assert_eq!(last[0]["mentionCount"], 1);

    // A plugin is not shown the hidden task, so it does not count towards the hundred.
    let plugin = acme.plugin(&["issues.read"]).await;
    let task = plugin
        .host("issues.get", json!({ "issueId": hub }))
        .await
        .is(200);
    assert_eq!(task["blocks"].each("identifier"), others[1..]);
    assert_eq!(task["truncatedRelations"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn replies_about_a_large_tree_name_a_thousand_tasks_and_count_them_all(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let root = owner.task(json!({})).await;
    assert_eq!(
        owner.get("issues/ACM-1/sections").await.is(200)["cost"]["issueCount"],
        1
    );

    add_subtasks(&acme, &root, 1001).await;

    let page = owner.get("issues/ACM-1/sections").await.is(200);
    assert_eq!(
        page["subtasks"].each("identifier")[..2],
        ["ACM-1001", "ACM-1002"]
    );
    assert_eq!(page["subtasks"].items().len(), 50);
    assert_eq!(page["hasMoreSubtasks"], true);
    assert_eq!(page["cost"], Value::Null);
    assert_eq!(
        owner.get("issues/ACM-1/cost-summary").await.is(200)["issueCount"],
        1002
    );

    let pause = json!({ "mode": "pause" });
    let preview = owner
        .post("issues/ACM-1/tree-control/preview", pause.clone())
        .await
        .is(200);
    let created = owner.post("issues/ACM-1/tree-holds", pause).await.is(200);
    assert_eq!(created["preview"], preview);
    assert_eq!(length(&preview["issues"]), 1000);
    assert_eq!(preview["truncated"], true);
    assert_eq!(preview["totals"]["affectedIssues"], 1002);
    assert_eq!(length(&created["hold"]["members"]), 1000);
    assert_eq!(created["hold"]["membersTruncated"], true);

    let last = owner
        .get("issues/ACM-2001/tree-control/state")
        .await
        .is(200);
    assert_eq!(last["activePauseHold"]["rootIssueId"], root);

    // A release frees every member, and not only those that the reply has room to name.
    let hold_id = created["hold"]["id"].as_str().unwrap();
    let release = format!("issues/ACM-1/tree-holds/{hold_id}/release");
    owner.post(&release, json!({})).await.is(200);
    let state = owner.get("issues/ACM-2001/tree-control/state").await;
    assert_eq!(state.is(200)["activePauseHold"], Value::Null);

    let wait_for_root = format!(
        "INSERT INTO issue_blockers (company_id, issue_id, blocker_id) SELECT company_id, id, parent_id FROM issues WHERE parent_id = '{root}'"
    );
    acme.app.sql(&wait_for_root).await;
    let plugin = acme.plugin(&["issues.read"]).await;
    let edges = plugin
        .host("issues.getRelations", json!({ "issueId": root }))
        .await
        .is(200);
    assert_eq!(length(&edges["blocks"]), 1000);
    assert_eq!(edges["blocksTruncated"], true);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn holds_with_their_members_come_ten_to_a_page(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    for _ in 0..11 {
        acme.owner
            .post("issues/ACM-1/tree-holds", json!({ "mode": "pause" }))
            .await
            .is(200);
    }

    let path = "issues/ACM-1/tree-holds?includeMembers=true";
    assert_eq!(length(&acme.owner.get(path).await.is(200)), 10);
    assert_eq!(all_pages(&acme.owner, path).await.len(), 11);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_tasks_that_a_run_needs_are_paged(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    let root = acme
        .owner
        .task(json!({ "visibility": "private", "assigneeAgentId": agent }))
        .await;

    for _ in 0..2 {
        acme.owner.task(json!({ "parentId": root })).await;
    }
    let run = acme.next_run().await.unwrap();
    run.client.get("C/issues").await.is(200);
    let path = format!("heartbeat-runs/{}/issues?limit=2", run.id);
    assert_eq!(length(&acme.owner.get(&path).await.is(200)), 2);

    let tasks = Value::from(all_pages(&acme.owner, &path).await);
    assert_eq!(tasks.each("identifier"), ["ACM-1", "ACM-2", "ACM-3"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_of_large_projects_or_linked_tasks_ends_early(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let root = owner.task(json!({})).await;
    add_subtasks(&acme, &root, 30).await;

    let linked = Vec::from_iter((1001..=1030).map(|number| format!("ACM-{number}")));
    let approval = owner.request(json!({ "issueIds": linked })).await;
    for number in 0..30 {
        owner.project(&format!("Project {number}"), "open").await;
    }

    let enlarge = "UPDATE issues SET description = repeat('文', 200000); UPDATE projects SET description = repeat('文', 200000)";
    acme.app.sql(enlarge).await;
    for path in ["C/projects".into(), format!("approvals/{approval}/issues")] {
        let first = owner.get(&path).await;
        let rest = owner.get(&first.next().unwrap()).await;
        assert_eq!(length(&first.is(200)) + length(&rest.is(200)), 30);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_an_agents_latest_failure_waits_and_the_badge_stops_at_a_hundred(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let root = owner.task(json!({})).await;
    add_subtasks(&acme, &root, 120).await;
    // Three failures on each subtask, and 300 without a task. Then one subtask gets a run that succeeds.
    let failures = format!(
        "INSERT INTO runs (company_id, agent_id, responsible_user_id, invocation_source, wake_reason, issue_id, context,
             chain_id, chain_depth, adapter_type, status, finished_at, created_at)
         SELECT '{}', '{agent}', '{}', 'timer', 'sample', task, '{{}}', gen_random_uuid(), 0, 'process', status::run_status,
             now(), now() - age * interval '1 second'
         FROM (
             SELECT id, age, 'failed' FROM issues, generate_series(1, 3) age WHERE parent_id IS NOT NULL
             UNION ALL SELECT NULL, age, 'failed' FROM generate_series(1, 300) age
             UNION ALL SELECT id, 0, 'succeeded' FROM issues WHERE identifier = 'ACM-1001'
         ) sample (task, age, status)",
        acme.id, owner.id,
    );
    acme.app.sql(&failures).await;

    let attention = owner.get("C/attention?limit=1").await.is(200);
    assert_eq!(
        attention["countsBySourceKind"],
        json!({ "failed_run": 120 })
    );
    assert_eq!(owner.get("shell").await.is(200)["counts"]["inbox"], 100);
}
