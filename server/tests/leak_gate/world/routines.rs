//! Routines that are private in each way, and open ones that lead to private work.

use foldback_testkit::*;

use super::World;

/// Two open routines, each of which has made a task. One of the routines and the other's task will be hidden.
pub async fn add_open(world: &mut World) {
    let pairs = [("$open_routine", "$turned"), ("$own_routine", "$fired")];
    for (routine, task) in pairs {
        let schedule = json!({ "cronExpression": "0 9 * * 1" });
        let fields = json!({ "title": "Weekly check", "schedule": schedule });
        world.create(routine, "C/routines", fields).await;
        let firing = world
            .post(&format!("routines/{routine}/run"), json!({}))
            .await;
        world.names.set(task, firing["linkedIssueId"].text());
    }
}

/// What the full world hides, a twin deletes for good.
pub async fn delete_what_would_be_hidden(world: &mut World) {
    for path in ["issues/$turned", "bin/$turned", "routines/$own_routine"] {
        let reader = &world.cast.reader;
        world.send(reader, "DELETE", path, json!({})).await;
    }
}

/// It is made while its project is still open.
pub async fn add_in_project(world: &mut World) {
    let routine = json!({ "title": "HUSHrecurring", "projectId": "$project" });
    world
        .create("$project_routine", "C/routines", routine)
        .await;
}

pub async fn add_hidden(world: &mut World) {
    let task = json!({ "title": "HUSHfired", "visibility": "private" });
    world.patch("issues/$turned", task).await;

    let routine = json!({
        "title": "HUSHroutine", "description": "HUSHtemplate", "visibility": "private", "assigneeAgentId": "$agent",
    });
    world.patch("routines/$own_routine", routine).await;
    let webhook = json!({ "kind": "webhook", "label": "HUSHhook" });
    let webhook = world.post("routines/$own_routine/triggers", webhook).await;
    world.names.set("$trigger", webhook["trigger"]["id"].text());
    world
        .names
        .set("$hook", webhook["trigger"]["publicId"].text());

    let routine = json!({ "title": "HUSHnested", "parentIssueId": "$task" });
    world.create("$nested_routine", "C/routines", routine).await;
    let firing = json!({ "payload": { "note": "HUSHpayload" } });
    world.post("routines/$nested_routine/run", firing).await;
}
