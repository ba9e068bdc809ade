//! Which checkout a run starts in, and what it finds there.

use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_tree_shares_one_branch_and_each_run_gets_the_remotes_new_commits(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let idle = shop
        .run(&task, "cat README.md; git status --short --branch")
        .await;
    assert_says(&idle.output, "# App\n## foldback/ACM-1-");
    assert_says(&idle.prompt, "Git checkout");
    assert!(branches_of(&shop.owner, &task).await.is_empty());

    let first = shop.run(&task, "echo one > one; save First").await;
    let branch = shop.branch(&task).await;
    let name = branch["name"].text();
    assert_eq!(branch["commits"].each("subject"), ["First"]);
    assert_eq!(branch["commits"].each("author"), ["Coder"]);
    assert_eq!(branch["mergeBase"], json!(shop.remote.head_of("main")));
    assert_eq!(branch["remoteUrl"], shop.remote.url);
    for (outcome, has_changed) in [(&idle, false), (&first, true)] {
        let path = format!(
            "heartbeat-runs/{}/workspace-operations",
            outcome.run["id"].text()
        );
        let operations = shop.owner.get(&path).await.is(200);
        assert!(operations.each("phase").contains(&"checkout_prepare"));
        assert_eq!(
            operations.each("phase").contains(&"branch_update"),
            has_changed
        );
    }

    shop.push_all().await;
    shop.remote.commit("main", "upstream", "new\n");
    shop.remote.commit(name, "review", "fixed\n");
    let subtask = shop.task(json!({ "parentId": task })).await;
    let script = r#"git merge --quiet "origin/$PAPERCLIP_WORKSPACE_BRANCH"; git merge --quiet --no-edit origin/main; ls"#;
    let second = shop.run(&subtask, script).await;
    assert_eq!(second.output, "README.md\none\nreview\nupstream\n");
    assert_says(
        &second.prompt,
        "`origin/main` has commits that your branch lacks",
    );
    assert_says(&second.prompt, "Someone else has added commits");
    assert_eq!(shop.changed_files(&task).await, ["one", "review"]);

    shop.push_all().await;
    let branch = shop.branch(&subtask).await;
    assert_eq!(branch["task"]["id"], subtask);
    assert_eq!(branch["head"], json!(shop.remote.head_of(name)));
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_empty_repository_gets_its_first_commit(pool: PgPool) {
    let shop = Workshop::on(pool, GitRemote::empty().await).await;
    let task = shop.task(json!({})).await;
    shop.run(&task, "true").await;
    assert!(branches_of(&shop.owner, &task).await.is_empty());
    shop.run(&task, "echo one > one").await;
    shop.run(&task, "echo two > two; save").await;
    assert_eq!(shop.changed_files(&task).await, ["one", "two"]);
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_change_of_repository_loses_no_file_and_mixes_nothing(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let other = GitRemote::empty().await;
    other.commit("main", "OTHER.md", "other\n");
    let beside = shop.remote.path.with_file_name("other.git");
    other.git(&["clone", "--bare", ".", beside.to_str().unwrap()]);
    let project = shop.owner.project("Other", "open").await;
    let task = shop.task(json!({ "projectId": project })).await;
    shop.run(&task, "echo draft > notes").await;

    shop.set_repository(&project, json!({ "url": beside }))
        .await;
    let moved = shop.run(&task, "ls; echo a > a").await;
    assert_eq!(moved.output, "OTHER.md\n");
    assert_says(&moved.prompt, "repository has changed");

    let subtask = shop.task(json!({ "parentId": task })).await;
    assert_eq!(
        shop.run(&subtask, "ls; echo b > b").await.output,
        "README.md\n"
    );
    let branches = branches_of(&shop.owner, &task).await;
    assert_eq!(branches.len(), 2);
    assert_ne!(branches[0]["name"], branches[1]["name"]);

    shop.owner
        .update(&subtask, json!({ "projectId": project }))
        .await
        .is(200);
    assert_eq!(shop.run(&subtask, "ls").await.output, "OTHER.md\na\n");
    shop.owner
        .update(&task, json!({ "projectId": null }))
        .await
        .is(200);
    assert_eq!(shop.run(&task, "ls -A").await.output, "notes\n");
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_remote_that_fails_stops_only_a_run_that_has_no_copy(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    shop.remote.answer_with(Some(401));
    let refused = shop.outcome(&shop.start(&task, "true").await).await;
    assert_eq!(refused.run["status"], "failed");
    assert_says(refused.run["error"].text(), "refused the credential");

    shop.remote.answer_with(None);
    let task = shop.task(json!({})).await;
    shop.run(&task, "true").await;
    shop.remote.answer_with(Some(503));
    let stale = shop.run(&task, "ls").await;
    assert_eq!(stale.output, "README.md\n");
    assert_says(&stale.prompt, "an earlier copy");
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn two_runs_share_a_new_checkout_and_the_last_commits_what_is_left(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let subtask = shop.task(json!({ "parentId": task })).await;
    let slow = shop
        .start(
            &task,
            "echo half > slow; until [ -e go ]; do sleep 0.05; done; rm go",
        )
        .await;
    shop.run(
        &subtask,
        "until [ -e slow ]; do sleep 0.05; done; echo done > quick",
    )
    .await;

    let branch = shop.branch(&task).await;
    assert_eq!(branch["head"], Value::Null);
    assert_says(
        &shop.notes(&task).await,
        "uncommitted changes, which are not shown: quick, slow.",
    );
    std::fs::write(shop.folder(&branch).join("go"), "").unwrap();
    shop.outcome(&slow).await;
    assert_eq!(shop.changed_files(&task).await, ["quick", "slow"]);
    assert_eq!(shop.notes(&task).await, "[]");
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_picks_up_what_a_crash_missed_and_outlives_the_loss_of_any_one_folder(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    shop.run(&task, "echo one > one").await;
    let branch = shop.branch(&task).await;
    let folder = shop.folder(&branch);
    std::fs::write(folder.join("missed"), "").unwrap();
    git::git(&folder, &["add", "missed"]);
    git::git(&folder, &["commit", "--message", "Missed"]);
    std::fs::write(folder.join(".git/index.lock"), "").unwrap();

    let run = shop
        .start(
            &task,
            "git add .; echo ready; until [ -e go ]; do sleep 0.05; done; rm go",
        )
        .await;
    shop.await_output(&run, "ready").await;
    assert_eq!(shop.changed_files(&task).await, ["missed", "one"]);
    std::fs::write(folder.join("go"), "").unwrap();
    shop.outcome(&run).await;

    std::fs::remove_dir_all(&folder).unwrap();
    assert_eq!(
        shop.run(&task, "ls").await.output,
        "README.md\nmissed\none\n"
    );
    std::fs::remove_dir_all(shop.bench.data_dir.path().join("branches")).unwrap();
    shop.run(&task, "echo two > two").await;
    assert_eq!(shop.changed_files(&task).await, ["missed", "one", "two"]);
    assert_eq!(shop.notes(&task).await, "[]");
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_engine_commits_and_a_lead_reads_the_diff_with_its_tools(pool: PgPool) {
    let remote = GitRemote::new().await;
    let bench = Bench::configured(pool, |settings| {
        remote.allow(settings);
        let line = ["node", engine::STAND_IN].map(String::from);
        settings
            .launch
            .commands
            .insert("stand-in".into(), line.into());
    })
    .await;
    let owner = &bench.acme.owner;
    let project = owner.project("App", "open").await;
    owner
        .put(&format!("projects/{project}/repository"), remote.by_path())
        .await
        .is(200);
    let agent = bench.engine(json!({})).await;
    let script = [
        "write a.txt Hello",
        "shell git add . && git commit -m Greet",
        "report",
    ];
    let fields = json!({ "projectId": project, "assigneeAgentId": agent, "description": engine::lines(&script) });
    let task = owner.task(fields).await;
    let report = engine::report(&engine::latest_outcome(owner, &task).await);
    assert_says(report["prompt"].text(), "Git checkout");

    let lead = bench.acme.agent("Lead", owner).await;
    let listed = lead
        .tool("list_issue_branches", json!({ "id": task }))
        .await;
    let branch = &listed["items"][0];
    assert_eq!(branch["commits"].each("subject"), ["Greet"]);
    assert_eq!(branch["remoteUrl"], Value::Null);
    let diff = lead
        .tool("get_branch_diff", json!({ "id": branch["id"] }))
        .await;
    assert_eq!(diff["files"][0]["hunks"][0]["lines"][0]["text"], "Hello");
    bench.runner.stop().await;
}
