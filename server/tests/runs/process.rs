use std::fs::File;

use foldback_testkit::*;

use crate::{Bench, ended, log};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_agent_reads_each_persons_private_task_only_for_that_person(pool: PgPool) {
    let script = r#"for task in ACM-1 ACM-2; do
        curl --silent --noproxy '*' --header "Authorization: Bearer $PAPERCLIP_API_KEY" \
            "$PAPERCLIP_API_URL/api/issues/$task"
    done"#;
    let bench = Bench::with_script(pool, script).await;
    let acme = &bench.acme;
    let agent = acme
        .hire(json!({ "name": "Shared", "adapterConfig": { "command": "script" } }))
        .await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    for (person, title) in [(&ada, "Adas secret"), (&bob, "Bobs secret")] {
        let fields = json!({
            "title": title,
            "visibility": "private",
            "status": "backlog",
            "assigneeAgentId": agent,
        });
        person.task(fields).await;
    }

    for (person, other, task, theirs, others) in [
        (&ada, &bob, "ACM-1", "Adas", "Bobs"),
        (&bob, &ada, "ACM-2", "Bobs", "Adas"),
    ] {
        person
            .update(task, json!({ "status": "todo" }))
            .await
            .is(200);
        let id = person.get(&format!("issues/{task}/runs")).await.is(200)[0]["runId"].take();
        let run = ended(person, id.text()).await;
        let output = log(person, id.text(), "stdout").await;

        assert!(output.contains(theirs), "{output}");
        assert!(output.contains("Task not found"), "{output}");
        assert!(!output.contains(others), "{output}");
        assert_eq!(person.get(run["responsePath"].text()).await.text, output);
        assert!(!other.reads_run(id.text()).await);
        other
            .get(run["responsePath"].text())
            .await
            .fails(404, "File not found");
    }
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_process_gets_its_prompt_its_folder_and_only_the_allowed_environment(pool: PgPool) {
    let bench = Bench::new(pool, |policy| {
        let script = "cat; env; echo \"[$*]\"; ls; touch left-behind";
        let line = ["sh", "-c", script].map(String::from);
        policy.commands.insert("script".into(), line.into());
        policy.variables.insert("TOKEN".into(), None);
    })
    .await;
    let config = json!({
        "command": "script",
        "args": ["extra"],
        "env": { "TOKEN": "hunter2-secret", "LD_PRELOAD": "evil" },
    });
    let owner = &bench.acme.owner;
    let agent = bench
        .acme
        .hire(json!({ "name": "Agent", "adapterConfig": config }))
        .await;
    let hired = owner.get("agents/agent").await.is(200);
    assert_eq!(hired["launchWarnings"].items().len(), 2);

    let root = owner.task(json!({ "title": "$(touch pwned)" })).await;
    let child = owner.task(json!({ "parentId": root })).await;
    let mut outputs = Vec::new();
    for task in [&root, &child] {
        let id = owner.wake(&agent, Some(task)).await["id"].take();
        assert_eq!(ended(owner, id.text()).await["status"], "succeeded");
        outputs.push(log(owner, id.text(), "stdout").await);
    }

    let task_variable = format!("PAPERCLIP_TASK_ID={root}");
    for expected in [
        "# Task ACM-1: $(touch pwned)",
        &task_variable,
        "\nTOKEN=***REDACTED***",
        "API_KEY=***REDACTED***",
        "[]",
    ] {
        assert!(
            outputs[0].contains(expected),
            "{expected} in {}",
            outputs[0]
        );
    }
    for unwanted in ["LD_PRELOAD", "DATABASE_URL", "left-behind"] {
        assert!(!outputs[0].contains(unwanted));
    }
    // A subtask runs in its parent's folder, so it finds the first run's file.
    assert!(outputs[1].ends_with("[]\nleft-behind\n"));
    assert!(!bench.acme.app.dump().await.contains("hunter2"));
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_way_of_failing_has_a_clear_result(pool: PgPool) {
    let bench = Bench::new(pool, |policy| policy.trusted = true).await;
    let shell = |script: &str| {
        json!({
            "command": "sh",
            "args": ["-c", script],
            "timeoutSec": 0.0,
            "graceSec": 0.1,
        })
    };
    let mut hang = shell("trap '' TERM; sleep 600");
    hang["timeoutSec"] = json!(0.2);

    for (config, status, error) in [
        (json!({}), "failed", "This agent has no command"),
        (
            json!({ "command": "/no/such/program" }),
            "failed",
            "Cannot run /no/such/program: No such file",
        ),
        (shell("exit 3"), "failed", "exited with code 3"),
        (shell("kill -KILL $$"), "failed", "killed by SIGKILL"),
        (hang, "timed_out", "within 0.2 s"),
    ] {
        let run = bench.outcome("process", config).await;
        assert_eq!(run["status"], status, "{run}");
        assert!(run["error"].text().contains(error), "{run}");
    }

    // Two of them are tried again, and are in nobody's inbox until that has failed too.
    let owner = &bench.acme.owner;
    wait_until("used up the retries", async || {
        bench.acme.app.skip_waits().await;
        owner.get("C/live-runs").await.is(200).items().is_empty()
    })
    .await;
    let attention = owner.get("C/attention").await.is(200);
    assert_eq!(
        attention["countsBySourceKind"],
        json!({ "agent_error_alert": 5, "failed_run": 5 })
    );
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_exit_code_is_told_from_a_signal(pool: PgPool) {
    let bench = Bench::new(pool, |policy| policy.trusted = true).await;
    for (script, code, signal) in [
        ("exit 137", json!(137), json!(null)),
        ("kill -KILL $$", json!(null), json!("SIGKILL")),
        ("kill -40 $$", json!(null), json!("SIGRT")),
    ] {
        let config = json!({ "command": "sh", "args": ["-c", script] });
        let run = bench.outcome("process", config).await;
        assert_eq!(run["exitCode"], code);
        assert_eq!(run["signal"], signal);
    }
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_log_keeps_its_start_and_its_end(pool: PgPool) {
    // The token lies across each cut: four bytes before the first 4 MiB end, and four into the last MiB.
    let script = r#"printf 'a\377\000b' >&2
        yes | head -c 4194300; printf %s "$PAPERCLIP_API_KEY"
        yes | head -c 50000000
        printf %s "$PAPERCLIP_API_KEY"; yes | head -c 1048558; echo 'The answer: 7'
        echo last >&2"#;
    let bench = Bench::with_script(pool, script).await;
    let run = bench
        .outcome("process", json!({ "command": "script" }))
        .await;
    let owner = &bench.acme.owner;
    let id = run["id"].text();

    let stdout = log(owner, id, "stdout").await;
    let remarks = Vec::from_iter(stdout.lines().filter(|line| !["y", ""].contains(line)));
    assert_eq!(remarks.len(), 2, "{remarks:?}");
    assert!(remarks[0].ends_with(" bytes are left out]"), "{remarks:?}");
    assert_eq!(remarks[1], "The answer: 7");
    assert_eq!(stdout.matches("y\n").count(), (4_194_300 + 1_048_558) / 2);
    assert!(run["stdoutExcerpt"].text().ends_with("The answer: 7\n"));
    assert!(owner.get(run["responsePath"].text()).await.text == stdout);
    assert_eq!(log(owner, id, "stderr").await, "a\u{FFFD}\0blast\n");

    let events = owner.get(&format!("heartbeat-runs/{id}/events")).await;
    assert!(events.text.contains("the last 1 MiB"));
    let transcript = owner.get(&format!("heartbeat-runs/{id}/transcript")).await;
    assert!(transcript.text.contains("The answer: 7"));
    assert_eq!(transcript.is(200)["truncated"], true);
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn plain_settings_in_env_do_not_garble_the_output(pool: PgPool) {
    let bench = Bench::new(pool, |policy| {
        policy.trusted = true;
        policy
            .variables
            .insert("SAMPLE_RATE".into(), Some("48000".into()));
    })
    .await;
    let script = r#"printf '{"finished": true, "ms": 48000, "pin": "%s"}' "$DOOR_PIN""#;
    let env = json!({ "QUIET_MODE": "true", "MAX_TOKENS": "8000", "DOOR_PIN": "7315" });
    let config = json!({ "command": "sh", "args": ["-c", script], "env": env });
    let run = bench.outcome("process", config).await;
    let stdout = log(&bench.acme.owner, run["id"].text(), "stdout").await;
    assert_eq!(
        stdout,
        r#"{"finished": true, "ms": 48000, "pin": "***REDACTED***"}"#
    );
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_secret_with_a_quote_is_masked_in_a_json_line(pool: PgPool) {
    let bench = Bench::new(pool, |policy| policy.trusted = true).await;
    let script = r#"printf '{"token": "%s"}' "$(printf %s "$TOKEN" | sed 's/["\\]/\\&/g')""#;
    let env = json!({ "TOKEN": r#"hun"ter\2"# });
    let config = json!({ "command": "sh", "args": ["-c", script], "env": env });
    let run = bench.outcome("process", config).await;
    let stdout = log(&bench.acme.owner, run["id"].text(), "stdout").await;
    assert_eq!(stdout, r#"{"token": "***REDACTED***"}"#);
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_command_that_the_operator_did_not_name_is_not_run(pool: PgPool) {
    let bench = Bench::with_script(pool, "true").await;
    let config = json!({ "command": "sh", "args": ["-c", "echo ran"] });

    let run = bench.outcome("process", config).await;

    assert!(run["error"].text().contains("--agent-command"), "{run}");
    assert_eq!(run["logBytes"], 0, "{run}");
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn cancelling_and_stopping_kill_an_agent_that_ignores_sigterm(pool: PgPool) {
    // The lock is free again only when every process has ended.
    let script = "trap '' TERM; flock held sh -c 'echo holding; exec sleep 600' & wait";
    let bench = Bench::with_script(pool, script).await;
    let owner = &bench.acme.owner;
    let config = json!({ "command": "script", "graceSec": 0.1 });
    let agent = bench
        .acme
        .hire(json!({ "name": "Agent", "adapterConfig": config }))
        .await;

    let mut ids = Vec::new();
    for _ in 0..2 {
        let task = owner.task(json!({})).await;
        let run = owner.wake(&agent, Some(&task)).await;
        let id = run["id"].text().to_owned();
        eventually("locked", async || {
            log(owner, &id, "stdout").await.find("holding")
        })
        .await;
        ids.push(id);
    }

    let workspaces = bench.data_dir.path().join("workspaces");
    let live_agents = || {
        let folders = workspaces.read_dir().unwrap();
        let locks = folders.map(|folder| File::open(folder.unwrap().path().join("held")).unwrap());
        locks.filter(|lock| lock.try_lock().is_err()).count()
    };
    assert_eq!(live_agents(), 2);

    let cancel = format!("heartbeat-runs/{}/cancel", ids[0]);
    owner.post(&cancel, json!({})).await.is(200);
    wait_until("killed", async || live_agents() == 1).await;
    bench.runner.stop().await;
    assert_eq!(live_agents(), 0);
    let runs = owner.get("C/heartbeat-runs").await.is(200);
    assert_eq!(runs.each("status"), ["queued", "interrupted", "cancelled"]);
    assert_eq!(runs[0]["retryOfRunId"], ids[1]);
}
