use foldback_service::runs::keep_up;
use foldback_testkit::*;

async fn start(acme: &Company, user: &Client, agent: &str, task: &str) -> Running {
    user.wake(agent, Some(task)).await;
    acme.next_run().await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_branch_with_more_readers_never_shows_them_its_parents_files(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (ada, bob, agent) = (
        acme.member("ada").await,
        acme.member("bob").await,
        acme.worker("Scout").await,
    );
    let parent = ada
        .task(json!({ "visibility": "private", "assigneeAgentId": agent }))
        .await;
    let on_parent = acme.next_run().await.unwrap();
    on_parent.succeed().await;
    let child = ada.task(json!({ "parentId": parent })).await;
    let before_sharing = start(&acme, &ada, &agent, &child).await;
    before_sharing.succeed().await;
    ada.share(&child, &bob).await;
    let after_sharing = start(&acme, &ada, &agent, &child).await;

    assert!(
        before_sharing.run.workspace == on_parent.run.workspace
            && !bob.reads_run(&before_sharing.id).await
    );
    assert!(
        after_sharing.run.workspace != on_parent.run.workspace
            && bob.reads_run(&after_sharing.id).await
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn runs_in_one_folder_at_once_are_for_one_person_and_turn_private_together(pool: PgPool) {
    let acme = Company::new(pool).await;
    let (ada, bob) = (acme.member("ada").await, acme.member("bob").await);
    let (scout, forge) = (acme.worker("Scout").await, acme.worker("Forge").await);
    let (parent, secret) = (ada.task(json!({})).await, ada.private_task().await);
    let child = ada.task(json!({ "parentId": parent })).await;
    ada.share(&secret, &ada.agent_acting_for_me(&scout).await)
        .await;
    let (first, beside) = (
        start(&acme, &ada, &scout, &parent).await,
        start(&acme, &ada, &forge, &child).await,
    );
    let bobs = start(&acme, &bob, &scout, &child).await;
    assert!(
        beside.run.workspace == first.run.workspace && bobs.run.workspace != first.run.workspace
    );
    assert!(
        bob.get(&format!("heartbeat-runs/{}/events", bobs.id))
            .await
            .text
            .contains("new, empty folder")
    );

    first.client.issue(&secret).await;
    assert!(!bob.reads_run(&beside.id).await && bob.reads_run(&bobs.id).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_a_task_ends_its_run_and_removes_its_folder(pool: PgPool) {
    let acme = Company::new(pool).await;
    let task = acme
        .owner
        .task(json!({ "assigneeAgentId": acme.worker("Scout").await }))
        .await;
    let running = acme.next_run().await.unwrap();
    acme.owner.delete(&format!("issues/{task}")).await.is(200);
    keep_up(&acme.app.service).await.unwrap();
    running.client.get("agents/me").await.is(401);
    assert!(!running.run.workspace.unwrap().exists());
}
