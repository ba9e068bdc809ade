//! What the dashboard and the project pages are served.

use foldback_testkit::*;

fn titles(tasks: &Value) -> Vec<&str> {
    let tasks = tasks.as_array().unwrap().iter();
    tasks.map(|task| task["issue"]["title"].text()).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_overview_sorts_tasks_into_under_way_finished_and_stalled(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    for (title, status) in [
        ("Old and quiet", "in_progress"),
        ("Old and done", "done"),
        ("Busy", "in_progress"),
        ("Shipped", "done"),
        ("Stuck", "blocked"),
        ("Just sent for review", "in_review"),
    ] {
        let task = json!({ "title": title, "status": status, "assigneeUserId": owner.id });
        owner.task(task).await;
    }
    let age = "UPDATE issues
               SET updated_at = updated_at - interval '30 days', completed_at = completed_at - interval '30 days'
               WHERE title LIKE 'Old%'";
    acme.app.sql(age).await;

    let overview = owner.get("C/overview").await.is(200);
    assert_eq!(titles(&overview["underWay"]), ["Busy"]);
    assert_eq!(titles(&overview["finished"]), ["Shipped"]);
    assert_eq!(titles(&overview["stalled"]), ["Old and quiet", "Stuck"]);
    assert_eq!(overview["attention"]["totalCount"], 2);

    let since = overview["weekStart"].text();
    let listed = owner
        .get(&format!("C/issues?status=done&updatedSince={since}"))
        .await
        .is(200);
    assert_eq!(listed.each("title"), ["Shipped"]);
    assert_eq!(overview["doneThisWeek"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_overview_counts_only_what_the_reader_can_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    owner.task(json!({ "status": "done" })).await;
    let secret = owner
        .task(json!({ "status": "done", "visibility": "private" }))
        .await;
    let expect_done = async |count: usize| {
        let overview = ada.get("C/overview").await.is(200);
        assert_eq!(overview["progress"]["byStatus"], json!({ "done": count }));
        assert_eq!(overview["doneThisWeek"], count);
        assert_eq!(titles(&overview["finished"]).len(), count);
    };

    expect_done(1).await;
    let grant = owner.share(&secret, &ada).await;
    expect_done(2).await;
    owner.revoke(&secret, &grant).await.is(200);
    expect_done(1).await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_projects_progress_leaves_out_hidden_tasks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let project = owner.project("Website", "open").await;
    owner
        .task(json!({ "projectId": project, "status": "done" }))
        .await;
    owner
        .task(json!({ "projectId": project, "status": "todo", "visibility": "private" }))
        .await;

    let path = format!("projects/{project}/progress");
    let own = owner.get(&path).await.is(200);
    assert_eq!(own["progress"]["byStatus"], json!({ "todo": 1, "done": 1 }));
    assert_eq!(own["canManage"], true);

    let hers = ada.get(&path).await.is(200);
    assert_eq!(hers["progress"]["byStatus"], json!({ "done": 1 }));
    assert_eq!(hers["canManage"], false);
    assert_eq!(ada.get("C/project-progress").await.is(200), json!([hers]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_under_way_names_its_task_only_to_those_who_can_read_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    let task = json!({ "title": "Secret", "visibility": "private", "assigneeAgentId": agent });
    acme.owner.task(task).await;
    let run = acme.next_run().await.unwrap();

    let own = acme.owner.get("C/overview").await.is(200);
    assert_eq!(own["runs"].each("id"), [run.id.as_str()]);
    assert_eq!(own["tasksOfRuns"].each("title"), ["Secret"]);

    let hers = ada.get("C/overview").await.is(200);
    assert_eq!(hers["runs"][0]["redacted"], true);
    assert_eq!(hers["tasksOfRuns"], json!([]));

    run.succeed().await;
    assert_eq!(ada.get("C/overview").await.is(200)["runs"], json!([]));
}
