use std::fs;
use std::path::Path;

use foldback_testkit::git::{ENCODED_LOGIN, GitRemote, TOKEN};
use foldback_testkit::{Json, Value, json};

use crate::local_agent::{LocalAgent, write_program};
use crate::server::{Server, eventually, foldback};
use crate::{assert_refused, owner, printed};

const COMMITTING: &str = "#!/bin/sh
    set -e
    date +%N > work
    git add work
    git commit --quiet --message Work";

#[track_caller]
fn send(server: &Server, key: &str, method: &str, path: &str, body: &Value) -> Value {
    let (status, reply) = server.call(method, path, key, &body.to_string());
    assert!(status < 300, "{path}: {reply}");
    reply
}

/// Returns the project's id, and the path of its repository.
fn add_project(server: &Server, key: &str, tasks: &str) -> (Value, String) {
    let projects = tasks.replace("issues", "projects");
    let project = send(server, key, "POST", &projects, &json!({ "name": "App" }));
    let path = format!("/api/projects/{}/repository", project["id"].text());
    (project["id"].clone(), path)
}

/// Has the agent commit in a new task, and returns the branch.
fn branch_of_new_task(agent: &LocalAgent, project: &Value, visibility: &str) -> Value {
    let task = json!({
        "title": "Work",
        "projectId": project,
        "visibility": visibility,
        "assigneeAgentId": agent.get("agents/local")["id"],
    });
    let task = send(&agent.server, &agent.key, "POST", &agent.tasks, &task);
    let task = format!("issues/{}", task["id"].text());
    let runs = agent.get(&format!("{task}/runs"));
    let run = agent.ended(&format!("heartbeat-runs/{}", runs[0]["runId"].text()));
    assert_eq!(run["status"], "succeeded", "{run}");
    agent.get(&format!("{task}/branches"))[0].clone()
}

fn holds_token(folder: &Path) -> bool {
    folder.read_dir().unwrap().any(|entry| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            return holds_token(&path);
        }
        let bytes = fs::read(path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        text.contains(TOKEN) || text.contains(ENCODED_LOGIN)
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn open_work_is_pushed_by_itself_and_private_work_by_a_click_even_after_a_restore() {
    let remote = GitRemote::new().await;
    let root = tempfile::tempdir().unwrap();
    let [data, saved, restored, script] =
        ["data", "saved", "restored", "agent.sh"].map(|name| root.path().join(name));
    write_program(&script, COMMITTING);
    let mut command = foldback(&data);
    command.env("FOLDBACK_ALLOW_ORIGIN", &remote.origin);
    let agent = LocalAgent::serve(&mut command, &data, script.to_str().unwrap());
    let (project, path) = add_project(&agent.server, &agent.key, &agent.tasks);
    send(&agent.server, &agent.key, "PUT", &path, &remote.by_http());

    let private = branch_of_new_task(&agent, &project, "private");
    let open = branch_of_new_task(&agent, &project, "open");
    let is_pushed = |branch: &Value| {
        remote.head_of(branch["name"].text()).as_deref() == Some(branch["head"].text())
    };
    eventually("pushed", || is_pushed(&open));
    assert_eq!(remote.branches(), [open["name"].text(), "main"]);
    for name in ["mirrors", "branches", "workspaces"] {
        assert!(!holds_token(&data.join(name)), "{name}");
    }

    printed(foldback(&data).arg("backup").arg(&saved));
    assert!(!saved.join("mirrors").exists());
    printed(foldback(&restored).arg("restore").arg(&saved));
    let server =
        Server::start(foldback(&restored).args(["serve", "--allow-origin", &remote.origin]));
    let push = format!("/api/execution-workspaces/{}/push", private["id"].text());
    send(
        &server,
        &agent.key,
        "POST",
        &push,
        &json!({ "commit": private["head"] }),
    );
    eventually("pushed from the restored store", || is_pushed(&private));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_listed_folder_is_hidden_from_agents_even_inside_a_mount() {
    let remote = GitRemote::new().await;
    let root = tempfile::tempdir().unwrap();
    let [data, shown, script] = ["data", "shown", "agent.sh"].map(|name| root.path().join(name));
    let listed = shown.join("git");
    let repository = listed.join("app.git");
    remote.git(&["clone", "--bare", ".", repository.to_str().unwrap()]);
    fs::write(shown.join("notes"), "").unwrap();
    write_program(
        &script,
        &format!("#!/bin/sh\ncd '{}' && find . | sort", shown.display()),
    );

    let mut command = foldback(&data);
    command
        .env("FOLDBACK_ALLOW_REPOSITORY", &listed)
        .env("FOLDBACK_AGENT_MOUNT", &shown);
    let agent = LocalAgent::serve(&mut command, &data, script.to_str().unwrap());
    let (_, path) = add_project(&agent.server, &agent.key, &agent.tasks);
    send(
        &agent.server,
        &agent.key,
        "PUT",
        &path,
        &json!({ "url": repository }),
    );
    assert_eq!(agent.output().trim(), ".\n./git\n./notes");

    for (folder, cause) in [
        (data.join("workspaces"), "in the data folder"),
        (shown.join("typo"), "--allow-repository"),
    ] {
        let serving = foldback(&data)
            .args(["serve", "--allow-repository"])
            .arg(folder)
            .output();
        assert_refused(&serving.unwrap(), cause);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_git_that_is_too_old_is_named() {
    let remote = GitRemote::new().await;
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let programs = root.path().join("bin");
    write_program(&programs.join("git"), "#!/bin/sh\necho git version 2.34.1");
    let mut command = foldback(&data);
    command.env(
        "PATH",
        format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
    );
    let server = Server::start(command.args(["serve", "--allow-origin", &remote.origin]));
    let (key, tasks) = owner(&data);
    let (_, path) = add_project(&server, &key, &tasks);

    let (status, reply) = server.call("PUT", &path, &key, &remote.by_http().to_string());

    assert_eq!(status, 503);
    assert!(
        reply["error"].text().contains("Git 2.37 or later"),
        "{reply}"
    );
}
