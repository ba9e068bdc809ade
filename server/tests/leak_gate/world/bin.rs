//! What is in the bin: an open task with a hidden subtask, and a hidden task, document and file.

use foldback_testkit::*;

use super::World;

pub async fn add_open(world: &mut World) {
    let task = json!({ "title": "Discarded" });
    world.create("$open_binned", "C/issues", task).await;
}

pub async fn add_hidden(world: &mut World) {
    let subtask =
        json!({ "title": "HUSHunder", "parentId": "$open_binned", "visibility": "private" });
    world.post("C/issues", subtask).await;
    let task =
        json!({ "title": "HUSHbinned", "parentId": "$task", "blockedByIssueIds": ["$blocker"] });
    world.create("$binned_task", "C/issues", task).await;
    delete(world, "issues/$binned_task").await;

    let path = "issues/$sibling/documents/scrap";
    let document = json!({ "title": "HUSHscrap", "body": "HUSHscribble" });
    let document = world.put(path, document).await;
    world.names.set("$binned_document", document["id"].text());
    delete(world, path).await;

    let path = "C/issues/$sibling/attachments";
    world
        .upload("$binned_file", path, "HUSHjunk", "HUSHrubbish")
        .await;
    delete(world, "attachments/$binned_file").await;
}

pub async fn delete_open(world: &World) {
    delete(world, "issues/$open_binned?includeSubtasks=true").await;
}

async fn delete(world: &World, path: &str) {
    let reader = &world.cast.reader;
    world.send(reader, "DELETE", path, json!({})).await;
}
