//! A contained run's network and memory. What it may read and write through the API is tested with the API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use foldback_service::runs::sweep_homes;
use tokio::net::TcpListener;

use super::engine::*;
use super::*;

/// A web server on loopback that counts its visits.
struct Outside {
    address: String,
    visits: Arc<AtomicUsize>,
}

impl Outside {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let visits = Arc::new(AtomicUsize::new(0));
        let counter = visits.clone();
        let routes = Router::new().fallback(async move || {
            counter.fetch_add(1, Ordering::SeqCst);
            "welcome"
        });
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { address, visits }
    }

    /// Steps that try it directly, as a request to the proxy, and through the proxy's tunnel.
    fn attempts(&self) -> [String; 3] {
        let url = format!("http://{}/", self.address);
        [
            "--noproxy '*'",
            "--noproxy ''",
            "--noproxy '' --proxytunnel",
        ]
        .map(|options| format!("shell curl --silent {options} {url}"))
    }

    fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

/// Which of the three attempts got through, and the hosts that the run shows as refused.
async fn try_to_reach(
    bench: &Bench,
    agent: &str,
    visibility: &str,
    outside: &Outside,
) -> (Vec<bool>, Vec<Value>) {
    let owner = &bench.acme.owner;
    let attempts = outside.attempts();
    let mut script = Vec::from_iter(attempts.iter().map(String::as_str));
    script.push("report");
    let task = bench.assign(agent, visibility, &script).await;
    let run = latest_outcome(owner, &task).await;
    let results = report(&run)["results"].take();
    let reached = results
        .as_array()
        .unwrap()
        .iter()
        .map(|text| text == "welcome");

    let events = owner
        .get(&format!("heartbeat-runs/{}/events", run["id"].text()))
        .await
        .is(200);
    let events = events.as_array().unwrap().iter();
    let refusals = events.filter(|event| event["eventType"] == "network.refused");
    (
        reached.collect(),
        refusals
            .map(|event| event["payload"]["host"].clone())
            .collect(),
    )
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_proxy_reaches_only_what_the_operator_listed_for_that_kind_of_work(pool: PgPool) {
    let unlisted = Outside::start().await;
    let for_open_work = Outside::start().await;
    let for_private_work = Outside::start().await;
    let bench = Bench::with_stand_in(pool, |policy| {
        policy
            .origins
            .insert(format!("http://{}", for_open_work.address));
        policy
            .private_work_hosts
            .insert(for_private_work.address.clone());
    })
    .await;
    let agent = bench.engine(json!({})).await;

    for (visibility, outside) in [
        ("open", &unlisted),
        ("private", &unlisted),
        ("private", &for_open_work),
    ] {
        let (reached, refused) = try_to_reach(&bench, &agent, visibility, outside).await;
        assert_eq!(reached, [false; 3], "{visibility}");
        assert_eq!(refused, [json!(outside.address)], "{visibility}");
        assert_eq!(outside.visits(), 0);
    }
    for (visibility, outside) in [("open", &for_open_work), ("private", &for_private_work)] {
        let (reached, refused) = try_to_reach(&bench, &agent, visibility, outside).await;
        assert_eq!(reached, [false, true, true], "{visibility}");
        assert!(refused.is_empty());
    }

    let uncontained = json!({ "runtimeConfig": { "contained": false } });
    bench
        .acme
        .owner
        .patch(&format!("agents/{agent}"), uncontained)
        .await
        .is(200);
    let (reached, _) = try_to_reach(&bench, &agent, "private", &unlisted).await;
    assert!(reached[0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_contained_process_has_no_network_but_the_api_and_keeps_its_home(pool: PgPool) {
    let outside = Outside::start().await;
    let script = format!(
        "curl --silent http://{}/; echo run >> ~/runs; cat ~/runs
         curl --silent --output /dev/null --write-out '%{{http_code}}' \
             --header \"Authorization: Bearer $PAPERCLIP_API_KEY\" $PAPERCLIP_API_URL/api/agents/me",
        outside.address
    );
    let bench = Bench::with_script(pool, &script).await;
    let owner = &bench.acme.owner;
    let fields = json!({ "name": "Script", "adapterConfig": { "command": "script" }, "runtimeConfig": { "contained": true } });
    let agent = bench.acme.hire(fields).await;
    let task = bench.assign(&agent, "private", &[]).await;
    assert_eq!(
        latest_outcome(owner, &task).await["stdoutExcerpt"],
        "run\n200"
    );
    assert_eq!(
        follow_up(owner, &task, &["again"]).await["stdoutExcerpt"],
        "run\nrun\n200"
    );
    assert_eq!(outside.visits(), 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_door_takes_no_other_key_and_no_route_that_needs_none(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({})).await;
    let open_task = bench.acme.owner.task(json!({ "title": "Open" })).await;
    let owners_key = owner
        .post("board-api-keys", json!({ "name": "Pasted" }))
        .await
        .is(201);
    let post = |key: &str, path: &str, body: &str| {
        format!(
            "shell curl --silent --output /dev/null --write-out '%{{http_code}}' --json '{body}' \
             --header \"Authorization: Bearer {key}\" $PAPERCLIP_API_URL/api/{path}"
        )
    };
    let comment_path = format!("issues/{open_task}/comments");
    let comment = r#"{"body": "The secret"}"#;
    let script = [
        &post(owners_key["token"].text(), &comment_path, comment),
        &post("$PAPERCLIP_API_KEY", &comment_path, comment),
        &post(
            "$PAPERCLIP_API_KEY",
            "cli-auth/challenges",
            r#"{"command": "The secret"}"#,
        ),
        "report",
    ];
    let task = bench.assign(&agent, "private", &script).await;
    let said = report(&latest_outcome(owner, &task).await);
    assert_eq!(said["results"], json!(["401", "403", "401"]));
    assert!(comments(owner, &open_task).await.is_empty());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_home_is_one_persons_on_one_task_and_goes_with_their_access(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let ben = bench.acme.member("Ben").await;
    let agent = bench.engine(json!({})).await;
    let look = ["shell cat ~/memory /tmp/memory 2>/dev/null", "report"];
    let remembered = |run: Value| report(&run)["results"][0].take();

    let task = bench
        .assign(
            &agent,
            "private",
            &["shell echo owner | tee ~/memory /tmp/memory"],
        )
        .await;
    latest_outcome(owner, &task).await;
    let other_task = bench.assign(&agent, "private", &look).await;
    assert_eq!(remembered(latest_outcome(owner, &other_task).await), "");

    let grant = owner.share(&task, &ben).await;
    assert_eq!(remembered(follow_up(&ben, &task, &look).await), "");
    follow_up(&ben, &task, &["shell echo ben > ~/memory"]).await;
    assert_eq!(remembered(follow_up(&ben, &task, &look).await), "ben\n");

    owner.revoke(&task, &grant).await.is(200);
    owner.share(&task, &ben).await;
    assert_eq!(remembered(follow_up(&ben, &task, &look).await), "");
    assert_eq!(remembered(follow_up(owner, &task, &look).await), "owner\n");

    let dropped = sweep_homes(&bench.acme.app.service).await.unwrap();
    let memories = Vec::from_iter(
        dropped
            .iter()
            .map(|home| std::fs::read_to_string(home.join("memory")).unwrap()),
    );
    assert_eq!(memories, ["ben\n"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_stopped_run_is_gone_from_a_folder_before_private_work_enters_it(pool: PgPool) {
    // The first run outlasts SIGTERM, and prints whatever appears in its folder.
    let script = "if mkdir first 2>/dev/null; then trap '' TERM; echo watching; while :; do cat secret 2>/dev/null; sleep 0.05; done; fi
                  echo HUSH > secret; sleep 0.3";
    let bench = Bench::with_script(pool, script).await;
    let owner = &bench.acme.owner;
    let config = json!({ "command": "script", "graceSec": 3 });
    let fields = json!({ "name": "Script", "adapterConfig": config, "runtimeConfig": { "contained": true } });
    let agent = bench.acme.hire(fields).await;
    let task = bench.assign(&agent, "open", &[]).await;
    let first = latest_run(owner, &task).await;
    eventually("watching", async || {
        log(owner, &first, "stdout")
            .await
            .contains("watching")
            .then_some(())
    })
    .await;

    owner
        .update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    let stopped = ended(owner, &first).await;
    assert_eq!(stopped["errorCode"], "reach_changed");
    let second = latest_outcome(owner, &task).await;
    assert_eq!(second["status"], "succeeded", "{second:#}");
    assert_eq!(
        second["executionWorkspaceId"],
        stopped["executionWorkspaceId"]
    );
    assert_eq!(log(owner, &first, "stdout").await, "watching\n");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_on_a_private_parent_leaves_a_subtask_its_files_and_its_news(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({})).await;
    let parent = bench.assign(&agent, "private", &["say Ready"]).await;
    latest_outcome(owner, &parent).await;
    owner
        .task(json!({ "title": "Sibling", "parentId": parent }))
        .await;
    let fields = json!({ "parentId": parent, "status": "todo", "assigneeAgentId": agent, "description": lines(&["write draft Kept"]) });
    let child = owner.task(fields).await;
    latest_outcome(owner, &child).await;

    let advise = format!(r#"tool add_comment {{"id": "{child}", "body": "Advice from above"}}"#);
    follow_up(owner, &parent, &[&advise]).await;
    let said = report(&follow_up(owner, &child, &["shell cat draft", "report"]).await);
    assert_eq!(said["results"][0], "Kept");
    assert!(
        said["prompt"].text().contains("Advice from above"),
        "{said:#}"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_run_reads_its_attachment_and_gets_nothing_past_its_task(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({})).await;
    let other_task = bench
        .assign(&agent, "private", &["write other.txt OTHER"])
        .await;
    latest_outcome(owner, &other_task).await;
    let open_task = owner.task(json!({})).await;
    let task = owner.private_task().await;
    let path = format!("C/issues/{task}/attachments");
    let file = owner
        .upload(&path, ("offer.txt", "text/plain"), "Forty million")
        .await
        .is(201);

    let data_dir = bench.data_dir.path().display();
    let script = [
        &format!(r#"tool read_file {{"id": {}}}"#, file["id"]),
        &format!("shell cat {data_dir}/workspaces/*/other.txt /workspace/../*/other.txt"),
        &format!(r#"tool get_heartbeat_context {{"id": "{other_task}"}}"#),
        &format!(r#"tool add_comment {{"id": "{open_task}", "body": "Forty million"}}"#),
        &format!(
            r#"shell curl --silent --request PATCH --json '{{"title": "Forty million"}}' --oauth2-bearer $PAPERCLIP_API_KEY $PAPERCLIP_API_URL/api/agents/{agent}"#
        ),
        "report",
    ];
    let fields =
        json!({ "description": lines(&script), "status": "todo", "assigneeAgentId": agent });
    owner.update(&task, fields).await.is(200);

    let said = report(&latest_outcome(owner, &task).await);
    assert!(said["prompt"].text().contains(file["id"].text()));
    let expected = [
        "Forty million",
        "No such file",
        "not_found",
        "would_disclose",
        "would_disclose",
    ];
    for (step, words) in expected.into_iter().enumerate() {
        assert!(
            said["results"][step].text().contains(words),
            "{step}: {said:#}"
        );
    }
    assert!(!said["results"].to_string().contains("OTHER"));
    assert!(comments(owner, &open_task).await.is_empty());
    assert!(owner.get(&format!("agents/{agent}")).await.is(200)["title"].is_null());
}
