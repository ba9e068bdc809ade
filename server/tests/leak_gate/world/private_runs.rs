//! One run for each way in which a run comes to be hidden, with a marker in each kind of record.

use foldback_model::runs::{LogStream, MAX_RETRIES, RunErrorCode, RunEventKind, RunStatus};
use foldback_service::runs::Ending;
use foldback_testkit::*;

use super::World;

pub async fn add(world: &mut World) {
    add_run_on_private_task(world).await;
    add_conversation(world).await;
    add_run_that_read_private_project(world).await;
    add_run_that_read_task_before_it_was_hidden(world).await;
    add_run_that_read_private_task(world).await;
}

async fn start(world: &mut World, name: &'static str, task: &str) -> Running {
    let running = world.start_run(task, "HUSHwake").await;
    let line = running.run.log(1, LogStream::Stdout, "HUSHlog".into());
    line.await.unwrap();
    let step = json!({ "kind": "message", "text": "HUSHstep" }).to_string();
    running.run.log(2, LogStream::Timeline, step).await.unwrap();
    let event = running
        .run
        .note(RunEventKind::Warning, "HUSHevent", json!({}));
    event.await.unwrap();
    world.names.set(name, &running.id);
    running
}

async fn add_run_on_private_task(world: &mut World) {
    let running = start(world, "$run", "$task").await;
    let cost =
        json!({ "agentId": "$agent", "provider": "p", "model": "HUSHmodel", "costCents": 4242 });
    world
        .send(&running.client, "POST", "C/cost-events", cost)
        .await;
    // It is the last try, so no retry comes due while the world is being built.
    let last_try = format!(
        "UPDATE runs SET attempt = {MAX_RETRIES} WHERE id = '{}'",
        running.id
    );
    world.app.sql(&last_try).await;
    let ending = Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, "HUSHerror");
    running
        .run
        .finish(ending, "HUSHresponse", "")
        .await
        .unwrap();

    let run = world.get("heartbeat-runs/$run").await;
    let response = run["responsePath"].text().split('/').nth(3).unwrap();
    world.names.set("$response", response);
}

async fn add_conversation(world: &mut World) {
    let question = json!({ "agentId": "$agent", "body": "HUSHasked" });
    world
        .create("$conversation", "C/conversations", question)
        .await;
    let running = world.acme.next_run().await.unwrap();
    let answer = json!({ "body": "HUSHanswer" });
    world
        .send(
            &running.client,
            "POST",
            "issues/$conversation/comments",
            answer,
        )
        .await;
    running.succeed().await;
}

async fn add_run_that_read_private_project(world: &mut World) {
    let running = start(world, "$project_reader_run", "$worked_on_project").await;
    world
        .send(&running.client, "GET", "C/projects", json!({}))
        .await;
    running.succeed().await;
}

async fn add_run_that_read_task_before_it_was_hidden(world: &mut World) {
    let reader = world.cast.reader.clone();
    let task = reader.task(json!({ "title": "HUSHturned" })).await;
    let running = start(world, "$early_reader_run", "$worked_early").await;
    running.client.issue(&task).await;
    running.succeed().await;
    let private = json!({ "visibility": "private" });
    reader.update(&task, private).await.is(200);
}

/// It is left running.
async fn add_run_that_read_private_task(world: &mut World) {
    let running = start(world, "$task_reader_run", "$worked").await;
    world
        .send(&running.client, "GET", "issues/$task", json!({}))
        .await;
    // What it makes from now on is as private as it is.
    let task = json!({ "title": "HUSHderived" });
    world.send(&running.client, "POST", "C/issues", task).await;
    let request = json!({ "type": "request_board_approval", "payload": { "title": "HUSHasked" } });
    world
        .send(&running.client, "POST", "C/approvals", request)
        .await;
    let folder = running.run.workspace.as_ref().unwrap();
    std::fs::create_dir(folder.join("out")).unwrap();
    std::fs::write(folder.join("out/result.txt"), "HUSHbytes").unwrap();
    std::fs::write(folder.join("HUSHfile"), "").unwrap();
    world.hidden_run = Some(running);

    let operations = world
        .get("heartbeat-runs/$task_reader_run/workspace-operations")
        .await;
    let workspace = operations[0]["executionWorkspaceId"].text();
    world.names.set("$operation", operations[0]["id"].text());
    world.names.set("$workspace", workspace);
    let rename = json!({ "name": "HUSHfolder" });
    world.patch("execution-workspaces/$workspace", rename).await;
}
