//! Worked examples of the transitions. The model test covers their combinations.

use foldback_testkit::*;

async fn constraints(manager: &Client, task: &str) -> Value {
    manager
        .get(&format!("issues/{task}/privacy-constraints"))
        .await
        .is(200)
}

async fn set(by: &Client, task: &str, visibility: &str) -> Reply {
    by.update(task, json!({ "visibility": visibility })).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_loose_private_task_enters_a_personal_project_and_leaves_it_when_published(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = owner.private_task().await;
    let project = owner.issue(&task).await["project"].take();

    assert_eq!(project["personalOwnerUserId"], owner.id);
    let path = format!("projects/{}", project["id"].text());
    owner
        .patch(&path, json!({ "visibility": "open" }))
        .await
        .fails(422, "personal_project");
    owner
        .post(&format!("{path}/access-members"), maya.subject())
        .await
        .fails(422, "personal_project");
    let child = owner.task(json!({ "parentId": task })).await;
    assert!(owner.issue(&child).await["projectId"].is_null());

    assert_eq!(
        constraints(owner, &task).await,
        json!({ "publicBlockedBy": null, "leavesPersonalProject": true })
    );
    assert!(set(owner, &task, "open").await.is(200)["projectId"].is_null());
    assert!(maya.reads(&task).await);
    assert!(!maya.reads(&child).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nothing_under_private_work_can_be_open(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let parent = owner.private_task().await;
    let project = owner.project("Vault", "private").await;

    for (mut place, blocker) in [
        (json!({ "parentId": parent }), "parent"),
        (json!({ "projectId": project }), "project"),
        (
            json!({ "parentId": parent, "projectId": project }),
            "project",
        ),
    ] {
        let task = owner.task(place.clone()).await;
        assert_eq!(constraints(&owner, &task).await["publicBlockedBy"], blocker);
        set(&owner, &task, "open")
            .await
            .fails(422, "inherits_privacy");
        owner
            .update(
                &task,
                json!({ "visibility": "open", "parentId": null, "projectId": null }),
            )
            .await
            .is(200);
        place["title"] = "x".into();
        place["visibility"] = "open".into();
        owner
            .post("C/issues", place)
            .await
            .fails(422, "inherits_privacy");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn grants_lie_dormant_while_a_task_is_open(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let task = owner.private_task().await;
    let child = owner.task(json!({ "parentId": task })).await;
    owner.share(&task, &maya).await;

    set(owner, &task, "open").await.is(200);
    assert!(!maya.reads(&child).await);

    set(owner, &task, "private").await.is(200);
    assert!(maya.reads(&task).await);
    assert!(maya.reads(&child).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_parent_does_not_take_over_the_secrets_beneath_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let noor = acme.member("noor").await;
    let parent = owner.task(json!({})).await;
    let secret = maya
        .task(json!({ "parentId": parent, "visibility": "private" }))
        .await;
    let open_child = maya
        .task(json!({ "parentId": parent, "assigneeUserId": noor.id }))
        .await;

    set(owner, &parent, "private").await.is(200);
    assert!(owner.reads(&open_child).await);
    assert!(noor.reads(&open_child).await);
    assert!(!owner.reads(&secret).await);

    assert_eq!(
        maya.get(&format!("issues/{secret}/sharing")).await.is(200)["sealed"],
        true
    );
    let audit = owner.get("C/audit?action=issue.sealed").await.is(200);
    assert_eq!(audit.each("entityId"), [&secret]);

    set(&maya, &secret, "open")
        .await
        .fails(422, "inherits_privacy");
    maya.update(&secret, json!({ "inheritAccess": true }))
        .await
        .is(200);
    assert!(owner.reads(&secret).await);

    maya.update(&secret, json!({ "parentId": null }))
        .await
        .is(200);
    assert!(!owner.reads(&secret).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_refuses_visible_subtasks_and_detaches_hidden_ones(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let parent = owner.task(json!({})).await;
    let visible = owner.task(json!({ "parentId": parent })).await;
    let hidden = maya
        .task(json!({ "parentId": parent, "visibility": "private" }))
        .await;
    owner
        .post(
            &format!("issues/{parent}/comments"),
            json!({ "body": "History" }),
        )
        .await
        .is(201);

    owner
        .delete(&format!("issues/{parent}"))
        .await
        .fails(409, "not_empty");
    owner.delete(&format!("issues/{visible}")).await.is(200);
    owner.delete(&format!("issues/{parent}")).await.is(200);
    let audit = owner
        .get(&format!("C/audit?entityId={hidden}"))
        .await
        .is(200);
    assert_eq!(audit[0]["action"], "issue.detached");

    let hidden = maya.issue(&hidden).await;
    assert!(hidden["parentId"].is_null());
    assert_eq!(hidden["visibility"], "private");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_task_that_is_handed_over_leaves_its_former_owners_personal_project(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let noor = acme.member("noor").await;
    let task = owner
        .task(json!({ "visibility": "private", "responsibleUserId": maya.id }))
        .await;

    maya.update(&task, json!({ "responsibleUserId": noor.id }))
        .await
        .is(200);
    assert_eq!(
        noor.issue(&task).await["project"]["personalOwnerUserId"],
        noor.id
    );
    assert!(owner.reads(&task).await);
    assert!(!maya.reads(&task).await);
}
