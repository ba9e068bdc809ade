use foldback_testkit::*;

async fn hold(by: &Client, task: &str, mode: &str) -> Value {
    by.post(
        &format!("issues/{task}/tree-holds"),
        json!({ "mode": mode, "reason": "Why" }),
    )
    .await
    .is(200)
}

async fn pause_of(reader: &Client, task: &str) -> Value {
    reader
        .get(&format!("issues/{task}/tree-control/state"))
        .await
        .is(200)["activePauseHold"]
        .take()
}

/// An open root ACM-1 with an open child, a finished one, and Ada's private ACM-4.
async fn tree(pool: PgPool) -> (Company, Client) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let root = acme.owner.task(json!({ "status": "todo" })).await;
    acme.owner
        .task(json!({ "parentId": root, "status": "in_review" }))
        .await;
    acme.owner
        .task(json!({ "parentId": root, "status": "done" }))
        .await;
    ada.task(json!({ "parentId": root, "visibility": "private", "status": "todo" }))
        .await;
    (acme, ada)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn cancel_and_restore_leave_hidden_and_finished_tasks_alone(pool: PgPool) {
    let (acme, ada) = tree(pool).await;
    let statuses = async || {
        ada.get("C/issues?sortField=created&sortDir=asc")
            .await
            .is(200)
            .each("status")
            .join(" ")
    };

    let preview = acme
        .owner
        .post(
            "issues/ACM-1/tree-control/preview",
            json!({ "mode": "cancel" }),
        )
        .await
        .is(200);
    assert_eq!(
        preview["issues"].each("identifier"),
        ["ACM-1", "ACM-2", "ACM-3"]
    );
    assert_eq!(preview["skippedIssues"].each("identifier"), ["ACM-3"]);
    assert_eq!(
        hold(&acme.owner, "ACM-1", "cancel").await["preview"],
        preview
    );
    assert_eq!(statuses().await, "cancelled cancelled done todo");

    hold(&acme.owner, "ACM-1", "restore").await;
    assert_eq!(statuses().await, "todo in_review done todo");

    hold(&ada, "ACM-1", "cancel").await;
    for status in ["todo", "cancelled"] {
        ada.update("ACM-2", json!({ "status": status }))
            .await
            .is(200);
    }
    hold(&acme.owner, "ACM-1", "restore").await;
    assert_eq!(statuses().await, "todo cancelled done cancelled");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_release_shows_and_frees_only_what_its_caller_reads(pool: PgPool) {
    let (acme, ada) = tree(pool).await;
    let agent = acme.agent("Scout", &ada).await;

    agent
        .post("issues/ACM-1/tree-holds", json!({ "mode": "pause" }))
        .await
        .fails(403, "Board access required");
    let pause = hold(&ada, "ACM-1", "pause").await;
    let path = format!("issues/ACM-1/tree-holds/{}", pause["hold"]["id"].text());
    let late = ada.task(json!({ "parentId": "ACM-2" })).await;
    assert_eq!(pause_of(&agent, &late).await["reason"], "Why");

    let released = acme
        .owner
        .post(&format!("{path}/release"), json!({}))
        .await
        .is(200);
    assert_eq!(
        released["members"].each("issueIdentifier"),
        ["ACM-1", "ACM-2", "ACM-3", "ACM-5"]
    );

    acme.owner
        .post(&format!("{path}/release"), json!({}))
        .await
        .fails(409, "hold_already_released");
    assert!(pause_of(&ada, "ACM-2").await.is_null());
    assert!(!pause_of(&ada, "ACM-4").await.is_null());

    ada.post(&format!("{path}/release"), json!({}))
        .await
        .is(200);
    assert!(pause_of(&ada, "ACM-4").await.is_null());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_pause_reaches_what_is_moved_in_or_reopened_and_a_resume_what_was_moved_out(
    pool: PgPool,
) {
    let (_, ada) = tree(pool).await;
    let outside = ada.task(json!({})).await;
    ada.task(json!({ "parentId": outside })).await;
    hold(&ada, "ACM-1", "pause").await;
    for (task, change) in [
        ("ACM-5", json!({ "parentId": "ACM-1" })),
        ("ACM-3", json!({ "reopen": true })),
        ("ACM-2", json!({ "parentId": null })),
    ] {
        ada.update(task, change).await.is(200);
    }
    let paused = async || {
        let pauses = ["ACM-6", "ACM-3", "ACM-2"].map(|task| pause_of(&ada, task));
        futures::future::join_all(pauses).await
    };

    assert!(paused().await.iter().all(Value::is_object));
    hold(&ada, "ACM-1", "resume").await;
    assert!(paused().await.iter().all(Value::is_null));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_reader_of_the_child_learns_of_the_pause_but_not_of_its_root(pool: PgPool) {
    let (acme, ada) = tree(pool).await;
    let child = ada.task(json!({ "parentId": "ACM-4" })).await;
    ada.share(&child, &acme.owner).await;
    let pause = hold(&ada, "ACM-1", "pause").await;
    let path = format!("issues/ACM-1/tree-holds/{}", pause["hold"]["id"].text());

    assert_eq!(
        acme.owner.get(&path).await.is(200)["members"].each("issueIdentifier"),
        ["ACM-1", "ACM-2", "ACM-3"]
    );
    let expected = json!({
        "holdId": null,
        "rootIssueId": null,
        "isRoot": false,
        "mode": "pause",
        "reason": null,
    });
    assert_eq!(pause_of(&acme.owner, &child).await, expected);
}
