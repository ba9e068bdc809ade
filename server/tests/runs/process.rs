use std::path::Path;

use foldback_testkit::*;

use crate::{Bench, ended, log};

#[sqlx::test(migrator = "MIGRATIONS")]
async fn one_agent_reads_each_persons_private_task_only_for_that_person(pool: PgPool) {
    let script = r#"for task in ACM-1 ACM-2; do
        curl --silent --noproxy '*' --header "Authorization: Bearer $PAPERCLIP_API_KEY" "$PAPERCLIP_API_URL/api/issues/$task"
    done"#;
    let Bench { acme, runner } = Bench::with_script(pool, script).await;
    let agent = acme
        .hire(json!({ "name": "Shared", "adapterConfig": { "command": "script" } }))
        .await;
    let (ada, bob) = (acme.member("ada").await, acme.member("bob").await);
    for (person, title) in [(&ada, "Adas secret"), (&bob, "Bobs secret")] {
        person
            .task(json!({ "title": title, "visibility": "private", "status": "backlog", "assigneeAgentId": agent }))
            .await;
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
        assert!(
            output.contains(theirs)
                && output.contains("Task not found")
                && !output.contains(others),
            "{output}"
        );
        assert_eq!(person.get(run["responsePath"].text()).await.text, output);
        assert!(!other.reads_run(id.text()).await);
        other
            .get(run["responsePath"].text())
            .await
            .fails(404, "File not found");
    }
    runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_process_gets_its_prompt_its_folder_and_only_the_allowed_environment(pool: PgPool) {
    let bench = Bench::new(pool, |policy| {
        policy.commands.insert(
            "script".into(),
            ["sh", "-c", "cat; env; echo \"[$*]\"; ls; touch left-behind"]
                .map(Into::into)
                .into(),
        );
        policy.variables.insert("TOKEN".into(), None);
    })
    .await;
    let config = json!({ "command": "script", "args": ["extra"], "env": { "TOKEN": "hunter2-secret", "LD_PRELOAD": "evil" } });
    let (owner, agent) = (
        &bench.acme.owner,
        bench
            .acme
            .hire(json!({ "name": "Agent", "adapterConfig": config }))
            .await,
    );
    assert_eq!(
        owner.get("agents/agent").await.is(200)["launchWarnings"]
            .items()
            .len(),
        2
    );
    let root = owner.task(json!({ "title": "$(touch pwned)" })).await;
    let mut outputs = Vec::new();
    for task in [&root, &owner.task(json!({ "parentId": root })).await] {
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
    assert!(
        ["LD_PRELOAD", "DATABASE_URL", "left-behind"]
            .iter()
            .all(|name| !outputs[0].contains(name))
    );
    assert!(
        outputs[1].ends_with("[]\nleft-behind\n")
            && !bench.acme.app.dump().await.contains("hunter2")
    );
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_way_of_failing_has_a_clear_result(pool: PgPool) {
    let bench = Bench::new(pool, |policy| policy.trusted = true).await;
    let shell = |script: &str| json!({ "command": "sh", "args": ["-c", script], "timeoutSec": 0.0, "graceSec": 0.1 });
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
        assert!(
            run["status"] == status && run["error"].text().contains(error),
            "{run}"
        );
    }
    assert_eq!(
        bench.acme.owner.get("C/attention").await.is(200)["countsBySourceKind"],
        json!({ "agent_error_alert": 5, "failed_run": 5 })
    );

    let run = bench
        .outcome(
            "process",
            shell(r"printf 'a\377\000b' >&2; yes | head -c 50000000; echo last >&2"),
        )
        .await;
    let (owner, id) = (&bench.acme.owner, run["id"].text());
    assert_eq!(
        (
            log(owner, id, "stderr").await,
            log(owner, id, "stdout").await.len()
        ),
        ("a\u{FFFD}\0blast\n".into(), 4 << 20)
    );
    assert!(
        owner
            .get(&format!("heartbeat-runs/{id}/events"))
            .await
            .text
            .contains("the rest is dropped")
    );
    assert_eq!(
        owner
            .get(&format!("heartbeat-runs/{id}/transcript"))
            .await
            .is(200)["truncated"],
        true
    );
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_command_that_the_operator_did_not_name_is_not_run(pool: PgPool) {
    let bench = Bench::with_script(pool, "true").await;
    let run = bench
        .outcome(
            "process",
            json!({ "command": "sh", "args": ["-c", "echo ran"] }),
        )
        .await;
    assert!(
        run["error"].text().contains("--agent-command") && run["logBytes"] == 0,
        "{run}"
    );
    bench.runner.stop().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn cancelling_and_stopping_end_the_whole_process_group(pool: PgPool) {
    let bench = Bench::with_script(
        pool,
        "sh -c 'trap \"\" TERM; echo $$; exec sleep 600' & wait",
    )
    .await;
    let owner = bench.acme.owner.clone();
    let config = json!({ "command": "script" });
    let ids = [
        bench.start("process", config.clone()).await,
        bench.start("process", config).await,
    ];
    let mut grandchildren = Vec::new();
    for id in &ids {
        grandchildren.push(
            eventually("printed", async || {
                log(&owner, id, "stdout").await.trim().parse::<u32>().ok()
            })
            .await,
        );
    }
    // An orphan that nobody has reaped has no executable.
    let gone = async |pid: u32| {
        eventually("ended", async || {
            Path::new(&format!("/proc/{pid}/exe")).read_link().err()
        })
        .await
    };

    owner
        .post(&format!("heartbeat-runs/{}/cancel", ids[0]), json!({}))
        .await
        .is(200);
    gone(grandchildren[0]).await;
    bench.runner.stop().await;
    gone(grandchildren[1]).await;
    assert_eq!(
        owner.get("C/heartbeat-runs").await.is(200).each("status"),
        ["interrupted", "cancelled"]
    );
}
