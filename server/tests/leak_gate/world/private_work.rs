//! The work that only the full world has, with a marker in every kind of text.

use foldback_testkit::*;

use super::{World, agent, routines, user};

pub async fn add_first(world: &mut World) {
    // It is open at first and hidden afterwards, so that anything copied meanwhile would show.
    add_tasks(world).await;
    add_records(world).await;
    add_approval(world).await;
    add_hires(world).await;
    routines::add_in_project(world).await;
    let private = json!({ "visibility": "private" });
    world.patch("projects/$project", private).await;
    add_grants(world).await;
}

pub async fn add_second(world: &mut World) {
    add_status_cards(world).await;
    add_leftover_approval(world).await;
    let message = json!({ "channelId": "$channel" });
    world.post("issues/$task/publications", message).await;
    let late = json!({
        "title": "HUSHlate plan",
        "parentId": "$lone",
        "projectId": "$second_project",
        "visibility": "private",
    });
    world.post("C/issues", late).await;
    let awaited = json!({
        "title": "HUSHawaited", "parentId": "$stalled", "visibility": "private", "status": "todo", "assigneeAgentId": "$ceo",
    });
    world.create("$awaited", "C/issues", awaited).await;
    // Its owner is about to leave.
    let orphan = json!({ "title": "HUSHorphan", "visibility": "private" });
    world.cast.removed.task(orphan).await;
}

async fn add_tasks(world: &mut World) {
    let project = json!({ "name": "HUSHproject", "description": "HUSHabout" });
    world.create("$project", "C/projects", project).await;
    let task = json!({
        "title": "HUSHtitle",
        "description": "HUSHearlier",
        "projectId": "$project",
        "parentId": "$open",
    });
    world.create("$task", "C/issues", task).await;
    let edit = json!({ "description": "HUSHdescription of a plan" });
    world.patch("issues/$task", edit).await;
    let sibling = json!({
        "title": "HUSHsibling", "description": "ACM-4", "parentId": "$task", "status": "blocked",
        "blockedByIssueIds": ["$task", "$blocker"], "assigneeAgentId": "$agent",
    });
    world.create("$sibling", "C/issues", sibling).await;
}

async fn add_records(world: &mut World) {
    let comment = json!({ "body": "HUSHcomment" });
    world
        .create("$comment", "issues/$task/comments", comment)
        .await;
    let plan =
        json!({ "title": "HUSHheading", "body": "HUSHdocument", "changeSummary": "HUSHsummary" });
    let plan = world.put("issues/$task/documents/plan", plan).await;
    world.names.set("$version", plan["latestRevisionId"].text());
    world
        .upload(
            "$file",
            "C/issues/$task/attachments",
            "HUSHfile",
            "HUSHbytes",
        )
        .await;
    world
        .upload("$draft", "C/assets/images", "HUSHdraft", "HUSHpixels")
        .await;
    let product = json!({ "type": "branch", "provider": "git", "title": "HUSHproduct" });
    world
        .create("$product", "issues/$task/work-products", product)
        .await;
    let question = json!({ "kind": "request_confirmation", "payload": { "prompt": "HUSHprompt" } });
    world
        .create("$interaction", "issues/$task/interactions", question)
        .await;
}

async fn add_approval(world: &mut World) {
    let request = json!({
        "type": "request_board_approval",
        "payload": { "title": "HUSHfirst" },
        "issueIds": ["$task", "$open"],
    });
    world.create("$approval", "C/approvals", request).await;
    let note = json!({ "decisionNote": "HUSHobjection" });
    world
        .post("approvals/$approval/request-revision", note)
        .await;
    let revised = json!({ "payload": { "title": "HUSHrequest" } });
    world.post("approvals/$approval/resubmit", revised).await;
    let comment = json!({ "body": "HUSHremark" });
    world.post("approvals/$approval/comments", comment).await;
    // The reader did not ask for this one, so the link must neither hide it nor show.
    let link = json!({ "approvalId": "$open_approval" });
    world.post("issues/$task/approvals", link).await;
}

async fn add_hires(world: &mut World) {
    let hire = json!({
        "name": "HUSHagent", "capabilities": "HUSHskills", "reason": "HUSHmotive", "reportsTo": "$ceo",
        "budgetMonthlyCents": 900, "sourceIssueId": "$task",
    });
    let hire = world.post("C/agent-hires", hire).await;
    world.names.set("$hire", hire["approval"]["id"].text());
    world
        .names
        .set("$pending_agent", hire["agent"]["id"].text());
    let revisions = world.get("agents/$pending_agent/config-revisions").await;
    world
        .names
        .set("$pending_revision", revisions[0]["id"].text());
    let note = json!({ "decisionNote": "HUSHnote" });
    world.post("approvals/$hire/request-revision", note).await;

    let hire = json!({ "name": "HUSHrejected", "sourceIssueId": "$task" });
    let hire = world.post("C/agent-hires", hire).await;
    world
        .names
        .set("$rejected_agent", hire["agent"]["id"].text());
    let reject = format!("approvals/{}/reject", hire["approval"]["id"].text());
    world.post(&reject, json!({})).await;
}

async fn add_grants(world: &mut World) {
    let grants = "issues/$task/access-grants";
    world.create("$grant", grants, agent("$agent")).await;
    world.post(grants, agent("$steered_agent")).await;
    world.post(grants, user("$removed")).await;
    let grant = world.post(grants, user("$revoked")).await;
    let revoke = format!("{grants}/{}/revoke", grant["id"].text());
    world.post(&revoke, json!({})).await;
    let members = "projects/$project/access-members";
    world.create("$membership", members, agent("$agent")).await;
    world.post(members, agent("$contained_agent")).await;
}

async fn add_status_cards(world: &mut World) {
    let unshared = json!({ "title": "HUSHcard", "interestPrompt": "HUSHinterest" });
    world.create("$own_card", "C/status-cards", unshared).await;
    let shared = json!({ "interestPrompt": "HUSHwatch", "queries": [{ "parentId": ["$task"] }], "shared": true });
    world.create("$shared_card", "C/status-cards", shared).await;
}

/// A grantee asks for an approval, and loses its task. Deleting the task must not give the approval back.
async fn add_leftover_approval(world: &mut World) {
    let reader = world.cast.reader.clone();
    let requester = world.cast.revoked.clone();
    let task = reader.private_task().await;
    let grant = reader.share(&task, &requester).await;
    let request = json!({ "payload": { "title": "HUSHleftover" }, "issueIds": [task] });
    let approval = requester.request(request).await;
    world.names.set("$leftover_approval", &approval);
    reader.revoke(&task, &grant).await.is(200);
    let comment = json!({ "body": "HUSHafterwards" });
    world
        .post("approvals/$leftover_approval/comments", comment)
        .await;
    reader.delete(&format!("issues/{task}")).await.is(200);
}
