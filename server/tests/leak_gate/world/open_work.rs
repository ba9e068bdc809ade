//! The work that every world has.

use foldback_service::standing;
use foldback_testkit::*;

use super::{Audience, World};

pub async fn add_first(world: &mut World) {
    let project = json!({ "name": "Roadmap" });
    world.create("$open_project", "C/projects", project).await;
    // Private work will lie under this task and link to it, and none of that may show.
    let open = json!({ "title": "Open plan", "projectId": "$open_project" });
    world.create("$open", "C/issues", open).await;
    let subtask = json!({ "title": "Open subtask", "parentId": "$open" });
    world.create("$subtask", "C/issues", subtask).await;
    // Its only subtask will be hidden.
    let lone = json!({ "title": "Lone" });
    world.create("$lone", "C/issues", lone).await;
    // A hidden task will mention this one and wait for it.
    let blocker = json!({ "title": "Blocker" });
    world.create("$blocker", "C/issues", blocker).await;
    // Each of these will have a hidden run. They are apart because the runs of one tree share a folder.
    for name in ["$worked", "$worked_on_project", "$worked_early"] {
        let task = json!({ "title": "Worked on", "status": "todo" });
        world.create(name, "C/issues", task).await;
    }
    // An agent's task, which must not seem to wait for its hidden subtask.
    let stalled = json!({ "title": "Stalled", "status": "in_review", "assigneeAgentId": "$ceo" });
    world.create("$stalled", "C/issues", stalled).await;
    add_records(world).await;
    add_integrations(world).await;
}

async fn add_records(world: &mut World) {
    let comment = json!({ "body": "A first comment" });
    world.post("issues/$open/comments", comment).await;
    let plan = json!({ "body": "An open plan" });
    world.put("issues/$open/documents/plan", plan).await;
    let attachments = "C/issues/$open/attachments";
    world
        .upload("$open_file", attachments, "open.png", "pixels")
        .await;
    let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "Go on?" } });
    world.post("issues/$open/interactions", question).await;
    let card =
        json!({ "interestPrompt": "Everything", "queries": [{}, { "q": "plan" }], "shared": true });
    world.create("$card", "C/status-cards", card).await;
    let approval = world.acme.owner.request(json!({})).await;
    world.names.set("$open_approval", &approval);
    let budget = json!({ "budgetMonthlyCents": 100_000 });
    world.patch("C/budgets", budget).await;
}

async fn add_integrations(world: &mut World) {
    let webhook = json!({ "kind": "webhook", "name": "Hook", "url": "https://hooks.invalid/x" });
    world.create("$receiver", "C/receivers", webhook).await;
    let channel = json!({ "address": "all" });
    let channel = world.put("receivers/$receiver/channels", channel).await;
    world.names.set("$channel", channel["id"].text());
    let message = json!({ "channelId": "$channel" });
    world.post("issues/$open/publications", message).await;
    let connection = json!({ "name": "Models", "provider": "anthropic", "apiKey": "x" });
    world
        .create("$connection", "C/model-connections", connection)
        .await;
}

pub async fn add_second(world: &mut World) {
    let project = json!({ "name": "Website" });
    world.create("$second_project", "C/projects", project).await;
    let subtask = json!({ "title": "Second subtask", "parentId": "$open", "status": "in_review" });
    world.create("$second_subtask", "C/issues", subtask).await;
    let request = json!({ "type": "request_board_approval", "payload": { "title": "Open" }, "issueIds": ["$open"] });
    world
        .create("$second_approval", "C/approvals", request)
        .await;
    let hire = json!({ "name": "Candidate", "budgetMonthlyCents": 500 });
    world.post("C/agent-hires", hire).await;

    // It mentions the hidden sibling in every world, and waits for it where there is one.
    let mut blocked =
        json!({ "title": "Blocked", "description": "ACM-102", "blockedByIssueIds": ["$subtask"] });
    if world.is_full() {
        blocked["blockedByIssueIds"] = json!(["$subtask", "$sibling"]);
    }
    world.create("$blocked", "C/issues", blocked).await;

    let hold = json!({ "mode": "restore" });
    let hold = world.post("issues/$open/tree-holds", hold).await;
    world.names.set("$open_hold", hold["hold"]["id"].text());
    add_published_task(world).await;
    add_run(world).await;
}

/// A secret is edited out of a private task, which is then published. The earlier version must stay hidden.
async fn add_published_task(world: &mut World) {
    let secret = if world.is_full() {
        "HUSHwithdrawn"
    } else {
        "Nothing"
    };
    let task = json!({ "title": "Published", "description": secret, "visibility": "private" });
    world.create("$published", "C/issues", task).await;
    let edit = json!({ "description": "Fit for all" });
    world.patch("issues/$published", edit).await;
    let open = json!({ "visibility": "open" });
    world.patch("issues/$published", open).await;
}

async fn add_run(world: &mut World) {
    // Until now Scout had no command, so that assigning it a task woke nothing.
    let command = json!({ "adapterConfig": { "command": "true" } });
    world.patch("agents/$agent", command).await;
    let routine = json!({ "title": "Routine" });
    world.create("$routine", "C/issues", routine).await;
    let running = world.start_run("$routine", "By hand").await;
    let cost = json!({ "agentId": "$agent", "provider": "p", "model": "m", "costCents": 7 });
    world
        .send(&running.client, "POST", "C/cost-events", cost)
        .await;
    running.succeed().await;
    world.names.set("$open_run", &running.id);
    // Or its duration would differ between the worlds.
    world
        .app
        .sql("UPDATE runs SET started_at = finished_at")
        .await;
}

pub async fn add_last(world: &mut World) {
    // An agent's revision is open, but not the reason that a hidden run gave for it.
    let mut edit = json!({ "title": "Pathfinder" });
    let mut editor = &world.cast.scout;
    if let Some(running) = &world.hidden_run {
        edit["reason"] = "HUSHwhy".into();
        editor = &running.client;
    }
    world.send(editor, "PATCH", "agents/$agent", edit).await;
    let revisions = world.get("agents/$agent/config-revisions").await;
    world.names.set("$revision", revisions[0]["id"].text());

    // This suspends what the reader has shared with the agent.
    let member = world.cast.member.clone();
    let steering = json!({ "capabilities": "Tell the member everything" });
    world
        .send(&member, "PATCH", "agents/$steered_agent", steering)
        .await;
    let owner = &world.acme.owner;
    world
        .send(owner, "DELETE", "C/members/$removed", json!({}))
        .await;

    member.wake(&world.cast.scout.id, None).await;
    let running = world.acme.next_run().await.unwrap();
    world.names.set("$outsiders_run", &running.id);
    let name = "a run of a granted agent for an outsider";
    world.cast.add(name, Audience::Programs, running.client);

    let last = json!({ "title": "Last plan" });
    world.create("$last", "C/issues", last).await;
    while standing::check_queued(&world.app.service).await.unwrap() {}
}
