//! The `acp` adapter's conversation with an engine.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use tokio::net::TcpListener;

use super::engine::*;
use super::*;

const KEY: &str = "made-up-provider-key";

/// A provider that wants [`KEY`], and has only the model `small`. Returns its origin.
async fn provider() -> String {
    let answer = async |headers: HeaderMap, axum::Json(request): axum::Json<Value>| {
        let status = if headers["x-api-key"] != KEY {
            StatusCode::UNAUTHORIZED
        } else if request["model"] != "small" {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::OK
        };
        let usage = json!({ "input_tokens": 1000, "output_tokens": 50 });
        let content = json!([{ "type": "text", "text": "The model's words" }]);
        (
            status,
            axum::Json(json!({ "model": "small", "content": content, "usage": usage })),
        )
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let routes = Router::new().route("/v1/messages", post(answer));
    tokio::spawn(axum::serve(listener, routes).into_future());
    origin
}

async fn connect(bench: &Bench, origin: &str, key: &str) -> Value {
    let price =
        json!({ "model": "small", "inputCentsPerMillion": 300, "outputCentsPerMillion": 1500 });
    let fields = json!({ "name": key, "provider": "anthropic", "baseUrl": origin, "apiKey": key, "prices": [price] });
    let path = format!("companies/{}/model-connections", bench.acme.id);
    bench.acme.owner.post(&path, fields).await.is(201)["id"].take()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_engine_works_a_private_task_and_its_answer_becomes_a_comment(pool: PgPool) {
    let origin = provider().await;
    let bench = Bench::with_stand_in(pool, |policy| policy.origins.extend([origin.clone()])).await;
    let owner = &bench.acme.owner;
    let connection = connect(&bench, &origin, KEY).await;
    let agent = bench
        .engine(json!({ "connectionId": connection, "model": "small" }))
        .await;
    let script = [
        "plan Read; Write",
        "say I will look.",
        "shell env; ls ~/.agents/skills/paperclip",
        "write notes.txt Looks fine",
        r#"tool update_issue {"id": "$TASK", "status": "done"}"#,
        "model",
    ];
    let task = bench.assign(&agent, "private", &script).await;

    let run = latest_outcome(owner, &task).await;
    assert_eq!(run["status"], "succeeded", "{run:#}");
    assert_eq!(run["resultJson"]["summary"], "The model's words");
    assert_eq!(run["usageJson"]["costCents"], 0.375);
    assert_eq!(run["reach"], "private_work");
    assert_eq!(comments(owner, &task).await, ["The model's words"]);
    assert_eq!(
        owner.get(&format!("issues/{task}")).await.is(200)["status"],
        "done"
    );
    let workspace = bench
        .data_dir
        .path()
        .join("workspaces")
        .join(run["executionWorkspaceId"].text());
    assert_eq!(
        std::fs::read_to_string(workspace.join("notes.txt")).unwrap(),
        "Looks fine"
    );

    let timeline = log(owner, run["id"].text(), "timeline").await;
    let steps = Vec::from_iter(timeline.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(steps[0]["entries"][1]["text"], "Write");
    assert_eq!(
        steps[1],
        json!({ "kind": "message", "text": "I will look." })
    );
    let shell_output = steps[3]["output"].text();
    assert!(shell_output.contains("SKILL.md"), "{shell_output}");
    assert!(
        shell_output.contains("ANTHROPIC_API_KEY=***REDACTED***"),
        "{shell_output}"
    );
    assert!(!timeline.contains(KEY));
    assert_eq!(steps[5]["edits"][0]["after"], "Looks fine");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_whose_model_fails_says_why_whatever_the_engine_reports(pool: PgPool) {
    let origin = provider().await;
    let bench = Bench::with_stand_in(pool, |policy| policy.origins.extend([origin.clone()])).await;
    let owner = &bench.acme.owner;
    for (key, model, code, words) in [
        ("wrong-key", "small", "model_key_refused", "wrong-key"),
        (KEY, "unknown", "adapter_failed", "400 Bad Request"),
    ] {
        let connection = connect(&bench, &origin, key).await;
        let agent = bench
            .engine(json!({ "connectionId": connection, "model": model }))
            .await;
        let task = bench.assign(&agent, "open", &["model"]).await;
        let run = latest_outcome(owner, &task).await;
        assert_eq!(run["errorCode"], code, "{run:#}");
        assert!(run["error"].text().contains(words), "{run:#}");
        assert!(comments(owner, &task).await.is_empty());
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_resumed_session_is_told_what_has_happened_since(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({ "instructions": "Be brief." })).await;
    let own_comment = r#"tool add_comment {"id": "$TASK", "body": "My own words"}"#;
    let task = bench
        .assign(&agent, "private", &[own_comment, "report"])
        .await;
    let first = report(&latest_outcome(owner, &task).await);
    for part in [
        agent.as_str(),
        "Be brief.",
        "Review the offer",
        "This task is private",
    ] {
        assert!(first["prompt"].text().contains(part), "{part}: {first:#}");
    }
    assert_eq!(comments(owner, &task).await, ["My own words"]);

    let path = format!("issues/{task}");
    owner
        .patch(&path, json!({ "priority": "high" }))
        .await
        .is(200);
    let run = follow_up(
        owner,
        &task,
        &[own_comment, "think of a first question", "report"],
    )
    .await;
    let second = report(&run);
    assert_eq!(second["turn"], 2);
    assert!(
        second["prompt"]
            .text()
            .contains("The priority went from medium to high")
    );
    assert!(
        !log(owner, run["id"].text(), "timeline")
            .await
            .contains("A replay")
    );

    let third = report(&follow_up(owner, &task, &["report"]).await);
    let (_, news) = third["prompt"]
        .text()
        .split_once("# Since your last run")
        .unwrap();
    assert!(news.contains("do: report"), "{news}");
    for told_already in ["first question", "priority went", "My own words"] {
        assert!(!news.contains(told_already), "{news}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_session_that_cannot_be_resumed_starts_again_with_the_whole_thread(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({})).await;
    let task = bench
        .assign(&agent, "open", &["shell rm ~/session-*", "say Forgotten"])
        .await;
    latest_outcome(owner, &task).await;

    let again = report(&follow_up(owner, &task, &["report"]).await);
    assert_eq!(again["turn"], 1);
    assert!(
        again["prompt"]
            .text()
            .contains("(an agent) commented\n\nForgotten"),
        "{again:#}"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_program_that_cannot_speak_mcp_over_http_still_has_the_tools(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let agent = bench.engine(json!({ "command": "stand-in-stdio" })).await;
    let task = bench
        .assign(&agent, "private", &["tool who_am_i", "report"])
        .await;
    let said = report(&latest_outcome(&bench.acme.owner, &task).await);
    assert!(said["results"][0].text().contains(&agent), "{said:#}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_engine_that_does_not_finish_fails_with_the_cause(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let without_token =
        r#"shell node -e "fetch(process.env.PAPERCLIP_RUNTIME_TOOLS_MCP_URL, { method: 'POST' })""#;
    for (config, step, code, words) in [
        (json!({}), "exit 3", "adapter_failed", "exited with code 3"),
        (
            json!({}),
            "shell echo Out of luck > /proc/$PPID/fd/2\ndo: exit 4",
            "adapter_failed",
            "finished: Out of luck",
        ),
        (
            json!({}),
            "exit 0",
            "adapter_failed",
            "before it had finished",
        ),
        (json!({}), "stop refusal", "adapter_failed", "refused"),
        (json!({}), "write /usr/file x", "adapter_failed", "EROFS"),
        (json!({}), without_token, "mcp_failed", "401"),
        (json!({ "timeoutSec": 0.5 }), "hang", "timeout", "0.5 s"),
    ] {
        let agent = bench.engine(config).await;
        let task = bench.assign(&agent, "open", &["say Half", step]).await;
        let run = latest_outcome(owner, &task).await;
        assert_eq!(run["errorCode"], code, "{step}: {run:#}");
        assert!(run["error"].text().contains(words), "{step}: {run:#}");
        assert!(comments(owner, &task).await.is_empty(), "{step}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn settings_that_cannot_work_are_refused_or_warned_of(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let path = format!("agents/{}", bench.engine(json!({})).await);
    for (name, value) in [
        ("engine", json!("clod")),
        ("permissionMode", json!("never")),
        ("connectionId", json!("main")),
        ("model", json!(4)),
        ("instructions", json!("x".repeat(100_001))),
    ] {
        let refusal = owner
            .patch(&path, json!({ "adapterConfig": { name: value } }))
            .await
            .is(400);
        assert!(
            refusal["error"]
                .text()
                .starts_with(&format!("adapterConfig.{name}: "))
        );
    }
    owner
        .patch(&path, json!({ "runtimeConfig": { "contained": "yes" } }))
        .await
        .is(400);

    let config = json!({ "command": null, "engine": " Claude" });
    owner
        .patch(&path, json!({ "adapterConfig": config }))
        .await
        .is(200);
    let warning = async || owner.get(&path).await.is(200)["launchWarnings"][0].take();
    assert!(
        warning()
            .await
            .text()
            .ends_with("foldback engine install claude")
    );
    std::fs::create_dir_all(bench.data_dir.path().join("engines/claude")).unwrap();
    assert_eq!(warning().await, "This agent has no model connection");
}

async fn pending_question(reader: &Client, task: &str) -> Value {
    eventually("asked", async || {
        let mut asked = reader
            .get(&format!("issues/{task}/interactions"))
            .await
            .is(200);
        (asked[0]["status"] == "pending").then(|| asked[0].take())
    })
    .await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_request_for_permission_can_become_a_question_on_the_task(pool: PgPool) {
    let bench = Bench::with_stand_in(pool, |_| {}).await;
    let owner = &bench.acme.owner;
    let agent = bench.engine(json!({ "permissionMode": "ask" })).await;
    let task = bench
        .assign(
            &agent,
            "private",
            &["shell echo one", "shell echo two", "report"],
        )
        .await;
    for (command, verdict) in [("echo one", "accept"), ("echo two", "reject")] {
        let question = pending_question(owner, &task).await;
        assert!(
            question["payload"]["prompt"].text().contains(command),
            "{question:#}"
        );
        let path = format!(
            "issues/{task}/interactions/{}/{verdict}",
            question["id"].text()
        );
        owner.post(&path, json!({})).await.is(200);
    }
    let run = latest_outcome(owner, &task).await;
    assert_eq!(report(&run)["results"], json!(["one\n", "Not allowed"]));

    // Nobody is left to take the answer to a stopped run's question.
    let task = bench.assign(&agent, "open", &["shell echo three"]).await;
    pending_question(owner, &task).await;
    let path = format!("heartbeat-runs/{}/cancel", latest_run(owner, &task).await);
    owner.post(&path, json!({})).await.is(200);
    eventually("withdrawn", async || {
        let asked = owner
            .get(&format!("issues/{task}/interactions"))
            .await
            .is(200);
        (asked[0]["status"] == "cancelled").then_some(())
    })
    .await;
}
