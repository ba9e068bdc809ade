use std::fs;

use foldback_testkit::{Json, MIGRATIONS, PgPool, SECRET_KEY, Socket, json};
use nix::sys::signal::Signal;

use crate::server::{Server, eventually, foldback};
use crate::{enrol, url_of};

const RUNS: usize = 20;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn two_servers_share_a_database(pool: PgPool) {
    let root = tempfile::tempdir().unwrap();
    let database = url_of(&pool);
    let starts = root.path().join("starts");
    let node = |name: &str| {
        let mut command = foldback(&root.path().join(name));
        command
            .env("DATABASE_URL", &database)
            .env("FOLDBACK_SECRET_KEY", SECRET_KEY);
        let note = format!(
            "note = sh -c 'echo $PAPERCLIP_RUN_ID {name} >> {}; sleep 0.2'",
            starts.display()
        );
        command
            .env("FOLDBACK_AGENT_COMMAND", note)
            // So that the agents can write to one file.
            .env("FOLDBACK_NO_SANDBOX", "true")
            .env("FOLDBACK_MAX_RUNS", "1");
        command
    };

    let mut a = Server::start(node("a").arg("serve"));
    let b = Server::start(node("b").arg("serve"));
    let [key, _, tasks] = enrol(root.path(), &database, "ada", "owner");
    let [guest_key, guest, _] = enrol(root.path(), &database, "bo", "member");
    let create = |server: &Server, fields: serde_json::Value| {
        let (_, task) = server.call("POST", &tasks, &key, &fields.to_string());
        task["id"].text().to_owned()
    };

    // A grant on one holds on the other.
    let secret = create(&a, json!({ "title": "Secret", "visibility": "private" }));
    let subject = json!({ "subjectType": "user", "subjectId": guest }).to_string();
    let (_, grant) = a.call("POST", "/api/issues/ACM-1/access-grants", &key, &subject);
    assert_eq!(b.call("GET", "/api/issues/ACM-1", &guest_key, "").0, 200);
    // Losing an unread notification would send a frame of its own.
    b.call("POST", "/api/issues/ACM-1/read", &guest_key, "{}");

    // A revocation on one holds on the other's next request, and on its open socket.
    let events = format!(
        "ws://{}{}?token={guest_key}",
        b.address,
        tasks.replace("issues", "events/ws")
    );
    let mut socket = Socket::open(&events).await;
    let comments = "/api/issues/ACM-1/comments";
    socket.watch(&[&secret]).await;
    a.call("POST", comments, &key, r#"{"body": "Before"}"#);
    socket.frames_before(&secret).await;

    let revoke = format!(
        "/api/issues/ACM-1/access-grants/{}/revoke",
        grant["id"].text()
    );
    a.call("POST", &revoke, &key, "{}");
    assert_eq!(b.call("GET", "/api/issues/ACM-1", &guest_key, "").0, 404);
    while socket.frame().await.unwrap()["type"] != "access.lost" {}
    a.call("POST", comments, &key, r#"{"body": "After"}"#);
    let open = create(&a, json!({ "title": "Open" }));
    let frames = socket.frames_before(&open).await;
    assert!(frames.is_empty(), "{frames:?}");

    // Both take runs and each starts once, although one of the two is killed half-way.
    let agent = a.hire(
        &tasks,
        &key,
        r#"{"name": "Worker", "adapterConfig": {"command": "note"}}"#,
    );
    let assigned = Vec::from_iter(
        (0..RUNS).map(|_| create(&a, json!({ "title": "Work", "assigneeAgentId": agent }))),
    );
    let started = || fs::read_to_string(&starts).unwrap_or_default();
    eventually("ran on both", || {
        started().contains(" a\n") && started().contains(" b\n")
    });

    a.signal(Signal::SIGKILL);
    a.wait();
    let runs = || {
        b.call("GET", &tasks.replace("issues", "heartbeat-runs"), &key, "")
            .1
    };
    eventually("ended every run", || {
        runs()
            .items()
            .iter()
            .all(|run| !run["finishedAt"].is_null())
    });

    let runs = runs();
    let interrupted = runs
        .items()
        .iter()
        .filter(|run| run["status"] == "interrupted")
        .count();
    assert!(interrupted <= 1, "{runs}");
    for task in &assigned {
        assert!(runs.each("issueId").contains(&task.as_str()), "{runs}");
    }
    for run in runs.items() {
        let starts = started().matches(run["id"].text()).count();
        if run["status"] == "interrupted" {
            assert!(starts <= 1, "{run}");
        } else {
            assert_eq!(starts, 1, "{run}");
            assert_eq!(run["status"], "succeeded", "{run}");
        }
    }
}
