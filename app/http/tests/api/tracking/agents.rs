//! The fields as agents, plugins and Paperclip's clients meet them.

use foldback_service::engine_prompt::engine_prompt;
use foldback_testkit::*;

use super::{goal, label};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn tools_set_find_and_clear_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.agent("Scout", &acme.owner).await;
    let bug = label(&acme.owner, "Bug").await;
    let growth = goal(&acme.owner, "Grow").await;
    acme.owner.task(json!({})).await;

    let task =
        json!({ "title": "x", "labelIds": [bug], "dueDate": "2020-01-31", "goalId": growth });
    scout.tool("create_issue", task).await;
    let filter = json!({ "labelId": [bug], "due": ["overdue"] });
    let found = scout.tool("list_issues", filter).await;
    assert_eq!(found["items"].each("dueDate"), ["2020-01-31"]);
    let task = &found["items"][0];
    assert_eq!(task["labels"], json!([{ "id": bug, "name": "Bug" }]));
    assert_eq!(task.get("labelIds"), None);

    let clear =
        json!({ "id": task["id"], "removeLabelIds": [bug], "dueDate": "none", "goalId": "none" });
    let cleared = scout.tool("update_issue", clear).await;
    for field in ["labels", "dueDate", "goalId"] {
        assert_eq!(cleared.get(field), None, "{field}");
    }
    assert_eq!(cleared["changes"]["labelIds"]["from"], json!([bug]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_is_told_of_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let labels = [label(owner, "Docs").await, label(owner, "Bug").await];
    let growth = goal(owner, "Grow").await;
    let task = json!({ "assigneeAgentId": scout, "labelIds": labels, "dueDate": "2030-01-31", "goalId": growth });
    owner.task(task).await;

    let running = acme.next_run().await.unwrap();

    let for_an_engine = engine_prompt(&running.run, None).await.unwrap().text;
    for prompt in [&running.run.briefing.prompt, &for_an_engine] {
        for fact in ["- Labels: Docs, Bug", "- Due: 2030-01-31", "- Goal: Grow"] {
            assert!(prompt.contains(fact), "{prompt}");
        }
    }
    let inbox = running.client.get("agents/me/inbox-lite").await.is(200);
    assert_eq!(inbox[0]["goalId"], growth);
    assert_eq!(inbox[0]["dueDate"], "2030-01-31");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugin_sets_them_and_finds_open_tasks_by_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let plugin = acme.plugin(&["issues.read", "issues.write"]).await;
    let bug = label(owner, "Bug").await;
    let hidden = json!({ "labelIds": [bug], "dueDate": "2020-01-31", "visibility": "private" });
    owner.task(hidden).await;

    let task = json!({ "title": "From outside", "labelIds": [bug] });
    let task = plugin.host("issues.create", task).await.is(200);
    let edit = json!({ "issueId": task["id"], "patch": { "dueDate": "2020-01-31" } });
    plugin.host("issues.update", edit).await.is(200);

    let filter = json!({ "labelId": bug, "due": "overdue" });
    let found = plugin.host("issues.list", filter).await.is(200);
    assert_eq!(found.each("title"), ["From outside"]);
    assert_eq!(found[0]["labels"].each("name"), ["Bug"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_cost_may_name_a_goal_but_a_write_that_would_drop_labels_is_refused(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.agent("Scout", &acme.owner).await;
    let growth = goal(&acme.owner, "Grow").await;

    let cost = json!({ "agentId": scout.id, "provider": "acme", "model": "large", "costCents": 1, "goalId": growth });
    scout.post("C/cost-events", cost).await.is(201);

    let project = json!({ "name": "Site", "labelIds": [] });
    let refused = acme.owner.post("C/projects", project).await;
    refused.fails(400, "labelIds: unknown field");
}
