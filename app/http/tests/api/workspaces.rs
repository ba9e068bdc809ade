use foldback_service::runs::keep_up;
use foldback_testkit::*;

async fn start(acme: &Company, user: &Client, agent: &str, task: &str) -> Running {
    user.wake(agent, Some(task)).await;
    acme.next_run().await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_branch_with_more_readers_never_shows_them_its_parents_files(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    let parent = ada
        .task(json!({ "visibility": "private", "assigneeAgentId": agent }))
        .await;
    let on_parent = acme.next_run().await.unwrap();
    on_parent.succeed().await;
    let child = ada.task(json!({ "parentId": parent })).await;
    let before_sharing = start(&acme, &ada, &agent, &child).await;
    before_sharing.succeed().await;
    ada.share(&child, &bob).await;
    let after_sharing = start(&acme, &bob, &agent, &child).await;

    assert_eq!(before_sharing.run.workspace, on_parent.run.workspace);
    assert!(!bob.reads_run(&before_sharing.id).await);
    assert_ne!(after_sharing.run.workspace, on_parent.run.workspace);
    assert!(bob.reads_run(&after_sharing.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn runs_in_one_folder_at_once_turn_private_together(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let scout = acme.worker("Scout").await;
    let parent = ada.task(json!({})).await;
    let child = ada.task(json!({ "parentId": parent })).await;
    let secret = ada.private_task().await;
    let for_ada = ada.agent_acting_for_me(&scout).await;
    ada.share(&secret, &for_ada).await;
    let first = start(&acme, &ada, &scout, &parent).await;
    let beside = start(&acme, &ada, &scout, &child).await;

    assert_eq!(beside.run.workspace, first.run.workspace);
    first.client.issue(&secret).await;
    assert!(!bob.reads_run(&beside.id).await);

    beside.succeed().await;
    let bobs = start(&acme, &bob, &scout, &child).await;
    assert_ne!(bobs.run.workspace, first.run.workspace);

    let events = bob.get(&format!("heartbeat-runs/{}/events", bobs.id)).await;
    assert!(events.text.contains("a folder of its own"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_a_task_ends_its_run_and_only_a_managers_archiving_removes_its_folder(
    pool: PgPool,
) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let agent = acme.worker("Scout").await;
    let task = ada.task(json!({ "assigneeAgentId": agent })).await;
    let running = acme.next_run().await.unwrap();
    let folder = running.run.workspace.unwrap();
    let record = ada.run(&running.id).await;
    let workspace = format!(
        "execution-workspaces/{}",
        record["executionWorkspaceId"].text()
    );
    let bobs_task = bob.task(json!({})).await;
    let relink = json!({ "sourceIssueId": bobs_task });

    bob.patch(&workspace, relink)
        .await
        .fails(403, "manager_required");

    ada.delete(&format!("issues/{task}")).await.is(200);
    keep_up(&acme.app.service).await.unwrap();
    running.client.get("agents/me").await.is(401);
    let archive = json!({ "status": "archived" });
    bob.patch(&workspace, archive.clone()).await.is(403);
    assert!(folder.exists());

    ada.patch(&workspace, archive).await.is(200);
    assert!(!folder.exists());
}
